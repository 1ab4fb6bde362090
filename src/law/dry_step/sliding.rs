//! A sliding step, and the speed at which it reads the friction curve.
//!
//! A falling curve is read at the speed before the step, since the implicit equation can have
//! several roots. A rising one would overshoot that way once `slope·dt/mass` passes 2, so it is
//! read at the speed after the step.

use super::DampedMass;
use crate::error::Result;
use crate::law::grip::Grip;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::{with_friction, without_friction};
use crate::numerics::impulse::Impulse;
use crate::numerics::root;
use crate::numerics::scalar::{Real, nan};

/// A law's curve along the direction in which a contact slides.
pub(crate) struct Curve<'a, T: Real, V: Coords<T>> {
    law: &'a Grip<'a, T, V>,
    /// The velocity along the frictionless axes, which stays as it is.
    glide: V,
    direction: V,
    /// The speed of sliding before the step.
    pub(crate) start: T,
}

impl<'a, T: Real, V: Coords<T>> Curve<'a, T, V> {
    /// `mask` is zero on the frictionless axes. A contact at rest sets off along `coming`.
    pub(crate) fn new(law: &'a Grip<'a, T, V>, mask: &V, before: &V, coming: &V) -> Self {
        let slip = mask.zipped(before, with_friction);
        let direction =
            if slip.all_zero() { mask.zipped(coming, with_friction) } else { slip.clone() };
        let glide = mask.zipped(before, without_friction);
        Self { law, glide, direction: direction.heading(), start: slip.length() }
    }

    pub(crate) fn limits(&self, speed: T) -> Result<V> {
        self.law.sliding(&self.glide.add_scaled(speed, &self.direction), &self.direction)
    }

    /// On a rising curve, the speed `s` for which `end_speed(s) = s`. `None` if the curve does not
    /// rise, so that the explicit step stands.
    ///
    /// The step ends at `predicted` with the limits `at_start`, and at `end_speed(speed)` with
    /// those of another speed. On a rising curve the answer lies between the start and that
    /// prediction.
    pub(crate) fn implicit_speed(
        &self,
        at_start: &V,
        predicted: T,
        end_speed: impl Fn(T) -> Result<T>,
    ) -> Result<Option<T>> {
        let (gain, at_end) = (predicted - self.start, self.limits(predicted)?);
        let rises = |axis| {
            let (first, last) = (at_start.at(axis), at_end.at(axis));
            (gain > T::zero() && last > first) || (gain < T::zero() && last < first)
        };
        if !(0..at_end.dim()).any(rises) {
            return Ok(None);
        }
        let beyond = (predicted, predicted - end_speed(predicted)?);
        if (beyond.1 > T::zero()) != (gain > T::zero()) {
            return Ok(Some(predicted));
        }
        let excess = |speed: T| end_speed(speed).map_or(nan(), |end| speed - end);
        Ok(Some(root::bracketed(excess, (self.start, -gain), beyond)))
    }
}

/// The dry impulse inside the sliding limits, or inside `floor` where that is more.
///
/// `free` has been relaxed by the drag, and `mask` is zero on the frictionless axes.
pub(crate) fn slide<T: Real, V: Coords<T>>(
    law: &Grip<'_, T, V>,
    mass: &DampedMass<T, V>,
    [previous, free]: [&V; 2],
    [mask, floor]: [&V; 2],
) -> Result<Impulse<V>> {
    // On one axis the law may differ by direction, so read it in that of the free velocity.
    let turned = (free.dim() == 1).then(|| free.heading().scaled(previous.length()));
    let (before, speed) = (turned.as_ref().unwrap_or(previous), previous.length());
    let solve = |limits: &V| mass.relaxed().solve(&limits.zipped(floor, T::max), free, speed);
    let limits = law.sliding(before, free)?;
    let explicit = solve(&limits)?;
    if law.is_constant() {
        return Ok(explicit);
    }
    let curve = Curve::new(law, mask, before, free);
    let slip_speed = |hit: &Impulse<V>| mask.zipped(&hit.velocity, with_friction).length();
    let implicit = |speed: T| solve(&curve.limits(speed)?);
    let end_speed = |speed: T| implicit(speed).map(|hit| slip_speed(&hit));
    curve.implicit_speed(&limits, slip_speed(&explicit), end_speed)?.map_or(Ok(explicit), implicit)
}
