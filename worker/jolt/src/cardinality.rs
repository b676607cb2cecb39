//! `cardinality`: makes values into arrays (`MANY`), or arrays into their first elements (`ONE`).

use std::collections::HashMap;

use smol_str::SmolStr;
use weir_expression::java::string;

use crate::key::Key;
use crate::walk::{Rules, keyed};
use crate::{Map, Result, Value};

pub struct Cardinality {
    /// From `@`: what the value itself becomes, before its children are looked at.
    own: Option<Wanted>,
    rules: Rules<Rule>,
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    One,
    Many,
}

struct Rule {
    key: Key,
    spec: Cardinality,
}
keyed!(Rule);

impl Cardinality {
    pub fn new(spec: &Map) -> Result<Self> {
        if spec.is_empty() {
            return Err("an object in a cardinality spec cannot be empty".into());
        }
        let (mut own, mut rules) = (None, Vec::new());
        for (key, value) in spec {
            let wanted = || match value.to_string().as_str() {
                "ONE" => Ok(Some(Wanted::One)),
                "MANY" => Ok(Some(Wanted::Many)),
                other => Err(format!("'{key}' must lead to 'ONE' or 'MANY', not '{other}'")),
            };
            let spec = match value {
                _ if key == "@" => {
                    own = wanted()?;
                    continue;
                }
                _ if key.contains('@') => return Err(format!("in '{key}': '@' must stand alone")),
                Value::Map(spec) => Self::new(&spec.borrow())?,
                _ => Self { own: wanted()?, rules: Rules::new(Vec::new()) },
            };
            rules.push(Rule { key: Key::simple(key), spec });
        }
        Ok(Self { own, rules: Rules::new(rules) })
    }

    pub fn apply(&self, input: Value) -> Result<Value> {
        match self.own {
            None => self.descend(&input)?,
            Some(Wanted::One) if !matches!(input, Value::List(_)) => {}
            Some(_) => return Err("the cardinality of the whole document cannot change".into()),
        }
        Ok(input)
    }

    fn descend(&self, container: &Value) -> Result<()> {
        let mut wrapped = HashMap::new();
        for (key, child) in container.children() {
            let Some((Rule { spec, .. }, _)) = self.rules.find(&key, true) else { continue };
            let changed = match (spec.own, &child) {
                (None, _) => child,
                _ if matches!(container, Value::List(_)) => {
                    return Err("the cardinality of an array's element cannot change".into());
                }
                (Some(Wanted::One), Value::List(_)) => child.element(0).unwrap_or_default(),
                (Some(Wanted::One), _) => continue,
                (Some(Wanted::Many), Value::List(_)) => child,
                (Some(Wanted::Many), Value::Null) => Value::container(true),
                (Some(Wanted::Many), _) => {
                    wrapped.insert(key.clone(), (string::hash_code(&key) ^ child.hash_code()) as u32);
                    vec![child].into()
                }
            };
            container.set_child(&key, changed.clone());
            spec.descend(&changed)?;
        }
        if let (Value::Map(members), false) = (container, wrapped.is_empty()) {
            move_to_end(&mut members.borrow_mut(), &wrapped);
        }
        Ok(())
    }
}

/// Jolt takes each wrapped member out and puts it back, in the order of a `HashSet` of the members.
fn move_to_end(members: &mut Map, hashes: &HashMap<SmolStr, u32>) {
    let buckets = (members.len() * 4).div_ceil(3).next_power_of_two().max(16);
    members.sort_by_cached_key(|name, _| hashes.get(name).map(|hash| (hash ^ (hash >> 16)) as usize % buckets));
}
