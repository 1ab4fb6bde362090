//! The derivatives of a law with memory.

use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::difference;
use crate::numerics::scalar::Real;

/// Where [`StatefulLaw::jacobians`](super::StatefulLaw::jacobians) writes, each matrix column by
/// column.
///
/// With `s` state variables and `n` axes, the lengths are `s·s`, `s·n`, `n·s` and `n·n`.
#[derive(Debug)]
pub struct StateJacobians<'a, T> {
    /// `∂rate/∂state`.
    pub rate_by_state: &'a mut [T],
    /// `∂rate/∂velocity`.
    pub rate_by_velocity: &'a mut [T],
    /// `∂force/∂state`.
    pub force_by_state: &'a mut [T],
    /// `∂force/∂velocity`.
    pub force_by_velocity: &'a mut [T],
}

impl<T: Real> StateJacobians<'_, T> {
    /// The same places, for a call that must leave `self` usable.
    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> StateJacobians<'_, T> {
        StateJacobians {
            rate_by_state: self.rate_by_state,
            rate_by_velocity: self.rate_by_velocity,
            force_by_state: self.force_by_state,
            force_by_velocity: self.force_by_velocity,
        }
    }

    /// Checks the lengths and zeroes every entry.
    #[inline(always)]
    pub(crate) fn reset(&mut self, states: usize, axes: usize) {
        assert_length("rate_by_state", states * states, self.rate_by_state.len());
        assert_length("rate_by_velocity", states * axes, self.rate_by_velocity.len());
        assert_length("force_by_state", states * axes, self.force_by_state.len());
        assert_length("force_by_velocity", axes * axes, self.force_by_velocity.len());
        self.rate_by_state.fill(T::zero());
        self.rate_by_velocity.fill(T::zero());
        self.force_by_state.fill(T::zero());
        self.force_by_velocity.fill(T::zero());
    }

    /// Fills every entry by central differences of `rates`, which gives the rate and the force.
    pub(crate) fn take_differences<S: Coords<T>, V: Coords<T>>(
        &mut self,
        rates: &dyn Fn(&S, &V) -> (S, V),
        state: &S,
        state_scale: &S,
        velocity: &V,
    ) {
        self.reset(state.dim(), velocity.dim());
        let size = |index: usize| state_scale.at(index).max(state.at(index).abs());
        difference::jacobian(|z| rates(z, velocity).0, state, size, self.rate_by_state);
        difference::jacobian(|z| rates(z, velocity).1, state, size, self.force_by_state);
        difference::by_velocity(&|v| rates(state, v).0, velocity, self.rate_by_velocity);
        difference::by_velocity(&|v| rates(state, v).1, velocity, self.force_by_velocity);
    }
}
