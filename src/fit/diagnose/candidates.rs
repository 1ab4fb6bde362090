//! Builds the regression columns that represent each possible cause, on a subset of a fit's rows.
//!
//! The regression always includes the fit's Jacobian, so the fitted parameters may move too. Most
//! candidates add columns. A delay instead reads the columns at shifted times.

use std::borrow::Cow;
use std::f64::consts::TAU;
use std::rc::Rc;

use super::cause::Cause;
use super::warning::Warning;
use crate::fit::data::alignment::{Instant, trial_delays};
use crate::fit::data::motion::Motion;
use crate::fit::data::selection::Selection;
use crate::fit::numerics::linear::{Column, NormalEquations};
use crate::fit::numerics::periodogram::strongest_cycles;
use crate::fit::numerics::scalar_search::doublings;
use crate::fit::numerics::statistics::{mean, normalised, thinned, unit_of};
use crate::fit::parameter::Parameter;
use crate::fit::solve::design::{Design, MOST_RUN_OFFSETS, Searched};
use crate::fit::solve::history::{History, Stepping};
use crate::fit::solve::solved::Solved;
use crate::numerics::scalar::sign;
use crate::{LuGre, Stribeck};

/// The regression takes at most this many rows of steady samples, and of a trajectory. A delay
/// shows only in the few rows around reversals, so a trajectory needs more.
const MOST_ROWS: [usize; 2] = [512, 2048];

/// With fewer rows than this, their order, position and load explain almost anything.
const FEWEST_ROWS: usize = 32;

/// Rows within this share of a time step of a reversal are left out. They may have the wrong sign,
/// and one such row would look like hysteresis.
const SURE_SIGN: f64 = 0.05;

/// The range of position, in radians, beyond which a cubic cannot follow gravity. A sine and a
/// cosine are then added.
const CUBIC_RANGE: f64 = 2.0;

/// A ripple has at least this many periods in the stroke. Fewer are a curve of the position.
const FEWEST_PERIODS: usize = 3;

/// The least and the most position bins in the periodogram that looks for a ripple.
const RIPPLE_BINS: [usize; 2] = [1 << 10, 1 << 15];

/// The knees of the free friction curve, as shares of the fastest speed.
const BENDS: [f64; 3] = [0.01, 0.04, 0.16];

/// A cause as a candidate term of the regression.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) cause: Cause,
    /// Its nonlinear parameter: the delay, the presliding distance or the ripple period. It is zero
    /// for other causes.
    pub(crate) number: f64,
    /// For hysteresis, the effort of Dahl's law at each of the fit's rows.
    bristles: Rc<Vec<f64>>,
}

/// The time at which each row of the regression reads its signals, after any delay.
pub(crate) struct Alignment {
    instants: Vec<Instant>,
    /// The factor on each row's friction: 1 in motion, and 0 within a rest, where a steady law
    /// gives none.
    moving: Vec<f64>,
}

/// A fit's rows and signals, from which candidates make their columns.
pub(crate) struct Candidates<'a> {
    design: Design,
    selection: &'a Selection<'a>,
    pub(crate) solved: &'a Solved,
    /// The rows of the regression, as indices into those of the fit.
    indices: Vec<usize>,
    /// The weighted effort at those rows. Under a robust loss, outliers are pulled in towards the
    /// fit.
    pub(crate) effort: Column,
    /// The elapsed time at each of the fit's rows. It is empty without times.
    clock: Vec<f64>,
    /// The position at each row of the log, or else the integral of the velocity.
    position: Option<Cow<'a, [f64]>>,
    /// The motion that bristles would follow, unless the law has memory already.
    history: Option<History>,
}

