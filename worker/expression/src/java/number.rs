//! Numbers as Java prints and parses them.

use std::fmt::LowerExp;

use super::string;

/// `Double.toString`: `1.0`, `0.001`, `1.0E7`, `NaN`.
pub fn double_to_string(number: f64) -> String {
    to_string(number, number)
}

/// `Float.toString`.
pub fn float_to_string(number: f32) -> String {
    to_string(number, number.into())
}

fn to_string(number: impl LowerExp + std::fmt::Debug, value: f64) -> String {
    if value.is_infinite() {
        return if value > 0.0 { "Infinity" } else { "-Infinity" }.into();
    }
    if value.is_nan() || value == 0.0 || (1e-3..1e7).contains(&value.abs()) {
        return format!("{number:?}");
    }
    let shortest = format!("{number:e}");
    // Java prints at least two digits, and picks the two that are closest.
    if shortest.contains('.') { shortest.replace('e', "E") } else { format!("{number:.1e}").replace('e', "E") }
}

/// `Double.parseDouble`, with its type suffixes and hexadecimal form.
pub fn parse_double(text: &str) -> Option<f64> {
    let text = string::trim(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let magnitude = match unsigned {
        "NaN" => f64::NAN,
        "Infinity" => f64::INFINITY,
        _ => {
            let body = unsigned.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(unsigned);
            match body.strip_prefix("0x").or(body.strip_prefix("0X")) {
                Some(hexadecimal) => parse_hexadecimal(hexadecimal)?,
                None if body.starts_with(|c: char| c.is_ascii_digit() || c == '.') => body.parse().ok()?,
                None => return None,
            }
        }
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn parse_hexadecimal(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    Some(digits as f64 * 2f64.powi(exponent.parse::<i32>().ok()?.saturating_sub(4 * fraction.len() as i32)))
}
