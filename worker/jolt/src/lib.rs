//! Jolt, the language of JSON transformations, as Jolt Community 1.2 has it.
//!
//! A spec is compiled once into a [`Transform`]. Arrays and objects are shared, not copied, as they are in Java: a
//! value that is shifted to two places is still one value when a later step changes it.

mod cardinality;
mod default;
mod functions;
mod key;
mod modify;
mod path;
mod remove;
mod shift;
mod value;
mod walk;

use weir_expression::java::json::{Parser, without_comments};
use weir_expression::java::string;

pub use self::modify::Mode;
pub use self::value::{Budget, List, Map, Value};

/// The error is the cause, in one line.
pub type Result<T> = std::result::Result<T, String>;

/// The deepest spec, and the longest path in one.
const MAX_SPEC_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Chain,
    Shift,
    Default,
    Remove,
    Cardinality,
    Sort,
    Modify(Mode),
}

impl Operation {
    /// By its name in a chain, or by its Java class.
    fn named(name: &str) -> Result<Self> {
        let short = name.strip_prefix("io.joltcommunity.jolt.").or(name.strip_prefix("com.bazaarvoice.jolt."));
        Ok(match short.unwrap_or(name) {
            "shift" | "Shiftr" => Self::Shift,
            "default" | "Defaultr" => Self::Default,
            "remove" | "removr.Removr" | "Removr" => Self::Remove,
            "cardinality" | "CardinalityTransform" => Self::Cardinality,
            "sort" | "Sortr" => Self::Sort,
            "modify-overwrite" | "modify-overwrite-beta" | "Modifier$Overwritr" => Self::Modify(Mode::Overwrite),
            "modify-default" | "modify-default-beta" | "Modifier$Defaultr" => Self::Modify(Mode::Default),
            "modify-define" | "modify-define-beta" | "Modifier$Definr" => Self::Modify(Mode::Define),
            _ => return Err(format!("'{name}' is not a Jolt operation, and Java classes are not supported")),
        })
    }
}

enum Stage {
    Shift(shift::Shift),
    Default(default::Defaults),
    Remove(remove::Remove),
    Cardinality(cardinality::Cardinality),
    Sort,
    Modify(modify::Modify),
}

pub struct Transform(Vec<Stage>);

impl Transform {
    /// The spec is JSON, and may hold comments. A sort does not read it.
    pub fn new(operation: Operation, spec: &str) -> Result<Self> {
        if operation == Operation::Sort {
            return Ok(Self(vec![Stage::Sort]));
        }
        let spec =
            Value::from(Parser::default().parse(&without_comments(spec)).map_err(|error| error.to_string())?.value());
        if !spec.fits(MAX_SPEC_DEPTH, &|_| true) {
            return Err(format!("the spec is nested more than {MAX_SPEC_DEPTH} deep"));
        }
        match (operation, &spec) {
            (Operation::Chain, Value::List(steps)) if !steps.borrow().is_empty() => {
                let stage = |(step, number)| Stage::in_chain(step).map_err(|cause| format!("step {number}: {cause}"));
                steps.borrow().iter().zip(1..).map(stage).collect::<Result<_>>().map(Self)
            }
            _ => Ok(Self(vec![Stage::new(operation, &spec)?])),
        }
    }

    pub fn apply(&self, input: Value, budget: &mut Budget) -> Result<Value> {
        self.0.iter().try_fold(input, |value, stage| match stage {
            Stage::Shift(shift) => shift.apply(value, budget),
            Stage::Default(defaults) => defaults.apply(value, budget),
            Stage::Remove(remove) => Ok(remove.apply(value)),
            Stage::Cardinality(cardinality) => cardinality.apply(value),
            Stage::Sort => Ok(sorted(&value)),
            Stage::Modify(modify) => modify.apply(value, budget),
        })
    }
}

impl Stage {
    fn in_chain(step: &Value) -> Result<Self> {
        let Some(Value::String(name)) = step.member("operation") else {
            return Err("a step must be an object with an 'operation'".into());
        };
        Self::new(Operation::named(&name)?, &step.member("spec").unwrap_or_default())
    }

    fn new(operation: Operation, spec: &Value) -> Result<Self> {
        let object = || match spec {
            Value::Map(members) => Ok(members.borrow()),
            Value::List(_) => {
                Err("this operation's spec must be an object; an array is the spec of a chain".to_owned())
            }
            _ => Err("this operation's spec must be an object".to_owned()),
        };
        Ok(match operation {
            Operation::Chain => return Err("a chain's spec must be an array of one or more steps".into()),
            Operation::Shift => Self::Shift(shift::Shift::new(&*object()?)?),
            Operation::Default => Self::Default(default::Defaults::new(&*object()?)?),
            Operation::Remove => Self::Remove(remove::Remove::new(&*object()?)?),
            Operation::Cardinality => Self::Cardinality(cardinality::Cardinality::new(&*object()?)?),
            Operation::Sort => Self::Sort,
            Operation::Modify(mode) => Self::Modify(modify::Modify::new(&*object()?, mode)?),
        })
    }
}

/// Names that begin with `~` come first.
fn sorted(value: &Value) -> Value {
    match value {
        Value::List(items) => items.borrow().iter().map(sorted).collect(),
        Value::Map(members) => {
            let mut members: Map =
                members.borrow().iter().map(|(name, member)| (name.clone(), sorted(member))).collect();
            members
                .sort_by(|a, _, b, _| b.starts_with('~').cmp(&a.starts_with('~')).then_with(|| string::compare(a, b)));
            members.into()
        }
        scalar => scalar.clone(),
    }
}
