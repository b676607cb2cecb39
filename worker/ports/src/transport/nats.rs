//! A link over a JetStream stream.

use async_trait::async_trait;
use bytes::Bytes;
use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt};
use weir_streams::{Entry, Error, LANES, Lanes, Link, Result, Streams};

use super::{Call, Message, Transport};

/// Room for the headers that the server adds to a message when it is read.
const HEADERS: usize = 2 << 10;

#[derive(Clone)]
pub struct Nats {
    pub streams: Streams,
    pub link: Link,
}

impl Nats {
    fn sender_subject(&self, sender: u64) -> String {
        format!("{}.{sender:016x}", self.link.sender_subject())
    }
}

#[async_trait]
impl Transport for Nats {
    fn uri(&self) -> String {
        format!("nats:{}", self.link.stream)
    }

    fn max_message(&self) -> usize {
        self.link.message_bytes().min(self.streams.client().max_payload().saturating_sub(HEADERS).max(HEADERS))
    }

    async fn append(&self, lane: usize, flowfiles: u64, payload: Bytes) -> Result<u64> {
        self.streams.publish(format!("{}.lane.{lane}.{flowfiles}", self.link.subject()), None, payload).await
    }

    async fn queued(&self) -> Result<(u64, u64)> {
        self.streams.queued(&self.link).await
    }

    async fn has(&self, position: u64) -> Result<bool> {
        self.streams.has(&self.link.stream, position).await
    }

    async fn next(&self, lane: Option<usize>, position: u64) -> Result<Option<Message>> {
        let (epoch, prefix) = (self.streams.epoch(), format!("{}.lane.", self.link.subject()));
        let filter = lane.map_or_else(|| format!("{prefix}>"), |lane| format!("{prefix}{lane}.*"));
        let Some(stored) = self.streams.next(&self.link.stream, &filter, position).await? else { return Ok(None) };
        let lane = stored.subject.strip_prefix(&prefix).and_then(|rest| rest.split('.').next()?.parse().ok());
        let foreign = || Error::Invalid(format!("message {} of the stream is in no lane", stored.sequence));
        let lane = lane.filter(|lane| *lane < LANES).ok_or_else(foreign)?;
        Ok(Some(Message { position: stored.sequence, epoch, lane, payload: stored.payload }))
    }

    async fn remove(&self, position: u64, epoch: u64) -> Result<()> {
        self.streams.connected().await?;
        if epoch != self.streams.epoch() {
            return Err(Error::Unavailable("the connection was lost".into()));
        }
        self.streams.remove(&self.link.stream, position).await
    }

    async fn bells(&self, lane: Option<usize>) -> Result<BoxStream<'static, u64>> {
        let bells = self.streams.bells_of(&self.link, lane).await?.map(|bell| bell.sequence);
        let gaps =
            stream::unfold(self.streams.events(), async |mut events| events.changed().await.ok().map(|()| (0, events)));
        Ok(stream::select(bells, gaps).boxed())
    }

    async fn serve(&self, sender: u64) -> Result<BoxStream<'static, Call>> {
        let (requests, client) =
            (self.streams.subscribe(self.sender_subject(sender)).await?, self.streams.client().clone());
        let calls = requests.map(move |request| -> Call {
            let client = client.clone();
            let answer = async move |answer| {
                if let Some(inbox) = request.reply {
                    _ = client.publish(inbox, answer).await;
                }
            };
            (request.payload, Box::new(|payload| answer(payload).boxed()))
        });
        Ok(calls.boxed())
    }

    async fn call(&self, sender: u64, request: Bytes) -> Result<Bytes> {
        Ok(self.streams.request(self.sender_subject(sender), None, request).await?.payload)
    }

    async fn lanes(&self) -> Result<Entry<Lanes>> {
        self.streams.bucket(self.link.to.state_bucket()).read(&self.link.lanes_key()).await
    }

    async fn set_lanes(&self, lanes: &Entry<Lanes>) -> Result<()> {
        let bucket = self.streams.bucket(self.link.to.state_bucket());
        bucket.write(&self.link.lanes_key(), &lanes.value, Some(lanes.revision)).await.map(drop)
    }
}
