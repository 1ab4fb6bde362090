//! Simulates the log that is used when no file is given.

use std::fmt::Write;

use friction_models::prelude::*;
use rand::prelude::*;
use rand_distr::Normal;

use crate::support::Outcome;

pub const NOTICE: &str = "no file was given, so this log is simulated, from breakaway 1.5, kinetic 1, \
                          Stribeck velocity 0.05, viscous 0.4 and inertia 0.2";

/// The commanded speeds, spaced more closely near the Stribeck velocity of 0.05.
const SPEEDS: [f64; 9] = [0.01, 0.025, 0.04, 0.06, 0.1, 0.2, 0.4, 0.7, 1.0];
/// Each dwell lasts 1.5 s, so the speed loop settles within the first third that the fit cuts.
const ROWS_PER_DWELL: usize = 150;
/// The time between rows, in seconds.
const DT: f64 = 0.01;

/// A dwell test as CSV: the joint settles on each speed, both ways, and its sensor is noisy.
pub fn log() -> Outcome<String> {
    let joint = Stribeck::new(1.5, 1.0, 0.05)?.plus(Viscous::new(0.4)?);
    let (mut rng, noise) = (StdRng::seed_from_u64(7), Normal::new(0.0, 0.05)?);
    let commands =
        SPEEDS.iter().flat_map(|&speed| [[speed; ROWS_PER_DWELL], [-speed; ROWS_PER_DWELL]]);
    let (mut position, mut velocity, mut acceleration) = (0.0, 0.0, 0.0);
    let mut csv = String::from("time,command,position,velocity,effort\n");
    for (row, command) in commands.flatten().enumerate() {
        let effort = 0.2 * acceleration - joint.force(velocity) + noise.sample(&mut rng);
        writeln!(csv, "{},{command},{position},{velocity},{effort}", DT * row as f64)?;
        // A critically damped speed loop, by the trapezoidal rule.
        let next = acceleration + DT * (225.0 * (command - velocity) - 30.0 * acceleration);
        let gain = DT * (acceleration + next) / 2.0;
        position += DT * (velocity + gain / 2.0);
        (velocity, acceleration) = (velocity + gain, next);
    }
    Ok(csv)
}
