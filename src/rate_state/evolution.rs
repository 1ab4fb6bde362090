//! The evolution laws for the age of rate-and-state contacts.

use crate::numerics::scalar::{Real, decay, mean_decay, product, real, tanh};

/// How the age `θ` of [`RateState`](crate::RateState) evolves, with `x = |V|·θ/D`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case", deny_unknown_fields)
)]
#[non_exhaustive]
pub enum Evolution<T> {
    /// `θ̇ = 1 − x` (Dieterich): contacts strengthen even at rest.
    #[default]
    Aging,
    /// `θ̇ = −x·ln x` (Ruina): only slip changes the state.
    Slip,
    /// `θ̇ = 1 − (x/2)²`: contacts age at rest, and respond symmetrically to velocity steps.
    #[doc(alias = "PRZ")]
    PerrinRiceZheng,
    /// `θ̇ = 1 − x − (c/b)·θ·μ̇`: aging, weakened by rising stress.
    Nagata {
        /// The constant c, not negative; about 2 for granite.
        stress_weakening: T,
    },
}

// Below, `log_age` is ln(V0·θ/D) and `log_speed` is ln(|V|/V0), so that their sum is ln x and
// zero in steady sliding. Time is in units of D/V0.
impl<T: Real> Evolution<T> {
    pub(super) fn stress_weakening(self) -> Option<T> {
        match self {
            Self::Nagata { stress_weakening } => Some(stress_weakening),
            _ => None,
        }
    }

    /// The steady age, in units of `D/V`.
    pub(super) fn age_factor(self) -> T {
        if matches!(self, Self::PerrinRiceZheng) { real(2.0) } else { T::one() }
    }

    /// The rate of `log_age`, without Nagata's stress term.
    pub(super) fn rate(self, log_age: T, speed: T) -> T {
        match self {
            Self::Aging | Self::Nagata { .. } => (-log_age).exp() - speed,
            Self::Slip if speed.is_zero() => T::zero(),
            Self::Slip => -product(speed, log_age + speed.ln()),
            Self::PerrinRiceZheng => {
                ((-log_age).exp() - product(speed, product(speed, log_age.exp()))) * real(0.5)
            }
        }
    }

    /// The derivatives of [`rate`](Self::rate) by `log_age` and by `speed`.
    pub(super) fn rate_slopes(self, log_age: T, speed: T) -> (T, T) {
        match self {
            Self::Aging | Self::Nagata { .. } => (-(-log_age).exp(), -T::one()),
            Self::Slip => (-speed, -(log_age + speed.ln() + T::one())),
            Self::PerrinRiceZheng => {
                let x = product(speed, log_age.exp());
                (-((-log_age).exp() + product(speed, x)) * real(0.5), -x)
            }
        }
    }

    /// `log_age` after a time of `exp(log_time)` at a constant speed.
    pub(super) fn advance(self, log_age: T, log_speed: T, log_time: T) -> T {
        let at_rest = log_speed < T::zero() && !log_speed.is_finite();
        let slip = if at_rest { T::zero() } else { (log_speed + log_time).exp() };
        let is_short = slip < T::one();
        match self {
            Self::Aging | Self::Nagata { .. } => {
                let gained = if is_short {
                    log_time + mean_decay(slip).ln()
                } else {
                    (-decay(slip)).ln_1p() - log_speed
                };
                log_sum(log_age - slip, gained)
            }
            Self::Slip if at_rest => log_age,
            Self::Slip if is_short => log_age - (log_age + log_speed) * slip * mean_decay(slip),
            Self::Slip => (log_age + log_speed) * decay(slip) - log_speed,
            Self::PerrinRiceZheng if at_rest => log_sum(log_age, log_time - T::ln_2()),
            Self::PerrinRiceZheng => {
                // ln(tanh(slip/2) / speed), which stays finite as the slip underflows.
                let gained = if is_short {
                    log_time + (mean_decay(slip) / (T::one() + decay(slip))).ln()
                } else {
                    tanh(slip * real(0.5)).ln() - log_speed
                };
                log_sum(log_age, gained)
                    - log_sum(T::zero(), log_age + gained + log_speed + log_speed)
            }
        }
    }
}

/// `ln(exp(a) + exp(b))`.
fn log_sum<T: Real>(a: T, b: T) -> T {
    let (high, low) = if a > b { (a, b) } else { (b, a) };
    high + decay(high - low).ln_1p()
}
