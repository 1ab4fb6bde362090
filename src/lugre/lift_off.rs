//! Bristles that lose their load spring back, and so forget their path.

use crate::numerics::scalar::{Real, is_nan};

#[inline(always)]
pub(super) fn is_lifted<T: Real>(load: T) -> bool {
    load <= T::zero()
}

/// Clears the state at lift-off, and tells whether that changed it. NaN stays NaN.
#[inline(always)]
pub(super) fn clear_if_lifted<T: Real>(state: &mut [T], load: T) -> bool {
    let mut changed = false;
    if is_lifted(load) {
        for value in state.iter_mut().filter(|value| !is_nan(**value)) {
            changed |= !value.is_zero();
            *value = T::zero();
        }
    }
    changed
}

/// The same at the end of a step. A step of no length only reads the force.
#[inline(always)]
pub(super) fn clear_after_step<T: Real>(state: &mut [T], load: T, dt: T) {
    if is_lifted(load) && !dt.is_zero() {
        clear_if_lifted(state, load);
    }
}

/// The methods of `StatefulLaw` that lift-off alone decides, for a state with no modes.
macro_rules! forgets_at_lift_off {
    ($velocity:ty) => {
        fn steady_state_under(&self, velocity: $velocity, load: T) -> Self::State {
            let mut state = self.steady_state(velocity);
            $crate::lugre::lift_off::clear_if_lifted(Coords::<T>::components_mut(&mut state), load);
            state
        }

        #[inline]
        fn switch_modes_under(&self, state: &mut [T], _: &[T], load: T) -> bool {
            $crate::lugre::lift_off::clear_if_lifted(state, load)
        }
    };
}

pub(super) use forgets_at_lift_off;
