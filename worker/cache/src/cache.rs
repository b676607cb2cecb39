//! One cache, and the form of its entries.

use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use weir_flow::codec::{Decoder, Encoder, Malformed};
use weir_flow::{Fault, Result, Size, now_millis};
use weir_streams::Entry;

use crate::eviction::{Evictor, Limits};
use crate::store::Store;

const VERSION: u64 = 1;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Item {
    pub value: Vec<u8>,
    /// Of the FlowFiles that changed it last, the latest last.
    pub stamps: Vec<u64>,
    /// It counts as absent, and stays only for its stamps.
    pub removed: bool,
    pub written: i64,
}

impl Item {
    pub fn new(value: Vec<u8>, stamps: Vec<u64>) -> Self {
        Self { value, stamps, ..Self::default() }
    }

    fn encode(&self) -> Bytes {
        let mut run = Encoder::default();
        [VERSION, self.removed.into(), now_millis() as u64].into_iter().for_each(|number| run.number(number));
        run.bytes(&self.value);
        self.stamps.iter().for_each(|stamp| run.number(*stamp));
        Bytes::copy_from_slice(run.as_bytes())
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Malformed> {
        let mut run = Decoder::new(bytes);
        if run.number()? != VERSION {
            return Err(Malformed);
        }
        let (removed, written, value) = (run.number()? != 0, run.number()? as i64, run.bytes()?.to_vec());
        let stamps = std::iter::from_fn(|| (!run.is_empty()).then(|| run.number())).collect::<Result<_, _>>()?;
        Ok(Self { value, stamps, removed, written })
    }
}

/// Keys are tokens: see [`weir_streams::key_token`].
pub struct Cache {
    pub store: Box<dyn Store>,
    /// They follow the flow's MapCacheServer.
    pub limits: Box<dyn Fn() -> Limits + Send + Sync>,
    pub evictor: Arc<Mutex<Evictor>>,
}

impl Cache {
    pub fn get(&self, key: &str) -> Result<Entry<Option<Item>>> {
        let Entry { revision, value } = self.store.get(key)?;
        if revision == 0 {
            return Ok(Entry::default());
        }
        self.evictor.lock().touch((self.limits)(), key, 1);
        let item =
            Item::decode(&value).map_err(|_| Fault::data("the cache's entry is not in this version's format"))?;
        Ok(Entry { revision, value: Some(item) })
    }

    /// See [`Store::put`].
    pub fn put(&self, key: &str, item: &Item, expected: u64) -> Result<Option<u64>> {
        let (limits, size) = ((self.limits)(), Size(item.value.len() as u64));
        if size.0 > limits.value_bytes {
            return Err(Fault::Data(format!("{size} is more than the MapCacheServer's Maximum Read Size")));
        } else if expected == 0 {
            let mut evictor = self.evictor.lock();
            evictor.make_room(limits, &*self.store)?;
            evictor.touch(limits, key, 0);
        }
        self.store.put(key, item.encode(), expected)
    }
}
