//! A rope, belt or tendon wrapped round a drum.

use super::Coulomb;
use crate::error::Result;
use crate::numerics::check::Rule;
use crate::numerics::scalar::{Real, real, tanh};

impl<T: Real> Coulomb<T> {
    /// The friction of a rope, belt or tendon wrapped round a drum. Its load is the sum of the
    /// tensions in the two ends, and its force balances their difference.
    ///
    /// The rope holds while `T_high ≤ T_low·exp(μ·θ)`, which is the same as
    ///
    /// ```text
    /// T_high − T_low ≤ tanh(μ·θ/2) · (T_high + T_low)
    /// ```
    ///
    /// | Parameter | Symbol | Unit | Range |
    /// |---|---|---|---|
    /// | `coefficient` | μ | none | ≥ 0; in a V-groove of angle β, pass `μ / sin(β/2)` |
    /// | `wrap_angle` | θ | radians | ≥ 0; for a sheath, the sum of its bends |
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// // Over half a turn, 100 N holds up to 256.6 N.
    /// let bollard = Coulomb::capstan(0.3, std::f64::consts::PI)?;
    /// for (pull, holds) in [(256.0, true), (257.0, false)] {
    ///     let mut rope = Body::new(1.0, 0.0)?.with_normal_load(pull + 100.0)?;
    ///     rope.step(&bollard, pull - 100.0, 0.01);
    ///     assert_eq!(rope.is_stuck(), holds);
    /// }
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Numerics and limits
    ///
    /// The wrapped part has no mass, stretch or bending stiffness. The ratio of tensions has a
    /// relative error of about `exp(μ·θ)` machine epsilons, which in `f32` reaches a percent near
    /// `μ·θ = 13`. For a breakaway level, give the [`kinetic`](Self::kinetic) levels of two
    /// capstans to a [`StaticKinetic`](crate::StaticKinetic).
    ///
    /// # Errors
    /// The coefficient or the angle is negative or not finite.
    #[doc(alias("belt", "rope", "tendon", "Eytelwein"))]
    pub fn capstan(coefficient: T, wrap_angle: T) -> Result<Self> {
        Rule::NonNegative.check("sliding coefficient", coefficient)?;
        Rule::NonNegative.check("wrap angle", wrap_angle)?;
        Self::new(tanh(coefficient * wrap_angle * real(0.5)))
    }
}
