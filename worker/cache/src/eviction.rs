//! Keeping a cache to its number of entries.
//!
//! Uses are counted in the worker's memory, because storing them would make every read a write.

use std::collections::HashMap;

use weir_flow::{Result, now_millis};

use crate::cache::Item;
use crate::store::Store;

/// Ranking needs every key in memory. A larger cache loses its oldest entries, whatever its strategy.
const MAX_RANKED: u64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    LeastFrequentlyUsed,
    LeastRecentlyUsed,
    FirstInFirstOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub entries: u64,
    pub strategy: Strategy,
    pub value_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { entries: 1_000_000, strategy: Strategy::FirstInFirstOut, value_bytes: u64::MAX }
    }
}

impl Limits {
    fn ranks(self) -> bool {
        self.strategy != Strategy::FirstInFirstOut && self.entries <= MAX_RANKED
    }
}

#[derive(Clone, Copy, Default)]
struct Use {
    hits: u64,
    time: i64,
    /// Orders the uses of one millisecond.
    tick: u64,
}

#[derive(Default)]
pub struct Evictor {
    uses: HashMap<String, Use>,
    ticks: u64,
    /// New entries until the cache is next measured. It is measured at the first, in case workers are short-lived.
    allowance: u64,
}

impl Evictor {
    pub fn touch(&mut self, limits: Limits, key: &str, hits: u64) {
        if limits.ranks() {
            // Only entries that other workers evicted can make it this large.
            if self.uses.len() as u64 > 4 * limits.entries + 64 {
                self.uses.clear();
            }
            self.ticks += 1;
            let known = self.uses.entry(key.to_owned()).or_default();
            *known = Use { hits: known.hits + hits, time: now_millis(), tick: self.ticks };
        }
    }

    /// Comes before a new entry. A cache may grow by an eighth between two looks, which spreads their cost.
    pub fn make_room(&mut self, limits: Limits, store: &dyn Store) -> Result<()> {
        if let Some(left) = self.allowance.checked_sub(1) {
            self.allowance = left;
            return Ok(());
        }
        let keep = limits.entries - 1;
        if limits.ranks() || keep == 0 {
            let mut ranked = Vec::new();
            store.scan(keep, &mut |key, entry| {
                let used = self.uses.get(&key).copied().unwrap_or_default();
                let hits = if limits.strategy == Strategy::LeastFrequentlyUsed { used.hits } else { 0 };
                let item = Item::decode(&entry.value).unwrap_or_default();
                ranked.push(((!item.removed, hits, used.time.max(item.written), used.tick, entry.revision), key));
            })?;
            ranked.sort_unstable();
            ranked.truncate(ranked.len().saturating_sub(keep as usize));
            for ((.., revision), key) in ranked {
                store.remove(&key, revision)?;
                self.uses.remove(&key);
            }
        } else {
            store.keep_latest(keep)?;
        }
        self.allowance = limits.entries / 8;
        Ok(())
    }
}
