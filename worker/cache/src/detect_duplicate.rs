use std::time::Duration;

use weir_flow::{
    ConfigError, Declaration, Expression, FlowFile, Kind, Processor, Property, Relationship, Result, Scope, Session,
    Settings,
};
use weir_processors::common::{FAILURE, key};

use crate::cache::Item;
use crate::visit::{self, CacheUser, SERVICE, Visit, identifier, refuse, stamp, with_cache};

const IDENTIFIER: Property = Property {
    description: "FlowFiles that agree on this are duplicates.",
    ..visit::IDENTIFIER.default("${hash.value}")
};
const DESCRIPTION: Property =
    Property::new("FlowFile Description", Kind::AnyText, "What the duplicates of this FlowFile are told about it.")
        .scope(Scope::Attributes)
        .default("");
const AGE_OFF: Property =
    Property::new("Age Off Duration", Kind::Duration, "How long an identifier is remembered. Default: until evicted.");
const REMEMBERS: Property =
    Property::new("Cache The Entry Identifier", Kind::Boolean, "Whether it adds new identifiers, or only looks.")
        .default("true");

const DUPLICATE: Relationship = Relationship::new("duplicate", "FlowFiles whose identifier was seen before.");
const NON_DUPLICATE: Relationship = Relationship::new("non-duplicate", "FlowFiles whose identifier is new.");
const ORIGINAL: &str = "original.flowfile.description";

pub static DECLARATION: Declaration = Declaration {
    properties: &[IDENTIFIER, DESCRIPTION, AGE_OFF, SERVICE, REMEMBERS],
    relationships: &[DUPLICATE, NON_DUPLICATE, FAILURE],
    writes: &[(ORIGINAL, "On a duplicate, the description of the first FlowFile.")],
    blocking: true,
    ..Declaration::processor("DetectDuplicate", "Tells FlowFiles that were seen before from new ones.", build)
};

struct DetectDuplicate {
    identifier: Expression,
    description: Expression,
    age_off: Option<Duration>,
    remembers: bool,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let (identifier, description) = (settings.get(&IDENTIFIER)?, settings.get(&DESCRIPTION)?);
    let (age_off, remembers) = (settings.optional(&AGE_OFF)?, settings.get(&REMEMBERS)?);
    with_cache(settings, DetectDuplicate { identifier, description, age_off, remembers })
}

impl DetectDuplicate {
    /// The description of the FlowFile that came first. An entry is NiFi's: a time, then a description.
    fn original(&self, session: &Session, visit: &mut Visit, flowfile: &FlowFile) -> Result<Option<String>> {
        let (name, stamp) = (identifier(&self.identifier, &IDENTIFIER, flowfile)?, stamp(session, flowfile));
        let now = weir_flow::now_millis();
        let value = [&now.to_be_bytes(), self.description.evaluate(flowfile)?.as_bytes()].concat();
        visit.update(session, &name, |old| {
            if old.as_ref().is_some_and(|old| old.stamps.contains(&stamp)) {
                return Ok((None, None));
            }
            let original = old.filter(|old| !old.removed).and_then(|old| {
                // Another processor's entry can be too short to have a time.
                let (time, description) = old.value.split_first_chunk().unwrap_or((&[0x7f; 8], &[]));
                let age = i128::from(now) - i128::from(i64::from_be_bytes(*time));
                let is_fresh = self.age_off.is_none_or(|limit| age < limit.as_millis() as i128);
                is_fresh.then(|| String::from_utf8_lossy(description).into_owned())
            });
            let new = (original.is_none() && self.remembers).then(|| Item::new(value.clone(), vec![stamp]));
            Ok((original, new))
        })
    }
}

impl CacheUser for DetectDuplicate {
    fn trigger(&mut self, session: &mut Session, visit: &mut Visit) -> Result<()> {
        for mut flowfile in session.batch()? {
            match self.original(session, visit, &flowfile) {
                Ok(Some(description)) => {
                    flowfile.put(key(ORIGINAL), description);
                    session.route(flowfile, DUPLICATE);
                    session.adjust_counter("Duplicates Detected", 1);
                }
                Ok(None) => {
                    session.route(flowfile, NON_DUPLICATE);
                    session.adjust_counter("Non-Duplicate Files Processed", 1);
                }
                Err(fault) => refuse(session, flowfile, fault)?,
            }
        }
        Ok(())
    }
}
