//! Counts how the runs of a sweep ended, and fails the test on what it does not excuse.

use std::collections::BTreeMap;

use friction_models::Error;

use crate::scene::Scene;

/// A share of fewer outcomes, as from one seed, says nothing.
const FEWEST_TO_JUDGE: usize = 10;

/// The seeds of a sweep: `default` of them, times `FRICTION_SWEEP`, or only `FRICTION_SEED`.
pub fn seeds(default: u64) -> std::ops::Range<u64> {
    let setting = |name: &str| {
        std::env::var(name).ok().map(|text| text.parse::<u64>().expect("a whole number"))
    };
    match setting("FRICTION_SEED") {
        Some(seed) => seed..seed + 1,
        None => 0..default * setting("FRICTION_SWEEP").unwrap_or(1),
    }
}

pub fn is_quick() -> bool {
    ["FRICTION_SEED", "FRICTION_SWEEP"].iter().all(|name| std::env::var_os(name).is_none())
}

#[derive(Default)]
pub struct Tally {
    counts: BTreeMap<String, usize>,
    faults: Vec<String>,
}

impl Tally {
    pub fn count(&mut self, outcome: &str) {
        *self.counts.entry(outcome.to_owned()).or_default() += 1;
    }

    pub fn fault(&mut self, seed: u64, scene: &Scene, what: &str) {
        let Scene { kind, pull, axes, variant, .. } = scene;
        self.count("FAULT");
        self.faults.push(format!("seed {seed}, {kind:?} {variant}, {pull:?}, {axes} axes: {what}"));
        if std::env::var_os("FRICTION_SEED").is_some() {
            println!("{scene:?}");
        }
    }

    /// An error is a fault unless the physics calls for it.
    pub fn error(&mut self, seed: u64, scene: &Scene, run: &str, error: &Error) {
        match error {
            Error::Runaway { stiffness, critical_stiffness, .. }
                if stiffness < critical_stiffness =>
            {
                self.count("error: a slider below its critical stiffness runs away")
            }
            // The slip law and Perrin, Rice and Zheng's are unstable to large steps too.
            Error::Runaway { .. } if matches!(scene.variant % 4, 1 | 2) => {
                self.count("error: a slider runs away after a large step")
            }
            Error::TooManySteps { ringing_period: Some(_), .. } => {
                self.count("error: undamped presliding rings");
            }
            _ => self.fault(seed, scene, &format!("{run}: {error}")),
        }
    }

    /// Prints the counts. At least `least_share` of all outcomes must be "right".
    pub fn finish(self, least_share: f64) {
        let total: usize = self.counts.values().sum();
        println!("{total} in all: {:#?}", self.counts);
        assert!(self.faults.is_empty(), "{}", self.faults.join("\n"));
        let right = self.counts.get("right").copied().unwrap_or(0);
        assert!(
            total < FEWEST_TO_JUDGE || right as f64 >= least_share * total as f64,
            "too few runs could be judged"
        );
    }
}
