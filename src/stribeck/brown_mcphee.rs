//! Brown and McPhee's curve.

use super::isotropic::{SpeedCurve, isotropic_law};
use crate::error::Result;
use crate::friction::{StaticKinetic, Transition};
use crate::numerics::check::Rule;
use crate::numerics::scalar::{Real, product, real, tanh};

/// Brown and McPhee's smooth curve for multibody dynamics, in any dimension.
///
/// ```text
/// μ = μ_k·tanh(4r) + (μ_s − μ_k)·r / (r²/4 + 3/4)²        r = |v|/v_t
/// ```
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `breakaway` | μ_s | coefficient | ≥ `kinetic` |
/// | `kinetic` | μ_k | coefficient | ≥ 0 |
/// | `transition_velocity` | v_t | velocity | > 0 |
///
/// ```
/// use friction_models::prelude::*;
/// use friction_models::BrownMcPhee;
///
/// let floor = BrownMcPhee::new(0.5_f64, 0.3, 1e-3)?;
/// assert!((floor.force(1e-3) + 0.5).abs() < 1e-3);
/// assert!((floor.force(1.0) + 0.3).abs() < 1e-8);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// The curve is zero at rest, so it creeps and is no [`DryLaw`](crate::DryLaw).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BrownMcPhee<T> {
    levels: StaticKinetic<T>,
    transition_velocity: T,
}

impl<T: Real> BrownMcPhee<T> {
    /// A curve that peaks near `breakaway`, near the transition velocity.
    ///
    /// # Errors
    /// As [`StaticKinetic::new`], or the velocity is not positive and finite.
    pub fn new(breakaway: T, kinetic: T, transition_velocity: T) -> Result<Self> {
        let levels = StaticKinetic::new(breakaway, kinetic)?;
        Ok(Self {
            levels,
            transition_velocity: Rule::Positive
                .check("transition velocity", transition_velocity)?,
        })
    }

    /// The peak level.
    pub fn breakaway(&self) -> T {
        *self.levels.breakaway()
    }

    /// The level at high speed.
    pub fn kinetic(&self) -> T {
        *self.levels.kinetic()
    }

    /// The speed of the peak.
    pub fn transition_velocity(&self) -> T {
        self.transition_velocity
    }

    /// `1 / (r²/4 + 3/4)`.
    fn falloff(ratio: T) -> T {
        real::<T>(4.0) / (ratio * ratio + real(3.0))
    }
}

impl<T: Real> SpeedCurve<T> for BrownMcPhee<T> {
    #[inline]
    fn level(&self, speed: T) -> T {
        let ratio = speed / self.transition_velocity;
        self.kinetic() * tanh(ratio * real(4.0))
            + (self.breakaway() - self.kinetic()) * product(ratio, Self::falloff(ratio).powi(2))
    }

    fn slope(&self, speed: T) -> T {
        let ratio = speed / self.transition_velocity;
        let peak = product((T::one() - ratio * ratio) * real(0.75), Self::falloff(ratio).powi(3));
        let rise = Transition::Tanh.slope(ratio * real(4.0)) * real(4.0);
        (self.kinetic() * rise + (self.breakaway() - self.kinetic()) * peak)
            / self.transition_velocity
    }
}

isotropic_law!(BrownMcPhee<T>);
