//! What Notify leaves for Wait. Its JSON is NiFi's, which flows read with FetchDistributedMapCache.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_flow::{Fault, Kind, Property, Result, Scope};

use crate::cache::Item;

pub const IDENTIFIER: Property = Property::new("Release Signal Identifier", Kind::Text, "The signal's key.")
    .aliases(&["release-signal-id"])
    .scope(Scope::Attributes)
    .required();

/// The stamps of earlier triggers that a signal keeps, for other tasks and replicas that have yet to commit.
const EARLIER_STAMPS: usize = 2048;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Signal {
    pub counts: BTreeMap<String, i64>,
    pub attributes: BTreeMap<String, String>,
    pub releasable_count: i64,
}

impl Signal {
    /// Also of a removed entry.
    pub fn of(item: &Item) -> Result<Self> {
        serde_json::from_slice(&item.value)
            .map_err(|error| Fault::Data(format!("the cache's entry is no signal: {error}")))
    }

    pub fn item(&self, old: Option<&Item>, stamps: Vec<u64>) -> Result<Item> {
        let earlier = old.map_or(&[][..], |old| &old.stamps[old.stamps.len().saturating_sub(EARLIER_STAMPS)..]);
        Ok(Item::new(serde_json::to_vec(self).map_err(Fault::data)?, [earlier, &stamps].concat()))
    }

    pub fn total(&self) -> i64 {
        self.counts.values().fold(0, |sum, count| sum.saturating_add(*count))
    }

    /// The empty name stands for all counters together.
    pub fn count(&self, counter: &str) -> i64 {
        if counter.is_empty() { self.total() } else { self.counts.get(counter).copied().unwrap_or(0) }
    }

    /// Spends the counter in multiples of `target`, each of which frees `each` FlowFiles. Gives how many of the
    /// candidates go.
    pub fn release(&mut self, counter: &str, target: i64, each: i64, candidates: usize) -> usize {
        if self.releasable_count < candidates as i64 {
            let count = self.count(counter);
            self.releasable_count = self.releasable_count.saturating_add((count / target).saturating_mul(each));
            let spent =
                self.counts.entry(if counter.is_empty() { "consumed" } else { counter }.to_owned()).or_default();
            *spent = spent.saturating_sub(count - count % target);
        }
        let released = self.releasable_count.clamp(0, candidates as i64);
        self.releasable_count -= released;
        released as usize
    }
}
