//! Who reads each lane of a link, and what its earlier readers took.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Entry, Error, GroupId, LANES, Link, Result, Streams};

/// A lane remembers this many senders, the latest to have used it. Each new volume is a new sender.
const MAX_SENDERS: usize = 512;

/// A replica with one of its volumes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub replica: String,
    pub volume: String,
}

/// The highest sequence that was taken from a sender, and when, in milliseconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mark(pub u64, pub i64);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lane {
    /// It keeps the lane while it is down, because only its volume knows what it took last.
    pub owner: Option<Member>,
    /// By sender.
    pub marks: BTreeMap<u64, Mark>,
}

impl Lane {
    /// Takes in further marks, and returns the senders that it forgot to make room.
    pub fn merge(&mut self, marks: impl IntoIterator<Item = (u64, Mark)>) -> Vec<u64> {
        for (sender, mark) in marks {
            let known = self.marks.entry(sender).or_default();
            *known = mark.max(*known);
        }
        let oldest = |marks: &BTreeMap<u64, Mark>| marks.iter().min_by_key(|(_, mark)| mark.1).map(|(id, _)| *id);
        let excess = self.marks.len().saturating_sub(MAX_SENDERS);
        (0..excess).filter_map(|_| Some(self.marks.remove_entry(&oldest(&self.marks)?)?.0)).collect()
    }
}

pub type Lanes = [Lane; LANES];

impl Streams {
    /// The replica that reads each lane.
    pub async fn lanes(&self, link: &Link) -> Result<Vec<Option<String>>> {
        let lanes: Entry<Lanes> = self.bucket(link.to.state_bucket()).read(&link.lanes_key()).await?;
        Ok(lanes.value.into_iter().map(|lane| lane.owner.map(|owner| owner.replica)).collect())
    }

    /// Frees the lanes of a replica whose volume is lost.
    pub async fn abandon(&self, group: &GroupId, replica: &str) -> Result<()> {
        let bucket = self.bucket(group.state_bucket());
        for key in bucket.keys("lanes.*").await? {
            loop {
                let Entry { revision, mut value } = bucket.read::<Lanes>(&key).await?;
                let freed = value.iter_mut().filter_map(|lane| lane.owner.take_if(|owner| owner.replica == replica));
                if freed.count() == 0 {
                    break;
                }
                match bucket.write(&key, &value, Some(revision)).await {
                    Ok(_) | Err(Error::Conflict) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_never_falls_and_the_longest_silent_sender_is_forgotten_first() {
        let mut lane = Lane::default();
        assert!(lane.merge((0..MAX_SENDERS as u64).map(|sender| (sender, Mark(10, 100 - sender as i64)))).is_empty());
        assert_eq!(lane.merge([(0, Mark(9, 500)), (9999, Mark(1, 500))]), [MAX_SENDERS as u64 - 1]);
        assert_eq!(lane.marks[&0], Mark(10, 100));
    }
}
