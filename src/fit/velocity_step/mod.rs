//! Rate-and-state friction from a step in velocity.

use super::estimate::{Family, OUT_OF_RANGE, Solved, find, required};
use super::numerics::search::minimise;
use super::numerics::separable::{Axis, Basis, Column, Problem};
use super::numerics::statistics::{Line, normalised};
use super::samples::{RowRule, Selection};
use super::track::group_values;
use super::{
    Estimate, Loss, Parameter, Samples, Score, Warning, check_column, check_time, require_count,
};
use crate::error::{Error, Result};
use crate::numerics::check::{self, Rule};
use crate::{Evolution, RateState, RateStateParameters, Slider};

/// The range of `b/a`.
const EFFECT_RATIOS: [f64; 2] = [-3.0, 12.0];

/// The range of `k·D/a`, from a machine that hides the response to a rigid one.
const RELATIVE_STIFFNESSES: [f64; 2] = [0.03, 1000.0];

/// A slider that needs more steps than this is ringing or running away, and is no candidate.
const STEP_LIMIT: usize = 3000;

/// The velocities must differ by this ratio.
const LEAST_STEP: f64 = 1.05;

/// A record of friction across one step in the velocity of the load point, up or down.
///
/// The step's time and both velocities come from two lines through the load point's position.
/// The model is a [`Slider`] with one state variable, in steady sliding until the step, plus a
/// linear trend. Its search covers `b/a` from −3 to 12 and `k·D/a` from 0.03 to 1000.
///
/// ```
/// use friction_models::fit::{Parameter, VelocityStep};
/// use friction_models::prelude::*;
///
/// let rock = RateState::new(RateStateParameters {
///     reference_friction: 0.6,
///     reference_velocity: 1.0,
///     direct_effect: 0.01,
///     evolution_effect: 0.012,
///     slip_distance: 10.0,
/// })?;
/// let run = Slider::new(2e-3, 10.0)?.simulate(&rock, 20.0)?;
/// let time: Vec<f64> = (-50..200).map(|k| 0.1 * f64::from(k)).collect();
/// let load_point: Vec<f64> = time.iter().map(|&t| t.max(10.0 * t)).collect();
/// let friction = time.iter().map(|&t| Ok(run.at(t.max(0.0))?.friction));
/// let friction = friction.collect::<friction_models::Result<Vec<f64>>>()?;
///
/// let fit = VelocityStep::new(&time, &load_point, &friction)?.fit()?;
/// assert!((fit.value(Parameter::SlipDistance).unwrap() - 10.0).abs() < 1e-4);
/// assert!((fit.law()?.parameters().evolution_effect - 0.012).abs() < 1e-7);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VelocityStep<'a> {
    time: &'a [f64],
    load_point: &'a [f64],
    friction: &'a [f64],
    evolution: Evolution<f64>,
    has_trend: bool,
}

/// The outcome of a [`VelocityStep`]. It prints as a report.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct RateStateFit {
    /// The law by which the state evolves.
    pub evolution: Evolution<f64>,
    /// When the load point changed its velocity.
    pub step_time: f64,
    /// Its velocity before and after.
    pub velocities: [f64; 2],
    /// Everything that was fitted, with its uncertainty given the step.
    pub parameters: Vec<Estimate>,
    /// How well the fit explains the record.
    pub score: Score,
    /// What to know before trusting it.
    pub warnings: Vec<Warning>,
}

impl<'a> VelocityStep<'a> {
    /// A record of the load point's position and the coefficient of friction.
    ///
    /// # Errors
    /// There are fewer than twelve rows, the lengths differ, a value is not finite, or the time
    /// does not rise from row to row.
    pub fn new(time: &'a [f64], load_point: &'a [f64], friction: &'a [f64]) -> Result<Self> {
        check_time(time)?;
        check_column("load point", load_point, time.len())?;
        check_column("friction", friction, time.len())?;
        require_count("rows", 12, time.len())?;
        Ok(Self { time, load_point, friction, evolution: Evolution::Aging, has_trend: true })
    }

    /// Sets the law by which the state evolves, which is aging by default.
    ///
    /// # Errors
    /// Nagata's constant is negative or not finite.
    pub fn with_evolution(self, evolution: Evolution<f64>) -> Result<Self> {
        unit_law(1.0, evolution)?;
        Ok(Self { evolution, ..self })
    }

    /// Fits no trend, for a record that has none or has had it removed.
    #[must_use]
    pub fn without_trend(self) -> Self {
        Self { has_trend: false, ..self }
    }

