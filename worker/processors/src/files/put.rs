//! Writes a batch of files so that each appears whole or not at all, and is safe before its FlowFile moves on.
//!
//! Every file of the batch is first written under a hidden name. Each is then made safe and given its real name, and
//! last the folders are made safe. Waiting for the disk is shared by the whole batch in this way.

use std::collections::{HashMap, HashSet};

use weir_flow::{
    ConfigError, EventKind, Expression, Fault, FlowFile, Kind, Level, Processor, Property, Result, Session, Settings,
};

use crate::common::{FAILURE, FILENAME, SUCCESS};

/// Each file of a batch is open until the batch ends.
const BATCH: usize = 128;

pub const CONFLICT: Property = Property::new(
    "Conflict Resolution Strategy",
    Kind::Choice(&[("replace", "replace"), ("ignore", "ignore"), ("fail", "fail")]),
    "What happens when the name is taken: the file is replaced, or it stays and the FlowFile succeeds or fails.",
)
.default("fail");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Conflict {
    Replace,
    Ignore,
    Fail,
}

/// A place that files are written to. A fault that will pass, such as a full disk, is [`Fault::Passing`].
pub trait Sink: Send + 'static {
    /// A file under its hidden name. Dropping it removes the file.
    type Staged;

    fn exists(&mut self, folder: &str, name: &str) -> bool;

    /// What the folder holds; nothing if there is no such folder.
    fn names(&mut self, folder: &str) -> Result<HashSet<String>>;

    fn stage(&mut self, session: &mut Session, flowfile: &FlowFile, folder: &str, name: &str) -> Result<Self::Staged>;

    /// Makes the file safe, renames it and gives its URI. `None` if the name is taken and may not be replaced.
    fn publish(&mut self, staged: Self::Staged, replace: bool) -> Result<Option<String>>;

    /// Makes the names that were published safe.
    fn finish(&mut self) -> Result<()>;
}

pub struct Putter<S> {
    sink: S,
    folder: Expression,
    /// How many `..` steps the folder has as it was written. Attributes may not add to them.
    ascents: usize,
    conflict: Conflict,
    max_files: Option<usize>,
}

fn ascents(folder: &str) -> usize {
    folder.split('/').filter(|step| *step == "..").count()
}

impl<S: Sink> Putter<S> {
    pub fn new(sink: S, settings: &Settings, folder: &Property, max_files: Option<usize>) -> Result<Self, ConfigError> {
        let conflict = match settings.text(&CONFLICT) {
            Some("replace") => Conflict::Replace,
            Some("ignore") => Conflict::Ignore,
            _ => Conflict::Fail,
        };
        let ascents = ascents(settings.text(folder).unwrap_or_default());
        Ok(Self { sink, folder: settings.get(folder)?, ascents, conflict, max_files })
    }

    /// `None` if the name is taken.
    fn stage(
        &mut self,
        session: &mut Session,
        flowfile: &FlowFile,
        listings: &mut HashMap<String, HashSet<String>>,
    ) -> Result<Option<S::Staged>> {
        let (folder, name) = (self.folder.evaluate(flowfile)?, flowfile.attribute(FILENAME).unwrap_or_default());
        if matches!(&*name, "" | "." | "..") || name.contains('/') {
            return Err(Fault::Data(format!("its filename '{name}' is not the plain name of a file")));
        } else if folder.is_empty() {
            return Err(Fault::data("its attributes leave the directory empty"));
        } else if ascents(&folder) > self.ascents {
            return Err(Fault::Data(format!("its attributes lead out of the directory, to '{folder}'")));
        }
        if let Some(max) = self.max_files {
            if !listings.contains_key(&*folder) {
                listings.insert(folder.to_string(), self.sink.names(&folder)?);
            }
            let others = listings[&*folder].len() - usize::from(listings[&*folder].contains(&*name));
            if others >= max {
                return Err(Fault::Data(format!("'{folder}' holds {others} files, and the maximum is {max}")));
            }
        }
        if self.conflict != Conflict::Replace && self.sink.exists(&folder, &name) {
            return Ok(None);
        }
        let staged = self.sink.stage(session, flowfile, &folder, &name)?;
        if let Some(names) = listings.get_mut(&*folder) {
            names.insert(name.into_owned());
        }
        Ok(Some(staged))
    }
}

impl<S: Sink> Processor for Putter<S> {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        let (mut staged, mut listings) = (Vec::new(), HashMap::new());
        for flowfile in session.get(BATCH)? {
            let outcome = match staged.last() {
                Some((_, Err(Fault::Passing(cause)))) => Err(Fault::passing(cause)),
                _ => self.stage(session, &flowfile, &mut listings),
            };
            staged.push((flowfile, outcome));
        }
        // What was written is committed even so: after a rollback it would be in its own way.
        let mut passing = None;
        for (mut flowfile, outcome) in staged {
            let replace = self.conflict == Conflict::Replace;
            let published = match &passing {
                Some(cause) => Err(Fault::passing(cause)),
                None => outcome.and_then(|staged| staged.map_or(Ok(None), |staged| self.sink.publish(staged, replace))),
            };
            let cause = match published {
                Ok(None) if self.conflict == Conflict::Fail => {
                    format!("a file named '{}' exists already", flowfile.attribute(FILENAME).unwrap_or_default())
                }
                Ok(uri) => {
                    uri.into_iter().for_each(|uri| session.report(&mut flowfile, EventKind::Send, uri));
                    session.transfer(flowfile, SUCCESS);
                    continue;
                }
                Err(Fault::Passing(cause)) => {
                    passing = Some(cause);
                    session.put_back(flowfile);
                    continue;
                }
                Err(Fault::Data(cause)) => cause,
                Err(fault) => return Err(fault),
            };
            flowfile.penalize();
            session.fail(flowfile, FAILURE, cause);
        }
        if let Some(cause) = passing {
            session.bulletin(Level::Error, &format!("FlowFiles stay queued: {cause}"));
            session.yield_now();
        }
        self.sink.finish()
    }
}
