//! A disk in memory that loses what was not synced, tears writes, fills up, and fails at any call.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use weir_repository::fs::{File, FileSystem, Space};

/// Writes reach the platter in pieces of this size, in any order.
const SECTOR: usize = 64;

#[derive(Default)]
struct Inode {
    cached: Vec<u8>,
    durable: Vec<u8>,
}

pub struct Machine {
    inodes: Vec<Inode>,
    names: BTreeMap<PathBuf, usize>,
    durable_names: BTreeMap<PathBuf, usize>,
    locked: BTreeSet<PathBuf>,
    random: fastrand::Rng,
    pub capacity: u64,
    /// One call in this many fails; 0 for none.
    pub failure_rate: u32,
    /// The process dies at this many more calls: that one is cut short, and the later ones do nothing.
    pub calls_left: Option<u32>,
    pub bytes_read: u64,
    pub bytes_written: u64,
}

#[derive(Clone)]
pub struct FaultyDisk(Arc<Mutex<Machine>>);

impl Machine {
    fn call(&mut self) -> io::Result<()> {
        self.calls_left = self.calls_left.map(|left| left.saturating_sub(1));
        if self.is_dead() {
            Err(io::Error::other("the process is dead"))
        } else if self.failure_rate > 0 && self.random.u32(..self.failure_rate) == 0 {
            Err(if self.random.bool() { ErrorKind::StorageFull.into() } else { io::Error::from_raw_os_error(5) })
        } else {
            Ok(())
        }
    }

    pub fn is_dead(&self) -> bool {
        self.calls_left == Some(0)
    }

    pub fn used(&self) -> u64 {
        self.names.values().map(|inode| self.inodes[*inode].cached.len() as u64).sum()
    }

    pub fn files(&self, extension: &str) -> Vec<(PathBuf, usize)> {
        let named = self.names.iter().filter(|(path, _)| path.extension().is_some_and(|found| found == extension));
        named.map(|(path, inode)| (path.clone(), self.inodes[*inode].cached.len())).collect()
    }

    pub fn edit(&mut self, path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
        let inode = &mut self.inodes[self.names[path]];
        change(&mut inode.cached);
        inode.durable.clone_from(&inode.cached);
    }

    /// Each unsynced name and sector is kept or lost by chance.
    pub fn lose_power(&mut self) {
        let paths: BTreeSet<PathBuf> = self.names.keys().chain(self.durable_names.keys()).cloned().collect();
        let odds = self.random.u8(..4);
        for path in paths.into_iter().filter(|_| self.random.u8(..3) < odds).collect::<Vec<_>>() {
            self.persist_name(&path);
        }
        self.names = self.durable_names.clone();
        for index in 0..self.inodes.len() {
            self.tear(index);
        }
    }

    fn tear(&mut self, index: usize) {
        let Inode { cached, durable } = &mut self.inodes[index];
        if cached == durable {
            return;
        }
        let (short, long) = (cached.len().min(durable.len()), cached.len().max(durable.len()));
        let len = [short, long, long, self.random.usize(short..=long)][self.random.usize(..4)];
        durable.resize(len, 0);
        let losses = [0, 2, 128, 255][self.random.usize(..4)];
        for (old, new) in durable.chunks_mut(SECTOR).zip(cached.chunks(SECTOR)) {
            let len = old.len().min(new.len());
            if self.random.u8(..255) >= losses {
                old[..len].copy_from_slice(&new[..len]);
            }
        }
        cached.clone_from(durable);
    }

    fn persist_name(&mut self, path: &Path) {
        match self.names.get(path) {
            Some(inode) => self.durable_names.insert(path.to_owned(), *inode),
            None => self.durable_names.remove(path),
        };
    }
}

impl FaultyDisk {
    pub fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(Machine {
            inodes: Vec::new(),
            names: BTreeMap::new(),
            durable_names: BTreeMap::new(),
            locked: BTreeSet::new(),
            random: fastrand::Rng::with_seed(seed),
            capacity: 1 << 40,
            failure_rate: 0,
            calls_left: None,
            bytes_read: 0,
            bytes_written: 0,
        })))
    }

    pub fn machine(&self) -> MutexGuard<'_, Machine> {
        self.0.lock()
    }

    fn call(&self) -> io::Result<MutexGuard<'_, Machine>> {
        let mut machine = self.machine();
        machine.call().map(|()| machine)
    }
}

