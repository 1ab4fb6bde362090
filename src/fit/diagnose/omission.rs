//! Terms that a model leaves out, found in its residuals.
//!
//! Each suspect is a few columns. It is named if it explains much of what is left after the fit's
//! own parameters, an offset and a free curve of the velocity have had their turn, so that a wrong
//! friction curve is not blamed on it.

use super::choice::compare;
use super::warning::Warning;
use crate::fit::data::selection::Selection;
use crate::fit::numerics::linear::{Column, Span};
use crate::fit::numerics::statistics::{mean, normalised, thinned};
use crate::fit::parameter::Parameter;
use crate::fit::solve::design::{Design, MOST_RUN_OFFSETS};
use crate::fit::solve::solved::Solved;
use crate::numerics::scalar::sign;

/// The tests run on this many rows at most, which is enough to find the least effect that matters.
const MOST_ROWS: usize = 512;

/// With fewer rows than this, a dozen columns explain almost anything.
const FEWEST_ROWS: usize = 32;

/// The χ² that a suspect must earn with its first column, and with each further one. That is about
/// the 99.75 % quantile.
const FIRST_PENALTY: f64 = 9.0;
const FURTHER_PENALTY: f64 = 2.5;

/// A term matters if it cuts the RMSE to this share.
const MATTERS: f64 = 0.95;

/// Residuals below this share of the effort are left by the numerics of an exact log.
const NEGLIGIBLE_RESIDUAL: f64 = 2e-3;

/// What one suspect leaves of the residuals below this share may be the error of its own column, and
/// convicts no other.
const NEGLIGIBLE_REMAINDER: f64 = 0.05;

/// Over more radians than this, a cubic no longer follows gravity, and a sine and a cosine join it.
const CUBIC_RANGE: f64 = 2.0;

/// A term that may be missing.
struct Suspect {
    /// Makes its warning from the ratio of the RMSEs.
    warning: fn(f64) -> Warning,
    /// What it adds to the fit's own columns.
    span: Span,
    /// Whether it was worked out rather than logged. It then yields to any equally good suspect.
    is_inferred: bool,
    /// Whether its coefficient may be negative.
    is_signed: bool,
}

/// The residuals at the rows of the test, less what is already accounted for.
struct Trial {
    residuals: Column,
    unknowns: usize,
    /// The cost that counts as nothing.
    floor: f64,
}

impl Trial {
    /// The ratio of the RMSEs with and without `suspect`, given that `others` are fitted in both,
    /// if that ratio is significant and matters.
    fn gain(&self, suspect: &Suspect, others: &[&Suspect]) -> Option<f64> {
        let given = Span::of(others.iter().flat_map(|other| other.span.directions()).cloned());
        let before = given.residual(self.residuals.clone());
        let added = given.beyond(suspect.span.directions().iter().cloned());
        if !suspect.is_signed && added.directions().first()?.dot(&before) <= 0.0 {
            return None;
        }
        let (count, cost) = (added.directions().len(), before.norm_squared());
        let unknowns = self.unknowns + given.directions().len() + count;
        let (statistic, ratio) =
            compare(cost, added.residual(before).as_slice(), unknowns, self.floor);
        let penalty = FIRST_PENALTY + FURTHER_PENALTY * count.saturating_sub(1) as f64;
        (statistic > penalty && ratio < MATTERS).then_some(ratio)
    }

    /// The gain of a suspect that no other explains away. In a single sine the position and the
    /// acceleration are the same column, and then both are named.
    fn verdict(&self, suspect: &Suspect, others: &[&Suspect]) -> Option<f64> {
        let Some(alone) = self.gain(suspect, &[]) else {
            // A larger omission may have hidden it, or several that also hide each other.
            let guilty = others.iter().filter(|other| self.gain(other, &[]).is_some());
            let behind_one = guilty.filter_map(|other| self.gain(suspect, &[other])).next();
            return behind_one.or_else(|| self.gain(suspect, others));
        };
        let explains_away = |other: &&Suspect| {
            self.gain(suspect, &[other]).is_none()
                && self.gain(other, &[]).is_some_and(|ratio| {
                    suspect.is_inferred || (ratio < alone && self.gain(other, &[suspect]).is_some())
                })
        };
        (!others.iter().any(explains_away)).then_some(alone)
    }
}

