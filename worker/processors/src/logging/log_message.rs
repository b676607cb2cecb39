use weir_flow::{
    ConfigError, Declaration, Example, Expression, Kind, Level, Processor, Property, Result, Scope, Session, Settings,
};

use super::{LEVELS, level};
use crate::common::{Evaluated, SUCCESS, for_each_or_retry};

const LEVEL: Property = Property::new("Log Level", LEVELS, "The message's level. `trace` counts as `debug`.")
    .aliases(&["log-level"])
    .default("info")
    .scope(Scope::Attributes);
const PREFIX: Property = Property::new("Log Prefix", Kind::Text, "Goes directly before the message.")
    .aliases(&["log-prefix"])
    .scope(Scope::Attributes);
const MESSAGE: Property =
    Property::new("Log Message", Kind::Text, "The message.").aliases(&["log-message"]).scope(Scope::Attributes);

pub static DECLARATION: Declaration = Declaration {
    properties: &[LEVEL, PREFIX, MESSAGE],
    relationships: &[SUCCESS],
    example: Some(Example {
        properties: &[("Log Level", "debug"), ("Log Message", "order ${id} arrived")],
        given: &[(&[("id", "7")], "order")],
        expect: &[("success", &[], Some("order"))],
    }),
    ..Declaration::processor("LogMessage", "Logs a message for each FlowFile.", build)
};

struct LogMessage {
    level: Evaluated<Level>,
    parts: Vec<Expression>,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let parts = [settings.optional(&PREFIX)?, settings.optional(&MESSAGE)?].into_iter().flatten().collect();
    Ok(Box::new(LogMessage { level: Evaluated::new(settings, &LEVEL, level)?, parts }))
}

impl Processor for LogMessage {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        for_each_or_retry(session, |session, flowfile| {
            let message = self.parts.iter().map(|part| part.evaluate(flowfile)).collect::<Result<String, _>>()?;
            session.bulletin(*self.level.get(flowfile)?, &message);
            Ok(SUCCESS)
        })
    }
}
