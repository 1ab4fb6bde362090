//! One gear mesh.

use crate::error::Result;
use crate::numerics::check::{self, Rule};
use crate::numerics::scalar::{Real, product, real};

/// One stage of a gearbox, whose loss grows with the load and depends on which side drives.
///
/// To move a load torque `τ`, the input supplies `τ/(ratio·η_fwd)`. Driven back by it, the input
/// receives `τ·η_back/ratio`. Anywhere between, the gear holds still. Drag widens that range at
/// both ends. The torques, and trains of stages, come from [`Transmission`](crate::Transmission).
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `ratio` | | input speed per output speed | not zero; negative reverses the output |
/// | `efficiency` | η_fwd | none | above 0, at most 1 |
/// | `backward_efficiency` | η_back | none | at most 1; self-locking at or below 0; η_fwd by default |
/// | `drag` | | torque at the input | ≥ 0; 0 by default |
/// | `breakaway_efficiency`, `breakaway_backward_efficiency` | | none | at most the running ones, which are the default |
/// | `breakaway_drag` | | torque at the input | ≥ `drag`, which is the default |
/// | `backlash` | | angle at the output, flank to flank | ≥ 0; 0 by default |
/// | `ripple` | | share of the mesh loss | 0 to 1; 0 by default |
/// | `teeth` | | ripples per turn of the input | > 0; 1 by default |
/// | `ripple_phase` | | radians | any; 0 by default |
///
/// ```
/// use friction_models::prelude::*;
///
/// let gear = Gear::new(10.0_f64, 0.8)?;
/// assert_eq!(gear.input_torque(100.0, 1.0), 12.5); // lifting
/// assert_eq!(gear.input_torque(100.0, -1.0), 8.0); // lowering
/// assert_eq!(gear.holding_range(100.0), 8.0..=12.5);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// A gear at rest often loses far more than a running one. Its breakaway values widen the holding
/// range, and leave the torques in motion as they are:
///
/// ```
/// use friction_models::prelude::*;
///
/// let gear = Gear::new(10.0_f64, 0.8)?.with_breakaway_efficiencies(0.5, 0.25)?;
/// assert_eq!(gear.with_breakaway_drag(0.5)?.holding_range(100.0), 2.0..=20.5);
/// assert_eq!(gear.input_torque(100.0, 1.0), 12.5);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// In motion, efficiencies depend on neither speed nor temperature here.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gear<T> {
    ratio: T,
    efficiency: T,
    backward_efficiency: T,
    drag: T,
    backlash: T,
    ripple: T,
    teeth: T,
    ripple_phase: T,
    /// The forward and backward efficiencies at rest. They and the breakaway drag are `None` until
    /// set, and the running values then apply.
    pub(crate) breakaway_efficiencies: Option<(T, T)>,
    pub(crate) breakaway_drag: Option<T>,
}

impl<T: Real> Gear<T> {
    /// A stage with the same efficiency both ways.
    ///
    /// # Errors
    /// The ratio is zero or not finite, or the efficiency is not above 0 and at most 1.
    pub fn new(ratio: T, efficiency: T) -> Result<Self> {
        let turns = ratio.is_finite() && !ratio.is_zero();
        let is_share = efficiency > T::zero() && efficiency <= T::one();
        Ok(Self {
            ratio: check::require(turns, "ratio", ratio, "finite and not zero")?,
            efficiency: check::require(
                is_share,
                "efficiency",
                efficiency,
                "above 0 and at most 1",
            )?,
            backward_efficiency: efficiency,
            drag: T::zero(),
            backlash: T::zero(),
            ripple: T::zero(),
            teeth: T::one(),
            ripple_phase: T::zero(),
            breakaway_efficiencies: None,
            breakaway_drag: None,
        })
    }

    /// A spur stage with the typical efficiency of 0.97.
    ///
    /// # Errors
    /// The ratio is zero or not finite.
    pub fn spur(ratio: T) -> Result<Self> {
        Self::new(ratio, real(0.97))
    }

    /// A planetary stage with the typical efficiency of 0.94.
    ///
    /// # Errors
    /// The ratio is zero or not finite.
    pub fn planetary(ratio: T) -> Result<Self> {
        Self::new(ratio, real(0.94))
    }

