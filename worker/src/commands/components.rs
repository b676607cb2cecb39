//! `weir components`

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use weir_catalogue::{Description, catalogue};
use weir_graph::hint;

use crate::table::table;

#[derive(clap::Args)]
pub struct Options {
    /// The type to describe, such as GetFile.
    #[arg(value_name = "TYPE")]
    type_name: Option<String>,
    /// Print a JSON list of objects.
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> anyhow::Result<ExitCode> {
    let catalogue = catalogue();
    let chosen: Vec<_> = match &options.type_name {
        None => catalogue.iter().map(Description::of).collect(),
        Some(name) => {
            let unknown = || format!("unknown type '{name}'{}", hint(name, catalogue.iter().map(|it| it.name)));
            vec![Description::of(catalogue.find(name).with_context(unknown)?)]
        }
    };
    let text = if options.json {
        serde_json::to_string_pretty(&chosen)?
    } else if options.type_name.is_some() {
        chosen.iter().map(ToString::to_string).collect()
    } else {
        table(
            ["TYPE", "KIND", "SUMMARY"],
            chosen.iter().map(|it| [it.type_name, it.kind, it.summary].map(String::from)),
        )
    };
    writeln!(io::stdout(), "{}", text.trim_end())?;
    Ok(ExitCode::SUCCESS)
}
