//! The HTML output method, which NiFi always indents.

use std::fmt::Write;

use super::{INDENT, LINE_LENGTH, Markup, Tag, escape, new_line};

const VOID: &str = "area base basefont br col embed frame hr img input isindex keygen link meta param source track wbr";
const INLINE: &str = "a abbr acronym applet area audio b basefont bdi bdo big br button canvas cite code data datalist \
    del dfn em embed font i iframe img input ins kbd label map mark math meter noscript object output picture progress \
    q ruby s samp script select small span strike strong sub sup svg template textarea time tt u var video wbr";
/// Elements whose white space shows, or is code.
const VERBATIM: &str = "pre script style textarea title xmp";
const BOOLEAN: &str = "async autofocus autoplay checked controls declare default defer disabled formnovalidate hidden \
    ismap loop multiple muted nohref noresize noshade novalidate nowrap open readonly required reversed selected";
const URI: &str =
    "action archive background cite classid codebase data formaction href longdesc poster profile src usemap";

fn among(list: &str, name: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}

#[derive(Default)]
pub struct Writer {
    out: String,
    open: Vec<String>,
    /// How many of the open elements are verbatim.
    verbatim: usize,
    after_inline: bool,
    after_end: bool,
    /// The depth of a `meta` element that gives way to the one written after `head`.
    skipping: Option<usize>,
}

impl Writer {
    fn indent(&mut self) {
        if self.verbatim == 0 && !self.out.is_empty() {
            new_line(&mut self.out, self.open.len() * INDENT);
        }
    }

    fn inside(&self, names: &str) -> bool {
        self.open.last().is_some_and(|name| among(names, name))
    }

    fn attribute(&mut self, name: &str, value: &str) {
        self.out.extend([" ", name]);
        if among(BOOLEAN, name) && value.eq_ignore_ascii_case(name) {
            return;
        }
        let mut spelt = String::new();
        for c in value.chars() {
            if !c.is_ascii() && among(URI, name) {
                c.to_string().bytes().for_each(|byte| _ = write!(spelt, "%{byte:02X}"));
            } else {
                spelt.push(c);
            }
        }
        self.out.push_str("=\"");
        escape(&mut self.out, &spelt, true, |c| if c == '<' { Some("<") } else { hard_space(c) });
        self.out.push('"');
    }
}

fn hard_space(c: char) -> Option<&'static str> {
    (c == '\u{a0}').then_some("&nbsp;")
}

impl Markup for Writer {
    fn start(&mut self, tag: &Tag) {
        let is_content_type =
            |(name, value): &(String, String)| among("http-equiv", name) && among("content-type", value);
        if self.inside("head") && among("meta", &tag.name) && tag.attributes.iter().any(is_content_type) {
            self.skipping = Some(self.open.len());
            return self.open.push(tag.name.clone());
        }
        if self.out.is_empty() && among("html", &tag.name) {
            self.out.push_str("<!DOCTYPE HTML>");
        }
        if !self.after_inline && !among(INLINE, &tag.name) {
            self.indent();
        }
        self.out.extend(["<", &tag.name]);
        for (name, value) in tag.declarations.iter().chain(&tag.attributes) {
            self.attribute(name, value);
        }
        self.out.push('>');
        self.open.push(tag.name.clone());
        self.verbatim += usize::from(among(VERBATIM, &tag.name));
        (self.after_inline, self.after_end) = (false, among("head", &tag.name));
        if self.after_end {
            self.indent();
            self.out.push_str(r#"<meta http-equiv="Content-Type" content="text/html; charset=UTF-8">"#);
        }
    }

    fn end(&mut self, name: &str) {
        self.open.pop();
        if self.skipping.take_if(|depth| *depth == self.open.len()).is_some() {
            return;
        }
        let is_inline = among(INLINE, name);
        if self.after_end && !is_inline && !self.after_inline {
            self.indent();
        }
        if !among(VOID, name) {
            self.out.extend(["</", name, ">"]);
        }
        self.verbatim -= usize::from(among(VERBATIM, name));
        (self.after_inline, self.after_end) = (is_inline, true);
    }

    fn text(&mut self, mut text: &str) {
        (self.after_inline, self.after_end) = (false, false);
        if self.inside("script style") {
            return self.out.push_str(text);
        }
        while self.verbatim == 0 {
            let breaks = |(column, (_, c)): &(usize, (usize, char))| *c == '\n' || (*c == ' ' && *column > LINE_LENGTH);
            let Some((_, (at, _))) = text.char_indices().enumerate().find(breaks) else { break };
            escape(&mut self.out, &text[..at], false, hard_space);
            self.indent();
            text = text[at + 1..].trim_start_matches(' ');
        }
        escape(&mut self.out, text, false, hard_space);
    }

    fn aside(&mut self, text: &str, is_instruction: bool) {
        if std::mem::take(&mut self.after_end) && !self.open.is_empty() {
            self.indent();
        }
        self.out.extend([text, if is_instruction { ">" } else { "" }]);
    }

    fn finish(self) -> String {
        self.out
    }
}
