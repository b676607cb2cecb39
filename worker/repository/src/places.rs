//! A set of places in a page.

use std::ops::Range;

use weir_flow::codec::{Decoder, Encoder, Malformed};

/// The most FlowFiles in a page.
pub const PAGE_PLACES: u32 = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Places([u64; PAGE_PLACES as usize / 64]);

impl Places {
    #[inline]
    pub fn contains(&self, place: u32) -> bool {
        self.0.get(place as usize / 64).is_some_and(|word| word >> (place % 64) & 1 == 1)
    }

    #[inline]
    pub fn insert(&mut self, place: u32) {
        self.0[place as usize / 64] |= 1 << (place % 64);
    }

    #[inline]
    pub fn remove(&mut self, place: u32) {
        self.0[place as usize / 64] &= !(1 << (place % 64));
    }

    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn iter(self) -> impl Iterator<Item = u32> {
        self.runs().flatten()
    }

    /// The unbroken runs of places, in order.
    pub fn runs(self) -> impl Iterator<Item = Range<u32>> {
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = self.next(end, 0);
            end = self.next(start, u64::MAX);
            (start < end).then_some(start..end)
        })
    }

    /// The first place from `from` on that is in the set, or with `invert` all ones, that is not.
    fn next(&self, from: u32, invert: u64) -> u32 {
        let words = self.0.iter().zip((0..).step_by(64)).skip(from as usize / 64);
        let mut masked = words.map(|(word, base)| (base, (word ^ invert) & u64::MAX << from.saturating_sub(base)));
        masked.find(|(_, word)| *word != 0).map_or(PAGE_PLACES, |(base, word)| base + word.trailing_zeros())
    }

    pub fn encode(self, encoder: &mut Encoder) {
        let mut end = 0;
        for run in self.runs() {
            encoder.number(run.len() as u64);
            encoder.number(u64::from(run.start - std::mem::replace(&mut end, run.end)));
        }
        encoder.number(0);
    }

    pub fn decode(decoder: &mut Decoder) -> Result<Self, Malformed> {
        let (mut places, mut end) = (Self::default(), 0u64);
        while let len @ 1.. = decoder.number()? {
            let start = end.saturating_add(decoder.number()?);
            end = Some(start.saturating_add(len)).filter(|end| *end <= PAGE_PLACES.into()).ok_or(Malformed)?;
            (start..end).for_each(|place| places.insert(place as u32));
        }
        Ok(places)
    }
}

impl FromIterator<u32> for Places {
    fn from_iter<T: IntoIterator<Item = u32>>(all: T) -> Self {
        let mut places = Self::default();
        all.into_iter().for_each(|place| places.insert(place));
        places
    }
}
