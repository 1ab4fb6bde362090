//! The curve of Simscape's friction blocks.

use core::f64::consts::{E, SQRT_2};

use super::isotropic::{SpeedCurve, isotropic_law};
use crate::error::Result;
use crate::friction::{StaticKinetic, Transition};
use crate::numerics::check::Rule;
use crate::numerics::scalar::{Real, decay, product, real, tanh};

/// The curve of Simscape's Translational and Rotational Friction blocks, in any dimension.
///
/// ```text
/// F = √(2e)·(F_brk − F_c)·exp(−(v/v_St)²)·v/v_St + F_c·tanh(v/v_Coul)
/// v_St = √2·v_brk      v_Coul = v_brk/10
/// ```
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `breakaway` | F_brk | force | ≥ `kinetic` |
/// | `kinetic` | F_c | force | ≥ 0 |
/// | `breakaway_velocity` | v_brk | velocity | > 0 |
///
/// The block's viscous coefficient goes into [`Viscous`](crate::Viscous):
///
/// ```
/// use friction_models::prelude::*;
/// use friction_models::Simscape;
///
/// let block = Simscape::new(25.0_f64, 20.0, 0.1)?.plus(Viscous::new(100.0)?);
/// assert!((block.force(0.1) + 25.0 + 10.0).abs() < 1e-6);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// The curve is zero at rest, so it creeps and is no [`DryLaw`](crate::DryLaw).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Simscape<T> {
    levels: StaticKinetic<T>,
    breakaway_velocity: T,
}

impl<T: Real> Simscape<T> {
    /// A curve that peaks at `breakaway`, at the breakaway velocity.
    ///
    /// # Errors
    /// As [`StaticKinetic::new`], or the velocity is not positive and finite.
    pub fn new(breakaway: T, kinetic: T, breakaway_velocity: T) -> Result<Self> {
        let levels = StaticKinetic::new(breakaway, kinetic)?;
        Ok(Self {
            levels,
            breakaway_velocity: Rule::Positive.check("breakaway velocity", breakaway_velocity)?,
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
    pub fn breakaway_velocity(&self) -> T {
        self.breakaway_velocity
    }

    /// `√e·exp(−r²/2)`, for `r = v/v_brk`.
    fn bell(ratio: T) -> T {
        real::<T>(E).sqrt() * decay((ratio / real(SQRT_2)).powi(2))
    }
}

impl<T: Real> SpeedCurve<T> for Simscape<T> {
    #[inline]
    fn level(&self, speed: T) -> T {
        let ratio = speed / self.breakaway_velocity;
        (self.breakaway() - self.kinetic()) * product(ratio, Self::bell(ratio))
            + self.kinetic() * tanh(ratio * real(10.0))
    }

    fn slope(&self, speed: T) -> T {
        let ratio = speed / self.breakaway_velocity;
        let peak = (self.breakaway() - self.kinetic())
            * product(T::one() - ratio * ratio, Self::bell(ratio));
        (peak + self.kinetic() * (Transition::Tanh.slope(ratio * real(10.0)) * real(10.0)))
            / self.breakaway_velocity
    }
}

isotropic_law!(Simscape<T>);
