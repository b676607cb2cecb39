//! Adds the ends of a group's links to its plan.

use std::sync::Arc;

use weir_bucket::object_store::ObjectStore;
use weir_crds::{PortConnection, ProcessGroup};
use weir_flow::plan::{Connection, Internal, Node, NodeKind, PASS, Plan, RunState};
use weir_flow::{Fault, Processor, Result};
use weir_streams::{Balance, GroupId, Link, LinkKind};

use crate::Flow;
use crate::end::End;
use crate::receive::Receiver;
use crate::replica::Replica;
use crate::send::Sender;
use crate::transport::{Depot, Nats, Transport};

/// A receiver takes little more than its port has room for, and leaves the rest to its siblings.
const INBOX_COUNT: u64 = 1024;
const INBOX_BYTES: u64 = 16 << 20;
const INBOX: &str = " (inbox of ";

/// A PortConnection, as one group sees it.
#[derive(Clone)]
pub struct Port {
    pub link: Link,
    /// Begins the names of its nodes and queues.
    label: String,
    from: String,
    to: String,
    bucket: Option<Arc<dyn ObjectStore>>,
    /// Changes with what `link` does not show.
    fingerprint: String,
}

/// A flow as it was given, before the rewrite.
pub struct Layout {
    pub group: ProcessGroup,
    pub plan: Plan,
    pub ports: Vec<Port>,
}

impl Layout {
    pub fn new(Flow { group, mut plan, connections, secrets }: Flow, has_nats: bool) -> Result<Self> {
        let (id, mut ports) = (GroupId::of(group), Vec::new());
        for connection @ PortConnection { metadata, spec, .. } in connections {
            let name = metadata.name.as_deref().unwrap_or_default();
            let refuse = |why: String| Fault::Data(format!("PortConnection '{name}': {why}"));
            let link = Link::between(connection).map_err(refuse)?;
            if link.from != id && link.to != id {
                continue;
            }
            let large_content = spec.large_content.as_ref().filter(|_| has_nats);
            let secret = large_content.and_then(|bucket| bucket.credentials_secret.as_ref());
            let credentials = secret.map(|name| secrets(&id.namespace, name)).unwrap_or_default();
            let fingerprint = weir_streams::key_token(format!("{:?}{large_content:?}{credentials:?}", metadata.uid));
            plan.secrets
                .0
                .extend(credentials.iter().filter(|(key, _)| !key.contains("region")).map(|(_, value)| value.clone()));
            let bucket = large_content.map(|bucket| weir_bucket::open(bucket, credentials)).transpose();
            let elsewhere = metadata.namespace.as_ref().filter(|namespace| **namespace != id.namespace);
            ports.push(Port {
                label: elsewhere.map_or_else(|| name.to_owned(), |namespace| format!("{namespace}/{name}")),
                from: spec.from.port.clone(),
                to: spec.to.port.clone(),
                bucket: bucket.map_err(|error| refuse(format!("largeContent: {error}")))?,
                link: if has_nats { link } else { Link { balance: Balance::SingleNode, ..link } },
                fingerprint,
            });
        }
        Ok(Self { group: group.clone(), plan, ports })
    }

    pub fn processors(&self) -> impl Iterator<Item = &Node> {
        self.plan.nodes.iter().filter(|node| matches!(node.kind, NodeKind::Processor(..)))
    }
}

impl Port {
    pub fn inner(link: Link, label: &str) -> Self {
        let (from, to, bucket, fingerprint) = Default::default();
        Self { link, label: label.to_owned(), from, to, bucket, fingerprint }
    }

    pub fn name(&self, part: &str) -> String {
        format!("{} ({part})", self.label)
    }
}

pub fn internal<P: Processor + 'static>(
    name: &str,
    type_name: &'static str,
    identity: String,
    build: impl Fn() -> P + Send + Sync + 'static,
) -> Node {
    let build = Arc::new(move || Box::new(build()) as Box<dyn Processor>);
    Node::new(name, NodeKind::Internal(Internal { type_name, identity, blocking: true, build }))
}

pub fn connection(name: String, from: &str, to: &str) -> Connection {
    Connection { name, ..Connection::new(from, &[PASS], to) }
}

pub struct Rewrite<'a> {
    pub replica: &'a Arc<Replica>,
    pub plan: Plan,
    pub receivers: Vec<String>,
    /// The queues that any replica could work on: the flow's own, and the inboxes.
    pub movable: Vec<String>,
}

impl<'a> Rewrite<'a> {
    /// `occupied` names the queues that hold FlowFiles.
    pub fn new(replica: &'a Arc<Replica>, layout: &Layout, occupied: &[String]) -> Self {
        let movable = layout.plan.connections.iter().map(|connection| connection.name.clone()).collect();
        let mut rewrite = Self { replica, plan: layout.plan.clone(), receivers: Vec::new(), movable };
        for port in &layout.ports {
            if port.link.from == replica.group {
                rewrite.send(port, &port.from);
            }
            if port.link.to == replica.group {
                rewrite.input_port(port);
            }
        }
        if replica.streams.is_some() {
            let balanced = Link::inside(&layout.group).into_iter().filter(|link| link.kind == LinkKind::Balanced);
            balanced.for_each(|link| rewrite.balance(link));
        }
        occupied.iter().for_each(|queue| rewrite.keep_inbox(queue));
        rewrite
    }

