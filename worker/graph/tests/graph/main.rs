mod components;
mod files;
mod flows;
mod parameters;
mod services;

use weir_flow::plan::{Node, NodeKind, Plan};
use weir_graph::{Loaded, Planner};

/// A ProcessGroup whose spec begins on line 5.
fn group(spec: &str) -> String {
    resource("ProcessGroup", "flow", spec)
}

fn resource(kind: &str, name: &str, spec: &str) -> String {
    let spec: String = spec.trim_start_matches('\n').lines().map(|line| format!("  {line}\n")).collect();
    format!("apiVersion: weir.dev/v1alpha1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec:\n{spec}---\n")
}

/// Checks that the text gives exactly these diagnostics: for each, its line and a part of what it says.
#[track_caller]
fn expect(text: &str, expected: &[(usize, &str)]) {
    let loaded = Loaded::from_text("flow.yaml", text);
    let found = loaded.diagnostics(Planner::new(&components::catalogue(), &loaded.manifests).problems());
    let fit =
        found.iter().zip(expected).all(|(it, (line, part))| it.position.line == *line && it.to_string().contains(part));
    let shown: Vec<_> = found.iter().map(ToString::to_string).collect();
    assert!(fit && found.len() == expected.len(), "found {shown:#?}");
}

/// The plan of the first group, which must have no errors.
#[track_caller]
fn plan(text: &str) -> Plan {
    let (loaded, catalogue) = (Loaded::from_text("flow.yaml", text), components::catalogue());
    let planned = Planner::new(&catalogue, &loaded.manifests).group(&loaded.manifests.groups[0]);
    let errors: Vec<_> = loaded.diagnostics(planned.problems).into_iter().filter(|it| it.is_fatal()).collect();
    assert_eq!(errors, []);
    planned.plan
}

fn node<'a>(plan: &'a Plan, name: &str) -> &'a Node {
    plan.nodes.iter().find(|node| node.name == name).unwrap()
}

fn property(plan: &Plan, processor: &str, name: &str) -> String {
    let NodeKind::Processor(_, settings) = &node(plan, processor).kind else { panic!("not a processor") };
    settings.sources().find(|(key, _)| *key == name).unwrap().1.to_owned()
}
