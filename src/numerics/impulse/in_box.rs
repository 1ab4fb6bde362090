//! The impulse inside a box, by a primal active-set method.
//!
//! An axis is either *held*, with zero velocity and whatever impulse that takes, or has a given
//! impulse and whatever velocity that leaves. The impulse of an axis that moves is raised against
//! its motion, with the held axes kept still, until it stops or meets its limit. A held axis that
//! meets its limit on the way lets go. Every such move lowers the energy, so the method ends.

use super::mobile::ROUNDING_GROWTH;
use super::{Impulse, InverseMass};
use crate::error::{Error, Result};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, clamp, is_float, may_be_dual, real};

/// The most passes for each axis, which only guards against a hang. An axis typically changes
/// between held and moving once or twice.
const MAX_PASSES_PER_AXIS: usize = 50;

struct ActiveSet<'a, T: Real, V: Coords<T>> {
    lower: &'a V,
    upper: &'a V,
    /// The linear map from the given quantities to the unknown ones. A held axis has a given
    /// velocity and an unknown impulse, and any other the reverse.
    tableau: V::Matrix,
    /// 1 on each held axis, and 0 on the others.
    held: V,
    impulse: V,
    velocity: V,
    /// The sum of the sizes of all that went into each velocity, which bounds its rounding.
    magnitude: V,
}

impl<T: Real, V: Coords<T>> InverseMass<T, V> {
    /// The impulse between `lower ≤ 0` and `upper ≥ 0`. Held axes end exactly still. `stuck` is
    /// left to the caller.
    pub(crate) fn solve_in_box(&self, lower: &V, upper: &V, free: &V) -> Result<Impulse<V>> {
        let (axes, rounding) = (free.dim(), self.rounding * real(ROUNDING_GROWTH));
        let mut set = ActiveSet {
            lower,
            upper,
            tableau: self.matrix.clone(),
            held: free.zeros_like(),
            impulse: free.zeros_like(),
            velocity: free.clone(),
            magnitude: free.mapped(|velocity| velocity.abs()),
        };
        for _ in 0..MAX_PASSES_PER_AXIS * axes {
            let mut is_optimal = true;
            for axis in 0..axes {
                // An axis finishes its move before the next begins. Left half way, it could take
                // turns for ever with the held axis that let go.
                for _ in 0..=axes {
                    if !set.improve(axis, rounding, self.matrix.entry(axis, axis)) {
                        break;
                    }
                    is_optimal = false;
                }
            }
            if is_optimal {
                if const { may_be_dual::<T>() } {
                    set.press_against_limits();
                }
                let velocity = V::from_axes(axes, |axis| {
                    let is_still = set.is_held(axis) || set.is_still(axis, rounding);
                    let has_friction = lower.at(axis) < upper.at(axis);
                    if is_still && has_friction { T::zero() } else { set.velocity.at(axis) }
                });
                return Ok(Impulse { impulse: set.impulse, velocity, stuck: false });
            }
        }
        Err(Error::NotConverged { name: "impulse" })
    }
}

impl<T: Real, V: Coords<T>> ActiveSet<'_, T, V> {
    #[inline(always)]
    fn is_held(&self, axis: usize) -> bool {
        !self.held.at(axis).is_zero()
    }

    #[inline(always)]
    fn is_still(&self, axis: usize, rounding: T) -> bool {
        self.velocity.at(axis).abs() <= rounding * self.magnitude.at(axis)
    }

    /// The limit that an impulse meets if it moves along `change`.
    #[inline(always)]
    fn limit(&self, axis: usize, change: T) -> T {
        if change > T::zero() { self.upper.at(axis) } else { self.lower.at(axis) }
    }

    /// Moves the impulse of one axis against its velocity, and tells whether it could.
    #[inline(always)]
    fn improve(&mut self, axis: usize, rounding: T, own_mobility: T) -> bool {
        let (velocity, mobility) = (self.velocity.at(axis), self.tableau.entry(axis, axis));
        let limit = self.limit(axis, -velocity);
        // The held axes may have locked this one, as in a closed chain.
        let is_mobile = mobility > rounding * own_mobility;
        if !is_mobile {
            // Its impulse would only cancel against theirs, so count that in its velocity's
            // rounding.
            let cancelled = own_mobility * (limit - self.impulse.at(axis)).abs();
            self.magnitude.components_mut()[axis] = self.magnitude.at(axis).max(cancelled);
        }
        // A dual velocity of value zero may have a derivative, so its axis must still be held.
        let is_settled = self.is_still(axis, rounding) && (is_float::<T>() || !is_mobile);
        if self.is_held(axis) || self.impulse.at(axis) == limit || is_settled {
            return false;
        }
        let (mut change, mut blocker) = (limit - self.impulse.at(axis), None);
        if is_mobile && velocity.abs() < mobility * change.abs() {
            (change, blocker) = (-velocity / mobility, Some((axis, None)));
        }
        for other in (0..self.held.dim()).filter(|&other| self.is_held(other)) {
            let gain = self.tableau.entry(other, axis);
            let limit = self.limit(other, gain * change);
            let room = limit - self.impulse.at(other);
            if (gain * change).abs() > room.abs() {
                (change, blocker) = (room / gain, Some((other, Some(limit))));
            }
        }
        self.apply(axis, change);
        match blocker {
            None => self.impulse.components_mut()[axis] = limit,
            Some((other, limit)) => {
                if let Some(limit) = limit {
                    self.impulse.components_mut()[other] = limit;
                }
                self.exchange(other);
            }
        }
        true
    }

    /// For dual numbers: gives each moving axis's impulse the derivative of the limit that it is
    /// on. An impulse of zero equals a limit of zero without ever having been set to it.
    fn press_against_limits(&mut self) {
        for axis in 0..self.held.dim() {
            let (velocity, impulse) = (self.velocity.at(axis), self.impulse.at(axis));
            let limit = self.limit(axis, -velocity);
            if !velocity.is_zero() && impulse == limit {
                self.apply(axis, limit - impulse);
            }
        }
    }

    #[inline(always)]
    fn apply(&mut self, axis: usize, change: T) {
        for other in 0..self.held.dim() {
            let effect = self.tableau.entry(other, axis) * change;
            let (on_impulse, on_velocity) =
                if self.is_held(other) { (effect, T::zero()) } else { (T::zero(), effect) };
            let impulse = self.impulse.at(other) + if other == axis { change } else { on_impulse };
            self.impulse.components_mut()[other] =
                clamp(impulse, self.lower.at(other), self.upper.at(other));
            self.velocity.components_mut()[other] += on_velocity;
            self.magnitude.components_mut()[other] += on_velocity.abs();
        }
    }

    /// Holds an axis, or lets it go.
    #[inline(always)]
    fn exchange(&mut self, axis: usize) {
        self.tableau.exchange(axis);
        self.held.components_mut()[axis] = T::one() - self.held.at(axis);
        self.velocity.components_mut()[axis] = T::zero();
    }
}
