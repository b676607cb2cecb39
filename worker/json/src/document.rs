//! Getting JSON out of content, lines and properties.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, Read};

use weir_expression::java::charset::Charset;
use weir_expression::java::json::{Json, Parser, without_comments};
use weir_expression::java::string::is_blank;
use weir_flow::{ConfigError, Fault, FlowFile, Kind, Property, Result, Session, Settings, Size};

pub const MAX_STRING_LENGTH: Property =
    Property::new("Max String Length", Kind::Size, "A document with a longer string in it fails.")
        .default("20 MB")
        .required();

/// How many times its text a document may take as a tree, with the parser's notes.
const TREE_FACTOR: u64 = 16;
const MAX_FILE_BYTES: u64 = 16 << 20;

/// Reads JSON that may hold comments.
#[derive(Default)]
pub struct JsonReader(Parser);

impl JsonReader {
    pub fn new(settings: &Settings) -> Result<Self, ConfigError> {
        let Size(limit) = settings.get(&MAX_STRING_LENGTH)?;
        Ok(Self(Parser::default().max_string_length(limit.try_into().unwrap_or(usize::MAX))))
    }

    pub fn read<T>(&mut self, text: &str, convert: impl Fn(Json) -> T) -> Result<T> {
        let mut attempt = |text: &str| self.0.parse(text).map(|node| convert(node.value()));
        // Comments are rare, so they are looked for only in a text that does not parse.
        attempt(text).or_else(|_| attempt(&without_comments(text))).map_err(Fault::data)
    }
}

/// Runs work that recurses as deep as a document is nested. Only the pages that it touches take memory.
pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(12 << 20, 32 << 20, work)
}

/// The whole content, if its tree fits in memory.
pub fn whole<'s>(session: &'s mut Session, flowfile: &FlowFile) -> Result<&'s [u8]> {
    session.check_memory(flowfile.size().saturating_mul(TREE_FACTOR))?;
    session.bytes(flowfile)
}

/// UTF-8, or like Jackson UTF-16 after a byte order mark.
pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = bytes {
        return Ok(Charset::for_name("UTF-16").map_err(Fault::data)?.decode(bytes));
    }
    str::from_utf8(bytes).map(Cow::from).map_err(|error| Fault::Data(format!("the JSON is not UTF-8: {error}")))
}

/// Passes on each line that is not blank, with its number, until `work` gives something.
pub fn find_in_lines<T>(
    mut input: impl BufRead,
    memory_limit: u64,
    mut work: impl FnMut(&str, u64) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let (limit, mut bytes, mut number) = (memory_limit / TREE_FACTOR, Vec::new(), 0);
    while input.by_ref().take(limit + 1).read_until(b'\n', &mut bytes)? > 0 {
        if bytes.len() as u64 > limit {
            return Err(Fault::Data(format!(
                "line {} is longer than the {limit} bytes that fit in memory",
                number + 1
            )));
        }
        let line = bytes.strip_suffix(b"\n").unwrap_or(&bytes);
        for line in line.strip_suffix(b"\r").unwrap_or(line).split(|byte| *byte == b'\r') {
            number += 1;
            let found = text(line).and_then(|line| if is_blank(&line) { Ok(None) } else { work(&line, number) });
            match found {
                Ok(None) => {}
                Err(Fault::Data(cause)) => return Err(Fault::Data(format!("line {number}: {cause}"))),
                other => return other,
            }
        }
        bytes.clear();
    }
    Ok(None)
}

/// A property that holds JSON itself, or the path of a file of it.
pub enum Resource<'a> {
    Text(&'a str),
    File(&'a str),
}

impl<'a> Resource<'a> {
    pub fn new(value: &'a str) -> Result<Self, String> {
        let trimmed = value.trim_start_matches('\u{feff}').trim();
        if ["{", "[", "//", "/*"].iter().any(|start| trimmed.starts_with(start))
            || matches!(trimmed, "" | "true" | "false")
        {
            return Ok(Self::Text(value));
        }
        match trimmed.split_once("://") {
            Some(("file", path)) => Ok(Self::File(path)),
            Some(_) => Err("a URL is not supported: give the JSON itself, or mount it as a file".into()),
            None => Ok(Self::File(trimmed)),
        }
    }

    pub fn load(self) -> Result<Cow<'a, str>, String> {
        let path = match self {
            Self::Text(text) => return Ok(text.into()),
            Self::File(path) => path,
        };
        let mut text = String::new();
        match File::open(path).and_then(|file| file.take(MAX_FILE_BYTES).read_to_string(&mut text)) {
            Ok(len) if (len as u64) < MAX_FILE_BYTES => Ok(text.into()),
            Ok(_) => Err(format!("the file '{path}' is larger than {} MiB", MAX_FILE_BYTES >> 20)),
            Err(error) => Err(format!("'{path}' is neither JSON nor a file that can be read: {error}")),
        }
    }
}