    /// Finds `a`, `b`, `D`, the stiffness, the friction before the step and the trend.
    ///
    /// # Errors
    /// The load point does not step from one positive velocity to another, too few rows lie on
    /// one side of the step, or a parameter overflows.
    pub fn fit(&self) -> Result<RateStateFit> {
        let (step_time, velocities) = self.find_step()?;
        let elapsed: Vec<f64> = self.time.iter().map(|time| time - step_time).collect();
        let response = Response { elapsed, velocities, evolution: self.evolution };
        let mut labels = vec![Parameter::DirectEffect, Parameter::ReferenceFriction];
        let mut columns = vec![Column { values: vec![1.0; self.time.len()], non_negative: false }];
        if self.has_trend {
            let values: Vec<f64> =
                response.elapsed.iter().map(|&time| travel(velocities, time)).collect();
            check::no_overflow("load point's travel", &values)?;
            labels.push(Parameter::Trend);
            columns.push(Column { values, non_negative: false });
        }
        labels.extend([Parameter::EvolutionEffect, Parameter::Stiffness, Parameter::SlipDistance]);
        let problem = Problem::new(&response, columns, self.friction.to_vec());
        let solution = minimise(&problem, &mut |_| {}).ok_or(OUT_OF_RANGE)?;
        let jacobian = problem.jacobian(&solution).ok_or(OUT_OF_RANGE)?;
        let solved = Solved { family: &response, labels, problem, solution, loss: Loss::Squared };
        if solved.is_at_bound(&Parameter::DirectEffect) {
            return Err(Error::Missing { what: "a response of friction to the step" });
        }
        let (parameters, warnings) = solved.estimates(&jacobian)?;
        let (evolution, score) = (self.evolution, Score::default());
        let fit = RateStateFit { evolution, step_time, velocities, parameters, score, warnings };
        Ok(RateStateFit { score: fit.score_on(self.time, self.friction)?, ..fit })
    }

    /// Where two lines through the load point meet, and their slopes.
    fn find_step(&self) -> Result<(f64, [f64; 2])> {
        let (time, last) = (self.time, self.time.len() - 1);
        let (position, _) = normalised(self.load_point.to_vec());
        let chord = |row: usize| {
            (position[last] - position[0]) * ((time[row] - time[0]) / (time[last] - time[0]))
        };
        let sag = |row: usize| (position[row] - position[0] - chord(row)).abs();
        let mut split = (2..last - 2).max_by(|&a, &b| sag(a).total_cmp(&sag(b))).unwrap_or(2);
        let mut step = (time[split], [0.0; 2]);
        // The row farthest from the chord is only near the corner if the position is noisy.
        for _ in 0..3 {
            let lines = [0..split, split..last + 1]
                .map(|rows| Line::through(&time[rows.clone()], &self.load_point[rows]));
            let [before, after] = lines.map(|line| line.slope);
            Rule::Positive.check("the load point's velocity before the step", before)?;
            Rule::Positive.check("the load point's velocity after the step", after)?;
            if before.max(after) < LEAST_STEP * before.min(after) {
                return Err(Error::Missing { what: "a step in the load point's velocity" });
            }
            let gap = lines[0].at(time[split]) - lines[1].at(time[split]);
            step = (time[split] + gap / (after - before), [before, after]);
            split = time.partition_point(|&time| time <= step.0);
            require_count("rows before the step", 2, split)?;
            require_count("rows after the step", 6, time.len() - split)?;
        }
        Ok(step)
    }
}

impl RateStateFit {
    /// A parameter with its uncertainty, if it was fitted.
    pub fn estimate(&self, parameter: Parameter) -> Option<&Estimate> {
        find(&self.parameters, &parameter)
    }

    /// A parameter's value, if it was fitted.
    pub fn value(&self, parameter: Parameter) -> Option<f64> {
        self.estimate(parameter).map(|estimate| estimate.value)
    }

    /// The law, with the velocity before the step as its reference.
    ///
    /// # Errors
    /// The parameters were edited, and one is missing or out of range.
    pub fn law(&self) -> Result<RateState<f64>> {
        RateState::new(RateStateParameters {
            reference_friction: required(&self.parameters, Parameter::ReferenceFriction)?,
            reference_velocity: self.velocities[0],
            direct_effect: required(&self.parameters, Parameter::DirectEffect)?,
            evolution_effect: required(&self.parameters, Parameter::EvolutionEffect)?,
            slip_distance: required(&self.parameters, Parameter::SlipDistance)?,
        })?
        .with_evolution(self.evolution)
    }

