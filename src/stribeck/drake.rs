//! The curve of Drake's continuous contact model.

use super::isotropic::{SpeedCurve, isotropic_law};
use crate::error::Result;
use crate::friction::StaticKinetic;
use crate::numerics::check::Rule;
use crate::numerics::scalar::{Real, clamp, real};

/// The piecewise quintic curve of Drake's continuous contact model, in any dimension.
///
/// With `x = |v|/v_t` and `S(x) = 10x³ − 15x⁴ + 6x⁵`, the level is `μ_s·S(x)` below 1,
/// `μ_s − (μ_s − μ_k)·S((x − 1)/2)` up to 3, and then `μ_k`.
///
/// | Parameter | Drake's name | Unit | Range |
/// |---|---|---|---|
/// | `breakaway` | static friction, μ_s | coefficient | ≥ `kinetic` |
/// | `kinetic` | dynamic friction, μ_k | coefficient | ≥ 0 |
/// | `transition_velocity` | stiction tolerance, v_t | velocity | > 0 |
///
/// ```
/// use friction_models::prelude::*;
/// use friction_models::Drake;
///
/// let floor = Drake::new(0.75, 0.5, 1e-3)?;
/// assert_eq!(floor.force_under([1e-3, 0.0], 10.0), [-7.5, 0.0]);
/// assert_eq!(floor.force_under([0.0, 1.0], 10.0), [0.0, -5.0]);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// The curve is zero at rest, so it creeps and is no [`DryLaw`](crate::DryLaw).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drake<T> {
    levels: StaticKinetic<T>,
    transition_velocity: T,
}

impl<T: Real> Drake<T> {
    /// A curve that peaks at `breakaway`, at the transition velocity.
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

    /// The level from three transition velocities on.
    pub fn kinetic(&self) -> T {
        *self.levels.kinetic()
    }

    /// The speed of the peak.
    #[doc(alias = "stiction_tolerance")]
    pub fn transition_velocity(&self) -> T {
        self.transition_velocity
    }

    /// How far the rise to the peak and the fall from it have come, each from 0 to 1.
    fn progress(&self, speed: T) -> (T, T) {
        let ratio = speed / self.transition_velocity;
        (
            clamp(ratio, T::zero(), T::one()),
            clamp((ratio - T::one()) * real(0.5), T::zero(), T::one()),
        )
    }
}

impl<T: Real> SpeedCurve<T> for Drake<T> {
    #[inline]
    fn level(&self, speed: T) -> T {
        let step = |x: T| x * x * x * (real::<T>(10.0) + x * (x * real(6.0) - real(15.0)));
        let (rise, fall) = self.progress(speed);
        self.kinetic() * step(rise)
            + (self.breakaway() - self.kinetic()) * (step(rise) - step(fall))
    }

    fn slope(&self, speed: T) -> T {
        let step_slope = |x: T| (x * (T::one() - x)).powi(2) * real(30.0);
        let (rise, fall) = self.progress(speed);
        (self.breakaway() * step_slope(rise)
            - (self.breakaway() - self.kinetic()) * real(0.5) * step_slope(fall))
            / self.transition_velocity
    }
}

isotropic_law!(Drake<T>);
