//! The settings of a fit.

use super::data::samples::Samples;
use super::data::selection::Selection;
use super::diagnose::rest::find_rests;
use super::model::FrictionModel;
use super::result::Fit;
use super::solve::design::{Design, Searched};
use super::solve::loss::Loss;
use crate::error::Result;
use crate::numerics::check::Rule;

/// What to fit, and how.
///
/// ```text
/// effort = friction(velocity, load) + inertia·acceleration + offset + Σ coefficient·regressor
///          + spring·position + gravity(position) + ripple(position)
/// ```
///
/// The default is plain least squares, with no offset, no inertia and no minimum speed. A law
/// without memory leaves out rows whose velocity is exactly zero, since it predicts no effort
/// there.
///
/// ```
/// use friction_models::fit::{Fitter, FrictionModel, Parameter, Samples, Warning};
///
/// // The effort falls with speed, but a negative viscous slope would make a simulation blow up.
/// let samples = Samples::new(&[1.0, 2.0, 3.0, 4.0], &[1.2, 1.1, 1.05, 1.03])?;
/// let fit = Fitter::new(FrictionModel::CoulombViscous).fit(&samples)?;
/// assert!((fit.value(Parameter::Kinetic).unwrap() - 1.095).abs() < 1e-12);
/// assert_eq!(fit.value(Parameter::Viscous), Some(0.0));
/// assert!(matches!(fit.warnings[0], Warning::AtBound { parameter: Parameter::Viscous, .. }));
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fitter {
    pub(super) model: Option<FrictionModel>,
    pub(super) design: Design,
    pub(super) loss: Loss,
    pub(super) minimum_speed: Option<f64>,
    /// Whether the automatic choice may pick the asymmetric law.
    pub(super) may_be_asymmetric: bool,
    pub(super) diagnoses: bool,
}

impl Default for Fitter {
    fn default() -> Self {
        Self::automatic()
    }
}

impl Fitter {
    /// Fits this model.
    pub fn new(model: FrictionModel) -> Self {
        Self { model: Some(model), ..Self::automatic() }
    }

    /// Fits the simplest law without memory that the data support.
    ///
    /// That is Coulomb plus viscous, unless another law passes an F test at about 0.25 %, with the
    /// degrees of freedom corrected for correlated residuals. A Stribeck fit must also have a
    /// kinetic level above zero, and its total effort must fall with speed somewhere in the
    /// measured range. With an offset, the asymmetric law is never chosen, because the offset
    /// already models a difference between the directions. Any remaining difference gives a
    /// warning.
    pub fn automatic() -> Self {
        Self {
            model: None,
            design: Design::PLAIN,
            loss: Loss::Squared,
            minimum_speed: None,
            may_be_asymmetric: true,
            diagnoses: true,
        }
    }

    /// Also fits a constant effort. Only a log with both directions can tell it from the kinetic
    /// level.
    ///
    /// If the runs differ by more than noise and one of them moves in both directions, runs 2 to 33
    /// each get a [`RunOffset`](super::Parameter::RunOffset).
    #[must_use]
    pub fn with_offset(self) -> Self {
        Self { design: Design { offset: true, ..self.design }, ..self }
    }

    /// Also fits the inertia. This needs a [`Trajectory`](super::Trajectory).
    #[must_use]
    pub fn with_inertia(self) -> Self {
        Self { design: Design { inertia: true, ..self.design }, ..self }
    }

    /// Also fits an effort in proportion to the [position](Samples::with_position). Unless the
    /// spring is slack at a position of zero, fit an offset too.
    #[must_use]
    pub fn with_spring(self) -> Self {
        Self { design: Design { spring: true, ..self.design }, ..self }
    }

    /// Also fits the weight of an arm: a cosine and a sine of the position, in radians.
    #[must_use]
    pub fn with_gravity(self) -> Self {
        Self { design: Design { gravity: true, ..self.design }, ..self }
    }

