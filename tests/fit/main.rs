//! Calibration, on simulated logs whose truth is known and on measured ones.

#[path = "../common/mod.rs"]
mod common;

mod breakaway;
mod coverage;
mod diagnosis;
mod dwells;
mod errors;
mod hostile;
mod loads;
mod measured;
mod released;
mod rig;
mod runs;
mod selection;
mod steady;
mod trajectories;
mod uncertainty;
mod velocity_step;

use friction_models::fit::{Fit, Parameter};
use rand::prelude::*;
use rand_distr::StandardNormal;

/// Gaussian noise of unit variance in which neighbours have this correlation.
fn noise(seed: u64, correlation: f64) -> impl FnMut() -> f64 {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut value: f64 = rng.sample(StandardNormal);
    move || {
        let fresh: f64 = rng.sample(StandardNormal);
        value = correlation * value + (1.0 - correlation * correlation).sqrt() * fresh;
        value
    }
}

fn map(values: &[f64], function: impl FnMut(f64) -> f64) -> Vec<f64> {
    values.iter().copied().map(function).collect()
}

fn ticks(count: u32, step: f64) -> Vec<f64> {
    (0..count).map(|k| step * f64::from(k)).collect()
}

/// Speeds from 0.005 to 1 in equal ratios, in alternating directions.
fn sweep(count: i32) -> Vec<f64> {
    (0..count)
        .map(|k| (-1.0_f64).powi(k) * 0.005 * 200_f64.powf(f64::from(k) / f64::from(count - 1)))
        .collect()
}

/// The effort of the joint that most tests measure, whose parameters are [`JOINT`].
fn joint(velocity: f64) -> f64 {
    velocity.signum() * (1.0 + 0.5 * (-(velocity / 0.05).powi(2)).exp()) + 0.4 * velocity
}

const JOINT: [(Parameter, f64); 4] = [
    (Parameter::Kinetic, 1.0),
    (Parameter::Breakaway, 1.5),
    (Parameter::StribeckVelocity, 0.05),
    (Parameter::Viscous, 0.4),
];

#[track_caller]
fn assert_recovers(fit: &Fit, truth: &[(Parameter, f64)], tolerance: f64) {
    for (parameter, value) in truth {
        let found = fit.value(parameter.clone()).unwrap_or(f64::NAN);
        assert!((found / value - 1.0).abs() <= tolerance, "{parameter} should be {value}:\n{fit}");
    }
}

/// How many seeds a sweep tries: this many, times the factor in `FRICTION_SWEEP`.
fn seeds(quick: u64) -> std::ops::Range<u64> {
    let factor = std::env::var("FRICTION_SWEEP").ok().and_then(|text| text.parse().ok());
    0..quick * factor.unwrap_or(1)
}

/// Whether a result has a warning that matches the pattern.
macro_rules! warns {
    ($result:expr, $pattern:pat $(if $guard:expr)?) => {
        $result.warnings.iter().any(|warning| matches!(warning, $pattern $(if $guard)?))
    };
}
use warns;
