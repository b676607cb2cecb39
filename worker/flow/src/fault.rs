//! The kinds of error, told apart by what must happen next.

use std::fmt::Display;
use std::io;

use crate::Property;

pub type Result<T, E = Fault> = std::result::Result<T, E>;

/// What went wrong while a flow ran.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// This FlowFile cannot be processed: it goes to the failure relationship.
    #[error("{0}")]
    Data(String),
    /// It may work later: the session rolls back and the processor yields.
    #[error("{0}")]
    Passing(String),
    /// Stored bytes fail their checksum: the FlowFile that they belong to is set aside.
    #[error("{0}")]
    Damaged(String),
    /// The repository cannot be trusted any more: the worker stops, and recovers when it starts again.
    #[error("{0}")]
    Storage(String),
}

impl Fault {
    pub fn data(cause: impl Display) -> Self {
        Self::Data(cause.to_string())
    }

    pub fn passing(cause: impl Display) -> Self {
        Self::Passing(cause.to_string())
    }
}

/// A fault that travelled through a reader or writer keeps its kind.
impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        match error.downcast::<Self>() {
            Ok(fault) => fault,
            Err(error) if matches!(error.kind(), InvalidData | InvalidInput | UnexpectedEof) => Self::data(error),
            Err(error) => Self::passing(error),
        }
    }
}

impl From<Fault> for io::Error {
    fn from(fault: Fault) -> Self {
        Self::other(fault)
    }
}

impl From<weir_expression::EvalError> for Fault {
    fn from(error: weir_expression::EvalError) -> Self {
        Self::data(error)
    }
}

/// Settings that a component refuses, found before anything runs.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", property.as_ref().map(|name| format!("property '{name}': ")).unwrap_or_default())]
pub struct ConfigError {
    pub property: Option<String>,
    pub message: String,
}

impl ConfigError {
    /// A refusal of the settings as a whole.
    pub fn new(message: impl Display) -> Self {
        Self { property: None, message: message.to_string() }
    }

    pub fn at(property: &Property, message: impl Display) -> Self {
        Self::named(property.name, message)
    }

    /// A refusal of a dynamic property.
    pub fn named(property: &str, message: impl Display) -> Self {
        Self { property: Some(property.to_owned()), message: message.to_string() }
    }
}
