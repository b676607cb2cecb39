//! The functions that start an expression.

use std::net::{IpAddr, ToSocketAddrs};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering};

use super::Input::{Any, BooleanLiteral};
use super::{Call, Function, Input, Kind, Run, function, math};
use crate::error::{EvalError, quoted};
use crate::tree::Outcome;
use crate::value::Type::{self, Date, Text, Whole};
use crate::value::Value;

const fn subjectless(name: &'static str, arguments: &'static [Input], result: Type, run: Run) -> Function {
    function(name, Any, arguments, result, run).of_kind(Kind::Subjectless)
}

pub(super) const FUNCTIONS: &[Function] = &[
    subjectless("literal", &[Any], Text, |_, call| Ok(call.text(0)?.unwrap_or("null".into()).into())),
    subjectless("now", &[], Date, |_, _| super::dates::date(jiff::Timestamp::now())),
    subjectless("UUID", &[], Text, |_, _| Ok(uuid::Uuid::new_v4().to_string().into())),
    subjectless("nextInt", &[], Whole, |_, _| Ok(NEXT_INT.fetch_add(1, Ordering::Relaxed).into())),
    subjectless("random", &[], Whole, |_, _| Ok(fastrand::i64(0..).into())),
    subjectless("math", &[Any], Type::Number, |_, call| {
        call.text(0)?.map_or(Ok(Value::Null), |name| math::call(&name, &[]))
    }),
    subjectless("thread", &[], Text, |_, _| Ok(std::thread::current().name().unwrap_or("worker").to_owned().into())),
    subjectless("hostname", &[BooleanLiteral], Text, |_, call| {
        Ok(if call.value(0)?.to_boolean() == Some(true) { FULL_NAME.as_str() } else { HOST_NAME.as_str() }.into())
    })
    .requiring(0),
    subjectless("ip", &[], Text, |_, _| match *ADDRESS {
        Some(address) => Ok(address.to_string().into()),
        None => Err(EvalError::new(format!("this host's name, {}, has no address", quoted(&HOST_NAME)))),
    }),
    subjectless("getStateValue", &[Any], Text, |_, call| {
        Ok(call.text(0)?.and_then(|name| call.scope.variables.state(&name)).into())
    }),
    subjectless("getUri", &[Any; 7], Text, |_, call| uri(call)),
];

static NEXT_INT: AtomicI64 = AtomicI64::new(0);
static HOST_NAME: LazyLock<String> = LazyLock::new(|| dns_lookup::get_hostname().unwrap_or("localhost".into()));
static ADDRESS: LazyLock<Option<IpAddr>> = LazyLock::new(|| {
    (HOST_NAME.as_str(), 0).to_socket_addrs().ok()?.map(|address| address.ip()).min_by_key(IpAddr::is_ipv6)
});
static FULL_NAME: LazyLock<String> = LazyLock::new(|| {
    ADDRESS.and_then(|address| dns_lookup::lookup_addr(&address).ok()).unwrap_or_else(|| HOST_NAME.clone())
});

/// The seven-part constructor of `java.net.URI`.
fn uri<'a>(call: &Call<'a>) -> Outcome<'a> {
    let (scheme, user, host, path) = (call.text(0)?, call.text(1)?, call.text(2)?, call.text(4)?);
    let port = call.text(3)?.and_then(|port| port.parse::<i32>().ok()).filter(|port| *port >= -1);
    let port = port.ok_or_else(|| EvalError::new("the port must be a number, or -1 for none"))?;
    let invalid = |part: &str, text: &str| Err(EvalError::new(format!("{} is not a valid {part}", quoted(text))));
    let mut out = String::new();
    if let Some(scheme) = &scheme {
        if !scheme.starts_with(|c: char| c.is_ascii_alphabetic()) || !scheme.chars().all(|c| is_one_of(c, "+-.")) {
            return invalid("scheme", scheme);
        }
        if let Some(path) = path.as_ref().filter(|path| !path.is_empty() && !path.starts_with('/')) {
            return invalid("path: it must start with a slash", path);
        }
        out.extend([scheme, ":"]);
    }
    if let Some(host) = host {
        out.push_str("//");
        if let Some(user) = user {
            push_encoded(&mut out, &user, ";:&=+$,");
            out.push('@');
        }
        let is_label = |label: &str| {
            !label.is_empty() && label.chars().all(|c| is_one_of(c, "-")) && label.trim_matches('-') == label
        };
        match host.trim_start_matches('[').trim_end_matches(']') {
            bare if bare.parse::<std::net::Ipv6Addr>().is_ok() => out.extend(["[", bare, "]"]),
            _ if !host.is_empty() && host.split_terminator('.').all(is_label) => out.push_str(&host),
            _ => return invalid("host", &host),
        }
        if port != -1 {
            out.push_str(&format!(":{port}"));
        }
    }
    push_encoded(&mut out, &path.unwrap_or_default(), ":@&=+$,;/");
    for (mark, index) in [('?', 5), ('#', 6)] {
        if let Some(part) = call.text(index)? {
            out.push(mark);
            push_encoded(&mut out, &part, ";/?:@&=+$,[]");
        }
    }
    Ok(out.into())
}

fn is_one_of(c: char, others: &str) -> bool {
    c.is_ascii_alphanumeric() || others.contains(c)
}

fn push_encoded(out: &mut String, text: &str, allowed: &str) {
    for c in text.chars() {
        if is_one_of(c, "_-!.~'()*") || allowed.contains(c) || !(c.is_ascii() || c.is_control() || c.is_whitespace()) {
            out.push(c);
        } else {
            out.extend(c.encode_utf8(&mut [0; 4]).bytes().map(|byte| format!("%{byte:02X}")));
        }
    }
}
