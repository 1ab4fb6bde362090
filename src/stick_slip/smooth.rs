//! Wraps a smooth law as a stateful law with no state, so that one solver serves both kinds.

use crate::law::{Model, StateJacobians, StatefulLaw};
use crate::numerics::coords::Coords;
use crate::numerics::scalar::Real;

/// A function of a velocity and a load that adds a smooth law's force, or its Jacobian, to its last
/// argument.
pub(super) type Hook<'a, T> = dyn Fn(&[T], T, &mut [T]) + 'a;

/// A smooth law as a [`StatefulLaw`] with an empty state. With [`Hook`]s as its two functions, the
/// solver is compiled once for all smooth laws.
pub(super) struct Memoryless<F, J> {
    pub(super) add_force: F,
    pub(super) add_jacobian: J,
    pub(super) has_joints: bool,
}

impl<T: Real, V: Coords<T>, F, J> Model<T, V> for Memoryless<F, J> {
    fn axes_are_joints(&self) -> bool {
        self.has_joints
    }
}

impl<T: Real, V: Coords<T>, F, J> StatefulLaw<T, V> for Memoryless<F, J>
where
    F: Fn(&[T], T, &mut [T]),
    J: Fn(&[T], T, &mut [T]),
{
    type State = [T; 0];

    fn rest_state(&self) -> [T; 0] {
        []
    }

    fn state_scale_under(&self, _: T) -> [T; 0] {
        []
    }

    fn steady_state_under(&self, _: V, _: T) -> [T; 0] {
        []
    }

    #[inline(always)]
    fn rates(&self, _: &[T], velocity: &[T], load: T, _: &mut [T], force: &mut [T]) {
        force.fill(T::zero());
        (self.add_force)(velocity, load, force);
    }

    fn jacobians(&self, _: &[T], velocity: &[T], load: T, out: StateJacobians<'_, T>) {
        out.force_by_velocity.fill(T::zero());
        (self.add_jacobian)(velocity, load, out.force_by_velocity);
    }
}
