//! The transaction in which a processor takes, changes, makes and routes FlowFiles.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{BufRead, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use smol_str::{SmolStr, ToSmolStr};

use crate::content::{ContentAccess, INLINE_LIMIT, Window};
use crate::transaction::{Backend, Birth, Destination, Fate, Fork, Lease, Note, Output, Taken, Trail, Transaction};
use crate::{
    Attributes, Content, ContentReader, ContentWriter, EventKind, Fault, FlowFile, Id, IdSource, Level, NewContent,
    Result, Size, Snapshot, now_millis,
};

/// The most FlowFiles that [`Session::batch`] gives, and a good number to make in one trigger.
pub const MAX_BATCH: usize = 1024;
/// A session that resumes from more pages keeps only the FlowFiles that it needs of those.
const WHOLE_PAGES: usize = 16;
/// Extents that a session keeps open.
const WINDOWS: usize = 8;
/// Content up to this size is read through those; larger content is streamed.
const WINDOWED: u64 = 64 << 10;

/// A claim on a FlowFile that stays in its queue, out of other tasks' reach, until [`Session::resume`]. After a
/// rollback or a restart the FlowFile is simply queued again.
#[must_use = "a held FlowFile stays in its queue until it is resumed"]
#[derive(Debug)]
pub struct Held {
    page: u64,
    place: u32,
    /// The trigger that held it, and its index among that trigger's inputs.
    held_in: (u64, u32),
}

/// Everything done in a session takes effect together, or not at all.
pub struct Session {
    backend: Box<dyn Backend>,
    content: ContentAccess,
    relationships: Vec<String>,
    memory_limit: u64,
    ids: IdSource,
    work: Transaction,
    /// FlowFiles that the processor has in hand.
    open: usize,
    misuse: Option<String>,
    windows: Vec<Window>,
    inline: Arc<[u8]>,
    now: i64,
    flushing: bool,
    triggers: u64,
}

/// For the engine.
impl Session {
    pub fn new(
        backend: Box<dyn Backend>,
        content: ContentAccess,
        relationships: Vec<String>,
        memory_limit: u64,
    ) -> Self {
        Self {
            backend,
            content,
            relationships,
            memory_limit,
            ids: IdSource::default(),
            work: Transaction::default(),
            open: 0,
            misuse: None,
            windows: Vec::new(),
            inline: Arc::default(),
            now: 0,
            flushing: false,
            triggers: 0,
        }
    }

    pub fn begin(&mut self, flushing: bool) {
        (self.now, self.flushing) = (now_millis(), flushing);
        self.triggers += 1;
    }

    /// Gives what was gathered, and whether it may be committed.
    pub fn finish(&mut self, outcome: Result<()>) -> (Transaction, Result<()>) {
        self.windows.clear();
        let lost =
            (std::mem::take(&mut self.open) > 0).then(|| "a FlowFile was neither transferred nor removed".into());
        let misuse = self.misuse.take().or(lost).map(Fault::Passing);
        let fault = self.content.take_trouble().or(outcome.err()).or(misuse);
        (std::mem::take(&mut self.work), fault.map_or(Ok(()), Err))
    }
}

/// Taking and making FlowFiles.
impl Session {
    /// Takes up to `count` FlowFiles; fewer when they are large.
    pub fn get(&mut self, count: usize) -> Result<Vec<FlowFile>> {
        let first = self.work.leases.len();
        self.backend.take(count, &mut self.work.leases)?;
        let mut flowfiles = Vec::with_capacity(self.work.leases[first..].iter().map(|lease| lease.places.len()).sum());
        self.work.taken.reserve(flowfiles.capacity());
        self.work.outputs.reserve(flowfiles.capacity());
        for lease in first..self.work.leases.len() {
            for place in self.work.leases[lease].places.clone() {
                flowfiles.extend(self.check_out(lease, place, false));
            }
        }
        self.backend.in_hand(&mut flowfiles.iter().map(|flowfile| flowfile.id));
        Ok(flowfiles)
    }

    pub fn batch(&mut self) -> Result<Vec<FlowFile>> {
        self.get(self.backend.batch_size())
    }

    pub fn get_one(&mut self) -> Result<Option<FlowFile>> {
        Ok(self.get(1)?.pop())
    }

