//! Compiles a query's plain XPath with xee.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::{Arc, Weak};

use xee_interpreter::context::StaticContextBuilder;
use xee_interpreter::error::Error;
use xee_interpreter::interpreter::Program;
use xot::xmlname::OwnedName;

use super::expr::{Leaf, Module, Slot};

/// One for each leaf of a query.
type Programs = Rc<[Program]>;

thread_local! {
    /// A program cannot move between threads, so each thread compiles its own.
    static COMPILED: RefCell<Vec<(Weak<Module>, Programs)>> = const { RefCell::new(Vec::new()) };
}

pub fn programs(module: &Arc<Module>) -> Result<Programs, String> {
    COMPILED.with_borrow_mut(|compiled| {
        if let Some((_, programs)) = compiled.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(module)) {
            return Ok(programs.clone());
        }
        // xee's compiler recurses as deep as a query is long. Only the pages that it touches take memory.
        let programs: Rc<[_]> =
            stacker::grow(128 << 20, || module.leaves.iter().map(compile).collect::<Result<_, _>>())?;
        compiled.retain(|(known, _)| known.strong_count() > 0);
        compiled.push((Arc::downgrade(module), programs.clone()));
        Ok(programs)
    })
}

pub fn variable(slot: Slot) -> OwnedName {
    OwnedName::new(format!("v{slot}"), String::new(), String::new())
}

fn compile(leaf: &Leaf) -> Result<Program, String> {
    let mut builder = StaticContextBuilder::default();
    builder.variable_names(leaf.variables.iter().copied().map(variable));
    builder.namespaces(leaf.namespaces.0.iter().map(|(prefix, uri)| (prefix.as_str(), uri.as_str())));
    let compiled = guarded(|| xee_xpath_compiler::parse(builder.build(), &leaf.text).map_err(|error| error.error));
    compiled.map_err(|error| describe(&error))
}

/// xee panics on a few constructs that it lacks.
pub fn guarded<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Error::Unsupported))
}

pub fn describe(error: &Error) -> String {
    format!("{} ({})", error.message().trim_end_matches('.'), error.code())
}
