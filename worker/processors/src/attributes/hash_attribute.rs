use md5::{Digest, Md5};
use weir_expression::java::regex::Regex;
use weir_expression::java::string::{compare, is_blank};
use weir_flow::{
    ConfigError, Declaration, DynamicProperties, Example, Fault, Kind, Processor, Property, Result, Scope, Session,
    Settings, SmolStr,
};

use crate::common::{FAILURE, REGEX, SUCCESS};

const RESULT: Property =
    Property::new("Hash Value Attribute Key", Kind::Text, "The attribute that receives the hash.").required();

pub static DECLARATION: Declaration = Declaration {
    properties: &[RESULT],
    dynamic_properties: Some(DynamicProperties {
        kind: REGEX,
        scope: Scope::None,
        description: "An attribute to hash, and what its whole value must match. With a group, only that part counts.",
    }),
    relationships: &[SUCCESS, FAILURE],
    writes: &[("<Hash Value Attribute Key>", "The MD5 of the names and values, in the order of the names.")],
    example: Some(Example {
        properties: &[("Hash Value Attribute Key", "hash"), ("a", "(bc).*")],
        given: &[(&[("a", "bcd")], "order"), (&[], "order")],
        expect: &[("success", &[("hash", "900150983cd24fb0d6963f7d28e17f72")], None), ("failure", &[], None)],
    }),
    ..Declaration::processor("HashAttribute", "Hashes several attributes into one, as NiFi 1.x does.", build)
};

struct HashAttribute {
    result: SmolStr,
    /// No pattern stands for `.*`, which here takes line ends too.
    parts: Vec<(String, Option<Regex>)>,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let mut parts = Vec::new();
    for value in settings.dynamic() {
        let pattern = Regex::new(&value.text).map_err(|error| ConfigError::named(&value.name, error))?;
        if pattern.group_count() > 1 {
            return Err(ConfigError::named(&value.name, "it may have one capturing group at most"));
        }
        parts.push((value.name.clone(), (value.text != ".*").then_some(pattern)));
    }
    parts.sort_by(|a, b| compare(&a.0, &b.0));
    Ok(Box::new(HashAttribute { result: settings.get::<String>(&RESULT)?.into(), parts }))
}

impl Processor for HashAttribute {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        session.for_each(FAILURE, |_, flowfile| {
            let mut digest = Md5::new();
            for (name, pattern) in &self.parts {
                let value =
                    flowfile.attribute(name).ok_or_else(|| Fault::Data(format!("it has no attribute '{name}'")))?;
                let mut part = &*value;
                if let Some(pattern) = pattern {
                    let groups = pattern.match_groups(&value).map_err(Fault::data)?;
                    let groups = groups.ok_or_else(|| Fault::Data(format!("attribute '{name}' does not match")))?;
                    part = groups.get(pattern.group_count()).unwrap_or_default();
                }
                digest.update(name);
                digest.update(if is_blank(part) { "EMPTY" } else { part });
            }
            flowfile.put(self.result.clone(), hex::encode(digest.finalize()));
            Ok(SUCCESS)
        })
    }
}