    /// Takes a batch and sends each FlowFile to the relationship that `work` gives. One that is bad data goes to
    /// `failure` as it arrived.
    pub fn for_each<R: AsRef<str>>(
        &mut self,
        failure: impl AsRef<str>,
        mut work: impl FnMut(&mut Self, &mut FlowFile) -> Result<R>,
    ) -> Result<()> {
        for mut flowfile in self.batch()? {
            match work(self, &mut flowfile) {
                Ok(relationship) => self.transfer(flowfile, relationship),
                Err(Fault::Data(cause)) => {
                    self.restore(&mut flowfile);
                    self.fail(flowfile, &failure, cause);
                }
                Err(fault) => return Err(fault),
            }
        }
        Ok(())
    }

    /// A new FlowFile with no content, named after its `uuid`.
    pub fn create(&mut self) -> FlowFile {
        let mut flowfile = self.make(self.now, Attributes::default(), Content::Empty, None, Birth::Created);
        flowfile.put(SmolStr::new_static("filename"), &*flowfile.id.uuid().hyphenated().encode_lower(&mut [0; 36]));
        flowfile.put(SmolStr::new_static("path"), SmolStr::new_static("./"));
        flowfile
    }

    /// Takes in a FlowFile from another group under its own identity. Claimed content comes by `set_content`.
    pub fn adopt(&mut self, snapshot: Snapshot) -> FlowFile {
        self.open += 1;
        FlowFile { snapshot, trail: Trail { birth: Birth::Created, ..Trail::default() } }
    }

    /// A child with its parent's attributes and no content.
    pub fn child(&mut self, parent: &FlowFile) -> FlowFile {
        self.fork(EventKind::Fork, parent, parent.attributes.clone(), Content::Empty)
    }

    /// A child whose content is a range of its parent's. No bytes are copied.
    #[inline]
    pub fn slice(&mut self, parent: &FlowFile, attributes: Attributes, offset: u64, len: u64) -> FlowFile {
        self.fork(EventKind::Fork, parent, attributes, parent.content.slice(offset, len))
    }

    /// A copy under a new `uuid`. No bytes are copied.
    pub fn duplicate(&mut self, original: &FlowFile) -> FlowFile {
        self.fork(EventKind::Clone, original, original.attributes.clone(), original.content.clone())
    }

    /// A child of many, with no content. `lineage_start` is the earliest of theirs.
    pub fn join(&mut self, parents: Vec<Id>, lineage_start: i64, attributes: Attributes) -> FlowFile {
        self.work.entangled = true;
        let mut child = self.make(lineage_start, attributes, Content::Empty, None, Birth::Derived);
        self.note(&mut child, EventKind::Join, None, parents);
        child
    }

    /// Takes up a held FlowFile again, as it was in its queue.
    #[inline]
    pub fn resume(&mut self, held: Held) -> Result<FlowFile> {
        self.work.entangled = true;
        if let (trigger, input) = held.held_in
            && trigger == self.triggers
            && let Some((original, _)) = self.work.original(input)
        {
            let (snapshot, trail) = (original.flowfile.clone(), Trail { input: Some(input), ..Trail::default() });
            self.work.taken[input as usize].fate = Fate::Open;
            self.open += 1;
            return Ok(FlowFile { snapshot, trail });
        }
        let has_it = |lease: &Lease| lease.page == held.page && lease.item(held.place).is_some();
        let known = self.work.leases.iter().take(WHOLE_PAGES).rposition(has_it);
        if known.is_none() {
            let mut lease = self.backend.lend(held.page)?;
            if self.work.leases.len() >= WHOLE_PAGES {
                (lease.items, lease.first) = (Arc::new(vec![lease.item(held.place).cloned()]), held.place);
            }
            self.work.leases.push(lease);
        }
        let flowfile = self.check_out(known.unwrap_or(self.work.leases.len() - 1), held.place, true);
        let flowfile = flowfile.ok_or_else(|| Fault::passing("a held FlowFile is no longer queued"))?;
        if self.work.taken.len() == 1 {
            self.backend.in_hand(&mut std::iter::once(flowfile.id));
        }
        Ok(flowfile)
    }

    /// The FlowFile's number in the order of its queue. Numbers that were synced are never used again.
    pub fn sequence(&self, flowfile: &FlowFile) -> Option<u64> {
        Some(self.work.original(flowfile.trail.input?)?.0.sequence)
    }

    /// The name of the queue that the FlowFile came from.
    pub fn queue(&self, flowfile: &FlowFile) -> Option<&str> {
        Some(&self.work.original(flowfile.trail.input?)?.1.queue)
    }

