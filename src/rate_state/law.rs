//! Rate-and-state friction.

use super::Evolution;
use crate::error::Result;
use crate::numerics::check::{self, Rule, assert_length};
use crate::numerics::coords::{Coords, VectorOps, sum_by};
use crate::numerics::scalar::{
    Real, creep_speed, epsilon, in_safe_range, product, real, sign, tanh,
};

/// From this `x` on, `asinh(exp(x)/2)` equals `x` to rounding.
const ASINH_IS_LINEAR: f64 = 20.0;

/// The limit on Newton iterations. A handful suffice, so it only guards against a hang.
const MAX_ITERATIONS: usize = 50;

/// The parameters of [`RateState`]. `S` is a scalar for one state variable, or a vector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RateStateParameters<T, S = T> {
    /// μ0: the coefficient in steady sliding at the reference velocity.
    #[doc(alias = "mu0")]
    pub reference_friction: T,
    /// V0, positive.
    #[doc(alias = "V0")]
    pub reference_velocity: T,
    /// a, positive: the immediate rise of μ per e-fold of velocity.
    #[doc(alias = "a")]
    pub direct_effect: T,
    /// b, of either sign: the later fall of μ per e-fold of velocity.
    #[doc(alias = "b")]
    pub evolution_effect: S,
    /// D, positive: the slip over which the state renews itself.
    #[doc(alias("dc", "Dc"))]
    pub slip_distance: S,
}

/// The friction of rock, ice and paper, which strengthens with the logarithm of the contacts' age.
/// One-dimensional.
///
/// ```text
/// μ = μ0 + a·ln(V/V0) + Σ b_i·ln(V0·θ_i/D_i)        f = −N·μ
/// ```
///
/// [`RateStateParameters`] gives the ranges, and [`Evolution`] the laws for the ages `θ_i`.
///
/// ```
/// use friction_models::prelude::*;
///
/// let granite = RateState::new(RateStateParameters {
///     reference_friction: 0.6_f64,
///     reference_velocity: 1.0,
///     direct_effect: 0.01,
///     evolution_effect: 0.015,
///     slip_distance: 10.0,
/// })?;
/// let mut state = granite.rest_state();
/// let at_once = -granite.step(&mut state, 10.0, 0.0);
/// let in_the_end = -granite.step(&mut state, 10.0, 100.0);
/// assert!((at_once - (0.6 + 0.01 * 10_f64.ln())).abs() < 1e-15);
/// assert!((in_the_end - (0.6 - 0.005 * 10_f64.ln())).abs() < 1e-15);
/// assert!((granite.critical_stiffness() - 0.005 / 10.0).abs() < 1e-15);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Numerics and limits
///
/// The state is `ln(V0·θ/D)`, so that no step can make an age negative; [`ages`](Self::ages)
/// converts it. Perrin-Rice-Zheng uses `2D` in place of `D`. Nagata's state adds `(c/b)·(μ − μ0)`,
/// so that it stays continuous when the velocity jumps. `step` is exact, except in two cases of
/// Nagata's law. The regularised form uses quadrature, to 1e-11. Several state variables are
/// integrated, to 1e-9, which is far slower. That can give NaN if one of them has a negative `b`
/// and the velocity falls so far at once that its age shrinks by more than about 1e50.
///
/// The law has no state of rest: `rest_state` is steady sliding at V0. The force is infinite at
/// `V = 0` and NaN below, unless you choose [`with_regularization`](Self::with_regularization).
///
/// The model is due to Dieterich (1979) and Ruina (1983).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RateState<T, S = T> {
    pub(super) parameters: RateStateParameters<T, S>,
    pub(super) evolution: Evolution<T>,
    pub(super) regularized: bool,
}

impl<T: Real, S: Coords<T>> RateState<T, S> {
    /// The law with aging evolution.
    ///
    /// # Errors
    /// A parameter is out of range, there is no state variable, or the lengths differ.
    pub fn new(parameters: RateStateParameters<T, S>) -> Result<Self> {
        Rule::NonNegative.check("reference friction", parameters.reference_friction)?;
        Rule::Positive.check("reference velocity", parameters.reference_velocity)?;
        Rule::Positive.check("direct effect", parameters.direct_effect)?;
        Rule::Finite.check_each("evolution effect", parameters.evolution_effect.components())?;
        check::length(
            "slip distance",
            parameters.evolution_effect.dim(),
            parameters.slip_distance.dim(),
        )?;
        Rule::Positive.check_each("slip distance", parameters.slip_distance.components())?;
        Ok(Self { parameters, evolution: Evolution::Aging, regularized: false })
    }

    /// Sets the law by which all state variables evolve.
    ///
    /// # Errors
    /// For Nagata's law: its constant is negative or not finite, or an evolution effect is zero.
    pub fn with_evolution(self, evolution: Evolution<T>) -> Result<Self> {
        if let Evolution::Nagata { stress_weakening } = evolution {
            Rule::NonNegative.check("stress weakening", stress_weakening)?;
            let effects = self.parameters.evolution_effect.components();
            check::require_each(
                "evolution effect",
                effects,
                "nonzero for Nagata's law",
                |_, b| (stress_weakening / b).is_finite(),
            )?;
        }
        Ok(Self { evolution, ..self })
    }

