//! A compiled JSON Schema, whose findings are worded as NiFi's are: flows route on that text.

use jsonschema::error::{TypeKind, ValidationErrorKind as Failed};
use jsonschema::{Draft, ValidationError, Validator};
use serde_json::Value;
use weir_expression::java::json::Json;
use weir_flow::{Kind, Property, Settings};

use crate::document::JsonReader;

pub const VERSION: Property = Property::new(
    "JSON Schema Version",
    Kind::Choice(&[
        ("DRAFT_4", "Draft 4"),
        ("DRAFT_6", "Draft 6"),
        ("DRAFT_7", "Draft 7"),
        ("DRAFT_2019_09", "Draft 2019-09"),
        ("DRAFT_2020_12", "Draft 2020-12"),
    ]),
    "The draft of a schema that has no `$schema`. Up to draft 7, `format` is checked.",
)
.aliases(&["Schema Version"])
.default("DRAFT_2020_12")
.required();

/// The findings go into an attribute.
const MAX_FINDINGS: usize = 1000;

pub fn draft(settings: &Settings) -> Draft {
    match settings.text(&VERSION) {
        Some("DRAFT_4") => Draft::Draft4,
        Some("DRAFT_6") => Draft::Draft6,
        Some("DRAFT_7") => Draft::Draft7,
        Some("DRAFT_2019_09") => Draft::Draft201909,
        _ => Draft::Draft202012,
    }
}

pub fn to_value(json: Json) -> Value {
    serde_json::to_value(json).unwrap_or_default()
}

pub struct Schema {
    validator: Validator,
    source: Value,
    draft: Draft,
}

impl Schema {
    pub fn new(text: &str, default: Draft) -> Result<Self, String> {
        let source = JsonReader::default().read(text, to_value).map_err(|fault| fault.to_string())?;
        let draft = Some(default.detect(&source)).filter(|draft| *draft != Draft::Unknown).unwrap_or(default);
        let options = jsonschema::options().with_draft(draft).offline().should_validate_formats(draft <= Draft::Draft7);
        let validator = options.build(&source).map_err(|error| match error.kind() {
            Failed::Referencing(_) => format!("a '$ref' must lead to a part of the schema itself: {error}"),
            _ => format!("not a valid JSON Schema, at '{}': {error}", error.instance_path()),
        })?;
        Ok(Self { validator, source, draft })
    }

    /// What is wrong with a document, as `[/path: finding, ...]`.
    pub fn findings(&self, document: &Value) -> Option<String> {
        if self.validator.is_valid(document) {
            return None;
        }
        let mut findings = Vec::new();
        self.describe_all(&Vec::from_iter(self.validator.iter_errors(document).take(MAX_FINDINGS)), &mut findings);
        findings.truncate(MAX_FINDINGS);
        Some(format!("[{}]", findings.join(", ")))
    }

    /// The part of the schema at a keyword's place.
    fn keyword(&self, error: &ValidationError) -> &Value {
        self.source.pointer(error.schema_path().as_str()).unwrap_or(&Value::Null)
    }

    /// NiFi goes through a schema as it is written, but takes `type` and then `properties` first.
    fn rank(&self, error: &ValidationError) -> Vec<(u8, usize)> {
        let (mut node, mut rank) = (&self.source, Vec::new());
        let mut places = error.instance_path().as_str().split('/').skip(1);
        for step in error.evaluation_path().as_str().split('/').skip(1) {
            let written = node.as_object().and_then(|members| members.keys().position(|name| name == step));
            let class = ["type", "properties"]
                .iter()
                .position(|first| *first == step)
                .filter(|_| rank.last().is_none_or(|last: &(u8, _)| last.0 != 1));
            rank.push((class.map_or(2, |class| class as u8), written.or(step.parse().ok()).unwrap_or(0)));
            if class == Some(1) {
                places.next();
            } else if step == "items" {
                rank.push((2, places.next().and_then(|index| index.parse().ok()).unwrap_or(0)));
            }
            let inner = node.pointer(&format!("/{step}")).unwrap_or(&Value::Null);
            let target =
                inner.as_str().filter(|_| step == "$ref").and_then(|to| self.source.pointer(to.strip_prefix('#')?));
            node = target.unwrap_or(inner);
        }
        rank
    }

    fn describe_all(&self, errors: &[ValidationError], findings: &mut Vec<String>) {
        let mut errors = Vec::from_iter(errors);
        errors.sort_by_cached_key(|error| self.rank(error));
        for error in errors {
            findings.extend(self.describe(error).iter().map(|finding| format!("{}: {finding}", place(error))));
            if let Failed::AnyOf { context } | Failed::OneOfNotValid { context } = error.kind() {
                context.iter().for_each(|branch| self.describe_all(branch, findings));
            }
        }
    }

