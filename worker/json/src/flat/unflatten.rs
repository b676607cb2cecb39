use weir_expression::java::json::MAX_DEPTH;
use weir_expression::java::regex::Regex;
use weir_jolt::{Budget, Result, Value};

use super::{Arrays, Notation};

pub fn unflatten(value: &Value, notation: Notation, budget: &mut Budget) -> Result<Value> {
    let separator = format!(r"\x{{{:x}}}", u32::from(notation.separator));
    let bracketed = r#"\[\s*(?:(\d+)|"(.*?)")\s*\]"#;
    // The first group is an index and the second a quoted name. Any other match is a name as it stands.
    let steps = match notation.arrays {
        Arrays::Dotted => format!(r"(?<![^{separator}])(?:(\d+)(?![^{separator}])|[^{separator}]*)"),
        _ => format!(r"{bracketed}|[^{separator}\[\]]+"),
    };
    Unflattener { steps: Regex::cached(&steps).map_err(|error| error.to_string())?, budget }.value(value, 0)
}

enum Step<'a> {
    Name(&'a str),
    Index(usize),
}

struct Unflattener<'a> {
    steps: Regex,
    budget: &'a mut Budget,
}

impl Unflattener<'_> {
    /// An object that is a member's value is left as it is, but those in arrays are flat too.
    fn value(&mut self, value: &Value, depth: usize) -> Result<Value> {
        match value {
            Value::List(items) => items.borrow().iter().map(|item| self.value(item, depth + 1)).collect(),
            Value::Map(members) if !members.borrow().is_empty() => {
                let holder = Value::from(vec![Value::Null]);
                for (key, member) in members.borrow().iter() {
                    self.place(&holder, key, member, depth)?;
                }
                Ok(holder.element(0).unwrap_or_default())
            }
            other => Ok(other.clone()),
        }
    }

    fn split<'k>(&self, key: &'k str) -> Result<Vec<Step<'k>>> {
        let step = |found: std::result::Result<_, weir_expression::java::Error>| {
            let found: weir_expression::java::regex::Groups<'k> = found.map_err(|error| error.to_string())?;
            Ok(match found.get(1) {
                Some(index) => {
                    Step::Index(index.parse::<u32>().map_err(|_| format!("the index {index} is too large"))? as usize)
                }
                None => Step::Name(found.get(2).or(found.get(0)).unwrap_or_default()),
            })
        };
        self.steps.find_all(key).map(step).collect()
    }

    fn place(&mut self, holder: &Value, key: &str, member: &Value, depth: usize) -> Result<()> {
        let steps = self.split(key)?;
        let depth = depth + steps.len();
        if steps.is_empty() || depth > MAX_DEPTH {
            return Err(format!("the key '{key:.60}' must have from 1 to {MAX_DEPTH} parts, with those around it"));
        }
        let (mut container, mut at) = (holder.clone(), &Step::Index(0));
        for next in &steps {
            let is_list = matches!(next, Step::Index(_));
            let present = match at {
                Step::Name(name) => container.member(name),
                Step::Index(index) => container.element(*index).filter(|element| !element.is_null()),
            };
            container = match present {
                Some(inner) if inner.is_container() && matches!(inner, Value::List(_)) == is_list => inner,
                Some(_) => {
                    return Err(format!(
                        "the key '{key}' leads through a value that an earlier key made something else"
                    ));
                }
                None => {
                    self.budget.spend(256, || "the nested objects".into())?;
                    let inner = Value::container(is_list);
                    self.set(&container, at, inner.clone())?;
                    inner
                }
            };
            at = next;
        }
        let value = if let Value::List(_) = member { self.value(member, depth)? } else { member.clone() };
        self.set(&container, at, value)
    }

    fn set(&mut self, container: &Value, at: &Step, value: Value) -> Result<()> {
        match at {
            Step::Name(name) => container.set_child(&(*name).into(), value),
            Step::Index(index) => container.set_element(*index, value, self.budget)?,
        }
        Ok(())
    }
}
