use weir_expression::java::regex::Regex;
use weir_flow::{
    ConfigError, Declaration, Example, Fault, Kind, Processor, Property, Result, Scope, Session, Settings, SmolStr,
};

use super::removable_names;
use crate::common::{Evaluated, REGEX, SUCCESS, for_each_or_retry, names};

const MODE: Property = Property::new(
    "Filter Mode",
    Kind::Choice(&[("Retain", "Retain"), ("Remove", "Remove")]),
    "Whether the attributes that match are the ones that stay or the ones that go.",
)
.default("Retain");
const BY_LIST: &str = "Enumerate attributes";
const BY_PATTERN: &str = "Use regular expression";
const STRATEGY: Property = Property::new(
    "Attribute Matching Strategy",
    Kind::Choice(&[(BY_LIST, BY_LIST), (BY_PATTERN, BY_PATTERN)]),
    "How the attributes are picked.",
)
.default(BY_LIST);
const LIST: Property = Property::new("Filtered Attributes", Kind::Text, "Names, separated by commas.")
    .required()
    .scope(Scope::Attributes)
    .only_when(&[(STRATEGY.name, &[BY_LIST])]);
const PATTERN: Property = Property::new("Filtered Attributes Pattern", REGEX, "What a whole name must match.")
    .required()
    .scope(Scope::Attributes)
    .only_when(&[(STRATEGY.name, &[BY_PATTERN])]);

pub static DECLARATION: Declaration = Declaration {
    properties: &[MODE, STRATEGY, LIST, PATTERN],
    relationships: &[SUCCESS],
    example: Some(Example {
        properties: &[("Filtered Attributes", "id, city")],
        given: &[(&[("id", "7"), ("city", "Oslo"), ("token", "abc")], "order")],
        expect: &[("success", &[("id", "7"), ("city", "Oslo")], None)],
    }),
    ..Declaration::processor(
        "FilterAttribute",
        "Keeps or removes attributes by name. `filename`, `path` and `uuid` always stay.",
        build,
    )
};

#[derive(Clone)]
enum Matcher {
    List(Vec<SmolStr>),
    Pattern(Regex),
}

struct FilterAttribute {
    matcher: Evaluated<Matcher>,
    remove: bool,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let matcher = if settings.is(&STRATEGY, BY_LIST) {
        Evaluated::new(settings, &LIST, |text| Ok::<_, String>(Matcher::List(names(text))))?
    } else {
        Evaluated::new(settings, &PATTERN, |text| Regex::cached(text).map(Matcher::Pattern))?
    };
    Ok(Box::new(FilterAttribute { matcher, remove: settings.is(&MODE, "Remove") }))
}

impl Processor for FilterAttribute {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        for_each_or_retry(session, |_, flowfile| {
            let (matcher, mut kept) = (self.matcher.get(flowfile)?, flowfile.attributes.clone());
            for name in removable_names(flowfile) {
                let matches = match &*matcher {
                    Matcher::List(names) => names.contains(name),
                    Matcher::Pattern(pattern) => pattern.matches(name).map_err(Fault::data)?,
                };
                if matches == self.remove {
                    kept.remove(name);
                }
            }
            *flowfile.attributes_mut() = kept;
            Ok(SUCCESS)
        })
    }
}
