use sha2::{Digest, Sha256};
use weir_flow::{
    ConfigError, Context, Declaration, DynamicProperties, Example, Expression, Fault, Kind, Level, Processor, Property,
    Relationship, Result, Scope, Session, Settings, SmolStr, ToSmolStr,
};

use crate::common::{Evaluated, FAILURE, number};

const ATTRIBUTE: Property = Property::new("Retry Attribute", Kind::Text, "The attribute that counts the retries.")
    .aliases(&["retry-attribute"])
    .default("flowfile.retries")
    .scope(Scope::Environment);
const MAXIMUM: Property = Property::new("Maximum Retries", Kind::POSITIVE, "How often a FlowFile goes to `retry`.")
    .aliases(&["maximum-retries"])
    .default("3")
    .scope(Scope::Attributes);
const PENALIZE: Property = Property::new("Penalize Retries", Kind::Boolean, "Penalizes what goes to `retry`.")
    .aliases(&["penalize-retries"])
    .default("true");
const STRICT: Property = Property::new(
    "Fail on Nonnumerical Overwrite",
    Kind::Boolean,
    "Whether a count that is not a number is a failure, or starts again from 1.",
)
.aliases(&["Fail on Non-numerical Overwrite"])
.default("false");
const REUSE: Property = Property::new(
    "Reuse Mode",
    Kind::Choice(&[("fail", "Fail on Reuse"), ("warn", "Warn on Reuse"), ("reset", "Reset Reuse")]),
    "Whether a count that another processor wrote is a failure, or starts again from 1 with or without a warning.",
)
.aliases(&["reuse-mode"])
.default("fail");

const RETRY: Relationship = Relationship::new("retry", "FlowFiles that have retries left.");
const EXCEEDED: Relationship = Relationship::new("retries_exceeded", "FlowFiles that have none, without their count.");

pub static DECLARATION: Declaration = Declaration {
    properties: &[ATTRIBUTE, MAXIMUM, PENALIZE, STRICT, REUSE],
    dynamic_properties: Some(DynamicProperties {
        kind: Kind::Text,
        scope: Scope::Attributes,
        description: "An attribute to set on what goes to `retries_exceeded`, unless its value is blank.",
    }),
    relationships: &[RETRY, EXCEEDED, FAILURE],
    auto_terminated: &[FAILURE],
    writes: &[
        ("<Retry Attribute>", "The number of this retry."),
        ("<Retry Attribute>.uuid", "A UUID made from this processor's name."),
    ],
    example: Some(Example {
        properties: &[("Maximum Retries", "2")],
        given: &[(&[], "new"), (&[("flowfile.retries", "2")], "old")],
        expect: &[("retry", &[("flowfile.retries", "1")], Some("new")), ("retries_exceeded", &[], Some("old"))],
    }),
    ..Declaration::processor("RetryFlowFile", "Counts a FlowFile's rounds through a loop, and ends the loop.", build)
};

struct RetryFlowFile {
    count: SmolStr,
    owner: SmolStr,
    identity: SmolStr,
    maximum: Evaluated<i64>,
    penalize: bool,
    strict: bool,
    /// The level at which reuse is reported; `None` when it fails.
    reuse: Option<Level>,
    when_exceeded: Vec<(SmolStr, Expression)>,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let count: String = settings.get(&ATTRIBUTE)?;
    let reuse = if settings.is(&REUSE, "warn") { Level::Warn } else { Level::Debug };
    Ok(Box::new(RetryFlowFile {
        owner: format!("{count}.uuid").into(),
        count: count.into(),
        identity: SmolStr::default(),
        maximum: Evaluated::new(settings, &MAXIMUM, |text| text.trim().parse())?,
        penalize: settings.get(&PENALIZE)?,
        strict: settings.get(&STRICT)?,
        reuse: (!settings.is(&REUSE, "fail")).then_some(reuse),
        when_exceeded: settings.dynamic().iter().map(|it| (it.name.as_str().into(), it.expression.clone())).collect(),
    }))
}

impl Processor for RetryFlowFile {
    fn start(&mut self, context: &Context) -> Result<()> {
        let digest = Sha256::digest(&context.name);
        self.identity = uuid::Builder::from_random_bytes(std::array::from_fn(|at| digest[at])).into_uuid().to_smolstr();
        Ok(())
    }

    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        session.for_each(FAILURE, |session, flowfile| {
            let mut done = match flowfile.attribute(&self.count).map(|text| text.trim().parse::<i32>()) {
                Some(Err(_)) if self.strict => return Err(Fault::Data(format!("'{}' is not a number", self.count))),
                parsed => i64::from(parsed.and_then(Result::ok).unwrap_or(0)),
            };
            if flowfile.attribute(&self.owner).is_some_and(|owner| !owner.trim().is_empty() && owner != *self.identity)
            {
                let cause = format!("another processor has counted its retries in '{}'", self.count);
                let level = self.reuse.ok_or_else(|| Fault::data(&cause))?;
                session.bulletin(level, &format!("FlowFile {} starts again from 1: {cause}", flowfile.id));
                done = 0;
            }
            if done < *self.maximum.get(flowfile)? {
                flowfile.put(self.count.clone(), number(done + 1));
                flowfile.put(self.owner.clone(), self.identity.clone());
                if self.penalize {
                    flowfile.penalize();
                }
                return Ok(RETRY);
            }
            for (name, value) in &self.when_exceeded {
                let value = SmolStr::from(value.evaluate(flowfile)?);
                flowfile.attributes_mut().extend((!value.trim().is_empty()).then(|| (name.clone(), value)));
            }
            flowfile.remove_attribute(&self.count);
            flowfile.remove_attribute(&self.owner);
            Ok(EXCEEDED)
        })
    }
}
