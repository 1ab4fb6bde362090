//! A law in a turned frame.

use super::{ContactStep, DryLaw, Impulse, Law, Model, StateJacobians, StatefulLaw};
use crate::error::{Error, Result};
use crate::numerics::check::{self, assert_length};
use crate::numerics::coords::{Coords, Square, VectorOps, peak_by};
use crate::numerics::linear::{MatrixOps, frame_noise};
use crate::numerics::scalar::{Real, is_float, real, to_f64};

/// How far from orthonormal a frame may be. It admits rotations that have drifted in `f32`.
const FRAME_TOLERANCE: f64 = 1e-4;

/// A law whose axes point along the columns of a frame, built by [`Model::rotated`].
///
/// Anisotropy then follows the frame and not the world: `f(v) = R·law(Rᵀv)`. For a frame that
/// changes every step, rotate a reference, `(&law).rotated(frame)`, which copies nothing. The state
/// of a [`StatefulLaw`] stays in the law's own axes.
///
/// A frame is fixed within a step, so a blade that steers this way loses the share `π·ω·dt` of its
/// speed in a lap. Step it in its own axes instead, with a [`PerAxis`](super::PerAxis) for its law
/// and `−m·ω × v` among its forces.
///
/// ```
/// use friction_models::prelude::*;
///
/// let skate = Coulomb::new([0.01, 1.0])?; // glides along its own x
/// let north = skate.rotated([[0.0, 1.0], [-1.0, 0.0]])?;
/// assert_eq!(north.force([0.0, 2.0]), [0.0, -0.01]);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// The frame must be orthonormal to 1e-4. The remaining error is removed, because it would
/// otherwise pump energy into every step.
#[derive(Clone, Debug, PartialEq)]
pub struct Rotated<L, T: Real, V: Coords<T> = T> {
    law: L,
    rotation: V::Matrix,
}

impl<L: Copy, T: Real, V: Coords<T, Matrix: Copy>> Copy for Rotated<L, T, V> {}

impl<L: Model<T, V>, T: Real, V: Coords<T>> Rotated<L, T, V> {
    pub(crate) fn new(law: L, mut rotation: V::Matrix) -> Result<Self> {
        let axes = law.axes().unwrap_or(rotation.row_count());
        check::square("frame", axes, &rotation)?;
        law.check_axes(axes)?;
        let identity = V::Matrix::uniform(axes, T::one());
        // Each Newton step towards the nearest rotation squares the error.
        for pass in 0..3 {
            let gram = rotation.transposed().times(&rotation);
            let deviation =
                peak_by(axes * axes, |index| gram.entries()[index] - identity.entries()[index]);
            // A dual number takes at least one step, since its derivative may be off where its
            // value is not.
            if deviation <= frame_noise(axes) && (is_float::<T>() || pass > 0) {
                break;
            }
            if !deviation.is_finite() || deviation > real(FRAME_TOLERANCE) {
                return Err(Error::NotOrthonormal { deviation: to_f64(deviation) });
            }
            let correction = |i, j| identity.entry(i, j) * real(1.5) - gram.entry(i, j) * real(0.5);
            rotation = rotation.times(&V::Matrix::tabulated(axes, correction));
        }
        Ok(Self { law, rotation })
    }

    /// The law in its own axes.
    pub fn law(&self) -> &L {
        &self.law
    }

    /// The law's axes, as columns in world coordinates.
    pub fn rotation(&self) -> &V::Matrix {
        &self.rotation
    }

    #[inline(always)]
    fn to_local(&self, world: &[T]) -> V {
        assert_length("velocity", self.rotation.row_count(), world.len());
        V::copied_from(world).transformed_back(&self.rotation)
    }

    /// Takes an implicit step in the law's own axes. There an axis that holds keeps all the digits
    /// of its slow creep, however fast another one slides.
    fn resolve_locally(
        &self,
        step: &ContactStep<T, V>,
        resolve: impl FnOnce(&ContactStep<T, V>) -> Result<Impulse<V>>,
    ) -> Result<Impulse<V>> {
        self.check_axes(step.free_velocity.dim())?;
        let inverse_mass = step.checked()?.matrix;
        let Impulse { impulse, velocity, stuck } = resolve(&ContactStep {
            previous_velocity: self.to_local(step.previous_velocity.components()),
            free_velocity: self.to_local(step.free_velocity.components()),
            inverse_mass: inverse_mass.in_frame(&self.rotation),
            ..*step
        })?;
        let [impulse, velocity] =
            [impulse, velocity].map(|local| local.transformed(&self.rotation));
        Ok(Impulse { impulse, velocity, stuck })
    }

    /// Turns a matrix from the law's axes to the world's, and adds it to `out`.
    fn add_in_world(&self, local: &V::Matrix, out: &mut [T]) {
        accumulate(local.conjugated(&self.rotation).entries(), out);
    }
}

#[inline(always)]
fn accumulate<T: Real>(values: &[T], out: &mut [T]) {
    assert_length("out", values.len(), out.len());
    for (total, &value) in out.iter_mut().zip(values) {
        *total += value;
    }
}

impl<L: Model<T, V>, T: Real, V: Coords<T>> Model<T, V> for Rotated<L, T, V> {
    fn axes(&self) -> Option<usize> {
        Some(self.rotation.row_count())
    }

    /// A turned joint no longer lies along an axis of the world.
    fn axes_are_joints(&self) -> bool {
        self.law.axes_are_joints() && self.rotation.is_diagonal()
    }
}

