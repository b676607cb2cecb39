//! A source of numbered FlowFiles and a sink that lists them, both exact across a crash.

use std::fs::File;
use std::io::{BufRead, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use weir_flow::plan::{Connection, Node, NodeKind, PASS, Plan};
use weir_flow::{Context, Declaration, Input, Processor, Relationship, Result, Session, Settings};

pub const KEYS: u64 = 50;

/// What the two processors find among their extensions.
#[derive(Clone, Default)]
pub struct Script {
    pub first: u64,
    /// How many the source may have made.
    pub count: Arc<AtomicU64>,
    pub size: u64,
    /// Of one more attribute.
    pub attribute_size: usize,
    pub list: PathBuf,
}

/// Content that depends on the number and on the place, so that no piece can stand in for another.
fn block(number: u64, index: u64) -> [u8; 4096] {
    let mut block = [number as u8; 4096];
    block[..8].copy_from_slice(&(number ^ index << 32).to_le_bytes());
    block
}

fn counter(session: &Session) -> u64 {
    session.state("count").map_or(0, |bytes| u64::from_le_bytes(bytes[..].try_into().unwrap()))
}

#[derive(Default)]
struct Numbers(Script);

impl Processor for Numbers {
    fn start(&mut self, context: &Context) -> Result<()> {
        self.0 = context.extensions.get::<Script>().unwrap().clone();
        Ok(())
    }

    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        let (Script { first, count, size, attribute_size, .. }, made) = (&self.0, counter(session));
        let until = count.load(Relaxed).min(made + if *size > 4096 { 1 } else { 100 });
        for number in first + made..first + until {
            let (mut flowfile, mut writer) = (session.create(), session.writer());
            for offset in (0..*size).step_by(4096) {
                writer.write_all(&block(number, offset)[..(size - offset).min(4096) as usize])?;
            }
            session.set_content(&mut flowfile, writer.finish()?);
            flowfile.put("number", number.to_string());
            flowfile.put("key", (number % KEYS).to_string());
            flowfile.put("wide", "w".repeat(*attribute_size));
            session.transfer(flowfile, PASS);
        }
        if until > made {
            session.set_state("count", until.to_le_bytes());
        }
        session.wake_after(Duration::from_millis(20));
        Ok(())
    }
}

/// Writes each number with the time. The file's length is committed with the FlowFiles, which undoes a crashed batch.
#[derive(Default)]
struct List(Script);

impl Processor for List {
    fn start(&mut self, context: &Context) -> Result<()> {
        self.0 = context.extensions.get::<Script>().unwrap().clone();
        Ok(())
    }

    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        let (mut rows, length) = (Vec::new(), counter(session));
        for flowfile in session.batch()? {
            let number: u64 = flowfile.attribute("number").unwrap().parse().unwrap();
            let (mut reader, mut is_whole) = (session.reader(&flowfile)?, flowfile.size() == self.0.size);
            for offset in (0..flowfile.size()).step_by(4096) {
                let mut found = vec![0; (flowfile.size() - offset).min(4096) as usize];
                std::io::Read::read_exact(&mut reader, &mut found)?;
                is_whole &= found == block(number, offset)[..found.len()];
            }
            is_whole &= reader.fill_buf()?.is_empty() && flowfile.attributes.to_map().len() == 5;
            is_whole &= flowfile.attribute("wide").unwrap().len() == self.0.attribute_size;
            let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_nanos() as u64;
            rows.extend([if is_whole { number } else { u64::MAX }, time].map(u64::to_le_bytes).as_flattened());
            session.remove(flowfile);
        }
        let file = File::options().write(true).create(true).truncate(false).open(&self.0.list)?;
        file.write_all_at(&rows, length)?;
        file.set_len(length + rows.len() as u64)?;
        if !rows.is_empty() {
            session.set_state("count", (length + rows.len() as u64).to_le_bytes());
        }
        Ok(())
    }
}

/// The numbers that these lists have, in the order of their times. Damaged content shows as `u64::MAX`.
pub fn listed(lists: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<u64> {
    let bytes: Vec<u8> = lists.into_iter().flat_map(|list| std::fs::read(list).unwrap_or_default()).collect();
    let words: Vec<u64> = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
    let mut rows = words.as_chunks::<2>().0.to_vec();
    rows.sort_by_key(|[_, time]| *time);
    rows.into_iter().map(|[number, _]| number).collect()
}

#[track_caller]
pub fn assert_each_once(mut numbers: Vec<u64>, count: u64) {
    numbers.sort_unstable();
    let wrong = numbers.iter().zip(0..).find(|(number, expected)| *number != expected);
    assert_eq!((numbers.len() as u64, wrong), (count, None), "(how many, the first that is out of place)");
}

static NUMBERS: Declaration = Declaration {
    relationships: &[Relationship::new(PASS, "")],
    input: Input::Forbidden,
    ..Declaration::processor("Numbers", "", |_| Ok(Box::<Numbers>::default()))
};
static LIST: Declaration = Declaration::processor("List", "", |_| Ok(Box::<List>::default()));

/// Nodes in a row, each known by its name: `numbers`, `out`, `in`, `list`, or any other for a funnel.
pub fn row(group: &str, names: &[&str]) -> Plan {
    let node = |name: &&str| {
        let kind = match *name {
            "numbers" => NodeKind::Processor(&NUMBERS, Settings::default()),
            "list" => NodeKind::Processor(&LIST, Settings::default()),
            "out" => NodeKind::OutputPort,
            "in" => NodeKind::InputPort,
            _ => NodeKind::Funnel,
        };
        Node::new(*name, kind)
    };
    let connection = |ends: &[&str]| Connection { max_count: 1000, ..Connection::new(ends[0], &[PASS], ends[1]) };
    let (nodes, connections) = (names.iter().map(node).collect(), names.windows(2).map(connection).collect());
    Plan { name: group.to_owned(), nodes, connections, ..Plan::default() }
}
