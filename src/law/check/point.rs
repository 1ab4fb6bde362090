//! The comparisons that all three kinds of law share, and what they report.

use alloc::vec::Vec;

use crate::law::{ContactStep, Impulse};
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon, is_nan, real, tiny, to_f64};

/// A force counts as drag if doubling the speed multiplies it by at least this. Dry friction gives
/// 1, and drag that grows with the square root of the speed gives 1.41.
const LEAST_RISE_OF_DRAG: f64 = 1.1;

/// How a law breaks its trait's contract, as [`Check`](super::Check) found it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "`{method}` must {rule}, but at the velocity {velocity:?} under the load {load:?} the check \
     found {found:?} and expected {expected:?}"
)]
#[non_exhaustive]
pub struct Violation {
    /// The method to look at.
    pub method: &'static str,
    /// What it must do.
    pub rule: &'static str,
    /// The velocity at which it did not.
    pub velocity: Vec<f64>,
    /// The load there.
    pub load: f64,
    /// What the law gave. A matrix is given column by column.
    pub found: Vec<f64>,
    /// What the rule asks for, or the nearest that it allows.
    pub expected: Vec<f64>,
}

pub(super) type Outcome = Result<(), Violation>;

/// A method's name, and a rule that completes "must …".
pub(super) type Demand = (&'static str, &'static str);

/// One velocity and load at which a law is tried.
#[derive(Clone)]
pub(super) struct Point<T, V> {
    pub(super) velocity: V,
    pub(super) load: T,
    /// Whether dry friction must vanish with the load.
    pub(super) lifts_off: bool,
    /// The highest speed of the whole check.
    pub(super) fastest: T,
}

pub(super) fn peak<T: Real>(values: &[T]) -> T {
    peak_by(values.len(), |index| values[index])
}

impl<T: Real, V: Coords<T>> Point<T, V> {
    pub(super) fn under(&self, load: T) -> Self {
        Self { load, ..self.clone() }
    }

    pub(super) fn at_rest(&self) -> Self {
        Self { velocity: self.velocity.zeros_like(), ..self.clone() }
    }

    /// The velocity of this heading at the check's highest speed.
    pub(super) fn at_top_speed(&self) -> V {
        self.velocity.heading().scaled(self.fastest)
    }

    /// `force` must do no work on the body.
    pub(super) fn opposes(&self, demand: Demand, force: &V) -> Outcome {
        let holds = force.inner(&self.velocity) <= T::zero();
        self.require(holds, demand, force.components(), force.scaled(-T::one()).components())
    }

    pub(super) fn require(
        &self,
        holds: bool,
        demand: Demand,
        found: &[T],
        expected: &[T],
    ) -> Outcome {
        if holds {
            return Ok(());
        }
        let plain = |values: &[T]| values.iter().map(|&value| to_f64(value)).collect();
        Err(Violation {
            method: demand.0,
            rule: demand.1,
            velocity: plain(self.velocity.components()),
            load: to_f64(self.load),
            found: plain(found),
            expected: plain(expected),
        })
    }

    /// Each entry must be within `allowed(index)` of the one expected.
    pub(super) fn close(
        &self,
        demand: Demand,
        found: &[T],
        expected: &[T],
        allowed: &dyn Fn(usize) -> T,
    ) -> Outcome {
        let is_close = |index: usize| (found[index] - expected[index]).abs() <= allowed(index);
        let holds = found.len() == expected.len() && (0..found.len()).all(is_close);
        self.require(holds, demand, found, expected)
    }

    /// `found` must match `expected` to a relative `√ε`, which is half their digits.
    pub(super) fn same(&self, demand: Demand, found: &[T], expected: &[T]) -> Outcome {
        let allowed = peak(expected) * epsilon::<T>().sqrt() + tiny();
        self.close(demand, found, expected, &|_| allowed)
    }

    /// Each value must be finite, and at least `least` where that is given.
    pub(super) fn valid(&self, demand: Demand, found: &[T], least: Option<T>) -> Outcome {
        let mended = |&value: &T| {
            let value = if value.is_finite() { value } else { T::zero() };
            least.map_or(value, |least| value.max(least))
        };
        let expected: Vec<T> = found.iter().map(mended).collect();
        self.require(found == expected, demand, found, &expected)
    }

    /// `add` must add `count` numbers to its output. Gives those numbers.
    pub(super) fn added(
        &self,
        method: &'static str,
        count: usize,
        add: &dyn Fn(&mut [T]),
    ) -> Result<Vec<T>, Violation> {
        let mut once = alloc::vec![T::zero(); count];
        add(&mut once);
        self.valid((method, "give finite numbers"), &once, None)?;
        let (mut twice, doubled): (_, Vec<T>) =
            (once.clone(), once.iter().map(|&x| x + x).collect());
        add(&mut twice);
        self.same((method, "add to `out`, and not overwrite it"), &twice, &doubled)?;
        Ok(once)
    }

