//! Problems with the file and line that they stand on.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};
use std::path::PathBuf;

use super::yaml::{Node, Position};
use crate::{Problem, ResourceId, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub file: PathBuf,
    /// Line 0 stands for the whole file.
    pub position: Position,
    pub severity: Severity,
    pub message: String,
}

impl Diagnostic {
    pub fn is_fatal(&self) -> bool {
        self.severity != Severity::Warning
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", self.file.display())?;
        if self.position.line > 0 {
            write!(f, "{}:{}:", self.position.line, self.position.column)?;
        }
        write!(f, " {}: ", if self.is_fatal() { "error" } else { "warning" })?;
        // Names and values stay text on one line, and characters that look like nothing are shown.
        self.message.chars().try_for_each(|c| match c {
            '\u{a0}' | '\u{200b}' | '\u{feff}' => c.escape_unicode().fmt(f),
            c if c.is_control() => c.escape_default().fmt(f),
            c => c.fmt(f),
        })
    }
}

/// What has been found in the file being read.
#[derive(Default)]
pub(super) struct Notes {
    pub file: PathBuf,
    pub diagnostics: Vec<Diagnostic>,
    /// Where keys stand that have no quotes.
    pub plain_keys: HashSet<Position>,
}

impl Notes {
    pub fn error(&mut self, position: Position, message: impl Display) {
        self.add(Severity::Error, position, message);
    }

    pub fn warning(&mut self, position: Position, message: impl Display) {
        self.add(Severity::Warning, position, message);
    }

    fn add(&mut self, severity: Severity, position: Position, message: impl Display) {
        self.diagnostics.push(Diagnostic { file: self.file.clone(), position, severity, message: message.to_string() });
    }
}

/// Where a resource was read from.
pub(super) struct Source {
    pub file: PathBuf,
    pub document: Node,
    /// Values that are already reported as malformed.
    pub broken: HashSet<Vec<String>>,
}

/// Nothing for a problem that only follows from a malformed value.
pub(super) fn locate(sources: &HashMap<ResourceId, Source>, problem: Problem) -> Option<Diagnostic> {
    let Problem { severity, resource, path, message } = problem;
    let Some(source) = sources.get(&resource) else {
        return Some(Diagnostic {
            file: resource.to_string().into(),
            position: Position::default(),
            severity,
            message,
        });
    };
    if (0..=path.len()).any(|length| source.broken.contains(&path[..length])) {
        return None;
    }
    let mut node = &source.document;
    let mut position = node.position;
    for step in &path {
        let Some(child) = node.get(step) else { break };
        // A property that is not there is missing from the component, rather than from its other properties.
        if step != "properties" {
            position = child.position;
        }
        node = child;
    }
    Some(Diagnostic { file: source.file.clone(), position, severity, message })
}
