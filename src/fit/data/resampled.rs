//! Resamples a signal on an even grid, estimates its noise, picks a cutoff and differentiates it.

use std::cell::OnceCell;
use std::f64::consts::TAU;

use super::clock::{EVEN, even_times};
use crate::fit::numerics::filter::{differences, fine_differences, low_pass, resample};
use crate::fit::numerics::statistics::{NINTH_DECILE, ninth_decile, normalised};
use crate::fit::numerics::vectorised::dot;

/// The highest automatic cutoff, in cycles per sample.
const WIDEST_BAND: f64 = 0.1;

/// The cutoff is not lowered further once noise is below this share of a derivative's power.
const HARMLESS_NOISE: f64 = 1e-6;

/// The length of a filter's edge effect, in periods of the cutoff. It has then decayed to a
/// thousandth.
const EDGE_PERIODS: f64 = 3.0;

/// The share of the log that automatic trimming takes from each end, at most.
const LONGEST_EDGE: f64 = 0.1;

/// A gap-free piece of the signal on an even grid, scaled so that its squares cannot overflow.
pub(crate) struct Resampled {
    /// The times of the rows, from any origin: the stamps, or the even clock that they stand for.
    pub(crate) time: Vec<f64>,
    values: Vec<f64>,
    unit: f64,
    step: f64,
    /// The grid's nodes and the rows' places on it, or `None` if the rows are the nodes.
    places: Option<[Vec<f64>; 2]>,
    /// The values low-passed at [`WIDEST_BAND`], cached because several steps need them.
    widest: OnceCell<Vec<f64>>,
}

/// A signal's noise: the variance of white noise that would explain what [`WIDEST_BAND`] removes.
#[derive(Clone, Copy)]
pub(crate) struct Roughness {
    variance: f64,
    /// A robust estimate, from the 90th percentile, which ignores rows near jumps and corners.
    usual_variance: f64,
}

impl Resampled {
    /// Resamples a signal. Rounded or late stamps make a smooth motion look noisy, so an even clock
    /// replaces them if it leaves the signal smoother.
    pub(crate) fn new(time: &[f64], signal: &[f64], usual_step: f64) -> Self {
        let stamped = Self::at(time.to_vec(), signal, usual_step);
        let clocks = if stamped.places.is_some() { even_times(time) } else { Vec::new() };
        clocks.into_iter().fold(stamped, |best, time| {
            let even = Self::at(time, signal, usual_step);
            if even.roughness().variance < best.roughness().variance { even } else { best }
        })
    }

    fn at(time: Vec<f64>, signal: &[f64], usual_step: f64) -> Self {
        let span = time[time.len() - 1] - time[0];
        let steps = (span / usual_step).round().max(1.0);
        let rows: Vec<f64> = time.iter().map(|t| (t - time[0]) / span * steps).collect();
        let (signal, unit) = normalised(signal.to_vec());
        let is_even = rows.iter().enumerate().all(|(row, place)| (place - row as f64).abs() < EVEN);
        let (values, places) = if is_even {
            (signal.data.into(), None)
        } else {
            let grid: Vec<f64> = (0..=steps as usize).map(|node| node as f64).collect();
            (resample(&rows, signal.as_slice(), &grid), Some([grid, rows]))
        };
        Self { time, values, unit, step: span / steps, places, widest: OnceCell::new() }
    }

    /// The signal low-passed at `band`, in cycles per sample, or unfiltered for `None`.
    pub(crate) fn smoothed(&self, band: Option<f64>) -> Smoothed<'_> {
        let values = match band {
            None => self.values.clone(),
            Some(WIDEST_BAND) => self.widest().to_vec(),
            Some(band) => low_pass(&self.values, band),
        };
        Smoothed { of: self, values, is_filtered: band.is_some() }
    }

    fn widest(&self) -> &[f64] {
        self.widest.get_or_init(|| low_pass(&self.values, WIDEST_BAND))
    }

    /// How many samples at each end a filter of this band disturbs.
    pub(crate) fn edge(&self, band: f64) -> f64 {
        (EDGE_PERIODS / band).min(LONGEST_EDGE * self.values.len() as f64)
    }

    pub(crate) fn roughness(&self) -> Roughness {
        let (smooth, edge) = (self.widest(), self.edge(WIDEST_BAND) as usize);
        let removed: Vec<f64> =
            (edge..smooth.len() - edge).map(|k| (self.values[k] - smooth[k]).abs()).collect();
        let share = 1.0 - 2.0 * WIDEST_BAND;
        Roughness {
            variance: dot(&removed, &removed) / removed.len() as f64 / share,
            usual_variance: (ninth_decile(&removed) / NINTH_DECILE).powi(2) / share,
        }
    }

    /// The cutoff, in cycles per sample, that best separates this derivative from white noise.
    ///
    /// It is halved until the remaining noise is negligible, or until halving would remove more
    /// than twice that noise's power, and therefore mostly signal.
    pub(crate) fn quiet_band(&self, roughness: Roughness, order: i32) -> f64 {
        let (mut band, count) = (WIDEST_BAND, self.values.len() as f64);
        let mut slopes = self.smoothed(Some(band)).derivative(order);
        while band / 2.0 * LONGEST_EDGE * count >= EDGE_PERIODS {
            let passed_noise = count * roughness.variance * noise_gain(band, order);
            if passed_noise <= HARMLESS_NOISE * dot(&slopes, &slopes) {
                break;
            }
            let smoother = self.smoothed(Some(band / 2.0)).derivative(order);
            let removed: f64 = slopes.iter().zip(&smoother).map(|(a, b)| (a - b).powi(2)).sum();
            if removed > 2.0 * passed_noise {
                break;
            }
            (band, slopes) = (band / 2.0, smoother);
        }
        band
    }

    /// The standard deviation of the noise in a derivative, in the log's units: over all rows, and
    /// over those away from jumps.
    pub(crate) fn noise(&self, roughness: Roughness, band: Option<f64>, order: i32) -> [f64; 2] {
        // A central difference passes about as much noise as a cutoff of 0.25 cycles per sample.
        let gain = if order == 0 { 1.0 } else { noise_gain(band.unwrap_or(0.25), order) };
        [roughness.variance, roughness.usual_variance]
            .map(|variance| self.in_units((variance * gain).sqrt(), order))
    }

    fn in_units(&self, value: f64, order: i32) -> f64 {
        (0..order).fold(value * self.unit, |value, _| value / self.step)
    }
}

/// The share of white noise's power that reaches a derivative through an ideal low-pass.
fn noise_gain(band: f64, order: i32) -> f64 {
    2.0 * band * (TAU * band).powi(2 * order) / f64::from(2 * order + 1)
}

/// A [`Resampled`] signal after its filter.
pub(crate) struct Smoothed<'a> {
    of: &'a Resampled,
    values: Vec<f64>,
    is_filtered: bool,
}

impl Smoothed<'_> {
    /// The derivative per sample. Fourth-order differences pass more noise, so they are used only
    /// after a filter.
    fn derivative(&self, order: i32) -> Vec<f64> {
        let slopes = if self.is_filtered { fine_differences } else { differences };
        (0..order).fold(self.values.clone(), |values, _| slopes(&values))
    }

    /// A derivative at the log's rows and in its units.
    pub(crate) fn at_rows(&self, order: i32) -> Vec<f64> {
        let mut values = self.derivative(order);
        if let Some([grid, rows]) = &self.of.places {
            values = resample(grid, &values, rows);
        }
        values.into_iter().map(|value| self.of.in_units(value, order)).collect()
    }
}
