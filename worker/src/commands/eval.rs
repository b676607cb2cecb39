//! `weir eval`

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::process::ExitCode;

use weir_expression::Expression;

use super::assignment;

#[derive(clap::Args)]
pub struct Options {
    /// A property's value, such as '${filename:toUpper()}'. Single quotes keep it from the shell.
    expression: String,
    /// Set an attribute.
    #[arg(short, long = "attribute", value_name = "NAME=VALUE", value_parser = assignment)]
    attributes: Vec<(String, String)>,
    /// Set a parameter, for #{NAME}.
    #[arg(short, long = "param", value_name = "NAME=VALUE", value_parser = assignment)]
    params: Vec<(String, String)>,
}

pub fn run(options: Options) -> anyhow::Result<ExitCode> {
    let expression = Expression::parse_with(&options.expression, &BTreeMap::from_iter(options.params))?;
    expression.validate()?;
    writeln!(io::stdout(), "{}", expression.evaluate(&BTreeMap::from_iter(options.attributes))?)?;
    Ok(ExitCode::SUCCESS)
}
