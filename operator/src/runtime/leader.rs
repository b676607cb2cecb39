//! Leader election on a Lease.

use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::{api::coordination::v1::Lease, apimachinery::pkg::apis::meta::v1::MicroTime};
use kube::{Api, Client, api::PostParams};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::MANAGER;

const LEASE: Duration = Duration::from_secs(15);
/// A leader that cannot renew stops this long after its last success, well before another may start.
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const RENEW_EVERY: Duration = Duration::from_secs(2);
const TRY_EVERY: Duration = Duration::from_secs(1);

pub struct Election {
    leases: Api<Lease>,
    identity: String,
    /// The lease's version and when it was first seen. Expiry goes by this clock, since the nodes' may disagree.
    seen: (Option<String>, Instant),
}

impl Election {
    pub fn new(client: Client, namespace: &str, identity: &str) -> Self {
        Self { leases: Api::namespaced(client, namespace), identity: identity.to_owned(), seen: (None, Instant::now()) }
    }

    pub async fn win(&mut self) {
        while timeout(RENEW_DEADLINE, self.try_to_hold()).await != Ok(true) {
            sleep(TRY_EVERY).await;
        }
    }

    /// Renews the lease, and returns when it is lost.
    pub async fn hold(&mut self) {
        let mut deadline = Instant::now() + RENEW_DEADLINE;
        loop {
            sleep(RENEW_EVERY).await;
            let attempt = Instant::now();
            match timeout_at(deadline, self.try_to_hold()).await {
                Ok(true) => deadline = attempt + RENEW_DEADLINE,
                Ok(false) if Instant::now() < deadline => {}
                _ => return,
            }
        }
    }

    /// Spares the next leader the wait for expiry.
    pub async fn resign(&self) -> kube::Result<()> {
        let Some(mut lease) = self.leases.get_opt(MANAGER).await? else { return Ok(()) };
        if lease.spec.get_or_insert_default().holder_identity.take().as_ref() == Some(&self.identity) {
            self.leases.replace(MANAGER, &PostParams::default(), &lease).await?;
        }
        Ok(())
    }

    async fn try_to_hold(&mut self) -> bool {
        self.write().await.unwrap_or_else(|error| {
            tracing::warn!(%error, "cannot write the lease");
            false
        })
    }

    async fn write(&mut self) -> kube::Result<bool> {
        let mut lease = self.leases.get_opt(MANAGER).await?.unwrap_or_default();
        if self.seen.0 != lease.metadata.resource_version {
            self.seen = (lease.metadata.resource_version.clone(), Instant::now());
        }
        let now = Some(MicroTime(Timestamp::now()));
        let spec = lease.spec.get_or_insert_default();
        if spec.holder_identity.as_ref() != Some(&self.identity) {
            if spec.holder_identity.is_some() && self.seen.1.elapsed() < LEASE {
                return Ok(false);
            }
            spec.holder_identity = Some(self.identity.clone());
            spec.acquire_time = now.clone();
        }
        spec.renew_time = now;
        spec.lease_duration_seconds = Some(LEASE.as_secs() as i32);
        lease.metadata.name = Some(MANAGER.to_owned());
        // Either call fails if another candidate wrote first.
        match lease.metadata.resource_version {
            Some(_) => self.leases.replace(MANAGER, &PostParams::default(), &lease).await?,
            None => self.leases.create(&PostParams::default(), &lease).await?,
        };
        Ok(true)
    }
}
