//! Measures what provenance costs a flow that splits, tags, routes and merges orders, and how long queries take.
//!
//! `cargo run --release -p weir-provenance --example benchmark -- [MILLIONS_OF_EVENTS]`

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};
use weir_flow::content::Extent;
use weir_flow::event::{Event, Events, Recorder};
use weir_flow::{Attributes, Content, EventKind, Id, IdSource, MAX_BATCH, SmolStr, Snapshot, ToSmolStr, now_millis};
use weir_provenance::{MAX_EVENTS, Query, Retention, Source, Store, lineage};

const ORDERS_PER_FILE: u64 = 100_000;
/// Two ATTRIBUTES_MODIFIED, a ROUTE and a DROP. Being a FORK's child and a JOIN's parent is not counted.
const EVENTS_PER_ORDER: u64 = 4;
const CITIES: [&str; 8] = ["Vigo", "Москва", "São Paulo", "Oslo", "東京", "Austin", "Köln", "Nairobi"];

/// The flow's own work is measured with this, and subtracted.
struct Nothing;

impl Recorder for Nothing {
    fn record(&self, events: Events) {
        std::hint::black_box(events);
    }

    fn flush(&self) -> weir_flow::Result<()> {
        Ok(())
    }

    fn disk_use(&self) -> u64 {
        0
    }
}

fn event(kind: EventKind, flowfile: &Snapshot) -> Event<'_> {
    Event { kind, flowfile, before: None, relatives: &[], relationship: None, detail: None }
}

fn record(recorder: &dyn Recorder, component: &str, events: &[Event]) {
    recorder.record(Events { component, component_type: "Processor", time: now_millis(), events });
}

fn flowfile(id: Id, attributes: Attributes, content: Content) -> Snapshot {
    Snapshot { id, entry_date: 1_800_000_000_000, lineage_start: 1_800_000_000_000, attributes, content }
}

struct Route<'a> {
    recorder: &'a dyn Recorder,
    random: fastrand::Rng,
    /// Sessions that wait before each processor.
    backlog: usize,
    queues: [VecDeque<Vec<Snapshot>>; 4],
    ids: [IdSource; 3],
    bins: [Vec<Snapshot>; 2],
    /// The latest file, order and merged file.
    latest: [Id; 3],
}

impl Route<'_> {
    fn file(&mut self) {
        let id = self.ids[0].next_id();
        let extent = Extent { claim: id.counter(), start: 8, len: 270 * ORDERS_PER_FILE };
        let attributes = [("filename", format!("orders-{}.jsonl", id.counter())), ("path", "./".into())];
        let file =
            flowfile(id, attributes.into_iter().collect(), Content::Claimed { extent, offset: 0, len: extent.len });
        record(self.recorder, "read", &[event(EventKind::Receive, &file)]);
        let mut offset = 0;
        for first in (0..ORDERS_PER_FILE).step_by(MAX_BATCH) {
            let orders = Vec::from_iter((first..ORDERS_PER_FILE).take(MAX_BATCH).map(|index| {
                let (mut attributes, len) = (file.attributes.clone(), self.random.u64(200..330));
                attributes.put("fragment.index", index.to_smolstr());
                attributes.put("fragment.size", len.to_smolstr());
                offset += len + 1;
                flowfile(self.ids[1].next_id(), attributes, file.content.slice(offset - len - 1, len))
            }));
            let relatives = &Vec::from_iter(orders.iter().map(|order| order.id));
            record(self.recorder, "split", &[Event { relatives, ..event(EventKind::Fork, &file) }]);
            self.latest[..2].copy_from_slice(&[id, relatives[0]]);
            self.pass(0, orders);
            self.recorder.flush().unwrap();
        }
    }

    fn pass(&mut self, stage: usize, orders: Vec<Snapshot>) {
        self.queues[stage].push_back(orders);
        let is_due = self.queues[stage].len() > self.backlog;
        let Some(inputs) = self.queues[stage].pop_front_if(|_| is_due) else { return };
        if stage == 3 {
            return inputs.into_iter().for_each(|order| self.merge(order));
        }
        let mut outputs = inputs.clone();
        for attributes in outputs.iter_mut().map(|order| &mut order.attributes) {
            let city = SmolStr::new_static(CITIES[self.random.usize(..CITIES.len())]);
            if stage == 0 {
                attributes.put("orderType", ["digital", "physical"][self.random.usize(..2)]);
                attributes.extend([("city", city), ("quantity", self.random.u8(1..21).to_smolstr())]);
            } else if stage == 1 {
                attributes.extend([("region", city), ("size", ["bulk", "single"][self.random.usize(..2)].into())]);
            } else {
                attributes.put("RouteOnAttribute.Route", ["digitalRoute", "physicalRoute"][Self::bin(attributes)]);
            }
        }
        let (name, kind) = [("extract", EventKind::AttributesModified), ("tag", EventKind::AttributesModified)]
            .get(stage)
            .map_or(("route", EventKind::Route), |step| *step);
        let events = inputs.iter().zip(&outputs).map(|(before, after)| Event {
            before: Some((before, "previous->next")),
            relationship: (stage == 2).then(|| ["digitalRoute", "physicalRoute"][Self::bin(&after.attributes)]),
            ..event(kind, after)
        });
        record(self.recorder, name, &Vec::from_iter(events));
        self.pass(stage + 1, outputs);
    }

    fn bin(attributes: &Attributes) -> usize {
        usize::from(attributes.get("orderType").is_some_and(|kind| kind == "physical"))
    }

    fn merge(&mut self, order: Snapshot) {
        let bin = &mut self.bins[Self::bin(&order.attributes)];
        bin.push(order);
        if bin.len() == 1000 {
            let merged = flowfile(self.ids[2].next_id(), Attributes::default(), Content::Empty);
            let relatives = &Vec::from_iter(bin.iter().map(|order| order.id));
            let mut events = vec![Event { relatives, ..event(EventKind::Join, &merged) }];
            events.extend(bin.iter().map(|order| Event {
                before: Some((order, "route->merge")),
                relationship: Some("original"),
                ..event(EventKind::Drop, order)
            }));
            record(self.recorder, "merge", &events);
            record(self.recorder, "write", &[event(EventKind::Send, &merged), event(EventKind::Drop, &merged)]);
            self.latest[2] = merged.id;
            bin.clear();
        }
    }
}

