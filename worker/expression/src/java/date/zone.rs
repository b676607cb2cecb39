use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use jiff::tz::{self, TimeZone};

use super::format::write_offset;
use super::pattern::Offset;
use super::starts_with;
use crate::error::quoted;
use crate::java::Error;

/// A `ZoneId`.
#[derive(Debug, Clone)]
pub struct Zone {
    id: Arc<str>,
    rules: TimeZone,
}

/// The zones known by name: the short name, the full name, and the region that either is read as.
const NAMES: [(&str, &str, &str); 30] = [
    ("UTC", "Coordinated Universal Time", "UTC"),
    ("GMT", "Greenwich Mean Time", "GMT"),
    ("EST", "Eastern Standard Time", "America/New_York"),
    ("EDT", "Eastern Daylight Time", "America/New_York"),
    ("CST", "Central Standard Time", "America/Chicago"),
    ("CDT", "Central Daylight Time", "America/Chicago"),
    ("MST", "Mountain Standard Time", "America/Denver"),
    ("MDT", "Mountain Daylight Time", "America/Denver"),
    ("PST", "Pacific Standard Time", "America/Los_Angeles"),
    ("PDT", "Pacific Daylight Time", "America/Los_Angeles"),
    ("AKST", "Alaska Standard Time", "America/Juneau"),
    ("AKDT", "Alaska Daylight Time", "America/Juneau"),
    ("HST", "Hawaii-Aleutian Standard Time", "Pacific/Honolulu"),
    ("BST", "British Summer Time", "Europe/London"),
    ("WET", "Western European Standard Time", "Atlantic/Canary"),
    ("WEST", "Western European Summer Time", "Atlantic/Canary"),
    ("CET", "Central European Standard Time", "Europe/Paris"),
    ("CEST", "Central European Summer Time", "Europe/Paris"),
    ("EET", "Eastern European Standard Time", "Europe/Bucharest"),
    ("EEST", "Eastern European Summer Time", "Europe/Bucharest"),
    ("MSK", "Moscow Standard Time", "Europe/Moscow"),
    ("SAST", "South Africa Standard Time", "Africa/Johannesburg"),
    ("IST", "India Standard Time", "Asia/Kolkata"),
    ("HKT", "Hong Kong Standard Time", "Asia/Hong_Kong"),
    ("JST", "Japan Standard Time", "Asia/Tokyo"),
    ("KST", "Korean Standard Time", "Asia/Seoul"),
    ("AEST", "Australian Eastern Standard Time", "Australia/Sydney"),
    ("AEDT", "Australian Eastern Daylight Time", "Australia/Sydney"),
    ("NZST", "New Zealand Standard Time", "Pacific/Auckland"),
    ("NZDT", "New Zealand Daylight Time", "Pacific/Auckland"),
];

impl Zone {
    /// `ZoneId.of`: a region in its exact letter case, `Z`, or an offset such as `+02:00` or `GMT-5`.
    pub fn new(id: &str) -> Result<Self, Error> {
        let (prefix, offset) = id.split_at(id.find(['+', '-']).unwrap_or(id.len()));
        let zone = match prefix {
            "Z" if offset.is_empty() => Self::fixed("", 0),
            "UTC" | "GMT" | "UT" if offset.is_empty() => Self::fixed(prefix, 0),
            "UTC" | "GMT" | "UT" | "" => parse_offset(offset).and_then(|seconds| Self::fixed(prefix, seconds)),
            _ => Self::region(id, false),
        };
        zone.ok_or_else(|| {
            Error::new(format!("{} is not a time zone, such as Europe/Paris, UTC or +02:00", quoted(id)))
        })
    }

    pub fn utc() -> Self {
        Self { id: "UTC".into(), rules: TimeZone::UTC }
    }

    /// The zone of the `TZ` variable or of the machine, as it was when first asked for.
    pub fn system() -> &'static Self {
        static SYSTEM: LazyLock<Zone> = LazyLock::new(|| match TimeZone::try_system() {
            Ok(rules) => Zone { id: rules.iana_name().unwrap_or("local").into(), rules },
            Err(_) => Zone::utc(),
        });
        &SYSTEM
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn rules(&self) -> &TimeZone {
        &self.rules
    }

