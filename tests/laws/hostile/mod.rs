//! Hostile numbers at every entry point: no hang, no panic, and no NaN from finite input whose
//! true answer is finite. A floor on each entry point's successes keeps it from refusing
//! everything.

mod contacts;
mod memory;
mod memoryless;
mod simulations;

use friction_models::prelude::*;
use friction_models::{Coords, Error};
use proptest::prelude::*;
use proptest::sample::select;

fn size() -> impl Strategy<Value = f64> + Clone {
    prop_oneof![
        select(vec![0.0, -0.0, 5e-324, 1e-310, 1e-300, 1e-160, 1e160, 1e300]),
        select(vec![1e-9, 1e-3, 0.3, 1.0, 7.0, 1e9])
    ]
}

/// Mostly what a constructor accepts.
fn parameter() -> impl Strategy<Value = f64> + Clone {
    prop_oneof![60 => size(), 1 => select(vec![-1.0, f64::INFINITY, f64::NAN])]
}

fn input() -> impl Strategy<Value = f64> + Clone {
    let not_finite = select(vec![f64::INFINITY, f64::NEG_INFINITY, f64::NAN]);
    prop_oneof![12 => size(), 12 => size().prop_map(|size| -size), 1 => not_finite]
}

fn finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}

fn no_nan(values: &[f64]) -> bool {
    !values.iter().any(|value| value.is_nan())
}

/// Whether no product of these numbers or their reciprocals, each used once, overflows. Past
/// that, terms of both signs may be infinite, and the true answer need not be finite.
fn in_range(values: &[f64]) -> bool {
    values.iter().filter(|value| **value != 0.0).map(|value| value.abs().log10().abs()).sum::<f64>()
        < 305.0
}

fn curve<V: Coords<f64>>(p: [f64; 8], axes: usize) -> Result<Stribeck<f64, V>, Error> {
    let (kinetic, breakaway) =
        (V::from_axes(axes, |i| p[i].min(p[i + 2])), V::from_axes(axes, |i| p[i].max(p[i + 2])));
    Stribeck::new(breakaway, kinetic, p[4])?.with_shape(p[5])
}

fn bristles<V: Coords<f64>>(p: [f64; 8], axes: usize) -> Result<LuGre<f64, V>, Error> {
    LuGre::new(curve(p, axes)?, p[6])?
        .with_bristle_damping(p[7])?
        .with_viscous(p[1])?
        .with_damping_velocity(p[3].max(1e-3))
}

const EVOLUTIONS: [&str; 4] = ["aging", "slip", "Perrin-Rice-Zheng", "Nagata"];

fn rock(p: [f64; 8], evolution: usize) -> Result<RateState<f64>, Error> {
    let evolutions: [_; EVOLUTIONS.len()] = [
        Evolution::Aging,
        Evolution::Slip,
        Evolution::PerrinRiceZheng,
        Evolution::Nagata { stress_weakening: p[5] },
    ];
    RateState::new(RateStateParameters {
        reference_friction: p[0],
        reference_velocity: p[1],
        direct_effect: p[2],
        evolution_effect: p[3],
        slip_distance: p[4],
    })?
    .with_evolution(evolutions[evolution])
}
