//! Finds the causes of a fit's residuals by stepwise regression.
//!
//! Forward selection adds the best candidate until none lowers the residuals. Large causes mask
//! each other, so the members are tested only afterwards, each against the regression without it.
//! Those that fail are dropped, and the rest are ranked by their RMSE ratio: the RMSE with the
//! member over the RMSE without it.

use super::candidates::{Alignment, Candidate, Candidates};
use super::cause::Cause;
use super::partial_test::{NEGLIGIBLE_RESIDUAL, PartialTest, critical_value};
use super::warning::Warning;
use crate::fit::numerics::linear::{Column, Span, square};
use crate::fit::numerics::scalar_search::{least, refine};
use crate::fit::parameter::Parameter;

/// The RMSE ratio below which a candidate enters the regression. Unequal directions are also
/// reported below it.
pub(crate) const ENTRY_RMSE_RATIO: f64 = 0.98;

/// The RMSE ratio below which any other cause is reported.
const REPORT_RMSE_RATIO: f64 = 0.95;

/// Residuals below this share of the fit's own are ignored, since the candidates' columns are only
/// approximate.
const NEGLIGIBLE_REMAINDER: f64 = 0.05;

/// The degrees of freedom charged for searching a period. The best of hundreds of periods gains as
/// much by chance as this many columns.
pub(crate) const PERIOD_UNKNOWNS: usize = 5;

/// The search for a nonlinear parameter treats sums of squares within this share as tied.
const TOLERANCE: f64 = 0.01;

/// A limit on the RMSE ratio so high that a search continues even if its first trials gain nothing.
const ANY_RATIO: f64 = 2.0;

/// The fit's own columns and some candidates, fitted to the effort.
struct Regression {
    members: Vec<Candidate>,
    alignment: Alignment,
    span: Span,
    residuals: Column,
}

/// The result of adding a candidate to a regression.
struct Addition {
    candidate: Candidate,
    residuals: Column,
    /// The number of unknowns that it adds.
    unknowns: usize,
}

pub(crate) struct Stepwise<'a> {
    candidates: &'a Candidates<'a>,
    /// A sum of squares added to every cost, so that gains below it do not count.
    floor: f64,
}

impl<'a> Stepwise<'a> {
    pub(crate) fn new(candidates: &'a Candidates<'a>) -> Self {
        let floor = NEGLIGIBLE_RESIDUAL.powi(2) * square(&candidates.effort) + f64::MIN_POSITIVE;
        Self { candidates, floor }
    }

    /// The causes, and the warnings about them.
    pub(crate) fn diagnose(mut self) -> (Vec<Candidate>, Vec<Warning>) {
        if self.candidates.effort.is_empty() {
            return Default::default();
        }
        let mut regression = self.regression(Vec::new());
        self.floor += NEGLIGIBLE_REMAINDER.powi(2) * square(&regression.residuals);
        let causes = self.candidates.causes();
        while let Some(next) = self.best_addition(&regression, &causes) {
            regression = self.entered(regression, next);
        }
        if self.has_wrong_sign(&regression) {
            return (Vec::new(), vec![Warning::EffortOpposesMotion]);
        }
        let (members, ratios) = self.eliminate(regression.members);
        let mut found: Vec<(Cause, Warning)> = Vec::new();
        for (member, &ratio) in members.iter().zip(&ratios) {
            for candidate in [member.clone()].into_iter().chain(self.alias(member, &members)) {
                found.push((candidate.cause, self.candidates.warning(&candidate, &members, ratio)));
            }
        }
        found.sort_by_key(|(cause, _)| *cause);
        (members, found.into_iter().map(|(_, warning)| warning).collect())
    }

    /// The RMSE of this fit, in units of effort, after adding the causes found for another fit.
    pub(crate) fn rmse_with(&self, causes: &[Candidate]) -> f64 {
        let own = causes.iter().map(|other| self.candidates.candidate(other.cause, other.number));
        let residuals = self.regression(own.collect()).residuals;
        (self.cost(&residuals) / residuals.len() as f64).sqrt()
            * self.candidates.solved.problem.target_unit()
    }

