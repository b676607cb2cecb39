//! Rewrites a Java pattern in the syntax of the `regex` and `fancy-regex` crates. Flags are applied here, because
//! Java's differ from theirs: its letter case and classes are ASCII unless it is told otherwise.

mod anchors;
mod escapes;

use std::fmt::Write;

use unicode_normalization::UnicodeNormalization;

pub(super) use self::anchors::{Anchors, Form, Marker};
use super::Flags;

const MAX_NESTING: usize = 100;
const LINE_ENDS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
const LINE_END_ITEMS: &str = r"\n\r\x{85}\x{2028}\x{2029}";

#[derive(Clone, Default)]
pub(super) struct Translation {
    pub source: String,
    pub backtracks: bool,
    pub groups: usize,
    pub names: Vec<(String, usize)>,
    pub anchors: Anchors,
}

/// The pattern in each [`Form`].
pub(super) fn translate(pattern: &str, flags: Flags) -> Result<[Translation; 3], String> {
    let flags = Flags { unicode_case: flags.unicode_case || flags.unicode_character_class, ..flags };
    let composed: Option<String> = flags.canonical_equivalence.then(|| pattern.nfc().collect());
    let pattern = composed.as_deref().unwrap_or(pattern);
    let chars = if flags.literal { pattern.chars().map(|c| (c, true)).collect() } else { unquote(pattern) };
    let run = |form, backtracks| {
        let out = Translation { backtracks, ..Translation::default() };
        let mut translator = Translator { chars: &chars, at: 0, flags, form, depth: 0, follows_end: false, out };
        translator.alternatives()?;
        if translator.at < chars.len() { Err("a `)` has no `(`".to_owned()) } else { Ok(translator.out) }
    };
    // Word boundaries are spelt differently for each engine, so the engine must be known from the start.
    let (simple, exact) = (run(Form::Simple, false)?, run(Form::Exact, true)?);
    Ok(if simple.backtracks {
        [exact.clone(), exact.clone(), exact]
    } else {
        [simple, run(Form::Marked, false)?, exact]
    })
}

/// Each character, with whether it stands between `\Q` and `\E`.
fn unquote(pattern: &str) -> Vec<(char, bool)> {
    let mut out = Vec::new();
    let mut quoting = false;
    let mut chars = pattern.chars().peekable();
    while let Some(c) = chars.next() {
        if c == '\\' && chars.next_if_eq(if quoting { &'E' } else { &'Q' }).is_some() {
            quoting = !quoting;
            continue;
        }
        out.push((c, quoting));
        if c == '\\' && !quoting {
            out.extend(chars.next().map(|escaped| (escaped, false)));
        }
    }
    out
}

struct Translator<'p> {
    chars: &'p [(char, bool)],
    at: usize,
    flags: Flags,
    form: Form,
    depth: usize,
    /// Whether a `$` that is no line's end may stand just before this point.
    follows_end: bool,
    out: Translation,
}

enum Escape {
    Char(char),
    Class(String),
}

