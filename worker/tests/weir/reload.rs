//! Changes to a running flow's files.

use std::fs;
use std::os::unix::fs::symlink;

use crate::harness::{Folder, MOVE, stopped, until};

#[test]
fn a_good_change_is_applied_with_the_queues_kept_and_a_bad_one_is_not() {
    let folder = Folder::with(&stopped(MOVE));
    folder.write("in/a", "one");
    let (run, api) = folder.serve("run flow.yaml");
    until("the FlowFile", || api.status()["queuedCount"] == 1);

    let second = MOVE.replace("first", "second");
    folder.write("flow.yaml", &second.replace("PutFile", "PutFiel"));
    until("the refusal", || api.status()["loadError"].as_str().is_some_and(|it| it.contains("flow.yaml:9:")));
    assert_eq!(api.status()["revision"], "first");
    folder.write("in/b", "two");
    until("the last good flow to take another", || api.status()["queuedCount"] == 2);

    fs::write(folder.at("flow.yaml"), second).unwrap();
    folder.await_file("out/a", "one");
    folder.await_file("out/b", "two");
    until("the new revision", || api.status()["revision"] == "second" && api.status()["loadError"].is_null());
    run.said("the last good flow keeps running");
}

#[test]
fn groups_come_and_go_with_their_files() {
    let folder = Folder::with(MOVE);
    let (_run, api) = folder.serve("run .");
    folder.write("more/a", "one");
    folder.write("other.yml", &MOVE.replace("name: move", "name: other").replace("Directory: in", "Directory: more"));
    folder.await_file("out/a", "one");
    until("both groups", || api.call("GET", "/api/v1/status").0 == 400);
    assert_eq!(api.call("GET", "/api/v1/status?group=other").0, 200);
    fs::remove_file(folder.at("flow.yaml")).unwrap();
    until("one group", || api.status()["group"] == "other");
    assert_eq!(api.call("GET", "/api/v1/status?group=move").0, 404);
}

/// Writes one version of a mounted volume with one file, as the kubelet does.
fn mount(folder: &Folder, volume: &str, version: u32, file: &str, text: &str) {
    folder.write(&format!("{volume}/..{version}/{file}"), text);
    let volume = folder.at(volume);
    symlink(format!("..{version}"), volume.join("..data_tmp")).unwrap();
    fs::rename(volume.join("..data_tmp"), volume.join("..data")).unwrap();
    match version {
        1 => symlink(format!("..data/{file}"), volume.join(file)).unwrap(),
        _ => fs::remove_dir_all(volume.join(format!("..{}", version - 1))).unwrap(),
    }
}

#[test]
fn a_pod_follows_its_mounted_flow_and_secrets() {
    let folder = Folder::with("");
    // The source runs whenever it is restarted, which a new value behind its parameter must bring about.
    let flow =
        MOVE.replace("{out: out}", "{out: out, key: {secretKeyRef: {name: tls, key: key}, asFile: true}}").replace(
            "GetFile, properties: {Input Directory: in, Polling Interval: 0 sec}",
            "GenerateFlowFile, scheduling: {period: 1 day}, properties: {Custom Text: '#{key}'}",
        );
    mount(&folder, "flow", 1, "flow.yaml", &flow);
    mount(&folder, "secrets", 1, "tls_key", "old");
    folder.write("token", "sesame\n");
    let flags = "--group move --secrets-dir secrets --token-file token --content-dir content --provenance-dir events";
    let (_run, api) = folder.serve(&format!("run flow {flags}"));
    let written = || fs::read_dir(folder.at("out")).map_or(0, Iterator::count);
    until("the first run", || written() == 1);
    assert!(folder.at("content/move").is_dir() && folder.at("events/move").is_dir());

    mount(&folder, "secrets", 2, "tls_key", "new");
    until("a restart", || written() == 2);
    for (version, revision) in [(2, "second"), (3, "third")] {
        mount(&folder, "flow", version, "flow.yaml", &flow.replace("first", revision));
        until("the new revision", || api.status()["revision"] == revision);
    }
    assert_eq!(written(), 2);
}
