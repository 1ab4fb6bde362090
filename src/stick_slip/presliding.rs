//! The elastic deflection of a contact with memory before it slides (presliding), and the block's
//! ringing on that stiffness.

use super::SpringBlock;
use crate::error::Error;
use crate::numerics::coords::{Coords, sum_by};
use crate::numerics::scalar::{Real, real, to_f64};

/// The damping ratio below which the block counts as ringing on the contact. Such ringing takes
/// tens of periods to fall below the default tolerance, so more damping would save steps.
const LIGHT_DAMPING: f64 = 0.1;

/// The largest factor by which bristle damping may magnify the deflection's error in the force.
/// Above it, the friction is computed more accurately from the block's acceleration.
const LARGEST_MAGNIFICATION: f64 = 300.0;

/// A contact at rest, seen as a spring.
pub(super) struct Presliding<T> {
    /// How far the block can move without sliding: from the full force one way to the other.
    pub(super) range: T,
    /// The angular frequency of the block on the contact's stiffness, or zero if the contact is
    /// rigid.
    pub(super) frequency: T,
    /// The period at which the block rings on the contact, or zero if that is well damped.
    ringing_period: T,
    /// The bristles' damping coefficient divided by the full force. Times a speed, it gives the
    /// factor on the deflection's error.
    damping: T,
}

impl<T: Real> Presliding<T> {
    pub(super) fn rigid() -> Self {
        Self {
            range: T::zero(),
            frequency: T::zero(),
            ringing_period: T::zero(),
            damping: T::zero(),
        }
    }

    /// Takes the contact's stiffness and damping from the Jacobian of block and law at rest, on the
    /// stiffest axis.
    ///
    /// The full force is the smaller of two estimates: the force with the state at `state_scale`,
    /// and `steady_force`. Either can be too large, since a user's law may give no scale, and the
    /// steady force may be mostly viscous.
    pub(super) fn new<V: Coords<T>>(
        block: &SpringBlock<T, V>,
        jacobian: &[T],
        state_scale: &[T],
        steady_force: T,
    ) -> Self {
        let (axes, states) = (block.axes(), state_scale.len());
        let slope = |row: usize, column: usize| jacobian[column * (2 * axes + states) + row];
        let (mut stiffest, mut squared_frequency) = (axes, T::zero());
        for row in axes..2 * axes {
            let pull = -sum_by(states, |s| slope(row, 2 * axes + s) * slope(2 * axes + s, row));
            if pull > squared_frequency {
                (stiffest, squared_frequency) = (row, pull);
            }
        }
        if squared_frequency.is_zero() {
            return Self::rigid();
        }
        let at_scale = sum_by(states, |s| slope(stiffest, 2 * axes + s).abs() * state_scale[s]);
        let acceleration = at_scale.min(steady_force / block.mass());
        let frequency = (squared_frequency + block.stiffness() / block.mass()).sqrt();
        let rings = -slope(stiffest, stiffest) < frequency * real(2.0 * LIGHT_DAMPING);
        let damping = -slope(stiffest, stiffest) - block.damping() / block.mass();
        Self {
            damping: if acceleration.is_zero() { T::zero() } else { damping / acceleration },
            frequency,
            range: (acceleration + acceleration) / squared_frequency,
            ringing_period: if rings { T::two_pi() / frequency } else { T::zero() },
        }
    }

    /// Whether the force computed from the law's state is too inaccurate at this speed. The damping
    /// acts on the deflection's rate, which in fast sliding is a small difference of two large
    /// terms.
    #[inline(always)]
    pub(super) fn magnifies_errors(&self, speed: T) -> bool {
        self.damping * speed > real(LARGEST_MAGNIFICATION)
    }

    #[inline(always)]
    pub(super) fn resolves_ringing(&self, span: T) -> bool {
        span < self.ringing_period
    }

    /// Adds the ringing's period to an error of too many steps, if the ringing took over half of
    /// them.
    #[cold]
    pub(super) fn explain(&self, error: Error, ringing_steps: usize) -> Error {
        match error {
            Error::TooManySteps { limit, time, .. } if ringing_steps > limit / 2 => {
                Error::TooManySteps {
                    limit,
                    time,
                    ringing_period: Some(to_f64(self.ringing_period)),
                }
            }
            other => other,
        }
    }
}