impl<'a> Candidates<'a> {
    /// The candidates beside a fit. Rows below `rest_speed` are left out.
    pub(crate) fn new(
        design: Design,
        selection: &'a Selection<'a>,
        solved: &'a Solved,
        rest_speed: f64,
    ) -> Self {
        let (samples, motion) = (selection.samples, selection.samples.motion.as_ref());
        let mut indices = thinned(selection.rows.len(), MOST_ROWS[usize::from(motion.is_some())]);
        // Leave out a trajectory's ends, where the acceleration is too inaccurate to be told from
        // the position, and rows of doubtful sign.
        let is_sound = |motion: &Motion, row: usize| {
            let change = motion.acceleration[row] * motion.duration[row];
            motion.clear_derivatives[row] == 2
                && samples.velocity[row].abs()
                    >= (SURE_SIGN * change.abs()).max(motion.doubtful_speed)
        };
        indices.retain(|&k| {
            selection.velocity[k].abs() >= rest_speed
                && motion.is_none_or(|motion| is_sound(motion, selection.rows.at(k)))
        });
        let Solved { problem, solution, loss } = solved;
        let counted = loss.equivalent_residuals(problem, &solution.residuals);
        let effort = |&k: &usize| problem.target()[k] - solution.residuals[k] + counted[k];
        let elapsed = motion.map(|motion| motion.elapsed()).unwrap_or_default();
        let is_steady = !solved.parameters().contains(&Parameter::Stiffness);
        let history = || History::of(samples, selection.rows.iter(), Stepping::Smooth).ok();
        Self {
            effort: Column::from_iterator(indices.len(), indices.iter().map(effort)),
            clock: if motion.is_some() { selection.pick(&elapsed) } else { elapsed },
            position: samples.position().map(Cow::from).or_else(|| Some(motion?.travel().into())),
            history: is_steady.then(history).flatten(),
            design,
            selection,
            solved,
            indices,
        }
    }

    /// The causes that the fit does not model and that this log could reveal.
    pub(crate) fn causes(&self) -> Vec<Cause> {
        let (design, samples) = (self.design, self.selection.samples);
        let (is_timed, has_position) = (!self.clock.is_empty(), self.position.is_some());
        let has_load = samples.load().is_some() || !samples.regressors.is_empty();
        let of_speed =
            [(Cause::Directions, self.selection.moves_both_ways()), (Cause::Curve, true)];
        let of_long_logs = [
            (Cause::Inertia, !design.inertia),
            (Cause::Load, has_load && design.load(samples).is_none()),
            (Cause::Position, has_position),
            (Cause::Delay, is_timed && design.delay == Searched::Off),
            (Cause::Hysteresis, self.history.is_some()),
            (Cause::Ripple, has_position),
            (Cause::Drift, is_timed),
        ];
        let of_long_logs = of_long_logs.into_iter().filter(|_| self.indices.len() >= FEWEST_ROWS);
        let all =
            of_long_logs.chain([(Cause::Runs, !samples.run_starts.is_empty())]).chain(of_speed);
        all.filter_map(|(cause, applies)| applies.then_some(cause)).collect()
    }

    /// Whether the log has a position of its own, and not only the integral of its velocity.
    pub(crate) fn has_logged_position(&self) -> bool {
        self.selection.samples.position.is_some()
    }

    pub(crate) fn candidate(&self, cause: Cause, number: f64) -> Candidate {
        let mut bristles = Vec::new();
        if let (Cause::Hysteresis, Some(history)) = (cause, &self.history) {
            bristles.resize(self.selection.rows.len(), 0.0);
            let flat = Stribeck::new(1.0, 1.0, 1.0);
            if let Ok(law) = flat.and_then(|flat| LuGre::new(flat, number.recip())) {
                history.follow(&law, |row, effort, _| bristles[row] = effort);
            }
        }
        Candidate { cause, number, bristles: Rc::new(bristles) }
    }

    /// The first trial values of a cause's nonlinear parameter, each with the radius to search
    /// around it. `residuals` are those of the current regression.
    pub(crate) fn trials(&self, cause: Cause, at: &Alignment, residuals: &Column) -> Vec<[f64; 2]> {
        let relative = |number: f64| [number, number.abs()];
        match (cause, &self.history) {
            (Cause::Delay, _) => {
                trial_delays(&self.clock).flat_map(|d| [d, -d]).map(relative).collect()
            }
            (Cause::Hysteresis, Some(history)) => {
                // With a presliding distance over half the stroke, bristles act as a spring.
                let [travel, stroke] = history.travel_and_stroke().unwrap_or_default();
                let distances = doublings(travel / 64.0, stroke / 2.0).step_by(2);
                distances.filter(|&distance| distance > 0.0).map(relative).collect()
            }
            (Cause::Ripple, _) => Vec::from_iter(self.strongest_period(at, residuals)),
            _ => vec![[0.0; 2]],
        }
    }

