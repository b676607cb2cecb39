//! Null tests, equality and boolean logic.

use std::borrow::Cow;

use super::Input::{Any, Truth};
use super::{Arity, Call, Function, function, with_text};
use crate::error::EvalError;
use crate::java::{date, string};
use crate::tree::Outcome;
use crate::value::Type::{Boolean, Text};
use crate::value::Value;

pub(super) const FUNCTIONS: &[Function] = &[
    function("isNull", Any, &[], Boolean, |subject, _| Ok(matches!(subject, Value::Null).into())),
    function("notNull", Any, &[], Boolean, |subject, _| Ok((!matches!(subject, Value::Null)).into())),
    function("isEmpty", Any, &[], Boolean, |subject, _| with_text(subject, true, |text| Ok(string::is_blank(&text)))),
    function("equals", Any, &[Any], Boolean, |subject, call| {
        let Some(text) = comparable(subject) else { return Ok(false.into()) };
        Ok(comparable(call.value(0)?).is_some_and(|other| text == other).into())
    }),
    function("equalsIgnoreCase", Any, &[Any], Boolean, |subject, call| {
        with_text(subject, false, |text| {
            Ok(call.text(0)?.is_some_and(|other| string::equals_ignore_case(&text, &other)))
        })
    }),
    function("in", Any, &[Any], Boolean, is_in).taking(Arity::OneOrMore),
    function("and", Truth, &[Truth], Boolean, |subject, call| decide(subject, call, false)),
    function("or", Truth, &[Truth], Boolean, |subject, call| decide(subject, call, true)),
    function("not", Truth, &[], Boolean, |subject, _| {
        subject.to_boolean().map(|truth| (!truth).into()).ok_or_else(|| EvalError::new("the subject is null"))
    }),
    function("ifElse", Truth, &[Any, Any], Text, |subject, call| {
        Ok(call.text(usize::from(subject.to_boolean() != Some(true)))?.into())
    }),
];

#[inline]
fn comparable(value: Value<'_>) -> Option<Cow<'_, str>> {
    match value {
        Value::Date(time) => Some(date::epoch_millis(time).to_string().into()),
        other => other.into_text(),
    }
}

fn is_in<'a>(subject: Value<'a>, call: &Call<'a>) -> Outcome<'a> {
    with_text(subject, false, |text| {
        for index in 0..call.arguments.len() {
            if call.text(index)?.is_some_and(|candidate| candidate == text) {
                return Ok(true);
            }
        }
        Ok(false)
    })
}

/// A subject other than `decisive`, even a null one, leaves the answer to the argument.
fn decide<'a>(subject: Value<'a>, call: &Call<'a>, decisive: bool) -> Outcome<'a> {
    Ok(if subject.to_boolean() == Some(decisive) { decisive.into() } else { call.value(0)?.to_boolean().into() })
}
