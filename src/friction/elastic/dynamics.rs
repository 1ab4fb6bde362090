//! The step of the spring and slider, and its rates for ODE solvers.

use super::ElasticCoulomb;
use super::cap::{Capped, Surface, capped, in_ball};
use crate::law::{StateJacobians, StatefulLaw, rate_and_force};
use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::{opposing_force, radius, with_friction};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{
    Real, epsilon, forward_time, is_float, positive_part, product, real, saturated,
};
#[cfg(feature = "std")]
use crate::simd::Kernel;

/// The relative change of the spring's force above which capping counts as a change of mode. It is
/// above the errors of an ODE solver, which would otherwise restart at every step of a slide.
const SWITCH_TOLERANCE: f64 = 1e-4;

/// On several axes, an undamped spring counts as sliding within this relative distance of its
/// limits. An ODE solver's stages fall inside the curved limit, and the rate jumps for a stage that
/// leaves this band. The solver's step therefore scales with the square root of the band: at 1e-8,
/// one slide takes tens of thousands of steps. The force can be off by a third of the band.
const CURVED_BAND: f64 = 1e-5;

impl<T: Real, V: Coords<T>> ElasticCoulomb<T, V> {
    #[inline(always)]
    fn limits(&self, load: T) -> V {
        self.kinetic().scaled(positive_part(load))
    }

    #[inline(always)]
    fn checked(&self, state: &[T], velocity: &[T]) -> (V, V) {
        assert_length("state", self.kinetic().dim(), state.len());
        assert_length("velocity", self.kinetic().dim(), velocity.len());
        (V::copied_from(state), V::copied_from(velocity))
    }

    /// The force and the spring after a step, in which the spring gains `elastic = K·dt` for each
    /// unit of velocity. `cap` gives the closest point inside the limits, or `None`, which is
    /// passed on.
    #[inline(always)]
    fn advance(
        &self,
        spring: &V,
        velocity: &V,
        elastic: T,
        cap: impl Fn(&V) -> Option<Capped<V>>,
    ) -> Option<(V, V)> {
        let whole = elastic + self.damping();
        let Capped { force, slips } = cap(&spring.add_scaled(-whole, velocity))?;
        if self.damping().is_zero() && (is_float::<T>() || whole.is_zero()) {
            return Some((force.copied(), force));
        }
        let was_beyond = cap(spring)?.slips;
        let spring = match slips {
            true => spring.add_scaled(elastic / whole, &force.minus(spring)),
            false => spring.add_scaled(-elastic, velocity),
        };
        // The new spring force lies between the old one and `force`. So it needs a cap only if the
        // old one was beyond the limits, as after a fall in the load.
        Some((force, if was_beyond { cap(&spring)?.force } else { spring }))
    }

    /// The fast step, for a positive `dt` and the same `limit` on all axes. Its only range check is
    /// that of `in_ball`. If that fails, it returns `None` and leaves the state as it was.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn step_in_ball(&self, limit: T, state: &mut V, velocity: &V, dt: T) -> Option<V> {
        let cap = |trial: &V| in_ball(limit, trial);
        let force;
        (force, *state) = self.advance(state, velocity, self.stiffness() * dt, cap)?;
        Some(force)
    }

    #[inline(never)]
    fn step_generally(&self, spring: V, velocity: V, load: T, dt: T) -> (V, V) {
        if dt.is_zero() {
            // With `dt` zero the state keeps its value. Adding `rate·dt` still gives a dual number
            // the derivative with respect to `dt`.
            let (rate, force) = rate_and_force(self, &spring, &velocity, load);
            return (force, spring.zipped(&rate, |part, rate| part + product(rate, dt)));
        }
        let (limits, elastic) = (self.limits(load), saturated(self.stiffness() * forward_time(dt)));
        // An axis without friction always slips, and the update for slip is also right while stuck,
        // so use it on every axis.
        let cap = |trial: &V| Some(Capped { slips: true, ..capped(&limits, trial, &velocity) });
        self.advance(&spring, &velocity, elastic, cap).expect("this cap never gives up")
    }

    /// The spring's rate per unit of stiffness, while the slider holds.
    fn stretching(limits: &V, velocity: &V) -> V {
        limits.zipped(velocity, |limit, v| with_friction(limit, T::zero() - v))
    }

    /// The share of the limits at which an undamped spring starts to slide. It is just below 1,
    /// because a capped spring meets its limit only to rounding, and on several axes only to within
    /// `CURVED_BAND`.
    fn full_level(axes: usize) -> T {
        T::one() - if axes == 1 { epsilon::<T>() * real(16.0) } else { real(CURVED_BAND) }
    }

    /// If an undamped spring is at its limits and being stretched further: the surface through it,
    /// and the component of `stretching` along the outward normal.
    fn yielding(limits: &V, spring: &V, stretching: &V) -> Option<(Surface<T, V>, T)> {
        let surface = Surface::through(limits, spring);
        let outward = surface.normal.inner(stretching);
        let is_full = surface.level >= Self::full_level(spring.dim());
        (is_full && outward > T::zero()).then_some((surface, outward))
    }
}

