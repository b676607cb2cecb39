//! Claiming and giving up lanes.
//!
//! A replica reads a lane only after writing its claim with compare-and-swap, and gives it up by writing its marks in
//! the same way. Safety rests on that alone; heartbeats only decide which lanes a replica wants.

use std::collections::VecDeque;
use std::time::Duration;

use futures::future::join_all;
use weir_streams::{Balance, LANES, Lanes, LinkKind, Member, Result};

use super::{Intake, WINDOW, marks};
use crate::trouble::Backoff;

/// How often a lane that is still another's is looked at, at the least.
const POLL: Duration = Duration::from_millis(500);
/// How often settled lanes are read again, in case this replica was abandoned.
const RECHECK: Duration = Duration::from_secs(30);
/// After this long, a lane that stays with a silent replica is reported.
const OVERDUE: Duration = Duration::from_secs(30);

type Set = [bool; LANES];

fn set(is_in: impl FnMut(usize) -> bool) -> Set {
    std::array::from_fn(is_in)
}

impl Intake {
    pub async fn keep_lanes(&self) {
        let me = self.end.replica.started().await.member;
        loop {
            *self.deliveries.lock() = None;
            _ = self.window.acquire_many(WINDOW).await;
            let stopping = self.end.replica.view().stopping;
            let lanes = self.end.trouble.persist("claim its lanes", || self.settle(&me)).await;
            let owned = set(|lane| lanes[lane].owner.as_ref() == Some(&me));
            // A replica that is stopping has now given up all that it will.
            self.end.replica.note_lanes(&self.end.node, owned.contains(&true) && !stopping);
            *self.deliveries.lock() = Some(VecDeque::new());

            // One reader for all lanes keeps the order in which their messages were sent.
            let readers: Vec<_> = if owned == [true; LANES] {
                vec![self.read(None, lanes.clone())]
            } else {
                (0..LANES).filter(|lane| owned[*lane]).map(|lane| self.read(Some(lane), lanes.clone())).collect()
            };
            tokio::select! {
                _ = join_all(readers), if owned.contains(&true) => {}
                () = self.rolled_back.notified() => {}
                () = self.change(&me, owned, stopping) => {}
            }
        }
    }

    /// Takes the wanted lanes that are free and gives up the others. The result has all the marks that are known.
    async fn settle(&self, me: &Member) -> weir_flow::Result<Lanes> {
        let (end, before) = (&self.end, self.end.transport.lanes().await?);
        let target = self.target(me, &before.value, self.wanted(me).await?);
        let owned = set(|lane| before.value[lane].owner.as_ref() == Some(me));
        if matches!(end.link.balance, Balance::Partition(_)) && (0..LANES).any(|lane| owned[lane] && !target[lane]) {
            // The next owner must not work on a key while its earlier FlowFiles are still queued here.
            end.replica.finish_downstream(&end.node).await;
        }
        let mut after = before.clone();
        marks::merge(&mut after.value, &end.replica.durable_state(&end.node).await?);
        for (lane, wanted) in after.value.iter_mut().zip(target) {
            lane.owner.take_if(|owner| owner.replica == me.replica);
            if wanted {
                lane.owner = Some(me.clone());
            }
        }
        if target.contains(&true) {
            end.replica.note_lanes(&end.node, true);
        }
        // Even an unchanged record is written: that fences a write from before a restart, and a stale read.
        if target.contains(&true) || after != before || before.revision > 0 {
            end.transport.set_lanes(&after).await?;
        }
        Ok(after.value)
    }

    /// A replica has one volume at a time, so a lane held by its earlier volume is free.
    fn target(&self, me: &Member, lanes: &Lanes, wanted: Set) -> Set {
        set(|lane| wanted[lane] && lanes[lane].owner.as_ref().is_none_or(|owner| owner.replica == me.replica))
    }

    async fn wanted(&self, me: &Member) -> Result<Set> {
        let (end, view) = (&self.end, self.end.replica.view());
        if !end.open || view.stopping && (view.empty || !matches!(end.link.balance, Balance::Partition(_))) {
            return Ok([false; LANES]);
        } else if view.stopping {
            // It keeps the keys that it has queued, for the sake of their order.
            let lanes = end.transport.lanes().await?.value;
            return Ok(set(|lane| lanes[lane].owner.as_ref() == Some(me)));
        } else if view.active.is_empty() && end.link.kind != LinkKind::PortConnection {
            // All replicas drain, and what is inside the group must still reach its end.
            // A replica that has said that its volume may go takes nothing more.
            return Ok([!end.replica.was_released() && end.transport.queued().await?.0 > 0; LANES]);
        }
        let sharers = view.active.len().min(end.link.lanes());
        Ok(set(|lane| lane.checked_rem(sharers).is_some_and(|index| view.active[index] == me.replica)))
    }

    /// Returns when this replica's lanes should change.
    async fn change(&self, me: &Member, owned: Set, stopping: bool) {
        let (end, mut views) = (&self.end, self.end.replica.views());
        let mut backoff = Backoff::up_to(POLL);
        loop {
            let look =
                || async { Ok::<_, weir_streams::Error>((self.wanted(me).await?, end.transport.lanes().await?.value)) };
            let (wanted, lanes) = end.trouble.persist("read its lanes", look).await;
            let (target, view) = (self.target(me, &lanes, wanted), end.replica.view());
            if view.stopping != stopping
                || target != owned
                || set(|lane| lanes[lane].owner.as_ref() == Some(me)) != owned
            {
                return;
            }
            let mut silent = lanes
                .iter()
                .filter_map(|lane| lane.owner.as_ref())
                .filter(|owner| !view.alive.contains(&owner.replica));
            if let Some(Member { replica, .. }) = silent.next().filter(|_| backoff.waited() > OVERDUE) {
                end.trouble.report(format!("some lanes wait for replica {replica} to return, or to be abandoned"));
            }
            let winding_up = view.active.is_empty() && end.link.kind != LinkKind::PortConnection;
            tokio::select! {
                _ = views.changed() => backoff = Backoff::up_to(POLL),
                () = backoff.wait(), if wanted != owned || winding_up => {}
                () = tokio::time::sleep(RECHECK) => {}
            }
        }
    }
}
