use weir_expression::java::charset::Charset;
use weir_expression::java::regex::Flags;
use weir_flow::{
    ConfigError, Declaration, DynamicProperties, Example, Fault, FlowFile, Kind, Processor, Property, Result, Scope,
    Session, Settings, Size, SmolStr,
};

use super::reading::{head, without_mark};
use super::{CHARACTER_SET, Pattern, head_size};
use crate::common::{UNMATCHED, charset, choices, data_cause, key};

const WHOLE: &str = "content must match exactly";
const REQUIREMENT: Property = Property::new(
    "Match Requirement",
    choices![WHOLE, "content must contain match"],
    "Whether a pattern must match all of the content or any part of it.",
)
.default(WHOLE);
const BUFFER_SIZE: Property = head_size("Content Buffer Size");

const ROUTE: &str = "RouteOnContent.Route";

pub static DECLARATION: Declaration = Declaration {
    properties: &[REQUIREMENT, CHARACTER_SET, BUFFER_SIZE],
    dynamic_properties: Some(DynamicProperties {
        kind: Kind::AnyText,
        scope: Scope::Attributes,
        description: "A regular expression, in which the values of expressions are plain text. What matches it goes to \
                      the relationship of this name.",
    }),
    relationships: &[UNMATCHED],
    dynamic_relationships: Some(|settings| {
        settings.dynamic().iter().map(|value| value.name.clone()).chain([UNMATCHED.name.to_owned()]).collect()
    }),
    writes: &[(ROUTE, "The relationship that the FlowFile went to.")],
    example: Some(Example {
        properties: &[("Match Requirement", "content must contain match"), ("errors", "(?i)error")],
        given: &[(&[], "12:00 ERROR disk full"), (&[], "12:01 all is well")],
        expect: &[("errors", &[], Some("12:00 ERROR disk full")), ("unmatched", &[], Some("12:01 all is well"))],
    }),
    ..Declaration::processor("RouteOnContent", "Routes FlowFiles by regular expressions on their content.", build)
};

struct RouteOnContent {
    routes: Vec<(SmolStr, Pattern)>,
    matches_whole: bool,
    charset: Charset,
    limit: u64,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let mut routes = Vec::new();
    for value in settings.dynamic() {
        if value.name == UNMATCHED.name {
            return Err(ConfigError::named(&value.name, "this relationship is for what matches nothing"));
        }
        routes
            .push((value.name.as_str().into(), Pattern::new(&value.name, &value.expression, Flags::default(), true)?));
    }
    Ok(Box::new(RouteOnContent {
        routes,
        matches_whole: settings.is(&REQUIREMENT, WHOLE),
        charset: charset(settings, &CHARACTER_SET)?,
        limit: settings.get::<Size>(&BUFFER_SIZE)?.0,
    }))
}

impl Processor for RouteOnContent {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        for flowfile in session.batch()? {
            match self.matching(session, &flowfile) {
                Ok(names) => {
                    let copies: Vec<_> = names.iter().skip(1).map(|_| session.duplicate(&flowfile)).collect();
                    for (index, mut routed) in std::iter::once(flowfile).chain(copies).enumerate() {
                        let name = names.get(index).map_or(UNMATCHED.name, |name| name.as_str());
                        routed.put(key(ROUTE), name);
                        session.route(routed, name);
                    }
                }
                Err(fault) => session.retry_later(flowfile, data_cause(fault)?),
            }
        }
        Ok(())
    }
}

impl RouteOnContent {
    fn matching(&self, session: &mut Session, flowfile: &FlowFile) -> Result<Vec<&SmolStr>> {
        let text = head(session, flowfile, self.charset, self.limit)?;
        let mut names = Vec::new();
        for (name, pattern) in &self.routes {
            let (regex, text) = (pattern.get(flowfile)?, without_mark(&text));
            let is_match = if self.matches_whole { regex.matches(text) } else { regex.find(text) };
            names.extend(is_match.map_err(Fault::data)?.then_some(name));
        }
        Ok(names)
    }
}
