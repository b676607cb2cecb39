//! Each test runs on a file and on a real NATS server. Expected values follow NiFi's source.

use std::sync::Arc;

use serde_json::json;
use weir_cache::{Caches, Storage};
use weir_engine::testing::{TestRunner, settings};
use weir_flow::Declaration;
use weir_flow::plan::{Plan, RunState, ServiceNode};
use weir_streams::GroupId;
use weir_streams::testing::Nats;

type Pairs<'a> = &'a [(&'a str, &'a str)];

fn declaration(name: &str) -> &'static Declaration {
    weir_cache::all().iter().find(|declaration| declaration.name == name).unwrap()
}

fn service(name: &str, kind: &str, properties: Pairs, shared: bool) -> ServiceNode {
    let (declaration, state) = (declaration(kind), RunState::Running);
    ServiceNode {
        name: name.into(),
        declaration,
        settings: settings(declaration, properties, None).unwrap(),
        state,
        shared,
    }
}

struct Site {
    storage: Storage,
    caches: Caches,
    runtime: Arc<tokio::runtime::Runtime>,
}

const CLIENT: Pairs = &[("Server Hostname", "localhost")];

impl Site {
    fn with(&self, group: &str, services: Vec<ServiceNode>) -> Self {
        let caches =
            Caches::new(self.storage.clone(), GroupId::new("default", group), &Plan { services, ..Plan::default() });
        Self { storage: self.storage.clone(), caches, runtime: self.runtime.clone() }
    }

    fn runner(&self, kind: &str, properties: Pairs) -> TestRunner {
        let properties = [properties, &[("Distributed Cache Service", "cache")]].concat();
        let mut runner = TestRunner::new(declaration(kind), &properties).unwrap();
        runner.options().extensions.insert(self.caches.clone());
        runner.options().runtime = self.runtime.handle().clone();
        runner.service("cache", declaration("MapCacheClientService"), CLIENT).unwrap();
        runner
    }

    fn run(&self, kind: &str, properties: Pairs, inputs: &[(Pairs, &str)]) -> TestRunner {
        let mut runner = self.runner(kind, properties);
        inputs.iter().for_each(|(attributes, content)| runner.enqueue(attributes, content));
        runner.trigger().unwrap();
        runner
    }

    fn put(&self, key: &str, value: &str) {
        let mut runner = self.run("PutDistributedMapCache", &[("Cache Entry Identifier", key)], &[(&[], value)]);
        assert_eq!(runner.output("success")[0].attribute("cached"), Some("true"));
    }

    fn fetch(&self, key: &str) -> Option<String> {
        let mut runner = self.run("FetchDistributedMapCache", &[("Cache Entry Identifier", key)], &[(&[], "old")]);
        assert_eq!(runner.output("success").len() + runner.output("not-found").len(), 1);
        runner.output("success").first().map(|flowfile| flowfile.text().to_owned())
    }

    fn notify(&self, properties: Pairs, inputs: &[Pairs]) {
        let properties = [properties, &[("Release Signal Identifier", "signal")]].concat();
        let mut runner = self.run("Notify", &properties, &Vec::from_iter(inputs.iter().map(|input| (*input, ""))));
        assert_eq!(values(&mut runner, "success", "notified"), vec!["true"; inputs.len()]);
    }

    fn wait(&self, properties: Pairs, inputs: &[(Pairs, &str)]) -> TestRunner {
        self.run("Wait", &[properties, &[("Release Signal Identifier", "signal")]].concat(), inputs)
    }
}

fn everywhere(test: impl Fn(&Site)) {
    let (runtime, folder, nats) =
        (Arc::new(tokio::runtime::Runtime::new().unwrap()), tempfile::tempdir().unwrap(), Nats::start(1, ""));
    let on_nats = nats.as_ref().map(|nats| {
        let streams = runtime.block_on(nats.connect(None, None));
        for name in ["a", "b"] {
            let spec = json!({"controllerServices": [{"name": "cache", "type": "MapCacheClientService"}]});
            let group = weir_crds::ProcessGroup::new(name, serde_json::from_value(spec).unwrap());
            runtime.block_on(streams.ensure_group(&group, &["cache".to_owned()])).unwrap();
        }
        Storage::Nats(streams)
    });
    for storage in [Storage::on_disk(folder.path().join("caches"))].into_iter().chain(on_nats) {
        let caches = Caches::new(storage.clone(), GroupId::new("default", "a"), &Plan::default());
        test(&Site { storage, caches, runtime: runtime.clone() });
    }
}

fn texts(runner: &mut TestRunner, relationship: &str) -> Vec<String> {
    runner.output(relationship).iter().map(|flowfile| flowfile.text().to_owned()).collect()
}

