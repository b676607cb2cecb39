use std::collections::BTreeMap;

use weir_expression::java::charset::Charset;
use weir_expression::java::regex::{Flags, Regex};
use weir_expression::java::string;
use weir_flow::{
    ConfigError, Declaration, DynamicProperties, Example, Fault, Kind, Processor, Property, Result, Scope, Session,
    Settings, Size, SmolStr,
};

use super::reading::{head, without_mark};
use super::{CHARACTER_SET, head_size};
use crate::common::{MATCHED, UNMATCHED, charset, for_each_or_retry, number};

const MAX_GROUPS: usize = 40;
/// About what an attribute takes in memory, besides its text.
const ATTRIBUTE_OVERHEAD: usize = 128;

const fn switch(name: &'static str, description: &'static str) -> Property {
    Property::new(name, Kind::Boolean, description).default("false")
}

const BUFFER_SIZE: Property = head_size("Maximum Buffer Size");
const MAX_LENGTH: Property =
    Property::new("Maximum Capture Group Length", Kind::POSITIVE, "A longer value is cut to this many characters.")
        .default("1024");
const CANONICAL: Property =
    switch("Enable Canonical Equivalence", "Whether an accented letter also matches its letter and combining accent.");
const CASE_INSENSITIVE: Property = switch("Enable Case-insensitive Matching", "The flag `(?i)`.");
const COMMENTS: Property = switch("Permit Whitespace and Comments in Pattern", "The flag `(?x)`.");
const DOT_ALL: Property = switch("Enable DOTALL Mode", "The flag `(?s)`.");
const LITERAL: Property = switch("Enable Literal Parsing of the Pattern", "Whether the patterns are plain text.");
const MULTILINE: Property = switch("Enable Multiline Mode", "The flag `(?m)`.");
const UNICODE_CASE: Property = switch("Enable Unicode-aware Case Folding", "The flag `(?u)`.");
const UNICODE_CLASSES: Property = switch("Enable Unicode Predefined Character Classes", "The flag `(?U)`.");
const UNIX_LINES: Property = switch("Enable Unix Lines Mode", "The flag `(?d)`.");
const GROUP_ZERO: Property =
    switch("Include Capture Group 0", "Whether the whole first match becomes an attribute too.").default("true");
const REPEATING: Property =
    switch("Enable Repeating Capture Group", "Whether every match counts, with its groups numbered on from the last.")
        .aliases(&["extract-text-enable-repeating-capture-group", "Enable repeating capture group"]);
const NAMED: Property =
    switch("Enable Named Groups", "Whether attributes take the groups' names, which all must have.")
        .aliases(&["extract-text-enable-named-groups", "Enable named group support"]);

pub static DECLARATION: Declaration = Declaration {
    properties: &[
        CHARACTER_SET,
        BUFFER_SIZE,
        MAX_LENGTH,
        CANONICAL,
        CASE_INSENSITIVE,
        COMMENTS,
        DOT_ALL,
        LITERAL,
        MULTILINE,
        UNICODE_CASE,
        UNICODE_CLASSES,
        UNIX_LINES,
        GROUP_ZERO,
        REPEATING,
        NAMED,
    ],
    dynamic_properties: Some(DynamicProperties {
        kind: Kind::AnyText,
        scope: Scope::None,
        description: "A regular expression. Its first group becomes the attribute `NAME`, and group n becomes `NAME.n`.",
    }),
    relationships: &[MATCHED, UNMATCHED],
    example: Some(Example {
        properties: &[("order", r"order (\d+) for (\w+)")],
        given: &[(&[], "Shipped order 42 for Kim.")],
        expect: &[("matched", &[("order", "42"), ("order.0", "order 42 for Kim"), ("order.2", "Kim")], None)],
    }),
    ..Declaration::processor("ExtractText", "Puts what regular expressions find in the content into attributes.", build)
};

