//! The result of a fit, which builds the fitted law and predicts efforts.

use super::data::samples::Samples;
use super::data::selection::Selection;
use super::diagnose::warning::Warning;
use std::borrow::Cow;

use super::diagnose::cause::Cause;
use super::diagnose::stepwise::ENTRY_RMSE_RATIO;
use super::estimate::{Estimate, find, required};
use super::model::FrictionModel;
use super::numerics::vectorised::{add_scaled, update_with};
use super::parameter::Parameter;
use super::score::Score;
use super::solve::batched::{sharp_transition, sliding_efforts};
use super::solve::design::term;
use super::solve::history::{History, Stepping};
use crate::error::{Error, Result};
use crate::law::AtLoad;
use crate::numerics::check::{self, Rule};
use crate::{Asymmetric, DryLaw, Law, LuGre, Model, Stribeck, Sum, Viscous};

/// The one type that holds every fitted steady law, as a [`Law`](crate::Law) and as a
/// [`DryLaw`]. Coulomb friction is a flat Stribeck curve, and a symmetric law has equal sides.
pub type FittedLaw = Asymmetric<Sum<Stribeck<f64>, Viscous<f64>>>;

/// A fitted steady law that follows the load: a fixed part, plus a curve per unit of load.
pub type LoadedLaw = Sum<AtLoad<FittedLaw, f64>, Stribeck<f64>>;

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
    /// How the velocity is interpolated between rows. A saved fit without this field means `Held`.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub(super) stepping: Option<Stepping>,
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

    /// The speed below which rows were left out.
    pub fn minimum_speed(&self) -> f64 {
        self.minimum_speed
    }

    /// The effects in the log that the model lacks, the largest first. It is empty for a clean log.
    pub fn causes(&self) -> Vec<Cause> {
        self.ranked_warnings()
            .into_iter()
            .filter_map(|warning| Some(self.rank(warning)?.0))
            .collect()
    }

    /// The warnings that the report shows, with those that name a [cause](Self::causes) first and
    /// in that order. It leaves out [`NoStribeckPeak`](Warning::NoStribeckPeak), and unequal
    /// directions that account for under 2 % of the RMSE.
    pub fn ranked_warnings(&self) -> Vec<&Warning> {
        let is_shown = |warning: &&Warning| match **warning {
            Warning::UnequalDirections { rmse_ratio } => rmse_ratio < ENTRY_RMSE_RATIO,
            ref other => *other != Warning::NoStribeckPeak,
        };
        let share_left = |warning| self.rank(warning).map_or(f64::INFINITY, |(_, share)| share);
        let mut shown: Vec<&Warning> = self.warnings.iter().filter(is_shown).collect();
        shown.sort_by(|a, b| share_left(a).total_cmp(&share_left(b)));
        shown
    }

    /// A warning's cause and RMSE ratio. Unequal directions are no cause if the law is asymmetric.
    fn rank(&self, warning: &Warning) -> Option<(Cause, f64)> {
        let is_asymmetric = self.model == FrictionModel::Asymmetric;
        warning.rank().filter(|(cause, _)| !(is_asymmetric && *cause == Cause::Directions))
    }

    /// The friction as a law, without offset, inertia and regressors. For Dahl and LuGre this is
    /// the steady curve.
    ///
    /// Its levels are efforts at the load of the test, so use it at a load of 1, as `force` does.
    ///
    /// The transition velocity is the usual 1e-6, or less if that is needed to keep it ten times
    /// below the slowest measured speed.
    ///
    /// # Errors
    /// A load was fitted, so [`loaded_law`](Self::loaded_law) is needed; or the parameters were
    /// edited, and one is missing or out of range.
    pub fn law(&self) -> Result<FittedLaw> {
        self.require_no_load("one level for every load; take this fit's `loaded_law`")?;
        self.fixed_law()
    }

    /// The friction under any load, in the units of [`Samples::with_load`]: the fixed part,
    /// pinned with [`at_load`](Model::at_load), plus the part per load. If no load was fitted, the
    /// second part is zero. Otherwise it is as [`law`](Self::law).
    ///
    /// ```
    /// use friction_models::fit::{Fitter, Samples};
    /// use friction_models::prelude::*;
    ///
    /// let (velocity, load) = ([1.0, 2.0, 1.0, 2.0, 3.0], [0.0, 0.0, 10.0, 10.0, 5.0]);
    /// let effort = [1.5, 2.0, 4.5, 5.0, 4.0]; // 1 + 0.5·velocity + 0.3·load
    /// let fit = Fitter::automatic().fit(&Samples::new(&velocity, &effort)?.with_load(&load)?)?;
    /// assert!((fit.loaded_law()?.force_under(4.0, 20.0) + 9.0).abs() < 1e-9);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// The parameters were edited, and one is missing or out of range.
    pub fn loaded_law(&self) -> Result<LoadedLaw> {
        let kinetic = self.value(Parameter::KineticPerLoad).unwrap_or(0.0);
        let breakaway = self.value(Parameter::BreakawayPerLoad).unwrap_or(kinetic);
        Ok(self.fixed_law()?.at_load(1.0)?.plus(self.curve(breakaway, kinetic)?))
    }

    fn require_no_load(&self, what: &'static str) -> Result<()> {
        self.value(Parameter::KineticPerLoad).map_or(Ok(()), |_| Err(Error::Missing { what }))
    }

    fn fixed_law(&self) -> Result<FittedLaw> {
        let own_or =
            |own, shared| self.value(own).map_or_else(|| required(&self.parameters, shared), Ok);
        let side = |kinetic, viscous| -> Result<_> {
            let kinetic = own_or(kinetic, Parameter::Kinetic)?;
            let curve = self.curve(self.value(Parameter::Breakaway).unwrap_or(kinetic), kinetic)?;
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
    /// The model has no memory; a load was fitted, so [`stateful_law_at`](Self::stateful_law_at) is
    /// needed; or the parameters were edited, and one is missing or out of range.
    pub fn stateful_law(&self) -> Result<LuGre<f64>> {
        self.require_no_load("one level for every load; take this fit's `stateful_law_at`")?;
        self.stateful_law_at(0.0)
    }

    /// [`stateful_law`](Self::stateful_law) with the levels that it has at this load. Bristles
    /// deflect alike under any load, so one state serves the laws for all loads.
    ///
    /// # Errors
    /// The model has no memory, the load is negative or not finite, or the parameters were edited
    /// and one is missing or out of range.
    pub fn stateful_law_at(&self, load: f64) -> Result<LuGre<f64>> {
        let bristles = self.bristles([1.0, Rule::NonNegative.check("load", load)?])?;
        bristles.with_viscous(required(&self.parameters, Parameter::Viscous)?)
    }

    /// The LuGre law whose parameters are `fixed` times the fixed ones plus `load` times those per
    /// load. It has no viscous part.
    fn bristles(&self, [fixed, load]: [f64; 2]) -> Result<LuGre<f64>> {
        use Parameter::{Breakaway, BristleDamping, Kinetic, Stiffness};
        use Parameter::{
            BreakawayPerLoad, BristleDampingPerLoad, KineticPerLoad, StiffnessPerLoad,
        };
        let mixed = |own, per_load| {
            Some(fixed * self.value(own)? + load * self.value(per_load).unwrap_or(0.0))
        };
        let missing = Error::Missing { what: "a bristle stiffness; fit Dahl or LuGre to get one" };
        let stiffness = mixed(Stiffness, StiffnessPerLoad).ok_or(missing)?;
        let kinetic = fixed * required(&self.parameters, Kinetic)?
            + load * self.value(KineticPerLoad).unwrap_or(0.0);
        let curve = self.curve(mixed(Breakaway, BreakawayPerLoad).unwrap_or(kinetic), kinetic)?;
        // Bristles without friction never deflect, so any stiffness describes them.
        LuGre::new(curve, if kinetic == 0.0 { 1.0 } else { stiffness })?
            .with_bristle_damping(mixed(BristleDamping, BristleDampingPerLoad).unwrap_or(0.0))
    }

    fn curve(&self, breakaway: f64, kinetic: f64) -> Result<Stribeck<f64>> {
        let stribeck_velocity = self.value(Parameter::StribeckVelocity).unwrap_or(1.0);
        let curve = Stribeck::new(breakaway, kinetic, stribeck_velocity)?.with_shape(self.shape)?;
        // The largest power of ten at least ten times below the slowest speed, kept from underflow.
        let well_below = 10_f64.powf(self.speed_range[0].log10().floor() - 1.0).max(1e-300);
        curve.with_transition_velocity(curve.transition_velocities().min(well_below))
    }

    /// The effort that the fit expects at every row, with all the terms beside the friction.
    ///
    /// # Errors
    /// The samples lack the times, the position, the load or a regressor that the fit used, or the
    /// effort overflows.
    pub fn predict(&self, samples: &Samples) -> Result<Vec<f64>> {
        self.predict_aligned(&*self.aligned(samples)?)
    }

    /// The samples with the fitted delay undone.
    pub(super) fn aligned<'a>(&self, samples: &'a Samples) -> Result<Cow<'a, Samples>> {
        samples.aligned(self.value(Parameter::Delay))
    }

    fn predict_aligned(&self, samples: &Samples) -> Result<Vec<f64>> {
        let mut effort = self.friction(samples)?;
        for Estimate { parameter, value, .. } in &self.parameters {
            if let Some(term) = term(parameter, samples, self.value(Parameter::RipplePeriod))? {
                add_scaled(&mut effort, *value, &term);
            }
        }
        check::no_overflow("predicted effort", &effort)?;
        Ok(effort)
    }

    /// The effort that the friction alone takes at every row.
    fn friction(&self, samples: &Samples) -> Result<Vec<f64>> {
        let missing = Error::Missing { what: "a load at each row, which the fit used" };
        let load = self.value(Parameter::KineticPerLoad).map(|_| samples.load().ok_or(missing));
        let load = load.transpose()?;
        if self.model.has_memory() {
            self.friction_with_memory(samples, load)
        } else {
            self.steady_friction(&samples.velocity, load)
        }
    }

    fn friction_with_memory(&self, samples: &Samples, load: Option<&[f64]>) -> Result<Vec<f64>> {
        let viscous = Viscous::new(required(&self.parameters, Parameter::Viscous)?)?;
        let mut effort: Vec<f64> =
            samples.velocity.iter().map(|&v| 0.0 - viscous.sliding_force(v, 1.0)).collect();
        let stepping = self.stepping.unwrap_or(Stepping::Held);
        let history = History::of(samples, 0..effort.len(), stepping)?;
        let fixed = self.bristles([1.0, 0.0])?;
        history.follow(&fixed, |row, spring, damper| effort[row] += spring + damper);
        if let Some(load) = load {
            history.follow(&self.bristles([0.0, 1.0])?, |row, spring, damper| {
                effort[row] += load[row] * (spring + damper);
            });
        }
        Ok(effort)
    }

    fn steady_friction(&self, velocity: &[f64], load: Option<&[f64]>) -> Result<Vec<f64>> {
        let (law, transition) = (self.loaded_law()?, sharp_transition(velocity));
        let (fixed, per_load) = (law.first().law(), law.second());
        let dry = |curve: &Stribeck<f64>, load: Option<&[f64]>| -> Result<Vec<f64>> {
            let curve = curve.with_transition_velocity(transition)?;
            let mut effort = vec![0.0; velocity.len()];
            sliding_efforts(&curve, velocity, load, 0.0, &mut effort).map(|()| effort)
        };
        let of_side = |side: &Sum<Stribeck<f64>, Viscous<f64>>| -> Result<Vec<f64>> {
            let (mut effort, viscous) = (dry(side.first(), None)?, *side.second());
            update_with(&mut effort, velocity, move |dry, v| dry - viscous.force(v));
            Ok(effort)
        };
        let mut effort = of_side(fixed.positive())?;
        if fixed.negative() != fixed.positive() {
            let backwards = of_side(fixed.negative())?;
            for row in (0..velocity.len()).filter(|&row| velocity[row] < 0.0) {
                effort[row] = backwards[row];
            }
        }
        if load.is_some() {
            add_scaled(&mut effort, 1.0, &dry(per_load, load)?);
        }
        Ok(effort)
    }

    /// The rows that a fit or a score uses: those that have a positive weight, are fast enough, and
    /// lie outside a trajectory's trimmed ends.
    pub fn counted_rows(&self, samples: &Samples) -> Vec<usize> {
        self.select(&self.aligned(samples).unwrap_or(Cow::Borrowed(samples))).rows.iter().collect()
    }

    /// How well the fit explains these samples, counting rows as the fit did. For a log from
    /// another session, see [`validate`](Self::validate).
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or no row counts.
    pub fn score_on(&self, samples: &Samples) -> Result<Score> {
        self.score_rows(&self.select(&*self.aligned(samples)?))
    }

    pub(super) fn score_rows(&self, selection: &Selection<'_>) -> Result<Score> {
        let score = Score::new(selection, &self.predict_aligned(selection.samples)?)?;
        let is_noise = !self.warnings.iter().any(Warning::shows_misfit);
        Ok(Score { r_squared_ceiling: score.r_squared_ceiling.filter(|_| is_noise), ..score })
    }

    pub(super) fn select<'a>(&self, samples: &'a Samples) -> Selection<'a> {
        let has_inertia = self.estimate(Parameter::Inertia).is_some();
        Selection::new(samples, self.minimum_speed, self.model.has_memory(), has_inertia)
    }
}
