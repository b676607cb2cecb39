//! Compares a declaration with the names, defaults and values that NiFi's has.

use std::collections::BTreeMap;

use serde::Deserialize;
use weir_flow::{Declaration, Input, Kind, Property, Scope};

#[derive(Deserialize)]
struct Recorded {
    input: Option<String>,
    relationships: Vec<String>,
    properties: BTreeMap<String, RecordedProperty>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RecordedProperty {
    default: Option<String>,
    /// Display names, by stored value.
    values: BTreeMap<String, String>,
    expressions: Option<String>,
    sensitive: bool,
}

pub fn compare(declaration: &Declaration) -> Vec<String> {
    let Some(text) = crate::recorded("declarations", declaration, "json") else { return Vec::new() };
    let nifi: Recorded = serde_json::from_str(&text).expect("a recorded declaration");
    let mut problems = Vec::new();
    for (name, theirs) in &nifi.properties {
        let ours = declaration.properties.iter().find(|it| it.name == name || it.aliases.contains(&name.as_str()));
        let problem = ours.map_or(Some("is missing".into()), |ours| difference(ours, theirs));
        problems.extend(problem.map(|problem| format!("the property '{name}' {problem}")));
    }
    let missing = nifi.relationships.iter().filter(|name| declaration.relationships.iter().all(|it| it.name != *name));
    problems.extend(missing.map(|name| format!("the relationship '{name}' is missing")));
    let input = match declaration.input {
        Input::Required => "INPUT_REQUIRED",
        Input::Allowed => "INPUT_ALLOWED",
        Input::Forbidden => "INPUT_FORBIDDEN",
    };
    problems.extend(nifi.input.filter(|theirs| theirs != input).map(|theirs| format!("in NiFi it is {theirs}")));
    problems
}

fn difference(ours: &Property, theirs: &RecordedProperty) -> Option<String> {
    let scope = match theirs.expressions.as_deref() {
        Some("FLOWFILE_ATTRIBUTES") => Scope::Attributes,
        Some("ENVIRONMENT") => Scope::Environment,
        _ => Scope::None,
    };
    let has = |(value, shown): (&String, &String)| match ours.kind {
        Kind::Choice(choices) => choices.iter().any(|it| it.0 == value && it.1.eq_ignore_ascii_case(shown)),
        _ => true,
    };
    if ours.default != theirs.default.as_deref() {
        Some(format!("has the default {:?} in NiFi", theirs.default))
    } else if ours.scope != scope {
        Some(format!("has the scope {scope:?} in NiFi"))
    } else if theirs.sensitive && !ours.sensitive {
        Some("is sensitive in NiFi".into())
    } else {
        theirs.values.iter().find(|value| !has(*value)).map(|value| format!("lacks the value {value:?}"))
    }
}
