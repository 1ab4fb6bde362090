//! The settings of a fit, and its course.

use std::fmt;

use super::choice::{Gain, Judge, shows_peak};
use super::design::Design;
use super::estimate::{OUT_OF_RANGE, Solved};
use super::samples::{RowRule, Selection};
use super::{Fit, Loss, Parameter, Samples, Score, Warning, require_count};
use crate::error::Result;
use crate::numerics::check::Rule;

const DEFAULT_SHAPE: f64 = 2.0;

/// A law that a [`Fitter`] can fit. It prints in `kebab-case`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum FrictionModel {
    /// A kinetic level and a viscous slope.
    CoulombViscous,
    /// A level and a slope for each direction. With an offset the level is shared, because an
    /// offset and a difference in levels are the same thing.
    Asymmetric,
    /// A [`Stribeck`](crate::Stribeck) curve and a viscous slope.
    Stribeck,
    /// [`Dahl`](crate::Dahl)'s law and a viscous slope, from a trajectory that starts unloaded.
    Dahl,
    /// [`LuGre`](crate::LuGre), from a trajectory that starts unloaded.
    #[cfg_attr(feature = "serde", serde(rename = "lugre"))]
    LuGre,
}

impl FrictionModel {
    pub(super) fn has_memory(self) -> bool {
        matches!(self, Self::Dahl | Self::LuGre)
    }
}

impl fmt::Display for FrictionModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::CoulombViscous => "coulomb-viscous",
            Self::Asymmetric => "asymmetric",
            Self::Stribeck => "stribeck",
            Self::Dahl => "dahl",
            Self::LuGre => "lugre",
        })
    }
}

/// What to fit, and how.
///
/// ```text
/// effort = friction(velocity) + inertia·acceleration + offset + Σ coefficient·regressor
/// ```
///
/// By default it is plain least squares, with no offset, no inertia and no minimum speed. Laws
/// without memory leave out rows whose velocity is exactly zero, where they say nothing.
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
    model: Option<FrictionModel>,
    /// `None` if the shape is fitted.
    pub(super) shape: Option<f64>,
    pub(super) offset: bool,
    pub(super) inertia: bool,
    loss: Loss,
    minimum_speed: f64,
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
    /// That is Coulomb plus viscous, unless another passes an F test at about 0.25 % that counts
    /// only independent samples. Stribeck must also keep its kinetic level above zero and fall,
    /// viscous part included, within the measured speeds. With an offset the directions are never
    /// fitted apart, since the offset is your account of their difference; what it leaves
    /// unexplained earns a warning.
    pub fn automatic() -> Self {
        let (shape, loss) = (Some(DEFAULT_SHAPE), Loss::Squared);
        Self { model: None, shape, offset: false, inertia: false, loss, minimum_speed: 0.0 }
    }

    /// Also fits a constant effort. It takes both directions to tell it from the kinetic level.
    #[must_use]
    pub fn with_offset(self) -> Self {
        Self { offset: true, ..self }
    }

    /// Also fits the inertia, which takes a [`Trajectory`](super::Trajectory).
    #[must_use]
    pub fn with_inertia(self) -> Self {
        Self { inertia: true, ..self }
    }

    /// Sets what a residual costs.
    #[must_use]
    pub fn with_loss(self, loss: Loss) -> Self {
        Self { loss, ..self }
    }

    /// Sets the exponent of the Stribeck curve, which is 2 by default.
    ///
    /// # Errors
    /// The exponent is not positive and finite.
    pub fn with_shape(self, shape: f64) -> Result<Self> {
        Ok(Self { shape: Some(Rule::Positive.check("shape", shape)?), ..self })
    }

    /// Fits the exponent of the Stribeck curve too, between 0.5 and 4.
    #[must_use]
    pub fn with_free_shape(self) -> Self {
        Self { shape: None, ..self }
    }

    /// Leaves out slower rows, where the sign of a noisy velocity means little.
    ///
    /// # Errors
    /// The speed is negative or not finite.
    pub fn with_minimum_speed(self, speed: f64) -> Result<Self> {
        Ok(Self { minimum_speed: Rule::NonNegative.check("minimum speed", speed)?, ..self })
    }

    /// Finds the best parameters. A poor fit is no error: see its scores and warnings.
    ///
    /// # Errors
    /// There are no more usable samples than parameters, or too few different speeds; the model
    /// or the inertia needs a trajectory and has none; or a parameter overflows.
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
        let fit = self.run(samples, &mut progress)?;
        progress(1.0);
        Ok(fit)
    }

    fn run(&self, samples: &Samples, progress: &mut dyn FnMut(f64)) -> Result<Fit> {
        let has_memory = self.model.is_some_and(FrictionModel::has_memory);
        let rule = RowRule {
            minimum_speed: self.minimum_speed,
            allows_rest: has_memory,
            needs_acceleration: self.inertia,
        };
        let selection = Selection::new(samples, rule);
        require_count(
            "usable samples in motion",
            3,
            selection.velocity.iter().filter(|&&v| v != 0.0).count(),
        )?;
        if !has_memory {
            require_count("different speeds", 2, selection.distinct_speeds(2, |_| true))?;
        }
        let judge = Judge { selection: &selection, order: selection.neighbour_order() };
        let course = Course { fitter: self, judge: &judge, speeds: selection.speed_range() };
        match self.model {
            None => course.choose(progress),
            Some(model) => course.insist(model, progress),
        }
    }
}

