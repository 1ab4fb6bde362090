//! One sweep over a contact: the quick path for round laws, and the general one.

use super::state::{FrictionConstraint, Step};
use super::weakening::{Weakened, weakened};
use crate::contact::held::axis_bit;
use crate::error::Result;
use crate::law::dry_step::{CurveStep, DampedMass, joints, sliding};
use crate::law::grip::{Grip, ball_holds, unit};
use crate::law::{DryLaw, DynDry, Impulse};
use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::with_friction;
use crate::numerics::scalar::{Real, huge, nan, sign, tiny};

impl<T: Real, V: Coords<T>> FrictionConstraint<T, V> {
    /// One sweep: from the relative tangential velocity as it is now, the change of impulse for you
    /// to apply.
    ///
    /// `normal_impulse` is the contact's whole normal impulse in this step so far. At or below zero
    /// there is no dry friction. The law must be the one given to [`prepare`](Self::prepare).
    ///
    /// A number that is not finite gives NaN, and so does a call before the first `prepare`.
    ///
    /// # Panics
    /// A dynamic vector has the wrong length.
    #[inline(always)]
    pub fn solve(
        &mut self,
        law: &(impl DryLaw<T, V> + ?Sized),
        velocity: V,
        normal_impulse: T,
    ) -> V {
        match self.solve_round(law, &velocity, normal_impulse) {
            Some(change) => change,
            None => self.solve_or_spoil(&law, velocity.copied(), normal_impulse).copied(),
        }
    }

    /// The quick sweep, which clamps the impulse to a ball. It needs a law and a mass that are the
    /// same in all directions, and numbers far from overflow and underflow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn solve_round(
        &mut self,
        law: &(impl DryLaw<T, V> + ?Sized),
        velocity: &V,
        normal_impulse: T,
    ) -> Option<V> {
        let Step { inverse_dt, round_mass, sliding, at_rest, worn, .. } = &self.step;
        let axes = velocity.dim();
        if axes != self.impulse.dim() {
            return None;
        }
        let law = Grip::quick(law, axes, normal_impulse * *inverse_dt)?;
        let holding = self.impulse.add_scaled(-*round_mass, velocity);
        let ((pull, size), (before, speed)) = (unit(&holding), unit(sliding));
        let heading = if axes == 1 || *at_rest { pull.scaled(-T::one()) } else { before };
        let kinetic = law.round_sliding(&heading, speed)?;
        let level = if *at_rest {
            law.round_breakaway(&holding.scaled(-T::one()))?.max(kinetic)
        } else if worn.at(0) < T::one() {
            weakened(law.round_breakaway(&heading)?, kinetic, worn.at(0))
        } else {
            kinetic
        };
        let limit = level * self.dt;
        let fits = ball_holds(limit, &holding);
        // A sliding contact that stops or turns back changes its limits, which is the rare case.
        let keeps_limits = *at_rest || (!fits && sliding.inner(&holding) < T::zero());
        let grips = limit > tiny::<T>().sqrt();
        let is_valid =
            (grips || limit.is_zero()) && size + limit + normal_impulse.abs() < huge::<T>().sqrt();
        let is_explicit =
            || law.keeps(&heading, &V::filled(axes, level), speed, (size - limit) / *round_mass);
        if !(is_valid && keeps_limits && (fits || is_explicit())) {
            return None;
        }
        let (total, stuck) =
            if fits { (holding, grips) } else { (holding.scaled(limit / size), false) };
        let change = total.minus(&self.impulse);
        (self.impulse, self.stuck) = (total, stuck);
        Some(change)
    }

    #[inline(never)]
    fn solve_or_spoil(&mut self, law: &DynDry<'_, T, V>, velocity: V, normal_impulse: T) -> V {
        if self.step.mass.is_none() {
            return velocity.scaled(nan());
        }
        assert_length("velocity", self.impulse.dim(), velocity.dim());
        let is_valid =
            velocity.all_finite() && normal_impulse.is_finite() && self.impulse.all_finite();
        let hit = is_valid.then(|| self.solve_generally(law, &velocity, normal_impulse)).flatten();
        let (total, stuck) =
            hit.map_or_else(|| (velocity.scaled(nan()), false), |hit| (hit.impulse, hit.stuck));
        let change = total.minus(&self.impulse);
        (self.impulse, self.stuck) = (total, stuck);
        change
    }

    fn solve_generally(
        &mut self,
        law: &DynDry<'_, T, V>,
        velocity: &V,
        normal_impulse: T,
    ) -> Option<Impulse<V>> {
        let Step { inverse_dt, sliding, at_rest, worn, mass, .. } = &mut self.step;
        let is_weakening = worn.components().iter().any(|&share| share < T::one());
        let weakening = Weakened { law, worn };
        let law: &DynDry<'_, T, V> = if is_weakening { &weakening } else { law };
        let (law, mass) = (Grip::new(law, normal_impulse * *inverse_dt, self.dt), mass.as_mut()?);
        let (velocity, mut before) = (law.to_local(velocity), law.to_local(sliding));
        let free = velocity.minus(&law.to_local(&self.impulse).transformed(mass.undamped()));
        let dry = if law.is_box(free.dim()) {
            let hit = joints::with_own_damping(&law, mass, &free, |mass| {
                sweep_in_box(&law, mass, &mut before, &free)
            })
            .ok()?;
            let still = (0..free.dim()).filter(|&axis| hit.velocity.at(axis).is_zero());
            self.held_axes = still.fold(0, |bits, axis| bits | axis_bit(axis));
            hit
        } else {
            mass.set_damping(law.damping(&free)).ok()?;
            sweep_in_ellipsoid(&law, mass, &mut before, at_rest, &free).ok()?
        };
        *sliding = law.to_world(&before);
        let hit = mass.with_drag(dry, &free).checked().ok()?;
        Some(Impulse { impulse: law.to_world(&hit.impulse), ..hit })
    }
}

