//! The files that hold large content, from their creation through the archive to their removal.
//!
//! Content has no reference count. A claim is needed while a page of a queue names it or a pin holds it; a sweep
//! finds the others.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use weir_flow::content::{ContentStore, Extent, ExtentSink, ExtentSource};
use weir_flow::{Fault, Result, Size};

use crate::extent::{Sink, Source};
use crate::fs::{File, fatal, numbered, unreadable};
use crate::volume::Volume;

/// Ends with the format's version.
const MAGIC: &[u8; 8] = b"WEIRclm1";
/// Bounds what start-up has to list.
const MAX_ARCHIVED: usize = 4096;

pub fn claim_file_name(id: u64) -> String {
    format!("{id:016x}.claim")
}

struct Claim {
    size: u64,
    pins: u32,
    unsynced: bool,
    /// Its name is on disk.
    listed: bool,
}

/// A claim that takes more extents, one writer at a time.
#[derive(Clone)]
pub(crate) struct Appendable {
    pub id: u64,
    pub file: Arc<dyn File>,
    pub size: u64,
    pub extents: u32,
}

#[derive(Default)]
struct Table {
    needed: HashMap<u64, Claim>,
    appendable: Vec<Appendable>,
    /// Numbers and sizes, oldest first.
    archive: VecDeque<(u64, u64)>,
    archive_bytes: u64,
    /// The archived claims that a bucket has too.
    exported: HashSet<u64>,
    on_retire: Option<Box<dyn Fn() + Send>>,
    next: u64,
}

impl Table {
    fn unexported(&self) -> impl Iterator<Item = &(u64, u64)> {
        self.archive.iter().filter(|(id, _)| !self.exported.contains(id))
    }
}

pub(crate) struct Claims {
    pub volume: Arc<Volume>,
    pub folder: PathBuf,
    table: Mutex<Table>,
}

pub(crate) struct ClaimPin {
    pub claims: Arc<Claims>,
    id: u64,
}

impl Drop for ClaimPin {
    fn drop(&mut self) {
        if let Some(claim) = self.claims.table.lock().needed.get_mut(&self.id) {
            claim.pins -= 1;
        }
    }
}

impl Claims {
    pub fn open(volume: Arc<Volume>, folder: PathBuf, last_number: u64) -> Result<Self> {
        let files = numbered(&*volume.fs, &folder, "claim")?;
        volume.content_bytes.store(files.iter().map(|file| file.1).sum(), Relaxed);
        // Provenance may name claims that a crash took, so each start moves on to numbers that none can have had.
        let next = ((files.last().map_or(0, |file| file.0).max(last_number) >> 32) + 1) << 32;
        let needed = files.into_iter().map(|(id, size)| (id, Claim { size, pins: 0, unsynced: false, listed: true }));
        Ok(Self { volume, folder, table: Mutex::new(Table { needed: needed.collect(), next, ..Table::default() }) })
    }

    pub fn path(&self, id: u64) -> PathBuf {
        self.folder.join(claim_file_name(id))
    }

    pub fn next_number(&self) -> u64 {
        self.table.lock().next
    }

    pub fn archive_bytes(&self) -> u64 {
        self.table.lock().archive_bytes
    }

    /// The number and size of each claim that is neither archived nor pinned.
    pub fn settled(&self) -> Vec<(u64, u64)> {
        let table = self.table.lock();
        table.needed.iter().filter(|(_, claim)| claim.pins == 0).map(|(id, claim)| (*id, claim.size)).collect()
    }

    /// Pins a claim, taking it out of the archive if it is there.
    pub fn revive(self: &Arc<Self>, id: u64) -> Option<ClaimPin> {
        let mut table = self.table.lock();
        let archived = table.archive.iter().position(|archived| archived.0 == id);
        if let Some((_, size)) = archived.and_then(|index| table.archive.remove(index)) {
            table.archive_bytes -= size;
            table.needed.insert(id, Claim { size, pins: 0, unsynced: true, listed: false });
        }
        table.needed.get_mut(&id)?.pins += 1;
        Some(ClaimPin { claims: self.clone(), id })
    }

    /// Refuses a write that would take the space that draining needs.
    pub fn admit(&self, bytes: u64, for_source: bool) -> Result<()> {
        loop {
            let space = self.volume.space(&self.folder);
            let reserve = Volume::reserve(space) / if for_source { 1 } else { 4 };
            if space.available >= reserve + bytes + self.volume.unwritten.load(Relaxed) {
                return Ok(());
            } else if !self.trim_archive(0) {
                let (left, capacity) = (Size(space.available), Size(space.capacity));
                return Err(Fault::Passing(format!(
                    "the repository's volume is nearly full: {left} of {capacity} is free"
                )));
            }
        }
    }

    pub fn resize(&self, id: u64, size: u64) {
        if let Some(claim) = self.table.lock().needed.get_mut(&id) {
            self.volume.content_bytes.fetch_add(size.wrapping_sub(std::mem::replace(&mut claim.size, size)), Relaxed);
        }
    }

    /// Takes a claim back from the writer that finished an extent in it.
    pub fn give_back(&self, claim: Appendable) {
        let limits = self.volume.limits();
        let mut table = self.table.lock();
        table.needed.entry(claim.id).and_modify(|known| known.unsynced = true);
        if claim.extents < limits.max_flowfiles_per_claim && claim.size < limits.max_appendable_size {
            table.appendable.push(claim);
        }
    }

