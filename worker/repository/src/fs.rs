//! All that the repository asks of a disk, so that tests can put a faulty one in its place.

use std::fs::{self, OpenOptions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt};
use std::path::Path;
use std::sync::Arc;

use weir_flow::Fault;

#[derive(Clone, Copy, Debug)]
pub struct Space {
    pub capacity: u64,
    pub available: u64,
}

pub trait FileSystem: Send + Sync {
    /// Makes a folder and those above it, durably.
    fn create_dir(&self, path: &Path) -> io::Result<()>;
    /// Keeps other processes out of a folder while the result lives; `WouldBlock` if one is in it.
    fn lock(&self, folder: &Path) -> io::Result<Box<dyn Send + Sync>>;
    /// Makes an empty file.
    fn create(&self, path: &Path) -> io::Result<Arc<dyn File>>;
    fn open(&self, path: &Path) -> io::Result<Arc<dyn File>>;
    /// Names and sizes.
    fn list(&self, folder: &Path) -> io::Result<Vec<(String, u64)>>;
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    fn remove(&self, path: &Path) -> io::Result<()>;
    fn sync_dir(&self, folder: &Path) -> io::Result<()>;
    fn space(&self, folder: &Path) -> io::Result<Space>;
}

pub trait File: Send + Sync {
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()>;
    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()>;
    fn truncate(&self, len: u64) -> io::Result<()>;
    /// Takes this much of the disk.
    fn allocate(&self, len: u64) -> io::Result<()>;
    fn sync(&self) -> io::Result<()>;
}

pub(crate) fn is_full(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

/// After a failed sync nobody knows what is on the disk, so it is never tried again.
pub(crate) fn fatal(path: &Path) -> impl FnOnce(io::Error) -> Fault {
    move |error| Fault::Storage(format!("{}: {error}", path.display()))
}

pub(crate) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Fault {
    move |error| match error.kind() {
        io::ErrorKind::NotFound => Fault::Damaged(format!("{} is gone", path.display())),
        io::ErrorKind::UnexpectedEof => Fault::Damaged(format!("{} is cut short", path.display())),
        _ => Fault::Passing(format!("cannot read {}: {error}", path.display())),
    }
}

/// The number and size of each file that is named `<16 hex digits>.<extension>`, in order.
pub(crate) fn numbered(fs: &dyn FileSystem, folder: &Path, extension: &str) -> Result<Vec<(u64, u64)>, Fault> {
    let number = |name: &str| u64::from_str_radix(name.strip_suffix(extension)?.strip_suffix('.')?, 16).ok();
    let files = fs.list(folder).map_err(fatal(folder))?;
    let mut found: Vec<_> = files.iter().filter_map(|(name, size)| Some((number(name)?, *size))).collect();
    found.sort_unstable();
    Ok(found)
}

/// The operating system's.
pub struct Disk;

impl FileSystem for Disk {
    fn create_dir(&self, path: &Path) -> io::Result<()> {
        let path = std::path::absolute(path)?;
        let missing = path.ancestors().take_while(|folder| !folder.exists()).count();
        // Content is the users' data: other accounts on the machine have no business in it.
        fs::DirBuilder::new().recursive(true).mode(0o770).create(&path)?;
        path.ancestors().skip(1).take(missing).try_for_each(|parent| self.sync_dir(parent))
    }

    fn lock(&self, folder: &Path) -> io::Result<Box<dyn Send + Sync>> {
        let handle = fs::File::open(folder)?;
        match handle.try_lock() {
            Ok(()) => Ok(Box::new(Lock(handle))),
            Err(TryLockError::WouldBlock) => Err(io::ErrorKind::WouldBlock.into()),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    fn create(&self, path: &Path) -> io::Result<Arc<dyn File>> {
        Ok(Arc::new(OpenOptions::new().read(true).write(true).create(true).truncate(true).open(path)?))
    }

    fn open(&self, path: &Path) -> io::Result<Arc<dyn File>> {
        Ok(Arc::new(fs::File::open(path)?))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(String, u64)>> {
        let describe = |entry: fs::DirEntry| Ok((entry.file_name().to_string_lossy().into(), entry.metadata()?.len()));
        fs::read_dir(folder)?.map(|entry| describe(entry?)).collect()
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn sync_dir(&self, folder: &Path) -> io::Result<()> {
        fs::File::open(folder)?.sync_all()
    }

    fn space(&self, folder: &Path) -> io::Result<Space> {
        let volume = rustix::fs::statvfs(folder)?;
        Ok(Space { capacity: volume.f_blocks * volume.f_frsize, available: volume.f_bavail * volume.f_frsize })
    }
}

/// Unlocks before it closes, because a child process that is just starting holds a copy of the handle.
struct Lock(fs::File);

impl Drop for Lock {
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

impl File for fs::File {
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        FileExt::read_exact_at(self, buffer, offset)
    }

    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        FileExt::write_all_at(self, bytes, offset)
    }

    fn truncate(&self, len: u64) -> io::Result<()> {
        self.set_len(len)
    }

    fn allocate(&self, len: u64) -> io::Result<()> {
        Ok(rustix::fs::fallocate(self, rustix::fs::FallocateFlags::empty(), 0, len)?)
    }

    fn sync(&self) -> io::Result<()> {
        self.sync_data()
    }
}
