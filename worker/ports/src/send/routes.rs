//! Which lane each FlowFile takes.
//!
//! A FlowFile that is sent again must take the same lane, where its receiver knows it, even if the strategy has changed
//! meanwhile. So the choice is committed before anything is sent.

use serde::{Deserialize, Serialize};
use weir_flow::{Fault, Result, Session, Snapshot};
use weir_streams::{Balance, LANES};

/// The number is the format's version.
const KEY: &str = "routes.1";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Route {
    Lane(usize),
    /// The lane is the sequence plus this, so consecutive sequences take turns.
    Turns(u64),
    Partition(String),
}

/// Each route with the last sequence that takes it, for all that may still be queued.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Routes(Vec<(u64, Route)>);

impl Routes {
    /// Covers a batch. `oldest` is the lowest sequence that is still in the queue.
    pub fn extend(session: &mut Session, balance: &Balance, oldest: u64, batch: &[u64]) -> Result<Self> {
        let stored = session.state(KEY).map(|bytes| serde_json::from_slice(&bytes)).transpose();
        let mut routes: Self = stored.map_err(Fault::passing)?.unwrap_or_default();
        routes.cover(balance, oldest, batch);
        session.set_state(KEY, serde_json::to_vec(&routes).map_err(Fault::passing)?);
        Ok(routes)
    }

    fn cover(&mut self, balance: &Balance, oldest: u64, batch: &[u64]) {
        let new = &batch[batch.partition_point(|sequence| self.0.last().is_some_and(|last| *sequence <= last.0))..];
        let together = |before: &u64, after: &u64| *balance != Balance::RoundRobin || before + 1 == *after;
        for run in new.chunk_by(together) {
            let next_lane = self.0.last().and_then(|(through, route)| route.lane(*through)).map_or(0, |lane| lane + 1);
            let route = match balance {
                Balance::None => Route::Lane(next_lane % LANES),
                Balance::SingleNode => Route::Lane(0),
                Balance::RoundRobin => Route::Turns((next_lane as u64).wrapping_sub(run[0]) % LANES as u64),
                Balance::Partition(attribute) => Route::Partition(attribute.clone()),
            };
            self.0.push((run[run.len() - 1], route));
        }
        self.0.retain(|(through, _)| *through >= oldest);
    }

    pub fn lane(&self, sequence: u64, flowfile: &Snapshot) -> usize {
        match self.0.get(self.0.partition_point(|(through, _)| *through < sequence)) {
            Some((_, Route::Partition(attribute))) => {
                let checksum = crc32fast::hash(flowfile.attribute(attribute).unwrap_or_default().as_bytes());
                // A checksum is linear, and alone would put similar keys in few lanes.
                (checksum.wrapping_mul(0x9e37_79b9) >> 24) as usize / (256 / LANES)
            }
            other => other.and_then(|(_, route)| route.lane(sequence)).unwrap_or(0),
        }
    }
}

impl Route {
    fn lane(&self, sequence: u64) -> Option<usize> {
        match self {
            Self::Lane(lane) => Some(lane % LANES),
            Self::Turns(offset) => Some((sequence.wrapping_add(*offset) % LANES as u64) as usize),
            Self::Partition(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use weir_flow::{Attributes, Content, Id};

    use super::*;

    fn lane(routes: &Routes, sequence: u64) -> usize {
        let mut attributes = Attributes::default();
        attributes.put("key", (sequence % 7).to_string());
        let flowfile =
            Snapshot { id: Id::default(), entry_date: 0, lineage_start: 0, attributes, content: Content::Empty };
        routes.lane(sequence, &flowfile)
    }

    #[test]
    fn a_queued_flowfile_keeps_its_lane_through_restarts_and_changes_of_strategy() {
        let strategies = [Balance::None, Balance::RoundRobin, Balance::SingleNode, Balance::Partition("key".into())];
        let mut random = fastrand::Rng::with_seed(5);
        let (mut routes, mut lanes, mut oldest, mut next) = (Routes::default(), Vec::new(), 0, 0);
        for _ in 0..2000 {
            let last = next + random.u64(..20);
            routes.cover(&strategies[random.usize(..4)], oldest, &Vec::from_iter(next..=last));
            for sequence in next..=last {
                lanes.extend((sequence as usize == lanes.len()).then(|| lane(&routes, sequence)));
                assert_eq!(lane(&routes, sequence), lanes[sequence as usize]);
            }
            oldest = random.u64(oldest..=last + 1);
            next = if random.u8(..4) == 0 { oldest } else { last + 1 };
            assert!(routes.0.len() < 20);
        }
    }

    #[test]
    fn round_robin_takes_exact_turns_whatever_the_gaps_and_batches() {
        let (mut random, mut routes, mut sequence, mut turn) = (fastrand::Rng::with_seed(6), Routes::default(), 0, 0);
        for _ in 0..200 {
            let mut next = || {
                sequence += random.u64(1..4);
                sequence
            };
            let batch = Vec::from_iter((0..=turn % 7).map(|_| next()));
            routes.cover(&Balance::RoundRobin, batch[0], &batch);
            for sequence in batch {
                assert_eq!(lane(&routes, sequence), turn % LANES);
                turn += 1;
            }
        }
    }
}
