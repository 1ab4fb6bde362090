//! The implicit coupling of a mass to a force that depends on its final velocity.
//!
//! Friction saturates within a tiny range of velocity, over which plain Newton steps would jump to
//! and fro. So every search here keeps its root in a bracket once it has passed it.

use super::search::Line;
use crate::numerics::coords::{Coords, Square, VectorOps, peak_by};
use crate::numerics::difference;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, clamp, epsilon, is_float, real, tiny};

/// Newton's method takes a handful of steps where it works at all.
const MAX_NEWTON_STEPS: usize = 12;

/// Damped steps may each be halved many times, and the last is halved down to rounding.
const MAX_DAMPED_TRIALS: usize = 400;

/// A search along a Newton step ends at this share of its first residual, since the next Newton
/// step is cheaper than a precise search.
const LINE_TOLERANCE: f64 = 1e-3;

/// Nested searches try about ten points on each axis, so this many suffice for five axes.
const MAX_NESTED_TRIALS: usize = 300_000;

/// The friction's Jacobian at a velocity, where the law knows it.
pub(super) type Jacobian<'a, T, V> = Option<&'a dyn Fn(&V) -> <V as Coords<T>>::Matrix>;

/// The equation `v = free + gain·friction(v)`.
pub(super) struct Coupling<'a, T, V> {
    pub(super) free: &'a V,
    pub(super) gain: T,
    /// Whether the force may steepen away from rest, as a smooth curve can before its peak. A law
    /// with memory is a spring there, and only softens.
    pub(super) may_steepen: bool,
}

/// Its solution, with whatever else the law gave at that velocity.
pub(super) struct Balance<V, S> {
    pub(super) velocity: V,
    pub(super) friction: V,
    pub(super) state: S,
}

