use weir_expression::java::charset::Charset;
use weir_expression::java::string::{is_blank, length, sort_as_hash_set, substring, trim};
use weir_flow::{
    ConfigError, Declaration, Expression, Fault, FlowFile, Kind, Processor, Property, Relationship, Result, Scope,
    Session, Settings,
};
use weir_processors::common::{CHARSET, FAILURE, SUCCESS, charset};

use crate::visit::{self, CacheUser, SERVICE, Visit, identifier, refuse, with_cache};

const IDENTIFIER: Property = Property {
    description: "The entry's key, or several keys separated by commas.",
    ..visit::IDENTIFIER.default("${hash.value}")
};
const ATTRIBUTE: Property = Property::new(
    "Put Cache Value In Attribute",
    Kind::Text,
    "The attribute that gets the value, with `.KEY` added if there are several keys. Default: it replaces the content.",
)
.scope(Scope::Attributes);
const MAX_LENGTH: Property =
    Property::new("Max Length To Put In Attribute", Kind::POSITIVE, "A longer value is cut to this many characters.")
        .default("256");
const CHARACTER_SET: Property =
    Property::new("Character Set", CHARSET, "Of a value that goes into an attribute.").default("UTF-8");

const NOT_FOUND: Relationship = Relationship::new("not-found", "FlowFiles with a key that the cache lacks.");

pub static DECLARATION: Declaration = Declaration {
    properties: &[IDENTIFIER, SERVICE, ATTRIBUTE, MAX_LENGTH, CHARACTER_SET],
    relationships: &[SUCCESS, NOT_FOUND, FAILURE],
    blocking: true,
    ..Declaration::processor(
        "FetchDistributedMapCache",
        "Puts a value from a map cache into a FlowFile's content or attributes.",
        build,
    )
};

struct Fetch {
    identifier: Expression,
    attribute: Option<Expression>,
    max_length: usize,
    charset: Charset,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let attribute: Option<Expression> = settings.optional(&ATTRIBUTE)?;
    let identifier: Expression = settings.get(&IDENTIFIER)?;
    if attribute.is_none() && identifier.constant().is_some_and(|text| keys(text).len() > 1) {
        return Err(ConfigError::at(&ATTRIBUTE, "it is required when there are several keys"));
    }
    let (max_length, charset) = (settings.get(&MAX_LENGTH)?, charset(settings, &CHARACTER_SET)?);
    with_cache(settings, Fetch { identifier, attribute, max_length, charset })
}

fn keys(list: &str) -> Vec<&str> {
    list.split(',').filter(|key| !key.is_empty()).map(trim).collect()
}

impl Fetch {
    fn fetch(&self, session: &mut Session, visit: &Visit, flowfile: &mut FlowFile) -> Result<Relationship> {
        let list = identifier(&self.identifier, &IDENTIFIER, flowfile)?;
        let mut keys = keys(&list);
        let is_single = keys.len() == 1;
        if keys.iter().any(|key| is_blank(key)) {
            return Err(Fault::data("one of its keys is empty"));
        }
        // The order decides which attributes are set when a key is missing.
        sort_as_hash_set(&mut keys);
        for key in keys {
            // NiFi looks a single key up as it was written, spaces and all.
            let Some(value) = visit.get(if is_single { &list } else { key })? else { return Ok(NOT_FOUND) };
            let Some(attribute) = &self.attribute else {
                if !is_single {
                    return Err(Fault::Data(format!("several keys need {}", ATTRIBUTE.name)));
                }
                session.write(flowfile, &value)?;
                continue;
            };
            let name = attribute.evaluate(&*flowfile)?.to_string()
                + &if is_single { String::new() } else { format!(".{key}") };
            let text = self.charset.decode(&value);
            flowfile.put(name, substring(&text, 0..self.max_length.min(length(&text))));
        }
        Ok(SUCCESS)
    }
}

impl CacheUser for Fetch {
    fn trigger(&mut self, session: &mut Session, visit: &mut Visit) -> Result<()> {
        for mut flowfile in session.batch()? {
            match self.fetch(session, visit, &mut flowfile) {
                Ok(relationship) => session.transfer(flowfile, relationship),
                Err(fault) => refuse(session, flowfile, fault)?,
            }
        }
        Ok(())
    }
}
