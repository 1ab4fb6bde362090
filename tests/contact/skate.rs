//! The manual's recipe for a blade that turns.

use std::f64::consts::TAU;

use friction_models::law::PerAxis;
use friction_models::prelude::*;

use crate::common::*;

const DT: f64 = 1.0 / 60.0;

/// The velocity along and across a blade of unit mass, after it has turned at `spin` for `steps`.
/// `slope` pulls along the world's y.
fn glide(along: f64, start: f64, spin: f64, slope: f64, steps: usize) -> [f64; 2] {
    let blade = PerAxis::new([along, 0.8].map(|level| Coulomb::new(level).unwrap())).unwrap();
    let mut skate = Body::new(1.0, [start, 0.0]).unwrap().with_normal_load(GRAVITY).unwrap();
    for step in 0..steps {
        let (sine, cosine) = (spin * DT * (step as f64 + 0.5)).sin_cos();
        let [u, v] = skate.velocity();
        let ahead = u + spin * v * DT;
        skate.step(
            &blade,
            [slope * GRAVITY * sine + spin * v, slope * GRAVITY * cosine - spin * ahead],
            DT,
        );
    }
    skate.velocity()
}

#[test]
fn a_skate_keeps_its_speed_round_a_lap() {
    assert_all_within(&glide(0.0, 5.0, TAU / 6.0, 0.0, 360), &[5.0, 0.0], 1e-9);
    // With friction along it, it loses what that takes, and no more.
    assert_all_within(&glide(0.01, 5.0, TAU / 6.0, 0.0, 360), &[5.0 - 0.06 * GRAVITY, 0.0], 1e-9);
}

#[test]
fn a_skate_does_not_drift_across_a_slope() {
    let [along, across] = glide(0.01, 5.0, 0.0, 0.3, 600);
    assert_within(along, 5.0 - 0.1 * GRAVITY, 1e-9);
    assert_eq!(across, 0.0);
}

#[test]
fn a_skid_gains_no_speed() {
    for (start, spin) in [(10.0, 10.0), (15.0, TAU), (30.0, 3.0)] {
        for steps in (10..360).step_by(7) {
            let [along, across] = glide(0.0, start, spin, 0.0, steps);
            assert!(along.hypot(across) < start * (1.0 + spin * DT / 3.0), "{spin}, {steps}");
        }
    }
}
