//! Rolling and twisting resistance: Coulomb friction with a lever arm.

use super::Coulomb;
use crate::error::Result;
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, real};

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
    /// It holds for a disc that does not slide sideways too, which would lessen the torque.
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
        // With R − r cancelled, a thin ring loses no digits.
        let hole = inner_radius / radius;
        let share = real::<T>(2.0 / 3.0) * (T::one() + hole * hole / (T::one() + hole));
        Self::with_lever(&coefficient, share * radius)
    }
}
