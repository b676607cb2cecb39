//! Conditions, Events, finalizers and the pace of status writes.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use kube::{
    Api, ResourceExt,
    api::{Patch, PatchParams},
    runtime::events::{Event, EventType},
};
use serde::Serialize;
use serde_json::json;

use super::{
    Key, MANAGER,
    cache::{Cache, Kind},
    found,
};
use crate::context::Context;

const FINALIZER: &str = "weir.dev/drain";
/// Figures and messages are written no more often than this. A change of state is written at once.
pub const FIGURES_EVERY: Duration = Duration::from_secs(5);
/// The API server's limit for an Event's note.
const NOTE_BYTES: usize = 1024;
const MESSAGE_BYTES: usize = 8192;

/// The answer to one condition's question.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub holds: Option<bool>,
    pub reason: &'static str,
    pub message: String,
    /// Whether someone should look.
    pub alarming: bool,
}

impl Finding {
    pub fn new(holds: bool, reason: &'static str, message: impl Into<String>) -> Self {
        Self { holds: Some(holds), reason, message: message.into(), alarming: false }
    }

    pub fn alarm(holds: bool, reason: &'static str, message: impl Into<String>) -> Self {
        Self { alarming: true, ..Self::new(holds, reason, message) }
    }
}

pub fn shorten(text: &str, bytes: usize) -> String {
    text[..text.floor_char_boundary(bytes)].to_owned()
}

/// The API server keeps whole seconds, and a finer time would never compare equal to the stored one.
pub fn time(at: Timestamp) -> Time {
    Time(Timestamp::from_second(at.as_second()).unwrap_or(at))
}

/// Findings as conditions, which keep their transition time while their status stands.
pub fn conditions(findings: &[(&str, Finding)], old: &[Condition], generation: Option<i64>) -> Vec<Condition> {
    let condition = |(type_, finding): &(&str, Finding)| {
        let status = finding.holds.map_or("Unknown", |holds| if holds { "True" } else { "False" });
        let standing = old.iter().find(|old| old.type_ == *type_ && old.status == status);
        Condition {
            type_: (*type_).to_owned(),
            status: status.to_owned(),
            reason: finding.reason.to_owned(),
            message: shorten(&finding.message, MESSAGE_BYTES),
            observed_generation: generation,
            last_transition_time: standing
                .map_or_else(|| time(Timestamp::now()), |old| old.last_transition_time.clone()),
        }
    };
    findings.iter().map(condition).collect()
}

/// Whether any condition's status, reason or generation differs.
pub fn state_changed(old: &[Condition], new: &[Condition]) -> bool {
    let state = |c: &Condition| (c.status.clone(), c.reason.clone(), c.observed_generation);
    !old.iter().map(state).eq(new.iter().map(state))
}

#[derive(Default)]
pub struct StatusWriter {
    written: Option<Instant>,
}

impl StatusWriter {
    /// Writes a status that differs from the stored one. Returns false if it has to wait its turn.
    pub async fn write<K: Kind>(
        &mut self,
        cx: &Context,
        cache: &Cache<K>,
        key: &Key,
        status: &impl Serialize,
        urgent: bool,
    ) -> kube::Result<bool> {
        if !urgent && self.written.is_some_and(|written| written.elapsed() < FIGURES_EVERY) {
            return Ok(false);
        }
        let body = json!({"apiVersion": K::api_version(&()), "kind": K::kind(&()), "status": status});
        let api: Api<K> = cx.api(key);
        let written = api.patch_status(&key.name, &PatchParams::apply(MANAGER).force(), &Patch::Apply(body)).await;
        found(cx.wrote(written))?.map(|object| cache.put(object));
        self.written = Some(Instant::now());
        Ok(true)
    }
}

/// Publishes an Event for each new reason that is Ready's, or alarming.
pub async fn announce(cx: &Context, object: &impl Kind, findings: &[(&str, Finding)], old: &[Condition]) {
    let mut told = Vec::new();
    for (type_, finding) in findings {
        let known = old.iter().any(|old| old.type_ == *type_ && old.reason == finding.reason);
        if !known && (finding.alarming || *type_ == "Ready") && !told.contains(&finding.reason) {
            told.push(finding.reason);
            publish(cx, object, finding).await;
        }
    }
}

pub async fn publish(cx: &Context, object: &impl Kind, finding: &Finding) {
    let event = Event {
        type_: if finding.alarming { EventType::Warning } else { EventType::Normal },
        reason: finding.reason.to_owned(),
        note: Some(shorten(&finding.message, NOTE_BYTES)),
        // The recorder folds Events with one action into a series, which would lose the differing notes.
        action: format!("Reconcile-{}", super::digest(&finding.message)),
        secondary: None,
    };
    if let Err(error) = cx.wrote(cx.recorder.publish(&event, &object.object_ref(&())).await) {
        tracing::debug!(%error, "cannot publish an Event");
    }
}

/// A deleted object without the finalizer is none of the operator's business.
pub fn needs_tending(object: &impl Kind) -> bool {
    object.meta().deletion_timestamp.is_none() || has_finalizer(object)
}

/// It is deleted, and the operator has yet to let it go.
pub fn is_leaving(object: &impl Kind) -> bool {
    object.meta().deletion_timestamp.is_some() && has_finalizer(object)
}

/// `kubectl delete -f` deletes one resource after another. For a moment, each waits to see what goes with it.
pub fn deletion_is_fresh(object: &impl Kind) -> bool {
    let age = |deleted: &Time| Timestamp::now().as_second().abs_diff(deleted.0.as_second());
    object.meta().deletion_timestamp.as_ref().is_some_and(|deleted| age(deleted) < 3)
}

fn has_finalizer(object: &impl Kind) -> bool {
    object.finalizers().iter().any(|name| name == FINALIZER)
}

/// Adds or removes the finalizer. The patch fails, rather than lose another's finalizer, if the object has changed.
pub async fn set_finalizer<K: Kind>(cx: &Context, cache: &Cache<K>, object: &K, present: bool) -> kube::Result<()> {
    if has_finalizer(object) == present {
        return Ok(());
    }
    let others = object.finalizers().iter().map(String::as_str).filter(|name| *name != FINALIZER);
    let finalizers: Vec<_> = others.chain(present.then_some(FINALIZER)).collect();
    let patch = json!({"metadata": {"resourceVersion": object.resource_version(), "finalizers": finalizers}});
    cx.merge(cache, &Key::of(object), patch).await
}
