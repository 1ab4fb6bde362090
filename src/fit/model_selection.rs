//! The search for the terms and the law that a log needs.

use std::fmt;

use super::data::samples::Samples;
use super::diagnose::cause::Cause;
use super::diagnose::partial_test::{NEGLIGIBLE_RESIDUAL, PartialTest, critical_value};
use super::fitter::Fitter;
use super::model::FrictionModel::{self, Asymmetric, Dahl, LuGre};
use super::numerics::statistics::{deviation, mean, unit_of};
use super::numerics::vectorised::dot;
use super::result::Fit;
use super::solve::design::{Design, Searched};
use crate::error::{Error, Result};

/// Cross-validation cuts the log into this many blocks, and holds out every fourth of them in turn.
/// Single rows would not do, since their neighbours share their noise.
const BLOCKS: usize = 32;
const FOLDS: usize = 4;

/// A term must leave at most this share of the held-out RMSE.
const WORTHWHILE: f64 = 0.99;

/// What a [model selection](Fitter::select_model) can adopt. It prints in `snake_case`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Term {
    /// As in [`Fitter::with_offset`].
    Offset,
    /// As in [`Fitter::with_inertia`].
    Inertia,
    /// A level per unit of the samples' [load](Samples::with_load).
    Load,
    /// As in [`Fitter::with_spring`].
    Spring,
    /// As in [`Fitter::with_gravity`].
    Gravity,
    /// As in [`Samples::with_derived_velocity`].
    DerivedVelocity,
    /// As in [`Fitter::with_delay`].
    Delay,
    /// As in [`Fitter::with_ripple`].
    Ripple,
    /// The asymmetric law, Dahl or LuGre.
    Law(FrictionModel),
}

impl fmt::Display for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Offset => "offset",
            Self::Inertia => "inertia",
            Self::Load => "load",
            Self::Spring => "spring",
            Self::Gravity => "gravity",
            Self::DerivedVelocity => "derived_velocity",
            Self::Delay => "delay",
            Self::Ripple => "ripple",
            Self::Law(model) => return model.fmt(formatter),
        })
    }
}

/// The outcome of [`Fitter::select_model`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelSelection {
    /// The fit of the chosen model to all rows, with whatever causes are left.
    pub fit: Fit,
    /// What was added to the fitter that you gave.
    pub adopted: Vec<Term>,
    /// The fitter that makes this fit from `samples`.
    pub fitter: Fitter,
    /// Your samples, with a derived velocity if that was adopted. Predict and score on these, and
    /// prepare a second log in the same way.
    pub samples: Samples,
}

impl Fitter {
    /// Finds the terms and the law that a log needs, and fits them.
    ///
    /// It tries every [`Term`] that the samples allow, and adopts those that predict held-out rows
    /// better: by over 1 % of the RMSE, and by more than chance. What this fitter asks for already
    /// stays, a named law too. Rows at rest are left out unless you have set a minimum speed.
    ///
    /// ```
    /// use friction_models::fit::{Fitter, Parameter, Term, Trajectory};
    ///
    /// // An arm with inertia, whose effort is logged 12 ms late.
    /// let speed = |t: f64| (1.3 * t).cos() + 0.6 * (4.1 * t).cos();
    /// let acceleration = |t: f64| -1.3 * (1.3 * t).sin() - 2.46 * (4.1 * t).sin();
    /// let needed = |t: f64| speed(t).signum() + 0.5 * speed(t) + 0.2 * acceleration(t);
    /// let time: Vec<f64> = (0..3000).map(|row| 0.005 * f64::from(row)).collect();
    /// let velocity: Vec<f64> = time.iter().map(|&t| speed(t)).collect();
    /// let effort: Vec<f64> = time.iter().map(|&t| needed(t - 0.012)).collect();
    ///
    /// let samples = Trajectory::from_velocities(&time, &velocity, &effort)?.samples()?;
    /// let found = Fitter::automatic().select_model(&samples)?;
    /// assert_eq!(found.adopted, [Term::Inertia, Term::Delay]);
    /// assert!((found.fit.value(Parameter::Delay).unwrap() - 0.012).abs() < 5e-4);
    /// assert!((found.fit.value(Parameter::Inertia).unwrap() - 0.2).abs() < 1e-3);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or the effort has the wrong [sign](Cause::Sign).
    pub fn select_model(&self, samples: &Samples) -> Result<ModelSelection> {
        self.select_model_with_progress(samples, |_| {})
    }

