//! The XML output method.

use weir_expression::java::string::length;

use super::{INDENT, LINE_LENGTH, Markup, Output, Tag, escape, new_line};
use crate::names::is_space;

/// What was written last, white space and comments aside.
#[derive(PartialEq)]
enum Last {
    Start,
    End,
    Text,
}

pub struct Writer {
    out: String,
    indent: bool,
    depth: usize,
    last: Last,
    /// The last start tag still lacks its `>`, because the element may be empty.
    unclosed: bool,
    /// White space that an indent would replace.
    held: String,
    /// The depth of the outermost open element with `xml:space="preserve"`.
    preserving: Option<usize>,
}

impl Writer {
    pub fn new(output: Output) -> Self {
        let out = if output.declaration { r#"<?xml version="1.0" encoding="UTF-8"?>"#.into() } else { String::new() };
        Self {
            out,
            indent: output.indent,
            depth: 0,
            last: Last::End,
            unclosed: false,
            held: String::new(),
            preserving: None,
        }
    }

    fn indenting(&self) -> bool {
        self.indent && self.preserving.is_none()
    }

    /// Writes what goes between two nodes: a new line if one is wanted, else the white space that was there.
    fn separate(&mut self, wants_line: bool) {
        if std::mem::take(&mut self.unclosed) {
            self.out.push('>');
        }
        if wants_line && self.indenting() && !self.out.is_empty() {
            new_line(&mut self.out, self.depth * INDENT);
        } else {
            escape(&mut self.out, &self.held, false, |_| None);
        }
        self.held.clear();
    }
}

/// Saxon's estimate of the room that a tag's attributes take.
fn width(tag: &Tag) -> usize {
    let sum = |list: &[(String, String)], extra| {
        list.iter().map(|(name, value)| length(name) + length(value) + extra).sum::<usize>()
    };
    sum(&tag.declarations, 4) + sum(&tag.attributes, 8)
}

impl Markup for Writer {
    fn start(&mut self, tag: &Tag) {
        self.separate(self.last != Last::Text);
        if tag.attributes.iter().any(|(name, value)| name == "xml:space" && value == "preserve") {
            self.preserving.get_or_insert(self.depth);
        }
        let wraps = self.indenting() && width(tag) > LINE_LENGTH;
        self.out.extend(["<", &tag.name]);
        for (index, (name, value)) in tag.declarations.iter().chain(&tag.attributes).enumerate() {
            if wraps && index > 0 {
                new_line(&mut self.out, self.depth * INDENT + length(&tag.name) + 1);
            }
            self.out.extend([" ", name, "=\""]);
            escape(&mut self.out, value, true, |_| None);
            self.out.push('"');
        }
        (self.depth, self.last, self.unclosed) = (self.depth + 1, Last::Start, true);
    }

    fn end(&mut self, name: &str) {
        self.depth -= 1;
        if self.unclosed && self.held.is_empty() {
            self.out.push_str("/>");
        } else {
            self.separate(self.last == Last::End);
            self.out.extend(["</", name, ">"]);
        }
        self.preserving.take_if(|depth| *depth == self.depth);
        (self.last, self.unclosed) = (Last::End, false);
    }

    fn text(&mut self, text: &str) {
        self.held.push_str(text);
        if !self.indenting() || !text.chars().all(is_space) {
            self.separate(false);
            self.last = Last::Text;
        }
    }

    fn aside(&mut self, text: &str, is_instruction: bool) {
        self.separate(self.last == Last::End);
        self.out.extend([text, if is_instruction { "?>" } else { "" }]);
    }

    fn finish(mut self) -> String {
        self.separate(self.last == Last::End && self.held.is_empty());
        self.out
    }
}
