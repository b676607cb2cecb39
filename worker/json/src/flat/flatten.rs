use std::fmt::Write;

use weir_jolt::{Budget, Map, Result, Value};

use super::{Arrays, Notation};

/// Every key repeats the names above it, so the budget is charged for the keys.
pub fn flatten(value: &Value, notation: Notation, budget: &mut Budget) -> Result<Value> {
    Flattener { notation, budget }.value(value)
}

struct Flattener<'a> {
    notation: Notation,
    budget: &'a mut Budget,
}

impl Flattener<'_> {
    /// Whether a value's children get keys of their own.
    fn opens(&self, value: &Value) -> bool {
        match (value, self.notation.arrays) {
            (Value::Map(members), _) => !members.borrow().is_empty(),
            (Value::List(items), Arrays::Bracketed | Arrays::Dotted) => !items.borrow().is_empty(),
            (Value::List(items), Arrays::KeptIfPlain) => items.borrow().iter().any(Value::is_container),
            _ => false,
        }
    }

    fn value(&mut self, value: &Value) -> Result<Value> {
        if self.opens(value) {
            let mut flat = Map::default();
            self.gather(value, &mut String::new(), &mut flat)?;
            return Ok(flat.into());
        }
        match value {
            Value::List(items) => items.borrow().iter().map(|item| self.value(item)).collect(),
            other => Ok(other.clone()),
        }
    }

    fn gather(&mut self, container: &Value, key: &mut String, flat: &mut Map) -> Result<()> {
        let outer = key.len();
        for (name, child) in container.children() {
            key.truncate(outer);
            self.extend(key, &name, matches!(container, Value::List(_)))?;
            if self.opens(&child) {
                self.gather(&child, key, flat)?;
            } else {
                // Once in the tree, and once as text.
                self.budget.spend(2 * key.len() as u64, || "the flattened keys".into())?;
                flat.insert(key.as_str().into(), self.value(&child)?);
            }
        }
        Ok(())
    }

    fn extend(&self, key: &mut String, name: &str, is_index: bool) -> Result<()> {
        let Notation { separator, arrays, ignore_reserved } = self.notation;
        let is_dotted = arrays == Arrays::Dotted;
        _ = match (is_index, is_dotted) {
            (true, true) => write!(key, "{separator}{name}"),
            (true, false) => write!(key, "[{name}]"),
            (false, true) if !ignore_reserved && name.contains(separator) => {
                return Err(format!("in dot notation, the name '{name}' cannot hold the separator"));
            }
            _ if (name.is_empty() && !is_dotted) || (!ignore_reserved && name.contains([separator, '[', ']'])) => {
                write!(key, "[\"{name}\"]")
            }
            _ if key.is_empty() => key.write_str(name),
            _ => write!(key, "{separator}{name}"),
        };
        Ok(())
    }
}
