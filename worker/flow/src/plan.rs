//! One ProcessGroup as a validated graph: what the engine runs. Equal parts of two plans need no restart.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::{Declaration, Level, Processor, Settings};

/// The one relationship of a funnel or a port.
pub const PASS: &str = "success";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    pub name: String,
    pub nodes: Vec<Node>,
    pub connections: Vec<Connection>,
    /// Each comes after the services that it uses.
    pub services: Vec<ServiceNode>,
    /// The nested groups, and the ProcessGroup itself under the empty name where it limits FlowFiles.
    pub groups: Vec<Group>,
    pub repositories: Repositories,
    /// Queues that the flow no longer has, whose data the user gives up.
    pub drop_queues: Vec<String>,
    pub secrets: Secrets,
    /// Names a run to completion. An endless source runs once under each name, however often the worker restarts.
    pub run: Option<String>,
}

/// Values that are blanked out of every message.
#[derive(Clone, Default, PartialEq)]
pub struct Secrets(pub Vec<String>);

impl Secrets {
    pub fn redact(&self, message: &str) -> String {
        let secrets = self.0.iter().filter(|secret| !secret.is_empty());
        secrets.fold(message.to_owned(), |message, secret| message.replace(secret, "********"))
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} secrets", self.0.len())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub name: String,
    pub kind: NodeKind,
    /// The nested group that it is in; empty at the top.
    pub group: String,
    /// Its own, or that of a group around it that is stopped.
    pub state: RunState,
    pub relationships: Vec<String>,
    pub auto_terminate: Vec<String>,
    pub schedule: Schedule,
    pub concurrent_tasks: usize,
    pub primary_only: bool,
    pub penalty: Duration,
    pub yield_duration: Duration,
    pub retry: Option<Retry>,
    pub bulletin_level: Level,
}

impl Node {
    /// A running node with NiFi's defaults.
    pub fn new(name: impl Into<String>, kind: NodeKind) -> Self {
        let relationships = match &kind {
            NodeKind::Processor(declaration, settings) => declaration.relationships_for(settings),
            _ => vec![PASS.to_owned()],
        };
        Self {
            name: name.into(),
            kind,
            group: String::new(),
            state: RunState::Running,
            relationships,
            auto_terminate: Vec::new(),
            schedule: Schedule::Events,
            concurrent_tasks: 1,
            primary_only: false,
            penalty: Duration::from_secs(30),
            yield_duration: Duration::from_secs(1),
            retry: None,
            bulletin_level: Level::Warn,
        }
    }
}

/// Funnels and ports pass FlowFiles on. One with no connection out leaves them in the queue before it.
#[derive(Clone, Debug, PartialEq)]
pub enum NodeKind {
    Processor(&'static Declaration, Settings),
    Funnel,
    InputPort,
    OutputPort,
    /// A part of the worker that runs as a processor, such as one end of a PortConnection.
    Internal(Internal),
}

impl NodeKind {
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Processor(declaration, _) => declaration.name,
            Self::Funnel => "Funnel",
            Self::InputPort => "InputPort",
            Self::OutputPort => "OutputPort",
            Self::Internal(internal) => internal.type_name,
        }
    }
}

#[derive(Clone)]
pub struct Internal {
    pub type_name: &'static str,
    /// All that `build` depends on: the node restarts when this changes.
    pub identity: String,
    pub blocking: bool,
    pub build: Arc<dyn Fn() -> Box<dyn Processor> + Send + Sync>,
}

impl PartialEq for Internal {
    fn eq(&self, other: &Self) -> bool {
        (self.type_name, &self.identity) == (other.type_name, &other.identity)
    }
}

impl fmt::Debug for Internal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.type_name, self.identity)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunState {
    Running,
    Stopped,
    Disabled,
    /// With the reasons.
    Invalid(Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Schedule {
    /// As soon as there is work.
    Events,
    /// With at least this long between the end of one trigger and the next.
    Period(Duration),
    Cron(crate::cron::Cron),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Retry {
    pub relationships: Vec<String>,
    pub count: u32,
    /// The whole processor waits between attempts, instead of the one FlowFile.
    pub yields: bool,
    pub max_backoff: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Connection {
    /// The identity of its queue.
    pub name: String,
    pub from: String,
    pub to: String,
    pub relationships: Vec<String>,
    /// 0 for no threshold.
    pub max_count: u64,
    /// 0 for no threshold.
    pub max_bytes: u64,
    pub expiration: Option<Duration>,
    pub prioritizers: Vec<Prioritizer>,
    pub load_balancing: LoadBalancing,
}

impl Connection {
    /// A connection with NiFi's thresholds, known by its two ends.
    pub fn new(from: &str, relationships: &[&str], to: &str) -> Self {
        Self {
            name: format!("{from}->{to}"),
            from: from.to_owned(),
            to: to.to_owned(),
            relationships: relationships.iter().map(|&name| name.to_owned()).collect(),
            max_count: 10_000,
            max_bytes: 1 << 30,
            expiration: None,
            prioritizers: Vec::new(),
            load_balancing: LoadBalancing::None,
        }
    }
}

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prioritizer {
    FirstInFirstOut = 0,
    NewestFlowFileFirst = 1,
    OldestFlowFileFirst = 2,
    PriorityAttribute = 3,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LoadBalancing {
    None,
    RoundRobin,
    PartitionByAttribute(String),
    SingleNode,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ServiceNode {
    pub name: String,
    pub declaration: &'static Declaration,
    pub settings: Settings,
    /// `Running` for an enabled service.
    pub state: RunState,
    /// It is a ControllerService resource, which other groups may use too.
    pub shared: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Group {
    pub name: String,
    /// Empty for a group directly under the ProcessGroup.
    pub parent: String,
    pub concurrency: Concurrency,
    /// Nothing leaves until all that is inside waits at the output ports.
    pub batch_output: bool,
}

/// What the input ports of a group let in at a time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Concurrency {
    #[default]
    Unbounded,
    SingleFlowFile,
    SingleBatch,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repositories {
    /// The most that the group keeps on its volume, where that is less than the volume has.
    pub size: Option<u64>,
    pub max_flowfiles_per_claim: u32,
    pub max_appendable_size: u64,
    /// Content that no queue needs any more is kept up to this size, for provenance to show and replay.
    pub content_archive_size: u64,
    /// That content is copied to a bucket, and is kept beyond that size until it has been.
    pub exports_content: bool,
    pub provenance_max_age: Duration,
    pub provenance_max_size: u64,
    /// Provenance has a volume of its own, and takes nothing from `size`.
    pub provenance_has_volume: bool,
    /// Bytes a second.
    pub max_write_rate: Option<u64>,
}

impl Default for Repositories {
    fn default() -> Self {
        Self {
            size: None,
            max_flowfiles_per_claim: 100,
            max_appendable_size: 1 << 20,
            content_archive_size: 64 << 20,
            exports_content: false,
            provenance_max_age: Duration::from_secs(24 * 3600),
            provenance_max_size: 512 << 20,
            provenance_has_volume: false,
            max_write_rate: None,
        }
    }
}
