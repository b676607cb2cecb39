use bigdecimal::{BigDecimal, RoundingMode, Zero};

use super::{group, mandatory_digits, marks};

/// `number` is in XPath's canonical spelling.
pub fn format_number(number: &str, picture: &str) -> Result<String, String> {
    let bad = || format!("'{picture}' is not a picture of a number");
    let (is_negative, magnitude) = number.strip_prefix('-').map_or((false, number), |rest| (true, rest));
    let (sign, picture) = match picture.split_once(';') {
        Some((_, negative)) if is_negative => ("", negative),
        Some((positive, _)) => ("", positive),
        None => (if is_negative { "-" } else { "" }, picture),
    };
    let is_active = |c: char| c.is_ascii_digit() || matches!(c, '#' | '.' | ',');
    let (first, last) = picture.find(is_active).zip(picture.rfind(is_active)).ok_or_else(bad)?;
    let (prefix, body, suffix) = (&picture[..first], &picture[first..=last], &picture[last + 1..]);
    let (mantissa, exponent) = body.split_once('e').map_or((body, None), |(left, right)| (left, Some(right)));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if !mantissa.chars().all(is_active) || fraction.contains('.') || mantissa.chars().all(|c| matches!(c, '.' | ',')) {
        return Err(bad());
    }
    let mut value: BigDecimal = match magnitude {
        "INF" => return Ok(format!("{sign}{prefix}Infinity{suffix}")),
        "NaN" => return Ok("NaN".into()),
        _ => magnitude.parse().map_err(|_| format!("'{number}' is not a number"))?,
    };
    for (mark, factor) in [('%', 100), ('‰', 1000)] {
        if picture.contains(mark) {
            value *= BigDecimal::from(factor);
        }
    }
    let mut tail = String::new();
    if let Some(exponent) = exponent {
        let power = if value.is_zero() { 0 } else { value.order_of_magnitude() + 1 - mandatory_digits(whole) as i64 };
        value *= BigDecimal::new(1.into(), power);
        tail = format!("e{}{:02$}", if power < 0 { "-" } else { "" }, power.abs(), exponent.len().min(999));
    }
    let places = fraction.replace(',', "").len();
    let rounded = value.with_scale_round(places as i64, RoundingMode::HalfEven).to_plain_string();
    let (left, right) = rounded.split_once('.').unwrap_or((&rounded, ""));
    let left = left.trim_start_matches('0');
    let right = &right[..right.trim_end_matches('0').len().max(mandatory_digits(fraction)).min(right.len())];
    let least = mandatory_digits(whole).max(usize::from(right.is_empty()));
    let left = group(&("0".repeat(least.saturating_sub(left.len())) + left), &marks(whole.chars().rev()));
    let mut right = right.to_owned();
    for (at, mark) in marks(fraction.chars()).into_iter().rev() {
        if at < right.len() {
            right.insert(at, mark);
        }
    }
    Ok(format!("{sign}{prefix}{left}{}{right}{tail}{suffix}", if right.is_empty() { "" } else { "." }))
}
