use std::borrow::Cow;
use std::io::Write;

use indexmap::IndexMap;
use weir_expression::java::charset::{Charset, Encoder};
use weir_expression::java::regex::{Flags, Regex};
use weir_expression::java::string;
use weir_flow::{
    ConfigError, ContentWriter, Declaration, DynamicProperties, Example, Expression, Fault, FlowFile, Kind, NewContent,
    Processor, Property, Result, Scope, Session, Settings, SmolStr,
};

use super::reading::{Line, Lines, without_mark};
use super::{CHARACTER_SET, Extended, Pattern};
use crate::common::{MATCHED, ORIGINAL, REGEX, UNMATCHED, charset, choices, data_cause, key};

const BY_NAME: &str = "Route to each matching Property Name";
const IF_ALL: &str = "Route to 'matched' if line matches all conditions";
const ROUTING: Property = Property::new(
    "Routing Strategy",
    choices![BY_NAME, IF_ALL, "Route to 'matched' if lines matches any condition"],
    "Whether each condition has a relationship of its own, or all of them decide on `matched` together.",
)
.default(BY_NAME);
const SATISFIES: &str = "Satisfies Expression";
const STARTS_WITH: &str = "Starts With";
const ENDS_WITH: &str = "Ends With";
const CONTAINS: &str = "Contains";
const MATCHES_REGEX: &str = "Matches Regular Expression";
const CONTAINS_REGEX: &str = "Contains Regular Expression";
const MATCHING: Property = Property::new(
    "Matching Strategy",
    choices![SATISFIES, STARTS_WITH, ENDS_WITH, CONTAINS, "Equals", MATCHES_REGEX, CONTAINS_REGEX],
    "How a line is compared with each condition. An expression sees `line`, with its ending, and `lineNo`.",
)
.required();
const TRIM: Property =
    Property::new("Ignore Leading/Trailing Whitespace", Kind::Boolean, "Whether a line is trimmed for comparing.")
        .default("true");
const IGNORE_CASE: Property =
    Property::new("Ignore Case", Kind::Boolean, "Whether letter case is ignored. Expressions never ignore it.")
        .default("false");
const GROUPING: Property = Property::new(
    "Grouping Regular Expression",
    REGEX,
    "Matched against each whole line. Lines whose groups differ go into different FlowFiles.",
);

const ROUTE: &str = "RouteText.Route";
const GROUP: &str = "RouteText.Group";
/// The most that an output keeps in memory before it writes, and what it takes besides.
const OUTPUT_BUFFER: usize = 128 << 10;
const OUTPUT_OVERHEAD: usize = 1024;

pub static DECLARATION: Declaration = Declaration {
    properties: &[ROUTING, MATCHING, CHARACTER_SET, TRIM, IGNORE_CASE, GROUPING],
    dynamic_properties: Some(DynamicProperties {
        kind: Kind::Text,
        scope: Scope::Attributes,
        description: "A condition. Under the default strategy, lines that meet it go to the relationship of this name.",
    }),
    relationships: &[MATCHED, UNMATCHED, ORIGINAL],
    dynamic_relationships: Some(|settings| routes(settings).into_iter().map(String::from).collect()),
    writes: &[(ROUTE, "The relationship that the FlowFile went to."), (GROUP, "The groups that its lines share.")],
    example: Some(Example {
        properties: &[("Matching Strategy", STARTS_WITH), ("errors", "ERROR")],
        given: &[(&[], "ERROR disk\nINFO fine\nERROR link\n")],
        expect: &[("errors", &[], Some("ERROR disk\nERROR link\n")), ("unmatched", &[], Some("INFO fine\n"))],
    }),
    ..Declaration::processor("RouteText", "Routes each line of the content by conditions on it.", build)
};

fn routes(settings: &Settings) -> Vec<&str> {
    let fixed = [UNMATCHED.name, ORIGINAL.name];
    let named = settings.dynamic().iter().map(|value| value.name.as_str()).filter(|name| !fixed.contains(name));
    [if settings.is(&ROUTING, BY_NAME) { named.collect() } else { vec![MATCHED.name] }, fixed.into()].concat()
}

