//! The exponential Stribeck curve.

use crate::error::Result;
use crate::friction::ramp::Ramp;
use crate::friction::{StaticKinetic, Transition};
use crate::law::{DryLaw, Law, Model};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::{has_free_axis, sum_of_one_shape};
use crate::numerics::scalar::{
    Real, decay, in_safe_range, is_float, positive_part, power, product, rarely, real,
};
#[cfg(feature = "std")]
use crate::simd::{Curve, Kernel};

/// Lubricated friction, which falls from the breakaway to the kinetic level as a film builds up.
///
/// It is [`Coulomb`](crate::Coulomb) friction with limits that depend on the speed, taken over
/// the axes that have friction. Add [`Viscous`](crate::Viscous) for the rise at high speed. For a
/// sliding bearing, whose level grows with the speed, see [`rising`](Self::rising).
///
/// ```text
/// k(v) = F_c + (F_s − F_c) · exp(−(|v| / v_s)^δ)
/// ```
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `breakaway` | F_s | force, or a coefficient if you pass a load | ≥ `kinetic` in `new`; usually 1.2 to 2 times it |
/// | `kinetic` | F_c | the same | ≥ 0 |
/// | `stribeck_velocity` | v_s | velocity | > 0 |
/// | `shape` | δ | none | > 0; usually 1 to 2, and 2 by default |
/// | `transition_velocities` | s | velocity | > 0; 1e-6 by default; keep them well below v_s |
///
/// ```
/// use friction_models::prelude::*;
///
/// let joint = Stribeck::new(1.5_f64, 1.0, 0.01)?.with_shape(1.0)?;
/// assert!((joint.force(0.01) + 1.0 + 0.5 / std::f64::consts::E).abs() < 1e-15);
/// assert_eq!(joint.force(1.0), -1.0);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// The numerics and limits are those of `Coulomb`. Where the curve falls faster than the damping
/// rises, steady sliding is unstable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stribeck<T, V = T> {
    breakaway: V,
    kinetic: V,
    is_rising: bool,
    stribeck_velocity: T,
    shape: T,
    ramp: Ramp<T, V>,
}

impl<T: Real, V: Coords<T>> Stribeck<T, V> {
    /// A curve with a breakaway and a kinetic limit per axis.
    ///
    /// # Errors
    /// As [`StaticKinetic::new`], or the Stribeck velocity is not positive and finite.
    pub fn new(breakaway: V, kinetic: V, stribeck_velocity: T) -> Result<Self> {
        StaticKinetic::new(breakaway.clone(), kinetic.clone())?;
        Self::between(breakaway, kinetic, stribeck_velocity)
    }

    /// A curve that rises from its level at rest to a higher one at speed, as that of a sliding
    /// bearing or a seismic isolator does.
    ///
    /// The equation is the same. [`breakaway`](Self::breakaway) is the level at rest, and
    /// [`kinetic`](Self::kinetic) the one at speed. A bearing's data sheet often has
    /// `μ_fast − (μ_fast − μ_slow)·exp(−a·|v|)`, which is the velocity `1/a` with a shape of 1.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let bearing = Stribeck::rising(0.03_f64, 0.07, 0.05)?.with_shape(1.0)?;
    /// assert!((bearing.force(0.05) + 0.07 - 0.04 / std::f64::consts::E).abs() < 1e-16);
    ///
    /// let mut deck = Body::new(1.0, 0.0)?;
    /// assert_eq!(deck.step(&bearing, 0.029, 1.0), -0.029); // it holds up to the level at rest
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// With a shape below about 0.35 the curve rises almost as a jump, and a `Mechanism` returns an
    /// error when the contact starts to slide.
    ///
    /// # Errors
    /// There are no axes, the lengths differ, a level is negative or not finite, a level at rest
    /// is above the one at speed, or the Stribeck velocity is not positive and finite. An axis with
    /// friction at speed must have some at rest.
    #[doc(alias("bearing", "isolator", "VelDependent", "velocity strengthening"))]
    pub fn rising(at_rest: V, at_speed: V, stribeck_velocity: T) -> Result<Self> {
        let (name, levels) = ("the level at rest", at_rest.components());
        Rule::NonNegative.check_each(name, levels)?;
        check::length("the level at speed", at_rest.dim(), at_speed.dim())?;
        Rule::NonNegative.check_each("the level at speed", at_speed.components())?;
        let rule = "at most the level at speed, on a rising curve";
        check::require_each(name, levels, rule, |axis, level| level <= at_speed.at(axis))?;
        // The equation would round a level at rest to zero if it is negligible beside the rise.
        let rule = "positive where the level at speed is, and not lost in that level's rounding";
        check::require_each(name, levels, rule, |axis, level| {
            at_speed.at(axis).is_zero() || at_speed.at(axis) - level < at_speed.at(axis)
        })?;
        Self::between(at_rest, at_speed, stribeck_velocity)
    }

