//! Where the pieces of a large FlowFile wait for their receiver.
//!
//! In a bucket each piece is an object of its own, because the parts of an unfinished multipart upload cannot be
//! listed, and so could not be collected.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use weir_bucket::object_store::path::Path;
use weir_bucket::object_store::{self, ObjectStore, ObjectStoreExt};
use weir_streams::{Error, Result};

use super::{Nats, Transport};
use crate::frame::{Carrier, Key, OVERHEAD};

/// A sender begins again when a piece, or the message that names the pieces, takes longer than this to store.
pub const PATIENCE: Duration = Duration::from_secs(10 * 60);
/// So pieces whose latest is this much older than every waiting message belong to none, even if clocks disagree.
const LEFTOVER: Duration = Duration::from_secs(60 * 60);
const OBJECT_BYTES: usize = 8 << 20;

#[derive(Clone)]
pub struct Depot {
    pub nats: Nats,
    /// Without one, the pieces are in the link's own stream.
    pub bucket: Option<Arc<dyn ObjectStore>>,
}

fn in_bucket(error: object_store::Error) -> Error {
    Error::Invalid(format!("the bucket failed: {error}"))
}

impl Depot {
    pub fn carrier(&self) -> Carrier {
        if self.bucket.is_some() { Carrier::Bucket } else { Carrier::Stream }
    }

    /// The depot that a message's pieces are in, which need not be the one that new pieces go to.
    pub fn of(&self, carrier: Carrier) -> Result<Self> {
        match (carrier, &self.bucket) {
            (Carrier::Bucket, None) => {
                Err(Error::Invalid("its content is in a bucket, and largeContent is not set".into()))
            }
            (Carrier::Bucket, _) => Ok(self.clone()),
            _ => Ok(Self { nats: self.nats.clone(), bucket: None }),
        }
    }

    pub fn piece_bytes(&self) -> usize {
        if self.bucket.is_some() { OBJECT_BYTES } else { self.nats.max_message() - OVERHEAD }
    }

    fn subject(&self, key: &str, offset: &str) -> String {
        format!("{}.piece.{key}.{offset}", self.nats.link.subject())
    }

    fn folder(&self, key: &str) -> Path {
        Path::from_iter([&self.nats.link.stream, key])
    }

    fn object(&self, key: Key, offset: u64) -> Path {
        Path::from_iter([self.nats.link.stream.clone(), key.to_string(), offset.to_string()])
    }

    pub async fn put(&self, key: Key, offset: u64, piece: Bytes) -> Result<()> {
        match &self.bucket {
            Some(bucket) => bucket.put(&self.object(key, offset), piece.into()).await.map(drop).map_err(in_bucket),
            None => {
                let subject = self.subject(&key.to_string(), &offset.to_string());
                self.nats.streams.publish(subject, None, piece).await.map(drop)
            }
        }
    }

    pub async fn get(&self, key: Key, offset: u64) -> Result<Bytes> {
        if let Some(bucket) = &self.bucket {
            let object = bucket.get(&self.object(key, offset)).await.map_err(in_bucket)?;
            return object.bytes().await.map_err(in_bucket);
        }
        let subject = self.subject(&key.to_string(), &offset.to_string());
        let piece = self.nats.streams.next(&self.nats.link.stream, &subject, 1).await?;
        piece.map(|piece| piece.payload).ok_or_else(|| Error::Invalid(format!("the stream has no {subject}")))
    }

    pub async fn discard(&self, key: &str) -> Result<()> {
        let Some(bucket) = &self.bucket else {
            return self.nats.streams.purge(&self.nats.link.stream, &self.subject(key, "*"), None).await;
        };
        let pieces = bucket.list(Some(&self.folder(key))).map_ok(|object| object.location).boxed();
        match bucket.delete_stream(pieces).try_collect::<Vec<_>>().await {
            Ok(_) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(in_bucket(error)),
        }
    }

    /// Discards what a sender began and never finished, because its FlowFile was dropped or its volume lost.
    pub async fn collect(&self, now: SystemTime) -> Result<()> {
        let oldest = self.nats.streams.stats(&self.nats.link).await?.oldest.map_or(now, |oldest| oldest.min(now));
        for (key, latest) in self.latest_pieces().await? {
            if latest + LEFTOVER < oldest {
                self.discard(&key).await?;
            }
        }
        Ok(())
    }

    /// When each FlowFile's latest piece was stored.
    async fn latest_pieces(&self) -> Result<HashMap<String, SystemTime>> {
        let (Nats { streams, link }, mut latest) = (&self.nats, HashMap::new());
        if let Some(bucket) = &self.bucket {
            let mut objects = bucket.list(Some(&Path::from(link.stream.as_str())));
            while let Some(object) = objects.try_next().await.map_err(in_bucket)? {
                let key = object.location.as_ref().rsplit('/').nth(1).unwrap_or_default();
                let time = latest.entry(key.to_owned()).or_insert(SystemTime::UNIX_EPOCH);
                *time = SystemTime::from(object.last_modified).max(*time);
            }
            return Ok(latest);
        }
        for first in streams.subjects(&link.stream, &self.subject("*", "0")).await? {
            let key = first.rsplit('.').nth(1).unwrap_or_default();
            let last = streams.last(&link.stream, &self.subject(key, "*")).await?;
            latest.extend(last.map(|(_, time)| (key.to_owned(), time)));
        }
        Ok(latest)
    }
}

#[cfg(test)]
mod tests {
    use weir_bucket::testing::Minio;
    use weir_streams::{GroupId, Link, testing};

    use super::*;

    #[tokio::test]
    async fn pieces_are_collected_once_no_message_can_name_them() {
        let (Some(server), Some(minio)) = (testing::Nats::start(1, ""), Minio::start()) else { return };
        let nats = Nats { streams: server.connect(None, None).await, link: Link::hand_off(&GroupId::new("n", "g")) };
        nats.streams.ensure_link(&nats.link).await.unwrap();
        for bucket in [None, Some(weir_bucket::open(&minio.bucket("large"), minio.credentials()).unwrap())] {
            let (depot, key) = (Depot { nats: nats.clone(), bucket }, Key { sender: 1, sequence: 2 });
            for offset in [0, 5] {
                depot.put(key, offset, "piece".into()).await.unwrap();
            }
            let later = SystemTime::now() + 2 * LEFTOVER;
            depot.collect(SystemTime::now() + 2 * PATIENCE).await.unwrap();
            let position = nats.append(0, 1, "message".into()).await.unwrap();
            depot.collect(later).await.unwrap();
            assert_eq!(depot.get(key, 5).await.unwrap(), "piece");

            nats.streams.remove(&nats.link.stream, position).await.unwrap();
            depot.collect(later).await.unwrap();
            assert!(depot.get(key, 0).await.is_err() && depot.get(key, 5).await.is_err());
        }
    }
}
