//! Fetching a large FlowFile, piece by piece, straight into the content repository.

use std::io::Write;
use std::time::Duration;

use bytes::Bytes;
use weir_flow::codec::Decoder;
use weir_flow::{Fault, NewContent, Result, Size, Snapshot};

use super::Intake;
use crate::frame::{Carrier, Frame, malformed};
use crate::send::Ask;
use crate::trouble::{Backoff, blocking};

/// How long a piece is asked for before what came earlier is given up.
const TOLERANCE: Duration = Duration::from_secs(3);

impl Intake {
    /// `None` if the FlowFile was offered by a sender that does not answer.
    pub async fn fetch(&self, frame: &Frame) -> Result<Option<(Snapshot, NewContent)>> {
        let (large, _alone) = (frame.large()?, self.large.acquire().await);
        if large.attributes_len > self.context.memory_limit {
            let (needed, limit) = (Size(large.attributes_len), Size(self.context.memory_limit));
            return Err(Fault::Passing(format!(
                "its attributes take {needed}, and this group's memory allows {limit}"
            )));
        }
        let (mut attributes, mut writer, mut offset) = (Vec::new(), self.context.content.writer(), 0);
        let Some(mut piece) = self.piece(frame, 0).await? else { return Ok(None) };
        loop {
            offset += piece.len() as u64;
            let wanted = large.attributes_len as usize - attributes.len();
            attributes.extend(piece.split_to(wanted.min(piece.len())));
            let write = blocking(move || Ok(writer.write_all(&piece).map(|()| writer)?));
            if offset >= large.len() {
                writer = write.await?;
                break;
            }
            let (written, next) = tokio::try_join!(write, self.piece(frame, offset))?;
            let Some(next) = next else { return Ok(None) };
            (writer, piece) = (written, next);
        }
        let attributes = Decoder::new(&attributes).attributes().map_err(malformed)?;
        let content = blocking(|| writer.finish()).await?;
        if content.content.len() != large.content_len {
            return Err(Fault::passing("its content has the wrong length"));
        }
        Ok(Some((Snapshot { attributes, ..large.flowfile }, content)))
    }

    async fn piece(&self, frame: &Frame, offset: u64) -> Result<Option<Bytes>> {
        let (key, mut backoff) = (frame.key, Backoff::up_to(Duration::from_millis(500)));
        loop {
            let sealed = match (frame.carrier, &self.end.depot) {
                (Carrier::Sender, _) | (_, None) => {
                    self.end
                        .transport
                        .call(key.sender, Ask { sequence: key.sequence, offset: Some(offset) }.to_bytes())
                        .await
                }
                (carrier, Some(depot)) => depot.of(carrier)?.get(key, offset).await,
            };
            let fault = match sealed.map_err(Fault::from).and_then(|sealed| key.open_piece(offset, sealed)) {
                Ok(piece) if !piece.is_empty() => return Ok(Some(piece)),
                Ok(_) => Fault::passing("its content is cut short"),
                Err(fault) => fault,
            };
            if backoff.waited() > TOLERANCE {
                return if frame.carrier == Carrier::Sender { Ok(None) } else { Err(fault) };
            }
            backoff.wait().await;
        }
    }
}
