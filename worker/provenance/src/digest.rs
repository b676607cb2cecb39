//! What the index knows about one block: enough for a query to pass it by.

use std::ops::Range;

use weir_flow::codec::{Decoder, Encoder, Malformed};
use weir_flow::{EventKind, Id, SmolStr};

/// Identities this close together share a range.
const NEAR: u64 = 64;
/// Beyond this many, ranges are joined across wider and wider gaps.
const MAX_RANGES: usize = 128;

#[derive(Clone, Copy, Debug)]
struct IdRange {
    origin: u64,
    first: u64,
    last: u64,
}

#[derive(Debug)]
pub struct Digest {
    pub earliest: i64,
    pub latest: i64,
    kinds: u64,
    components: Vec<SmolStr>,
    ranges: Vec<IdRange>,
}

impl Default for Digest {
    fn default() -> Self {
        Self { earliest: i64::MAX, latest: i64::MIN, kinds: 0, components: Vec::new(), ranges: Vec::new() }
    }
}

impl Digest {
    pub fn add_session(&mut self, component: &str, time: i64) {
        (self.earliest, self.latest) = (self.earliest.min(time), self.latest.max(time));
        if let Err(place) = self.components.binary_search_by(|known| known.as_str().cmp(component)) {
            self.components.insert(place, component.into());
        }
    }

    #[inline]
    pub fn add_kind(&mut self, kind: EventKind) {
        self.kinds |= 1 << kind as u8;
    }

    #[inline]
    pub fn add_id(&mut self, id: Id) {
        let (origin, counter) = (id.origin(), id.counter());
        // Two, because parents and their children take turns.
        for range in self.ranges.iter_mut().rev().take(2) {
            if range.origin == origin && counter + NEAR >= range.first && counter <= range.last + NEAR {
                (range.first, range.last) = (range.first.min(counter), range.last.max(counter));
                return;
            }
        }
        self.ranges.push(IdRange { origin, first: counter, last: counter });
    }

    pub fn has_kind(&self, kind: EventKind) -> bool {
        self.kinds & 1 << kind as u8 != 0
    }

    pub fn has_component(&self, name: &str) -> bool {
        self.components.iter().any(|known| known == name)
    }

    /// `ids` must be sorted.
    pub fn may_name(&self, ids: &[Id]) -> bool {
        self.ranges.iter().any(|range| {
            let next = ids.get(ids.partition_point(|id| *id < Id::new(range.origin, range.first)));
            next.is_some_and(|id| *id <= Id::new(range.origin, range.last))
        })
    }

    /// The index entry of the block that lies at `bytes` in its segment.
    pub fn encode(mut self, bytes: Range<u64>) -> Encoder {
        self.join_ranges();
        let mut out = Encoder::default();
        out.number(bytes.start);
        out.number(bytes.end);
        out.signed(self.earliest);
        out.signed(self.latest.wrapping_sub(self.earliest));
        out.number(self.kinds);
        out.number(self.components.len() as u64);
        self.components.iter().for_each(|name| out.bytes(name.as_bytes()));
        for range in self.ranges {
            out.id(Id::new(range.origin, range.first));
            out.number(range.last - range.first);
        }
        out
    }

    pub fn decode(entry: &[u8]) -> Result<(Range<u64>, Self), Malformed> {
        let mut from = Decoder::new(entry);
        let (bytes, earliest) = (from.number()?..from.number()?, from.signed()?);
        let (latest, kinds) = (earliest.wrapping_add(from.signed()?), from.number()?);
        let components = (0..from.number()?).map(|_| from.text().map(SmolStr::new)).collect::<Result<_, _>>()?;
        let mut ranges = Vec::new();
        while !from.is_empty() {
            let id = from.id()?;
            let last = id.counter().checked_add(from.number()?).ok_or(Malformed)?;
            ranges.push(IdRange { origin: id.origin(), first: id.counter(), last });
        }
        Ok((bytes, Self { earliest, latest, kinds, components, ranges }))
    }

    fn join_ranges(&mut self) {
        self.ranges.sort_unstable_by_key(|range| (range.origin, range.first));
        for gap in std::iter::successors(Some(NEAR), |gap| gap.checked_mul(4)) {
            self.ranges.dedup_by(|next, kept| {
                let joins = next.origin == kept.origin && next.first <= kept.last + gap;
                if joins {
                    kept.last = kept.last.max(next.last);
                }
                joins
            });
            if self.ranges.len() <= MAX_RANGES {
                break;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattered_ids_are_all_found_in_a_small_entry() {
        let mut random = fastrand::Rng::with_seed(3);
        let ids: Vec<_> = (0..20_000).map(|_| Id::new(random.u64(1..4), random.u64(..1 << 40))).collect();
        let mut digest = Digest::default();
        ids.iter().for_each(|id| digest.add_id(*id));
        let entry = digest.encode(0..1);
        assert!(entry.as_bytes().len() < 16 * MAX_RANGES);
        let (_, digest) = Digest::decode(entry.as_bytes()).unwrap();
        assert!(ids.iter().all(|id| digest.may_name(&[*id])));
        assert!(!digest.may_name(&[Id::new(0, 5), Id::new(2, 1 << 41), Id::new(4, 5)]));
    }
}
