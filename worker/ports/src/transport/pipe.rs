//! A link between two groups in one process. It stores nothing, so a sender keeps each message until the receiver has
//! it on disk.

use std::collections::BTreeMap;

use async_trait::async_trait;
use bytes::Bytes;
use futures::channel::{mpsc, oneshot};
use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt};
use parking_lot::Mutex;
use tokio::sync::watch;
use weir_streams::{Entry, Error, Lanes, Result};

use super::{Call, Message, Transport};

pub struct Pipe {
    name: String,
    /// Each with what its sender waits on.
    messages: Mutex<BTreeMap<u64, (Message, oneshot::Sender<()>)>>,
    latest: watch::Sender<u64>,
    server: Mutex<Option<mpsc::UnboundedSender<Call>>>,
    lanes: Mutex<Entry<Lanes>>,
}

impl Pipe {
    pub fn new(name: &str) -> Self {
        let (messages, latest, server, lanes) = Default::default();
        Self { name: name.to_owned(), messages, latest, server, lanes }
    }
}

#[async_trait]
impl Transport for Pipe {
    fn uri(&self) -> String {
        format!("local:{}", self.name)
    }

    fn max_message(&self) -> usize {
        2 << 20
    }

    async fn append(&self, lane: usize, _: u64, payload: Bytes) -> Result<u64> {
        let (waiter, removed) = oneshot::channel();
        let mut position = 0;
        self.latest.send_modify(|latest| {
            *latest += 1;
            position = *latest;
            self.messages.lock().insert(position, (Message { position, epoch: 0, lane, payload }, waiter));
        });
        _ = removed.await;
        Ok(position)
    }

    async fn queued(&self) -> Result<(u64, u64)> {
        Ok((0, 0))
    }

    async fn has(&self, position: u64) -> Result<bool> {
        Ok(self.messages.lock().contains_key(&position))
    }

    async fn next(&self, lane: Option<usize>, position: u64) -> Result<Option<Message>> {
        let messages = self.messages.lock();
        let mut later = messages.range(position..).map(|(_, (message, _))| message);
        Ok(later.find(|message| lane.is_none_or(|lane| lane == message.lane)).cloned())
    }

    async fn remove(&self, position: u64, _: u64) -> Result<()> {
        self.messages.lock().remove(&position);
        Ok(())
    }

    async fn bells(&self, _: Option<usize>) -> Result<BoxStream<'static, u64>> {
        let bells = stream::unfold(self.latest.subscribe(), async |mut latest| {
            latest.changed().await.ok()?;
            let position = *latest.borrow_and_update();
            Some((position, latest))
        });
        Ok(bells.boxed())
    }

    async fn serve(&self, _: u64) -> Result<BoxStream<'static, Call>> {
        let (server, calls) = mpsc::unbounded();
        *self.server.lock() = Some(server);
        Ok(calls.boxed())
    }

    async fn call(&self, _: u64, request: Bytes) -> Result<Bytes> {
        let (reply, answer) = oneshot::channel();
        let call: Call = (request, Box::new(|payload| async { _ = reply.send(payload) }.boxed()));
        _ = self.server.lock().as_ref().map(move |server| server.unbounded_send(call));
        answer.await.map_err(|_| Error::Invalid("the sender has stopped".into()))
    }

    async fn lanes(&self) -> Result<Entry<Lanes>> {
        Ok(self.lanes.lock().clone())
    }

    async fn set_lanes(&self, lanes: &Entry<Lanes>) -> Result<()> {
        *self.lanes.lock() = lanes.clone();
        Ok(())
    }
}
