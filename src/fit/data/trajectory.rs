//! Velocity and acceleration from a log against time.

use std::ops::Range;

use super::angle::wrapped;
use super::clock::{FEWEST_ROWS, Timing, check_stamps};
use super::input::{check_column, require_count};
use super::motion::{Derivatives, Motion};
use super::resampled::Resampled;
use super::samples::Samples;
use super::spikes::largest_error;
use crate::error::Result;
use crate::fit::numerics::statistics::{deviation, ninth_decile};
use crate::fit::numerics::vectorised::count;
use crate::numerics::check::{self, Rule};

/// A velocity's sign is unreliable within this many standard deviations of its noise.
const SURE_SIGN: f64 = 3.0;

/// However noisy, a speed's sign is trusted above this share of the 90th-percentile speed.
const SURE_SHARE: f64 = 0.1;

/// A log has rests if over one row in 20 is below 1 % of the 90th-percentile speed.
const REST_ONE_IN: usize = 20;
const REST_SHARE: f64 = 0.01;

/// A filter smears motion into an adjacent rest. The false speed is at most the 90th-percentile
/// acceleration times this many periods of the cutoff.
const SMEAR_PERIODS: f64 = 0.1;

/// The ratio of the second filter's cutoff to the first's, or its inverse. It changes both the
/// noise that passes and the signal that is lost by more than half, so a parameter moves by about
/// as much as the bias from either, or more.
const OTHER_BAND: f64 = 0.7;

/// The acceleration's noise-to-signal ratio above which the second filter has the lower cutoff.
/// Below it, the greater risk is that the first filter removed signal, so the second has the
/// higher.
const NOISY_SHARE: f64 = 3e-3;

/// The noise-to-signal ratio below which no second filter is tried, since no parameter could move
/// by a much larger share.
const SMOOTH_SHARE: f64 = 1e-5;

/// How a [`Trajectory`] is low-passed before it is differentiated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Smoothing {
    /// The cutoff starts at a tenth of the sampling rate, and is halved as long as that removes
    /// mostly noise. Each derivative gets its own. Noise left in would shrink the inertia and blur
    /// the sign of the velocity.
    #[default]
    Automatic,
    /// At this frequency, in cycles per unit of time.
    Cutoff(f64),
    /// Not at all.
    Off,
}

/// A log of any motion, from which inertia and the laws with memory can be fitted too.
///
/// Derivatives are central differences after a fourth-order Butterworth filter run forwards and
/// backwards, because any delay against the effort would pass for viscous friction. The effort is
/// never filtered.
///
/// Steps may be uneven. Stamps that only round an even clock, or scatter about one, are replaced by
/// that clock where this makes the motion smoother. A gap of over five usual steps splits the
/// derivatives, and rows close to an end or a gap are left out of fits. A pause of over twenty
/// steps, or a clock that restarts, begins a new run, as in [`Samples::join`].
///
/// ```
/// use friction_models::fit::{Fitter, Parameter, Trajectory};
///
/// let time: Vec<f64> = (0..2000).map(|k| 0.01 * f64::from(k)).collect();
/// let position: Vec<f64> = time.iter().map(|t| t.sin()).collect();
/// let needed = |t: &f64| -2.0 * t.sin() + 1.5 * t.cos().signum() + 0.4 * t.cos();
/// let effort: Vec<f64> = time.iter().map(needed).collect();
///
/// let samples = Trajectory::from_positions(&time, &position, &effort)?.samples()?;
/// let fit = Fitter::automatic().with_inertia().fit(&samples)?;
/// assert!((fit.value(Parameter::Inertia).unwrap() - 2.0).abs() < 1e-3);
/// assert!((fit.value(Parameter::Kinetic).unwrap() - 1.5).abs() < 1e-3);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trajectory<'a> {
    time: &'a [f64],
    signal: &'a [f64],
    effort: &'a [f64],
    is_position: bool,
    smoothing: Smoothing,
    trim: Option<f64>,
}

impl<'a> Trajectory<'a> {
    /// A log of positions. [Unwrap](crate::fit::unwrap_angles) angles first.
    ///
    /// # Errors
    /// There are fewer than five rows, the lengths differ, a value is not finite, or the time
    /// does not rise from row to row other than where the clock restarts.
    pub fn from_positions(time: &'a [f64], position: &'a [f64], effort: &'a [f64]) -> Result<Self> {
        check_column("position", position, time.len())?;
        Self::new(time, position, effort, true)
    }

    /// A log of velocities. They are taken as they are, and are smoothed only to find the
    /// acceleration.
    ///
    /// # Errors
    /// As [`from_positions`](Self::from_positions).
    pub fn from_velocities(
        time: &'a [f64],
        velocity: &'a [f64],
        effort: &'a [f64],
    ) -> Result<Self> {
        check_column("velocity", velocity, time.len())?;
        Self::new(time, velocity, effort, false)
    }

