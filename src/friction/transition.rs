//! The shapes with which a dry force rises from zero.

use crate::numerics::scalar::{Real, clamp, decay, real, tanh};
#[cfg(feature = "std")]
use crate::simd::Rise;

/// How a dry force rises from zero at rest to its full level, as a function of
/// `r = |v / transition velocity|`.
///
/// Every transition lets a loaded body creep, at a speed in proportion to the transition velocity.
/// A [`DryLaw`](crate::DryLaw) uses no transition, and does not creep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Transition {
    /// `min(r, 1)`: the fastest, with a kink at `r = 1`.
    #[default]
    Linear,
    /// `(15r − 10r³ + 3r⁵) / 8`: twice continuously differentiable, and exactly 1 from `r = 1`.
    Polynomial,
    /// `tanh(r)`: smooth everywhere, but 0.76 at `r = 1` and never quite 1.
    Tanh,
}

impl Transition {
    /// The share of the full level; odd in `ratio`.
    #[inline(always)]
    pub(crate) fn share<T: Real>(self, ratio: T) -> T {
        let r = clamp(ratio, -T::one(), T::one());
        match self {
            Self::Linear => r,
            Self::Polynomial => {
                r * (real::<T>(1.875) + r * r * (real::<T>(0.375) * r * r - real(1.25)))
            }
            Self::Tanh => tanh(ratio),
        }
    }

    /// The derivative of [`share`](Self::share), for `ratio ≥ 0`.
    #[inline]
    pub(crate) fn slope<T: Real>(self, ratio: T) -> T {
        match self {
            Self::Tanh => T::one() - tanh(ratio).powi(2),
            _ if ratio > T::one() => T::zero(),
            Self::Linear => T::one(),
            Self::Polynomial => real::<T>(1.875) * (T::one() - ratio * ratio).powi(2),
        }
    }

    /// The integral of [`share`](Self::share) from zero, divided by `ratio²`, for `0 ≤ ratio ≤ 1`.
    pub(crate) fn integral_by_square<T: Real>(self, ratio: T) -> T {
        let (square, half) = (ratio * ratio, real::<T>(0.5));
        match self {
            Self::Linear => half,
            Self::Polynomial => (real::<T>(15.0) + square * (square - real(5.0))) / real(16.0),
            // The quotient is 0/0 at zero. Below 1e-4, two series terms are exact to rounding.
            Self::Tanh if ratio < real(1e-4) => half - square / real(12.0),
            Self::Tanh => ((ratio * half).sinh().powi(2) / half).ln_1p() / square,
        }
    }

    /// `ratio` minus the integral of the share from zero to `ratio`, for `ratio ≥ 1`.
    pub(crate) fn integral_shortfall<T: Real>(self, ratio: T) -> T {
        match self {
            Self::Tanh => T::ln_2() - decay(ratio + ratio).ln_1p(),
            _ => T::one() - self.integral_by_square(T::one()),
        }
    }

    #[cfg(feature = "std")]
    pub(crate) fn rise(self) -> Rise {
        match self {
            Self::Linear => Rise::Linear,
            Self::Polynomial => Rise::Polynomial,
            Self::Tanh => Rise::Tanh,
        }
    }
}
