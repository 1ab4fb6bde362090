//! Other readings of the same log, and how far they would move a fit.
//!
//! A standard error knows only the noise in the effort. But the motion between the rows, and under
//! the noise of its own sensor, is a guess too. So the fit is carried over to a second guess at
//! each, and the intervals grow by the distance.

use super::design::Design;
use super::history::Stepping;
use super::solved::{Rival, Solved};
use crate::fit::data::selection::Selection;
use crate::fit::diagnose::partial_test::PartialTest;
use crate::fit::model::FrictionModel;
use crate::fit::numerics::linear::NormalEquations;

/// A reading is ruled out if its χ² is this much higher. Were it the true one, chance would do that
/// in at most one log in a thousand.
const RULED_OUT: f64 = 10.0;

/// Filtering a logged velocity is no second guess if it raises the cost by over this factor: what
/// the filter removed was then real motion, such as the steps between dwells.
const FILTER_HARMS: f64 = 1.5;

/// The reading of a log that fits best, with those that the data do not rule out.
pub(crate) struct Reading {
    pub(crate) design: Design,
    pub(crate) solved: Solved,
    pub(crate) rivals: Vec<Rival>,
}

impl Reading {
    /// Starts from the fit to the first reading, which `design` describes.
    pub(crate) fn best(
        model: FrictionModel,
        design: Design,
        selection: &Selection<'_>,
        solved: Solved,
    ) -> Self {
        let mut reading = Self { design, solved, rivals: Vec::new() };
        let design = Design { stepping: Stepping::Held, ..design };
        if let Some(held) =
            model.has_memory().then(|| reading.held(model, design, selection)).flatten()
        {
            let mut loser = held;
            if loser.solution.cost < reading.solved.solution.cost {
                std::mem::swap(&mut loser, &mut reading.solved);
                reading.design = design;
            }
            if !reading.rules_out(loser.solution.cost) {
                reading.rivals.push(Rival { values: loser.values(), is_refiltered: false });
            }
        }
        reading.rivals.extend(reading.refiltered(model, selection));
        reading
    }

    fn rules_out(&self, cost: f64) -> bool {
        let Solved { problem, solution, .. } = &self.solved;
        let residuals = solution.residuals.as_slice();
        let unknowns = self.solved.parameters().len();
        PartialTest::new(cost, residuals, unknowns, problem.rounding_cost()).statistic > RULED_OUT
    }

    /// The fit with the velocity held over each step, unless a linear estimate rules it out.
    fn held(&self, model: FrictionModel, design: Design, rows: &Selection<'_>) -> Option<Solved> {
        let problem = design.problem_like(&self.solved.problem, model, rows).ok()?;
        let start = problem.solution_at(&self.solved.solution.point)?;
        let gain = NormalEquations::new(self.solved.jacobian(), &start.residuals).explained();
        // The estimate neglects curvature, so only a reading that stays twice as far off is
        // dropped.
        let own = self.solved.solution.cost;
        let hoped = own + (start.cost - gain - own) / 2.0;
        (!self.rules_out(hoped)).then(|| Solved::near(problem, self.solved.loss, start))?
    }

    /// The fit to the same rows through the trajectory's second filter.
    fn refiltered(&self, model: FrictionModel, selection: &Selection<'_>) -> Option<Rival> {
        let samples = selection.samples.refiltered()?;
        let is_derived = samples.motion.as_ref()?.is_derived;
        let rows = Selection::of_rows(&samples, selection.rows.clone());
        let other = self.solved.carried_to(self.design.problem(model, &rows).ok()?)?;
        let is_credible =
            is_derived || other.solution.cost <= FILTER_HARMS * self.solved.solution.cost;
        is_credible.then(|| Rival { values: other.values(), is_refiltered: true })
    }
}