    fn new(
        time: &'a [f64],
        signal: &'a [f64],
        effort: &'a [f64],
        is_position: bool,
    ) -> Result<Self> {
        check_stamps(time)?;
        check_column("effort", effort, time.len())?;
        require_count("rows", FEWEST_ROWS, time.len())?;
        Ok(Self { time, signal, effort, is_position, smoothing: Smoothing::Automatic, trim: None })
    }

    /// Sets the low-pass filter.
    ///
    /// # Errors
    /// A cutoff is not positive, or not below half the sampling rate.
    pub fn with_smoothing(self, smoothing: Smoothing) -> Result<Self> {
        if let Smoothing::Cutoff(cutoff) = smoothing {
            let is_allowed = cutoff > 0.0 && cutoff * Timing::of(self.time).step < 0.5;
            let rule = "positive and below half the sampling rate";
            check::require(is_allowed, "cutoff", cutoff, rule)?;
        }
        Ok(Self { smoothing, ..self })
    }

    /// Sets the duration that fits leave out at each end and around each gap. By default it is
    /// three periods of the cutoff, but at most a tenth of the log.
    ///
    /// # Errors
    /// The duration is negative or not finite.
    pub fn with_trim(self, duration: f64) -> Result<Self> {
        Ok(Self { trim: Some(Rule::NonNegative.check("trim", duration)?), ..self })
    }

    /// The samples, one for each row of the log, so that weights and regressors line up.
    ///
    /// # Errors
    /// No five rows follow each other without a gap, or a derivative overflows.
    pub fn samples(&self) -> Result<Samples> {
        let Timing { pieces, run_starts, step } = Timing::of(self.time);
        let longest = pieces.iter().map(Range::len).max().unwrap_or(0);
        require_count("rows without a gap in time", FEWEST_ROWS, longest)?;
        check::no_overflow("sampling rate", &[step.recip()])?;
        let pieces: Vec<Piece> = (pieces.into_iter().filter(|rows| rows.len() >= FEWEST_ROWS))
            .map(|rows| {
                let (time, signal) = (&self.time[rows.clone()], &self.signal[rows.clone()]);
                (rows, Resampled::new(time, signal, step))
            })
            .collect();
        let reference = pieces.iter().rfind(|(rows, _)| rows.len() == longest);
        let (reference_rows, reference) = reference.expect("the longest piece has enough rows");
        let (roughness, order) = (reference.roughness(), 1 + i32::from(self.is_position));
        let band = |order: i32| match self.smoothing {
            Smoothing::Automatic if order > 0 => Some(reference.quiet_band(roughness, order)),
            Smoothing::Cutoff(cutoff) if order > 0 => Some(cutoff * step),
            _ => None,
        };
        let bands = [band(order - 1), band(order)];
        let edges = bands
            .map(|band| self.trim.unwrap_or(step * band.map_or(0.0, |band| reference.edge(band))));

        let duration = self.durations(&pieces, &run_starts);
        let Derivatives { velocity, step_velocity, acceleration } =
            self.derivatives(&pieces, &duration, bands)?;
        let noise_share = reference.noise(roughness, bands[1], order)[0]
            / deviation(&acceleration[reference_rows.clone()]);
        let refiltered = self.other_bands(bands, noise_share);
        let refiltered = refiltered.and_then(|b| self.derivatives(&pieces, &duration, b).ok());
        let usual =
            |column: &[f64]| ninth_decile(&column.iter().map(|x| x.abs()).collect::<Vec<_>>());
        let usual_speed = usual(&velocity);
        let by_noise = SURE_SIGN * reference.noise(roughness, bands[0], order - 1)[1];
        let has_rests =
            REST_ONE_IN * count(&velocity, |v| v.abs() < REST_SHARE * usual_speed) > velocity.len();
        let smear = bands[0]
            .filter(|_| has_rests)
            .map_or(0.0, |band| SMEAR_PERIODS * step / band * usual(&acceleration));
        let [uncertain_speed, doubtful_speed] =
            [if self.is_position { by_noise } else { 0.0 }, by_noise + smear]
                .map(|speed| speed.min(SURE_SHARE * usual_speed));
        let [velocity_cutoff, acceleration_cutoff] = bands.map(|band| Some(band? / step));
        // The filters' columns are freed before the log's own are copied.
        let pieces: Vec<Range<usize>> = pieces.into_iter().map(|(rows, _)| rows).collect();
        let motion = Motion {
            time: self.time.to_vec().into(),
            duration: duration.into(),
            step_velocity,
            acceleration,
            clear_derivatives: self.clear_derivatives(&pieces, edges),
            is_derived: self.is_position,
            uncertain_speed,
            doubtful_speed,
            smoothing: self.smoothing,
            velocity_cutoff,
            acceleration_cutoff,
            refiltered,
        };
        let position = self.is_position.then_some(self.signal);
        let stretches = position.map(|all| pieces.iter().map(|rows| &all[rows.clone()]));
        Ok(Samples {
            motion: Some(motion),
            position: position.map(|position| position.to_vec().into()),
            run_starts,
            warnings: Vec::from_iter(stretches.and_then(wrapped)),
            ..Samples::of_checked(velocity, self.effort)
        })
    }

