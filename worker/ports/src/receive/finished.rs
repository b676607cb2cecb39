//! Finding out, in a run to exhaustion, that nothing more will come.

use std::time::Duration;

use weir_streams::{LinkKind, Result};

use super::Intake;
use crate::replica::SenderNote;
use crate::transport::Nats;

const POLL: Duration = Duration::from_millis(50);

impl Intake {
    pub async fn watch_for_the_end(&self) {
        let Some(depot) = self.end.depot.as_ref().filter(|_| self.end.replica.to_exhaustion) else { return };
        loop {
            let rings = self.end.echo.rings();
            let finished = self.is_finished(&depot.nats).await.unwrap_or(false);
            self.end.echo.note_silence(finished.then_some(rings));
            tokio::time::sleep(POLL).await;
        }
    }

    /// The senders are asked first: what they sent before they finished is then in the stream, or taken.
    async fn is_finished(&self, Nats { streams, link }: &Nats) -> Result<bool> {
        if link.kind == LinkKind::PortConnection {
            let (bucket, mut notes) = (streams.bucket(link.to.state_bucket()), Vec::new());
            for key in bucket.keys(&format!("{}.*", link.senders_key())).await? {
                notes.push(bucket.read::<SenderNote>(&key).await?.value);
            }
            // The operator knows of senders that have not started, and judges those that run for ever.
            let waits = match self.end.replica.managed {
                true => notes.contains(&SenderNote::Working),
                false => notes.is_empty() || notes.iter().any(|note| *note != SenderNote::Finished),
            };
            if waits {
                return Ok(false);
            }
        }
        Ok(streams.queued(link).await?.0 == 0)
    }
}
