//! Probes, metrics, status and drain.

use crate::harness::{Api, Folder, MOVE, stopped, until};

#[test]
fn only_probes_and_metrics_need_no_token() {
    let flow = stopped(MOVE).replace("name: read", r#"name: 'say "hi"'"#).replace("from: read", r#"from: 'say "hi"'"#);
    let folder = Folder::with(&flow);
    folder.write("in/a", "one");
    let (_run, api) = folder.serve("run .");
    until("the FlowFile", || api.status()["queuedCount"] == 1);
    for token in ["", "wrong"] {
        let stranger = Api { address: api.address.clone(), token: token.to_owned() };
        let calls = [
            ("GET", "/healthz"),
            ("GET", "/readyz"),
            ("GET", "/metrics"),
            ("GET", "/api/v1/status"),
            ("POST", "/api/v1/drain"),
        ];
        assert_eq!(calls.map(|(method, path)| stranger.call(method, path).0), [200, 200, 200, 401, 401]);
    }
    for (series, value) in [
        (r#"weir_component_out_flowfiles_total{group="move",component="say \"hi\"",type="GetFile"} "#, 1.0),
        (r#"weir_component_running{group="move",component="write",type="PutFile"} "#, 0.0),
        (r#"weir_queue_bytes{group="move",queue="say \"hi\"->write",from="say \"hi\"",to="write"} "#, 3.0),
    ] {
        let sample = || api.call("GET", "/metrics").1.lines().find_map(|line| line.strip_prefix(series)?.parse().ok());
        until(series, || sample() == Some(value));
    }
}

#[test]
fn a_drain_outlasts_a_kill_until_it_is_called_off() {
    let folder = Folder::with(MOVE);
    let (run, api) = folder.serve("run .");
    assert_eq!(api.call("POST", "/api/v1/drain").0, 200);
    assert_eq!(api.call("GET", "/readyz").0, 503);
    drop(run);

    folder.write("in/a", "one");
    let (_run, api) = folder.serve("run .");
    until("an empty, draining group", || api.status()["empty"] == true && api.status()["draining"] == true);
    assert_eq!((api.call("GET", "/readyz").0, folder.read("in/a").as_deref()), (503, Some("one")));
    assert_eq!(api.call("DELETE", "/api/v1/drain").0, 200);
    folder.await_file("out/a", "one");
    assert_eq!(api.call("GET", "/readyz").0, 200);
}
