//! The impulse of one contact over one step, with the breakaway rule.

use super::{DampedMass, joints, modes, sliding};
use crate::error::Result;
use crate::law::grip::{Grip, ball_holds, check_law, unit};
use crate::law::{ContactStep, DryLaw, DynDry};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::with_friction;
use crate::numerics::impulse::{Impulse, InverseMass};
use crate::numerics::scalar::{Real, huge, tiny};

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn resolve<T: Real, V: Coords<T>>(
    law: &(impl DryLaw<T, V> + ?Sized),
    step: &ContactStep<T, V>,
) -> Result<Impulse<V>> {
    match resolve_round(law, step) {
        Some(hit) => Ok(hit),
        None => Ok(resolve_generally(&law, &step.copied())?.copied()),
    }
}

/// The quick form of [`resolve_in_ellipsoid`], for a law and a mass that are the same in all
/// directions. It gives `None` for any other, and for input that is invalid or of extreme size.
#[inline(always)]
fn resolve_round<T: Real, V: Coords<T>>(
    law: &(impl DryLaw<T, V> + ?Sized),
    step: &ContactStep<T, V>,
) -> Option<Impulse<V>> {
    let ContactStep { previous_velocity: previous, free_velocity: free, load, dt, .. } = step;
    let (axes, mobility) = (free.dim(), step.round_mobility()?);
    let law = Grip::quick(law, axes, *load)?;
    let ((before, start_speed), (coming, free_speed)) = (unit(previous), unit(free));
    let heading = if axes == 1 || start_speed.is_zero() { &coming } else { &before };
    let kinetic = law.round_sliding(heading, start_speed)?;
    // `gain` is the step's change of speed per unit of force, and `reach` that by sliding friction.
    let gain = *dt * mobility;
    let (reach, free_square, agreement) = (kinetic * gain, free.inner(free), previous.inner(free));
    let is_valid = *dt > T::zero()
        && reach > tiny::<T>().sqrt()
        && free_square + agreement.abs() + reach * reach + load.abs() < huge();
    if !is_valid {
        return None;
    }
    let stops = free_square <= reach * reach;
    if stops || agreement <= T::zero() {
        let push = free.minus(previous);
        let grip = law.round_breakaway(&push)? * gain;
        if ball_holds(grip, &push) && ball_holds(grip, free) && grip * grip > T::zero() {
            let impulse = free.mapped(|velocity| (T::zero() - velocity) / mobility);
            return Some(Impulse { impulse, velocity: free.zeros_like(), stuck: true });
        }
    }
    if stops || !law.keeps(heading, &V::filled(axes, kinetic), start_speed, free_speed - reach) {
        return None;
    }
    let impulse = if axes == 1 {
        coming.scaled(-kinetic * *dt)
    } else {
        free.scaled(-kinetic * *dt / free_speed)
    };
    Some(Impulse { velocity: free.add_scaled(mobility, &impulse), impulse, stuck: false })
}

#[inline(never)]
pub(crate) fn resolve_generally<T: Real, V: Coords<T>>(
    law: &DynDry<'_, T, V>,
    step: &ContactStep<T, V>,
) -> Result<Impulse<V>> {
    let axes = step.free_velocity.dim();
    check_law(law, axes)?;
    let world = step.checked()?;

    let law = Grip::new(law, step.load, step.dt);
    let (previous, free) =
        (law.to_local(&step.previous_velocity), law.to_local(&step.free_velocity));
    let mut mass = DampedMass::new(InverseMass::new(law.matrix_to_local(world.matrix)), step.dt);
    let dry = if law.is_box(axes) {
        joints::with_own_damping(&law, &mut mass, &free, |mass| {
            modes::resolve(&law, mass, &previous, &free)
        })?
    } else {
        mass.set_damping(law.damping(&free))?;
        resolve_in_ellipsoid(&law, &mass, &previous, &free)?
    };
    let Impulse { impulse, velocity, stuck } = mass.with_drag(dry, &free);
    Impulse { impulse: law.to_world(&impulse), velocity: law.to_world(&velocity), stuck }.checked()
}

/// The breakaway limit applies to a contact at rest, and to one that the step would stop or
/// reverse. It sticks if the applied force is inside that limit, and only then.
fn resolve_in_ellipsoid<T: Real, V: Coords<T>>(
    law: &Grip<'_, T, V>,
    mass: &DampedMass<T, V>,
    previous: &V,
    free: &V,
) -> Result<Impulse<V>> {
    let (push, speed) = (free.minus(previous), previous.length());
    let hold = |free: &V| law.stop(mass.relaxed(), &push, &mass.relax(free), speed);
    let mask = law.friction_axes(&push, previous)?;
    let at_rest = law.is_at_rest(&mask, previous);
    if at_rest && let Some(held) = hold(free)? {
        return Ok(held);
    }
    let slid =
        sliding::slide(law, mass, [previous, &mass.relax(free)], [&mask, &free.zeros_like()])?;
    // An axis may have a breakaway limit and no sliding one, and then still be moving.
    let stops = slid.stuck && mask.zipped(&slid.velocity, with_friction).all_zero();
    let slip = mask.zipped(previous, with_friction);
    if at_rest || (!stops && slip.heading().inner(&slid.velocity) > T::zero()) {
        return Ok(Impulse { stuck: stops, ..slid });
    }
    let can_rest = hold(&free.minus(&slip))?.is_some();
    let caught = if can_rest && !stops { hold(free)? } else { None };
    Ok(caught.unwrap_or(Impulse { stuck: stops && can_rest, ..slid }))
}
