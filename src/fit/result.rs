//! A finished fit, and the law that it stands for.

use super::estimate::{Estimate, find, required};
use super::model::FrictionModel;
use super::parameter::Parameter;
use super::samples::{Samples, Selection, replay};
use super::score::Score;
use super::warning::Warning;
use crate::error::{Error, Result};
use crate::numerics::check;
use crate::{Asymmetric, DryLaw, LuGre, Model, Stribeck, Sum, Viscous};

/// The one type that holds every fitted steady law, as a [`Law`](crate::Law) and as a
/// [`DryLaw`]. Coulomb friction is a flat Stribeck curve, and a symmetric law has equal sides.
pub type FittedLaw = Asymmetric<Sum<Stribeck<f64>, Viscous<f64>>>;

/// The outcome of a [`Fitter`](super::Fitter). It prints as a report.
///
/// ```
/// use friction_models::fit::{Fitter, Samples};
///
/// let fit = Fitter::automatic().fit(&Samples::new(&[1.0, 2.0, 3.0], &[1.5, 2.0, 2.5])?)?;
/// let held_out = Samples::new(&[-1.0, 4.0], &[-1.6, 3.1])?;
/// assert!((fit.score_on(&held_out)?.rmse - 0.1).abs() < 1e-12);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Fit {
    /// The model that was fitted or chosen.
    pub model: FrictionModel,
    /// Everything that was fitted, with its uncertainty.
    pub parameters: Vec<Estimate>,
    /// How well the fit explains its own samples.
    pub score: Score,
    /// What to know before trusting it.
    pub warnings: Vec<Warning>,
    /// The slowest and the fastest speed that the samples cover.
    pub speed_range: [f64; 2],
    pub(super) minimum_speed: f64,
    pub(super) shape: f64,
}

impl Fit {
    /// A parameter with its uncertainty, if it was fitted.
    pub fn estimate(&self, parameter: Parameter) -> Option<&Estimate> {
        find(&self.parameters, &parameter)
    }

    /// A parameter's value, if it was fitted.
    pub fn value(&self, parameter: Parameter) -> Option<f64> {
        self.estimate(parameter).map(|estimate| estimate.value)
    }

    /// The friction as a law, without offset, inertia and regressors. Of Dahl and LuGre this is
    /// the steady curve.
    ///
    /// The transition velocity is the usual 1e-6, or less if that is not well below the measured
    /// speeds.
    ///
    /// # Errors
    /// The parameters were edited, and one is missing or out of range.
    pub fn law(&self) -> Result<FittedLaw> {
        let own_or =
            |own, shared| self.value(own).map_or_else(|| required(&self.parameters, shared), Ok);
        let side = |kinetic, viscous| -> Result<_> {
            let curve = self.curve(own_or(kinetic, Parameter::Kinetic)?)?;
            Ok(curve.plus(Viscous::new(own_or(viscous, Parameter::Viscous)?)?))
        };
        Ok(Asymmetric::new(
            side(Parameter::KineticPositive, Parameter::ViscousPositive)?,
            side(Parameter::KineticNegative, Parameter::ViscousNegative)?,
        ))
    }

    /// The friction of a Dahl or LuGre fit as a law with memory. Dahl's law is LuGre with a flat
    /// curve and no bristle damping.
    ///
    /// # Errors
    /// The model has no memory, or the parameters were edited and one is missing or out of range.
    pub fn stateful_law(&self) -> Result<LuGre<f64>> {
        self.bristles()?.with_viscous(required(&self.parameters, Parameter::Viscous)?)
    }

    fn bristles(&self) -> Result<LuGre<f64>> {
        let missing = Error::Missing { what: "a bristle stiffness; fit Dahl or LuGre to get one" };
        let stiffness = self.value(Parameter::Stiffness).ok_or(missing)?;
        let kinetic = required(&self.parameters, Parameter::Kinetic)?;
        // Bristles without friction never deflect, so any stiffness describes them.
        LuGre::new(self.curve(kinetic)?, if kinetic == 0.0 { 1.0 } else { stiffness })?
            .with_bristle_damping(self.value(Parameter::BristleDamping).unwrap_or(0.0))
    }

    fn curve(&self, kinetic: f64) -> Result<Stribeck<f64>> {
        let breakaway = self.value(Parameter::Breakaway).unwrap_or(kinetic);
        let stribeck_velocity = self.value(Parameter::StribeckVelocity).unwrap_or(1.0);
        let curve = Stribeck::new(breakaway, kinetic, stribeck_velocity)?.with_shape(self.shape)?;
        // The power of ten that is at least ten times below the slowest speed, short of underflow.
        let well_below = 10_f64.powf(self.speed_range[0].log10().floor() - 1.0).max(1e-300);
        curve.with_transition_velocity(curve.transition_velocities().min(well_below))
    }

    /// The effort that the fit expects at every row, with offset, inertia and regressors.
    ///
    /// # Errors
    /// The samples lack the times or a regressor that the fit used, or the effort overflows.
    pub fn predict(&self, samples: &Samples) -> Result<Vec<f64>> {
        let mut effort: Vec<f64> = if self.model.has_memory() {
            // The viscous part sees the velocity at the row, not that over the step before it.
            let viscous = Viscous::new(required(&self.parameters, Parameter::Viscous)?)?;
            let dry = replay(self.bristles()?, samples.motion()?.steps());
            dry.zip(&samples.velocity)
                .map(|((_, dry), &v)| dry - viscous.sliding_force(v, 1.0))
                .collect()
        } else {
            let law = self.law()?;
            let side = |velocity: f64| if velocity < 0.0 { law.negative() } else { law.positive() };
            samples.velocity.iter().map(|&v| 0.0 - side(v).sliding_force(v, 1.0)).collect()
        };
        for &Estimate { ref parameter, value, .. } in &self.parameters {
            let mut add =
                |term: &[f64]| effort.iter_mut().zip(term).for_each(|(e, x)| *e += value * x);
            match parameter {
                Parameter::Offset => effort.iter_mut().for_each(|effort| *effort += value),
                Parameter::Inertia => add(&samples.motion()?.acceleration),
                Parameter::Regressor(name) => {
                    let found = samples.regressors.iter().find(|(other, _)| other == name);
                    add(&found.ok_or(Error::Missing { what: "a regressor that the fit used" })?.1);
                }
                _ => {}
            }
        }
        check::no_overflow("predicted effort", &effort)?;
        Ok(effort)
    }

    /// The rows that count in a fit or a score: those with weight, fast enough, and clear of a
    /// trajectory's edges.
    pub fn counted_rows(&self, samples: &Samples) -> Vec<usize> {
        self.select(samples).rows
    }

    /// How well the fit explains other samples, which is the fairest test of it.
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or no row counts.
    pub fn score_on(&self, samples: &Samples) -> Result<Score> {
        Score::new(&self.select(samples), &self.predict(samples)?)
    }

    fn select<'a>(&self, samples: &'a Samples) -> Selection<'a> {
        let has_inertia = self.estimate(Parameter::Inertia).is_some();
        Selection::new(samples, self.minimum_speed, self.model.has_memory(), has_inertia)
    }
}