    /// `given` must hold the slopes of `function` at `at`, column by column. `scales` has the
    /// change of each argument over which the function may bend. `largest` is the function's size
    /// at top speed: near rest a formula such as `ln cosh v` is a small difference of terms that
    /// large.
    pub(super) fn slopes(
        &self,
        demand: Demand,
        given: &[T],
        function: &dyn Fn(&[T]) -> Vec<T>,
        at: &[T],
        (scales, largest): (&[T], T),
    ) -> Outcome {
        let (middle, share) = (function(at), epsilon::<T>().cbrt());
        let column = |index: usize| &given[index * middle.len()..][..middle.len()];
        // The terms that went into the function set its rounding, even where they cancel.
        let terms = (0..at.len())
            .fold(peak(&middle).max(largest), |sum, j| sum + peak(column(j)) * at[j].abs());
        let (mut expected, mut allowed) = (Vec::new(), Vec::new());
        for (index, &scale) in scales.iter().enumerate() {
            let [ahead, behind] = [share, -share].map(|share| {
                let mut moved = at.to_vec();
                moved[index] += share * scale;
                let slope = |(&new, &old): (&T, &T)| (new - old) / (moved[index] - at[index]);
                function(&moved).iter().zip(&middle).map(slope).collect::<Vec<T>>()
            });
            let rounding = terms * epsilon() * real(16.0) / (share * scale);
            let slack = rounding + peak(&ahead).max(peak(&behind)) * share * real(10.0) + tiny();
            // At a kink, any slope between those of its two sides is right.
            for (ahead, behind) in ahead.into_iter().zip(behind) {
                expected.push((ahead + behind) * real(0.5));
                allowed.push((ahead - behind).abs() * real(0.5) + slack);
            }
        }
        self.close(demand, given, &expected, &|index| allowed[index])
    }

    /// A step of a unit mass from this velocity, of which `force` would take away a third.
    pub(super) fn braking_step(&self, force: &V) -> ContactStep<T, V> {
        let force = if force.all_zero() { self.load } else { force.length() };
        ContactStep {
            previous_velocity: self.velocity.clone(),
            free_velocity: self.velocity.clone(),
            inverse_mass: V::Matrix::uniform(self.velocity.dim(), T::one()),
            load: self.load,
            dt: self.velocity.length() / (force * real(3.0)),
        }
    }

    /// If the default method solves the step, an override must give the same result.
    pub(super) fn same_step(
        &self,
        demand: Demand,
        found: crate::error::Result<Impulse<V>>,
        expected: crate::error::Result<Impulse<V>>,
    ) -> Outcome {
        let Ok(expected) = expected else { return Ok(()) };
        let numbers = |hit: &Impulse<V>| {
            let stuck = if hit.stuck { T::one() } else { T::zero() };
            [hit.impulse.components(), hit.velocity.components(), &[stuck]].concat()
        };
        let (found, expected) = (found.as_ref().map_or(Vec::new(), numbers), numbers(&expected));
        let size = self.velocity.length().max(peak(&expected[..expected.len() - 1]));
        self.close(demand, &found, &expected, &|_| {
            (size * epsilon::<T>().sqrt() * real(16.0)).min(real(0.5))
        })
    }

    /// `result` must be the same under a negative load as under none.
    pub(super) fn ignores_pull(&self, method: &'static str, result: &dyn Fn(T) -> V) -> Outcome {
        let (unloaded, pulled) = (result(T::zero()), result(-self.load));
        self.under(T::zero()).valid(
            (method, "stay finite under no load"),
            unloaded.components(),
            None,
        )?;
        let demand = (method, NO_PULL);
        self.under(-self.load).same(demand, pulled.components(), unloaded.components())
    }

    /// `force`, which is a law's under no load, must be drag alone.
    pub(super) fn is_only_drag(&self, method: &'static str, force: &dyn Fn(V) -> V) -> Outcome {
        let (slow, fast) = (force(self.velocity.clone()), force(self.velocity.scaled(real(2.0))));
        let rises = fast.length() >= slow.length() * real(LEAST_RISE_OF_DRAG);
        let holds = !self.lifts_off || (rises && !is_nan(slow.length()));
        let zeros = slow.zeros_like();
        self.under(T::zero()).require(
            holds,
            (method, NO_FRICTION),
            slow.components(),
            zeros.components(),
        )
    }
}

pub(super) const NO_FRICTION: &str =
    "give no dry friction under no load (or else use `Check::with_preload`)";

pub(super) const NO_PULL: &str = "treat a load below zero as no load";
