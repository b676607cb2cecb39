//! Messages for the log and the status, with secrets blanked out.

use std::collections::{BTreeMap, VecDeque};

use parking_lot::{Mutex, RwLock};
use weir_flow::plan::Secrets;
use weir_flow::status::Bulletin;
use weir_flow::{Level, now_millis};

/// For each component, so that a noisy one does not hide the others.
const KEPT: usize = 5;
const MAX_LENGTH: usize = 2000;
/// The component that the repository's messages name.
pub(crate) const REPOSITORY: &str = "repository";

pub(crate) struct Bulletins {
    group: String,
    pub secrets: RwLock<Secrets>,
    latest: Mutex<BTreeMap<String, VecDeque<Bulletin>>>,
}

impl Bulletins {
    pub fn new(group: &str) -> Self {
        Self { group: group.to_owned(), secrets: RwLock::default(), latest: Mutex::default() }
    }

    pub fn post(&self, component: &str, level: Level, threshold: Level, message: &str) {
        let (group, mut message) = (&self.group, self.secrets.read().redact(message));
        match level {
            Level::Debug => tracing::debug!(group, component, "{message}"),
            Level::Info => tracing::info!(group, component, "{message}"),
            Level::Warn => tracing::warn!(group, component, "{message}"),
            Level::Error | Level::None => tracing::error!(group, component, "{message}"),
        }
        if level >= threshold {
            message.truncate(message.floor_char_boundary(MAX_LENGTH));
            let mut latest = self.latest.lock();
            let kept = latest.entry(component.to_owned()).or_default();
            kept.push_back(Bulletin { time: now_millis(), level, component: component.to_owned(), message });
            kept.drain(..kept.len().saturating_sub(KEPT));
        }
    }

    pub fn alert(&self, component: &str, level: Level, message: &str) {
        self.post(component, level, Level::Debug, message);
    }

    pub fn latest(&self) -> Vec<Bulletin> {
        let mut all: Vec<_> = self.latest.lock().values().flatten().cloned().collect();
        all.sort_by_key(|bulletin| bulletin.time);
        all
    }
}
