use std::collections::{BTreeSet, HashSet};
use std::fmt::Display;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use nix::errno::Errno;
use nix::unistd::{Group, User};
use tempfile::TempPath;
use weir_flow::{
    ConfigError, Declaration, Example, Expression, Fault, FlowFile, Kind, Level, Processor, Property, Result, Scope,
    Session, Settings,
};

use super::put::{CONFLICT, Putter, Sink};
use super::{TIME_FORMAT, local, parse_permissions};
use crate::common::{FAILURE, SUCCESS};

const DIRECTORY: Property =
    Property::new("Directory", Kind::Text, "The folder to write to. Attributes cannot add `..` to it.")
        .required()
        .scope(Scope::Attributes);
const CREATE: Property =
    Property::new("Create Missing Directories", Kind::Boolean, "Otherwise a missing folder is a failure.")
        .default("true");
const MAX_FILES: Property = Property::new(
    "Maximum File Count",
    Kind::NON_NEGATIVE,
    "A FlowFile fails if its folder holds this many other files.",
);
const MODIFIED: Property =
    Property::new("Last Modified Time", Kind::Text, "The file's time, written like `2024-05-31T18:30:00+0200`.")
        .scope(Scope::Attributes);
const PERMISSIONS: Property = Property::new(
    "Permissions",
    Kind::Checked("permissions", |text| parse_permissions(text).map(drop)),
    "Of the file and of new folders, written like `rw-r-----` or `640`.",
)
.scope(Scope::Attributes);
const OWNER: Property =
    Property::new("Owner", Kind::Text, "Of the file and of new folders: a name or a number.").scope(Scope::Attributes);
const GROUP: Property =
    Property::new("Group", Kind::Text, "Of the file and of new folders: a name or a number.").scope(Scope::Attributes);

