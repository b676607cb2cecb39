//! What crosses a link, and what holds it back.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::json;
use weir_crds::ProcessGroup;
use weir_engine::testing::MemoryRecorder;
use weir_engine::{Options, await_exhaustion};
use weir_flow::EventKind;
use weir_flow::plan::RunState;
use weir_ports::{Group, Ports};

use crate::faults::Network;
use crate::flows::{Script, assert_each_once, listed, row};
use crate::world::{World, connection, eventually, flow, options, release};

fn held_back(group: &Group, name: &str) -> bool {
    group.status().components.iter().any(|component| component.name == name && component.held_back)
}

#[test]
fn in_one_process_a_port_fans_out_and_in_at_any_size() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let connections =
        [("a", "b"), ("a", "c"), ("b", "d"), ("c", "d")].map(|(from, to)| connection(from, to, json!({})));
    for (count, size, attribute_size) in [(3000, 20, 0), (3, 0, 0), (2, 5 << 20, 0), (2, 10, 3 << 20)] {
        let (folder, script) = (tempfile::tempdir().unwrap(), Script { size, attribute_size, ..Script::default() });
        script.count.store(count, Relaxed);
        let ports = Ports::new(folder.path(), None, None);
        let plans = [
            row("a", &["numbers", "out"]),
            row("b", &["in", "out"]),
            row("c", &["in", "out"]),
            row("d", &["in", "list"]),
        ];
        let groups = plans.map(|plan| {
            let options =
                Options { to_exhaustion: true, ..options(&runtime, &folder.path().join(&plan.name), &script) };
            ports
                .start(flow(&ProcessGroup::new(&plan.name.clone(), Default::default()), plan, &connections), options)
                .unwrap()
        });
        runtime.block_on(await_exhaustion(&groups.each_ref().map(|group| group.engine().clone()))).unwrap();
        let mut numbers = listed([folder.path().join("d.list")]);
        numbers.sort_unstable();
        assert_eq!(numbers, Vec::from_iter((0..count).flat_map(|number| [number; 2])));
    }
}

#[test]
fn a_flowfile_keeps_its_identity_and_its_order_and_both_ends_record_it() {
    let Some(world) = World::new(vec![connection("a", "b", json!({}))]) else { return };
    let recorders: [Arc<MemoryRecorder>; 2] = Default::default();
    world.script.count.store(3000, Relaxed);
    let _sender = world.start_with(row("a", &["numbers", "out"]), "a", |it, _| it.recorder = recorders[0].clone());
    let _receiver = world.start_with(row("b", &["in", "list"]), "b", |it, _| it.recorder = recorders[1].clone());
    let events =
        |end: usize, kind| Vec::from_iter(recorders[end].events().into_iter().filter(|event| event.kind == kind));
    eventually("all has arrived", || world.listed(&["b"]).len() >= 3000 && events(0, EventKind::Send).len() >= 3000);
    assert_eq!(world.listed(&["b"]), Vec::from_iter(0..3000));
    let (sent, received) = (events(0, EventKind::Send), events(1, EventKind::Receive));
    assert_eq!(sent.len(), received.len());
    for (sent, received) in sent.iter().zip(&received) {
        assert_eq!((&sent.flowfile, &sent.detail), (&received.flowfile, &received.detail));
    }
    eventually("the stream is empty", || world.stats(0).bytes == 0);
}

#[test]
fn an_absent_receiver_holds_its_source_back_and_disturbs_no_other_connection() {
    let limits =
        [json!({"backPressure": {"count": 200}}), json!({"backPressure": {"size": "64Ki", "count": 2000}}), json!({})];
    let ends = [("a", "b"), ("c", "b"), ("c2", "d")];
    let Some(world) =
        World::new(ends.iter().zip(limits).map(|((from, to), spec)| connection(from, to, spec)).collect())
    else {
        return;
    };
    world.script.count.store(6000, Relaxed);
    let senders = ["a", "c", "c2"].map(|name| world.start(row(name, &["numbers", "out"]), name));
    let _other = world.start(row("d", &["in", "list"]), "d");
    for (index, sender) in senders[..2].iter().enumerate() {
        eventually("the source is held back", || world.stats(index).full && held_back(sender, "numbers"));
    }
    eventually("the other connection has delivered", || world.listed(&["d"]).len() == 6000);
    assert!((200..=250).contains(&world.stats(0).flowfiles) && world.stats(1).bytes <= 64 << 10);

    let _receiver = world.start(row("b", &["in", "list"]), "b");
    eventually("all has arrived", || world.listed(&["b"]).len() >= 12_000);
    let mut numbers = world.listed(&["b"]);
    numbers.sort_unstable();
    assert!(numbers.into_iter().eq((0..6000).flat_map(|number| [number; 2])));
}

#[test]
fn large_content_waits_in_the_stream_without_its_sender_and_leaves_nothing() {
    let Some(mut world) = World::new(vec![connection("a", "b", json!({}))]) else { return };
    (world.script.size, world.script.attribute_size) = (3 << 20, 2 << 20);
    world.script.count.store(2, Relaxed);
    let sender = world.start(row("a", &["numbers", "out"]), "a");
    eventually("both are sent", || world.stats(0).flowfiles == 2 && sender.status().empty);
    drop(sender);
    let _receiver = world.start(row("b", &["in", "list"]), "b");
    eventually("both are taken", || world.listed(&["b"]).len() == 2 && world.stats(0).bytes == 0);
    assert_eq!(world.listed(&["b"]), [0, 1]);
}

