use weir_flow::{
    ConfigError, Declaration, DynamicProperties, Example, Expression, FlowFile, Kind, Processor, Property, Result,
    Scope, Session, Settings, SmolStr,
};

use crate::common::{MATCHED, UNMATCHED, data_cause, key};

const BY_NAME: &str = "Route to Property name";
const IF_ALL: &str = "Route to 'match' if all match";
const STRATEGY: Property = Property::new(
    "Routing Strategy",
    Kind::Choice(&[
        (BY_NAME, BY_NAME),
        (IF_ALL, "Route to 'matched' if all match"),
        ("Route to 'match' if any matches", "Route to 'matched' if any matches"),
    ]),
    "Whether each condition has a relationship of its own, or all of them decide on `matched` together.",
)
.default(BY_NAME);

const ROUTE: &str = "RouteOnAttribute.Route";

pub static DECLARATION: Declaration = Declaration {
    properties: &[STRATEGY],
    dynamic_properties: Some(DynamicProperties {
        kind: Kind::Text,
        scope: Scope::Attributes,
        description: "A condition. Under the default strategy, what meets it goes to the relationship of this name.",
    }),
    relationships: &[MATCHED, UNMATCHED],
    dynamic_relationships: Some(relationships),
    writes: &[(ROUTE, "The relationship that the FlowFile went to.")],
    example: Some(Example {
        properties: &[("digital", "${orderType:equals('digital')}")],
        given: &[(&[("orderType", "digital")], "e-book"), (&[("orderType", "physical")], "pen")],
        expect: &[("digital", &[(ROUTE, "digital")], Some("e-book")), ("unmatched", &[], Some("pen"))],
    }),
    ..Declaration::processor("RouteOnAttribute", "Routes FlowFiles by conditions on their attributes.", build)
};

fn relationships(settings: &Settings) -> Vec<String> {
    let named = settings.dynamic().iter().map(|value| value.name.as_str()).filter(|name| *name != UNMATCHED.name);
    let first = if settings.is(&STRATEGY, BY_NAME) { named.collect() } else { vec![MATCHED.name] };
    first.into_iter().chain([UNMATCHED.name]).map(str::to_owned).collect()
}

struct RouteOnAttribute {
    conditions: Vec<(SmolStr, Expression)>,
    /// How many conditions lead to `matched`; `None` when each has its own relationship.
    needed: Option<usize>,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let mut conditions = Vec::new();
    for value in settings.dynamic() {
        value.expression.validate_boolean().map_err(|error| ConfigError::named(&value.name, error))?;
        conditions.push((value.name.as_str().into(), value.expression.clone()));
    }
    let needed = match settings.text(&STRATEGY) {
        Some(BY_NAME) => None,
        Some(IF_ALL) => Some(conditions.len()),
        _ => Some(1),
    };
    Ok(Box::new(RouteOnAttribute { conditions, needed }))
}

impl Processor for RouteOnAttribute {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        let (matched, unmatched) = (key(MATCHED.name), key(UNMATCHED.name));
        let mut met = Vec::new();
        for flowfile in session.batch()? {
            met.clear();
            let tested: Result<()> = self.conditions.iter().try_for_each(|(name, condition)| {
                met.extend(condition.evaluate_bool(&flowfile)?.then_some(name));
                Ok(())
            });
            match (tested, self.needed) {
                (Err(fault), _) => session.retry_later(flowfile, data_cause(fault)?),
                (_, Some(needed)) => route(session, flowfile, if met.len() >= needed { &matched } else { &unmatched }),
                (_, None) => {
                    for name in met.iter().skip(1) {
                        let copy = session.duplicate(&flowfile);
                        route(session, copy, name);
                    }
                    route(session, flowfile, met.first().copied().unwrap_or(&unmatched));
                }
            }
        }
        Ok(())
    }
}

#[inline]
fn route(session: &mut Session, mut flowfile: FlowFile, relationship: &SmolStr) {
    flowfile.put(key(ROUTE), relationship.clone());
    session.route(flowfile, relationship);
}
