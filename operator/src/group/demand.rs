//! How many replicas a group should have now.

use std::{
    collections::BTreeSet,
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use weir_crds::{ProcessGroupStatus, RunState};
use weir_flow::status::Status;

use super::{
    autoscale::{Autoscaler, Load},
    flow::Flow,
    replica::{Replica, Replicas, has_replicas},
    wake,
};
use crate::{
    context::Context,
    resources::{Connection, End, Group},
    runtime::{
        Key, is_deleting,
        status::{deletion_is_fresh, time},
    },
};

/// A run must look exhausted for this long, since its replicas are asked one by one and may pass FlowFiles around.
const EXHAUSTION_SETTLES: Duration = Duration::from_secs(1);

struct Inlet {
    connection: Arc<Connection>,
    sender: Option<Arc<Group>>,
    sender_has_replicas: bool,
    /// `None` while NATS does not answer.
    waiting: Option<u64>,
}

/// What waits for a group on NATS.
pub struct Backlog {
    inlets: Vec<Inlet>,
    outlet_full: bool,
    /// On its way between the group's own replicas.
    pub handed_off: Option<u64>,
}

impl Backlog {
    pub async fn read(cx: &Context, group: &Group) -> Self {
        let mut inlets = Vec::new();
        for connection in cx.accepted_at(End::To, group) {
            // The sender is looked at first: once it has finished, the count that follows is final.
            let from = connection.group(End::From);
            let (sender, sender_has_replicas) = (cx.caches.groups.get(&from), has_replicas(cx, &from));
            let waiting = cx.nats.waiting(&connection).await.ok();
            inlets.push(Inlet { connection, sender, sender_has_replicas, waiting });
        }
        let is_full = |outlet: &Arc<Connection>| crate::connection::is_full(&outlet.status);
        let outlet_full = cx.accepted_at(End::From, group).iter().any(is_full);
        Self { inlets, outlet_full, handed_off: cx.nats.handed_off(&Key::of(group)).await.ok() }
    }
}

pub struct Observed<'a> {
    pub group: &'a Group,
    pub flow: &'a Flow,
    pub replicas: &'a Replicas,
    pub backlog: &'a Backlog,
}

#[derive(Default)]
pub struct Demand {
    autoscaler: Autoscaler,
    exhausted_since: Option<Instant>,
    /// When the earliest worker that was seen started: the origin of its timers.
    started: Option<Timestamp>,
}

impl Demand {
    /// Sets `desired_replicas`, `completed_run_id` and `next_wake_time`. Returns what the group waits for, if it stays
    /// up only for the sake of others.
    pub fn decide(&mut self, cx: &Context, seen: &Observed, status: &mut ProcessGroupStatus) -> Option<String> {
        let (group, flow) = (seen.group, seen.flow);
        let noted_wake = status.next_wake_time.take().map(|noted| noted.0);
        let current = std::mem::take(&mut status.desired_replicas);
        if is_deleting(group) {
            let awaited = awaited_before_deletion(cx, seen);
            status.desired_replicas = u32::from(
                awaited.is_some() && flow.spec().state == RunState::Running && (current > 0 || seen.waiting() > 0),
            );
            return awaited;
        }

        if !flow.spec().run_to_completion {
            status.completed_run_id = None;
        } else if let Some(completed) = &status.completed_run_id {
            // The next run needs new workers, since those of the last would not run their sources again.
            if completed == run_id(flow) || !seen.replicas.is_empty() {
                return None;
            }
            status.completed_run_id = None;
        }

        // The size is taken from the newest spec even if that is invalid, so that a group can always be scaled by hand.
        let policy = flow.scaling.filter(|_| !group.spec["scaling"].is_null());
        status.desired_replicas = match policy {
            None => group.spec["replicas"].as_u64().and_then(|replicas| replicas.try_into().ok()).unwrap_or(1),
            Some(mut policy) => {
                policy.min = policy.min.max(u32::from(flow.spec().run_to_completion));
                let now = Timestamp::now();
                self.started = seen.replicas.values().filter_map(Replica::started).min().or(self.started);
                let wake = match current {
                    0 => wake::while_asleep(&flow.schedules, noted_wake, now),
                    _ => wake::next(&flow.schedules, self.started, now),
                };
                let load = Load { due: wake.is_some_and(|wake| wake <= now), ..seen.load(current) };
                let desired = self.autoscaler.decide(&policy, current, &load, Instant::now());
                status.next_wake_time = wake.filter(|_| desired == 0).map(time);
                desired
            }
        };

        if flow.spec().run_to_completion {
            let senders = unfinished_senders(seen);
            let exhausted = senders.is_none() && seen.is_exhausted(status.desired_replicas);
            self.exhausted_since = exhausted.then(|| self.exhausted_since.unwrap_or_else(Instant::now));
            if self.exhausted_since.take_if(|since| since.elapsed() >= EXHAUSTION_SETTLES).is_some() {
                (status.completed_run_id, status.desired_replicas) = (Some(run_id(flow).to_owned()), 0);
            }
            return senders;
        }
        None
    }
}

