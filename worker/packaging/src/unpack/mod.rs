//! UnpackContent: a [`Split`] whose pieces are the entries of an archive.

mod tar_entries;
mod zip_entries;

use std::io::Seek;

use weir_expression::java::charset::Charset;
use weir_expression::java::regex::Regex;
use weir_flow::{
    Attributes, ConfigError, ContentReader, Declaration, Example, Fault, FlowFile, Kind, Processor, Property,
    Relationship, Result, Session, Settings, SmolStr,
};
use weir_processors::choices;
use weir_processors::common::splitter::{
    Body, FRAGMENT_COUNT, FRAGMENT_ID, ORIGINAL_FILENAME, Piece, Pieces, Split, WRITES, fragment_attributes,
    mark_original, splitter,
};
use weir_processors::common::{
    CHARSET, FAILURE, FILENAME, MIME_TYPE, ORIGINAL, PATH, REGEX, SUCCESS, charset, key, number,
};

use self::tar_entries::TarEntries;
use self::zip_entries::ZipEntries;
use crate::OCTET_STREAM;
use crate::package::Version;

const BY_TYPE: &str = "use mime.type attribute";
const FORMAT: Property = Property::new(
    "Packaging Format",
    choices![BY_TYPE, "tar", "zip", "flowfile-stream-v3", "flowfile-stream-v2", "flowfile-tar-v1"],
    "The format. A `mime.type` that names none lets the FlowFile pass unchanged, and a missing one is a failure.",
)
.default(BY_TYPE);
const WHEN_ZIP: &[(&str, &[&str])] = &[(FORMAT.name, &[BY_TYPE, "zip"])];
const NAME_CHARSET: Property =
    Property::new("Filename Character Set", CHARSET, "For the names in a ZIP file that does not say they are UTF-8.")
        .default("UTF-8")
        .only_when(WHEN_ZIP);
const FILTER: Property =
    Property::new("File Filter", REGEX, "Only entries of a tar or ZIP file whose path holds a match.").default(".*");
const PASSWORD: Property = Property::new("Password", Kind::Text, "For a ZIP file encrypted with AES or ZipCrypto.")
    .sensitive()
    .only_when(WHEN_ZIP);
const ALLOW_STORED: Property = Property::new(
    "Allow Stored Entries With Data Descriptor",
    Kind::Boolean,
    "Weir finds entries through a ZIP file's directory, so it reads these safely with either value.",
)
.aliases(&["allow-stored-entries-wdd"])
.default("false")
.only_when(WHEN_ZIP);

const MODIFIED: &str = "file.lastModifiedTime";
const CREATED: &str = "file.creationTime";
const ACCESSED: &str = "file.lastAccessTime";
const PERMISSIONS: &str = "file.permissions";
const SIZE: &str = "file.size";

pub static DECLARATION: Declaration = Declaration {
    properties: &[FORMAT, NAME_CHARSET, FILTER, PASSWORD, ALLOW_STORED],
    relationships: &[SUCCESS, ORIGINAL, FAILURE],
    writes: &[
        (FILENAME, "The entry's name. A packaged FlowFile gets its own attributes in place of all of these."),
        (PATH, "Its folder, or `/`."),
        (MIME_TYPE, "`application/octet-stream`."),
        WRITES[0],
        WRITES[1],
        WRITES[2],
        (ORIGINAL_FILENAME, "The archive's `filename`, without `.tar`, `.zip` or `.pkg`."),
        (SIZE, "The entry's size."),
        (MODIFIED, "When it was last changed."),
        (CREATED, "When it was made, or else last changed."),
        (ACCESSED, "When it was last read, if the archive says."),
        ("file.lastMetadataChange", "When its metadata last changed, if a tar file says."),
        ("file.owner", "Its owner, from a tar file."),
        ("file.group", "Its group, from a tar file."),
        (PERMISSIONS, "Its permissions, if the archive says."),
        ("file.encryptionMethod", "`NONE`, `ZIP_STANDARD` or `AES`, from a ZIP file."),
    ],
    example: Some(Example {
        properties: &[("Packaging Format", "flowfile-stream-v3")],
        given: &[(&[], "NiFiFF3\0\x01\0\x04shop\0\x05north\0\0\0\0\0\0\0\x05order")],
        expect: &[("success", &[("shop", "north")], Some("order"))],
    }),
    ..Declaration::processor(
        "UnpackContent",
        "Makes a FlowFile of each entry of an archive. An archive fails if it has no entries, if a name leads out of \
         its folder, or if it expands to more than 2000 times its size plus 256 MiB.",
        build,
    )
};

#[derive(Clone, Copy)]
enum Format {
    Tar,
    Zip,
    Package(Version),
}

