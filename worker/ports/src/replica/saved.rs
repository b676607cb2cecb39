//! Components' state as it is kept in the group's bucket, whatever its size.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};
use weir_engine::State;
use weir_flow::codec::{Decoder, Encoder, Malformed};
use weir_streams::{Bucket, Error, Result};

/// By component.
pub type States = BTreeMap<String, State>;

/// A lease is renewed together with its state, so only a small one is kept in the record itself.
const INLINE: usize = 8 << 10;

/// Part of a record. Its parts are written before the record, so whoever reads a record finds them whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Saved {
    #[default]
    Nothing,
    Inline(String),
    Parts {
        id: u64,
        count: usize,
        first_revision: u64,
    },
}

impl Saved {
    /// `record` is the key of the record that will hold the result.
    pub async fn write(bucket: &Bucket, record: &str, states: &States) -> Result<Self> {
        let mut run = Encoder::default();
        for (component, state) in states {
            for (key, value) in state {
                run.name(component);
                run.bytes(key.as_bytes());
                run.bytes(value);
            }
        }
        let bytes = run.as_bytes();
        if bytes.len() <= INLINE {
            return Ok(Self::Inline(BASE64_STANDARD.encode(bytes)));
        }
        let (id, mut revisions) = (crate::random(), Vec::new());
        for (index, part) in bytes.chunks(bucket.max_value().max(INLINE)).enumerate() {
            revisions.push(bucket.put(&format!("parts.{record}.{id}.{index}"), part.to_vec().into(), None).await?);
        }
        Ok(Self::Parts { id, count: revisions.len(), first_revision: revisions[0] })
    }

    /// Removes earlier parts, once the record has been written at this revision.
    pub async fn tidy(&self, bucket: &Bucket, record: &str, revision: u64) -> Result<()> {
        let last = if let Self::Parts { first_revision, .. } = self { first_revision - 1 } else { revision };
        bucket.remove(&format!("parts.{record}.>"), Some(last)).await
    }

    pub async fn read(&self, bucket: &Bucket, record: &str) -> Result<States> {
        let malformed = || Error::Invalid(format!("the state under {record} is malformed"));
        let mut bytes = Vec::new();
        match self {
            Self::Nothing => {}
            Self::Inline(text) => bytes = BASE64_STANDARD.decode(text).map_err(|_| malformed())?,
            Self::Parts { id, count, .. } => {
                for index in 0..*count {
                    let part = bucket.get(&format!("parts.{record}.{id}.{index}")).await?.value;
                    bytes.extend(Some(part).filter(|part| !part.is_empty()).ok_or(Error::Conflict)?);
                }
            }
        }
        decode(&bytes).map_err(|_| malformed())
    }
}

fn decode(bytes: &[u8]) -> Result<States, Malformed> {
    let (mut run, mut states) = (Decoder::new(bytes), States::new());
    while !run.is_empty() {
        states.entry(run.name()?.into()).or_default().insert(run.text()?.to_owned(), run.bytes()?.into());
    }
    Ok(states)
}
