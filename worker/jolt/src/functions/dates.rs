use jiff::civil::DateTime;
use jiff::{SignedDuration, Span, Timestamp};
use weir_expression::java::date::{DatePattern, Zone, epoch_millis};

use super::Function::{self, All, AllOrOne, Raw};
use super::text::texts;
use crate::Value;

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "nowEpochMillis" => Raw(|_| Some(Value::Long(epoch_millis(Timestamp::now())))),
        "now" => All(|arguments| texts(arguments).and_then(|[pattern, zone]| format(Timestamp::now(), pattern, zone))),
        "fromEpochMilli" => AllOrOne(
            |arguments| texts(&arguments[1..]).and_then(|[pattern, zone]| from_millis(&arguments[0], pattern, zone)),
            |millis| from_millis(millis, "yyyy-MM-dd'T'HH:mm:ssX", "UTC"),
        ),
        "toEpochMilli" => All(|arguments| {
            let [text, pattern, zone] = texts(arguments)?;
            Some(Value::Long(epoch_millis(parse(text, pattern, zone)?)))
        }),
        "formatDate" => All(reformat),
        "dateAdd" => All(|arguments| moved(arguments, 1)),
        // Jolt's spelling.
        "dateSubstract" => All(|arguments| moved(arguments, -1)),
        _ => return None,
    })
}

fn format(time: Timestamp, pattern: &str, zone: &str) -> Option<Value> {
    Some(DatePattern::new(pattern).ok()?.format(time, &Zone::new(zone).ok()?).ok()?.into())
}

fn from_millis(millis: &Value, pattern: &str, zone: &str) -> Option<Value> {
    format(Timestamp::from_millisecond(millis.long()?).ok()?, pattern, zone)
}

/// A date without a time is its start in `zone`.
fn parse(text: &str, pattern: &str, zone: &str) -> Option<Timestamp> {
    let parsed = DatePattern::new(pattern).ok()?.parse(text).ok()?;
    let own_zone = parsed.zone().filter(|_| parsed.time.is_some());
    let local = parsed.date?.to_datetime(parsed.time.unwrap_or_default());
    own_zone.or_else(|| Zone::new(zone).ok())?.rules().to_timestamp(local).ok()
}

fn reformat(arguments: &[Value]) -> Option<Value> {
    let (main, zones) = arguments.split_at_checked(3)?;
    let [text, from, to] = texts(main)?;
    let [from_zone, to_zone] = match zones {
        [] => ["Z"; 2],
        [one] => [one.text()?; 2],
        two => texts(two)?,
    };
    format(parse(text, from, from_zone)?, to, to_zone)
}

/// Moves the time on the zone's clock, so a day is a day also where the offset changes.
fn moved(arguments: &[Value], sign: i64) -> Option<Value> {
    let [text, pattern, amount, zone] = texts(arguments)?;
    let rules = Zone::new(zone).ok()?.rules().clone();
    let local = add(rules.to_datetime(parse(text, pattern, zone)?), amount, sign)?;
    format(rules.to_timestamp(local).ok()?, pattern, zone)
}

/// `amount` is like `P1Y2M3W4DT5H6M7.8S`. Each number may have a sign, and a leading one covers the date's part.
fn add(local: DateTime, amount: &str, sign: i64) -> Option<DateTime> {
    let (period, duration) =
        amount.split_once('T').map_or((amount, None), |(period, duration)| (period, Some(duration)));
    let period = period.to_ascii_uppercase();
    let period_sign = if period.starts_with('-') { -sign } else { sign };
    let [years, months, weeks, days] = match period.trim_start_matches(['+', '-']).strip_prefix('P')? {
        "" if duration.is_some() => [0; 4],
        parts => amounts::<i32, 4>(parts, "YMWD")?.map(|amount| i64::from(amount) * period_sign),
    };
    let [hours, minutes, seconds] =
        duration.map_or(Some([0.0; 3]), |parts| amounts::<f64, 3>(&parts.to_ascii_uppercase(), "HMS"))?;
    let time = SignedDuration::try_from_secs_f64((hours * 3600.0 + minutes * 60.0 + seconds) * sign as f64).ok()?;
    let local = local.checked_add(Span::new().try_months(years * 12 + months).ok()?).ok()?;
    local.checked_add(Span::new().try_days(weeks * 7 + days).ok()?).ok()?.checked_add(time).ok()
}

/// The number before each unit's letter. The units come in order, and there is at least one.
fn amounts<T: std::str::FromStr + Default + Copy, const N: usize>(text: &str, units: &str) -> Option<[T; N]> {
    let (mut amounts, mut rest) = ([T::default(); N], text);
    for (amount, unit) in amounts.iter_mut().zip(units.chars()) {
        if let Some((number, after)) = rest.split_once(unit) {
            (*amount, rest) = (number.parse().ok()?, after);
        }
    }
    (rest.is_empty() && !text.is_empty()).then_some(amounts)
}