/// The warnings about what the residuals of this fit follow.
pub(crate) fn omissions(
    design: Design,
    selection: &Selection<'_>,
    solved: &Solved,
) -> Vec<Warning> {
    // At a trajectory's ends the acceleration is too poor to be told from the position.
    let motion = selection.samples.motion.as_ref();
    let is_clear =
        |&k: &usize| motion.is_none_or(|m| m.clear_derivatives[selection.rows.at(k)] == 2);
    let places: Vec<usize> =
        thinned(selection.rows.len(), MOST_ROWS).into_iter().filter(is_clear).collect();
    if places.len() < FEWEST_ROWS {
        return Vec::new();
    }
    let at_places =
        |column: &Column| Column::from_iterator(places.len(), places.iter().map(|&k| column[k]));
    let probe = Probe {
        rows: Selection::of_rows(
            selection.samples,
            places.iter().map(|&k| selection.rows.at(k)).collect(),
        ),
        root_weights: Column::from_iterator(
            places.len(),
            places.iter().map(|&k| solved.problem.root_weight(k)),
        ),
    };
    let known =
        Span::of(solved.jacobian().into_iter().map(at_places).chain(probe.velocity_curve()));
    let residuals = solved.loss.equivalent_residuals(&solved.problem, &solved.solution.residuals);
    let mean_square = solved.problem.target_square() / selection.rows.len() as f64;
    let residuals = known.residual(at_places(&residuals));
    let floor = NEGLIGIBLE_RESIDUAL.powi(2) * mean_square * places.len() as f64
        + NEGLIGIBLE_REMAINDER.powi(2) * residuals.norm_squared();
    let trial = Trial { residuals, unknowns: known.directions().len(), floor };

    let mut suspects = Vec::new();
    let mut suspect = |warning, columns: Vec<Column>, is_inferred, is_signed: bool| {
        let span = known.beyond(columns);
        if !span.directions().is_empty() {
            suspects.push(Suspect { warning, span, is_inferred, is_signed });
        }
    };
    let samples = selection.samples;
    // Neither an inertia nor a level per load can be negative.
    if !design.inertia {
        suspect(
            |rmse_ratio| Warning::FollowsAcceleration { rmse_ratio },
            vec![probe.acceleration()],
            false,
            false,
        );
    }
    if design.load(samples).is_none() {
        suspect(
            |rmse_ratio| Warning::FollowsLoad { rmse_ratio },
            vec![probe.load(solved)],
            false,
            false,
        );
    }
    suspect(
        |rmse_ratio| Warning::FollowsPosition { rmse_ratio },
        probe.position_curve(),
        samples.position.is_none(),
        true,
    );
    suspect(|rmse_ratio| Warning::RunsDiffer { rmse_ratio }, probe.runs(), false, true);

    let named = suspects.iter().filter_map(|suspect| {
        let others: Vec<_> =
            suspects.iter().filter(|other| !std::ptr::eq(*other, suspect)).collect();
        trial.verdict(suspect, &others).map(suspect.warning)
    });
    named.collect()
}

/// The rows of the test, and the suspects' columns on them.
struct Probe<'a> {
    rows: Selection<'a>,
    root_weights: Column,
}

impl Probe<'_> {
    /// A column from each row's index in the samples, weighted as the fit is.
    fn column(&self, entry: impl Fn(usize) -> f64) -> Column {
        self.weighted(self.rows.rows.iter().map(entry).collect())
    }

    fn weighted(&self, values: Vec<f64>) -> Column {
        normalised(values).0.component_mul(&self.root_weights)
    }

    /// An offset, unequal slopes, and a bend at low and at high speeds.
    fn velocity_curve(&self) -> [Column; 4] {
        let (velocity, _) = normalised(self.rows.velocity.to_vec());
        let terms: [fn(f64) -> f64; 4] =
            [|_| 1.0, f64::abs, |v| v.abs().sqrt().copysign(v), |v| v * v.abs()];
        terms.map(|term| velocity.map(term).component_mul(&self.root_weights))
    }

    /// Without times the rows are taken to be evenly spaced. If they are in no order, the result
    /// is noise and explains nothing.
    fn acceleration(&self) -> Column {
        let (samples, velocity) = (self.rows.samples, &self.rows.samples.velocity);
        let change = |row: usize| match (row.checked_sub(1), velocity.get(row + 1)) {
            (Some(before), Some(after)) => after / 2.0 - velocity[before] / 2.0,
            _ => 0.0,
        };
        self.column(|row| samples.acceleration().map_or_else(|| change(row), |known| known[row]))
    }

    /// Friction in proportion to the load. Where none is given, the size of the regressors' sum
    /// stands in, since a gear carries the torque that gravity asks for.
    fn load(&self, solved: &Solved) -> Column {
        let samples = self.rows.samples;
        let value =
            |name: &String| solved.value(&Parameter::Regressor(name.clone())).unwrap_or(0.0);
        let terms: Vec<_> = samples.regressors.iter().map(|(name, x)| (value(name), x)).collect();
        let carried = |row: usize| terms.iter().map(|(value, x)| value * x[row]).sum::<f64>().abs();
        let load = |row: usize| samples.load().map_or_else(|| carried(row), |load| load[row]);
        self.column(|row| sign(samples.velocity[row]) * load(row))
    }

    /// A smooth curve of the position, which a log of velocities against time also gives.
    fn position_curve(&self) -> Vec<Column> {
        let position = match (self.rows.samples.position(), &self.rows.samples.motion) {
            (Some(position), _) => self.rows.pick(position),
            (None, Some(motion)) => self.rows.pick(&motion.travel()),
            (None, None) => return Vec::new(),
        };
        let centre = mean(&position);
        let (centred, half_range) = normalised(position.iter().map(|x| x - centre).collect());
        let power = |power| centred.map(|x| x.powi(power)).component_mul(&self.root_weights);
        let mut columns = Vec::from([1, 2, 3].map(power));
        if 2.0 * half_range > CUBIC_RANGE {
            let (sine, cosine) = position.iter().map(|x| x.sin_cos()).unzip();
            columns.extend([sine, cosine].map(|wave| self.weighted(wave)));
        }
        columns
    }

    /// An offset, a level and a slope for each run but the first.
    fn runs(&self) -> Vec<Column> {
        let (samples, runs) = (self.rows.samples, self.rows.runs());
        let terms: [fn(f64) -> f64; 3] = [|_| 1.0, sign, |v| v];
        let own = |&(run, _): &(usize, bool)| {
            let is_own = |row: usize| f64::from(samples.run_of(row) == run);
            terms.map(|term| self.column(|row| is_own(row) * term(samples.velocity[row])))
        };
        runs.iter().skip(1).take(MOST_RUN_OFFSETS).flat_map(own).collect()
    }
}