    /// A worm or lead screw, from its lead angle `λ` in radians and its sliding coefficient `μ`.
    ///
    /// ```text
    /// η_fwd = tan λ / tan(λ + φ)        η_back = tan(λ − φ) / tan λ        φ = atan μ
    /// ```
    ///
    /// It locks itself where `λ ≤ φ`. For flanks with a pressure angle `α`, pass `μ / cos α`.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let worm = Gear::worm(40.0_f64, 3.0_f64.to_radians(), 0.1)?;
    /// assert!((worm.efficiency() - 0.342).abs() < 1e-3 && worm.is_self_locking());
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// The ratio is zero or not finite, the friction is negative or not finite, the lead angle is
    /// not between 0 and `π/2 − φ`, where no torque turns the worm, or `η_back` overflows.
    pub fn worm(ratio: T, lead_angle: T, friction: T) -> Result<Self> {
        Rule::NonNegative.check("friction", friction)?;
        let lead = lead_angle.tan();
        let wedging = friction * lead;
        check::require(
            lead_angle > T::zero() && lead_angle < T::frac_pi_2() && wedging < T::one(),
            "lead angle",
            lead_angle,
            "in radians, above 0 and below π/2 − atan(friction)",
        )?;
        let rubbing = friction / lead;
        check::no_overflow("backward efficiency", &[rubbing])?;
        Self::new(ratio, (T::one() - wedging) / (T::one() + rubbing))?
            .with_backward_efficiency((T::one() - rubbing) / (T::one() + wedging))
    }

    /// A worm known only by its catalogue efficiency, typically 0.4 to 0.7.
    ///
    /// It takes `η_back = 2 − 1/η_fwd`, the limit of [`worm`](Self::worm) for small lead angles,
    /// and so locks itself at an efficiency of one half or less.
    ///
    /// # Errors
    /// As [`new`](Self::new), or `η_back` overflows.
    pub fn rated_worm(ratio: T, efficiency: T) -> Result<Self> {
        Self::new(ratio, efficiency)?
            .with_backward_efficiency(real::<T>(2.0) - T::one() / efficiency)
    }

    /// Sets the efficiency while the output drives. Below zero, lowering a load takes torque.
    ///
    /// # Errors
    /// The efficiency is above 1, not finite, or below a breakaway value that has been set.
    pub fn with_backward_efficiency(self, efficiency: T) -> Result<Self> {
        let passive = efficiency.is_finite() && efficiency <= T::one();
        check::require(passive, "backward efficiency", efficiency, "finite and at most 1")?;
        let is_higher =
            self.breakaway_efficiencies.is_none_or(|(_, at_rest)| efficiency >= at_rest);
        check::require(
            is_higher,
            "backward efficiency",
            efficiency,
            "at least the one at breakaway",
        )?;
        Ok(Self { backward_efficiency: efficiency, ..self })
    }

    /// Sets the dry torque of bearings and seals at the stage's input, whatever the load.
    ///
    /// # Errors
    /// The torque is negative, not finite, or above a breakaway drag that has been set.
    pub fn with_drag(self, torque: T) -> Result<Self> {
        Rule::NonNegative.check("drag", torque)?;
        let is_lower = self.breakaway_drag.is_none_or(|at_rest| torque <= at_rest);
        Ok(Self {
            drag: check::require(is_lower, "drag", torque, "at most the breakaway drag")?,
            ..self
        })
    }

    /// Sets the efficiencies that apply when starting from rest: `forward` while the input drives,
    /// and `backward` while the output does.
    ///
    /// With `backward` at or below zero, a load alone cannot start the gear, though it may keep it
    /// running. For a worm, take both from a [`worm`](Self::worm) with the static coefficient.
    ///
    /// # Errors
    /// An efficiency is not finite or is above its running value, or `forward` is not above 0.
    #[doc(alias("starting_efficiency", "static_efficiency", "stiction"))]
    pub fn with_breakaway_efficiencies(self, forward: T, backward: T) -> Result<Self> {
        check::require(
            forward > T::zero() && forward <= self.efficiency,
            "breakaway efficiency",
            forward,
            "above 0 and at most the efficiency",
        )?;
        check::require(
            backward.is_finite() && backward <= self.backward_efficiency,
            "breakaway backward efficiency",
            backward,
            "finite and at most `backward_efficiency()`, which is negative if the stage locks",
        )?;
        Ok(Self { breakaway_efficiencies: Some((forward, backward)), ..self })
    }

    /// Sets the torque at the input that starts the stage with no load.
    ///
    /// # Errors
    /// The torque is below the drag or not finite.
    #[doc(alias = "starting_torque")]
    pub fn with_breakaway_drag(self, torque: T) -> Result<Self> {
        let is_higher = torque.is_finite() && torque >= self.drag;
        check::require(is_higher, "breakaway drag", torque, "finite and at least the drag")?;
        Ok(Self { breakaway_drag: Some(torque), ..self })
    }

