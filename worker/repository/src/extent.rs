//! The bytes of one extent in a claim's file: blocks of content, each with its seal.

use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use weir_flow::content::{Extent, ExtentSink, ExtentSource, Pin};
use weir_flow::{Fault, Result};

use crate::claims::{Appendable, ClaimPin, claim_file_name};
use crate::fs::{File, fatal, unreadable};
use crate::seal::{SEAL, seal};
use crate::volume::{Volume, verify};

const BLOCK: usize = 16 << 10;
const BLOCKS_PER_WRITE: usize = 16;

pub(crate) struct Source {
    pub volume: Arc<Volume>,
    pub path: PathBuf,
    pub file: Arc<dyn File>,
    pub extent: Extent,
}

impl ExtentSource for Source {
    fn read(&self, offset: u64, len: usize, buffer: &mut Vec<u8>) -> Result<u64> {
        let fetch = |into: &mut [u8], start| self.file.read_exact_at(into, start).map_err(unreadable(&self.path));
        let verify = |block: &mut [u8], start| self.volume.verify(block, &self.path, start);
        read(self.extent, offset..offset + len as u64, buffer, fetch, verify)
    }
}

/// [`ExtentSource::read`] for a claim outside a running repository. `fetch` fills a buffer from a place in its file.
pub fn read_claim(
    extent: Extent,
    range: Range<u64>,
    buffer: &mut Vec<u8>,
    fetch: impl FnOnce(&mut [u8], u64) -> io::Result<()>,
) -> Result<u64> {
    let name = PathBuf::from(claim_file_name(extent.claim));
    let fetch = |into: &mut [u8], start| fetch(into, start).map_err(unreadable(&name));
    read(extent, range, buffer, fetch, |block, start| verify(block, &name, start).map(drop))
}

fn read(
    extent: Extent,
    range: Range<u64>,
    buffer: &mut Vec<u8>,
    fetch: impl FnOnce(&mut [u8], u64) -> Result<()>,
    verify: impl Fn(&mut [u8], u64) -> Result<()>,
) -> Result<u64> {
    let (block, stride) = (BLOCK as u64, BLOCK + SEAL);
    let first = range.start / block;
    let end = range.end.next_multiple_of(block).min(extent.len);
    let data = end.saturating_sub(first * block) as usize;
    let start = extent.start + first * stride as u64;
    buffer.resize(data + data.div_ceil(BLOCK) * SEAL, 0);
    fetch(buffer, start)?;
    for (index, from) in (0..buffer.len()).step_by(stride).enumerate() {
        let to = buffer.len().min(from + stride);
        verify(&mut buffer[from..to], start + from as u64)?;
        buffer.copy_within(from..to - SEAL, index * BLOCK);
    }
    buffer.truncate(data);
    Ok(first * block)
}

pub(crate) struct Sink {
    pin: Arc<ClaimPin>,
    /// Its `size` is where this extent starts.
    claim: Appendable,
    for_source: bool,
    len: u64,
    written: u64,
    unsynced: u64,
    /// Sealed blocks, and then the start of the next one.
    pending: Vec<u8>,
    finished: bool,
}

impl Sink {
    pub fn new(pin: ClaimPin, claim: Appendable, for_source: bool) -> Self {
        Self {
            pin: pin.into(),
            claim,
            for_source,
            len: 0,
            written: 0,
            unsynced: 0,
            pending: Vec::new(),
            finished: false,
        }
    }

    fn write_pending(&mut self) -> Result<()> {
        let (claims, len) = (&self.pin.claims, self.pending.len());
        claims.admit(len as u64, self.for_source)?;
        claims.volume.pace(len);
        let offset = self.claim.size + self.written;
        self.written += len as u64;
        claims.resize(self.claim.id, self.claim.size + self.written);
        let written = self.claim.file.write_all_at(&self.pending, offset);
        written.map_err(|error| Fault::Passing(format!("cannot write content: {error}")))?;
        self.pending.clear();
        // Unwritten pages count against the group's memory.
        self.unsynced += len as u64;
        if self.unsynced >= claims.volume.tuning.memory {
            self.unsynced = 0;
            claims.volume.watch(self.claim.file.sync().map_err(fatal(&claims.path(self.claim.id))))?;
        }
        Ok(())
    }
}

impl ExtentSink for Sink {
    fn append(&mut self, mut bytes: &[u8]) -> Result<()> {
        self.pending.reserve((bytes.len() + BLOCK).min(BLOCKS_PER_WRITE * (BLOCK + SEAL) - self.pending.len()));
        while !bytes.is_empty() {
            let room = BLOCK - self.len as usize % BLOCK;
            let (piece, rest) = bytes.split_at(room.min(bytes.len()));
            self.pending.extend_from_slice(piece);
            self.len += piece.len() as u64;
            bytes = rest;
            if piece.len() == room {
                let start = self.pending.len() - BLOCK;
                seal(&mut self.pending, start);
                if self.pending.len() >= BLOCKS_PER_WRITE * BLOCK {
                    self.write_pending()?;
                }
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(Extent, Pin)> {
        if let partial @ 1.. = self.len as usize % BLOCK {
            let start = self.pending.len() - partial;
            seal(&mut self.pending, start);
        }
        if !self.pending.is_empty() {
            self.write_pending()?;
        }
        self.finished = true;
        let grown =
            Appendable { size: self.claim.size + self.written, extents: self.claim.extents + 1, ..self.claim.clone() };
        self.pin.claims.give_back(grown);
        Ok((Extent { claim: self.claim.id, start: self.claim.size, len: self.len }, Box::new(self.pin.clone())))
    }
}

impl Drop for Sink {
    fn drop(&mut self) {
        if !self.finished && self.claim.file.truncate(self.claim.size).is_ok() {
            self.pin.claims.resize(self.claim.id, self.claim.size);
        }
    }
}
