use std::collections::{HashMap, HashSet};
use std::num::NonZeroU64;
use std::rc::Rc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use weir_flow::{
    ConfigError, Declaration, Expression, Fault, FlowFile, Kind, Processor, Property, Relationship, Result, Scope,
    Session, Settings,
};
use weir_processors::common::{Evaluated, FAILURE, data_cause, key, number};

use crate::cache::Item;
use crate::put::{REPLACE, REPLACE_OR_KEEP};
use crate::signal::{IDENTIFIER, Signal};
use crate::visit::{ATOMIC_SERVICE, CacheUser, Visit, identifier, refuse, stamp, with_cache};

const TARGET: Property =
    Property::new("Target Signal Count", Kind::Integer(1, i64::MAX), "The count that releases FlowFiles.")
        .aliases(&["target-signal-count"])
        .scope(Scope::Attributes)
        .default("1");
const COUNTER: Property =
    Property::new("Signal Counter Name", Kind::Text, "The counter that must reach it. Default: the sum of all.")
        .aliases(&["signal-counter-name"])
        .scope(Scope::Attributes);
const BUFFER: Property = Property::new(
    "Wait Buffer Count",
    Kind::POSITIVE,
    "How many FlowFiles of one signal are judged together, by the settings of the first.",
)
.aliases(&["wait-buffer-count"])
.default("1");
const RELEASABLE: Property = Property::new(
    "Releasable FlowFile Count",
    Kind::NON_NEGATIVE,
    "How many FlowFiles go each time that the count is reached. With 0 all go, and the signal stays.",
)
.aliases(&["releasable-flowfile-count"])
.scope(Scope::Attributes)
.default("1");
const EXPIRATION: Property = Property::new("Expiration Duration", Kind::Duration, "How long a FlowFile waits.")
    .aliases(&["expiration-duration"])
    .default("10 min");
const COPY_MODE: Property =
    Property::new("Attribute Copy Mode", REPLACE_OR_KEEP, "Whether the signal's attributes replace a FlowFile's own.")
        .aliases(&["attribute-copy-mode"])
        .default("keeporiginal");
const MODE: Property = Property::new(
    "Wait Mode",
    Kind::Choice(&[("wait", "Transfer to wait relationship"), ("keep", "Keep in the upstream connection")]),
    "Where a FlowFile goes that must still wait.",
)
.aliases(&["wait-mode"])
.default("wait");
const PENALTY: Property =
    Property::new("Wait Penalty Duration", Kind::Duration, "How long a signal that released nothing is left alone.")
        .aliases(&["wait-penalty-duration"]);

const SUCCESS: Relationship = Relationship::new("success", "FlowFiles that a signal released.");
const WAIT: Relationship = Relationship::new("wait", "FlowFiles that must still wait.");
const EXPIRED: Relationship = Relationship::new("expired", "FlowFiles that waited too long.");
const START: &str = "wait.start.timestamp";

/// A trigger looks this far into the queue, so that FlowFiles which must wait do not hide those that may go.
const LOOK_AHEAD: usize = 10_000;
/// The pause after a look at the whole queue released nothing.
const PAUSE: Duration = Duration::from_millis(100);

pub static DECLARATION: Declaration = Declaration {
    properties: &[
        IDENTIFIER,
        TARGET,
        COUNTER,
        BUFFER,
        RELEASABLE,
        EXPIRATION,
        ATOMIC_SERVICE,
        COPY_MODE,
        MODE,
        PENALTY,
    ],
    relationships: &[SUCCESS, WAIT, EXPIRED, FAILURE],
    writes: &[
        (START, "While it waits, when it began to."),
        ("wait.counter.<counterName>", "Each of the signal's counters, and their sum as `total`."),
    ],
    blocking: true,
    ..Declaration::processor("Wait", "Holds FlowFiles back until a Notify processor signals.", build)
};

struct Wait {
    identifier: Expression,
    target: Evaluated<i64>,
    counter: Option<Expression>,
    releasable: Evaluated<i32>,
    buffer: usize,
    expiration: Duration,
    replaces: bool,
    keeps: bool,
    penalty: Option<Duration>,
    /// When each signal may be read again.
    penalties: HashMap<String, Instant>,
    pause_until: Instant,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let positive = |text: &str| text.parse::<NonZeroU64>().map(|count| i64::try_from(count.get()).unwrap_or(i64::MAX));
    let wait = Wait {
        identifier: settings.get(&IDENTIFIER)?,
        target: Evaluated::new(settings, &TARGET, positive)?,
        counter: settings.optional(&COUNTER)?,
        releasable: Evaluated::new(settings, &RELEASABLE, str::parse::<i32>)?,
        buffer: settings.get(&BUFFER)?,
        expiration: settings.get(&EXPIRATION)?,
        replaces: settings.is(&COPY_MODE, REPLACE),
        keeps: settings.is(&MODE, "keep"),
        penalty: settings.optional(&PENALTY)?,
        penalties: HashMap::new(),
        pause_until: Instant::now(),
    };
    with_cache(settings, wait)
}

/// What becomes of a FlowFile, with the signal as it was before that.
type Verdict = (Result<Relationship>, Option<Rc<Signal>>);

impl Wait {
    fn has_expired(&self, flowfile: &FlowFile, now: i64) -> Result<bool> {
        let text = flowfile.attribute(START).unwrap_or_default();
        let start: i64 = text.parse().map_err(|_| Fault::Data(format!("{START} is '{text}', which is no time")))?;
        Ok(i128::from(now) - i128::from(start) > self.expiration.as_millis() as i128)
    }

    fn terms(&self, flowfile: &FlowFile) -> Result<(String, i64, i64)> {
        let counter = self.counter.as_ref().map(|counter| counter.evaluate(flowfile)).transpose()?.unwrap_or_default();
        Ok((counter.to_string(), *self.target.get(flowfile)?, (*self.releasable.get(flowfile)?).into()))
    }

