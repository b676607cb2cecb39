//! A receiver's marks, as its processor's state.

use std::collections::BTreeMap;
use std::sync::Arc;

use weir_flow::Session;
use weir_streams::{Lanes, Mark};

/// The number is the format's version.
const PREFIX: &str = "mark.1.";

fn key(lane: usize, sender: u64) -> String {
    format!("{PREFIX}{lane}.{sender}")
}

pub fn raise(session: &mut Session, lane: usize, sender: u64, Mark(sequence, time): Mark, forgotten: &[u64]) {
    session.set_state(&key(lane, sender), [sequence.to_le_bytes(), time.to_le_bytes()].as_flattened());
    forgotten.iter().for_each(|sender| session.remove_state(&key(lane, *sender)));
}

/// Adds what this volume took to what the lanes' earlier owners did.
pub fn merge(lanes: &mut Lanes, state: &BTreeMap<String, Arc<[u8]>>) {
    for (key, value) in state {
        let read = || {
            let (lane, sender) = key.strip_prefix(PREFIX)?.split_once('.')?;
            let mark = Mark(u64::from_le_bytes(*value.first_chunk()?), i64::from_le_bytes(*value.last_chunk()?));
            Some((lane.parse::<usize>().ok()?, sender.parse().ok()?, mark))
        };
        if let Some((lane, sender, mark)) = read() {
            _ = lanes.get_mut(lane).map(|lane| lane.merge([(sender, mark)]));
        }
    }
}
