//! One step of a dry contact: frames, viscous terms and the breakaway rule.

use super::DryLaw;
use crate::error::{Error, Result};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, Square, VectorOps, peak_by};
use crate::numerics::ellipsoid::with_friction;
use crate::numerics::impulse::{self, Impulse};
use crate::numerics::linear::{MatrixOps, frame_noise};
use crate::numerics::scalar::{Real, is_float, product, real, saturated};

/// One step of a contact, as [`DryLaw::resolve`] takes it. Velocities are relative and tangential.
#[derive(Clone, Debug, PartialEq)]
pub struct ContactStep<T: Real, V: Coords<T> = T> {
    /// The velocity before the step. It tells a contact at rest from a sliding one.
    pub previous_velocity: V,
    /// The velocity that the step would end with if there were no friction.
    pub free_velocity: V,
    /// The change in velocity per unit of impulse: symmetric and positive definite.
    pub inverse_mass: V::Matrix,
    /// The normal load: the normal impulse divided by `dt`.
    pub load: T,
    /// The length of the step.
    pub dt: T,
}

impl<T: Real, V: Coords<T, Matrix: Copy> + Copy> Copy for ContactStep<T, V> {}

/// Checks that `law` can stick in a space of `axes` dimensions.
#[inline]
pub(crate) fn check_law<T: Real, V: Coords<T>>(
    law: &(impl DryLaw<T, V> + ?Sized),
    axes: usize,
) -> Result<()> {
    law.check_axes(axes)?;
    if axes > 1 && law.ellipsoid_count() > 1 { Err(Error::SumOfEllipsoids) } else { Ok(()) }
}

pub(crate) fn resolve<T: Real, V: Coords<T>>(
    law: &(impl DryLaw<T, V> + ?Sized),
    step: &ContactStep<T, V>,
) -> Result<Impulse<V>> {
    let axes = step.free_velocity.dim();
    check_law(law, axes)?;
    check::vector("previous velocity", axes, step.previous_velocity.components())?;
    Rule::Finite.check_each("free velocity", step.free_velocity.components())?;
    Rule::Finite.check("load", step.load)?;
    Rule::NonNegative.check("dt", step.dt)?;
    impulse::check_inverse_mass::<T, V>(axes, &step.inverse_mass)?;

    let heading = step.free_velocity.heading();
    let limits = Limits {
        breakaway: over_step(law.breakaway_limits(&heading, step.load), step)?,
        sliding: over_step(
            law.limits(&limits_heading(step, &heading), step.previous_velocity.length(), step.load),
            step,
        )?,
    };
    let mut damping = V::Matrix::zeroed(axes);
    law.add_damping(&heading, damping.entries_mut());
    let Some(frame) = law.frame() else {
        return resolve_in_frame(step, &limits, &damping, T::zero())?.checked();
    };
    let to_local = frame.transposed();
    let local_step = ContactStep {
        previous_velocity: step.previous_velocity.transformed(&to_local),
        free_velocity: step.free_velocity.transformed(&to_local),
        inverse_mass: step.inverse_mass.conjugated(&to_local),
        ..*step
    };
    // Gliding along a frictionless axis leaves rounding on the others, which are still at rest.
    let noise = frame_noise::<T>(axes) * real(4.0) * step.previous_velocity.length();
    let local = resolve_in_frame(&local_step, &limits, &damping.conjugated(&to_local), noise)?;
    Impulse {
        impulse: local.impulse.transformed(&frame),
        velocity: local.velocity.transformed(&frame),
        ..local
    }
    .checked()
}

/// On one axis the heading picks the direction's law, so it is that of the coming motion. On
/// several, it splits the previous speed between the axes with friction and those without.
#[inline]
fn limits_heading<T: Real, V: Coords<T>>(step: &ContactStep<T, V>, coming: &V) -> V {
    if coming.dim() == 1 || step.previous_velocity.all_zero() {
        coming.clone()
    } else {
        step.previous_velocity.heading()
    }
}

/// The largest impulses that friction can give over the step.
struct Limits<V> {
    breakaway: V,
    sliding: V,
}

#[inline]
fn over_step<T: Real, V: Coords<T>>(limits: V, step: &ContactStep<T, V>) -> Result<V> {
    check::length("the law's limits", step.free_velocity.dim(), limits.dim())?;
    check::require_each(
        "the law's limit",
        limits.components(),
        "a number and not negative",
        |_, limit| limit >= T::zero(),
    )?;
    Ok(limits.mapped(|limit| saturated(product(limit, step.dt))))
}

#[inline]
fn resolve_in_frame<T: Real, V: Coords<T>>(
    step: &ContactStep<T, V>,
    limits: &Limits<V>,
    damping: &V::Matrix,
    noise: T,
) -> Result<Impulse<V>> {
    if damping.entries().iter().all(|entry| entry.is_zero()) && is_float::<T>() {
        return resolve_dry(step, &step.inverse_mass, &step.free_velocity, limits, noise);
    }
    // v⁺ = v_free + W·(P − dt·C·v⁺) is the dry problem with W and v_free both relaxed.
    let axes = step.free_velocity.dim();
    let relax = step.inverse_mass.times(damping).multiplied(step.dt).shifted(T::one());
    check::no_overflow("viscous impulse", relax.entries())?;
    let is_stiff = peak_by(axes * axes, |index| relax.entries()[index]) > real(2.0);
    let relax = relax.inverted();
    let dry = resolve_dry(
        step,
        &relax.times(&step.inverse_mass),
        &step.free_velocity.transformed(&relax),
        limits,
        noise,
    )?;
    // Strong damping would magnify the velocity's rounding, so momentum gives the impulse then.
    let impulse = if is_stiff {
        dry.velocity.minus(&step.free_velocity).transformed(&step.inverse_mass.clone().inverted())
    } else {
        dry.impulse.add_scaled(-step.dt, &dry.velocity.transformed(damping))
    };
    Ok(Impulse { impulse, ..dry })
}

#[inline]
fn resolve_dry<T: Real, V: Coords<T>>(
    step: &ContactStep<T, V>,
    inverse_mass: &V::Matrix,
    free: &V,
    limits: &Limits<V>,
    noise: T,
) -> Result<Impulse<V>> {
    let slip_velocity = |velocity: &V| limits.breakaway.zipped(velocity, with_friction);
    let previous = slip_velocity(&step.previous_velocity);
    let at_rest = previous.components().iter().all(|velocity| velocity.abs() <= noise);
    if at_rest && let Some(held) = impulse::hold(&limits.breakaway, inverse_mass, free) {
        return Ok(held);
    }
    let mut slid = impulse::solve(&limits.sliding, inverse_mass, free)?;
    // An axis may have a breakaway limit and no sliding one, and then still be moving.
    slid.stuck &= slip_velocity(&slid.velocity).all_zero();
    if at_rest || slid.stuck {
        return Ok(slid);
    }
    // A body that would turn back passes through rest, where the breakaway limit may catch it.
    let turns_back = previous.heading().inner(&slid.velocity) <= T::zero();
    if turns_back
        && impulse::hold(
            &limits.breakaway,
            &step.inverse_mass,
            &step.free_velocity.minus(&step.previous_velocity),
        )
        .is_some()
        && let Some(held) = impulse::hold(&limits.breakaway, inverse_mass, free)
    {
        return Ok(held);
    }
    Ok(slid)
}
