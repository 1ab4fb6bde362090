//! A compliant shaft with a dead zone.

use crate::error::Result;
use crate::numerics::check::Rule;
use crate::numerics::scalar::{Real, clamp, product, real, sign};

/// A springy shaft with free play: no torque inside the gap, and a spring and damper beyond it.
///
/// The *twist* is the driving side's angle minus the driven side's, and is zero in the middle of
/// the gap.
///
/// ```text
/// τ = k·d + c·(twist rate)        d = twist − clamp(twist, −width/2, width/2)
/// ```
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `width` | | angle, flank to flank | ≥ 0 |
/// | `stiffness` | k | torque per angle | > 0 |
/// | `damping` | c | torque per angular velocity | ≥ 0; 0 by default |
///
/// ```
/// use friction_models::prelude::*;
///
/// let train = Gear::spur(2.0)?.with_backlash(0.5)?.then(Gear::spur(4.0)?.with_backlash(0.125)?);
/// let play = Backlash::new(train.backlash(), 100.0)?;
/// assert_eq!(play.torque(0.1, 0.0), 0.0);
/// assert_eq!(play.torque(0.25, 0.0), 12.5);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// Teeth cannot pull, so the torque is zero where the damper would hold parting flanks together.
/// With no gap the other flank takes over, which leaves a plain spring and damper.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "dead_zone")]
pub struct Backlash<T> {
    width: T,
    stiffness: T,
    damping: T,
}

impl<T: Real> Backlash<T> {
    /// A gap, and the stiffness once it has closed.
    ///
    /// # Errors
    /// The width is negative or not finite, or the stiffness is not positive and finite.
    pub fn new(width: T, stiffness: T) -> Result<Self> {
        Ok(Self {
            width: Rule::NonNegative.check("backlash width", width)?,
            stiffness: Rule::Positive.check("stiffness", stiffness)?,
            damping: T::zero(),
        })
    }

    /// Sets the damping while the flanks touch.
    ///
    /// # Errors
    /// The damping is negative or not finite.
    pub fn with_damping(self, damping: T) -> Result<Self> {
        Ok(Self { damping: Rule::NonNegative.check("damping", damping)?, ..self })
    }

    /// The gap, flank to flank.
    pub fn width(&self) -> T {
        self.width
    }

    /// The stiffness while the flanks touch.
    pub fn stiffness(&self) -> T {
        self.stiffness
    }

    /// The damping while the flanks touch.
    pub fn damping(&self) -> T {
        self.damping
    }

    /// The part of a twist that lies beyond the gap.
    pub fn deflection(&self, twist: T) -> T {
        let half = self.width * real(0.5);
        twist - clamp(twist, -half, half)
    }

    /// The torque on the driven side, which is also the load on the driving one.
    ///
    /// NaN in gives NaN out. The result is also NaN if the spring's and the damper's torques
    /// overflow with opposite signs.
    pub fn torque(&self, twist: T, twist_rate: T) -> T {
        let deflection = self.deflection(twist);
        let torque = self.stiffness * deflection + product(self.damping, twist_rate);
        let apart = self.width > T::zero() && sign(deflection) * sign(torque) <= T::zero();
        if apart { T::zero() } else { torque }
    }
}
