use crate::{runner, texts};

#[test]
fn a_large_split_goes_on_after_a_restart_without_loss_or_repeats() {
    let lines: Vec<_> = (1..=3500).map(|number| format!("line {number}")).collect();
    for restart_after in [1, 2] {
        let mut runner = runner("SplitText", &[("Line Split Count", "1")]);
        runner.enqueue(&[], lines.join("\r\n"));
        runner.enqueue(&[], "last");
        for _ in 0..restart_after {
            runner.trigger().unwrap();
        }
        assert_eq!((runner.output("splits").len(), runner.output("original").len()), (1024 * restart_after, 0));
        runner.restart();
        runner.run();

        let (splits, originals) = (runner.output("splits"), runner.output("original"));
        assert_eq!((splits.len(), originals.len(), splits[3500].text()), (3501, 2, "last"));
        for (split, line) in splits.iter().zip(&lines) {
            assert_eq!((split.text(), split.attribute("fragment.index")), (&**line, line.strip_prefix("line ")));
            assert_eq!(split.attribute("fragment.count"), Some("3500"));
            assert_eq!(split.attribute("fragment.identifier"), originals[0].attribute("fragment.identifier"));
        }
        assert!(runner.state().is_empty());
    }
}

#[test]
fn counts_around_the_size_of_a_batch_come_out_whole() {
    let mut runner = runner("DuplicateFlowFile", &[("Number of Copies", "${n}")]);
    let counts = [1023, 1024, 1025, 0, 2048];
    counts.iter().for_each(|count| runner.enqueue(&[("n", &count.to_string())], "a"));
    runner.run();
    let indices: Vec<_> =
        runner.output("success").iter().map(|it| it.attributes["copy.index"].parse().unwrap()).collect();
    assert!(counts.into_iter().flat_map(|count: u32| (1..=count).chain([0])).eq(indices.into_iter().map(|it: u32| it)));
    assert!(runner.state().is_empty() && runner.queued() == 0);
}

#[test]
fn separators_are_found_across_the_chunks_of_large_content() {
    let mut random = fastrand::Rng::with_seed(4);
    // Separators come to lie across every multiple of 64 KiB.
    let mut parts = vec!["x".repeat(65_535)];
    parts.extend((0..5).map(|_| (0..65_534).map(|_| random.alphanumeric()).collect::<String>()));
    let by_sequence = [("Byte Sequence", "0d0a")];
    for (name, properties) in [("SplitContent", &by_sequence), ("SplitText", &[("Line Split Count", "1")])] {
        let mut runner = runner(name, properties);
        runner.enqueue(&[], parts.join("\r\n"));
        runner.run();
        assert!(texts(&mut runner, "splits") == parts, "{name}");
    }
}
