//! Where one cache's entries are. Every call blocks.

use std::time::{Duration, Instant};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use tokio::runtime::Handle;
use weir_flow::{Fault, Result, Size};
use weir_streams::{Bucket, Entry, Error};

const RETRY: Duration = Duration::from_millis(100);
const CONCURRENT_READS: usize = 16;

pub trait Store: Send + Sync {
    /// An absent key has revision 0. Revisions rise with time.
    fn get(&self, key: &str) -> Result<Entry<Bytes>>;
    /// Gives the new revision, or nothing if the key is not known to have been written.
    fn put(&self, key: &str, value: Bytes, expected: u64) -> Result<Option<u64>>;
    /// Unless it was written after this revision.
    fn remove(&self, key: &str, revision: u64) -> Result<()>;
    /// Removes all but the entries written last.
    fn keep_latest(&self, count: u64) -> Result<()>;
    /// Visits every entry, if there are more than this many.
    fn scan(&self, more_than: u64, visit: &mut dyn FnMut(String, Entry<Bytes>)) -> Result<()>;
    /// Returns once all that was written is durable.
    fn flush(&self) -> Result<()>;
}

pub struct OnNats {
    pub bucket: Bucket,
    /// The first token of its keys.
    pub prefix: String,
    pub runtime: Handle,
    pub timeout: Duration,
}

impl OnNats {
    fn key(&self, key: &str) -> String {
        format!("{}.{key}", self.prefix)
    }

    fn patiently<T, F: Future<Output = Result<T, Error>>>(&self, request: impl Fn() -> F) -> Result<T> {
        let began = Instant::now();
        loop {
            match self.runtime.block_on(request()) {
                Err(Error::Unavailable(_) | Error::Missing) if began.elapsed() < self.timeout => {
                    std::thread::sleep(RETRY)
                }
                Err(Error::Full) => return Err(Fault::data("the cache's bucket is full: lower Maximum Cache Entries")),
                other => return Ok(other?),
            }
        }
    }
}

impl Store for OnNats {
    fn get(&self, key: &str) -> Result<Entry<Bytes>> {
        let key = self.key(key);
        self.patiently(|| self.bucket.get(&key))
    }

    fn put(&self, key: &str, value: Bytes, expected: u64) -> Result<Option<u64>> {
        let (key, size, limit) = (self.key(key), value.len() as u64, self.bucket.max_value() as u64);
        if size > limit {
            return Err(Fault::Data(format!(
                "the entry takes {size} bytes, and NATS allows {limit} ({})",
                Size(limit)
            )));
        }
        self.patiently(|| async {
            match self.bucket.put(&key, value.clone(), Some(expected)).await {
                Err(Error::Conflict) => Ok(None),
                other => other.map(Some),
            }
        })
    }

    fn remove(&self, key: &str, revision: u64) -> Result<()> {
        let key = self.key(key);
        self.patiently(|| self.bucket.remove(&key, Some(revision)))
    }

    fn keep_latest(&self, count: u64) -> Result<()> {
        let keys = self.key("*");
        self.patiently(|| self.bucket.keep_latest(&keys, count))
    }

    fn scan(&self, more_than: u64, visit: &mut dyn FnMut(String, Entry<Bytes>)) -> Result<()> {
        let pattern = self.key("*");
        let keys = self.patiently(|| self.bucket.keys(&pattern))?;
        if keys.len() as u64 <= more_than {
            return Ok(());
        }
        let entries =
            futures::stream::iter(keys).map(async |key| self.bucket.get(&key).await.map(|entry| (key, entry)));
        let visits = entries.buffer_unordered(CONCURRENT_READS).map_ok(|(mut key, entry)| {
            visit(key.split_off(self.prefix.len() + 1), entry);
        });
        Ok(self.runtime.block_on(visits.try_collect::<()>())?)
    }

    fn flush(&self) -> Result<()> {
        Ok(())
    }
}
