//! Anisotropic Coulomb friction.

use super::Transition;
use super::ramp::Ramp;
use crate::error::Result;
use crate::law::{DryLaw, Law, Model};
use crate::numerics::check::Rule;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::radius;
use crate::numerics::impulse::{self, Impulse};
use crate::numerics::scalar::{Real, positive_part};
#[cfg(feature = "std")]
use crate::simd::Kernel;

/// Dry friction of one level per axis: a tyre, a skate, a brushed surface, or a plain block.
///
/// Of all forces inside the ellipsoid with semi-axes `k`, friction is the one that dissipates the
/// most. So with unequal limits it is not opposite to the velocity:
///
/// ```text
/// f = −N · min(1, |v/s|) · k∘k∘v / |k∘v|
/// ```
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `kinetic` | k | force, or a coefficient if you pass a load | ≥ 0; zero is a frictionless axis |
/// | `transition_velocities` | s | velocity | > 0; 1e-6 by default |
///
/// ```
/// use friction_models::prelude::*;
///
/// let skate = Coulomb::new([1.0_f64, 0.2])?; // across the blade, and along it
/// let [across, along] = skate.force([1.0, 1.0]);
/// assert!((across + 0.98058).abs() < 1e-5 && (along + 0.03922).abs() < 1e-5);
/// assert_eq!(skate.force([0.0, 0.0]), [0.0, 0.0]);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Numerics and limits
///
/// The force is right to rounding even where `|v|²` overflows or underflows, and is `+0.0` at
/// rest. `|v/s|` runs over the axes that have friction.
///
/// As a [`Law`] it creeps: 1 kg on a 20° slope with μ = 0.5 moves 2.6 mm an hour. As a
/// [`DryLaw`] it holds exactly.
///
/// Unless `k∘s` is the same on all axes, the Jacobian is not symmetric inside the transition, and
/// the force has no derivative at rest; the Jacobian there is reported as `−diag(k/s)`. With equal
/// `s` and limits that differ by more than about 4 : 1, the force is not monotone inside the
/// transition either. For a Newton solver, choose `s ∝ 1/k`.
///
/// The law has a [dissipation potential](Law::dissipation_potential) only if `k∘s` has the same
/// value `c` on all axes with friction. It is `N·c·Φ(|k∘v|/c)`, where `Φ` is the integral of the
/// [`Transition`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coulomb<T, V = T> {
    kinetic: V,
    ramp: Ramp<T, V>,
}

impl<T: Real, V: Coords<T>> Coulomb<T, V> {
    /// A law with one limit per axis.
    ///
    /// # Errors
    /// There are no axes, or a limit is negative or not finite.
    pub fn new(kinetic: V) -> Result<Self> {
        Rule::NonNegative.check_each("kinetic", kinetic.components())?;
        Ok(Self { ramp: Ramp::new(&kinetic), kinetic })
    }

    /// Sets the speed at which the force reaches its full level, on all axes.
    ///
    /// # Errors
    /// The velocity is not positive and finite.
    pub fn with_transition_velocity(self, velocity: T) -> Result<Self> {
        Ok(Self { ramp: self.ramp.with_velocity(velocity, &self.kinetic)?, ..self })
    }

    /// Sets one transition velocity per axis.
    ///
    /// # Errors
    /// The length differs from the limits', or a velocity is not positive and finite.
    pub fn with_transition_velocities(self, velocities: V) -> Result<Self> {
        Ok(Self { ramp: self.ramp.with_velocities(velocities, &self.kinetic)?, ..self })
    }

    /// Sets the shape of the transition, which is linear by default.
    #[must_use]
    pub fn with_transition(mut self, transition: Transition) -> Self {
        self.ramp.shape = transition;
        self
    }

    /// The limit on each axis.
    #[doc(alias("mu", "F_c"))]
    pub fn kinetic(&self) -> &V {
        &self.kinetic
    }

    /// The transition velocity on each axis.
    pub fn transition_velocities(&self) -> &V {
        &self.ramp.velocities
    }

    /// The shape of the transition.
    pub fn transition(&self) -> Transition {
        self.ramp.shape
    }

    /// The friction impulse for an engine's contact solver: the short form of
    /// [`DryLaw::resolve`].
    ///
    /// `free_velocity` is the tangential velocity that the contact would have without friction,
    /// and `inverse_mass` maps a tangential impulse to its change.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let floor = Coulomb::new([0.5, 0.5])?;
    /// let hit = floor.impulse([0.3, 0.4], &[[1.0, 0.0], [0.0, 1.0]], 2.0)?;
    /// assert_eq!((hit.impulse, hit.velocity, hit.stuck), ([-0.3, -0.4], [0.0, 0.0], true));
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// A length is wrong, a number is not finite, the matrix is not symmetric and positive
    /// semi-definite, or the result overflows.
    #[inline(always)]
    pub fn impulse(
        &self,
        free_velocity: V,
        inverse_mass: &V::Matrix,
        normal_impulse: T,
    ) -> Result<Impulse<V>> {
        impulse::solve_raw_input(&self.kinetic, free_velocity, inverse_mass, normal_impulse)
    }
}

impl<T: Real, V: Coords<T>> Model<T, V> for Coulomb<T, V> {
    fn axes(&self) -> Option<usize> {
        Some(self.kinetic.dim())
    }
}

impl<T: Real, V: Coords<T>> Law<T, V> for Coulomb<T, V> {
    #[inline(always)]
    fn add_force(&self, velocity: &[T], load: T, out: &mut [T]) {
        self.ramp.add_force(|axis| self.kinetic.at(axis), velocity, load, out);
    }

    fn add_jacobian(&self, velocity: &[T], load: T, out: &mut [T]) {
        self.ramp.add_jacobian(|axis| self.kinetic.at(axis), |_| T::zero(), velocity, load, out);
    }

    #[inline]
    fn is_monotone(&self) -> bool {
        radius(&self.kinetic).is_some() && radius(&self.ramp.velocities).is_some()
    }

    fn dissipation_potential_under(&self, velocity: V, load: T) -> Option<T> {
        self.ramp.potential(&self.kinetic, velocity.components(), load)
    }

    #[cfg(feature = "std")]
    fn kernel(&self) -> Option<Kernel<T>> {
        Kernel::coulomb(&self.kinetic, self.ramp.shape.rise(), &self.ramp.reciprocals)
    }
}

impl<T: Real, V: Coords<T>> DryLaw<T, V> for Coulomb<T, V> {
    #[inline]
    fn limits(&self, _: &V, _: T, load: T) -> V {
        self.kinetic.scaled(positive_part(load))
    }

    #[inline]
    fn proportions(&self, _: usize) -> Option<V> {
        Some(self.kinetic.clone())
    }

    fn limits_are_constant(&self) -> bool {
        true
    }

    #[cfg(feature = "std")]
    fn resolve_kernel(&self, dt: T) -> Option<Kernel<T>> {
        Kernel::sticking::<V, false>(&self.kinetic, &self.kinetic, dt)
    }
}