    #[inline]
    fn check_out(&mut self, lease: usize, place: u32, resumed: bool) -> Option<FlowFile> {
        let snapshot = self.work.leases[lease].item(place)?.flowfile.clone();
        let trail = Trail { input: Some(self.work.taken.len() as u32), ..Trail::default() };
        self.work.taken.push(Taken { lease: lease as u32, place, resumed, fate: Fate::Open });
        self.open += 1;
        Some(FlowFile { snapshot, trail })
    }

    #[inline]
    fn make(
        &mut self,
        lineage_start: i64,
        attributes: Attributes,
        content: Content,
        input: Option<u32>,
        birth: Birth,
    ) -> FlowFile {
        self.open += 1;
        let snapshot = Snapshot { id: self.ids.next_id(), entry_date: self.now, lineage_start, attributes, content };
        FlowFile { snapshot, trail: Trail { input, birth, ..Trail::default() } }
    }

    #[inline]
    fn fork(&mut self, kind: EventKind, parent: &FlowFile, attributes: Attributes, content: Content) -> FlowFile {
        let child = self.make(parent.lineage_start, attributes, content, parent.trail.input, Birth::Derived);
        match self.work.forks.last_mut() {
            Some(fork) if fork.parent.id == parent.id && fork.kind == kind => fork.children.push(child.id),
            _ => {
                let (parent, trail) = (parent.snapshot.clone(), parent.trail);
                self.work.forks.push(Fork { kind, parent, trail, children: vec![child.id] });
            }
        }
        child
    }
}

/// Content.
impl Session {
    /// The whole content in memory. It is bad data if it exceeds [`Session::memory_limit`].
    #[inline]
    pub fn bytes(&mut self, flowfile: &Snapshot) -> Result<&[u8]> {
        match &flowfile.content {
            Content::Empty => Ok(&[]),
            Content::Inline(bytes) => {
                self.inline = bytes.clone();
                Ok(&self.inline)
            }
            &Content::Claimed { extent, offset, len } => {
                if len > WINDOWED {
                    self.check_memory(len)?;
                    self.windows.clear();
                }
                let known = self.windows.iter().position(|window| window.extent == extent);
                if known.is_none() {
                    self.windows.truncate(WINDOWS - 1);
                    self.windows.insert(0, self.content.window(extent)?);
                }
                Ok(&self.windows[known.unwrap_or(0)].at(offset, len as usize)?[..len as usize])
            }
        }
    }

    /// Refuses, as bad data, work that would need this many bytes in memory at once.
    pub fn check_memory(&self, needed: u64) -> Result<()> {
        if needed <= self.memory_limit {
            return Ok(());
        }
        let (needed, limit) = (Size(needed), Size(self.memory_limit));
        Err(Fault::Data(format!("it needs {needed} in memory at once, and this group's memory allows {limit}")))
    }

    /// The most that this task may hold in memory, in bytes.
    pub fn memory_limit(&self) -> u64 {
        self.memory_limit
    }

    pub fn reader(&self, flowfile: &Snapshot) -> Result<ContentReader> {
        self.content.reader(&flowfile.content)
    }

    /// Streams content of any size into `out`, and is the quick way for many small FlowFiles.
    #[inline]
    pub fn copy_to(&mut self, flowfile: &Snapshot, out: &mut (impl Write + ?Sized)) -> Result<()> {
        if flowfile.size() <= WINDOWED {
            return Ok(out.write_all(self.bytes(flowfile)?)?);
        }
        let mut reader = self.reader(flowfile)?;
        while let chunk @ [_, ..] = reader.fill_buf()? {
            out.write_all(chunk)?;
            let count = chunk.len();
            reader.consume(count);
        }
        Ok(())
    }

    pub fn writer(&self) -> ContentWriter {
        self.content.writer()
    }

    #[inline]
    pub fn set_content(&mut self, flowfile: &mut FlowFile, new: NewContent) {
        self.work.pins.extend(new.pin);
        flowfile.snapshot.content = new.content;
        flowfile.trail.content_changed = true;
    }

    /// Narrows the content to a range. No bytes are copied.
    pub fn narrow(&mut self, flowfile: &mut FlowFile, offset: u64, len: u64) {
        self.set_content(flowfile, NewContent { content: flowfile.content.slice(offset, len), pin: None });
    }

