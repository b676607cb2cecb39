//! Character references in XML and HTML.

use std::collections::HashMap;
use std::sync::LazyLock;

/// The names of HTML 4. A number is the code point of the next name, and the names after it count on from there.
const NAMES: &str = "\
    34 quot 38 amp 60 lt 62 gt 160 nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr \
    deg plusmn sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute \
    Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute \
    Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring \
    aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide \
    oslash ugrave uacute ucirc uuml yacute thorn yuml 338 OElig oelig 352 Scaron scaron 376 Yuml 402 fnof 710 circ \
    732 tilde 913 Alpha Beta Gamma Delta Epsilon Zeta Eta Theta Iota Kappa Lambda Mu Nu Xi Omicron Pi Rho 931 Sigma \
    Tau Upsilon Phi Chi Psi Omega 945 alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi \
    omicron pi rho sigmaf sigma tau upsilon phi chi psi omega 977 thetasym upsih 982 piv 8194 ensp emsp 8201 thinsp \
    8204 zwnj zwj lrm rlm 8211 ndash mdash 8216 lsquo rsquo sbquo 8220 ldquo rdquo bdquo 8224 dagger Dagger bull \
    8230 hellip 8240 permil 8242 prime Prime 8249 lsaquo rsaquo 8254 oline 8260 frasl 8364 euro 8465 image 8472 \
    weierp 8476 real 8482 trade 8501 alefsym 8592 larr uarr rarr darr harr 8629 crarr 8656 lArr uArr rArr dArr hArr \
    8704 forall 8706 part exist 8709 empty 8711 nabla isin notin 8715 ni 8719 prod 8721 sum minus 8727 lowast 8730 \
    radic 8733 prop infin 8736 ang 8743 and or cap cup int 8756 there4 8764 sim 8773 cong 8776 asymp 8800 ne equiv \
    8804 le ge 8834 sub sup nsub 8838 sube supe 8853 oplus 8855 otimes 8869 perp 8901 sdot 8968 lceil rceil lfloor \
    rfloor 9001 lang rang 9674 loz 9824 spades 9827 clubs 9829 hearts diams";

pub(super) static HTML4: LazyLock<Entities> = LazyLock::new(|| Entities::new(html()));
pub(super) static HTML3: LazyLock<Entities> = LazyLock::new(|| Entities::new(html().filter(|(c, _)| *c <= 'ÿ')));
pub(super) static XML: LazyLock<Entities> =
    LazyLock::new(|| Entities::new(html().filter(|(c, _)| c.is_ascii()).chain([('\'', "apos")])));

fn html() -> impl Iterator<Item = (char, &'static str)> {
    let mut next = 0;
    NAMES.split(' ').filter_map(move |word| {
        if let Ok(code) = word.parse() {
            next = code;
            return None;
        }
        next += 1;
        Some((char::from_u32(next - 1)?, word))
    })
}

pub(super) struct Entities {
    names: HashMap<char, &'static str>,
    characters: HashMap<&'static str, char>,
}

impl Entities {
    fn new(entities: impl Iterator<Item = (char, &'static str)>) -> Self {
        let names: HashMap<_, _> = entities.collect();
        Self { characters: names.iter().map(|(c, name)| (*name, *c)).collect(), names }
    }

    fn push_escaped(&self, c: char, out: &mut String) {
        match self.names.get(&c) {
            Some(name) => out.extend(["&", name, ";"]),
            None => out.push(c),
        }
    }

    pub fn escape(&self, text: &str) -> String {
        let mut out = String::with_capacity(text.len());
        text.chars().for_each(|c| self.push_escaped(c, &mut out));
        out
    }

    pub fn unescape(&self, text: &str) -> String {
        let mut pieces = text.split('&');
        let mut out = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once(';').and_then(|(name, rest)| Some((self.character(name)?, rest))) {
                Some((c, rest)) => out.extend(std::iter::once(c).chain(rest.chars())),
                None => out.extend(["&", piece]),
            }
        }
        out
    }

    fn character(&self, name: &str) -> Option<char> {
        let Some(number) = name.strip_prefix('#') else { return self.characters.get(name).copied() };
        let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
        char::from_u32(u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?)
    }
}

/// XML 1.0, which cannot hold most control characters even as references.
pub(super) fn escape_xml(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' | '\n' | '\r' => out.push(c),
            '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => {}
            '\u{7f}'..='\u{84}' | '\u{86}'..='\u{9f}' => out.push_str(&format!("&#{};", u32::from(c))),
            _ => XML.push_escaped(c, &mut out),
        }
    }
    out
}
