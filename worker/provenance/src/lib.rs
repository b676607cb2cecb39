//! The provenance repository. A [`Store`] records events and keeps them within their retention; a [`History`] answers
//! questions about them. `docs/provenance.md` gives the format.

mod block;
mod details;
mod digest;
mod folder;
mod frame;
mod history;
mod lineage;
mod retention;
mod search;
mod segments;
mod store;
mod summary;

pub use details::{Details, Shown, State, Unavailable};
pub use folder::{EVENTS, INDEX, file_name, parse_file_name};
pub use history::{History, Segment, Shelf};
pub use lineage::{Lineage, Step, lineage};
pub use retention::Retention;
pub use search::{Findings, MAX_EVENTS, Query, Source};
pub use store::Store;
pub use summary::{EventId, Summary, VolumeId};
