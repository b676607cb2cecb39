//! Dates, which have milliseconds and live in the local time zone, and instants, which have nanoseconds.

use std::sync::LazyLock;

use jiff::{Span, Timestamp};

use super::Input::{Any, Numeric, Only};
use super::{Arity, Call, Dialect, Function, Input, compiled, function, with_text};
use crate::error::{EvalError, quoted};
use crate::java::date::{self, DatePattern, Zone};
use crate::java::string;
use crate::tree::Outcome;
use crate::value::Type::{Boolean, Date, Instant, Number, Text};
use crate::value::Value::{self, Null};

const PATTERN: Input = compiled::<DatePattern>();
const LENIENT: Input = compiled::<Lenient>();
const ZONE: Input = compiled::<Zone>();
const AMOUNT: Input = compiled::<Amount>();

pub(super) const FUNCTIONS: &[Function] = &[
    function("format", Numeric, &[PATTERN, ZONE], Text, |subject, call| {
        let Some(time) = as_date(subject)? else { return Ok(Null) };
        let zone = call.compiled::<Zone>(1)?;
        Ok(call.required_compiled::<DatePattern>(0)?.format(time, zone.as_deref().unwrap_or(Zone::system()))?.into())
    })
    .requiring(1)
    .checking_literals(),
    function("formatInstant", Numeric, &[PATTERN, ZONE], Text, |subject, call| {
        let Some(time) = as_instant(subject)? else { return Ok(Null) };
        Ok(call.required_compiled::<DatePattern>(0)?.format(time, &*call.required_compiled(1)?)?.into())
    }),
    function("toDate", Numeric, &[LENIENT, ZONE], Date, to_date).requiring(0).checking_literals(),
    function("toInstant", Numeric, &[PATTERN, ZONE], Instant, to_instant).taking(Arity::NoneOrTwo),
    function("toMicros", Only(&[Instant]), &[], Number, |subject, _| since_epoch(subject, 1000)),
    function("toNanos", Only(&[Instant]), &[], Number, |subject, _| since_epoch(subject, 1)),
    function("isValidDate", Any, &[LENIENT, ZONE], Boolean, |subject, call| {
        with_text(subject, false, |text| {
            let (Ok(Some(pattern)), Ok(zone)) = (call.compiled::<Lenient>(0), call.compiled::<Zone>(1)) else {
                return Ok(false);
            };
            Ok(pattern.0.is_valid(string::trim(&text), zone.as_deref()))
        })
    })
    .requiring(1)
    .checking_literals(),
    function("isValidInstant", Any, &[], Boolean, |subject, _| {
        with_text(subject, false, |text| Ok(date::parse_instant(string::trim(&text)).is_ok()))
    }),
    function("plusDuration", Numeric, &[AMOUNT], Date, |subject, call| shift_date(subject, call, 1))
        .checking_literals(),
    function("minusDuration", Numeric, &[AMOUNT], Date, |subject, call| shift_date(subject, call, -1))
        .checking_literals(),
    function("plusInstantDuration", Numeric, &[AMOUNT], Instant, |subject, call| shift_instant(subject, call, 1))
        .checking_literals(),
    function("minusInstantDuration", Numeric, &[AMOUNT], Instant, |subject, call| shift_instant(subject, call, -1))
        .checking_literals(),
];

#[derive(Clone)]
struct Lenient(DatePattern);

/// Such as `3 days`.
#[derive(Clone)]
struct Amount(Span);

impl Dialect for DatePattern {
    fn compile(text: &str) -> Result<Self, EvalError> {
        Ok(Self::new(text)?)
    }
}

impl Dialect for Lenient {
    fn compile(text: &str) -> Result<Self, EvalError> {
        Ok(Self(DatePattern::lenient(text)?))
    }
}

impl Dialect for Zone {
    fn compile(text: &str) -> Result<Self, EvalError> {
        Ok(Self::new(text)?)
    }
}

impl Dialect for Amount {
    fn compile(text: &str) -> Result<Self, EvalError> {
        let invalid = || EvalError::new(format!("{} is not a whole number and a unit, such as 3 days", quoted(text)));
        let lower = text.to_ascii_lowercase();
        let [count, unit] = lower.split_ascii_whitespace().collect::<Vec<_>>()[..] else { return Err(invalid()) };
        let count = digits(count).ok_or_else(invalid)?;
        let span = match unit.strip_suffix('s').unwrap_or(unit) {
            "nanosecond" => Span::new().try_nanoseconds(count),
            "second" => Span::new().try_seconds(count),
            "minute" => Span::new().try_minutes(count),
            "hour" => Span::new().try_hours(count),
            "day" => Span::new().try_days(count),
            "week" => Span::new().try_weeks(count),
            "month" => Span::new().try_months(count),
            "year" => Span::new().try_years(count),
            _ => return Err(invalid()),
        };
        span.map(Self).map_err(out_of_range)
    }
}

