//! Solves a backward Euler step on several axes by a safeguarded Newton method, for the solution
//! that the contact reaches first.
//!
//! Friction saturates within a tiny range of velocity, across which plain Newton steps would jump
//! to and fro, and a falling curve gives several balances. So the search starts from the previous
//! velocity, and each step
//!
//! 1. points in the direction of the net force, which takes added inertia where friction weakens,
//!    or where coupled joints climb their curves together,
//! 2. ends where an axis comes to rest, and short of a peak that it could pass over, and
//! 3. ends sooner where the net force along it changes sign.
//!
//! Where friction has a potential, each such step lowers the energy that backward Euler minimises.

use super::equation::Equation;
use super::line::{safe_growth, slowest_share};
use super::slopes::{self, Friction, Jacobian};
use crate::numerics::coords::{Coords, VectorOps, peak_by, sum_by};
use crate::numerics::impulse::MobileAxes;
use crate::numerics::linear::MatrixOps;
use crate::numerics::root;
use crate::numerics::scalar::{Real, epsilon, huge, plain, real, sign};

/// The most Newton steps for each axis. A few are usual, and some thirty where an axis leaves rest
/// on a smooth curve.
const MAX_STEPS_PER_AXIS: usize = 200;

/// The search ends after this many steps in a row that move the velocity by rounding alone.
const IDLE_STEPS: usize = 3;

/// A step that is integrated to 1e-9 gives a force with noise of up to this share. No balance can
/// be found more exactly than that.
const STEP_NOISE: f64 = 1e-8;

/// The rounding of a velocity or a force, in epsilons of the terms that went into it.
const LAST_BITS: f64 = 32.0;

/// The line search stops once the net force along the step is down to this share of its initial
/// value, since another Newton step is cheaper than a precise search.
const LINE_TOLERANCE: f64 = 0.01;

/// The most times that the inertia is multiplied by 4. That reaches 1e301, near the top of `f64`.
const MAX_SHIFTS: usize = 500;

/// The share of its speed that a coupled joint may gain in one step on the way to its peak.
const CLIMB: f64 = 0.25;

/// The number of steps for which that limit applies. Reaching a peak takes some thirty for each
/// joint. After that, the search accepts any solution.
const CLIMBING_STEPS: usize = 100;

/// The number of steps after which the search is taken to be crawling along a near-jump in the
/// force, and tries `round_the_bend`.
const CRAWLING_STEPS: usize = 250;

/// The number of strides that `round_the_bend` tries. Each is 0.7 times the one before, so the last
/// is a thousandth of the first.
const BEND_STRIDES: usize = 20;

/// The Newton steps on a dual number's derivative. Each gains at least a third of the digits.
const CORRECTIONS: usize = 3;

pub(super) struct Newton<'a, T: Real, V: Coords<T>> {
    equation: &'a Equation<'a, T, V>,
    friction: Friction<'a, V>,
    jacobian: Option<Jacobian<'a, T, V>>,
    mobile: MobileAxes<T, V>,
}

#[derive(Clone)]
struct Point<V> {
    velocity: V,
    friction: V,
    /// The applied force, friction and inertia together, on the mobile axes. Zero is the balance.
    net_force: V,
}

impl<'a, T: Real, V: Coords<T>> Newton<'a, T, V> {
    pub(super) fn new(
        equation: &'a Equation<'a, T, V>,
        friction: Friction<'a, V>,
        jacobian: Option<Jacobian<'a, T, V>>,
    ) -> Self {
        Self { equation, friction, jacobian, mobile: MobileAxes::of(equation.gain) }
    }