    fn between(breakaway: V, kinetic: V, stribeck_velocity: T) -> Result<Self> {
        Ok(Self {
            stribeck_velocity: Rule::Positive.check("Stribeck velocity", stribeck_velocity)?,
            shape: real(2.0),
            ramp: Ramp::new(&breakaway),
            is_rising: (0..kinetic.dim()).any(|axis| kinetic.at(axis) > breakaway.at(axis)),
            breakaway,
            kinetic,
        })
    }

    /// Sets the exponent: 2 gives a Gaussian fall and 1 an exponential one.
    ///
    /// # Errors
    /// The exponent is not positive and finite.
    pub fn with_shape(self, shape: T) -> Result<Self> {
        Ok(Self { shape: Rule::Positive.check("shape", shape)?, ..self })
    }

    /// Sets the speed at which the force reaches its full level, on all axes.
    ///
    /// # Errors
    /// The velocity is not positive and finite.
    pub fn with_transition_velocity(self, velocity: T) -> Result<Self> {
        Ok(Self { ramp: self.ramp.with_velocity(velocity, self.breakaway())?, ..self })
    }

    /// Sets one transition velocity per axis.
    ///
    /// # Errors
    /// The length differs from the limits', or a velocity is not positive and finite.
    pub fn with_transition_velocities(self, velocities: V) -> Result<Self> {
        Ok(Self { ramp: self.ramp.with_velocities(velocities, self.breakaway())?, ..self })
    }

    /// Sets the shape of the transition, which is linear by default.
    #[must_use]
    pub fn with_transition(mut self, transition: Transition) -> Self {
        self.ramp.shape = transition;
        self
    }

    /// The limit at rest on each axis.
    #[doc(alias("mu_s", "F_s", "stiction"))]
    pub fn breakaway(&self) -> &V {
        &self.breakaway
    }

    /// The limit at high speed on each axis.
    #[doc(alias("mu_k", "F_c"))]
    pub fn kinetic(&self) -> &V {
        &self.kinetic
    }

    /// Whether the level [rises](Self::rising) with the speed.
    pub fn is_rising(&self) -> bool {
        self.is_rising
    }

    /// The speed at which 1/e of the drop is left.
    #[doc(alias = "v_s")]
    pub fn stribeck_velocity(&self) -> T {
        self.stribeck_velocity
    }

    /// The exponent.
    #[doc(alias = "delta")]
    pub fn shape(&self) -> T {
        self.shape
    }

    /// The transition velocity on each axis.
    pub fn transition_velocities(&self) -> &V {
        &self.ramp.velocities
    }

    /// The shape of the transition.
    pub fn transition(&self) -> Transition {
        self.ramp.shape
    }

    /// The highest level that each axis has at any speed.
    #[inline(always)]
    pub(crate) fn highest(&self) -> &V {
        if self.is_rising { &self.kinetic } else { &self.breakaway }
    }

    /// The lowest level that each axis has at any speed.
    #[inline(always)]
    pub(crate) fn lowest(&self) -> &V {
        if self.is_rising { &self.breakaway } else { &self.kinetic }
    }

    pub(crate) fn ramp(&self) -> &Ramp<T, V> {
        &self.ramp
    }

    #[inline(always)]
    fn exponent(&self, speed: T) -> T {
        // Multiply by the reciprocal, so that the division is off an integrator's critical path.
        let gain = T::one() / self.stribeck_velocity;
        let ratio = if in_safe_range(gain) {
            speed * gain
        } else {
            rarely();
            speed / self.stribeck_velocity
        };
        power(ratio, self.shape)
    }

