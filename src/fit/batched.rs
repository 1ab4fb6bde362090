//! The exponentials of a whole column, through the batch kernel of [`Stribeck`].

use super::numerics::vectorised::{BLOCK, blocks, least_nonzero, update};
use crate::error::Result;
use crate::{Batch, Law, Stribeck};

/// Fewer rows than this take less time one by one than a kernel takes to set up.
const FEWEST_FOR_BATCH: usize = 48;

/// A transition velocity that every moving row reaches, so that a law's force is its sliding force.
pub(super) fn sharp_transition(velocity: &[f64]) -> f64 {
    let slowest = least_nonzero(velocity);
    // Half of the smallest float would be zero.
    if slowest.is_normal() { slowest / 2.0 } else { slowest }
}

/// Writes the effort of a curve with a [`sharp_transition`], under these loads or a load of 1.
/// Efforts below `negligible` are written as zero.
pub(super) fn sliding_efforts(
    curve: &Stribeck<f64>,
    velocity: &[f64],
    load: Option<&[f64]>,
    negligible: f64,
    effort: &mut [f64],
) -> Result<()> {
    static UNIT_LOAD: [f64; BLOCK] = [1.0; BLOCK];
    for rows in blocks(velocity.len()) {
        let load = load.map_or(&UNIT_LOAD[..rows.len()], |load| &load[rows.clone()]);
        let (velocity, out) = (&velocity[rows.clone()], &mut effort[rows]);
        if out.len() >= FEWEST_FOR_BATCH {
            curve.force_batch([velocity], load, [&mut *out])?;
        } else {
            (0..out.len()).for_each(|row| out[row] = curve.force_under(velocity[row], load[row]));
        }
        update(out, move |force| if force.abs() < negligible { 0.0 } else { 0.0 - force });
    }
    Ok(())
}

/// Writes `exp(−x)`, the effort of an exponential Stribeck curve, for exponents from zero up.
pub(super) fn decays(exponents: &mut [f64], out: &mut [f64]) {
    // The force at rest is zero, so the exponents are raised to one whose decay still rounds to 1.
    const LEAST: f64 = 1e-18;
    update(exponents, |exponent| if exponent < LEAST { LEAST } else { exponent });
    Stribeck::new(1.0, 0.0, 1.0)
        .and_then(|curve| curve.with_shape(1.0)?.with_transition_velocity(LEAST / 2.0))
        .and_then(|curve| sliding_efforts(&curve, exponents, None, 0.0, out))
        .expect("the curve is valid, and the lengths are equal");
}
