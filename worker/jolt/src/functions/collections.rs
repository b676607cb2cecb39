use std::cmp::Ordering;
use std::collections::HashMap;
use std::mem::discriminant;

use weir_expression::java::string;

use super::Function::{self, All, AllOrOne, Led, Raw};
use crate::{List, Value};

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "noop" => Raw(|_| None),
        "isPresent" => Raw(|arguments| arguments.first().cloned()),
        "notNull" => Raw(|arguments| arguments.first().filter(|first| !first.is_null()).cloned()),
        "isNull" => Raw(|arguments| arguments.first().filter(|first| first.is_null()).cloned()),
        "size" => Raw(size),
        "firstElement" => All(|items| items.first().cloned()),
        "lastElement" => All(|items| items.last().cloned()),
        "elementAt" => Led(|index, items| match index {
            Value::Int(index) => items.get(usize::try_from(*index).ok()?).cloned(),
            _ => None,
        }),
        "toList" => {
            Raw(|arguments| whole(arguments).map(|all| if let Value::List(_) = all { all } else { vec![all].into() }))
        }
        "sort" => AllOrOne(sort, |one| Some(one.clone())),
        "squashNulls" => Raw(|arguments| squashable(arguments).inspect(|all| squash_nulls(all, false))),
        "recursivelySquashNulls" => Raw(|arguments| squashable(arguments).inspect(|all| squash_nulls(all, true))),
        "squashDuplicates" => AllOrOne(distinct, |one| Some(one.clone())),
        _ => return None,
    })
}

/// The one argument itself, or a list of several.
fn whole(arguments: &[Value]) -> Option<Value> {
    match arguments {
        [] | [Value::Null] => None,
        [Value::List(items)] if items.borrow().is_empty() => None,
        [one] => Some(one.clone()),
        several => Some(several.to_vec().into()),
    }
}

/// Java cannot remove one of several arguments.
fn squashable(arguments: &[Value]) -> Option<Value> {
    whole(arguments).filter(|_| !arguments.iter().any(Value::is_null))
}

fn size(arguments: &[Value]) -> Option<Value> {
    let size = match arguments {
        [Value::String(text)] => string::length(text),
        [one] if one.is_container() => one.len(),
        [] | [_] => return None,
        several => several.len(),
    };
    size.try_into().ok().map(Value::Int)
}

/// Only scalars of one kind can be sorted: in Java, 1 and 1.5 do not compare.
fn sort(items: &[Value]) -> Option<Value> {
    let comparable =
        |item: &Value| !item.is_null() && !item.is_container() && discriminant(item) == discriminant(&items[0]);
    if items.len() > 1 && !items.iter().all(comparable) {
        return None;
    }
    let mut items = items.to_vec();
    items.sort_by(|a, b| match (a, b) {
        (Value::String(a), Value::String(b)) => string::compare(a, b),
        (Value::Boolean(a), Value::Boolean(b)) => a.cmp(b),
        (Value::Double(a), Value::Double(b)) => a.total_cmp(b),
        (Value::Big(a), Value::Big(b)) => a.cmp(b),
        _ => a.long().partial_cmp(&b.long()).unwrap_or(Ordering::Equal),
    });
    Some(items.into())
}

/// In place, so the value that was looked up loses its nulls too.
fn squash_nulls(value: &Value, recursively: bool) {
    match value {
        Value::List(items) => items.borrow_mut().retain(|item| !item.is_null()),
        Value::Map(members) => members.borrow_mut().retain(|_, member| !member.is_null()),
        _ => {}
    }
    if recursively {
        value.children().for_each(|(_, child)| squash_nulls(&child, true));
    }
}

fn distinct(items: &[Value]) -> Option<Value> {
    let mut seen = HashMap::<i32, List>::new();
    let is_new = |item: &&Value| {
        let alike = seen.entry(item.hash_code()).or_default();
        (!alike.contains(item)).then(|| alike.push((*item).clone())).is_some()
    };
    Some(items.iter().filter(is_new).cloned().collect())
}
