//! Runs one fit: chooses the law, solves it, and assembles the result with its warnings.

use super::data::input::require_count;
use super::data::samples::Samples;
use super::data::selection::Selection;
use super::diagnose::candidates::Candidates;
use super::diagnose::choice::{Improvement, shows_peak};
use super::diagnose::rest::find_rests;
use super::diagnose::stepwise::Stepwise;
use super::diagnose::warning::Warning;
use super::fitter::Fitter;
use super::model::FrictionModel;
use super::numerics::search::Progress;
use super::numerics::statistics::{deviation, mean};
use super::numerics::vectorised::count;
use super::parameter::Parameter;
use super::result::Fit;
use super::score::Score;
use super::solve::design::{DEFAULT_SHAPE, Design};
use super::solve::rivals::Reading;
use super::solve::solved::Solved;
use crate::error::Result;

/// A load counts as constant if its standard deviation is below this share of its mean. So little
/// variation is taken for sensor noise.
const ONE_LOAD: f64 = 0.05;

/// A trajectory measures the breakaway level if its slowest speed is this many times below the
/// Stribeck velocity. A Gaussian curve still has 94 % of its peak there.
const BELOW_STRIBECK: f64 = 4.0;

impl Fitter {
    /// Chooses and solves the law at the current delay and ripple period, and passes it to `then`.
    pub(super) fn solve<R>(
        &self,
        samples: &Samples,
        progress: Progress<'_>,
        then: impl FnOnce(&Fitting<'_>, Chosen) -> Result<R>,
    ) -> Result<R> {
        let aligned = samples.aligned(self.design.delay.value())?;
        let selection = &self.select(&aligned);
        // The simplest model has two parameters, and one more row leaves a residual.
        let moving = count(&selection.velocity, |v| v != 0.0);
        require_count("usable samples in motion", 3, moving)?;
        if !self.has_memory() {
            selection.require_speeds("different speeds", 2, |_| true)?;
        }
        let fitting = Fitting { fitter: *self, selection }.with_run_offsets_if_needed();
        let chosen = match self.model {
            None => fitting.best_model(progress),
            Some(model) => fitting.named_model(model, progress),
        }?;
        then(&fitting, chosen)
    }
}

/// A solved law, with the warnings that arose in choosing it.
pub(super) struct Chosen {
    pub(super) model: FrictionModel,
    pub(super) solved: Solved,
    findings: Vec<Warning>,
}

/// A fitter together with the rows that it fits.
pub(super) struct Fitting<'a> {
    pub(super) fitter: Fitter,
    pub(super) selection: &'a Selection<'a>,
}

