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

mod convergence;
mod stride;

use super::equation::Equation;
use super::slopes::{self, Friction, Jacobian};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::impulse::MobileAxes;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, plain, real};

/// The most Newton steps for each axis. A few are usual, and some thirty where an axis leaves rest
/// on a smooth curve.
const MAX_STEPS_PER_AXIS: usize = 200;

/// The search ends after this many steps in a row that move the velocity by rounding alone. It also
/// ends after this many that fail to halve a net force which may be only the law's noise.
const IDLE_STEPS: usize = 3;

/// The most times that the inertia is multiplied by 4. That reaches 1e301, near the top of `f64`.
const MAX_SHIFTS: usize = 500;

/// The number of steps in which coupled joints are held back on the way to their peaks. Reaching a
/// peak takes some thirty for each joint. After that, the search accepts any solution.
const CLIMBING_STEPS: usize = 100;

/// The number of steps after which the search is taken to be crawling along a near-jump in the
/// force, and tries `round_the_bend`.
const CRAWLING_STEPS: usize = 250;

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
