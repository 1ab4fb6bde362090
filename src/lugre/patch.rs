//! How rolling renews the bristles in a contact patch.

use crate::numerics::scalar::{Real, decay, real};
use crate::numerics::series::{SERIES_LIMIT, series, series_slope};

/// A contact patch. It maps the rate `r` at which slip relaxes the bristles to their total rate of
/// relaxation, which includes rolling.
pub(super) trait Patch<T: Real>: Copy {
    /// Whether the patch rolls, so that new bristles enter it.
    fn rolls(self) -> bool;

    /// The stiffness σ0 of each axis, if it overrides the bristles' single one.
    fn stiffnesses(&self) -> Option<&[T]>;

    fn relaxation(self, by_slip: T) -> T;

    /// The derivative of [`relaxation`](Self::relaxation).
    fn relaxation_slope(self, by_slip: T) -> T;
}

/// A patch that keeps its bristles, as LuGre's does.
#[derive(Clone, Copy)]
pub(super) struct Fixed;

impl<T: Real> Patch<T> for Fixed {
    #[inline(always)]
    fn rolls(self) -> bool {
        false
    }

    #[inline(always)]
    fn stiffnesses(&self) -> Option<&[T]> {
        None
    }

    #[inline(always)]
    fn relaxation(self, by_slip: T) -> T {
        by_slip
    }

    #[inline(always)]
    fn relaxation_slope(self, _: T) -> T {
        T::one()
    }
}

/// A uniformly loaded patch whose bristles are replaced `turnover = U/L` times in unit time.
///
/// With `x = r/turnover`, the relaxation `r + κ·turnover` simplifies to `r/(1 − (1 − e⁻ˣ)/x)`.
#[derive(Clone, Copy)]
pub(super) struct Rolling<'a, T> {
    pub(super) turnover: T,
    pub(super) stiffnesses: Option<&'a [T]>,
}

impl<T: Real> Rolling<'_, T> {
    /// `e⁻ˣ`, and its mean over the patch.
    #[inline(always)]
    fn decays(self, by_slip: T) -> (T, T) {
        let left = decay(by_slip / self.turnover);
        (left, (T::one() - left) * (self.turnover / by_slip))
    }
}

impl<T: Real> Patch<T> for Rolling<'_, T> {
    #[inline(always)]
    fn rolls(self) -> bool {
        !self.turnover.is_zero()
    }

    #[inline(always)]
    fn stiffnesses(&self) -> Option<&[T]> {
        self.stiffnesses
    }

    #[inline(always)]
    fn relaxation(self, by_slip: T) -> T {
        if !self.rolls() {
            by_slip
        } else if by_slip <= self.turnover * real(SERIES_LIMIT) {
            self.turnover / series(by_slip / self.turnover)
        } else {
            by_slip / (T::one() - self.decays(by_slip).1)
        }
    }

    fn relaxation_slope(self, by_slip: T) -> T {
        if !self.rolls() {
            T::one()
        } else if by_slip <= self.turnover * real(SERIES_LIMIT) {
            let x = by_slip / self.turnover;
            -series_slope(x) / series(x).powi(2)
        } else {
            let (left, mean) = self.decays(by_slip);
            (T::one() + left - mean - mean) / (T::one() - mean).powi(2)
        }
    }
}
