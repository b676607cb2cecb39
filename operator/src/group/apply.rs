//! Applies an object only when it would change, so that a quiet cluster sees no writes.

use std::{collections::HashMap, sync::Arc};

use anyhow::{Context as _, bail};
use kube::api::{Patch, PatchParams};
use serde_json::{Value, json};

use super::names;
use crate::{
    context::Context,
    runtime::{
        Key, MANAGER, annotation,
        cache::{Cache, Kind},
        digest,
    },
};

/// The digest of what the operator last applied.
const APPLIED: &str = "weir.dev/applied";

/// The version of each object when it was last known to be as applied. Another version means that someone edited it.
#[derive(Default)]
pub struct Applier(HashMap<String, String>);

impl Applier {
    pub async fn apply<K: Kind>(&mut self, cx: &Context, cache: &Cache<K>, object: Value) -> anyhow::Result<Arc<K>> {
        self.apply_with(cx, cache, object, |_| {}).await
    }

    /// `finish` adds what has to be sent with the object, but is no reason to send it.
    pub async fn apply_with<K: Kind>(
        &mut self,
        cx: &Context,
        cache: &Cache<K>,
        mut object: Value,
        finish: impl FnOnce(&mut Value),
    ) -> anyhow::Result<Arc<K>> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let key = Key::new(text(&object["metadata"]["namespace"]), text(&object["metadata"]["name"]));
        let group = key.sibling(text(&object["metadata"]["labels"][names::GROUP_LABEL]));
        let title = format!("{} {}", K::kind(&()), key.name);
        let wanted = digest(object.to_string());

        let api = cx.api::<K>(&key);
        // Most caches hold labelled objects only, so a stranger of the same name takes a request to find.
        let live = match cache.get(&key) {
            Some(live) => Some(live),
            None => api.get_opt(&key.name).await?.map(Arc::new),
        };
        if let Some(live) = live {
            if names::owner(&*live) != Some(group) || !was_applied(&*live) {
                bail!("the {title} exists and is not this group's: rename it or the group");
            }
            let known = self.0.entry(title.clone()).or_insert_with(|| version(&*live));
            if annotation(&*live, APPLIED) == Some(&wanted) && *known == version(&*live) {
                return Ok(live);
            }
        }

        object["metadata"]["annotations"][APPLIED] = json!(wanted);
        finish(&mut object);
        drop_nulls(&mut object);
        let applied = api.patch(&key.name, &PatchParams::apply(MANAGER).force(), &Patch::Apply(object)).await;
        let applied = cx.wrote(applied).map_err(refusal).with_context(|| format!("cannot apply the {title}"))?;
        self.0.insert(title, version(&applied));
        Ok(cache.put(applied))
    }
}

/// The API server's own words, without the client's wrapping.
pub fn refusal(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Api(status) => anyhow::anyhow!(status.message),
        other => other.into(),
    }
}

fn version(object: &impl Kind) -> String {
    let meta = object.meta();
    meta.generation.map(|generation| generation.to_string()).or(meta.resource_version.clone()).unwrap_or_default()
}

pub fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// Whether the operator made the object. The group's label alone may be a user's, on an object of their own.
pub fn was_applied(object: &impl Kind) -> bool {
    annotation(object, APPLIED).is_some()
}
