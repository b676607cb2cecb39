//! A running group's past: its provenance, the bucket that keeps a copy, and replay.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::Arc;

use anyhow::Context;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use weir_archive::{Archive, Uploader};
use weir_bucket::object_store::ObjectStore;
use weir_crds::{Bucket, ProcessGroup};
use weir_engine::Engine;
use weir_flow::plan::Plan;
use weir_flow::{Id, Snapshot};
use weir_provenance::{History, Store};

use super::secrets::Secrets;

/// The bucket of `spec.repositories.archive`.
pub struct Destination {
    /// The uploader starts again when these change.
    settings: (Bucket, BTreeMap<String, String>, Option<String>),
    bucket: Arc<dyn ObjectStore>,
}

impl Destination {
    /// For each group that has one, by name. The settings are checked, and nothing is sent.
    pub fn all(groups: &[(ProcessGroup, Plan)], secrets: &Secrets) -> anyhow::Result<BTreeMap<String, Self>> {
        let named = |(group, plan): &(ProcessGroup, Plan)| {
            let opened = Self::of(group, secrets)?.with_context(|| format!("repositories.archive of '{}'", plan.name));
            Some(opened.map(|destination| (plan.name.clone(), destination)))
        };
        groups.iter().filter_map(named).collect()
    }

    fn of(group: &ProcessGroup, secrets: &Secrets) -> Option<Result<Self, weir_bucket::Error>> {
        let (written, namespace) = (group.spec.repositories.archive.clone()?, group.metadata.namespace.clone());
        let credentials = written.credentials_secret.as_ref().map(|name| secrets.whole(namespace.as_deref(), name));
        let credentials = credentials.unwrap_or_default();
        let bucket = weir_bucket::open(&written, credentials.clone());
        Some(bucket.map(|bucket| Self { settings: (written, credentials, namespace), bucket }))
    }
}

pub struct Past {
    group: String,
    pub store: Arc<Store>,
    engine: Engine,
    archiving: Mutex<Option<(Destination, Archive, Uploader)>>,
}

impl Past {
    pub fn new(group: &str, store: Arc<Store>, engine: Engine) -> Self {
        Self { group: group.to_owned(), store, engine, archiving: Mutex::default() }
    }

    pub fn archive_to(&self, destination: Option<Destination>, runtime: &Handle) {
        let mut archiving = self.archiving.lock();
        if archiving.as_ref().map(|(known, ..)| &known.settings) == destination.as_ref().map(|new| &new.settings) {
            return;
        }
        // The old uploader takes its hooks away as it goes.
        *archiving = None;
        *archiving = destination.map(|destination| {
            let archive = Archive::new(destination.bucket.clone(), destination.settings.2.as_deref(), runtime.clone());
            let uploader = Uploader::start(&archive, &self.group, self.store.clone(), self.engine.exports());
            (destination, archive, uploader)
        });
    }

    /// Call it after the engine has shut down.
    pub fn close(&self) {
        self.store.close();
        let archiving = self.archiving.lock().take();
        archiving.into_iter().for_each(|(.., uploader)| uploader.finish());
    }
}

impl weir_console::Provenance for Past {
    fn history(&self) -> History {
        self.store.history(&self.group).with_claims(self.engine.content())
    }

    fn archived(&self) -> Option<io::Result<Vec<History>>> {
        let archive = self.archiving.lock().as_ref()?.1.clone();
        Some(archive.histories(&self.group))
    }

    fn replay(&self, queue: &str, original: &Snapshot, copy: Option<Box<dyn Read + Send>>) -> weir_flow::Result<Id> {
        let Some(mut copy) = copy else { return self.engine.replay(queue, original) };
        let mut writer = self.engine.content().writer();
        io::copy(&mut copy, &mut writer)?;
        let new = writer.finish()?;
        self.engine.replay(queue, &Snapshot { content: new.content.clone(), ..original.clone() })
    }
}