/// One fit under way.
struct Course<'a> {
    fitter: &'a Fitter,
    judge: &'a Judge<'a>,
    speeds: [f64; 2],
}

impl<'a> Course<'a> {
    fn design(&self, model: FrictionModel) -> Result<Design<'a>> {
        Design::new(model, self.fitter, self.judge.selection, self.speeds)
    }

    fn solve<'d>(
        &self,
        design: &'d Design<'_>,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Solved<'d>> {
        let ((problem, labels), loss) = (design.problem()?, self.fitter.loss);
        let solution = loss.minimise(&problem, progress).ok_or(OUT_OF_RANGE)?;
        Ok(Solved { family: &design.basis, labels, problem, solution, loss })
    }

    fn shape(&self) -> f64 {
        self.fitter.shape.unwrap_or(DEFAULT_SHAPE)
    }

    /// What a Stribeck fit gains over Coulomb plus viscous, if it has found a real peak.
    fn peak(&self, stribeck: &Solved<'_>) -> Option<Gain> {
        if !shows_peak(stribeck, self.shape(), self.speeds) {
            return None;
        }
        let plain = self.design(FrictionModel::CoulombViscous).ok()?;
        Some(self.judge.compare(&self.solve(&plain, &mut |_| {}).ok()?, stribeck))
            .filter(|gain| gain.is_real())
    }

    /// Whether a peak shows once an offset has taken up the difference between the directions.
    fn has_peak_beside_offset(&self) -> Option<bool> {
        let course = Course { fitter: &self.fitter.with_offset(), ..*self };
        let design = course.design(FrictionModel::Stribeck).ok()?;
        Some(course.peak(&course.solve(&design, &mut |_| {}).ok()?).is_some())
    }

    /// Fits the model that the user named, and says so if the data do not bear it out.
    fn insist(&self, model: FrictionModel, progress: &mut dyn FnMut(f64)) -> Result<Fit> {
        let design = self.design(model)?;
        let solved = self.solve(&design, progress)?;
        let lacks_peak = match model {
            FrictionModel::Stribeck => self.peak(&solved).is_none(),
            FrictionModel::LuGre => !shows_peak(&solved, self.shape(), self.speeds),
            _ => false,
        };
        self.report(model, &solved, lacks_peak.then_some(Warning::NoStribeckPeak))
    }

    fn choose(&self, progress: &mut dyn FnMut(f64)) -> Result<Fit> {
        let plain = self.design(FrictionModel::CoulombViscous)?;
        let plain = self.solve(&plain, &mut |_| {})?;
        // A model that the rows cannot determine is simply no candidate.
        let stribeck = self.design(FrictionModel::Stribeck).ok();
        let peaked = stribeck.as_ref().and_then(|design| {
            let solved = self.solve(design, progress).ok()?;
            Some((self.peak(&solved)?, solved))
        });
        let may_differ = !self.fitter.offset && self.judge.selection.moves_both_ways();
        let asymmetric = self.design(FrictionModel::Asymmetric).ok().filter(|_| may_differ);
        let unequal = asymmetric.as_ref().and_then(|design| {
            let solved = self.solve(design, &mut |_| {}).ok()?;
            Some((self.judge.compare(&plain, &solved), solved)).filter(|(gain, _)| gain.is_real())
        });
        let to_beat = unequal.as_ref().map_or(0.0, |(gain, _)| gain.surplus);
        match (peaked, unequal) {
            (Some((gain, solved)), _) if gain.surplus > to_beat => {
                self.report(FrictionModel::Stribeck, &solved, None)
            }
            (peaked, Some((gain, solved))) => {
                let has_peak = peaked.is_some() || self.has_peak_beside_offset() == Some(true);
                let peak =
                    if has_peak { Warning::StribeckPeakLeftOut } else { Warning::NoStribeckPeak };
                let findings = gain.as_unequal_directions().into_iter().chain([peak]);
                self.report(FrictionModel::Asymmetric, &solved, findings)
            }
            _ => self.report(FrictionModel::CoulombViscous, &plain, [Warning::NoStribeckPeak]),
        }
    }

    fn report(
        &self,
        model: FrictionModel,
        solved: &Solved<'_>,
        findings: impl IntoIterator<Item = Warning>,
    ) -> Result<Fit> {
        let (selection, samples) = (self.judge.selection, self.judge.selection.samples);
        let jacobian = solved.problem.jacobian(&solved.solution).ok_or(OUT_OF_RANGE)?;
        let (parameters, mut warnings) = solved.estimates(&jacobian)?;
        warnings.extend(findings);
        if model != FrictionModel::Asymmetric {
            warnings.extend(
                self.judge.asymmetry(solved, &jacobian).and_then(Gain::as_unequal_directions),
            );
        }
        drop(jacobian);
        if model == FrictionModel::Stribeck && samples.motion.is_none() {
            warnings.push(Warning::BreakawayExtrapolated { slowest_speed: self.speeds[0] });
        }
        warnings.extend(self.wrong_sign(solved));
        warnings.extend(self.standstill().filter(|_| !model.has_memory()));
        warnings.extend(samples.warnings.iter().cloned());
        let mut fit = Fit {
            model,
            parameters,
            score: Score::default(),
            warnings,
            speed_range: self.speeds,
            minimum_speed: self.fitter.minimum_speed,
            shape: solved.value(Parameter::Shape).unwrap_or(self.shape()),
        };
        fit.score = Score::new(selection, &fit.predict(samples)?, &self.judge.order)?;
        Ok(fit)
    }

    fn wrong_sign(&self, solved: &Solved<'_>) -> Option<Warning> {
        use Parameter::{Kinetic, KineticNegative, KineticPositive};
        use Parameter::{Viscous, ViscousNegative, ViscousPositive};
        let selection = self.judge.selection;
        let friction =
            [Kinetic, KineticPositive, KineticNegative, Viscous, ViscousPositive, ViscousNegative];
        let mut friction = solved.labels.iter().filter(|label| friction.contains(label));
        let rows = selection.rows.iter().zip(&selection.velocity);
        let opposed = rows.filter(|&(&row, v)| selection.samples.effort[row] * v.signum() < 0.0);
        (friction.all(|label| solved.is_at_bound(label))
            && 2 * opposed.count() > selection.rows.len())
        .then_some(Warning::EffortOpposesMotion)
    }

    fn standstill(&self) -> Option<Warning> {
        let selection = self.judge.selection;
        let speed = self.speeds[1] / 500.0;
        let count = selection.velocity.iter().filter(|velocity| velocity.abs() < speed).count();
        (selection.samples.motion.is_some() && 20 * count > selection.rows.len())
            .then_some(Warning::Standstill { count, speed })
    }
}
