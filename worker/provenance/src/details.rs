//! One event in full, from whichever repository has it.

use std::collections::BTreeMap;
use std::io::Read;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use weir_flow::{Fault, SmolStr, Snapshot};

use crate::summary::timestamp;
use crate::{EventId, History, Summary};

#[derive(Debug, thiserror::Error)]
pub enum Unavailable {
    #[error("there is no event {0}; retention may have removed it")]
    NoEvent(EventId),
    #[error("this event's FlowFile was made there and came from no queue; choose a later event of that FlowFile")]
    NoInput,
    #[error("the content is not kept any more ({0}); repositories.content.archiveSize sets how much is")]
    NoContent(Fault),
    #[error("{0}")]
    Unreadable(String),
}

/// All that is stored about an event.
#[derive(Clone, Debug)]
pub struct Details {
    pub summary: Summary,
    /// As the component took it from `summary.queue`, which is also what a replay queues there again.
    pub before: Option<Snapshot>,
    pub after: Snapshot,
}

impl Details {
    pub fn find(histories: &[History], id: EventId) -> Result<Self, Unavailable> {
        let found = histories.iter().find_map(|history| history.event(id).transpose());
        found.ok_or(Unavailable::NoEvent(id))?.map_err(|error| Unavailable::Unreadable(error.to_string()))
    }

    /// Its size and bytes, from the first copy of the event's repository that still has them.
    pub fn content(&self, histories: &[History], before: bool) -> Result<(u64, Box<dyn Read + Send>), Unavailable> {
        let flowfile = if before { self.before.as_ref().ok_or(Unavailable::NoInput)? } else { &self.after };
        let mut refusal = Unavailable::NoEvent(self.summary.id);
        for history in histories.iter().filter(|history| history.volume() == self.summary.id.volume) {
            refusal = match history.content(&flowfile.content) {
                Ok(reader) => return Ok((flowfile.size(), reader)),
                Err(Fault::Passing(cause)) => Unavailable::Unreadable(cause),
                Err(fault) => Unavailable::NoContent(fault),
            };
        }
        Err(refusal)
    }
}

/// An event with its attributes, as users see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    #[serde(flatten)]
    pub summary: Summary,
    pub before: Option<State>,
    pub after: State,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub entry_date: Timestamp,
    pub lineage_start_date: Timestamp,
    pub size: u64,
    pub attributes: BTreeMap<SmolStr, SmolStr>,
}

impl From<Details> for Shown {
    fn from(Details { summary, before, after }: Details) -> Self {
        let state = |flowfile: Snapshot| State {
            entry_date: timestamp(flowfile.entry_date),
            lineage_start_date: timestamp(flowfile.lineage_start),
            size: flowfile.size(),
            attributes: flowfile.all_attributes().into_iter().collect(),
        };
        Self { summary, before: before.map(state), after: state(after) }
    }
}