    #[inline]
    pub fn write(&mut self, flowfile: &mut FlowFile, bytes: &[u8]) -> Result<()> {
        let new = if bytes.len() <= INLINE_LIMIT {
            NewContent::inline(bytes)
        } else {
            let mut writer = self.writer();
            writer.write_all(bytes)?;
            writer.finish()?
        };
        self.set_content(flowfile, new);
        Ok(())
    }

    /// Streams the content through `work` into new content.
    pub fn transform<T>(
        &mut self,
        flowfile: &mut FlowFile,
        work: impl FnOnce(ContentReader, &mut ContentWriter) -> Result<T>,
    ) -> Result<T> {
        let mut writer = self.writer();
        let result = work(self.reader(flowfile)?, &mut writer)?;
        self.set_content(flowfile, writer.finish()?);
        Ok(result)
    }
}

/// Where FlowFiles go. CREATE, FORK, CLONE, JOIN, DROP and the two MODIFIED events are recorded without asking.
impl Session {
    #[inline]
    pub fn transfer(&mut self, flowfile: FlowFile, relationship: impl AsRef<str>) {
        let name = relationship.as_ref();
        match self.relationships.iter().position(|known| known == name) {
            Some(index) => self.emit(flowfile, Destination::Relationship(index as u32)),
            None => self.misuse = Some(format!("there is no relationship '{name}'")),
        }
    }

    /// Transfers with a ROUTE event.
    #[inline]
    pub fn route(&mut self, mut flowfile: FlowFile, relationship: impl AsRef<str>) {
        flowfile.trail.routed = true;
        self.transfer(flowfile, relationship);
    }

    /// Transfers bad data, with the cause in a bulletin and in provenance.
    pub fn fail(&mut self, mut flowfile: FlowFile, relationship: impl AsRef<str>, cause: impl Display) {
        let message = format!("FlowFile {} goes to {}: {cause}", flowfile.id, relationship.as_ref());
        self.bulletin(Level::Error, &message);
        self.report(&mut flowfile, EventKind::Route, cause.to_smolstr());
        self.transfer(flowfile, relationship);
    }

    pub fn remove(&mut self, flowfile: FlowFile) {
        if flowfile.trail.birth == Birth::Derived {
            let mut forks = self.work.forks.iter_mut().rev();
            forks.find_map(|fork| Some(fork.children.remove(fork.children.iter().rposition(|id| *id == flowfile.id)?)));
        }
        self.emit(flowfile, Destination::Removed);
    }

    /// Returns a FlowFile, with its changes and any penalty, to its place in the queue that it came from.
    pub fn put_back(&mut self, flowfile: FlowFile) {
        if flowfile.trail.birth != Birth::Taken {
            self.misuse = Some("a new FlowFile has no queue to go back to".into());
        }
        self.emit(flowfile, Destination::Back);
    }

    /// For a processor with no failure relationship: returns the FlowFile as it arrived, penalized, with a bulletin.
    pub fn retry_later(&mut self, mut flowfile: FlowFile, cause: impl Display) {
        self.bulletin(Level::Error, &format!("FlowFile {} stays queued: {cause}", flowfile.id));
        self.restore(&mut flowfile);
        flowfile.penalize();
        self.put_back(flowfile);
    }

    /// Undoes the session's changes to a FlowFile that it took.
    pub fn restore(&mut self, flowfile: &mut FlowFile) {
        let input = flowfile.trail.input.filter(|_| flowfile.trail.birth == Birth::Taken);
        if let Some((original, _)) = input.and_then(|input| self.work.original(input)) {
            flowfile.snapshot = original.flowfile.clone();
            flowfile.trail = Trail { input, penalized: flowfile.trail.penalized, ..Trail::default() };
        }
    }

    /// Keeps a FlowFile that the session took for a later trigger, at a cost of a few bytes. Its changes are dropped.
    #[inline]
    pub fn hold(&mut self, flowfile: FlowFile) -> Held {
        self.open -= 1;
        self.work.entangled = true;
        let Some(input) = flowfile.trail.input.filter(|_| flowfile.trail.birth == Birth::Taken) else {
            self.misuse = Some("a new FlowFile cannot be held".into());
            return Held { page: 0, place: u32::MAX, held_in: (0, 0) };
        };
        let taken = &mut self.work.taken[input as usize];
        taken.fate = Fate::Held;
        Held { page: self.work.leases[taken.lease as usize].page, place: taken.place, held_in: (self.triggers, input) }
    }