impl<L: Law<T, V>, T: Real, V: Coords<T>> Law<T, V> for Rotated<L, T, V> {
    #[inline]
    fn add_force(&self, velocity: &[T], load: T, out: &mut [T]) {
        let force = self.law.force_under(self.to_local(velocity), load);
        accumulate(force.transformed(&self.rotation).components(), out);
    }

    #[inline]
    fn is_monotone(&self) -> bool {
        self.law.is_monotone()
    }

    fn dissipation_potential_under(&self, velocity: V, load: T) -> Option<T> {
        self.law.dissipation_potential_under(self.to_local(velocity.components()), load)
    }

    fn add_jacobian(&self, velocity: &[T], load: T, out: &mut [T]) {
        self.add_in_world(&self.law.jacobian_under(self.to_local(velocity), load), out);
    }

    fn resolve_smooth(&self, step: &ContactStep<T, V>) -> Result<Impulse<V>> {
        self.resolve_locally(step, |local| self.law.resolve_smooth(local))
    }
}

impl<L: DryLaw<T, V>, T: Real, V: Coords<T>> DryLaw<T, V> for Rotated<L, T, V> {
    #[inline]
    fn limits(&self, heading: &V, speed: T, load: T) -> V {
        self.law.limits(&self.to_local(heading.components()), speed, load)
    }

    #[inline]
    fn breakaway_limits(&self, heading: &V, load: T) -> V {
        self.law.breakaway_limits(&self.to_local(heading.components()), load)
    }

    fn limits_are_constant(&self) -> bool {
        self.law.limits_are_constant()
    }

    fn axes_are_independent(&self) -> bool {
        self.law.axes_are_independent()
    }

    #[inline]
    fn frame(&self) -> Option<V::Matrix> {
        Some(
            self.law
                .frame()
                .map_or_else(|| self.rotation.clone(), |inner| self.rotation.times(&inner)),
        )
    }

    #[inline]
    fn add_damping(&self, heading: &V, out: &mut [T]) {
        let mut local = V::Matrix::zeroed(heading.dim());
        self.law.add_damping(&self.to_local(heading.components()), local.entries_mut());
        self.add_in_world(&local, out);
    }

    #[inline]
    fn proportions(&self, axes: usize) -> Option<V> {
        self.law.proportions(axes)
    }

    fn ellipsoid_count(&self) -> usize {
        self.law.ellipsoid_count()
    }

    #[inline]
    fn sliding_force(&self, velocity: V, load: T) -> V {
        self.law
            .sliding_force(self.to_local(velocity.components()), load)
            .transformed(&self.rotation)
    }
}

impl<L: StatefulLaw<T, V>, T: Real, V: Coords<T>> StatefulLaw<T, V> for Rotated<L, T, V> {
    type State = L::State;

    fn rest_state(&self) -> L::State {
        self.law.rest_state()
    }

    #[inline]
    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        self.law.rates(state, self.to_local(velocity).components(), load, rate, force);
        let world = V::copied_from(force).transformed(&self.rotation);
        force.copy_from_slice(world.components());
    }

    fn jacobians(&self, state: &[T], velocity: &[T], load: T, mut out: StateJacobians<'_, T>) {
        let (states, axes) = (state.len(), velocity.len());
        out.reset(states, axes);
        let mut force_by_velocity = V::Matrix::zeroed(axes);
        let local =
            StateJacobians { force_by_velocity: force_by_velocity.entries_mut(), ..out.reborrow() };
        self.law.jacobians(state, self.to_local(velocity).components(), load, local);
        self.add_in_world(&force_by_velocity, out.force_by_velocity);
        for index in 0..states {
            let row = V::from_axes(axes, |axis| out.rate_by_velocity[axis * states + index])
                .transformed(&self.rotation);
            let column = V::from_axes(axes, |axis| out.force_by_state[index * axes + axis])
                .transformed(&self.rotation);
            for axis in 0..axes {
                out.rate_by_velocity[axis * states + index] = row.at(axis);
                out.force_by_state[index * axes + axis] = column.at(axis);
            }
        }
    }

    fn state_scale(&self) -> L::State {
        self.law.state_scale()
    }

    fn state_scale_under(&self, load: T) -> L::State {
        self.law.state_scale_under(load)
    }

    fn steady_state(&self, velocity: V) -> L::State {
        self.law.steady_state(self.to_local(velocity.components()))
    }

    fn steady_state_under(&self, velocity: V, load: T) -> L::State {
        self.law.steady_state_under(self.to_local(velocity.components()), load)
    }

    fn sliding_start(&self) -> Option<V> {
        self.law.sliding_start().map(|velocity| velocity.transformed(&self.rotation))
    }

    #[inline]
    fn switch_modes(&self, state: &mut [T], velocity: &[T]) -> bool {
        self.law.switch_modes(state, self.to_local(velocity).components())
    }

    #[inline]
    fn switch_modes_under(&self, state: &mut [T], velocity: &[T], load: T) -> bool {
        self.law.switch_modes_under(state, self.to_local(velocity).components(), load)
    }

    fn switch_trigger(&self, state: &[T], velocity: &[T], load: T) -> Option<T> {
        self.law.switch_trigger(state, self.to_local(velocity).components(), load)
    }

    #[inline]
    fn step_under(&self, state: &mut L::State, velocity: V, load: T, dt: T) -> V {
        self.law
            .step_under(state, self.to_local(velocity.components()), load, dt)
            .transformed(&self.rotation)
    }

    fn resolve_stateful(
        &self,
        state: &mut L::State,
        step: &ContactStep<T, V>,
    ) -> Result<Impulse<V>> {
        self.resolve_locally(step, |local| self.law.resolve_stateful(state, local))
    }
}
