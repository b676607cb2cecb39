//! What waits in a link, and the bell that rings when more arrives.

use std::time::SystemTime;

use futures::{Stream, StreamExt};
use serde_json::json;

use crate::{GroupId, Link, Result, Streams};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub flowfiles: u64,
    /// What they take in the stream.
    pub bytes: u64,
    /// When the oldest was sent.
    pub oldest: Option<SystemTime>,
    /// Senders are held back.
    pub full: bool,
    /// The FlowFiles that [`Streams::bells`] has announced.
    pub sent: u64,
}

/// A message was stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bell {
    pub stream: String,
    pub lane: usize,
    pub flowfiles: u64,
    pub sequence: u64,
}

impl Link {
    /// The size that a sender packs a message to, where the server takes that much.
    pub fn message_bytes(&self) -> usize {
        (self.max_bytes / 8).min(1000 << 10) as usize
    }

    /// Whether another message might not fit.
    pub fn is_full(&self, flowfiles: u64, bytes: u64) -> bool {
        self.max_count > 0 && flowfiles >= self.max_count || bytes + self.message_bytes() as u64 > self.max_bytes
    }
}

impl Streams {
    pub async fn stats(&self, link: &Link) -> Result<Stats> {
        let (flowfiles, bytes) = self.queued(link).await?;
        let first = json!({"seq": 1, "next_by_subj": format!("{}.lane.>", link.subject())});
        let first = if flowfiles > 0 { self.get(&link.stream, &first).await? } else { None };
        Ok(Stats {
            flowfiles,
            bytes,
            oldest: first.map(|(_, time)| time),
            full: link.is_full(flowfiles, bytes),
            sent: self.sent.lock().get(&link.stream).copied().unwrap_or(0),
        })
    }

    /// The FlowFiles and bytes that wait.
    pub async fn queued(&self, link: &Link) -> Result<(u64, u64)> {
        let contents = self.contents(&link.stream, &format!("{}.lane.>", link.subject())).await?;
        let count = |subject: &str| subject.rsplit('.').next().and_then(|count| count.parse().ok()).unwrap_or(1u64);
        let flowfiles = contents.subjects.iter().map(|(subject, messages)| count(subject).saturating_mul(*messages));
        Ok((flowfiles.fold(0, u64::saturating_add), if contents.messages == 0 { 0 } else { contents.bytes }))
    }

    /// The streams among a group's replicas that hold FlowFiles.
    pub async fn held(&self, group: &GroupId) -> Result<Vec<(String, Stats)>> {
        let mut held = Vec::new();
        for link in self.inner_links(group).await? {
            held.push((link.stream.clone(), self.stats(&link).await?));
        }
        held.retain(|(_, stats)| stats.flowfiles > 0);
        Ok(held)
    }

    /// The bells of all links. One that rings while the connection is down is missed.
    pub async fn bells(&self) -> Result<impl Stream<Item = Bell> + Send + Unpin + use<>> {
        let sent = self.sent.clone();
        let bells = self.listen("weir.bell.>".to_owned()).await?;
        Ok(bells.inspect(move |bell| *sent.lock().entry(bell.stream.clone()).or_default() += bell.flowfiles))
    }

    /// The bells of one lane of a link, or of all.
    pub async fn bells_of(
        &self,
        link: &Link,
        lane: Option<usize>,
    ) -> Result<impl Stream<Item = Bell> + Send + Unpin + use<>> {
        let lane = lane.map_or_else(|| "*".to_owned(), |lane| lane.to_string());
        self.listen(format!("{}.{lane}.*", link.bell_subject())).await
    }

    async fn listen(&self, subject: String) -> Result<impl Stream<Item = Bell> + Send + Unpin + use<>> {
        let messages = self.subscribe(subject).await?;
        Ok(messages.filter_map(|message| std::future::ready(bell(&message))))
    }
}

fn bell(message: &async_nats::Message) -> Option<Bell> {
    let mut tokens = message.subject.split('.').skip(2);
    Some(Bell {
        stream: tokens.next()?.to_owned(),
        lane: tokens.next()?.parse().ok()?,
        flowfiles: tokens.next()?.parse().ok()?,
        sequence: message.headers.as_ref()?.get(async_nats::header::NATS_SEQUENCE)?.as_str().parse().ok()?,
    })
}
