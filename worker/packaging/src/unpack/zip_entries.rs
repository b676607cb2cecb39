use std::io::{self, Write};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use weir_flow::{ContentReader, Fault, Result, Session};
use weir_processors::common::splitter::{Body, Piece, Pieces};
use weir_processors::common::{FILENAME, PATH, key, number};
use weir_processors::files::{format_permissions, format_time};
use zip::read::{ZipFile, ZipFileEntry};
use zip::result::ZipError;
use zip::unstable::format::flags::ZipFlags;
use zip::unstable::read::ZipIterable;
use zip::{ExtraField, ZipReadOptions};

use super::{ACCESSED, CREATED, MODIFIED, PERMISSIONS, SIZE, UnpackContent};
use crate::expansion::{self, Bounded};
use crate::{bad_data, explained};

/// How many entries of the directory are in memory at a time.
const WINDOW: usize = 16 << 10;

pub struct ZipEntries {
    rules: UnpackContent,
    /// Unlike the library's usual reader, this one keeps entries that share a name.
    directory: ZipIterable<ContentReader>,
    window: std::vec::IntoIter<ZipFileEntry<'static>>,
    listed: usize,
    bodies: ContentReader,
    /// How many more bytes may come out.
    allowance: u64,
}

fn unreadable(error: ZipError) -> Fault {
    let fault = if let ZipError::Io(error) = error { bad_data(error) } else { Fault::data(error) };
    explained("it cannot be read as a ZIP file", fault)
}

impl ZipEntries {
    pub fn new(rules: UnpackContent, [directory, bodies]: [ContentReader; 2], size: u64) -> Result<Self> {
        let directory = ZipIterable::try_new(directory, Default::default()).map_err(unreadable)?;
        Ok(Self { rules, directory, window: Default::default(), listed: 0, bodies, allowance: expansion::limit(size) })
    }

    fn next_entry(&mut self) -> Result<Option<ZipFileEntry<'static>>, ZipError> {
        if self.window.len() == 0 && self.listed < self.directory.len() {
            let entries = self.directory.files()?.skip(self.listed).take(WINDOW).collect::<Result<Vec<_>, _>>()?;
            (self.listed, self.window) = (self.listed + entries.len(), entries.into_iter());
        }
        Ok(self.window.next())
    }

    /// Writes out the next entry that is wanted, and describes it.
    fn extract(&mut self, out: impl Write) -> Result<Option<Piece>> {
        while let Some(entry) = self.next_entry().map_err(unreadable)? {
            let name = match entry.flags().matching(ZipFlags::LanguageEncoding) {
                true => String::from_utf8_lossy(entry.name_raw()),
                false => self.rules.name_charset.decode(entry.name_raw()),
            };
            let Some((filename, folder)) = self.rules.place(&name)? else { continue };
            if entry.size() > self.allowance {
                return Err(expansion::refusal());
            }
            let password = self.rules.password.as_deref().filter(|_| entry.encrypted()).map(str::as_bytes);
            let options = ZipReadOptions::new().password(password);
            let mut file = entry.with_reader(&mut self.bodies, options).map_err(unreadable)?;
            let mut out = Bounded(out, self.allowance);
            let size = io::copy(&mut file, &mut out).map_err(|error| unreadable(error.into()))?;
            self.allowance = out.1;

            let mut piece = describe(&file);
            let folder = if folder.is_empty() { key("/") } else { folder.into() };
            piece.attributes.extend([(key(FILENAME), filename), (key(PATH), folder), (key(SIZE), number(size))]);
            return Ok(Some(piece));
        }
        Ok(None)
    }
}

fn describe(file: &ZipFile<ContentReader>) -> Piece {
    let local = file.last_modified().and_then(|time| time.try_into().ok());
    let mut modified = local.and_then(|time| TimeZone::system().to_timestamp(time).ok());
    let (mut accessed, mut encryption) = (None, if file.encrypted() { "ZIP_STANDARD" } else { "NONE" });
    let unix = |seconds: Option<u32>| Timestamp::from_second(seconds?.into()).ok();
    for field in file.extra_data_fields() {
        match field {
            ExtraField::ExtendedTimestamp(times) => {
                (modified, accessed) = (unix(times.mod_time()).or(modified), unix(times.ac_time()));
            }
            ExtraField::AeXEncryption(_) => encryption = "AES",
            _ => {}
        }
    }
    let all = [
        (MODIFIED, modified.map(format_time)),
        (CREATED, modified.map(format_time)),
        (ACCESSED, accessed.map(format_time)),
        (PERMISSIONS, file.unix_mode().map(format_permissions)),
        ("file.encryptionMethod", Some(key(encryption))),
    ];
    Piece { body: Body::Whole, attributes: all.into_iter().filter_map(|(name, it)| Some((key(name), it?))).collect() }
}

impl Pieces for ZipEntries {
    fn next_piece(&mut self, session: &Session) -> Result<Option<Piece>> {
        let mut writer = session.writer();
        let Some(piece) = self.extract(&mut writer)? else { return Ok(None) };
        Ok(Some(Piece { body: Body::Written(writer.finish()?), ..piece }))
    }

    fn skip_piece(&mut self, _: &Session) -> Result<bool> {
        Ok(self.extract(io::sink())?.is_some())
    }
}