    /// Judges the FlowFiles of one signal, each with its stamp, a buffer at a time.
    fn judge(&self, old: Option<Item>, waiting: &[(FlowFile, u64)], now: i64) -> Result<(Vec<Verdict>, Option<Item>)> {
        let mut last = old.as_ref().map(Signal::of).transpose()?.map(Rc::new);
        let mut is_there = old.as_ref().is_some_and(|old| !old.removed);
        let (done, before) = (old.iter().flat_map(|old| &old.stamps).collect::<HashSet<_>>(), last.clone());
        let (mut verdicts, mut stamps) = (Vec::<Verdict>::new(), Vec::new());
        for buffer in waiting.chunks(self.buffer) {
            let (signal, mut terms, mut candidates) = (last.clone().filter(|_| is_there), None, Vec::new());
            for (flowfile, stamp) in buffer {
                if done.contains(stamp) {
                    verdicts.push((Ok(SUCCESS), before.clone()));
                    continue;
                }
                let verdict = self.has_expired(flowfile, now).and_then(|expired| {
                    if !expired && signal.is_some() {
                        terms = Some(terms.take().map_or_else(|| self.terms(flowfile), Ok)?);
                        candidates.push(verdicts.len());
                    }
                    Ok(if expired { EXPIRED } else { WAIT })
                });
                verdicts.push((verdict, signal.clone()));
            }
            let Some((signal, (counter, target, each))) = signal.zip(terms) else { continue };
            if each > 0 {
                let mut next = Signal::clone(&signal);
                candidates.truncate(next.release(&counter, target, each, candidates.len()));
                stamps.extend(candidates.iter().map(|&index| waiting[index].1));
                is_there = next.total() != 0 || next.releasable_count != 0;
                last = if is_there && !candidates.is_empty() { Some(Rc::new(next)) } else { last };
            } else if signal.count(&counter) < target {
                candidates.clear();
            }
            candidates.into_iter().for_each(|index| verdicts[index].0 = Ok(SUCCESS));
        }
        let has_changed = !stamps.is_empty() || old.as_ref().is_some_and(|old| old.removed == is_there);
        let item = last.filter(|_| has_changed).map(|signal| signal.item(old.as_ref(), stamps)).transpose()?;
        Ok((verdicts, item.map(|item| Item { removed: !is_there, ..item })))
    }

    fn copy(&self, signal: &Signal, flowfile: &mut FlowFile) {
        let mut set = |name: &str, value: &str, replaces: bool| {
            if flowfile.attribute(name).is_none_or(|own| replaces && own != value) {
                flowfile.put(name, value);
            }
        };
        signal.attributes.iter().for_each(|(name, value)| set(name, value, self.replaces));
        signal.counts.iter().for_each(|(name, count)| set(&format!("wait.counter.{name}"), &number(*count), true));
        set("wait.counter.total", &number(signal.total()), true);
    }

    /// Tells whether the FlowFile has done with waiting.
    fn pass_on(&self, session: &mut Session, mut flowfile: FlowFile, (verdict, signal): Verdict) -> Result<bool> {
        let is_done = verdict != Ok(WAIT);
        if is_done {
            flowfile.remove_attribute(START);
        }
        signal.iter().for_each(|signal| self.copy(signal, &mut flowfile));
        match verdict {
            Ok(WAIT) if self.keeps => session.put_back(flowfile),
            Ok(relationship) => session.transfer(flowfile, relationship),
            Err(fault) => refuse(session, flowfile, fault)?,
        }
        Ok(is_done)
    }
}

impl CacheUser for Wait {
    fn trigger(&mut self, session: &mut Session, visit: &mut Visit) -> Result<()> {
        let now = Instant::now();
        if now < self.pause_until {
            session.wake_after(self.pause_until - now);
            return Ok(());
        }
        self.penalties.retain(|_, until| *until > now);
        let (mut signals, mut taken, mut weight) = (IndexMap::<String, Vec<_>>::new(), 0, 0);
        while taken < LOOK_AHEAD && weight < session.memory_limit() / 2 {
            let batch = session.batch()?;
            if batch.is_empty() {
                break;
            }
            for mut flowfile in batch {
                (taken, weight) = (taken + 1, weight + flowfile.weight() as u64);
                match identifier(&self.identifier, &IDENTIFIER, &flowfile) {
                    Err(fault) => _ = self.pass_on(session, flowfile, (Err(fault), None))?,
                    Ok(name) if self.penalties.contains_key(&name) => session.put_back(flowfile),
                    Ok(name) => {
                        if flowfile.attribute(START).is_none() {
                            flowfile.put(key(START), number(session.now()));
                        }
                        let stamp = stamp(session, &flowfile);
                        signals.entry(name).or_default().push((flowfile, stamp));
                    }
                }
            }
        }
        let mut progress = false;
        for (name, waiting) in signals {
            let verdicts = match visit.update(session, &name, |old| self.judge(old, &waiting, session.now())) {
                Ok(verdicts) => verdicts,
                Err(fault) => vec![(Err(Fault::Data(data_cause(fault)?)), None); waiting.len()],
            };
            if let Some(penalty) = self.penalty.filter(|_| verdicts.iter().all(|verdict| verdict.0 != Ok(SUCCESS))) {
                self.penalties.insert(name, now + penalty);
            }
            for ((flowfile, _), verdict) in waiting.into_iter().zip(verdicts) {
                progress |= self.pass_on(session, flowfile, verdict)?;
            }
        }
        if taken > 0 && !progress {
            self.pause_until = Instant::now() + PAUSE;
        }
        Ok(())
    }
}
