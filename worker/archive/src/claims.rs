//! Content in claims that no running repository serves.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use weir_bucket::object_store::ObjectStoreExt;
use weir_flow::content::{ContentAccess, ContentStore, Extent, ExtentSink, ExtentSource};
use weir_flow::{Fault, Result};
use weir_repository::{claim_file_name, read_claim};

use crate::Archive;

/// Each request to a bucket fetches twice as much as the last, up to this.
const MAX_FETCH: usize = 4 << 20;

/// Fills a buffer from a place in one claim.
type Fetch = Box<dyn Fn(&mut [u8], u64) -> io::Result<()> + Send>;

/// Opens a claim by the name of its file.
struct Copies<Open>(Open);

struct Copy(Extent, Fetch);

impl<Open: Fn(&str) -> io::Result<Fetch> + Send + Sync> ContentStore for Copies<Open> {
    fn open(&self, extent: Extent) -> Result<Box<dyn ExtentSource>> {
        let name = claim_file_name(extent.claim);
        match self.0(&name) {
            Ok(fetch) => Ok(Box::new(Copy(extent, fetch))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(Fault::Damaged(format!("{name} is gone"))),
            Err(error) => Err(Fault::Passing(format!("cannot read {name}: {error}"))),
        }
    }

    fn create(&self, _: bool) -> Result<Box<dyn ExtentSink>> {
        Err(Fault::passing("archived content cannot be written to"))
    }
}

impl ExtentSource for Copy {
    fn read(&self, offset: u64, len: usize, buffer: &mut Vec<u8>) -> Result<u64> {
        read_claim(self.0, offset..offset + len as u64, buffer, &self.1)
    }
}

/// Reads a repository's content folder without changing or locking it.
pub fn claims_in_folder(folder: PathBuf) -> ContentAccess {
    let open = move |name: &str| -> io::Result<Fetch> {
        let file = File::open(folder.join(name))?;
        Ok(Box::new(move |into, offset| file.read_exact_at(into, offset)))
    };
    ContentAccess::new(Arc::new(Copies(open)), false)
}

pub fn claims_in_bucket(place: Archive) -> ContentAccess {
    let open = move |name: &str| -> io::Result<Fetch> {
        let (place, path) = (place.clone(), place.path(name));
        let size = place.runtime.block_on(place.bucket.head(&path))?.size;
        let last = RefCell::new((0, Bytes::new()));
        Ok(Box::new(move |into, offset| {
            let (start, bytes) = &mut *last.borrow_mut();
            if offset < *start || offset + into.len() as u64 > *start + bytes.len() as u64 {
                let len = (2 * bytes.len()).min(MAX_FETCH).max(into.len()) as u64;
                *bytes = place.runtime.block_on(place.bucket.get_range(&path, offset..size.min(offset + len)))?;
                *start = offset;
            }
            io::Read::read_exact(&mut &bytes[(offset - *start) as usize..], into)
        }))
    };
    ContentAccess::new(Arc::new(Copies(open)), false)
}
