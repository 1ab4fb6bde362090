//! An extra push at the start of each move.

use super::Feedforward;
use crate::error::Result;
use crate::law::check_law;
use crate::law::{DryLaw, Model};
use crate::numerics::check::{Rule, assert_length};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{
    Real, clamp, decay, epsilon, forward_time, huge, nan, product, sign,
};

/// Feed-forward that starts each move at a dry law's breakaway level, and fades to its sliding one.
///
/// ```text
/// level = sliding + (breakaway − sliding) · exp(−travel / fade_distance)
/// ```
///
/// The *travel* is the length of the reference's path since the move began, so a slow start gets
/// its push for longer. A move begins when the reference leaves the dead band or turns back. Use
/// this where starts are late, and choose the distance that the joint takes to break free. Each
/// joint of a [`PerAxis`](crate::law::PerAxis) starts its moves and counts its travel separately.
///
/// ```
/// use friction_models::prelude::*;
///
/// let joint = Feedforward::new(StaticKinetic::new(3.0_f64, 2.0)?);
/// let assist = BreakawayFeedforward::new(joint, 1e-3)?;
/// let mut travel = 0.0;
/// assert_eq!(assist.step(&mut travel, 0.5, 0.1), 3.0); // reference velocity, dt
/// assert_eq!(assist.step(&mut travel, 0.5, 0.1), 2.0);
/// assert_eq!(assist.step(&mut travel, -0.5, 0.1), -3.0);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "stiction_compensation")]
pub struct BreakawayFeedforward<L, T, V = T> {
    feedforward: Feedforward<L, T, V>,
    fade_distance: T,
}

impl<T: Real, V: Coords<T>, L: DryLaw<T, V>> BreakawayFeedforward<L, T, V> {
    /// Adds the push to `feedforward`, whose gain, limit and dead band apply to the whole effort.
    ///
    /// # Errors
    /// The distance is not positive and finite, or the law sums dry laws of different
    /// shapes.
    pub fn new(feedforward: Feedforward<L, T, V>, fade_distance: T) -> Result<Self> {
        check_law(feedforward.law(), feedforward.law().axes().unwrap_or(1))?;
        Ok(Self {
            feedforward,
            fade_distance: Rule::Positive.check("fade distance", fade_distance)?,
        })
    }

    /// The law, gain, limit and dead band.
    pub fn feedforward(&self) -> &Feedforward<L, T, V> {
        &self.feedforward
    }

    /// The travel after which 1/e of the push is left.
    pub fn fade_distance(&self) -> T {
        self.fade_distance
    }

    /// Returns the effort for the coming step, and then advances `travel` by that step of `dt`.
    ///
    /// `travel` is the state: start it at zero. Its length is the distance moved, and it points
    /// along the last reference. For joints, each component is that joint's signed distance. NaN in
    /// gives NaN out, and a negative `dt` counts as NaN; the next reference within the dead band
    /// clears a NaN from `travel`.
    ///
    /// # Panics
    /// A dynamic vector has the wrong length.
    pub fn step(&self, travel: &mut V, reference: V, dt: T) -> V {
        self.step_under(travel, reference, T::one(), dt)
    }

    /// [`step`](Self::step) under a normal load.
    ///
    /// # Panics
    /// A dynamic vector has the wrong length.
    pub fn step_under(&self, travel: &mut V, reference: V, load: T, dt: T) -> V {
        assert_length("travel", reference.dim(), travel.dim());
        let (axes, assist) = (reference.dim(), &self.feedforward);
        let are_joints = assist.law().axes_are_joints();
        let heading = if are_joints { reference.mapped(sign) } else { reference.heading() };
        // The distance since the move began, or zero after a reversal. It is the same on all axes
        // of one contact.
        let distance = V::from_axes(axes, |axis| {
            let onward = if are_joints {
                travel.at(axis) * heading.at(axis)
            } else {
                travel.inner(&heading)
            };
            if onward < T::zero() { T::zero() } else { assist.size_for(axis, travel) }
        });
        *travel = V::from_axes(axes, |axis| {
            let advanced =
                distance.at(axis) + product(assist.size_for(axis, &reference), forward_time(dt));
            if assist.is_idle(axis, &reference) {
                T::zero()
            } else {
                heading.at(axis) * capped(advanced)
            }
        });
        let push = V::from_axes(axes, |axis| match assist.is_idle(axis, &reference) {
            true => T::zero(),
            false if travel.at(axis).is_finite() => decay(distance.at(axis) / self.fade_distance),
            false => nan(),
        });
        let friction = Pushed { law: self.feedforward.law(), push };
        // A non-finite reference on one joint would make the heading, and so every joint's force,
        // NaN. Pass zero for that joint, and return NaN for it alone.
        let unless_lost =
            |part: T, value: T, lost: T| if are_joints && !part.is_finite() { lost } else { value };
        let force = friction
            .sliding_force(reference.mapped(|part| unless_lost(part, part, T::zero())), load);
        let force = reference.zipped(&force, |part, force| unless_lost(part, force, nan()));
        self.feedforward.cancel(&force, &reference)
    }
}

/// Clamps a magnitude so that it stays finite.
fn capped<T: Real>(magnitude: T) -> T {
    clamp(magnitude, T::zero(), huge::<T>() / epsilon())
}

/// A law whose sliding limits are moved towards its breakaway limits by a share `push` on each
/// axis.
struct Pushed<'a, L, V> {
    law: &'a L,
    push: V,
}

impl<T: Real, V: Coords<T>, L: Model<T, V>> Model<T, V> for Pushed<'_, L, V> {
    fn axes(&self) -> Option<usize> {
        self.law.axes()
    }
}

impl<T: Real, V: Coords<T>, L: DryLaw<T, V>> DryLaw<T, V> for Pushed<'_, L, V> {
    fn limits(&self, heading: &V, speed: T, load: T) -> V {
        let (breakaway, sliding) =
            (self.law.breakaway_limits(heading, load), self.law.limits(heading, speed, load));
        V::from_axes(sliding.dim(), |axis| {
            let push = self.push.at(axis);
            // An infinite limit would lose the direction, which a capped effort still needs.
            capped(product(T::one() - push, sliding.at(axis)) + product(push, breakaway.at(axis)))
        })
    }

    fn axes_are_independent(&self) -> bool {
        self.law.axes_are_independent()
    }

    fn frame(&self) -> Option<V::Matrix> {
        self.law.frame()
    }

    fn add_damping(&self, heading: &V, out: &mut [T]) {
        self.law.add_damping(heading, out);
    }
}
