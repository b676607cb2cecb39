//! Rollback, retry, penalties and damage.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use weir_flow::plan::{Retry, RunState, Secrets};
use weir_flow::{EventKind, Fault, Level, now_millis};

use crate::harness::{Flow, Log, number, sorted, until, upto};

#[test]
fn a_passing_fault_undoes_flowfiles_and_state_together() {
    let mut flow = Flow::new();
    flow.source("source", 100, 10);
    let triggers = AtomicU32::new(0);
    flow.script("count", move |session| {
        for mut flowfile in session.get(7)? {
            let count = session.state("count").map_or(0, |count| count[0]);
            assert!(u64::from(count) == number(&flowfile) && flowfile.attribute("seen").is_none());
            session.set_state("count", [count + 1]);
            flowfile.put("seen", "yes");
            session.transfer(flowfile, "success");
        }
        if triggers.fetch_add(1, SeqCst) % 3 == 1 { Err(Fault::passing("the server is away")) } else { Ok(()) }
    });
    let seen = flow.sink("sink");
    flow.chain(&["source", "count", "sink"]);
    flow.run().unwrap();
    assert_eq!((&*seen.lock(), &*flow.engine().state("count")["count"]), (&upto(100), &[100][..]));
    assert!(flow.has_bulletin("the server is away") && !flow.has_bulletin("internal error"));
    assert_eq!(flow.events(EventKind::AttributesModified).len(), 100);
}

#[test]
fn one_flowfile_that_raises_an_error_or_a_panic_does_not_hold_up_its_batch() {
    for mishap in ["error", "panic"] {
        let mut flow = Flow::new();
        flow.source("source", 50, 50);
        let fussy = flow.each("fussy", move |flowfile| match (number(flowfile), mishap) {
            (13, "error") => Err(Fault::data("unlucky")),
            (13, _) => panic!("unlucky"),
            _ => Ok("success"),
        });
        fussy.penalty = Duration::from_secs(600);
        let seen = flow.sink("sink");
        flow.chain(&["source", "fussy", "sink"]);
        flow.start(false);
        until(|| seen.lock().len() == 49);
        assert!(flow.has_bulletin("unlucky") && flow.queue("source->fussy").count == 1);
    }
}

#[test]
fn a_flowfile_that_a_processor_forgets_stays_queued() {
    let mut flow = Flow::new();
    flow.source("source", 2, 2);
    flow.script("careless", |session| session.batch().map(drop));
    flow.chain(&["source", "careless"]);
    flow.start(false);
    until(|| flow.has_bulletin("neither transferred nor removed"));
    assert_eq!(flow.queue("source->careless").count, 2);
}

#[test]
fn retry_starts_from_the_original_and_backs_off_until_the_attempts_are_up() {
    for yields in [false, true] {
        let (mut flow, attempts) = (Flow::new(), Log::default());
        flow.source("source", 3, 3);
        let log = attempts.clone();
        let flaky = flow.each("flaky", move |flowfile| {
            assert!(flowfile.attribute("touched").is_none());
            flowfile.put("touched", "yes");
            log.lock().push((number(flowfile), now_millis()));
            let tries = log.lock().iter().filter(|attempt| attempt.0 == number(flowfile)).count();
            Ok(if tries > [0, 2, 99][number(flowfile) as usize] { "success" } else { "failure" })
        });
        flaky.retry = Some(Retry {
            relationships: vec!["failure".into()],
            count: 4,
            yields,
            max_backoff: Duration::from_millis(50),
        });
        let (passed, failed) = (flow.sink("passed"), flow.sink("failed"));
        flow.chain(&["source", "flaky", "passed"]);
        flow.connect("flaky", "failure", "failed");
        flow.run().unwrap();
        assert_eq!((sorted(&passed), sorted(&failed)), (vec![0, 1], vec![2]));
        let times: Vec<i64> =
            attempts.lock().iter().filter(|attempt| attempt.0 == 2).map(|attempt| attempt.1).collect();
        assert_eq!(times.len(), 5);
        assert!(times.windows(2).zip([20, 40, 50, 50]).all(|(pair, least)| pair[1] - pair[0] >= least), "{times:?}");
        assert_eq!(flow.events(EventKind::AttributesModified).len(), 3);
    }
}

