use std::collections::BTreeSet;

use jiff::Timestamp;
use tempfile::TempDir;
use weir_flow::event::{Event, Events, Recorder};
use weir_flow::{EventKind, Id};
use weir_provenance::{History, MAX_EVENTS, Query, Retention, Source, Store, lineage};

use crate::model::{Known, Model, everything, numbers, small};

/// A history spread at random over two groups, one of which restarts now and then.
fn two_groups(seed: u64) -> (Model, Vec<History>, ([Store; 2], [TempDir; 2])) {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut stores = folders.each_ref().map(|folder| Store::open(folder.path(), small()).unwrap());
    let mut model = Model::new(seed);
    for session in 0..250 {
        let store = &stores[model.random.usize(..2)];
        model.session(store);
        if session % 100 == 99 {
            let [first, second] = stores;
            drop(first);
            stores = [Store::open(folders[0].path(), small()).unwrap(), second];
        }
    }
    (model, vec![stores[0].history("first"), stores[1].history("second")], (stores, folders))
}

#[test]
fn every_event_comes_back_as_it_was_recorded() {
    let (model, histories, _keep) = two_groups(1);
    let found = everything(&histories);
    assert_eq!((found.more, found.problems.len()), (false, 0));
    assert_eq!(numbers(&found.events), Vec::from_iter((0..model.events.len()).rev()));
    for (summary, known) in found.events.iter().rev().zip(&model.events) {
        assert_eq!(summary.id.to_string().parse().ok(), Some(summary.id));
        let details = histories.iter().find_map(|history| history.event(summary.id).unwrap()).unwrap();
        assert_eq!(&details.summary, summary);
        assert_eq!(details.after, known.after);
        assert_eq!(details.before.zip(summary.queue.as_deref().map(str::to_owned)), known.before);
        assert_eq!((summary.kind, summary.time.as_millisecond()), (known.kind, known.time));
        assert_eq!((summary.component.as_str(), summary.component_type.as_str()), (&*known.component, "Step"));
        assert_eq!(summary.relationship.as_deref(), known.relationship.as_deref());
        assert_eq!(summary.relatives, known.relatives);
    }
    let past_its_block = format!("{}fff", found.events[5].id).replace("-0fff", "-fff").parse().unwrap();
    assert!(histories.iter().all(|history| history.event(past_its_block).unwrap().is_none()));
}

#[test]
fn pages_of_a_search_hold_each_match_once_newest_first() {
    let (mut model, histories, _keep) = two_groups(2);
    for _ in 0..80 {
        let sample = model.events[model.random.usize(..model.events.len())].clone();
        let mut sometimes = || model.random.u8(..3) == 0;
        let time = |change| Timestamp::from_millisecond(sample.time + change).unwrap();
        let attributes = sample.after.all_attributes().into_iter().filter(|_| sometimes());
        let query = Query {
            attributes: attributes.map(|(name, value)| (name.into(), value.into())).collect(),
            component: sometimes().then(|| sample.component.clone()),
            types: if sometimes() { vec![sample.kind, EventKind::Join] } else { Vec::new() },
            flow_file: sometimes().then(|| sample.relatives.last().copied().unwrap_or(sample.after.id)),
            since: sometimes().then(|| time(-30)),
            until: sometimes().then(|| time(0)),
            limit: if sometimes() { 17 } else { 90 },
            before: Vec::new(),
        };
        let is_match = |known: &&Known| {
            query.attributes.iter().all(|(name, value)| known.after.attribute(name).as_deref() == Some(value))
                && query.component.iter().all(|name| *name == known.component)
                && (query.types.is_empty() || query.types.contains(&known.kind))
                && query.flow_file.iter().all(|id| *id == known.after.id || known.relatives.contains(id))
                && (query.since.is_none() || known.time >= sample.time - 30)
                && (query.until.is_none() || known.time <= sample.time)
        };
        let expected: Vec<_> = model.events.iter().rev().filter(is_match).map(|known| known.number).collect();

        let (mut found, mut next) = (Vec::new(), Some(query.clone()));
        while let Some(query) = next {
            let page = histories.search(&query);
            assert!(page.events.len() == query.limit || !page.more && !page.events.is_empty());
            found.extend(numbers(&page.events));
            next = query.next(&page);
        }
        assert_eq!(found, expected, "{query:?}");
    }
}

#[test]
fn a_lineage_is_the_ancestors_and_descendants_across_groups_and_no_siblings() {
    let (model, histories, _keep) = two_groups(3);
    let is_fork = |known: &Known| matches!(known.kind, EventKind::Fork | EventKind::Clone);
    let edges = |known: &Known| -> Vec<(Id, Id)> {
        let own = known.after.id;
        known.relatives.iter().map(|&other| if is_fork(known) { (own, other) } else { (other, own) }).collect()
    };
    let all_edges: Vec<_> = model.events.iter().flat_map(edges).collect();
    for start in model.flowfiles.iter().step_by(37).map(|flowfile| flowfile.id) {
        // Parents are made before their children, so one pass in each direction closes the sets.
        let (mut up, mut down) = (BTreeSet::from([start]), BTreeSet::from([start]));
        all_edges.iter().rev().for_each(|(parent, child)| _ = up.contains(child) && up.insert(*parent));
        all_edges.iter().for_each(|(parent, child)| _ = down.contains(parent) && down.insert(*child));
        let belongs = |(parent, child): &(Id, Id)| up.contains(child) || down.contains(parent);
        let expected = model.events.iter().filter(|known| match known.relatives.is_empty() {
            true => up.contains(&known.after.id) || down.contains(&known.after.id),
            false => edges(known).iter().any(belongs),
        });

        let found = lineage(&histories, start, MAX_EVENTS);
        assert!(!found.truncated);
        assert_eq!(numbers(&found.events), expected.map(|known| known.number).collect::<Vec<_>>());
        for (summary, number) in found.events.iter().zip(numbers(&found.events)) {
            let known = &model.events[number];
            let kept = known.relatives.iter().zip(edges(known)).filter(|(_, edge)| belongs(edge)).map(|(id, _)| *id);
            assert_eq!(summary.relatives, Vec::from_iter(kept.collect::<BTreeSet<_>>()));
        }

        let cut = lineage(&histories, start, 3);
        assert_eq!(cut.events.len(), found.events.len().min(3));
        assert!(cut.truncated || cut.events == found.events);
    }
}

#[test]
fn sessions_from_several_threads_are_all_kept_in_their_order() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), Retention { max_size: 1 << 20, ..Retention::default() }).unwrap();
    let template = {
        let mut model = Model::new(4);
        model.session(&Store::open(&folder.path().join("other"), small()).unwrap());
        model.flowfiles.remove(0)
    };
    std::thread::scope(|scope| {
        for origin in 0..3 {
            let (store, template) = (&store, &template);
            scope.spawn(move || {
                for counter in 0..2000 {
                    let flowfile = &weir_flow::Snapshot { id: Id::new(origin, counter), ..template.clone() };
                    let kind = EventKind::Send;
                    let event =
                        Event { kind, flowfile, before: None, relatives: &[], relationship: None, detail: None };
                    store.record(Events {
                        component: "send",
                        component_type: "Send",
                        time: counter as i64,
                        events: &[event],
                    });
                    if counter % 7 == origin {
                        store.flush().unwrap();
                    }
                }
            });
        }
    });
    let found = everything(&store.history("g")).events;
    for origin in 0..3 {
        let own = found.iter().rev().map(|event| event.flowfile).filter(|id| id.origin() == origin);
        assert!(own.map(Id::counter).eq(0..2000));
    }
}
