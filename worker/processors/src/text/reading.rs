//! Content as text: whole, its start, or line by line.

use std::borrow::Cow;
use std::io::{BufRead, Cursor, Read};

use weir_expression::java::charset::Charset;
use weir_flow::{Fault, Result, Session, Size, Snapshot};

/// Content up to this size is quicker to take whole than to stream.
const SMALL: u64 = 64 << 10;

pub fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Up to `limit` bytes from the start, decoded.
pub fn head<'s>(session: &'s mut Session, flowfile: &Snapshot, charset: Charset, limit: u64) -> Result<Cow<'s, str>> {
    // A byte can become three when it is decoded.
    session.check_memory(flowfile.size().min(limit) * if charset.is_utf8() { 2 } else { 4 })?;
    if flowfile.size() <= limit {
        return Ok(charset.decode(session.bytes(flowfile)?));
    }
    let mut bytes = Vec::with_capacity(limit as usize);
    session.reader(flowfile)?.take(limit).read_to_end(&mut bytes)?;
    Ok(charset.decode(&bytes).into_owned().into())
}

pub fn open(session: &mut Session, flowfile: &Snapshot) -> Result<Box<dyn BufRead>> {
    if flowfile.size() <= SMALL {
        return Ok(Box::new(Cursor::new(session.bytes(flowfile)?.to_vec())));
    }
    Ok(Box::new(session.reader(flowfile)?))
}

/// Decodes the content piece by piece, and tells `visit` which piece is the last.
pub fn for_each_piece(
    mut source: impl BufRead,
    mut decoder: weir_expression::java::charset::Decoder,
    mut visit: impl FnMut(&str, bool) -> Result<()>,
) -> Result<()> {
    let mut text = String::new();
    loop {
        let bytes = source.fill_buf()?;
        let count = bytes.len();
        text.clear();
        decoder.push(bytes, count == 0, &mut text);
        visit(&text, count == 0)?;
        if count == 0 {
            return Ok(());
        }
        source.consume(count);
    }
}

/// Lines that end in LF, CR or both.
pub struct Lines {
    source: Box<dyn BufRead>,
    line: Vec<u8>,
    limit: u64,
    count: u64,
}

pub struct Line<'l> {
    /// With its ending.
    pub text: Cow<'l, str>,
    /// From 1.
    pub number: u64,
    pub is_last: bool,
}

impl Lines {
    pub fn new(session: &mut Session, flowfile: &Snapshot, charset: Charset) -> Result<Self> {
        let source = open(session, flowfile)?;
        let source = if charset.is_utf8() { source } else { Box::new(charset.reader(source)) };
        Ok(Self { source, line: Vec::new(), limit: session.memory_limit() / 4, count: 0 })
    }

    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        self.line.clear();
        while let bytes @ [_, ..] = self.source.fill_buf()? {
            let count = match self.line.last() {
                Some(b'\r') if bytes[0] == b'\n' => 1,
                Some(b'\r' | b'\n') => break,
                _ => memchr::memchr2(b'\n', b'\r', bytes).map_or(bytes.len(), |at| at + 1),
            };
            if (self.line.len() + count) as u64 > self.limit {
                let (number, limit) = (self.count + 1, Size(self.limit));
                return Err(Fault::Data(format!(
                    "line {number} is longer than the {limit} that this group's memory allows"
                )));
            }
            self.line.extend_from_slice(&bytes[..count]);
            self.source.consume(count);
        }
        self.count += 1;
        let is_last = self.source.fill_buf()?.is_empty();
        Ok((!self.line.is_empty()).then(|| Line {
            text: Charset::UTF_8.decode(&self.line),
            number: self.count,
            is_last,
        }))
    }
}
