//! NiFi's three formats for FlowFiles together with their attributes.
//!
//! Versions 2 and 3 are a run of counted names and values, a length and the content, and version 3 puts a mark before
//! each FlowFile. Version 1 is a tar file of a Java properties document and the content.

use std::io::{self, BufRead, Read, Write};

use weir_flow::{Fault, Result, SmolStr};

use crate::{bad_data, explained};

const MARK: &[u8; 7] = b"NiFiFF3";
const ATTRIBUTES_ENTRY: &str = "flowfile.attributes";
const CONTENT_ENTRY: &str = "flowfile.content";
const BLOCK: u64 = 512;
/// The most that one FlowFile's attributes may take up.
const MAX_HEAD: u64 = 16 << 20;
const MAX_ATTRIBUTES: u64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    V1,
    V2,
    V3,
}

/// What comes before a FlowFile's content.
#[derive(Debug, PartialEq, Eq)]
pub struct Head {
    pub attributes: Vec<(SmolStr, SmolStr)>,
    pub size: u64,
}

impl Version {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::V1 => "application/flowfile-v1",
            Self::V2 => "application/flowfile-v2",
            Self::V3 => "application/flowfile-v3",
        }
    }

    pub fn from_media_type(media_type: &str) -> Option<Self> {
        [Self::V1, Self::V2, Self::V3].into_iter().find(|version| version.media_type().eq_ignore_ascii_case(media_type))
    }

    /// `content` writes exactly `head.size` bytes.
    pub fn write<W: Write>(self, head: &Head, out: &mut W, content: impl FnOnce(&mut W) -> Result<()>) -> Result<()> {
        if self == Self::V1 {
            let document = properties_document(&head.attributes);
            out.write_all(tar_header(ATTRIBUTES_ENTRY, document.len() as u64)?.as_bytes())?;
            out.write_all(document.as_bytes())?;
            pad(out, document.len() as u64, 0)?;
            out.write_all(tar_header(CONTENT_ENTRY, head.size)?.as_bytes())?;
            content(out)?;
            return Ok(pad(out, head.size, 2)?);
        }
        out.write_all(if self == Self::V3 { MARK } else { &[] })?;
        write_length(out, head.attributes.len())?;
        for text in head.attributes.iter().flat_map(|(name, value)| [name, value]) {
            write_length(out, text.len())?;
            out.write_all(text.as_bytes())?;
        }
        out.write_all(&head.size.to_be_bytes())?;
        content(out)
    }

    /// Reads up to the next FlowFile's content, which the caller reads or passes over. `None` at the end.
    pub fn read_head(self, input: &mut impl BufRead) -> Result<Option<Head>> {
        let mut input = input.take(MAX_HEAD);
        // Tar pads with zeros, and no entry's name begins with one.
        while let (Self::V1, [0, ..]) = (self, input.fill_buf()?) {
            input.consume(1);
        }
        if input.fill_buf()?.is_empty() && input.limit() > 0 {
            return Ok(None);
        }
        let head = if self == Self::V1 { read_tar_head(&mut input) } else { self.read_counted_head(&mut input) };
        head.map(Some).map_err(|error| match bad_data(error) {
            Fault::Data(_) if input.limit() == 0 => Fault::data("a packaged FlowFile has over 16 MiB of attributes"),
            fault => explained(format!("it is not {}", self.media_type()), fault),
        })
    }

    fn read_counted_head(self, input: &mut impl Read) -> io::Result<Head> {
        if self == Self::V3 && read_array(input)? != *MARK {
            return Err(io::Error::other("a FlowFile does not begin with NiFiFF3"));
        }
        let count @ 1..=MAX_ATTRIBUTES = read_length(input)? else {
            return Err(io::Error::other(format!("a FlowFile must have from 1 to {MAX_ATTRIBUTES} attributes")));
        };
        let mut text = || read_length(input).and_then(|len| read_text(input, len)).map(SmolStr::from);
        let attributes = (0..count).map(|_| Ok((text()?, text()?))).collect::<io::Result<_>>()?;
        Ok(Head { attributes, size: u64::from_be_bytes(read_array(input)?) })
    }
}

pub(crate) fn read_array<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

