//! Flows whose processors are closures.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use weir_engine::testing::{MemoryRecorder, RecordedEvent, settings};
use weir_engine::{Engine, Options, Resources, Stuck, await_exhaustion};
use weir_flow::plan::{Connection, Node, NodeKind, Plan};
use weir_flow::status::QueueStatus;
use weir_flow::{
    Context, Declaration, EventKind, Extensions, FlowFile, Input, Kind, Processor, Property, Relationship, Result,
    Session, Supply,
};

type Script = Arc<dyn Fn(&mut Session) -> Result<()> + Send + Sync>;

#[derive(Clone, Default)]
struct Stage {
    scripts: Arc<Mutex<HashMap<String, Script>>>,
    starts: Log<String>,
}

pub type Log<T> = Arc<Mutex<Vec<T>>>;

pub const SERVICE: Property = Property::new("Service", Kind::Service("Any"), "");

pub static SCRIPTED: Declaration = Declaration {
    properties: &[SERVICE],
    relationships: &[Relationship::new("success", ""), Relationship::new("failure", "")],
    input: Input::Allowed,
    ..Declaration::processor("Scripted", "", |_| Ok(Box::new(Scripted(None, Supply::Polled))))
};

struct Scripted(Option<Script>, Supply);

impl Processor for Scripted {
    fn start(&mut self, context: &Context) -> Result<()> {
        let stage: &Stage = context.extensions.get().unwrap();
        stage.starts.lock().push(context.name.clone());
        if context.name == "endless" {
            self.1 = Supply::Endless;
        }
        self.0 = stage.scripts.lock().get(&context.name).cloned();
        Ok(())
    }

    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        self.0.as_ref().unwrap()(session)
    }

    fn supply(&self) -> Supply {
        self.1
    }
}

pub fn number(flowfile: &FlowFile) -> u64 {
    flowfile.attribute("n").unwrap().parse().unwrap()
}

pub fn until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "the condition never held");
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub struct Flow {
    engine: Option<Engine>,
    pub plan: Plan,
    pub folder: PathBuf,
    stage: Stage,
    recorder: Arc<MemoryRecorder>,
    runtime: tokio::runtime::Runtime,
    _temporary: Option<tempfile::TempDir>,
}

