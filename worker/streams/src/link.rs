//! A queue between workers, and its names on NATS.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_crds::{LoadBalanceStrategy, LoadBalancing, PortConnection, PortRef, ProcessGroup};
use weir_flow::units::{parse_duration, parse_size};

use crate::GroupId;
use crate::names::{DEFAULT_NAMESPACE, token};

/// A link is divided into this many lanes, each read by one replica. The number is part of the stored format.
pub const LANES: usize = 16;

const DEFAULT_BYTES: u64 = 64 << 20;
const MIN_BYTES: u64 = 64 << 10;
const INNER_BYTES: u64 = 16 << 20;
pub(crate) const INNER_PREFIX: &str = "weir-inner_";

/// How FlowFiles are given to lanes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Balance {
    /// Whole messages take turns, in order.
    None,
    RoundRobin,
    Partition(String),
    SingleNode,
}

impl From<&LoadBalancing> for Balance {
    fn from(balancing: &LoadBalancing) -> Self {
        match balancing.strategy {
            LoadBalanceStrategy::None => Self::None,
            LoadBalanceStrategy::RoundRobin => Self::RoundRobin,
            LoadBalanceStrategy::SingleNode => Self::SingleNode,
            LoadBalanceStrategy::PartitionByAttribute => {
                Self::Partition(balancing.attribute.clone().unwrap_or_default())
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkKind {
    PortConnection,
    /// A load-balanced connection inside a group.
    Balanced,
    /// What a draining replica leaves to its siblings.
    HandOff,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub kind: LinkKind,
    /// Of the PortConnection or the connection.
    pub name: String,
    pub stream: String,
    pub from: GroupId,
    pub to: GroupId,
    /// FlowFiles; 0 for no threshold.
    pub max_count: u64,
    /// What the stream may hold.
    pub max_bytes: u64,
    pub expiration: Option<Duration>,
    pub balance: Balance,
}

impl Link {
    pub fn between(connection: &PortConnection) -> Result<Self, String> {
        let (spec, name) = (&connection.spec, connection.metadata.name.clone().unwrap_or_default());
        let namespace = connection.metadata.namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE);
        let group = |end: &PortRef| GroupId::new(end.namespace.as_deref().unwrap_or(namespace), &end.group);
        let (from, to) = (group(&spec.from), group(&spec.to));
        let size = spec.back_pressure.size.as_ref().map(|size| parse_size(size.as_str())).transpose()?;
        let max_bytes = size.unwrap_or(DEFAULT_BYTES);
        if !(MIN_BYTES..=i64::MAX as u64).contains(&max_bytes) {
            return Err("backPressure.size must be at least 64Ki, and NATS reserves it".to_owned());
        }
        let expiration = spec.expiration.as_deref().map(parse_duration).transpose()?;
        // With the ends in the name, credentials for an earlier connection of this name reach nothing.
        let ends = token(&[namespace, &name, &from.token(), &to.token()]);
        let digest = ends.rsplit('_').next().unwrap_or_default();
        let readable = token(&[namespace, &name]);
        Ok(Self {
            kind: LinkKind::PortConnection,
            stream: format!("weir_{}{digest}", &readable[..readable.len() - digest.len()]),
            name,
            from,
            to,
            max_count: spec.back_pressure.count.unwrap_or(0),
            max_bytes,
            expiration: expiration.filter(|age| !age.is_zero()),
            balance: (&spec.load_balancing).into(),
        })
    }

    /// The links among a group's own replicas.
    pub fn inside(group: &ProcessGroup) -> Vec<Self> {
        let id = GroupId::of(group);
        let balanced = group.spec.connections.iter().filter_map(|connection| {
            let name = connection.name.clone().unwrap_or_else(|| format!("{}->{}", connection.from, connection.to));
            let balance = Balance::from(&connection.load_balancing);
            (balance != Balance::None).then(|| Self::inner(&id, LinkKind::Balanced, name, balance))
        });
        balanced.chain([Self::hand_off(&id)]).collect()
    }

    /// It has one lane, so that fragments stay together and queues keep their order.
    pub fn hand_off(group: &GroupId) -> Self {
        Self::inner(group, LinkKind::HandOff, String::new(), Balance::SingleNode)
    }

    fn inner(group: &GroupId, kind: LinkKind, name: String, balance: Balance) -> Self {
        Self {
            kind,
            stream: format!("{INNER_PREFIX}{}", token(&[&group.namespace, &group.name, &name])),
            name,
            from: group.clone(),
            to: group.clone(),
            max_count: 0,
            max_bytes: INNER_BYTES,
            expiration: None,
            balance,
        }
    }

    /// The most replicas that can share its FlowFiles.
    pub fn lanes(&self) -> usize {
        if self.balance == Balance::SingleNode { 1 } else { LANES }
    }

    /// All that the stream holds is under this: `.lane.LANE.COUNT` for COUNT FlowFiles, which lets the server's index
    /// of subjects count what is queued, and `.piece.KEY.OFFSET` for large content.
    pub fn subject(&self) -> String {
        format!("weir.link.{}.{}", self.from.token(), self.stream)
    }

    /// The server announces each stored message under this, as `.LANE.COUNT`.
    pub fn bell_subject(&self) -> String {
        format!("weir.bell.{}", self.stream)
    }

    /// A receiver asks for content that the stream cannot hold under this, as `.SENDER`.
    pub fn sender_subject(&self) -> String {
        format!("weir.sender.{}", self.stream)
    }

    /// The key of its [`crate::Lanes`] in the receiver's state.
    pub fn lanes_key(&self) -> String {
        format!("lanes.{}", self.stream)
    }

    /// Under this key in the receiver's state, each sender notes whether it is exhausted.
    pub fn senders_key(&self) -> String {
        format!("senders.{}", self.stream)
    }
}
