use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io::{self, BufReader, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use nix::unistd::{AccessFlags, Group, User, access};
use parking_lot::Mutex;
use weir_expression::java::regex::Regex;
use weir_flow::{
    Attributes, ConfigError, ContentWriter, Declaration, Example, Fault, Input, Kind, Processor, Property, Result,
    Scope, Settings, Size, SmolStr, ToSmolStr,
};

use super::get::{Entry, Fetched, Filter, Getter, Options, Source};
use super::{format_permissions, format_time, local};
use crate::common::{FILENAME, PATH, REGEX, SUCCESS, key};

const DIRECTORY: Property =
    Property::new("Input Directory", Kind::Text, "The folder to take files from.").required().scope(Scope::Environment);
const FILE_FILTER: Property =
    Property::new("File Filter", REGEX, "Only files whose whole name matches are taken.").default(r"[^\.].*");
const PATH_FILTER: Property = Property::new(
    "Path Filter",
    REGEX,
    "When subfolders are searched, only files in one whose relative path matches are taken.",
);
const BATCH_SIZE: Property =
    Property::new("Batch Size", Kind::POSITIVE, "The most files that one trigger takes.").default("10");
const KEEP: Property =
    Property::new("Keep Source File", Kind::Boolean, "Leaves the files in place, so every listing takes them again.")
        .default("false");
const RECURSE: Property =
    Property::new("Recurse Subdirectories", Kind::Boolean, "Whether subfolders are searched too.").default("true");
const POLLING_INTERVAL: Property =
    Property::new("Polling Interval", Kind::Duration, "The least time between two listings.").default("30 sec");
const IGNORE_HIDDEN: Property =
    Property::new("Ignore Hidden Files", Kind::Boolean, "Leaves files whose name begins with a dot.").default("true");
const MIN_AGE: Property =
    Property::new("Minimum File Age", Kind::Duration, "Leaves files that changed more recently.").default("0 sec");
const MAX_AGE: Property = Property::new("Maximum File Age", Kind::Duration, "Leaves files that changed longer ago.");
const MIN_SIZE: Property = Property::new("Minimum File Size", Kind::Size, "Leaves smaller files.").default("0 B");
const MAX_SIZE: Property = Property::new("Maximum File Size", Kind::Size, "Leaves larger files.");

pub static DECLARATION: Declaration = Declaration {
    properties: &[
        DIRECTORY,
        FILE_FILTER,
        PATH_FILTER,
        BATCH_SIZE,
        KEEP,
        RECURSE,
        POLLING_INTERVAL,
        IGNORE_HIDDEN,
        MIN_AGE,
        MAX_AGE,
        MIN_SIZE,
        MAX_SIZE,
    ],
    relationships: &[SUCCESS],
    input: Input::Forbidden,
    writes: &[
        (FILENAME, "The file's name."),
        (PATH, "Its folder, relative to Input Directory and ending in `/`."),
        ("absolute.path", "Its folder's whole path, ending in `/`."),
        ("file.creationTime", "When it was made, or else last changed."),
        ("file.lastModifiedTime", "When it was last changed."),
        ("file.lastAccessTime", "When it was last read."),
        ("file.owner", "Its owner."),
        ("file.group", "Its group."),
        ("file.permissions", "Its permissions, as in `rw-r--r--`."),
    ],
    serial: true,
    blocking: true,
    primary_only: true,
    example: Some(Example {
        properties: &[("Input Directory", "#{folder}"), ("File Filter", r".*\.json")],
        given: &[(&[(FILENAME, "7.json")], r#"{"id": 7}"#), (&[(FILENAME, "notes.txt")], "left alone")],
        expect: &[("success", &[(FILENAME, "7.json")], Some(r#"{"id": 7}"#))],
    }),
    ..Declaration::processor(
        "GetFile",
        "Takes in the files of a folder, oldest first, and removes each once its FlowFile is safe on disk.",
        build,
    )
};

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let (keep, recurse) = (settings.get(&KEEP)?, settings.get(&RECURSE)?);
    let millis = |age: Duration| age.as_millis() as i64;
    let filter = Filter {
        name: settings.get(&FILE_FILTER).and_then(|text: String| Regex::new(&text).map_err(ConfigError::new))?,
        folder: settings.parse(&PATH_FILTER, Regex::new)?.filter(|_| recurse),
        ignore_hidden: settings.get(&IGNORE_HIDDEN)?,
        age: millis(settings.get(&MIN_AGE)?)..=settings.optional(&MAX_AGE)?.map_or(i64::MAX, millis),
        size: settings.get::<Size>(&MIN_SIZE)?.0..=settings.optional(&MAX_SIZE)?.map_or(u64::MAX, |Size(max)| max),
    };
    let root = std::path::absolute(settings.get::<String>(&DIRECTORY)?);
    let root = root.map_err(|error| ConfigError::at(&DIRECTORY, error))?.components().collect();
    let (batch_size, polling_interval) = (settings.get(&BATCH_SIZE)?, settings.get(&POLLING_INTERVAL)?);
    let source = Folder { root, recurse, keep, accounts: Mutex::default() };
    Ok(Box::new(Getter::new(source, Options { filter, batch_size, polling_interval, keep })))
}

struct Folder {
    root: PathBuf,
    recurse: bool,
    keep: bool,
    /// The names of an owner and a group, by their numbers.
    accounts: Mutex<HashMap<(u32, u32), [SmolStr; 2]>>,
}

fn version(metadata: &Metadata) -> String {
    let born = metadata.created().ok().and_then(|time| Timestamp::try_from(time).ok()).unwrap_or_default();
    format!("{} {} {}.{} {born}", metadata.ino(), metadata.len(), metadata.mtime(), metadata.mtime_nsec())
}

impl Folder {
    fn walk(
        &self,
        folder: &Arc<str>,
        ancestors: &mut Vec<(u64, u64)>,
        visit: &mut dyn FnMut(Result<Entry, String>),
    ) -> io::Result<()> {
        let path = self.root.join(&**folder);
        let identity = fs::metadata(&path).map(|metadata| (metadata.dev(), metadata.ino()))?;
        // A link may lead back to a folder above it.
        if ancestors.contains(&identity) {
            return Ok(());
        }
        if !self.keep && access(&path, AccessFlags::W_OK).is_err() {
            return Err(io::Error::other("files cannot be removed from it; allow that, or set Keep Source File"));
        }
        ancestors.push(identity);
        let mut subfolders = Vec::new();
        for found in fs::read_dir(&path)? {
            let found = found?;
            let Ok(metadata) = fs::metadata(found.path()) else { continue };
            match found.file_name().into_string() {
                Err(_) => visit(Err(format!("{} is left, as its name is not UTF-8", found.path().display()))),
                Ok(name) if metadata.is_file() => {
                    let modified =
                        metadata.mtime().saturating_mul(1000).saturating_add(metadata.mtime_nsec() / 1_000_000);
                    visit(Ok(Entry { modified, folder: folder.clone(), name, size: metadata.len() }));
                }
                Ok(name) if metadata.is_dir() && self.recurse => subfolders.push(name),
                Ok(_) => {}
            }
        }
        let depth = ancestors.len();
        for name in subfolders {
            let below = if folder.is_empty() { name } else { format!("{folder}/{name}") };
            if let Err(error) = self.walk(&below.as_str().into(), ancestors, visit) {
                visit(Err(format!("{} is passed over: {error}", self.root.join(below).display())));
            }
            ancestors.truncate(depth);
        }
        Ok(())
    }

    fn path(&self, entry: &Entry) -> PathBuf {
        self.root.join(&*entry.folder).join(&entry.name)
    }

    fn attributes(&self, entry: &Entry, path: &Path, metadata: &Metadata) -> Attributes {
        let (uid, gid) = (metadata.uid(), metadata.gid());
        let look_up = || {
            let owner = User::from_uid(uid.into()).ok().flatten().map_or(uid.to_smolstr(), |user| user.name.into());
            [owner, Group::from_gid(gid.into()).ok().flatten().map_or(gid.to_smolstr(), |group| group.name.into())]
        };
        let [owner, group] = self.accounts.lock().entry((uid, gid)).or_insert_with(look_up).clone();
        let mut attributes = Attributes::from_iter([
            (key(FILENAME), entry.name.as_str().into()),
            (key(PATH), format!("{}/", entry.folder).into()),
            (key("absolute.path"), path.with_file_name("").display().to_smolstr()),
            (key("file.owner"), owner),
            (key("file.group"), group),
            (key("file.permissions"), format_permissions(metadata.mode())),
        ]);
        let times: [(_, io::Result<SystemTime>); 3] = [
            ("file.creationTime", metadata.created().or_else(|_| metadata.modified())),
            ("file.lastModifiedTime", metadata.modified()),
            ("file.lastAccessTime", metadata.accessed()),
        ];
        let known =
            |(name, time): (_, io::Result<_>)| Some((key(name), format_time(SystemTime::try_into(time.ok()?).ok()?)));
        attributes.extend(times.into_iter().filter_map(known));
        attributes
    }
}

impl Source for Folder {
    fn list(&self, visit: &mut dyn FnMut(Result<Entry, String>)) -> Result<()> {
        self.walk(&Arc::default(), &mut Vec::new(), visit)
            .map_err(|error| Fault::Passing(format!("Input Directory {}: {error}", self.root.display())))
    }

    fn location(&self, entry: &Entry) -> String {
        self.path(entry).to_string_lossy().into_owned()
    }

    fn fetch(&self, entry: &Entry, into: &mut ContentWriter) -> io::Result<Option<Fetched>> {
        let path = self.path(entry);
        let file = match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        let before = file.metadata()?;
        let capacity = before.len().clamp(1 << 10, 256 << 10) as usize;
        io::copy(&mut BufReader::with_capacity(capacity, &file), into)?;
        let read = version(&before);
        let is_whole = self.keep || version(&file.metadata()?) == read;
        Ok(is_whole.then(|| Fetched {
            version: read,
            attributes: self.attributes(entry, &path, &before),
            uri: local::uri(&path),
        }))
    }

    fn remove(&self, location: &str, read: &str, done: impl FnOnce(io::Result<()>) + Send + 'static) {
        let removed = fs::metadata(location)
            .and_then(|now| if version(&now) == read { fs::remove_file(location) } else { Ok(()) });
        done(removed.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) }));
    }
}