    /// Switches to the form that is odd in the velocity, and so allows rest and reversals:
    ///
    /// ```text
    /// μ = a·asinh(V/(2·V0) · exp((μ0 + Σ b_i·ln(V0·θ_i/D_i)) / a))
    /// ```
    ///
    /// It equals the plain form to rounding while `μ > 18·a`, and is evaluated in logarithms, so
    /// the exponential cannot overflow. Below `V0·ε²`, which is 5e-32·V0 in `f64`, it is a straight
    /// line to zero, because the true speed and slope there may not fit the scalar.
    #[must_use]
    pub fn with_regularization(self) -> Self {
        Self { regularized: true, ..self }
    }

    /// The parameters.
    pub fn parameters(&self) -> &RateStateParameters<T, S> {
        &self.parameters
    }

    /// The law by which the state evolves.
    pub fn evolution(&self) -> Evolution<T> {
        self.evolution
    }

    /// Whether the law has the form that allows rest and reversals.
    pub fn is_regularized(&self) -> bool {
        self.regularized
    }

    /// The coefficient μ, with the sign of the velocity.
    ///
    /// # Panics
    /// A dynamic state has the wrong length.
    pub fn friction(&self, state: &S, velocity: T) -> T {
        self.friction_from(self.state_effect(state.components()), velocity, self.stress_coupling())
    }

    /// The velocity at which the coefficient is `friction`: the inverse of
    /// [`friction`](Self::friction), as a massless slider needs it.
    ///
    /// # Panics
    /// A dynamic state has the wrong length.
    pub fn velocity(&self, state: &S, friction: T) -> T {
        self.velocity_from(state.components(), friction)
    }

    /// The ages `θ_i` of the contacts. Only for Nagata's law do they depend on the velocity.
    ///
    /// # Panics
    /// A dynamic state has the wrong length.
    #[doc(alias = "theta")]
    pub fn ages(&self, state: &S, velocity: T) -> S {
        let friction = self.friction(state, velocity);
        S::from_axes(state.dim(), |i| {
            let distance = self.parameters.slip_distance.at(i) * self.evolution.age_factor();
            ((state.at(i) - self.stress_shift(i, friction)) + distance.ln()
                - self.parameters.reference_velocity.ln())
            .exp()
        })
    }

    pub(super) fn count(&self) -> usize {
        self.parameters.slip_distance.dim()
    }

    /// `Σ b_i·state_i`.
    pub(super) fn state_effect(&self, state: &[T]) -> T {
        assert_length("state", self.count(), state.len());
        sum_by(state.len(), |i| self.parameters.evolution_effect.at(i) * state[i])
    }

    /// `c` times the number of state variables: the gain with which Nagata's term feeds μ back on
    /// itself. Zero for the other laws.
    pub(super) fn stress_coupling(&self) -> T {
        self.evolution.stress_weakening().map_or(T::zero(), |c| c * real(self.count() as f64))
    }

    /// `μ − μ0`, or `|μ| − μ0` in the regularised form.
    fn excess(&self, friction: T) -> T {
        (if self.regularized { friction.abs() } else { friction })
            - self.parameters.reference_friction
    }

    /// `(c/b)·(μ − μ0)`, which Nagata's state adds to the log of the age. Zero for other laws.
    pub(super) fn stress_shift(&self, index: usize, friction: T) -> T {
        self.evolution.stress_weakening().map_or(T::zero(), |c| {
            product(c / self.parameters.evolution_effect.at(index), self.excess(friction))
        })
    }

    /// `ln(|V|/V0)`, or NaN where the plain form meets a negative velocity.
    pub(super) fn log_speed(&self, velocity: T) -> T {
        let speed = if self.regularized { velocity.abs() } else { velocity };
        let ratio = speed / self.parameters.reference_velocity;
        if in_safe_range(ratio) {
            ratio.ln()
        } else {
            speed.ln() - self.parameters.reference_velocity.ln()
        }
    }

    pub(super) fn friction_from(&self, state_effect: T, velocity: T, coupling: T) -> T {
        let (mu0, a) = (self.parameters.reference_friction, self.parameters.direct_effect);
        if self.regularized && velocity.abs() < self.creep_speed() {
            return self.friction_from(state_effect, self.creep_speed(), coupling)
                * (velocity / self.creep_speed());
        }
        let plain = mu0 + (a * self.log_speed(velocity) + state_effect) / (T::one() + coupling);
        if !self.regularized {
            return plain;
        }
        if plain > a * real(ASINH_IS_LINEAR) {
            return sign(velocity) * plain;
        }
        // y = |μ|/a solves y = asinh(exp(target − coupling·y) / 2). The right side is convex and
        // falling, so Newton's method rises to the root; without coupling it takes one step.
        let target = plain / a * (T::one() + coupling);
        let mut y = T::zero();
        for _ in 0..MAX_ITERATIONS {
            let exponent = target - coupling * y;
            let image = if exponent > real(ASINH_IS_LINEAR) {
                exponent
            } else {
                (exponent.exp() * real(0.5)).asinh()
            };
            let step = (image - y) / (T::one() + coupling * tanh(image));
            y += step;
            if coupling.is_zero() || step <= epsilon::<T>() * y {
                break;
            }
        }
        sign(velocity) * a * y
    }

    /// The speed below which the regularised form is a straight line.
    pub(super) fn creep_speed(&self) -> T {
        creep_speed(self.parameters.reference_velocity)
    }

    pub(crate) fn velocity_from(&self, state: &[T], friction: T) -> T {
        let a = self.parameters.direct_effect;
        let log_speed = (self.excess(friction) * (T::one() + self.stress_coupling())
            - self.state_effect(state))
            / a;
        let forward = self.parameters.reference_velocity * log_speed.exp();
        if self.regularized {
            product(forward, sign(friction) * -(friction.abs() / a * real(-2.0)).exp_m1())
        } else {
            forward
        }
    }
}
