//! The step of a law whose axes have a limit each, coupled by a full inverse mass.

use super::DampedMass;
use crate::error::{Error, Result};
use crate::law::grip::{Bounds, Grip};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::impulse::Impulse;
use crate::numerics::root;
use crate::numerics::scalar::{Real, epsilon, nan, positive_part, sign};

/// Joints on rising curves are settled one at a time. That takes one or two rounds, unless several
/// strongly coupled joints are all far stiffer than the step.
const MAX_ROUNDS: usize = 1000;

/// Solves with the drag of the direction in which each joint ends up moving.
pub(crate) fn with_own_damping<T: Real, V: Coords<T>>(
    law: &Grip<'_, T, V>,
    mass: &mut DampedMass<T, V>,
    free: &V,
    mut solve: impl FnMut(&DampedMass<T, V>) -> Result<Impulse<V>>,
) -> Result<Impulse<V>> {
    let (mut motion, mut turns) = (free.clone(), 0);
    mass.set_damping(law.damping(&motion))?;
    loop {
        let hit = solve(mass)?;
        // Through the coupling, a joint can end up moving against its free velocity.
        let has_turned = |axis| {
            let (assumed, found) = (motion.at(axis), hit.velocity.at(axis));
            !found.is_zero() && (assumed < T::zero()) != (found < T::zero())
        };
        if turns == free.dim() || !(0..free.dim()).any(has_turned) {
            return Ok(hit);
        }
        motion = hit
            .velocity
            .zipped(&motion, |found, assumed| if found.is_zero() { assumed } else { found });
        turns += 1;
        if !mass.set_damping(law.damping(&motion))? {
            return Ok(hit);
        }
    }
}

/// The dry impulse within `explicit`, except that each joint whose curve rises has the limit of its
/// speed after the step.
pub(crate) fn solve_on_curves<T: Real, V: Coords<T>>(
    law: &Grip<'_, T, V>,
    mass: &DampedMass<T, V>,
    explicit: &Bounds<V>,
    previous: &V,
    free: &V,
) -> Result<Impulse<V>> {
    let (mass, free) = (mass.relaxed(), &mass.relax(free));
    let mut hit = explicit.solve(mass, free)?;
    if law.is_constant() {
        return Ok(hit);
    }
    let (axes, mut bounds) = (free.dim(), explicit.clone());
    for _ in 0..MAX_ROUNDS {
        let mut has_changed = false;
        for axis in 0..axes {
            let end = hit.velocity.at(axis);
            let direction = sign(if end.is_zero() { -hit.impulse.at(axis) } else { end });
            if direction.is_zero() {
                continue;
            }
            let heading = V::from_axes(axes, |i| if i == axis { direction } else { T::zero() });
            let (start, first) =
                (positive_part(direction * previous.at(axis)), explicit.get(axis, direction));
            // How far a limit is from the one that its own result asks for.
            let shortfall = |limit: T, hit: &Impulse<V>| -> Result<T> {
                let speed = positive_part(direction * hit.velocity.at(axis));
                let level = law.sliding_along(&heading, speed)?.at(axis);
                let rises = (speed > start && level > first) || (speed < start && level < first);
                Ok(if rises { level } else { first } - limit)
            };
            let limit = bounds.get(axis, direction);
            let missing = shortfall(limit, &hit)?;
            if missing.is_zero() {
                continue;
            }
            let mut with_limit = |limit: T| {
                bounds.set(axis, direction, limit);
                bounds.solve(mass, free)
            };
            let mut trial = |limit: T| with_limit(limit).and_then(|hit| shortfall(limit, &hit));
            let beyond = (limit + missing, trial(limit + missing)?);
            let settled = if sign(beyond.1) == sign(missing) {
                beyond.0
            } else {
                root::bracketed(
                    |limit| trial(limit).unwrap_or_else(|_| nan()),
                    (limit, missing),
                    beyond,
                )
            };
            hit = with_limit(settled)?;
            has_changed |= (settled - limit).abs() > epsilon::<T>().sqrt() * settled.max(limit);
        }
        if !has_changed {
            return Ok(hit);
        }
    }
    Err(Error::NotConverged { name: "joints' levels" })
}
