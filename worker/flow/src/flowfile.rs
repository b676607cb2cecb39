//! A FlowFile as it is stored, and as a processor holds it.

use std::borrow::Cow;
use std::ops::Deref;
use std::time::{SystemTime, UNIX_EPOCH};

use smol_str::SmolStr;
use weir_expression::Variables;

use crate::transaction::Trail;
use crate::{Attributes, Content, Id};

/// Milliseconds since 1970, the unit of every stored time.
pub fn now_millis() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as i64)
}

/// A FlowFile at one moment: what queues, ports and provenance keep. A copy shares attributes and content.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub id: Id,
    pub entry_date: i64,
    pub lineage_start: i64,
    pub attributes: Attributes,
    pub content: Content,
}

impl Snapshot {
    #[inline]
    pub fn size(&self) -> u64 {
        self.content.len()
    }

    /// An attribute, as NiFi's `getAttribute` gives it: `uuid` is one.
    #[inline]
    pub fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        if name == "uuid" {
            return Some(self.id.to_string().into());
        }
        self.attributes.get(name).map(|value| value.as_str().into())
    }

    /// Every attribute, `uuid` among them, by name.
    pub fn all_attributes(&self) -> Vec<(SmolStr, SmolStr)> {
        let mut all: Vec<_> = self.attributes.to_map().into_iter().map(|(k, v)| (k.clone(), v.clone())).collect();
        let place = all.partition_point(|(key, _)| key.as_str() < "uuid");
        all.insert(place, (SmolStr::new_static("uuid"), self.id.to_string().into()));
        all
    }

    /// About how many bytes of memory it holds.
    #[inline]
    pub fn weight(&self) -> usize {
        self.weight_beside(None)
    }

    /// The same without the attributes that it shares with a neighbour.
    #[inline]
    pub fn weight_beside(&self, neighbour: Option<&Self>) -> usize {
        let attributes = neighbour.map_or(self.attributes.weight(), |n| self.attributes.weight_beyond(&n.attributes));
        let inline = if let Content::Inline(bytes) = &self.content { bytes.len() } else { 0 };
        size_of::<Self>() + attributes + inline
    }
}

impl Variables for Snapshot {
    #[inline]
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        self.attribute(name).or_else(|| match name {
            "entryDate" => Some(self.entry_date.to_string().into()),
            "lineageStartDate" => Some(self.lineage_start.to_string().into()),
            "fileSize" => Some(self.size().to_string().into()),
            _ => None,
        })
    }

    fn for_each(&self, visit: &mut dyn FnMut(&str, &str)) {
        self.all_attributes().iter().for_each(|(key, value)| visit(key, value));
        for name in ["entryDate", "lineageStartDate", "fileSize"] {
            visit(name, &self.get(name).unwrap_or_default());
        }
    }
}

/// A FlowFile in a session. It cannot be copied: it is moved into exactly one of the session's `transfer`, `remove`,
/// `hold` and the like, and a session that loses one rolls back.
#[must_use = "a FlowFile must be transferred, held or removed"]
#[derive(Debug)]
pub struct FlowFile {
    pub(crate) snapshot: Snapshot,
    pub(crate) trail: Trail,
}

impl FlowFile {
    #[inline]
    pub fn put(&mut self, key: impl Into<SmolStr>, value: impl Into<SmolStr>) {
        self.snapshot.attributes.put(key, value);
    }

    pub fn remove_attribute(&mut self, key: &str) {
        self.snapshot.attributes.remove(key);
    }

    /// For replacing them all: give many FlowFiles copies of one [`Attributes`], and they share its memory.
    #[inline]
    pub fn attributes_mut(&mut self) -> &mut Attributes {
        &mut self.snapshot.attributes
    }

    /// Makes it wait out the processor's penalty duration in the next queue.
    pub fn penalize(&mut self) {
        self.trail.penalized = true;
    }
}

impl Deref for FlowFile {
    type Target = Snapshot;

    #[inline]
    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}

impl Variables for FlowFile {
    #[inline]
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        self.snapshot.get(name)
    }

    fn for_each(&self, visit: &mut dyn FnMut(&str, &str)) {
        self.snapshot.for_each(visit);
    }
}
