//! Turns one FlowFile into any number of children, in bounded memory and under back pressure.
//!
//! A parent whose pieces fit in one batch is read once, and done within its trigger. A larger one is first read to
//! its end, so that it is counted and bad data fails before any child exists. It is then held, and each trigger emits
//! one batch and commits the number emitted so far with it. After a crash or a rollback that many are skipped.

use std::collections::VecDeque;

use sha2::{Digest, Sha256};
use smallvec::SmallVec;
use weir_flow::{
    Attributes, ConfigError, FlowFile, Held, Level, MAX_BATCH, NewContent, Processor, Relationship, Result, Session,
    Settings, SmolStr, ToSmolStr,
};

use super::{FAILURE, FILENAME, ORIGINAL, data_cause, key, number};

pub const FRAGMENT_ID: &str = "fragment.identifier";
pub const FRAGMENT_INDEX: &str = "fragment.index";
pub const FRAGMENT_COUNT: &str = "fragment.count";
pub const ORIGINAL_FILENAME: &str = "segment.original.filename";

/// For a declaration's `writes`.
pub const WRITES: &[(&str, &str)] = &[
    (FRAGMENT_ID, "A UUID that all the pieces of one FlowFile share with it."),
    (FRAGMENT_INDEX, "The piece's position."),
    (FRAGMENT_COUNT, "How many pieces there are."),
    (ORIGINAL_FILENAME, "The `filename` of the FlowFile that was split."),
];

/// A batch ends when its pieces hold this much new content.
const BATCH_BYTES: u64 = 2 << 20;
const STATE_VERSION: u32 = 1;

pub enum Body {
    /// A range of the parent's content, which costs no copy.
    Range {
        offset: u64,
        len: u64,
    },
    /// All of the parent's content. Provenance calls such a child a clone.
    Whole,
    Bytes(Vec<u8>),
    /// From [`Session::writer`], for a piece of any size.
    Written(NewContent),
}

pub struct Piece {
    pub body: Body,
    /// Besides the index and what all the pieces share.
    pub attributes: SmallVec<[(SmolStr, SmolStr); 2]>,
}

impl From<Body> for Piece {
    #[inline]
    fn from(body: Body) -> Self {
        Self { body, attributes: SmallVec::new() }
    }
}

/// One pass over a parent's pieces, which outlives sessions. Any iterator of `Result<Piece>` is one.
pub trait Pieces: Send {
    fn next_piece(&mut self, session: &Session) -> Result<Option<Piece>>;

    /// Checks and passes over one piece; false at the end. Worth writing where making a piece is costly.
    fn skip_piece(&mut self, session: &Session) -> Result<bool> {
        Ok(self.next_piece(session)?.is_some())
    }

    /// How many are left, where that is known and none of them can be bad data. It saves the counting pass.
    fn remaining(&self) -> Option<u64> {
        None
    }
}

impl<I: Iterator<Item = Result<Piece>> + Send> Pieces for I {
    #[inline]
    fn next_piece(&mut self, _: &Session) -> Result<Option<Piece>> {
        self.next().transpose()
    }

    fn remaining(&self) -> Option<u64> {
        let (least, most) = self.size_hint();
        (Some(least) == most).then_some(least as u64)
    }
}

/// What is particular to one splitting processor.
pub trait Split: Send + 'static {
    /// Where the children go.
    const PIECES: Relationship;
    /// NiFi counts from 0 in some processors and from 1 in others.
    const FIRST_INDEX: u64;
    const INDEX: &'static str = FRAGMENT_INDEX;
    /// Without one, bad data stays queued.
    const FAILURE: Option<Relationship> = Some(FAILURE);

    /// Begins a pass. Every pass over one parent gives the same pieces.
    fn open(&self, session: &mut Session, parent: &FlowFile) -> Result<Box<dyn Pieces>>;

    /// Whether this parent's children get an index.
    fn is_numbered(&self, _parent: &FlowFile) -> bool {
        true
    }

    /// The attributes that all the children share.
    fn shared(&self, parent: &FlowFile, count: u64) -> Attributes {
        fragment_attributes(parent, count)
    }

    /// Sends the parent on, after its last child.
    fn finish(&self, session: &mut Session, mut parent: FlowFile, count: u64) {
        mark_original(&mut parent, count);
        session.transfer(parent, ORIGINAL);
    }
}

