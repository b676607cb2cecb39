use std::collections::BTreeMap;

use weir_flow::{
    ConfigError, Declaration, Example, Expression, Kind, Processor, Property, Result, Scope, Session, Settings, SmolStr,
};

use crate::common::{Evaluated, SUCCESS, for_each_or_retry};

const NAME: Property = Property::new("Counter Name", Kind::Text, "The counter, which the group's status shows.")
    .aliases(&["counter-name"])
    .required()
    .scope(Scope::Attributes);
const DELTA: Property = Property::new("Delta", Kind::Integer(i32::MIN as i64, i32::MAX as i64), "What is added to it.")
    .default("1")
    .scope(Scope::Attributes);

pub static DECLARATION: Declaration = Declaration {
    properties: &[NAME, DELTA],
    relationships: &[SUCCESS],
    example: Some(Example {
        properties: &[("Counter Name", "items"), ("Delta", "${quantity}")],
        given: &[(&[("quantity", "3")], "order")],
        expect: &[("success", &[], Some("order"))],
    }),
    ..Declaration::processor("UpdateCounter", "Adds to a named counter for each FlowFile.", build)
};

struct UpdateCounter {
    name: Expression,
    delta: Evaluated<i64>,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let delta = Evaluated::new(settings, &DELTA, |text| text.trim().parse())?;
    Ok(Box::new(UpdateCounter { name: settings.get(&NAME)?, delta }))
}

impl Processor for UpdateCounter {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        let mut totals = BTreeMap::<SmolStr, i64>::new();
        for_each_or_retry(session, |_, flowfile| {
            let delta = *self.delta.get(flowfile)?;
            let total = totals.entry(self.name.evaluate(flowfile)?.into()).or_default();
            *total = total.saturating_add(delta);
            Ok(SUCCESS)
        })?;
        totals.iter().for_each(|(name, total)| session.adjust_counter(name, *total));
        Ok(())
    }
}