    pub(super) fn is_bare_offset(&self) -> bool {
        &*self.id == "Z" || self.id.starts_with(['+', '-'])
    }

    pub(super) fn fixed(prefix: &str, seconds: i32) -> Option<Self> {
        let offset = tz::Offset::from_seconds(seconds).ok().filter(|_| seconds.abs() <= 18 * 3600)?;
        let mut id = prefix.to_owned();
        write_offset(&Offset { zero: if prefix.is_empty() { "Z" } else { "" }, ..Offset::ID }, seconds, &mut id);
        Some(Self { id: id.into(), rules: TimeZone::fixed(offset) })
    }

    fn region(id: &str, ignores_case: bool) -> Option<Self> {
        // Java leaves these out of its copy of the database.
        let rules = TimeZone::get(id).ok().filter(|_| !matches!(id, "EST" | "MST" | "HST" | "ROC" | "Factory"))?;
        Some(Self { id: rules.iana_name().filter(|name| ignores_case || *name == id)?.into(), rules })
    }

    /// The longest zone that the text starts with, and its length. With `names`, short or full names count too.
    pub(super) fn at_start_of(text: &str, names: Option<bool>, ignores_case: bool) -> Option<(Self, usize)> {
        let word =
            text.bytes().take(40).take_while(|byte| byte.is_ascii_alphanumeric() || b"/_+-".contains(byte)).count();
        let mut named =
            NAMES.iter().filter_map(|(short, full, region)| Some((if names? { full } else { short }, region)));
        let named = named.find(|(name, _)| starts_with(text, name, ignores_case) && name.len() >= word.min(4));
        named
            .and_then(|(name, region)| Some((Self::region(region, false)?, name.len())))
            .or_else(|| {
                (2..=word).rev().find_map(|length| Some((Self::region(&text[..length], ignores_case)?, length)))
            })
            .or_else(|| Some((Self::fixed("", 0).filter(|_| starts_with(text, "Z", ignores_case))?, 1)))
    }

    pub(super) fn names_standard_time(name: &str) -> bool {
        NAMES.iter().any(|(short, full, _)| full.contains("Standard") && [*short, *full].contains(&name))
    }

    /// `None` when only its offset can describe the zone.
    pub(super) fn name_at(&self, time: Timestamp, is_full: bool) -> Option<String> {
        if self.rules.iana_name().is_none_or(|name| name == "UTC") {
            let known = NAMES.iter().find(|(short, ..)| is_full && *short == self.id());
            return Some(known.map_or(self.id(), |(_, full, _)| full).into());
        }
        let info = self.rules.to_offset_info(time);
        if !is_full {
            return Some(info.abbreviation().to_owned()).filter(|name| !name.starts_with(['+', '-']));
        }
        // The offset tells apart the zones that share a short name, such as Chicago and Shanghai.
        let has_offset = |region| TimeZone::get(region).is_ok_and(|rules| rules.to_offset(time) == info.offset());
        let known = NAMES.iter().find(|(short, _, region)| *short == info.abbreviation() && has_offset(region));
        known.map(|(_, full, _)| (*full).into())
    }
}

/// A sign, then `h`, `hh`, `hhmm`, `hh:mm`, `hhmmss` or `hh:mm:ss`.
fn parse_offset(text: &str) -> Option<i32> {
    let digits = match *text.get(1..)?.as_bytes() {
        [h] => [b'0', h, b'0', b'0', b'0', b'0'],
        [h, i] => [h, i, b'0', b'0', b'0', b'0'],
        [h, i, m, n] | [h, i, b':', m, n] => [h, i, m, n, b'0', b'0'],
        [h, i, m, n, s, t] | [h, i, b':', m, n, b':', s, t] => [h, i, m, n, s, t],
        _ => return None,
    };
    let seconds = digits.chunks(2).try_fold(0, |total, pair| {
        let is_valid = matches!(pair, [b'0'..=b'5', b'0'..=b'9']);
        is_valid.then(|| total * 60 + i32::from((pair[0] - b'0') * 10 + (pair[1] - b'0')))
    })?;
    Some(if text.starts_with('-') { -seconds } else { seconds })
}
