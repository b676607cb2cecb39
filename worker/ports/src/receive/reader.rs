//! Reading a lane in order, and removing each message once its FlowFiles are on disk.

use std::sync::Arc;
use std::time::Duration;

use futures::{FutureExt, StreamExt};
use tokio::sync::{Notify, oneshot};
use weir_flow::{Fault, Result, now_millis};
use weir_streams::{Lanes, Mark};

use super::{Delivery, Intake};
use crate::end::End;
use crate::frame::{Carrier, Frame, Key};
use crate::send::Ask;
use crate::transport::Message;
use crate::trouble::Backoff;

/// A server that fails just after storing a message never announces it, so a silent lane is read again this often.
const SILENCE: Duration = Duration::from_secs(5);
/// How long an announced message is looked for, in case a copy of the stream that lags has answered.
const LAG: Duration = Duration::from_secs(1);

impl Intake {
    /// Never returns. `seen` has the marks of all that was delivered.
    pub async fn read(&self, lane: Option<usize>, mut seen: Lanes) {
        let end = &self.end;
        let mut bells = end.trouble.persist("listen", || end.transport.bells(lane)).await;
        // Going back to the start is always safe, and is how a message that could not be removed gets another try.
        let rewind = Arc::new(Notify::new());
        let (mut cursor, mut announced, mut epoch) = (1, 0, 0);
        let (mut lagging, mut failing) = (Backoff::up_to(LAG), Backoff::up_to(LAG));
        loop {
            while let Some(Some(position)) = bells.next().now_or_never() {
                announced = position.max(announced);
            }
            if rewind.notified().now_or_never().is_some() {
                cursor = 1;
            }
            let found = end.trouble.persist("receive", || end.transport.next(lane, cursor)).await;
            match found {
                // Messages may lie before this one.
                Some(message) if std::mem::replace(&mut epoch, message.epoch) != message.epoch && cursor > 1 => {
                    cursor = 1
                }
                Some(message) => {
                    let position = message.position;
                    match self.deliver(message, &mut seen, &rewind).await {
                        Ok(()) => (cursor, failing) = (position + 1, Backoff::up_to(LAG)),
                        Err(fault) => {
                            end.trouble.failed(
                                &format!("take message {position} of {}", end.link.stream),
                                &fault,
                                &failing,
                            );
                            failing.wait().await;
                        }
                    }
                    lagging = Backoff::up_to(LAG);
                }
                None if announced >= cursor && lagging.waited() < LAG => lagging.wait().await,
                None => {
                    tokio::select! {
                        Some(position) = bells.next() => {
                            (announced, cursor) = (position, if position == 0 { 1 } else { cursor });
                        }
                        () = rewind.notified() => (announced, cursor) = (0, 1),
                        () = tokio::time::sleep(SILENCE) => (announced, cursor) = (0, 1),
                    }
                    (lagging, failing) = (Backoff::up_to(LAG), Backoff::up_to(LAG));
                }
            }
        }
    }

    async fn deliver(&self, message: Message, seen: &mut Lanes, rewind: &Arc<Notify>) -> Result<()> {
        let Message { position, epoch, lane, payload } = message;
        let frame = Frame::open(payload)?;
        let (key, carrier) = (frame.key, frame.carrier);
        let floor = seen[lane].marks.get(&key.sender).map_or(0, |mark| mark.0);
        let mut large = None;
        if carrier != Carrier::Packed && key.sequence > floor {
            large = self.fetch(&frame).await?;
            if large.is_none() {
                // The sender offers it again, and sends nothing after it until it is taken.
                return Ok(self.end.transport.remove(position, epoch).await?);
            }
        }
        let permit = self.window.clone().acquire_owned().await.map_err(Fault::passing)?;
        let (acknowledge, on_disk) = oneshot::channel();
        let forgotten = seen[lane].merge([(key.sender, Mark(key.sequence, now_millis()))]);
        let delivery = Delivery { lane, frame, floor, large, forgotten, on_disk: acknowledge };
        if let Some(deliveries) = self.deliveries.lock().as_mut() {
            deliveries.push_back(delivery);
        }
        self.context.waker.wake();

        let (end, rewind) = (self.end.clone(), rewind.clone());
        self.context.runtime.spawn(async move {
            let Ok(()) = on_disk.await else { return };
            let removed = acknowledge_taken(&end, key, carrier, position, epoch).await;
            drop(permit);
            if let Err(error) = removed {
                if matches!(error, weir_streams::Error::Invalid(_) | weir_streams::Error::Refused { .. }) {
                    end.trouble.report(format!("cannot remove what it has taken: {error}"));
                }
                tokio::time::sleep(LAG).await;
                rewind.notify_one();
            }
        });
        Ok(())
    }
}

/// The pieces go first, because only the message leads to them.
async fn acknowledge_taken(
    end: &End,
    key: Key,
    carrier: Carrier,
    position: u64,
    epoch: u64,
) -> weir_streams::Result<()> {
    match (carrier, &end.depot) {
        // A sender that misses this offers the FlowFile again, and is told then.
        (Carrier::Sender, _) => {
            _ = end.transport.call(key.sender, Ask { sequence: key.sequence, offset: None }.to_bytes()).await
        }
        (Carrier::Packed, _) | (_, None) => {}
        (_, Some(depot)) => {
            if let Ok(depot) = depot.of(carrier) {
                depot.discard(&key.to_string()).await?;
            }
        }
    }
    end.transport.remove(position, epoch).await
}