type Comparison = fn(&str, &str) -> bool;

enum Condition {
    Satisfies(Expression),
    Text(Expression, Comparison),
    Regex { pattern: Pattern, is_whole: bool },
}

/// A condition, with what depends on the FlowFile filled in.
enum Test<'c> {
    Satisfies(&'c Expression),
    Text(String, Comparison),
    Regex { regex: Cow<'c, Regex>, is_whole: bool },
}

struct RouteText {
    conditions: Vec<(String, Condition)>,
    /// Whether `matched` needs all conditions or any; `None` when each has its own relationship.
    needs_all: Option<bool>,
    charset: Charset,
    trims: bool,
    lowers_case: bool,
    grouping: Option<Regex>,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let (matching, ignores_case) = (settings.get::<String>(&MATCHING)?, settings.get(&IGNORE_CASE)?);
    let mut conditions = Vec::new();
    for value in settings.dynamic() {
        let expression = value.expression.clone();
        let condition = match matching.as_str() {
            SATISFIES => {
                expression.validate_boolean().map_err(|error| ConfigError::named(&value.name, error))?;
                Condition::Satisfies(expression)
            }
            MATCHES_REGEX | CONTAINS_REGEX => {
                let flags = Flags { case_insensitive: ignores_case, ..Flags::default() };
                let pattern = Pattern::new(&value.name, &expression, flags, false)?;
                Condition::Regex { pattern, is_whole: matching == MATCHES_REGEX }
            }
            STARTS_WITH => Condition::Text(expression, |line, text| line.starts_with(text)),
            ENDS_WITH => Condition::Text(expression, |line, text| line.ends_with(text)),
            CONTAINS => Condition::Text(expression, |line, text| line.contains(text)),
            _ => Condition::Text(expression, |line, text| line == text),
        };
        conditions.push((value.name.clone(), condition));
    }
    let grouping = settings.parse(&GROUPING, Regex::new)?;
    if grouping.as_ref().is_some_and(|regex| regex.group_count() == 0) {
        return Err(ConfigError::at(&GROUPING, "the pattern needs a group"));
    }
    let Some((_, first)) = conditions.first() else {
        return Err(ConfigError::new("at least one condition is needed, as a property with a name of your own"));
    };
    Ok(Box::new(RouteText {
        lowers_case: ignores_case && matches!(first, Condition::Text(..)),
        conditions,
        needs_all: (!settings.is(&ROUTING, BY_NAME)).then(|| settings.is(&ROUTING, IF_ALL)),
        charset: charset(settings, &CHARACTER_SET)?,
        trims: settings.get(&TRIM)?,
        grouping,
    }))
}

impl Processor for RouteText {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        for mut flowfile in session.batch()? {
            let outputs = match self.sort_lines(session, &flowfile) {
                Ok(outputs) => outputs,
                Err(fault) => {
                    session.retry_later(flowfile, data_cause(fault)?);
                    continue;
                }
            };
            for ((route, group), content) in outputs {
                let mut child = session.child(&flowfile);
                session.set_content(&mut child, content);
                child.put(key(ROUTE), route);
                child.put(key(GROUP), Vec::from_iter(group.into_iter().map(Option::unwrap_or_default)).join(", "));
                session.route(child, route);
            }
            flowfile.put(key(ROUTE), key(ORIGINAL.name));
            session.route(flowfile, ORIGINAL);
        }
        Ok(())
    }
}

/// A relationship, and the values of the grouping pattern.
type Destination<'r> = (&'r str, Vec<Option<SmolStr>>);

struct Output {
    writer: ContentWriter,
    encoder: Encoder,
    written: usize,
}

