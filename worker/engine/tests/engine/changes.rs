//! A changed flow is applied while it runs.

use std::sync::Arc;
use std::time::Duration;

use weir_engine::testing::settings;
use weir_flow::plan::{NodeKind, RunState, ServiceNode};
use weir_flow::{Context, Declaration, EventKind, Fault, Kind, Property, Service};

use crate::harness::{Flow, SCRIPTED, until, upto};

#[test]
fn only_the_changed_processor_restarts_and_nothing_in_flight_is_lost() {
    let mut flow = Flow::new();
    flow.source("source", u64::MAX, 20);
    flow.each("changing", |_| Ok("success"));
    let seen = flow.sink("sink");
    flow.chain(&["source", "changing", "sink"]);
    flow.start(false);
    for round in 1..=10 {
        let before = seen.lock().len();
        until(|| flow.starts("changing") == round && seen.lock().len() > before);
        flow.node("changing").penalty = Duration::from_secs(round as u64);
        flow.plan.connections[0].max_count = 100 * round as u64;
        flow.plan.nodes.reverse();
        flow.engine().apply(flow.plan.clone());
    }
    flow.engine().set_draining(true);
    until(|| flow.engine().status().empty);
    let count = seen.lock().len() as u64;
    assert!(*seen.lock() == upto(count));
    assert_eq!((flow.starts("source"), flow.starts("sink")), (1, 1));
}

#[test]
fn a_removed_queue_is_kept_and_reported_until_it_returns_or_is_given_up() {
    for gives_up in [false, true] {
        let mut flow = Flow::new();
        flow.source("source", 5, 5);
        let seen = flow.sink("sink");
        flow.node("sink").state = RunState::Stopped;
        flow.chain(&["source", "sink"]);
        flow.run().unwrap_err();
        let connection = flow.plan.connections.remove(0);
        assert!(flow.run().unwrap_err().0[0].ends_with("the flow has no connection of that name"));
        assert!(flow.queue("source->sink").stranded && flow.has_bulletin("'source->sink' holds 5 FlowFiles"));
        if gives_up {
            flow.plan.drop_queues.push(connection.name);
        } else {
            flow.plan.connections.push(connection);
            flow.node("sink").state = RunState::Running;
        }
        flow.run().unwrap();
        assert_eq!((seen.lock().len(), flow.events(EventKind::Drop).len()), (if gives_up { 0 } else { 5 }, 5));
    }
}

const HOST: Property = Property::new("Host", Kind::Text, "");

static POOL: Declaration = Declaration {
    properties: &[HOST],
    ..Declaration::service("Pool", "", &["Any"], |settings| Ok(Box::new(Pool(settings.get(&HOST)?))))
};

struct Pool(String);

impl Service for Pool {
    fn enable(self: Box<Self>, _: &Context) -> Result<Arc<dyn std::any::Any + Send + Sync>, Fault> {
        if self.0 == "nowhere" { Err(Fault::passing("no such host")) } else { Ok(Arc::new(self.0)) }
    }
}

#[test]
fn a_changed_service_restarts_its_users_and_one_that_fails_keeps_them_from_starting() {
    let mut flow = Flow::new();
    flow.source("user", 0, 0).kind =
        NodeKind::Processor(&SCRIPTED, settings(&SCRIPTED, &[("Service", "pool")], None).unwrap());
    flow.source("other", 0, 0);
    let pool = |host| {
        let settings = settings(&POOL, &[("Host", host)], None).unwrap();
        vec![ServiceNode { name: "pool".into(), declaration: &POOL, settings, state: RunState::Running, shared: false }]
    };
    flow.plan.services = pool("nowhere");
    flow.start(true);
    until(|| flow.has_bulletin("controller service 'pool': no such host"));
    assert_eq!(flow.engine().status().components[2].reasons, ["no such host"]);
    for (host, starts) in [("here", 1), ("here", 1), ("there", 2)] {
        flow.plan.services = pool(host);
        flow.run().unwrap();
        assert_eq!((flow.starts("user"), flow.starts("other")), (starts, 1));
    }
}
