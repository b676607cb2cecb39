//! How much history is kept.

use std::time::Duration;

use weir_flow::plan::Repositories;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retention {
    pub max_age: Duration,
    pub max_size: u64,
    /// What the whole group may keep on a volume that provenance shares with its queues.
    pub group_size: Option<u64>,
    /// Nothing but provenance is on its volume.
    pub has_volume: bool,
}

impl From<&Repositories> for Retention {
    fn from(settings: &Repositories) -> Self {
        Self {
            max_age: settings.provenance_max_age,
            max_size: settings.provenance_max_size,
            group_size: settings.size,
            has_volume: settings.provenance_has_volume,
        }
    }
}

impl Default for Retention {
    fn default() -> Self {
        Self::from(&Repositories::default())
    }
}

/// The volume as it is now.
#[derive(Clone, Copy, Debug)]
pub struct Space {
    pub capacity: u64,
    pub available: u64,
}

impl Retention {
    /// The bytes that history may take, given that it takes `used`.
    pub(crate) fn budget(&self, space: Space, used: u64) -> u64 {
        if self.has_volume {
            return self.max_size.min(space.capacity / 10 * 9);
        }
        let half = space.capacity.min(self.group_size.unwrap_or(u64::MAX)) / 2;
        // Queued data comes first: history shrinks to keep a quarter of the volume free.
        let spare = used.saturating_add(space.available).saturating_sub(space.capacity / 4);
        self.max_size.min(half).min(spare.max(space.capacity / 16))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn history_fits_its_volume_and_gives_way_to_queued_data() {
        let budget = |max_size, group_size, available, has_volume| {
            let retention = Retention { max_size, group_size, has_volume, ..Retention::default() };
            retention.budget(Space { capacity: 1600, available }, 100)
        };
        assert_eq!(budget(300, None, 1500, false), 300);
        assert_eq!(budget(9000, None, 1500, false), 800);
        assert_eq!(budget(9000, Some(400), 1500, false), 200);
        assert_eq!(budget(9000, None, 600, false), 300);
        assert_eq!(budget(9000, None, 0, false), 100);
        assert_eq!(budget(9000, Some(400), 1500, true), 1440);
    }
}
