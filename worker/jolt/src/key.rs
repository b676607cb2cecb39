//! One key of a spec, or one step of a path: `name`, `tag-*`, `&(1,2)`, `$`, `#text`, `@(2,id)`, `[&1]`.

use std::cmp::Reverse;

use smol_str::SmolStr;

use crate::Result;
use crate::path::Path;

/// The key that matched so many levels up, or one of its stars.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub up: usize,
    pub star: usize,
}

impl Reference {
    /// What follows a `&` or a `$`.
    fn parse(text: &str) -> Option<Self> {
        let (up, star) = match text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
            Some(inner) => inner.trim_end_matches(',').split_once(',').unwrap_or((inner.trim_end_matches(','), "0")),
            None => (if text.is_empty() { "0" } else { text }, "0"),
        };
        Some(Self { up: up.parse().ok()?, star: star.parse().ok()? })
    }
}

/// `@(2,a.b)`: a value, found from the one so many levels up.
#[derive(Debug)]
pub struct Lookup {
    pub up: usize,
    pub path: Path,
}

impl Lookup {
    /// What follows an `@`.
    fn parse(text: &str) -> Result<Self> {
        if text.contains(['@', '*']) || text.contains("[]") {
            return Err("an '@' cannot hold another '@', a '*' or '[]'".into());
        }
        let inner = text.strip_prefix('(').map_or(Some(text), |inner| inner.strip_suffix(')'));
        let inner =
            inner.filter(|inner| !inner.is_empty()).ok_or("an '@' needs a level or a path, in closed brackets")?;
        if !inner.starts_with(|c: char| c.is_ascii_digit()) {
            return Ok(Self { up: 0, path: Path::parse(inner)? });
        }
        let (up, path) = inner.split_once(',').unwrap_or((inner, ""));
        Ok(Self { up: up.parse().map_err(|_| format!("'{up}' is not a level"))?, path: Path::parse(path)? })
    }
}

/// The text around the stars of a key. Each star takes at least one character, and as few as it can.
#[derive(Debug)]
pub struct Stars(Vec<SmolStr>);

impl Stars {
    pub fn new(key: &str) -> Self {
        Self(key.split('*').map(SmolStr::new).collect())
    }

    pub fn takes_all(&self) -> bool {
        self.0.len() == 2 && self.0.iter().all(SmolStr::is_empty)
    }

    /// What each star took. A lone star captures nothing, and also takes the empty key.
    pub fn capture(&self, key: &str) -> Option<Vec<SmolStr>> {
        let (mut taken, [first, middle @ .., last]) = (Vec::new(), &self.0[..]) else { return None };
        if self.takes_all() {
            return Some(taken);
        }
        let mut rest = key.strip_prefix(first.as_str())?.strip_suffix(last.as_str())?;
        for text in middle {
            let least = rest.chars().next()?.len_utf8();
            let at = least + rest[least..].find(text.as_str())?;
            taken.push(rest[..at].into());
            rest = &rest[at + text.len()..];
        }
        taken.push(rest.into());
        (!rest.is_empty()).then_some(taken)
    }
}

#[derive(Debug)]
pub enum Index {
    /// `[]`.
    Append,
    Fixed(usize),
    /// `[&1]`.
    Key(Reference),
    /// `[#2]`: how many matches there have been at that level.
    Count(usize),
    Lookup(Lookup),
}

#[derive(Debug)]
pub enum Key {
    Literal(SmolStr),
    Stars(Stars),
    /// Text with references in it, each after the text that precedes it.
    Template(Vec<(SmolStr, Option<Reference>)>),
    /// `@`.
    This,
    /// `$`.
    Name(Reference),
    /// `#text`.
    Text(SmolStr),
    Lookup(Lookup),
    Index(Index),
}

impl Key {
    pub fn parse(written: &str) -> Result<Self> {
        Self::classify(written).map_err(|cause| format!("in '{written}': {cause}"))
    }

    /// For the operations that know only stars.
    pub fn simple(text: &str) -> Self {
        if text.contains('*') { Self::Stars(Stars::new(text)) } else { Self::Literal(text.into()) }
    }