#[derive(Clone)]
struct UnpackContent {
    format: Option<Format>,
    name_charset: Charset,
    filter: Regex,
    password: Option<String>,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let format = match settings.text(&FORMAT) {
        Some("tar") => Some(Format::Tar),
        Some("zip") => Some(Format::Zip),
        Some("flowfile-stream-v3") => Some(Format::Package(Version::V3)),
        Some("flowfile-stream-v2") => Some(Format::Package(Version::V2)),
        Some("flowfile-tar-v1") => Some(Format::Package(Version::V1)),
        _ => None,
    };
    let filter = Regex::new(&settings.get::<String>(&FILTER)?).map_err(|error| ConfigError::at(&FILTER, error))?;
    let (name_charset, password) = (charset(settings, &NAME_CHARSET)?, settings.optional(&PASSWORD)?);
    splitter(settings, UnpackContent { format, name_charset, filter, password })
}

impl UnpackContent {
    fn format_of(&self, parent: &FlowFile) -> Option<Format> {
        self.format.or_else(|| match parent.attribute(MIME_TYPE)?.to_ascii_lowercase().as_str() {
            "application/zip" => Some(Format::Zip),
            other => {
                Version::from_media_type(other).map(Format::Package).or(other.contains("tar").then_some(Format::Tar))
            }
        })
    }

    /// The `filename` and the folder of an entry that is wanted.
    fn place(&self, name: &str) -> Result<Option<(SmolStr, String)>> {
        if name.ends_with('/') || !self.filter.find(name).map_err(Fault::data)? {
            return Ok(None);
        } else if name.split(['/', '\\']).any(|step| step == "..") {
            return Err(Fault::Data(format!("the entry '{name}' leads out of the archive's folder")));
        }
        let mut steps: Vec<_> = name.split('/').filter(|step| !step.is_empty()).collect();
        Ok(Some((steps.pop().unwrap_or_default().into(), steps.join("/"))))
    }
}

impl Split for UnpackContent {
    const PIECES: Relationship = SUCCESS;
    const FIRST_INDEX: u64 = 1;

    fn open(&self, session: &mut Session, parent: &FlowFile) -> Result<Box<dyn Pieces>> {
        let (reader, size) = (session.reader(parent)?, parent.size());
        Ok(match self.format_of(parent) {
            Some(Format::Tar) => Box::new(TarEntries { rules: self.clone(), reader, size, offset: 0 }),
            Some(Format::Zip) => Box::new(ZipEntries::new(self.clone(), [reader, session.reader(parent)?], size)?),
            Some(Format::Package(version)) => Box::new(Packaged { version, reader, size }),
            None if parent.attribute(MIME_TYPE).is_some() => Box::new(std::iter::empty()),
            None => return Err(Fault::data("it has no mime.type to tell its format")),
        })
    }

    fn is_numbered(&self, parent: &FlowFile) -> bool {
        !matches!(self.format_of(parent), Some(Format::Package(_)))
    }

    fn shared(&self, parent: &FlowFile, count: u64) -> Attributes {
        let mut shared = parent.attributes.clone();
        if self.is_numbered(parent) {
            let name = parent.attribute(FILENAME).unwrap_or_default();
            let stem = [".tar", ".zip", ".pkg"].into_iter().find_map(|extension| name.strip_suffix(extension));
            shared = fragment_attributes(parent, count);
            shared.put(key(ORIGINAL_FILENAME), stem.unwrap_or(&name));
        }
        shared.put(key(MIME_TYPE), key(OCTET_STREAM));
        shared
    }

    fn finish(&self, session: &mut Session, mut parent: FlowFile, count: u64) {
        match self.format_of(&parent) {
            None => return session.transfer(parent, SUCCESS),
            Some(_) if count == 0 => return session.fail(parent, FAILURE, "it has no entries to unpack"),
            Some(Format::Tar | Format::Zip) => mark_original(&mut parent, count),
            Some(Format::Package(version)) => {
                let first = session.reader(&parent).and_then(|mut reader| version.read_head(&mut reader));
                let mut own = first.ok().flatten().into_iter().flat_map(|head| head.attributes);
                parent.attributes_mut().extend(own.find(|(name, _)| name == FRAGMENT_ID));
                parent.put(key(FRAGMENT_COUNT), number(count));
            }
        }
        session.transfer(parent, ORIGINAL);
    }
}

/// An entry that lies in the archive as it is, which therefore needs no copy.
fn stored(offset: u64, len: u64, archive_size: u64) -> Result<Body> {
    if offset.saturating_add(len) > archive_size {
        return Err(Fault::data("it ends in the middle of an entry"));
    }
    Ok(Body::Range { offset, len })
}

struct Packaged {
    version: Version,
    reader: ContentReader,
    size: u64,
}

impl Pieces for Packaged {
    fn next_piece(&mut self, _: &Session) -> Result<Option<Piece>> {
        let Some(head) = self.version.read_head(&mut self.reader)? else { return Ok(None) };
        let body = stored(self.reader.stream_position()?, head.size, self.size)?;
        self.reader.seek_relative(head.size as i64)?;
        Ok(Some(Piece { body, attributes: head.attributes.into() }))
    }
}
