//! The give of a contact with memory before it slides, and the ringing that comes with it.

use super::SpringBlock;
use crate::error::Error;
use crate::numerics::coords::{Coords, sum_by};
use crate::numerics::scalar::{Real, real, to_f64};

/// Ringing with a smaller share of critical damping outlasts some tens of periods at the default
/// tolerance, and so more damping would shorten a run.
const LIGHT_DAMPING: f64 = 0.1;

/// Beyond this factor on the deflection's error, the block's acceleration tells the friction better.
const LARGEST_MAGNIFICATION: f64 = 300.0;

/// A contact at rest, seen as a spring.
pub(super) struct Presliding<T> {
    /// How far the block can move without sliding: from the full force one way to the other.
    pub(super) range: T,
    /// The angular frequency of the block on the contact, or zero if that has no give.
    pub(super) frequency: T,
    /// The period at which the block rings on the contact, or zero if that is well damped.
    ringing_period: T,
    /// The bristles' damping, over the full force.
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

    /// Reads the Jacobian of block and law at rest, on the stiffest axis.
    ///
    /// The full force is that of a state at its scale, or the steady one. The smaller counts, since
    /// a user's law may give no scale, and the steady force may be mostly viscous.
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

    /// Whether the law's force cannot be read from the state at this speed. The damping acts on the
    /// deflection's rate, which in fast sliding is a small difference of two large terms.
    #[inline(always)]
    pub(super) fn magnifies_errors(&self, speed: T) -> bool {
        self.damping * speed > real(LARGEST_MAGNIFICATION)
    }

    #[inline(always)]
    pub(super) fn resolves_ringing(&self, span: T) -> bool {
        span < self.ringing_period
    }

    /// Names the ringing as the cause of too many steps, where it took most of them.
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
