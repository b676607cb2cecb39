use crate::java;

/// Why a text is not a valid expression.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(Box<str>);

/// Why a valid expression has no value for some attributes.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct EvalError(Box<str>);

impl ParseError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into().into())
    }
}

impl EvalError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into().into())
    }
}

impl From<java::Error> for EvalError {
    fn from(error: java::Error) -> Self {
        Self::new(error.to_string())
    }
}

/// Users' text as it appears in a message: quoted, short and on one line.
pub(crate) fn quoted(text: &str) -> String {
    let mut out = String::from("`");
    let mut chars = text.chars();
    for c in chars.by_ref().take(80) {
        if c.is_control() { out.extend(c.escape_default()) } else { out.push(c) }
    }
    out + if chars.next().is_some() { "...`" } else { "`" }
}
