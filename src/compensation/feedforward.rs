//! The effort that cancels a law.

use crate::error::Result;
use crate::law::{Law, Model, StatefulLaw};
use crate::numerics::check::{self, Rule, assert_length};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, clamp, is_nan, product, sign};

/// The effort that a drive must add to cancel a law's friction: the negative of its force.
///
/// It takes the *reference* velocity and never the measured one. So encoder noise cannot make it
/// chatter, it cannot destabilise the loop, and it pushes a stuck joint that ought to move. A
/// reference of zero gives exactly zero, and NaN gives NaN.
///
/// | The law is a | Call |
/// |---|---|
/// | [`Law`] | [`effort`](Self::effort) |
/// | [`StatefulLaw`] | [`step`](Self::step) |
/// | [`DryLaw`](crate::DryLaw) | [`BreakawayFeedforward::step`](crate::BreakawayFeedforward::step) |
///
/// | Parameter | Unit | Range |
/// |---|---|---|
/// | `gain` | none | ≥ 0; 1 by default |
/// | `limit` | force | ≥ 0; none by default |
/// | `axis_limits` | force | ≥ 0 on each axis; none by default |
/// | `dead_band` | velocity | ≥ 0; 0 by default |
///
/// The joints of a [`PerAxis`](crate::law::PerAxis) are treated one by one, so the dead band
/// applies to each joint's own speed. Any other law is one contact, whose speed is the norm of its
/// velocity.
///
/// ```
/// use friction_models::prelude::*;
///
/// let joint = Coulomb::new(2.0)?.plus(Viscous::new(1.0)?);
/// let assist = Feedforward::new(joint).with_gain(0.75)?.with_limit(5.0)?.with_dead_band(0.01)?;
/// assert_eq!(assist.effort(2.0), 3.0);
/// assert_eq!(assist.effort(-100.0), -5.0);
/// assert_eq!(assist.effort(0.005), 0.0);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Panics
/// As the law's own methods, when a dynamic vector has the wrong length.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias("compensation", "compensator"))]
pub struct Feedforward<L, T, V = T> {
    law: L,
    gain: T,
    limit: Option<T>,
    dead_band: T,
    axis_limits: Option<V>,
}

impl<T: Real, V: Coords<T>, L: Model<T, V>> Feedforward<L, T, V> {
    /// Cancels all of a law's friction.
    pub fn new(law: L) -> Self {
        Self { law, gain: T::one(), limit: None, dead_band: T::zero(), axis_limits: None }
    }

    /// Sets the share of the friction to cancel. A little under 1 allows for a law that
    /// overestimates, as one fitted to a cold joint does.
    ///
    /// # Errors
    /// The gain is negative or not finite.
    pub fn with_gain(self, gain: T) -> Result<Self> {
        Ok(Self { gain: Rule::NonNegative.check("gain", gain)?, ..self })
    }

    /// Caps the effort's magnitude, after the gain. A vector keeps its direction.
    ///
    /// # Errors
    /// The limit is negative or not finite.
    pub fn with_limit(self, limit: T) -> Result<Self> {
        Ok(Self { limit: Some(Rule::NonNegative.check("limit", limit)?), ..self })
    }

    /// Caps each axis's effort by itself, as each joint's motor does. It acts after the gain, and
    /// before [`with_limit`](Self::with_limit). For an axis with no cap, give the scalar's `MAX`.
    /// With `serde`, these limits can be stored in text formats only.
    ///
    /// # Errors
    /// The law has another number of axes, or a limit is negative or not finite.
    pub fn with_axis_limits(self, limits: V) -> Result<Self> {
        check::length("axis limits", self.law.axes().unwrap_or(limits.dim()), limits.dim())?;
        Rule::NonNegative.check_each("axis limits", limits.components())?;
        Ok(Self { axis_limits: Some(limits), ..self })
    }

    /// Sets the reference speed up to which the effort is zero.
    ///
    /// # Errors
    /// The speed is negative or not finite.
    pub fn with_dead_band(self, speed: T) -> Result<Self> {
        Ok(Self { dead_band: Rule::NonNegative.check("dead band", speed)?, ..self })
    }

