//! Object-safe forms of the friction laws, which work on slices. Contacts with any law and any
//! number of axes then fit into one list.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::error::Result;
use crate::law::grip::Grip;
use crate::law::{DryLaw, StateJacobians, StatefulLaw, linearise, rate_and_force};
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::ellipsoid::opposing_force;
use crate::numerics::scalar::{Real, nan, sign, tiny};
use crate::stick_slip::dry::check_kinetic_axes;
use crate::stick_slip::turn;

#[derive(Clone)]
pub(super) enum Friction<'a, T> {
    Dry(Arc<dyn Sticking<T> + 'a>),
    Yielding(Arc<dyn Yielding<T> + 'a>),
}

/// What one axis of a dry contact does between two events.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode<T> {
    /// It has no dry friction.
    Free,
    Stuck,
    /// It slides as a single axis, in this direction (±1).
    Along(T),
    /// It slides in a plane. Friction has no direction at rest, so it opposes the velocity plus
    /// this small offset. After a start from rest, the offset points in the direction of that start
    /// and is as large as the speed that counts as rest. Otherwise it is zero.
    Offset(T),
}

/// A dry law. All vectors are in the law's own principal axes.
pub(super) trait Sticking<T>: Send + Sync {
    /// The law's axes, column by column.
    fn frame(&self) -> Option<Vec<T>>;

    fn has_joints(&self) -> bool;

    /// Checks the limits under `load`, and tells which axes have dry friction there.
    fn friction_axes(&self, axes: usize, load: T) -> Result<Vec<bool>>;

    /// Overwrites the unit vector `heading` with the limits against sliding in that direction: the
    /// breakaway limits, or the sliding levels at zero speed if `is_released`.
    fn limits(&self, heading: &mut [T], load: T, is_released: bool) -> Result<()>;

    /// Writes the friction force, apart from the constraint forces of the stuck axes.
    fn force(&self, modes: &[Mode<T>], velocity: &[T], load: T, force: &mut [T]);
}

/// A law that yields under any force: a smooth one, or one with memory.
pub(super) trait Yielding<T>: Send + Sync {
    fn has_joints(&self) -> bool;
    fn can_rest(&self) -> bool;

    /// The state that is steady at `velocity`.
    fn start(&self, velocity: &[T], load: T) -> Vec<T>;

    fn state_scale(&self, load: T) -> Vec<T>;
    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]);
    fn jacobians(&self, state: &[T], velocity: &[T], load: T, out: StateJacobians<'_, T>);
    fn switch_modes(&self, state: &mut [T], velocity: &[T], load: T) -> bool;
    fn switch_trigger(&self, state: &[T], velocity: &[T], load: T) -> Option<T>;

    /// [`turn::bend_near_rest`], for a law without memory.
    fn bend_near_rest(&self, ends: [&[T]; 2], load: T, force_scale: T) -> T;

    /// [`turn::missed_peak`].
    fn missed_peak(&self, state_and_allowed: [&[T]; 2], ends: [&[T]; 2], load: T) -> T;
}

/// A law together with its vector type `A`, which the traits above hide.
pub(super) struct OnAxes<L, A>(pub(super) L, pub(super) PhantomData<A>);

impl<T: Real, A: Coords<T>, L: DryLaw<T, A> + Send + Sync> Sticking<T> for OnAxes<L, A> {
    fn frame(&self) -> Option<Vec<T>> {
        self.0.frame().map(|frame| frame.entries().into())
    }

    fn has_joints(&self) -> bool {
        self.0.axes_are_independent()
    }

    fn friction_axes(&self, axes: usize, load: T) -> Result<Vec<bool>> {
        let grip = Grip::new(&self.0, load, T::one());
        let bounds = grip.bounds(axes)?;
        let either =
            A::from_axes(axes, |axis| bounds.get(axis, T::one()) + bounds.get(axis, -T::one()));
        if !grip.is_box(axes) {
            check_kinetic_axes(&self.0, &either, load)?;
        }
        Ok(either.components().iter().map(|limit| !limit.is_zero()).collect())
    }

    fn limits(&self, heading: &mut [T], load: T, is_released: bool) -> Result<()> {
        let (grip, along) = (Grip::new(&self.0, load, T::one()), A::copied_from(heading));
        let limits = if is_released {
            grip.sliding_along(&along, T::zero())?
        } else {
            grip.breakaway_along(&along)?
        };
        heading.copy_from_slice(limits.components());
        Ok(())
    }