    fn classify(written: &str) -> Result<Self> {
        // `marks` lacks the escaped characters, which say nothing of the kind of key.
        let (mut text, mut marks, mut characters) = (String::new(), String::new(), written.chars());
        while let Some(c) = characters.next() {
            text.extend(if c == '\\' { characters.next() } else { Some(c) });
            marks.extend((c != '\\').then_some(c));
        }
        let after = |mark| text.strip_prefix(mark).ok_or_else(|| format!("'{mark}' must come first or be escaped"));
        Ok(match marks.chars().next() {
            Some('@') if text == "@" => Self::This,
            Some('@') => {
                Self::Lookup(Lookup::parse(written.strip_prefix('@').ok_or("'@' must come first or be escaped")?)?)
            }
            Some('$') => Self::Name(Reference::parse(after('$')?).ok_or("'$' takes a level, as in '$1' or '$(1,2)'")?),
            Some('#') => {
                let text = after('#')?;
                let inner = text.strip_prefix('(').map_or(Some(text), |inner| inner.strip_suffix(')'));
                Self::Text(inner.filter(|_| !text.is_empty()).ok_or("'#' takes text, as in '#yes'")?.into())
            }
            Some('[') => {
                let inner = after('[')?.strip_suffix(']').filter(|_| marks.matches(['[', ']']).count() == 2);
                Self::Index(Self::index(inner.ok_or("an index needs one pair of brackets")?)?)
            }
            _ if marks.contains('@') => return Err("'@' must come first or be escaped".into()),
            _ if marks.contains('&') && marks.contains('*') => return Err("'&' and '*' cannot be mixed".into()),
            _ if marks.contains('&') => Self::template(&text).ok_or("'&' takes a level, as in '&1' or '&(1,2)'")?,
            _ if marks.contains('*') => Self::Stars(Stars::new(&text)),
            _ => Self::Literal(text.into()),
        })
    }

    fn index(inner: &str) -> Result<Index> {
        let index = match inner.split_at_checked(1) {
            _ if inner.is_empty() => Some(Index::Append),
            Some(("&", rest)) => Reference::parse(rest).map(Index::Key),
            Some(("#", "")) => Some(Index::Count(0)),
            Some(("#", rest)) => rest.parse().ok().map(Index::Count),
            Some(("@", rest)) => Some(Index::Lookup(Lookup::parse(rest)?)),
            _ => parse_index(inner).map(Index::Fixed),
        };
        index.ok_or_else(|| format!("'{inner}' is not an index"))
    }

    fn template(mut text: &str) -> Option<Self> {
        let mut parts = Vec::new();
        while let Some((before, rest)) = text.split_once('&') {
            let end = rest.find(|c: char| !c.is_ascii_digit() && !"(),".contains(c)).unwrap_or(rest.len());
            parts.push((before.into(), Some(Reference::parse(&rest[..end])?)));
            text = &rest[end..];
        }
        parts.push((text.into(), None));
        Some(Self::Template(parts))
    }

    /// Two keys with one spelling here mean the same.
    pub fn canonical(&self) -> String {
        match self {
            Self::Stars(stars) => stars.0.join("*"),
            Self::Template(parts) => {
                let spell = |(text, reference): &(SmolStr, Option<Reference>)| match reference {
                    Some(Reference { up, star }) => format!("{text}&({up},{star})"),
                    None => text.to_string(),
                };
                parts.iter().map(spell).collect()
            }
            other => format!("{other:?}"),
        }
    }

    /// Where several patterns could take a key, the first in this order does.
    pub fn precedence(&self) -> impl Ord + use<> {
        let kind = match self {
            Self::Stars(stars) if stars.takes_all() => 4,
            Self::Stars(stars) => 5 - stars.0.len().min(4),
            _ => 0,
        };
        let spelling = self.canonical();
        (kind, Reverse(spelling.chars().count()), spelling)
    }

    /// For a literal or stars: what the stars took, if the key matches.
    pub fn capture(&self, key: &str) -> Option<Vec<SmolStr>> {
        match self {
            Self::Literal(text) => (text == key).then(Vec::new),
            Self::Stars(stars) => stars.capture(key),
            _ => None,
        }
    }
}

/// An index is a Java `int` that is not negative.
pub fn parse_index(text: &str) -> Option<usize> {
    text.parse::<i32>().ok()?.try_into().ok()
}

/// The keys in `a|b`.
pub fn alternatives(written: &str) -> impl Iterator<Item = &str> {
    written.trim_end_matches('|').split('|').filter(move |_| written.is_empty() || written.contains(|c| c != '|'))
}
