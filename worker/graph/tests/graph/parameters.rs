//! Parameters, contexts and Secrets.

use std::collections::BTreeMap;

use weir_crds::KeyRef;
use weir_flow::plan::NodeKind;
use weir_graph::{Kind, Loaded, Planned, Planner, SecretValues, Severity};

use crate::{components, expect, group, node, plan, property, resource};

/// Gives every key the same value.
struct Every(&'static str);

impl SecretValues for Every {
    fn text(&self, _: Option<&str>, _: &KeyRef) -> Result<String, String> {
        Ok(self.0.to_owned())
    }

    fn file(&self, _: Option<&str>, key: &KeyRef) -> Result<String, String> {
        Ok(format!("/run/{}", key.key))
    }
}

fn planned(text: &str, secret: &'static str, overrides: &[(&str, &str)]) -> Planned {
    let (loaded, catalogue) = (Loaded::from_text("flow.yaml", text), components::catalogue());
    let overrides: BTreeMap<_, _> = overrides.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let planner = Planner::new(&catalogue, &loaded.manifests);
    Planner { secrets: Some(&Every(secret)), overrides: &overrides, ..planner }.group(&loaded.manifests.groups[0])
}

#[test]
fn the_nearest_definition_wins() {
    let text = group(
        "
parameterContexts: [first, second]
parameters: {a: own, e: {configMapKeyRef: {name: map, key: e}}}
groups: [{name: inner, parameterContexts: [second]}]
processors:
- {name: top, type: Tag, properties: {all: '#{a} #{b} #{c} #{d} #{e}'}}
- {name: deep, type: Tag, group: inner, properties: {all: '#{a} #{b} #{c} #{d} #{e}'}}",
    ) + &resource("ParameterContext", "first", "inherits: [base]\nparameters: {a: first, b: first}")
        + &resource("ParameterContext", "base", "parameters: {b: base, c: base}")
        + &resource("ParameterContext", "second", "parameters: {c: second, d: second}")
        + "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: map}\ndata: {e: mapped}";
    assert_eq!(property(&plan(&text), "top", "all"), "own first base second mapped");
    assert_eq!(property(&plan(&text), "deep", "all"), "own first second second mapped");
    let Planned { plan, uses, .. } = planned(&text, "", &[("c", "given")]);
    assert_eq!(property(&plan, "top", "all"), "own first given second mapped");
    assert_eq!(Vec::from_iter(uses.contexts), ["base", "first", "second"]);
    assert_eq!(Vec::from_iter(uses.config_map_keys), [("map".to_owned(), "e".to_owned())]);
}

#[test]
fn what_is_missing_is_told_apart_and_reported_once() {
    let uses =
        "processors: [{name: make, type: Source, autoTerminate: [success], properties: {Batch Size: '#{batch}'}}]";
    let problems = planned(&group(&format!("parameterContexts: [shop]\n{uses}")), "", &[]).problems;
    assert_eq!(Vec::from_iter(problems.iter().map(|it| it.severity)), [Severity::Missing(Kind::ParameterContext)]);
    expect(&group(&format!("parameters: {{bach: 1}}\n{uses}")), &[(6, "'batch' is not defined; did you mean 'bach'?")]);
    expect(&resource("ParameterContext", "a", "inherits: [a]"), &[(5, "'a' inherits from itself")]);
}

const SECRETS: &str = "parameters:
  word: {secretKeyRef: {name: db, key: password}}
  store: {secretKeyRef: {name: db, key: store}, asFile: true}
  unused: {secretKeyRef: {name: db, key: unused}}
processors:
- {name: tag, type: Tag, properties: {Password: '#{word}', path: '#{store}'}}
- {name: call, type: Invoke, properties: {Authorization: 'Bearer #{word}'}}";

#[test]
fn a_secret_reaches_sensitive_properties_and_no_message() {
    expect(&group(SECRETS), &[]);
    let Planned { plan, uses, problems } = planned(&group(SECRETS), "hunter2", &[]);
    assert_eq!(problems, []);
    assert_eq!(property(&plan, "tag", "Password"), "hunter2");
    assert_eq!(property(&plan, "tag", "path"), "/run/store");
    assert_eq!(property(&plan, "call", "Authorization"), "Bearer hunter2");
    assert_eq!(plan.secrets.redact("a hunter2 b"), "a ******** b");
    assert_eq!(Vec::from_iter(uses.secret_keys.iter().map(|(_, key)| key)), ["password", "store"]);

    let refused = planned(&group(SECRETS), "hunter2 ${a:nosuch()}", &[]);
    assert_eq!(refused.problems.len(), 2);
    assert!(!format!("{:?} {:?}", refused.problems, refused.plan).contains("hunter2"));
    assert!(!format!("{:?}", refused.problems).contains("nosuch"));
    assert_eq!(planned(&group(SECRETS), "", &[("word", "typed")]).plan.secrets.0, ["typed"]);
}

#[test]
fn a_secret_is_refused_where_it_could_reach_a_flowfile() {
    let text = group(
        "
parameters: {word: {secretKeyRef: {name: db, key: password}}, path: {secretKeyRef: {name: ../db, key: k}}}
processors:
- {name: tag, type: Tag, properties: {copy: '${#{word}:toUpper()}'}}
- {name: route, type: Route, state: Stopped, autoTerminate: [unmatched], advanced: {rules: [{name: r, actions: {a: '#{word}'}}]}}
- {name: typed, type: Tag, properties: {Password: plain}}",
    );
    expect(
        &text,
        &[
            (5, "'../db' and 'k' are not a name and a key"),
            (7, "error: processor 'tag': property 'copy': it is not sensitive"),
            (8, "needs a connection"),
            (8, "a rule cannot use a Secret's value"),
            (9, "warning: processor 'typed': property 'Password': it is sensitive"),
        ],
    );
}

#[test]
fn rules_get_their_parameters_beside_them() {
    let plan = plan(&group(
        "parameters: {limit: 3}
processors:
- {name: route, type: Route, state: Stopped, advanced: {rules: [{name: r, conditions: ['${size:gt(#{limit})}']}]}}",
    ));
    let NodeKind::Processor(_, settings) = &node(&plan, "route").kind else { panic!("not a processor") };
    let advanced = settings.advanced().unwrap();
    assert_eq!(advanced["rules"][0]["conditions"][0], "${size:gt(#{limit})}");
    assert_eq!(advanced["parameters"]["limit"], "3");
}
