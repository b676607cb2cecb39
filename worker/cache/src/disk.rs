//! The caches of a run without NATS: one file, with a table for each.

use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use redb::{Database, Durability, ReadableDatabase, ReadableTable, ReadableTableMetadata, Table, TableDefinition};
use weir_flow::{Fault, Result, now_millis};
use weir_streams::Entry;

use crate::store::Store;

const MEMORY: usize = 8 << 20;

/// A revision and an entry.
type Row = (u64, &'static [u8]);

/// It is opened when the first cache is.
pub struct CacheFile {
    path: PathBuf,
    database: Mutex<Option<Arc<Database>>>,
}

impl CacheFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, database: Mutex::default() }
    }

    pub fn table(&self, name: String) -> Result<OnDisk> {
        let mut known = self.database.lock();
        let open = || -> Result<_, redb::Error> {
            let database = Database::builder().set_cache_size(MEMORY).create(&self.path)?;
            if let Some(folder) = self.path.parent().filter(|folder| folder.is_dir()) {
                std::fs::File::open(folder)?.sync_all()?;
            }
            Ok(Arc::new(database))
        };
        let database = known.clone().map_or_else(open, Ok);
        let database = database.map_err(|error| Fault::Passing(format!("{}: {error}", self.path.display())))?;
        let store = OnDisk { database: known.insert(database).clone(), name, revision: Mutex::default() };
        store.write(Durability::None, |_| Ok(())).map(|()| store)
    }
}

pub struct OnDisk {
    database: Arc<Database>,
    name: String,
    revision: Mutex<u64>,
}

impl OnDisk {
    fn definition(&self) -> TableDefinition<'_, &'static str, Row> {
        TableDefinition::new(&self.name)
    }

    fn read<T>(&self, work: impl FnOnce(redb::ReadOnlyTable<&str, Row>) -> Result<T, redb::Error>) -> Result<T> {
        let read = || work(self.database.begin_read()?.open_table(self.definition())?);
        read().map_err(Fault::passing)
    }

    fn write<T>(
        &self,
        durability: Durability,
        work: impl FnOnce(Table<&str, Row>) -> Result<T, redb::Error>,
    ) -> Result<T> {
        let write = || -> Result<T, redb::Error> {
            let mut transaction = self.database.begin_write()?;
            transaction.set_durability(durability)?;
            let result = work(transaction.open_table(self.definition())?)?;
            transaction.commit()?;
            Ok(result)
        };
        write().map_err(Fault::passing)
    }
}

fn entry((revision, value): (u64, &[u8])) -> Entry<Bytes> {
    Entry { revision, value: Bytes::copy_from_slice(value) }
}

impl Store for OnDisk {
    fn get(&self, key: &str) -> Result<Entry<Bytes>> {
        self.read(|table| Ok(table.get(key)?.map(|row| entry(row.value())).unwrap_or_default()))
    }

    fn put(&self, key: &str, value: Bytes, expected: u64) -> Result<Option<u64>> {
        self.write(Durability::None, |mut table| {
            if table.get(key)?.map_or(0, |row| row.value().0) != expected {
                return Ok(None);
            }
            let mut revision = self.revision.lock();
            *revision = (now_millis().unsigned_abs() << 16).max(expected.max(*revision) + 1);
            table.insert(key, (*revision, &value[..]))?;
            Ok(Some(*revision))
        })
    }

    fn remove(&self, key: &str, revision: u64) -> Result<()> {
        self.write(Durability::None, |mut table| Ok(table.retain_in(key..=key, |_, row| row.0 > revision)?))
    }

    fn keep_latest(&self, count: u64) -> Result<()> {
        self.write(Durability::None, |mut table| {
            let Some(last) = table.len()?.checked_sub(count + 1) else { return Ok(()) };
            let revisions = table.iter()?.map(|row| row.map(|(_, row)| row.value().0));
            let cutoff = *revisions.collect::<Result<Vec<_>, _>>()?.select_nth_unstable(last as usize).1;
            Ok(table.retain(|_, row| row.0 > cutoff)?)
        })
    }

    fn scan(&self, more_than: u64, visit: &mut dyn FnMut(String, Entry<Bytes>)) -> Result<()> {
        self.read(|table| {
            if table.len()? > more_than {
                for row in table.iter()? {
                    let (key, row) = row?;
                    visit(key.value().to_owned(), entry(row.value()));
                }
            }
            Ok(())
        })
    }

    fn flush(&self) -> Result<()> {
        self.write(Durability::Immediate, |_| Ok(()))
    }
}
