//! Joints that each have a law with memory.

use core::ops::Range;

#[cfg(feature = "alloc")]
use nalgebra::{DVector, SVector};

use super::PerAxis;
use crate::law::{StateJacobians, StatefulLaw, state_size};
use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::scalar::Real;

/// The state of one joint's law, which decides the state of a [`PerAxis`] of such laws.
///
/// Where each joint has one number, all joints together have a vector like the velocity. Larger
/// states, such as Maxwell slip's, stand one after the other in a `DVector`.
pub trait JointState<T: Real>: Coords<T> {
    /// The state of all joints, for the velocity type `V`.
    type Joined<V: Coords<T>>: Coords<T>;
}

impl<T: Real> JointState<T> for T {
    type Joined<V: Coords<T>> = V;
}

#[cfg(feature = "alloc")]
impl<T: Real, const N: usize> JointState<T> for [T; N] {
    type Joined<V: Coords<T>> = DVector<T>;
}

#[cfg(feature = "alloc")]
impl<T: Real, const N: usize> JointState<T> for SVector<T, N> {
    type Joined<V: Coords<T>> = DVector<T>;
}

#[cfg(feature = "alloc")]
impl<T: Real> JointState<T> for DVector<T> {
    type Joined<V: Coords<T>> = DVector<T>;
}

/// Each joint's axis, its law, and its part of the whole state, once both lengths are checked.
#[inline(always)]
fn joints<T: Real, L: StatefulLaw<T>>(
    laws: &[L],
    states: usize,
    axes: usize,
) -> impl Iterator<Item = (usize, &L, Range<usize>)> {
    assert_length("velocity", laws.len(), axes);
    assert_length("state", laws.iter().map(state_size).sum(), states);
    let mut end = 0;
    laws.iter().enumerate().map(move |(axis, law)| {
        let start = end;
        end += state_size(law);
        (axis, law, start..end)
    })
}

/// The states that `part` gives for each axis and law, one after the other.
fn joined<T: Real, L: StatefulLaw<T>, S: Coords<T>>(
    laws: &[L],
    part: impl Fn(usize, &L) -> L::State,
) -> S {
    let mut whole = S::filled(laws.iter().map(state_size).sum(), T::zero());
    for (axis, law, range) in joints(laws, whole.dim(), laws.len()) {
        whole.components_mut()[range].copy_from_slice(part(axis, law).components());
    }
    whole
}

/// Each joint depends on itself alone, so its blocks lie along the diagonals.
fn jacobians<T: Real, L: StatefulLaw<T>>(
    laws: &[L],
    [state, velocity]: [&[T]; 2],
    load: T,
    mut out: StateJacobians<'_, T>,
) {
    let (states, axes) = (state.len(), velocity.len());
    out.reset(states, axes);
    for (axis, law, range) in joints(laws, states, axes) {
        let mut rate_by_state = <L::State as Coords<T>>::Matrix::zeroed(range.len());
        let mut force_by_state = L::State::filled(range.len(), T::zero());
        let own = StateJacobians {
            rate_by_state: rate_by_state.entries_mut(),
            rate_by_velocity: &mut out.rate_by_velocity[axis * states..][range.clone()],
            force_by_state: force_by_state.components_mut(),
            force_by_velocity: &mut out.force_by_velocity[axis * axes + axis..][..1],
        };
        law.jacobians(&state[range.clone()], &velocity[axis..=axis], load, own);
        for (local, column) in range.clone().enumerate() {
            let slopes = &rate_by_state.entries()[local * range.len()..][..range.len()];
            out.rate_by_state[column * states..][range.clone()].copy_from_slice(slopes);
            out.force_by_state[column * axes + axis] = force_by_state.at(local);
        }
    }
}

macro_rules! joints_with_memory {
    ([$($generics:tt)*] $laws:ty) => {
        impl<T: Real, V: Coords<T>, L: StatefulLaw<T, State: JointState<T>>, $($generics)*>
            StatefulLaw<T, V> for PerAxis<$laws>
        {
            type State = <L::State as JointState<T>>::Joined<V>;

            fn rest_state(&self) -> Self::State {
                joined(self.laws(), |_, law| law.rest_state())
            }

            #[inline]
            fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]) {
                assert_length("rate", state.len(), rate.len());
                assert_length("force", velocity.len(), force.len());
                for (axis, law, range) in joints(self.laws(), state.len(), velocity.len()) {
                    let (rate, force) = (&mut rate[range.clone()], &mut force[axis..=axis]);
                    law.rates(&state[range], &velocity[axis..=axis], load, rate, force);
                }
            }

            fn jacobians(&self, state: &[T], velocity: &[T], load: T, out: StateJacobians<'_, T>) {
                jacobians(self.laws(), [state, velocity], load, out);
            }

            fn state_scale(&self) -> Self::State {
                joined(self.laws(), |_, law| law.state_scale())
            }

            fn state_scale_under(&self, load: T) -> Self::State {
                joined(self.laws(), |_, law| law.state_scale_under(load))
            }

            fn steady_state(&self, velocity: V) -> Self::State {
                assert_length("velocity", self.laws().len(), velocity.dim());
                joined(self.laws(), |axis, law| law.steady_state(velocity.at(axis)))
            }

            fn steady_state_under(&self, velocity: V, load: T) -> Self::State {
                assert_length("velocity", self.laws().len(), velocity.dim());
                joined(self.laws(), |axis, law| law.steady_state_under(velocity.at(axis), load))
            }

            fn sliding_start(&self) -> Option<V> {
                let start = |axis: usize| self.laws()[axis].sliding_start();
                let (axes, or_rest) = (self.laws().len(), |axis| start(axis).unwrap_or_else(T::zero));
                (0..axes).any(|axis| start(axis).is_some()).then(|| V::from_axes(axes, or_rest))
            }

            fn switch_modes(&self, state: &mut [T], velocity: &[T]) -> bool {
                joints(self.laws(), state.len(), velocity.len()).fold(false, |any, (axis, law, range)| {
                    any | law.switch_modes(&mut state[range], &velocity[axis..=axis])
                })
            }

            fn switch_modes_under(&self, state: &mut [T], velocity: &[T], load: T) -> bool {
                joints(self.laws(), state.len(), velocity.len()).fold(false, |any, (axis, law, range)| {
                    any | law.switch_modes_under(&mut state[range], &velocity[axis..=axis], load)
                })
            }

            fn switch_trigger(&self, state: &[T], velocity: &[T], load: T) -> Option<T> {
                let joints = joints(self.laws(), state.len(), velocity.len());
                let triggers = joints.filter_map(|(axis, law, range)| {
                    law.switch_trigger(&state[range], &velocity[axis..=axis], load)
                });
                triggers.reduce(T::max)
            }

            #[inline]
            fn step_under(&self, state: &mut Self::State, velocity: V, load: T, dt: T) -> V {
                let mut force = velocity.zeros_like();
                for (axis, law, range) in joints(self.laws(), state.dim(), velocity.dim()) {
                    let part = &mut state.components_mut()[range];
                    let mut own = L::State::copied_from(part);
                    force.components_mut()[axis] = law.step_under(&mut own, velocity.at(axis), load, dt);
                    part.copy_from_slice(own.components());
                }
                force
            }
        }
    };
}

joints_with_memory!([const N: usize] [L; N]);
#[cfg(feature = "alloc")]
joints_with_memory!([] alloc::vec::Vec<L>);