    /// The velocity at which the forces balance, or `None` if none was found.
    pub(super) fn solve(&mut self, start: &V) -> Option<V> {
        let mut point = self.at(self.mobile.reachable(start, self.equation.free));
        let (mut least, mut idle_steps, mut is_stalled) = (point.net_force.length(), 0, false);
        let mut noisy_steps = 0;
        for count in 0..MAX_STEPS_PER_AXIS * start.dim() {
            if !point.net_force.all_finite() {
                return None;
            }
            if point.net_force.all_zero() || idle_steps == IDLE_STEPS {
                return Some(point.velocity);
            }
            // A step that got nowhere may have met a jump, which the law's Jacobian does not show.
            let (slopes, mut step) = self.newton_step(&point, is_stalled)?;
            let inertia = self.climbing_inertia(&point, &step, &slopes);
            let is_climbing = count < CLIMBING_STEPS && inertia > T::one();
            if is_climbing {
                step = self.downhill_step(&point, &slopes, inertia)?;
            }
            let (share, stopped_axis) = self.safe_share(&point, &step, &slopes);
            if share == T::one() && self.may_be_noise(&point) {
                // A line search would only chase the noise, so whole steps get a few tries.
                let next = self.at(point.velocity.added(&step));
                let (before, after) = (point.net_force.length(), next.net_force.length());
                noisy_steps += usize::from(after >= least * real(0.5));
                if noisy_steps >= IDLE_STEPS {
                    return Some(if after < before { next } else { point }.velocity);
                }
                if self.may_be_noise(&next) {
                    (least, point) = (least.min(after), next);
                    continue;
                }
            }
            let mut next = self.advance(&point, &step.scaled(share), stopped_axis);
            if share == T::one() && !is_climbing {
                next = self.stretch(&point, next, step.clone(), &slopes);
            }
            if count >= CRAWLING_STEPS {
                match self.round_the_bend(&point, &slopes) {
                    Some(better) => next = better,
                    None if self.is_balanced(&point) => return Some(point.velocity),
                    None => {}
                }
            }
            let has_gained = next.net_force.length() < least * real(0.5);
            let is_cut_short = share < T::one()
                && stopped_axis.is_none_or(|axis| next.velocity.at(axis).is_zero());
            is_stalled = !is_cut_short
                && !is_climbing
                && !has_gained
                && self.is_at_its_last_bits(&point, &next);
            idle_steps = if is_stalled && self.is_balanced(&next) { idle_steps + 1 } else { 0 };
            (least, point) = (least.min(next.net_force.length()), next);
        }
        // Steps can cycle for ever across a small jump in the force, within the velocity's
        // rounding.
        self.is_balanced(&point).then_some(point.velocity)
    }

    /// The balance `velocity`, with the derivative that the implicit function theorem gives a dual
    /// number. The derivative that comes out of comparisons and bisections is arbitrary.
    pub(super) fn with_derivative(&mut self, velocity: &V) -> V {
        let point = self.at(velocity.mapped(plain));
        let stiffness = self.slopes(&point, self.jacobian, &point.net_force);
        let inverse = self.mobile.with_inertia(&stiffness, T::one()).inverted();
        // These Newton steps change only the derivative, and not the value.
        let moved = |velocity: &V, change: V| velocity.zipped(&change, |v, d| v + (d - plain(d)));
        let mut corrected =
            moved(&point.velocity, self.mobile.reachable(&point.velocity, self.equation.free));
        for _ in 0..CORRECTIONS {
            let residual = self.equation.exact_residual(&corrected, &(self.friction)(&corrected));
            let excess =
                residual.transformed(&self.mobile.mass).mapped(|force| plain(force) - force);
            corrected =
                moved(&corrected, excess.transformed(&inverse).transformed(&self.mobile.motion));
        }
        if corrected.all_finite() { corrected } else { velocity.clone() }
    }

    /// The friction that the change of momentum implies at `velocity`. It is for a solution on a
    /// jump in the force, or between two neighbouring floats, where the law's own force does not
    /// meet the equation. The correction goes to the axes on which the force is steepest.
    #[cold]
    pub(super) fn implied_friction(&mut self, velocity: &V) -> V {
        let point = self.at(velocity.clone());
        let change = self.newton_step(&point, true).map(|(slopes, step)| step.transformed(&slopes));
        let friction =
            change.map_or(point.friction.clone(), |change| point.friction.minus(&change));
        friction.added(
            &self.equation.exact_residual(velocity, &friction).transformed(&self.mobile.mass),
        )
    }