    /// `exp(−(speed/v_s)^δ)`: the share of the drop from breakaway to kinetic that is left.
    #[inline(always)]
    pub(crate) fn stribeck_factor(&self, speed: T) -> T {
        decay(self.exponent(speed))
    }

    /// The derivative of the Stribeck factor by `ln(speed)`, given the factor at that speed.
    #[inline(always)]
    pub(crate) fn factor_log_slope(&self, speed: T, stribeck_factor: T) -> T {
        -product(self.exponent(speed), stribeck_factor) * self.shape
    }

    #[inline(always)]
    pub(crate) fn drop_on(&self, axis: usize) -> T {
        self.breakaway().at(axis) - self.kinetic().at(axis)
    }

    #[inline(always)]
    pub(crate) fn level(&self, axis: usize, stribeck_factor: T) -> T {
        self.kinetic().at(axis) + self.drop_on(axis) * stribeck_factor
    }

    #[cfg(feature = "std")]
    pub(crate) fn kernel_curve(&self) -> Curve<'_, T> {
        Curve {
            breakaway: self.breakaway().components(),
            kinetic: self.kinetic().components(),
            velocity: self.stribeck_velocity,
            shape: self.shape,
        }
    }
}

impl<T: Real> Stribeck<T> {
    #[inline]
    pub(crate) fn level_at(&self, speed: T) -> T {
        self.level(0, self.stribeck_factor(speed))
    }

    /// The level's slope against the logarithm of the speed.
    pub(crate) fn log_slope_at(&self, speed: T) -> T {
        self.drop_on(0) * self.factor_log_slope(speed, self.stribeck_factor(speed))
    }
}

impl<T: Real, V: Coords<T>> Model<T, V> for Stribeck<T, V> {
    fn axes(&self) -> Option<usize> {
        Some(self.kinetic.dim())
    }
}

impl<T: Real, V: Coords<T>> Law<T, V> for Stribeck<T, V> {
    #[inline(always)]
    fn add_force(&self, velocity: &[T], load: T, out: &mut [T]) {
        let stribeck_factor = self.stribeck_factor(self.ramp.speed(velocity));
        self.ramp.add_force(move |axis| self.level(axis, stribeck_factor), velocity, load, out);
    }

    fn add_jacobian(&self, velocity: &[T], load: T, out: &mut [T]) {
        let speed = self.ramp.speed(velocity);
        let stribeck_factor = self.stribeck_factor(speed);
        let log_slope = self.factor_log_slope(speed, stribeck_factor);
        self.ramp.add_jacobian(
            |axis| self.level(axis, stribeck_factor),
            |axis| self.drop_on(axis) * log_slope,
            velocity,
            load,
            out,
        );
    }

    #[cfg(feature = "std")]
    fn kernel(&self) -> Option<Kernel<T>> {
        Kernel::stribeck(&self.kernel_curve(), self.ramp.shape.rise(), &self.ramp.reciprocals)
    }
}

impl<T: Real, V: Coords<T>> DryLaw<T, V> for Stribeck<T, V> {
    #[inline]
    fn limits(&self, heading: &V, speed: T, load: T) -> V {
        // Only the motion along axes with friction counts as sliding.
        let sliding_share =
            has_free_axis(self.breakaway()).then(|| self.ramp.speed(heading.components()));
        let stribeck_factor =
            self.stribeck_factor(sliding_share.map_or(speed, |share| product(speed, share)));
        V::from_axes(self.kinetic().dim(), |axis| {
            self.level(axis, stribeck_factor) * positive_part(load)
        })
    }

    #[inline]
    fn breakaway_limits(&self, _: &V, load: T) -> V {
        self.breakaway.scaled(positive_part(load))
    }

    #[inline]
    fn proportions(&self, _: usize) -> Option<V> {
        sum_of_one_shape(&self.breakaway, &self.kinetic)
    }

    fn limits_are_constant(&self) -> bool {
        // Dual numbers that compare equal may still differ in their derivatives.
        is_float::<T>() && self.breakaway() == self.kinetic()
    }
}
