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
    Spread,
    Partition(String),
}

/// Each route with the last sequence that takes it, for all that may still be queued.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Routes(Vec<(u64, Route)>);

impl Routes {
    /// Covers a batch. `oldest` is the lowest sequence that is still in the queue.
    pub fn extend(session: &mut Session, balance: &Balance, oldest: u64, last: u64) -> Result<Self> {
        let stored = session.state(KEY).map(|bytes| serde_json::from_slice(&bytes)).transpose();
        let mut routes: Self = stored.map_err(Fault::passing)?.unwrap_or_default();
        routes.cover(balance, oldest, last);
        session.set_state(KEY, serde_json::to_vec(&routes).map_err(Fault::passing)?);
        Ok(routes)
    }

    fn cover(&mut self, balance: &Balance, oldest: u64, last: u64) {
        let route = match (balance, self.0.last()) {
            (_, Some((covered, _))) if *covered >= last => return,
            (Balance::None, Some((_, Route::Lane(lane)))) => Route::Lane((lane + 1) % LANES),
            (Balance::None | Balance::SingleNode, _) => Route::Lane(0),
            (Balance::RoundRobin, _) => Route::Spread,
            (Balance::Partition(attribute), _) => Route::Partition(attribute.clone()),
        };
        self.0.retain(|(through, _)| *through >= oldest);
        self.0.push((last, route));
    }

    pub fn lane(&self, sequence: u64, flowfile: &Snapshot) -> usize {
        // Multiplying by the golden ratio spreads numbers evenly even when they rise in strides.
        let spread = |number: u64| (number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize * LANES >> 32;
        match self.0.iter().find(|(through, _)| *through >= sequence).map(|(_, route)| route) {
            None => 0,
            Some(Route::Lane(lane)) => lane % LANES,
            Some(Route::Spread) => spread(sequence),
            Some(Route::Partition(attribute)) => {
                spread(crc32fast::hash(flowfile.attribute(attribute).unwrap_or_default().as_bytes()).into())
            }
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
            routes.cover(&strategies[random.usize(..4)], oldest, last);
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
    fn round_robin_is_even_whatever_the_stride() {
        let routes = Routes(vec![(u64::MAX, Route::Spread)]);
        for stride in 1..=32 {
            let on_first_replica = (0..400).filter(|n| lane(&routes, n * stride).is_multiple_of(4)).count();
            assert!((85..=115).contains(&on_first_replica), "{stride}: {on_first_replica}");
        }
    }
}
