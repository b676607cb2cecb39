//! Runs a declaration's example. In its properties, `#{folder}` is a new folder; for a source, that holds what is given.

use std::path::Path;

use weir_engine::testing::TestRunner;
use weir_flow::{Declaration, Example, Input};

pub fn runner(declaration: &'static Declaration, example: &Example, folder: &Path) -> Result<TestRunner, String> {
    let filled = example.properties.iter().map(|(_, value)| value.replace("#{folder}", &folder.to_string_lossy()));
    let filled: Vec<_> = filled.collect();
    let properties: Vec<_> =
        example.properties.iter().zip(&filled).map(|((name, _), value)| (*name, &**value)).collect();
    TestRunner::new(declaration, &properties)
}

/// Hands a processor one FlowFile, or a source one file.
pub fn give(runner: &mut TestRunner, to: &Declaration, folder: &Path, attributes: &[(&str, &str)], content: &[u8]) {
    if to.input != Input::Forbidden {
        return runner.enqueue(attributes, content);
    }
    let name = attributes.iter().rfind(|(name, _)| *name == "filename").expect("a filename").1;
    std::fs::write(folder.join(name), content).expect("room for the file");
}

/// Whether the example needs nothing else. The others are run by their own crates, with a client or a service.
pub fn stands_alone(declaration: &Declaration) -> bool {
    let is_given = |name| declaration.example.is_some_and(|it| it.properties.iter().any(|given| given.0 == name));
    let mut services = declaration.properties.iter().filter(|it| matches!(it.kind, weir_flow::Kind::Service(_)));
    declaration.listens.is_none() && !services.any(|service| is_given(service.name))
}

pub fn run(declaration: &'static Declaration) -> Result<(), String> {
    let example = declaration.example.ok_or("it has no example")?;
    if !stands_alone(declaration) {
        return Ok(());
    }
    let folder = tempfile::tempdir().expect("a folder");
    let mut runner = runner(declaration, &example, folder.path()).map_err(|error| format!("its example: {error}"))?;
    for (attributes, content) in example.given {
        give(&mut runner, declaration, folder.path(), attributes, content.as_bytes());
    }
    runner.run();
    compare(&mut runner, &example)
}

/// Compares what has come out with what the example expects.
pub fn compare(runner: &mut TestRunner, example: &Example) -> Result<(), String> {
    let mut relationships = runner.relationships();
    relationships.retain(|name| name != "original" || example.expect.iter().any(|it| it.0 == name));
    if let Some((unknown, ..)) = example.expect.iter().find(|it| !relationships.iter().any(|name| name == it.0)) {
        return Err(format!("its example expects the relationship '{unknown}'"));
    }
    for name in relationships {
        let (found, expected) = (runner.output(&name), example.expect.iter().filter(|it| it.0 == name));
        let agrees = found.len() == expected.clone().count()
            && found.iter().zip(expected).all(|(found, (_, attributes, content))| {
                attributes.iter().all(|(name, value)| found.attribute(name) == Some(value))
                    && content.is_none_or(|content| content.as_bytes() == found.content)
            });
        if !agrees {
            let shown: Vec<_> = found.iter().map(|it| (&it.attributes, String::from_utf8_lossy(&it.content))).collect();
            return Err(format!("its example gives '{name}' {shown:?}, with {:?}", runner.bulletins()));
        }
    }
    Ok(())
}