struct Lock(FaultyDisk, PathBuf);

impl Drop for Lock {
    fn drop(&mut self) {
        self.0.machine().locked.remove(&self.1);
    }
}

impl FileSystem for FaultyDisk {
    fn create_dir(&self, _: &Path) -> io::Result<()> {
        self.call().map(drop)
    }

    fn lock(&self, folder: &Path) -> io::Result<Box<dyn Send + Sync>> {
        let is_free = self.call()?.locked.insert(folder.to_owned());
        if is_free { Ok(Box::new(Lock(self.clone(), folder.to_owned()))) } else { Err(ErrorKind::WouldBlock.into()) }
    }

    fn create(&self, path: &Path) -> io::Result<Arc<dyn File>> {
        let mut machine = self.call()?;
        let inode = machine.inodes.len();
        machine.inodes.push(Inode::default());
        machine.names.insert(path.to_owned(), inode);
        Ok(Arc::new(Handle(self.clone(), inode)))
    }

    fn open(&self, path: &Path) -> io::Result<Arc<dyn File>> {
        let inode = *self.call()?.names.get(path).ok_or(ErrorKind::NotFound)?;
        Ok(Arc::new(Handle(self.clone(), inode)))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(String, u64)>> {
        let machine = self.call()?;
        let within = machine.names.iter().filter(|(path, _)| path.parent() == Some(folder));
        let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
        Ok(within.map(|(path, inode)| (name(path), machine.inodes[*inode].cached.len() as u64)).collect())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let mut machine = self.call()?;
        let inode = machine.names.remove(from).ok_or(ErrorKind::NotFound)?;
        machine.names.insert(to.to_owned(), inode);
        Ok(())
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.call()?.names.remove(path).map(drop).ok_or(ErrorKind::NotFound.into())
    }

    fn sync_dir(&self, folder: &Path) -> io::Result<()> {
        let mut machine = self.call()?;
        let paths =
            machine.names.keys().chain(machine.durable_names.keys()).filter(|path| path.parent() == Some(folder));
        paths.cloned().collect::<Vec<_>>().iter().for_each(|path| machine.persist_name(path));
        Ok(())
    }

    fn space(&self, _: &Path) -> io::Result<Space> {
        let machine = self.call()?;
        Ok(Space { capacity: machine.capacity, available: machine.capacity.saturating_sub(machine.used()) })
    }
}

struct Handle(FaultyDisk, usize);

impl File for Handle {
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let mut machine = self.0.call()?;
        machine.bytes_read += buffer.len() as u64;
        let stored = machine.inodes[self.1].cached.get(offset as usize..offset as usize + buffer.len());
        buffer.copy_from_slice(stored.ok_or(ErrorKind::UnexpectedEof)?);
        Ok(())
    }

    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        let (mut machine, offset) = (self.0.machine(), offset as usize);
        let was_dead = machine.is_dead();
        let mut result = machine.call();
        let growth = (offset + bytes.len()).saturating_sub(machine.inodes[self.1].cached.len()) as u64;
        let mut len = if result.is_ok() { bytes.len() } else { machine.random.usize(..=bytes.len()) };
        if growth > 0 && machine.capacity < 1 << 40 && machine.used() + growth > machine.capacity {
            (result, len) = (result.and(Err(ErrorKind::StorageFull.into())), 0);
        }
        if !was_dead && len > 0 {
            machine.bytes_written += len as u64;
            let cached = &mut machine.inodes[self.1].cached;
            cached.resize(cached.len().max(offset + len), 0);
            cached[offset..offset + len].copy_from_slice(&bytes[..len]);
        }
        result
    }

    fn truncate(&self, len: u64) -> io::Result<()> {
        self.0.call()?.inodes[self.1].cached.truncate(len as usize);
        Ok(())
    }

    fn allocate(&self, len: u64) -> io::Result<()> {
        self.write_all_at(&vec![0; len as usize], 0)
    }

    fn sync(&self) -> io::Result<()> {
        let mut machine = self.0.machine();
        let was_dead = machine.is_dead();
        let result = machine.call();
        if result.is_ok() {
            let Inode { cached, durable } = &mut machine.inodes[self.1];
            durable.clone_from(cached);
        } else if !was_dead && !machine.is_dead() {
            // As Linux does: the pages that could not be written are forgotten.
            machine.tear(self.1);
        }
        result
    }
}
