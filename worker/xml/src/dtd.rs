//! A document's own type declaration: its entities and default attributes. Nothing outside the document is read.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::names::{check_characters, is_space};

/// The most that all references to declared entities may add to one document, in bytes.
const MAX_EXPANSION: usize = 10 << 20;
const MAX_ENTITY_DEPTH: usize = 16;

fn pattern(text: &str) -> Regex {
    Regex::new(&text.replace("QUOTED", r#"(?:"[^"]*"|'[^']*')"#)).expect("a valid pattern")
}

static DECLARATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?s)<!--.*?-->|<!(ENTITY|ATTLIST)\s+([^\s>]+)\s*((?:QUOTED|[^>"'])*)>"#));
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(\S+)\s+(?:(?:NOTATION\s*)?\([^)]*\)|\w+)\s+(?:#REQUIRED|#IMPLIED|(?:#FIXED\s+)?(QUOTED))")
});

#[derive(Default)]
pub struct Dtd {
    /// An external entity has no text.
    entities: HashMap<String, Option<String>>,
    defaults: HashMap<String, Vec<(String, String)>>,
    expanded: usize,
}

fn unquote(text: &str) -> Option<String> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    Some(text[1..].split_once(quote)?.0.to_owned())
}

impl Dtd {
    /// Reads what stands between `<!DOCTYPE` and its `>`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (head, subset) = text.split_once('[').unwrap_or((text, ""));
        if head.split_whitespace().count() > 1 {
            return Err("the document type names an external file, which is never read".into());
        }
        let mut dtd = Self::default();
        for found in DECLARATION.captures_iter(subset).filter(|found| found.get(1).is_some()) {
            let (name, rest) = (found[2].to_owned(), &found[3]);
            if &found[1] == "ATTLIST" {
                let given = DEFINITION.captures_iter(rest);
                let defaults = given.filter_map(|one| Some((one[1].to_owned(), unquote(one.get(2)?.as_str())?)));
                dtd.defaults.entry(name).or_default().extend(defaults);
            } else {
                dtd.entities.entry(name).or_insert(unquote(rest));
            }
        }
        Ok(dtd)
    }

    /// An element's default attributes, with their references still in place.
    pub fn defaults(&self, element: &str) -> Vec<(String, String)> {
        self.defaults.get(element).cloned().unwrap_or_default()
    }

    pub fn attribute_value(&mut self, raw: &str) -> Result<String, String> {
        let mut value = String::new();
        if raw.contains(['\r', '\n', '\t']) {
            self.expand(&raw.replace("\r\n", " ").replace(is_space, " "), 0, &mut value)?;
        } else {
            self.expand(raw, 0, &mut value)?;
        }
        Ok(value)
    }

    fn expand(&mut self, mut raw: &str, depth: usize, out: &mut String) -> Result<(), String> {
        if raw.contains('<') {
            return Err("an attribute value or an entity holds '<'".into());
        }
        while let Some((before, rest)) = raw.split_once('&') {
            let (name, after) = rest.split_once(';').ok_or("'&' must be written '&amp;'")?;
            out.push_str(before);
            self.reference(name, depth, out)?;
            raw = after;
        }
        out.push_str(raw);
        Ok(())
    }

    /// Appends what `&name;` stands for.
    pub fn reference(&mut self, name: &str, depth: usize, out: &mut String) -> Result<(), String> {
        if let Some(character) = character_reference(name) {
            out.push(character);
            return Ok(());
        }
        let declared =
            self.entities.get(name).ok_or_else(|| format!("'&{name};' is not a known entity or character"))?;
        let text = declared.clone().ok_or_else(|| format!("'&{name};' is an external entity, which is never read"))?;
        self.expanded += text.len() + 1;
        if self.expanded > MAX_EXPANSION || depth >= MAX_ENTITY_DEPTH {
            return Err(format!("entities expand past {} MiB or {MAX_ENTITY_DEPTH} levels", MAX_EXPANSION >> 20));
        }
        self.expand(&text, depth + 1, out)
    }
}

/// The character of a numeric or a predefined reference, given without its `&` and `;`.
pub fn character_reference(name: &str) -> Option<char> {
    let text = quick_xml::escape::unescape(&format!("&{name};")).ok()?.into_owned();
    check_characters(&text).ok()?;
    text.chars().next()
}
