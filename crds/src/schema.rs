//! Turns the derived schemas into CustomResourceDefinitions that the API server accepts.

use kube::CustomResourceExt;
use schemars::Schema;
use serde_json::{Value, json};

use crate::{ControllerService, ParameterContext, PortConnection, ProcessGroup};

/// The four CustomResourceDefinitions.
pub fn definitions() -> Vec<Value> {
    [ProcessGroup::crd(), PortConnection::crd(), ParameterContext::crd(), ControllerService::crd()]
        .iter()
        .map(|definition| {
            let mut definition = json!(definition);
            tidy(&mut definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"], true);
            definition
        })
        .collect()
}

/// Attaches a CEL rule.
pub(crate) fn rule(rule: &'static str, message: &'static str) -> impl FnMut(&mut Schema) {
    move |schema| {
        let rules = schema.ensure_object().entry("x-kubernetes-validations").or_insert_with(|| json!([]));
        if let Some(rules) = rules.as_array_mut() {
            rules.push(json!({"rule": rule, "message": message}));
        }
    }
}

/// Has the API server refuse a repeated name, and merge the list by name.
pub(crate) fn keyed_by_name(schema: &mut Schema) {
    schema.insert("x-kubernetes-list-type".into(), json!("map"));
    schema.insert("x-kubernetes-list-map-keys".into(), json!(["name"]));
}

const FOREIGN: &str = "kubernetes";

/// Marks one of Kubernetes' own types. Their descriptions would take the definition past what `kubectl apply` accepts.
pub(crate) fn foreign(schema: &mut Schema) {
    schema.insert("title".into(), json!(FOREIGN));
}

fn tidy(schema: &mut Value, described: bool) {
    let Some(schema) = schema.as_object_mut() else { return };
    let foreign = schema.shift_remove("title").is_some_and(|title| title == FOREIGN);
    if !described {
        schema.shift_remove("description");
    }
    // The API server prunes unknown fields itself, and refuses a schema that says so.
    if schema.get("additionalProperties") == Some(&json!(false)) {
        schema.shift_remove("additionalProperties");
    }
    for (keyword, child) in schema {
        match (keyword.as_str(), child) {
            ("properties", Value::Object(fields)) => {
                fields.values_mut().for_each(|field| tidy(field, described && !foreign));
            }
            ("items" | "additionalProperties", child) => tidy(child, described && !foreign),
            _ => {}
        }
    }
}