impl Flow {
    pub fn new() -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let mut flow = Self::in_folder(temporary.path());
        flow._temporary = Some(temporary);
        flow
    }

    pub fn in_folder(folder: &Path) -> Self {
        Self {
            engine: None,
            plan: Plan { name: "flow".into(), ..Plan::default() },
            folder: folder.to_owned(),
            stage: Stage::default(),
            recorder: Arc::default(),
            runtime: tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap(),
            _temporary: None,
        }
    }

    /// A processor whose unconnected relationships are auto-terminated.
    pub fn script(
        &mut self,
        name: &str,
        script: impl Fn(&mut Session) -> Result<()> + Send + Sync + 'static,
    ) -> &mut Node {
        self.stage.scripts.lock().insert(name.to_owned(), Arc::new(script));
        let node = self.add(name, NodeKind::Processor(&SCRIPTED, settings(&SCRIPTED, &[], None).unwrap()));
        node.auto_terminate.clone_from(&node.relationships);
        (node.penalty, node.yield_duration) = (Duration::from_millis(20), Duration::from_millis(20));
        node
    }

    pub fn add(&mut self, name: &str, kind: NodeKind) -> &mut Node {
        self.plan.nodes.push(Node::new(name, kind));
        self.node(name)
    }

    /// Makes the FlowFiles numbered from 0 to `count`, `batch` at a time, each once however often it restarts.
    pub fn source(&mut self, name: &str, count: u64, batch: u64) -> &mut Node {
        self.script(name, move |session| {
            let next = session.state("next").map_or(0, |bytes| str::from_utf8(&bytes).unwrap().parse().unwrap());
            for number in next..count.min(next + batch) {
                let mut flowfile = session.create();
                flowfile.put("n", number.to_string());
                session.write(&mut flowfile, b"0123456789")?;
                session.transfer(flowfile, "success");
                session.set_state("next", (number + 1).to_string());
            }
            Ok(())
        })
    }

    /// Sends each FlowFile where the closure says.
    pub fn each(
        &mut self,
        name: &str,
        choose: impl Fn(&mut FlowFile) -> Result<&'static str> + Send + Sync + 'static,
    ) -> &mut Node {
        self.script(name, move |session| {
            for mut flowfile in session.batch()? {
                let relationship = choose(&mut flowfile)?;
                session.transfer(flowfile, relationship);
            }
            Ok(())
        })
    }

    /// Notes the numbers that pass.
    pub fn sink(&mut self, name: &str) -> Log<u64> {
        let seen = Log::default();
        let log = seen.clone();
        self.each(name, move |flowfile| {
            log.lock().push(number(flowfile));
            Ok("success")
        });
        seen
    }

    pub fn node(&mut self, name: &str) -> &mut Node {
        self.plan.nodes.iter_mut().find(|node| node.name == name).unwrap()
    }

    pub fn connect(&mut self, from: &str, relationship: &str, to: &str) -> &mut Connection {
        self.plan.connections.push(Connection::new(from, &[relationship], to));
        self.plan.connections.last_mut().unwrap()
    }

    pub fn chain(&mut self, names: &[&str]) {
        names.windows(2).for_each(|pair| _ = self.connect(pair[0], "success", pair[1]));
    }

    pub fn start(&mut self, to_exhaustion: bool) -> &Engine {
        self.engine = None;
        let mut extensions = Extensions::default();
        extensions.insert(self.stage.clone());
        let options = Options {
            data_dir: self.folder.clone(),
            content_dir: None,
            runtime: self.runtime.handle().clone(),
            recorder: self.recorder.clone(),
            extensions,
            resources: Resources { cpus: 4, memory: 16 << 20 },
            to_exhaustion,
            draining: false,
            primary: true,
        };
        self.engine.insert(Engine::start(self.plan.clone(), options).unwrap())
    }

    pub fn engine(&self) -> &Engine {
        self.engine.as_ref().unwrap()
    }

    /// Puts the plan in force, starting the engine if need be, and waits until it is exhausted or stuck.
    pub fn run(&mut self) -> std::result::Result<(), Stuck> {
        match &self.engine {
            Some(engine) => engine.apply(self.plan.clone()),
            None => _ = self.start(true),
        }
        let engines = [self.engine().clone()];
        let limited = async { tokio::time::timeout(Duration::from_secs(60), await_exhaustion(&engines)).await };
        self.runtime.block_on(limited).unwrap_or_else(|_| panic!("it never ends: {:#?}", self.engine().status()))
    }

    pub fn stop(&mut self) {
        self.engine.take().unwrap().shutdown().unwrap();
    }

    pub fn queue(&self, name: &str) -> QueueStatus {
        self.engine().status().queues.into_iter().find(|queue| queue.name == name).unwrap_or_default()
    }

    pub fn events(&self, kind: EventKind) -> Vec<RecordedEvent> {
        self.recorder.events().into_iter().filter(|event| event.kind == kind).collect()
    }

    pub fn all_events(&self) -> Vec<RecordedEvent> {
        self.recorder.events()
    }

    pub fn starts(&self, name: &str) -> usize {
        self.stage.starts.lock().iter().filter(|started| *started == name).count()
    }

    pub fn has_bulletin(&self, text: &str) -> bool {
        self.engine().status().bulletins.iter().any(|bulletin| bulletin.message.contains(text))
    }
}

pub fn sorted(log: &Log<u64>) -> Vec<u64> {
    let mut all = log.lock().clone();
    all.sort_unstable();
    all
}

pub fn upto(count: u64) -> Vec<u64> {
    (0..count).collect()
}