fn digits(text: &str) -> Option<i64> {
    text.parse().ok().filter(|_| !text.starts_with(['+', '-']))
}

fn out_of_range(_: jiff::Error) -> EvalError {
    EvalError::new("the time is outside the years -9999 to 9999")
}

fn from_millis(millis: Option<i64>) -> Result<Option<Timestamp>, EvalError> {
    millis.map(Timestamp::from_millisecond).transpose().map_err(out_of_range)
}

pub(super) fn date(time: Timestamp) -> Outcome<'static> {
    Ok(from_millis(Some(date::epoch_millis(time)))?.map_or(Null, Value::Date))
}

/// A date and an instant do not convert into each other: NiFi makes the one null where it wants the other.
fn as_date(value: Value) -> Result<Option<Timestamp>, EvalError> {
    /// Each pattern, with the shape of the texts that NiFi tries it on.
    static FORMS: LazyLock<Vec<(regex::Regex, DatePattern)>> = LazyLock::new(|| {
        let forms = [
            (r"^([a-zA-Z]{3} ){2}[0-9]{2} [0-9:]{8} .* [0-9]{4}$", "EEE MMM dd HH:mm:ss zzz yyyy"),
            (r"^[0-9]{4}(/[0-9]{2}){2} [0-9]{2}(:[0-9]{2}){2}(\.[0-9]{3})?$", "yyyy/MM/dd HH:mm:ss[.SSS]"),
        ];
        forms
            .iter()
            .filter_map(|(shape, pattern)| regex::Regex::new(shape).ok().zip(DatePattern::lenient(pattern).ok()))
            .collect()
    });
    let text = match &value {
        Value::Instant(_) => return Ok(None),
        Value::Text(text) => string::trim(text),
        other => return from_millis(other.to_whole()?),
    };
    if let Some(millis) = digits(text) {
        return from_millis(Some(millis));
    }
    let form = FORMS.iter().find(|(shape, _)| shape.is_match(text));
    let (_, pattern) =
        form.ok_or_else(|| EvalError::new(format!("{} is not a date: use toDate() first", quoted(text))))?;
    Ok(Some(pattern.parse(text)?.to_instant(Zone::system())?))
}

fn as_instant(value: Value) -> Result<Option<Timestamp>, EvalError> {
    match &value {
        Value::Date(_) => Ok(None),
        Value::Instant(time) => Ok(Some(*time)),
        Value::Text(text) => match digits(string::trim(text)) {
            None => Ok(Some(date::parse_instant(string::trim(text))?)),
            millis => from_millis(millis),
        },
        other => from_millis(other.to_whole()?),
    }
}

fn to_date<'a>(subject: Value<'a>, call: &Call<'a>) -> Outcome<'a> {
    if !call.has(0) {
        return Ok(from_millis(subject.to_whole()?)?.map_or(Null, Value::Date));
    }
    with_text(subject, Null, |text| {
        let Some(pattern) = call.compiled::<Lenient>(0)? else { return Ok(Null) };
        let zone = call.compiled::<Zone>(1)?;
        date(pattern.0.parse(&text)?.to_instant_with_defaults(zone.as_deref().unwrap_or(Zone::system()))?)
    })
}

fn to_instant<'a>(subject: Value<'a>, call: &Call<'a>) -> Outcome<'a> {
    if !call.has(0) {
        return Ok(from_millis(subject.to_whole()?)?.map_or(Null, Value::Instant));
    }
    with_text(subject, Null, |text| {
        let Some(pattern) = call.compiled::<DatePattern>(0)? else { return Ok(Null) };
        Ok(Value::Instant(pattern.parse(&text)?.to_instant(&*call.required_compiled(1)?)?))
    })
}

fn since_epoch(subject: Value, nanoseconds_per_unit: i128) -> Outcome<'static> {
    let count = as_instant(subject)?.map(|time| i64::try_from(time.as_nanosecond() / nanoseconds_per_unit));
    Ok(count.transpose().map_err(|_| EvalError::new("the result does not fit in 64 bits"))?.into())
}

fn shift(time: Timestamp, zone: &Zone, call: &Call, sign: i64) -> Result<Timestamp, EvalError> {
    let span = call.required_compiled::<Amount>(0)?.0 * sign;
    Ok(time.to_zoned(zone.rules().clone()).checked_add(span).map_err(out_of_range)?.timestamp())
}

fn shift_date<'a>(subject: Value<'a>, call: &Call<'a>, sign: i64) -> Outcome<'a> {
    as_date(subject)?.map_or(Ok(Null), |time| date(shift(time, Zone::system(), call, sign)?))
}

fn shift_instant<'a>(subject: Value<'a>, call: &Call<'a>, sign: i64) -> Outcome<'a> {
    as_instant(subject)?.map_or(Ok(Null), |time| shift(time, &Zone::utc(), call, sign).map(Value::Instant))
}
