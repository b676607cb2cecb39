use weir_flow::{ConfigError, Declaration, Expression, Kind, Processor, Property, Result, Session, Settings, Size};
use weir_processors::common::{FAILURE, SUCCESS, key};

use crate::cache::Item;
use crate::visit::{CacheUser, IDENTIFIER, SERVICE, Visit, identifier, refuse, stamp, with_cache};

pub const REPLACE: &str = "replace";
pub const REPLACE_OR_KEEP: Kind = Kind::Choice(&[(REPLACE, "Replace if present"), ("keeporiginal", "Keep original")]);
const STRATEGY: Property = Property::new(
    "Cache Update Strategy",
    REPLACE_OR_KEEP,
    "Whether an entry that exists is replaced, or stays and sends the FlowFile to failure.",
)
.default(REPLACE);
const MAX_SIZE: Property = Property::new("Max Cache Size", Kind::Size, "Larger content goes to failure.")
    .default("1 MB")
    .aliases(&["Max cache entry size"]);

const CACHED: &str = "cached";

pub static DECLARATION: Declaration = Declaration {
    properties: &[IDENTIFIER, SERVICE, STRATEGY, MAX_SIZE],
    relationships: &[SUCCESS, FAILURE],
    writes: &[(CACHED, "Whether the content was stored.")],
    blocking: true,
    ..Declaration::processor("PutDistributedMapCache", "Stores a FlowFile's content in a map cache.", build)
};

struct Put {
    identifier: Expression,
    replaces: bool,
    max_size: Size,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let (identifier, max_size) = (settings.get(&IDENTIFIER)?, settings.get(&MAX_SIZE)?);
    with_cache(settings, Put { identifier, replaces: settings.is(&STRATEGY, REPLACE), max_size })
}

impl CacheUser for Put {
    fn trigger(&mut self, session: &mut Session, visit: &mut Visit) -> Result<()> {
        for mut flowfile in session.batch()? {
            let (name, size) = (identifier(&self.identifier, &IDENTIFIER, &flowfile), Size(flowfile.size()));
            if name.is_ok() && (size.0 == 0 || size > self.max_size) {
                session.fail(flowfile, FAILURE, format!("it has {size}, and an entry has 1 B to {}", self.max_size));
                continue;
            }
            let stamp = stamp(session, &flowfile);
            let cached = name.and_then(|name| {
                let new = Item::new(session.bytes(&flowfile)?.to_vec(), vec![stamp]);
                visit.update(session, &name, |old| {
                    Ok(match old.filter(|old| !old.removed && !self.replaces) {
                        Some(kept) => (kept.stamps.contains(&stamp), None),
                        None => (true, Some(new.clone())),
                    })
                })
            });
            match cached {
                Ok(cached) => {
                    flowfile.put(key(CACHED), cached.to_string());
                    session.transfer(flowfile, if cached { SUCCESS } else { FAILURE });
                }
                Err(fault) => refuse(session, flowfile, fault)?,
            }
        }
        Ok(())
    }
}
