//! Segments in a bucket.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use bytes::Bytes;
use futures::future::join_all;
use parking_lot::Mutex;
use weir_bucket::object_store::ObjectStoreExt;
use weir_provenance::{EVENTS, INDEX, Segment, Shelf, file_name, parse_file_name};

use crate::Archive;

/// Indexes that are fetched together.
const READ_AHEAD: usize = 16;
/// Bytes of indexes that are kept, because a lineage reads them all for each generation.
const MAX_KEPT: usize = 8 << 20;

pub struct BucketShelf {
    place: Archive,
    segments: Mutex<Option<Vec<Segment>>>,
    indexes: Mutex<(BTreeMap<u64, Bytes>, usize)>,
}

impl BucketShelf {
    pub fn new(place: Archive) -> Self {
        Self { place, segments: Mutex::default(), indexes: Mutex::default() }
    }
}

/// The segments that a volume's folder holds, oldest first.
pub async fn list(place: &Archive) -> io::Result<Vec<Segment>> {
    let objects = place.bucket.list_with_delimiter(Some(&place.folder)).await?.objects;
    let segments = objects
        .iter()
        .filter_map(|object| Some(Segment { number: parse_file_name(object.location.filename()?)?, len: object.size }));
    let mut segments = Vec::from_iter(segments);
    segments.sort_by_key(|segment| segment.number);
    Ok(segments)
}

impl Shelf for BucketShelf {
    fn segments(&self) -> io::Result<Vec<Segment>> {
        match &mut *self.segments.lock() {
            Some(known) => Ok(known.clone()),
            unknown => Ok(unknown.insert(self.place.runtime.block_on(list(&self.place))?).clone()),
        }
    }

    fn index(&self, segment: u64) -> io::Result<Vec<u8>> {
        let (kept, size) = &mut *self.indexes.lock();
        if !kept.contains_key(&segment) {
            if *size > MAX_KEPT {
                (*kept, *size) = Default::default();
            }
            // Queries go from newer segments to older ones.
            let older = self.segments()?.into_iter().rev().map(|it| it.number).filter(|number| *number <= segment);
            let fetches = older.take(READ_AHEAD).map(async |number| {
                let object = self.place.bucket.get(&self.place.path(&file_name(number, INDEX))).await.ok()?;
                Some((number, object.bytes().await.ok()?))
            });
            for (number, index) in self.place.runtime.block_on(join_all(fetches)).into_iter().flatten() {
                *size += index.len();
                // A copy, because the original keeps a whole network buffer alive.
                kept.insert(number, Bytes::copy_from_slice(&index));
            }
        }
        kept.get(&segment).map(|index| index.to_vec()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn events(&self, segment: u64, range: Range<u64>) -> io::Result<Vec<u8>> {
        let path = self.place.path(&file_name(segment, EVENTS));
        Ok(self.place.runtime.block_on(self.place.bucket.get_range(&path, range))?.into())
    }
}
