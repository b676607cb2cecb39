//! Copies one repository's sealed segments and released claims to the bucket. The flow never waits for it.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use weir_bucket::object_store::{self, MultipartUpload, ObjectStoreExt};
use weir_provenance::{EVENTS, INDEX, Store, file_name};
use weir_repository::{Exports, claim_file_name};

use crate::{Archive, CONTENT, shelf};

/// One part is in memory at a time. S3 takes 10,000 of at least 5 MiB.
const PART: u64 = 5 << 20;
const MAX_PARTS: u64 = 10_000;
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LAST_RETRY: Duration = Duration::from_secs(60);
/// A shutdown waits for the bucket until nothing has moved for this long.
const PATIENCE: Duration = Duration::from_secs(15);

/// Stops when it is dropped.
pub struct Uploader {
    work: Arc<Work>,
    task: JoinHandle<()>,
}

struct Work {
    group: String,
    place: Archive,
    store: Arc<Store>,
    exports: Exports,
    wake: Arc<Notify>,
    finishing: AtomicBool,
    /// Rises with every answer from the bucket.
    progress: AtomicU64,
}

impl Uploader {
    pub fn start(archive: &Archive, group: &str, store: Arc<Store>, exports: Exports) -> Self {
        let wake = Arc::new(Notify::new());
        let [on_seal, on_release] = [wake.clone(), wake.clone()].map(|wake| Box::new(move || wake.notify_one()));
        store.on_seal(Some(on_seal));
        exports.watch(Some(on_release));
        let place = archive.within(group).within(&store.volume().to_string());
        let (finishing, progress) = Default::default();
        let work = Arc::new(Work { group: group.to_owned(), place, store, exports, wake, finishing, progress });
        Self { task: archive.runtime.spawn(work.clone().run()), work }
    }

    /// Copies all that is left. Call it after the engine has shut down, and outside the runtime's own threads.
    pub fn finish(mut self) {
        let work = self.work.clone();
        work.store.seal();
        work.finishing.store(true, Relaxed);
        work.wake.notify_one();
        work.place.runtime.block_on(async {
            let mut seen = work.progress.load(Relaxed);
            while tokio::time::timeout(PATIENCE, &mut self.task).await.is_err() {
                if std::mem::replace(&mut seen, work.progress.load(Relaxed)) == seen {
                    return work.warn("the bucket does not answer");
                }
            }
        });
    }
}

impl Drop for Uploader {
    fn drop(&mut self) {
        self.task.abort();
        self.work.store.on_seal(None);
        self.work.exports.watch(None);
    }
}

impl Work {
    async fn run(self: Arc<Self>) {
        let (mut newest, mut delay) = (None, FIRST_RETRY);
        loop {
            let is_last = self.finishing.load(Relaxed);
            let outcome = self.catch_up(&mut newest).await.inspect_err(|error| self.warn(error));
            if is_last {
                return;
            } else if outcome.is_ok() {
                delay = FIRST_RETRY;
                self.wake.notified().await;
            } else {
                let finishing = async {
                    while !self.finishing.load(Relaxed) {
                        self.wake.notified().await;
                    }
                };
                _ = tokio::time::timeout(delay, finishing).await;
                delay = (2 * delay).min(LAST_RETRY);
            }
        }
    }

    fn warn(&self, cause: impl std::fmt::Display) {
        tracing::warn!(group = self.group, "history cannot be copied to the archive: {cause}");
    }

    /// `newest` is the last segment that the bucket has. Segments and claims take turns, so that neither starves.
    async fn catch_up(&self, newest: &mut Option<u64>) -> io::Result<()> {
        let newest = match newest {
            Some(known) => known,
            None => newest.insert(shelf::list(&self.place).await?.last().map_or(0, |segment| segment.number)),
        };
        loop {
            let store = self.store.clone();
            let sealed = tokio::task::spawn_blocking(move || store.sealed()).await?;
            let segment = sealed.into_iter().map(|segment| segment.number).find(|number| number > newest);
            if let Some(number) = segment {
                // Events go last, because they are what makes a segment known.
                for name in [INDEX, EVENTS].map(|extension| file_name(number, extension)) {
                    self.copy(&self.store.folder().join(&name), self.place.path(&name)).await?;
                }
                *newest = number;
            }
            match self.exports.next() {
                Some((id, file)) => self.copy_claim(id, &file).await?,
                None if segment.is_none() => return Ok(()),
                None => {}
            }
        }
    }

    async fn copy_claim(&self, id: u64, file: &Path) -> io::Result<()> {
        let path = self.place.within(CONTENT).path(&claim_file_name(id));
        match self.place.bucket.head(&path).await {
            Ok(_) => _ = self.progress.fetch_add(1, Relaxed),
            Err(object_store::Error::NotFound { .. }) => self.copy(file, path).await?,
            Err(error) => return Err(error.into()),
        }
        let exports = self.exports.clone();
        Ok(tokio::task::spawn_blocking(move || exports.done(id)).await?)
    }

    /// A file that retention has removed meanwhile is passed over.
    async fn copy(&self, file: &Path, to: object_store::path::Path) -> io::Result<()> {
        let mut file = match tokio::fs::File::open(file).await {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            file => file?,
        };
        let len = file.metadata().await?.len();
        if len <= PART {
            self.place.bucket.put(&to, self.read_part(&mut file, len).await?.into()).await?;
            return Ok(());
        }
        let mut upload = self.place.bucket.put_multipart(&to).await?;
        let sent = self.send_parts(&mut file, len, &mut *upload).await;
        if sent.is_err() {
            _ = upload.abort().await;
        }
        sent
    }

    async fn send_parts(
        &self,
        file: &mut tokio::fs::File,
        len: u64,
        upload: &mut dyn MultipartUpload,
    ) -> io::Result<()> {
        let part = PART.max(len.div_ceil(MAX_PARTS));
        for start in (0..len).step_by(part as usize) {
            upload.put_part(self.read_part(file, part.min(len - start)).await?.into()).await?;
        }
        Ok(upload.complete().await.map(drop)?)
    }

    async fn read_part(&self, file: &mut tokio::fs::File, len: u64) -> io::Result<Vec<u8>> {
        self.progress.fetch_add(1, Relaxed);
        let mut part = vec![0; len as usize];
        file.read_exact(&mut part).await?;
        Ok(part)
    }
}