impl Translator<'_> {
    fn emit(&mut self, text: &str) {
        self.out.source.push_str(text);
    }

    fn emit_backtracking(&mut self, text: &str) {
        self.out.backtracks = true;
        self.emit(text);
    }

    /// The next character, if it is not quoted.
    fn peek(&self) -> Option<char> {
        self.chars.get(self.at).filter(|(_, quoted)| !quoted).map(|(c, _)| *c)
    }

    fn next(&mut self) -> Result<char, String> {
        self.at += 1;
        Ok(self.chars.get(self.at - 1).ok_or("it ends too early")?.0)
    }

    fn accept(&mut self, expected: &str) -> bool {
        let found =
            expected.chars().enumerate().all(|(offset, c)| self.chars.get(self.at + offset) == Some(&(c, false)));
        self.at += if found { expected.len() } else { 0 };
        found
    }

    fn take_while(&mut self, most: usize, wanted: impl Fn(char) -> bool) -> String {
        let run = self.chars[self.at..].iter().take(most).take_while(|(c, quoted)| !quoted && wanted(*c));
        let taken: String = run.map(|(c, _)| c).collect();
        self.at += taken.chars().count();
        taken
    }

    fn until(&mut self, end: char) -> Result<String, String> {
        let taken = self.take_while(usize::MAX, |c| c != end);
        self.next().map(|_| taken)
    }

    fn skip_comments(&mut self) {
        while self.flags.comments {
            self.take_while(usize::MAX, |c| c.is_ascii_whitespace() || c == '\x0b');
            if !self.accept("#") {
                break;
            }
            self.take_while(usize::MAX, |c| !LINE_ENDS.contains(&c));
        }
    }

    fn nested(&mut self, part: fn(&mut Self) -> Result<(), String>) -> Result<(), String> {
        if self.depth == MAX_NESTING {
            return Err(format!("it is nested more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        part(self)?;
        self.depth -= 1;
        Ok(())
    }

    fn alternatives(&mut self) -> Result<(), String> {
        let mut any_ends = false;
        loop {
            self.skip_comments();
            if self.at == self.chars.len() || self.peek() == Some(')') {
                self.follows_end |= any_ends;
                return Ok(());
            } else if self.accept("|") {
                any_ends |= std::mem::take(&mut self.follows_end);
                self.emit("|");
            } else {
                self.out.anchors.has_inner_end |= self.follows_end;
                let (start, from) = (self.out.source.len(), self.at);
                self.atom()?;
                if self.flags.canonical_equivalence {
                    self.allow_decomposed(start, from);
                }
                self.quantifier(start)?;
            }
        }
    }

    fn atom(&mut self) -> Result<(), String> {
        let special = self.peek();
        let c = self.next()?;
        match special {
            Some('(') => self.nested(Self::group)?,
            Some('[') => self.cased(Self::class)?,
            Some('\\') => self.escape_outside_class()?,
            Some('.') if self.flags.dot_all => self.emit("(?s:.)"),
            Some('.') if self.flags.unix_lines => self.emit(r"[^\n]"),
            Some('.') => self.emit(&format!("[^{LINE_END_ITEMS}]")),
            Some('^') => self.line_start(),
            Some('$') => self.line_end(self.flags.multiline),
            Some('*' | '+' | '?') => return Err(format!("`{c}` has nothing to repeat")),
            // Java lets a counted repetition repeat nothing.
            Some('{') => self.at -= 1,
            _ => self.literal(c)?,
        }
        Ok(())
    }

    /// Lets the letter, or the letters of the class, that was just read match as a base and its accents too.
    fn allow_decomposed(&mut self, start: usize, from: usize) {
        let source = &self.chars[from..self.at];
        if matches!(source, [('(', false), ..] | [('[', false), ('^', false), ..]) {
            return;
        }
        let mut alternatives = String::new();
        for (c, _) in source.iter().filter(|(c, _)| c.nfd().count() > 1) {
            c.nfd().for_each(|part| push_char(&mut alternatives, part));
            alternatives.push('|');
        }
        if !alternatives.is_empty() {
            self.out.source.insert_str(start, &format!("(?:{alternatives}"));
            self.emit(")");
        }
    }

    fn literal(&mut self, c: char) -> Result<(), String> {
        if !(self.flags.case_insensitive && c.is_alphabetic()) {
            push_char(&mut self.out.source, c);
            return Ok(());
        }
        self.cased(|translator| {
            translator.emit("[");
            translator.range(c, c);
            translator.emit("]");
            Ok(())
        })
    }

    fn cased(&mut self, class: impl FnOnce(&mut Self) -> Result<(), String>) -> Result<(), String> {
        let folds = self.flags.case_insensitive && self.flags.unicode_case;
        self.emit(if folds { "(?i:" } else { "" });
        class(self)?;
        self.emit(if folds { ")" } else { "" });
        Ok(())
    }

    fn quantifier(&mut self, start: usize) -> Result<(), String> {
        self.skip_comments();
        let count = match self.peek() {
            Some('*' | '+' | '?') => self.next()?.to_string(),
            Some('{') => {
                self.at += 1;
                let bounds = self.until('}')?;
                let (least, most) = bounds.split_once(',').unwrap_or((&bounds, ""));
                let number = |text: &str| text.parse::<u32>().ok().filter(|_| !text.starts_with('+'));
                if number(least).is_none() || (!most.is_empty() && number(most) < number(least)) {
                    return Err("a `{` starts no valid repetition: write `\\{` for a brace".into());
                }
                format!("{{{bounds}}}")
            }
            _ => return Ok(()),
        };
        self.out.anchors.has_inner_end |= self.follows_end;
        let (lazy, possessive) = if self.accept("?") { (true, false) } else { (false, self.accept("+")) };
        let atom = self.out.source.split_off(start);
        let is_assertion = ["(?=", "(?!", "(?<=", "(?<!", r"\A", r"\z", "(?m"].iter().any(|s| atom.starts_with(s));
        if atom.is_empty() || is_assertion {
            // Repeating what takes no text changes nothing, except that it may become optional.
            let is_optional = count.starts_with(['*', '?']) || count.starts_with("{0");
            self.emit(&format!("(?:{atom}{})", if is_optional { "|" } else { "" }));
        } else if possessive {
            self.emit_backtracking(&format!("(?>{atom}{count})"));
        } else {
            self.emit(&format!("{atom}{count}{}", if lazy { "?" } else { "" }));
        }
        Ok(())
    }

    fn group(&mut self) -> Result<(), String> {
        let outer = self.flags;
        if let Some(opening) = ["?=", "?!", "?<=", "?<!", "?>"].into_iter().find(|opening| self.accept(opening)) {
            self.emit_backtracking(&format!("({opening}"));
        } else if self.accept("?<") {
            let name = self.until('>')?;
            let is_valid =
                name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(|c| c.is_ascii_alphanumeric());
            if !is_valid || self.out.names.iter().any(|(known, _)| *known == name) {
                return Err("a group's name must be unique, and a letter followed by letters and digits".into());
            }
            self.out.groups += 1;
            self.out.names.push((name, self.out.groups));
            self.emit("(");
        } else if self.accept("?") {
            let mut on = true;
            loop {
                match self.next()? {
                    ':' => break,
                    ')' if matches!(self.peek(), Some('*' | '+' | '?')) => {
                        return Err("flags cannot be repeated".into());
                    }
                    ')' => return Ok(()),
                    '-' if on => on = false,
                    letter if self.flags.set(letter, on) => {}
                    letter => return Err(format!("{letter:?} is not a flag")),
                }
            }
            self.emit("(?:");
        } else {
            self.out.groups += 1;
            self.emit("(");
        }
        self.alternatives()?;
        self.flags = outer;
        self.emit(")");
        if self.accept(")") { Ok(()) } else { Err("a group is not closed".into()) }
    }

    /// Everything after a `[`.
    fn class(&mut self) -> Result<(), String> {
        let opening = if self.accept("^") { "[^" } else { "[" };
        self.emit(opening);
        let start = self.out.source.len();
        loop {
            self.skip_comments();
            let is_empty = self.out.source.len() == start;
            if self.at == self.chars.len() {
                return Err("a character class is not closed".into());
            } else if !is_empty && self.accept("]") {
                self.emit("]");
                return Ok(());
            } else if self.accept("[") {
                self.nested(Self::class)?;
            } else if self.accept("&&") {
                self.emit(if is_empty || self.peek() == Some(']') { "" } else { "&&" });
            } else {
                match self.class_member()? {
                    Escape::Class(class) => self.emit(&class),
                    Escape::Char(first) => {
                        let ends_range = !matches!(self.chars.get(self.at + 1), Some((']' | '[', false)));
                        match if ends_range && self.accept("-") { self.class_member()? } else { Escape::Char(first) } {
                            Escape::Char(last) if last >= first => self.range(first, last),
                            _ => return Err("a range of characters is out of order".into()),
                        }
                    }
                }
            }
        }
    }

    fn class_member(&mut self) -> Result<Escape, String> {
        if self.accept("\\") {
            self.next().and_then(|letter| self.escape(letter))
        } else {
            self.next().map(Escape::Char)
        }
    }

    fn range(&mut self, first: char, last: char) {
        let source = &mut self.out.source;
        push_char(source, first);
        if last > first {
            source.push('-');
            push_char(source, last);
        }
        if self.flags.case_insensitive {
            let letters = (first..=last.min('z')).filter(char::is_ascii_alphabetic);
            source.extend(letters.map(|letter| char::from(letter as u8 ^ 0x20)));
        }
    }
}

fn push_char(out: &mut String, c: char) {
    if c.is_ascii_alphanumeric() {
        out.push(c);
    } else {
        let _ = write!(out, "\\x{{{:X}}}", u32::from(c));
    }
}
