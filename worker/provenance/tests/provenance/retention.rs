use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use weir_flow::event::Recorder;
use weir_provenance::{Retention, Store};

use crate::model::{Model, everything, files, numbers, small};

fn on_disk(folder: &Path) -> u64 {
    let all = [files(folder, "events"), files(folder, "index")].concat();
    all.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum()
}

fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn the_newest_events_are_kept_within_a_size_that_can_change() {
    let folder = tempfile::tempdir().unwrap();
    let (store, mut model) = (Store::open(folder.path(), small()).unwrap(), Model::new(6));
    for (max_size, group_size, limit) in [(200_000, None, 200_000), (900_000, Some(160_000), 80_000)] {
        store.set_retention(Retention { max_size, group_size, ..small() });
        for _ in 0..1500 {
            assert!(store.disk_use() <= limit);
            model.session(&store);
        }
        let found = everything(&store.history("g"));
        assert_eq!((on_disk(folder.path()), store.lost_events()), (store.disk_use(), 0));
        assert!(store.disk_use() > limit * 3 / 4 && found.events.len() < 6000);
        assert!(numbers(&found.events).into_iter().eq((0..model.events.len()).rev().take(found.events.len())));
    }
    store.set_retention(Retention { max_size: 0, ..small() });
    model.session(&store);
    store.flush().unwrap();
    assert_eq!(on_disk(folder.path()), 0);
}

#[test]
fn events_are_written_and_expire_while_the_flow_is_idle() {
    let folder = tempfile::tempdir().unwrap();
    let (store, mut model) = (Store::open(folder.path(), small()).unwrap(), Model::new(7));
    model.session(&store);
    wait_until(|| on_disk(folder.path()) > 0);
    store.set_retention(Retention { max_age: Duration::from_millis(1500), ..small() });
    wait_until(|| on_disk(folder.path()) == 0);
    assert_eq!(everything(&store.history("g")).events, []);
}

#[test]
fn what_expired_while_the_worker_was_down_goes_at_start_up() {
    let (folder, mut model) = (tempfile::tempdir().unwrap(), Model::new(8));
    model.session(&Store::open(folder.path(), small()).unwrap());
    let old = model.events.len();
    model.session(&Store::open(folder.path(), small()).unwrap());
    let file = std::fs::File::open(&files(folder.path(), "events")[0]).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_hours(25)).unwrap();

    let found = everything(&Store::open(folder.path(), small()).unwrap().history("g"));
    assert_eq!(numbers(&found.events), Vec::from_iter((old..model.events.len()).rev()));
}