fn values(runner: &mut TestRunner, relationship: &str, name: &str) -> Vec<String> {
    runner.output(relationship).iter().map(|flowfile| flowfile.attribute(name).unwrap_or("-").to_owned()).collect()
}

#[test]
fn values_are_put_kept_and_fetched() {
    everywhere(|site| {
        let keep =
            [("Cache Entry Identifier", "${k}"), ("Cache Update Strategy", "Keep original"), ("Max Cache Size", "5 B")];
        let key: Pairs = &[("k", "a.b *")];
        let inputs = [(key, "first"), (key, "late"), (&[("k", "x")], ""), (&[("k", "x")], "longer"), (&[], "none")];
        let mut runner = site.run("PutDistributedMapCache", &keep, &inputs);
        assert_eq!(texts(&mut runner, "success"), ["first"]);
        assert_eq!(values(&mut runner, "failure", "cached"), ["false", "-", "-", "-"]);
        assert_eq!(Vec::from_iter(runner.output("failure").iter().map(|it| it.penalized)), [false, false, false, true]);
        assert_eq!((site.fetch("a.b *").as_deref(), site.fetch("x")), (Some("first"), None));

        site.put("x", "old");
        site.put("x", "größer");
        let several = [("Put Cache Value In Attribute", "v"), ("Max Length To Put In Attribute", "4")];
        let inputs: [(Pairs, &str); 2] = [(&[("hash.value", "x, a.b *")], "kept"), (&[("hash.value", "x,y")], "")];
        let mut runner = site.run("FetchDistributedMapCache", &several, &inputs);
        assert_eq!(
            [values(&mut runner, "success", "v.x"), values(&mut runner, "success", "v.a.b *")],
            [["größ"], ["firs"]]
        );
        assert_eq!((texts(&mut runner, "success"), runner.output("not-found").len()), (vec!["kept".to_owned()], 1));
    });
}

#[test]
fn only_a_controller_service_resource_is_shared_between_groups() {
    everywhere(|site| {
        for shared in [false, true] {
            let [a, b] = ["a", "b"]
                .map(|group| site.with(group, vec![service("cache", "MapCacheClientService", CLIENT, shared)]));
            a.put("k", "v");
            assert_eq!((a.fetch("k").is_some(), b.fetch("k").is_some()), (true, shared));
        }
    });
}

#[test]
fn each_strategy_evicts_its_own_choice() {
    for (strategy, evicted) in
        [("First In, First Out", "a"), ("Least Recently Used", "b"), ("Least Frequently Used", "c")]
    {
        everywhere(|site| {
            let limits = [("Maximum Cache Entries", "3"), ("Eviction Strategy", strategy)];
            let site = site.with("a", vec![service("server", "MapCacheServer", &limits, false)]);
            ["a", "b", "c"].into_iter().for_each(|key| site.put(key, "v"));
            ["b", "b", "a", "c", "a"].into_iter().for_each(|key| assert!(site.fetch(key).is_some()));
            site.put("d", "v");
            assert_eq!(
                Vec::from_iter(["a", "b", "c", "d"].into_iter().filter(|key| site.fetch(key).is_none())),
                [evicted]
            );
        });
    }
}

#[test]
fn duplicates_name_their_original_until_it_ages_off() {
    everywhere(|site| {
        let input = |hash, name| [("hash.value", hash), ("filename", name)];
        let inputs = [input("1", "a"), input("2", "b"), input("1", "c"), input(" ", "d")];
        let inputs = Vec::from_iter(inputs.iter().map(|input| (&input[..], "")));
        let mut runner = site.run("DetectDuplicate", &[("Cache The Entry Identifier", "false")], &inputs);
        assert_eq!(values(&mut runner, "non-duplicate", "filename"), ["a", "b", "c"]);
        let mut runner = site.run("DetectDuplicate", &[("FlowFile Description", "was ${filename}")], &inputs);
        assert_eq!(values(&mut runner, "non-duplicate", "filename"), ["a", "b"]);
        assert_eq!(values(&mut runner, "duplicate", "original.flowfile.description"), ["was a"]);
        assert_eq!(values(&mut runner, "failure", "filename"), ["d"]);
        for (age, duplicates) in [("1 hour", 3), ("0 sec", 0)] {
            assert_eq!(
                site.run("DetectDuplicate", &[("Age Off Duration", age)], &inputs).output("duplicate").len(),
                duplicates
            );
        }
    });
}

