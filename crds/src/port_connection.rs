//! The PortConnection resource.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{BackPressure, Bucket, LoadBalancing, PortConnectionStatus, is_default, schema::rule};

/// The two ports, and the queue between them.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "weir.dev", version = "v1alpha1", kind = "PortConnection", namespaced, category = "weir")]
#[kube(doc = "A durable queue from one ProcessGroup's output port to another's input port.")]
#[kube(status = "PortConnectionStatus", derive = "PartialEq", derive = "Default")]
#[kube(printcolumn(name = "From", type_ = "string", json_path = ".spec.from.group"))]
#[kube(printcolumn(name = "To", type_ = "string", json_path = ".spec.to.group"))]
#[kube(printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"))]
#[kube(printcolumn(name = "State", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].reason"))]
#[kube(printcolumn(name = "Queued", type_ = "integer", json_path = ".status.queuedCount"))]
#[kube(printcolumn(name = "Bytes", type_ = "integer", json_path = ".status.queuedBytes"))]
#[kube(printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PortConnectionSpec {
    /// The output port that sends.
    pub from: PortRef,
    /// The input port that receives.
    pub to: PortRef,
    /// The sender is held back while either threshold is reached. NATS reserves `size` up front. Default size: 64Mi.
    #[serde(default, skip_serializing_if = "is_default")]
    pub back_pressure: BackPressure,
    /// FlowFiles older than this are dropped. Default: never.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expiration: Option<String>,
    /// How FlowFiles are spread among the receiver's replicas.
    #[serde(default, skip_serializing_if = "is_default")]
    pub load_balancing: LoadBalancing,
    /// A bucket that carries large content. Default: it crosses NATS in chunks. Each end reads the credentials from
    /// its own namespace.
    #[serde(default, skip_serializing_if = "is_default")]
    pub large_content: Option<Bucket>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(transform = rule("self == oldSelf", "the ends cannot change: make another PortConnection, and delete this one"))]
pub struct PortRef {
    /// The ProcessGroup's name.
    pub group: String,
    /// The port's name.
    pub port: String,
    /// The ProcessGroup's namespace. Default: this resource's. Both ports must allow a crossing in `allowedNamespaces`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespace: Option<String>,
}
