//! Retry with back-off: a FlowFile bound for a retried relationship goes back as it came, until its attempts are up.

use std::time::Duration;

use weir_flow::plan::Node;
use weir_flow::transaction::{Destination, Fate, Lease, Output, Queued, Trail, Transaction};

#[derive(Default)]
pub(crate) struct Retried {
    /// The inputs, for the queues that they came from.
    pub again: Vec<(Lease, Queued)>,
    /// How long the whole processor waits.
    pub rest: Option<Duration>,
    /// The whole session is undone, so the processor must forget it.
    pub everything: bool,
}

/// Takes all that came of the retried inputs out of a transaction.
pub(crate) fn extract(work: &mut Transaction, node: &Node, now: i64) -> Retried {
    let Some(retry) = &node.retry else { return Retried::default() };
    let inputs = 0..work.taken.len() as u32;
    let may_retry = |input: u32| work.original(input).is_some_and(|(original, _)| original.attempts < retry.count);
    let is_retried = |output: &&Output| {
        matches!(output.destination, Destination::Relationship(index)
            if retry.relationships.contains(&node.relationships[index as usize]))
    };
    let (mut chosen, mut everything) = (vec![false; inputs.len()], false);
    for output in work.outputs.iter().filter(is_retried) {
        match output.trail.input {
            Some(input) if !work.entangled => chosen[input as usize] = may_retry(input),
            Some(input) => everything |= may_retry(input),
            None => everything |= !inputs.is_empty() && work.entangled && inputs.clone().all(may_retry),
        }
    }
    let mut retried = Retried { everything, ..Retried::default() };
    for input in inputs.filter(|input| everything || chosen[*input as usize]) {
        let Some((original, lease)) = work.original(input) else { continue };
        let base = if retry.yields { node.yield_duration } else { node.penalty };
        let wait = base.saturating_mul(2u32.saturating_pow(original.attempts)).min(retry.max_backoff);
        let not_before = if retry.yields { 0 } else { now + wait.as_millis() as i64 };
        retried.rest = retried.rest.max(retry.yields.then_some(wait));
        retried.again.push((lease.clone(), Queued { not_before, attempts: original.attempts + 1, ..original.clone() }));
        work.taken[input as usize].fate = Fate::Consumed;
    }
    let stays = |trail: Trail| !everything && !trail.input.is_some_and(|input| chosen[input as usize]);
    work.outputs.retain(|output| stays(output.trail));
    work.forks.retain(|fork| stays(fork.trail));
    if everything {
        work.state.clear();
        work.on_durable.clear();
    }
    retried
}
