//! The declaration of one property.

use crate::units::{parse_duration, parse_size};

/// What the Expression Language can see in a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The value is plain text.
    None,
    /// No FlowFile: the value is evaluated once, when the flow is loaded.
    Environment,
    /// Evaluated for each FlowFile.
    Attributes,
}

/// The values that a property takes.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// Text that is not empty.
    Text,
    /// Text that may be empty.
    AnyText,
    Boolean,
    /// A whole number between two inclusive bounds.
    Integer(i64, i64),
    Duration,
    Size,
    /// One of NiFi's stored values, each with its display name.
    Choice(&'static [(&'static str, &'static str)]),
    /// The name of a controller service that offers this interface.
    Service(&'static str),
    /// Text that a function accepts, with a word for it in the reference.
    Checked(&'static str, fn(&str) -> Result<(), String>),
}

impl Kind {
    pub const POSITIVE: Self = Self::Integer(1, i32::MAX as i64);
    pub const NON_NEGATIVE: Self = Self::Integer(0, i32::MAX as i64);

    /// Checks a value and gives its stored spelling.
    pub(crate) fn accept(self, text: &str) -> Result<String, String> {
        let choose = |choices: &[(&str, &str)]| {
            let is = |name: &str| name.eq_ignore_ascii_case(text.trim());
            let found =
                choices.iter().find(|choice| is(choice.0)).or_else(|| choices.iter().find(|choice| is(choice.1)));
            found.map(|choice| choice.0.to_owned()).ok_or_else(|| {
                let names = choices.iter().flat_map(|choice| [choice.0, choice.1]);
                let hint = crate::closest(text, names).map(|name| format!("; did you mean '{name}'?"));
                let listed: Vec<_> = choices.iter().map(|choice| format!("'{}'", choice.0)).collect();
                format!("'{text}' is not one of {}{}", listed.join(", "), hint.unwrap_or_default())
            })
        };
        match self {
            Self::Boolean => return choose(&[("true", "true"), ("false", "false")]),
            Self::Choice(choices) => return choose(choices),
            Self::Text | Self::Service(_) if text.is_empty() => return Err("the value is empty".to_owned()),
            Self::Text | Self::AnyText | Self::Service(_) => {}
            Self::Integer(min, max) => {
                let number = text.trim().parse().ok().filter(|number: &i64| (min..=max).contains(number));
                number.ok_or_else(|| format!("'{text}' is not a whole number from {min} to {max}"))?;
            }
            Self::Duration => _ = parse_duration(text)?,
            Self::Size => _ = parse_size(text)?,
            Self::Checked(_, check) => check(text)?,
        }
        Ok(text.to_owned())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Property {
    pub name: &'static str,
    /// Other names that it answers to: a display name, or the key of an earlier NiFi.
    pub aliases: &'static [&'static str],
    pub description: &'static str,
    pub kind: Kind,
    pub default: Option<&'static str>,
    pub required: bool,
    pub sensitive: bool,
    pub scope: Scope,
    /// It applies only while each of these properties has one of the listed values (none listed: any value).
    pub only_when: &'static [(&'static str, &'static [&'static str])],
    /// Why any value but the default is refused.
    pub unsupported: Option<&'static str>,
}

impl Property {
    pub const fn new(name: &'static str, kind: Kind, description: &'static str) -> Self {
        Self {
            name,
            aliases: &[],
            description,
            kind,
            default: None,
            required: false,
            sensitive: false,
            scope: Scope::None,
            only_when: &[],
            unsupported: None,
        }
    }

    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub const fn default(self, value: &'static str) -> Self {
        Self { default: Some(value), ..self }
    }

    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub const fn sensitive(self) -> Self {
        Self { sensitive: true, ..self }
    }

    pub const fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    pub const fn only_when(self, only_when: &'static [(&'static str, &'static [&'static str])]) -> Self {
        Self { only_when, ..self }
    }

    pub const fn unsupported(self, reason: &'static str) -> Self {
        Self { unsupported: Some(reason), ..self }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}
