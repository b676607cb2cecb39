//! Finding the FlowFile that kills its worker.
//!
//! Each task notes in a file what it has in hand. The file is not synced: it only has to outlive the process. A
//! FlowFile that is in it at one crash after another is set aside: at the third if the worker was seen to bring
//! itself down, by an abort or by running out of memory. A kill from outside looks the same as any other, so
//! without such a sign it takes many more.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use weir_flow::{Id, MAX_BATCH};

use crate::resources::{Resources, kibibytes};

const CRASHES_WITH_A_SIGN: u32 = 3;
const CRASHES_WITHOUT: u32 = 8;

const IN_HAND: &str = "in-hand.v1";
const STRIKES: &str = "strikes.v1";
const SIGNS: &str = "signs.v1";

const ENTRY: usize = 16;
/// A task's part of the file: its component, its FlowFiles, and a zero.
const SHELF: usize = (MAX_BATCH + 2) * ENTRY;

pub(crate) struct Suspects {
    folder: PathBuf,
    in_hand: File,
    next_shelf: AtomicU64,
    free_shelves: Mutex<Vec<u64>>,
    /// The crashes in a row at which each FlowFile was in hand.
    strikes: Mutex<HashMap<Id, u32>>,
    /// Hashes of the components that were at work at the last crash.
    components: HashSet<u128>,
    condemned: HashSet<Id>,
    abort_handler: signal_hook::SigId,
}

fn hash(component: &str) -> u128 {
    let mut hasher = DefaultHasher::new();
    component.hash(&mut hasher);
    u128::from(hasher.finish()) | 1 << 64
}

impl Suspects {
    /// Reads what the last worker left. The caller has the folder's lock.
    pub fn open(folder: &Path) -> io::Result<Arc<Self>> {
        let read = |name| fs::read(folder.join(name)).unwrap_or_default();
        let (in_hand, earlier, signs) = (read(IN_HAND), read(STRIKES), read(SIGNS));
        let earlier: HashMap<Id, u32> = String::from_utf8_lossy(&earlier)
            .lines()
            .filter_map(|line| line.split_once(' ').and_then(|(id, count)| id.parse().ok().zip(count.parse().ok())))
            .collect();
        let (mut strikes, mut components) = (HashMap::new(), HashSet::new());
        for shelf in in_hand.chunks(SHELF) {
            let mut entries =
                shelf.as_chunks().0.iter().map(|entry| u128::from_le_bytes(*entry)).take_while(|n| *n != 0);
            components.extend(entries.next());
            for id in entries.map(|bits| Id::new((bits >> 64) as u64, bits as u64)) {
                strikes.insert(id, earlier.get(&id).unwrap_or(&0) + 1);
            }
        }
        let needed = if signs.is_empty() { CRASHES_WITHOUT } else { CRASHES_WITH_A_SIGN };
        let alone = components.len() == 1;
        let condemned = strikes.iter().filter(|(_, count)| alone && **count >= needed).map(|(id, _)| *id).collect();
        let signs = File::create(folder.join(SIGNS))?;
        let suspects = Arc::new(Self {
            folder: folder.to_owned(),
            in_hand: File::create(folder.join(IN_HAND))?,
            next_shelf: AtomicU64::new(0),
            free_shelves: Mutex::default(),
            strikes: Mutex::new(strikes),
            components,
            condemned,
            abort_handler: signal_hook::low_level::pipe::register(signal_hook::consts::SIGABRT, signs.try_clone()?)?,
        });
        suspects.save(&suspects.strikes.lock());
        if suspects.is_trial() {
            let watched = Arc::downgrade(&suspects);
            std::thread::spawn(move || watch_memory(signs, || watched.upgrade().is_some_and(|s| s.is_trial())));
        }
        Ok(suspects)
    }

    /// Whether a component must take its first FlowFiles one at a time.
    pub fn suspects(&self, component: &str) -> bool {
        self.components.contains(&hash(component))
    }

    /// Whether the next crash may decide. Components then take turns, so that only one can be blamed.
    pub fn is_trial(&self) -> bool {
        !self.components.is_empty() && self.strikes.lock().values().any(|count| count + 1 >= CRASHES_WITH_A_SIGN)
    }

    pub fn is_condemned(&self, id: Id) -> bool {
        self.condemned.contains(&id)
    }

    /// Clears FlowFiles that a processor has handled without harm, or that are out of the way.
    pub fn acquit(&self, ids: impl Iterator<Item = Id>) {
        if self.components.is_empty() {
            return;
        }
        let mut strikes = self.strikes.lock();
        if !strikes.is_empty() && ids.filter_map(|id| strikes.remove(&id)).filter(|count| *count > 0).count() > 0 {
            self.save(&strikes);
        }
    }

    fn save(&self, strikes: &HashMap<Id, u32>) {
        let lines: String = strikes.iter().map(|(id, count)| format!("{id} {count}\n")).collect();
        // On a full disk the count starts again, which errs on the side of the data.
        _ = fs::write(self.folder.join(STRIKES), lines);
    }
}

impl Drop for Suspects {
    fn drop(&mut self) {
        signal_hook::low_level::unregister(self.abort_handler);
    }
}

fn watch_memory(mut signs: File, is_needed: impl Fn() -> bool) {
    let limit = Resources::detect().memory;
    // A suspect that was never on disk does not come again, so the watch ends by itself after ten minutes.
    for _ in (0..300_000).take_while(|_| is_needed()) {
        if kibibytes("/proc/self/status", "RssAnon:").is_some_and(|used| used > limit / 5 * 3) {
            _ = signs.write_all(b"M");
            return;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// One task's part of the file.
pub(crate) struct Shelf {
    suspects: Arc<Suspects>,
    start: u64,
    component: u128,
    entries: usize,
    bytes: Vec<u8>,
}

impl Shelf {
    pub fn new(suspects: Arc<Suspects>, component: &str) -> Self {
        let free = suspects.free_shelves.lock().pop();
        let start = free.unwrap_or_else(|| suspects.next_shelf.fetch_add(SHELF as u64, Relaxed));
        Self { suspects, start, component: hash(component), entries: 0, bytes: Vec::new() }
    }

    pub fn add(&mut self, ids: &mut dyn Iterator<Item = Id>) {
        let mut ids = ids.map(|id| u128::from(id.origin()) << 64 | u128::from(id.counter())).peekable();
        if ids.peek().is_none() || self.entries > MAX_BATCH {
            return;
        }
        let entries = (self.entries == 0).then_some(self.component).into_iter().chain(ids);
        self.bytes.clear();
        for entry in entries.take(MAX_BATCH + 1 - self.entries).chain([0]) {
            self.bytes.extend_from_slice(&entry.to_le_bytes());
        }
        _ = self.suspects.in_hand.write_all_at(&self.bytes, self.start + (self.entries * ENTRY) as u64);
        self.entries += self.bytes.len() / ENTRY - 1;
    }

    pub fn clear(&mut self) {
        if std::mem::take(&mut self.entries) > 0 {
            _ = self.suspects.in_hand.write_all_at(&[0; ENTRY], self.start);
        }
    }
}

impl Drop for Shelf {
    fn drop(&mut self) {
        self.suspects.free_shelves.lock().push(self.start);
    }
}
