use std::borrow::Cow;
use std::fmt::Display;
use std::sync::Arc;

use weir_expression::Variables;
use weir_flow::{ConfigError, Expression, Fault, Property, Result, Settings};

type Parser<T> = Arc<dyn Fn(&str) -> Result<T, String> + Send + Sync>;

/// A typed property that may depend on the FlowFile. Where it does not, it is parsed once.
#[derive(Clone)]
pub enum Evaluated<T> {
    Constant(T),
    Varying(&'static str, Expression, Parser<T>),
}

impl<T: Clone> Evaluated<T> {
    pub fn optional<E: Display>(
        settings: &Settings,
        property: &Property,
        parse: impl Fn(&str) -> Result<T, E> + Send + Sync + 'static,
    ) -> Result<Option<Self>, ConfigError> {
        let Some(expression) = settings.optional::<Expression>(property)? else { return Ok(None) };
        if expression.constant().is_some() {
            return Ok(settings.parse(property, parse)?.map(Self::Constant));
        }
        let parse = Arc::new(move |text: &str| parse(text).map_err(|error| error.to_string()));
        Ok(Some(Self::Varying(property.name, expression, parse)))
    }

    /// For a property that is required or has a default.
    pub fn new<E: Display>(
        settings: &Settings,
        property: &Property,
        parse: impl Fn(&str) -> Result<T, E> + Send + Sync + 'static,
    ) -> Result<Self, ConfigError> {
        Self::optional(settings, property, parse)?.ok_or_else(|| ConfigError::at(property, "a value is required"))
    }

    /// A value that does not parse is bad data, and the cause names the property.
    #[inline]
    pub fn get(&self, variables: &dyn Variables) -> Result<Cow<'_, T>> {
        match self {
            Self::Constant(value) => Ok(Cow::Borrowed(value)),
            Self::Varying(name, expression, parse) => {
                let text = expression.evaluate(variables)?;
                parse(&text).map(Cow::Owned).map_err(|error| Fault::Data(format!("{name} is '{text}': {error}")))
            }
        }
    }
}