    fn strongest_period(&self, at: &Alignment, residuals: &Column) -> Option<[f64; 2]> {
        let position = self.position(at);
        let low = position.iter().copied().reduce(f64::min)?;
        let (places, stroke) = normalised(position.iter().map(|x| x - low).collect());
        // Two bins per row of travel resolve periods down to two rows.
        let (all, rows) = (self.position.as_ref()?, &self.selection.rows);
        let travel = |&k: &usize| (all[rows.at(k)] - all[rows.at(k).saturating_sub(1)]).abs();
        let wanted = 2.0 * stroke / mean(&self.indices.iter().map(travel).collect::<Vec<_>>());
        let bins = (wanted as usize).clamp(RIPPLE_BINS[0], RIPPLE_BINS[1]).next_power_of_two();
        let cycles =
            strongest_cycles(places.as_slice(), residuals.as_slice(), bins, FEWEST_PERIODS);
        Some([stroke / cycles, stroke / cycles / (4.0 * cycles)])
            .filter(|[_, reach]| reach.is_normal())
    }

    /// The times at which a regression with these members reads its signals.
    pub(crate) fn alignment(&self, members: &[Candidate]) -> Alignment {
        let delay = members.iter().find(|it| it.cause == Cause::Delay).map_or(0.0, |it| it.number);
        let speed = |k: usize| self.selection.velocity[k];
        let (rows, is_steady) = (&self.selection.rows, self.history.is_some());
        let earlier = |&k: &usize| {
            let instant @ Instant { before, share } = Instant::earlier(&self.clock, k, delay);
            if share == 0.0 || !is_steady {
                return (instant, 1.0);
            }
            // A steady fit leaves out the rows at rest, so a rest is a gap between its rows.
            let gap = (rows.at(before + 1) - rows.at(before)) as f64;
            let moving = f64::from(gap * share.min(1.0 - share) <= 1.0);
            // A steady law jumps at a reversal, so read the row on the same side and do not
            // interpolate.
            let has_turned =
                if gap > 1.0 { share > 0.5 } else { instant.read(speed) * speed(before) < 0.0 };
            let jumps = speed(before) * speed(before + 1) < 0.0;
            (Instant { before, share: if jumps { has_turned.into() } else { share } }, moving)
        };
        let (instants, moving) = self.indices.iter().map(earlier).unzip();
        Alignment { instants, moving }
    }

    /// The Jacobian columns of the fit's parameters that pass `test`.
    pub(crate) fn own_columns(&self, at: &Alignment, test: fn(&Parameter) -> bool) -> Vec<Column> {
        let problem = &self.solved.problem;
        let read = |(parameter, column): (&Parameter, &Column)| {
            let unweighted = |k: usize| column[k] / problem.root_weight(k);
            let values = at.instants.iter().map(|instant| instant.read(unweighted));
            let is_friction = !parameter.is_beside_friction();
            self.weighted(
                values.zip(&at.moving).map(|(x, moving)| if is_friction { x * moving } else { x }),
            )
        };
        let own = self.solved.parameters().iter().zip(self.solved.jacobian());
        own.filter(|(parameter, _)| test(parameter)).map(read).collect()
    }

    /// The column of an offset. With only one direction it equals the kinetic level's, so there is
    /// none.
    pub(crate) fn offset(&self) -> Option<Column> {
        self.selection.moves_both_ways().then(|| self.weighted(std::iter::repeat(1.0)))
    }

