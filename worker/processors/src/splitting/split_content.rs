use std::io::{self, BufRead};
use std::sync::Arc;

use memchr::memmem::Finder;
use weir_flow::{
    ConfigError, ContentReader, Declaration, Example, FlowFile, Kind, Processor, Property, Relationship, Result,
    Session, Settings,
};

use crate::common::ORIGINAL;
use crate::common::splitter::{Body, Piece, Pieces, Split, WRITES, splitter};

const FORMAT: Property = Property::new(
    "Byte Sequence Format",
    Kind::Choice(&[("Hexadecimal", "Hexadecimal"), ("Text", "Text")]),
    "Whether Byte Sequence is written in hexadecimal digits or as UTF-8 text.",
)
.default("Hexadecimal");
const SEQUENCE: Property = Property::new("Byte Sequence", Kind::Text, "The bytes to split at.").required();
const KEEP: Property =
    Property::new("Keep Byte Sequence", Kind::Boolean, "Whether the splits keep those bytes.").default("false");
const LOCATION: Property = Property::new(
    "Byte Sequence Location",
    Kind::Choice(&[("Trailing", "Trailing"), ("Leading", "Leading")]),
    "Whether a kept sequence ends one split or begins the next.",
)
.default("Trailing");

const SPLITS: Relationship = Relationship::new("splits", "The splits, numbered from 1. Empty ones are left out.");

pub static DECLARATION: Declaration = Declaration {
    properties: &[FORMAT, SEQUENCE, KEEP, LOCATION],
    relationships: &[SPLITS, ORIGINAL],
    writes: WRITES,
    example: Some(Example {
        properties: &[("Byte Sequence Format", "Text"), ("Byte Sequence", "--")],
        given: &[(&[], "first--second")],
        expect: &[("splits", &[("fragment.index", "1")], Some("first")), ("splits", &[], Some("second"))],
    }),
    ..Declaration::processor("SplitContent", "Splits content wherever a sequence of bytes occurs.", build)
};

#[derive(Clone)]
struct SplitContent {
    sequence: Arc<Finder<'static>>,
    /// How much of the sequence the split before it keeps, and how much the split after it.
    kept: (u64, u64),
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let text: String = settings.get(&SEQUENCE)?;
    let sequence = if settings.is(&FORMAT, "Text") {
        text.into_bytes()
    } else {
        hex::decode(text).map_err(|error| ConfigError::at(&SEQUENCE, format!("it is not hexadecimal: {error}")))?
    };
    let kept = if settings.get(&KEEP)? { sequence.len() as u64 } else { 0 };
    let kept = if settings.is(&LOCATION, "Trailing") { (kept, 0) } else { (0, kept) };
    splitter(settings, SplitContent { sequence: Arc::new(Finder::new(&sequence).into_owned()), kept })
}

impl Split for SplitContent {
    const PIECES: Relationship = SPLITS;
    const FIRST_INDEX: u64 = 1;
    const FAILURE: Option<Relationship> = None;

    fn open(&self, session: &mut Session, parent: &FlowFile) -> Result<Box<dyn Pieces>> {
        let (rules, reader) = (self.clone(), session.reader(parent)?);
        Ok(Box::new(Splits { rules, reader, window: Vec::new(), base: 0, searched: 0, start: Some(0) }))
    }
}

struct Splits {
    rules: SplitContent,
    reader: ContentReader,
    /// The content from offset `base` on, of which `searched` bytes hold no further match.
    window: Vec<u8>,
    base: u64,
    searched: usize,
    /// Where the next split begins.
    start: Option<u64>,
}

impl Splits {
    fn find(&mut self) -> io::Result<Option<u64>> {
        let len = self.rules.sequence.needle().len();
        loop {
            if let Some(at) = self.rules.sequence.find(&self.window[self.searched..]) {
                let at = self.searched + at;
                self.searched = at + len;
                return Ok(Some(self.base + at as u64));
            }
            let done = self.searched.max(self.window.len().saturating_sub(len - 1));
            self.window.drain(..done);
            (self.base, self.searched) = (self.base + done as u64, 0);
            let chunk @ [_, ..] = self.reader.fill_buf()? else { return Ok(None) };
            self.window.extend_from_slice(chunk);
            let count = chunk.len();
            self.reader.consume(count);
        }
    }
}

impl Pieces for Splits {
    fn next_piece(&mut self, _: &Session) -> Result<Option<Piece>> {
        while let Some(offset) = self.start {
            let is_first = self.base == 0 && self.searched == 0;
            let found = self.find()?;
            let (before, after) = self.rules.kept;
            self.start = found.map(|at| at + self.rules.sequence.needle().len() as u64 - after);
            let end = found.map_or(self.base + self.window.len() as u64, |at| at + before);
            if is_first && found.is_none() {
                return Ok(Some(Body::Whole.into()));
            } else if end > offset {
                return Ok(Some(Body::Range { offset, len: end - offset }.into()));
            }
        }
        Ok(None)
    }
}
