use weir_engine::testing::{Outcome, TestRunner};

fn runner(name: &str, properties: &[(&str, &str)]) -> TestRunner {
    let declaration = weir_packaging::all().iter().find(|declaration| declaration.name == name).unwrap();
    TestRunner::new(declaration, properties).unwrap()
}

fn texts(outcomes: &[Outcome]) -> Vec<&str> {
    outcomes.iter().map(Outcome::text).collect()
}

#[test]
fn every_processor_does_what_nifi_does() {
    weir_conformance::check(weir_packaging::all());
}

#[test]
fn what_is_merged_unpacks_to_the_same_files() {
    let large = "order\n".repeat(400_000);
    let long = "n".repeat(150);
    let files = [("./", "a.txt", "one"), ("/sub/../deep", &long, &large), ("./", "é", "")];
    for format in ["TAR", "ZIP", "FlowFile Stream, v3", "FlowFile Stream, v2", "FlowFile Tar, v1"] {
        let mut merge = runner("MergeContent", &[("Merge Format", format), ("Keep Path", "true")]);
        for (path, name, content) in files {
            let more = [("tar.permissions", "750"), ("file.lastModifiedTime", "2024-05-31T18:30:00+0000")];
            merge.enqueue(&[("path", path), ("filename", name), more[0], more[1]], content);
        }
        merge.run();
        let merged = merge.output("merged").remove(0);
        let mut unpack = runner("UnpackContent", &[]);
        unpack.enqueue(&[("mime.type", &merged.attributes["mime.type"])], &merged.content);
        unpack.run();
        let found = unpack.output("success");
        assert!(texts(&found) == ["one", &large, ""], "{format}: {:?}", unpack.bulletins());
        assert!(found.iter().map(|it| &it.attributes["filename"]).eq(files.map(|file| file.1)), "{format}");
        let path = match format {
            "TAR" => "sub/deep/",
            "ZIP" => "sub/deep",
            _ => "/sub/../deep",
        };
        assert_eq!(found[1].attribute("path"), Some(path));
        if format == "TAR" {
            assert_eq!(found[0].attribute("file.permissions"), Some("rwxr-x---"));
            assert_eq!(
                found[0].attributes["file.lastModifiedTime"].parse::<jiff::Timestamp>().unwrap().as_second(),
                1_717_180_200
            );
        }
    }
}

#[test]
fn avro_blocks_follow_the_first_header_and_end_in_its_marker() {
    let header =
        |marker: &str| format!("Obj\x01\x04\x14avro.codec\x08null\x16avro.schema\x0a\"int\"\0{}", marker.repeat(16));
    let block = |value: &str, marker: &str| format!("\x02\x02{value}{}", marker.repeat(16));
    let mut merge = runner("MergeContent", &[("Merge Format", "Avro")]);
    merge.enqueue(&[], header("s") + &block("\x02", "s"));
    merge.enqueue(&[], header("t") + &block("\x04", "t") + &block("\x06", "t"));
    merge.run();
    let expected = header("s") + &block("\x02", "s") + &block("\x04", "s") + &block("\x06", "s");
    assert_eq!(texts(&merge.output("merged")), [expected]);

    merge.enqueue(&[], header("s") + &block("\x02", "x"));
    merge.run();
    assert_eq!(merge.output("failure").len(), 1);
}

#[test]
fn bins_fill_across_batches_and_restarts() {
    let entries = [("Minimum Number of Entries", "1000"), ("Maximum Number of Entries", "1000")];
    let delimiters = [("Delimiter Strategy", "Text"), ("Demarcator", ",")];
    let mut merge =
        runner("MergeContent", &[&entries[..], &delimiters, &[("Correlation Attribute Name", "k")]].concat());
    (0..2500).for_each(|n| merge.enqueue(&[("k", &(n % 2).to_string())], n.to_string()));
    merge.trigger().unwrap();
    merge.restart();
    merge.run();
    let expected = [0, 1].map(|first| Vec::from_iter((first..2000).step_by(2).map(|n| n.to_string())).join(","));
    let merged = merge.output("merged");
    assert_eq!(texts(&merged), expected);
    assert_eq!(merge.output("original")[0].attribute("merge.uuid"), merged[0].attribute("uuid"));
    assert_eq!(merge.queued(), 500);
}

#[test]
fn a_bin_closes_by_itself_at_its_age_or_when_it_has_enough() {
    let by_age = [("Minimum Number of Entries", "9"), ("Max Bin Age", "50 millis")];
    for (properties, reason) in [(&by_age[..], "TIMEOUT"), (&[], "MIN_THRESHOLDS_REACHED")] {
        let mut merge = runner("MergeContent", properties);
        merge.enqueue(&[], "a");
        merge.run_until(|merge| merge.queued() == 0);
        assert_eq!(merge.output("merged")[0].attribute("merge.reason"), Some(reason));
    }
}

#[test]
fn delimiters_and_custom_types_come_from_files() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).to_str().unwrap().to_owned()
    };
    let mut merge =
        runner("MergeContent", &[("Delimiter Strategy", "Filename"), ("Demarcator", &file("between", "+"))]);
    ["a", "b"].into_iter().for_each(|text| merge.enqueue(&[], text));
    merge.run();
    assert_eq!(texts(&merge.output("merged")), ["a+b"]);

    let types = file(
        "types.xml",
        r#"<mime-info><mime-type type="a/b"><magic><match value="AB"/></magic></mime-type></mime-info>"#,
    );
    let mut identify =
        runner("IdentifyMimeType", &[("Config Strategy", "Merge"), ("Custom MIME Configuration", &types)]);
    identify.enqueue(&[], "ABC");
    identify.run();
    assert_eq!(identify.output("success")[0].attribute("mime.type"), Some("a/b"));
}

#[test]
fn a_large_archive_with_one_damaged_entry_gives_no_children() {
    let mut merge = runner("MergeContent", &[("Merge Format", "ZIP"), ("Maximum Number of Entries", "1100")]);
    (0..1100).for_each(|n| merge.enqueue(&[("filename", &format!("entry{n}"))], "order"));
    merge.run();
    let whole = merge.output("merged").remove(0).content;
    let mut damaged = whole.clone();
    damaged[whole.windows(9).position(|name| name == b"entry1099").unwrap() + 11] ^= 1;
    let mut unpack = runner("UnpackContent", &[("Packaging Format", "zip")]);
    unpack.enqueue(&[], damaged);
    unpack.enqueue(&[], whole);
    unpack.run();
    assert_eq!(["failure", "original", "success"].map(|name| unpack.output(name).len()), [1, 1, 1100]);
}
