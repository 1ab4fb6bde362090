//! The stiffness below which steady sliding is unstable.

use nalgebra::Complex;

use super::RateState;
use crate::numerics::coords::{Coords, VectorOps, sum_by};
use crate::numerics::root;
use crate::numerics::scalar::{Real, real, with_root_derivative};

/// The number of wavenumbers scanned for neutral oscillations. The response changes over about one
/// e-fold and the scan covers about 30, so each e-fold gets over ten points.
const SCAN_POINTS: usize = 400;

impl<T: Real, S: Coords<T>> RateState<T, S> {
    /// The stiffness, in μ per distance, below which a massless slider cannot slide steadily.
    /// Zero if every stiffness is stable.
    ///
    /// With one state variable it is `(b − a)/D`, divided by `1 + c` for Nagata's law. With
    /// several it is the largest stiffness at which the linearised slider has imaginary
    /// eigenvalues. This concerns small disturbances: the slip and Perrin-Rice-Zheng laws can run
    /// away above it too, after a large step.
    pub fn critical_stiffness(&self) -> T {
        let (a, effects, distances) = (
            self.parameters.direct_effect,
            &self.parameters.evolution_effect,
            &self.parameters.slip_distance,
        );
        if self.count() == 1 {
            return (effects.at(0) - a).max(T::zero())
                / distances.at(0)
                / (T::one() + self.stress_coupling());
        }
        // An oscillation is neutral at a wavenumber where the response has no real part.
        let logs = || distances.components().iter().map(|distance| distance.ln());
        let strength = T::one() + sum_by(self.count(), |i| effects.at(i).abs()) / a;
        // Far below 1/D of the longest slip distance the response is steady to rounding, and far
        // above that of the shortest only the direct effect is left. No root lies outside.
        let lowest = -logs().fold(distances.at(0).ln(), T::max) - real(18.0);
        let highest = -logs().fold(distances.at(0).ln(), T::min) + strength.ln() + real(4.0);
        let in_phase = |log_wavenumber: T| self.response(log_wavenumber.exp()).re;
        let mut critical = T::zero();
        let mut previous = (lowest, in_phase(lowest));
        for point in 1..=SCAN_POINTS {
            let position = lowest + (highest - lowest) * real(point as f64 / SCAN_POINTS as f64);
            let next = (position, in_phase(position));
            if (previous.1 > T::zero()) != (next.1 > T::zero()) {
                let neutral = root::bracketed(in_phase, previous, next);
                let wavenumber = with_root_derivative(neutral, T::one(), in_phase).exp();
                critical = critical.max(wavenumber * self.response(wavenumber).im);
            }
            previous = next;
        }
        critical
    }

    /// `δμ / δln V` for a small oscillation over slip, about steady sliding.
    fn response(&self, wavenumber: T) -> Complex<T> {
        let one = Complex::new(T::one(), T::zero());
        let weakening = self.evolution.stress_weakening().unwrap_or_else(T::zero);
        let (mut direct, mut feedback) = (one * self.parameters.direct_effect, one);
        for index in 0..self.count() {
            let lag =
                one / Complex::new(T::one(), wavenumber * self.parameters.slip_distance.at(index));
            direct -= lag * self.parameters.evolution_effect.at(index);
            feedback += (one - lag) * weakening;
        }
        direct / feedback
    }
}
