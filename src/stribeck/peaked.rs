//! Other tools' curves, which rise from zero to a peak and then fall to the kinetic level.
//!
//! Each is `kinetic·rise(r) + (breakaway − kinetic)·peak(r)`, with `r` the speed over that of the
//! peak. They differ only in those two shapes.

use core::f64::consts::{E, SQRT_2};

use super::isotropic::{SpeedCurve, isotropic_law};
use crate::error::Result;
use crate::friction::{StaticKinetic, Transition};
use crate::numerics::check::Rule;
use crate::numerics::scalar::{Real, clamp, decay, product, real, tanh};

/// Declares a curve's type. It needs `shapes`, which gives `(rise(r), peak(r))`, and
/// `shape_slopes`, which gives their derivatives.
macro_rules! peaked_curve {
    ($(#[$doc:meta])* $curve:ident, $(#[$alias:meta])* $velocity:ident = $label:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $curve<T> {
            levels: StaticKinetic<T>,
            $velocity: T,
        }

        impl<T: Real> $curve<T> {
            /// A curve that peaks at about `breakaway`, at about the given velocity.
            ///
            /// # Errors
            /// As [`StaticKinetic::new`], or the velocity is not positive and finite.
            pub fn new(breakaway: T, kinetic: T, $velocity: T) -> Result<Self> {
                let levels = StaticKinetic::new(breakaway, kinetic)?;
                Ok(Self { levels, $velocity: Rule::Positive.check($label, $velocity)? })
            }

            /// The peak level.
            pub fn breakaway(&self) -> T {
                *self.levels.breakaway()
            }

            /// The level at high speed.
            pub fn kinetic(&self) -> T {
                *self.levels.kinetic()
            }

            /// The speed of the peak.
            $(#[$alias])*
            pub fn $velocity(&self) -> T {
                self.$velocity
            }

            #[inline]
            fn weighted(&self, (rise, peak): (T, T)) -> T {
                self.kinetic() * rise + (self.breakaway() - self.kinetic()) * peak
            }
        }

        impl<T: Real> SpeedCurve<T> for $curve<T> {
            #[inline]
            fn level(&self, speed: T) -> T {
                self.weighted(Self::shapes(speed / self.$velocity))
            }

            fn slope(&self, speed: T) -> T {
                self.weighted(Self::shape_slopes(speed / self.$velocity)) / self.$velocity
            }
        }

        isotropic_law!($curve<T>);
    };
}

peaked_curve! {
    /// The curve of Simscape's Translational and Rotational Friction blocks, in any dimension.
    ///
    /// ```text
    /// F = √(2e)·(F_brk − F_c)·exp(−(v/v_St)²)·v/v_St + F_c·tanh(v/v_Coul)
    /// v_St = √2·v_brk      v_Coul = v_brk/10
    /// ```
    ///
    /// | Parameter | Symbol | Unit | Range |
    /// |---|---|---|---|
    /// | `breakaway` | F_brk | force | ≥ `kinetic` |
    /// | `kinetic` | F_c | force | ≥ 0 |
    /// | `breakaway_velocity` | v_brk | velocity | > 0 |
    ///
    /// The block's viscous coefficient goes into [`Viscous`](crate::Viscous):
    ///
    /// ```
    /// use friction_models::prelude::*;
    /// use friction_models::Simscape;
    ///
    /// let block = Simscape::new(25.0_f64, 20.0, 0.1)?.plus(Viscous::new(100.0)?);
    /// assert!((block.force(0.1) + 25.0 + 10.0).abs() < 1e-6);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// The curve is zero at rest, so it creeps and is not a [`DryLaw`](crate::DryLaw).
    Simscape, breakaway_velocity = "breakaway velocity"
}

impl<T: Real> Simscape<T> {
    /// `√e·exp(−r²/2)`.
    fn bell(r: T) -> T {
        real::<T>(E).sqrt() * decay((r / real(SQRT_2)).powi(2))
    }

    fn shapes(r: T) -> (T, T) {
        (tanh(r * real(10.0)), product(r, Self::bell(r)))
    }

    fn shape_slopes(r: T) -> (T, T) {
        let rise = Transition::Tanh.slope(r * real(10.0)) * real(10.0);
        (rise, product(T::one() - r * r, Self::bell(r)))
    }
}

peaked_curve! {
    /// The piecewise quintic curve of Drake's continuous-time point contact, in any dimension.
    ///
    /// Drake's default discrete solvers ignore the static coefficient, and its hydroelastic contact
    /// has another curve. The coefficients here are those of the pair of surfaces, which Drake
    /// combines as `2·μ1·μ2/(μ1 + μ2)`.
    ///
    /// With `x = |v|/v_t` and `S(x) = 10x³ − 15x⁴ + 6x⁵`, the level is `μ_s·S(x)` below 1,
    /// `μ_s − (μ_s − μ_k)·S((x − 1)/2)` up to 3, and then `μ_k`.
    ///
    /// | Parameter | Drake's name | Unit | Range |
    /// |---|---|---|---|
    /// | `breakaway` | static friction, μ_s | coefficient | ≥ `kinetic` |
    /// | `kinetic` | dynamic friction, μ_k | coefficient | ≥ 0 |
    /// | `transition_velocity` | stiction tolerance, v_t | velocity | > 0 |
    ///
    /// ```
    /// use friction_models::prelude::*;
    /// use friction_models::Drake;
    ///
    /// let floor = Drake::new(0.75, 0.5, 1e-3)?;
    /// assert_eq!(floor.force_under([1e-3, 0.0], 10.0), [-7.5, 0.0]);
    /// assert_eq!(floor.force_under([0.0, 1.0], 10.0), [0.0, -5.0]);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// The curve is zero at rest, so it creeps and is not a [`DryLaw`](crate::DryLaw).
    Drake, #[doc(alias = "stiction_tolerance")] transition_velocity = "transition velocity"
}

impl<T: Real> Drake<T> {
    /// How far the rise to the peak and the fall from it have come, each from 0 to 1.
    fn stages(r: T) -> [T; 2] {
        [r, (r - T::one()) * real(0.5)].map(|x| clamp(x, T::zero(), T::one()))
    }

    fn shapes(r: T) -> (T, T) {
        let quintic = |x: T| x * x * x * (real::<T>(10.0) + x * (x * real(6.0) - real(15.0)));
        let [rise, fall] = Self::stages(r).map(quintic);
        (rise, rise - fall)
    }

    fn shape_slopes(r: T) -> (T, T) {
        let [rise, fall] = Self::stages(r).map(|x| (x * (T::one() - x)).powi(2) * real(30.0));
        (rise, rise - fall * real(0.5))
    }
}

peaked_curve! {
    /// Brown and McPhee's smooth curve for multibody dynamics, in any dimension.
    ///
    /// ```text
    /// μ = μ_k·tanh(4r) + (μ_s − μ_k)·r / (r²/4 + 3/4)²        r = |v|/v_t
    /// ```
    ///
    /// | Parameter | Symbol | Unit | Range |
    /// |---|---|---|---|
    /// | `breakaway` | μ_s | coefficient | ≥ `kinetic` |
    /// | `kinetic` | μ_k | coefficient | ≥ 0 |
    /// | `transition_velocity` | v_t | velocity | > 0 |
    ///
    /// ```
    /// use friction_models::prelude::*;
    /// use friction_models::BrownMcPhee;
    ///
    /// let floor = BrownMcPhee::new(0.5_f64, 0.3, 1e-3)?;
    /// assert!((floor.force(1e-3) + 0.5).abs() < 1e-3);
    /// assert!((floor.force(1.0) + 0.3).abs() < 1e-8);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// The curve is zero at rest, so it creeps and is not a [`DryLaw`](crate::DryLaw).
    BrownMcPhee, transition_velocity = "transition velocity"
}

impl<T: Real> BrownMcPhee<T> {
    /// `1 / (r²/4 + 3/4)`.
    fn falloff(r: T) -> T {
        real::<T>(4.0) / (r * r + real(3.0))
    }

    fn shapes(r: T) -> (T, T) {
        (tanh(r * real(4.0)), product(r, Self::falloff(r).powi(2)))
    }

    fn shape_slopes(r: T) -> (T, T) {
        let rise = Transition::Tanh.slope(r * real(4.0)) * real(4.0);
        (rise, product((T::one() - r * r) * real(0.75), Self::falloff(r).powi(3)))
    }
}
