//! Lists a folder, takes its files in, and removes each one once its FlowFile is safe on disk.
//!
//! A file is named in the processor's state from the commit that takes it until it has been removed. So it is not
//! taken again while its removal is pending or failing, and a removal that a crash prevented is done after the restart.

use std::collections::{BinaryHeap, HashMap};
use std::io;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use weir_expression::java::regex::Regex;
use weir_flow::{Attributes, ContentWriter, EventKind, Fault, Level, Processor, Result, Session, Supply};

/// A listing keeps this many of the oldest files. The others are listed when these have been taken.
const MAX_LISTED: usize = 50_000;
/// A batch ends here, so that a volume with room for one large file does not need room for ten.
const BATCH_BYTES: u64 = 32 << 20;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// Milliseconds since 1970.
    pub modified: i64,
    /// Relative to the listed folder, and empty for that folder itself.
    pub folder: Arc<str>,
    pub name: String,
    pub size: u64,
}

pub struct Filter {
    pub name: Regex,
    pub folder: Option<Regex>,
    pub ignore_hidden: bool,
    /// In milliseconds.
    pub age: RangeInclusive<i64>,
    pub size: RangeInclusive<u64>,
}

impl Filter {
    pub fn accepts(&self, entry: &Entry, now: i64) -> bool {
        let matches = |pattern: &Regex, text| pattern.matches(text) == Ok(true);
        // A file server's clock may run ahead of this one.
        self.age.contains(&now.saturating_sub(entry.modified).max(0))
            && self.size.contains(&entry.size)
            && !(self.ignore_hidden && entry.name.starts_with('.'))
            && self.folder.as_ref().is_none_or(|pattern| !entry.folder.is_empty() && matches(pattern, &entry.folder))
            && matches(&self.name, &entry.name)
    }
}

pub struct Fetched {
    /// Differs from the version of any other file that may come to have this name.
    pub version: String,
    pub attributes: Attributes,
    pub uri: String,
}

/// A place that files are taken from.
pub trait Source: Send + Sync + 'static {
    /// Visits each file, or gives the reason why a part of the folder was passed over.
    fn list(&self, visit: &mut dyn FnMut(Result<Entry, String>)) -> Result<()>;

    /// What identifies the file whatever the settings are.
    fn location(&self, entry: &Entry) -> String;

    /// Copies a file. `None` if it has gone, or is still being written.
    fn fetch(&self, entry: &Entry, into: &mut ContentWriter) -> io::Result<Option<Fetched>>;

    /// Removes the file if it still has this version, and then calls `done`. It is called on the thread that syncs, so
    /// a back end that needs the network hands the work on.
    fn remove(&self, location: &str, version: &str, done: impl FnOnce(io::Result<()>) + Send + 'static);
}

pub struct Options {
    pub filter: Filter,
    pub batch_size: usize,
    pub polling_interval: Duration,
    pub keep: bool,
}

pub struct Getter<S> {
    source: Arc<S>,
    options: Options,
    /// The oldest last.
    listed: Vec<Entry>,
    next_listing: Instant,
    /// By location. `None` until it is read from the state.
    removals: Option<HashMap<String, Removal>>,
}

struct Removal {
    version: String,
    outcome: Arc<OnceLock<io::Result<()>>>,
}

impl<S: Source> Getter<S> {
    pub fn new(source: S, options: Options) -> Self {
        Self { source: Arc::new(source), options, listed: Vec::new(), next_listing: Instant::now(), removals: None }
    }

    fn remove_when_durable(&self, session: &mut Session, location: &str, version: &str) -> Removal {
        let removal = Removal { version: version.to_owned(), outcome: Arc::default() };
        let (source, outcome) = (self.source.clone(), removal.outcome.clone());
        let (location, version) = (location.to_owned(), version.to_owned());
        session.on_durable(move || source.remove(&location, &version, move |result| _ = outcome.set(result)));
        removal
    }

