//! Components with one of each thing that a declaration can say.

use weir_flow::{
    Catalogue, ConfigError, Context, Declaration, DynamicProperties, Input, Kind, Processor, Property, Relationship,
    Result, Scope, Service, Session, Settings,
};

struct Idle;

impl Processor for Idle {
    fn trigger(&mut self, _: &mut Session) -> Result<()> {
        Ok(())
    }
}

impl Service for Idle {
    fn enable(self: Box<Self>, _: &Context) -> Result<std::sync::Arc<dyn std::any::Any + Send + Sync>> {
        Ok(std::sync::Arc::new(()))
    }
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    match settings.text(&PASSWORD) {
        Some(password) if password.contains(' ') => Err(ConfigError::new(format!("'{password}' holds a space"))),
        _ => Ok(Box::new(Idle)),
    }
}

const SUCCESS: Relationship = Relationship::new("success", "");
const ORIGINAL: Relationship = Relationship::new("original", "");
const PASSWORD: Property = Property::new("Password", Kind::Text, "").sensitive();
const PORT: Property = Property::new("Port", Kind::Integer(0, 65535), "").required();
const DYNAMIC: Option<DynamicProperties> =
    Some(DynamicProperties { kind: Kind::AnyText, scope: Scope::Attributes, description: "" });

static ALL: [Declaration; 7] = [
    Declaration {
        properties: &[Property::new("Batch Size", Kind::POSITIVE, "").default("1")],
        dynamic_properties: None,
        relationships: &[SUCCESS],
        input: Input::Forbidden,
        default_period: Some("1 min"),
        primary_only: true,
        serial: true,
        ..Declaration::processor("Source", "", build)
    },
    Declaration {
        properties: &[PORT],
        listens: Some(&PORT),
        input: Input::Forbidden,
        ..Declaration::processor("Listen", "", build)
    },
    Declaration {
        dynamic_properties: DYNAMIC,
        advanced: true,
        dynamic_relationships: Some(|settings| {
            settings.dynamic().iter().map(|value| value.name.clone()).chain(["unmatched".to_owned()]).collect()
        }),
        ..Declaration::processor("Route", "", build)
    },
    Declaration {
        properties: &[PASSWORD, Property::new("Reader", Kind::Service("RecordReader"), "")],
        dynamic_properties: DYNAMIC,
        input: Input::Allowed,
        relationships: &[ORIGINAL],
        auto_terminated: &[ORIGINAL],
        ..Declaration::processor("Tag", "", build)
    },
    Declaration {
        dynamic_properties: DYNAMIC,
        sensitive_dynamic_properties: true,
        input: Input::Allowed,
        ..Declaration::processor("Invoke", "", build)
    },
    Declaration {
        properties: &[Property::new("Inner", Kind::Service("RecordReader"), "")],
        ..Declaration::service("JsonReader", "", &["RecordReader"], |_| Ok(Box::new(Idle)))
    },
    Declaration::service("Cache", "", &["MapCache"], |_| Ok(Box::new(Idle))),
];

pub fn catalogue() -> Catalogue {
    ALL.iter().collect()
}