    fn end(&self, port: &Port, node: String, open: bool) -> (Arc<End>, String) {
        let (replica, link) = (self.replica.clone(), port.link.clone());
        let (pipe, echo) = replica.meetings.at(&link);
        let nats = replica.streams.clone().map(|streams| Nats { streams, link: link.clone() });
        let transport = nats.clone().map_or(pipe as Arc<dyn Transport>, |nats| Arc::new(nats));
        let depot = nats.map(|nats| Depot { nats, bucket: port.bucket.clone() });
        let (identity, trouble) = (format!("{link:?} {open} {}", port.fingerprint), replica.trouble.of(&node));
        (Arc::new(End { node, link, transport, depot, open, echo, replica, trouble }), identity)
    }

    /// Only one node feeds an outbox, and it never penalizes, so the outbox is in the order of its sequences.
    pub fn send(&mut self, port: &Port, from: &str) {
        let name = port.name("send");
        let (end, identity) = self.end(port, name.clone(), true);
        let node = internal(&name, "PortSender", identity, move || Sender::new(end.clone()));
        self.plan.nodes.push(Node { relationships: Vec::new(), ..node });
        let mut outbox =
            Connection { expiration: port.link.expiration, ..connection(port.name("outbox"), from, &name) };
        if port.link.max_count > 0 {
            outbox.max_count = outbox.max_count.min(port.link.max_count);
        }
        self.plan.connections.push(outbox);
    }

    /// Gives the node's name.
    pub fn receive(&mut self, port: &Port, open: bool) -> String {
        let name = port.name("receive");
        let (end, identity) = self.end(port, name.clone(), open);
        self.plan.nodes.push(internal(&name, "PortReceiver", identity, move || Receiver::new(end.clone())));
        self.receivers.push(name.clone());
        name
    }

    fn input_port(&mut self, port: &Port) {
        // A pipe has no room of its own, so there a stopped port is met, and reported, in its inbox.
        let runs = self.plan.nodes.iter().any(|node| node.name == port.to && node.state == RunState::Running);
        let receiver = self.receive(port, runs || self.replica.streams.is_none());
        let onward = self.plan.connections.iter().filter(|onward| onward.from == port.to && onward.max_count > 0);
        let max_count = onward.map(|onward| onward.max_count).fold(INBOX_COUNT, u64::min);
        let inbox = connection(format!("{}{INBOX}{})", port.label, port.to), &receiver, &port.to);
        self.movable.push(inbox.name.clone());
        self.plan.connections.push(Connection {
            max_count,
            max_bytes: INBOX_BYTES,
            expiration: port.link.expiration,
            ..inbox
        });
    }

    /// What a deleted PortConnection had delivered still goes to its port.
    fn keep_inbox(&mut self, queue: &str) {
        let Some(port) = queue.split_once(INBOX).and_then(|(_, rest)| rest.strip_suffix(')')) else { return };
        let has_port = self.plan.nodes.iter().any(|node| node.name == port && node.kind == NodeKind::InputPort);
        if has_port && self.plan.connections.iter().all(|connection| connection.name != queue) {
            self.plan.nodes.push(Node::new(queue, NodeKind::Funnel));
            self.plan.connections.push(connection(queue.to_owned(), queue, port));
            self.movable.push(queue.to_owned());
        }
    }

    /// The connection's own queue comes last, so it keeps its data when balancing is turned on. Penalties are served
    /// before a funnel, and so before the outbox.
    fn balance(&mut self, link: Link) {
        let Some(index) = self.plan.connections.iter().position(|connection| connection.name == link.name) else {
            return;
        };
        let original = self.plan.connections[index].clone();
        let port = Port::inner(Link { expiration: original.expiration, ..link }, &original.name);
        let funnel = port.name("balance");
        self.plan.nodes.push(Node::new(&funnel, NodeKind::Funnel));
        self.plan.connections.push(Connection {
            name: port.name("to balance"),
            to: funnel.clone(),
            ..original.clone()
        });
        self.send(&port, &funnel);
        let from = self.receive(&port, true);
        self.plan.connections[index] = Connection { from, relationships: vec![PASS.to_owned()], ..original };
    }
}

/// The nodes that can be reached from these along `edges`, themselves included.
pub fn reachable<'a>(from: impl IntoIterator<Item = &'a str>, edges: &[(&'a str, &'a str)]) -> Vec<&'a str> {
    let (mut reached, mut done) = (Vec::from_iter(from), 0);
    while let Some(&node) = reached.get(done) {
        for (_, to) in edges.iter().filter(|(from, _)| *from == node) {
            reached.extend((!reached.contains(to)).then_some(*to));
        }
        done += 1;
    }
    reached
}
