//! The record of one commit: what changed since the one before, or everything at the start of a segment.

use std::collections::BTreeMap;
use std::sync::Arc;

use weir_flow::codec::{Decoder, Encoder, Malformed};

use crate::page::Summary;

/// One component's state.
pub type State = BTreeMap<String, Arc<[u8]>>;

/// Component, key and value; no value removes the key.
type StateEntry = (String, String, Option<Arc<[u8]>>);

/// The numbers that must never be used twice.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counters {
    pub page: u64,
    pub sequence: u64,
    pub claim: u64,
}

#[derive(Default)]
pub(crate) struct Record {
    pub counters: Counters,
    pub pages: Vec<(u64, Summary)>,
    pub ended_pages: Vec<u64>,
    pub state: Vec<StateEntry>,
}

impl Record {
    pub fn is_empty(&self) -> bool {
        self.pages.is_empty() && self.ended_pages.is_empty() && self.state.is_empty()
    }

    pub fn encode(&self, encoder: &mut Encoder) {
        encoder.clear();
        let Counters { page, sequence, claim } = self.counters;
        let lengths = [self.ended_pages.len(), self.pages.len(), self.state.len()].map(|len| len as u64);
        [page, sequence, claim].iter().chain(&lengths).chain(&self.ended_pages).for_each(|n| encoder.number(*n));
        for (id, summary) in &self.pages {
            encoder.number(*id);
            summary.encode(encoder);
        }
        for (component, key, value) in &self.state {
            encoder.name(component);
            encoder.bytes(key.as_bytes());
            encoder.number(value.is_some().into());
            value.iter().for_each(|value| encoder.bytes(value));
        }
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Malformed> {
        let decoder = &mut Decoder::new(bytes);
        let counters = Counters { page: decoder.number()?, sequence: decoder.number()?, claim: decoder.number()? };
        let (ended, pages, state) = (decoder.number()?, decoder.number()?, decoder.number()?);
        let entry = |decoder: &mut Decoder| {
            let (component, key) = (decoder.name()?.into(), decoder.text()?.into());
            Ok((component, key, (decoder.number()? == 1).then(|| decoder.bytes()).transpose()?.map(Arc::from)))
        };
        Ok(Self {
            counters,
            ended_pages: (0..ended).map(|_| decoder.number()).collect::<Result<_, _>>()?,
            pages: (0..pages).map(|_| Ok((decoder.number()?, Summary::decode(decoder)?))).collect::<Result<_, _>>()?,
            state: (0..state).map(|_| entry(decoder)).collect::<Result<_, _>>()?,
        })
    }
}

/// The sum of a segment's records.
#[derive(Default)]
pub(crate) struct Recovered {
    pub counters: Counters,
    pub pages: BTreeMap<u64, Summary>,
    pub state: BTreeMap<String, State>,
}

impl Recovered {
    pub fn apply(&mut self, record: Record) {
        self.counters = record.counters;
        self.pages.extend(record.pages);
        record.ended_pages.iter().for_each(|id| _ = self.pages.remove(id));
        for (component, key, value) in record.state {
            set_state(&mut self.state, component, key, value);
        }
    }
}

pub(crate) fn set_state(all: &mut BTreeMap<String, State>, component: String, key: String, value: Option<Arc<[u8]>>) {
    let state = all.entry(component).or_default();
    match value {
        Some(value) => state.insert(key, value),
        None => state.remove(&key),
    };
}
