//! A queue between two components of one ProcessGroup.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Size, is_default, schema::rule};

/// A durable queue from one component to another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Connection {
    /// Identifies the queue and its data. Default: `from` and `to` do.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// The processor, port or funnel that fills the queue.
    pub from: String,
    /// The relationships of `from` that it carries. Ports and funnels have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub relationships: Vec<String>,
    /// The processor, port or funnel that takes from the queue.
    pub to: String,
    /// `from` is held back while either threshold is reached.
    #[serde(default, skip_serializing_if = "is_default")]
    pub back_pressure: BackPressure,
    /// FlowFiles older than this are dropped. Default: never.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expiration: Option<String>,
    /// The order of the queue; later entries break ties. Default: FirstInFirstOut.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prioritizers: Vec<Prioritizer>,
    /// How FlowFiles are spread among the replicas.
    #[serde(default, skip_serializing_if = "is_default")]
    pub load_balancing: LoadBalancing,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BackPressure {
    /// A number of FlowFiles.
    #[serde(default, skip_serializing_if = "is_default")]
    pub count: Option<u64>,
    /// A total size, such as `1 GB` or `1Gi`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size: Option<Size>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Prioritizer {
    #[default]
    FirstInFirstOut,
    NewestFlowFileFirst,
    OldestFlowFileFirst,
    PriorityAttribute,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(transform = rule("has(self.attribute) == (has(self.strategy) && self.strategy == 'PartitionByAttribute')", "attribute and the strategy PartitionByAttribute go together"))]
pub struct LoadBalancing {
    /// None (the default), RoundRobin, PartitionByAttribute or SingleNode.
    #[serde(default, skip_serializing_if = "is_default")]
    pub strategy: LoadBalanceStrategy,
    /// FlowFiles that agree on this attribute reach the same replica, in order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub attribute: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum LoadBalanceStrategy {
    #[default]
    None,
    RoundRobin,
    PartitionByAttribute,
    SingleNode,
}
