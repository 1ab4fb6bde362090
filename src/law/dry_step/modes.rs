//! Which of several coupled joints break away in a step.
//!
//! A joint has its sliding limit in the direction in which it already moves, and its breakaway
//! limit in any other. [`Choice`] decides which joints are released.

use core::cell::RefCell;

use super::{CurveStep, DampedMass};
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
    kinetic: Bounds<V>,
    /// The velocity under the last choice that was tried, which is a good guess for the next.
    latest: RefCell<V>,
}

/// The result of the step for one choice of released joints.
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
    let (breakaway, kinetic) = grip.bounds_and_sliding(free.dim())?;
    let unreleased = breakaway.while_moving(grip, previous)?;
    let joints = Joints {
        grip,
        mass,
        previous,
        free,
        breakaway,
        kinetic,
        latest: RefCell::new(previous.clone()),
    };
    let first = joints.outcome(&unreleased)?;
    let fits = !(0..free.dim()).any(|axis| joints.misfits(&unreleased, &first, axis));
    Ok(if fits { first.hit } else { joints.choose(&unreleased, first)?.hit })
}

impl<T: Real, V: Coords<T>> Choice for Joints<'_, T, V> {
    type Limits = Bounds<V>;
    type Outcome = Outcome<V>;

    fn count(&self) -> usize {
        self.free.dim()
    }

    #[inline]
    fn outcome(&self, bounds: &Bounds<V>) -> Result<Outcome<V>> {
        let Self { grip, mass, previous, free, .. } = *self;
        let mut latest = self.latest.borrow_mut();
        let step = CurveStep {
            law: grip,
            explicit: bounds,
            kinetic: &self.kinetic,
            previous,
            guess: &*latest,
            keeps_breakaway: true,
        };
        let (axes, mut hit) = (free.dim(), step.solve(mass, free)?);
        latest.clone_from(&hit.velocity);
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

    fn release(&self, bounds: &mut Bounds<V>, axis: usize) {
        for direction in [T::one(), -T::one()] {
            if self.drops(bounds, axis, direction) {
                bounds.set(axis, direction, self.kinetic.get(axis, direction));
            }
        }
    }

    fn was_stuck(&self, axis: usize) -> bool {
        self.previous.at(axis).is_zero()
    }

    fn is_stuck(&self, outcome: &Outcome<V>, axis: usize) -> bool {
        outcome.onward.at(axis).is_zero()
    }

    #[inline]
    fn misfits(&self, bounds: &Bounds<V>, outcome: &Outcome<V>, axis: usize) -> bool {
        self.sets_off(outcome, axis) && self.drops(bounds, axis, outcome.onward.at(axis))
    }

    fn is_undecided(&self, bounds: &Bounds<V>, outcome: &Outcome<V>, axis: usize) -> bool {
        let slides_on = !self.is_stuck(outcome, axis) && !self.sets_off(outcome, axis);
        !slides_on && [T::one(), -T::one()].into_iter().any(|way| self.drops(bounds, axis, way))
    }
}

impl<T: Real, V: Coords<T>> Joints<'_, T, V> {
    fn drops(&self, bounds: &Bounds<V>, axis: usize, direction: T) -> bool {
        sign(self.previous.at(axis)) != direction
            && drops(bounds.get(axis, direction), self.kinetic.get(axis, direction))
    }

    /// Whether a joint starts from rest, or turns round.
    fn sets_off(&self, outcome: &Outcome<V>, axis: usize) -> bool {
        let onward = outcome.onward.at(axis);
        !onward.is_zero() && onward != sign(self.previous.at(axis))
    }
}