#[test]
fn a_penalized_flowfile_waits_in_the_next_queue() {
    let (mut flow, waited) = (Flow::new(), Log::default());
    flow.source("source", 1, 1);
    flow.each("penalize", |flowfile| Ok((flowfile.penalize(), "success").1)).penalty = Duration::from_millis(150);
    let log = waited.clone();
    flow.each("sink", move |flowfile| Ok((log.lock().push(now_millis() - flowfile.entry_date), "success").1));
    flow.chain(&["source", "penalize", "sink"]);
    flow.run().unwrap();
    assert!(waited.lock()[0] >= 150);
}

#[test]
fn a_flowfile_with_damaged_content_is_set_aside_even_if_its_processor_blames_the_data() {
    let mut flow = Flow::new();
    flow.plan.repositories.max_flowfiles_per_claim = 1;
    flow.source("source", 5, 5);
    flow.script("grow", |session| {
        session.for_each("failure", |session, flowfile| session.write(flowfile, &[7; 20_000]).map(|()| "success"))
    });
    let read = flow.script("read", |session| {
        session.for_each("failure", |session, flowfile| session.bytes(flowfile).map(|_| "success").map_err(Fault::data))
    });
    read.state = RunState::Stopped;
    let seen = flow.sink("sink");
    flow.chain(&["source", "grow", "read", "sink"]);
    flow.run().unwrap_err();
    let mut claims: Vec<_> =
        std::fs::read_dir(flow.folder.join("content")).unwrap().map(|entry| entry.unwrap().path()).collect();
    claims.sort();
    std::fs::write(&claims[2], [0; 30_000]).unwrap();
    flow.node("read").state = RunState::Running;
    assert!(flow.run().unwrap_err().0[0].contains("queue 'grow->read (set aside)' holds 1 FlowFiles"));
    assert_eq!(*seen.lock(), [0, 1, 3, 4]);
    assert!(flow.has_bulletin("fails its checksum"));
}

#[test]
fn bulletins_keep_to_their_level_and_show_no_secret() {
    let mut flow = Flow::new();
    flow.plan.secrets = Secrets(vec!["hunter2".into()]);
    flow.source("source", 1, 1);
    flow.script("noisy", |session| {
        session.for_each::<&str>("failure", |session, _| {
            session.bulletin(Level::Info, "only for the log");
            Err(Fault::data("the password hunter2 is wrong"))
        })
    });
    flow.chain(&["source", "noisy"]);
    flow.run().unwrap();
    assert!(flow.has_bulletin("the password ******** is wrong") && !flow.has_bulletin("only for the log"));
    assert_eq!(flow.events(EventKind::Route)[0].detail.as_deref(), Some("the password ******** is wrong"));
}

#[test]
fn a_bin_that_fills_and_fails_in_one_session_is_retried_once_each() {
    let mut flow = Flow::new();
    flow.source("source", 40, 1);
    let (bin, faults) = (parking_lot::Mutex::new(Vec::new()), AtomicU32::new(0));
    let merge = flow.script("merge", move |session| {
        let mut bin = bin.lock();
        bin.extend(session.get(40)?.into_iter().map(|flowfile| session.hold(flowfile)).collect::<Vec<_>>());
        for held in bin.drain(..) {
            let member = session.resume(held)?;
            session.transfer(member, "failure");
        }
        if faults.fetch_add(1, SeqCst) % 3 == 1 { Err(Fault::passing("no room")) } else { Ok(()) }
    });
    merge.retry =
        Some(Retry { relationships: vec!["failure".into()], count: 2, yields: false, max_backoff: Duration::ZERO });
    let failed = flow.sink("failed");
    flow.chain(&["source", "merge"]);
    flow.connect("merge", "failure", "failed");
    flow.run().unwrap();
    assert_eq!((sorted(&failed), flow.engine().status().queued_bytes), (upto(40), 0));
}

#[test]
fn content_of_sessions_that_roll_back_is_swept() {
    let (mut flow, attempts) = (Flow::new(), std::sync::Arc::new(AtomicU32::new(0)));
    flow.plan.repositories.content_archive_size = 0;
    let counted = attempts.clone();
    flow.script("source", move |session| {
        if counted.fetch_add(1, SeqCst) >= 70 {
            return Ok(());
        }
        let mut flowfile = session.create();
        session.write(&mut flowfile, &[0; 20_000])?;
        Err(Fault::passing("the connection broke"))
    });
    flow.start(false);
    until(|| attempts.load(SeqCst) > 70 && flow.engine().status().disk.content_bytes == 0);
}
