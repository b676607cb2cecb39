//! NiFi's standard processors: a folder for each family and a file for each processor. What they have in common, with
//! the processors of other crates too, is in [`common`].

mod attributes;
pub mod common;
mod json;
mod routing;
mod splitting;

use weir_flow::Declaration;

pub fn all() -> &'static [&'static Declaration] {
    ALL
}

static ALL: &[&Declaration] = &[
    &attributes::update_attribute::DECLARATION,
    &json::evaluate_json_path::DECLARATION,
    &json::split_json::DECLARATION,
    &routing::duplicate_flowfile::DECLARATION,
    &routing::route_on_attribute::DECLARATION,
    &splitting::segment_content::DECLARATION,
    &splitting::split_content::DECLARATION,
    &splitting::split_text::DECLARATION,
];
