use std::collections::HashSet;

use indexmap::IndexMap;
use weir_expression::java::regex::Regex;
use weir_flow::{
    ConfigError, Declaration, Expression, Fault, FlowFile, Kind, MAX_BATCH, Processor, Property, Result, Scope,
    Session, Settings,
};
use weir_processors::common::{Evaluated, FAILURE, REGEX, SUCCESS, data_cause, key};

use crate::cache::Item;
use crate::signal::{IDENTIFIER, Signal};
use crate::visit::{ATOMIC_SERVICE, CacheUser, Visit, identifier, stamp, with_cache};

const DEFAULT_COUNTER: &str = "default";
const COUNTER: Property = Property::new("Signal Counter Name", Kind::Text, "The counter of the signal that changes.")
    .aliases(&["signal-counter-name"])
    .scope(Scope::Attributes)
    .default(DEFAULT_COUNTER);
const DELTA: Property = Property::new(
    "Signal Counter Delta",
    Kind::Integer(i32::MIN as i64, i32::MAX as i64),
    "What is added to the counter. 0 resets it.",
)
.aliases(&["signal-counter-delta"])
.scope(Scope::Attributes)
.default("1");
const BUFFER: Property = Property::new(
    "Signal Buffer Count",
    Kind::POSITIVE,
    "Raises the number of waiting FlowFiles whose changes are written together, from 1,024 to at most 10,000.",
)
.aliases(&["signal-buffer-count"])
.default("1");
const ATTRIBUTES: Property =
    Property::new("Attribute Cache Regular Expression", REGEX, "The attributes that Wait copies to what it releases.")
        .aliases(&["attribute-cache-regex", "Attribute Cache Regex"]);

const NOTIFIED: &str = "notified";

pub static DECLARATION: Declaration = Declaration {
    properties: &[IDENTIFIER, COUNTER, DELTA, BUFFER, ATOMIC_SERVICE, ATTRIBUTES],
    relationships: &[SUCCESS, FAILURE],
    writes: &[(NOTIFIED, "Whether the signal was written.")],
    blocking: true,
    ..Declaration::processor("Notify", "Writes a signal that releases FlowFiles from a Wait processor.", build)
};

struct Notify {
    identifier: Expression,
    counter: Expression,
    delta: Evaluated<i32>,
    batch: usize,
    attributes: Option<Regex>,
}

/// What one FlowFile does to its signal.
struct Change {
    stamp: u64,
    counter: String,
    delta: i64,
    attributes: Vec<(String, String)>,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let notify = Notify {
        identifier: settings.get(&IDENTIFIER)?,
        counter: settings.get(&COUNTER)?,
        delta: Evaluated::new(settings, &DELTA, str::parse::<i32>)?,
        batch: settings.get::<usize>(&BUFFER)?.clamp(MAX_BATCH, 10_000),
        attributes: settings.parse(&ATTRIBUTES, Regex::new)?,
    };
    with_cache(settings, notify)
}

impl Notify {
    fn change(&self, session: &Session, flowfile: &FlowFile) -> Result<(String, Change)> {
        let (signal, counter) =
            (identifier(&self.identifier, &IDENTIFIER, flowfile)?, self.counter.evaluate(flowfile)?);
        let mut attributes = Vec::new();
        if let Some(pattern) = &self.attributes {
            for (name, value) in flowfile.attributes.to_map() {
                if pattern.matches(name).map_err(Fault::data)? {
                    attributes.push((name.to_string(), value.to_string()));
                }
            }
        }
        let counter = if counter.is_empty() { DEFAULT_COUNTER } else { &counter }.to_owned();
        let delta = i64::from(*self.delta.get(flowfile)?);
        Ok((signal, Change { stamp: stamp(session, flowfile), counter, delta, attributes }))
    }
}

fn apply(old: Option<Item>, changes: &[Change]) -> Result<((), Option<Item>)> {
    let mut signal = old.as_ref().filter(|old| !old.removed).map(Signal::of).transpose()?.unwrap_or_default();
    let (done, mut stamps) = (old.iter().flat_map(|old| &old.stamps).collect::<HashSet<_>>(), Vec::new());
    for change in changes.iter().filter(|change| !done.contains(&change.stamp)) {
        let count = signal.counts.entry(change.counter.clone()).or_default();
        *count = if change.delta == 0 { 0 } else { count.saturating_add(change.delta) };
        signal.attributes.extend(change.attributes.iter().cloned());
        stamps.push(change.stamp);
    }
    Ok(((), (!stamps.is_empty()).then(|| signal.item(old.as_ref(), stamps)).transpose()?))
}

fn pass_on(session: &mut Session, mut flowfile: FlowFile, result: Result<()>) -> Result<()> {
    flowfile.put(key(NOTIFIED), result.is_ok().to_string());
    match result {
        Ok(()) => session.transfer(flowfile, SUCCESS),
        Err(fault) => session.fail(flowfile, FAILURE, data_cause(fault)?),
    }
    Ok(())
}

impl CacheUser for Notify {
    fn trigger(&mut self, session: &mut Session, visit: &mut Visit) -> Result<()> {
        let (mut signals, mut flowfiles) = (IndexMap::<String, Vec<Change>>::new(), Vec::new());
        for flowfile in session.get(self.batch)? {
            let signal = self.change(session, &flowfile).map(|(signal, change)| {
                let entry = signals.entry(signal);
                let index = entry.index();
                entry.or_default().push(change);
                index
            });
            flowfiles.push((flowfile, signal));
        }
        let mut results = Vec::new();
        for (signal, changes) in &signals {
            results.push(match visit.update(session, signal, |old| apply(old, changes)) {
                Err(fault) => Err(Fault::Data(data_cause(fault)?)),
                done => done,
            });
        }
        let mut flowfiles = flowfiles.into_iter();
        flowfiles.try_for_each(|(flowfile, signal)| {
            pass_on(session, flowfile, signal.and_then(|index| results[index].clone()))
        })
    }
}