    /// The length of the step that ends at each row, or zero where a run starts.
    fn durations(&self, pieces: &[Piece], run_starts: &[usize]) -> Vec<f64> {
        let steps = self.time.windows(2).map(|pair| pair[1] - pair[0]);
        let mut duration: Vec<f64> = std::iter::once(0.0).chain(steps).collect();
        for (rows, piece) in pieces {
            for (row, pair) in rows.clone().skip(1).zip(piece.time.windows(2)) {
                duration[row] = pair[1] - pair[0];
            }
        }
        run_starts.iter().for_each(|&row| duration[row] = 0.0);
        duration
    }

    /// The derivatives under these bands for the velocity and the acceleration.
    fn derivatives(
        &self,
        pieces: &[Piece],
        duration: &[f64],
        [velocity_band, acceleration_band]: Bands,
    ) -> Result<Derivatives> {
        let (count, order) = (self.time.len(), i32::from(self.is_position));
        let mut velocity = if self.is_position { vec![0.0; count] } else { self.signal.to_vec() };
        let mut path = if self.is_position { self.signal.to_vec() } else { Vec::new() };
        let mut acceleration = vec![0.0; count];
        for (rows, piece) in pieces {
            let mut smooth = piece.smoothed(velocity_band);
            if self.is_position {
                path[rows.clone()].copy_from_slice(&smooth.at_rows(0));
            }
            if self.is_position || velocity_band.is_some() {
                velocity[rows.clone()].copy_from_slice(&smooth.at_rows(order));
            }
            if acceleration_band != velocity_band {
                smooth = piece.smoothed(acceleration_band);
            }
            acceleration[rows.clone()].copy_from_slice(&smooth.at_rows(order + 1));
        }
        if !self.is_position && velocity_band.is_some() {
            // Limit the smoothing to the sensor's error, so that a true step in speed survives.
            let error = largest_error(self.signal);
            for (smooth, logged) in velocity.iter_mut().zip(self.signal) {
                *smooth = smooth.max(logged - error).min(logged + error);
            }
        }
        let mean_velocity = |(row, &dt): (usize, &f64)| match (dt > 0.0, self.is_position) {
            (false, _) => velocity[row],
            (true, true) => (path[row] - path[row - 1]) / dt,
            // The trapezoidal rule, with its correction for the curvature.
            (true, false) => {
                let bend = (acceleration[row - 1] - acceleration[row]) * dt / 12.0;
                velocity[row - 1] / 2.0 + velocity[row] / 2.0 + bend
            }
        };
        let step_velocity: Vec<f64> = duration.iter().enumerate().map(mean_velocity).collect();
        check::no_overflow("velocity", &velocity)?;
        check::no_overflow("acceleration", &acceleration)?;
        check::no_overflow("velocity", &step_velocity)?;
        let [velocity, step_velocity, acceleration] =
            [velocity, step_velocity, acceleration].map(Into::into);
        Ok(Derivatives { velocity, step_velocity, acceleration })
    }

    /// The cutoffs of a second filter, which shows how much a fit depends on the first.
    fn other_bands(&self, bands: Bands, noise_share: f64) -> Option<Bands> {
        let [velocity, acceleration] = bands;
        if noise_share > NOISY_SHARE {
            let narrower = |band: Option<f64>| band.map(|band| band * OTHER_BAND);
            // A logged velocity was not filtered at all, so give it the acceleration's cutoff.
            acceleration.map(|_| [narrower(velocity).or(acceleration), narrower(acceleration)])
        } else {
            // A band of half a cycle per sample or more passes everything.
            let wider = |band: Option<f64>| Some(band? / OTHER_BAND).filter(|&band| band < 0.5);
            acceleration.filter(|_| noise_share > SMOOTH_SHARE).map(|_| bands.map(wider))
        }
    }

    /// For each row, how many of the two `edges` it is clear of.
    fn clear_derivatives(&self, pieces: &[Range<usize>], edges: [f64; 2]) -> Vec<u8> {
        let mut clear = vec![u8::from(!self.is_position); self.time.len()];
        for rows in pieces {
            let (start, end) = (self.time[rows.start], self.time[rows.end - 1]);
            for row in rows.clone() {
                let clearance = (self.time[row] - start).min(end - self.time[row]);
                clear[row] = edges.iter().take_while(|&&edge| clearance >= edge).count() as u8;
            }
        }
        clear
    }
}

/// Rows without a gap, and their signal.
type Piece = (Range<usize>, Resampled);

/// The cutoffs for the velocity and the acceleration, in cycles per sample.
type Bands = [Option<f64>; 2];
