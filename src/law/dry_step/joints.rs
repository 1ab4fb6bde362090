//! The step of a law whose axes have a limit each, coupled by a full inverse mass.

use super::DampedMass;
use crate::error::Result;
use crate::law::grip::Grip;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::impulse::Impulse;
use crate::numerics::scalar::Real;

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
