//! The settings of a fit, and the choice and report of its model.

use super::data::input::require_count;
use super::data::samples::Samples;
use super::data::selection::Selection;
use super::diagnose::choice::{Improvement, shows_peak};
use super::diagnose::omission::omissions;
use super::diagnose::rest::find_rests;
use super::diagnose::warning::Warning;
use super::model::FrictionModel;
use super::numerics::statistics::{deviation, mean};
use super::numerics::vectorised::count;
use super::parameter::Parameter;
use super::result::Fit;
use super::score::Score;
use super::solve::design::{DEFAULT_SHAPE, Design};
use super::solve::loss::Loss;
use super::solve::rivals::Reading;
use super::solve::solved::Solved;
use crate::error::Result;
use crate::numerics::check::Rule;

/// A load whose standard deviation is below this share of its mean is one load and a sensor's noise.
const ONE_LOAD: f64 = 0.05;

/// A sweep through zero shows the breakaway level once it is this many times slower than the
/// Stribeck velocity, where a Gaussian curve has 94 % of its peak.
const BELOW_STRIBECK: f64 = 4.0;

/// What to fit, and how.
///
/// ```text
/// effort = friction(velocity, load) + inertia·acceleration + offset + Σ coefficient·regressor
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
    design: Design,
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
        Self { model: None, design: Design::PLAIN, loss: Loss::Squared, minimum_speed: 0.0 }
    }

    /// Also fits a constant effort. It takes both directions to tell it from the kinetic level.
    ///
    /// Where runs differ by more than noise and one of them moves both ways, the second to the 33rd
    /// each get a [`RunOffset`](Parameter::RunOffset).
    #[must_use]
    pub fn with_offset(self) -> Self {
        Self { design: Design { offset: true, ..self.design }, ..self }
    }

    /// Also fits the inertia, which takes a [`Trajectory`](super::Trajectory).
    #[must_use]
    pub fn with_inertia(self) -> Self {
        Self { design: Design { inertia: true, ..self.design }, ..self }
    }

    /// Fits no level per load even if the samples have a load. The report still says if the
    /// residuals follow it.
    #[must_use]
    pub fn without_load(self) -> Self {
        Self { design: Design { load: false, ..self.design }, ..self }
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
        Ok(Self { minimum_speed: Rule::NonNegative.check("minimum speed", speed)?, ..self })
    }

    /// The [minimum speed](Self::with_minimum_speed) that leaves out the rows at rest, if the fit
    /// would [warn](Warning::Standstill) of any. Dahl and LuGre have a use for such rows.
    ///
    /// A logged velocity is seldom exactly zero at rest, and its sign is then noise. Such rows pull
    /// the kinetic level down and the viscous slope up. They are found with or without times.
    pub fn rest_speed(&self, samples: &Samples) -> Option<f64> {
        let selection = (!self.has_memory()).then(|| self.select(samples))?;
        find_rests(self.design, &selection).map(|rests| rests.speed)
    }

    fn has_memory(&self) -> bool {
        self.model.is_some_and(FrictionModel::has_memory)
    }

    fn select<'a>(&self, samples: &'a Samples) -> Selection<'a> {
        Selection::new(samples, self.minimum_speed, self.has_memory(), self.design.inertia)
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
        let selection = &self.select(samples);
        // The simplest model has two parameters, and one more row leaves a residual.
        let moving = count(&selection.velocity, |v| v != 0.0);
        require_count("usable samples in motion", 3, moving)?;
        if !self.has_memory() {
            selection.require_speeds("different speeds", 2, |_| true)?;
        }
        let fitting = Fitting { fitter: *self, selection }.with_run_offsets_if_needed();
        let fit = match self.model {
            None => fitting.best_model(&mut progress),
            Some(model) => fitting.named_model(model, &mut progress),
        }?;
        progress(1.0);
        Ok(fit)
    }
}

/// A fitter at work on one selection of rows.
struct Fitting<'a> {
    fitter: Fitter,
    selection: &'a Selection<'a>,
}

