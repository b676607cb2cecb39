use crate::{messages, runner, texts};

#[test]
fn attributes_are_logged_in_nifis_layout() {
    let properties = [
        ("Attributes to Log", "a, b, c, d"),
        ("Attributes to Log Regular Expression", "[a-ce]"),
        ("Attributes to Ignore", "b"),
        ("Attributes to Ignore Regular Expression", "c"),
        ("Log FlowFile Properties", "false"),
        ("Log Prefix", "order ${a}"),
        ("Log Payload", "true"),
        ("Character Set", "ISO-8859-1"),
    ];
    let mut runner = runner("LogAttribute", &properties);
    runner.enqueue(&[("a", "1"), ("b", "2"), ("c", "3"), ("d", "4"), ("e", "5")], b"gr\xfcn");
    runner.run();
    let rule = format!("{}order 1{}", "-".repeat(21), "-".repeat(22));
    let expected = format!("\n{rule}\nFlowFile Attribute Map Content\nKey: 'a'\n\tValue: '1'\n{rule}\ngrün\n");
    assert!(messages(&mut runner).ends_with(&expected), "{}", messages(&mut runner));
}

#[test]
fn attributes_are_logged_on_one_line() {
    let mut runner = runner("LogAttribute", &[("Output Format", "Single Line"), ("Attributes to Log", "a")]);
    runner.enqueue(&[("a", "1")], "abc");
    runner.run();
    let message = messages(&mut runner);
    assert!(
        message.contains("FlowFile Properties: {a=1, entryDate=") && message.contains(", fileSize=3, "),
        "{message}"
    );
}

#[test]
fn a_message_follows_its_prefix() {
    let mut runner = runner("LogMessage", &[("Log Prefix", "shop: "), ("Log Message", "order ${id}")]);
    runner.enqueue(&[("id", "7")], "");
    runner.run();
    assert_eq!(messages(&mut runner), "shop: order 7\n");
}

#[test]
fn each_counter_adds_up() {
    let mut runner = runner("UpdateCounter", &[("Counter Name", "${item}"), ("Delta", "${n}")]);
    [("pen", "2"), ("ink", "1"), ("pen", "-5")]
        .into_iter()
        .for_each(|(item, n)| runner.enqueue(&[("item", item), ("n", n)], ""));
    runner.run();
    assert_eq!(runner.counters(), [("ink".into(), 1), ("pen".into(), -3)].into());
}

#[test]
fn inactivity_is_reported_once_and_its_end_after_a_restart() {
    let properties = [
        ("Threshold Duration", "20 millis"),
        ("Inactivity Message", "quiet: ${inactivityDurationMillis:ge(20)}"),
        ("Activity Restored Message", "back with ${id}"),
        ("Reset State on Restart", "false"),
        ("Copy Attributes", "true"),
    ];
    let mut runner = runner("MonitorActivity", &properties);
    runner.run_until(|runner| !runner.output("inactive").is_empty());
    runner.restart();
    runner.trigger().unwrap();
    runner.enqueue(&[("id", "7")], "");
    runner.trigger().unwrap();
    assert_eq!(texts(&mut runner, "inactive"), ["quiet: true"]);
    assert_eq!(texts(&mut runner, "activity.restored"), ["back with 7"]);
}

#[test]
fn inactivity_is_repeated_but_only_after_a_first_flowfile() {
    let properties =
        [("Threshold Duration", "1 millis"), ("Continually Send Messages", "true"), ("Wait for Activity", "true")];
    let mut runner = runner("MonitorActivity", &properties);
    let threshold_has_passed = weir_flow::now_millis() + 30;
    runner.run_until(|_| weir_flow::now_millis() > threshold_has_passed);
    assert_eq!(runner.output("inactive"), []);
    runner.enqueue(&[], "");
    runner.run_until(|runner| runner.output("inactive").len() >= 2);
    assert!(texts(&mut runner, "inactive")[1].ends_with("inactive for 0 minutes"));
}
