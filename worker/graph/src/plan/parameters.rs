//! What `#{name}` stands for: contexts, their inheritance, and values from ConfigMaps and Secrets.

use std::collections::HashSet;
use std::rc::Rc;

use indexmap::IndexMap;
use weir_crds::{KeyRef, Parameter, ParameterContext, Parameters};

use super::{Builder, MAX_DEPTH};
use crate::check::is_dns_subdomain;
use crate::manifests::{Named, find, names};
use crate::problem::{Place, hint};
use crate::{Kind, Severity};

/// The parameters that one group or shared service adds.
#[derive(Default)]
pub struct Definitions<'a> {
    by_name: IndexMap<&'a str, &'a Parameter>,
    /// A context is missing, so any name may turn out to be defined.
    incomplete: bool,
}

/// A parameter's value.
pub enum Resolved {
    Plain(String),
    /// Without the text during validation.
    Sensitive(Option<String>),
    /// It cannot be known, for a reason that is reported elsewhere.
    Unknown,
}

/// A walk through the contexts that one list of them inherits from.
#[derive(Default)]
struct Walk<'a> {
    found: Definitions<'a>,
    trail: Vec<&'a str>,
    visited: HashSet<&'a str>,
}

impl<'a> Builder<'a> {
    pub fn context_alone(&mut self, context: &'a ParameterContext) {
        self.add_context(context, &mut Walk::default());
    }

    pub(super) fn definitions(
        &mut self,
        place: &Place,
        own: Option<&'a Parameters>,
        contexts: &'a [String],
    ) -> Rc<Definitions<'a>> {
        let mut walk = Walk::default();
        if let Some(own) = own {
            self.add_parameters(place, own, &mut walk);
        }
        self.add_contexts(&place.at("parameterContexts"), contexts, &mut walk);
        Rc::new(walk.found)
    }

    fn add_contexts(&mut self, place: &Place, contexts: &'a [String], walk: &mut Walk<'a>) {
        let all = &self.planner.manifests.contexts;
        for (index, name) in contexts.iter().enumerate() {
            let place = place.at(index);
            self.uses.contexts.insert(name.clone());
            if walk.trail.contains(&name.as_str()) {
                self.problems.push(place.error(format!("'{name}' inherits from itself")));
            } else if walk.trail.len() >= MAX_DEPTH {
                self.problems.push(place.error(format!("it inherits through more than {MAX_DEPTH} contexts")));
            } else if let Some(context) = find(all, self.namespace, name) {
                self.add_context(context, walk);
            } else {
                let hint = hint(name, names(all, self.namespace));
                let message = format!("there is no ParameterContext '{name}'{hint}");
                self.problems.push(place.problem(Severity::Missing(Kind::ParameterContext), message));
                walk.found.incomplete = true;
            }
        }
    }

    fn add_context(&mut self, context: &'a ParameterContext, walk: &mut Walk<'a>) {
        if walk.visited.insert(context.name()) {
            let place = Place::spec(Kind::ParameterContext, &context.metadata);
            self.add_parameters(&place, &context.spec.parameters, walk);
            walk.trail.push(context.name());
            self.add_contexts(&place.at("inherits"), &context.spec.inherits, walk);
            walk.trail.pop();
        }
    }

    fn add_parameters(&mut self, place: &Place, parameters: &'a Parameters, walk: &mut Walk<'a>) {
        for (name, parameter) in parameters {
            if let Parameter::Secret { secret_key_ref: key, .. } | Parameter::ConfigMap { config_map_key_ref: key } =
                parameter
                && !is_valid(key)
            {
                let message = format!("parameter '{name}': '{}' and '{}' are not a name and a key", key.name, key.key);
                self.problems.push(place.at("parameters").at(name).error(message));
            }
            walk.found.by_name.entry(name).or_insert(parameter);
            self.uses.parameters.insert(name.clone());
        }
    }

    pub(super) fn resolve(&mut self, name: &str, scope: &[Rc<Definitions>]) -> Result<Resolved, (Severity, String)> {
        let Some(&parameter) = scope.iter().find_map(|definitions| definitions.by_name.get(name)) else {
            if scope.iter().any(|definitions| definitions.incomplete) {
                return Ok(Resolved::Unknown);
            }
            let hint = hint(name, scope.iter().flat_map(|definitions| definitions.by_name.keys().copied()));
            // A context's new version may be applied next.
            let in_a_context = !self.uses.contexts.is_empty();
            let severity = if in_a_context { Severity::Missing(Kind::ParameterContext) } else { Severity::Error };
            return Err((severity, format!("the parameter '{name}' is not defined{hint}")));
        };
        let missing = |kind| move |cause| (Severity::Missing(kind), format!("parameter '{name}': {cause}"));
        match (parameter, self.planner.overrides.get(name).cloned()) {
            (Parameter::Secret { as_file: false, .. }, Some(text)) => Ok(Resolved::Sensitive(Some(text))),
            (_, Some(text)) => Ok(Resolved::Plain(text)),
            (Parameter::Value(value), None) => Ok(Resolved::Plain(value.to_string())),
            (Parameter::ConfigMap { config_map_key_ref: key }, None) => {
                self.config_value(key).map(Resolved::Plain).map_err(missing(Kind::ConfigMap))
            }
            (Parameter::Secret { secret_key_ref: key, .. }, None) if !is_valid(key) => Ok(Resolved::Unknown),
            (Parameter::Secret { secret_key_ref: key, as_file }, None) => {
                self.uses.secret_keys.insert((key.name.clone(), key.key.clone()));
                let value = match (self.planner.secrets, as_file) {
                    (None, false) => Ok(Resolved::Sensitive(None)),
                    (None, true) => Ok(Resolved::Plain(format!("/{}_{}", key.name, key.key))),
                    (Some(all), false) => all.text(self.namespace, key).map(|text| Resolved::Sensitive(Some(text))),
                    (Some(all), true) => all.file(self.namespace, key).map(Resolved::Plain),
                };
                value.map_err(missing(Kind::Secret))
            }
        }
    }

    fn config_value(&mut self, KeyRef { name, key }: &KeyRef) -> Result<String, String> {
        self.uses.config_map_keys.insert((name.clone(), key.clone()));
        let all = &self.planner.manifests.config_maps;
        let map = find(all, self.namespace, name)
            .ok_or_else(|| format!("there is no ConfigMap '{name}'{}", hint(name, names(all, self.namespace))))?;
        map.data.as_ref().and_then(|data| data.get(key)).cloned().ok_or_else(|| {
            let keys = map.data.iter().flatten().map(|(key, _)| key.as_str());
            format!("ConfigMap '{name}' has no key '{key}'{}", hint(key, keys))
        })
    }
}

/// By Kubernetes' rules, which also make the two safe in a file's name.
fn is_valid(KeyRef { name, key }: &KeyRef) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    is_dns_subdomain(name) && (1..=253).contains(&key.len()) && key.chars().all(allowed)
}