impl Fitting<'_> {
    fn solve(&self, model: FrictionModel, progress: Progress<'_>) -> Result<Solved> {
        let problem = self.fitter.design.problem(model, self.selection)?;
        Solved::new(problem, self.fitter.loss, progress)
    }

    /// Solves Coulomb plus viscous or Stribeck, reusing the other one's identical fixed columns.
    fn solve_like(
        &self,
        other: &Solved,
        model: FrictionModel,
        progress: Progress<'_>,
    ) -> Result<Solved> {
        let problem = self.fitter.design.problem_like(&other.problem, model, self.selection)?;
        Solved::new(problem, self.fitter.loss, progress)
    }

    /// Gives each run its own offset if that improves the fit significantly. One run must move in
    /// both directions, or the offsets could not be told from the friction.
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
    fn named_model(&self, model: FrictionModel, progress: Progress<'_>) -> Result<Chosen> {
        let solved = self.solve(model, progress)?;
        let lacks_peak = match model {
            FrictionModel::Stribeck => self.peak(&solved).is_none(),
            FrictionModel::LuGre => !self.shows_peak(&solved),
            _ => false,
        };
        let findings = Vec::from_iter(lacks_peak.then_some(Warning::NoStribeckPeak));
        Ok(Chosen { model, solved, findings })
    }

    /// Fits the models without memory, and reports the simplest that the data support.
    fn best_model(&self, progress: Progress<'_>) -> Result<Chosen> {
        let simple = self.solve(FrictionModel::CoulombViscous, &mut |_| {})?;
        // A model that the rows cannot determine is simply no candidate.
        let candidate = |solved: Solved| {
            Some((Improvement::between(self.selection, &simple, &solved)?, solved))
        };
        let stribeck = self.solve_like(&simple, FrictionModel::Stribeck, progress).ok();
        let peaked = stribeck.filter(|solved| self.shows_peak(solved)).and_then(candidate);
        let may_differ = self.fitter.may_be_asymmetric
            && !self.fitter.design.offset
            && self.selection.moves_both_ways();
        let asymmetric = may_differ.then(|| self.solve(FrictionModel::Asymmetric, &mut |_| {}));
        let unequal = asymmetric.and_then(|solved| candidate(solved.ok()?));
        let to_beat = unequal.as_ref().map_or(0.0, |(improvement, _)| improvement.evidence);
        let (model, solved, findings) = match (peaked, unequal) {
            (Some((improvement, solved)), _) if improvement.evidence > to_beat => {
                (FrictionModel::Stribeck, solved, vec![])
            }
            (peaked, Some((improvement, solved))) => {
                let has_peak = peaked.is_some() || self.has_peak_beside_offset();
                let peak =
                    if has_peak { Warning::StribeckPeakLeftOut } else { Warning::NoStribeckPeak };
                (FrictionModel::Asymmetric, solved, vec![improvement.as_unequal_directions(), peak])
            }
            _ => (FrictionModel::CoulombViscous, simple, vec![Warning::NoStribeckPeak]),
        };
        Ok(Chosen { model, solved, findings })
    }

    /// Builds the finished fit. `logged` are the samples before the delay was undone.
    pub(super) fn report(&self, chosen: Chosen, logged: &Samples) -> Result<Fit> {
        let (selection, samples) = (self.selection, self.selection.samples);
        let (Chosen { model, solved, findings }, speed_range) = (chosen, selection.speed_range());
        let Reading { design, solved, mut rivals } =
            Reading::best(model, self.fitter.design, selection, solved);
        let profiled =
            Fitter { design, ..self.fitter }.profiled(model, &solved, logged, &mut rivals);
        let (mut parameters, mut about_estimates) = solved.estimates(&rivals)?;
        let open = profiled.iter().filter(|estimate| estimate.interval.is_none());
        about_estimates
            .extend(open.map(|it| Warning::NotIdentifiable { parameter: it.parameter.clone() }));
        parameters.extend(profiled);

        // Faults that spoil the whole fit, such as a wrapped angle, are listed first.
        let (mut warnings, of_samples): (Vec<_>, Vec<_>) =
            samples.warnings.iter().cloned().partition(Warning::shows_misfit);
        let rests = (!model.has_memory()).then(|| find_rests(design, selection)).flatten();
        let rest_speed = rests.as_ref().map_or(0.0, |rests| rests.speed);
        warnings.extend(rests.map(|r| Warning::Standstill { count: r.count, speed: r.speed }));
        // Skip the diagnosis after a wrapped angle, whose jumps would mimic every other cause.
        if self.fitter.diagnoses && !samples.warnings.iter().any(Warning::shows_misfit) {
            let candidates = Candidates::new(design, selection, &solved, rest_speed);
            let beside_lag = self.beside_lag(model, design, &candidates);
            warnings.extend(beside_lag.unwrap_or_else(|| Stepwise::new(&candidates).diagnose().1));
        }
        warnings.extend(self.one_load().into_iter().chain(about_estimates).chain(findings));
        let stops_short =
            |knee: f64| samples.motion.is_none() || BELOW_STRIBECK * speed_range[0] > knee;
        if !model.has_memory()
            && solved.value(&Parameter::StribeckVelocity).is_some_and(stops_short)
        {
            warnings.push(Warning::BreakawayExtrapolated { slowest_speed: speed_range[0] });
        }
        warnings.extend(of_samples);

        let (score, shape, stepping) =
            (Score::default(), self.shape(&solved), Some(design.stepping));
        let minimum_speed = self.fitter.minimum_speed.unwrap_or(0.0);
        // Free the columns first, so that scoring can reuse their memory.
        drop(solved);
        let fit =
            Fit { model, parameters, score, warnings, speed_range, minimum_speed, shape, stepping };
        Ok(Fit { score: fit.score_rows(selection)?, ..fit })
    }

    /// The warnings for a log whose velocity lags its position.
    ///
    /// The lag is measured from the position and the velocity alone, and it biases a fit even if
    /// the RMSE is no worse, so it gets no significance test. Other causes are sought after
    /// refitting with the velocity derived from the position.
    fn beside_lag(
        &self,
        model: FrictionModel,
        design: Design,
        logged: &Candidates<'_>,
    ) -> Option<Vec<Warning>> {
        let lag = self.selection.samples.velocity_lag()?;
        let derived = self.selection.samples.with_derived_velocity().ok()?;
        let selection = self.fitter.select(&derived);
        (count(&selection.velocity, |v| v != 0.0) > 0).then_some(())?;
        let solved = logged.solved.carried_to(design.problem(model, &selection).ok()?)?;
        let rests = (!model.has_memory()).then(|| find_rests(design, &selection)).flatten();
        let candidates =
            Candidates::new(design, &selection, &solved, rests.map_or(0.0, |it| it.speed));
        let (causes, mut warnings) = Stepwise::new(&candidates).diagnose();
        let [with, without] =
            [&candidates, logged].map(|fit| Stepwise::new(fit).rmse_with(&causes));
        warnings.push(Warning::LaggingVelocity { rmse_ratio: (with / without).min(1.0), lag });
        Some(warnings)
    }

    fn one_load(&self) -> Option<Warning> {
        let load = self.load().filter(|load| deviation(load) <= ONE_LOAD * mean(load))?;
        Some(Warning::OneLoad { load: mean(&load) })
    }
}
