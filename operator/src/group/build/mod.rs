//! The objects that a ProcessGroup becomes, as pure functions of its flow.

pub mod network;
pub mod pod;

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use serde_json::{Value, json};

use super::{flow::Volume, names};
use crate::runtime::Key;

/// Nothing that a drain needs has an owner reference: a foreground deletion would remove it before the drain began.
fn object(api_version: &str, kind: &str, key: &Key, group: &Key, field: &str, body: Value) -> Value {
    json!({
        "apiVersion": api_version,
        "kind": kind,
        "metadata": {"name": key.name, "namespace": key.namespace, "labels": names::labels(group)},
        field: body,
    })
}

pub fn flow(group: &Key, text: &str) -> Value {
    object("v1", "ConfigMap", &names::flow(group), group, "data", json!({names::FLOW_KEY: text}))
}

pub fn secret(group: &Key, key: &Key, data: &BTreeMap<String, ByteString>) -> Value {
    object("v1", "Secret", key, group, "data", json!(data))
}

pub fn claim(group: &Key, volume: &Volume, ordinal: u32) -> Value {
    let key = names::claim(group, volume.name, ordinal);
    object("v1", "PersistentVolumeClaim", &key, group, "spec", claim_spec(volume))
}

fn claim_spec(volume: &Volume) -> Value {
    json!({
        "accessModes": ["ReadWriteOnce"],
        "storageClassName": volume.class,
        "resources": {"requests": {"storage": volume.bytes.to_string()}},
    })
}

pub fn claim_templates(volumes: &[Volume]) -> Value {
    volumes.iter().map(|volume| json!({"metadata": {"name": volume.name}, "spec": claim_spec(volume)})).collect()
}

/// Without its claim templates, which cannot change, and its size, which must change even while a new pod is refused.
pub fn stateful_set(group: &Key, pod: Value) -> Value {
    let worker = names::worker(group);
    let spec = json!({
        "serviceName": worker.name,
        "podManagementPolicy": "Parallel",
        "revisionHistoryLimit": 2,
        "selector": {"matchLabels": names::selector(group)},
        "template": {"metadata": {"labels": names::labels(group)}, "spec": pod},
    });
    object("apps/v1", "StatefulSet", &worker, group, "spec", spec)
}

/// One pod at a time may be evicted, even the only one, so that a node can always be drained.
pub fn budget(group: &Key) -> Value {
    let spec = json!({
        "maxUnavailable": 1,
        "unhealthyPodEvictionPolicy": "AlwaysAllow",
        "selector": {"matchLabels": names::selector(group)},
    });
    object("policy/v1", "PodDisruptionBudget", &names::worker(group), group, "spec", spec)
}
