use serde_json::{Map, Value};
use weir_expression::java::json::{self, Parser};
use weir_expression::java::regex::Regex;
use weir_expression::java::string::{hash_code, trim};
use weir_flow::{
    ConfigError, Declaration, Example, Fault, FlowFile, Kind, Processor, Property, Result, Scope, Session, Settings,
    SmolStr,
};

use super::{CORE, DESTINATION, TO_CONTENT, matching_names};
use crate::common::{FAILURE, MIME_TYPE, REGEX, SUCCESS, key, names};

const LIST: Property = Property::new(
    "Attributes List",
    Kind::Text,
    "Names, separated by commas. With neither a list nor a pattern, all attributes are written.",
);
const PATTERN: Property = Property::new("Attributes Regular Expression", REGEX, "Adds the names that match.")
    .aliases(&["attributes-to-json-regex"])
    .scope(Scope::Environment);
const INCLUDE_CORE: Property = Property::new(
    "Include Core Attributes",
    Kind::Boolean,
    "When all attributes are written, whether `filename`, `path`, `uuid`, `mime.type` and the like are among them.",
)
.default("true");
const NULL: Property =
    Property::new("Null Value", Kind::Boolean, "Whether a listed attribute that is missing is `null` or `\"\"`.")
        .default("false");
const HANDLING: Property = Property::new(
    "JSON Handling Strategy",
    Kind::Choice(&[("ESCAPED", "Escaped"), ("NESTED", "Nested")]),
    "Whether a value that is a JSON object or array is written as a string or as JSON.",
)
.default("ESCAPED");
const PRETTY: Property = Property::new("Pretty Print", Kind::Boolean, "Indents the JSON.")
    .default("false")
    .only_when(&[(DESTINATION.name, &[TO_CONTENT])]);

const RESULT: &str = "JSONAttributes";

pub static DECLARATION: Declaration = Declaration {
    properties: &[LIST, PATTERN, DESTINATION, INCLUDE_CORE, NULL, HANDLING, PRETTY],
    relationships: &[SUCCESS, FAILURE],
    writes: &[(RESULT, "The object, unless it replaces the content."), (MIME_TYPE, "`application/json`, if it does.")],
    example: Some(Example {
        properties: &[("Attributes List", "city"), ("Destination", TO_CONTENT)],
        given: &[(&[("city", "Oslo")], "order")],
        expect: &[("success", &[(MIME_TYPE, "application/json")], Some(r#"{"city":"Oslo"}"#))],
    }),
    ..Declaration::processor("AttributesToJSON", "Writes attributes as a JSON object.", build)
};

struct AttributesToJson {
    listed: Vec<SmolStr>,
    pattern: Option<Regex>,
    to_content: bool,
    include_core: bool,
    missing: Value,
    /// Present when values are nested.
    parser: Option<Parser>,
    pretty: bool,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let to_content = settings.is(&DESTINATION, TO_CONTENT);
    let mut listed = names(settings.text(&LIST).unwrap_or_default());
    // NiFi keeps them in a hash set that is sized for the list, and writes them in its order.
    let buckets = (listed.len() * 4).div_ceil(3).next_power_of_two() as u32;
    listed.sort_by_key(|name| Some(hash_code(name) as u32).map(|hash| (hash ^ (hash >> 16)) % buckets));
    Ok(Box::new(AttributesToJson {
        listed,
        pattern: settings.parse(&PATTERN, Regex::new)?,
        to_content,
        include_core: settings.get(&INCLUDE_CORE)?,
        missing: if settings.get(&NULL)? { Value::Null } else { "".into() },
        parser: settings.is(&HANDLING, "NESTED").then(|| Parser::default().refuse_trailing_text()),
        pretty: to_content && settings.get(&PRETTY)?,
    }))
}

impl Processor for AttributesToJson {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        session.for_each(FAILURE, |session, flowfile| {
            let object = self.object(flowfile)?;
            let text = if self.pretty { json::to_string_pretty(&object) } else { json::to_string(&object) };
            if self.to_content {
                session.write(flowfile, text.as_bytes())?;
                flowfile.put(key(MIME_TYPE), key("application/json"));
            } else {
                flowfile.put(key(RESULT), text);
            }
            Ok(SUCCESS)
        })
    }
}

impl AttributesToJson {
    fn object(&mut self, flowfile: &FlowFile) -> Result<Map<String, Value>> {
        let mut found = Vec::new();
        if self.listed.is_empty() || self.pattern.is_some() {
            found = matching_names(flowfile, self.pattern.as_ref())?;
            found.retain(|name| self.include_core || self.pattern.is_some() || !CORE.contains(&name.as_str()));
        }
        let mut object = Map::new();
        for name in self.listed.iter().chain(&found) {
            let value = match (flowfile.attribute(name), &mut self.parser) {
                (None, _) => self.missing.clone(),
                (Some(text), Some(parser)) if matches!(trim(&text).as_bytes(), [b'[', .., b']'] | [b'{', .., b'}']) => {
                    let refused = |error: &dyn std::error::Error| Fault::Data(format!("attribute '{name}': {error}"));
                    let nested = parser.parse(trim(&text)).map_err(|error| refused(&error))?;
                    serde_json::to_value(nested.value()).map_err(|error| refused(&error))?
                }
                (Some(text), _) => text.into(),
            };
            object.insert(name.to_string(), value);
        }
        Ok(object)
    }
}