    /// The law that is cancelled.
    pub fn law(&self) -> &L {
        &self.law
    }

    /// The share of the friction that is cancelled.
    pub fn gain(&self) -> T {
        self.gain
    }

    /// The largest effort, if there is one.
    pub fn limit(&self) -> Option<T> {
        self.limit
    }

    /// The largest effort on each axis, if there are such limits.
    pub fn axis_limits(&self) -> Option<&V> {
        self.axis_limits.as_ref()
    }

    /// The reference speed up to which the effort is zero.
    pub fn dead_band(&self) -> T {
        self.dead_band
    }

    /// The magnitude that applies to one axis: that of its own component if the axes are joints,
    /// and otherwise the norm of `vector`.
    #[inline]
    pub(super) fn size_for(&self, axis: usize, vector: &V) -> T {
        if self.law.axes_are_joints() { vector.at(axis).abs() } else { vector.length() }
    }

    #[inline]
    pub(super) fn is_idle(&self, axis: usize, reference: &V) -> bool {
        self.size_for(axis, reference) <= self.dead_band
    }

    /// The effort against `friction`, after the dead band, the gain and the limits.
    #[inline]
    pub(super) fn cancel(&self, friction: &V, reference: &V) -> V {
        let mut effort =
            V::from_axes(reference.dim(), |axis| match self.is_idle(axis, reference) {
                true => T::zero(),
                false => T::zero() - product(self.gain, friction.at(axis)),
            });
        if let Some(limits) = &self.axis_limits {
            assert_length("reference", limits.dim(), reference.dim());
            effort = effort.zipped(limits, |part, limit| clamp(part, T::zero() - limit, limit));
        }
        match self.limit {
            Some(limit) if effort.length() > limit => direction(&effort).scaled(limit),
            _ => effort,
        }
    }
}

/// The unit vector along an effort, even one that has overflowed.
fn direction<T: Real, V: Coords<T>>(effort: &V) -> V {
    if effort.all_finite() || effort.components().iter().any(|&part| is_nan(part)) {
        return effort.heading();
    }
    effort.mapped(|part| if part.is_finite() { T::zero() } else { sign(part) }).heading()
}

impl<T: Real, V: Coords<T>, L: Law<T, V>> Feedforward<L, T, V> {
    /// The effort for a reference velocity, under a load of 1.
    #[inline]
    pub fn effort(&self, reference: V) -> V {
        self.effort_under(reference, T::one())
    }

    /// [`effort`](Self::effort) under a normal load.
    #[inline]
    pub fn effort_under(&self, reference: V, load: T) -> V {
        self.cancel(&self.law.force_under(reference.clone(), load), &reference)
    }
}

impl<T: Real, V: Coords<T>, L: StatefulLaw<T, V>> Feedforward<L, T, V> {
    /// The state in which to start.
    pub fn rest_state(&self) -> L::State {
        self.law.rest_state()
    }

    /// Moves the law's state along the reference for `dt`, and returns the effort at the end.
    ///
    /// The effort changes sign smoothly at a reversal, as real friction does. Within the dead band
    /// it is zero, though the state still follows the reference and keeps its deflection. To begin
    /// the next move from zero effort instead, set it to [`rest_state`](Self::rest_state).
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let assist = Feedforward::new(Dahl::new(2.0_f64, 1e4)?);
    /// let mut state = assist.rest_state();
    /// assert!((assist.step(&mut state, 1.0, 0.1) - 2.0).abs() < 1e-12);
    /// assert!(assist.step(&mut state, -0.01, 1e-3) > 1.0); // still unwinding
    /// assert_eq!(assist.step(&mut state, 0.0, 1e-3), 0.0);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    #[inline]
    pub fn step(&self, state: &mut L::State, reference: V, dt: T) -> V {
        self.step_under(state, reference, T::one(), dt)
    }

    /// [`step`](Self::step) under a normal load.
    #[inline]
    pub fn step_under(&self, state: &mut L::State, reference: V, load: T, dt: T) -> V {
        self.cancel(&self.law.step_under(state, reference.clone(), load, dt), &reference)
    }
}