pub fn run_id(flow: &Flow) -> &str {
    flow.spec().run_id.as_deref().unwrap_or_default()
}

impl Observed<'_> {
    fn reports(&self) -> impl Iterator<Item = &Status> {
        self.replicas.values().filter_map(|replica| replica.report.as_ref())
    }

    fn waiting(&self) -> u64 {
        self.backlog.inlets.iter().filter_map(|inlet| inlet.waiting).chain(self.backlog.handed_off).sum()
    }

    fn is_known(&self, replicas: u32) -> bool {
        let reports = |ordinal| self.replicas.get(&ordinal).is_some_and(|replica| replica.report.is_some());
        (0..replicas).all(reports)
            && self.backlog.handed_off.is_some()
            && self.backlog.inlets.iter().all(|inlet| inlet.waiting.is_some())
    }

    fn is_exhausted(&self, replicas: u32) -> bool {
        // A stopped flow has found nothing only because it has not looked.
        replicas > 0
            && self.flow.spec().state == RunState::Running
            && self.is_known(replicas)
            && self.waiting() == 0
            && self.reports().all(|report| report.exhausted && !report.draining)
    }

    fn load(&self, replicas: u32) -> Load {
        let flow = self.flow;
        let running = flow.spec().state == RunState::Running;
        let shared = |inlet: &&Inlet| inlet.connection.link().is_ok_and(|link| link.lanes() > 1);
        let queues = || self.reports().flat_map(|report| &report.queues);
        let queued: u64 = self.reports().map(|report| report.queued_count).sum();
        // A new replica cannot take what is queued in another. Those queues count where it would relieve them, by
        // taking a share of what arrives next.
        let shares_arrivals = self.backlog.inlets.iter().any(|inlet| shared(&inlet)) || !flow.spread_sources.is_empty();
        let relievable =
            queues().filter(|queue| !queue.stranded && (shares_arrivals || flow.spread_queues.contains(&queue.name)));
        let outside = self.backlog.inlets.iter().filter(shared).filter_map(|inlet| inlet.waiting);
        let outside = outside.chain(self.backlog.handed_off.filter(|_| !flow.spread_queues.is_empty()));
        let sources = self.reports().flat_map(|report| &report.components).filter(|component| component.is_source);
        Load {
            waiting: if running { self.waiting() } else { 0 },
            queued,
            divisible: outside.chain(relievable.map(|queue| queue.count.saturating_sub(queue.in_hand))).sum(),
            taken: sources.map(|source| source.flowfiles_out).sum(),
            blocked_downstream: self.backlog.outlet_full,
            known: self.is_known(replicas),
            due: false,
        }
    }
}

fn unfinished_senders(seen: &Observed) -> Option<String> {
    let finished = |inlet: &&Inlet| {
        inlet.sender.as_ref().is_some_and(|sender| sender.has_finished_its_run()) && !inlet.sender_has_replicas
    };
    let inlet = seen.backlog.inlets.iter().find(|inlet| !finished(inlet));
    let ports =
        seen.flow.spec().input_ports.iter().filter(|port| port.group.is_none() && port.state == RunState::Running);
    let mut unconnected =
        ports.filter(|port| seen.backlog.inlets.iter().all(|inlet| inlet.connection.port(End::To) != port.name));
    inlet
        .map(|inlet| format!("waits for {} to complete", inlet.connection.group(End::From)))
        .or_else(|| unconnected.next().map(|port| format!("waits for a PortConnection into {}", port.name)))
}

/// When a whole pipeline is deleted, each group stays until it has taken what is upstream of it. A backlog whose
/// connection and sender remain is left for a successor.
fn awaited_before_deletion(cx: &Context, seen: &Observed) -> Option<String> {
    let (key, inlets) = (Key::of(seen.group), &seen.backlog.inlets);

    if !inlets.is_empty() && deletion_is_fresh(seen.group) {
        return Some("checking for FlowFiles on their way".to_owned());
    }
    let downstream = downstream_of(cx, &key);
    inlets.iter().find_map(|inlet| {
        let from = inlet.connection.group(End::From);
        let sender_goes = inlet.sender.as_deref().is_none_or(is_deleting);
        if (sender_goes || is_deleting(&*inlet.connection)) && inlet.waiting != Some(0) {
            return Some(format!("taking the FlowFiles that wait in PortConnection {}", Key::of(&*inlet.connection)));
        }
        // In a cycle, two groups would wait for each other.
        (sender_goes && inlet.sender_has_replicas && !downstream.contains(&from))
            .then(|| format!("waiting for {from} to drain"))
    })
}

fn downstream_of(cx: &Context, group: &Key) -> BTreeSet<Key> {
    let (mut reached, mut next) = (BTreeSet::new(), vec![group.clone()]);
    while let Some(group) = next.pop() {
        let receivers = cx.connections_at(End::From, &group).into_iter().map(|connection| connection.group(End::To));
        next.extend(receivers.filter(|receiver| reached.insert(receiver.clone())));
    }
    reached
}
