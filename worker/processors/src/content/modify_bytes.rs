use weir_flow::units::parse_size;
use weir_flow::{ConfigError, Declaration, Example, Kind, Processor, Property, Result, Scope, Session, Settings};

use crate::common::{Evaluated, SUCCESS, for_each_or_retry};

const START: Property = Property::new("Start Offset", Kind::Size, "How much is cut from the start.")
    .default("0 B")
    .scope(Scope::Attributes);
const END: Property =
    Property::new("End Offset", Kind::Size, "How much is cut from the end.").default("0 B").scope(Scope::Attributes);
const REMOVE_ALL: Property =
    Property::new("Remove All Content", Kind::Boolean, "Empties the content, whatever the offsets.").default("false");

pub static DECLARATION: Declaration = Declaration {
    properties: &[START, END, REMOVE_ALL],
    relationships: &[SUCCESS],
    example: Some(Example {
        properties: &[("Start Offset", "1 B"), ("End Offset", "2 B")],
        given: &[(&[], "[order]\n")],
        expect: &[("success", &[], Some("order"))],
    }),
    ..Declaration::processor("ModifyBytes", "Cuts bytes from the start and the end of the content.", build)
};

struct ModifyBytes {
    start: Evaluated<u64>,
    end: Evaluated<u64>,
    remove_all: bool,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let (start, end) = (Evaluated::new(settings, &START, parse_size)?, Evaluated::new(settings, &END, parse_size)?);
    Ok(Box::new(ModifyBytes { start, end, remove_all: settings.get(&REMOVE_ALL)? }))
}

impl Processor for ModifyBytes {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        for_each_or_retry(session, |session, flowfile| {
            let (start, end) = (*self.start.get(flowfile)?, *self.end.get(flowfile)?);
            let len = if self.remove_all { 0 } else { flowfile.size().saturating_sub(start).saturating_sub(end) };
            session.narrow(flowfile, start, len);
            Ok(SUCCESS)
        })
    }
}
