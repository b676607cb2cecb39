//! Random histories, kept as a plain list to check the store against.

use std::path::{Path, PathBuf};

use weir_flow::content::Extent;
use weir_flow::event::{Event, Events, Recorder};
use weir_flow::{Attributes, Content, EventKind, Id, Snapshot};
use weir_provenance::{Findings, MAX_EVENTS, Query, Retention, Source, Store};

/// Makes blocks of 8 KiB in segments of 16 KiB.
pub fn small() -> Retention {
    Retention { max_size: 256 << 10, ..Retention::default() }
}

pub fn everything(source: &dyn Source) -> Findings {
    source.search(&Query { limit: MAX_EVENTS, ..Query::default() })
}

/// The numbers of the events, which the model keeps in their details.
pub fn numbers(events: &[weir_provenance::Summary]) -> Vec<usize> {
    events.iter().map(|event| event.detail.as_ref().unwrap().parse().unwrap()).collect()
}

pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
    paths.sort();
    paths
}

#[derive(Clone, Debug)]
pub struct Known {
    pub number: usize,
    pub time: i64,
    pub component: String,
    pub kind: EventKind,
    pub after: Snapshot,
    pub before: Option<(Snapshot, String)>,
    pub relatives: Vec<Id>,
    pub relationship: Option<String>,
}

pub struct Model {
    pub random: fastrand::Rng,
    pub events: Vec<Known>,
    pub flowfiles: Vec<Snapshot>,
    time: i64,
}

impl Model {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), events: Vec::new(), flowfiles: Vec::new(), time: 1_000_000 }
    }

    /// Records one session of one to eight events.
    pub fn session(&mut self, store: &Store) {
        self.time += 1;
        let (first, component) = (self.events.len(), format!("step{}", self.random.u8(..4)));
        for _ in 0..self.random.usize(1..=8) {
            let event = self.event(&component);
            self.events.push(event);
        }
        let details: Vec<_> = self.events[first..].iter().map(|known| known.number.to_string()).collect();
        let events = self.events[first..].iter().zip(&details).map(|(known, detail)| Event {
            kind: known.kind,
            flowfile: &known.after,
            before: known.before.as_ref().map(|(flowfile, queue)| (flowfile, queue.as_str())),
            relatives: &known.relatives,
            relationship: known.relationship.as_deref(),
            detail: Some(detail),
        });
        let events = &events.collect::<Vec<_>>();
        store.record(Events { component: &component, component_type: "Step", time: self.time, events });
        if self.random.u8(..3) == 0 {
            store.flush().unwrap();
        }
    }

    fn event(&mut self, component: &str) -> Known {
        use EventKind::*;
        let kinds = [Receive, Receive, AttributesModified, ContentModified, Route, Drop, Fork, Clone, Join, Replay];
        let kind = if self.flowfiles.is_empty() { Receive } else { self.random.choice(kinds).unwrap() };
        let (mut before, mut relatives) = (None, Vec::new());
        let after = if matches!(kind, Receive | Join | Replay) {
            let parents = if kind == Join { 2 } else { usize::from(kind == Replay) };
            for _ in 0..parents {
                let parent = self.recent();
                relatives.push(self.flowfiles[parent].id);
            }
            self.make(Attributes::default())
        } else {
            let index = self.recent();
            let mut flowfile = self.flowfiles[index].clone();
            before = Some((flowfile.clone(), format!("queue{}", self.random.u8(..2))));
            match kind {
                AttributesModified if self.random.bool() => flowfile.attributes.remove("colour"),
                AttributesModified => flowfile.attributes.put("colour", format!("красный{}", self.random.u8(..3))),
                ContentModified => flowfile.content = self.content(),
                Fork | Clone => relatives = (0..3).map(|_| self.make(flowfile.attributes.clone()).id).collect(),
                _ => {}
            }
            self.flowfiles[index] = flowfile.clone();
            flowfile
        };
        let relationship = (kind == Route).then(|| format!("route{}", self.random.u8(..2)));
        let (number, time, component) = (self.events.len(), self.time, component.to_owned());
        Known { number, time, component, kind, after, before, relatives, relationship }
    }

    fn recent(&mut self) -> usize {
        self.random.usize(self.flowfiles.len().saturating_sub(150)..self.flowfiles.len())
    }

    fn make(&mut self, mut attributes: Attributes) -> Snapshot {
        let id = Id::new(self.random.u64(..3), 100 * self.flowfiles.len() as u64);
        attributes.put("filename", format!("file{}", self.random.u8(..20)));
        let lineage_start = self.time - self.random.i64(0..2);
        let flowfile = Snapshot { id, entry_date: self.time, lineage_start, attributes, content: self.content() };
        self.flowfiles.push(flowfile.clone());
        flowfile
    }

    fn content(&mut self) -> Content {
        let extent = Extent { claim: self.random.u64(..3), start: 8, len: 1 << 30 };
        match self.random.u8(..3) {
            0 => Content::Empty,
            1 => Content::Inline(vec![self.random.u8(..); self.random.usize(1..90)].into()),
            _ => Content::Claimed { extent, offset: self.random.u64(..1 << 20), len: self.random.u64(1..1 << 20) },
        }
    }
}
