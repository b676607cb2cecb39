//! The tree of nested groups. The ProcessGroup itself is its root, under the empty name.

use std::rc::Rc;

use indexmap::IndexMap;
use weir_crds::{FlowFileConcurrency, OutboundPolicy, ProcessGroupSpec, RunState as Wanted};
use weir_flow::plan::{Concurrency, Group, RunState};

use super::parameters::Definitions;
use super::{Builder, MAX_DEPTH};
use crate::Problem;
use crate::problem::{Place, hint_or_list};

struct Entry<'a> {
    parent: Option<&'a str>,
    state: Wanted,
    parameters: Rc<Definitions<'a>>,
}

#[derive(Default)]
pub struct Groups<'a>(IndexMap<&'a str, Entry<'a>>);

impl<'a> Groups<'a> {
    /// The group that a component names, or the root if there is no such group.
    pub fn known(&self, name: &Option<String>) -> &'a str {
        self.0.get_key_value(name.as_deref().unwrap_or_default()).map_or("", |(name, _)| name)
    }

    pub fn check_exists(&self, place: &Place, name: &Option<String>) -> Option<Problem> {
        let name = name.as_deref().filter(|name| !self.0.contains_key(name))?;
        let hint = hint_or_list(name, self.0.keys().skip(1).copied());
        Some(place.error(format!("there is no nested group '{name}'{hint}")))
    }

    pub fn parent(&self, name: &str) -> Option<&'a str> {
        self.0.get(name)?.parent
    }

    /// A group, then each one around it. The bound ends a cycle.
    pub fn outward(&self, name: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(name), |name| self.parent(name)).take(MAX_DEPTH + 1)
    }

    /// A component's own state, or a stricter one of a group around it.
    pub fn state(&self, group: &'a str, own: Wanted) -> RunState {
        let around = self.outward(group).filter_map(|name| self.0.get(name)).map(|entry| entry.state);
        match around.chain([own]).max_by_key(|state| *state as u8) {
            Some(Wanted::Disabled) => RunState::Disabled,
            Some(Wanted::Stopped) => RunState::Stopped,
            _ => RunState::Running,
        }
    }

    /// The parameters that a group's components see, the nearest first.
    pub fn parameters(&self, group: &'a str) -> Vec<Rc<Definitions<'a>>> {
        self.outward(group).filter_map(|name| self.0.get(name)).map(|entry| entry.parameters.clone()).collect()
    }
}

impl<'a> Builder<'a> {
    pub(super) fn nest(&mut self, place: &Place, spec: &'a ProcessGroupSpec) -> Vec<Group> {
        let parameters = self.definitions(place, Some(&spec.parameters), &spec.parameter_contexts);
        self.groups.0.insert("", Entry { parent: None, state: spec.state, parameters });
        let root = group("", "", spec.flow_file_concurrency, spec.outbound_policy);
        let mut planned = Vec::from_iter(Some(root).filter(|root| *root != Group::default()));
        let places = || spec.groups.iter().enumerate().map(|(i, it)| (place.entry("groups", i, "group", &it.name), it));
        for (place, nested) in places() {
            if self.groups.0.contains_key(nested.name.as_str()) {
                self.problems.push(place.at("name").error("it needs a name that no other group has"));
                continue;
            }
            let parent = nested.parent.as_deref().unwrap_or_default();
            let parameters = self.definitions(&place, None, &nested.parameter_contexts);
            self.groups.0.insert(&nested.name, Entry { parent: Some(parent), state: nested.state, parameters });
            planned.push(group(&nested.name, parent, nested.flow_file_concurrency, nested.outbound_policy));
        }
        for (place, nested) in places() {
            let (place, around) = (place.at("parent"), Vec::from_iter(self.groups.outward(&nested.name)));
            self.problems.extend(self.groups.check_exists(&place, &nested.parent));
            if around[1..].contains(&around[0]) {
                self.problems.push(place.error("it is inside itself"));
            } else if around.get(MAX_DEPTH).is_some_and(|outermost| !outermost.is_empty()) {
                self.problems.push(place.error(format!("it is nested deeper than the limit of {MAX_DEPTH} groups")));
            }
        }
        planned
    }
}

fn group(name: &str, parent: &str, concurrency: FlowFileConcurrency, outbound: OutboundPolicy) -> Group {
    let concurrency = match concurrency {
        FlowFileConcurrency::Unbounded => Concurrency::Unbounded,
        FlowFileConcurrency::SingleFlowFilePerNode => Concurrency::SingleFlowFile,
        FlowFileConcurrency::SingleBatchPerNode => Concurrency::SingleBatch,
    };
    let batch_output = outbound == OutboundPolicy::BatchOutput;
    Group { name: name.to_owned(), parent: parent.to_owned(), concurrency, batch_output }
}
