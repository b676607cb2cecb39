//! FlowFile concurrency and outbound policy: when a group's ports may let FlowFiles in and out.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use weir_flow::plan::{Concurrency, Group, Node, NodeKind, Plan};

use crate::wiring::Link;

pub(crate) struct Gate {
    concurrency: Concurrency,
    batch_output: bool,
    /// The slots of all that is in the group and its subgroups.
    pub members: Vec<usize>,
    /// The group's own input and output ports.
    pub ports: Vec<usize>,
    entrances: Vec<Arc<Link>>,
    inner: Vec<Arc<Link>>,
    /// A batch is on its way in. It changes only under the scheduler's lock.
    admitting: AtomicBool,
}

impl Gate {
    pub fn all(plan: &Plan, slots: &[usize], links: &[Arc<Link>]) -> Vec<Arc<Self>> {
        let parent = |name: &str| plan.groups.iter().find(|g| g.name == name && !name.is_empty()).map(|g| &*g.parent);
        let gate = |group: &Group| {
            let is_within = |node: &Node| {
                let mut around =
                    std::iter::successors(Some(&*node.group), |name| parent(name)).take(plan.groups.len() + 1);
                !matches!(node.kind, NodeKind::Internal(_))
                    && (group.name.is_empty() || around.any(|name| name == group.name))
            };
            let is_port = |node: &Node| {
                node.group == group.name && matches!(node.kind, NodeKind::InputPort | NodeKind::OutputPort)
            };
            let slots_of = |wanted: &dyn Fn(&Node) -> bool| -> Vec<usize> {
                plan.nodes.iter().zip(slots).filter(|(node, _)| wanted(node)).map(|(_, slot)| *slot).collect()
            };
            let (members, ports) = (slots_of(&is_within), slots_of(&is_port));
            let entries = slots_of(&|node| is_port(node) && node.kind == NodeKind::InputPort);
            let into_group = links.iter().filter(|link| members.contains(&link.to)).cloned();
            let (entrances, inner) = into_group.partition(|link| entries.contains(&link.to));
            let Group { concurrency, batch_output, .. } = *group;
            Arc::new(Self {
                concurrency,
                batch_output,
                members,
                ports,
                entrances,
                inner,
                admitting: AtomicBool::new(false),
            })
        };
        plan.groups
            .iter()
            .filter(|group| group.concurrency != Concurrency::Unbounded || group.batch_output)
            .map(gate)
            .collect()
    }

    /// Whether a port may run. Depths are read one by one, so they are trusted only while no member runs.
    pub fn is_open(&self, port: &NodeKind, is_running: impl Fn(usize) -> bool) -> bool {
        let is_still = || !self.members.iter().any(|member| is_running(*member));
        let has_data = |link: &Arc<Link>| link.queue.depth().count > 0;
        if self.admitting.load(Relaxed) && !self.entrances.iter().any(has_data) {
            self.admitting.store(false, Relaxed);
        }
        let admitting = self.admitting.load(Relaxed);
        match port {
            NodeKind::InputPort if self.concurrency == Concurrency::Unbounded || admitting => true,
            NodeKind::InputPort => is_still() && !self.inner.iter().any(has_data),
            _ if !self.batch_output => true,
            _ => {
                is_still()
                    && !admitting
                    && self.inner.iter().all(|link| !has_data(link) || self.ports.contains(&link.to))
            }
        }
    }

    /// Notes that a port begins to run, and gives the most FlowFiles that it may take.
    pub fn pass(&self, port: &NodeKind) -> usize {
        match (port, self.concurrency) {
            (NodeKind::InputPort, Concurrency::SingleFlowFile) => return 1,
            (NodeKind::InputPort, Concurrency::SingleBatch) => self.admitting.store(true, Relaxed),
            _ => {}
        }
        usize::MAX
    }
}
