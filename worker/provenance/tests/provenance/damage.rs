use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use weir_flow::event::Recorder;
use weir_provenance::{Findings, History, Retention, Store};

use crate::model::{Model, everything, files, numbers, small};

fn written(folder: &Path, sessions: usize) -> (Model, Store) {
    let (store, mut model) = (Store::open(folder, small()).unwrap(), Model::new(5));
    (0..sessions).for_each(|_| model.session(&store));
    store.flush().unwrap();
    (model, store)
}

fn read(folder: &Path) -> Findings {
    everything(&History::in_folder("g", folder).unwrap())
}

#[test]
fn a_flipped_bit_is_reported_and_costs_no_more_than_the_rest_of_its_block() {
    let folder = tempfile::tempdir().unwrap();
    let (mut model, _) = written(folder.path(), 200);
    let whole = read(folder.path()).events;
    let block = |event: &weir_provenance::Summary| event.id.to_string().rsplit_once('-').unwrap().0.to_owned();
    for round in 0..120 {
        let extension = if round % 4 == 0 { "index" } else { "events" };
        let path = model.random.choice(files(folder.path(), extension)).unwrap();
        let sound = fs::read(&path).unwrap();
        let mut flipped = sound.clone();
        flipped[if round < 40 { round / 2 } else { model.random.usize(..sound.len()) }] ^= 1 << model.random.u8(..8);
        fs::write(&path, flipped).unwrap();
        let found = read(folder.path());
        fs::write(&path, sound).unwrap();

        let (kept, lost): (Vec<_>, Vec<_>) = whole
            .iter()
            .cloned()
            .partition(|event| found.events.binary_search_by(|other| event.id.cmp(&other.id)).is_ok());
        assert_eq!(found.events, kept);
        assert_eq!((lost.is_empty(), found.problems.len()), (extension == "index", usize::from(extension == "events")));
        assert!(lost.iter().all(|event| block(event) == block(&lost[0])));
    }
}

#[test]
fn after_a_crash_all_that_was_flushed_is_there_and_a_torn_tail_costs_only_itself() {
    let (folder, crashed) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (mut model, store) = written(folder.path(), 90);
    // With large blocks, the next session is one frame.
    store.set_retention(Retention::default());
    let flushed = model.events.len();
    model.session(&store);
    store.flush().unwrap();
    for entry in fs::read_dir(folder.path()).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), crashed.path().join(entry.file_name())).unwrap();
    }
    assert_eq!(read(crashed.path()).events.len(), model.events.len());

    let last = fs::File::options().write(true).open(files(crashed.path(), "events").pop().unwrap()).unwrap();
    last.set_len(last.metadata().unwrap().len() - 3).unwrap();
    let (store, torn) = (Store::open(crashed.path(), small()).unwrap(), model.events.len());
    model.session(&store);
    let found = everything(&store.history("g"));
    assert_eq!(numbers(&found.events), Vec::from_iter((0..flushed).chain(torn..model.events.len()).rev()));
    assert!(matches!(&found.problems[..], [problem] if problem.ends_with("damaged or were cut short")));
}

#[test]
fn a_block_of_another_version_is_named_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    drop(written(folder.path(), 1));
    let path = files(folder.path(), "events").remove(0);
    let mut bytes = fs::read(&path).unwrap();
    bytes[7] = 2;
    fs::write(&path, bytes).unwrap();
    assert!(read(folder.path()).problems[0].contains("in format 2"));
}

#[test]
fn two_workers_cannot_open_one_repository() {
    let folder = tempfile::tempdir().unwrap();
    let first = Store::open(folder.path(), small()).unwrap();
    assert_eq!(Store::open(folder.path(), small()).err().map(|error| error.kind()), Some(ErrorKind::ResourceBusy));
    let volume = first.volume();
    drop(first);
    assert_eq!(Store::open(folder.path(), small()).unwrap().volume(), volume);
}
