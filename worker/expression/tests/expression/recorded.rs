//! Replays what NiFi answered, as `tests/conformance/expressions/record-answers` wrote it down.

use std::collections::BTreeMap;
use std::process::Command;

use serde::Deserialize;
use weir_expression::java::charset::Charset;
use weir_expression::java::json::Parser;
use weir_expression::java::json_path::JsonPath;
use weir_expression::{Expression, function_names};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance/expressions");
const ZONE: &str = "America/New_York";

type Values = BTreeMap<String, String>;

#[derive(Deserialize)]
struct Recorded {
    #[serde(flatten)]
    question: Question,
    value: Option<String>,
    outcome: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Question {
    Expression {
        expression: String,
        #[serde(default)]
        with: Values,
        #[serde(default)]
        condition: bool,
    },
    Path {
        path: String,
        document: String,
    },
    Encode {
        charset: String,
        encode: String,
    },
    Decode {
        charset: String,
        decode: String,
    },
}

/// The value, or the outcome that the recorder names.
fn answer(question: &Question, shared: &Values) -> Result<String, &'static str> {
    match question {
        Question::Expression { expression, with, condition } => {
            let parsed = Expression::parse(expression).or(Err("invalid"))?;
            parsed.validate().or(Err("invalid"))?;
            if parsed.validate_boolean().is_ok() != *condition {
                return Err("judged differently as a condition");
            }
            parsed.evaluate(if with.is_empty() { shared } else { with }).map(String::from).or(Err("failed"))
        }
        Question::Path { path, document } => {
            let (path, mut parser) = (JsonPath::new(path).or(Err("invalid"))?, Parser::default());
            let found = path.read(parser.parse(&shared[document]).unwrap()).or(Err("failed"))?.ok_or("not found")?;
            Ok(found.into_text().unwrap_or("null".into()).into())
        }
        Question::Encode { charset, encode } => {
            Ok(hex::encode(Charset::for_name(charset).or(Err("invalid"))?.encode(encode)))
        }
        Question::Decode { charset, decode } => {
            Ok(Charset::for_name(charset).unwrap().decode(&hex::decode(decode).unwrap()).into())
        }
    }
}

fn read(name: &str) -> String {
    std::fs::read_to_string(format!("{FOLDER}/{name}")).unwrap()
}

/// `differences.txt` lists, one a line, a text that marks the questions which Weir answers differently on purpose.
fn replay(name: &str, least: usize) {
    let (text, differences) = (read(name), read("differences.txt"));
    let marks: Vec<_> = differences.lines().filter(|line| !line.is_empty() && !line.starts_with("# ")).collect();
    let mut lines = text.lines();
    let shared: Values = serde_json::from_str(lines.next().unwrap()).unwrap();
    let (mut agreed, mut disagreements) = (0, Vec::new());
    for line in lines {
        let recorded: Recorded = serde_json::from_str(line).unwrap();
        let found = answer(&recorded.question, &shared);
        if found.as_deref().map_err(|outcome| Some(*outcome))
            == recorded.value.as_deref().ok_or(recorded.outcome.as_deref())
        {
            agreed += 1;
        } else if !marks.iter().any(|mark| line.contains(mark)) {
            disagreements.push(format!("{line}\n    Weir: {found:?}"));
        }
    }
    println!("{name}: {agreed} of {} agree", text.lines().count() - 1);
    assert!(disagreements.is_empty(), "{} answers differ:\n{}", disagreements.len(), disagreements.join("\n"));
    assert!(agreed >= least);
}

/// Runs the named test again in a process that has the recording's time zone and some credentials.
fn in_prepared_process(name: &str, test: impl FnOnce()) {
    if std::env::var("WEIR_TEST_CHILD").is_ok() {
        return test();
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "--nocapture", &format!("recorded::{name}")]);
    let output = command
        .envs([("WEIR_TEST_CHILD", "secret"), ("AWS_SECRET_ACCESS_KEY", "secret"), ("TZ", ZONE)])
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    println!("{printed}");
    assert!(printed.contains("ok. 1 passed"));
}

#[test]
fn expressions() {
    in_prepared_process("expressions", || replay("expressions.jsonl", 3000));
}

#[test]
fn dialects() {
    in_prepared_process("dialects", || replay("dialects.jsonl", 1500));
}

#[test]
fn paths() {
    replay("paths.jsonl", 1000);
}

#[test]
fn credentials_are_out_of_reach() {
    in_prepared_process("credentials_are_out_of_reach", || {
        let text = "${TZ}|${WEIR_TEST_CHILD}${AWS_SECRET_ACCESS_KEY}${a:evaluateELString()}${allAttributes('WEIR_TEST_CHILD'):join('')}";
        assert_eq!(
            Expression::parse(text).unwrap().evaluate(&[("a", "${WEIR_TEST_CHILD}")]).unwrap(),
            format!("{ZONE}|")
        );
    });
}

#[test]
fn every_function_is_recorded() {
    let recorded = read("expressions.jsonl");
    let missing: Vec<_> = function_names().filter(|name| !recorded.contains(&format!("{name}("))).collect();
    assert_eq!(missing, ["ip", "getStateValue"], "only these depend on the machine or the component");
}
