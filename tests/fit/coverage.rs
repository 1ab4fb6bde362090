//! Whether the 95 % intervals of trajectory fits cover the truth, on clean logs and damaged ones.

use std::collections::BTreeMap;

use friction_models::fit::FrictionModel::{
    self, Asymmetric, CoulombViscous, Dahl, LuGre, Stribeck,
};
use friction_models::fit::{Fit, Fitter, Parameter, Trajectory, Warning};
use rand::prelude::*;

use crate::rig::Rig;
use crate::{map, noise, seeds, ticks, warns};

const ROWS: u32 = 1200;
const INERTIA: f64 = 0.5;

/// From this many fits on, each parameter is judged alone. Fewer are pooled.
const ENOUGH_FITS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Defect {
    Clean,
    /// An encoder of 300 to 30,000 counts over the stroke. A logged velocity is as coarse.
    Quantised,
    /// Stamps in whole milliseconds, at 100 to 1,000 Hz.
    RoundedStamps,
    /// Up to a fifth of the rows are lost.
    DroppedRows,
}

/// The times and the efforts without noise.
fn exact_log(rig: &Rig, seed: u64) -> [Vec<f64>; 2] {
    let time = ticks(ROWS, 1.0 / StdRng::seed_from_u64(!seed).random_range(100.0..1000.0));
    let effort = rig.friction(&time).into_iter().zip(&time);
    let effort = effort.map(|(friction, &t)| friction + INERTIA * rig.motion(t, 2)).collect();
    [time, effort]
}

fn fit(rig: &Rig, exact: &[Vec<f64>; 2], defect: Defect, is_position: bool, seed: u64) -> Fit {
    let (mut rng, mut noise) = (StdRng::seed_from_u64(seed), noise(seed + 1_000_000, 0.0));
    let mut time = exact[0].clone();
    let mut signal = map(&time, |t| rig.motion(t, i32::from(!is_position)));
    let size = 10_f64.powf(rng.random_range(-2.3..-1.3));
    let mut effort = map(&exact[1], |effort| effort + size * noise());
    match defect {
        Defect::Clean => {}
        Defect::Quantised => {
            let range = if is_position { 0.03 } else { 2.0 };
            let count = range / 10_f64.powf(rng.random_range(2.5..4.5));
            signal = map(&signal, |value| (value / count).round() * count);
        }
        Defect::RoundedStamps => time = map(&time, |t| (t * 1e3).round() / 1e3),
        Defect::DroppedRows => {
            let share = rng.random_range(0.02..0.2);
            let kept: Vec<usize> =
                (0..time.len()).filter(|&row| row == 0 || !rng.random_bool(share)).collect();
            [time, signal, effort] =
                [time, signal, effort].map(|all| kept.iter().map(|&row| all[row]).collect());
        }
    }
    let log = if is_position { Trajectory::from_positions } else { Trajectory::from_velocities };
    let samples = log(&time, &signal, &effort).unwrap().samples().unwrap();
    Fitter::new(rig.model).with_inertia().fit(&samples).unwrap()
}

/// The fits of one kind of log.
#[derive(Default)]
struct Tally {
    fits: usize,
    distrusted: usize,
    diagnosed: usize,
    /// For each parameter, how often its interval missed, and how often with no warning of that.
    misses: BTreeMap<Parameter, [usize; 2]>,
}

impl Tally {
    fn add(&mut self, fit: &Fit, truth: Vec<(Parameter, f64)>) {
        use Warning::*;
        let is_distrusted = warns!(fit, RoughMotion { .. } | FewIndependentSamples { .. });
        self.fits += 1;
        self.distrusted += usize::from(is_distrusted);
        self.diagnosed += usize::from(warns!(
            fit,
            RoughMotion { .. }
                | Standstill { .. }
                | FollowsPosition { .. }
                | FollowsLoad { .. }
                | RatioAtBound { .. }
                | WrappedAngle { .. }
        ));
        for (parameter, value) in truth {
            let interval = fit.estimate(parameter.clone()).unwrap().interval;
            let is_missed = interval.is_some_and(|[low, high]| !(low..=high).contains(&value));
            let [missed, silently] = self.misses.entry(parameter).or_default();
            *missed += usize::from(is_missed);
            *silently += usize::from(is_missed && !is_distrusted);
        }
    }

    /// The share of intervals that missed, in all fits (0) or in those that did not warn of it (1):
    /// pooled, and for the worst parameter.
    fn missed(&self, kind: usize) -> [f64; 2] {
        let fits = if kind == 0 { self.fits } else { (self.fits - self.distrusted).max(1) };
        let shares = || self.misses.values().map(|counts| counts[kind] as f64 / fits as f64);
        [shares().sum::<f64>() / self.misses.len() as f64, shares().fold(0.0, f64::max)]
    }
}

fn assert_honest(model: FrictionModel, quick: u64) {
    use Defect::*;
    let cases =
        [Clean, Quantised, RoundedStamps, DroppedRows].map(|d| [(d, true), (d, false)]).concat();
    let mut tallies: Vec<Tally> = cases.iter().map(|_| Tally::default()).collect();
    for seed in seeds(quick) {
        let rig = Rig::random(model, seed);
        let exact = exact_log(&rig, seed);
        for (k, (&(defect, is_position), tally)) in cases.iter().zip(&mut tallies).enumerate() {
            let truth = [rig.truth(), vec![(Parameter::Inertia, INERTIA)]].concat();
            tally.add(&fit(&rig, &exact, defect, is_position, 8 * seed + k as u64), truth);
        }
    }
    let mut failures = Vec::new();
    for ((defect, is_position), tally) in cases.into_iter().zip(tallies) {
        let case = format!(
            "{model}, {defect:?}, from {}",
            if is_position { "positions" } else { "velocities" }
        );
        let ([all, worst], silent) = (tally.missed(0), tally.missed(1));
        let [distrusted, diagnosed] =
            [tally.distrusted, tally.diagnosed].map(|n| n as f64 / tally.fits as f64);
        println!(
            "{case}: missed {all:.3} (worst {worst:.3}), silently {:.3} ({:.3}); distrusted {distrusted:.3}, diagnosed {diagnosed:.3}",
            silent[0], silent[1]
        );
        if silent[usize::from(tally.fits >= ENOUGH_FITS)] > 0.1
            || (defect == Clean && distrusted.max(diagnosed) > 0.05)
        {
            failures.push((case, tally.misses));
        }
    }
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
fn coulomb_viscous() {
    assert_honest(CoulombViscous, 25);
}

#[test]
fn asymmetric() {
    assert_honest(Asymmetric, 20);
}

#[test]
fn stribeck() {
    assert_honest(Stribeck, 20);
}

#[test]
fn dahl() {
    assert_honest(Dahl, 20);
}

#[test]
fn lugre() {
    assert_honest(LuGre, 10);
}

#[test]
fn a_peak_beside_the_flat_valley_of_no_peak_is_found() {
    // At each of the best nodes of this joint's search grid the fitted peak is zero, so the cost
    // there is flat in the Stribeck velocity.
    let seed = 535;
    let rig = Rig::random(LuGre, seed);
    let fit = fit(&rig, &exact_log(&rig, seed), Defect::Clean, true, 77_777 + 8 * seed);
    crate::assert_recovers(&fit, &rig.truth()[..5], 0.1);
}