    /// Forgets the files that are gone, and gives those that are not.
    fn settle(&mut self, session: &mut Session, retry: bool) -> HashMap<String, Removal> {
        let mut removals = self.removals.take().unwrap_or_else(|| {
            let stored = session.all_state();
            let resume = |(location, version): (String, Arc<[u8]>)| {
                let removal = self.remove_when_durable(session, &location, &String::from_utf8_lossy(&version));
                (location, removal)
            };
            stored.into_iter().map(resume).collect()
        });
        removals.retain(|location, removal| match removal.outcome.get() {
            Some(Ok(())) => {
                session.remove_state(location);
                false
            }
            Some(Err(error)) if retry => {
                session.bulletin(Level::Error, &format!("{location} was taken in, but cannot be removed: {error}"));
                *removal = self.remove_when_durable(session, location, &removal.version);
                true
            }
            _ => true,
        });
        removals
    }

    fn list(&mut self, session: &Session, removals: &HashMap<String, Removal>) -> Result<()> {
        let (mut oldest, mut complete) = (BinaryHeap::new(), true);
        self.source.list(&mut |found| match found {
            Ok(entry) if !self.options.filter.accepts(&entry, session.now()) => {}
            Ok(entry) if !removals.is_empty() && removals.contains_key(&self.source.location(&entry)) => {}
            Ok(entry) => {
                oldest.push(entry);
                // Files that are kept would fill every listing again.
                if oldest.len() > MAX_LISTED && !self.options.keep {
                    complete = oldest.pop().is_none();
                }
            }
            Err(reason) => session.bulletin(Level::Warn, &reason),
        })?;
        self.listed = oldest.into_sorted_vec();
        self.listed.reverse();
        self.next_listing = Instant::now() + if complete { self.options.polling_interval } else { Duration::ZERO };
        Ok(())
    }

    /// Gives the size of the file, if it was taken.
    fn take(
        &self,
        session: &mut Session,
        entry: &Entry,
        removals: &mut HashMap<String, Removal>,
    ) -> Result<Option<u64>> {
        let (location, mut writer) = (self.source.location(entry), session.writer());
        let fetched = match self.source.fetch(entry, &mut writer).map_err(io::Error::downcast::<Fault>) {
            Ok(Some(fetched)) => fetched,
            Ok(None) => return Ok(None),
            Err(Ok(fault)) => return Err(fault),
            Err(Err(error)) => {
                session.bulletin(Level::Error, &format!("{location} cannot be read: {error}"));
                return Ok(None);
            }
        };
        let content = writer.finish()?;
        let size = content.content.len();
        let mut flowfile = session.create();
        *flowfile.attributes_mut() = fetched.attributes;
        session.set_content(&mut flowfile, content);
        session.report(&mut flowfile, EventKind::Receive, fetched.uri);
        session.transfer(flowfile, crate::common::SUCCESS);
        if !self.options.keep {
            session.set_state(&location, &fetched.version);
            let removal = self.remove_when_durable(session, &location, &fetched.version);
            removals.insert(location, removal);
        }
        Ok(Some(size))
    }
}

impl<S: Source> Processor for Getter<S> {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        let is_due = self.listed.is_empty() && self.next_listing <= Instant::now();
        let mut removals = self.settle(session, is_due);
        if is_due {
            self.list(session, &removals)?;
        }
        let (mut count, mut bytes) = (0, 0);
        while count < self.options.batch_size && bytes < BATCH_BYTES {
            let Some(entry) = self.listed.pop() else { break };
            if let Some(size) = self.take(session, &entry, &mut removals)? {
                (count, bytes) = (count + 1, bytes + size);
            }
        }
        self.removals = Some(removals);
        if let Some(wait) = self.next_listing.checked_duration_since(Instant::now()).filter(|_| count == 0) {
            session.wake_after(wait);
        }
        Ok(())
    }

    fn rolled_back(&mut self) {
        (self.listed, self.next_listing, self.removals) = (Vec::new(), Instant::now(), None);
    }

    /// Files that are kept are found again and again, so a run to exhaustion ends with one listing.
    fn supply(&self) -> Supply {
        if self.options.keep && self.listed.is_empty() { Supply::Endless } else { Supply::Polled }
    }
}