    /// Sets the whole angle through which the output can turn while the input is held.
    ///
    /// It changes no torque. To simulate it, give a train's total to a
    /// [`Backlash`](crate::Backlash).
    ///
    /// # Errors
    /// The angle is negative or not finite.
    pub fn with_backlash(self, angle: T) -> Result<Self> {
        Ok(Self { backlash: Rule::NonNegative.check("backlash", angle)?, ..self })
    }

    /// Scales the mesh loss by `1 + ripple·sin(teeth·θ + phase)` at the stage's input angle `θ`.
    ///
    /// # Errors
    /// The share is not from 0 to 1. Beyond 1, the gear would give out power.
    pub fn with_ripple(self, share: T) -> Result<Self> {
        let passive = share >= T::zero() && share <= T::one();
        Ok(Self { ripple: check::require(passive, "ripple", share, "from 0 to 1")?, ..self })
    }

    /// Sets the ripples per turn of the stage's input: a pinion's teeth or a worm's starts. A
    /// planetary stage with a fixed ring has `sun·ring / (sun + ring)`.
    ///
    /// # Errors
    /// The number is not positive and finite.
    pub fn with_teeth(self, teeth: T) -> Result<Self> {
        Ok(Self { teeth: Rule::Positive.check("teeth", teeth)?, ..self })
    }

    /// Sets the ripple's phase at an input angle of zero.
    ///
    /// # Errors
    /// The phase is not finite.
    pub fn with_ripple_phase(self, phase: T) -> Result<Self> {
        Ok(Self { ripple_phase: Rule::Finite.check("ripple phase", phase)?, ..self })
    }

    /// The input's speed per unit of the output's.
    pub fn ratio(&self) -> T {
        self.ratio
    }

    /// The efficiency while the input drives.
    #[doc(alias("eta", "forward_efficiency"))]
    pub fn efficiency(&self) -> T {
        self.efficiency
    }

    /// The efficiency while the output drives.
    pub fn backward_efficiency(&self) -> T {
        self.backward_efficiency
    }

    /// The friction torque at the input that does not depend on the load.
    pub fn drag(&self) -> T {
        self.drag
    }

    /// The efficiency when starting from rest, while the input drives.
    pub fn breakaway_efficiency(&self) -> T {
        self.breakaway_efficiencies.map_or(self.efficiency, |(forward, _)| forward)
    }

    /// The efficiency when starting from rest, while the output drives.
    pub fn breakaway_backward_efficiency(&self) -> T {
        self.breakaway_efficiencies.map_or(self.backward_efficiency, |(_, backward)| backward)
    }

    /// The torque at the input that starts the stage with no load.
    pub fn breakaway_drag(&self) -> T {
        self.breakaway_drag.unwrap_or(self.drag)
    }

    /// The free angle at the output.
    pub fn backlash(&self) -> T {
        self.backlash
    }

    /// The ripple's amplitude, as a share of the mesh loss.
    pub fn ripple(&self) -> T {
        self.ripple
    }

    /// The ripples per turn of the input.
    pub fn teeth(&self) -> T {
        self.teeth
    }

    /// The ripple's phase at an input angle of zero.
    pub fn ripple_phase(&self) -> T {
        self.ripple_phase
    }

    pub(super) fn has_breakaway(&self) -> bool {
        self.breakaway_efficiencies.is_some() || self.breakaway_drag.is_some()
    }

    /// A copy whose running losses are this stage's breakaway losses.
    pub(super) fn at_breakaway(&self) -> Self {
        Self {
            efficiency: self.breakaway_efficiency(),
            backward_efficiency: self.breakaway_backward_efficiency(),
            drag: self.breakaway_drag(),
            ..*self
        }
    }

    /// The input torque divided by that of a lossless gear, ignoring drag. With no angle, it is the
    /// mean over the ripple.
    #[inline]
    pub(super) fn torque_factor(&self, back_driven: bool, angle: Option<T>) -> T {
        let mean = if back_driven { self.backward_efficiency } else { T::one() / self.efficiency };
        // A phase that has overflowed could be anything, so the mean is the best answer.
        let phase = angle.map(|angle| self.teeth * angle + self.ripple_phase);
        match phase.filter(|phase| phase.is_finite() && mean.is_finite()) {
            Some(phase) => mean + product(mean - T::one(), self.ripple * phase.sin()),
            None => mean,
        }
    }
}
