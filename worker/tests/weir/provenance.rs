use serde_json::Value;
use weir_bucket::testing::Minio;

use crate::harness::{Folder, until};

/// Writes each line of a file to a file of its own.
const SPLIT: &str = r##"apiVersion: weir.dev/v1alpha1
kind: ProcessGroup
metadata: {name: lines, namespace: shop}
spec:
  repositories: {}
  processors:
    - {name: read, type: GetFile, properties: {Input Directory: in, Polling Interval: 0 sec}, yieldDuration: 20 ms}
    - {name: split, type: SplitText, properties: {Line Split Count: 1}, autoTerminate: [original, failure]}
    - {name: name, type: UpdateAttribute, properties: {filename: "line-${fragment.index}"}}
    - {name: write, type: PutFile, properties: {Directory: out}, autoTerminate: [success, failure]}
  connections:
    - {from: read, relationships: [success], to: split}
    - {from: split, relationships: [splits], to: name}
    - {from: name, relationships: [success], to: write}
"##;

fn json(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.weir(&format!("provenance {arguments} -o json"), 0).output()).unwrap()
}

fn column(answer: &Value, field: &str) -> Vec<String> {
    answer["events"].as_array().unwrap().iter().map(|event| event[field].as_str().unwrap().to_owned()).collect()
}

/// Its second line is too long to travel with its FlowFile.
fn input(repeats: usize) -> (String, String) {
    let long = "0123456789".repeat(repeats);
    (format!("short\n{long}\nlast"), long)
}

#[test]
fn a_finished_run_can_be_searched_followed_and_shown_in_its_data_directory() {
    let (folder, (file, long)) = (Folder::with(SPLIT), input(5000));
    folder.weir("provenance search", 1).said("cannot read provenance in .weir");
    folder.write("in/lines.txt", &file);
    folder.weir("run flow.yaml --until-idle", 0);

    let found = json(&folder, "search --type attributes_modified --attribute filename=line-2 --since 1h");
    let ([event], [uuid]) = (&column(&found, "id")[..], &column(&found, "flowFile")[..]) else { panic!("{found}") };
    let shown = json(&folder, &format!("show {event}"));
    assert_eq!(shown["before"]["attributes"]["filename"], "lines.txt");
    assert_eq!(shown["after"]["attributes"]["filename"], "line-2");
    assert!(folder.weir(&format!("provenance show {event}"), 0).output().contains("BEFORE, IN split->name"));
    assert_eq!(folder.weir(&format!("provenance content {event}"), 0).output(), long);

    let lineage = json(&folder, &format!("lineage {uuid}"));
    let steps = column(&lineage, "filename").into_iter().zip(column(&lineage, "type"));
    let (own, parents): (Vec<_>, Vec<_>) = steps.partition(|(name, _)| name == "line-2");
    assert_eq!(Vec::from_iter(own.iter().map(|(_, kind)| kind)), ["ATTRIBUTES_MODIFIED", "SEND", "DROP"]);
    assert_eq!(Vec::from_iter(parents.iter().take(2).map(|(_, kind)| kind)), ["RECEIVE", "FORK"]);
    assert!(parents.iter().all(|(name, _)| name == "lines.txt"));

    let first = folder.weir("provenance search -c write -t SEND --limit 2", 0);
    let cursor = first.log().split_once("use ").unwrap().1.trim().to_owned();
    assert_eq!(column(&json(&folder, &format!("search -c write -t SEND {cursor}")), "filename"), ["line-1"]);

    folder.weir(&format!("provenance replay {event}"), 1).said("only a running flow can replay");
    folder.weir("provenance search --type MOVE", 2).said("RECEIVE");
    folder.weir("provenance show 1-2-3-4", 1).said("there is no event");
}

#[test]
fn a_running_flow_replays_a_flowfile_as_its_processor_found_it() {
    let (folder, (file, long)) = (Folder::with(SPLIT), input(5000));
    let (_run, api) = folder.serve("run flow.yaml");
    let url = format!("--url http://{}", api.address);
    folder.write("in/lines.txt", &file);
    let sent = || json(&folder, &format!("search -t SEND -a filename=line-2 {url}"));
    until("the event", || !column(&sent(), "id").is_empty());
    let (event, original) = (column(&sent(), "id").remove(0), column(&sent(), "flowFile").remove(0));
    assert_eq!(folder.weir(&format!("provenance content {event} --before {url}"), 0).output(), long);

    std::fs::remove_file(folder.at("out/line-2")).unwrap();
    let replayed = json(&folder, &format!("replay {event} {url}"));
    assert_eq!(replayed["queue"], "name->write");
    folder.await_file("out/line-2", &long);
    let (status, body) = api.call("GET", &format!("/api/v1/provenance/lineage/{original}"));
    let lineage: Value = serde_json::from_str(&body).unwrap();
    let replay = column(&lineage, "type").iter().position(|kind| kind == "REPLAY").unwrap();
    assert_eq!((status, &lineage["events"][replay]["flowFile"]), (200, &replayed["flowFile"]));

    let received = column(&json(&folder, &format!("search -t RECEIVE {url}")), "id").remove(0);
    assert_eq!(api.call("POST", &format!("/api/v1/provenance/events/{received}/replay")).0, 409);
    folder.weir(&format!("provenance search --archive {url}"), 1).said("no group here has spec.repositories.archive");
    folder.write("wrong", "token");
    folder.weir(&format!("provenance search --token-file wrong {url}"), 1).said("401");
}

#[test]
fn history_in_a_bucket_outlives_its_volume_and_is_replayed_on_the_next() {
    let Some(minio) = Minio::start() else { return };
    let (bucket, credentials) = (minio.bucket("history"), minio.credentials());
    let (url, endpoint) = (&bucket.url, &bucket.options["aws_endpoint"]);
    let archive = format!("{{url: '{url}', options: {{aws_endpoint: '{endpoint}'}}, credentialsSecret: keys}}");
    let flow = SPLIT.replace("{}", &format!("{{content: {{archiveSize: 0}}, archive: {archive}}}"));
    // More than one part of an upload.
    let (folder, (file, long)) = (Folder::with(&flow), input(600_000));
    folder.weir("run flow.yaml --until-idle", 1).said("the bucket has no credentials");
    credentials.iter().for_each(|(key, value)| folder.write(&format!("secrets/keys_{key}"), value));
    folder.write("in/lines.txt", &file);
    folder.weir("run flow.yaml --until-idle --secrets-dir secrets", 0);
    ["out", ".weir"].into_iter().for_each(|lost| std::fs::remove_dir_all(folder.at(lost)).unwrap());

    let options = credentials.iter().map(|(key, value)| format!(" --bucket-option {key}={value}"));
    let direct =
        format!("--bucket {url} -n shop --bucket-option aws_endpoint={endpoint}{}", String::from_iter(options));
    let events = column(&json(&folder, &format!("search -t SEND -a filename=line-2 {direct}")), "id");
    assert!(folder.weir(&format!("provenance content {} {direct}", events[0]), 0).output() == long);

    let (_run, api) = folder.serve("run flow.yaml --secrets-dir secrets");
    let url = format!("--url http://{}", api.address);
    assert_eq!(column(&json(&folder, &format!("search {url}")), "id"), [""; 0]);
    assert_eq!(column(&json(&folder, &format!("search -t SEND -a filename=line-2 --archive {url}")), "id"), events);
    json(&folder, &format!("replay {} {url}", events[0]));
    folder.await_file("out/line-2", &long);
}
