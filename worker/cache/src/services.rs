//! NiFi's two map cache services. No server listens: a client opens the cache itself, within the server's limits.

use std::any::Any;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use weir_flow::plan::{Plan, RunState};
use weir_flow::{ConfigError, Context, Declaration, Fault, Kind, Property, Result, Service, Settings, Size};
use weir_processors::common::choices;
use weir_streams::{GroupId, Streams};

use crate::cache::Cache;
use crate::disk::CacheFile;
use crate::eviction::{Evictor, Limits, Strategy};
use crate::store::{OnNats, Store};

pub const PLAIN: &str = "DistributedMapCacheClient";
pub const ATOMIC: &str = "AtomicDistributedMapCacheClient";

const PORTS: Kind = Kind::Integer(0, 65535);
const HOSTNAME: Property = Property::new(
    "Server Hostname",
    Kind::Text,
    "The host that served the cache in NiFi. Weir keeps the cache itself.",
)
.required();
const SERVER_PORT: Property = Property::new(
    "Server Port",
    PORTS,
    "Names the cache: a group's clients with one port share it. A ControllerService resource has a cache of its own.",
)
.default("4557");
const SSL: Property = Property::new("SSL Context Service", Kind::Service("SSLContextProvider"), "TLS to the server.")
    .unsupported("the cache is reached over the worker's own connection to NATS, so remove it");
const TIMEOUT: Property =
    Property::new("Communications Timeout", Kind::Duration, "How long a request is tried before the work rolls back.")
        .default("30 secs");

pub static CLIENT: Declaration = Declaration {
    properties: &[HOSTNAME, SERVER_PORT, SSL, TIMEOUT],
    ..Declaration::service(
        "MapCacheClientService",
        "A durable map from keys to values, which all of a group's replicas share.",
        &[PLAIN, ATOMIC],
        |settings| Ok(Box::new(Client { port: settings.get(&SERVER_PORT)?, timeout: settings.get(&TIMEOUT)? })),
    )
};

const LFU: &str = "Least Frequently Used";
const LRU: &str = "Least Recently Used";
const PORT: Property = Property::new("Port", PORTS, "The Server Port of the clients that it limits.").default("4557");
const ENTRIES: Property =
    Property::new("Maximum Cache Entries", Kind::POSITIVE, "Entries past this number are evicted.").default("10000");
const STRATEGY: Property =
    Property::new("Eviction Strategy", choices![LFU, LRU, "First In, First Out"], "Which entries are evicted.")
        .default(LFU);
const DIRECTORY: Property = Property::new("Persistence Directory", Kind::Text, "Where NiFi keeps the cache.")
    .unsupported("every cache is durable, on NATS or in the data directory, so remove it");
const READ_SIZE: Property = Property::new("Maximum Read Size", Kind::Size, "The largest value.")
    .default("1 MB")
    .aliases(&["maximum-read-size"]);

pub static SERVER: Declaration = Declaration {
    properties: &[PORT, ENTRIES, STRATEGY, DIRECTORY, SSL, READ_SIZE],
    ..Declaration::service("MapCacheServer", "Sets the limits of the caches with its port.", &[], |settings| {
        limits(settings).map(|_| Box::new(Server) as Box<dyn Service>)
    })
};

fn limits(settings: &Settings) -> Result<(u16, Limits), ConfigError> {
    let strategy = match settings.text(&STRATEGY) {
        Some(LFU) => Strategy::LeastFrequentlyUsed,
        Some(LRU) => Strategy::LeastRecentlyUsed,
        _ => Strategy::FirstInFirstOut,
    };
    let (entries, Size(value_bytes)) = (settings.get(&ENTRIES)?, settings.get(&READ_SIZE)?);
    Ok((settings.get(&PORT)?, Limits { entries, strategy, value_bytes }))
}

#[derive(Clone)]
pub enum Storage {
    Nats(Streams),
    Disk(Arc<CacheFile>),
}

impl Storage {
    pub fn on_disk(file: PathBuf) -> Self {
        Self::Disk(Arc::new(CacheFile::new(file)))
    }
}

/// A group's caches. Components find it among their extensions.
#[derive(Clone)]
pub struct Caches {
    storage: Storage,
    group: GroupId,
    declared: Arc<RwLock<Declared>>,
    /// By cache.
    evictors: Arc<Mutex<HashMap<String, Arc<Mutex<Evictor>>>>>,
}

#[derive(Default)]
struct Declared {
    /// The names of the ControllerService resources.
    shared: Vec<String>,
    /// By port.
    limits: HashMap<u16, Limits>,
}

impl Caches {
    pub fn new(storage: Storage, group: GroupId, plan: &Plan) -> Self {
        let caches = Self { storage, group, declared: Arc::default(), evictors: Arc::default() };
        caches.follow(plan);
        caches
    }

    /// Comes before the engine gets the plan.
    pub fn follow(&self, plan: &Plan) {
        let enabled = || plan.services.iter().filter(|service| service.state == RunState::Running);
        let servers = enabled().filter(|service| *service.declaration == SERVER);
        *self.declared.write() = Declared {
            shared: enabled().filter(|service| service.shared).map(|service| service.name.clone()).collect(),
            limits: servers.filter_map(|server| limits(&server.settings).ok()).collect(),
        };
    }
}

struct Server;

impl Service for Server {
    fn enable(self: Box<Self>, _: &Context) -> Result<Arc<dyn Any + Send + Sync>> {
        Ok(Arc::new(()))
    }
}

struct Client {
    port: u16,
    timeout: Duration,
}

impl Service for Client {
    fn enable(self: Box<Self>, context: &Context) -> Result<Arc<dyn Any + Send + Sync>> {
        let Self { port, timeout } = *self;
        let caches = context.extensions.get::<Caches>().ok_or_else(|| Fault::passing("this worker keeps no caches"))?;
        let is_shared = caches.declared.read().shared.contains(&context.name);
        let bucket =
            if is_shared { caches.group.shared_cache_bucket(&context.name) } else { caches.group.cache_bucket() };
        let name = format!("{bucket}.{port}");
        let store: Box<dyn Store> = match &caches.storage {
            Storage::Disk(file) => Box::new(file.table(name.clone())?),
            Storage::Nats(streams) => {
                let (bucket, runtime) = (streams.bucket(bucket), context.runtime.clone());
                Box::new(OnNats { bucket, prefix: port.to_string(), runtime, timeout })
            }
        };
        let (declared, evictor) = (caches.declared.clone(), caches.evictors.lock().entry(name).or_default().clone());
        let limits = Box::new(move || declared.read().limits.get(&port).copied().unwrap_or_default());
        Ok(Arc::new(Arc::new(Cache { store, limits, evictor })))
    }
}