struct ExtractText {
    patterns: Vec<(String, Regex)>,
    charset: Charset,
    limit: u64,
    max_length: usize,
    includes_group_zero: bool,
    repeats: bool,
    uses_names: bool,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let flags = Flags {
        canonical_equivalence: settings.get(&CANONICAL)?,
        case_insensitive: settings.get(&CASE_INSENSITIVE)?,
        comments: settings.get(&COMMENTS)?,
        dot_all: settings.get(&DOT_ALL)?,
        literal: settings.get(&LITERAL)?,
        multiline: settings.get(&MULTILINE)?,
        unicode_case: settings.get(&UNICODE_CASE)?,
        unicode_character_class: settings.get(&UNICODE_CLASSES)?,
        unix_lines: settings.get(&UNIX_LINES)?,
    };
    let (includes_group_zero, uses_names) = (settings.get::<bool>(&GROUP_ZERO)?, settings.get(&NAMED)?);
    let mut patterns = Vec::new();
    for value in settings.dynamic() {
        let refusal = |message| ConfigError::named(&value.name, message);
        let regex = Regex::with_flags(&value.text, flags).map_err(|error| refusal(error.to_string()))?;
        if regex.group_count() > MAX_GROUPS {
            return Err(refusal(format!("the pattern has more than {MAX_GROUPS} groups")));
        } else if regex.group_count() == 0 && !includes_group_zero {
            return Err(refusal(format!("the pattern needs a group, as '{}' is off", GROUP_ZERO.name)));
        } else if uses_names && regex.group_names().len() != regex.group_count() {
            return Err(refusal(format!("every group needs a name, as '{}' is on", NAMED.name)));
        }
        patterns.push((value.name.clone(), regex));
    }
    Ok(Box::new(ExtractText {
        patterns,
        charset: charset(settings, &CHARACTER_SET)?,
        limit: settings.get::<Size>(&BUFFER_SIZE)?.0,
        max_length: settings.get(&MAX_LENGTH)?,
        includes_group_zero,
        repeats: settings.get(&REPEATING)?,
        uses_names,
    }))
}

impl Processor for ExtractText {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        for_each_or_retry(session, |session, flowfile| {
            let mut found = Found { attributes: BTreeMap::new(), room: session.memory_limit() as usize / 2 };
            let text = head(session, flowfile, self.charset, self.limit)?;
            for (name, regex) in &self.patterns {
                self.extract(name, regex, without_mark(&text), &mut found)?;
            }
            let relationship = if found.attributes.is_empty() { UNMATCHED } else { MATCHED };
            flowfile.attributes_mut().extend(found.attributes);
            Ok(relationship)
        })
    }
}

struct Found {
    attributes: BTreeMap<SmolStr, SmolStr>,
    room: usize,
}

impl Found {
    fn add(&mut self, name: &[&str], value: SmolStr) -> Result<()> {
        let room = self.room.checked_sub(value.len() + ATTRIBUTE_OVERHEAD);
        self.room = room.ok_or_else(|| Fault::data("the matches do not fit in this group's memory"))?;
        self.attributes.insert(name.iter().copied().collect(), value);
        Ok(())
    }
}

impl ExtractText {
    fn extract(&self, name: &str, regex: &Regex, text: &str, found: &mut Found) -> Result<()> {
        for (round, groups) in regex.find_all(text).take(if self.repeats { usize::MAX } else { 1 }).enumerate() {
            let groups = groups.map_err(Fault::data)?;
            let value = |group| groups.get(group).filter(|value| !value.is_empty()).map(|value| self.shortened(value));
            if self.uses_names {
                let suffix = if round == 0 { String::new() } else { format!(".{round}") };
                for (label, group) in regex.group_names() {
                    value(*group).map_or(Ok(()), |value| found.add(&[name, ".", label, &suffix], value))?;
                }
                if round == 0 && self.includes_group_zero {
                    found.add(&[name], text[groups.range()].into())?;
                }
                continue;
            }
            // Without groups the numbers never advance, so NiFi keeps the last match as number 0.
            let base = round * regex.group_count();
            for group in usize::from(base > 0 || !self.includes_group_zero)..=regex.group_count() {
                let Some(value) = value(group) else { continue };
                if (round, group) == (0, 1) {
                    found.add(&[name], value.clone())?;
                }
                found.add(&[name, ".", &number(base + group)], value)?;
            }
        }
        Ok(())
    }

    fn shortened(&self, value: &str) -> SmolStr {
        if value.len() <= self.max_length { value.into() } else { string::substring(value, 0..self.max_length).into() }
    }
}
