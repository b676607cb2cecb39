//! Decides what happens to each replica. This is where data could be lost, so it is a pure function of what is
//! observed, and no step relies on an earlier one having been taken.
//!
//! A replica leaves in this order: it is told to drain, and remembers that on its volume; it reports that it is empty;
//! its claims are deleted, which Kubernetes holds back while the pod runs; the StatefulSet shrinks. A replica whose
//! claim is being deleted is never told to resume.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Facts {
    /// It has a pod that is not being deleted.
    pub pod: bool,
    /// The claim that holds its queues exists.
    pub data: bool,
    pub data_deleted: bool,
    /// One of its claims is being deleted.
    pub any_deleted: bool,
    /// `None` if its worker did not answer.
    pub draining: Option<bool>,
    /// It holds nothing and can take nothing more.
    pub empty: bool,
    /// It would run the primary's processors if the primary resigned.
    pub standby: bool,
    /// The user has given up its data.
    pub abandoned: bool,
}

impl Facts {
    /// Nothing is left to save, and nothing can bring it back.
    pub fn is_gone(&self) -> bool {
        !self.data || (self.data_deleted && !self.pod)
    }

    fn may_go(&self) -> bool {
        self.is_gone() || self.empty || self.abandoned
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Drain,
    Resume,
    /// Delete its claims.
    Release,
    /// Delete its claims and its pod, for the StatefulSet to make anew.
    Replace,
}

#[derive(Debug, PartialEq)]
pub struct Plan {
    /// The replicas that take work.
    pub working: u32,
    /// The StatefulSet's size, once the steps have succeeded: it covers every volume that may hold data.
    pub size: u32,
    pub steps: Vec<(u32, Step)>,
}

/// `handed_off` says that FlowFiles may be on their way between replicas.
pub fn plan(desired: u32, handed_off: bool, replicas: &BTreeMap<u32, Facts>) -> Plan {
    let holding = replicas.iter().rev().find(|(_, facts)| !facts.may_go()).map_or(0, |(ordinal, _)| ordinal + 1);
    // The last replica stays at work while its siblings hand over to it. What is then still on NATS it takes even as it
    // drains, so that needs a replica only if none is left. Waiting for it otherwise would never end under load.
    let needed = if holding == 0 { handed_off } else { replicas.range(1..).any(|(_, facts)| !facts.is_gone()) };
    let working = desired.max(u32::from(needed));
    let size = working.max(holding);
    let step = |ordinal: u32, facts: &Facts| {
        if ordinal >= size {
            // With a pod but no claim in sight, the claim may only be late.
            return (facts.data || !facts.pod).then_some(Step::Release);
        }
        if facts.abandoned || (facts.any_deleted && facts.empty) || (facts.data_deleted && !facts.pod) {
            return Some(Step::Replace);
        }
        let drain = ordinal >= working || facts.any_deleted;
        (facts.draining? != drain).then_some(if drain { Step::Drain } else { Step::Resume })
    };
    let steps = replicas.iter().filter_map(|(&ordinal, facts)| Some((ordinal, step(ordinal, facts)?))).collect();
    Plan { working, size, steps }
}

/// The plan for a run that has completed. No source may run again, so every replica drains and none resumes.
pub fn wind_up(handed_off: bool, replicas: &BTreeMap<u32, Facts>) -> Plan {
    let Plan { size, mut steps, .. } = plan(0, handed_off, replicas);
    steps.retain(|(_, step)| !matches!(step, Step::Drain | Step::Resume));
    let at_work = || replicas.range(..size).filter(|(_, facts)| facts.draining == Some(false) && !facts.abandoned);
    // The primary goes last, or another would take its lease and start its sources.
    let standbys = at_work().any(|(_, facts)| facts.standby);
    let next = at_work().filter(|(_, facts)| facts.standby == standbys);
    steps.extend(next.map(|(&ordinal, _)| (ordinal, Step::Drain)));
    Plan { working: 0, size, steps }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy, Default)]
    struct Volume {
        uid: u64,
        flowfiles: u32,
        draining: bool,
        deleted: bool,
    }

    /// Kubernetes and the workers, reduced to what can lose a FlowFile.
    #[derive(Default)]
    struct World {
        size: u32,
        slots: [(bool, Option<Volume>); 4],
        handed_off: u32,
        lost: u32,
    }

    impl World {
        fn advance(&mut self, ordinal: usize, random: &mut fastrand::Rng, arrivals: bool) {
            let all_drain = self.slots.iter().all(|(pod, volume)| !pod || volume.is_none_or(|volume| volume.draining));
            let (pod, volume) = &mut self.slots[ordinal];
            let wanted = (ordinal as u32) < self.size;
            match (*pod, volume.as_mut()) {
                (true, _) if !wanted && random.bool() => *pod = false,
                (true, Some(volume)) if all_drain => (volume.flowfiles, self.handed_off) = (0, 0),
                (true, Some(volume)) if volume.draining => self.handed_off += std::mem::take(&mut volume.flowfiles),
                (true, Some(volume)) if arrivals => volume.flowfiles += 1 + std::mem::take(&mut self.handed_off),
                (true, Some(volume)) => (volume.flowfiles, self.handed_off) = (0, 0),
                (false, Some(Volume { deleted: true, .. })) => self.lost += volume.take().map_or(0, |v| v.flowfiles),
                (false, _) if wanted => {
                    (*pod, *volume) =
                        (true, Some(volume.unwrap_or(Volume { uid: random.u64(..), ..Volume::default() })))
                }
                _ => {}
            }
        }

        fn observe(&self, mut answers: impl FnMut() -> bool) -> BTreeMap<u32, Facts> {
            let facts = |(ordinal, &(pod, volume)): (u32, &(bool, Option<Volume>))| {
                let (volume, answered) = (volume?, pod && answers());
                let facts = Facts {
                    pod,
                    data: true,
                    data_deleted: volume.deleted,
                    any_deleted: volume.deleted,
                    draining: answered.then_some(volume.draining),
                    empty: answered && volume.draining && volume.flowfiles == 0,
                    ..Facts::default()
                };
                Some((ordinal, facts))
            };
            (0..).zip(&self.slots).filter_map(facts).collect()
        }

        /// A deletion names the uid that was observed, as the real ones do.
        fn take(&mut self, ordinal: u32, step: Step, seen: Option<Volume>) {
            let (pod, Some(volume)) = &mut self.slots[ordinal as usize] else { return };
            match step {
                Step::Drain | Step::Resume => volume.draining = step == Step::Drain,
                _ if seen.is_none_or(|seen| seen.uid != volume.uid) => {}
                Step::Release => volume.deleted = true,
                Step::Replace => (*pod, volume.deleted) = (false, true),
            }
        }
    }

    #[test]
    fn an_operator_killed_anywhere_loses_nothing_and_still_finishes() {
        for seed in 0..1500 {
            let (mut world, mut random, mut desired) = (World::default(), fastrand::Rng::with_seed(seed), 0);
            for round in 0..260 {
                let storm = round < 200;
                if storm && random.u8(..6) == 0 {
                    desired = random.u32(..=4);
                }
                if storm && random.u8(..15) == 0 {
                    world.slots[random.usize(..4)].0 = false;
                }
                if storm && random.u8(..30) == 0 {
                    world.size = random.u32(..=4);
                }
                let plan = plan(desired, world.handed_off > 0, &world.observe(|| !storm || random.u8(..4) > 0));
                let seen = world.slots;
                let survived = if storm { random.usize(..=plan.steps.len() + 2) } else { usize::MAX };
                for &(ordinal, step) in plan.steps.iter().take(survived) {
                    world.advance(random.usize(..4), &mut random, storm);
                    world.take(ordinal, step, seen[ordinal as usize].1);
                }
                if survived > plan.steps.len() {
                    world.size = plan.size;
                }
                (0..4).for_each(|ordinal| world.advance(ordinal, &mut random, storm));
            }
            assert_eq!((world.lost, world.handed_off, world.size), (0, 0, desired), "seed {seed}");
            for (ordinal, (pod, volume)) in (0..).zip(world.slots) {
                let working = volume.map(|volume| !volume.draining && !volume.deleted);
                assert_eq!((pod, working), (ordinal < desired, (ordinal < desired).then_some(true)), "seed {seed}");
            }
        }
    }

    #[test]
    fn a_volume_without_a_pod_gets_one_to_drain_it_unless_it_is_given_up() {
        let stranded = Facts { data: true, ..Facts::default() };
        assert_eq!(plan(1, false, &[(2, stranded)].into()), Plan { working: 1, size: 3, steps: vec![] });
        let abandoned = Facts { abandoned: true, ..stranded };
        assert_eq!(
            plan(1, false, &[(2, abandoned)].into()),
            Plan { working: 1, size: 1, steps: vec![(2, Step::Release)] }
        );
    }

    #[test]
    fn traffic_between_replicas_does_not_keep_the_last_from_draining_but_is_never_left_behind() {
        let busy = Facts { pod: true, data: true, draining: Some(false), ..Facts::default() };
        assert_eq!(plan(0, true, &[(0, busy)].into()).steps, [(0, Step::Drain)]);
        assert_eq!(plan(0, true, &BTreeMap::new()).size, 1);
    }

    #[test]
    fn a_completed_run_drains_its_primary_last_and_resumes_nothing() {
        let primary = Facts { pod: true, data: true, draining: Some(false), ..Facts::default() };
        let (standby, draining) = (Facts { standby: true, ..primary }, Facts { draining: Some(true), ..primary });
        let empty = Facts { empty: true, ..draining };
        let steps = |first, second| wind_up(false, &[(0, first), (1, second)].into()).steps;
        assert_eq!(steps(standby, primary), [(0, Step::Drain)]);
        assert_eq!(steps(primary, standby), [(1, Step::Drain)]);
        assert_eq!(steps(empty, primary), [(1, Step::Drain)]);
        assert_eq!(steps(primary, primary), [(0, Step::Drain), (1, Step::Drain)]);
        assert_eq!(steps(empty, draining), []);
        assert_eq!(steps(empty, empty), [(0, Step::Release), (1, Step::Release)]);
        assert_eq!(wind_up(true, &[(0, empty)].into()), Plan { working: 0, size: 1, steps: vec![] });
    }

    #[test]
    fn a_claim_deleted_under_a_running_worker_is_drained_first() {
        let doomed = Facts { pod: true, data: true, data_deleted: true, any_deleted: true, ..Facts::default() };
        let steps = |facts| plan(1, false, &[(0, facts)].into()).steps;
        assert_eq!(steps(Facts { draining: Some(false), ..doomed }), [(0, Step::Drain)]);
        assert_eq!(steps(Facts { draining: Some(true), ..doomed }), []);
        assert_eq!(steps(Facts { draining: Some(true), empty: true, ..doomed }), [(0, Step::Replace)]);
    }
}
