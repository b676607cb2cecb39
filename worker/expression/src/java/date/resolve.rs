//! From parsed fields to a date and a time, as Java's default ("smart") resolver does it.

use std::ops::RangeInclusive;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{AmbiguousOffset, Offset};
use jiff::{SignedDuration, Span, Timestamp};

use super::Zone;
use super::fields::{Field, JULIAN_EPOCH};
use super::parse::Fields;
use crate::java::Error;

/// What a text says about a time. A pattern need not give all of it.
#[derive(Debug, Clone)]
pub struct Parsed {
    /// Present when the fields determine a day.
    pub date: Option<Date>,
    /// Present when the fields determine at least an hour of the day.
    pub time: Option<Time>,
    fields: Fields,
}

impl Parsed {
    /// The offset in the text, or else the zone in it.
    pub fn zone(&self) -> Option<Zone> {
        self.fields
            .get(Field::Offset)
            .and_then(|seconds| Zone::fixed("", seconds as i32))
            .or_else(|| self.fields.zone.clone())
    }

    /// `Instant.from`, which needs a date and a time. `zone` applies when the text has none.
    pub fn to_instant(&self, zone: &Zone) -> Result<Timestamp, Error> {
        let (date, time) =
            self.date.zip(self.time).ok_or_else(|| Error::new("an instant needs a date and a time of day"))?;
        self.locate(date.to_datetime(time), zone, self.fields.names_standard_time)
    }

    /// NiFi's `FormatUtils.parseToInstant`: what is missing comes from midnight on 1 January 1970.
    pub fn to_instant_with_defaults(&self, zone: &Zone) -> Result<Timestamp, Error> {
        let get = |field, default| self.fields.get(field).unwrap_or(default);
        let date = self.date.or_else(|| date(get(Field::Year, 1970), get(Field::Month, 1), get(Field::Day, 1)));
        let nanosecond = self.fields.get(Field::Second).and(self.fields.get(Field::Nanosecond)).unwrap_or(0);
        let time =
            self.time.or_else(|| time(get(Field::Hour, 0), get(Field::Minute, 0), get(Field::Second, 0), nanosecond));
        let (date, time) = date.zip(time).ok_or_else(|| Error::new("there is no such day or time"))?;
        self.locate(date.to_datetime(time), zone, false)
    }

    /// With `prefers_later`, a time that the end of summer time repeats is the second one.
    fn locate(&self, local: DateTime, zone: &Zone, prefers_later: bool) -> Result<Timestamp, Error> {
        let located = match self.fields.get(Field::Offset) {
            Some(seconds) => Offset::from_seconds(seconds as i32).and_then(|offset| offset.to_timestamp(local)),
            None => {
                let candidates = self.fields.zone.as_ref().unwrap_or(zone).rules().to_ambiguous_timestamp(local);
                if prefers_later { candidates.later() } else { candidates.compatible() }
            }
        };
        // An offset can carry the last day of the year 9999 past the last instant that there is.
        located.map_err(|_| Error::new("the time is after 30 December 9999"))
    }
}

