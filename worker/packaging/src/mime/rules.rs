//! Media types with the signs that give each away, and the order in which the signs count.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use weir_expression::java::regex::Regex;
use weir_flow::SmolStr;

use crate::OCTET_STREAM;

pub const TEXT: &str = "text/plain";
pub const XML: &str = "application/xml";

#[derive(Default)]
pub struct MediaType {
    pub name: SmolStr,
    pub parent: Option<SmolStr>,
    /// Each with its dot, the usual one first.
    pub extensions: Vec<SmolStr>,
    /// Other file names.
    pub names: Vec<Regex>,
    /// Each with its priority.
    pub signs: Vec<(u32, Sign)>,
    /// Root elements: a namespace, and a local name or none for any.
    pub roots: Vec<(String, String)>,
}

/// It holds if its test does at one of its offsets, and, where it has further signs, one of those too.
pub struct Sign {
    pub offsets: RangeInclusive<usize>,
    pub test: Test,
    pub further: Vec<Sign>,
}

pub enum Test {
    Bytes(Vec<u8>),
    /// Bytes, and the bits of them that count.
    Masked(Vec<u8>, Vec<u8>),
    AnyCase(Vec<u8>),
    /// Anchored at its start.
    Pattern(Regex),
}

impl Sign {
    fn holds(&self, head: &[u8]) -> bool {
        let mut starts = self.offsets.clone().map_while(|offset| head.get(offset..));
        let found = match &self.test {
            Test::Bytes(bytes) => starts.any(|rest| rest.first() == bytes.first() && rest.starts_with(bytes)),
            Test::Masked(bytes, mask) => starts
                .filter_map(|rest| rest.get(..bytes.len()))
                .any(|here| (0..bytes.len()).all(|at| (here[at] ^ bytes[at]) & mask.get(at).unwrap_or(&0xff) == 0)),
            Test::AnyCase(bytes) => {
                starts.filter_map(|rest| rest.get(..bytes.len())).any(|it| it.eq_ignore_ascii_case(bytes))
            }
            Test::Pattern(pattern) => starts.any(|rest| {
                pattern.find(&rest.iter().take(8 << 10).copied().map(char::from).collect::<String>()) == Ok(true)
            }),
        };
        found && (self.further.is_empty() || self.further.iter().any(|sign| sign.holds(head)))
    }
}

impl MediaType {
    pub fn extension(&self) -> SmolStr {
        self.extensions.first().cloned().unwrap_or_default()
    }
}

pub struct Types {
    all: Vec<MediaType>,
    /// For when `all` has no entry for them: unknown bytes, text and XML.
    basic: [MediaType; 3],
}

impl Types {
    pub fn new(all: Vec<MediaType>) -> Self {
        Self {
            all,
            basic: [OCTET_STREAM, TEXT, XML].map(|name| MediaType { name: name.into(), ..MediaType::default() }),
        }
    }

    /// These win where priorities are equal.
    pub fn prepend(&mut self, types: Vec<MediaType>) {
        self.all.splice(..0, types);
    }

    pub fn identify(&self, head: &[u8], filename: Option<&str>) -> &MediaType {
        let by_content = self.by_content(head);
        let by_name = filename.and_then(|name| self.by_name(name));
        by_name.filter(|named| self.is_kind_of(&named.name, &by_content.name)).unwrap_or(by_content)
    }

    fn basic(&self, place: usize) -> &MediaType {
        self.all.iter().find(|it| it.name == self.basic[place].name).unwrap_or(&self.basic[place])
    }

    fn by_content(&self, head: &[u8]) -> &MediaType {
        let signs = self.all.iter().flat_map(|it| it.signs.iter().map(move |(priority, sign)| (it, priority, sign)));
        let best = signs.filter(|(.., sign)| sign.holds(head)).min_by_key(|(_, priority, _)| Reverse(*priority));
        match best {
            Some((found, ..)) if found.name == XML || found.name == "text/html" => self.by_root(head).unwrap_or(found),
            Some((found, ..)) => found,
            None => self.basic(is_text(head).into()),
        }
    }

    fn by_root(&self, head: &[u8]) -> Option<&MediaType> {
        let mut reader = quick_xml::NsReader::from_reader(head);
        let (namespace, root) = loop {
            use quick_xml::events::Event::{Empty, Eof, Start};
            match reader.read_resolved_event().ok()? {
                (quick_xml::name::ResolveResult::Bound(namespace), Start(root) | Empty(root)) => {
                    break (namespace.0, root);
                }
                (_, Start(root) | Empty(root)) => break (Default::default(), root),
                (_, Eof) => return None,
                _ => {}
            }
        };
        let name = root.local_name().into_inner();
        let fits = |(uri, local): &(String, String)| uri == namespace && (local.is_empty() || local == name);
        self.all.iter().find(|it| it.roots.iter().any(fits))
    }

    fn by_name(&self, filename: &str) -> Option<&MediaType> {
        let lower = filename.to_lowercase();
        let endings = self.all.iter().flat_map(|it| it.extensions.iter().map(move |extension| (it, extension)));
        let longest =
            endings.filter(|(_, ending)| lower.ends_with(ending.as_str())).min_by_key(|(_, it)| Reverse(it.len()));
        let by_pattern = || self.all.iter().find(|it| it.names.iter().any(|name| name.matches(filename) == Ok(true)));
        longest.map(|(found, _)| found).or_else(by_pattern)
    }

    fn is_kind_of(&self, name: &str, ancestor: &str) -> bool {
        let parent = |name: &&str| {
            let declared = self.all.iter().filter(|it| it.name == **name).find_map(|it| it.parent.as_deref());
            declared.or(match *name {
                name if name.ends_with("+xml") => Some(XML),
                name if name.ends_with("+zip") => Some("application/zip"),
                name if name.starts_with("text/") && name != TEXT => Some(TEXT),
                _ => None,
            })
        };
        // Custom types may be each other's parents.
        ancestor == OCTET_STREAM || std::iter::successors(Some(name), parent).take(32).any(|name| name == ancestor)
    }
}

/// It may end in the middle of a character.
pub fn is_utf8(head: &[u8]) -> bool {
    str::from_utf8(head).err().is_none_or(|error| error.error_len().is_none())
}

/// Under 2% control characters, and either over 90% ASCII or UTF-8.
pub fn is_text(head: &[u8]) -> bool {
    let count = |test: fn(&u8) -> bool| head.iter().filter(|byte| test(byte)).count();
    let controls = count(|byte| *byte < 0x20 && !matches!(byte, b'\t' | b'\n' | b'\r' | 0x0c | 0x1b));
    controls * 50 < head.len() && (is_utf8(head) || count(|byte| *byte >= 0x80) * 10 < head.len())
}
