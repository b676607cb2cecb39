//! Sorts FlowFiles into bins and decides when each closes. The FlowFiles stay in their queue meanwhile, so a restart
//! just sorts them again.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use weir_flow::{ConfigError, Expression, FlowFile, Held, Result, Session, Settings, Size, SmolStr};
use weir_processors::common::splitter::{FRAGMENT_COUNT, FRAGMENT_ID, FRAGMENT_INDEX};
use weir_processors::common::{FAILURE, data_cause};

use super::properties::*;
use super::whole_number;

/// How long a bin that is full enough waits for more. The queue is often empty for a moment in mid-stream.
const LINGER: Duration = Duration::from_millis(50);
/// A bin that is full enough closes when more than this many FlowFiles in a row did not fit.
const MAX_MISSES: u32 = 5;
const TERMINATED: &str = "BIN_TERMINATION_SIGNAL";
const MINIMUM_REACHED: &str = "MIN_THRESHOLDS_REACHED";

pub struct Bin {
    pub held: Vec<Held>,
    pub opened: Instant,
    /// NiFi's name for why it closed.
    pub reason: &'static str,
    /// Rises with each new bin.
    serial: u64,
    size: u64,
    entries: RangeInclusive<u64>,
    misses: u32,
    enough_since: Option<Instant>,
    fragment_indices: HashSet<SmolStr>,
}

struct Rules {
    defragment: bool,
    correlation: Option<Expression>,
    entries: RangeInclusive<u64>,
    size: RangeInclusive<u64>,
    termination: Option<(Expression, Insertion)>,
    max_age: Option<Duration>,
    max_bins: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Insertion {
    Last,
    First,
    Isolated,
}

pub struct Bins {
    rules: Rules,
    /// By the value of the correlation attribute, oldest first.
    open: HashMap<Option<SmolStr>, Vec<Bin>>,
    closed: VecDeque<Bin>,
    serial: u64,
}

impl Rules {
    fn new(settings: &Settings) -> Result<Self, ConfigError> {
        let mut rules = Self {
            defragment: settings.is(&STRATEGY, DEFRAGMENT),
            correlation: Some(Expression::literal(FRAGMENT_ID)),
            entries: u64::MAX..=u64::MAX,
            size: 0..=u64::MAX,
            termination: None,
            max_age: settings.optional(&MAX_AGE)?,
            max_bins: settings.get(&MAX_BINS)?,
        };
        if rules.defragment {
            return Ok(rules);
        }
        rules.correlation = settings.optional(&CORRELATION)?;
        rules.entries = settings.get(&MIN_ENTRIES)?..=settings.get(&MAX_ENTRIES)?;
        rules.size =
            settings.get::<Size>(&MIN_SIZE)?.0..=settings.optional(&MAX_SIZE)?.map_or(u64::MAX, |Size(max)| max);
        for (range, min, max) in [(&rules.entries, MIN_ENTRIES, MAX_ENTRIES), (&rules.size, MIN_SIZE, MAX_SIZE)] {
            if range.is_empty() {
                return Err(ConfigError::at(&min, format!("it is more than the {} of {}", range.end(), max.name)));
            }
        }
        if let Some(condition) = settings.optional::<Expression>(&TERMINATION)? {
            condition.validate_boolean().map_err(|error| ConfigError::at(&TERMINATION, error))?;
            let insertion = match settings.text(&INSERTION) {
                Some(LAST_IN_BIN) => Insertion::Last,
                Some(FIRST_IN_NEW_BIN) => Insertion::First,
                _ => Insertion::Isolated,
            };
            rules.termination = Some((condition, insertion));
        }
        Ok(rules)
    }

    /// A FlowFile's group, and where it goes if it closes a bin.
    #[inline]
    fn classify(&self, flowfile: &FlowFile) -> Result<(Option<SmolStr>, Option<Insertion>)> {
        let name = self.correlation.as_ref().map(|name| name.evaluate(flowfile)).transpose()?;
        let stored = |name: &str| flowfile.attributes.get(name).cloned();
        let group = name.and_then(|name| stored(&name).or_else(|| flowfile.attribute(&name).map(SmolStr::from)));
        match &self.termination {
            Some((condition, insertion)) if condition.evaluate_bool(flowfile)? => Ok((group, Some(*insertion))),
            _ => Ok((group, None)),
        }
    }
}

impl Bin {
    /// Counts the FlowFile in, if it fits.
    #[inline]
    fn admits(&mut self, rules: &Rules, flowfile: &FlowFile) -> bool {
        let mut fits = self.size + flowfile.size() <= *rules.size.end();
        if rules.defragment {
            let index = flowfile.attributes.get(FRAGMENT_INDEX).filter(|index| !index.is_empty());
            fits = index.is_some_and(|index| self.fragment_indices.insert(index.clone()));
            if let Some(count) = whole_number(flowfile, FRAGMENT_COUNT).filter(|_| fits) {
                self.entries = count..=count;
            }
        }
        (self.size, self.misses) = if fits { (self.size + flowfile.size(), 0) } else { (self.size, self.misses + 1) };
        fits
    }

    #[inline]
    fn has_enough(&self, rules: &Rules) -> bool {
        self.size >= *rules.size.start() && self.held.len() as u64 >= *self.entries.start()
    }

