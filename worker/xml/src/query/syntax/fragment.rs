//! XPath text with holes where XQuery stood.

use std::collections::BTreeSet;
use std::ops::Add;

use crate::query::expr::{Expr, Slot};

/// Stand for `position()` and `last()` until it is known whether xee or the machine has the focus. A query cannot
/// hold these characters.
pub const POSITION_MARK: &str = "\u{1}";
pub const LAST_MARK: &str = "\u{2}";

/// Its holes are evaluated first and once, so it may join others only where that is the meaning.
#[derive(Default)]
pub struct Fragment {
    pub text: String,
    /// The variables that the text reads and does not bind, holes among them.
    pub reads: BTreeSet<Slot>,
    pub holes: Vec<(Slot, Expr)>,
    /// Its value may be an inline function, which has a meaning only in the leaf that made it.
    pub makes_function: bool,
}

impl Fragment {
    pub fn variable(slot: Slot) -> Self {
        Self { text: format!("$v{slot}"), reads: [slot].into(), ..Self::default() }
    }

    pub fn string(value: &str) -> Self {
        format!("\"{}\"", value.replace('"', "\"\"")).as_str().into()
    }

    pub fn is_plain(&self) -> bool {
        self.holes.is_empty()
    }

    /// How deeply its brackets nest.
    pub fn depth(&self) -> usize {
        let code = self.text.split('"').step_by(2).flat_map(str::chars);
        let depths = code.scan(0usize, |depth, c| {
            *depth = (*depth + usize::from("([{".contains(c))).saturating_sub(")]}".contains(c).into());
            Some(*depth)
        });
        depths.max().unwrap_or(0)
    }

    /// For use in a predicate or a step of plain XPath.
    pub fn under_own_focus(self) -> Self {
        Self { text: self.text.replace(POSITION_MARK, "position()").replace(LAST_MARK, "last()"), ..self }
    }

    /// After text was added that binds these variables.
    pub fn binding(mut self, slots: &[Slot]) -> Self {
        self.reads.retain(|slot| !slots.contains(slot));
        self
    }

    pub fn within(self, before: &str, after: &str) -> Self {
        Self::from(before) + self + after
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        items.into_iter().reduce(|list, item| list + "," + item).unwrap_or_default()
    }
}

impl From<&str> for Fragment {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }
}

impl<T: Into<Fragment>> Add<T> for Fragment {
    type Output = Self;

    fn add(mut self, next: T) -> Self {
        let next = next.into();
        self.text.extend([" ", &next.text]);
        self.reads.extend(next.reads);
        self.holes.extend(next.holes);
        self.makes_function = self.makes_function || next.makes_function;
        self
    }
}