    fn force(&self, modes: &[Mode<T>], velocity: &[T], load: T, force: &mut [T]) {
        let (velocity, frame) = (A::copied_from(velocity), self.0.frame());
        let (axes, to_world) = (velocity.dim(), |local: &A| {
            frame.as_ref().map_or_else(|| local.clone(), |frame| local.transformed(frame))
        });
        let motion = A::from_axes(axes, |axis| match modes[axis] {
            Mode::Free => velocity.at(axis),
            Mode::Stuck => T::zero(),
            // Past zero velocity, where a trial step may go, the level keeps its value at rest.
            // Extending a falling curve there would make the backward motion unstable too.
            Mode::Along(direction) => direction * (direction * velocity.at(axis)).max(tiny()),
            Mode::Offset(offset) => velocity.at(axis) + offset,
        });
        let heading = to_world(&if axes == 1 { motion.mapped(sign) } else { motion.heading() });
        let limits = self.0.limits(&heading, motion.length(), load);
        let limit = |axis: usize| {
            Some(limits.at(axis)).filter(|&limit| limit >= T::zero()).unwrap_or_else(nan)
        };
        let in_plane = |axis: usize| matches!(modes[axis], Mode::Offset(_));
        let dry = if axes > 1 && (0..axes).any(in_plane) {
            opposing_force(
                &A::from_axes(axes, |axis| if in_plane(axis) { limit(axis) } else { T::zero() }),
                &motion,
            )
        } else {
            A::from_axes(axes, |axis| match modes[axis] {
                Mode::Along(direction) => -direction * limit(axis),
                _ => T::zero(),
            })
        };
        let mut damping = A::Matrix::zeroed(axes);
        self.0.add_damping(&heading, damping.entries_mut());
        let drag = to_world(&velocity).transformed(&damping);
        let drag =
            frame.as_ref().map_or_else(|| drag.clone(), |frame| drag.transformed_back(frame));
        force.copy_from_slice(dry.minus(&drag).components());
    }
}

impl<T: Real, A: Coords<T>, L: StatefulLaw<T, A> + Send + Sync> Yielding<T> for OnAxes<L, A> {
    fn has_joints(&self) -> bool {
        self.0.axes_are_joints()
    }

    fn can_rest(&self) -> bool {
        self.0.sliding_start().is_none()
    }

    fn start(&self, velocity: &[T], load: T) -> Vec<T> {
        let velocity = A::copied_from(velocity);
        let state = if velocity.all_zero() {
            self.0.rest_state()
        } else {
            self.0.steady_state_under(velocity, load)
        };
        state.components().into()
    }

    fn state_scale(&self, load: T) -> Vec<T> {
        self.0.state_scale_under(load).components().into()
    }

    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        let found =
            rate_and_force(&self.0, &L::State::copied_from(state), &A::copied_from(velocity), load);
        rate.copy_from_slice(found.0.components());
        force.copy_from_slice(found.1.components());
    }

    fn jacobians(&self, state: &[T], velocity: &[T], load: T, out: StateJacobians<'_, T>) {
        linearise(&self.0, &L::State::copied_from(state), &A::copied_from(velocity), load, out);
    }

    fn switch_modes(&self, state: &mut [T], velocity: &[T], load: T) -> bool {
        self.0.switch_modes_under(state, velocity, load)
    }

    fn switch_trigger(&self, state: &[T], velocity: &[T], load: T) -> Option<T> {
        self.0.switch_trigger(state, velocity, load)
    }

    fn bend_near_rest(&self, ends: [&[T]; 2], load: T, force_scale: T) -> T {
        let state = self.0.rest_state();
        let force = |velocity: &A| rate_and_force(&self.0, &state, velocity, load).1;
        turn::bend_near_rest(&force, ends.map(A::copied_from), force_scale)
    }

    fn missed_peak(&self, state_and_allowed: [&[T]; 2], ends: [&[T]; 2], load: T) -> T {
        let states = state_and_allowed.map(L::State::copied_from);
        turn::missed_peak(&self.0, states.each_ref(), &ends.map(A::copied_from), load)
    }
}
