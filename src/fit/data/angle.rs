//! Detects and unwraps angles that jump by a whole turn.

use std::f64::consts::TAU;

use crate::error::Result;
use crate::fit::diagnose::warning::Warning;
use crate::numerics::check::{self, Rule};

/// A turn in radians and in degrees.
const USUAL_TURNS: [f64; 2] = [TAU, 360.0];

/// A step is a wrap if it differs from both neighbouring steps by one turn, within this share of a
/// turn.
const WRAP_TOLERANCE: f64 = 0.05;

/// Removes the jumps of one `turn`, such as 2π or 360, from logged angles.
///
/// The joint must move less than half a turn from row to row.
///
/// ```
/// let angle = friction_models::fit::unwrap_angles(&[340.0, 355.0, 10.0, 350.0], 360.0)?;
/// assert_eq!(angle, [340.0, 355.0, 370.0, 350.0]);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Errors
/// There are no angles or one is not finite, the turn is not positive and finite, or an angle jumps
/// by over one and a half turns, as when the two are in different units.
pub fn unwrap_angles(angle: &[f64], turn: f64) -> Result<Vec<f64>> {
    Rule::Finite.check_each("angle", angle)?;
    Rule::Positive.check("turn", turn)?;
    let wraps = |row: usize| ((angle[row] - angle[row.saturating_sub(1)]) / turn).round();
    let rule = "within a turn of the one before it; is the turn given in the same unit?";
    check::require_each("angle", angle, rule, |row, _| wraps(row).abs() <= 1.0)?;
    let mut turns = 0.0;
    let unwrapped: Vec<f64> = (0..angle.len())
        .map(|row| {
            turns += wraps(row);
            angle[row] - turns * turn
        })
        .collect();
    check::no_overflow("unwrapped angle", &unwrapped)?;
    Ok(unwrapped)
}

/// Warns if the position jumps by a whole turn within any of these stretches of consecutive rows.
pub(crate) fn wrapped<'a>(stretches: impl Iterator<Item = &'a [f64]> + Clone) -> Option<Warning> {
    USUAL_TURNS.into_iter().find_map(|turn| {
        let wraps = |rows: &&[f64]| {
            let [before, step, after] = [0, 1, 2].map(|k| rows[k + 1] - rows[k]);
            let is_turn = |excess: f64| (excess.abs() - turn).abs() < WRAP_TOLERANCE * turn;
            step.abs() > turn / 2.0 && is_turn(step - before) && is_turn(step - after)
        };
        let count = stretches.clone().flat_map(|rows| rows.windows(4)).filter(wraps).count();
        (count > 0).then_some(Warning::WrappedAngle { count, turn })
    })
}
