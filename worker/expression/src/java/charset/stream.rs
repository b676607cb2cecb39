//! Decoding and encoding in pieces.

use std::io::{self, BufRead, Read};

use encoding_rs::{DecoderResult, EncoderResult};

use super::tables::{Definition, Scheme};

const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct Decoder {
    charset: &'static Definition,
    inner: Option<encoding_rs::Decoder>,
    replacement: char,
    /// For UTF-16 and UTF-32: the byte order, once it is known, and bytes that are not decoded yet.
    is_big_endian: Option<bool>,
    pending: Vec<u8>,
}

impl Decoder {
    pub(super) fn new(charset: &'static Definition) -> Self {
        let inner = match charset.scheme {
            Scheme::Utf8 => Some(encoding_rs::UTF_8),
            Scheme::MultiByte(encoding) => Some(encoding),
            _ => None,
        };
        Self {
            charset,
            inner: inner.map(|encoding| encoding.new_decoder_without_bom_handling()),
            replacement: char::REPLACEMENT_CHARACTER,
            is_big_endian: None,
            pending: Vec::new(),
        }
    }

    /// Sets what bytes that do not decode become.
    pub fn replacing_with(self, replacement: char) -> Self {
        Self { replacement, ..self }
    }

    /// Appends what the bytes so far decode to. A character may be split between two calls.
    pub fn push(&mut self, mut bytes: &[u8], is_last: bool, out: &mut String) {
        match (&mut self.inner, &self.charset.scheme) {
            (Some(inner), _) => loop {
                // The library touches all of a string's spare room on each call, so it gets a small buffer.
                let mut buffer = [0; 1024];
                let (result, read, written) = inner.decode_to_utf8_without_replacement(bytes, &mut buffer, is_last);
                out.push_str(str::from_utf8(&buffer[..written]).unwrap_or_default());
                bytes = &bytes[read..];
                match result {
                    DecoderResult::InputEmpty => break,
                    DecoderResult::OutputFull => {}
                    DecoderResult::Malformed(..) => out.push(self.replacement),
                }
            },
            (None, &Scheme::Wide { width, is_big_endian, has_mark }) => {
                let mut bytes = [&std::mem::take(&mut self.pending), bytes].concat();
                if self.is_big_endian.is_none() && (bytes.len() >= width || is_last) {
                    let first = bytes.get(..width).unwrap_or_default();
                    let orders = [is_big_endian, is_big_endian ^ has_mark];
                    let marked = orders.into_iter().find(|order| unit(first, *order) == u32::from(BYTE_ORDER_MARK));
                    // UTF-16BE and UTF-16LE keep a mark as a character.
                    let marked = marked.filter(|_| has_mark || width == 4);
                    bytes.drain(..marked.map_or(0, |_| width));
                    self.is_big_endian = marked.or(Some(is_big_endian));
                }
                self.push_wide(width, bytes, is_last, out);
            }
            (None, _) => {
                let table = self.charset.table();
                out.extend(bytes.iter().map(|byte| table.characters[usize::from(*byte)].unwrap_or(self.replacement)));
            }
        }
    }

    fn push_wide(&mut self, width: usize, bytes: Vec<u8>, is_last: bool, out: &mut String) {
        match self.is_big_endian {
            None => self.pending = bytes,
            Some(order) if width == 2 => {
                let encoding = if order { encoding_rs::UTF_16BE } else { encoding_rs::UTF_16LE };
                self.inner = Some(encoding.new_decoder_without_bom_handling());
                self.push(&bytes, is_last, out);
            }
            Some(order) => {
                let units = bytes.chunks_exact(4);
                self.pending = units.remainder().into();
                out.extend(units.map(|bytes| char::from_u32(unit(bytes, order)).unwrap_or(self.replacement)));
                out.extend((is_last && !self.pending.is_empty()).then_some(self.replacement));
            }
        }
    }
}

fn unit(bytes: &[u8], is_big_endian: bool) -> u32 {
    let append = |unit: u32, byte: &u8| unit << 8 | u32::from(*byte);
    if is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
}

pub struct Encoder {
    charset: &'static Definition,
    inner: Option<encoding_rs::Encoder>,
    has_started: bool,
}

impl Encoder {
    pub(super) fn new(charset: &'static Definition) -> Self {
        Self { charset, inner: None, has_started: false }
    }

    /// Appends the text's bytes. UTF-16 puts a byte order mark before the first character.
    pub fn push(&mut self, mut text: &str, is_last: bool, out: &mut Vec<u8>) {
        match self.charset.scheme {
            Scheme::Utf8 => out.extend_from_slice(text.as_bytes()),
            Scheme::Wide { width: 2, is_big_endian, has_mark } => {
                let mark = (has_mark && !self.has_started && !text.is_empty()).then_some(BYTE_ORDER_MARK as u16);
                let units = mark.into_iter().chain(text.encode_utf16());
                out.extend(units.flat_map(if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes }));
                self.has_started |= !text.is_empty();
            }
            Scheme::Wide { is_big_endian, .. } => {
                out.extend(text.chars().map(u32::from).flat_map(if is_big_endian {
                    u32::to_be_bytes
                } else {
                    u32::to_le_bytes
                }));
            }
            Scheme::MultiByte(encoding) => loop {
                let inner = self.inner.get_or_insert_with(|| encoding.new_encoder());
                let mut buffer = [0; 1024];
                let (result, read, written) = inner.encode_from_utf8_without_replacement(text, &mut buffer, is_last);
                out.extend_from_slice(&buffer[..written]);
                text = &text[read..];
                match result {
                    EncoderResult::InputEmpty => break,
                    EncoderResult::OutputFull => {}
                    EncoderResult::Unmappable(_) => out.push(b'?'),
                }
            },
            Scheme::SingleByte(_) => {
                let table = self.charset.table();
                out.extend(text.chars().map(|c| table.byte(c).or_else(|| table.byte('?')).unwrap_or(b'?')));
            }
        }
    }
}

pub(super) struct Reader<R> {
    source: R,
    decoder: Decoder,
    text: String,
    consumed: usize,
    has_ended: bool,
}

impl<R> Reader<R> {
    pub fn new(source: R, decoder: Decoder) -> Self {
        Self { source, decoder, text: String::new(), consumed: 0, has_ended: false }
    }
}

impl<R: Read> BufRead for Reader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.consumed == self.text.len() && !self.has_ended {
            let mut bytes = [0; 8192];
            let count = self.source.read(&mut bytes)?;
            (self.consumed, self.has_ended) = (0, count == 0);
            self.text.clear();
            self.decoder.push(&bytes[..count], self.has_ended, &mut self.text);
        }
        Ok(&self.text.as_bytes()[self.consumed..])
    }

    fn consume(&mut self, count: usize) {
        self.consumed += count;
    }
}

impl<R: Read> Read for Reader<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(out).inspect(|count| self.consume(*count))
    }
}
