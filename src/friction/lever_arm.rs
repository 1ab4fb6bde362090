//! Coulomb laws for rolling, twisting and spinning: a friction force times a lever arm.

use super::ramp::DEFAULT_TRANSITION_VELOCITY;
use super::{Coulomb, StaticKinetic};
use crate::error::Result;
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, clamp, huge, real, tiny};

impl<T: Real, V: Coords<T>> Coulomb<T, V> {
    /// The rolling resistance of a wheel, ball or bearing: a torque `μ_r·N·R` against the spin.
    ///
    /// The law takes an angular velocity and gives a torque. For a ball on a plane, give one
    /// coefficient for each axis in the plane.
    ///
    /// | Parameter | Symbol | Unit | Range |
    /// |---|---|---|---|
    /// | `coefficient` | μ_r | none | ≥ 0; 0.001 to 0.01 for ball bearings |
    /// | `radius` | R | distance | > 0; for a bearing, half the bore |
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// // A solid ball at 1 m/s. About its contact point, its inertia is 7/5·m·R².
    /// let (mass, radius) = (2.0_f64, 0.1);
    /// let lawn = Coulomb::rolling(0.01, radius)?;
    /// let mut ball =
    ///     Body::new(1.4 * mass * radius * radius, 1.0 / radius)?.with_normal_load(mass * 9.81)?;
    /// ball.step(&lawn, 0.0, 60.0);
    /// assert!(ball.is_stuck() && (ball.position() * radius - 7.136).abs() < 1e-3);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// There are no axes, a coefficient is negative or not finite, the radius is not positive and
    /// finite, or their product overflows.
    #[doc(alias("rolling_resistance", "bearing"))]
    pub fn rolling(coefficient: V, radius: T) -> Result<Self> {
        Rule::NonNegative.check_each("rolling coefficient", coefficient.components())?;
        Self::with_lever(&coefficient, Rule::Positive.check("radius", radius)?)
    }

    fn with_lever(coefficient: &V, lever: T) -> Result<Self> {
        let torque_per_load = coefficient.scaled(lever);
        check::no_overflow("coefficient times the radius", torque_per_load.components())?;
        Self::new(torque_per_load)
    }
}

impl<T: Real> Coulomb<T> {
    /// The resistance of a uniformly loaded disc to twisting about its normal: `⅔·μ·N·R`.
    ///
    /// Sliding sideways would lessen the torque; for that, see [`disc`](Coulomb::disc).
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let foot = Coulomb::twisting(0.5_f64, 0.03)?;
    /// assert!((foot.force_under(1.0, 100.0) + 1.0).abs() < 1e-15);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// The sliding coefficient is negative or not finite, the radius is not positive and finite,
    /// or their product overflows.
    #[doc(alias("torsional", "spinning", "pivot"))]
    pub fn twisting(coefficient: T, radius: T) -> Result<Self> {
        Self::twisting_ring(coefficient, T::zero(), radius)
    }

    /// [`twisting`](Self::twisting) for a thrust washer or clutch plate:
    /// `⅔·μ·N·(R³ − r³)/(R² − r²)`.
    ///
    /// # Errors
    /// As `twisting`, or the inner radius is not between zero and the outer one.
    pub fn twisting_ring(coefficient: T, inner_radius: T, radius: T) -> Result<Self> {
        Rule::NonNegative.check("sliding coefficient", coefficient)?;
        Rule::Positive.check("radius", radius)?;
        let fits = inner_radius >= T::zero() && inner_radius <= radius;
        check::require(fits, "inner radius", inner_radius, "from zero to the outer radius")?;
        // The factor R − r is cancelled from the formula, so that a thin ring loses no digits.
        let hole = inner_radius / radius;
        let share = real::<T>(2.0 / 3.0) * (T::one() + hole * hole / (T::one() + hole));
        Self::with_lever(&coefficient, share * radius)
    }
}

impl<T: Real> Coulomb<T, [T; 3]> {
    /// A uniformly loaded disc that slides and spins on a plane: a law on `[vx, vy, spin]` that
    /// gives `[fx, fy, torque]`.
    ///
    /// The three share one ellipsoid, with limits `μ`, `μ` and `⅔·μ·R`. So spin makes sliding
    /// easier, and both stop together. Step it with [`resolve`](crate::DryLaw::resolve) and the
    /// inverse mass `diag(1/m, 1/m, 1/I)`; a [`Body`](crate::Body) has one mass for all its axes.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let puck = Coulomb::disc(0.3_f64, 0.05)?;
    /// assert_eq!(puck.force_under([1.0, 0.0, 0.0], 10.0), [-3.0, 0.0, 0.0]);
    /// // Spinning at 40 rad/s, it slides against 60 % of that force.
    /// assert!((puck.force_under([1.0, 0.0, 40.0], 10.0)[0] + 1.8).abs() < 1e-14);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Numerics and limits
    ///
    /// The ellipsoid is exact for pure sliding and pure spin. Between them, it differs from
    /// friction integrated over the disc by up to 12 % of the full force and 15 % of the full
    /// torque. With `R = μ·g = v = ω = 1`, a free disc stops at `t = 1.252` after a distance of
    /// 0.612. The integral gives 1.340 and 0.637, and separate laws give 1 and 0.5.
    ///
    /// The spin's transition velocity is the default one, 1e-6, divided by the lever arm `⅔·R`.
    ///
    /// # Errors
    /// As [`twisting`](Coulomb::twisting).
    #[doc(alias("limit_surface", "Contensou"))]
    pub fn disc(coefficient: T, radius: T) -> Result<Self> {
        let law = Self::new(disc_limits(coefficient, radius)?)?;
        let speed = real::<T>(DEFAULT_TRANSITION_VELOCITY);
        let lever = *Coulomb::twisting(T::one(), radius)?.kinetic();
        law.with_transition_velocities([speed, speed, clamp(speed / lever, tiny(), huge())])
    }
}

impl<T: Real> StaticKinetic<T, [T; 3]> {
    /// [`Coulomb::disc`] with a breakaway and a kinetic coefficient.
    ///
    /// # Errors
    /// As [`new`](Self::new), or the radius is not positive and finite, or a torque overflows.
    pub fn disc(breakaway: T, kinetic: T, radius: T) -> Result<Self> {
        StaticKinetic::new(breakaway, kinetic)?;
        Self::new(disc_limits(breakaway, radius)?, disc_limits(kinetic, radius)?)
    }
}

fn disc_limits<T: Real>(coefficient: T, radius: T) -> Result<[T; 3]> {
    Ok([coefficient, coefficient, *Coulomb::twisting(coefficient, radius)?.kinetic()])
}
