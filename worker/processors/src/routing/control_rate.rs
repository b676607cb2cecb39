use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use weir_flow::units::parse_size;
use weir_flow::{
    ConfigError, Declaration, Example, FlowFile, Held, Kind, MAX_BATCH, Processor, Property, Relationship, Result,
    Session, Settings, SmolStr,
};

use crate::common::{FAILURE, SUCCESS, choices};

const DATA: &str = "data rate";
const COUNT: &str = "flowfile count";
const VALUE: &str = "attribute value";
const BOTH: &str = "data rate or flowfile count";
const CRITERIA: Property =
    Property::new("Rate Control Criteria", choices![DATA, COUNT, VALUE, BOTH], "What is counted.").default(DATA);
const PERIOD: Property =
    Property::new("Time Duration", Kind::Duration, "The period that the limits apply to: a second or more.")
        .default("1 min");
const MAX_RATE: Property =
    Property::new("Maximum Rate", Kind::Text, "The limit: a size for a data rate, or else a number.")
        .required()
        .only_when(&[(CRITERIA.name, &[DATA, COUNT, VALUE])]);
const MAX_DATA: Property = Property::new("Maximum Data Rate", Kind::Size, "The limit on bytes.")
    .required()
    .only_when(&[(CRITERIA.name, &[BOTH])]);
const MAX_COUNT: Property =
    Property::new("Maximum FlowFile Rate", Kind::Integer(1, i64::MAX), "The limit on FlowFiles.")
        .required()
        .only_when(&[(CRITERIA.name, &[BOTH])]);
const ROUTE: &str = "Route to 'rate exceeded'";
const STRATEGY: Property = Property::new(
    "Rate Exceeded Strategy",
    choices!["Hold FlowFile", ROUTE],
    "What happens to FlowFiles over the limit.",
)
.default("Hold FlowFile");
const ATTRIBUTE: Property = Property::new(
    "Rate Controlled Attribute",
    Kind::Text,
    "The attribute that is added up. A FlowFile fails unless it is a positive whole number.",
)
.required()
.only_when(&[(CRITERIA.name, &[VALUE])]);
const GROUPING: Property =
    Property::new("Grouping Attribute", Kind::Text, "Each value of this attribute has the limits to itself.");

const EXCEEDED: Relationship = Relationship::new("rate exceeded", "FlowFiles over the limit, if they are not held.");

pub static DECLARATION: Declaration = Declaration {
    properties: &[CRITERIA, PERIOD, MAX_RATE, MAX_DATA, MAX_COUNT, STRATEGY, ATTRIBUTE, GROUPING],
    relationships: &[SUCCESS, FAILURE, EXCEEDED],
    dynamic_relationships: Some(|settings| {
        let exceeded = settings.is(&STRATEGY, ROUTE).then_some(EXCEEDED);
        [SUCCESS, FAILURE].into_iter().chain(exceeded).map(|relationship| relationship.name.to_owned()).collect()
    }),
    serial: true,
    example: Some(Example {
        properties: &[("Rate Control Criteria", COUNT), ("Maximum Rate", "1"), ("Rate Exceeded Strategy", ROUTE)],
        given: &[(&[], "first"), (&[], "second")],
        expect: &[("success", &[], Some("first")), ("rate exceeded", &[], Some("second"))],
    }),
    ..Declaration::processor(
        "ControlRate",
        "Limits how much passes in a sliding period, on each replica. A FlowFile passes while the limit has not been \
         reached, and what it goes over by delays the next ones.",
        build,
    )
};

/// How many FlowFiles of groups that are at their limit are set aside to reach those of other groups.
const MAX_HELD: usize = 100_000;

/// Bytes, and FlowFiles or an attribute's value.
type Amounts = [u64; 2];

struct Limits {
    /// In milliseconds.
    period: i64,
    max: Amounts,
}

struct ControlRate {
    limits: Limits,
    attribute: Option<String>,
    grouping: Option<String>,
    route: bool,
    groups: HashMap<Option<SmolStr>, Group>,
    /// When the groups that have gone quiet are forgotten next.
    next_sweep: i64,
}

