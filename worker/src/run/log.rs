//! The log on standard error.

use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use weir_graph::Diagnostic;

use crate::commands::say;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    /// One object a line.
    Json,
}

impl Format {
    pub fn start(self, level: Targets) {
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
        let lines = lines.with_target(false);
        let lines = if self == Self::Json { lines.json().flatten_event(true).boxed() } else { lines.boxed() };
        tracing_subscriber::registry().with(level).with(lines).init();
    }

    /// As text, diagnostics keep the form that editors can jump to.
    pub fn diagnostics(self, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            match self {
                Self::Text => say(diagnostic),
                Self::Json if diagnostic.is_fatal() => tracing::error!("{diagnostic}"),
                Self::Json => tracing::warn!("{diagnostic}"),
            }
        }
    }
}
