use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use weir_flow::{ConfigError, Context, Declaration, DynamicProperties, Kind, Result, Scope, Service};

use crate::schema::{Schema, VERSION, draft};

pub const INTERFACE: &str = "JsonSchemaRegistry";

/// What a processor gets from the service.
pub type Schemas = Arc<HashMap<String, Schema>>;

pub static DECLARATION: Declaration = Declaration {
    properties: &[VERSION],
    dynamic_properties: Some(DynamicProperties {
        kind: Kind::Text,
        scope: Scope::None,
        description: "A JSON Schema, known by the property's name.",
    }),
    ..Declaration::service(
        "StandardJsonSchemaRegistry",
        "Holds JSON Schemas by name, for ValidateJson.",
        &[INTERFACE],
        |settings| {
            if settings.dynamic().is_empty() {
                return Err(ConfigError::new("add a property for each schema: there is none"));
            }
            let schemas = settings.dynamic().iter().map(|value| {
                let schema = Schema::new(&value.text, draft(settings))
                    .map_err(|cause| ConfigError::named(&value.name, cause))?;
                Ok((value.name.clone(), schema))
            });
            Ok(Box::new(Registry(Arc::new(schemas.collect::<Result<_, ConfigError>>()?))))
        },
    )
};

struct Registry(Schemas);

impl Service for Registry {
    fn enable(self: Box<Self>, _: &Context) -> Result<Arc<dyn Any + Send + Sync>> {
        Ok(Arc::new(self.0))
    }
}
