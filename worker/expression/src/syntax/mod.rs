//! Finding the expressions in a text. NiFi does this with a scanner of its own before its grammar sees them, and flows
//! depend on that scanner's handling of `$$` and of quotes.

mod lexer;
mod parser;

use std::ops::Range;

use crate::error::{ParseError, quoted};
use crate::functions;
use crate::parameters::Parameters;
use crate::tree::{Chain, Node, Step, Subject};
use crate::value::Type;

/// How deeply expressions may be embedded in one another.
const MAX_NESTING: usize = 64;

const TYPOGRAPHIC_QUOTES: [char; 6] = ['‘', '’', '“', '”', '‚', '„'];

#[derive(Clone, Copy)]
pub(crate) struct Compiler<'p> {
    parameters: Option<&'p dyn Parameters>,
    depth: usize,
}

impl<'p> Compiler<'p> {
    pub fn new(parameters: Option<&'p dyn Parameters>) -> Self {
        Self { parameters, depth: 0 }
    }

    fn nested(self) -> Result<Self, ParseError> {
        if self.depth == MAX_NESTING {
            return Err(ParseError::new(format!("expressions are nested more than {MAX_NESTING} deep")));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }

    /// Compiles a whole property value.
    pub fn property(self, text: &str) -> Result<Node, ParseError> {
        let ranges = scan(text, false).0;
        if !ranges.is_empty() {
            return self.interleave(text, ranges, |between, before_attribute| {
                let between = halve_leading_dollars(between);
                let is_halved = before_attribute && between.bytes().any(|byte| byte != b'$');
                Ok(Node::Literal(if is_halved { halve_trailing_dollars(&between) } else { &between }.into()))
            });
        }
        let escapes = scan(text, true).0;
        if escapes.is_empty() {
            return Ok(Node::Literal(text.into()));
        }
        Ok(Node::Literal(
            pieces(text, &escapes).map(|(piece, _)| halve_leading_dollars(piece)).collect::<String>().into(),
        ))
    }

    /// Compiles the content of a quoted string, which may hold expressions too.
    fn string(self, text: &str) -> Result<Node, ParseError> {
        let ranges = scan(text, false).0;
        if !ranges.is_empty() {
            let nested = self.nested()?;
            let node = self.interleave(text, ranges, |between, before_attribute| {
                nested.string(if before_attribute { halve_trailing_dollars(between) } else { between })
            })?;
            if node.result() == Type::Text {
                return Ok(node);
            }
            let steps = functions::find("toString", false).map(|function| Step { function, arguments: Vec::new() });
            let chain = Chain { subject: Subject::Value(node), steps: Vec::from_iter(steps), result: Type::Text };
            return Ok(Node::Chain(Box::new(chain)));
        }
        let escapes = scan(text, true).0;
        let unescaped = pieces(text, &escapes).map(|(piece, is_escape)| {
            if is_escape { unescape_backslashes(&unescape_dollars(piece)) } else { unescape_backslashes(piece) }
        });
        Ok(Node::Literal(unescaped.collect::<String>().into()))
    }

    /// `literal` compiles the text around the expressions, and is told whether a plain attribute follows it.
    fn interleave(
        self,
        text: &str,
        ranges: Vec<Range<usize>>,
        literal: impl Fn(&str, bool) -> Result<Node, ParseError>,
    ) -> Result<Node, ParseError> {
        let mut parts = Vec::new();
        let mut done = 0;
        for range in ranges {
            let chain = parser::parse(&text[range.clone()], self)?;
            if range.start > done {
                let is_attribute = chain.steps.is_empty() && matches!(chain.subject, Subject::Attribute(_));
                parts.push(literal(&text[done..range.start], is_attribute)?);
            }
            parts.push(Node::Chain(Box::new(chain)));
            done = range.end;
        }
        if done < text.len() {
            parts.push(literal(&text[done..], false)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Node::Concatenation(parts) })
    }
}

/// The whole text, cut at the edges of the ranges, with whether each piece is one of them.
fn pieces<'t>(text: &'t str, ranges: &'t [Range<usize>]) -> impl Iterator<Item = (&'t str, bool)> {
    let mut done = 0;
    ranges.iter().cloned().chain(std::iter::once(text.len()..text.len())).flat_map(move |range| {
        let start = range.start.max(done);
        let before = &text[done..start];
        done = range.end;
        [(before, false), (&text[start..range.end], true)]
    })
}