    /// [`select_model`](Self::select_model), telling `progress` the share of the work done.
    ///
    /// # Errors
    /// As `select_model`.
    pub fn select_model_with_progress(
        &self,
        samples: &Samples,
        mut progress: impl FnMut(f64),
    ) -> Result<ModelSelection> {
        let mut search = Search { given: *self, samples, derived: None };
        let mut best = search.validated(Vec::new(), None)?;

        // Large terms hide each other, so all enter before any is tested.
        for term in [Term::Offset, Term::Inertia, Term::Load, Term::Spring, Term::Gravity] {
            best = search.with(&best, term).unwrap_or(best);
        }
        let causes;
        (best, causes) = search.with_diagnosed(best)?;
        for (count, model) in (0..).zip([Asymmetric, Dahl, LuGre]) {
            progress(0.2 + 0.1 * f64::from(count));
            // LuGre takes far longer than the others, so it needs a sign of memory.
            if model == LuGre && best.model != Dahl && !causes.contains(&Cause::Hysteresis) {
                continue;
            }
            let richer = search.with(&best, Term::Law(model));
            if let Some(richer) = richer.filter(|it| !it.ends_at_bound && it.improves_on(&best)) {
                // A large hysteresis hides a small delay or ripple.
                best = if model == Dahl { search.with_diagnosed(richer)?.0 } else { richer };
            }
        }

        // The last to enter is the first to leave, so of two that fit alike the simpler stays.
        let entered = best.terms.clone();
        for (count, term) in entered.iter().rev().enumerate() {
            progress(0.5 + 0.2 * count as f64 / entered.len() as f64);
            let others = best.terms.iter().copied().filter(|other| other != term).collect();
            let simpler = search.validated(others, Some(best.design)).ok();
            // A velocity that is known to lag must earn its place, and not the position's rate.
            let is_enough = |simpler: &Validated| match term {
                Term::DerivedVelocity => simpler.improves_on(&best),
                _ => !best.improves_on(simpler),
            };
            best = simpler.filter(is_enough).unwrap_or(best);
        }

        let (fitter, samples) = search.fitter(&best.terms, None);
        let fitter = Self { model: Some(best.model), may_be_asymmetric: true, ..fitter };
        let fit = fitter.fit_with_progress(samples, |share| progress(0.7 + 0.3 * share))?;
        Ok(ModelSelection { fit, adopted: best.terms, fitter, samples: samples.clone() })
    }
}

struct Search<'a> {
    given: Fitter,
    samples: &'a Samples,
    /// The same samples with a derived velocity, where the logged one lags.
    derived: Option<Samples>,
}

/// A model, with how well it predicts rows that it was not fitted to.
struct Validated {
    terms: Vec<Term>,
    model: FrictionModel,
    /// It has the delay and the period that were found.
    design: Design,
    unknowns: usize,
    /// Whether the search for its bristles stopped at the end of its range.
    ends_at_bound: bool,
    /// The held-out residual at each row of the log, over the largest effort. It is NaN at rows
    /// that do not count.
    residuals: Vec<f64>,
    /// The mean squared effort, in the same unit.
    mean_square: f64,
}

