//! The response of a slider to its drive, as a separable least-squares problem.
//!
//! At fixed `b/a`, `k·D/a` and `D`, the change of friction is proportional to `a`. So the unknown
//! `DirectEffect` is a coefficient, and the search has three coordinates: `EvolutionEffect` is
//! `asinh(b/a)`, `Stiffness` is `ln(k·D/a)`, and `SlipDistance` is `ln D`.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::drive::Steps;
use super::record::Record;
use crate::error::{Error, Result};
use crate::fit::numerics::linear::Column;
use crate::fit::numerics::separable::{Basis, Coordinate, Lookup, Problem};
use crate::fit::numerics::statistics::group_values;
use crate::fit::parameter::{Parameter, Ratio};
use crate::numerics::check;
use crate::{Evolution, RateState, RateStateParameters, Slider, SliderRun};
use Parameter::{DirectEffect, EvolutionEffect, SlipDistance, Stiffness};

/// The range of `b/a`.
const EFFECT_RATIOS: [f64; 2] = [-3.0, 12.0];

/// The range of `k·D/a`, from a machine that hides the response to a rigid one.
const RELATIVE_STIFFNESSES: [f64; 2] = [0.03, 1000.0];

/// The most integrator steps for one change of velocity. A slider that needs more is ringing or
/// running away, and its parameters are rejected.
const STEP_LIMIT: usize = 3000;

/// The extra integrator steps for each later change of velocity, to restart. [`STEP_LIMIT`] grows
/// only with the square root of the number of changes, since each then has less time to settle.
const STEPS_PER_CHANGE: usize = 10;

/// The smallest `D` searched is the mean slip between changes of velocity, divided by this. The
/// largest is the whole slip after the first change, beyond which the state could not settle within
/// the record.
const SLIP_DISTANCE_SPAN: f64 = 3000.0;

/// The slider's tolerance, a hundredth of the step of the search's difference quotients.
const TOLERANCE: f64 = 1e-7;

/// The number of cached simulations. It exceeds the grid's nodes for one value of `D`.
const KEPT_RUNS: usize = 64;

/// The problem of fitting a slider, and a linear trend if there is one, to a record.
pub(super) fn problem(
    record: &Record<'_>,
    steps: &Steps,
    evolution: Evolution<f64>,
    has_trend: bool,
) -> Result<Problem> {
    let elapsed = record.elapsed(steps);
    let mut columns = vec![(Parameter::ReferenceFriction, vec![1.0; elapsed.len()])];
    if has_trend {
        let travel = steps.travel(&elapsed);
        check::no_overflow("load point's travel", &travel)?;
        columns.push((Parameter::Trend, travel));
    }
    let response = Response { elapsed, steps: steps.clone(), evolution, kept: RefCell::default() };
    // In a hold the slider creeps on, so a record that ends in one still shows some slip.
    let slip = steps.distances(&[response.duration()], f64::abs)[0];
    let slip = if steps.changes.iter().all(|change| change[1] > 0.0) {
        slip
    } else {
        slip.max(steps.before * response.duration())
    };
    let shortest = slip / steps.changes.len() as f64 / SLIP_DISTANCE_SPAN;
    let [low, high] = EFFECT_RATIOS.map(f64::asinh);
    // Each node of the grid costs a simulation, so it is coarse.
    let coordinates = vec![
        Coordinate { name: EvolutionEffect, low, high, nodes: 7 },
        Coordinate::logarithmic(Stiffness, RELATIVE_STIFFNESSES, 1.0),
        Coordinate::logarithmic(SlipDistance, [shortest, slip], 1.5),
    ];
    Ok(Problem::new(Rc::new(response), coordinates, columns, record.friction.to_vec()))
}

/// The law in units in which `a`, `D` and the velocity before the step are 1.
pub(super) fn unit_law(effect_ratio: f64, evolution: Evolution<f64>) -> Result<RateState<f64>> {
    RateState::new(RateStateParameters {
        reference_friction: 0.0,
        reference_velocity: 1.0,
        direct_effect: 1.0,
        evolution_effect: effect_ratio,
        slip_distance: 1.0,
    })?
    .with_evolution(evolution)
}

/// A finished run, or why it ended early.
type Outcome = Result<Rc<SliderRun<f64>>>;