/// The ranges of `${...}`, or of the escaped form `$${...}`, and the start of one that is never closed.
fn scan(text: &str, escaped: bool) -> (Vec<Range<usize>>, Option<usize>) {
    let bytes = text.as_bytes();
    let mut ranges = Vec::new();
    let mut start = None;
    let (mut last, mut depth, mut dollars, mut backslashes) = (0, 0, 0, 0);
    let mut next = 0;
    while let Some(&byte) = bytes.get(next) {
        let at = next;
        next += 1;
        match byte {
            b'\'' | b'"' if start.is_some() && (last != b'\\' || backslashes % 2 == 0) => {
                let Some(end) = closing_quote(bytes, at) else { break };
                next = end + 1;
                continue;
            }
            b'{' => {
                if depth == 0 && last == b'$' && (dollars % 2 == 0) == escaped {
                    start = Some(text.floor_char_boundary(at.saturating_sub(if escaped { dollars } else { 1 })));
                }
                depth += usize::from(start.is_some());
            }
            b'}' if depth == 0 => continue,
            b'}' => {
                depth -= 1;
                if depth == 0 {
                    ranges.extend(start.take().map(|start| start..next));
                }
            }
            b'$' => dollars += 1,
            b'\\' => backslashes += 1,
            _ => dollars = 0,
        }
        last = byte;
    }
    (ranges, start)
}

/// NiFi counts every backslash in the string so far, not only those just before the quote.
fn closing_quote(bytes: &[u8], open: usize) -> Option<usize> {
    let mut backslashes = 0;
    (open + 1..bytes.len()).find(|&at| {
        backslashes += usize::from(bytes[at] == b'\\');
        bytes[at] == bytes[open] && (backslashes % 2 == 0 || bytes[at - 1] != b'\\')
    })
}

fn halve_leading_dollars(text: &str) -> String {
    let (head, tail) = text.split_at(text.find('{').unwrap_or(text.len()));
    head.replace("$$", "$") + tail
}

fn halve_trailing_dollars(text: &str) -> &str {
    let dollars = text.len() - text.trim_end_matches('$').len();
    &text[..text.len() - dollars / 2]
}

/// Halves each run of dollars that a brace follows.
fn unescape_dollars(text: &str) -> String {
    text.split_inclusive('{')
        .flat_map(|piece| piece.strip_suffix('{').map_or([piece, ""], |head| [halve_trailing_dollars(head), "{"]))
        .collect()
}

/// NiFi's second pass over a string, after the lexer's.
fn unescape_backslashes(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match if c == '\\' { chars.next().map(Err) } else { Some(Ok(c)) } {
            Some(Ok(c) | Err(c @ '\\')) => out.push(c),
            Some(Err('n')) => out.push('\n'),
            Some(Err('r')) => out.push('\r'),
            Some(Err(other)) => out.extend(['\\', other]),
            None => {}
        }
    }
    out
}

/// Whether the text opens an expression that a typographic quote keeps from closing.
pub(crate) fn has_typographic_opening(text: &str) -> bool {
    scan(text, false).1.is_some_and(|start| text[start..].contains(TYPOGRAPHIC_QUOTES) && text[start..].contains('}'))
}

pub(crate) fn typographic_quotes(text: &str) -> ParseError {
    ParseError::new(format!("{} has typographic (curly) quotes: replace them with ' or \"", quoted(text)))
}