    fn at(&mut self, velocity: V) -> Point<V> {
        let friction = (self.friction)(&velocity);
        let residual = self.equation.residual(&velocity, &friction);
        let net_force = residual.transformed(&self.mobile.mass).scaled(-T::one());
        Point { velocity, friction, net_force }
    }

    /// `−∂friction/∂velocity`, which is positive where friction grows with the speed.
    fn slopes(
        &mut self,
        point: &Point<V>,
        jacobian: Option<Jacobian<'_, T, V>>,
        towards: &V,
    ) -> V::Matrix {
        let Point { velocity, friction, .. } = point;
        let slopes = match jacobian {
            Some(jacobian) => jacobian(velocity),
            None => {
                slopes::differences(self.equation, self.friction, [velocity, friction], towards)
            }
        };
        slopes.multiplied(-T::one())
    }

    /// The slopes at a point, and the step that they give.
    fn newton_step(&mut self, point: &Point<V>, by_differences: bool) -> Option<(V::Matrix, V)> {
        let jacobian = self.jacobian.filter(|_| !by_differences);
        let towards = point.net_force.transformed(&self.mobile.motion);
        let slopes = self.slopes(point, jacobian, &towards);
        let step = self.downhill_step(point, &slopes, T::one())?;
        // The slopes on the two sides of rest may differ. If the coupling moves an axis at rest to
        // the side that was not differenced, take the slopes again.
        let takes_other_side = |axis: usize| {
            !self.is_moving(point, axis)
                && (step.at(axis) < T::zero()) != (towards.at(axis) < T::zero())
        };
        if jacobian.is_some() || !(0..step.dim()).any(takes_other_side) {
            return Some((slopes, step));
        }
        let slopes = self.slopes(point, None, &step);
        self.downhill_step(point, &slopes, T::one()).map(|step| (slopes, step))
    }

    /// Whether the net force is within [`STEP_NOISE`] of the largest friction, for a law with
    /// memory.
    fn may_be_noise(&self, point: &Point<V>) -> bool {
        let peak = |vector: &V| peak_by(vector.dim(), |axis| vector.at(axis));
        self.jacobian.is_none()
            && peak(&point.net_force) <= peak(&point.friction) * real(STEP_NOISE)
    }

    fn is_moving(&self, point: &Point<V>, axis: usize) -> bool {
        point.velocity.at(axis).abs() > self.rest_speed(point, axis)
    }

    fn rest_speed(&self, point: &Point<V>, axis: usize) -> T {
        slopes::rest_speed(self.equation.size(&point.velocity, &point.friction, axis))
    }

    /// Newton's step. Where friction weakens faster than inertia resists, that would lead to an
    /// unstable balance or against the net force, so the inertia is raised until it does not.
    fn downhill_step(&self, point: &Point<V>, slopes: &V::Matrix, mut inertia: T) -> Option<V> {
        for _ in 0..MAX_SHIFTS {
            let step = solve_if_stable(self.mobile.with_inertia(slopes, inertia), &point.net_force);
            if let Some(step) =
                step.filter(|step| step.heading().inner(&point.net_force) >= T::zero())
            {
                return Some(step.transformed(&self.mobile.motion));
            }
            inertia *= real(4.0);
        }
        None
    }

