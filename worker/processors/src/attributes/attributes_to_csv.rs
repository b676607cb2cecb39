use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};
use weir_expression::java::regex::Regex;
use weir_flow::{
    ConfigError, Declaration, Example, FlowFile, Kind, Processor, Property, Result, Scope, Session, Settings, SmolStr,
};

use super::{CORE, DESTINATION, TO_CONTENT, matching_names};
use crate::common::{Evaluated, FAILURE, MIME_TYPE, REGEX, SUCCESS, key};

const LIST: Property = Property::new(
    "Attribute List",
    Kind::Text,
    "The first columns, as a CSV line of names. With neither a list nor a pattern, all attributes are written.",
)
.aliases(&["attribute-list"])
.scope(Scope::Attributes);
const PATTERN: Property = Property::new("Attributes Regular Expression", REGEX, "Adds the names that match.")
    .aliases(&["attributes-regex"])
    .scope(Scope::Attributes);
const INCLUDE_CORE: Property = Property::new(
    "Include Core Attributes",
    Kind::Boolean,
    "Adds `path`, `filename`, `uuid`, `mime.type` and the like. Otherwise they are left out unless they are listed.",
)
.aliases(&["include-core-attributes"])
.default("true");
const NULL: Property =
    Property::new("Null Value", Kind::Boolean, "Writes `null` for a listed attribute that is missing or empty.")
        .aliases(&["null-value"])
        .default("false");
const INCLUDE_SCHEMA: Property = Property::new("Include Schema", Kind::Boolean, "Writes the names too.")
    .aliases(&["include-schema"])
    .default("false");

const DATA: &str = "CSVData";
const SCHEMA: &str = "CSVSchema";

pub static DECLARATION: Declaration = Declaration {
    properties: &[LIST, PATTERN, DESTINATION, INCLUDE_CORE, NULL, INCLUDE_SCHEMA],
    relationships: &[SUCCESS, FAILURE],
    writes: &[
        (DATA, "The values, unless they replace the content."),
        (SCHEMA, "The names, likewise."),
        (MIME_TYPE, "`text/csv`, if the content is replaced."),
    ],
    example: Some(Example {
        properties: &[("Attribute List", "id,city"), ("Include Core Attributes", "false")],
        given: &[(&[("id", "7"), ("city", "Oslo, Norway")], "order")],
        expect: &[("success", &[(DATA, "7,\"Oslo, Norway\"")], None)],
    }),
    ..Declaration::processor("AttributesToCSV", "Writes attributes as a line of CSV.", build)
};

struct AttributesToCsv {
    listed: Evaluated<IndexSet<SmolStr>>,
    pattern: Option<Evaluated<Regex>>,
    to_content: bool,
    include_core: bool,
    include_schema: bool,
    missing: &'static str,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let listed = Evaluated::optional(settings, &LIST, |text| Ok::<_, String>(columns(text)))?;
    Ok(Box::new(AttributesToCsv {
        listed: listed.unwrap_or(Evaluated::Constant(IndexSet::new())),
        pattern: Evaluated::optional(settings, &PATTERN, Regex::cached)?,
        to_content: settings.is(&DESTINATION, TO_CONTENT),
        include_core: settings.get(&INCLUDE_CORE)?,
        include_schema: settings.get(&INCLUDE_SCHEMA)?,
        missing: if settings.get(&NULL)? { "null" } else { "" },
    }))
}

const SPECIAL: [char; 4] = [',', '"', '\r', '\n'];

fn columns(list: &str) -> IndexSet<SmolStr> {
    let mut quoted = false;
    let fields = list.trim().trim_end_matches(',').split_terminator(move |c| {
        quoted ^= c == '"';
        c == ',' && !quoted
    });
    let unquote = |field: &str| match field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) => inner.replace("\"\"", "\"").into(),
        None => field.into(),
    };
    fields.map(str::trim).map(unquote).collect()
}

fn line<'a>(fields: impl Iterator<Item = &'a str>) -> String {
    let quote = |field: &'a str| match field.contains(SPECIAL) {
        true => format!("\"{}\"", field.replace('"', "\"\"")).into(),
        false => Cow::from(field),
    };
    fields.map(quote).collect::<Vec<_>>().join(",")
}

impl Processor for AttributesToCsv {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        session.for_each(FAILURE, |session, flowfile| {
            let row = self.row(flowfile)?;
            let data = line(row.values().map(AsRef::as_ref));
            let schema = self.include_schema.then(|| line(row.keys().map(AsRef::as_ref)));
            if self.to_content {
                session.write(flowfile, (schema.map(|schema| schema + "\n").unwrap_or_default() + &data).as_bytes())?;
                flowfile.put(key(MIME_TYPE), key("text/csv"));
            } else {
                flowfile.put(key(DATA), data);
                flowfile.attributes_mut().extend(schema.map(|schema| (key(SCHEMA), schema)));
            }
            Ok(SUCCESS)
        })
    }
}

impl AttributesToCsv {
    fn row<'a>(&self, flowfile: &'a FlowFile) -> Result<IndexMap<SmolStr, Cow<'a, str>>> {
        let listed = self.listed.get(flowfile)?;
        let filled =
            |name: &str| flowfile.attribute(name).filter(|value| !value.is_empty()).unwrap_or(self.missing.into());
        let mut row: IndexMap<_, _> = listed.iter().map(|name| (name.clone(), filled(name))).collect();
        if listed.is_empty() || self.pattern.is_some() {
            let pattern = self.pattern.as_ref().map(|pattern| pattern.get(flowfile)).transpose()?;
            for name in matching_names(flowfile, pattern.as_deref())? {
                row.insert(name.clone(), flowfile.attribute(&name).unwrap_or_default());
            }
        }
        if self.include_core {
            let present = CORE.into_iter().filter(|name| flowfile.attribute(name).is_some());
            row.extend(present.map(|name| (key(name), filled(name))));
        } else {
            row.retain(|name, _| listed.contains(name) || !CORE.contains(&name.as_str()));
        }
        Ok(row)
    }
}