fn date(year: i64, month: i64, day: i64) -> Option<Date> {
    Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

fn time(hour: i64, minute: i64, second: i64, nanosecond: i64) -> Option<Time> {
    Time::new(hour.try_into().ok()?, minute.try_into().ok()?, second.try_into().ok()?, nanosecond.try_into().ok()?).ok()
}

pub(super) fn resolve(mut fields: Fields) -> Result<Parsed, String> {
    if let Some((field, value)) = fields.iter().find(|(field, value)| !field.range().contains(value)) {
        return Err(format!("{value} is out of range for the field {field:?}"));
    }
    let impossible = || "its fields contradict each other, or name no real day or time".to_owned();
    let mut date = resolve_date(&mut fields).ok_or_else(impossible)?;
    let ends_day = fields.get(Field::Hour) == Some(24);
    let time = resolve_time(&mut fields).ok_or_else(impossible)?;
    for (field, value) in fields.iter() {
        let actual = date.and_then(|date| field.of_date(date)).or_else(|| field.of_time(time?));
        if actual.is_some_and(|actual| actual != value) {
            return Err(impossible());
        }
    }
    if ends_day {
        date = date.map(Date::tomorrow).transpose().map_err(|_| impossible())?;
    }
    Ok(Parsed { date, time, fields })
}

/// The outer `None` is an impossible date, the inner one an incomplete date.
fn resolve_date(fields: &mut Fields) -> Option<Option<Date>> {
    if let Some(year) = fields.take(Field::YearOfEra) {
        fields.set(Field::Year, if fields.get(Field::Era) == Some(0) { 1 - year } else { year })?;
    }
    if let Some(day) = fields.get(Field::LocalWeekday) {
        fields.set(Field::Weekday, (day + 5) % 7 + 1)?;
    }
    let after = |date: Date, days: i64| date.checked_add(Span::new().try_days(days).ok()?).ok();
    let in_week = |first: Date, week: i64, weekday: i64| {
        after(first, (week - 1) * 7 + weekday % 7 - i64::from(first.weekday().to_sunday_zero_offset()))
    };
    let [year, month, day, weekday] =
        [Field::Year, Field::Month, Field::Day, Field::Weekday].map(|field| fields.get(field));
    Some(Some(if let Some(days) = fields.get(Field::ModifiedJulianDay) {
        after(JULIAN_EPOCH, days)?
    } else if let (Some(year), Some(week), Some(weekday)) =
        (fields.get(Field::WeekYear), fields.get(Field::Week), weekday)
    {
        in_week(date(year, 1, 1)?, week, weekday)?
    } else if let (Some(year), Some(month), Some(day)) = (year, month, day) {
        // The 31st of a shorter month is its last day.
        fields.take(Field::Day);
        date(year, month, day.min(date(year, month, 1)?.days_in_month().into()))?
    } else if let (Some(year), Some(day)) = (year, fields.get(Field::DayOfYear)) {
        after(date(year, 1, 1)?, day - 1)?
    } else if let (Some(year), Some(month), Some(week), Some(weekday)) =
        (year, month, fields.get(Field::WeekOfMonth), weekday)
    {
        in_week(date(year, month, 1)?, week, weekday)?
    } else {
        return Some(None);
    }))
}

/// The outer `None` is an impossible time, the inner one an incomplete time.
fn resolve_time(fields: &mut Fields) -> Option<Option<Time>> {
    if let Some(hour) = fields.take(Field::ClockHour) {
        fields.set(Field::Hour, hour % 24)?;
    }
    if let Some(hour) = fields.take(Field::ClockHourOfHalfDay) {
        fields.set(Field::HourOfHalfDay, hour % 12)?;
    }
    if let (Some(half), Some(hour)) = (fields.get(Field::HalfDay), fields.get(Field::HourOfHalfDay)) {
        fields.set(Field::Hour, half * 12 + hour)?;
    }
    if let Some(nanos) =
        fields.get(Field::NanosecondOfDay).or(fields.get(Field::MillisecondOfDay).map(|ms| ms * 1_000_000))
    {
        return Some(Some(Time::midnight().wrapping_add(SignedDuration::from_nanos(nanos))));
    }
    let smaller = [Field::Minute, Field::Second, Field::Nanosecond].map(|field| fields.get(field));
    if let (Some(half), None, [None, None, None]) = (fields.get(Field::HalfDay), fields.get(Field::Hour), smaller) {
        // AM or PM alone stands for its middle.
        fields.set(Field::Hour, half * 12 + 6)?;
    }
    let has_gap = smaller.windows(2).any(|pair| pair[0].is_none() && pair[1].is_some());
    let Some(hour) = fields.get(Field::Hour).filter(|_| !has_gap) else { return Some(None) };
    let [minute, second, nanosecond] = smaller.map(Option::unwrap_or_default);
    fields.take(Field::Hour);
    time(if (hour, minute, second, nanosecond) == (24, 0, 0, 0) { 0 } else { hour }, minute, second, nanosecond)
        .map(Some)
}

/// NiFi's test for `isValidDate`, which looks at the time of day only when a zone with rules is given.
pub(super) fn exists(fields: &Fields, zone: Option<&Zone>) -> bool {
    let (Some(month), Some(day)) = (fields.get(Field::Month), fields.get(Field::Day)) else { return true };
    let is_within = |field, range: RangeInclusive<i64>| fields.get(field).is_none_or(|value| range.contains(&value));
    let year = fields.get(Field::Year).or(fields.get(Field::YearOfEra)).unwrap_or(2000);
    let Some(date) = date(year, month, day).filter(|_| is_within(Field::YearOfEra, 1..=9999)) else {
        return false;
    };
    let get = |field| fields.get(field).unwrap_or(0);
    let of_half_day = fields.get(Field::HourOfHalfDay).or(fields.get(Field::ClockHourOfHalfDay).map(|hour| hour % 12));
    let hour =
        fields.get(Field::Hour).or(of_half_day.map(|hour| hour.saturating_add(get(Field::HalfDay).saturating_mul(12))));
    let (Some(zone), Some(hour)) = (zone.filter(|zone| !zone.is_bare_offset()), hour) else { return true };
    let is_on_clock = is_within(Field::ClockHourOfHalfDay, 1..=12) && is_within(Field::HourOfHalfDay, 0..=11);
    is_on_clock
        && time(hour, get(Field::Minute), get(Field::Second), 0).is_some_and(|time| {
            !matches!(zone.rules().to_ambiguous_timestamp(date.to_datetime(time)).offset(), AmbiguousOffset::Gap { .. })
        })
}
