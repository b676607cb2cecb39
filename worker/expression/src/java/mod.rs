//! The Java dialects that NiFi flows are written in, each implemented once for the whole of Weir.

pub mod charset;
pub mod date;
pub mod digest;
pub mod json;
pub mod json_path;
pub mod number;
pub mod regex;
pub mod string;

/// A pattern that is invalid, or data that does not fit one. The message is one line.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(Box<str>);

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into().into())
    }
}