    /// Puts these claims on disk. Content that is consumed between two commits is never synced.
    pub fn sync(&self, ids: impl Iterator<Item = u64>) -> Result<()> {
        let (mut files, mut folder) = (Vec::new(), false);
        let mut table = self.table.lock();
        for id in ids {
            let Some(claim) = table.needed.get_mut(&id) else { continue };
            files.extend(std::mem::take(&mut claim.unsynced).then(|| self.path(id)));
            folder |= !std::mem::replace(&mut claim.listed, true);
        }
        drop(table);
        for path in files {
            self.volume.fs.open(&path).and_then(|file| file.sync()).map_err(fatal(&path))?;
        }
        if folder { self.volume.fs.sync_dir(&self.folder).map_err(fatal(&self.folder)) } else { Ok(()) }
    }

    /// The claims that nothing needs. They take no more extents from now on.
    pub fn unneeded(&self, live: &HashMap<u64, u64>) -> Vec<u64> {
        let mut table = self.table.lock();
        let unneeded = table.needed.iter().filter(|(id, claim)| claim.pins == 0 && !live.contains_key(id));
        let mut unneeded: Vec<u64> = unneeded.map(|(id, _)| *id).collect();
        unneeded.sort_unstable();
        table.appendable.retain(|claim| unneeded.binary_search(&claim.id).is_err());
        unneeded
    }

    /// Archives claims that the state on disk no longer names.
    pub fn retire(&self, ids: &[u64]) {
        let limits = self.volume.limits();
        let capacity = self.volume.space(&self.folder).capacity;
        let kept = limits.content_archive_size.min(capacity / 8);
        let limit = if limits.exports_content { capacity / 4 } else { kept };
        let mut table = self.table.lock();
        for id in ids {
            let Some(Claim { size, .. }) = table.needed.remove(id) else { continue };
            table.archive_bytes += size;
            // One that can never fit goes first, instead of pushing all the others out.
            if size > limit { table.archive.push_front((*id, size)) } else { table.archive.push_back((*id, size)) }
        }
        table.on_retire.iter().filter(|_| !ids.is_empty()).for_each(|notify| notify());
        drop(table);
        let waiting = |table: &Table| table.unexported().map(|(_, size)| size).sum::<u64>();
        self.trim(|table| if limits.exports_content { waiting(table).clamp(kept, limit) } else { kept });
    }

    /// Whether anything was removed.
    pub fn trim_archive(&self, limit: u64) -> bool {
        self.trim(|_| limit)
    }

    fn trim(&self, limit: impl Fn(&Table) -> u64) -> bool {
        let mut removed = false;
        loop {
            let mut table = self.table.lock();
            let over = table.archive_bytes > limit(&table) || table.archive.len() > MAX_ARCHIVED;
            let Some((id, size)) = table.archive.pop_front_if(|_| over) else { return removed };
            table.archive_bytes -= size;
            let was_exported = table.exported.remove(&id);
            drop(table);
            if !was_exported && self.volume.limits().exports_content {
                self.volume
                    .report("old content was removed for want of room before it reached the archive's bucket".into());
            }
            // A file that will not go now is found again at the next start.
            _ = self.volume.fs.remove(&self.path(id));
            self.volume.content_bytes.fetch_sub(size, Relaxed);
            removed = true;
        }
    }
}

/// The archived claims that wait to be copied to a bucket. After a restart they all wait again.
#[derive(Clone)]
pub struct Exports(pub(crate) Arc<Claims>);

impl Exports {
    /// `notify` is called when more claims wait. It must be brief and not use the repository.
    pub fn watch(&self, notify: Option<Box<dyn Fn() + Send>>) {
        self.0.table.lock().on_retire = notify;
    }

    /// The oldest one's number and file, which may be removed at any moment.
    pub fn next(&self) -> Option<(u64, PathBuf)> {
        self.0.table.lock().unexported().next().map(|(id, _)| (*id, self.0.path(*id)))
    }

    pub fn done(&self, id: u64) {
        let mut table = self.0.table.lock();
        if table.archive.iter().any(|archived| archived.0 == id) {
            table.exported.insert(id);
        }
        drop(table);
        self.0.retire(&[]);
    }
}

pub(crate) struct ClaimStore(pub Arc<Claims>);

impl ContentStore for ClaimStore {
    fn open(&self, extent: Extent) -> Result<Box<dyn ExtentSource>> {
        let path = self.0.path(extent.claim);
        let file = self.0.volume.fs.open(&path).map_err(unreadable(&path))?;
        Ok(Box::new(Source { volume: self.0.volume.clone(), path, file, extent }))
    }

    fn create(&self, for_source: bool) -> Result<Box<dyn ExtentSink>> {
        let mut table = self.0.table.lock();
        let open = table.appendable.pop();
        let id = open.as_ref().map_or(table.next, |claim| claim.id);
        table.next += u64::from(open.is_none());
        table.needed.entry(id).or_insert(Claim { size: 0, pins: 0, unsynced: false, listed: false }).pins += 1;
        drop(table);
        let pin = ClaimPin { claims: self.0.clone(), id };
        let begin = || {
            let file = self.0.volume.fs.create(&self.0.path(id))?;
            file.write_all_at(MAGIC, 0)?;
            Ok::<_, std::io::Error>(Appendable { id, file, size: MAGIC.len() as u64, extents: 0 })
        };
        let claim =
            open.map_or_else(begin, Ok).map_err(|error| Fault::Passing(format!("cannot write content: {error}")))?;
        Ok(Box::new(Sink::new(pin, claim, for_source)))
    }
}