    /// Also fits a sinusoidal ripple in the position, and finds its period. The search runs from a
    /// third of the stroke down to the travel of two rows, but not below 1/8192 of the stroke.
    #[must_use]
    pub fn with_ripple(self) -> Self {
        Self { design: Design { ripple_period: Searched::Wanted, ..self.design }, ..self }
    }

    /// Also fits the time by which the effort was logged late, or early if negative. This needs a
    /// [`Trajectory`](super::Trajectory) with reversals. The search covers up to 4 % of the log's
    /// duration, and at most about 512 rows.
    #[must_use]
    pub fn with_delay(self) -> Self {
        Self { design: Design { delay: Searched::Wanted, ..self.design }, ..self }
    }

    /// Skips the search for [causes](Fit::causes), which on a short trajectory takes longer than
    /// the fit. This is for fitting many logs whose model you know.
    #[must_use]
    pub fn without_diagnosis(self) -> Self {
        Self { diagnoses: false, ..self }
    }

    /// Fits no level per load even if the samples have a load. The report still says if the
    /// residuals follow it.
    #[must_use]
    pub fn without_load(self) -> Self {
        Self { design: Design { load: false, ..self.design }, ..self }
    }

    /// Sets the loss function. A robust one limits the influence of outliers.
    #[must_use]
    pub fn with_loss(self, loss: Loss) -> Self {
        Self { loss, ..self }
    }

    /// Sets the exponent of the Stribeck curve, which is 2 by default.
    ///
    /// # Errors
    /// The exponent is not positive and finite.
    pub fn with_shape(self, shape: f64) -> Result<Self> {
        let shape = Some(Rule::Positive.check("shape", shape)?);
        Ok(Self { design: Design { shape, ..self.design }, ..self })
    }

    /// Fits the exponent of the Stribeck curve too, between 0.5 and 4.
    #[must_use]
    pub fn with_free_shape(self) -> Self {
        Self { design: Design { shape: None, ..self.design }, ..self }
    }

    /// Leaves out slower rows, where the sign of a noisy velocity means little.
    ///
    /// # Errors
    /// The speed is negative or not finite.
    pub fn with_minimum_speed(self, speed: f64) -> Result<Self> {
        Ok(Self { minimum_speed: Some(Rule::NonNegative.check("minimum speed", speed)?), ..self })
    }

    /// The [minimum speed](Self::with_minimum_speed) that leaves out the rows at rest, if the fit
    /// would [warn](super::Warning::Standstill) of any. It is `None` for Dahl and LuGre, which can
    /// fit such rows.
    ///
    /// A logged velocity is seldom exactly zero at rest, and its sign is then noise. Such rows pull
    /// the kinetic level down and the viscous slope up. They are found with or without times.
    pub fn rest_speed(&self, samples: &Samples) -> Option<f64> {
        let selection = (!self.has_memory()).then(|| self.select(samples))?;
        find_rests(self.design, &selection).map(|rests| rests.speed)
    }

    pub(super) fn has_memory(&self) -> bool {
        self.model.is_some_and(FrictionModel::has_memory)
    }

    pub(super) fn select<'a>(&self, samples: &'a Samples) -> Selection<'a> {
        let minimum_speed = self.minimum_speed.unwrap_or(0.0);
        Selection::new(samples, minimum_speed, self.has_memory(), self.design.inertia)
    }

    /// Finds the best parameters. A poor fit is no error: see its scores and warnings.
    ///
    /// # Errors
    /// There are no more usable samples than parameters, or too few different speeds; a term needs
    /// a trajectory or a position and has none; or a parameter overflows.
    pub fn fit(&self, samples: &Samples) -> Result<Fit> {
        self.fit_with_progress(samples, |_| {})
    }

    /// [`fit`](Self::fit), telling `progress` the share of the work done, from 0 to 1.
    ///
    /// # Errors
    /// As `fit`.
    pub fn fit_with_progress(
        &self,
        samples: &Samples,
        mut progress: impl FnMut(f64),
    ) -> Result<Fit> {
        let fit = self
            .settled(samples)?
            .solve(samples, &mut progress, |fitting, chosen| fitting.report(chosen, samples))?;
        progress(1.0);
        Ok(fit)
    }
}
