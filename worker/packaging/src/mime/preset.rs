//! The media types that Weir knows, under the names that NiFi gives them.

use super::rules::{MediaType, Sign, TEXT, Test, XML};
use crate::OCTET_STREAM;

const ZIP: &str = "application/zip";
const OOXML: &str = "application/x-tika-ooxml";
const OLE: &str = "application/x-tika-msoffice";

/// Bytes at an offset from the first number to the second.
type Part = (usize, usize, &'static [u8]);

const fn at(offset: usize, bytes: &'static [u8]) -> Part {
    (offset, offset, bytes)
}

const ZIP_ENTRY: Part = at(0, b"PK\x03\x04");
const OFFICE_INDEX: Part = (30, 4096, b"[Content_Types].xml");
const RIFF: Part = at(0, b"RIFF");

/// A name, its extensions, its parent, and the ways to know it, each with parts that must all be there. The first type
/// that fits wins, so a special one stands before its parent.
type Row = (&'static str, &'static str, &'static str, &'static [&'static [Part]]);

#[rustfmt::skip]
const BY_CONTENT: &[Row] = &[
    ("application/flowfile-v3", "", "", &[&[at(0, b"NiFiFF3")]]),
    ("application/x-tar", ".tar", "", &[&[at(257, b"ustar\0")], &[at(257, b"ustar  \0")]]),

    ("application/vnd.openxmlformats-officedocument.wordprocessingml.document", ".docx", OOXML,
        &[&[ZIP_ENTRY, OFFICE_INDEX, (30, 4096, b"word/_rels/document.xml.rels")]]),
    ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ".xlsx", OOXML,
        &[&[ZIP_ENTRY, OFFICE_INDEX, (30, 4096, b"xl/_rels/workbook.xml.rels")]]),
    ("application/vnd.openxmlformats-officedocument.presentationml.presentation", ".pptx", OOXML,
        &[&[ZIP_ENTRY, OFFICE_INDEX, (30, 4096, b"ppt/slides/_rels/slide")]]),
    (OOXML, "", ZIP, &[&[ZIP_ENTRY, at(30, b"[Content_Types].xml")], &[ZIP_ENTRY, at(30, b"_rels/.rels")]]),
    ("application/vnd.oasis.opendocument.text", ".odt", ZIP,
        &[&[ZIP_ENTRY, at(30, b"mimetypeapplication/vnd.oasis.opendocument.text")]]),
    ("application/vnd.oasis.opendocument.spreadsheet", ".ods", ZIP,
        &[&[ZIP_ENTRY, at(30, b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet")]]),
    ("application/vnd.oasis.opendocument.presentation", ".odp", ZIP,
        &[&[ZIP_ENTRY, at(30, b"mimetypeapplication/vnd.oasis.opendocument.presentation")]]),
    ("application/epub+zip", ".epub", "", &[&[ZIP_ENTRY, at(30, b"mimetypeapplication/epub+zip")]]),
    ("application/java-archive", ".jar", ZIP, &[&[ZIP_ENTRY, (30, 1024, b"META-INF/MANIFEST.MF")]]),
    (ZIP, ".zip", "", &[&[ZIP_ENTRY], &[at(0, b"PK\x05\x06")], &[at(0, b"PK\x07\x08")]]),
    (OLE, "", "", &[&[at(0, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")]]),
    ("application/pdf", ".pdf", "", &[&[at(0, b"%PDF-")], &[at(0, b"\xef\xbb\xbf%PDF-")]]),
    ("application/rtf", ".rtf", TEXT, &[&[at(0, b"{\\rtf")]]),
    ("application/postscript", ".ps .eps", "", &[&[at(0, b"%!")]]),

    ("application/gzip", ".gz .tgz", "", &[&[at(0, b"\x1f\x8b")]]),
    ("application/x-compress", ".z", "", &[&[at(0, b"\x1f\x9d")]]),
    ("application/zlib", "", "", &[&[at(0, b"\x78\x01")], &[at(0, b"\x78\x9c")], &[at(0, b"\x78\xda")]]),
    ("application/x-bzip2", ".bz2 .tbz2", "", &[&[at(0, b"BZh"), at(4, b"1AY&SY")], &[at(0, b"BZh"), at(4, b"\x17rE8P")]]),
    ("application/x-xz", ".xz", "", &[&[at(0, b"\xfd7zXZ\0")]]),
    ("application/zstd", ".zst", "", &[&[at(0, b"\x28\xb5\x2f\xfd")]]),
    ("application/x-lz4", ".lz4", "", &[&[at(0, b"\x04\x22\x4d\x18")]]),
    ("application/x-7z-compressed", ".7z", "", &[&[at(0, b"7z\xbc\xaf\x27\x1c")]]),
    ("application/x-rar-compressed", ".rar", "", &[&[at(0, b"Rar!\x1a\x07")]]),

    ("image/png", ".png", "", &[&[at(0, b"\x89PNG\r\n\x1a\n")]]),
    ("image/jpeg", ".jpg .jpeg", "", &[&[at(0, b"\xff\xd8\xff")]]),
    ("image/gif", ".gif", "", &[&[at(0, b"GIF87a")], &[at(0, b"GIF89a")]]),
    ("image/bmp", ".bmp", "", &[&[at(0, b"BM"), at(26, b"\x01\0")]]),
    ("image/tiff", ".tiff .tif", "", &[&[at(0, b"II*\0")], &[at(0, b"MM\0*")]]),
    ("image/webp", ".webp", "", &[&[RIFF, at(8, b"WEBP")]]),
    ("image/vnd.microsoft.icon", ".ico", "", &[&[at(0, b"\0\0\x01\0")]]),
    ("image/vnd.adobe.photoshop", ".psd", "", &[&[at(0, b"8BPS\0")]]),
    ("image/heic", ".heic", "", &[&[at(4, b"ftypheic")], &[at(4, b"ftypheix")]]),
    ("image/avif", ".avif", "", &[&[at(4, b"ftypavif")]]),
    ("image/svg+xml", ".svg", "", &[&[at(0, b"<svg")]]),

    ("audio/vnd.wave", ".wav", "", &[&[RIFF, at(8, b"WAVE")]]),
    ("audio/mpeg", ".mpga .mp3", "", &[&[at(0, b"ID3")], &[at(0, b"\xff\xfb")], &[at(0, b"\xff\xf3")]]),
    ("audio/x-flac", ".flac", "", &[&[at(0, b"fLaC")]]),
    ("audio/midi", ".mid .midi", "", &[&[at(0, b"MThd")]]),
    ("audio/mp4", ".mp4a .m4a", "video/quicktime", &[&[at(4, b"ftypM4A ")]]),
    ("application/ogg", ".ogx", "", &[&[at(0, b"OggS")]]),
    ("video/x-msvideo", ".avi", "", &[&[RIFF, at(8, b"AVI ")]]),
    ("video/mp4", ".mp4", "video/quicktime", &[&[at(4, b"ftypmp41")], &[at(4, b"ftypmp42")]]),
    ("video/quicktime", ".qt .mov", "", &[&[at(4, b"ftyp")]]),
    ("application/x-matroska", "", "", &[&[at(0, b"\x1a\x45\xdf\xa3")]]),

    ("application/x-parquet", ".parquet", "", &[&[at(0, b"PAR1")]]),
    ("application/x-sqlite3", "", "", &[&[at(0, b"SQLite format 3\0")]]),
    ("application/x-elf", "", "", &[&[at(0, b"\x7fELF")]]),
    ("application/java-vm", ".class", "", &[&[at(0, b"\xca\xfe\xba\xbe")]]),
    ("application/wasm", ".wasm", "", &[&[at(0, b"\0asm")]]),
    ("application/x-sh", ".sh .bash", TEXT, &[&[at(0, b"#!/")], &[at(0, b"#! /")]]),

    ("text/calendar", ".ics", "", &[&[at(0, b"BEGIN:VCALENDAR")]]),
    ("text/x-vcard", ".vcf", "", &[&[at(0, b"BEGIN:VCARD")]]),
    (XML, ".xml .xsl .xsd", TEXT, &[
        &[at(0, b"<?xml")], &[at(0, b"\xef\xbb\xbf<?xml")], &[at(0, b"\xff\xfe<\0?\0x\0")], &[at(0, b"\xfe\xff\0<\0?\0x")],
    ]),
    ("text/html", ".html .htm", "", &[
        &[(0, 64, b"<!DOCTYPE html")], &[(0, 64, b"<!DOCTYPE HTML")], &[(0, 64, b"<!doctype html")],
        &[(0, 64, b"<html")], &[(0, 64, b"<HTML")],
    ]),
    (TEXT, ".txt", "", &[&[at(0, b"\xef\xbb\xbf")], &[at(0, b"\xff\xfe")], &[at(0, b"\xfe\xff")]]),
];

/// A name, its extensions and its parent.
const BY_NAME: &[(&str, &str, &str)] = &[
    (OCTET_STREAM, ".bin", ""),
    ("application/msword", ".doc", OLE),
    ("application/vnd.ms-excel", ".xls", OLE),
    ("application/vnd.ms-powerpoint", ".ppt", OLE),
    ("application/vnd.ms-outlook", ".msg", OLE),
    ("application/x-brotli", ".br", ""),
    ("application/x-lzma", ".lzma", ""),
    ("application/json", ".json", TEXT),
    ("application/xhtml+xml", ".xhtml", ""),
    ("application/rss+xml", ".rss", ""),
    ("application/atom+xml", ".atom", ""),
    ("video/x-matroska", ".mkv", "application/x-matroska"),
    ("video/webm", ".webm", "application/x-matroska"),
    ("text/csv", ".csv", ""),
    ("text/tab-separated-values", ".tsv", ""),
    ("text/x-web-markdown", ".md .markdown", ""),
    ("text/x-yaml", ".yaml .yml", ""),
    ("text/javascript", ".js", ""),
    ("text/css", ".css", ""),
    ("text/x-sql", ".sql", ""),
    ("text/x-log", ".log", ""),
    ("text/x-java-properties", ".properties", ""),
    ("text/x-java-source", ".java", ""),
    ("text/x-python", ".py", ""),
];

/// A name, and the namespace and name of its root element.
const BY_ROOT: &[(&str, &str, &str)] = &[
    ("image/svg+xml", "http://www.w3.org/2000/svg", "svg"),
    ("application/xhtml+xml", "http://www.w3.org/1999/xhtml", "html"),
    ("application/rss+xml", "", "rss"),
    ("application/atom+xml", "http://www.w3.org/2005/Atom", "feed"),
];

/// Tika's default, which custom types go above or below.
const PRIORITY: u32 = 50;

fn sign(parts: &[Part]) -> Option<Sign> {
    let (&(first, last, bytes), rest) = parts.split_first()?;
    Some(Sign { offsets: first..=last, test: Test::Bytes(bytes.into()), further: sign(rest).into_iter().collect() })
}

pub fn types() -> Vec<MediaType> {
    let named = BY_NAME.iter().map(|&(name, extensions, parent)| -> Row { (name, extensions, parent, &[]) });
    let media_type = |(name, extensions, parent, ways): Row| MediaType {
        name: name.into(),
        parent: (!parent.is_empty()).then(|| parent.into()),
        extensions: extensions.split_whitespace().map(Into::into).collect(),
        names: Vec::new(),
        signs: ways.iter().filter_map(|parts| Some((PRIORITY, sign(parts)?))).collect(),
        roots: BY_ROOT.iter().filter(|root| root.0 == name).map(|root| (root.1.into(), root.2.into())).collect(),
    };
    BY_CONTENT.iter().copied().chain(named).map(media_type).collect()
}