/// The parent's attributes, with the identifier, the count and the original name.
pub fn fragment_attributes(parent: &FlowFile, count: u64) -> Attributes {
    let mut attributes = parent.attributes.clone();
    attributes.put(key(FRAGMENT_ID), parent.id.derived().to_smolstr());
    attributes.put(key(FRAGMENT_COUNT), number(count));
    attributes.extend(parent.attributes.get(FILENAME).map(|name| (key(ORIGINAL_FILENAME), name.clone())));
    attributes
}

pub fn mark_original(parent: &mut FlowFile, count: u64) {
    parent.put(key(FRAGMENT_ID), parent.id.derived().to_smolstr());
    parent.put(key(FRAGMENT_COUNT), number(count));
}

/// The processor that runs a [`Split`].
pub fn splitter(settings: &Settings, split: impl Split) -> Result<Box<dyn Processor>, ConfigError> {
    let mut digest = Sha256::new();
    settings.sources().for_each(|(name, value)| digest.update(format!("{name}\0{value}\0")));
    let stamp = format!("{STATE_VERSION} {} ", hex::encode(&digest.finalize()[..8]));
    Ok(Box::new(Splitter { split, stamp, held: VecDeque::new(), unfinished: None, batch: Vec::new() }))
}

struct Splitter<S> {
    split: S,
    /// What stored progress begins with: pieces that other settings made cannot be skipped.
    stamp: String,
    /// Parents whose turn has not come, or has not ended.
    held: VecDeque<Held>,
    /// Belongs to the first of `held`.
    unfinished: Option<Progress>,
    batch: Vec<Piece>,
}

struct Progress {
    pieces: Box<dyn Pieces>,
    shared: Attributes,
    count: u64,
    emitted: u64,
    stored: bool,
}

impl<S: Split> Processor for Splitter<S> {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        let mut taken = if self.held.is_empty() { session.batch()? } else { Vec::new() }.into_iter();
        let mut work = 0;
        while work < MAX_BATCH && self.unfinished.as_ref().is_none_or(|_| work == 0) {
            let resumed = self.held.pop_front().map(|held| session.resume(held)).transpose()?;
            let Some(parent) = resumed.or_else(|| taken.next()) else { break };
            work += self.advance(session, parent)?.max(1);
        }
        self.held.extend(taken.map(|parent| session.hold(parent)));
        if !self.held.is_empty() {
            session.wake_after(std::time::Duration::ZERO);
        }
        Ok(())
    }

    fn rolled_back(&mut self) {
        self.held.clear();
        self.batch.clear();
        self.unfinished = None;
    }
}

impl<S: Split> Splitter<S> {
    /// Emits one batch of a parent's children, and gives how much of a trigger's work that was.
    fn advance(&mut self, session: &mut Session, parent: FlowFile) -> Result<usize> {
        let read = match self.unfinished.take() {
            Some(mut progress) => self.fill(session, &mut *progress.pieces).map(|more| (progress, more)),
            None => self.begin(session, &parent),
        };
        let (mut progress, more) = match read {
            Ok(read) => read,
            Err(fault) => return self.reject(session, parent, &data_cause(fault)?),
        };
        let work = self.batch.len().max(weight(&self.batch) as usize / (BATCH_BYTES as usize / MAX_BATCH));
        let is_numbered = self.split.is_numbered(&parent);
        for piece in self.batch.drain(..) {
            let mut attributes = progress.shared.clone();
            if is_numbered {
                attributes.put(key(S::INDEX), number(S::FIRST_INDEX + progress.emitted));
            }
            attributes.extend(piece.attributes);
            let child = child(session, &parent, attributes, piece.body)?;
            session.transfer(child, S::PIECES);
            progress.emitted += 1;
        }
        if more && progress.emitted < progress.count {
            session.set_state(&parent.id.to_string(), format!("{}{}", self.stamp, progress.emitted));
            self.held.push_front(session.hold(parent));
            self.unfinished = Some(Progress { stored: true, ..progress });
        } else {
            if progress.stored {
                session.remove_state(&parent.id.to_string());
            }
            self.split.finish(session, parent, progress.count);
        }
        Ok(work)
    }

