//! Clears the bristles' deflection at lift-off, where they lose their load and spring back.

use crate::law::lift_off::is_lifted;
use crate::numerics::scalar::{Real, is_nan};

/// Clears the state at lift-off. NaN stays NaN.
#[inline(always)]
pub(super) fn clear_if_lifted<T: Real>(state: &mut [T], load: T) {
    if is_lifted(load) {
        state.iter_mut().filter(|value| !is_nan(**value)).for_each(|value| *value = T::zero());
    }
}

/// Clears the state after a step at lift-off. A step with `dt = 0` only reads the force, so it
/// leaves the state alone.
#[inline(always)]
pub(super) fn clear_after_step<T: Real>(state: &mut [T], load: T, dt: T) {
    if is_lifted(load) && !dt.is_zero() {
        clear_if_lifted(state, load);
    }
}

/// Implements the `_under` methods of `StatefulLaw` for a law whose state is a deflection, which is
/// the same under any positive load.
macro_rules! deflection_ignores_load {
    ($velocity:ty) => {
        fn state_scale_under(&self, _: T) -> Self::State {
            self.state_scale()
        }

        fn steady_state_under(&self, velocity: $velocity, load: T) -> Self::State {
            let mut state = self.steady_state(velocity);
            $crate::lugre::lift_off::clear_if_lifted(Coords::<T>::components_mut(&mut state), load);
            state
        }
    };
}

pub(super) use deflection_ignores_load;
