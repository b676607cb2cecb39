//! Controller services.

use weir_flow::plan::RunState;

use crate::{expect, group, node, plan, resource};

#[test]
fn services_come_after_those_that_they_use() {
    let text = group(
        "
controllerServices:
- {name: outer, type: JsonReader, properties: {Inner: middle}}
- {name: middle, type: JsonReader, properties: {inner: common}}
processors: [{name: tag, type: Tag, properties: {Reader: outer}}]",
    ) + &resource("ControllerService", "common", "type: JsonReader")
        + &resource("ControllerService", "unused", "type: Cache");
    let services = plan(&text).services;
    let order: Vec<_> = services.iter().map(|service| (service.name.as_str(), service.shared)).collect();
    assert_eq!(order, [("common", true), ("middle", false), ("outer", false)]);
}

#[test]
fn what_waits_for_a_disabled_service_is_invalid_but_no_error() {
    let text = group(
        "
controllerServices:
- {name: base, type: JsonReader, state: Disabled}
- {name: json, type: JsonReader, properties: {Inner: base}}
processors: [{name: tag, type: Tag, properties: {Reader: json}}]",
    );
    expect(&text, &[(7, "warning: service 'json'"), (8, "warning: processor 'tag'")]);
    let reason = "property 'Reader': the service 'json' is invalid, so this will not run";
    assert_eq!(node(&plan(&text), "tag").state, RunState::Invalid(vec![reason.into()]));
}

#[test]
fn scope_interface_and_cycles_are_checked() {
    let text = group(
        "
groups: [{name: inner}]
controllerServices:
- {name: hidden, type: JsonReader, group: inner}
- {name: cache, type: Cache}
- {name: ping, type: JsonReader, properties: {Inner: pong}}
- {name: pong, type: JsonReader, properties: {Inner: ping}}
- {name: odd, type: Tag}
processors:
- {name: a, type: Tag, properties: {Reader: hidden}}
- {name: b, type: Tag, properties: {Reader: cache}}
- {name: c, type: Tag, properties: {Reader: hiden}}
- {name: d, type: Tag, group: inner, properties: {Reader: hidden}}",
    );
    expect(
        &text,
        &[
            (9, "warning: service 'ping'"),
            (10, "in a cycle: ping -> pong -> ping"),
            (11, "Tag is a processor"),
            (13, "'hidden' is visible only inside the group 'inner'"),
            (14, "'cache' is a Cache, not a RecordReader (JsonReader)"),
            (15, "there is no controller service 'hiden'; did you mean 'hidden'?"),
        ],
    );
}
