//! A FlowFile that kills its worker is set aside, and kills from outside set nothing aside. Each life of the worker
//! is this test program, run again.

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};

use signal_hook::consts::SIGKILL;

use crate::harness::{Flow, number};

/// Lives in a child process if asked to, and tells whether it did.
fn live_if_child() -> bool {
    let (Ok(folder), Ok(death)) = (std::env::var("POISON_FOLDER"), std::env::var("POISON_DEATH")) else { return false };
    let mut flow = Flow::in_folder(Path::new(&folder));
    flow.source("source", 100, 100);
    let engine = std::sync::Arc::new(std::sync::OnceLock::<weir_engine::Engine>::new());
    let handle = engine.clone();
    flow.each("victim", move |flowfile| {
        // As after a source that waits for its acknowledgement.
        tokio::runtime::Builder::new_current_thread().build()?.block_on(handle.wait().sync())?;
        match (number(flowfile), death.as_str()) {
            (40, "abort") => std::process::abort(),
            (40, "kill") => signal_hook::low_level::raise(SIGKILL)?,
            _ => {}
        }
        Ok("success")
    });
    let output = std::fs::File::options().append(true).create(true).open(flow.folder.join("output")).unwrap();
    flow.each("sink", move |flowfile| {
        Ok(((&output).write_all(format!("{}\n", number(flowfile)).as_bytes())?, "success").1)
    });
    flow.chain(&["source", "victim", "sink"]);
    _ = engine.set(flow.start(true).clone());
    let stuck = flow.run().err().map(|stuck| stuck.0.join("")).unwrap_or_default();
    std::fs::write(flow.folder.join("stuck"), stuck).unwrap();
    flow.stop();
    true
}

/// Whether it survived.
fn life(test: &str, folder: &Path, death: &str) -> bool {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", test]).env("POISON_FOLDER", folder).env("POISON_DEATH", death).stdout(Stdio::null());
    let status = child.current_dir(folder).status().unwrap();
    assert!(status.success() || status.signal().is_some());
    status.success()
}

fn outcome(folder: &Path) -> (Vec<u64>, String) {
    let read = |name| std::fs::read_to_string(folder.join(name)).unwrap();
    let output = read("output");
    let missing = (0..100).filter(|number| !output.lines().any(|line| line == number.to_string()));
    (missing.collect(), read("stuck"))
}

#[test]
fn three_aborts_set_the_flowfile_aside() {
    if live_if_child() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let crashes =
        (0..9).take_while(|_| !life("poison::three_aborts_set_the_flowfile_aside", folder.path(), "abort")).count();
    let (missing, stuck) = outcome(folder.path());
    assert_eq!((crashes, missing), (3, vec![40]));
    assert!(stuck.contains("'source->victim (set aside)' holds 1 FlowFiles"), "{stuck}");
}

#[test]
fn kills_from_outside_take_many_more() {
    if live_if_child() {
        return;
    }
    let life =
        |folder: &tempfile::TempDir, death| life("poison::kills_from_outside_take_many_more", folder.path(), death);
    let folder = tempfile::tempdir().unwrap();
    assert!((0..5).all(|_| !life(&folder, "kill")) && life(&folder, "none"));
    assert_eq!(outcome(folder.path()), (vec![], String::new()));

    let folder = tempfile::tempdir().unwrap();
    assert_eq!((0..12).take_while(|_| !life(&folder, "kill")).count(), 8);
    assert_eq!(outcome(folder.path()).0, [40]);
}
