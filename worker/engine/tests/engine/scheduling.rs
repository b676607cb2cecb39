//! When processors run, and how many at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use weir_flow::cron::Cron;
use weir_flow::now_millis;
use weir_flow::plan::{RunState, Schedule};
use weir_flow::status::ComponentState;

use crate::harness::{Flow, Log, sorted, until, upto};

/// The times at which a processor with this schedule sees its first three FlowFiles.
fn times(schedule: Schedule, as_source: bool) -> Vec<i64> {
    let (mut flow, times) = (Flow::new(), Log::default());
    let log = times.clone();
    let timed = flow.script("timed", move |session| {
        for flowfile in if as_source { vec![session.create()] } else { session.batch()? } {
            log.lock().push(now_millis());
            session.transfer(flowfile, "success");
        }
        Ok(())
    });
    timed.schedule = schedule;
    if !as_source {
        flow.source("source", 10, 10);
        flow.chain(&["source", "timed"]);
    }
    flow.start(false);
    until(|| times.lock().len() >= 3);
    times.lock()[..3].to_vec()
}

#[test]
fn a_period_lies_between_triggers_and_each_takes_one_flowfile() {
    for as_source in [true, false] {
        let times = times(Schedule::Period(Duration::from_millis(60)), as_source);
        assert!(times.windows(2).all(|pair| pair[1] - pair[0] >= 60), "{times:?}");
    }
}

#[test]
fn cron_fires_once_at_each_of_its_times() {
    std::thread::scope(|scope| {
        for as_source in [true, false] {
            scope.spawn(move || {
                let began = now_millis() / 1000;
                let times = times(Schedule::Cron(Cron::parse("* * * * * ?", None).unwrap()), as_source);
                let seconds: Vec<_> = [began].into_iter().chain(times.iter().map(|time| (time + 5) / 1000)).collect();
                assert!(seconds.is_sorted_by(|a, b| a < b), "{times:?}");
            });
        }
    });
}

#[test]
fn a_run_to_exhaustion_does_not_wait_for_a_sources_schedule() {
    let mut flow = Flow::new();
    flow.source("source", 10, 3).schedule = Schedule::Cron(Cron::parse("0 0 0 29 2 ?", None).unwrap());
    let seen = flow.sink("sink");
    flow.chain(&["source", "sink"]);
    flow.run().unwrap();
    assert_eq!(*seen.lock(), upto(10));
}

#[test]
fn concurrent_tasks_run_together_and_no_more_of_them() {
    let (mut flow, inside, most) = (Flow::new(), Arc::new(AtomicU32::new(0)), Arc::new(AtomicU32::new(0)));
    flow.source("source", 300, 300);
    let peak = most.clone();
    let parallel = flow.script("parallel", move |session| {
        let Some(flowfile) = session.get_one()? else { return Ok(()) };
        peak.fetch_max(inside.fetch_add(1, SeqCst) + 1, SeqCst);
        until(|| peak.load(SeqCst) >= 3);
        inside.fetch_sub(1, SeqCst);
        session.transfer(flowfile, "success");
        Ok(())
    });
    parallel.concurrent_tasks = 3;
    let seen = flow.sink("sink");
    flow.chain(&["source", "parallel", "sink"]);
    flow.run().unwrap();
    assert_eq!((most.load(SeqCst), sorted(&seen)), (3, upto(300)));
}

#[test]
fn only_what_may_run_is_started_and_status_says_why() {
    let mut flow = Flow::new();
    flow.source("primary", u64::MAX, 0).primary_only = true;
    flow.source("stopped", 1, 1).state = RunState::Stopped;
    flow.source("disabled", 1, 1).state = RunState::Disabled;
    flow.source("invalid", 1, 1).state = RunState::Invalid(vec!["no folder".into()]);
    flow.start(false);
    let states =
        |flow: &Flow| flow.engine().status().components.iter().map(|component| component.state).collect::<Vec<_>>();
    use ComponentState::{Disabled, Invalid, Running, Standby, Stopped};
    until(|| states(&flow) == [Running, Stopped, Disabled, Invalid]);
    assert_eq!(flow.engine().status().components[3].reasons, ["no folder"]);
    flow.engine().set_primary(false);
    assert_eq!(states(&flow)[0], Standby);
    flow.engine().set_primary(true);
    until(|| flow.starts("primary") == 2);
    assert_eq!(["stopped", "disabled", "invalid"].map(|name| flow.starts(name)), [0; 3]);
}

#[test]
fn a_processor_with_no_input_is_not_triggered() {
    let mut flow = Flow::new();
    flow.source("source", 0, 0);
    flow.sink("sink");
    flow.chain(&["source", "sink"]);
    flow.start(false);
    let triggers = |index: usize| flow.engine().status().components[index].triggers;
    until(|| triggers(0) >= 5 && triggers(1) >= 1);
    assert_eq!(triggers(1), 1);
}

#[test]
fn draining_stops_the_source_and_empties_the_queues() {
    let mut flow = Flow::new();
    flow.source("source", u64::MAX, 50);
    let seen = flow.sink("sink");
    flow.chain(&["source", "sink"]);
    flow.start(false);
    until(|| !seen.lock().is_empty());
    flow.engine().set_draining(true);
    until(|| flow.engine().status().empty);
    let made = flow.engine().status().components[0].flowfiles_out;
    assert!(*seen.lock() == upto(made));
}

#[test]
fn a_cron_time_that_passed_on_standby_is_not_made_up() {
    let (mut flow, times) = (Flow::new(), Log::default());
    let log = times.clone();
    let source = flow.script("source", move |_| {
        log.lock().push(now_millis());
        Ok(())
    });
    (source.schedule, source.primary_only) = (Schedule::Cron(Cron::parse("* * * * * ?", None).unwrap()), true);
    flow.start(false).set_primary(false);
    let began = now_millis();
    until(|| now_millis() > began + 1200 && now_millis() % 1000 > 200);
    let promoted = now_millis();
    times.lock().clear();
    flow.engine().set_primary(true);
    until(|| !times.lock().is_empty());
    assert!((times.lock()[0] + 5) / 1000 > promoted / 1000);
}

#[test]
fn an_endless_source_runs_once_in_each_run_whatever_its_tasks_and_restarts() {
    let mut flow = Flow::new();
    flow.source("endless", u64::MAX, 1).concurrent_tasks = 3;
    let seen = flow.sink("sink");
    flow.chain(&["endless", "sink"]);
    for (run, count) in [("first", 1), ("first", 1), ("second", 2)] {
        flow.plan.run = Some(run.into());
        flow.run().unwrap();
        flow.node("endless").penalty += Duration::from_secs(1);
        flow.run().unwrap();
        flow.stop();
        assert_eq!(*seen.lock(), upto(count));
    }
}