/// One sweep within an ellipsoid. If it stops the contact or turns it back, it sets `at_rest` and
/// zeroes `sliding` on the axes with friction.
fn sweep_in_ellipsoid<T: Real, V: Coords<T>>(
    law: &Grip<'_, T, V>,
    mass: &DampedMass<T, V>,
    sliding: &mut V,
    at_rest: &mut bool,
    free: &V,
) -> Result<Impulse<V>> {
    let (mask, free) = (law.friction_axes(free, sliding)?, mass.relax(free));
    if !*at_rest {
        let hit = sliding::slide(law, mass, [sliding, &free], [&mask, &free.zeros_like()])?;
        let slip = mask.zipped(sliding, with_friction);
        if slip.heading().inner(&hit.velocity) > T::zero() {
            return Ok(Impulse { stuck: false, ..hit });
        }
        (*sliding, *at_rest) = (sliding.minus(&slip), true);
    }
    sliding::slide(law, mass, [sliding, &free], [&mask, &law.breakaway(&free)?])
}

/// One sweep within a box. It zeroes `sliding` on each axis that it stops or turns back.
fn sweep_in_box<T: Real, V: Coords<T>>(
    law: &Grip<'_, T, V>,
    mass: &DampedMass<T, V>,
    sliding: &mut V,
    free: &V,
) -> Result<Impulse<V>> {
    let (breakaway, kinetic) = &law.bounds_and_sliding(free.dim())?;
    loop {
        let explicit = &breakaway.while_moving(law, sliding)?;
        let step = CurveStep {
            law,
            explicit,
            kinetic,
            previous: sliding,
            guess: sliding,
            keeps_breakaway: false,
        };
        let hit = step.solve(mass, free)?;
        let still_sliding = sliding.zipped(&hit.velocity, |before, now| {
            if sign(before) == sign(now) { before } else { T::zero() }
        });
        if still_sliding == *sliding {
            return Ok(hit);
        }
        *sliding = still_sliding;
    }
}
