//! Which of several coupled joints break away in a step.
//!
//! A joint has its breakaway limit against every motion but the one that it has. The rule is that of
//! [`Choice`].

use super::DampedMass;
use super::joints::solve_on_curves;
use crate::error::Result;
use crate::law::grip::choice::{Choice, drops};
use crate::law::grip::{Bounds, Grip};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::impulse::Impulse;
use crate::numerics::scalar::{Real, sign};

struct Joints<'a, T: Real, V: Coords<T>> {
    grip: &'a Grip<'a, T, V>,
    mass: &'a DampedMass<T, V>,
    previous: &'a V,
    free: &'a V,
    breakaway: Bounds<V>,
}

/// Joints of which some set off.
struct SettingOff<'a, T: Real, V: Coords<T>> {
    joints: Joints<'a, T, V>,
    kinetic: Bounds<V>,
}

/// The step under one choice.
struct Outcome<V> {
    hit: Impulse<V>,
    /// The direction in which each joint moves on, or zero where it is stuck. A joint that ends the
    /// step at rest, but cannot stay there, moves on too.
    onward: V,
}

/// The dry impulse of one step.
pub(super) fn resolve<T: Real, V: Coords<T>>(
    grip: &Grip<'_, T, V>,
    mass: &DampedMass<T, V>,
    previous: &V,
    free: &V,
) -> Result<Impulse<V>> {
    let axes = free.dim();
    let joints = Joints { grip, mass, previous, free, breakaway: grip.bounds(axes)? };
    let unreleased = joints.breakaway.while_moving(grip, previous)?;
    let best = joints.outcome(&unreleased)?;
    if !(0..axes).any(|axis| joints.sets_off(&best, axis)) {
        return Ok(best.hit);
    }
    Ok(SettingOff { joints, kinetic: grip.sliding_bounds(axes)? }.choose(&unreleased, best)?.hit)
}

impl<T: Real, V: Coords<T>> SettingOff<'_, T, V> {
    fn drops(&self, bounds: &Bounds<V>, axis: usize, direction: T) -> bool {
        sign(self.joints.previous.at(axis)) != direction
            && drops(bounds.get(axis, direction), self.kinetic.get(axis, direction))
    }
}

impl<T: Real, V: Coords<T>> Choice for SettingOff<'_, T, V> {
    type Limits = Bounds<V>;
    type Outcome = Outcome<V>;

    fn count(&self) -> usize {
        self.joints.free.dim()
    }

    fn outcome(&self, bounds: &Bounds<V>) -> Result<Outcome<V>> {
        self.joints.outcome(bounds)
    }

    fn release(&self, bounds: &mut Bounds<V>, axis: usize) {
        for direction in [T::one(), -T::one()] {
            if self.drops(bounds, axis, direction) {
                bounds.set(axis, direction, self.kinetic.get(axis, direction));
            }
        }
    }

    fn was_stuck(&self, axis: usize) -> bool {
        self.joints.previous.at(axis).is_zero()
    }

    fn is_stuck(&self, outcome: &Outcome<V>, axis: usize) -> bool {
        outcome.onward.at(axis).is_zero()
    }

    fn misfits(&self, bounds: &Bounds<V>, outcome: &Outcome<V>, axis: usize) -> bool {
        self.joints.sets_off(outcome, axis) && self.drops(bounds, axis, outcome.onward.at(axis))
    }

    fn is_undecided(&self, bounds: &Bounds<V>, outcome: &Outcome<V>, axis: usize) -> bool {
        let slides_on = !self.is_stuck(outcome, axis) && !self.joints.sets_off(outcome, axis);
        !slides_on && [T::one(), -T::one()].into_iter().any(|way| self.drops(bounds, axis, way))
    }
}

impl<T: Real, V: Coords<T>> Joints<'_, T, V> {
    fn outcome(&self, bounds: &Bounds<V>) -> Result<Outcome<V>> {
        let Self { grip, mass, previous, free, .. } = *self;
        let (axes, mut hit) = (free.dim(), solve_on_curves(grip, mass, bounds, previous, free)?);
        let mut onward = hit.velocity.mapped(sign);
        let stopped =
            previous.zipped(&onward, |before, now| if now.is_zero() { before } else { T::zero() });
        if !stopped.all_zero() {
            // A joint that comes to rest stays there only if it can hold the applied force.
            let stopping = || (0..axes).filter(|&axis| !stopped.at(axis).is_zero());
            let mut at_rest = bounds.clone();
            for (axis, direction) in
                stopping().flat_map(|axis| [(axis, T::one()), (axis, -T::one())])
            {
                at_rest.set(axis, direction, self.breakaway.get(axis, direction));
            }
            let next = at_rest.solve(mass.relaxed(), &mass.relax(&free.minus(&stopped)))?.velocity;
            stopping().for_each(|axis| onward.components_mut()[axis] = sign(next.at(axis)));
            hit.stuck &= stopping().all(|axis| next.at(axis).is_zero());
        }
        Ok(Outcome { hit, onward })
    }

    /// Whether a joint starts from rest, or turns round.
    fn sets_off(&self, outcome: &Outcome<V>, axis: usize) -> bool {
        let onward = outcome.onward.at(axis);
        !onward.is_zero() && onward != sign(self.previous.at(axis))
    }
}