    /// The machine, which repeats the step at time zero.
    ///
    /// # Errors
    /// As [`law`](Self::law).
    pub fn slider(&self) -> Result<Slider<f64>> {
        Slider::new(required(&self.parameters, Parameter::Stiffness)?, self.velocities[1])
    }

    /// The friction that the fit expects at these times of the record, with the trend.
    ///
    /// # Errors
    /// A time is not finite, or the slider fails as [`Slider::simulate`] can.
    pub fn predict(&self, time: &[f64]) -> Result<Vec<f64>> {
        Rule::Finite.check_each("time", time)?;
        let duration = time.iter().map(|time| time - self.step_time).fold(0.0, f64::max);
        let run = self.slider()?.simulate(&self.law()?, duration)?;
        let trend = self.value(Parameter::Trend).unwrap_or(0.0);
        let friction = |time: &f64| {
            let elapsed = time - self.step_time;
            Ok(run.at(elapsed.max(0.0))?.friction + trend * travel(self.velocities, elapsed))
        };
        let friction: Vec<f64> = time.iter().map(friction).collect::<Result<_>>()?;
        check::no_overflow("predicted friction", &friction)?;
        Ok(friction)
    }

    /// How well the fit explains friction measured at these times, such as rows held out.
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or the lengths differ or a friction is not finite.
    pub fn score_on(&self, time: &[f64], friction: &[f64]) -> Result<Score> {
        check_column("friction", friction, time.len())?;
        let samples = Samples::new(&vec![1.0; time.len()], friction)?;
        let every_row =
            RowRule { minimum_speed: 0.0, allows_rest: true, needs_acceleration: false };
        let selection = Selection::new(&samples, every_row);
        Score::new(&selection, &self.predict(time)?, &selection.rows)
    }
}

/// How far the load point has moved, `elapsed` after the step.
fn travel([before, after]: [f64; 2], elapsed: f64) -> f64 {
    elapsed * if elapsed < 0.0 { before } else { after }
}

/// The law in units in which `a`, `D` and the velocity before the step are 1.
fn unit_law(effect_ratio: f64, evolution: Evolution<f64>) -> Result<RateState<f64>> {
    RateState::new(RateStateParameters {
        reference_friction: 0.0,
        reference_velocity: 1.0,
        direct_effect: 1.0,
        evolution_effect: effect_ratio,
        slip_distance: 1.0,
    })?
    .with_evolution(evolution)
}

/// The change of friction per unit of `a`, to which it is proportional at a given point
/// `[asinh(b/a), ln(k·D/a), ln D]`.
struct Response {
    elapsed: Vec<f64>,
    velocities: [f64; 2],
    evolution: Evolution<f64>,
}

impl Response {
    fn duration(&self) -> f64 {
        self.elapsed.iter().copied().fold(0.0, f64::max)
    }
}

impl Basis for Response {
    fn axes(&self) -> Vec<Axis> {
        let slip = travel(self.velocities, self.duration());
        let [low, high] = EFFECT_RATIOS.map(f64::asinh);
        vec![
            Axis { low, high, points: 7 },
            Axis::logarithmic(RELATIVE_STIFFNESSES, 1.0),
            Axis::logarithmic([slip / 3000.0, slip], 1.5),
        ]
    }

    fn column_count(&self) -> usize {
        1
    }

    fn fill(&self, point: &[f64], columns: &mut [Vec<f64>]) -> Option<()> {
        let [before, after] = self.velocities;
        let (law, pace) =
            (unit_law(point[0].sinh(), self.evolution).ok()?, before / point[2].exp());
        let slider = Slider::new(point[1].exp(), after / before).ok()?.with_step_limit(STEP_LIMIT);
        let run = slider.with_tolerance(1e-7).ok()?.simulate(&law, pace * self.duration()).ok()?;
        for (entry, &elapsed) in columns[0].iter_mut().zip(&self.elapsed) {
            *entry = if elapsed > 0.0 { run.at(pace * elapsed).ok()?.friction } else { 0.0 };
        }
        Some(())
    }

    fn sketch(&self) -> Option<(Box<dyn Basis>, Vec<usize>)> {
        let (elapsed, groups) = group_values(&self.elapsed);
        Some((Box::new(Self { elapsed, ..*self }), groups))
    }
}

impl Family for Response {
    fn to_physical(&self, coefficients: &mut [f64], point: &mut [f64]) {
        let direct_effect = coefficients[0];
        point[0] = direct_effect * point[0].sinh();
        point[2] = point[2].exp();
        point[1] = direct_effect * point[1].exp() / point[2];
    }
}
