use std::borrow::Cow;

use weir_expression::java::json::{Node, Parser};
use weir_expression::java::json_path::JsonPath;
use weir_flow::{
    ConfigError, Declaration, DynamicProperties, Example, Fault, FlowFile, Kind, Level, Processor, Property,
    Relationship, Result, Scope, Session, Settings, SmolStr,
};

use super::{JSON_PATH, MAX_STRING_LENGTH, NULL_VALUE, Printer, parser, with_document};
use crate::common::FAILURE;

const TO_CONTENT: &str = "flowfile-content";
const TO_ATTRIBUTES: &str = "flowfile-attribute";
const DESTINATION: Property = Property::new(
    "Destination",
    Kind::Choice(&[(TO_CONTENT, TO_CONTENT), (TO_ATTRIBUTES, TO_ATTRIBUTES)]),
    "Whether one path's result replaces the content, or each path's result becomes an attribute.",
)
.default(TO_CONTENT);
const RETURN_TYPE: Property = Property::new(
    "Return Type",
    Kind::Choice(&[("auto-detect", "auto-detect"), ("json", "json"), ("scalar", "scalar")]),
    "With `scalar`, an array or an object is a failure. `auto-detect` is `scalar` for attributes and `json` for content.",
)
.default("auto-detect");
const NOT_FOUND: Property = Property::new(
    "Path Not Found Behavior",
    Kind::Choice(&[("warn", "warn"), ("ignore", "ignore"), ("skip", "skip")]),
    "For a path that is not found, `ignore` sets an empty attribute, `warn` adds a bulletin to that, and `skip` sets none.",
)
.default("ignore")
.only_when(&[("Destination", &[TO_ATTRIBUTES])]);

const MATCHED: Relationship = Relationship::new("matched", "FlowFiles with their results.");
const UNMATCHED: Relationship =
    Relationship::new("unmatched", "FlowFiles whose content was to be replaced, but in which the path is not found.");

pub static DECLARATION: Declaration = Declaration {
    properties: &[DESTINATION, RETURN_TYPE, NOT_FOUND, NULL_VALUE, MAX_STRING_LENGTH],
    dynamic_properties: Some(DynamicProperties {
        kind: JSON_PATH,
        scope: Scope::None,
        description: "A JSONPath. The property's name is the attribute that gets its result.",
    }),
    relationships: &[MATCHED, UNMATCHED, FAILURE],
    example: Some(Example {
        properties: &[("Destination", TO_ATTRIBUTES), ("city", "$.address.city"), ("items", "$.items.length()")],
        given: &[(&[], r#"{"address": {"city": "Oslo"}, "items": ["pen", "ink"]}"#)],
        expect: &[("matched", &[("city", "Oslo"), ("items", "2")], None)],
    }),
    ..Declaration::processor("EvaluateJsonPath", "Puts parts of JSON content in attributes or in its place.", build)
};

struct EvaluateJsonPath {
    paths: Vec<(SmolStr, JsonPath)>,
    to_content: bool,
    warns: bool,
    skips: bool,
    selector: Selector,
    parser: Parser,
    /// One for each path, and `None` where it is not found.
    results: Vec<Option<SmolStr>>,
}

struct Selector {
    printer: Printer,
    only_scalars: bool,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let mut paths = Vec::new();
    for value in settings.dynamic() {
        let path = JsonPath::new(&value.text).map_err(|error| ConfigError::named(&value.name, error))?;
        paths.push((value.name.as_str().into(), path));
    }
    let to_content = settings.is(&DESTINATION, TO_CONTENT);
    if to_content && paths.len() != 1 {
        let message =
            format!("{TO_CONTENT} takes exactly one path, not {}; {TO_ATTRIBUTES} takes any number", paths.len());
        return Err(ConfigError::at(&DESTINATION, message));
    }
    let only_scalars = settings.is(&RETURN_TYPE, "scalar") || (settings.is(&RETURN_TYPE, "auto-detect") && !to_content);
    Ok(Box::new(EvaluateJsonPath {
        paths,
        to_content,
        warns: settings.is(&NOT_FOUND, "warn"),
        skips: settings.is(&NOT_FOUND, "skip"),
        selector: Selector { printer: Printer::new(settings), only_scalars },
        parser: parser(settings)?,
        results: Vec::new(),
    }))
}

impl Processor for EvaluateJsonPath {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        session.for_each(FAILURE, |session, flowfile| {
            if self.to_content {
                self.replace_content(session, flowfile)
            } else {
                self.set_attributes(session, flowfile)
            }
        })
    }
}

impl EvaluateJsonPath {
    fn replace_content(&mut self, session: &mut Session, flowfile: &mut FlowFile) -> Result<Relationship> {
        let mut room = session.memory_limit() / 2;
        let result =
            with_document(session, flowfile, &mut self.parser, self.paths.iter().map(|(_, path)| path), |root| {
                Ok(self.selector.select(&self.paths[0].1, root, &mut room)?.map(Cow::into_owned))
            })?;
        let Some(result) = result else { return Ok(UNMATCHED) };
        session.write(flowfile, result.as_bytes())?;
        Ok(MATCHED)
    }

    fn set_attributes(&mut self, session: &mut Session, flowfile: &mut FlowFile) -> Result<Relationship> {
        let mut room = session.memory_limit() / 2;
        self.results.clear();
        with_document(session, flowfile, &mut self.parser, self.paths.iter().map(|(_, path)| path), |root| {
            for (_, path) in &self.paths {
                self.results.push(self.selector.select(path, root, &mut room)?.map(SmolStr::new));
            }
            Ok(())
        })?;
        for ((name, path), result) in self.paths.iter().zip(self.results.drain(..)) {
            if result.is_none() && self.warns {
                let message = format!("FlowFile {} has no {} for the attribute '{name}'", flowfile.id, path.as_str());
                session.bulletin(Level::Warn, &message);
            }
            if result.is_some() || !self.skips {
                flowfile.put(name.clone(), result.unwrap_or_default());
            }
        }
        Ok(MATCHED)
    }
}

impl Selector {
    #[inline]
    fn select<'a>(&self, path: &'a JsonPath, root: Node<'a>, room: &mut u64) -> Result<Option<Cow<'a, str>>> {
        let Some(value) = path.read(root).map_err(Fault::data)? else { return Ok(None) };
        if self.only_scalars && !value.is_scalar() {
            return Err(Fault::Data(format!("{} gives an array or an object: set Return Type to json", path.as_str())));
        }
        self.printer.print(value, room).map(Some)
    }
}
