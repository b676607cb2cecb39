//! Heartbeats among a group's replicas. They are stored nowhere, so an idle group costs NATS no writes.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures::StreamExt;
use serde::{Deserialize, Serialize};
use weir_streams::Streams;

use super::Replica;

const BEAT: Duration = Duration::from_secs(2);
const SILENCE: Duration = Duration::from_secs(10);
/// How long a new replica listens before it claims lanes. One that missed a sibling only has to give some back.
const INTRODUCTION: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Presence {
    Active,
    Draining,
    Gone,
}

#[derive(Serialize, Deserialize)]
struct Beat {
    replica: String,
    presence: Presence,
    /// The sender knows nobody yet, and all answer at once.
    asks: bool,
}

impl Replica {
    pub(super) async fn beat(&self, streams: &Streams, presence: Presence, asks: bool) {
        let beat = Beat { replica: self.attached().await.member.replica, presence, asks };
        if let (true, Ok(payload)) = (streams.is_connected(), serde_json::to_vec(&beat)) {
            _ = streams.client().publish(self.group.members_subject(), payload.into()).await;
        }
    }

    pub(super) async fn keep_members(&self, streams: &Streams) {
        let me = self.attached().await.member.replica;
        let mut beats = self.trouble.persist("listen", || streams.subscribe(self.group.members_subject())).await;
        self.trouble.persist("connect", || streams.connected()).await;
        let (mut draining, mut events) = (self.draining.subscribe(), streams.events());
        let presence = || if self.is_draining() { Presence::Draining } else { Presence::Active };
        // Shorter names come first, so that worker-2 is before worker-10.
        let mut members: BTreeMap<(usize, String), (Presence, Instant)> = BTreeMap::new();
        self.beat(streams, presence(), true).await;
        let mut ticks = tokio::time::interval_at((Instant::now() + INTRODUCTION).into(), BEAT);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let (mut introduced, mut connected) = (false, true);
        loop {
            let (mut speaks, mut asks) = (true, false);
            tokio::select! {
                Some(message) = beats.next() => {
                    let Ok(beat) = serde_json::from_slice::<Beat>(&message.payload) else { continue };
                    speaks = beat.asks && beat.replica != me;
                    members.insert((beat.replica.len(), beat.replica), (beat.presence, Instant::now()));
                }
                _ = ticks.tick() => introduced = true,
                _ = draining.changed() => {}
                _ = events.changed() => (speaks, asks) = (!connected, true),
            }
            if !std::mem::replace(&mut connected, streams.is_connected()) {
                // Nobody could be heard.
                members.values_mut().for_each(|(_, heard)| *heard = Instant::now());
            }
            if speaks {
                self.beat(streams, presence(), asks).await;
            }
            members.insert((me.len(), me.clone()), (presence(), Instant::now()));
            members.retain(|_, (presence, heard)| *presence != Presence::Gone && heard.elapsed() < SILENCE);
            let names = |all: bool| {
                let chosen = members.iter().filter(|(_, (presence, _))| all || *presence == Presence::Active);
                chosen.map(|((_, name), _)| name.clone()).collect::<Vec<_>>()
            };
            self.view.send_if_modified(|view| {
                let known = (names(true), names(false));
                let changed = introduced && (&view.alive, &view.active) != (&known.0, &known.1);
                if changed {
                    (view.alive, view.active) = known;
                }
                changed
            });
        }
    }
}
