//! The patterns of `DateTimeFormatter`, in the US locale, and times as Java prints them.

mod fields;
mod format;
mod parse;
mod pattern;
mod resolve;
mod zone;

use std::sync::{Arc, LazyLock};

use jiff::Timestamp;

use self::pattern::Part;
pub use self::resolve::Parsed;
pub use self::zone::Zone;
use super::{Error, string};
use crate::error::quoted;

/// A compiled pattern, such as `yyyy-MM-dd HH:mm:ss`. Clones share it.
#[derive(Debug, Clone)]
pub struct DatePattern {
    source: Arc<str>,
    parts: Arc<[Part]>,
    is_lenient: bool,
}

impl DatePattern {
    /// `DateTimeFormatter.ofPattern`.
    pub fn new(pattern: &str) -> Result<Self, Error> {
        let invalid = |problem| Error::new(format!("the date pattern {} is invalid: {problem}", quoted(pattern)));
        Ok(Self {
            source: pattern.into(),
            parts: pattern::compile(pattern).map_err(invalid)?.into(),
            is_lenient: false,
        })
    }

    /// A pattern that parses any letter case and any number of digits, as that of `toDate` does.
    pub fn lenient(pattern: &str) -> Result<Self, Error> {
        Ok(Self { is_lenient: true, ..Self::new(pattern)? })
    }

    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// Fails only when a value is wider than the padding (`p`) that the pattern gives it.
    pub fn format(&self, time: Timestamp, zone: &Zone) -> Result<String, Error> {
        format::format(&self.parts, time, zone)
    }

    pub fn parse(&self, text: &str) -> Result<Parsed, Error> {
        parse::parse(&self.parts, text, self.is_lenient).and_then(resolve::resolve).map_err(|problem| {
            Error::new(format!("{} does not fit the date pattern {}: {problem}", quoted(text), quoted(&self.source)))
        })
    }

    /// Whether the text fits, names a day that exists, and a time that the zone does not skip.
    pub fn is_valid(&self, text: &str, zone: Option<&Zone>) -> bool {
        parse::parse(&self.parts, text, self.is_lenient).is_ok_and(|fields| resolve::exists(&fields, zone))
    }
}

/// Reads ISO 8601 with an offset (`2024-01-31T10:15:30Z`) or RFC 1123 (`Wed, 31 Jan 2024 10:15:30 GMT`).
pub fn parse_instant(text: &str) -> Result<Timestamp, Error> {
    static FORMS: LazyLock<[(Vec<Part>, bool); 2]> = LazyLock::new(pattern::instant_forms);
    let upper = text.to_ascii_uppercase();
    let parsed =
        FORMS.iter().find_map(|(parts, lenient)| parse::parse(parts, &upper, *lenient).and_then(resolve::resolve).ok());
    parsed
        .ok_or_else(|| Error::new(format!("{} is not an ISO 8601 or RFC 1123 instant", quoted(text))))?
        .to_instant(&Zone::utc())
}

/// Rounded down, also before 1970.
pub fn epoch_millis(time: Timestamp) -> i64 {
    time.as_nanosecond().div_euclid(1_000_000) as i64
}

/// `Date.toString`, in the local time zone: `Wed Dec 31 15:36:03 UTC 2014`.
pub fn date_to_string(time: Timestamp) -> String {
    time.to_zoned(Zone::system().rules().clone()).strftime("%a %b %d %H:%M:%S %Z %-Y").to_string()
}

/// `Instant.toString`, which prints no fraction, or three, six or nine digits.
pub fn instant_to_string(time: Timestamp) -> String {
    let digits = [0, 3, 6].into_iter().find(|digits| time.subsec_nanosecond() % 10i32.pow(9 - digits) == 0);
    format!("{time:.*}", digits.unwrap_or(9) as usize)
}

fn starts_with(text: &str, prefix: &str, ignores_case: bool) -> bool {
    text.get(..prefix.len())
        .is_some_and(|head| head == prefix || (ignores_case && string::equals_ignore_case(head, prefix)))
}
