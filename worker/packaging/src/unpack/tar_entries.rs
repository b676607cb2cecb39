use std::io::{Read, Seek, SeekFrom};

use jiff::Timestamp;
use tar::EntryType;
use weir_flow::{ContentReader, Fault, Result, Session, SmolStr};
use weir_processors::common::splitter::{Piece, Pieces};
use weir_processors::common::{FILENAME, PATH, key, number};
use weir_processors::files::{format_permissions, format_time};

use super::{ACCESSED, CREATED, MODIFIED, PERMISSIONS, SIZE, UnpackContent, stored};
use crate::{bad_data, explained};

/// The most that an entry's headers, with its long name and extended attributes, may take up.
const MAX_HEADERS: u64 = 1 << 20;

pub struct TarEntries {
    pub rules: UnpackContent,
    pub reader: ContentReader,
    pub size: u64,
    /// Of the next entry's header.
    pub offset: u64,
}

impl Pieces for TarEntries {
    fn next_piece(&mut self, _: &Session) -> Result<Option<Piece>> {
        let not_tar = |error| explained("it cannot be read as a tar file", bad_data(error));
        loop {
            // The library's iterator borrows its archive, so each entry is read as the first of a new one.
            self.reader.seek(SeekFrom::Start(self.offset))?;
            let mut archive = tar::Archive::new(self.reader.by_ref().take(MAX_HEADERS));
            let next = archive.entries().and_then(|mut entries| entries.next().transpose());
            let Some(mut entry) = next.map_err(not_tar)? else { return Ok(None) };
            let (start, len, kind) =
                (self.offset + entry.raw_file_position(), entry.size(), entry.header().entry_type());
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let extended = entry.pax_extensions().map_err(not_tar)?.into_iter().flatten().flatten();
            let extended: Vec<(SmolStr, SmolStr)> =
                extended.filter_map(|it| Some((it.key().ok()?.into(), it.value().ok()?.into()))).collect();
            if kind == EntryType::GNUSparse || extended.iter().any(|(name, _)| name.starts_with("GNU.sparse.")) {
                return Err(Fault::Data(format!("the entry '{name}' is a sparse file, which Weir does not unpack")));
            }
            let body = stored(start, len, self.size)?;
            self.offset = (start + len).next_multiple_of(512);
            if matches!(kind, EntryType::Directory | EntryType::XGlobalHeader) {
                continue;
            }
            let Some((filename, folder)) = self.rules.place(&name)? else { continue };
            let mut piece = Piece::from(body);
            piece.attributes.extend([
                (key(FILENAME), filename),
                (key(PATH), (folder + "/").into()),
                (key(SIZE), number(len)),
            ]);
            piece.attributes.extend(describe(entry.header(), &extended));
            return Ok(Some(piece));
        }
    }
}

fn describe(header: &tar::Header, extended: &[(SmolStr, SmolStr)]) -> impl Iterator<Item = (SmolStr, SmolStr)> {
    let get = |wanted: &str| extended.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.clone());
    let time = |name, plain: Option<u64>| {
        let seconds = get(name).and_then(|text| text.split('.').next()?.parse().ok()).or(plain.map(|it| it as i64));
        Some(format_time(Timestamp::from_second(seconds?).ok()?))
    };
    let account =
        |name, plain: Option<&[u8]>| get(name).or(Some(String::from_utf8_lossy(plain.unwrap_or_default()).into()));
    let gnu = |read: fn(&tar::GnuHeader) -> std::io::Result<u64>| read(header.as_gnu()?).ok().filter(|time| *time > 0);
    let modified = time("mtime", header.mtime().ok());
    let all = [
        (PERMISSIONS, header.mode().ok().map(format_permissions)),
        ("file.owner", account("uname", header.username_bytes())),
        ("file.group", account("gname", header.groupname_bytes())),
        (CREATED, time("LIBARCHIVE.creationtime", None).or(modified.clone())),
        (MODIFIED, modified),
        (ACCESSED, time("atime", gnu(tar::GnuHeader::atime))),
        ("file.lastMetadataChange", time("ctime", gnu(tar::GnuHeader::ctime))),
    ];
    all.into_iter().filter_map(|(name, value)| Some((key(name), value?)))
}
