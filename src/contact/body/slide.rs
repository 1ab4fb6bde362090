//! A body's step against a friction ellipsoid: it holds, slides to rest, or breaks away.

use super::general::{GeneralLegs, Resistance};
use super::motion::Motion;
use super::path::{Leg, Legs, Path};
use crate::error::Result;
use crate::law::grip::Grip;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::{has_free_axis, without_friction};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::Real;

/// One step of a body, in the law's own axes.
pub(super) struct Slide<'a, T: Real, V: Coords<T>> {
    pub(super) law: &'a Grip<'a, T, V>,
    pub(super) mass: T,
    pub(super) force: V,
    pub(super) dt: T,
}

impl<T: Real, V: Coords<T>> Slide<'_, T, V> {
    /// The motion from the relative velocity `start`. The last step ended with `previous`, and the
    /// two differ by the change in the surface's velocity since.
    pub(super) fn run(&self, previous: &V, start: &V, was_stuck: bool) -> Result<Motion<V>> {
        let mask = self.law.friction_axes(&self.force, start)?;
        let legs = GeneralLegs { law: self.law, mass: self.mass, force: &self.force, mask };
        let mut path = Path::new(start, self.dt);
        // Even a stuck body starts with some slip velocity, if its surface has accelerated or the
        // law's frame has turned.
        let was_at_rest = was_stuck || self.law.is_at_rest(&legs.mask, previous);
        let is_overtaken = legs.turns_back(&legs.on_friction_axes(previous), start);
        let follows_surface = || legs.holds_with(&start.minus(previous), self.dt);
        if (was_at_rest || (is_overtaken && follows_surface()?)) && legs.try_to_hold(&mut path)? {
            return Ok(path.finish(self.dt, true));
        }
        if !self.law.is_at_rest(&legs.mask, start) {
            if !path.slide_to_rest(&legs)? {
                return Ok(path.finish(self.dt, false));
            }
            path.halt(&legs);
            if legs.try_to_hold(&mut path)? {
                return Ok(path.finish(self.dt, start == previous || follows_surface()?));
            }
        }
        // Even a leg from rest can turn back, if drag couples it to a glide on a frictionless axis.
        let (resistance, leg) = legs.trial(&path)?;
        path.extend(legs.dissipative(&resistance, leg));
        Ok(path.finish(self.dt, false))
    }
}

impl<T: Real, V: Coords<T>> GeneralLegs<'_, T, V> {
    /// Ends the step stuck, if the breakaway limit allows. Frictionless axes glide on.
    fn try_to_hold(&self, path: &mut Path<T, V>) -> Result<bool> {
        let (time, slip, mask) =
            (path.time_left, self.on_friction_axes(&path.velocity), &self.mask);
        let mut glide = Leg {
            time,
            slip: slip.zeros_like(),
            velocity: slip.zeros_like(),
            dry_force: slip.zeros_like(),
            impulse: slip.zeros_like(),
            stops: true,
        };
        let mut push = self.force.clone();
        if time > T::zero() {
            push = self.stopping_force(&push, &slip, time);
        }
        if has_free_axis(mask) {
            let damping = self.law.damping(&path.velocity);
            let free_entry = |i, j| {
                without_friction(mask.at(i), without_friction(mask.at(j), damping.entry(i, j)))
            };
            let free = Resistance {
                limits: slip.zeros_like(),
                damping: V::Matrix::tabulated(slip.dim(), free_entry),
            };
            let on_free_axes = |vector: &V| mask.zipped(vector, without_friction);
            glide = self.leg_under(
                &free,
                &on_free_axes(self.force),
                &on_free_axes(&path.velocity),
                time,
            )?;
            // Drag on the glide may push sideways, which dry friction must hold too.
            let mean = if time > T::zero() {
                glide.slip.mapped(|slip| slip / time)
            } else {
                path.velocity.clone()
            };
            push = push.minus(&mean.transformed(&damping));
        }
        if !self.law.holds(&push)? {
            return Ok(false);
        }
        path.halt(self);
        glide.impulse = glide.impulse.add_scaled(-time, &self.on_friction_axes(self.force));
        path.extend(glide);
        Ok(true)
    }
}