    /// The columns that a candidate adds.
    pub(crate) fn columns(&self, candidate: &Candidate, at: &Alignment) -> Vec<Column> {
        let samples = self.selection.samples;
        let velocity = self.signal(at, |row| samples.velocity[row]);
        let (velocity, _) =
            normalised(velocity.iter().zip(&at.moving).map(|(v, moving)| v * moving).collect());
        let of_velocity =
            |term: &dyn Fn(f64) -> f64| self.weighted(velocity.iter().map(|&v| term(v)));
        let times = |term: fn(f64) -> f64, factors: &[f64]| {
            self.weighted(velocity.iter().zip(factors).map(|(&v, factor)| term(v) * factor))
        };
        let level_slope_and_offset: [fn(f64) -> f64; 3] = [sign, |v| v, |_| 1.0];
        match candidate.cause {
            Cause::Sign => vec![of_velocity(&|v| -sign(v))],
            Cause::Directions => vec![of_velocity(&|_| 1.0), of_velocity(&f64::abs)],
            Cause::Curve => {
                let bend = |knee: f64| of_velocity(&|v| sign(v) / (1.0 + (v / knee).powi(2)));
                let powers =
                    [of_velocity(&|v| v.abs().sqrt().copysign(v)), of_velocity(&|v| v * v.abs())];
                powers.into_iter().chain(BENDS.map(bend)).collect()
            }
            Cause::Inertia => vec![self.weighted(self.acceleration(at).iter().copied())],
            Cause::Load => vec![times(sign, self.load(at).as_slice())],
            Cause::Position => self.position_curve(at),
            Cause::Ripple => self.waves(at, candidate.number).into(),
            Cause::Hysteresis => {
                vec![self.weighted(at.instants.iter().map(|it| it.read(|k| candidate.bristles[k])))]
            }
            Cause::Runs => {
                let runs = self.selection.runs().into_iter().skip(1).take(MOST_RUN_OFFSETS);
                let own = |(run, _): (usize, bool)| {
                    let is_own = |&k: &usize| samples.run_of(self.selection.rows.at(k)) == run;
                    let factors: Vec<f64> = self.indices.iter().map(|k| is_own(k).into()).collect();
                    level_slope_and_offset.map(|term| times(term, &factors))
                };
                runs.flat_map(own).collect()
            }
            Cause::Drift => {
                // The time runs from −1 to 1, so that only odd powers differ between the ends.
                let (start, end) = (self.clock[0], self.clock[self.clock.len() - 1]);
                let time = |&k: &usize| 2.0 * (self.clock[k] - start) / (end - start) - 1.0;
                let time: Vec<f64> = self.indices.iter().map(time).collect();
                let [square, cube] =
                    [2, 3].map(|k| time.iter().map(|t| t.powi(k)).collect::<Vec<_>>());
                let linear = level_slope_and_offset.map(|term| times(term, &time));
                let bent = [times(sign, &cube), times(sign, &square), times(|v| v, &square)];
                linear.into_iter().chain(bent).collect()
            }
            Cause::Delay | Cause::VelocityLag | Cause::WrappedAngle | Cause::Rest => Vec::new(),
        }
    }

    /// The warning for a member of the regression, given its RMSE ratio.
    pub(crate) fn warning(
        &self,
        own: &Candidate,
        members: &[Candidate],
        rmse_ratio: f64,
    ) -> Warning {
        match own.cause {
            Cause::Inertia => Warning::FollowsAcceleration { rmse_ratio },
            Cause::Load => Warning::FollowsLoad { rmse_ratio },
            Cause::Position => Warning::FollowsPosition { rmse_ratio },
            Cause::Runs => Warning::RunsDiffer { rmse_ratio },
            Cause::Directions => Warning::UnequalDirections { rmse_ratio },
            Cause::Delay => Warning::DelayedEffort { rmse_ratio, delay: own.number },
            Cause::Hysteresis => Warning::Hysteresis { rmse_ratio, distance: own.number },
            Cause::Ripple => Warning::Ripple { rmse_ratio, period: own.number },
            Cause::Drift => Warning::Drift { rmse_ratio, change: self.drift(own, members) },
            Cause::Curve => Warning::FollowsSpeed { rmse_ratio },
            Cause::Sign => Warning::EffortOpposesMotion,
            Cause::VelocityLag | Cause::WrappedAngle | Cause::Rest => {
                unreachable!("the log itself shows these")
            }
        }
    }

