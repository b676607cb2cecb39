//! Makes, grows and releases claims, and carries out the other steps of a plan.

use anyhow::Context as _;
use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use kube::api::PostParams;
use serde_json::json;
use weir_flow::units::parse_size;

use super::{
    apply::{drop_nulls, refusal},
    build,
    flow::Flow,
    names,
    plan::Step,
    replica::{Replica, Replicas},
};
use crate::{
    context::Context,
    resources::Group,
    runtime::{
        Key, is_deleting,
        status::{Finding, publish},
    },
};

/// The StatefulSet would make claims from its templates, which keep the size and class that they began with.
pub async fn provide(cx: &Context, group: &Key, flow: &Flow, replicas: &Replicas, working: u32) -> anyhow::Result<()> {
    for ordinal in 0..working {
        let replica = replicas.get(&ordinal);
        if replica.is_some_and(|replica| replica.facts().any_deleted) {
            continue;
        }
        for volume in &flow.volumes {
            if replica.is_some_and(|replica| replica.claims.contains_key(volume.name)) {
                continue;
            }
            let mut claim = build::claim(group, volume, ordinal);
            drop_nulls(&mut claim);
            let claim: PersistentVolumeClaim = serde_json::from_value(claim)?;
            match cx.wrote(cx.api(group).create(&PostParams::default(), &claim).await) {
                Err(kube::Error::Api(status)) if status.code == 409 => {}
                created => drop(cx.caches.claims.put(created.map_err(refusal)?)),
            }
        }
    }
    Ok(())
}

pub async fn grow(cx: &Context, flow: &Flow, replicas: &Replicas) -> anyhow::Result<()> {
    let claims: Vec<_> = replicas.values().flat_map(|replica| &replica.claims).collect();
    for (name, claim) in claims {
        let Some(volume) = flow.volumes.iter().find(|volume| volume.name == *name) else { continue };
        let bound = claim.status.as_ref().is_some_and(|status| status.phase.as_deref() == Some("Bound"));
        if bound && !is_deleting(&**claim) && requested(claim).is_some_and(|requested| requested < volume.bytes) {
            let (key, storage) = (Key::of(&**claim), volume.bytes.to_string());
            let grown =
                cx.merge(&cx.caches.claims, &key, json!({"spec": {"resources": {"requests": {"storage": storage}}}}));
            grown.await.map_err(refusal).with_context(|| format!("cannot grow the claim {}", key.name))?;
        }
    }
    Ok(())
}

fn requested(claim: &PersistentVolumeClaim) -> Option<u64> {
    parse_size(&claim.spec.as_ref()?.resources.as_ref()?.requests.as_ref()?.get("storage")?.0).ok()
}

pub async fn take(
    cx: &Context,
    group: &Group,
    token: &str,
    ordinal: u32,
    replica: &Replica,
    step: Step,
) -> anyhow::Result<()> {
    let name = names::pod(&Key::of(group), ordinal).name;
    if let (Step::Drain | Step::Resume, Some(pod)) = (step, &replica.pod) {
        let told = cx.workers.set_draining(pod, token, step == Step::Drain).await;
        return told.with_context(|| format!("cannot tell {name} to {step:?}"));
    }

    if replica.is_abandoned() && replica.claims.values().any(|claim| !is_deleting(&**claim)) {
        cx.nats.streams()?.abandon(&(&Key::of(group)).into(), &name).await?;
        publish(cx, group, &Finding::alarm(true, "VolumeAbandoned", format!("gave up the data of {name}"))).await;
    }
    // The claim with the queues goes first: the others are of no use without it, but it would be with them.
    for volume in names::VOLUMES {
        if let Some(claim) = replica.claims.get(volume) {
            cx.delete(&cx.caches.claims, claim).await?;
        }
    }
    if let (Step::Replace, Some(pod)) = (step, &replica.pod) {
        cx.delete(&cx.caches.pods, pod).await?;
    }
    Ok(())
}