#[derive(Default)]
struct Group {
    throttle: Throttle,
    held: VecDeque<Held>,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let period: Duration = settings.get(&PERIOD)?;
    if period.as_secs() == 0 {
        return Err(ConfigError::at(&PERIOD, "it must be a second or more"));
    }
    let size = |property| settings.parse(property, parse_size).map(|size| size.unwrap_or(0).max(1));
    let count = |property| match settings.get(property)? {
        0 => Err(ConfigError::at(property, "it must be more than 0")),
        count => Ok(count),
    };
    let max = match settings.text(&CRITERIA) {
        Some(DATA) => [size(&MAX_RATE)?, u64::MAX],
        Some(BOTH) => [size(&MAX_DATA)?, count(&MAX_COUNT)?],
        _ => [u64::MAX, count(&MAX_RATE)?],
    };
    Ok(Box::new(ControlRate {
        limits: Limits { period: period.as_millis() as i64, max },
        attribute: settings.optional(&ATTRIBUTE)?.filter(|_| settings.is(&CRITERIA, VALUE)),
        grouping: settings.optional(&GROUPING)?,
        route: settings.is(&STRATEGY, ROUTE),
        groups: HashMap::new(),
        next_sweep: 0,
    }))
}

/// What has passed in the last period.
#[derive(Default)]
struct Throttle {
    /// Each with the time at which it stops counting. Neighbours are merged, so there are a thousand at most.
    recent: VecDeque<(i64, Amounts)>,
    sum: Amounts,
    /// The end of the delay that pays for going over the limit.
    not_before: i64,
}

impl Throttle {
    /// The earliest time at which another FlowFile may pass, or at which that is worth asking again.
    fn opens(&mut self, limits: &Limits, now: i64) -> i64 {
        while let Some((_, amounts)) = self.recent.pop_front_if(|(until, _)| *until <= now) {
            self.sum = [0, 1].map(|at| self.sum[at].saturating_sub(amounts[at]));
        }
        let is_full = self.sum[0] >= limits.max[0] || self.sum[1] >= limits.max[1];
        self.recent.front().filter(|_| is_full).map_or(now, |(until, _)| *until).max(self.not_before)
    }

    fn add(&mut self, limits: &Limits, now: i64, amounts: Amounts) {
        let plus = |sum: Amounts| [0, 1].map(|at| sum[at].saturating_add(amounts[at]));
        let (until, grain) = (now + limits.period, (limits.period / 1000).max(1));
        match self.recent.back_mut() {
            Some(last) if last.0 / grain == until / grain => *last = (until, plus(last.1)),
            _ => self.recent.push_back((until, amounts)),
        }
        self.sum = plus(self.sum);
        let [bytes, count] =
            [0, 1].map(|at| self.sum[at].saturating_sub(limits.max[at]) as f64 / limits.max[at] as f64);
        if bytes.max(count) > 0.0 {
            self.not_before = self.opens(limits, now).saturating_add((limits.period as f64 * bytes.max(count)) as i64);
        }
    }
}

impl ControlRate {
    fn offer(&mut self, session: &mut Session, flowfile: FlowFile, resumed: bool) {
        let mut count = 1;
        if let Some(name) = &self.attribute {
            let value =
                flowfile.attribute(name).filter(|text| !text.starts_with('+')).and_then(|text| text.parse().ok());
            let Some(value @ 1..) = value else {
                return session.fail(flowfile, FAILURE, format!("attribute '{name}' is not a positive whole number"));
            };
            count = value;
        }
        let name = self.grouping.as_ref().and_then(|name| flowfile.attribute(name)).map(SmolStr::from);
        let (group, now) = (self.groups.entry(name).or_default(), session.now());
        let passes = resumed || group.held.is_empty() && group.throttle.opens(&self.limits, now) <= now;
        if passes {
            group.throttle.add(&self.limits, now, [flowfile.size(), count]);
        }
        match (self.route, passes) {
            (true, _) => session.route(flowfile, if passes { SUCCESS } else { EXCEEDED }),
            (false, true) => session.transfer(flowfile, SUCCESS),
            (false, false) => group.held.push_back(session.hold(flowfile)),
        }
    }

