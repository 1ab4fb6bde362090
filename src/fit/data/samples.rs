//! The data that a fit reads.

use std::ops::Range;

use super::clock::split_at;
use super::input::{check_column, check_load};
use super::motion::{Motion, Shared, extend};
use crate::error::{Error, Result};
use crate::fit::diagnose::warning::Warning;
use crate::numerics::check::{self, Rule};

/// Checked velocities and efforts, ready for a [`Fitter`](crate::fit::Fitter).
///
/// Steady measurements come in through [`new`](Self::new), and logs through
/// [`DwellLog`](crate::fit::DwellLog) or [`Trajectory`](crate::fit::Trajectory).
///
/// ```
/// use friction_models::fit::{Fitter, Parameter, Samples};
///
/// let angle = [0.0_f64, 0.7, 1.4, 2.1, 2.8];
/// let velocity = [0.5, 1.0, 1.5, 2.0, 2.5];
/// let gravity = angle.map(f64::cos);
/// let effort: Vec<f64> = (0..5).map(|k| 1.0 + 0.4 * velocity[k] + 3.0 * gravity[k]).collect();
///
/// let samples = Samples::new(&velocity, &effort)?.with_regressor("gravity", &gravity)?;
/// let fit = Fitter::automatic().fit(&samples)?;
/// let weight = fit.value(Parameter::Regressor("gravity".into())).unwrap();
/// assert!((weight - 3.0).abs() < 1e-9);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    pub(crate) velocity: Shared,
    pub(crate) effort: Shared,
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) regressors: Vec<(String, Vec<f64>)>,
    pub(crate) load: Option<Vec<f64>>,
    pub(crate) position: Option<Shared>,
    pub(crate) motion: Option<Motion>,
    /// The first row of each run but the first.
    pub(crate) run_starts: Vec<usize>,
    /// Warnings from preparing the samples, which the fit passes on.
    pub(crate) warnings: Vec<Warning>,
}

impl Samples {
    /// Efforts at steady velocities. Their order does not change the estimates, but keep the order
    /// of measurement: the correlation of the noise is estimated from it.
    ///
    /// # Errors
    /// There are no samples, the lengths differ, or a value is not finite.
    pub fn new(velocity: &[f64], effort: &[f64]) -> Result<Self> {
        Rule::Finite.check_each("velocity", velocity)?;
        check_column("effort", effort, velocity.len())?;
        Ok(Self::of_checked(velocity.to_vec().into(), effort))
    }

