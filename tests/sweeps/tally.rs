//! Counts how the runs of a sweep ended, and fails the test on what it does not excuse.

use std::collections::{BTreeMap, BTreeSet};

use friction_models::Error;

use super::scene::Scene;

/// `least_share` is checked only from this many runs on. One seed gives too few to judge.
const FEWEST_TO_JUDGE: usize = 10;

/// Why a run counts as neither right nor wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Excuse {
    /// A slider runs away, and so does its reference.
    RunsAway,
    /// Undamped presliding rings until the reference has used up its steps.
    ReferenceRings,
    /// The reference uses up its steps on many tiny slips.
    ReferenceSlipsTooOften,
    /// A dip in speed grazes the level that counts as a stop.
    GrazesAStop,
    /// A change of input far below the error allowed makes a difference of the same kind and size.
    TooSensitive,
    /// The step of the central differences changes the number of events.
    EventsChange,
    /// Central differences with two steps disagree with each other.
    DifferencesDiverge,
}

impl Excuse {
    /// The excuse for an error of a reference run, if the physics calls for that error.
    pub fn for_reference(scene: &Scene, error: &Error) -> Option<Self> {
        match error {
            // The slip law and Perrin, Rice and Zheng's (variants 1 and 2) can run away above the
            // critical stiffness too, after a large velocity step.
            Error::Runaway { stiffness, critical_stiffness, .. } => {
                (stiffness < critical_stiffness || matches!(scene.variant % 4, 1 | 2))
                    .then_some(Self::RunsAway)
            }
            Error::TooManySteps { ringing_period: Some(_), .. } => Some(Self::ReferenceRings),
            _ => None,
        }
    }
}

pub enum Verdict {
    Right,
    Excused(Excuse),
    /// What is wrong, in words.
    Fault(String),
}

/// One sweep's scenes, and each run among them that is not simply right. A run is named by its seed
/// and a word. The quick sweep must match its excuses exactly, so any change shows in a diff.
pub struct Sweep {
    /// The quick sweep draws the seeds below this, and the rare ones.
    pub quick_seeds: u64,
    /// Seeds with a case that few others have.
    pub rare_seeds: &'static [u64],
    pub excused: &'static [(u64, &'static str, Excuse)],
    /// Runs that are known to fail, in sweeps of any size. Each must fail wherever its seed is
    /// drawn.
    pub known_faults: &'static [(u64, &'static str)],
    /// The share of all runs that must be right, known faults aside.
    pub least_share: f64,
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect("a whole number"))
}

pub fn is_quick() -> bool {
    setting("FRICTION_SEED").or(setting("FRICTION_SWEEP")).is_none()
}

impl Sweep {
    /// The quick seeds, `FRICTION_SWEEP` times as many, or only `FRICTION_SEED`.
    fn seeds(&self) -> BTreeSet<u64> {
        if let Some(seed) = setting("FRICTION_SEED") {
            return [seed].into();
        }
        let drawn = 0..self.quick_seeds * setting("FRICTION_SWEEP").unwrap_or(1);
        drawn.chain(self.rare_seeds.iter().copied()).collect()
    }

    /// Judges the runs of each seed's scene, and prints the counts.
    pub fn run(
        &self,
        draw: impl Fn(u64) -> Scene,
        judge: impl Fn(u64, &Scene) -> Vec<(&'static str, Verdict)>,
    ) {
        let (mut right, mut excused, mut surprises) = (0, Vec::new(), Vec::new());
        let (seeds, mut known) = (self.seeds(), BTreeSet::new());
        for &seed in &seeds {
            let scene = draw(seed);
            if seeds.len() == 1 {
                println!("{scene:?}");
            }
            for (run, verdict) in judge(seed, &scene) {
                match verdict {
                    Verdict::Right => right += 1,
                    Verdict::Excused(excuse) => excused.push((seed, run, excuse)),
                    Verdict::Fault(what) => {
                        let Scene { kind, pull, axes, variant, .. } = &scene;
                        let line = format!(
                            "seed {seed}, {kind:?} {variant}, {pull:?}, {axes} axes, {run}: {what}"
                        );
                        if self.known_faults.contains(&(seed, run)) {
                            println!("known fault: {line}");
                            known.insert((seed, run));
                        } else {
                            surprises.push(line);
                        }
                    }
                }
            }
        }
        let mut counts = BTreeMap::<Excuse, usize>::new();
        excused.iter().for_each(|run| *counts.entry(run.2).or_default() += 1);
        let faults = known.len() + surprises.len();
        println!("{right} right, {faults} faults, and excused: {counts:?}");

        let mended =
            self.known_faults.iter().filter(|run| seeds.contains(&run.0) && !known.contains(run));
        surprises.extend(mended.map(|run| format!("{run:?} is no longer a fault; unlist it")));
        assert!(surprises.is_empty(), "{}", surprises.join("\n"));
        if is_quick() {
            assert_eq!(excused, self.excused, "the excused runs have changed");
        }
        let total = right + excused.len();
        assert!(
            total < FEWEST_TO_JUDGE || right as f64 >= self.least_share * total as f64,
            "too few runs could be judged"
        );
    }
}
