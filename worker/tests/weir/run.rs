//! Runs from start to exit.

use rustix::process::Signal;
use serde_json::Value;

use crate::harness::{Folder, MOVE, stopped, until};

#[test]
fn a_run_to_exhaustion_does_its_work_and_sums_it_up() {
    let folder = Folder::with(MOVE);
    folder.write("in/a", "one");
    let run = folder.weir("run flow.yaml --until-idle --param out=there --data-dir data", 0);
    assert_eq!((folder.read("there/a").as_deref(), folder.read("in/a")), (Some("one"), None));
    assert!(folder.at("data/move").is_dir());
    run.said("leaves 0 FlowFiles queued").said("1 (3 B)");
    folder.weir("run flow.yaml --param in=x", 1).said("no group has a parameter 'in'");
    folder.weir("run flow.yaml --group mvoe", 1).said("there is no ProcessGroup 'mvoe'");
}

#[test]
fn stuck_data_is_named_and_kept_for_the_next_run() {
    let folder = Folder::with(&stopped(MOVE));
    folder.write("in/a", "one");
    folder.weir("run . --until-idle", 3).said("read->write").said("leaves 1 FlowFile queued");
    assert_eq!(folder.read("in/a"), None);
    folder.write("flow.yaml", MOVE);
    folder.weir("run . --until-idle", 0);
    assert_eq!(folder.read("out/a").as_deref(), Some("one"));
}

#[test]
fn a_group_that_runs_to_completion_ends_the_run_unless_it_is_being_watched() {
    let folder = Folder::with(&format!("{MOVE}  runToCompletion: true\n"));
    folder.write("in/a", "one");
    folder.weir("run .", 0);
    assert_eq!(folder.read("out/a").as_deref(), Some("one"));
    let (_run, api) = folder.serve("run .");
    until("exhaustion", || api.status()["exhausted"] == true);
}

#[test]
fn a_signal_stops_it_cleanly_and_a_second_run_is_kept_out() {
    let folder = Folder::with(MOVE);
    for signal in [Signal::TERM, Signal::INT] {
        let mut run = folder.start("run . --log-format json");
        run.await_log("started");
        folder.weir("run .", 1).said("another worker is using");
        run.signal(signal);
        run.await_exit(0);
        assert!(run.log().lines().all(|line| serde_json::from_str::<Value>(line).unwrap()["message"].is_string()));
    }
}

#[test]
fn a_secret_from_a_manifest_is_a_private_file_for_as_long_as_the_run() {
    let flow =
        MOVE.replace("{out: out}", "{out: out, key: {secretKeyRef: {name: tls, key: key}, asFile: true}}").replace(
            "GetFile, properties: {Input Directory: in, Polling Interval: 0 sec}",
            "GenerateFlowFile, properties: {Custom Text: '#{key}', filename: path}",
        );
    let folder = Folder::with(&flow);
    folder.weir("validate .", 0);
    folder.weir("run .", 1).said("there is no Secret 'tls'");
    folder.write("secret.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: tls}\ndata: {key: aHVudGVyMg==}");
    let mut run = folder.start("run .");
    until("the path", || folder.read("out/path").is_some());
    let file = folder.read("out/path").unwrap();
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "hunter2");
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&std::fs::metadata(&file).unwrap()) & 0o777, 0o600);
    run.signal(Signal::TERM);
    run.await_exit(0);
    assert!(!std::fs::exists(file).unwrap());
}

/// `MOVE` as two groups, with the receiver written first.
const JOINED: &str = "apiVersion: weir.dev/v1alpha1
kind: ProcessGroup
metadata: {name: receiver}
spec:
  inputPorts: [{name: files}]
  processors: [{name: write, type: PutFile, properties: {Directory: out}, autoTerminate: [success, failure]}]
  connections: [{from: files, to: write}]
---
apiVersion: weir.dev/v1alpha1
kind: ProcessGroup
metadata: {name: sender}
spec:
  processors: [{name: read, type: GetFile, properties: {Input Directory: in}}]
  outputPorts: [{name: files}]
  connections: [{from: read, relationships: [success], to: files}]
---
apiVersion: weir.dev/v1alpha1
kind: PortConnection
metadata: {name: files}
spec: {from: {group: sender, port: files}, to: {group: receiver, port: files}}
";

#[test]
fn what_one_group_cannot_send_alone_crosses_once_both_run() {
    let folder = Folder::with(JOINED);
    folder.write("in/a", "one");
    folder.weir("run . --until-idle --group sender", 3).said("read->files");
    folder.write("in/b", "two");
    folder.weir("run . --until-idle", 0);
    assert_eq!(["out/a", "out/b"].map(|file| folder.read(file).unwrap()), ["one", "two"]);
}
