//! The task that puts a sender's rounds on the link, as fast as its thresholds allow.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use futures::future::try_join_all;
use tokio::sync::{Mutex, mpsc};
use weir_flow::content::ContentAccess;
use weir_flow::{Context, Fault, Result, Waker};
use weir_streams::{Balance, Error};

use super::{Outcome, Parcel, Round};
use crate::end::End;
use crate::frame::Key;
use crate::trouble::Backoff;

/// How often a sender that is held back looks for room, at the least.
pub const LONGEST_WAIT: Duration = Duration::from_millis(250);
const COLLECTION_PERIOD: Duration = Duration::from_secs(15 * 60);

pub struct Publisher {
    pub end: Arc<End>,
    pub content: ContentAccess,
    waker: Waker,
    /// The FlowFiles and bytes that may be sent before the link is asked again.
    allowance: Mutex<(u64, u64)>,
    /// One large FlowFile at a time bounds the memory.
    pub large: Mutex<()>,
}

impl Publisher {
    pub fn new(end: Arc<End>, context: &Context) -> Self {
        let (content, waker) = (context.content.clone(), context.waker.clone());
        Self { end, content, waker, allowance: Mutex::default(), large: Mutex::default() }
    }

    pub async fn run(self, mut rounds: mpsc::UnboundedReceiver<Round>, outcomes: mpsc::UnboundedSender<Outcome>) {
        let publish = async {
            while let Some(round) = rounds.recv().await {
                let outcome = self.round(round).await;
                let failed = outcome.is_err();
                self.end.echo.ring();
                _ = outcomes.send(outcome);
                self.waker.wake();
                // Later FlowFiles must not overtake the one that failed.
                if failed {
                    break;
                }
            }
        };
        tokio::select! {
            () = publish => {}
            () = self.collect_leftovers() => {}
        }
    }

    async fn round(&self, Round { sender, lanes }: Round) -> Outcome {
        let mut lanes: Vec<_> = lanes.into_iter().enumerate().filter(|(_, parcels)| !parcels.is_empty()).collect();
        if self.end.link.balance != Balance::None {
            return try_join_all(lanes.into_iter().map(|lane| self.lane(sender, lane))).await.map(drop);
        }
        // After a restart a round can span the lanes of several earlier ones, and a lone receiver gets them in order.
        lanes.sort_by_key(|(_, parcels)| parcels.first().map(Parcel::sequence));
        for lane in lanes {
            self.lane(sender, lane).await?;
        }
        Ok(())
    }

    async fn lane(&self, sender: u64, (lane, parcels): (usize, Vec<Parcel>)) -> Outcome {
        for parcel in parcels {
            match parcel {
                Parcel::Packed { flowfiles, message, .. } => {
                    self.append(lane, flowfiles, message).await.map_err(|fault| (0, fault))?;
                }
                Parcel::Large { place, sequence, flowfile } => {
                    self.send_large(lane, Key { sender, sequence }, &flowfile).await.map_err(|fault| (place, fault))?;
                }
            }
        }
        Ok(())
    }

    /// An attempt that got no answer may have stored it too; the receiver drops that.
    async fn append(&self, lane: usize, flowfiles: u64, message: Bytes) -> Result<()> {
        let mut backoff = Backoff::up_to(LONGEST_WAIT);
        loop {
            while self.admit(flowfiles, message.len() as u64).await.is_err() {
                backoff.wait().await;
            }
            let mut failing = Backoff::up_to(Duration::from_secs(1));
            loop {
                match self.end.transport.append(lane, flowfiles, message.clone()).await {
                    Ok(_) => return Ok(()),
                    Err(_) if message.len() > self.end.transport.max_message() => {
                        return Err(Fault::passing(
                            "the server takes only smaller messages, so the FlowFiles are packed again",
                        ));
                    }
                    Err(Error::Full) => break,
                    Err(error) => self.end.trouble.failed("send", &error, &failing),
                }
                failing.wait().await;
            }
            *self.allowance.lock().await = (0, 0);
            backoff.wait().await;
        }
    }

    /// Takes room for a message. If there is none, it gives the number of FlowFiles that wait.
    pub async fn admit(&self, flowfiles: u64, bytes: u64) -> Result<(), u64> {
        let (mut allowance, link) = (self.allowance.lock().await, &self.end.link);
        if flowfiles > allowance.0 || bytes > allowance.1 {
            let queued = self.end.trouble.persist("send", || self.end.transport.queued()).await;
            if link.is_full(queued.0, queued.1) {
                return Err(queued.0);
            }
            // Other senders see the same room, so each takes only a part of it.
            let share = |limit: u64, used: u64| limit.saturating_sub(used).min(limit / 4);
            let count = if link.max_count == 0 { u64::MAX } else { share(link.max_count, queued.0) };
            *allowance = (count, share(link.max_bytes, queued.1));
        }
        *allowance = (allowance.0.saturating_sub(flowfiles), allowance.1.saturating_sub(bytes));
        Ok(())
    }

    async fn collect_leftovers(&self) {
        let Some(depot) = &self.end.depot else { return std::future::pending().await };
        let stream = depot.of(crate::frame::Carrier::Stream).ok().filter(|_| depot.bucket.is_some());
        loop {
            for depot in stream.iter().chain([depot]) {
                // An upload that starts again uses the keys of its leftovers.
                let collect = || async {
                    let _alone = self.large.lock().await;
                    depot.collect(SystemTime::now()).await
                };
                self.end.trouble.persist("collect leftover content", collect).await;
            }
            tokio::time::sleep(COLLECTION_PERIOD).await;
        }
    }
}
