//! What the recorded answers cannot show: messages, limits, parameters and values that change.

use std::borrow::Cow;
use std::collections::BTreeMap;

use weir_expression::{Expression, parameter_references, substitute_parameters};

const ORDER: [(&str, &str); 3] = [("city", "Oslo"), ("quantity", "12"), ("orderType", "digital")];

fn value(text: &str) -> String {
    Expression::parse(text).unwrap().evaluate(&ORDER).unwrap().into_owned()
}

fn refusal(text: &str) -> String {
    Expression::parse(text).and_then(|expression| expression.validate()).unwrap_err().to_string()
}

fn failure(text: &str, subject: &str) -> String {
    Expression::parse(text).unwrap().evaluate(&[("a", subject)]).unwrap_err().to_string()
}

#[test]
fn routing_expressions_borrow_their_results() {
    assert_eq!(value("${city:toUpper()}-${quantity:plus(1)}"), "OSLO-13");
    for (text, expected) in [("${quantity:gt(10):ifElse('bulk', 'single')}", "bulk"), ("${city}", "Oslo")] {
        let expression = Expression::parse(text).unwrap();
        assert!(matches!(expression.evaluate(&ORDER), Ok(Cow::Borrowed(found)) if found == expected));
    }
    assert!(Expression::parse("${orderType:equals('digital')}").unwrap().evaluate_bool(&ORDER).unwrap());
}

#[test]
fn refusals_name_the_cause() {
    for (text, expected) in [
        ("${a:toUpperCase()}", "did you mean toUpper()?"),
        ("${a:equals(‘x’)}", "typographic"),
        ("${a:equals(“x y”)}", "typographic"),
        ("${a:equals('x’)}", "typographic"),
        ("${‘a’}", "typographic"),
        ("${count}", "write 'count' in quotes"),
        ("${a:substring()}", "takes 1 to 2 arguments, not 0"),
        ("${a:matches('(')}", "a group is not closed"),
        ("${toUpper()}", "needs a subject"),
    ] {
        assert!(refusal(text).contains(expected), "{}", refusal(text));
    }
    assert_eq!(value("${city:append('’s')}"), "Oslo’s");
}

#[test]
fn limits_are_errors() {
    assert!(refusal(&format!("{}a{}", "${".repeat(10_000), "}".repeat(10_000))).contains("nested more than 64"));
    assert_eq!(value(&format!("${{city{}}}", ":trim()".repeat(10_000))), "Oslo");
    assert!(failure("${a:repeat(2000000000)}", "x").contains("64 MiB"));
    assert!(failure("${a:padLeft(2000000000)}", "x").contains("64 MiB"));
    assert!(failure("${a:evaluateELString()}", "${a:evaluateELString()}").contains("nested"));
}

#[test]
fn parameters_resolve_inside_and_outside_expressions() {
    let known = [("dir", "/in"), ("a b", "x"), ("el", "${city}"), ("again", "#{dir}")];
    let known: BTreeMap<_, _> = known.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    for (text, expected) in [
        ("#{dir}/${city}", "/in/Oslo"),
        ("#{'a b'}${#{'a b'}:toUpper()}${city:append(#{dir})}", "xXOslo/in"),
        ("a ##{dir} ###{dir} ####{dir} ## #", "a #{dir} #/in ##{dir} ## #"),
        ("#{el} ${#{el}} #{again}", "Oslo ${city} #{dir}"),
        ("${literal('#{dir}')} ${literal('${#{dir}}')}", "#{dir} /in"),
    ] {
        assert_eq!(Expression::parse_with(text, &known).unwrap().evaluate(&ORDER).unwrap(), expected);
    }
    assert_eq!(Expression::parse_with("#{dir}/x", &known).unwrap().constant(), Some("/in/x"));
    assert!(Expression::parse_with("${#{nope}}", &known).unwrap_err().to_string().contains("`nope` is not defined"));
    assert_eq!(substitute_parameters("${#{dir}}", &known).unwrap(), "${/in}");
    assert_eq!(parameter_references("#{a} ${#{'b c'}} ##{d} #{a}"), ["a", "b c"]);
}

#[test]
fn names_fall_back_to_the_environment() {
    assert_eq!(value("${CARGO_PKG_NAME}"), env!("CARGO_PKG_NAME"));
    let expression = Expression::parse("${CARGO_PKG_NAME}").unwrap();
    assert_eq!(expression.evaluate(&[("CARGO_PKG_NAME", "mine")]).unwrap(), "mine");
}

#[test]
fn host_functions_describe_this_machine() {
    let name = std::process::Command::new("uname").arg("-n").output().unwrap().stdout;
    assert_eq!(value("${hostname()}\n").as_bytes(), name);
    match Expression::parse("${ip()}").unwrap().evaluate(&()) {
        Ok(address) => assert!(address.parse::<std::net::IpAddr>().is_ok()),
        Err(error) => assert!(error.to_string().contains("has no address")),
    }
}

#[test]
fn state_is_apart_from_attributes() {
    struct Stateful;
    impl weir_expression::Variables for Stateful {
        fn get(&self, _: &str) -> Option<Cow<'_, str>> {
            None
        }

        fn for_each(&self, _: &mut dyn FnMut(&str, &str)) {}

        fn state(&self, name: &str) -> Option<Cow<'_, str>> {
            (name == "total").then_some("41".into())
        }
    }
    let expression = Expression::parse("${getStateValue('total'):plus(1)}|${getStateValue('other')}|${total}").unwrap();
    assert_eq!(expression.evaluate(&Stateful).unwrap(), "42||");
}
