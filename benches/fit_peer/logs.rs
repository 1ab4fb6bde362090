//! Simulated logs of any length, for the benchmarks of fitting.

use friction_models::prelude::*;
use rand::prelude::*;
use rand_distr::StandardNormal;

pub struct Log {
    pub time: Vec<f64>,
    pub velocity: Vec<f64>,
    pub effort: Vec<f64>,
}

fn curve() -> Stribeck<f64> {
    Stribeck::new(1.5, 1.0, 0.05).unwrap()
}

pub fn noise(size: f64) -> impl FnMut() -> f64 {
    let mut rng = StdRng::seed_from_u64(1);
    move || size * rng.sample::<f64, _>(StandardNormal)
}

fn log(velocity: Vec<f64>, mut effort: impl FnMut(f64) -> f64) -> Log {
    let mut noise = noise(0.02);
    Log {
        time: (0..velocity.len()).map(|row| 1e-3 * row as f64).collect(),
        effort: velocity.iter().map(|&v| effort(v) + 0.4 * v + noise()).collect(),
        velocity,
    }
}

/// A Stribeck curve at speeds from 0.005 to 1, in both directions.
pub fn steady(rows: usize) -> Log {
    let speed = |row: usize| 0.005 * 200_f64.powf(row as f64 / (rows - 1) as f64);
    let velocity = (0..rows).map(|row| if row % 2 == 0 { speed(row) } else { -speed(row) });
    log(velocity.collect(), |v| -curve().force(v))
}

/// LuGre bristles under a motion that reverses about every 500 rows.
pub fn reversing(rows: usize) -> Log {
    let law = LuGre::new(curve(), 500.0).unwrap().with_bristle_damping(2.0).unwrap();
    let velocity =
        (0..rows).map(|row| row as f64).map(|k| 0.15 * (k / 160.0).sin() + 0.05 * (k / 57.0).sin());
    let mut bristles = law.rest_state();
    log(velocity.collect(), |v| -law.step(&mut bristles, v, 1e-3))
}
