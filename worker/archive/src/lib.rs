//! History outside a running repository: copying events and released content to a bucket, and reading them there or in
//! a data folder.
//!
//! A bucket has a folder `NAMESPACE/GROUP/VOLUME` for each repository, with its files under their own names.

mod claims;
mod shelf;
mod uploader;

use std::io;
use std::sync::Arc;

use tokio::runtime::Handle;
use weir_bucket::object_store::ObjectStore;
use weir_bucket::object_store::path::Path;
use weir_provenance::History;

pub use crate::claims::claims_in_folder;
use crate::shelf::BucketShelf;
pub use crate::uploader::Uploader;

/// A folder in a bucket. Its calls block, so they must be made outside the runtime's own threads.
#[derive(Clone)]
pub struct Archive {
    bucket: Arc<dyn ObjectStore>,
    folder: Path,
    runtime: Handle,
}

impl Archive {
    pub fn new(bucket: Arc<dyn ObjectStore>, namespace: Option<&str>, runtime: Handle) -> Self {
        Self { bucket, folder: Path::from_iter([namespace.unwrap_or("default")]), runtime }
    }

    /// At the top, these are the groups of the namespace.
    pub fn folders(&self) -> io::Result<Vec<String>> {
        let listed = self.runtime.block_on(self.bucket.list_with_delimiter(Some(&self.folder)))?;
        Ok(listed.common_prefixes.iter().filter_map(|folder| folder.filename()).map(String::from).collect())
    }

    /// One history for each volume that the group has had. They are for one query, because they keep what they read.
    pub fn histories(&self, group: &str) -> io::Result<Vec<History>> {
        let folder = self.within(group);
        let history = |name: &String| {
            let (volume, place) = (name.parse().ok()?, folder.within(name));
            let history = History::new(group, volume, Arc::new(BucketShelf::new(place.clone())));
            Some(history.with_claims(claims::claims_in_bucket(place.within(CONTENT))))
        };
        Ok(folder.folders()?.iter().filter_map(history).collect())
    }

    fn within(&self, name: &str) -> Self {
        Self { folder: self.path(name), ..self.clone() }
    }

    fn path(&self, name: &str) -> Path {
        self.folder.clone().join(name)
    }
}

/// Claims have a folder of their own, so that listing segments does not list them.
const CONTENT: &str = "content";
