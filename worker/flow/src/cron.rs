//! Cron schedules as NiFi 2 reads them: six fields with seconds first, Sunday as 0 or 7, and a day that must match
//! both the day of the month and the day of the week.

use croner::parser::{CronParser, Seconds, Year};
use jiff::Timestamp;
use jiff::tz::TimeZone;

#[derive(Clone, Debug, PartialEq)]
pub struct Cron {
    pattern: Box<croner::Cron>,
    zone: TimeZone,
}

impl Cron {
    /// Without a zone, times are the machine's, which in a pod is UTC.
    pub fn parse(pattern: &str, zone: Option<&str>) -> Result<Self, String> {
        let zone = zone.map_or_else(|| Ok(TimeZone::system()), TimeZone::get).map_err(|error| error.to_string())?;
        let parser = CronParser::builder().seconds(Seconds::Required).year(Year::Disallowed);
        let parsed = parser.dom_and_dow(true).sloppy_ranges(true).build().parse(pattern).map_err(|error| {
            format!("'{pattern}' is not a cron schedule (second minute hour day month weekday): {error}")
        })?;
        let cron = Self { pattern: Box::new(parsed), zone };
        cron.next_after(Timestamp::now()).map(|_| cron).ok_or_else(|| format!("'{pattern}' never comes"))
    }

    pub fn next_after(&self, time: Timestamp) -> Option<Timestamp> {
        let whole_second = Timestamp::from_second(time.as_second()).ok()?.to_zoned(self.zone.clone());
        Some(self.pattern.find_next_occurrence(&whole_second, false).ok()?.timestamp())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn schedules_fire_when_the_calendar_says() {
        // 1 January 2027 is a Friday.
        for (pattern, zone, next) in [
            ("0 0/15 * * * ?", "UTC", "2027-01-01T10:15:00Z"),
            ("0 0 8 ? * 1", "UTC", "2027-01-04T08:00:00Z"),
            ("0 0 8 ? * 0", "UTC", "2027-01-03T08:00:00Z"),
            ("0 0 8 ? * 7", "UTC", "2027-01-03T08:00:00Z"),
            ("0 0 0 13 * FRI", "UTC", "2027-08-13T00:00:00Z"),
            ("0 0 0 L * ?", "UTC", "2027-01-31T00:00:00Z"),
            ("0 0 0 ? * TUE#2", "UTC", "2027-01-12T00:00:00Z"),
            ("0 30 9 * * *", "America/New_York", "2027-01-01T14:30:00Z"),
            ("@daily", "UTC", "2027-01-02T00:00:00Z"),
        ] {
            let found = Cron::parse(pattern, Some(zone)).unwrap().next_after("2027-01-01T10:00:00.5Z".parse().unwrap());
            assert_eq!(found, next.parse().ok(), "{pattern}");
        }
    }

    #[test]
    fn other_dialects_and_impossible_days_are_refused() {
        for pattern in ["*/5 * * * *", "0 0 0 * * ? 2027", "0 0 0 30 2 ?"] {
            assert!(Cron::parse(pattern, None).is_err(), "{pattern}");
        }
        assert!(Cron::parse("0 0 0 * * ?", Some("Mars/Olympus")).is_err());
    }
}
