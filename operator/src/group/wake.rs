//! When a sleeping group has to be running for its schedules.

use std::time::Duration;

use jiff::Timestamp;
use weir_flow::plan::Schedule;

/// How long before a cron time a group is woken. A worker that starts after that time has missed it.
const LEAD: Duration = Duration::from_secs(30);

/// For a group whose worker has run since `started`. A timer fires when its worker starts, so it needs no lead, and a
/// group that has not run yet is due now.
pub fn next(schedules: &[Schedule], started: Option<Timestamp>, now: Timestamp) -> Option<Timestamp> {
    let wake = |schedule: &Schedule| match schedule {
        Schedule::Events => None,
        Schedule::Cron(cron) => cron.next_after(now)?.checked_sub(LEAD).ok(),
        Schedule::Period(period) => {
            let Some(started) = started else { return Some(now) };
            let period = i64::try_from(period.as_secs()).ok()?.max(1);
            let runs = (now.as_second() - started.as_second()).max(0) / period + 1;
            Timestamp::from_second(started.as_second().checked_add(runs.checked_mul(period)?)?).ok()
        }
    };
    schedules.iter().filter_map(wake).min()
}

/// For a sleeping group, given the time that was `noted` when it fell asleep. A changed schedule can bring it forward.
pub fn while_asleep(schedules: &[Schedule], noted: Option<Timestamp>, now: Timestamp) -> Option<Timestamp> {
    let latest = next(schedules, noted.and(Some(now)), now)?;
    Some(noted.map_or(latest, |noted| noted.min(latest)))
}

#[cfg(test)]
mod tests {
    use weir_flow::cron::Cron;

    use super::*;

    fn at(time: &str) -> Timestamp {
        format!("2027-01-01T{time}Z").parse().unwrap()
    }

    #[test]
    fn a_timer_keeps_its_rhythm_through_sleep() {
        let hourly = [Schedule::Period(Duration::from_secs(3600))];
        assert_eq!(while_asleep(&hourly, None, at("10:00:00")), Some(at("10:00:00")));
        let noted = next(&hourly, Some(at("10:00:02")), at("10:05:00"));
        assert_eq!(noted, Some(at("11:00:02")));
        assert_eq!(while_asleep(&hourly, noted, at("10:40:00")), noted);
        assert_eq!(while_asleep(&hourly, noted, at("13:00:00")), noted);
        assert_eq!(
            while_asleep(&[Schedule::Period(Duration::from_secs(60))], noted, at("10:40:00")),
            Some(at("10:41:00"))
        );
        assert_eq!(while_asleep(&[], noted, at("10:40:00")), None);
    }

    #[test]
    fn a_cron_time_finds_the_group_awake() {
        let noon = [Schedule::Cron(Cron::parse("0 0 12 * * *", Some("UTC")).unwrap())];
        assert_eq!(while_asleep(&noon, None, at("10:00:00")), Some(at("11:59:30")));
        assert_eq!(next(&noon, Some(at("11:00:00")), at("11:59:59")), Some(at("11:59:30")));
    }
}
