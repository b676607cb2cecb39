//! The names of a repository's files, and reading them.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::history::{Segment, Shelf};

/// The extensions of a segment's two files.
pub const EVENTS: &str = "events";
pub const INDEX: &str = "index";
/// Holds the [`crate::VolumeId`], and is locked by the worker that writes.
pub const IDENTITY: &str = "identity";

pub fn file_name(segment: u64, extension: &str) -> String {
    format!("{segment:013}.{extension}")
}

/// The segment whose events a file of this name holds.
pub fn parse_file_name(name: &str) -> Option<u64> {
    let number = name.split_once('.')?.0.parse().ok()?;
    (name == file_name(number, EVENTS) && i64::try_from(number).is_ok()).then_some(number)
}

/// A segment's files, as the folder lists them.
pub struct Listed {
    pub segment: Segment,
    pub index_len: u64,
    pub written_at: i64,
}

#[derive(Clone)]
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn path(&self, segment: u64, extension: &str) -> PathBuf {
        self.0.join(file_name(segment, extension))
    }

    /// Oldest first. No file is opened.
    pub fn list(&self) -> io::Result<Vec<Listed>> {
        let mut all = Vec::new();
        for entry in fs::read_dir(&self.0)? {
            let entry = entry?;
            let Some(number) = entry.file_name().to_str().and_then(parse_file_name) else { continue };
            // A running worker may have just removed it.
            let Ok(events) = entry.metadata() else { continue };
            all.push(Listed {
                segment: Segment { number, len: events.len() },
                index_len: fs::metadata(self.path(number, INDEX)).map_or(0, |index| index.len()),
                written_at: events.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64,
            });
        }
        all.sort_by_key(|listed| listed.segment.number);
        Ok(all)
    }
}

impl Shelf for Folder {
    fn segments(&self) -> io::Result<Vec<Segment>> {
        Ok(self.list()?.into_iter().map(|listed| listed.segment).collect())
    }

    fn index(&self, segment: u64) -> io::Result<Vec<u8>> {
        fs::read(self.path(segment, INDEX))
    }

    fn events(&self, segment: u64, range: Range<u64>) -> io::Result<Vec<u8>> {
        let (mut file, len) = (File::open(self.path(segment, EVENTS))?, range.end - range.start);
        let mut bytes = Vec::with_capacity(len as usize);
        file.seek(SeekFrom::Start(range.start))?;
        file.take(len).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Adds the path, which the operating system leaves out of its errors.
pub fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