    /// How much the friction at the mean speed grows from the first row to the last.
    fn drift(&self, own: &Candidate, members: &[Candidate]) -> f64 {
        let at = self.alignment(members);
        let others = members.iter().filter(|member| member.cause != Cause::Drift);
        let mut columns: Vec<Column> =
            [own].into_iter().chain(others).flat_map(|member| self.columns(member, &at)).collect();
        columns.extend(self.own_columns(&at, |_| true));
        let coefficients = NormalEquations::new(&columns, &self.effort).solve(&|_| false);
        let speeds = self.signal(&at, |row| self.selection.samples.velocity[row].abs());
        // Columns 0 and 3 are the level times t and t³, and column 1 is the slope times t.
        let per_unit_time =
            coefficients[0] + coefficients[3] + coefficients[1] * mean(&speeds) / unit_of(&speeds);
        2.0 * per_unit_time * self.solved.problem.target_unit()
    }

    /// A signal that is given for each row of the log, at these instants.
    fn signal(&self, at: &Alignment, at_row: impl Fn(usize) -> f64) -> Vec<f64> {
        at.instants
            .iter()
            .map(|instant| instant.read(|k| at_row(self.selection.rows.at(k))))
            .collect()
    }

    /// A column that is weighted as the fit is.
    fn weighted(&self, values: impl Iterator<Item = f64>) -> Column {
        let weigh = |(value, &k): (f64, &usize)| value * self.solved.problem.root_weight(k);
        values.zip(&self.indices).map(weigh).collect::<Vec<f64>>().into()
    }

    fn position(&self, at: &Alignment) -> Vec<f64> {
        self.signal(at, |row| self.position.as_ref().map_or(0.0, |position| position[row]))
    }

    /// The acceleration at these instants. Without times, the rows are taken to be evenly spaced.
    /// If they are in random order, the result is noise and explains nothing.
    fn acceleration(&self, at: &Alignment) -> Column {
        let (samples, velocity) = (self.selection.samples, &self.selection.samples.velocity);
        let change = |row: usize| match (row.checked_sub(1), velocity.get(row + 1)) {
            (Some(before), Some(after)) => after / 2.0 - velocity[before] / 2.0,
            _ => 0.0,
        };
        let known = samples.acceleration();
        normalised(self.signal(at, |row| known.map_or_else(|| change(row), |a| a[row]))).0
    }

    /// The load at these instants. If none was given, the magnitude of the fitted regressors' sum
    /// stands in, since a gear's load is the torque that it carries, such as that of gravity.
    fn load(&self, at: &Alignment) -> Column {
        let samples = self.selection.samples;
        let value =
            |name: &String| self.solved.value(&Parameter::Regressor(name.clone())).unwrap_or(0.0);
        let terms: Vec<_> = samples.regressors.iter().map(|(name, x)| (value(name), x)).collect();
        let carried = |row: usize| terms.iter().map(|(value, x)| value * x[row]).sum::<f64>().abs();
        let load = |row: usize| samples.load().map_or_else(|| carried(row), |load| load[row]);
        normalised(self.signal(at, load)).0
    }

    /// A cosine and a sine of the position.
    fn waves(&self, at: &Alignment, period: f64) -> [Column; 2] {
        let (sine, cosine): (Vec<f64>, Vec<f64>) =
            self.position(at).iter().map(|x| (TAU / period * x).sin_cos()).unzip();
        [cosine, sine].map(|wave| self.weighted(wave.into_iter()))
    }

    /// The columns of a smooth curve of the position. They include a constant, since gravity's mean
    /// is not zero.
    fn position_curve(&self, at: &Alignment) -> Vec<Column> {
        let position = self.position(at);
        let centre = mean(&position);
        let (centred, half_range) = normalised(position.iter().map(|x| x - centre).collect());
        let power = |power: i32| self.weighted(centred.iter().map(|x| x.powi(power)));
        let mut columns = Vec::from([0, 1, 2, 3].map(power));
        if 2.0 * half_range > CUBIC_RANGE {
            columns.extend(self.waves(at, TAU));
        }
        columns
    }
}