/// Gives a file, an order and a merged file from the middle of the history.
fn route(recorder: &dyn Recorder, orders: u64, backlog: usize) -> [Id; 3] {
    let (queues, ids, bins, latest) = Default::default();
    let mut route = Route { recorder, random: fastrand::Rng::with_seed(1), backlog, queues, ids, bins, latest };
    let samples = Vec::from_iter((0..orders.div_ceil(ORDERS_PER_FILE)).map(|_| {
        route.file();
        route.latest
    }));
    samples[samples.len() / 2]
}

/// One request of 300 bytes to a session, each flushed.
fn listener(recorder: &dyn Recorder, requests: u64) {
    let mut ids = IdSource::default();
    for id in (0..requests).map(|_| ids.next_id()) {
        let attributes = [("filename", id.to_smolstr()), ("path", "./".into())].into_iter().collect();
        let request = flowfile(id, attributes, Content::Inline([b'x'; 300].into()));
        let detail = Some("http://localhost:8080/orders");
        record(recorder, "listen", &[Event { detail, ..event(EventKind::Receive, &request) }]);
        recorder.flush().unwrap();
    }
}

fn cpu_time(work: impl FnOnce()) -> f64 {
    let now = || Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap();
    let start = now();
    work();
    (now() - start).as_secs_f64()
}

fn with_store(work: impl FnOnce(&Store)) {
    let folder = tempfile::tempdir().unwrap();
    work(&Store::open(folder.path(), Retention { max_size: 16 << 30, ..Retention::default() }).unwrap());
}

fn cost(name: &str, count: u64, flow: impl Fn(&dyn Recorder)) {
    with_store(|store| {
        let without = cpu_time(|| flow(&Nothing));
        let with = cpu_time(|| {
            flow(store);
            store.close();
        });
        let (micros, bytes) = ((with - without) * 1e6 / count as f64, store.disk_use() / count);
        println!("{name}: {micros:.2} µs of CPU and {bytes} bytes each");
    });
}

fn query(name: &str, find: impl FnOnce() -> usize) {
    let (start, mut events) = (Instant::now(), 0);
    let cpu = cpu_time(|| events = find()) * 1e3;
    println!("{name}: {events} events in {:.0?} ({cpu:.0} ms of CPU)", start.elapsed());
}

fn main() {
    let millions: u64 = std::env::args().nth(1).map_or(50, |text| text.parse().expect("a number of millions"));
    cost("orders, no backlog", 1_000_000, |recorder| _ = route(recorder, 1_000_000, 0));
    cost("orders, every queue full", 1_000_000, |recorder| _ = route(recorder, 1_000_000, 10));
    cost("requests", 200_000, |recorder| listener(recorder, 200_000));

    with_store(|store| {
        let [file, order, merged] = route(store, millions.max(1) * 1_000_000 / EVENTS_PER_ORDER, 0);
        store.close();
        println!("{millions} million events take {} MiB", store.disk_use() >> 20);
        let history = store.history("route");
        for (name, id) in [("an order", order), ("a merged file", merged), ("an input file, cut short", file)] {
            query(&format!("lineage of {name}"), || lineage(&history, id, MAX_EVENTS).events.len());
        }
        let having =
            |name: &str, value: &str| Query { attributes: [(name.into(), value.into())].into(), ..Query::default() };
        let searches = [
            ("the newest events", Query::default()),
            ("a rare type", Query { types: vec![EventKind::Receive], ..Query::default() }),
            ("an attribute of the oldest events", having("filename", "orders-1.jsonl")),
        ];
        for (name, search) in searches {
            query(&format!("search for {name}"), || history.search(&search).events.len());
        }
    });
}