impl Search<'_> {
    /// The given fitter with these terms, and the samples for it. A delay or a period that is
    /// `known` is not searched again.
    fn fitter(&self, terms: &[Term], known: Option<Design>) -> (Fitter, &Samples) {
        let start = Fitter { may_be_asymmetric: false, ..self.given.without_load() };
        let fitter = terms.iter().fold(start, |fitter, term| match *term {
            Term::Offset => fitter.with_offset(),
            Term::Inertia => fitter.with_inertia(),
            Term::Load => Fitter { design: Design { load: true, ..fitter.design }, ..fitter },
            Term::Spring => fitter.with_spring(),
            Term::Gravity => fitter.with_gravity(),
            Term::DerivedVelocity => fitter,
            Term::Delay => fitter.with_delay(),
            Term::Ripple => fitter.with_ripple(),
            Term::Law(model) => Fitter { model: Some(model), ..fitter },
        });
        let (own, known) = (fitter.design, known.unwrap_or(Design::PLAIN));
        let kept = |own, known| {
            if own == Searched::Wanted && known != Searched::Off { known } else { own }
        };
        let design = Design {
            load: own.load || self.given.design.load,
            delay: kept(own.delay, known.delay),
            ripple_period: kept(own.ripple_period, known.ripple_period),
            ..own
        };
        let derived = self.derived.as_ref().filter(|_| terms.contains(&Term::DerivedVelocity));
        let (fitter, samples) = (Fitter { design, ..fitter }, derived.unwrap_or(self.samples));
        let minimum_speed = fitter.minimum_speed.or_else(|| fitter.rest_speed(samples));
        (Fitter { minimum_speed, ..fitter }, samples)
    }

    /// A model with the terms that need a search of their own, if its diagnosis asks for them.
    fn with_diagnosed(&mut self, mut model: Validated) -> Result<(Validated, Vec<Cause>)> {
        let (fitter, samples) = self.fitter(&model.terms, Some(model.design));
        let causes = Fitter { diagnoses: true, ..fitter }.fit(samples)?.causes();
        if causes.contains(&Cause::Sign) {
            return Err(Error::EffortOpposesMotion);
        }
        if causes.contains(&Cause::VelocityLag) {
            self.derived = self.samples.with_derived_velocity().ok();
        }
        for (term, cause) in [
            (Term::DerivedVelocity, Cause::VelocityLag),
            (Term::Delay, Cause::Delay),
            (Term::Ripple, Cause::Ripple),
        ] {
            if causes.contains(&cause) && !model.terms.contains(&term) {
                model = self.with(&model, term).unwrap_or(model);
            }
        }
        Ok((model, causes))
    }

    /// A model with one more term, if that is new and the samples allow it. A law replaces any
    /// other.
    fn with(&self, model: &Validated, term: Term) -> Option<Validated> {
        let given = self.given.design;
        let is_open = match term {
            // In one direction an offset is the kinetic level.
            Term::Offset => !given.offset && self.given.select(self.samples).moves_both_ways(),
            Term::Inertia => !given.inertia,
            Term::Load => !given.load && self.samples.load.is_some(),
            Term::Spring => !given.spring,
            Term::Gravity => !given.gravity,
            Term::DerivedVelocity => self.derived.is_some(),
            Term::Delay => given.delay == Searched::Off,
            Term::Ripple => given.ripple_period == Searched::Off,
            Term::Law(_) => self.given.model.is_none(),
        };
        let is_law = |term: &Term| matches!(term, Term::Law(_));
        let others = model.terms.iter().copied().filter(|other| !(is_law(other) && is_law(&term)));
        // Bristles lag as a delay does, so beside Dahl's the delay is searched again.
        let known = (term != Term::Law(Dahl)).then_some(model.design);
        is_open.then(|| self.validated(others.chain([term]).collect(), known).ok())?
    }

    /// Cross-validates a model.
    fn validated(&self, terms: Vec<Term>, known: Option<Design>) -> Result<Validated> {
        let (fitter, samples) = self.fitter(&terms, known);
        let fitter = fitter.settled(samples)?;
        fitter.solve(samples, &mut |_| {}, |fitting, chosen| {
            let (rows, count) = (&fitting.selection.rows, samples.effort.len());
            let (problem, mut residuals) = (&chosen.solved.problem, vec![f64::NAN; count]);
            let unit = problem.target_unit() / unit_of(&samples.effort);
            let fold_of = |row: usize| row * BLOCKS.min(count) / count % FOLDS;
            for fold in 0..FOLDS {
                let kept: Vec<f64> =
                    rows.iter().map(|row| f64::from(fold_of(row) != fold)).collect();
                let fitted = chosen.solved.carried_to(problem.clone().weighted(&kept));
                let all = fitted.and_then(|fitted| problem.reevaluate(fitted.solution));
                let all = all.ok_or(Error::Overflow { name: "model" })?.residuals;
                let counted = fitter.loss.equivalent_residuals(problem, &all);
                for (row, residual) in
                    rows.iter().zip(&*counted).filter(|(row, _)| fold_of(*row) == fold)
                {
                    residuals[row] = residual * unit;
                }
            }
            let searched = terms.iter().filter(|term| matches!(term, Term::Delay | Term::Ripple));
            Ok(Validated {
                unknowns: chosen.solved.parameters().len() + searched.count(),
                mean_square: problem.target_square() * unit * unit / rows.len() as f64,
                ends_at_bound: chosen
                    .solved
                    .parameters()
                    .iter()
                    .any(|it| chosen.solved.ratio_at_bound(it).is_some()),
                model: chosen.model,
                design: fitter.design,
                residuals,
                terms,
            })
        })
    }
}

impl Validated {
    /// Whether this model predicts the rows that both count better than a simpler one.
    fn improves_on(&self, simpler: &Self) -> bool {
        let pairs = self.residuals.iter().zip(&simpler.residuals);
        let (own, other): (Vec<f64>, Vec<f64>) = pairs.filter(|(a, b)| !(*a + *b).is_nan()).unzip();
        let floor = NEGLIGIBLE_RESIDUAL.powi(2) * self.mean_square * own.len() as f64;
        if own.is_empty() {
            return false;
        }
        // Held-out residuals have paid for their unknowns already.
        let test = PartialTest::new(dot(&other, &other), &own, 0, floor);
        // That test takes a smooth misfit for few samples, and then misses a gain that every block
        // has.
        let size = own.len().div_ceil(BLOCKS);
        let blocks = own.chunks(size).zip(other.chunks(size));
        let gains: Vec<f64> =
            blocks.map(|(own, other)| dot(other, other) - dot(own, own)).collect();
        let paired = gains.len() as f64 * (mean(&gains) / deviation(&gains)).powi(2);
        let is_consistent = size > 1 && paired > critical_value(1) && test.rmse_ratio < WORTHWHILE;
        is_consistent || test.passes(self.unknowns.saturating_sub(simpler.unknowns), WORTHWHILE)
    }
}
