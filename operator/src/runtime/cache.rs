//! A watched copy of one kind of object.
//!
//! Unlike kube's store it merges one watch for each chosen namespace, and takes in the results of the operator's own
//! writes, so that a pass never acts on a state older than the previous pass left.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fmt::Debug,
    sync::Arc,
};

use futures::StreamExt;
use k8s_openapi::NamespaceResourceScope;
use kube::{
    Api, Client, Resource, ResourceExt,
    runtime::{
        WatchStreamExt,
        watcher::{self, Event},
    },
};
use parking_lot::RwLock;
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;

use super::Key;

/// A namespaced kind that can be watched.
pub trait Kind:
    Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + Debug + DeserializeOwned + Send + Sync + 'static
{
}

impl<K> Kind for K where
    K: Resource<DynamicType = (), Scope = NamespaceResourceScope>
        + Clone
        + Debug
        + DeserializeOwned
        + Send
        + Sync
        + 'static
{
}

pub struct Cache<K>(Arc<RwLock<State<K>>>);

struct State<K> {
    objects: BTreeMap<Key, Arc<K>>,
    /// The newest version that the watch has delivered in each namespace.
    delivered: HashMap<String, u64>,
}

impl<K> Default for Cache<K> {
    fn default() -> Self {
        Self(Arc::new(RwLock::new(State { objects: BTreeMap::new(), delivered: HashMap::new() })))
    }
}

impl<K: Kind> Cache<K> {
    pub fn get(&self, key: &Key) -> Option<Arc<K>> {
        self.0.read().objects.get(key).cloned()
    }

    pub fn filter(&self, wanted: impl Fn(&K) -> bool) -> Vec<Arc<K>> {
        self.0.read().objects.values().filter(|object| wanted(object)).cloned().collect()
    }

    /// The objects in `prefix`'s namespace whose names start with its name.
    pub fn starting_with(&self, prefix: &Key) -> Vec<Arc<K>> {
        let state = self.0.read();
        let matches = |key: &Key| key.namespace == prefix.namespace && key.name.starts_with(&prefix.name);
        state.objects.range(prefix..).take_while(|(key, _)| matches(key)).map(|(_, object)| object.clone()).collect()
    }

    /// Takes in the result of a write, unless the watch is already past it: the object may since have been deleted.
    pub fn put(&self, object: K) -> Arc<K> {
        let (key, object) = (Key::of(&object), slim(object));
        let mut state = self.0.write();
        if state.delivered.get(&key.namespace).is_none_or(|delivered| *delivered < version(&*object)) {
            state.objects.insert(key, object.clone());
        }
        object
    }

    /// Starts a watch that calls `changed` with the old and the new form of each object that changes. The receiver
    /// resolves once the first list is in.
    pub fn watch(
        &self,
        client: Client,
        scope: Option<&str>,
        config: watcher::Config,
        changed: impl Fn(&K) + Send + 'static,
    ) -> oneshot::Receiver<()> {
        let api: Api<K> = match scope {
            Some(namespace) => Api::namespaced(client, namespace),
            None => Api::all(client),
        };
        let (cache, scope) = (Self(self.0.clone()), scope.map(str::to_owned));
        let (listed, first_list) = oneshot::channel();
        tokio::spawn(async move {
            let mut listed = Some(listed);
            let mut missing = BTreeSet::new();
            let mut events = watcher::watcher(api, config.page_size(100)).default_backoff().boxed();
            while let Some(event) = events.next().await {
                let touched = match event {
                    Ok(Event::Init) => {
                        let in_scope = |key: &&Key| scope.as_ref().is_none_or(|scope| *scope == key.namespace);
                        missing = cache.0.read().objects.keys().filter(in_scope).cloned().collect();
                        Vec::new()
                    }
                    Ok(Event::Apply(object) | Event::InitApply(object)) => {
                        missing.remove(&Key::of(&object));
                        cache.deliver(object, true)
                    }
                    Ok(Event::Delete(object)) => cache.deliver(object, false),
                    Ok(Event::InitDone) => {
                        listed.take().map(|listed| listed.send(()));
                        let mut state = cache.0.write();
                        std::mem::take(&mut missing).iter().filter_map(|key| state.objects.remove(key)).collect()
                    }
                    Err(error) => {
                        tracing::warn!(kind = %K::kind(&()), %error, "the watch failed and will be retried");
                        Vec::new()
                    }
                };
                touched.iter().for_each(|object| changed(object));
            }
        });
        first_list
    }

    fn deliver(&self, object: K, exists: bool) -> Vec<Arc<K>> {
        let (key, object) = (Key::of(&object), slim(object));
        let mut state = self.0.write();
        let delivered = state.delivered.entry(key.namespace.clone()).or_default();
        *delivered = version(&*object).max(*delivered);
        if state.objects.get(&key).is_some_and(|held| version(&**held) > version(&*object)) {
            return Vec::new();
        }
        let old = if exists { state.objects.insert(key, object.clone()) } else { state.objects.remove(&key) };
        old.into_iter().chain([object]).collect()
    }
}

fn version(object: &impl Resource) -> u64 {
    object.meta().resource_version.as_ref().and_then(|version| version.parse().ok()).unwrap_or_default()
}

/// Drops what is large and unused. On a Secret, kubectl's annotation also holds the values.
fn slim<K: Resource>(mut object: K) -> Arc<K> {
    object.meta_mut().managed_fields = None;
    object.annotations_mut().remove("kubectl.kubernetes.io/last-applied-configuration");
    Arc::new(object)
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::ConfigMap;
    use serde_json::json;

    use super::*;

    fn at(version: u64) -> ConfigMap {
        let metadata = json!({"namespace": "n", "name": "a", "resourceVersion": version.to_string()});
        serde_json::from_value(json!({"metadata": metadata})).unwrap()
    }

    #[test]
    fn a_late_event_does_not_undo_a_write() {
        let cache = Cache::default();
        cache.put(at(10));
        cache.deliver(at(8), true);
        cache.deliver(at(9), false);
        assert_eq!(cache.get(&Key::new("n", "a")).map(|object| version(&*object)), Some(10));
    }

    #[test]
    fn a_late_write_does_not_bring_back_a_deleted_object() {
        let cache = Cache::default();
        cache.deliver(at(11), false);
        cache.put(at(10));
        assert!(cache.get(&Key::new("n", "a")).is_none());
    }
}
