//! A processor's relationships, input and schedule.

use std::collections::HashSet;
use std::time::Duration;

use indexmap::IndexSet;
use weir_crds::{Backoff, BulletinLevel, ExecutionNode, Processor};
use weir_expression::substitute_parameters;
use weir_flow::cron::Cron;
use weir_flow::plan::{Node, NodeKind, Retry, Schedule};
use weir_flow::units::parse_duration;
use weir_flow::{Declaration, Input, Level, Settings};

use super::Builder;
use super::connections::{Wiring, distinct};
use super::properties::{UNKNOWN, Values, Written};
use crate::Problem;
use crate::problem::{Place, hint_or_list, nearest};

const MAX_TASKS: u32 = 1024;

impl<'a> Builder<'a> {
    pub(super) fn processor(&mut self, place: &Place, processor: &'a Processor, wiring: &Wiring) -> Node {
        let group = self.groups.known(&processor.group);
        let (scope, properties) = (&self.groups.parameters(group), &processor.properties);
        let written = Written { place, properties, advanced: processor.advanced.as_ref(), scope };
        let (mut own, mut waits, mut settings) = (Vec::new(), Vec::new(), Settings::default());
        let known = self.declaration(place, &processor.type_, false, &mut own);
        if let Some(declaration) = known {
            settings = self.settings(declaration, &written, &mut own);
            waits = self.link_services((declaration, &settings), (place, properties), Some(group), &mut own);
        }
        let declaration = known.unwrap_or(&UNKNOWN);
        let kind = NodeKind::Processor(declaration, settings);
        let mut node = self.node(&processor.name, kind, &processor.group, processor.state);

        let flawed = own.iter().any(Problem::is_fatal);
        let mut checked = Check { place, processor, declaration, node: &mut node, problems: &mut own };
        checked.relationships(wiring, flawed);
        checked.placement(wiring.incoming.get(processor.name.as_str()));
        checked.delays();
        node.schedule = self.schedule(&written, processor, declaration, &mut own);
        node.state = self.settle(place, node.state, own, waits);
        node
    }

    fn schedule(
        &mut self,
        written: &Written,
        processor: &Processor,
        declaration: &Declaration,
        problems: &mut Vec<Problem>,
    ) -> Schedule {
        let (place, scheduling) = (written.place.at("scheduling"), &processor.scheduling);
        let zone = scheduling.time_zone.as_deref();
        if scheduling.period.is_some() && scheduling.cron.is_some() {
            problems.push(place.error("set period or cron, not both"));
        } else if zone.is_some() && scheduling.cron.is_none() {
            problems.push(place.at("timeZone").error("timeZone needs cron"));
        }
        let (field, text) = match (&scheduling.cron, scheduling.period.as_deref().or(declaration.default_period)) {
            (Some(cron), _) => ("cron", cron.as_str()),
            (None, Some(period)) => ("period", period),
            (None, None) => return Schedule::Events,
        };
        let mut values = Values::default();
        let found = self.look_up((&place.at(field), field), text, written.scope, &mut values, problems);
        if found.secret {
            problems.push(place.at(field).error(format!("{field}: a schedule cannot use a Secret's value")));
        }
        let parse = |text: &str| {
            let text = substitute_parameters(text, &values.plain).map_err(|error| error.to_string())?;
            if field == "cron" {
                return Cron::parse(&text, zone.or(Some("UTC"))).map(Schedule::Cron);
            }
            parse_duration(&text)
                .map(|period| if period.is_zero() { Schedule::Events } else { Schedule::Period(period) })
        };
        let at_hand = Some(text).filter(|_| !found.secret && !found.unknown);
        place.parse(field, at_hand, parse, problems).unwrap_or(Schedule::Events)
    }
}

/// The checks of one processor that need nothing from the rest of the flow but its connections.
struct Check<'c> {
    place: &'c Place,
    processor: &'c Processor,
    declaration: &'static Declaration,
    node: &'c mut Node,
    problems: &'c mut Vec<Problem>,
}

