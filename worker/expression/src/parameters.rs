//! `#{name}` references and their `##` escapes.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::error::{ParseError, quoted};

/// The values of a group's parameters.
pub trait Parameters {
    fn get(&self, name: &str) -> Option<&str>;
}

impl Parameters for () {
    fn get(&self, _name: &str) -> Option<&str> {
        None
    }
}

impl Parameters for BTreeMap<String, String> {
    fn get(&self, name: &str) -> Option<&str> {
        BTreeMap::get(self, name).map(String::as_str)
    }
}

/// Resolves every reference in the value of a property that does not support expressions.
pub fn substitute_parameters(text: &str, parameters: &dyn Parameters) -> Result<String, ParseError> {
    substitute(text, parameters, false)
}

/// The names that a text refers to, inside and outside expressions, each once and in order.
pub fn parameter_references(text: &str) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let names = references(text, false).into_iter().filter(|found| found.hashes % 2 == 1).map(|found| found.name);
    names.filter(|name| seen.insert(*name)).map(String::from).collect()
}

pub(crate) fn resolve<'p>(name: &str, parameters: &'p dyn Parameters) -> Result<&'p str, ParseError> {
    parameters.get(name).ok_or_else(|| ParseError::new(format!("the parameter {} is not defined", quoted(name))))
}

pub(crate) fn substitute(
    text: &str,
    parameters: &dyn Parameters,
    skip_expressions: bool,
) -> Result<String, ParseError> {
    let mut out = String::new();
    let mut copied = 0;
    for Reference { range, hashes, name } in references(text, skip_expressions) {
        out.push_str(&text[copied..range.start]);
        out.push_str(&"#".repeat(hashes / 2));
        out.push_str(if hashes % 2 == 1 { resolve(name, parameters)? } else { &text[range.start + hashes..range.end] });
        copied = range.end;
    }
    Ok(out + &text[copied..])
}

/// A run of `#` and a name in braces. An even run is an escape.
struct Reference<'t> {
    range: Range<usize>,
    hashes: usize,
    name: &'t str,
}

fn references(text: &str, skip_expressions: bool) -> Vec<Reference<'_>> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let (mut hashes, mut depth, mut odd_dollars) = (0, 0, false);
    let mut close = 0;
    let mut at = 0;
    while at < bytes.len() {
        let byte = bytes[at];
        match byte {
            b'$' => odd_dollars = !odd_dollars,
            b'{' if depth > 0 || (skip_expressions && odd_dollars && text[..at].ends_with('$')) => depth += 1,
            b'}' if depth > 0 => {
                depth -= 1;
                odd_dollars &= depth > 0;
            }
            b'{' if hashes > 0 => {
                if close < at {
                    let Some(distance) = text[at..].find('}') else { break };
                    close = at + distance;
                }
                let inner = &text[at + 1..close];
                let name = inner.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(inner);
                if hashes % 2 == 0 || !name.contains('\'') {
                    found.push(Reference { range: at - hashes..close + 1, hashes, name });
                    at = close;
                }
            }
            _ => {}
        }
        hashes = if byte == b'#' { hashes + 1 } else { 0 };
        at += 1;
    }
    found
}
