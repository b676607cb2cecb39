//! A processor and its settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Position, Properties, is_default, schema::rule};

/// One step of a flow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Processor {
    /// Unique in this resource. It identifies the processor's state, so renaming starts that afresh.
    pub name: String,
    /// NiFi's name for the processor, such as GetFile. `weir components` lists them.
    #[serde(rename = "type")]
    pub type_: String,
    /// The nested group that holds it. Default: the top level.
    #[serde(default, skip_serializing_if = "is_default")]
    pub group: Option<String>,
    /// NiFi's properties, as strings, numbers or booleans. `#{name}` inserts a parameter.
    #[serde(default, skip_serializing_if = "is_default")]
    pub properties: Properties,
    /// UpdateAttribute's advanced rules.
    #[serde(default, skip_serializing_if = "is_default")]
    pub advanced: Option<Advanced>,
    /// Running (the default), Stopped or Disabled. A disabled processor need not be valid.
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: RunState,
    /// When and where it runs. Default: whenever it has work.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scheduling: Scheduling,
    /// Relationships whose FlowFiles are dropped.
    #[serde(default, skip_serializing_if = "is_default")]
    pub auto_terminate: Vec<String>,
    /// How long a penalized FlowFile waits. Default: 30 sec.
    #[serde(default, skip_serializing_if = "is_default")]
    pub penalty_duration: Option<String>,
    /// How long the processor rests after it yields. Default: 1 sec.
    #[serde(default, skip_serializing_if = "is_default")]
    pub yield_duration: Option<String>,
    /// Relationships to try again before a FlowFile is routed to them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retry: Option<Retry>,
    /// The least severe message that becomes a bulletin. Default: Warn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bulletin_level: BulletinLevel,
    /// Notes for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub comments: Option<String>,
    /// Where the console draws it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub position: Option<Position>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum RunState {
    #[default]
    Running,
    Stopped,
    Disabled,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(transform = rule("!(has(self.period) && has(self.cron))", "set period or cron, not both"))]
pub struct Scheduling {
    /// The pause between runs, such as `1 sec`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub period: Option<String>,
    /// A schedule as NiFi 2 reads it, seconds first: `0 0 2 * * *`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cron: Option<String>,
    /// The IANA time zone of `cron`. Default: UTC.
    #[serde(default, skip_serializing_if = "is_default")]
    pub time_zone: Option<String>,
    /// How many batches it may work on at once, in each replica. Default: 1.
    #[schemars(range(min = 1))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub concurrent_tasks: Option<u32>,
    /// All replicas, or the Primary only. Default: Primary for a source that cannot divide its work, else All.
    #[serde(default, skip_serializing_if = "is_default")]
    pub execution_node: Option<ExecutionNode>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ExecutionNode {
    #[default]
    All,
    Primary,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Retry {
    /// The relationships to retry.
    pub relationships: Vec<String>,
    /// How many more attempts a FlowFile gets. Default: 10.
    #[serde(default, skip_serializing_if = "is_default")]
    pub count: Option<u32>,
    /// Penalize (the default) delays the FlowFile; Yield delays the whole processor.
    #[serde(default, skip_serializing_if = "is_default")]
    pub backoff: Backoff,
    /// The delay doubles with each attempt, up to this. Default: 10 mins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_backoff: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Backoff {
    #[default]
    Penalize,
    Yield,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum BulletinLevel {
    Debug,
    Info,
    #[default]
    Warn,
    Error,
    None,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Advanced {
    /// When several rules match: UseClone (the default) makes a copy for each, UseOriginal applies them all in order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flow_file_policy: FlowFilePolicy,
    /// The rules, in order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: Vec<Rule>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum FlowFilePolicy {
    #[default]
    UseClone,
    UseOriginal,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Rule {
    /// The rule's name.
    pub name: String,
    /// Expressions that must all be true.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Vec<String>,
    /// The attributes to set, and their values.
    #[serde(default, skip_serializing_if = "is_default")]
    pub actions: Properties,
}
