//! `weir validate`

use std::io::{self, Write};
use std::process::ExitCode;

use weir_graph::{Kind, Loaded, Planner, Severity};

use super::{Flows, counted, errors, say};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    flows: Flows,
}

pub fn run(Options { flows }: &Options) -> anyhow::Result<ExitCode> {
    let (loaded, catalogue, overrides) =
        (Loaded::from_paths(&flows.paths), weir_catalogue::catalogue(), flows.overrides());
    let all = &loaded.manifests;
    let planner = Planner { overrides: &overrides, ..Planner::new(&catalogue, all) };
    let mut problems = planner.problems();
    // A ConfigMap is often made by other means than the flow's files.
    for problem in problems.iter_mut().filter(|problem| problem.severity == Severity::Missing(Kind::ConfigMap)) {
        problem.severity = Severity::Warning;
    }
    let diagnostics = loaded.diagnostics(problems);
    diagnostics.iter().for_each(say);
    if errors(&diagnostics) > 0 {
        say(counted(errors(&diagnostics), "error"));
        return Ok(ExitCode::FAILURE);
    }
    if !overrides.is_empty() {
        flows.check_overrides(&all.groups.iter().flat_map(|group| planner.group(group).uses.parameters).collect())?;
    }
    let found = [
        (all.groups.len(), "ProcessGroup"),
        (all.connections.len(), "PortConnection"),
        (all.contexts.len(), "ParameterContext"),
        (all.services.len(), "ControllerService"),
    ];
    let found: Vec<_> = found.into_iter().filter(|(count, _)| *count > 0).map(|(n, kind)| counted(n, kind)).collect();
    if found.is_empty() {
        return Err(flows.nothing_found("Weir resource"));
    }
    writeln!(io::stdout(), "valid: {}", found.join(", "))?;
    Ok(ExitCode::SUCCESS)
}
