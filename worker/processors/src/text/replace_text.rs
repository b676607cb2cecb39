use std::io::Write;

use weir_expression::java::charset::Charset;
use weir_expression::java::regex::Flags;
use weir_expression::java::string;
use weir_flow::{
    ConfigError, Declaration, Example, Expression, Fault, FlowFile, Kind, Processor, Property, Result, Scope, Session,
    Settings, Size,
};

use super::reading::{Line, Lines, head};
use super::replacing::{Edit, Output, Template};
use super::{CHARACTER_SET, Pattern};
use crate::common::{FAILURE, SUCCESS, charset, choices};

const PREPEND: &str = "Prepend";
const APPEND: &str = "Append";
const SURROUND: &str = "Surround";
const REGEX: &str = "Regex Replace";
const LITERAL: &str = "Literal Replace";
const ALWAYS: &str = "Always Replace";
const STRATEGY: Property = Property::new(
    "Replacement Strategy",
    choices![PREPEND, APPEND, SURROUND, REGEX, LITERAL, ALWAYS, "Substitute Variables"],
    "What is done to each line, or to the whole text. `Substitute Variables` fills in `${attribute}` and \
     `${attribute:-default}` in the content.",
)
.default(REGEX);
const SEARCH: Property = Property::new(
    "Search Value",
    Kind::AnyText,
    "The text to find, or a regular expression in which the values of expressions are plain text.",
)
.aliases(&["Regular Expression"])
.default("(?s)(^.*$)")
.scope(Scope::Attributes)
.only_when(&[("Replacement Strategy", &[REGEX, LITERAL])]);
const REPLACEMENT: Property = Property::new(
    "Replacement Value",
    Kind::AnyText,
    "The new text. With a regular expression, `$1` is its first group, and `${'$1'}` is that inside an expression.",
)
.default("$1")
.scope(Scope::Attributes)
.only_when(&[("Replacement Strategy", &[REGEX, LITERAL, ALWAYS, PREPEND, APPEND])]);

const fn surrounding(name: &'static str, description: &'static str) -> Property {
    let property = Property::new(name, Kind::AnyText, description).required().scope(Scope::Attributes);
    property.only_when(&[("Replacement Strategy", &[SURROUND])])
}

const BEFORE: Property = surrounding("Text to Prepend", "What goes before.");
const AFTER: Property = surrounding("Text to Append", "What goes after, but before a line's ending.");
const BUFFER_SIZE: Property = Property::new(
    "Maximum Buffer Size",
    Kind::Size,
    "A longer line goes to `failure`, and so does larger content when the entire text is searched.",
)
.default("1 MB");
/// NiFi starts with a buffer of this many characters, however small the maximum is.
const LEAST_LINE_BUFFER: u64 = 8192;
const BY_LINE: &str = "Line-by-Line";
const MODE: Property = Property::new(
    "Evaluation Mode",
    choices![BY_LINE, "Entire text"],
    "Whether the strategy applies to each line, with its ending, or once to all the content.",
)
.default(BY_LINE);
const WHICH_LINES: Property = Property::new(
    "Line-by-Line Evaluation Mode",
    choices!["All", "First-Line", "Last-Line", "Except-First-Line", "Except-Last-Line"],
    "The lines that are changed.",
)
.default("All");

pub static DECLARATION: Declaration = Declaration {
    properties: &[STRATEGY, SEARCH, REPLACEMENT, BEFORE, AFTER, CHARACTER_SET, BUFFER_SIZE, MODE, WHICH_LINES],
    relationships: &[SUCCESS, FAILURE],
    example: Some(Example {
        properties: &[("Search Value", r"(\w+),(\d+)"), ("Replacement Value", "$2 x ${'$1':toUpper()}")],
        given: &[(&[], "pen,2\nink,10\n")],
        expect: &[("success", &[], Some("2 x PEN\n10 x INK\n"))],
    }),
    ..Declaration::processor("ReplaceText", "Changes text by search and replace, or adds to it.", build)
};

enum Strategy {
    Surround(Expression, Expression),
    Always(Expression),
    Literal(Expression, Expression),
    Regex(Pattern, Template),
    Substitute,
}