pub static DECLARATION: Declaration = Declaration {
    properties: &[DIRECTORY, CONFLICT, CREATE, MAX_FILES, MODIFIED, PERMISSIONS, OWNER, GROUP],
    relationships: &[SUCCESS, FAILURE],
    blocking: true,
    example: Some(Example {
        properties: &[("Directory", "#{folder}/${orderType}")],
        given: &[(&[("filename", "7.json"), ("orderType", "digital")], r#"{"id": 7}"#)],
        expect: &[("success", &[], None)],
    }),
    ..Declaration::processor(
        "PutFile",
        "Writes each FlowFile to a file named by its `filename`. The file appears whole, and is synced to disk before \
         the FlowFile moves on. While the disk is full, FlowFiles stay queued.",
        build,
    )
};

const HIDDEN_PREFIX: &str = ".weir-";

struct Disk {
    create: bool,
    modified: Option<Expression>,
    permissions: Option<Expression>,
    owner: Option<Expression>,
    group: Option<Expression>,
    /// Folders with new names in them.
    unsynced: BTreeSet<PathBuf>,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let disk = Disk {
        create: settings.get(&CREATE)?,
        modified: settings.optional(&MODIFIED)?,
        permissions: settings.optional(&PERMISSIONS)?,
        owner: settings.optional(&OWNER)?,
        group: settings.optional(&GROUP)?,
        unsynced: BTreeSet::new(),
    };
    Ok(Box::new(Putter::new(disk, settings, &DIRECTORY, settings.optional(&MAX_FILES)?)?))
}

/// Tells a fault of the disk, which is not this FlowFile's, from a path that cannot be written.
fn fault(path: &Path, error: io::Error) -> Fault {
    use Errno::{EDQUOT, EIO, EMFILE, ENFILE, ENOMEM, ENOSPC, ENOTCONN, EROFS, ESTALE, ETIMEDOUT};
    let cause = format!("{}: {error}", path.display());
    match error.raw_os_error().map(Errno::from_raw) {
        Some(ENOSPC | EDQUOT | EIO | EMFILE | ENFILE | ENOMEM | EROFS | ESTALE | ENOTCONN | ETIMEDOUT) => {
            Fault::Passing(cause)
        }
        _ => error.downcast().unwrap_or(Fault::Data(cause)),
    }
}

/// As in NiFi, a blank value sets nothing, and one that is not understood only warns.
fn detail<T, E: Display>(
    session: &Session,
    flowfile: &FlowFile,
    (property, value): (&Property, &Option<Expression>),
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<Option<T>> {
    let text = value.as_ref().map(|value| value.evaluate(flowfile)).transpose()?;
    let parsed = text.filter(|text| !text.trim().is_empty()).map(|text| parse(&text)).transpose();
    Ok(parsed.unwrap_or_else(|error| {
        session.bulletin(Level::Warn, &format!("{} is not set for FlowFile {}: {error}", property.name, flowfile.id));
        None
    }))
}

fn account(name: &str, found: Option<u32>) -> Result<u32, String> {
    found.or_else(|| name.parse().ok()).ok_or_else(|| format!("nobody here is called '{name}'"))
}

#[derive(Clone, Copy)]
struct Access {
    mode: Option<u32>,
    owner: Option<u32>,
    group: Option<u32>,
}

impl Access {
    fn hand_over(self, session: &Session, path: &Path) {
        for (owner, group) in [(self.owner, None), (None, self.group)] {
            if let Some(Err(error)) = owner.or(group).map(|_| chown(path, owner, group)) {
                session.bulletin(Level::Warn, &format!("the owner or group of {} is not set: {error}", path.display()));
            }
        }
    }
}

struct Staged {
    file: File,
    hidden: TempPath,
    target: PathBuf,
}

impl Disk {
    fn make_folder(&mut self, session: &Session, folder: &Path, access: Access) -> io::Result<()> {
        let missing: Vec<_> = folder.ancestors().take_while(|step| !step.exists()).collect();
        if !self.create && !missing.is_empty() {
            return Err(io::Error::other("it does not exist, and Create Missing Directories is false"));
        }
        // Whoever may read or write the file may also enter its folder.
        let mode = access.mode.map_or(0o777, |mode| mode | (mode >> 2 | mode >> 1) & 0o111);
        for step in missing.into_iter().rev() {
            DirBuilder::new().recursive(true).mode(mode).create(step)?;
            access.hand_over(session, step);
            self.unsynced.extend(step.parent().map(Path::to_owned));
        }
        Ok(())
    }
}

impl Sink for Disk {
    type Staged = Staged;

    fn exists(&mut self, folder: &str, name: &str) -> bool {
        Path::new(folder).join(name).symlink_metadata().is_ok()
    }

    fn names(&mut self, folder: &str) -> Result<HashSet<String>> {
        let found = match fs::read_dir(folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(HashSet::new()),
            found => found.map_err(|error| fault(folder.as_ref(), error))?,
        };
        let names = found.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
        Ok(names.filter(|name| !name.starts_with(HIDDEN_PREFIX)).collect())
    }

    fn stage(&mut self, session: &mut Session, flowfile: &FlowFile, folder: &str, name: &str) -> Result<Staged> {
        let user = |name: &str| account(name, User::from_name(name).ok().flatten().map(|user| user.uid.as_raw()));
        let group = |name: &str| account(name, Group::from_name(name).ok().flatten().map(|group| group.gid.as_raw()));
        let access = Access {
            mode: detail(session, flowfile, (&PERMISSIONS, &self.permissions), parse_permissions)?,
            owner: detail(session, flowfile, (&OWNER, &self.owner), user)?,
            group: detail(session, flowfile, (&GROUP, &self.group), group)?,
        };
        let modified =
            detail(session, flowfile, (&MODIFIED, &self.modified), |text| Timestamp::strptime(TIME_FORMAT, text))?;
        let folder = std::path::absolute(folder).map_err(|error| fault(folder.as_ref(), error))?;
        self.make_folder(session, &folder, access).map_err(|error| fault(&folder, error))?;

        let target = folder.join(name);
        let failed = |error| fault(&target, error);
        // The same FlowFile gets the same name again, so what a crash left is cleared away.
        let hidden = folder.join(format!("{HIDDEN_PREFIX}{}", flowfile.id));
        _ = fs::remove_file(&hidden);
        let file = File::options().write(true).create_new(true).mode(access.mode.unwrap_or(0o666)).open(&hidden);
        let (mut file, hidden) = (file.map_err(failed)?, TempPath::try_from_path(hidden).map_err(failed)?);
        session.copy_to(flowfile, &mut Judged(&mut file, &target))?;
        let timed = modified.map(|time| file.set_modified(time.into()));
        let permitted = access.mode.map(|mode| file.set_permissions(Permissions::from_mode(mode)));
        for error in [timed, permitted].into_iter().flatten().filter_map(Result::err) {
            session.bulletin(
                Level::Warn,
                &format!("the time or permissions of {} are not set: {error}", target.display()),
            );
        }
        access.hand_over(session, &hidden);
        // This starts the disk on the file now, so that the batch's syncs find little left to do.
        #[cfg(target_os = "linux")]
        let _ = nix::fcntl::posix_fadvise(&file, 0, 0, nix::fcntl::PosixFadviseAdvice::POSIX_FADV_DONTNEED);
        Ok(Staged { file, hidden, target })
    }

    fn publish(&mut self, Staged { file, hidden, target }: Staged, replace: bool) -> Result<Option<String>> {
        file.sync_all().map_err(|error| Fault::Passing(format!("{}: {error}", target.display())))?;
        match if replace { hidden.persist(&target) } else { hidden.persist_noclobber(&target) } {
            Ok(()) => self.unsynced.extend(target.parent().map(Path::to_owned)),
            Err(refusal) if !replace && refusal.error.kind() == ErrorKind::AlreadyExists => return Ok(None),
            Err(refusal) => return Err(fault(&target, refusal.error)),
        }
        Ok(Some(local::uri(&target)))
    }

    fn finish(&mut self) -> Result<()> {
        for folder in std::mem::take(&mut self.unsynced) {
            match File::open(&folder).and_then(|folder| folder.sync_all()) {
                // A folder that may only be written to cannot be opened, and some network file systems sync none.
                Err(error) if !matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::InvalidInput) => {
                    return Err(Fault::Passing(format!("{}: {error}", folder.display())));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// A file whose errors carry the kind of fault that they are.
struct Judged<'a>(&'a mut File, &'a Path);

impl io::Write for Judged<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(bytes).map(|()| bytes.len()).map_err(|error| fault(self.1, error).into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