impl Fitting<'_> {
    fn solve(&self, model: FrictionModel, progress: &mut dyn FnMut(f64)) -> Result<Solved> {
        let problem = self.fitter.design.problem(model, self.selection)?;
        Solved::new(problem, self.fitter.loss, progress)
    }

    /// Solves Coulomb plus viscous or Stribeck on the columns of the other, which are the same.
    fn solve_like(
        &self,
        other: &Solved,
        model: FrictionModel,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Solved> {
        let problem = self.fitter.design.problem_like(&other.problem, model, self.selection)?;
        Solved::new(problem, self.fitter.loss, progress)
    }

    /// Gives each run its own offset if that is significant. Where no run moves both ways, such
    /// offsets would take the place of the friction.
    fn with_run_offsets_if_needed(self) -> Self {
        let design = Design { run_offsets: true, ..self.fitter.design };
        let apart = Self { fitter: Fitter { design, ..self.fitter }, ..self };
        let gain = || {
            let runs = design.offset.then(|| self.selection.runs())?;
            (runs.len() > 1 && runs.iter().any(|&(_, both_ways)| both_ways)).then_some(())?;
            let model = self.fitter.model.unwrap_or(FrictionModel::CoulombViscous);
            let shared = self.solve(model, &mut |_| {}).ok()?;
            let rich = shared.carried_to(design.problem(model, self.selection).ok()?)?;
            Improvement::between(self.selection, &shared, &rich)
        };
        if gain().is_some() { apart } else { self }
    }

    /// The load at the rows of the fit, if it is fitted.
    fn load(&self) -> Option<Vec<f64>> {
        self.fitter.design.load(self.selection.samples).map(|load| self.selection.pick(load))
    }

    /// The exponent of the Stribeck curve, whether it was fitted or given.
    fn shape(&self, solved: &Solved) -> f64 {
        solved.value(&Parameter::Shape).or(self.fitter.design.shape).unwrap_or(DEFAULT_SHAPE)
    }

    fn shows_peak(&self, solved: &Solved) -> bool {
        let load = self.load().map_or(0.0, |load| mean(&load));
        shows_peak(solved, self.shape(solved), load, self.selection.speed_range())
    }

    /// What a Stribeck fit gains over Coulomb plus viscous, if it has found a real peak.
    fn peak(&self, stribeck: &Solved) -> Option<Improvement> {
        let simple = || self.solve_like(stribeck, FrictionModel::CoulombViscous, &mut |_| {}).ok();
        Improvement::between(self.selection, &self.shows_peak(stribeck).then(simple)??, stribeck)
    }

    /// Whether a peak shows once an offset has taken up the difference between the directions.
    fn has_peak_beside_offset(&self) -> bool {
        let fitting = Self { fitter: self.fitter.with_offset(), ..*self };
        let stribeck = fitting.solve(FrictionModel::Stribeck, &mut |_| {});
        stribeck.is_ok_and(|stribeck| fitting.peak(&stribeck).is_some())
    }

    /// Fits the model that the user named, and says so if the data do not bear it out.
    fn named_model(&self, model: FrictionModel, progress: &mut dyn FnMut(f64)) -> Result<Fit> {
        let solved = self.solve(model, progress)?;
        let lacks_peak = match model {
            FrictionModel::Stribeck => self.peak(&solved).is_none(),
            FrictionModel::LuGre => !self.shows_peak(&solved),
            _ => false,
        };
        self.report(model, solved, lacks_peak.then_some(Warning::NoStribeckPeak).as_slice())
    }

    /// Fits the models without memory, and reports the simplest that the data support.
    fn best_model(&self, progress: &mut dyn FnMut(f64)) -> Result<Fit> {
        let simple = self.solve(FrictionModel::CoulombViscous, &mut |_| {})?;
        // A model that the rows cannot determine is simply no candidate.
        let candidate = |solved: Solved| {
            Some((Improvement::between(self.selection, &simple, &solved)?, solved))
        };
        let stribeck = self.solve_like(&simple, FrictionModel::Stribeck, progress).ok();
        let peaked = stribeck.filter(|solved| self.shows_peak(solved)).and_then(candidate);
        let may_differ = !self.fitter.design.offset && self.selection.moves_both_ways();
        let asymmetric = may_differ.then(|| self.solve(FrictionModel::Asymmetric, &mut |_| {}));
        let unequal = asymmetric.and_then(|solved| candidate(solved.ok()?));
        let to_beat = unequal.as_ref().map_or(0.0, |(improvement, _)| improvement.evidence);
        match (peaked, unequal) {
            (Some((improvement, solved)), _) if improvement.evidence > to_beat => {
                self.report(FrictionModel::Stribeck, solved, &[])
            }
            (peaked, Some((improvement, solved))) => {
                let has_peak = peaked.is_some() || self.has_peak_beside_offset();
                let peak =
                    if has_peak { Warning::StribeckPeakLeftOut } else { Warning::NoStribeckPeak };
                let findings = [improvement.as_unequal_directions(), peak];
                self.report(FrictionModel::Asymmetric, solved, &findings)
            }
            _ => self.report(FrictionModel::CoulombViscous, simple, &[Warning::NoStribeckPeak]),
        }
    }

    fn report(&self, model: FrictionModel, solved: Solved, findings: &[Warning]) -> Result<Fit> {
        let (selection, samples) = (self.selection, self.selection.samples);
        let (speed_range, minimum_speed) = (selection.speed_range(), self.fitter.minimum_speed);
        let Reading { design, solved, rivals } =
            Reading::best(model, self.fitter.design, selection, solved);
        let (parameters, about_estimates) = solved.estimates(&rivals)?;
        let mut warnings = omissions(design, selection, &solved);
        warnings.extend(self.one_load());
        warnings.extend(about_estimates);
        warnings.extend_from_slice(findings);
        if model != FrictionModel::Asymmetric && selection.moves_both_ways() {
            let asymmetry = Improvement::by_asymmetry(selection, &solved);
            warnings.extend(asymmetry.map(Improvement::as_unequal_directions));
        }
        let stops_short =
            |knee: f64| samples.motion.is_none() || BELOW_STRIBECK * speed_range[0] > knee;
        if !model.has_memory()
            && solved.value(&Parameter::StribeckVelocity).is_some_and(stops_short)
        {
            warnings.push(Warning::BreakawayExtrapolated { slowest_speed: speed_range[0] });
        }
        warnings.extend(self.wrong_sign(&solved));
        warnings.extend(samples.warnings.iter().filter(|warning| !warning.denies_noise()).cloned());
        let (score, shape, stepping) =
            (Score::default(), self.shape(&solved), Some(design.stepping));
        // What follows reuses the memory of the columns.
        drop(solved);
        // What makes the whole fit wrong comes first.
        let rests = (!model.has_memory()).then(|| find_rests(design, selection)).flatten();
        let standstill = rests.map(|r| Warning::Standstill { count: r.count, speed: r.speed });
        let of_samples = samples.warnings.iter().filter(|warning| warning.denies_noise()).cloned();
        warnings.splice(..0, of_samples.chain(standstill));
        let fit =
            Fit { model, parameters, score, warnings, speed_range, minimum_speed, shape, stepping };
        Ok(Fit { score: fit.score_rows(selection)?, ..fit })
    }

    fn one_load(&self) -> Option<Warning> {
        let load = self.load().filter(|load| deviation(load) <= ONE_LOAD * mean(load))?;
        Some(Warning::OneLoad { load: mean(&load) })
    }

    /// Warns if no friction was found and most efforts oppose their velocity.
    fn wrong_sign(&self, solved: &Solved) -> Option<Warning> {
        use Parameter::{Kinetic, KineticNegative, KineticPerLoad, KineticPositive};
        use Parameter::{Viscous, ViscousNegative, ViscousPositive};
        let Selection { samples, rows, velocity, .. } = self.selection;
        let friction = [
            Kinetic,
            KineticPerLoad,
            KineticPositive,
            KineticNegative,
            Viscous,
            ViscousPositive,
            ViscousNegative,
        ];
        let mut friction = solved.parameters().iter().filter(|name| friction.contains(name));
        let opposes = |&(row, v): &(usize, &f64)| samples.effort[row] * v.signum() < 0.0;
        let opposed = rows.iter().zip(velocity.iter()).filter(opposes);
        (friction.all(|name| solved.is_at_bound(name)) && 2 * opposed.count() > rows.len())
            .then_some(Warning::EffortOpposesMotion)
    }
}
