//! Durations and sizes, in NiFi's spelling (`30 sec`, `1 GB`) and in Kubernetes' (`30s`, `1Gi`).

use std::fmt;
use std::time::Duration;

/// Longer durations are refused, so that adding one to a time cannot overflow.
const MAX_SECONDS: f64 = 1000.0 * 365.0 * 86_400.0;

/// A number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size(pub u64);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.max(1).ilog2() / 10).min(4) as usize {
            0 => write!(f, "{} B", self.0),
            power => write!(f, "{:.1} {}iB", self.0 as f64 / 1024f64.powi(power as i32), &"KMGT"[power - 1..power]),
        }
    }
}

/// Takes one number and its unit off the front.
fn quantity(text: &str) -> Option<(f64, &str, &str)> {
    let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let rest = rest.trim_start();
    let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
    Some((number.parse().ok()?, unit, rest.trim_start()))
}

/// Reads `30 sec`, `1.5 hours`, `250ms` or `1h30m`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let refusal = || format!("'{text}' is not a duration: write a number and a unit, as in '30 sec' or '5m'");
    let (mut rest, mut nanos) = (text.trim(), 0.0);
    loop {
        let (number, unit, after) = quantity(rest).ok_or_else(refusal)?;
        nanos += number
            * match unit.to_lowercase().as_str() {
                "" if text.trim() == "0" => 0.0,
                "ns" | "nano" | "nanos" | "nanosecond" | "nanoseconds" => 1.0,
                "us" | "µs" | "micro" | "micros" | "microsecond" | "microseconds" => 1e3,
                "ms" | "milli" | "millis" | "millisecond" | "milliseconds" => 1e6,
                "s" | "sec" | "secs" | "second" | "seconds" => 1e9,
                "m" | "min" | "mins" | "minute" | "minutes" => 60e9,
                "h" | "hr" | "hrs" | "hour" | "hours" => 3600e9,
                "d" | "day" | "days" => 86_400e9,
                "w" | "wk" | "wks" | "week" | "weeks" => 604_800e9,
                _ => return Err(refusal()),
            };
        rest = after;
        if nanos / 1e9 > MAX_SECONDS {
            return Err(format!("'{text}' is longer than the limit of 1000 years"));
        } else if rest.is_empty() {
            return Ok(Duration::from_nanos_u128(nanos.round() as u128));
        }
    }
}

/// Reads `1 GB` (which NiFi counts in powers of 1024), `1Gi`, `1G` (which Kubernetes counts in powers of 1000) or a
/// bare number of bytes.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let refusal = || format!("'{text}' is not a size: write a number and a unit, as in '10 MB' or '1Gi'");
    let (number, unit, _) = quantity(text.trim()).filter(|(.., rest)| rest.is_empty()).ok_or_else(refusal)?;
    // To Kubernetes a lone `m` is a thousandth, which nobody means.
    let lower = if unit == "m" { "?".to_owned() } else { unit.to_lowercase() };
    let (prefix, suffix) = lower.split_at_checked(1).unwrap_or_default();
    let power = ["k", "m", "g", "t", "p"].iter().position(|known| *known == prefix).map(|index| index as i32 + 1);
    let factor = match (power, suffix) {
        _ if matches!(lower.as_str(), "" | "b" | "byte" | "bytes") => 1.0,
        (Some(power), "") => 1000f64.powi(power),
        (Some(power), "b" | "i" | "ib") => 1024f64.powi(power),
        _ => return Err(refusal()),
    };
    Ok((number * factor) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_take_both_spellings() {
        for (text, millis) in
            [("30 sec", 30_000), ("30s", 30_000), ("1h30m", 5_400_000), (" 1.5 Mins ", 90_000), ("0", 0)]
        {
            assert_eq!(parse_duration(text), Ok(Duration::from_millis(millis)), "{text}");
        }
        for text in ["", "30", "sec", "-1 sec", "1 fortnight", "1,5 sec", "99999999 weeks"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_take_both_spellings() {
        for (text, bytes) in
            [("1 GB", 1 << 30), ("1Gi", 1 << 30), ("1G", 1_000_000_000), ("0B", 0), ("1.5 kb", 1536), ("7", 7)]
        {
            assert_eq!(parse_size(text), Ok(bytes), "{text}");
        }
        for text in ["", "GB", "-1 GB", "100m", "1 GB 2", "1 é"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
        assert_eq!(Size(1536).to_string(), "1.5 KiB");
    }
}
