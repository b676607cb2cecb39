//! Sending a FlowFile that does not fit in a message.
//!
//! Its pieces go to the bucket, or else to the stream, and a message that names them follows. If the stream cannot hold
//! them, the message is an offer instead: the receiver asks the sender for each piece, and the sender keeps the
//! FlowFile until the receiver says that it is on disk.

use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::StreamExt;
use tokio::time::timeout;
use weir_flow::codec::Encoder;
use weir_flow::content::ContentAccess;
use weir_flow::{Content, Result, Snapshot};
use weir_streams::Error;

use super::publisher::{LONGEST_WAIT, Publisher};
use crate::frame::{Carrier, Key, Large, OVERHEAD};
use crate::transport::{Depot, PATIENCE};
use crate::trouble::{Backoff, blocking};

/// A receiver that cannot reach the sender drops its offer. This is how often the sender looks.
const OFFER_CHECK: Duration = Duration::from_secs(1);

/// What a receiver asks of a sender.
#[derive(Clone, Copy)]
pub struct Ask {
    pub sequence: u64,
    /// The piece that it wants; `None` says that the FlowFile is on its disk.
    pub offset: Option<u64>,
}

impl Ask {
    pub fn to_bytes(self) -> Bytes {
        [self.sequence].into_iter().chain(self.offset).flat_map(u64::to_le_bytes).collect()
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut numbers = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
        Some(Self { sequence: numbers.next()?, offset: numbers.next() })
    }
}

/// The encoded attributes followed by the content.
struct Body {
    key: Key,
    attributes: Vec<u8>,
    content: Content,
    access: ContentAccess,
}

impl Body {
    async fn piece(self: &Arc<Self>, offset: u64, len: usize) -> Result<Bytes> {
        let body = self.clone();
        blocking(move || {
            let mut content = body.access.reader(&body.content)?;
            content.seek(SeekFrom::Start(offset.saturating_sub(body.attributes.len() as u64)))?;
            let attributes = body.attributes.get(offset as usize..).unwrap_or_default();
            let mut bytes = Vec::with_capacity(len);
            attributes.chain(content).take(len as u64).read_to_end(&mut bytes)?;
            Ok(body.key.seal_piece(offset, &bytes))
        })
        .await
    }
}

enum Upload {
    Sent,
    TooSlow,
    /// Unfinished FlowFiles fill the stream, so waiting would not help.
    NoRoom,
}

impl Publisher {
    pub async fn send_large(&self, lane: usize, key: Key, flowfile: &Snapshot) -> Result<()> {
        let _alone = self.large.lock().await;
        let mut encoder = Encoder::default();
        encoder.attributes(&flowfile.attributes);
        let attributes = encoder.as_bytes().to_vec();
        let large =
            Large { flowfile: flowfile.clone(), attributes_len: attributes.len() as u64, content_len: flowfile.size() };
        let body = Arc::new(Body { key, attributes, content: flowfile.content.clone(), access: self.content.clone() });

        // A hand-off's stream holds so few messages that two senders' pieces could fill it.
        let is_hand_off = self.end.link.kind == weir_streams::LinkKind::HandOff;
        let fits =
            |depot: &&Depot| !is_hand_off && (depot.bucket.is_some() || large.len() <= self.end.link.max_bytes / 4 * 3);
        if let Some(depot) = self.end.depot.as_ref().filter(fits) {
            loop {
                match self.upload(depot, lane, &large, &body).await? {
                    Upload::Sent => return Ok(()),
                    Upload::TooSlow => {}
                    Upload::NoRoom => break,
                }
            }
            let key = key.to_string();
            self.end.trouble.persist("send", || depot.discard(&key)).await;
        }
        self.offer(lane, &large, &body).await
    }

    async fn upload(&self, depot: &Depot, lane: usize, large: &Large, body: &Arc<Body>) -> Result<Upload> {
        let mut backoff = Backoff::up_to(LONGEST_WAIT);
        while self.admit(1, 0).await.is_err_and(|waiting| waiting > 0) {
            backoff.wait().await;
        }
        let step = depot.piece_bytes();
        for offset in (0..large.len()).step_by(step) {
            match timeout(PATIENCE, self.put(depot, body.key, offset, body.piece(offset, step).await?)).await {
                Ok(true) => {}
                Ok(false) => return Ok(Upload::NoRoom),
                Err(_) => return Ok(Upload::TooSlow),
            }
        }
        let sent = timeout(PATIENCE, self.name_pieces(lane, large.message(body.key, depot.carrier()))).await;
        Ok(sent.map_or(Upload::TooSlow, |_| Upload::Sent))
    }

    /// The message is small and frees the pieces, so it may use the room that thresholds keep in reserve.
    async fn name_pieces(&self, lane: usize, message: Bytes) -> u64 {
        self.end.trouble.persist("send", || self.end.transport.append(lane, 1, message.clone())).await
    }

    /// False if there is no room, and none will come.
    async fn put(&self, depot: &Depot, key: Key, offset: u64, piece: Bytes) -> bool {
        let mut backoff = Backoff::up_to(LONGEST_WAIT);
        loop {
            let room = if depot.bucket.is_some() { Ok(()) } else { self.admit(0, piece.len() as u64).await };
            let put = || async {
                match depot.put(key, offset, piece.clone()).await {
                    Err(Error::Full) => Ok(false),
                    other => other.map(|()| true),
                }
            };
            match room {
                Err(0) => return false,
                Ok(()) if self.end.trouble.persist("store large content", put).await => return true,
                _ => backoff.wait().await,
            }
        }
    }

    async fn offer(&self, lane: usize, large: &Large, body: &Arc<Body>) -> Result<()> {
        let (transport, key) = (&self.end.transport, body.key);
        let mut calls = self.end.trouble.persist("send", || transport.serve(key.sender)).await;
        let keep_offering = async {
            loop {
                let position = self.name_pieces(lane, large.message(key, Carrier::Sender)).await;
                tokio::time::sleep(OFFER_CHECK).await;
                while transport.has(position).await != Ok(false) {
                    tokio::time::sleep(OFFER_CHECK).await;
                }
            }
        };
        let serve = async {
            while let Some((request, answer)) = calls.next().await {
                match Ask::from_bytes(&request).filter(|ask| ask.sequence == key.sequence).map(|ask| ask.offset) {
                    Some(Some(offset)) => answer(body.piece(offset, transport.max_message() - OVERHEAD).await?).await,
                    Some(None) => {
                        answer(Bytes::new()).await;
                        return Ok(());
                    }
                    None => answer(Bytes::new()).await,
                }
            }
            Err(weir_flow::Fault::passing("the connection to NATS was closed"))
        };
        tokio::select! {
            taken = serve => taken,
            never = keep_offering => never,
        }
    }
}
