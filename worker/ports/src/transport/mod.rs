//! What the two ends of a link need of whatever lies between them.

mod depot;
mod nats;
mod pipe;

use async_trait::async_trait;
use bytes::Bytes;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use weir_streams::{Entry, Lanes, Result};

pub use self::depot::{Depot, PATIENCE};
pub use self::nats::Nats;
pub use self::pipe::Pipe;

#[derive(Clone, Debug)]
pub struct Message {
    /// Rises along the link.
    pub position: u64,
    /// Positions from different epochs cannot be compared: a server that does not sync may have lost its latest.
    pub epoch: u64,
    pub lane: usize,
    pub payload: Bytes,
}

/// A receiver's request to a sender, with the way to answer it.
pub type Call = (Bytes, Box<dyn FnOnce(Bytes) -> BoxFuture<'static, ()> + Send>);

/// An ordered log of messages in lanes. A `lane` of `None` stands for all of them.
#[async_trait]
pub trait Transport: Send + Sync {
    /// For provenance.
    fn uri(&self) -> String;

    /// The largest message.
    fn max_message(&self) -> usize;

    /// Returns the message's position once the sender may forget it.
    async fn append(&self, lane: usize, flowfiles: u64, payload: Bytes) -> Result<u64>;

    /// The FlowFiles and bytes that wait.
    async fn queued(&self) -> Result<(u64, u64)>;

    async fn has(&self, position: u64) -> Result<bool>;

    /// The first message at or after a position. It may miss the very latest, or give one that was removed.
    async fn next(&self, lane: Option<usize>, position: u64) -> Result<Option<Message>>;

    async fn remove(&self, position: u64, epoch: u64) -> Result<()>;

    /// The positions of new messages, and 0 when some may have gone unannounced.
    async fn bells(&self, lane: Option<usize>) -> Result<BoxStream<'static, u64>>;

    async fn serve(&self, sender: u64) -> Result<BoxStream<'static, Call>>;

    async fn call(&self, sender: u64, request: Bytes) -> Result<Bytes>;

    async fn lanes(&self) -> Result<Entry<Lanes>>;

    /// Fails unless the lanes are still at this revision.
    async fn set_lanes(&self, lanes: &Entry<Lanes>) -> Result<()>;
}
