//! What lift-off does to a law's memory.

use super::StatefulLaw;
use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, is_nan};

#[inline(always)]
pub(crate) fn is_lifted<T: Real>(load: T) -> bool {
    load <= T::zero()
}

/// Sets `state` to `rest`, and tells whether that changed it. NaN stays NaN.
pub(crate) fn return_to<T: Real>(rest: &[T], state: &mut [T]) -> bool {
    assert_length("state", rest.len(), state.len());
    let mut changed = false;
    for (value, &rest) in state.iter_mut().zip(rest).filter(|(value, _)| !is_nan(**value)) {
        changed |= *value != rest;
        *value = rest;
    }
    changed
}

/// Zeroes the row of each state variable that lift-off clears, in `blocks` that have one row for
/// each.
///
/// A law's own rates may go on in the air, or divide by the load. A solver that followed them would
/// have to clear the state again after every step, however short.
#[cold]
pub(super) fn zero_cleared_rows<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
    law: &L,
    velocity: &V,
    load: T,
    blocks: &mut [&mut [T]],
) {
    let rest = law.rest_state();
    let mut disturbed = rest.mapped(|value| value + value.abs() + T::one());
    law.switch_modes_under(disturbed.components_mut(), velocity.components(), load);
    for row in (0..rest.dim()).filter(|&row| disturbed.at(row) == rest.at(row)) {
        for block in blocks.iter_mut() {
            block.iter_mut().skip(row).step_by(rest.dim()).for_each(|entry| *entry = T::zero());
        }
    }
}
