//! The provenance of one session: what its processor reported, and what follows from what it did.

use weir_flow::event::Event;
use weir_flow::transaction::{Birth, Destination, Output, Trail, Transaction};
use weir_flow::{EventKind, Id, Snapshot};

use crate::wiring::Wiring;

/// `copies` has the identities made for outputs that go into several connections, in the outputs' order.
pub(crate) fn derive<'a>(work: &'a Transaction, wiring: &'a Wiring, mut copies: &'a [Id]) -> Vec<Event<'a>> {
    let plain = |kind, flowfile: &'a Snapshot, trail: Trail| {
        let input = trail.input.filter(|_| trail.birth == Birth::Taken).and_then(|input| work.original(input));
        let before = input.map(|(original, lease)| (&original.flowfile, &*lease.queue));
        Event { kind, flowfile, before, relatives: &[], relationship: None, detail: None }
    };
    let mut events = Vec::with_capacity(work.outputs.len() + work.forks.len());
    let (mut drops, mut is_parent) = (Vec::new(), vec![false; work.taken.len()]);
    for fork in work.forks.iter().filter(|fork| !fork.children.is_empty()) {
        if let Some(input) = fork.trail.input {
            is_parent[input as usize] = true;
        }
        events.push(Event { relatives: &fork.children, ..plain(fork.kind, &fork.parent, fork.trail) });
    }
    for Output { flowfile, trail, destination } in &work.outputs {
        let (relationship, connections) = match *destination {
            Destination::Relationship(index) => {
                (Some(wiring.node.relationships[index as usize].as_str()), wiring.routes[index as usize].len())
            }
            Destination::Back => (None, 1),
            Destination::Removed if trail.birth == Birth::Taken => (None, 0),
            Destination::Removed => continue,
        };
        let event = plain(EventKind::Create, flowfile, *trail);
        let first = events.len();
        let notes = std::iter::successors(trail.note, |index| work.notes[*index as usize].earlier);
        for note in notes.map(|index| &work.notes[index as usize]) {
            let relationship = relationship.filter(|_| note.kind == EventKind::Route);
            let detail = note.detail.as_deref();
            events.insert(first, Event { kind: note.kind, relatives: &note.relatives, relationship, detail, ..event });
        }
        let reported = |kinds: &[EventKind]| events[first..].iter().any(|event| kinds.contains(&event.kind));
        let is_dropped = connections == 0 && !reported(&[EventKind::Drop]);
        let is_silent =
            events.len() == first && !trail.routed && !trail.input.is_some_and(|input| is_parent[input as usize]);
        let implied = match (trail.birth, event.before) {
            (Birth::Created, _) if !reported(&[EventKind::Create, EventKind::Receive]) => Some(EventKind::Create),
            (_, Some(_)) if trail.content_changed && !reported(&[EventKind::ContentModified, EventKind::Fetch]) => {
                Some(EventKind::ContentModified)
            }
            (_, Some((before, _))) if is_silent && !before.attributes.is_same(&flowfile.attributes) => {
                Some(EventKind::AttributesModified)
            }
            _ => None,
        };
        if let Some(kind) = implied {
            events.insert(first, Event { kind, ..event });
        }
        if trail.routed {
            events.push(Event { kind: EventKind::Route, relationship, ..event });
        }
        if connections > 1 {
            let relatives = copies.split_off(..connections - 1).unwrap_or_default();
            events.push(Event { kind: EventKind::Clone, relatives, ..event });
        }
        if is_dropped {
            drops.push(Event { kind: EventKind::Drop, relationship, ..event });
        }
    }
    // A parent's end comes after the JOIN that names it.
    events.append(&mut drops);
    events
}
