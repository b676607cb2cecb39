//! Processors that read and write attributes.

pub mod attributes_to_csv;
pub mod attributes_to_json;
pub mod filter_attribute;
pub mod hash_attribute;
pub mod hash_content;
pub mod update_attribute;

use weir_expression::java::regex::Regex;
use weir_expression::java::string::sort_as_hash_set;
use weir_flow::{Fault, FlowFile, Kind, Property, Result, SmolStr};

use crate::common::{FILENAME, MIME_TYPE, PATH};

/// In NiFi's order.
const CORE: [&str; 8] =
    [PATH, "absolute.path", FILENAME, "uuid", "priority", MIME_TYPE, "discard.reason", "alternate.identifier"];

const TO_CONTENT: &str = "flowfile-content";
const DESTINATION: Property = Property::new(
    "Destination",
    Kind::Choice(&[("flowfile-attribute", "flowfile-attribute"), (TO_CONTENT, TO_CONTENT)]),
    "Whether the result becomes an attribute or replaces the content.",
)
.default("flowfile-attribute");

/// The names that match, or all of them, in the order that NiFi's map of attributes usually has.
fn matching_names(flowfile: &FlowFile, pattern: Option<&Regex>) -> Result<Vec<SmolStr>> {
    let mut all: Vec<_> = flowfile.attributes.to_map().into_keys().cloned().chain(["uuid".into()]).collect();
    sort_as_hash_set(&mut all);
    let Some(pattern) = pattern else { return Ok(all) };
    let tested = all.into_iter().map(|name| Ok(pattern.matches(&name).map_err(Fault::data)?.then_some(name)));
    tested.filter_map(Result::transpose).collect()
}

/// The names of the attributes that may be removed. Every FlowFile keeps `filename`, `path` and `uuid`.
fn removable_names(flowfile: &FlowFile) -> impl Iterator<Item = &SmolStr> {
    flowfile.attributes.to_map().into_keys().filter(|name| *name != FILENAME && *name != PATH)
}
