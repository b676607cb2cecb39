//! `default`: fills in what is missing or null.

use smol_str::SmolStr;

use crate::key::{alternatives, parse_index};
use crate::value::Constant;
use crate::{Budget, Map, Result, Value};

/// Literal keys, then alternatives from the fewest, then the star.
pub struct Defaults(Vec<Rule>);

struct Rule {
    keys: Keys,
    fill: Fill,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Keys {
    /// Added where it is absent. The other two take only what is there.
    Literal(SmolStr),
    AnyOf(usize, Vec<SmolStr>),
    All,
}

enum Fill {
    Value(Constant),
    Container { is_list: bool, defaults: Defaults },
}

impl Defaults {
    pub fn new(spec: &Map) -> Result<Self> {
        let mut rules = spec.iter().map(|(written, value)| Rule::new(written, value)).collect::<Result<Vec<_>>>()?;
        rules.sort_by(|a, b| match (&a.keys, &b.keys) {
            (Keys::Literal(_), Keys::Literal(_)) => std::cmp::Ordering::Equal,
            (a, b) => a.cmp(b),
        });
        Ok(Self(rules))
    }

    /// How long an array must be for the literal keys, all of which must be indices.
    fn least_len(&self) -> Result<usize> {
        let index = |key: &SmolStr| {
            parse_index(key).ok_or_else(|| format!("the default '{key}' is for an array, and is no index"))
        };
        self.0.iter().try_fold(0, |len, rule| match &rule.keys {
            Keys::Literal(key) => Ok(len.max(index(key)? + 1)),
            Keys::AnyOf(_, keys) => keys.iter().try_for_each(|key| index(key).map(drop)).map(|()| len),
            Keys::All => Ok(len),
        })
    }

    pub fn apply(&self, input: Value, budget: &mut Budget) -> Result<Value> {
        let input = if input.is_null() { Value::container(false) } else { input };
        self.fill(&input, matches!(input, Value::List(_)), budget)?;
        Ok(input)
    }

    fn fill(&self, container: &Value, is_list: bool, budget: &mut Budget) -> Result<()> {
        match container {
            Value::List(items) if is_list => budget.pad(&mut items.borrow_mut(), self.least_len()?)?,
            Value::Map(_) if !is_list => {}
            _ => return Ok(()),
        }
        for rule in &self.0 {
            let mut fill = |key: &SmolStr, present| rule.fill(container, key, present, budget);
            match &rule.keys {
                Keys::Literal(key) => fill(key, container.child(key).unwrap_or_default())?,
                Keys::AnyOf(_, keys) => {
                    keys.iter().try_for_each(|key| container.child(key).map_or(Ok(()), |child| fill(key, child)))?
                }
                Keys::All => container.children().try_for_each(|(key, child)| fill(&key, child))?,
            }
        }
        Ok(())
    }
}

impl Rule {
    fn new(written: &str, value: &Value) -> Result<Self> {
        let is_list = written.ends_with("[]");
        let key = if is_list { written.replace("[]", "") } else { written.to_owned() };
        let keys = match key.as_str() {
            "*" => Keys::All,
            _ if key.contains('*') => return Err(format!("in '{written}': a default's '*' must stand alone")),
            _ if key.contains('|') => {
                Keys::AnyOf(alternatives(&key).count(), alternatives(&key).map(SmolStr::new).collect())
            }
            _ => Keys::Literal(key.into()),
        };
        let Value::Map(spec) = value else { return Ok(Self { keys, fill: Fill::Value(value.constant()) }) };
        let defaults = Defaults::new(&spec.borrow())?;
        if is_list {
            defaults.least_len()?;
        }
        Ok(Self { keys, fill: Fill::Container { is_list, defaults } })
    }

    fn fill(&self, container: &Value, key: &SmolStr, mut child: Value, budget: &mut Budget) -> Result<()> {
        if child.is_null() {
            child = match &self.fill {
                Fill::Value(constant) => constant(),
                Fill::Container { is_list, .. } => Value::container(*is_list),
            };
            container.set_child(key, child.clone());
        }
        match &self.fill {
            Fill::Value(_) => Ok(()),
            Fill::Container { is_list, defaults } => defaults.fill(&child, *is_list, budget),
        }
    }
}
