//! What the node at either end of a link is made from.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use weir_flow::Waker;
use weir_streams::Link;

use crate::replica::Replica;
use crate::transport::{Depot, Pipe, Transport};
use crate::trouble::Trouble;

pub struct End {
    /// The node's name in the plan.
    pub node: String,
    pub link: Link,
    pub transport: Arc<dyn Transport>,
    /// Absent inside one process.
    pub depot: Option<Depot>,
    /// For a receiver: its port is running.
    pub open: bool,
    pub echo: Arc<Echo>,
    pub replica: Arc<Replica>,
    pub trouble: Trouble,
}

/// What the two ends of a link share when they are in one process, by stream.
#[derive(Default)]
pub struct Meetings(Mutex<HashMap<String, Meeting>>);

type Meeting = (Arc<Pipe>, Arc<Echo>);

impl Meetings {
    pub fn at(&self, link: &Link) -> Meeting {
        let new = || (Arc::new(Pipe::new(&link.name)), Arc::default());
        self.0.lock().entry(link.stream.clone()).or_insert_with(new).clone()
    }
}

/// Whether a link was last seen silent. When both ends are in one process, the sender rings this before it lets go of
/// its FlowFiles, or the flow would look exhausted while they are in the stream.
#[derive(Default)]
pub struct Echo(Mutex<Heard>);

#[derive(Default)]
struct Heard {
    rings: u64,
    silent: bool,
    receiver: Option<Waker>,
}

impl Echo {
    pub fn listen(&self, receiver: Waker) {
        self.0.lock().receiver = Some(receiver);
    }

    pub fn ring(&self) {
        self.0.lock().rings += 1;
        self.note_silence(None);
    }

    pub fn rings(&self) -> u64 {
        self.0.lock().rings
    }

    /// Silence counts only if nothing has rung since `rings` was read.
    pub fn note_silence(&self, rings: Option<u64>) {
        let mut heard = self.0.lock();
        let silent = rings == Some(heard.rings);
        let changed = std::mem::replace(&mut heard.silent, silent) != silent;
        let receiver = heard.receiver.clone().filter(|_| changed);
        drop(heard);
        receiver.iter().for_each(Waker::wake);
    }

    pub fn is_silent(&self) -> bool {
        self.0.lock().silent
    }
}
