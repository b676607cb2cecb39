//! What Weir keeps on NATS: a stream for each [`Link`], a key-value [`Bucket`] for each group and shared cache, and
//! the credentials that reach them. The operator sets them up, and workers use them.

mod authority;
mod bucket;
mod client;
mod lanes;
mod link;
mod messages;
mod names;
mod setup;
mod stats;
#[cfg(feature = "testing")]
pub mod testing;

pub use authority::Authority;
pub use bucket::{Bucket, Entry, key_token};
pub use client::{Endpoint, Streams};
pub use lanes::{Lane, Lanes, Mark, Member};
pub use link::{Balance, LANES, Link, LinkKind};
pub use messages::Stored;
pub use names::{GroupId, is_cache};
pub use stats::{Bell, Stats};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The request may or may not have taken effect.
    #[error("NATS is not available: {0}")]
    Unavailable(String),
    #[error("NATS has no such stream")]
    Missing,
    #[error("NATS refused to reserve the space: {0}")]
    Reservation(String),
    #[error("the stream is full")]
    Full,
    /// Someone else wrote the key first.
    #[error("the key has changed")]
    Conflict,
    #[error("NATS refused the request: {description}")]
    Refused { code: u64, description: String },
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    fn unavailable(cause: impl std::fmt::Display) -> Self {
        Self::Unavailable(cause.to_string())
    }

    fn invalid(cause: impl std::fmt::Display) -> Self {
        Self::Invalid(cause.to_string())
    }
}

impl From<Error> for weir_flow::Fault {
    fn from(error: Error) -> Self {
        Self::passing(error)
    }
}
