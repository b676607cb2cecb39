//! FlowFile concurrency and outbound policy.

use weir_flow::plan::{Concurrency, Group, NodeKind, RunState};

use crate::harness::{Flow, Log, number, sorted, upto};

/// A group in which each FlowFile becomes three that leave one at a time. The log has, for each of those, its
/// parent's number and how many had left the slow step by then.
fn grouped(concurrency: Concurrency, batch_output: bool) -> (Flow, Log<u64>, Log<(u64, usize)>) {
    let (mut flow, left, done) = (Flow::new(), Log::default(), Log::default());
    flow.plan.groups.push(Group { name: "inner".into(), parent: String::new(), concurrency, batch_output });
    flow.plan.groups.push(Group { name: "innermost".into(), parent: "inner".into(), ..Group::default() });
    flow.source("source", 4, 4);
    flow.add("in", NodeKind::InputPort).group = "inner".into();
    let (entered, done_then) = (left.clone(), done.clone());
    let triple = flow.script("triple", move |session| {
        for parent in session.batch()? {
            entered.lock().push((number(&parent), Vec::<u64>::len(&done_then.lock())));
            for flowfile in [session.duplicate(&parent), session.duplicate(&parent), parent] {
                session.transfer(flowfile, "success");
            }
        }
        Ok(())
    });
    triple.group = "inner".into();
    let log = done.clone();
    let slow = flow.script("slow", move |session| {
        let Some(flowfile) = session.get_one()? else { return Ok(()) };
        log.lock().push(number(&flowfile));
        session.transfer(flowfile, "success");
        Ok(())
    });
    slow.group = "innermost".into();
    flow.add("out", NodeKind::OutputPort).group = "inner".into();
    flow.chain(&["source", "in", "triple", "slow", "out"]);
    (flow, done, left)
}

#[test]
fn a_single_flowfile_enters_only_when_the_last_has_left() {
    let (mut flow, _, entered) = grouped(Concurrency::SingleFlowFile, false);
    let seen = flow.sink("sink");
    flow.chain(&["out", "sink"]);
    flow.run().unwrap();
    assert_eq!(*entered.lock(), [(0, 0), (1, 3), (2, 6), (3, 9)]);
    assert_eq!(seen.lock().len(), 12);
}

#[test]
fn a_single_batch_enters_whole_and_the_next_waits() {
    let (mut flow, done, entered) = grouped(Concurrency::SingleBatch, false);
    flow.sink("sink");
    flow.chain(&["out", "sink"]);
    flow.node("slow").state = RunState::Stopped;
    flow.run().unwrap_err();
    flow.source("second source", 2, 2);
    flow.chain(&["second source", "in"]);
    flow.run().unwrap_err();
    assert_eq!((entered.lock().len(), flow.queue("second source->in").count), (4, 2));
    flow.node("slow").state = RunState::Running;
    flow.run().unwrap();
    assert_eq!((&entered.lock()[4..], done.lock().len()), (&[(0, 12), (1, 12)][..], 18));
}

#[test]
fn batch_output_lets_nothing_out_until_all_is_done() {
    let (mut flow, done, _) = grouped(Concurrency::SingleFlowFile, true);
    let seen = Log::default();
    let log = seen.clone();
    flow.each("sink", move |flowfile| {
        assert!(done.lock().len() as u64 >= 3 * (number(flowfile) + 1), "it left early");
        log.lock().push(number(flowfile));
        Ok("success")
    });
    flow.chain(&["out", "sink"]);
    flow.run().unwrap();
    assert_eq!(sorted(&seen), upto(12).iter().map(|index| index / 3).collect::<Vec<_>>());
    assert!(!flow.has_bulletin("early"));
}
