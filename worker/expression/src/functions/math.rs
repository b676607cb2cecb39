//! The methods of `java.lang.Math`. NiFi finds one by the exact types of its arguments, and converts none.

use crate::error::{EvalError, quoted};
use crate::tree::Outcome;
use crate::value::Number::{self, Decimal, Whole};

pub(super) fn call(name: &str, arguments: &[Number]) -> Outcome<'static> {
    let exact = |result: Option<i128>| {
        let fitting = result.and_then(|result| i64::try_from(result).ok());
        fitting.map(Into::into).ok_or_else(|| EvalError::new(format!("{name} overflows or divides by zero")))
    };
    let found = match (name, arguments) {
        ("random", []) => Some(Ok(fastrand::f64().into())),
        ("round", &[Decimal(x)]) => Some(Ok(((if x - x.floor() >= 0.5 { x.ceil() } else { x.floor() }) as i64).into())),
        ("getExponent", &[Decimal(x)]) => Some(Ok((((x.to_bits() >> 52) & 0x7ff) as i64 - 1023).into())),
        ("scalb", &[Decimal(x), Whole(scale)]) => {
            let scale = scale as i32;
            Some(Ok((x * 2f64.powi(scale / 2) * 2f64.powi(scale - scale / 2)).into()))
        }
        (_, &[Decimal(x)]) => of_decimal(name, x).map(|result| Ok(result.into())),
        (_, &[Decimal(x), Decimal(y)]) => of_decimals(name, x, y).map(|result| Ok(result.into())),
        (_, &[Whole(x)]) => of_whole(name, x).map(exact),
        (_, &[Whole(x), Whole(y)]) => of_wholes(name, x.into(), y.into()).map(exact),
        _ => None,
    };
    found.unwrap_or_else(|| {
        let types = arguments.iter().map(|argument| if matches!(argument, Whole(_)) { "long" } else { "double" });
        let types = types.collect::<Vec<_>>().join(", ");
        Err(EvalError::new(format!("Math has no method {} for ({types}); toDecimal() makes a double", quoted(name))))
    })
}

fn of_decimal(name: &str, x: f64) -> Option<f64> {
    Some(match name {
        "abs" => x.abs(),
        "acos" => x.acos(),
        "asin" => x.asin(),
        "atan" => x.atan(),
        "cbrt" => x.cbrt(),
        "ceil" => x.ceil(),
        "cos" => x.cos(),
        "cosh" => x.cosh(),
        "exp" => x.exp(),
        "expm1" => x.exp_m1(),
        "floor" => x.floor(),
        "log" => x.ln(),
        "log10" => x.log10(),
        "log1p" => x.ln_1p(),
        "nextDown" => x.next_down(),
        "nextUp" => x.next_up(),
        "rint" => x.round_ties_even(),
        "signum" if x == 0.0 => x,
        "signum" => x.signum(),
        "sin" => x.sin(),
        "sinh" => x.sinh(),
        "sqrt" => x.sqrt(),
        "tan" => x.tan(),
        "tanh" => x.tanh(),
        "toDegrees" => x.to_degrees(),
        "toRadians" => x.to_radians(),
        "ulp" if x.is_infinite() => f64::INFINITY,
        "ulp" => x.abs().next_up() - x.abs(),
        _ => return None,
    })
}

fn of_decimals(name: &str, x: f64, y: f64) -> Option<f64> {
    Some(match name {
        "max" | "min" | "nextAfter" if x.is_nan() || y.is_nan() => f64::NAN,
        "max" => std::cmp::max_by(x, y, f64::total_cmp),
        "min" => std::cmp::min_by(x, y, f64::total_cmp),
        "nextAfter" if x < y => x.next_up(),
        "nextAfter" if x > y => x.next_down(),
        "nextAfter" => y,
        "pow" if y.is_nan() || (x.abs() == 1.0 && y.is_infinite()) => f64::NAN,
        "pow" => x.powf(y),
        "atan2" => x.atan2(y),
        "copySign" => x.copysign(y),
        "hypot" => x.hypot(y),
        "IEEEremainder" => {
            let rest = x % (2.0 * y);
            if y.is_infinite() || rest == 0.0 { rest } else { rest - y * (rest / y).round_ties_even() }
        }
        _ => return None,
    })
}

/// The outer `None` is an unknown method, the inner one an arithmetic error.
fn of_whole(name: &str, x: i64) -> Option<Option<i128>> {
    let wide = i128::from(x);
    Some(match name {
        "abs" => Some(x.wrapping_abs().into()),
        "absExact" => Some(wide.abs()),
        "negateExact" => Some(-wide),
        "incrementExact" => Some(wide + 1),
        "decrementExact" => Some(wide - 1),
        "toIntExact" => i32::try_from(x).ok().map(Into::into),
        _ => return None,
    })
}

fn of_wholes(name: &str, x: i128, y: i128) -> Option<Option<i128>> {
    let floor = |x: i128| (x * y.signum()).checked_div_euclid(y.abs());
    let ceiling = floor(-x).map(|quotient| -quotient);
    Some(match name {
        "max" => Some(x.max(y)),
        "min" => Some(x.min(y)),
        "addExact" => Some(x + y),
        "subtractExact" => Some(x - y),
        "multiplyExact" => Some(x * y),
        "multiplyHigh" => Some((x * y) >> 64),
        "divideExact" => x.checked_div(y),
        "floorDiv" | "floorDivExact" => floor(x),
        "ceilDiv" | "ceilDivExact" => ceiling,
        "floorMod" => floor(x).map(|quotient| x - quotient * y),
        "ceilMod" => ceiling.map(|quotient| x - quotient * y),
        "powExact" => u32::try_from(y).ok().and_then(|exponent| x.checked_pow(exponent)),
        _ => return None,
    })
}