    /// The best nonlinear parameter of each of these causes, fitted jointly and without any test.
    pub(crate) fn numbers(&self, causes: &[Cause]) -> Vec<Candidate> {
        let enter = |regression: Regression, &cause: &Cause| match self.search(
            &regression,
            cause,
            ANY_RATIO,
        ) {
            Some(addition) => self.entered(regression, addition.candidate),
            None => regression,
        };
        causes.iter().fold(self.regression(Vec::new()), enter).members
    }

    fn regression(&self, members: Vec<Candidate>) -> Regression {
        self.regression_on(members, |_| true, None)
    }

    /// The regression on the members, those of the fit's own parameters that pass `test`, and any
    /// `other` column.
    fn regression_on(
        &self,
        members: Vec<Candidate>,
        test: fn(&Parameter) -> bool,
        other: Option<Column>,
    ) -> Regression {
        let alignment = self.candidates.alignment(&members);
        let added = members.iter().flat_map(|member| self.candidates.columns(member, &alignment));
        let span = Span::of(
            self.candidates.own_columns(&alignment, test).into_iter().chain(added).chain(other),
        );
        Regression {
            residuals: span.residual(self.candidates.effort.clone()),
            members,
            alignment,
            span,
        }
    }

    fn without(&self, members: &[Candidate], cause: Cause) -> Regression {
        self.regression(members.iter().filter(|member| member.cause != cause).cloned().collect())
    }

    /// Adds a candidate. It is `None` if its columns add nothing, or its coefficient has an
    /// unphysical sign.
    fn add(&self, regression: &Regression, candidate: Candidate) -> Option<Addition> {
        if candidate.cause == Cause::Delay {
            let members = [&regression.members[..], std::slice::from_ref(&candidate)].concat();
            let residuals = self.regression(members).residuals;
            return Some(Addition { candidate, residuals, unknowns: 1 });
        }
        let added =
            regression.span.beyond(self.candidates.columns(&candidate, &regression.alignment));
        let is_positive = added.directions().first()?.dot(&regression.residuals) > 0.0;
        let (is_possible, searched) = match candidate.cause {
            Cause::Sign | Cause::Inertia | Cause::Load => (is_positive, 0),
            Cause::Hysteresis => (is_positive, 1),
            Cause::Ripple => (true, PERIOD_UNKNOWNS),
            _ => (true, 0),
        };
        is_possible.then(|| Addition {
            residuals: added.residual(regression.residuals.clone()),
            unknowns: added.directions().len() + searched,
            candidate,
        })
    }

    /// Adds a cause with its best nonlinear parameter. It gives up if no first trial gets below
    /// `rmse_ratio`.
    fn search(&self, regression: &Regression, cause: Cause, rmse_ratio: f64) -> Option<Addition> {
        let add = |number: f64| self.add(regression, self.candidates.candidate(cause, number));
        let trials = self.candidates.trials(cause, &regression.alignment, &regression.residuals);
        if let [[number, 0.0]] = trials[..] {
            return add(number);
        }
        let cost = |number: f64| add(number).map_or(f64::INFINITY, |it| self.cost(&it.residuals));
        let start = least(trials.iter().map(|[number, _]| *number), cost)?;
        let [_, reach] = *trials.iter().find(|[number, _]| *number == start.0)?;
        (start.1 < rmse_ratio.powi(2) * self.cost(&regression.residuals)).then_some(())?;
        add(refine(start, reach, TOLERANCE, cost).0)
    }

    fn cost(&self, residuals: &Column) -> f64 {
        square(residuals) + self.floor
    }