impl<T: Real, V: Coords<T>> Coupling<'_, T, V> {
    /// Solves from `guess`, or gives `None` if there is no solution to be found.
    #[inline(always)]
    pub(super) fn balance<S>(
        &self,
        trial: impl Fn(&V) -> (V, S),
        jacobian: Jacobian<'_, T, V>,
        guess: V,
    ) -> Option<Balance<V, S>> {
        let residual = |velocity: &V| self.residual(velocity, &trial(velocity).0);
        let mut last = None;
        let mut velocity = if guess.dim() == 1 {
            let along = |speed: T| {
                let velocity = V::filled(1, speed);
                let outcome = trial(&velocity);
                let error =
                    self.beyond_rounding(&velocity, &self.residual(&velocity, &outcome.0), 0);
                last = Some((velocity, outcome));
                error
            };
            V::filled(1, self.on_an_axis().first_root(along, guess.at(0))?)
        } else {
            self.solve_in_space(&residual, jacobian, guess)?
        };
        if !is_float::<T>() {
            // This last correction is rounding, but it carries a dual number's derivative.
            let step = self.newton_step(&residual, jacobian, &velocity, &residual(&velocity));
            if step.all_finite() && self.is_small(&velocity, &step) {
                (velocity, last) = (velocity.added(&step), None);
            }
        }
        let (friction, state) = match last {
            Some((tried, outcome)) if tried == velocity => outcome,
            _ => trial(&velocity),
        };
        // Where the balance lies on a jump of the force, only momentum tells which force acted.
        let friction = if self.is_small(&velocity, &self.residual(&velocity, &friction)) {
            friction
        } else {
            velocity.minus(self.free).mapped(|change| change / self.gain)
        };
        Some(Balance { velocity, friction, state })
    }

    #[inline(always)]
    fn on_an_axis(&self) -> Line<T> {
        Line {
            nearest_rest: T::zero(),
            miss: T::zero(),
            slope: T::one(),
            may_steepen: self.may_steepen,
        }
    }

    #[inline(always)]
    fn residual(&self, velocity: &V, friction: &V) -> V {
        velocity.minus(self.free).add_scaled(-self.gain, friction)
    }

    /// One component of a residual, or zero if that is only rounding.
    #[inline(always)]
    fn beyond_rounding(&self, velocity: &V, residual: &V, axis: usize) -> T {
        let size = velocity.at(axis).abs() + self.free.at(axis).abs();
        let error = residual.at(axis);
        if error.abs() <= epsilon::<T>() * real(4.0) * size + tiny() { T::zero() } else { error }
    }

    /// A body that coasts to rest slows all the way down to underflow, hence the floor.
    #[inline(always)]
    fn rounding(&self, velocity: &V) -> T {
        epsilon::<T>() * real(8.0) * (velocity.length() + self.free.length()) + tiny()
    }

    /// Whether an error leaves the friction right to half its digits, which allows for a law whose
    /// own step is integrated.
    #[inline(always)]
    fn is_small(&self, velocity: &V, error: &V) -> bool {
        let effect = velocity.minus(self.free).length();
        error.length() <= self.rounding(velocity) + epsilon::<T>().sqrt() * effect
    }

    #[inline(never)]
    fn solve_in_space(
        &self,
        residual: &dyn Fn(&V) -> V,
        jacobian: Jacobian<'_, T, V>,
        guess: V,
    ) -> Option<V> {
        // Anisotropic friction is not monotone, and a falling curve has several balances. Either can
        // lead a search astray, so after the nearest balance, those at rest and in free flight are
        // sought.
        let starts = [guess, self.free.zeros_like(), self.free.clone()];
        let found = starts.into_iter().find_map(|start| {
            self.solve_by_newton(residual, jacobian, start.clone()).or_else(|| {
                let (mut velocity, mut trials_left) = (start, MAX_NESTED_TRIALS);
                self.solve_nested(residual, &mut velocity, self.free.dim(), &mut trials_left);
                if self.is_solution(residual, &velocity) {
                    Some(velocity)
                } else {
                    self.solve_by_newton(residual, jacobian, velocity)
                }
            })
        });
        let mut velocity = found.or_else(|| self.solve_from_rest(residual, jacobian))?;
        // The rounding along a stiff direction can hide an error along a soft one.
        for _ in 0..MAX_NEWTON_STEPS {
            let error = residual(&velocity);
            if self.is_small(&velocity, &error) {
                break;
            }
            let error = self.beyond_last_bits(residual, &velocity, error);
            if !error.all_finite() || self.is_small(&velocity, &error) {
                break;
            }
            velocity = self.searched(residual, &velocity, &error, &error.scaled(-T::one()));
        }
        Some(velocity)
    }

    /// Newton's steps from rest, each halved until the residual shrinks. That needs no monotone
    /// force, so it finds a balance within the transition of a strongly anisotropic law.
    fn solve_from_rest(
        &self,
        residual: &dyn Fn(&V) -> V,
        jacobian: Jacobian<'_, T, V>,
    ) -> Option<V> {
        let mut velocity = self.free.zeros_like();
        let mut error = residual(&velocity);
        let mut step = self.full_step(residual, jacobian, &velocity, &error);
        for _ in 0..MAX_DAMPED_TRIALS {
            let next = velocity.added(&step);
            if next == velocity || !next.all_finite() {
                break;
            }
            let left = residual(&next);
            if left.length() < error.length() {
                (velocity, error) = (next, left);
                step = self.full_step(residual, jacobian, &velocity, &error);
            } else {
                step = step.scaled(real(0.5));
            }
        }
        self.is_solution(residual, &velocity).then_some(velocity)
    }

    fn solve_by_newton(
        &self,
        residual: &dyn Fn(&V) -> V,
        jacobian: Jacobian<'_, T, V>,
        mut velocity: V,
    ) -> Option<V> {
        let mut error = residual(&velocity);
        for _ in 0..MAX_NEWTON_STEPS {
            if error.length() <= self.rounding(&velocity) {
                return Some(velocity);
            }
            let step = self.newton_step(residual, jacobian, &velocity, &error);
            if !step.all_finite() {
                break;
            }
            velocity = self.searched(residual, &velocity, &error, &step);
            let before = core::mem::replace(&mut error, residual(&velocity)).length();
            if error.length() > before * real(0.5) && self.is_small(&velocity, &error) {
                break;
            }
        }
        self.is_solution(residual, &velocity).then_some(velocity)
    }

    /// The first velocity along `step` at which the residual has no part in that direction.
    fn searched(&self, residual: &dyn Fn(&V) -> V, velocity: &V, error: &V, step: &V) -> V {
        let heading = step.heading();
        let start = error.inner(&heading);
        let along = |distance: T| {
            let value = residual(&velocity.add_scaled(distance, &heading)).inner(&heading);
            if value.abs() <= start.abs() * real(LINE_TOLERANCE) { T::zero() } else { value }
        };
        let nearest_rest = -velocity.inner(&heading);
        let miss = velocity.add_scaled(nearest_rest, &heading).length();
        let line =
            Line { nearest_rest, miss, slope: start.abs() / step.length(), ..self.on_an_axis() };
        velocity.add_scaled(line.first_root(along, T::zero()).unwrap_or_else(T::zero), &heading)
    }

    /// Newton's step, or steepest descent where friction weakens so fast that Newton's leads uphill.
    fn newton_step(
        &self,
        residual: &dyn Fn(&V) -> V,
        jacobian: Jacobian<'_, T, V>,
        velocity: &V,
        error: &V,
    ) -> V {
        let newton = self.full_step(residual, jacobian, velocity, error);
        let descent = error.scaled(-T::one());
        let is_downhill = newton.heading().inner(&descent.heading()) > T::zero();
        if is_downhill || error.all_zero() { newton } else { descent }
    }

    /// The step that would cancel the error if the residual were linear.
    fn full_step(
        &self,
        residual: &dyn Fn(&V) -> V,
        jacobian: Jacobian<'_, T, V>,
        velocity: &V,
        error: &V,
    ) -> V {
        let slopes = jacobian.map(|of| of(velocity).multiplied(-self.gain).shifted(T::one()));
        let slopes = slopes.unwrap_or_else(|| {
            // At rest, the force bends within a small part of the change that the step would make.
            let at_rest = || (self.free.length() + error.length()) * real(1e-3) + tiny();
            let scale = if velocity.all_zero() { at_rest() } else { velocity.length() };
            difference::square_jacobian(residual, velocity, |_| scale)
        });
        error.scaled(-T::one()).transformed(&slopes.inverted())
    }

    /// Balances the first `axes` axes, and returns the residual. For each velocity that it tries on
    /// the last of them, it balances the others. That is slow, but needs only a continuous force.
    fn solve_nested(
        &self,
        residual: &dyn Fn(&V) -> V,
        velocity: &mut V,
        axes: usize,
        trials_left: &mut usize,
    ) -> V {
        let Some(axis) = axes.checked_sub(1) else {
            *trials_left = trials_left.saturating_sub(1);
            // A residual of zero ends every search at once.
            return if *trials_left == 0 { velocity.zeros_like() } else { residual(velocity) };
        };
        let (start, mut error) = (velocity.at(axis), velocity.zeros_like());
        let mut along = |part: T| {
            velocity.components_mut()[axis] = part;
            error = self.solve_nested(residual, velocity, axis, trials_left);
            self.beyond_rounding(velocity, &error, axis)
        };
        let part = self.on_an_axis().first_root(&mut along, start);
        along(part.unwrap_or(start));
        error
    }

    /// Whether the residual is small, or no more than a change in the velocity's last bits makes.
    fn is_solution(&self, residual: &dyn Fn(&V) -> V, velocity: &V) -> bool {
        let error = residual(velocity);
        let change = |axis: usize| self.last_bits(residual, velocity, &error, axis).length();
        self.is_small(velocity, &error) || error.length() <= peak_by(velocity.dim(), change)
    }

    /// The part of an error that no change in the velocity's last bits would explain.
    fn beyond_last_bits(&self, residual: &dyn Fn(&V) -> V, velocity: &V, mut error: V) -> V {
        let axes = velocity.dim();
        let mut changes = V::Matrix::zeroed(axes);
        for axis in 0..axes {
            changes.set_column(axis, self.last_bits(residual, velocity, &error, axis).components());
        }
        // Gram and Schmidt's method, from the stiffest direction down.
        for _ in 0..axes {
            let column = |axis: usize| V::from_axes(axes, |row| changes.entry(row, axis));
            let stiffest = (1..axes).map(column).fold(column(0), longer);
            let (heading, reach) = (stiffest.heading(), stiffest.length());
            error = error.add_scaled(-clamp(error.inner(&heading), -reach, reach), &heading);
            let along = heading.transformed_back(&changes);
            changes = V::Matrix::tabulated(axes, |i, j| {
                changes.entry(i, j) - heading.at(i) * along.at(j)
            });
        }
        error
    }

    /// Twice the most that the last bits of one axis change the residual, which is now `error`.
    fn last_bits(&self, residual: &dyn Fn(&V) -> V, velocity: &V, error: &V, axis: usize) -> V {
        let size = velocity.at(axis).abs() + epsilon::<T>() * self.free.length();
        let [up, down] = [8.0, -8.0].map(|bits| {
            let mut nudged = velocity.clone();
            nudged.components_mut()[axis] += epsilon::<T>() * real(bits) * size;
            residual(&nudged).minus(error)
        });
        longer(up, down).scaled(real(2.0))
    }
}

fn longer<T: Real, V: Coords<T>>(first: V, second: V) -> V {
    if second.length() > first.length() { second } else { first }
}