    fn describe(&self, error: &ValidationError) -> Vec<String> {
        let (instance, keyword) = (&**error.instance(), self.keyword(error));
        let len = instance.as_array().map_or(0, Vec::len);
        let unknown = |what: &str, which: &str, kind: &str| match kind {
            "unevaluated" => {
                format!("property '{which}' is not evaluated and the schema does not allow unevaluated properties")
            }
            _ => {
                format!("{what} '{which}' is not defined in the schema and the schema does not allow additional {kind}")
            }
        };
        let one = match error.kind() {
            Failed::AnyOf { .. } => return Vec::new(),
            Failed::AdditionalProperties { unexpected } => {
                return unexpected.iter().map(|name| unknown("property", name, "properties")).collect();
            }
            Failed::UnevaluatedProperties { unexpected } => {
                return unexpected.iter().map(|name| unknown("property", name, "unevaluated")).collect();
            }
            Failed::AdditionalItems { limit } => {
                return (*limit..len).map(|index| unknown("index", &index.to_string(), "items")).collect();
            }
            Failed::FalseSchema if is_extra_item(error) => {
                unknown("index", last_step(error.instance_path().as_str()), "items")
            }
            Failed::FalseSchema => format!("schema for '{}' is false", last_step(error.schema_path().as_str())),
            Failed::Type { kind: TypeKind::Single(kind) } => format!("{} found, {kind} expected", type_of(instance)),
            Failed::Type { .. } => format!("{} found, {} expected", type_of(instance), list(keyword, bare)),
            Failed::Required { property } => match dependency(keyword, instance, property) {
                Some(present) => format!(
                    "has a missing property '{}' which is dependent required because '{present}' is present",
                    bare(property)
                ),
                None => format!("required property '{}' not found", bare(property)),
            },
            Failed::Enum { options } => {
                format!("does not have a value in the enumeration {}", list(options, Value::to_string))
            }
            Failed::Constant { expected_value } => format!("must be the constant value '{}'", bare(expected_value)),
            Failed::Minimum { limit } => format!("must have a minimum value of {limit}"),
            Failed::Maximum { limit } => format!("must have a maximum value of {limit}"),
            Failed::ExclusiveMinimum { limit } if self.draft == Draft::Draft4 => {
                format!("must have a minimum value of {limit}")
            }
            Failed::ExclusiveMaximum { limit } if self.draft == Draft::Draft4 => {
                format!("must have a maximum value of {limit}")
            }
            Failed::ExclusiveMinimum { limit } => format!("must have an exclusive minimum value of {limit}"),
            Failed::ExclusiveMaximum { limit } => format!("must have an exclusive maximum value of {limit}"),
            Failed::MultipleOf { multiple_of } => format!("must be multiple of {multiple_of}"),
            Failed::MinLength { limit } => format!("must be at least {limit} characters long"),
            Failed::MaxLength { limit } => format!("must be at most {limit} characters long"),
            Failed::MinItems { limit } => format!("must have at least {limit} items but found {len}"),
            Failed::MaxItems { limit } => format!("must have at most {limit} items but found {len}"),
            Failed::MinProperties { limit } => format!("must have at least {limit} properties"),
            Failed::MaxProperties { limit } => format!("must have at most {limit} properties"),
            Failed::UniqueItems => "must have only unique items in the array".into(),
            Failed::Contains => format!("must contain at least 1 element(s) that passes these validations: {keyword}"),
            Failed::Pattern { pattern } => format!("does not match the regex pattern {pattern}"),
            Failed::Format { format } => format!("does not match the {format} pattern{}", format_hint(format)),
            Failed::Not { schema } => format!("must not be valid to the schema {schema}"),
            Failed::OneOfNotValid { .. } => "must be valid to one and only one schema, but 0 are valid".into(),
            Failed::OneOfMultipleValid { context } => {
                let valid = Vec::from_iter(
                    context.iter().enumerate().filter(|branch| branch.1.is_empty()).map(|branch| branch.0.to_string()),
                );
                format!(
                    "must be valid to one and only one schema, but {} are valid with indexes '{}'",
                    valid.len(),
                    valid.join(", ")
                )
            }
            Failed::PropertyNames { error } => {
                format!("property '{}' name is not valid: {}", bare(error.instance()), self.describe(error).join(", "))
            }
            _ => error.masked().to_string(),
        };
        vec![one]
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if !number.is_f64() => "integer",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn last_step(pointer: &str) -> &str {
    pointer.rsplit('/').next().unwrap_or_default()
}

fn is_extra_item(error: &ValidationError) -> bool {
    let path = error.schema_path().as_str();
    matches!(error.kind(), Failed::FalseSchema) && path.ends_with("/items") && !path.ends_with("/properties/items")
}

/// An item too many is the array's fault.
fn place<'e>(error: &'e ValidationError) -> &'e str {
    let path = error.instance_path().as_str();
    path.rsplit_once('/').filter(|_| is_extra_item(error)).map_or(path, |(parent, _)| parent)
}

/// The member whose presence requires `missing`, where the keyword is a table of such members.
fn dependency<'k>(keyword: &'k Value, instance: &Value, missing: &Value) -> Option<&'k String> {
    let requires = |names: &Value| names.as_array().is_some_and(|names| names.contains(missing));
    keyword
        .as_object()?
        .iter()
        .find(|(name, names)| instance.get(name).is_some() && requires(names))
        .map(|entry| entry.0)
}

fn bare(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn list(values: &Value, spell: fn(&Value) -> String) -> String {
    format!("[{}]", Vec::from_iter(values.as_array().into_iter().flatten().map(spell)).join(", "))
}

fn format_hint(format: &str) -> String {
    let standard = match format {
        "date-time" => "RFC 3339 date-time",
        "date" => "RFC 3339 full-date",
        "time" => "RFC 3339 time",
        "email" => "RFC 5321 Mailbox",
        "hostname" => "RFC 1123 host name",
        "ipv4" => "RFC 2673 IP address",
        "ipv6" => "RFC 4291 IP address",
        "uri" => "RFC 3986 URI",
        "uuid" => "RFC 4122 UUID",
        _ => return String::new(),
    };
    format!(" must be a valid {standard}")
}