    /// Records an event, such as RECEIVE, FETCH or SEND with a transit URI. Leave credentials out of the detail.
    pub fn report(&mut self, flowfile: &mut FlowFile, kind: EventKind, detail: impl Into<SmolStr>) {
        self.note(flowfile, kind, Some(detail.into()), Vec::new());
    }

    fn note(&mut self, flowfile: &mut FlowFile, kind: EventKind, detail: Option<SmolStr>, relatives: Vec<Id>) {
        let earlier = flowfile.trail.note.replace(self.work.notes.len() as u32);
        self.work.notes.push(Note { kind, detail, relatives, earlier });
    }

    #[inline]
    fn emit(&mut self, FlowFile { snapshot, trail }: FlowFile, destination: Destination) {
        self.open -= 1;
        if let (Birth::Taken, Some(input)) = (trail.birth, trail.input) {
            self.work.taken[input as usize].fate = Fate::Consumed;
        }
        self.work.outputs.push(Output { flowfile: snapshot, trail, destination });
    }
}

/// State, scheduling and messages.
impl Session {
    /// The processor's own state, which is committed together with the FlowFiles.
    pub fn state(&self, key: &str) -> Option<Arc<[u8]>> {
        self.work.state.get(key).cloned().unwrap_or_else(|| self.backend.state(key))
    }

    pub fn all_state(&self) -> BTreeMap<String, Arc<[u8]>> {
        let mut all = self.backend.all_state();
        for (key, value) in &self.work.state {
            match value {
                Some(value) => all.insert(key.clone(), value.clone()),
                None => all.remove(key),
            };
        }
        all
    }

    pub fn set_state(&mut self, key: &str, value: impl AsRef<[u8]>) {
        self.work.state.insert(key.to_owned(), Some(value.as_ref().into()));
    }

    pub fn remove_state(&mut self, key: &str) {
        self.work.state.insert(key.to_owned(), None);
    }

    /// Runs `acknowledge` once this session and all before it are synced to disk, and asks for that sync now. After
    /// a rollback it is dropped instead. It runs on the thread that syncs, so it must be brief.
    pub fn on_durable(&mut self, acknowledge: impl FnOnce() + Send + 'static) {
        self.work.on_durable.push(Box::new(acknowledge));
    }

    /// Waits until the FlowFiles that it took are on disk, so that a crash brings back these very ones. A write to
    /// shared state that names them must come after this.
    pub fn sync_inputs(&self) -> Result<()> {
        self.backend.sync()
    }

    /// Rests for the processor's yield duration after this trigger.
    pub fn yield_now(&mut self) {
        self.work.yielded = true;
    }

    /// Asks for a trigger after this long, even with no input. Each trigger replaces the last one's request. For a
    /// source that found nothing, it takes the place of the yield duration.
    pub fn wake_after(&mut self, delay: Duration) {
        let at = Instant::now() + delay;
        self.work.wake_at = Some(self.work.wake_at.map_or(at, |earlier| earlier.min(at)));
    }

    /// Nothing more can arrive: bins that have a maximum age close now.
    pub fn is_flushing(&self) -> bool {
        self.flushing
    }

    /// When the trigger began, in milliseconds since 1970.
    pub fn now(&self) -> i64 {
        self.now
    }

    /// Whether none of the relationship's connections is at its threshold.
    pub fn has_room(&self, relationship: impl AsRef<str>) -> bool {
        let index = self.relationships.iter().position(|known| known == relationship.as_ref());
        index.is_some_and(|index| self.backend.has_room(index))
    }

    /// False for a relationship that is only auto-terminated.
    pub fn is_connected(&self, relationship: impl AsRef<str>) -> bool {
        let index = self.relationships.iter().position(|known| known == relationship.as_ref());
        index.is_some_and(|index| self.backend.is_connected(index))
    }

    /// How many FlowFiles wait in the incoming queues.
    pub fn waiting(&self) -> u64 {
        self.backend.waiting()
    }

    /// Writes to the log and, at or above the processor's bulletin level, to its status.
    pub fn bulletin(&self, level: Level, message: &str) {
        self.backend.bulletin(level, message);
    }

    pub fn adjust_counter(&self, name: &str, change: i64) {
        self.backend.adjust_counter(name, change);
    }
}