/// The change of friction per unit of `a`.
struct Response {
    /// The time since the first change, at each row.
    elapsed: Vec<f64>,
    steps: Steps,
    evolution: Evolution<f64>,
    /// The latest runs, each with its `b/a` and `k·D/a`.
    kept: RefCell<VecDeque<([f64; 2], Outcome)>>,
}

impl Response {
    fn duration(&self) -> f64 {
        self.elapsed.iter().copied().fold(0.0, f64::max)
    }

    /// A simulation with these `ratios` that covers the record at this `rate`, unless it fails.
    ///
    /// After a single step, `D` only rescales time. So one cached simulation serves every larger
    /// `D`, and the grid starts from the smallest.
    fn run(&self, ratios: [f64; 2], rate: f64) -> Option<Rc<SliderRun<f64>>> {
        if self.steps.changes.len() > 1 {
            return self.simulate(ratios, rate).ok();
        }
        let (mut kept, duration) = (self.kept.borrow_mut(), rate * self.duration());
        for (_, outcome) in kept.iter().filter(|(own, _)| *own == ratios) {
            match outcome {
                Ok(run) if run.duration() >= duration => return Some(run.clone()),
                Err(Error::Runaway { time, .. } | Error::TooManySteps { time, .. })
                    if *time < duration =>
                {
                    return None;
                }
                _ => {}
            }
        }
        let outcome = self.simulate(ratios, rate);
        kept.truncate(KEPT_RUNS - 1);
        kept.push_front((ratios, outcome.clone()));
        outcome.ok()
    }

    fn simulate(&self, [effect_ratio, stiffness]: [f64; 2], rate: f64) -> Outcome {
        let law = unit_law(effect_ratio, self.evolution)?;
        let changes = self.steps.changes.len();
        let limit = (STEP_LIMIT as f64 * (changes as f64).sqrt()) as usize
            + STEPS_PER_CHANGE * (changes - 1);
        let slider =
            Slider::new(stiffness, 1.0)?.with_step_limit(limit).with_tolerance(TOLERANCE)?;
        let drive = self.steps.drive(rate.recip(), self.steps.before)?;
        slider.simulate_with(&law, &drive, rate * self.duration()).map(Rc::new)
    }
}

impl Basis for Response {
    fn columns(&self) -> &[Parameter] {
        &[DirectEffect]
    }

    fn fill(&self, point: Lookup<'_>, columns: &mut [Column]) -> Option<()> {
        let [change] = columns else { return None };
        // Time is counted in units of `D` over the velocity before the step.
        let rate = self.steps.before / point(&SlipDistance).exp();
        let run = self.run([point(&EvolutionEffect).sinh(), point(&Stiffness).exp()], rate)?;
        for (entry, &elapsed) in change.as_mut_slice().iter_mut().zip(&self.elapsed) {
            *entry = if elapsed > 0.0 { run.at(rate * elapsed).ok()?.friction } else { 0.0 };
        }
        Some(())
    }

    fn physical(&self, parameter: &Parameter, unknown: Lookup<'_>) -> f64 {
        let own = unknown(parameter);
        match parameter {
            EvolutionEffect => unknown(&DirectEffect) * own.sinh(),
            Stiffness => unknown(&DirectEffect) * own.exp() / unknown(&SlipDistance).exp(),
            SlipDistance => own.exp(),
            _ => own,
        }
    }

    fn ratio(&self, parameter: &Parameter, coordinate: f64) -> Option<(Ratio, f64)> {
        match parameter {
            EvolutionEffect => Some((Ratio::Effects, coordinate.sinh())),
            Stiffness => Some((Ratio::RelativeStiffness, coordinate.exp())),
            _ => None,
        }
    }

    /// Rows are grouped by their time since the last change, since the response slows with it.
    fn grouped(&self) -> Option<(Rc<dyn Basis>, Vec<usize>)> {
        let (mut elapsed, mut groups) = (Vec::new(), Vec::new());
        for rows in self.elapsed.chunk_by(|&a, &b| self.steps.passed(a) == self.steps.passed(b)) {
            let [change, _] = self.steps.changes[self.steps.passed(rows[0]).saturating_sub(1)];
            let (means, own) = group_values(&rows.iter().map(|t| t - change).collect::<Vec<_>>());
            groups.extend(own.into_iter().map(|group| elapsed.len() + group));
            elapsed.extend(means.into_iter().map(|mean| change + mean));
        }
        let (steps, kept) = (self.steps.clone(), RefCell::default());
        Some((Rc::new(Self { elapsed, steps, kept, ..*self }), groups))
    }
}