    /// Reads a parent's first batch that has not been emitted yet, and says whether more may follow.
    fn begin(&mut self, session: &mut Session, parent: &FlowFile) -> Result<(Progress, bool)> {
        let mut pieces = self.split.open(session, parent)?;
        let mut more = self.fill(session, &mut *pieces)?;
        let (mut count, mut emitted, mut stored) = (self.batch.len() as u64, 0, false);
        if more {
            count = match pieces.remaining() {
                Some(remaining) => count + remaining,
                None => skip(&mut *self.split.open(session, parent)?, u64::MAX, session)?,
            };
            if let Some(state) = session.state(&parent.id.to_string()) {
                (emitted, stored) = (self.emitted_before(session, parent, &state), true);
                let passed = self.batch.drain(..self.batch.len().min(emitted as usize)).len() as u64;
                skip(&mut *pieces, emitted - passed, session)?;
                more = self.fill(session, &mut *pieces)?;
            }
        }
        Ok((Progress { pieces, shared: self.split.shared(parent, count), count, emitted, stored }, more))
    }

    fn emitted_before(&self, session: &Session, parent: &FlowFile, state: &[u8]) -> u64 {
        let emitted = str::from_utf8(state).ok().and_then(|state| state.strip_prefix(&self.stamp)?.parse().ok());
        emitted.unwrap_or_else(|| {
            let message = format!("FlowFile {} is split from its start again, as the settings changed", parent.id);
            session.bulletin(Level::Warn, &message);
            0
        })
    }

    /// Fills the batch, and says whether more pieces may follow.
    fn fill(&mut self, session: &Session, pieces: &mut dyn Pieces) -> Result<bool> {
        let mut bytes = weight(&self.batch);
        while self.batch.len() < MAX_BATCH && bytes < BATCH_BYTES {
            let Some(piece) = pieces.next_piece(session)? else { return Ok(false) };
            bytes += weight(std::slice::from_ref(&piece));
            self.batch.push(piece);
        }
        Ok(true)
    }

    fn reject(&mut self, session: &mut Session, parent: FlowFile, cause: &str) -> Result<usize> {
        self.batch.clear();
        match S::FAILURE {
            Some(failure) => {
                let id = parent.id.to_string();
                if session.state(&id).is_some() {
                    session.remove_state(&id);
                }
                session.fail(parent, failure, cause);
            }
            None => session.retry_later(parent, cause),
        }
        Ok(1)
    }
}

/// Bytes of new content.
#[inline]
fn weight(pieces: &[Piece]) -> u64 {
    let of = |piece: &Piece| match &piece.body {
        Body::Range { .. } | Body::Whole => 0,
        Body::Bytes(bytes) => bytes.len() as u64,
        Body::Written(new) => new.content.len(),
    };
    pieces.iter().map(of).sum()
}

/// Passes over up to `limit` pieces, and gives how many there were.
fn skip(pieces: &mut dyn Pieces, limit: u64, session: &Session) -> Result<u64> {
    let mut count = 0;
    while count < limit && pieces.skip_piece(session)? {
        count += 1;
    }
    Ok(count)
}

#[inline]
fn child(session: &mut Session, parent: &FlowFile, attributes: Attributes, body: Body) -> Result<FlowFile> {
    let mut child = match body {
        Body::Range { offset, len } => return Ok(session.slice(parent, attributes, offset, len)),
        Body::Whole => session.duplicate(parent),
        Body::Bytes(_) | Body::Written(_) => session.child(parent),
    };
    *child.attributes_mut() = attributes;
    match body {
        Body::Bytes(bytes) => session.write(&mut child, &bytes)?,
        Body::Written(new) => session.set_content(&mut child, new),
        Body::Range { .. } | Body::Whole => {}
    }
    Ok(child)
}