    /// The most significant new candidate, taking the residuals to be independent.
    fn best_addition(&self, regression: &Regression, causes: &[Cause]) -> Option<Candidate> {
        let is_new = |&&cause: &&Cause| regression.members.iter().all(|it| it.cause != cause);
        let evidence = |addition: Addition| {
            let ratio = self.cost(&addition.residuals) / self.cost(&regression.residuals);
            let statistic = -(addition.residuals.len() as f64) * ratio.ln();
            let evidence = statistic - critical_value(addition.unknowns);
            (evidence > 0.0 && ratio.sqrt() < ENTRY_RMSE_RATIO)
                .then_some((evidence, addition.candidate))
        };
        // A first trial may be off by half, and then show only part of the gain.
        let search =
            |&cause: &Cause| evidence(self.search(regression, cause, ENTRY_RMSE_RATIO.sqrt())?);
        let best =
            causes.iter().filter(is_new).filter_map(search).max_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, candidate)| candidate)
    }

    /// The regression with one more member, after searching the others' nonlinear parameters again.
    fn entered(&self, regression: Regression, candidate: Candidate) -> Regression {
        let mut members = regression.members;
        members.push(candidate);
        for index in 0..members.len() - 1 {
            let Candidate { cause, number, .. } = members[index];
            if number != 0.0 {
                let found = self.search(&self.without(&members, cause), cause, ANY_RATIO);
                members[index] = found.map_or(members[index].clone(), |found| found.candidate);
            }
        }
        self.regression(members)
    }

    /// A candidate's RMSE ratio: `Ok` if it passes the partial test, and `Err` if not.
    fn test(&self, without: &Regression, candidate: &Candidate) -> Result<f64, f64> {
        let Addition { residuals, unknowns: added, .. } =
            self.add(without, candidate.clone()).ok_or(f64::INFINITY)?;
        let (before, unknowns) =
            (square(&without.residuals), without.span.directions().len() + added);
        // The floor enters the RMSE ratio, but not the test of significance.
        let rounding = f64::EPSILON * self.floor + f64::MIN_POSITIVE;
        let test = PartialTest {
            rmse_ratio: (self.cost(&residuals) / self.cost(&without.residuals)).sqrt(),
            ..PartialTest::new(before, residuals.as_slice(), unknowns, rounding)
        };
        let share =
            if candidate.cause == Cause::Directions { ENTRY_RMSE_RATIO } else { REPORT_RMSE_RATIO };
        if test.passes(added, share) { Ok(test.rmse_ratio) } else { Err(test.rmse_ratio) }
    }

    /// Drops the weakest member that fails the test, until all pass. Returns them with their
    /// ratios.
    fn eliminate(&self, mut members: Vec<Candidate>) -> (Vec<Candidate>, Vec<f64>) {
        loop {
            let test =
                |member: &Candidate| self.test(&self.without(&members, member.cause), member);
            let tests: Vec<_> = members.iter().map(test).collect();
            let failed = tests.iter().enumerate().filter_map(|(k, test)| Some((k, test.err()?)));
            match failed.max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((weakest, _)) => members.remove(weakest),
                None => return (members, tests.into_iter().flatten().collect()),
            };
        }
    }

    /// The confounded cause, if it fits about as well as this member: position for inertia, or the
    /// reverse. Under a single sine, the two have the same column.
    fn alias(&self, member: &Candidate, members: &[Candidate]) -> Option<Candidate> {
        let cause = match member.cause {
            Cause::Inertia => Cause::Position,
            Cause::Position => Cause::Inertia,
            _ => return None,
        };
        let is_open = self.candidates.causes().contains(&cause)
            && (cause == Cause::Inertia || self.candidates.has_logged_position());
        (is_open && members.iter().all(|other| other.cause != cause)).then_some(())?;
        let (other, without) =
            (self.candidates.candidate(cause, 0.0), self.without(members, member.cause));
        let [own, swapped] = [member, &other].map(|candidate| self.test(&without, candidate).ok());
        (own? > REPORT_RMSE_RATIO * swapped?).then_some(other)
    }

    /// Whether the effort opposes the velocity, once the terms beside the friction are allowed for.
    fn has_wrong_sign(&self, regression: &Regression) -> bool {
        let is_beside =
            |it: &&Candidate| matches!(it.cause, Cause::Inertia | Cause::Position | Cause::Ripple);
        let members = regression.members.iter().filter(is_beside).cloned().collect();
        let without =
            self.regression_on(members, Parameter::is_beside_friction, self.candidates.offset());
        match self.test(&without, &self.candidates.candidate(Cause::Sign, 0.0)) {
            Ok(_) => true,
            // A few rows are never significant, so skip that test if the fitted friction is zero.
            Err(rmse_ratio) => {
                !self.candidates.solved.has_friction() && rmse_ratio < REPORT_RMSE_RATIO
            }
        }
    }
}