struct ReplaceText {
    strategy: Strategy,
    /// Which lines are changed; `None` for the entire text.
    lines: Option<fn(&Line) -> bool>,
    charset: Charset,
    limit: Size,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let (search, replacement): (Expression, Expression) = (settings.get(&SEARCH)?, settings.get(&REPLACEMENT)?);
    let lines: Option<fn(&Line) -> bool> = match settings.text(&WHICH_LINES) {
        _ if !settings.is(&MODE, BY_LINE) => None,
        Some("First-Line") => Some(|line| line.number == 1),
        Some("Last-Line") => Some(|line| line.is_last),
        Some("Except-First-Line") => Some(|line| line.number > 1),
        Some("Except-Last-Line") => Some(|line| !line.is_last),
        _ => Some(|_| true),
    };
    let empties = lines.is_none() && search.constant() == SEARCH.default && replacement.constant() == Some("");
    let strategy = match settings.get::<String>(&STRATEGY)?.as_str() {
        PREPEND => Strategy::Surround(replacement, Expression::literal("")),
        APPEND => Strategy::Surround(Expression::literal(""), replacement),
        SURROUND => Strategy::Surround(settings.get(&BEFORE)?, settings.get(&AFTER)?),
        ALWAYS => Strategy::Always(replacement),
        // NiFi takes these two as a wish to replace everything, whatever its size.
        REGEX if search.constant() == Some(".*") || empties => Strategy::Always(replacement),
        REGEX => {
            let pattern = Pattern::new(SEARCH.name, &search, Flags::default(), true)?;
            let template = Template::new(replacement, &pattern);
            Strategy::Regex(pattern, template)
        }
        LITERAL if search.constant() == Some("") => return Err(ConfigError::at(&SEARCH, "the value is empty")),
        LITERAL => Strategy::Literal(search, replacement),
        _ => Strategy::Substitute,
    };
    Ok(Box::new(ReplaceText {
        strategy,
        lines,
        charset: charset(settings, &CHARACTER_SET)?,
        limit: settings.get(&BUFFER_SIZE)?,
    }))
}

impl Processor for ReplaceText {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        session.for_each(FAILURE, |session, flowfile| self.replace(session, flowfile).map(|()| SUCCESS))
    }
}

impl ReplaceText {
    fn edit<'a>(&'a self, flowfile: &'a FlowFile, room: u64) -> Result<Edit<'a>> {
        Ok(match &self.strategy {
            Strategy::Surround(before, after) => Edit::Surround(before.evaluate(flowfile)?, after.evaluate(flowfile)?),
            Strategy::Always(text) => Edit::Always(text.evaluate(flowfile)?),
            Strategy::Literal(search, text) => Edit::Literal(search.evaluate(flowfile)?, text.evaluate(flowfile)?),
            Strategy::Regex(pattern, template) => Edit::Regex(pattern.get(flowfile)?, template, flowfile),
            Strategy::Substitute => Edit::Substitute(flowfile, room as usize),
        })
    }

    fn too_large(&self, what: &str) -> Fault {
        Fault::Data(format!("{what} is larger than the {} of {}", BUFFER_SIZE.name, self.limit))
    }

    fn replace(&self, session: &mut Session, flowfile: &mut FlowFile) -> Result<()> {
        let edit = self.edit(flowfile, session.memory_limit() / 4)?;
        let mut out = Output::new(session.writer(), self.charset);
        match (self.lines, &edit) {
            (Some(is_chosen), _) => {
                let longest = self.limit.0.max(LEAST_LINE_BUFFER) as usize;
                let mut lines = Lines::new(session, flowfile, self.charset)?;
                while let Some(line) = lines.next()? {
                    if line.text.len() > longest && string::length(&line.text) > longest {
                        return Err(self.too_large(&format!("line {}", line.number)));
                    }
                    if is_chosen(&line) { edit.apply(&line.text, &mut out).map(drop)? } else { out.push(&line.text)? }
                }
            }
            (None, Edit::Always(text)) => out.push(text)?,
            // The content is not decoded, so it may be binary.
            (None, Edit::Surround(before, after)) => {
                out.writer.write_all(&self.charset.encode(before))?;
                session.copy_to(flowfile, &mut out.writer)?;
                out.writer.write_all(&self.charset.encode(after))?;
            }
            (None, _) if flowfile.size() > self.limit.0 => {
                return Err(self.too_large("the content"));
            }
            (None, _) => {
                if !edit.apply(&head(session, flowfile, self.charset, u64::MAX)?, &mut out)? {
                    // Bytes that do not decode stay as they are.
                    session.narrow(flowfile, 0, flowfile.size());
                    return Ok(());
                }
            }
        }
        session.set_content(flowfile, out.finish()?);
        Ok(())
    }
}
