//! Which of several coupled joints break away in a step.
//!
//! A joint has its breakaway limit against every motion but the one that it has, unless it is
//! *released* to its sliding level. A choice of released joints *fits* if no other joint sets off. With
//! breakaway above kinetic several choices can fit. The one taken has the most joints stuck, and of
//! those, the most that were stuck before. So a joint that only turns round does not knock a
//! neighbour loose with its breakaway level, which it holds for no time at all.

use super::DampedMass;
use super::joints::solve_on_curves;
use crate::error::Result;
use crate::law::grip::{Bounds, Grip};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::impulse::Impulse;
use crate::numerics::scalar::{Real, epsilon, real, sign};

/// Every choice among this many joints is tried, which takes up to 255 solves.
const MAX_UNDECIDED: usize = 8;

/// A sliding level this many epsilons below breakaway differs from it by rounding alone.
const LEVEL_ROUNDING: f64 = 4.0;

struct Joints<'a, T: Real, V: Coords<T>> {
    grip: &'a Grip<'a, T, V>,
    mass: &'a DampedMass<T, V>,
    previous: &'a V,
    free: &'a V,
    breakaway: Bounds<V>,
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
    let mut best = joints.outcome(&unreleased)?;
    if !(0..axes).any(|axis| joints.sets_off(&best, axis)) {
        return Ok(best.hit);
    }
    let kinetic = grip.sliding_bounds(axes)?;
    let drops = |bounds: &Bounds<V>, axis: usize, direction: T| {
        let limit =
            bounds.get(axis, direction) * (T::one() - epsilon::<T>() * real(LEVEL_ROUNDING));
        sign(previous.at(axis)) != direction && kinetic.get(axis, direction) < limit
    };
    let misfits = |bounds: &Bounds<V>, outcome: &Outcome<V>, axis: usize| {
        joints.sets_off(outcome, axis) && drops(bounds, axis, outcome.onward.at(axis))
    };
    let release = |bounds: &mut Bounds<V>, axis: usize| {
        for direction in [T::one(), -T::one()] {
            if drops(bounds, axis, direction) {
                bounds.set(axis, direction, kinetic.get(axis, direction));
            }
        }
    };

    // Releasing what sets off, with joints that turn round first, soon gives a choice that fits.
    let (mut bounds, mut released) = (unreleased.clone(), 0);
    while let Some(axis) = (0..axes)
        .filter(|&axis| misfits(&bounds, &best, axis))
        .min_by_key(|&axis| previous.at(axis).is_zero())
    {
        release(&mut bounds, axis);
        (best, released) = (joints.outcome(&bounds)?, released + 1);
    }

    // A better choice releases no more joints than that, and only those that are or come to rest.
    let is_undecided = |&axis: &usize| {
        let slides_on =
            !previous.at(axis).is_zero() && best.onward.at(axis) == sign(previous.at(axis));
        !slides_on && [T::one(), -T::one()].into_iter().any(|way| drops(&unreleased, axis, way))
    };
    let (mut undecided, count) = ([0; MAX_UNDECIDED], (0..axes).filter(is_undecided).count());
    if released == 0 || !(2..=MAX_UNDECIDED).contains(&count) {
        return Ok(best.hit);
    }
    undecided.iter_mut().zip((0..axes).filter(is_undecided)).for_each(|(slot, axis)| *slot = axis);
    for choice in (1_u32..1 << count).filter(|choice| choice.count_ones() <= released) {
        let mut bounds = unreleased.clone();
        let chosen = (0..count).filter(|bit| choice >> bit & 1 == 1);
        chosen.for_each(|bit| release(&mut bounds, undecided[bit]));
        let outcome = joints.outcome(&bounds)?;
        let fits = !(0..axes).any(|axis| misfits(&bounds, &outcome, axis));
        if fits && joints.rank(&outcome) > joints.rank(&best) {
            best = outcome;
        }
    }
    Ok(best.hit)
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

    /// How many joints are stuck, and how many of those were.
    fn rank(&self, outcome: &Outcome<V>) -> (usize, usize) {
        let stuck = || (0..self.free.dim()).filter(|&axis| outcome.onward.at(axis).is_zero());
        (stuck().count(), stuck().filter(|&axis| self.previous.at(axis).is_zero()).count())
    }
}
