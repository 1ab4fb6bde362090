//! An extra push at the start of each move.

use super::Feedforward;
use crate::error::Result;
use crate::law::check_law;
use crate::law::{DryLaw, Model};
use crate::numerics::check::{Rule, assert_length};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, clamp, decay, epsilon, forward_time, huge, product};

/// Feed-forward that starts each move at a dry law's breakaway level, and fades to its sliding one.
///
/// ```text
/// level = sliding + (breakaway − sliding) · exp(−travel / fade_distance)
/// ```
///
/// The *travel* is the length of the reference's path since the move began, so a slow start gets
/// its push for longer. A move begins when the reference leaves the dead band or turns back. Use
/// this where starts are late, and choose the distance that the joint takes to break free.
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
    /// The distance is not positive and finite, or the law sums dry laws in more than one
    /// dimension.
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

    /// The effort for the coming `dt`, over which it then advances `travel`.
    ///
    /// `travel` is the state: start it at zero. It holds the path's length, pointing along the
    /// last reference. NaN in gives NaN out, and a negative `dt` counts as NaN; the next idle
    /// reference clears it.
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
        if self.feedforward.is_idle(&reference) {
            *travel = reference.zeros_like();
            return reference.zeros_like();
        }
        let heading = reference.heading();
        let turned_back = travel.inner(&heading) < T::zero();
        let distance = if turned_back { T::zero() } else { travel.length() };
        let advanced = distance + product(reference.length(), forward_time(dt));
        *travel = heading.scaled(capped(advanced));

        let push =
            if travel.all_finite() { decay(distance / self.fade_distance) } else { advanced };
        let friction = Pushed { law: self.feedforward.law(), push };
        self.feedforward.cancel(&friction.sliding_force(reference.clone(), load), &reference)
    }
}

/// A magnitude held to the largest finite number.
fn capped<T: Real>(magnitude: T) -> T {
    clamp(magnitude, T::zero(), huge::<T>() / epsilon())
}

/// A law whose sliding limits are moved towards its breakaway limits by the share `push`.
struct Pushed<'a, L, T> {
    law: &'a L,
    push: T,
}

impl<T: Real, V: Coords<T>, L: Model<T, V>> Model<T, V> for Pushed<'_, L, T> {
    fn axes(&self) -> Option<usize> {
        self.law.axes()
    }
}

impl<T: Real, V: Coords<T>, L: DryLaw<T, V>> DryLaw<T, V> for Pushed<'_, L, T> {
    fn limits(&self, heading: &V, speed: T, load: T) -> V {
        let breakaway = self.law.breakaway_limits(heading, load);
        self.law.limits(heading, speed, load).zipped(&breakaway, |sliding, breakaway| {
            // An infinite limit would lose the direction, which a capped effort still needs.
            capped(product(T::one() - self.push, sliding) + product(self.push, breakaway))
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