    /// The factor on the inertia that lets no coupled joint gain more than [`CLIMB`] of its speed.
    ///
    /// Newton's `step` would take the joints up their smooth curves together, although the first to
    /// pass its peak may relieve the others. More inertia acts as a shorter time step, in which
    /// each joint gains speed as its net force dictates.
    fn climbing_inertia(&self, point: &Point<V>, step: &V, slopes: &V::Matrix) -> T {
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
    fn safe_share(&self, point: &Point<V>, step: &V, slopes: &V::Matrix) -> (T, Option<usize>) {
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
    fn advance(&mut self, start: &Point<V>, step: &V, stopped_axis: Option<usize>) -> Point<V> {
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
    fn round_the_bend(&mut self, start: &Point<V>, slopes: &V::Matrix) -> Option<Point<V>> {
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
    fn stretch(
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

    /// Whether an axis's net force is below `√ε` of its friction, plus rounding.
    fn is_small(&self, point: &Point<V>, axis: usize) -> bool {
        let Point { velocity, friction, net_force } = point;
        let inertia = |other| {
            self.mobile.mass.entry(axis, other).abs()
                * self.equation.size(velocity, friction, other)
        };
        let terms =
            peak_by(friction.dim(), |axis| friction.at(axis)) + sum_by(friction.dim(), inertia);
        net_force.at(axis).abs()
            <= epsilon::<T>().sqrt() * friction.at(axis).abs() + last_bits::<T>() * terms
    }

    /// The change in an axis's velocity that rounding alone can make. A turned frame mixes in the
    /// rounding of the fastest axis.
    fn resolution(&self, point: &Point<V>, axis: usize) -> T {
        let fastest = peak_by(point.velocity.dim(), |axis| point.velocity.at(axis));
        let size = self.equation.size(&point.velocity, &point.friction, axis);
        last_bits::<T>() * (fastest + size) + slopes::rest_speed(size)
    }

    /// Whether each axis that still has a net force has moved by rounding alone. One that is
    /// gathering speed has not, however slow it still is.
    fn is_at_its_last_bits(&self, before: &Point<V>, after: &Point<V>) -> bool {
        (0..after.velocity.dim()).all(|axis| {
            let (old, new) = (before.velocity.at(axis), after.velocity.at(axis));
            let rest_speed = self.rest_speed(after, axis);
            let gathers_speed = new.abs() > old.abs() * real(1.5) + rest_speed;
            let has_moved = gathers_speed || (new - old).abs() > self.resolution(after, axis);
            self.is_small(after, axis) || !has_moved
        })
    }

    /// Whether each axis's net force is negligible, or would change sign if the velocity moved by
    /// its rounding.
    fn is_balanced(&mut self, point: &Point<V>) -> bool {
        let axes = point.velocity.dim();
        let mut reach = point.net_force.zeros_like();
        for (axis, side) in (0..axes).flat_map(|axis| [(axis, T::one()), (axis, -T::one())]) {
            let mut nudged = point.velocity.clone();
            nudged.components_mut()[axis] += side * self.resolution(point, axis);
            let change = (self.friction)(&nudged)
                .minus(&point.friction)
                .transformed_back(&self.mobile.motion);
            let against = change.zipped(&point.net_force, |change, net| -change * sign(net));
            reach = reach.zipped(
                &against,
                |reach, part| if part > T::zero() { reach + part } else { reach },
            );
        }
        (0..axes).all(|axis| {
            self.is_small(point, axis) || point.net_force.at(axis).abs() <= reach.at(axis)
        })
    }
}

fn last_bits<T: Real>() -> T {
    epsilon::<T>() * real(LAST_BITS)
}

/// The solution of `matrix·x = right` by elimination, largest diagonal first, if every pivot is
/// positive. For a symmetric matrix that means that it is positive definite.
fn solve_if_stable<T: Real, V: Coords<T>>(mut matrix: V::Matrix, right: &V) -> Option<V> {
    let (axes, mut solution, mut pivots) = (right.dim(), right.clone(), right.zeros_like());
    let x = solution.components_mut();
    for _ in 0..axes {
        let open = (0..axes).filter(|&k| pivots.at(k).is_zero());
        let k = open.reduce(|a, b| if matrix.entry(b, b) > matrix.entry(a, a) { b } else { a })?;
        pivots.components_mut()[k] = Some(matrix.entry(k, k)).filter(|&pivot| pivot > T::zero())?;
        for row in (0..axes).filter(|&row| row != k) {
            let factor = matrix.entry(row, k) / pivots.at(k);
            let open = (0..axes).filter(|&column| pivots.at(column).is_zero());
            open.for_each(|column| matrix.reduce(row, column, factor * matrix.entry(k, column)));
            x[row] -= factor * x[k];
        }
    }
    Some(solution.zipped(&pivots, |x, pivot| x / pivot)).filter(V::all_finite)
}