#[test]
fn a_signal_releases_when_its_count_is_reached_and_is_then_spent() {
    everywhere(|site| {
        let (target, two): (Pairs, [(Pairs, &str); 2]) =
            (&[("Target Signal Count", "3")], [(&[("own", "1")], "x"), (&[], "y")]);
        let notify = [("Signal Counter Name", "${counter}"), ("Attribute Cache Regular Expression", "own|note")];
        site.notify(&notify, &[&[("counter", "good"), ("own", "2"), ("note", "hi"), ("notes", "no")], &[]]);
        let signal = r#"{"counts":{"default":1,"good":1},"attributes":{"note":"hi","own":"2"},"releasableCount":0}"#;
        assert_eq!(site.fetch("signal").as_deref(), Some(signal));
        let mut runner = site.wait(target, &two);
        assert_eq!(values(&mut runner, "wait", "wait.counter.total"), ["2", "2"]);
        assert!(runner.output("wait")[0].attribute("wait.start.timestamp").is_some());

        site.notify(&notify, &[&[("counter", "good")]]);
        let mut runner = site.wait(target, &two);
        let names = ["own", "note", "wait.counter.good", "wait.counter.total", "wait.start.timestamp"];
        assert_eq!(names.map(|name| values(&mut runner, "success", name).concat()), ["1", "hi", "2", "3", "-"]);
        assert_eq!((values(&mut runner, "wait", "note"), site.fetch("signal")), (vec!["-".to_owned()], None));
    });
}

#[test]
fn a_signal_can_release_several_or_open_a_gate() {
    everywhere(|site| {
        let five = [(&[][..], ""); 5];
        site.notify(&[("Signal Counter Delta", "2")], &[&[]]);
        let gate = [("Releasable FlowFile Count", "0"), ("Signal Counter Name", "default")];
        assert_eq!(site.wait(&gate, &five).output("success").len(), 5);
        let mut runner =
            site.wait(&[("Releasable FlowFile Count", "2"), ("Wait Buffer Count", "3"), ("Wait Mode", "keep")], &five);
        assert_eq!((runner.output("success").len(), runner.output("wait").len(), runner.queued()), (4, 0, 1));
        site.notify(&[("Signal Counter Delta", "${delta}")], &[&[("delta", "7")], &[("delta", "0")]]);
        assert_eq!(site.wait(&gate, &five).output("wait").len(), 5);
    });
}

#[test]
fn waiting_ends_in_expiry_or_failure_and_hides_no_other_flowfile() {
    everywhere(|site| {
        let mut runner = site.runner("Wait", &[("Release Signal Identifier", "${s}"), ("Wait Mode", "keep")]);
        (0..30).for_each(|_| runner.enqueue(&[("s", "never")], "waits"));
        runner.enqueue(&[("s", "never"), ("wait.start.timestamp", "1")], "old");
        runner.enqueue(&[("s", "never"), ("wait.start.timestamp", "soon")], "bad");
        runner.enqueue(&[], "nameless");
        runner.enqueue(&[("s", "signal")], "goes");
        site.notify(&[], &[&[]]);
        runner.trigger().unwrap();
        let outputs = ["success", "expired", "failure"].map(|name| texts(&mut runner, name).join(" "));
        assert_eq!((outputs, runner.queued()), (["goes", "old", "nameless bad"].map(str::to_owned), 30));
    });
}

/// A copy of the repository from before the trigger stands for a crash between the cache's commit and its own.
#[test]
fn a_flowfile_that_comes_again_after_a_crash_gets_the_same_answer() {
    everywhere(|site| {
        let signal: Pairs = &[("Release Signal Identifier", "signal")];
        let keep: Pairs = &[("Cache Entry Identifier", "k"), ("Cache Update Strategy", "keeporiginal")];
        let cases = [("DetectDuplicate", &[][..], "non-duplicate"), ("PutDistributedMapCache", keep, "success")];
        for (kind, properties, relationship) in
            cases.into_iter().chain(["Notify", "Wait"].map(|kind| (kind, signal, "success")))
        {
            let (mut first, mut again) = (site.runner(kind, properties), site.runner(kind, properties));
            first.enqueue(&[("hash.value", "1")], "x");
            first.restart();
            let (from, to) = (first.options().data_dir.join("."), again.options().data_dir.clone());
            assert!(std::process::Command::new("cp").arg("-R").arg(from).arg(to).status().unwrap().success());
            again.enqueue(&[], "no key");
            for runner in [&mut first, &mut again] {
                runner.trigger().unwrap();
                assert_eq!(texts(runner, relationship)[0], "x", "{kind}");
            }
            if kind == "Notify" {
                assert!(site.fetch("signal").unwrap().contains(r#"{"default":2}"#));
            }
        }
    });
}
