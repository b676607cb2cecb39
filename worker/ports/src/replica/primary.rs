//! Electing the primary, and sharing the state of the processors that run only there.
//!
//! The lease and the state are one record, written with compare-and-swap. Taking the lease therefore fences the last
//! primary's writes of state, whatever its clock says. Time only limits how long two can believe that they lead.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep, timeout_at};
use weir_flow::{Fault, Result};
use weir_streams::{Bucket, Entry, Error, Member};

use super::saved::{Saved, States};
use super::{Replica, Started};
use crate::trouble::Backoff;

const KEY: &str = "primary";
const RENEW: Duration = Duration::from_secs(2);
/// A primary that has not renewed its lease for this long stops.
const TERM: Duration = Duration::from_secs(8);
/// Another takes over when the record has not changed for this long.
const VACANT: Duration = Duration::from_secs(12);
const WATCH: Duration = Duration::from_millis(500);
/// Changes of state within this time are published together.
const GATHER: Duration = Duration::from_millis(50);

#[derive(Clone, Default, Serialize, Deserialize)]
struct Lease {
    owner: Option<Member>,
    /// The volume that wrote the state, whose own copy is at least as new.
    writer: String,
    state: Saved,
}

/// The record as this primary last wrote it.
struct Office {
    lease: Entry<Lease>,
    states: States,
    renewed: Instant,
}

impl Replica {
    fn shares_state(&self) -> bool {
        self.layout().processors().any(|node| node.primary_only)
    }

    pub(super) async fn keep_primary(&self, bucket: &Bucket) {
        let started = self.attached().await;
        let (mut layouts, mut draining) = (self.layout.subscribe(), self.draining.subscribe());
        let (mut seen, mut failing) = (None, Backoff::up_to(WATCH));
        loop {
            let result = if self.shares_state() && !self.is_draining() {
                self.stand(bucket, &started, &mut seen).await
            } else {
                self.ready.note_silence(Some(0));
                self.resign(bucket, &started, false).await.map(|()| None)
            };
            match result {
                Ok(Some(office)) => self.lead(bucket, &started, office).await,
                Ok(None) => tokio::select! {
                    () = sleep(WATCH), if self.shares_state() && !self.is_draining() => {}
                    _ = layouts.changed() => {}
                    _ = draining.changed() => {}
                },
                Err(fault) => {
                    self.trouble.failed("elect the primary", &fault, &failing);
                    failing.wait().await;
                    continue;
                }
            }
            failing = Backoff::up_to(WATCH);
        }
    }

    /// Takes the lease if it is free. `seen` is its revision, and when that was first seen.
    async fn stand(&self, bucket: &Bucket, me: &Started, seen: &mut Option<(u64, Instant)>) -> Result<Option<Office>> {
        let mut lease = bucket.read::<Lease>(KEY).await?;
        let was_renewed = seen.take_if(|(revision, _)| *revision != lease.revision).is_some();
        let since = seen.get_or_insert((lease.revision, Instant::now())).1;
        if lease.value.owner.as_ref().is_some_and(|owner| owner.replica != me.member.replica)
            && since.elapsed() < VACANT
        {
            if was_renewed {
                self.ready.note_silence(Some(0));
            }
            return Ok(None);
        }
        let states = lease.value.state.read(bucket, KEY).await?;
        if lease.value.writer != me.member.volume && lease.value.state != Saved::Nothing {
            for node in self.layout().processors().filter(|node| node.primary_only) {
                me.engine.replace_state(&node.name, states.get(&node.name).cloned().unwrap_or_default());
            }
        }
        me.engine.sync().await?;
        (lease.value.owner, lease.value.writer) = (Some(me.member.clone()), me.member.volume.clone());
        let renewed = Instant::now();
        match bucket.write(KEY, &lease.value, Some(lease.revision)).await {
            Err(Error::Conflict) => Ok(None),
            written => Ok(Some(Office { lease: Entry { revision: written?, ..lease }, states, renewed })),
        }
    }

    /// Returns when this replica no longer leads.
    async fn lead(&self, bucket: &Bucket, me: &Started, mut office: Office) {
        let mut changes = me.engine.state_changes();
        me.engine.set_primary(true);
        self.ready.note_silence(Some(0));
        // A draining primary leads until its work is done, so that its state is final when it resigns.
        // One that hands its queues off has done all that it will.
        let is_leaving = || self.mode.lock().leaving;
        while self.shares_state() && !(self.is_draining() && (is_leaving() || me.engine.status().empty)) {
            let deadline = office.renewed + TERM;
            match timeout_at(deadline, self.publish(bucket, me, &mut office, false)).await {
                Ok(Ok(())) if !self.is_draining() => _ = timeout_at(office.renewed + RENEW, changes.changed()).await,
                Ok(Ok(()) | Err(Error::Unavailable(_))) if Instant::now() < deadline => {}
                _ => {
                    self.trouble.report("it could not renew its lease, and is no longer the primary".to_owned());
                    break;
                }
            }
            sleep(GATHER).await;
        }
        let engine = me.engine.clone();
        _ = tokio::task::spawn_blocking(move || engine.set_primary(false)).await;
    }

    /// Writes the record if the state has changed or the lease is due. Only what is on disk here is published.
    async fn publish(&self, bucket: &Bucket, me: &Started, office: &mut Office, synced: bool) -> Result<(), Error> {
        let (mut states, mut lease) = (office.states.clone(), office.lease.value.clone());
        for node in self.layout().processors().filter(|node| node.primary_only) {
            states.insert(node.name.clone(), me.engine.state(&node.name));
        }
        if states != office.states {
            if !synced {
                me.engine.sync().await.map_err(|fault| Error::Invalid(fault.to_string()))?;
            }
            lease.state = Saved::write(bucket, KEY, &states).await?;
        } else if office.renewed.elapsed() < RENEW && lease.owner.is_some() {
            return Ok(());
        }
        let renewed = Instant::now();
        let revision = bucket.write(KEY, &lease, Some(office.lease.revision)).await?;
        if lease.state != office.lease.value.state && matches!(office.lease.value.state, Saved::Parts { .. }) {
            _ = lease.state.tidy(bucket, KEY, revision).await;
        }
        *office = Office { lease: Entry { revision, value: lease }, states, renewed };
        Ok(())
    }

    /// If the lease is this volume's, publishes the state and frees it. `synced` says that the engine has shut down.
    pub(super) async fn resign(&self, bucket: &Bucket, me: &Started, synced: bool) -> Result<()> {
        let mut lease = bucket.read::<Lease>(KEY).await?;
        if lease.value.owner.take_if(|owner| *owner == me.member).is_none() {
            return Ok(());
        }
        let states = lease.value.state.read(bucket, KEY).await?;
        self.publish(bucket, me, &mut Office { lease, states, renewed: Instant::now() }, synced)
            .await
            .map_err(Fault::from)
    }

    pub(super) async fn is_primary(&self, bucket: &Bucket, me: &Member) -> Result<bool> {
        Ok(bucket.read::<Lease>(KEY).await?.value.owner.as_ref() == Some(me))
    }
}
