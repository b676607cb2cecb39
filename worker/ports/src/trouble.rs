//! Trying again until it works, and saying so when that takes a while.

use std::fmt::Display;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::JoinHandle;
use weir_flow::status::Bulletin;
use weir_flow::{Level, now_millis};

/// An election or a restart of NATS is over sooner, and is nobody's concern.
const GRACE: Duration = Duration::from_secs(5);
/// A complaint is not repeated sooner.
const REPEAT_MILLIS: i64 = 60_000;
const KEPT: usize = 10;

/// Waits that double.
pub struct Backoff {
    next: Duration,
    longest: Duration,
    since: Instant,
}

impl Backoff {
    pub fn up_to(longest: Duration) -> Self {
        Self { next: Duration::from_millis(2), longest, since: Instant::now() }
    }

    pub async fn wait(&mut self) {
        let delay = self.next;
        self.next = (2 * delay).min(self.longest);
        tokio::time::sleep(delay).await;
    }

    pub fn waited(&self) -> Duration {
        self.since.elapsed()
    }
}

/// Bulletins from tasks that run outside any session.
#[derive(Clone, Default)]
pub struct Trouble {
    component: String,
    latest: Arc<Mutex<Vec<Bulletin>>>,
}

impl Trouble {
    pub fn of(&self, component: &str) -> Self {
        Self { component: component.to_owned(), latest: self.latest.clone() }
    }

    pub fn bulletins(&self) -> Vec<Bulletin> {
        self.latest.lock().clone()
    }

    pub fn report(&self, message: String) {
        let (mut latest, time, component) = (self.latest.lock(), now_millis(), self.component.clone());
        if latest
            .iter()
            .any(|old| old.component == component && old.message == message && time - old.time < REPEAT_MILLIS)
        {
            return;
        }
        tracing::warn!(component, "{message}");
        if latest.len() == KEPT {
            latest.remove(0);
        }
        latest.push(Bulletin { time, level: Level::Warn, component, message });
    }

    /// `what` completes "cannot ...".
    pub async fn persist<T, E: Display, F: Future<Output = Result<T, E>>>(
        &self,
        what: &str,
        mut attempt: impl FnMut() -> F,
    ) -> T {
        let mut backoff = Backoff::up_to(Duration::from_secs(1));
        loop {
            match attempt().await {
                Ok(value) => return value,
                Err(error) => self.failed(what, &error, &backoff),
            }
            backoff.wait().await;
        }
    }

    pub fn failed(&self, what: &str, error: &impl Display, backoff: &Backoff) {
        tracing::debug!(component = self.component, "cannot {what}: {error}");
        if backoff.waited() > GRACE {
            self.report(format!("cannot {what}, and keeps trying: {error}"));
        }
    }
}

/// A task that ends with its owner.
pub struct Task(pub JoinHandle<()>);

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Runs a read or a write of content away from the threads that serve sockets.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> weir_flow::Result<T> + Send + 'static,
) -> weir_flow::Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(weir_flow::Fault::passing)?
}
