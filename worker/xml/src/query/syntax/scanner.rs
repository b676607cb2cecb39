//! A cursor over a query's text. XQuery has no reserved words, so the parser says what it expects.

use crate::dtd::character_reference;
use crate::names::{is_name_char, is_name_start, is_space};

pub type Parsed<T> = Result<T, String>;

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    whole: &'a str,
    pub rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { whole: text, rest: text }
    }

    pub fn error<T>(&self, message: impl std::fmt::Display) -> Parsed<T> {
        let at = self.whole[..self.whole.len() - self.rest.len()].chars().count() + 1;
        let pasted = self.rest.starts_with(['‘', '’', '“', '”']);
        Err(format!(
            "{message} at character {at}{}",
            if pasted { ": replace the typographic quote with ' or \"" } else { "" }
        ))
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()))
    }

    /// Takes what comes before `end`, and passes `end`.
    pub fn take_until(&mut self, end: &str) -> Parsed<&'a str> {
        let Some((taken, rest)) = self.rest.split_once(end) else { return self.error(format!("missing '{end}'")) };
        self.rest = rest;
        Ok(taken)
    }

    /// Passes these very characters, with no white space before them.
    pub fn eat_raw(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// Passes white space and comments. An unclosed comment stays, to be refused as a token.
    pub fn skip(&mut self) {
        let (mut ahead, mut depth) = (*self, 0);
        loop {
            if depth == 0 {
                ahead.take_while(is_space);
                *self = ahead;
            }
            if ahead.eat_raw("(:") {
                depth += 1;
            } else if depth > 0 && ahead.eat_raw(":)") {
                depth -= 1;
            } else if let Some(c) = ahead.rest.chars().next().filter(|_| depth > 0) {
                ahead.take(c.len_utf8());
            } else {
                return;
            }
        }
    }

    /// Passes these tokens, given with spaces between them, or none of them.
    pub fn eat(&mut self, tokens: &str) -> bool {
        self.skip();
        let mut ahead = *self;
        let found = tokens.split(' ').all(|token| {
            ahead.skip();
            ahead.eat_raw(token) && !(token.starts_with(is_name_start) && ahead.rest.starts_with(is_name_char))
        });
        if found {
            *self = ahead;
        }
        found
    }

    pub fn sees(mut self, tokens: &str) -> bool {
        self.eat(tokens)
    }

    pub fn eat_any(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        choices.iter().copied().find(|tokens| self.eat(tokens))
    }

    pub fn expect(&mut self, tokens: &str) -> Parsed<()> {
        if self.eat(tokens) { Ok(()) } else { self.error(format!("expected '{tokens}'")) }
    }

    pub fn local_name(&mut self) -> Option<&'a str> {
        self.rest.starts_with(is_name_start).then(|| self.take_while(is_name_char))
    }

    /// `local`, `prefix:local` or `Q{uri}local`.
    pub fn name(&mut self) -> Option<&'a str> {
        self.skip();
        let mut ahead = *self;
        if ahead.eat_raw("Q{") {
            ahead.take_until("}").ok()?;
        }
        ahead.local_name()?;
        let mut further = ahead;
        if further.eat_raw(":") && further.local_name().is_some() {
            ahead = further;
        }
        Some(self.take(self.rest.len() - ahead.rest.len()))
    }

    pub fn expect_name(&mut self) -> Parsed<&'a str> {
        self.name().map_or_else(|| self.error("expected a name"), Ok)
    }

    pub fn number(&mut self) -> Option<&'a str> {
        let mut ahead = *self;
        ahead.rest.strip_prefix('.').unwrap_or(ahead.rest).chars().next().filter(char::is_ascii_digit)?;
        ahead.take_while(|c| c.is_ascii_digit() || c == '.');
        let mut exponent = ahead;
        if exponent.eat_raw("e") || exponent.eat_raw("E") {
            _ = exponent.eat_raw("-") || exponent.eat_raw("+");
            if !exponent.take_while(|c| c.is_ascii_digit()).is_empty() {
                ahead = exponent;
            }
        }
        Some(self.take(self.rest.len() - ahead.rest.len()))
    }

    /// The character that a reference stands for, after its `&`.
    pub fn reference(&mut self) -> Parsed<char> {
        let start = *self;
        self.take_until(";")
            .ok()
            .and_then(character_reference)
            .map_or_else(|| start.error("'&' must be written '&amp;'"), Ok)
    }

    pub fn quote(&mut self) -> Parsed<&'static str> {
        self.eat_any(&["\"", "'"]).map_or_else(|| self.error("expected a quoted string"), Ok)
    }

    pub fn string(&mut self, with_references: bool) -> Parsed<String> {
        let quote = self.quote()?;
        let mut value = String::new();
        loop {
            value += self.take_while(|c| !(quote.starts_with(c) || (with_references && c == '&')));
            if self.eat_raw("&") {
                value.push(self.reference()?);
            } else if !self.eat_raw(quote) {
                return self.error("a string is not closed");
            } else if self.eat_raw(quote) {
                value += quote;
            } else {
                return Ok(value);
            }
        }
    }

    /// Passes the rest of a group whose `(` has been passed.
    pub fn close_group(&mut self) -> Parsed<()> {
        let mut depth = 1;
        while depth > 0 {
            self.take_while(|c| !matches!(c, '(' | ')'));
            if self.eat_raw("(") {
                depth += 1;
            } else {
                self.expect(")")?;
                depth -= 1;
            }
        }
        Ok(())
    }

    /// The text of a sequence type or, with `?` alone as its occurrence, of a cast's target.
    pub fn sequence_type(&mut self, occurrences: &[&'static str]) -> Parsed<&'a str> {
        self.skip();
        let start = self.rest;
        loop {
            let name = self.name();
            if self.eat("(") {
                self.close_group()?;
            } else if name.is_none() {
                return self.error("expected a type");
            }
            if name != Some("function") || !self.eat("as") {
                self.eat_any(occurrences);
                return Ok(&start[..start.len() - self.rest.len()]);
            }
        }
    }
}
