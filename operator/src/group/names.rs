//! The names, labels and annotations of what a ProcessGroup becomes.

use std::sync::Arc;

use kube::{Resource, ResourceExt};
use serde_json::{Value, json};

use crate::runtime::{
    Key, MANAGER,
    cache::{Cache, Kind},
    digest,
};

/// On everything that belongs to a group.
pub const GROUP_LABEL: &str = "weir.dev/group";
/// On a listener's Service.
pub const LISTENER_LABEL: &str = "weir.dev/listener";
/// On a claim: its data is given up.
pub const ABANDON: &str = "weir.dev/abandon";

pub const FLOW_KEY: &str = "flow.yaml";
pub const TOKEN_KEY: &str = "token";
pub const NATS_CREDS_KEY: &str = "nats.creds";
pub const NATS_CA_KEY: &str = "nats-ca.crt";
/// The volume that holds the queues. Content and provenance may have others.
pub const DATA: &str = "data";
pub const CONTENT: &str = "content";
pub const PROVENANCE: &str = "provenance";
pub const VOLUMES: [&str; 3] = [DATA, CONTENT, PROVENANCE];

/// The StatefulSet, its headless Service, the NetworkPolicy, the disruption budget and the workers' own Secret.
pub fn worker(group: &Key) -> Key {
    group.sibling(format!("{}-worker", group.name))
}

pub fn flow(group: &Key) -> Key {
    group.sibling(format!("{}-flow", group.name))
}

/// The copy of the Secret keys that the flow uses.
pub fn secrets(group: &Key) -> Key {
    group.sibling(format!("{}-worker-secrets", group.name))
}

pub fn pod(group: &Key, ordinal: u32) -> Key {
    group.sibling(format!("{}-worker-{ordinal}", group.name))
}

pub fn claim(group: &Key, volume: &str, ordinal: u32) -> Key {
    group.sibling(format!("{volume}-{}-worker-{ordinal}", group.name))
}

/// `group-processor`. A name that a Service cannot have is reduced, and a digest keeps it apart from others.
pub fn listener(group: &Key, processor: &str) -> Key {
    let exact = format!("{}-{processor}", group.name);
    let lower = processor.to_ascii_lowercase();
    let words: Vec<_> = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let reduced = format!("{}-{}", group.name, words.join("-"));
    if reduced == exact && !words.is_empty() && exact.len() <= 63 && processor != "worker" {
        return group.sibling(exact);
    }
    group.sibling(format!("{}-{}", reduced[..reduced.len().min(56)].trim_end_matches('-'), &digest(&exact)[..6]))
}

pub fn selector(group: &Key) -> Value {
    json!({GROUP_LABEL: group.name, "app.kubernetes.io/name": "weir-worker"})
}

pub fn selector_text(group: &Key) -> String {
    format!("{GROUP_LABEL}={},app.kubernetes.io/name=weir-worker", group.name)
}

pub fn labels(group: &Key) -> Value {
    let mut labels = selector(group);
    labels["app.kubernetes.io/managed-by"] = json!(MANAGER);
    labels
}

/// The group that an object belongs to.
pub fn owner(object: &impl Resource) -> Option<Key> {
    Some(Key::new(object.namespace()?, object.labels().get(GROUP_LABEL)?))
}

/// A group's objects of a kind whose names start with the group's.
pub fn owned<K: Kind>(cache: &Cache<K>, group: &Key) -> Vec<Arc<K>> {
    let mut objects = cache.starting_with(group);
    objects.retain(|object| owner(&**object).as_ref() == Some(group));
    objects
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_processor_name_gives_a_distinct_valid_service_name() {
        let group = Key::new("shop", "orders");
        assert_eq!(listener(&group, "http-in").name, "orders-http-in");
        let long = "x".repeat(200);
        let processors = ["http-in", "HTTP in", "http_in", "受信", "送信", "worker", "a-", &long, &long[1..]];
        let names: BTreeSet<_> = processors.iter().map(|processor| listener(&group, processor).name).collect();
        assert_eq!(names.len(), processors.len());
        for name in names {
            assert!(name.len() <= 63 && !name.ends_with('-') && name != worker(&group).name, "{name}");
            assert!(name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-'), "{name}");
        }
    }
}
