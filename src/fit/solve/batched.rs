//! The efforts of a [`Stribeck`] curve at a whole column of velocities.

use crate::error::Result;
use crate::fit::numerics::vectorised::{BLOCK, blocks, least_nonzero, update};
use crate::{Batch, Law, Stribeck};

/// The fewest rows for the batch kernel. Fewer are done one by one faster than it is set up.
const FEWEST_FOR_BATCH: usize = 48;

/// A transition velocity no higher than any nonzero speed, so that the law gives its full sliding
/// force at every moving row.
pub(crate) fn sharp_transition(velocity: &[f64]) -> f64 {
    let slowest = least_nonzero(velocity);
    // Half of the smallest float would be zero.
    if slowest.is_normal() { slowest / 2.0 } else { slowest }
}

/// Writes the effort of a curve with a [`sharp_transition`], under these loads or a load of 1.
/// Efforts below `negligible` are written as zero.
pub(crate) fn sliding_efforts(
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