    /// Lets held FlowFiles go, and gives how many are left and when the next of them may go.
    fn release(&mut self, session: &mut Session) -> Result<(usize, Option<i64>)> {
        let (now, mut budget) = (session.now(), MAX_BATCH);
        let waiting = self.groups.iter().filter(|(_, group)| !group.held.is_empty()).map(|(name, _)| name.clone());
        let (mut left, mut next) = (0, None::<i64>);
        for name in waiting.collect::<Vec<_>>() {
            while let Some(group) = self.groups.get_mut(&name).filter(|group| !group.held.is_empty()) {
                let opens = group.throttle.opens(&self.limits, now);
                let Some(held) = group.held.pop_front_if(|_| opens <= now && budget > 0) else {
                    (left, next) = (left + group.held.len(), Some(next.map_or(opens, |next| next.min(opens))));
                    break;
                };
                let flowfile = session.resume(held)?;
                self.offer(session, flowfile, true);
                budget -= 1;
            }
        }
        Ok((left, next))
    }

    /// Without groups nothing is held: FlowFiles wait in their queue, where they can expire and be overtaken.
    fn pass_while_open(&mut self, session: &mut Session) -> Result<()> {
        let (now, mut taken) = (session.now(), 0);
        while taken < MAX_BATCH {
            let throttle = &mut self.groups.entry(None).or_default().throttle;
            if throttle.opens(&self.limits, now) > now {
                session.yield_now();
                break;
            }
            let only_counts = self.attribute.is_none() && self.limits.max[0] == u64::MAX;
            let sure = if only_counts { self.limits.max[1] - throttle.sum[1] } else { 1 };
            let flowfiles = session.get(sure.min(MAX_BATCH as u64) as usize)?;
            taken += if flowfiles.is_empty() { MAX_BATCH } else { flowfiles.len() };
            flowfiles.into_iter().for_each(|flowfile| self.offer(session, flowfile, false));
        }
        Ok(())
    }
}

impl Processor for ControlRate {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        let now = session.now();
        if now >= self.next_sweep {
            let Self { limits, groups, .. } = self;
            groups.retain(|_, Group { throttle, held }| {
                throttle.opens(limits, now) > now || !throttle.recent.is_empty() || !held.is_empty()
            });
            self.next_sweep = now + limits.period;
        }
        if self.grouping.is_none() && !self.route {
            return self.pass_while_open(session);
        }
        let (held, mut next) = self.release(session)?;
        if held < MAX_HELD {
            let flowfiles = session.batch()?;
            // The next trigger works out how long any that are held now must wait.
            next = if flowfiles.is_empty() || self.route { next } else { Some(now) };
            flowfiles.into_iter().for_each(|flowfile| self.offer(session, flowfile, false));
        } else if next > Some(now) {
            session.yield_now();
        }
        if let Some(next) = next {
            session.wake_after(Duration::from_millis((next - now).clamp(0, self.limits.period) as u64));
        }
        Ok(())
    }

    fn rolled_back(&mut self) {
        self.groups.values_mut().for_each(|group| group.held.clear());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_slides() {
        let (limits, mut throttle) = (Limits { period: 1000, max: [u64::MAX, 2] }, Throttle::default());
        throttle.add(&limits, 0, [5, 1]);
        assert_eq!(throttle.opens(&limits, 400), 400);
        throttle.add(&limits, 400, [5, 1]);
        assert_eq!(throttle.opens(&limits, 999), 1000);
        assert_eq!(throttle.opens(&limits, 1000), 1000);
        throttle.add(&limits, 1000, [5, 1]);
        assert_eq!(throttle.opens(&limits, 1000), 1400);
    }

    #[test]
    fn going_over_the_limit_is_paid_for() {
        let (limits, mut throttle) = (Limits { period: 1000, max: [100, u64::MAX] }, Throttle::default());
        throttle.add(&limits, 0, [350, 1]);
        assert_eq!(throttle.opens(&limits, 2000), 3500);
        assert_eq!(throttle.opens(&limits, 3500), 3500);
    }
}
