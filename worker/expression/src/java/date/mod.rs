//! Times as Java prints them.

use jiff::Timestamp;
use jiff::tz::TimeZone;

/// Rounded down, also before 1970.
pub fn epoch_millis(time: Timestamp) -> i64 {
    time.as_nanosecond().div_euclid(1_000_000) as i64
}

/// `Date.toString`, in the local time zone: `Wed Dec 31 15:36:03 UTC 2014`.
pub fn date_to_string(time: Timestamp) -> String {
    time.to_zoned(TimeZone::system()).strftime("%a %b %d %H:%M:%S %Z %-Y").to_string()
}

/// `Instant.toString`, which prints no fraction, or three, six or nine digits.
pub fn instant_to_string(time: Timestamp) -> String {
    let digits = [0, 3, 6].into_iter().find(|digits| time.subsec_nanosecond() % 10i32.pow(9 - digits) == 0);
    format!("{time:.*}", digits.unwrap_or(9) as usize)
}