impl<T: Real, V: Coords<T>> StatefulLaw<T, V> for ElasticCoulomb<T, V> {
    type State = V;

    fn rest_state(&self) -> V {
        self.kinetic().zeros_like()
    }

    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        let ((spring, velocity), limits) = (self.checked(state, velocity), self.limits(load));
        assert_length("rate", state.len(), rate.len());
        assert_length("force", state.len(), force.len());
        let total = capped(&limits, &spring.add_scaled(-self.damping(), &velocity), &velocity);
        let mut change = Self::stretching(&limits, &velocity);
        if self.damping().is_zero() {
            // Slip removes the outward part of the rate. The factor `level` makes the spring return
            // to the limits if an ODE solver has drifted off them.
            if let Some((surface, outward)) = Self::yielding(&limits, &spring, &change) {
                let slip = surface.level * outward;
                change = change.zipped(&surface.normal, |part, n| part - product(slip, n));
            }
        } else if total.slips {
            change = limits.zipped(&total.force.minus(&spring), |limit, damper| {
                with_friction(limit, damper / self.damping())
            });
        }
        rate.copy_from_slice(change.scaled(self.stiffness()).components());
        force.copy_from_slice(total.force.components());
    }

    fn jacobians(&self, state: &[T], velocity: &[T], load: T, mut out: StateJacobians<'_, T>) {
        let ((spring, velocity), limits) = (self.checked(state, velocity), self.limits(load));
        let (axes, stiffness, damping) = (state.len(), self.stiffness(), self.damping());
        out.reset(axes, axes);
        let trial = spring.add_scaled(-damping, &velocity);
        let follows = capped(&limits, &trial, &velocity).jacobian(&limits, &trial);
        let stretching = Self::stretching(&limits, &velocity);
        let yielding = Self::yielding(&limits, &spring, &stretching);
        for (i, j) in (0..axes).flat_map(|j| (0..axes).map(move |i| (i, j))) {
            let (at, slope) = (j * axes + i, follows.entry(i, j));
            let identity = if i == j { with_friction(limits.at(i), T::one()) } else { T::zero() };
            (out.force_by_state[at], out.force_by_velocity[at]) = (slope, -damping * slope);
            (out.rate_by_state[at], out.rate_by_velocity[at]) = match &yielding {
                _ if !damping.is_zero() => {
                    ((slope - identity) / damping * stiffness, -stiffness * slope)
                }
                None => (T::zero(), -stiffness * identity),
                Some((Surface { level, normal, level_slope, curvatures }, outward)) => {
                    let along = normal.at(i) * normal.at(j);
                    let turning =
                        normal.at(i) * stretching.at(j) + *outward * (identity - along - along);
                    let by_state = product(*level_slope, *outward * along)
                        + product(product(*level, curvatures.at(j)), turning);
                    (-stiffness * by_state, -stiffness * (identity - product(*level, along)))
                }
            };
        }
    }

    fn state_scale(&self) -> V {
        self.state_scale_under(T::one())
    }

    fn state_scale_under(&self, load: T) -> V {
        // A frictionless axis holds no force, but a solver still needs a scale to divide by.
        self.limits(load)
            .mapped(|limit| if limit > T::zero() { saturated(limit) } else { T::one() })
    }

    fn steady_state(&self, velocity: V) -> V {
        self.steady_state_under(velocity, T::one())
    }

    fn steady_state_under(&self, velocity: V, load: T) -> V {
        assert_length("velocity", self.kinetic().dim(), velocity.dim());
        opposing_force(&self.limits(load).mapped(saturated), &velocity)
    }

    fn switch_modes_under(&self, state: &mut [T], velocity: &[T], load: T) -> bool {
        let (spring, velocity) = self.checked(state, velocity);
        let held = capped(&self.limits(load), &spring, &velocity).force;
        state.copy_from_slice(held.components());
        spring.minus(&held).length() > held.length() * real(SWITCH_TOLERANCE)
    }

    fn switch_trigger(&self, state: &[T], velocity: &[T], load: T) -> Option<T> {
        let ((spring, _), limits) = (self.checked(state, velocity), self.limits(load));
        // With damping the rate is continuous, so there is no event to locate.
        (self.damping().is_zero() && !limits.all_zero())
            .then(|| Surface::through(&limits, &spring).level - Self::full_level(spring.dim()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step_under(&self, state: &mut V, velocity: V, load: T, dt: T) -> V {
        assert_length("state", self.kinetic().dim(), state.dim());
        assert_length("velocity", self.kinetic().dim(), velocity.dim());
        if dt > T::zero()
            && let Some(coefficient) = radius(self.kinetic())
            && let Some(force) = self.step_in_ball(coefficient * load, state, &velocity, dt)
        {
            return force;
        }
        let (force, spring) = self.step_generally(state.copied(), velocity.copied(), load, dt);
        *state = spring.copied();
        force.copied()
    }

    #[cfg(feature = "std")]
    fn step_kernel(&self, dt: T) -> Option<Kernel<T>> {
        Kernel::elastic(self.kinetic(), self.stiffness(), self.damping(), dt)
    }
}
