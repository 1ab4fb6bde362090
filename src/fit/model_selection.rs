//! Model selection: finds the terms and the law that a log needs, by cross-validation.

use std::fmt;

use super::cross_validation::Validated;
use super::data::samples::Samples;
use super::diagnose::cause::Cause;
use super::fitter::Fitter;
use super::model::FrictionModel::{self, Asymmetric, CoulombViscous, Dahl, LuGre};
use super::numerics::statistics::{Regression, deviation, unit_of};
use super::result::Fit;
use super::solve::design::{Design, Searched};
use crate::error::{Error, Result};

/// Velocity noise below this share of the fastest speed is only rounding, and sets no minimum
/// speed.
const NEGLIGIBLE_SPEED: f64 = 1e-5;

/// The motion counts as a single sine if position and acceleration correlate below −0.98.
const ONE_SINE: f64 = 0.98;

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
    /// The fitter that reproduces this fit from `samples`.
    pub fitter: Fitter,
    /// Your samples, with a derived velocity if that was adopted. Predict and score on these, and
    /// prepare a second log in the same way.
    pub samples: Samples,
}

impl Fitter {
    /// Finds the terms and the law that a log needs, and fits them.
    ///
    /// It tries every [`Term`] that the samples allow, and adopts those that lower the RMSE of
    /// held-out rows by over 1 %, and by more than chance. Terms and a law that this fitter already
    /// asks for are kept. Unless you have set a minimum speed, a law without memory leaves out the
    /// rows at rest, and those whose direction is in doubt.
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

        // One large missing term masks the gain from another, so add them all before testing any.
        for term in [Term::Offset, Term::Inertia, Term::Load, Term::Spring, Term::Gravity] {
            best = search.with(&best, term).unwrap_or(best);
        }
        let causes;
        (best, causes) = search.with_diagnosed(best)?;
        for (count, model) in (0..).zip([Asymmetric, Dahl, LuGre]) {
            progress(0.2 + 0.1 * f64::from(count));
            // LuGre takes far longer than the others, so try it only if the log shows hysteresis.
            if model == LuGre && best.model != Dahl && !causes.contains(&Cause::Hysteresis) {
                continue;
            }
            let richer = search.with(&best, Term::Law(model));
            if let Some(richer) = richer.filter(|it| !it.ends_at_bound && it.improves_on(&best)) {
                // Diagnose again after Dahl, since a large hysteresis masks a small delay or
                // ripple.
                best = if model == Dahl { search.with_diagnosed(richer)?.0 } else { richer };
            }
        }

        progress(0.5);
        best = search.pruned(best, 0);
        // Diagnose again, since a pruned term may have masked a delay.
        let kept = best.terms.len();
        best = search.with_diagnosed(best)?.0;
        best = search.pruned(best, kept);
        progress(0.7);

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

impl Search<'_> {
    /// The user's fitter with these terms added, and the samples for it. A delay or a ripple period
    /// that is set in `known` is not searched again.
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
        // Leave out rows of doubtful direction. A few with the wrong sign would dominate the cost,
        // and a law with memory would win merely by smoothing them.
        let motion = samples.motion.as_ref().filter(|_| !fitter.has_memory());
        let is_material = |speed: &f64| *speed > NEGLIGIBLE_SPEED * unit_of(&samples.velocity);
        let doubtful = motion.map(|motion| motion.doubtful_speed).filter(is_material);
        let slowest = || doubtful.into_iter().chain(fitter.rest_speed(samples)).reduce(f64::max);
        let minimum_speed = fitter.minimum_speed.or_else(slowest);
        (Fitter { minimum_speed, ..fitter }, samples)
    }

    /// Adds a derived velocity, a delay or a ripple to a model if its diagnosis names that cause.
    /// Also returns the causes.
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

    /// Backward elimination: drops each term, from index `first` on, that does not improve the
    /// prediction. The latest term is tested first, so of two that fit alike the simpler stays.
    fn pruned(&self, mut model: Validated, first: usize) -> Validated {
        for term in model.terms.clone().into_iter().skip(first).rev() {
            let others = model.terms.iter().copied().filter(|&other| other != term).collect();
            let is_enough = |simpler: &Validated| match term {
                // The logged velocity lags, so the derived one stays unless the logged one predicts
                // better.
                Term::DerivedVelocity => simpler.improves_on(&model),
                // Under a single sine, prefer the inertia. A negative spring fits the same effort,
                // and would always win because the position is less noisy than the acceleration.
                Term::Spring if simpler.has_inertia && self.is_one_sine() => true,
                _ => !model.improves_on(simpler),
            };
            model =
                self.validated(others, Some(model.design)).ok().filter(is_enough).unwrap_or(model);
        }
        model
    }

    /// Whether the acceleration is a multiple of the position, as in a single sine.
    fn is_one_sine(&self) -> bool {
        self.samples.position().zip(self.samples.acceleration()).is_some_and(|(x, a)| {
            Regression::through(x, a).slope * deviation(x) < -ONE_SINE * deviation(a)
        })
    }

    /// A model with one more term, if that is new and the samples allow it. A law replaces any
    /// other.
    fn with(&self, model: &Validated, term: Term) -> Option<Validated> {
        let given = self.given.design;
        let is_open = match term {
            // With only one direction, an offset cannot be told from the kinetic level.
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
        // Dahl's lag resembles a delay, so the delay is searched again when Dahl enters.
        let known = (term != Term::Law(Dahl)).then_some(model.design);
        is_open.then(|| self.validated(others.chain([term]).collect(), known).ok())?
    }

    /// Cross-validates a model. An automatically chosen Stribeck law is replaced by Coulomb plus
    /// viscous if that predicts better.
    fn validated(&self, terms: Vec<Term>, known: Option<Design>) -> Result<Validated> {
        let (fitter, samples) = self.fitter(&terms, known);
        let fitter = fitter.settled(samples)?;
        let own = Validated::new(fitter, samples, terms)?;
        if fitter.model.is_some() || own.model == CoulombViscous {
            return Ok(own);
        }
        let plain = Validated::new(
            Fitter { model: Some(CoulombViscous), ..fitter },
            samples,
            own.terms.clone(),
        )?;
        Ok(if plain.improves_on(&own) { plain } else { own })
    }
}
