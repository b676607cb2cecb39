use jiff::Timestamp;
use weir_expression::java::charset::Charset;
use weir_expression::java::date::date_to_string;
use weir_expression::java::regex::Regex;
use weir_flow::{
    ConfigError, Declaration, Example, Expression, Fault, FlowFile, Kind, Level, Processor, Property, Result, Scope,
    Session, Settings, SmolStr,
};

use super::{LEVELS, level};
use crate::common::{CHARSET, Evaluated, REGEX, SUCCESS, for_each_or_retry, key, names, number};

const LEVEL: Property =
    Property::new("Log Level", LEVELS, "The message's level. `trace` counts as `debug`.").default("info");
const PAYLOAD: Property =
    Property::new("Log Payload", Kind::Boolean, "Adds the content, if it is under 1 MiB.").default("false");
const LOG: Property = Property::new("Attributes to Log", Kind::Text, "Only these names, separated by commas.");
const LOG_PATTERN: Property = Property::new("Attributes to Log Regular Expression", REGEX, "Only names that match.")
    .aliases(&["attributes-to-log-regex"])
    .default(".*");
const IGNORE: Property = Property::new("Attributes to Ignore", Kind::Text, "Not these names, separated by commas.");
const IGNORE_PATTERN: Property =
    Property::new("Attributes to Ignore Regular Expression", REGEX, "Not names that match.")
        .aliases(&["attributes-to-ignore-regex"]);
const PROPERTIES: Property =
    Property::new("Log FlowFile Properties", Kind::Boolean, "Adds `entryDate`, `lineageStartDate` and `fileSize`.")
        .default("true");
const FORMAT: Property = Property::new(
    "Output Format",
    Kind::Choice(&[("Line per Attribute", "Line per Attribute"), ("Single Line", "Single Line")]),
    "How the attributes are laid out.",
)
.default("Line per Attribute");
const PREFIX: Property = Property::new("Log Prefix", Kind::Text, "A title for the rules above and below the lines.")
    .scope(Scope::Attributes);
const CHARACTER_SET: Property = Property::new("Character Set", CHARSET, "How the content is encoded.")
    .aliases(&["character-set"])
    .default("UTF-8")
    .scope(Scope::Attributes);

pub static DECLARATION: Declaration = Declaration {
    properties: &[LEVEL, PAYLOAD, LOG, LOG_PATTERN, IGNORE, IGNORE_PATTERN, PROPERTIES, FORMAT, PREFIX, CHARACTER_SET],
    relationships: &[SUCCESS],
    example: Some(Example {
        properties: &[("Log Level", "debug"), ("Attributes to Log", "id"), ("Output Format", "Single Line")],
        given: &[(&[("id", "7")], "order")],
        expect: &[("success", &[], Some("order"))],
    }),
    ..Declaration::processor("LogAttribute", "Logs each FlowFile's attributes, and its content if asked.", build)
};

const MAX_PAYLOAD: u64 = 1 << 20;

struct LogAttribute {
    level: Level,
    /// How to read the content, if it is logged.
    payload: Option<Evaluated<Charset>>,
    only: (Vec<SmolStr>, Option<Regex>),
    ignored: (Vec<SmolStr>, Option<Regex>),
    properties: bool,
    single_line: bool,
    prefix: Option<Expression>,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let list = |property| names(settings.text(property).unwrap_or_default());
    let payload = settings.get::<bool>(&PAYLOAD)?.then(|| Evaluated::new(settings, &CHARACTER_SET, Charset::for_name));
    Ok(Box::new(LogAttribute {
        level: settings.parse(&LEVEL, level)?.unwrap_or(Level::Info),
        payload: payload.transpose()?,
        only: (list(&LOG), settings.parse(&LOG_PATTERN, Regex::new)?),
        ignored: (list(&IGNORE), settings.parse(&IGNORE_PATTERN, Regex::new)?),
        properties: settings.get(&PROPERTIES)?,
        single_line: settings.is(&FORMAT, "Single Line"),
        prefix: settings.optional(&PREFIX)?,
    }))
}

impl Processor for LogAttribute {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        for_each_or_retry(session, |session, flowfile| {
            let mut message = format!("logging for FlowFile {}\n{}", flowfile.id, self.describe(flowfile)?);
            match &self.payload {
                Some(_) if flowfile.size() >= MAX_PAYLOAD => message += "\nThe content is too large to log.",
                Some(charset) => message = message + "\n" + &charset.get(flowfile)?.decode(session.bytes(flowfile)?),
                None => {}
            }
            session.bulletin(self.level, message.trim_end());
            Ok(SUCCESS)
        })
    }
}

impl LogAttribute {
    fn is_logged(&self, name: &SmolStr) -> Result<bool> {
        let matches =
            |pattern: &Option<Regex>| pattern.as_ref().map(|it| it.matches(name).map_err(Fault::data)).transpose();
        Ok((self.only.0.is_empty() || self.only.0.contains(name))
            && !self.ignored.0.contains(name)
            && matches(&self.only.1)? != Some(false)
            && matches(&self.ignored.1)? != Some(true))
    }

    /// In NiFi's layout, which log searches rely on.
    fn describe(&self, flowfile: &FlowFile) -> Result<String> {
        let mut attributes = Vec::new();
        for (name, value) in flowfile.all_attributes() {
            attributes.extend(self.is_logged(&name)?.then_some((name, value)));
        }
        let date = |millis| date_to_string(Timestamp::from_millisecond(millis).unwrap_or_default()).into();
        let properties = self.properties.then(|| {
            [
                (key("entryDate"), date(flowfile.entry_date)),
                (key("lineageStartDate"), date(flowfile.lineage_start)),
                (key("fileSize"), number(flowfile.size())),
            ]
        });
        if self.single_line {
            attributes.extend(properties.into_iter().flatten());
            attributes.sort();
            let pairs: Vec<_> = attributes.iter().map(|(name, value)| format!("{name}={value}")).collect();
            return Ok(format!("FlowFile Properties: {{{}}}", pairs.join(", ")));
        }
        let section = |title: &str, pairs: &[(SmolStr, SmolStr)]| {
            pairs.iter().fold(format!("\n{title}"), |text, (name, value)| {
                text + "\nKey: '" + name + "'\n\tValue: '" + value + "'"
            })
        };
        let title = self.prefix.as_ref().map(|prefix| prefix.evaluate(flowfile)).transpose()?.unwrap_or_default();
        let title = if title.chars().count() > 40 { format!("{title:.37}...").into() } else { title };
        let properties = properties.map(|pairs| section("FlowFile Properties", &pairs)).unwrap_or_default();
        Ok(format!("{title:-^50}{properties}{}\n{title:-^50}", section("FlowFile Attribute Map Content", &attributes)))
    }
}
