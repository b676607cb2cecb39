//! A key-value bucket, laid out as NATS' own tools expect and used without consumers, which workers may not make.

use async_nats::HeaderMap;
use async_nats::header::NATS_EXPECTED_LAST_SUBJECT_SEQUENCE;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::{Error, Result, Streams};

const RECORD_VERSION: u8 = 1;

/// Any bytes, as one token of a key.
pub fn key_token(bytes: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(&Sha256::digest(bytes)[..18])
}

/// A key's value. An absent key has revision 0 and the default value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry<T> {
    pub revision: u64,
    pub value: T,
}

#[derive(Clone)]
pub struct Bucket {
    streams: Streams,
    name: String,
}

impl Streams {
    pub fn bucket(&self, name: String) -> Bucket {
        Bucket { streams: self.clone(), name }
    }
}

pub(crate) fn stream_of(bucket: &str) -> String {
    format!("KV_{bucket}")
}

pub(crate) fn subject_of(bucket: &str, key: &str) -> String {
    format!("$KV.{bucket}.{key}")
}

impl Bucket {
    pub async fn get(&self, key: &str) -> Result<Entry<Bytes>> {
        let found = self.streams.last(&stream_of(&self.name), &subject_of(&self.name, key)).await?;
        Ok(found.map(|(stored, _)| Entry { revision: stored.sequence, value: stored.payload }).unwrap_or_default())
    }

    /// Returns the new revision, or [`Error::Conflict`] if the key's revision is not the expected one.
    pub async fn put(&self, key: &str, value: Bytes, expected: Option<u64>) -> Result<u64> {
        let headers =
            expected.map(|revision| HeaderMap::from_iter([(NATS_EXPECTED_LAST_SUBJECT_SEQUENCE, revision.into())]));
        self.streams.publish(subject_of(&self.name, key), headers, value).await
    }

    /// Removes the keys that match, unless they were written after `revision`.
    pub async fn remove(&self, keys: &str, revision: Option<u64>) -> Result<()> {
        let before = revision.map(|revision| revision + 1);
        self.streams.purge(&stream_of(&self.name), &subject_of(&self.name, keys), before).await
    }

    /// Removes the keys that match, but for those written last.
    pub async fn keep_latest(&self, keys: &str, count: u64) -> Result<()> {
        self.streams.keep_latest(&stream_of(&self.name), &subject_of(&self.name, keys), count).await
    }

    /// The keys that match a pattern with NATS' wildcards.
    pub async fn keys(&self, pattern: &str) -> Result<Vec<String>> {
        let subjects = self.streams.subjects(&stream_of(&self.name), &subject_of(&self.name, pattern)).await?;
        let prefix = subject_of(&self.name, "");
        Ok(subjects.iter().filter_map(|subject| subject.strip_prefix(&prefix)).map(str::to_owned).collect())
    }

    /// Reads a record: JSON, as `[version, value]`.
    pub async fn read<T: DeserializeOwned + Default>(&self, key: &str) -> Result<Entry<T>> {
        let Entry { revision, value } = self.get(key).await?;
        if value.is_empty() {
            return Ok(Entry { revision, value: T::default() });
        }
        match serde_json::from_slice(&value) {
            Ok((RECORD_VERSION, value)) => Ok(Entry { revision, value }),
            _ => Err(Error::Invalid(format!("key {key} of {} is not in this version's format", self.name))),
        }
    }

    pub async fn write<T: Serialize>(&self, key: &str, value: &T, expected: Option<u64>) -> Result<u64> {
        self.put(key, serde_json::to_vec(&(RECORD_VERSION, value)).map_err(Error::invalid)?.into(), expected).await
    }

    /// The largest value, in bytes.
    pub fn max_value(&self) -> usize {
        self.streams.client().max_payload().saturating_sub(1 << 10)
    }
}