#[test]
fn what_has_waited_too_long_expires_with_an_event() {
    let Some(world) = World::new(vec![connection("a", "b", json!({"expiration": "3s"}))]) else { return };
    world.script.count.store(5, Relaxed);
    let _sender = world.start(row("a", &["numbers", "out"]), "a");
    eventually("they are old", || world.stats(0).oldest.is_some_and(|time| time.elapsed().unwrap().as_secs() >= 3));
    let recorder = Arc::<MemoryRecorder>::default();
    let _receiver = world.start_with(row("b", &["in", "list"]), "b", |it, _| it.recorder = recorder.clone());
    world.script.count.store(6, Relaxed);
    eventually("the new one has arrived", || !world.listed(&["b"]).is_empty());
    assert_eq!(world.listed(&["b"]), [5]);
    assert_eq!(recorder.events().iter().filter(|event| event.kind == EventKind::Expire).count(), 5);
}

#[test]
fn a_connection_is_added_to_running_workers_and_its_removal_strands_nothing() {
    let Some(mut world) = World::new(Vec::new()) else { return };
    let (sending, mut receiving) = (row("a", &["numbers", "out"]), row("b", &["in", "list"]));
    (receiving.nodes[1].state, receiving.connections[0].max_count) = (RunState::Stopped, 1);
    let (sender, receiver) = (world.start(sending.clone(), "a"), world.start(receiving.clone(), "b"));
    world.connections.push(connection("a", "b", json!({})));
    sender.apply(flow(&world.group("a"), sending, &world.connections)).unwrap();
    receiver.apply(flow(&world.group("b"), receiving, &world.connections)).unwrap();
    ["a", "b"].into_iter().for_each(|group| world.renew(group, group));
    for count in [1, 2] {
        world.script.count.store(count, Relaxed);
        eventually("it is queued", || receiver.status().queued_count == count);
    }
    receiver.apply(flow(&world.group("b"), row("b", &["in", "list"]), &[])).unwrap();
    eventually("both have arrived", || world.listed(&["b"]).len() == 2);
    assert_each_once(world.listed(&["b"]), 2);
}

#[test]
fn a_repeated_message_is_dropped_by_any_volume_and_a_damaged_one_is_kept() {
    let Some(world) = World::new(vec![connection("a", "b", json!({}))]) else { return };
    let (admin, stream) = (&world.admin, world.link(0).stream);
    world.script.count.store(10, Relaxed);
    let _sender = world.start(row("a", &["numbers", "out"]), "a");
    eventually("it is sent", || world.stats(0).flowfiles == 10);
    let message = world.runtime.block_on(admin.next(&stream, ">", 1)).unwrap().unwrap();
    let send = |payload| world.runtime.block_on(admin.publish(message.subject.clone(), None, payload)).unwrap();
    for volume in ["b-0", "b-1"] {
        send(message.payload.clone());
        let receiver = world.start(row("b", &["in", "list"]), volume);
        eventually("the stream is empty", || world.stats(0).flowfiles == 0);
        release(receiver);
    }
    assert_each_once(world.listed(&["b-0", "b-1"]), 10);

    let position = send(message.payload.slice(..message.payload.len() - 1));
    world.script.count.store(11, Relaxed);
    let receiver = world.start(row("b", &["in", "list"]), "b-2");
    let complaint = format!("message {position} of {stream}, and keeps trying: a message fails its checksum");
    eventually("it is reported", || receiver.status().bulletins.iter().any(|it| it.message.contains(&complaint)));
    assert_eq!(world.stats(0).flowfiles, 11);
    world.runtime.block_on(admin.remove(&stream, position)).unwrap();
    eventually("the lane goes on", || world.listed(&["b-2"]) == [10]);
}

#[test]
fn what_was_packed_before_the_servers_limit_was_known_is_packed_again() {
    let Some(mut world) = World::with_server("max_payload: 16KB", vec![connection("a", "b", json!({}))]) else {
        return;
    };
    let network = Network::to(&world.nats.ports);
    world.script.size = 1000;
    world.script.count.store(100, Relaxed);
    let mut stopped = row("a", &["numbers", "out"]);
    stopped.nodes[1].state = RunState::Stopped;
    let sender = world.start(stopped, "a");
    eventually("they are queued", || sender.status().queued_count == 100);
    drop(sender);
    network.cut(true);
    let sender = world.start_with(row("a", &["numbers", "out"]), "a", |_, endpoint| endpoint.url = network.url());
    eventually("they are packed", || {
        sender.status().queues.iter().any(|it| it.name == "a-b (outbox)" && it.in_hand == 100)
    });
    network.cut(false);
    let _receiver = world.start(row("b", &["in", "list"]), "b");
    eventually("all has arrived", || world.listed(&["b"]).len() >= 100);
    assert_eq!(world.listed(&["b"]), Vec::from_iter(0..100));
}