impl Check<'_> {
    /// With `flawed` settings, the relationships that depend on them may not be the ones that the user means.
    fn relationships(&mut self, wiring: &Wiring, flawed: bool) {
        let Processor { name, auto_terminate, retry, properties, .. } = self.processor;
        let connected = wiring.outgoing.get(name.as_str()).map_or(&[][..], Vec::as_slice);
        let terminated = listed(&self.place.at("autoTerminate"), auto_terminate);
        let retried = retry.as_ref().map_or(&[][..], |retry| &retry.relationships);
        let retried = listed(&self.place.at("retry").at("relationships"), retried);
        let existing: IndexSet<String> = self.node.relationships.drain(..).collect();
        let known = || existing.iter().map(String::as_str);
        let uncertain = *self.declaration == UNKNOWN || flawed && self.declaration.dynamic_relationships.is_some();

        let mut handled: HashSet<_> = connected.iter().map(|(relationship, _)| *relationship).collect();
        for (relationship, place) in &terminated {
            if handled.contains(relationship) {
                self.problems.push(place.warning(format!("'{relationship}' is connected, so it is not terminated")));
            }
        }
        let by_default = self.declaration.auto_terminated.iter().map(|relationship| relationship.name);
        let ended: HashSet<_> = auto_terminate.iter().map(String::as_str).chain(by_default).collect();
        let ends = |relationship: &&str| ended.contains(relationship) && !handled.contains(relationship);
        self.node.auto_terminate = known().filter(ends).map(String::from).collect();
        handled.extend(ended);

        let mut sure = !wiring.unsure.contains(name.as_str());
        for (relationship, place) in connected.iter().chain(&terminated).chain(&retried) {
            if existing.contains(*relationship) {
                continue;
            } else if uncertain {
                sure &= properties.contains_key(*relationship);
                continue;
            }
            let hint = hint_or_list(relationship, known());
            let message = format!("there is no relationship '{relationship}'{hint}");
            self.problems.push(self.place.moved_to(place).error(message));
            handled.extend(nearest(relationship, known()));
        }
        for relationship in known().filter(|relationship| sure && !handled.contains(relationship)) {
            let message = format!("the relationship '{relationship}' is not connected");
            self.problems.push(self.place.error(message + "; connect it, or list it in autoTerminate"));
        }
        // A processor that does not run keeps its queues, whatever they carry.
        let mut all = existing;
        all.extend(connected.iter().map(|(relationship, _)| (*relationship).to_owned()));
        self.node.relationships = Vec::from_iter(all);
    }

    fn placement(&mut self, incoming: Option<&Place>) {
        let (name, scheduling, place) =
            (self.declaration.name, &self.processor.scheduling, self.place.at("scheduling"));
        match (self.declaration.input, incoming) {
            _ if *self.declaration == UNKNOWN => {}
            (Input::Required, None) => {
                self.problems.push(self.place.error(format!("{name} needs a connection into it")))
            }
            (Input::Forbidden, Some(connection)) => {
                let message = format!("{name} takes no input, but a connection leads into it");
                self.problems.push(self.place.moved_to(connection).error(message));
            }
            _ => {}
        }
        self.node.primary_only = match scheduling.execution_node {
            None => self.declaration.primary_only && incoming.is_none(),
            Some(node) => node == ExecutionNode::Primary,
        };
        if self.node.primary_only && incoming.is_some() {
            let message =
                "only a source can run on the Primary alone: what other replicas queue for it would stay there";
            self.problems.push(place.at("executionNode").error(message));
        }
        let (tasks, place) = (scheduling.concurrent_tasks.unwrap_or(1), place.at("concurrentTasks"));
        if !(1..=MAX_TASKS).contains(&tasks) {
            self.problems.push(place.error(format!("concurrentTasks must be from 1 to {MAX_TASKS}")));
        } else if self.declaration.serial && tasks > 1 {
            self.problems.push(place.warning(format!("{name} runs one task at a time, whatever concurrentTasks says")));
        } else {
            self.node.concurrent_tasks = tasks as usize;
        }
    }

    fn delays(&mut self) {
        let Self { place, processor, node, problems, .. } = self;
        let mut duration = |place: &Place, field, text: &Option<String>, default| {
            place.parse(field, text.as_deref(), parse_duration, problems).unwrap_or(default)
        };
        node.penalty = duration(place, "penaltyDuration", &processor.penalty_duration, node.penalty);
        node.yield_duration = duration(place, "yieldDuration", &processor.yield_duration, node.yield_duration);
        node.retry = processor.retry.as_ref().map(|retry| Retry {
            relationships: distinct(&retry.relationships),
            count: retry.count.unwrap_or(10),
            yields: retry.backoff == Backoff::Yield,
            max_backoff: duration(&place.at("retry"), "maxBackoff", &retry.max_backoff, Duration::from_secs(600)),
        });
        node.bulletin_level = match processor.bulletin_level {
            BulletinLevel::Debug => Level::Debug,
            BulletinLevel::Info => Level::Info,
            BulletinLevel::Warn => Level::Warn,
            BulletinLevel::Error => Level::Error,
            BulletinLevel::None => Level::None,
        };
    }
}

fn listed<'n>(list: &Place, names: &'n [String]) -> Vec<(&'n str, Place)> {
    names.iter().enumerate().map(|(index, name)| (name.as_str(), list.at(index))).collect()
}
