//! What the recorded cases cannot show: limits, large content, and the differences from NiFi.

use weir_engine::testing::TestRunner;
use weir_flow::Declaration;

use super::{
    convert_character_set, count_text, extract_grok, extract_text, replace_text, route_on_content, route_text,
};
use crate::json::{evaluate_json_path, split_json};

const ENDLESS: &str = r"(a|aa)+(?=b)\1";

/// Runs a processor in a group with little memory.
fn run(declaration: &'static Declaration, properties: &[(&str, &str)], contents: &[&str]) -> TestRunner {
    let mut runner = TestRunner::new(declaration, properties).unwrap();
    runner.options().resources.cpus = 1;
    runner.options().resources.memory = 8 << 20;
    contents.iter().for_each(|content| runner.enqueue(&[("loop", "${loop}")], content));
    runner.run();
    runner
}

fn texts(runner: &mut TestRunner, relationship: &str) -> Vec<String> {
    runner.output(relationship).iter().map(|outcome| outcome.text().to_owned()).collect()
}

#[track_caller]
fn assert_reported(runner: &mut TestRunner, cause: &str) {
    let bulletins = runner.bulletins();
    assert!(bulletins.iter().any(|bulletin| bulletin.message.contains(cause)), "{bulletins:?}");
}

#[test]
fn endless_backtracking_fails_that_flowfile_alone() {
    let mut runner = run(&replace_text::DECLARATION, &[("Search Value", ENDLESS)], &[&"a".repeat(64), "fine"]);
    assert_eq!(
        (texts(&mut runner, "failure"), texts(&mut runner, "success")),
        (vec!["a".repeat(64)], vec!["fine".into()])
    );
    assert_reported(&mut runner, "backtracks too much");
}

#[test]
fn replacements_that_nifi_retries_without_end_are_failures() {
    for (properties, cause) in [
        (&[("Search Value", "p")][..], "refers to a group"),
        (&[("Replacement Strategy", "Substitute Variables")], "in a circle"),
    ] {
        let mut runner = run(&replace_text::DECLARATION, properties, &["${loop}"]);
        assert_eq!(texts(&mut runner, "failure"), ["${loop}"]);
        assert_reported(&mut runner, cause);
    }
}

#[test]
fn a_line_beyond_the_buffer_fails() {
    let content = format!("short\n{}", "x".repeat(20_000));
    let mut runner = run(&replace_text::DECLARATION, &[("Maximum Buffer Size", "16 KB")], &[&content]);
    assert_eq!(texts(&mut runner, "failure"), [content]);
    assert_reported(&mut runner, "line 2 is larger than the Maximum Buffer Size");
}

#[test]
fn content_larger_than_memory_is_streamed() {
    // An odd length puts every kind of boundary inside a character and inside a CRLF.
    let line = format!("é{}\r\n", "x".repeat(1019));
    let content = line.repeat(5000);
    let properties = [("Replacement Strategy", "Append"), ("Replacement Value", ";")];
    assert!(
        texts(&mut run(&replace_text::DECLARATION, &properties, &[&content]), "success")
            == [content.replace('\r', ";\r")]
    );
    let properties = [("Matching Strategy", "Starts With"), ("found", "é")];
    assert!(texts(&mut run(&route_text::DECLARATION, &properties, &[&content]), "found") == [content.as_str()]);
    let properties = [("Input Character Set", "UTF-8"), ("Output Character Set", "US-ASCII")];
    assert!(
        texts(&mut run(&convert_character_set::DECLARATION, &properties, &[&content]), "success")
            == [content.replace('é', "?")]
    );
    let mut runner = run(&count_text::DECLARATION, &[], &[&content, "one more"]);
    assert_eq!(runner.output("success")[0].attribute("text.line.count"), Some("5000"));
    assert_eq!(runner.counters()["Lines Counted"], 5001);
}

#[test]
fn too_many_groups_stay_queued() {
    let content: String = (0..5000).map(|number| format!("{number}\n")).collect();
    let properties = [("Matching Strategy", "Contains"), ("found", "1"), ("Grouping Regular Expression", "(.*)")];
    let mut runner = run(&route_text::DECLARATION, &properties, &[&content, "1"]);
    assert_eq!((runner.queued(), texts(&mut runner, "found")), (1, vec!["1".into()]));
    assert_reported(&mut runner, "this group's memory");
}

#[test]
fn a_byte_order_mark_changes_no_result() {
    let marked = ["\u{feff}id 7"];
    assert_eq!(run(&extract_text::DECLARATION, &[("a", "^(id)")], &marked).output("matched").len(), 1);
    assert_eq!(run(&extract_grok::DECLARATION, &[("Grok Expression", "^%{WORD}")], &marked).output("matched").len(), 1);
    assert_eq!(run(&route_on_content::DECLARATION, &[("found", "id.*")], &marked).output("found").len(), 1);
    let properties = [("Matching Strategy", "Starts With"), ("found", "id")];
    assert_eq!(texts(&mut run(&route_text::DECLARATION, &properties, &marked), "found"), marked);
    let properties = [("Input Character Set", "UTF-8"), ("Output Character Set", "ISO-8859-1")];
    assert_eq!(texts(&mut run(&convert_character_set::DECLARATION, &properties, &marked), "success"), ["id 7"]);
    let mut runner = run(&evaluate_json_path::DECLARATION, &[("a", "$.id")], &["\u{feff}{\"id\": 7}"]);
    assert_eq!(texts(&mut runner, "matched"), ["7"]);
}

#[test]
fn grok_patterns_come_from_a_file_but_not_a_url() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "\u{feff}SKU [A-Z]+-\\d+\r\n").unwrap();
    let properties = |patterns| [("Grok Expression", "%{SKU:sku}"), ("Grok Patterns", patterns)];
    let mut runner = run(&extract_grok::DECLARATION, &properties(file.path().to_str().unwrap()), &["one AB-12"]);
    assert_eq!(runner.output("matched")[0].attribute("grok.sku"), Some("AB-12"));
    let refusal =
        TestRunner::new(&extract_grok::DECLARATION, &properties("https://example.org/patterns")).err().unwrap();
    assert!(refusal.contains("not supported: a URL"), "{refusal}");
}

#[test]
fn json_that_cannot_be_handled_fails_with_its_cause() {
    let (large, deep) = (
        format!("[{}1]", "1,".repeat(300_000)),
        format!("{}\"{}\"{}", "[".repeat(50), "x".repeat(60_000), "]".repeat(50)),
    );
    for (path, content, cause) in [
        ("$", "[1]\n[2]", "expected nothing after the first value"),
        ("$", large.as_str(), "in memory at once"),
        ("$..*", deep.as_str(), "does not fit in this group's memory"),
        ("$.sum()", "[]", "there are no numbers"),
    ] {
        let mut runner = run(&split_json::DECLARATION, &[("JsonPath Expression", path)], &[content]);
        assert!(texts(&mut runner, "failure") == [content] && runner.output("split").is_empty());
        assert_reported(&mut runner, cause);
    }
}