/// Memory is taken as the bytes arrive, not as a length promises them.
pub(crate) fn read_bytes(input: &mut impl Read, len: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let is_whole = input.take(len).read_to_end(&mut bytes)? as u64 == len;
    is_whole.then_some(bytes).ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
}

fn read_text(input: &mut impl Read, len: u64) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&read_bytes(input, len)?).into_owned())
}

fn write_length(out: &mut impl Write, len: usize) -> io::Result<()> {
    out.write_all(&(len.min(0xffff) as u16).to_be_bytes())?;
    if len < 0xffff { Ok(()) } else { out.write_all(&(len as u32).to_be_bytes()) }
}

fn read_length(input: &mut impl Read) -> io::Result<u64> {
    match u16::from_be_bytes(read_array(input)?) {
        0xffff => Ok(u32::from_be_bytes(read_array(input)?).into()),
        short => Ok(short.into()),
    }
}

fn tar_header(name: &str, size: u64) -> io::Result<tar::Header> {
    let mut header = tar::Header::new_ustar();
    header.set_path(name)?;
    header.set_size(size);
    header.set_mode(0o644);
    header.set_cksum();
    Ok(header)
}

fn pad(out: &mut impl Write, written: u64, more_blocks: u64) -> io::Result<()> {
    io::copy(&mut io::repeat(0).take(written.next_multiple_of(BLOCK) - written + more_blocks * BLOCK), out).map(drop)
}

fn properties_document(attributes: &[(SmolStr, SmolStr)]) -> String {
    let escape = |text: &str| -> String {
        let escaped = |c| match c {
            '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => format!("&#{};", u32::from(c)),
            // XML 1.0 cannot hold these at all.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.into(),
            _ => c.into(),
        };
        text.chars().map(escaped).collect()
    };
    let entries =
        attributes.iter().map(|(name, value)| format!("\n  <entry key=\"{}\">{}</entry>", escape(name), escape(value)));
    let prolog = r#"<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE properties SYSTEM "http://java.sun.com/dtd/properties.dtd">"#;
    format!("{prolog}\n<properties>{}</properties>", entries.collect::<String>())
}

/// Leaves `input` at the entry's bytes, and gives their number.
fn read_tar_entry(input: &mut impl Read, name: &str) -> io::Result<u64> {
    match tar::Archive::new(input).entries()?.next().transpose()? {
        Some(entry) if *entry.path_bytes() == *name.as_bytes() => Ok(entry.size()),
        _ => Err(io::Error::other(format!("the entry {name} is missing"))),
    }
}

fn read_tar_head(input: &mut impl Read) -> io::Result<Head> {
    let len = read_tar_entry(input, ATTRIBUTES_ENTRY)?;
    let text = read_text(input, len)?;
    read_bytes(input, len.next_multiple_of(BLOCK) - len)?;
    // The document type before it says nothing, and is never read.
    let document =
        roxmltree::Document::parse(&text[text.find("<properties").unwrap_or(0)..]).map_err(io::Error::other)?;
    let entries = document.root_element().children().filter(|node| node.has_tag_name("entry"));
    let attributes =
        entries.filter_map(|entry| Some((entry.attribute("key")?.into(), entry.text().unwrap_or("").into())));
    Ok(Head { attributes: attributes.collect(), size: read_tar_entry(input, CONTENT_ENTRY)? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_is_read_back() {
        let attributes = vec![("a <\"b\">".into(), "x & y\r\n\té".into()), ("long".into(), "v".repeat(70_000).into())];
        let head = Head { attributes, size: 3 };
        for version in [Version::V1, Version::V2, Version::V3] {
            let mut bytes = Vec::new();
            for _ in 0..2 {
                version.write(&head, &mut bytes, |out| Ok(out.write_all(b"abc")?)).unwrap();
            }
            let mut input = bytes.as_slice();
            for _ in 0..2 {
                assert_eq!(version.read_head(&mut input).unwrap().as_ref(), Some(&head));
                assert_eq!(&read_array(&mut input).unwrap(), b"abc");
            }
            assert_eq!(version.read_head(&mut input), Ok(None));
            assert!(matches!(version.read_head(&mut &bytes[..60_000]), Err(Fault::Data(_))));
        }
    }
}
