//! `remove`: deletes what the spec's keys match.

use crate::key::{Key, alternatives, parse_index};
use crate::{Map, Result, Value};

/// Each key, with the spec to go on with, or none to delete.
pub struct Remove(Vec<(Key, Option<Remove>)>);

impl Remove {
    pub fn new(spec: &Map) -> Result<Self> {
        let mut rules = Vec::new();
        for (written, value) in spec {
            for key in alternatives(written) {
                let inner = match value {
                    Value::Map(spec) => Some(Self::new(&spec.borrow())?),
                    Value::String(text) if text.trim().is_empty() => None,
                    _ => return Err(format!("'{written}' must lead to an empty string or an object")),
                };
                rules.push((Key::simple(key), inner));
            }
        }
        Ok(Self(rules))
    }

    pub fn apply(&self, input: Value) -> Value {
        let is_list = matches!(input, Value::List(_));
        let takes = |rule: &Key, key: &str| match rule {
            Key::Literal(text) if is_list => parse_index(text) == parse_index(key),
            Key::Stars(stars) if is_list => stars.takes_all(),
            _ => rule.capture(key).is_some(),
        };
        let mut kept = Vec::with_capacity(input.len());
        for (key, child) in input.children() {
            let mut is_kept = true;
            for (_, inner) in self.0.iter().filter(|rule| takes(&rule.0, &key)) {
                is_kept &= inner.as_ref().map(|inner| inner.apply(child.clone())).is_some();
            }
            kept.push(is_kept);
        }
        let mut kept = kept.into_iter();
        match &input {
            Value::List(items) => items.borrow_mut().retain(|_| kept.next() != Some(false)),
            Value::Map(members) => members.borrow_mut().retain(|_, _| kept.next() != Some(false)),
            _ => {}
        }
        input
    }
}
