//! Runs one task for each object, so that a slow or stuck object delays no other.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::{Duration, Instant},
};

use futures::FutureExt;
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, Semaphore},
    task::JoinSet,
};
use tracing::Instrument;

use super::Key;
use crate::context::Context;

/// Bounds the load on the API server when everything changes at once.
const CONCURRENT_PASSES: usize = 32;
const PASS_TIMEOUT: Duration = Duration::from_secs(60);
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LAST_RETRY: Duration = Duration::from_secs(30);

/// What one object's task remembers between passes. Losing it costs time, never correctness.
pub trait Reconciler: Default + Send + 'static {
    const KIND: &str;

    /// Moves the object toward its spec. Returns when to look again, or `None` once the object is gone.
    fn pass(&mut self, cx: &Arc<Context>, key: &Key) -> impl Future<Output = anyhow::Result<Option<Duration>>> + Send;
}

/// The objects that need a pass.
#[derive(Default)]
pub struct Queue {
    pending: Mutex<BTreeSet<Key>>,
    filled: Notify,
}

impl Queue {
    pub fn wake(&self, key: Key) {
        self.pending.lock().insert(key);
        self.filled.notify_one();
    }

    /// Returns only if a task panics.
    pub async fn run<R: Reconciler>(&self, cx: &Arc<Context>) -> anyhow::Result<()> {
        let permits = Arc::new(Semaphore::new(CONCURRENT_PASSES));
        let mut bells: HashMap<Key, Arc<Notify>> = HashMap::new();
        let mut tasks = JoinSet::new();
        loop {
            for key in std::mem::take(&mut *self.pending.lock()) {
                bells.entry(key).and_modify(|bell| bell.notify_one()).or_insert_with_key(|key| {
                    let bell = Arc::new(Notify::new());
                    tasks.spawn(tend::<R>(cx.clone(), key.clone(), bell.clone(), permits.clone()));
                    bell
                });
            }
            tokio::select! {
                () = self.filled.notified() => {}
                Some(ended) = tasks.join_next() => {
                    let key = ended?;
                    // The object may have been created again while its task was ending.
                    if bells.remove(&key).is_some_and(|bell| bell.notified().now_or_never().is_some()) {
                        self.wake(key);
                    }
                }
            }
        }
    }
}

async fn tend<R: Reconciler>(cx: Arc<Context>, key: Key, bell: Arc<Notify>, permits: Arc<Semaphore>) -> Key {
    let mut reconciler = R::default();
    let mut retry = FIRST_RETRY;
    loop {
        let permit = permits.acquire().await;
        let started = Instant::now();
        let span = tracing::info_span!("reconcile", kind = R::KIND, object = %key);
        // Boxed, so that a sleeping task does not hold the memory of a pass.
        let pass = tokio::time::timeout(PASS_TIMEOUT, Box::pin(reconciler.pass(&cx, &key).instrument(span)));
        let outcome = pass.await.unwrap_or_else(|elapsed| Err(elapsed.into()));
        drop(permit);
        cx.metrics.passed(R::KIND, outcome.is_ok(), started.elapsed());
        let pause = match outcome {
            Ok(None) => return key,
            Ok(Some(pause)) => {
                retry = FIRST_RETRY;
                pause
            }
            Err(error) => {
                tracing::warn!(kind = R::KIND, object = %key, error = format!("{error:#}"), "the pass failed");
                retry = LAST_RETRY.min(retry * 2);
                retry
            }
        };
        let _ = tokio::time::timeout(pause, bell.notified()).await;
    }
}