impl RouteText {
    fn sort_lines(&self, session: &mut Session, flowfile: &FlowFile) -> Result<Vec<(Destination<'_>, NewContent)>> {
        let tests =
            self.conditions.iter().map(|(_, condition)| self.test(condition, flowfile)).collect::<Result<Vec<_>>>()?;
        let mut lines = Lines::new(session, flowfile, self.charset)?;
        let mut outputs: IndexMap<Destination, Output> = IndexMap::new();
        let (mut routes, mut bytes, mut held) = (Vec::new(), Vec::new(), 0);
        while let Some(line) = lines.next()? {
            let compared = self.compared(&line);
            self.choose_routes(&tests, flowfile, &line, compared, &mut routes)?;
            let groups = self
                .grouping
                .as_ref()
                .map(|regex| regex.match_groups(compared))
                .transpose()
                .map_err(Fault::data)?
                .flatten();
            let count = groups.as_ref().and(self.grouping.as_ref()).map_or(0, Regex::group_count);
            for route in routes.drain(..) {
                let group = (1..=count).map(|group| groups.as_ref()?.get(group).map(SmolStr::from)).collect();
                let output = outputs.entry((route, group)).or_insert_with(|| {
                    held += OUTPUT_OVERHEAD;
                    Output { writer: session.writer(), encoder: self.charset.encoder(), written: 0 }
                });
                bytes.clear();
                output.encoder.push(&line.text, false, &mut bytes);
                output.writer.write_all(&bytes)?;
                held += 2 * bytes.len().min(OUTPUT_BUFFER.saturating_sub(output.written));
                output.written += bytes.len();
                session.check_memory(held as u64)?;
            }
        }
        outputs.into_iter().map(|(destination, output)| Ok((destination, output.writer.finish()?))).collect()
    }

    fn test<'c>(&self, condition: &'c Condition, flowfile: &FlowFile) -> Result<Test<'c>> {
        Ok(match condition {
            Condition::Satisfies(expression) => Test::Satisfies(expression),
            Condition::Text(expression, compare) => {
                Test::Text(self.cased(&expression.evaluate(flowfile)?).into(), *compare)
            }
            Condition::Regex { pattern, is_whole } => {
                Test::Regex { regex: pattern.get(flowfile)?, is_whole: *is_whole }
            }
        })
    }

    fn cased<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.lowers_case { text.to_lowercase().into() } else { text.into() }
    }

    /// Untrimmed, an empty line keeps the first character of its ending, as in NiFi.
    fn compared<'l>(&self, line: &'l Line) -> &'l str {
        let text = if line.number == 1 { without_mark(&line.text) } else { &line.text };
        if self.trims {
            string::trim(text)
        } else {
            &text[..text.trim_end_matches(['\r', '\n']).len().max(1).min(text.len())]
        }
    }

    fn choose_routes<'r>(
        &'r self,
        tests: &[Test],
        flowfile: &FlowFile,
        line: &Line,
        compared: &str,
        routes: &mut Vec<&'r str>,
    ) -> Result<()> {
        let cased = self.cased(compared);
        let variables = Extended(flowfile, |name: &str| match name {
            "line" => Some(Cow::Borrowed(&*line.text)),
            "lineNo" => Some(line.number.to_string().into()),
            _ => None,
        });
        for ((name, _), test) in self.conditions.iter().zip(tests) {
            let is_met = match test {
                Test::Satisfies(expression) => expression.evaluate_bool(&variables)?,
                Test::Text(text, compare) => compare(&cased, text),
                Test::Regex { regex, is_whole: true } => regex.matches(compared).map_err(Fault::data)?,
                Test::Regex { regex, is_whole: false } => regex.find(compared).map_err(Fault::data)?,
            };
            match self.needs_all {
                None => routes.extend(is_met.then_some(name.as_str())),
                Some(needs_all) if is_met != needs_all => {
                    routes.push(if is_met { MATCHED.name } else { UNMATCHED.name });
                    break;
                }
                Some(_) => {}
            }
        }
        if routes.is_empty() {
            routes.push(if self.needs_all == Some(true) { MATCHED.name } else { UNMATCHED.name });
        }
        Ok(())
    }
}
