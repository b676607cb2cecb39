//! The fields that a pattern's letters stand for.

use std::ops::RangeInclusive;

use jiff::civil::{Date, Time};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Field {
    Era,
    Year,
    YearOfEra,
    Quarter,
    Month,
    Day,
    DayOfYear,
    ModifiedJulianDay,
    /// Monday is 1.
    Weekday,
    /// Sunday is 1.
    LocalWeekday,
    WeekYear,
    Week,
    WeekOfMonth,
    AlignedWeekOfMonth,
    HalfDay,
    Hour,
    ClockHour,
    HourOfHalfDay,
    ClockHourOfHalfDay,
    Minute,
    Second,
    Nanosecond,
    MillisecondOfDay,
    NanosecondOfDay,
    Offset,
}

pub(super) const FIELD_COUNT: usize = Field::Offset as usize + 1;
pub(super) const JULIAN_EPOCH: Date = Date::constant(1858, 11, 17);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Style {
    Short,
    Full,
    Narrow,
}

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

impl Field {
    pub fn range(self) -> RangeInclusive<i64> {
        match self {
            Self::Era | Self::HalfDay => 0..=1,
            Self::Year | Self::WeekYear => -9999..=9999,
            Self::YearOfEra => 1..=9999,
            Self::Quarter => 1..=4,
            Self::Month => 1..=12,
            Self::Day => 1..=31,
            Self::DayOfYear => 1..=366,
            Self::ModifiedJulianDay => -4_000_000..=2_900_000,
            Self::Weekday | Self::LocalWeekday => 1..=7,
            Self::Week => 1..=53,
            Self::WeekOfMonth | Self::AlignedWeekOfMonth => 0..=6,
            Self::Hour | Self::ClockHour => 0..=24,
            Self::HourOfHalfDay => 0..=11,
            Self::ClockHourOfHalfDay => 0..=12,
            Self::Minute | Self::Second => 0..=59,
            Self::Nanosecond => 0..=999_999_999,
            Self::MillisecondOfDay => 0..=86_399_999,
            Self::NanosecondOfDay => 0..=86_399_999_999_999,
            Self::Offset => -64_800..=64_800,
        }
    }

    /// The name of a value within the field's range.
    pub fn name(self, value: i64, style: Style) -> &'static str {
        let index = (value - self.range().start()) as usize;
        let cut = |name: &'static str| &name[..[3, name.len(), 1][style as usize]];
        match self {
            Self::Month => cut(MONTHS[index]),
            Self::Weekday => cut(WEEKDAYS[index]),
            Self::Era => [["BC", "Before Christ", "B"], ["AD", "Anno Domini", "A"]][index][style as usize],
            Self::HalfDay => [["AM", "AM", "a"], ["PM", "PM", "p"]][index][style as usize],
            _ => [
                ["Q1", "1st quarter", "1"],
                ["Q2", "2nd quarter", "2"],
                ["Q3", "3rd quarter", "3"],
                ["Q4", "4th quarter", "4"],
            ][index][style as usize],
        }
    }

    pub fn of_date(self, date: Date) -> Option<i64> {
        let since_sunday = i64::from(date.weekday().to_sunday_zero_offset());
        // In the US a week runs from Sunday, and belongs to the year of its Saturday.
        let saturday = || date.saturating_add(jiff::Span::new().days(6 - since_sunday));
        Some(match self {
            Self::Era => (date.year() > 0).into(),
            Self::Year => date.year().into(),
            Self::YearOfEra => date.era_year().0.into(),
            Self::Quarter => i64::from(date.month() + 2) / 3,
            Self::Month => date.month().into(),
            Self::Day => date.day().into(),
            Self::DayOfYear => date.day_of_year().into(),
            Self::ModifiedJulianDay => date.duration_since(JULIAN_EPOCH).as_hours() / 24,
            Self::Weekday => date.weekday().to_monday_one_offset().into(),
            Self::LocalWeekday => since_sunday + 1,
            Self::WeekYear => saturday().year().into(),
            Self::Week => i64::from(saturday().day_of_year() + 6) / 7,
            Self::WeekOfMonth => (i64::from(date.day()) + 12 - since_sunday) / 7,
            Self::AlignedWeekOfMonth => i64::from(date.day() + 6) / 7,
            _ => return None,
        })
    }

    pub fn of_time(self, time: Time) -> Option<i64> {
        let hour = i64::from(time.hour());
        Some(match self {
            Self::HalfDay => hour / 12,
            Self::Hour => hour,
            Self::ClockHour => (hour + 23) % 24 + 1,
            Self::HourOfHalfDay => hour % 12,
            Self::ClockHourOfHalfDay => (hour + 11) % 12 + 1,
            Self::Minute => time.minute().into(),
            Self::Second => time.second().into(),
            Self::Nanosecond => time.subsec_nanosecond().into(),
            Self::MillisecondOfDay => time.duration_since(Time::midnight()).as_millis() as i64,
            Self::NanosecondOfDay => time.duration_since(Time::midnight()).as_nanos() as i64,
            _ => return None,
        })
    }
}
