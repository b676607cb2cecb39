//! What the processors of a cache share: finding it, and changing it safely within one trigger.

use std::sync::Arc;
use std::time::{Duration, Instant};

use weir_expression::java::string::is_blank;
use weir_flow::{
    ConfigError, Context, Expression, Fault, FlowFile, Kind, Processor, Property, Result, Scope, Session, Settings,
};
use weir_processors::common::{FAILURE, data_cause};
use weir_streams::key_token;

use crate::cache::{Cache, Item};
use crate::services::{ATOMIC, PLAIN};

pub const SERVICE: Property = Property::new("Distributed Cache Service", Kind::Service(PLAIN), "The cache.").required();
pub const ATOMIC_SERVICE: Property =
    Property { kind: Kind::Service(ATOMIC), ..SERVICE.aliases(&["distributed-cache-service"]) };
pub const IDENTIFIER: Property =
    Property::new("Cache Entry Identifier", Kind::Text, "The entry's key.").scope(Scope::Attributes).required();

/// A processor's own work.
pub trait CacheUser: Send + 'static {
    fn trigger(&mut self, session: &mut Session, visit: &mut Visit) -> Result<()>;
}

/// A removed entry stays this long, because it has the stamps of other tasks that may not have committed yet.
const KEPT: Duration = Duration::from_secs(600);

struct WithCache<U> {
    user: U,
    service: String,
    cache: Option<Arc<Cache>>,
    /// The keys and revisions of entries that are marked as removed, oldest first, each with the time.
    removed: Vec<(Instant, String, u64)>,
}

pub fn with_cache(settings: &Settings, user: impl CacheUser) -> Result<Box<dyn Processor>, ConfigError> {
    Ok(Box::new(WithCache { user, service: settings.get(&SERVICE)?, cache: None, removed: Vec::new() }))
}

impl<U: CacheUser> Processor for WithCache<U> {
    fn start(&mut self, context: &Context) -> Result<()> {
        self.cache = Some(context.service(&self.service)?);
        Ok(())
    }

    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        let Some(cache) = &self.cache else { return Ok(()) };
        if let due @ 1.. = self.removed.partition_point(|(time, ..)| time.elapsed() >= KEPT) {
            session.sync_inputs()?;
            self.removed.drain(..due).try_for_each(|(_, key, revision)| cache.store.remove(&key, revision))?;
        }
        let mut visit = Visit { cache, synced: false, removed: Vec::new() };
        self.user.trigger(session, &mut visit)?;
        if visit.synced {
            cache.store.flush()?;
        }
        self.removed.extend(visit.removed.into_iter().map(|(key, revision)| (Instant::now(), key, revision)));
        Ok(())
    }
}

/// The cache, for one trigger. The session takes all its FlowFiles before the first change.
pub struct Visit<'a> {
    cache: &'a Cache,
    synced: bool,
    removed: Vec<(String, u64)>,
}

impl Visit<'_> {
    pub fn get(&self, key: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.cache.get(&key_token(key))?.value.filter(|item| !item.removed).map(|item| item.value))
    }

    /// `change` gives an answer and, if the entry is to change, the new one. It runs again if another wrote first.
    pub fn update<T>(
        &mut self,
        session: &Session,
        key: &str,
        mut change: impl FnMut(Option<Item>) -> Result<(T, Option<Item>)>,
    ) -> Result<T> {
        let key = key_token(key);
        loop {
            let entry = self.cache.get(&key)?;
            let (answer, item) = change(entry.value)?;
            let Some(item) = item else { return Ok(answer) };
            if !std::mem::replace(&mut self.synced, true) {
                session.sync_inputs()?;
            }
            if let Some(revision) = self.cache.put(&key, &item, entry.revision)? {
                self.removed.extend(item.removed.then_some((key, revision)));
                return Ok(answer);
            }
        }
    }
}

/// Names one stay of a FlowFile in one queue.
pub fn stamp(session: &Session, flowfile: &FlowFile) -> u64 {
    let parts = [flowfile.id.origin(), flowfile.id.counter(), session.sequence(flowfile).unwrap_or_default()];
    parts.into_iter().fold(0, |stamp: u64, part| (stamp ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
}

pub fn identifier(expression: &Expression, property: &Property, flowfile: &FlowFile) -> Result<String> {
    let text = expression.evaluate(flowfile)?;
    if is_blank(&text) { Err(Fault::Data(format!("its {} is empty", property.name))) } else { Ok(text.to_string()) }
}

/// Sends bad data to `failure`, penalized. Any other fault is passed on.
pub fn refuse(session: &mut Session, mut flowfile: FlowFile, fault: Fault) -> Result<()> {
    let cause = data_cause(fault)?;
    flowfile.penalize();
    session.fail(flowfile, FAILURE, cause);
    Ok(())
}
