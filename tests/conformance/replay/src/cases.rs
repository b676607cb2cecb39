//! Replays a processor's cases and compares the results with NiFi's recorded answers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Map, Value};
use weir_engine::testing::{Outcome, TestRunner, settings};
use weir_flow::{Declaration, EventKind};

static UUID: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}").expect("a valid pattern"));

#[derive(Default, Deserialize)]
#[serde(default)]
struct Case {
    name: String,
    properties: Map<String, Value>,
    inputs: Vec<Given>,
    services: Vec<Service>,
    ignore: Vec<String>,
    weir: Own,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Given {
    attributes: Map<String, Value>,
    content: String,
    base64: Option<String>,
}

#[derive(Deserialize)]
struct Service {
    name: String,
    r#type: String,
    #[serde(default)]
    properties: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Own {
    advanced: Option<Value>,
    any_order: bool,
    without: Vec<String>,
    contents: Option<BTreeMap<String, Vec<String>>>,
    answer: Option<Answer>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Answer {
    name: String,
    invalid: bool,
    threw: bool,
    outputs: BTreeMap<String, Vec<Output>>,
    provenance: BTreeSet<String>,
    queued: u64,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(default)]
struct Output {
    content: Option<String>,
    base64: Option<String>,
    attributes: BTreeMap<String, String>,
    penalized: bool,
}

pub fn replay(declaration: &'static Declaration, components: &[&'static Declaration]) -> Vec<String> {
    let Some(cases) = crate::recorded("cases", declaration, "yaml") else { return Vec::new() };
    let answers = crate::recorded("answers", declaration, "json").unwrap_or("[]".into());
    let answers: Vec<Answer> = serde_json::from_str(&answers).expect("recorded answers");
    // The recorder has to read the same cases, so its spellings of a boolean are the only ones.
    let options = serde_saphyr::options! { strict_booleans: true, budget: None };
    let cases: Vec<Case> = match serde_saphyr::from_str_with_options(&cases, options) {
        Ok(cases) => cases,
        Err(error) => return vec![error.to_string()],
    };
    let problem = |case: &Case| {
        let answer =
            answers.iter().find(|answer| answer.name == case.name).ok_or("it has not been recorded".to_owned());
        let judged = answer.and_then(|answer| case.judge(case.start(declaration, components), answer));
        judged.err().map(|problem| format!("{}: {problem}", case.name))
    };
    cases.iter().filter_map(problem).collect()
}

fn texts(values: &Map<String, Value>) -> Vec<(&str, String)> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    values.iter().map(|(name, value)| (name.as_str(), text(value))).collect()
}

fn borrowed<'a>(pairs: &'a [(&'a str, String)]) -> Vec<(&'a str, &'a str)> {
    pairs.iter().map(|(name, value)| (*name, value.as_str())).collect()
}

impl Case {
    fn start(
        &self,
        declaration: &'static Declaration,
        components: &[&'static Declaration],
    ) -> Result<TestRunner, String> {
        let settings = settings(declaration, &borrowed(&texts(&self.properties)), self.weir.advanced.clone())?;
        let mut runner = TestRunner::with_settings(declaration, settings);
        for service in &self.services {
            let found =
                components.iter().find(|it| it.name == service.r#type).expect("the service among the components");
            runner.service(&service.name, found, &borrowed(&texts(&service.properties)))?;
        }
        for (index, given) in self.inputs.iter().enumerate() {
            let attributes = [vec![("filename", format!("input-{index}"))], texts(&given.attributes)].concat();
            let decode =
                |text: &String| BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).expect("Base64");
            runner.enqueue(&borrowed(&attributes), given.base64.as_ref().map_or(given.content.clone().into(), decode));
        }
        Ok(runner)
    }

    fn judge(&self, started: Result<TestRunner, String>, recorded: &Answer) -> Result<(), String> {
        let (answer, contents) = (self.weir.answer.as_ref().unwrap_or(recorded), self.weir.contents.as_ref());
        let mut runner = match (started, answer.invalid && contents.is_none()) {
            (Err(_), true) => return Ok(()),
            (Err(refusal), false) => return Err(format!("Weir refuses it: {refusal}")),
            (Ok(_), true) => return Err("NiFi refuses it, and Weir does not".into()),
            (Ok(runner), false) => runner,
        };
        let queued = if self.inputs.is_empty() { Vec::new() } else { runner.input() };
        let inputs: Vec<_> = queued.iter().map(|input| input.attributes["uuid"].clone()).collect();
        runner.run();
        let mut outputs = BTreeMap::new();
        for name in runner.relationships() {
            let found: Vec<_> = runner.output(&name).into_iter().map(|it| self.normalise(it, &inputs)).collect();
            outputs.extend((!found.is_empty()).then_some((name, found)));
        }
        let bulletins: Vec<_> = runner.bulletins().into_iter().map(|bulletin| bulletin.message).collect();
        let problem = if let Some(contents) = contents {
            outputs.retain(|name, _| name != "original" || contents.contains_key(name));
            let content = |output: &Output| output.content.clone().or(output.base64.clone()).unwrap_or_default();
            let found = outputs.iter().map(|(name, all)| (name.clone(), all.iter().map(content).collect())).collect();
            (*contents != found).then(|| format!("expected {contents:?}, found {found:?}"))
        } else if answer.threw {
            let is_safe = !bulletins.is_empty() && (runner.queued() > 0 || outputs.contains_key("failure"));
            (!is_safe).then(|| format!("NiFi throws, and Weir gives {outputs:?}"))
        } else if outputs.contains_key("failure") && bulletins.is_empty() {
            Some("no bulletin gives the reason for the failure".into())
        } else if runner.queued() != answer.queued {
            Some(format!("{} stay queued, and in NiFi {}", runner.queued(), answer.queued))
        } else {
            self.difference(answer.outputs.clone(), outputs).or_else(|| missing_event(answer, &runner))
        };
        problem.map_or(Ok(()), |problem| Err(format!("{problem} {bulletins:?}")))
    }

    /// As the recorder does it.
    fn normalise(&self, outcome: Outcome, inputs: &[String]) -> Output {
        let is_written = |uuid: &str| {
            let given = self
                .inputs
                .iter()
                .flat_map(|it| it.attributes.values().map(Value::to_string).chain([it.content.clone()]));
            self.properties.values().map(Value::to_string).chain(given).any(|text| text.contains(uuid))
        };
        let steady = |text: &str| {
            let name = |found: &Captures| match inputs.iter().position(|uuid| *uuid == found[0]) {
                Some(index) => format!("<uuid of input {index}>"),
                None if is_written(&found[0]) => found[0].to_owned(),
                None => "<uuid>".into(),
            };
            UUID.replace_all(text, name).into_owned()
        };
        let is_ignored = |name: &str| self.ignore.iter().any(|ignored| ignored == name);
        let attributes = outcome.attributes.iter().filter(|(name, _)| *name != "uuid");
        let attributes = attributes
            .map(|(name, value)| (name.clone(), if is_ignored(name) { "<any>".into() } else { steady(value) }));
        let (content, base64) = match str::from_utf8(&outcome.content) {
            _ if is_ignored("content") => (None, None),
            Ok(text) => (Some(steady(text)), None),
            Err(_) => (None, Some(BASE64_STANDARD.encode(&outcome.content))),
        };
        Output { content, base64, attributes: attributes.collect(), penalized: outcome.penalized }
    }

    fn difference(
        &self,
        mut expected: BTreeMap<String, Vec<Output>>,
        mut found: BTreeMap<String, Vec<Output>>,
    ) -> Option<String> {
        for all in expected.values_mut().chain(found.values_mut()) {
            all.iter_mut().for_each(|output| output.attributes.retain(|name, _| !self.weir.without.contains(name)));
            if self.weir.any_order {
                all.sort();
            }
        }
        let counts =
            |all: &BTreeMap<String, Vec<Output>>| Vec::from_iter(all.iter().map(|(name, it)| (name.clone(), it.len())));
        if counts(&expected) != counts(&found) {
            return Some(format!("expected {:?}, found {:?}", counts(&expected), counts(&found)));
        }
        expected.into_iter().zip(found.into_values()).find_map(|((name, expected), found)| {
            let (place, (mut expected, mut found)) =
                expected.into_iter().zip(found).enumerate().find(|(_, it)| it.0 != it.1)?;
            let shared = expected.attributes.clone();
            expected.attributes.retain(|name, value| found.attributes.get(name) != Some(value));
            found.attributes.retain(|name, value| shared.get(name) != Some(value));
            Some(format!("{name} {place}:\n    expected {expected:?}\n       found {found:?}"))
        })
    }
}

/// NiFi's test framework calls some forks clones, and keeps those whose children were removed. Weir records a change
/// of attributes only where there was one.
fn missing_event(answer: &Answer, runner: &TestRunner) -> Option<String> {
    let name = |kind: EventKind| serde_json::to_value(kind).ok().and_then(|it| it.as_str().map(str::to_owned));
    let mut found: BTreeSet<_> = runner.events().into_iter().filter_map(|event| name(event.kind)).collect();
    found.insert("ATTRIBUTES_MODIFIED".into());
    if found.contains("FORK") || found.contains("CLONE") || answer.outputs.keys().all(|name| name == "failure") {
        found.extend(["FORK".into(), "CLONE".into()]);
    }
    answer.provenance.difference(&found).next().map(|kind| format!("there is no {kind} event"))
}