    pub(crate) fn of_checked(velocity: Shared, effort: &[f64]) -> Self {
        Self {
            velocity,
            effort: effort.to_vec().into(),
            weights: None,
            regressors: Vec::new(),
            load: None,
            position: None,
            motion: None,
            run_starts: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Weights each row, ideally by the inverse of its variance. Zero leaves a row out.
    ///
    /// # Errors
    /// The length differs, or a weight is negative or not finite.
    pub fn with_weights(self, weights: &[f64]) -> Result<Self> {
        check::length("weights", self.effort.len(), weights.len())?;
        Rule::NonNegative.check_each("weights", weights)?;
        Ok(Self { weights: Some(weights.to_vec()), ..self })
    }

    /// Adds a term of your own, such as gravity or mesh ripple, whose coefficient of either sign
    /// is fitted together with the friction. It replaces any earlier one of the same name.
    ///
    /// # Errors
    /// The length differs, or a value is not finite.
    pub fn with_regressor(mut self, name: &str, values: &[f64]) -> Result<Self> {
        check_column("regressor", values, self.effort.len())?;
        self.regressors.retain(|(other, _)| other != name);
        self.regressors.push((name.to_owned(), values.to_vec()));
        Ok(self)
    }

    /// Gives the load at each row, such as a normal force or the size of the transmitted torque.
    /// A fit then finds a fixed level and one per unit of load; see
    /// [`Fit::loaded_law`](crate::fit::Fit::loaded_law).
    ///
    /// # Errors
    /// The length differs, or a load is negative or not finite.
    pub fn with_load(self, load: &[f64]) -> Result<Self> {
        check_load(load, self.effort.len())?;
        Ok(Self { load: Some(load.to_vec()), ..self })
    }

    /// Gives the position at each row. A spring, gravity and a ripple need it, and the report
    /// says if the residuals follow it. A trajectory from positions has it already.
    ///
    /// # Errors
    /// The length differs, or a value is not finite.
    pub fn with_position(self, position: &[f64]) -> Result<Self> {
        check_column("position", position, self.effort.len())?;
        Ok(Self { position: Some(position.to_vec().into()), ..self })
    }

    /// Puts separate runs of the same joint one after another, for one fit.
    ///
    /// Derivatives and the bristles' memory start afresh in each run, and
    /// [offsets](crate::fit::Fitter::with_offset) may differ. If only some runs have weights, the
    /// other rows get a weight of 1. Positions are kept if every run has them.
    ///
    /// ```
    /// use friction_models::fit::{Fitter, Parameter, Samples};
    ///
    /// let velocity = [-2.0, -1.0, 1.0, 2.0];
    /// let monday = Samples::new(&velocity, &[-2.0, -1.5, 1.5, 2.0])?;
    /// let tuesday = Samples::new(&velocity, &[-1.7, -1.2, 1.8, 2.3])?;
    /// let fit = Fitter::automatic().with_offset().fit(&Samples::join([monday, tuesday])?)?;
    /// assert!((fit.value(Parameter::RunOffset(1)).unwrap() - 0.3).abs() < 1e-12);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// There is no run, or the runs differ in their regressors, in having a load, or in being
    /// steady samples, logs of positions or logs of velocities.
    pub fn join(runs: impl IntoIterator<Item = Self>) -> Result<Self> {
        let mut runs = runs.into_iter();
        let first = runs.next().ok_or(Error::Empty { name: "runs" })?;
        runs.try_fold(first, Self::followed_by)
    }

    fn followed_by(mut self, later: Self) -> Result<Self> {
        let kind = |run: &Self| run.motion.as_ref().map(|motion| motion.is_derived);
        let same_regressors = self.regressors.len() == later.regressors.len()
            && self.regressors.iter().all(|(name, _)| later.regressor(name).is_some());
        for (holds, what) in [
            (kind(&self) == kind(&later), "the same columns of time and motion in every run"),
            (self.load.is_some() == later.load.is_some(), "a load in some of the runs"),
            (same_regressors, "the same regressors in every run"),
        ] {
            holds.then_some(()).ok_or(Error::Missing { what })?;
        }
        let (rows, added) = (self.effort.len(), later.effort.len());
        for (name, values) in &mut self.regressors {
            values.extend(later.regressor(name).unwrap_or_default());
        }
        if self.weights.is_some() || later.weights.is_some() {
            let weights = self.weights.get_or_insert_with(|| vec![1.0; rows]);
            weights.extend(later.weights.unwrap_or_else(|| vec![1.0; added]));
        }
        self.load.iter_mut().zip(later.load).for_each(|(own, other)| own.extend(other));
        self.position = self.position.take().zip(later.position).map(|(mut own, other)| {
            extend(&mut own, &other);
            own
        });
        if let Some((own, other)) = self.motion.as_mut().zip(later.motion) {
            own.append(other, [&self.velocity, &later.velocity]);
        }
        self.run_starts.extend([0].iter().chain(&later.run_starts).map(|start| rows + start));
        extend(&mut self.velocity, &later.velocity);
        extend(&mut self.effort, &later.effort);
        later.warnings.into_iter().for_each(|warning| self.add_warning(warning));
        Ok(self)
    }

    /// Adds a warning, or adds its count to an earlier warning of the same kind.
    fn add_warning(&mut self, warning: Warning) {
        use Warning::{SpikesDropped, WrappedAngle};
        for own in &mut self.warnings {
            if let (SpikesDropped { count }, SpikesDropped { count: more })
            | (WrappedAngle { count, .. }, WrappedAngle { count: more, .. }) = (own, &warning)
            {
                return *count += more;
            }
        }
        self.warnings.push(warning);
    }

    /// The rows of each run. There are several after [`join`](Self::join), and in a trajectory that
    /// pauses or whose clock restarts.
    pub fn runs(&self) -> Vec<Range<usize>> {
        split_at(&self.run_starts, self.effort.len())
    }

    /// The load at each row, if it was given.
    pub fn load(&self) -> Option<&[f64]> {
        self.load.as_deref()
    }

    /// The position at each row, if it was given.
    pub fn position(&self) -> Option<&[f64]> {
        self.position.as_deref().map(Vec::as_slice)
    }

    /// The velocity at each row.
    pub fn velocity(&self) -> &[f64] {
        &self.velocity
    }

    /// The effort at each row.
    pub fn effort(&self) -> &[f64] {
        &self.effort
    }

    /// The time at each row of a trajectory.
    pub fn time(&self) -> Option<&[f64]> {
        self.motion.as_ref().map(|motion| motion.time.as_slice())
    }

    /// The acceleration at each row of a trajectory.
    pub fn acceleration(&self) -> Option<&[f64]> {
        self.motion.as_ref().map(|motion| motion.acceleration.as_slice())
    }

    /// The frequency above which the velocity was smoothed, if it was.
    pub fn velocity_cutoff(&self) -> Option<f64> {
        self.motion.as_ref()?.velocity_cutoff
    }

    /// The frequency above which the acceleration was smoothed, if it was.
    pub fn acceleration_cutoff(&self) -> Option<f64> {
        self.motion.as_ref()?.acceleration_cutoff
    }

    pub(crate) fn run_of(&self, row: usize) -> usize {
        self.run_starts.partition_point(|&start| start <= row)
    }

    pub(crate) fn regressor(&self, name: &str) -> Option<&[f64]> {
        self.regressors.iter().find(|(other, _)| other == name).map(|(_, values)| &values[..])
    }

    /// The same trajectory with the derivatives from its second filter, if it has one.
    pub(crate) fn refiltered(&self) -> Option<Self> {
        self.motion.as_ref()?.refiltered.as_ref()?;
        let mut other = self.clone();
        let motion = other.motion.as_mut()?;
        let derivatives = motion.refiltered.take()?;
        (motion.step_velocity, motion.acceleration) =
            (derivatives.step_velocity, derivatives.acceleration);
        Some(Self { velocity: derivatives.velocity, ..other })
    }

    pub(crate) fn motion(&self) -> Result<&Motion> {
        self.motion.as_ref().ok_or(Error::Missing {
            what: "a trajectory with times, which inertia, Dahl and LuGre need",
        })
    }
}
