//! Tells when the flow's files or its Secrets have changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;
use tokio::time::timeout;

use super::Options;

/// Editors and `git checkout` write in several steps.
const QUIET: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_secs(1);

pub struct Watch {
    changed: Arc<Notify>,
    _watcher: Option<RecommendedWatcher>,
}

/// The changes that matter, by canonical paths.
#[derive(Default)]
struct Interest {
    files: BTreeSet<PathBuf>,
    manifest_folders: BTreeSet<PathBuf>,
    secrets: Option<PathBuf>,
}

impl Interest {
    fn new(options: &Options) -> Self {
        let mut interest = Self::default();
        for path in &options.flows.paths {
            if path.is_dir() {
                interest.manifest_folders.extend(path.canonicalize());
                let entries = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
                interest
                    .files
                    .extend(entries.filter(|it| weir_graph::is_manifest(it)).flat_map(|it| it.canonicalize()));
            } else if let (Ok(absolute), Some(name)) = (std::path::absolute(path), path.file_name()) {
                // The name is watched as well as the file behind it: it may be a link, and editors replace files.
                interest.files.extend(absolute.parent().and_then(|it| it.canonicalize().ok()).map(|it| it.join(name)));
                interest.files.extend(path.canonicalize());
            }
        }
        interest.secrets = options.secrets_dir.as_ref().and_then(|folder| folder.canonicalize().ok());
        interest
    }

    fn folders(&self) -> BTreeSet<PathBuf> {
        let parents = self.files.iter().filter_map(|file| file.parent().map(Path::to_owned));
        parents.chain(self.manifest_folders.iter().chain(&self.secrets).cloned()).collect()
    }

    fn covers(&self, path: &Path) -> bool {
        let folder = path.parent().unwrap_or(path);
        // The kubelet updates a mounted volume by replacing its link `..data`.
        path.ends_with("..data")
            || self.files.contains(path)
            || self.manifest_folders.contains(folder) && weir_graph::is_manifest(path)
            || self.secrets.as_deref() == Some(folder)
    }
}

impl Watch {
    /// A flow that cannot be watched still runs, and SIGHUP reloads it.
    pub fn new(options: &Options) -> Self {
        let (interest, changed) = (Interest::new(options), Arc::new(Notify::new()));
        let (folders, notify) = (interest.folders(), changed.clone());
        let on_event = move |event: notify::Result<Event>| {
            let matters = |event: Event| {
                event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(|path| interest.covers(path))
            };
            if event.is_ok_and(matters) {
                notify.notify_one();
            }
        };
        let warn = |cause: &notify::Error| tracing::warn!("changes to the flow may need a SIGHUP to be seen: {cause}");
        let mut watcher = notify::recommended_watcher(on_event).inspect_err(warn).ok();
        if let Some(watcher) = &mut watcher {
            folders.iter().for_each(|it| _ = watcher.watch(it, RecursiveMode::NonRecursive).inspect_err(warn));
        }
        Self { changed, _watcher: watcher }
    }

    /// Waits for a change, and then for the writing to pause.
    pub async fn changed(&self) {
        self.changed.notified().await;
        _ = timeout(LONGEST_WAIT, async { while timeout(QUIET, self.changed.notified()).await.is_ok() {} }).await;
    }
}