    #[inline]
    fn fullness(&self, rules: &Rules) -> Option<&'static str> {
        if self.size >= *rules.size.end() {
            Some("MAX_BYTES_THRESHOLD_REACHED")
        } else if self.held.len() as u64 >= *self.entries.end() {
            Some("MAX_ENTRIES_THRESHOLD_REACHED")
        } else {
            (self.misses > MAX_MISSES && self.has_enough(rules)).then_some(MINIMUM_REACHED)
        }
    }
}

impl Bins {
    pub fn new(settings: &Settings) -> Result<Self, ConfigError> {
        Ok(Self { rules: Rules::new(settings)?, open: HashMap::default(), closed: VecDeque::new(), serial: 0 })
    }

    pub fn clear(&mut self) {
        self.open.clear();
        self.closed.clear();
    }

    pub fn has_closed(&self) -> bool {
        !self.closed.is_empty()
    }

    pub fn next_closed(&mut self, wanted: bool) -> Option<Bin> {
        self.closed.pop_front_if(|_| wanted)
    }

    /// Sorts one batch in, and closes the bins whose time has come.
    pub fn fill(&mut self, session: &mut Session) -> Result<()> {
        let batch = session.batch()?;
        let is_idle = batch.is_empty() || session.waiting() == 0;
        for flowfile in batch {
            match self.rules.classify(&flowfile) {
                Ok((group, insertion)) => self.offer(session, flowfile, group, insertion),
                Err(fault) => session.fail(flowfile, FAILURE, data_cause(fault)?),
            }
        }
        self.close_due(is_idle, is_idle && session.is_flushing());
        self.closed.make_contiguous().sort_by_key(|bin| bin.serial);
        Ok(())
    }

    #[inline]
    fn offer(
        &mut self,
        session: &mut Session,
        flowfile: FlowFile,
        group: Option<SmolStr>,
        insertion: Option<Insertion>,
    ) {
        let Self { rules, open, closed, serial } = self;
        let bins = open.entry(group).or_default();
        let begins_bin = matches!(insertion, Some(Insertion::First | Insertion::Isolated));
        if begins_bin && !bins.is_empty() {
            closed.push_back(Bin { reason: TERMINATED, ..bins.remove(0) });
        }
        let mut reason = insertion.filter(|it| *it != Insertion::First).map(|_| TERMINATED);
        let fitting = if begins_bin { None } else { bins.iter_mut().position(|bin| bin.admits(rules, &flowfile)) };
        let place = fitting.unwrap_or_else(|| {
            *serial += 1;
            let mut bin = Bin {
                held: Vec::new(),
                opened: Instant::now(),
                reason: "",
                serial: *serial,
                size: 0,
                entries: rules.entries.clone(),
                misses: 0,
                enough_since: None,
                fragment_indices: HashSet::default(),
            };
            // What fits no bin is merged alone.
            if !bin.admits(rules, &flowfile) {
                reason = Some("UNSET");
            }
            bins.push(bin);
            bins.len() - 1
        });
        bins[place].held.push(session.hold(flowfile));
        if let Some(reason) = reason.or_else(|| bins[place].fullness(rules)) {
            closed.push_back(Bin { reason, ..bins.remove(place) });
        }
    }

    fn close_where(&mut self, mut reason: impl FnMut(&Rules, &mut Bin) -> Option<&'static str>) {
        self.open.retain(|_, bins| {
            let closes = |bin: &mut Bin| reason(&self.rules, bin).map(|reason| bin.reason = reason).is_some();
            self.closed.extend(bins.extract_if(.., closes));
            !bins.is_empty()
        });
    }

    fn close_due(&mut self, is_idle: bool, is_flushing: bool) {
        let now = Instant::now();
        self.close_where(|rules, bin| {
            bin.enough_since = bin.enough_since.or(bin.has_enough(rules).then_some(now));
            let has_waited = bin.enough_since.is_some_and(|since| is_flushing || is_idle && now >= since + LINGER);
            let is_old = rules.max_age.is_some_and(|age| is_flushing || now >= bin.opened + age);
            bin.fullness(rules).or(has_waited.then_some(MINIMUM_REACHED)).or(is_old.then_some("TIMEOUT"))
        });
        if self.open.values().map(Vec::len).sum::<usize>() > self.rules.max_bins {
            self.close_where(|rules, bin| bin.has_enough(rules).then_some(MINIMUM_REACHED));
            let mut serials: Vec<_> = self.open.values().flatten().map(|bin| bin.serial).collect();
            let surplus = serials.len().saturating_sub(self.rules.max_bins);
            if surplus > 0 {
                let oldest_kept = *serials.select_nth_unstable(surplus).1;
                self.close_where(|_, bin| (bin.serial < oldest_kept).then_some("BIN_MANAGER_FULL"));
            }
        }
    }

    /// For the next moment at which a bin may close with no new FlowFile.
    pub fn ask_for_trigger(&self, session: &mut Session) {
        let now = Instant::now();
        let times =
            |bin: &Bin| [bin.enough_since.map(|since| since + LINGER), self.rules.max_age.map(|age| bin.opened + age)];
        let due = self.open.values().flatten().flat_map(times).flatten().chain(self.has_closed().then_some(now)).min();
        if let Some(due) = due {
            session.wake_after(due.saturating_duration_since(now));
        }
    }
}
