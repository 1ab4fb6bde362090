//! Refits a log under other assumptions about its motion, to widen the intervals.
//!
//! A standard error covers only the noise in the effort. But the fit also assumes how the velocity
//! varies between rows, and which filter recovers the motion. Each set of assumptions is a
//! *reading*. The fit is repeated under a second choice for each, and the standard errors grow by
//! the change in the parameters.

use super::design::Design;
use super::history::Stepping;
use super::solved::{Rival, Solved};
use crate::fit::data::selection::Selection;
use crate::fit::diagnose::partial_test::PartialTest;
use crate::fit::model::FrictionModel;
use crate::fit::numerics::linear::NormalEquations;

/// A reading is ruled out if its χ² exceeds the best one's by this much. Chance does that to the
/// true reading in at most one log in a thousand.
const RULED_OUT: f64 = 10.0;

/// The refit with a filtered logged velocity is discarded if its cost rises by over this factor.
/// The filter then removed real motion, such as the steps between dwells.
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
        // The linear estimate neglects curvature, so halve the excess cost before testing it.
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
