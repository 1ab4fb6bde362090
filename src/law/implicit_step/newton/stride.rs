//! How far a Newton step may go, and the search along it.

use super::{Newton, Point};
use crate::law::implicit_step::line::{safe_growth, slowest_share};
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::linear::MatrixOps;
use crate::numerics::root;
use crate::numerics::scalar::{Real, huge, real};

/// The line search stops once the net force along the step is down to this share of its initial
/// value, since another Newton step is cheaper than a precise search.
const LINE_TOLERANCE: f64 = 0.01;

/// The share of its speed that a coupled joint may gain in one step on the way to its peak.
const CLIMB: f64 = 0.25;

/// The number of strides that `round_the_bend` tries. Each is 0.7 times the one before, so the last
/// is a thousandth of the first.
const BEND_STRIDES: usize = 20;

impl<T: Real, V: Coords<T>> Newton<'_, T, V> {
    /// The factor on the inertia that lets no coupled joint gain more than [`CLIMB`] of its speed.
    ///
    /// Newton's `step` would take the joints up their smooth curves together, although the first to
    /// pass its peak may relieve the others. More inertia acts as a shorter time step, in which
    /// each joint gains speed as its net force dictates.
    pub(super) fn climbing_inertia(&self, point: &Point<V>, step: &V, slopes: &V::Matrix) -> T {
        if self.jacobian.is_none() || !slopes.is_diagonal() || self.equation.gain.is_diagonal() {
            return T::one();
        }
        let gained = point.net_force.transformed(self.equation.gain);
        peak_by(step.dim(), |axis| {
            let (velocity, friction) = (point.velocity.at(axis), point.friction.at(axis));
            let is_near_its_peak = safe_growth(friction, point.net_force.at(axis)) <= real(2.0);
            let climbs =
                slopes.entry(axis, axis) > T::zero() && step.at(axis) / velocity > real(CLIMB);
            let counts = is_near_its_peak && climbs && self.is_moving(point, axis);
            if counts { gained.at(axis) / (velocity * real(CLIMB)) } else { T::zero() }
        })
    }

    /// The share of `step` that passes neither rest nor a peak, and the axis that it brings to
    /// rest.
    pub(super) fn safe_share(
        &self,
        point: &Point<V>,
        step: &V,
        slopes: &V::Matrix,
    ) -> (T, Option<usize>) {
        let (axes, mut safest) = (step.dim(), (T::one(), None));
        for axis in (0..axes).filter(|&axis| !step.at(axis).is_zero()) {
            let (part, change) = (point.velocity.at(axis), step.at(axis).abs());
            // A joint's friction depends on its own speed, and a sliding contact's on the speed
            // over all axes.
            let is_apart = |other| {
                other == axis
                    || (slopes.entry(axis, other).is_zero() && slopes.entry(other, axis).is_zero())
            };
            let speed = if (0..axes).all(is_apart) { part.abs() } else { point.velocity.length() };
            // An axis with only a small share of that speed can reverse without stopping the
            // contact.
            let comes_to_rest = self.is_moving(point, axis)
                && part.abs() * real(axes as f64) >= speed
                && (part < T::zero()) != (step.at(axis) < T::zero());
            let room = if comes_to_rest {
                part.abs()
            } else if self.jacobian.is_some() {
                let resistance = T::one() / self.equation.gain.entry(axis, axis)
                    + slopes.entry(axis, axis).abs();
                speed.max(change * slowest_share())
                    * (safe_growth(point.friction.at(axis), change * resistance) - T::one())
            } else {
                continue;
            };
            if room < safest.0 * change {
                safest = (room / change, comes_to_rest.then_some(axis));
            }
        }
        safest
    }

    /// The end of `step`, or the point before it at which the net force along it changes sign.
    pub(super) fn advance(
        &mut self,
        start: &Point<V>,
        step: &V,
        stopped_axis: Option<usize>,
    ) -> Point<V> {
        let mut end = start.velocity.added(step);
        stopped_axis.into_iter().for_each(|axis| end.components_mut()[axis] = T::zero());
        let heading = step.heading();
        let tolerance = start.net_force.inner(&heading) * real(LINE_TOLERANCE);
        let braking = |point: &Point<V>| match -point.net_force.inner(&heading) {
            // A velocity outside the law's domain counts as too far.
            force if !force.is_finite() => huge::<T>() * huge(),
            force if force.abs() <= tolerance => T::zero(),
            force => force,
        };
        let mut last = self.at(end.clone());
        if braking(&last) <= T::zero() {
            return last;
        }
        // Measure the search from the end that is nearer to rest, where a velocity has the finest
        // resolution.
        let (origin, offset) =
            if stopped_axis.is_some() { (&end, -T::one()) } else { (&start.velocity, T::zero()) };
        let (before, beyond) = ((offset, braking(start)), (offset + T::one(), braking(&last)));
        let mut nearest = start.clone();
        let along = |share: T| {
            let point = self.at(origin.add_scaled(share, step));
            let force = braking(&point);
            *(if force < T::zero() { &mut nearest } else { &mut last }) = point;
            force
        };
        root::bracketed(along, before, beyond);
        if last.net_force.all_finite() { last } else { nearest }
    }

    /// A point with less net force than `start`, found by following a curved near-jump in the
    /// force.
    ///
    /// A Stribeck curve with a very high shape exponent has such a cliff in a plane. A straight
    /// step soon leaves it, so Newton's method only crawls. This tries ever shorter strides along
    /// the cliff, in alternating directions, returns to the cliff after each, and keeps the best.
    pub(super) fn round_the_bend(
        &mut self,
        start: &Point<V>,
        slopes: &V::Matrix,
    ) -> Option<Point<V>> {
        let row =
            |axis: usize| V::from_axes(start.velocity.dim(), |other| slopes.entry(axis, other));
        let rows = (0..start.velocity.dim()).map(row);
        let across = rows.reduce(|a, b| if b.length() > a.length() { b } else { a })?.heading();
        let (jump, gained) =
            (across.transformed(slopes).heading(), start.net_force.transformed(self.equation.gain));
        let mut stride = gained.add_scaled(-gained.inner(&across), &across);
        let mut best: Option<Point<V>> = None;
        for _ in 0..BEND_STRIDES {
            let (end, reach) = (start.velocity.added(&stride), stride.length());
            let mut along =
                |offset: T| self.at(end.add_scaled(offset, &across)).net_force.inner(&jump);
            let (before, beyond) = ((-reach, along(-reach)), (reach, along(reach)));
            if before.1 > T::zero() && beyond.1 < T::zero() {
                let offset = root::bracketed(along, before, beyond);
                let found = self.at(end.add_scaled(offset, &across));
                if found.net_force.length() < best.as_ref().unwrap_or(start).net_force.length() {
                    best = Some(found);
                }
            }
            stride = stride.scaled(real(-0.7));
        }
        best
    }

    /// Doubles a step that has left most of the net force along it, for as long as that force keeps
    /// its direction. Rounding in a stiff direction can make a soft one look stiff too.
    pub(super) fn stretch(
        &mut self,
        start: &Point<V>,
        mut end: Point<V>,
        mut step: V,
        slopes: &V::Matrix,
    ) -> Point<V> {
        let heading = step.heading();
        let along = |point: &Point<V>| point.net_force.inner(&heading);
        while along(&end) > along(start) * real(0.5) {
            step = step.scaled(real(2.0));
            if self.safe_share(start, &step, slopes).0 < T::one() {
                break;
            }
            let further = self.at(start.velocity.added(&step));
            let keeps_sign = |axis: usize| {
                self.is_small(&further, axis)
                    || (further.net_force.at(axis) < T::zero())
                        == (start.net_force.at(axis) < T::zero())
            };
            if !(along(&further) > T::zero() && (0..step.dim()).all(keeps_sign)) {
                break;
            }
            end = further;
        }
        end
    }
}
