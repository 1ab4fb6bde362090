//! Finding the rows at which a joint stands still, although their velocity is not exactly zero.
//!
//! Speed alone cannot tell them from a slow dwell, which a Stribeck fit needs. The effort can: in
//! motion it jumps by twice the friction when the velocity changes sign, and at rest it does not.
//! The method uses neither the time nor the order of the rows.

use std::iter::repeat;

use crate::fit::data::rows::Rows;
use crate::fit::data::selection::Selection;
use crate::fit::model::FrictionModel::CoulombViscous;
use crate::fit::numerics::statistics::{SplitSum, thinned};
use crate::fit::numerics::vectorised::{add_scaled, update_with};
use crate::fit::parameter::Parameter;
use crate::fit::solve::design::Design;
use crate::fit::solve::loss::Loss;
use crate::fit::solve::solved::Solved;

/// Rows above the first of these shares of the fastest speed are taken to move, and give the
/// reference friction. If they cannot determine it, as when they hold one speed, the next is tried.
const MOVING_SHARES: [f64; 3] = [0.1, 0.02, 0.004];

/// The most rows used to fit the reference friction, which needs only a rough value.
const MOST_MOVING_ROWS: usize = 512;

/// Rows are at rest if their mean effort along the velocity is below this share of the reference
/// friction. It is well below 1, because that friction is extrapolated from faster rows.
const LEAST_CARRIED: f64 = 1.0 / 3.0;

/// The number of standard errors by which that effort must fall short of the friction. Chance gives
/// that in under one log in a million.
const SIGNIFICANT: f64 = 5.0;

/// A rest must have at least 5 rows, and at least one in 500 of all rows.
const FEWEST_ROWS: usize = 5;
const ONE_IN: usize = 500;

/// The least ratio of the rows below a speed to those between it and twice that speed. Passing
/// smoothly through a reversal gives a ratio of 1.
const CROWDING: usize = 2;

/// The speed histogram has 4 bins per octave, down to 24 octaves below the fastest speed.
const PER_OCTAVE: usize = 4;
const BINS: usize = 24 * PER_OCTAVE;

/// The bins added to the rest speed, a factor of about 1.7, to include the tail of the noise.
const MARGIN: usize = 3;

/// The rows at rest.
pub(crate) struct Rests {
    pub(crate) count: usize,
    /// The speed below which they lie.
    pub(crate) speed: f64,
}

/// Bins of speed, from the slowest to that of the fastest speed.
#[derive(Clone, Copy)]
struct Bins {
    lowest: u64,
}

impl Bins {
    /// The shift that leaves a float's exponent and first two mantissa bits, which number the bin.
    const SHIFT: u32 = 50;

    fn up_to(fastest: f64) -> Self {
        Self { lowest: (fastest.to_bits() >> Self::SHIFT).saturating_sub(BINS as u64 - 1) }
    }

    fn of(self, velocity: f64) -> usize {
        let bin = (velocity.abs().to_bits() >> Self::SHIFT).saturating_sub(self.lowest);
        (bin as usize).min(BINS - 1)
    }

    /// The sum of the rows' terms below each bin, up to an octave beyond the last.
    fn sums_below(
        self,
        velocity: &[f64],
        terms: impl IntoIterator<Item = f64>,
    ) -> [f64; BINS + PER_OCTAVE + 1] {
        let mut sums = [SplitSum::ZERO; BINS + PER_OCTAVE];
        for (row, (&v, term)) in velocity.iter().zip(terms).enumerate() {
            sums[self.of(v)].add(row, term);
        }
        let mut below = [0.0; BINS + PER_OCTAVE + 1];
        (0..sums.len()).for_each(|bin| below[bin + 1] = below[bin] + sums[bin].total());
        below
    }

    fn start(self, bin: usize) -> f64 {
        f64::from_bits((self.lowest + bin as u64) << Self::SHIFT)
    }
}

/// The rows at rest among those of a steady fit, if there are enough to matter.
pub(crate) fn find_rests(design: Design, selection: &Selection<'_>) -> Option<Rests> {
    (selection.rows.len() > FEWEST_ROWS).then_some(())?;
    let fastest = selection.speed_range()[1];
    let bins = Bins::up_to(fastest);
    // How many rows lie below each bin.
    let below = bins.sums_below(&selection.velocity, repeat(1.0)).map(|rows| rows as usize);
    let is_crowded = |end: usize| {
        below[end] >= FEWEST_ROWS.max(selection.rows.len() / ONE_IN)
            && below[end] >= CROWDING * (below[end + PER_OCTAVE] - below[end])
    };
    let (rows, velocity) = (&selection.rows, selection.velocity.as_slice());
    let moving = |cut: usize| rows.subset(|place| bins.of(velocity[place]) >= cut);
    let cuts = MOVING_SHARES.into_iter().map(|share| bins.of(share * fastest));
    let (cut, sliding) = cuts
        .filter(|&cut| (1..=cut).any(is_crowded))
        .find_map(|cut| Some((cut, Sliding::fit(design, selection, &moving(cut))?)))?;

    let slow = rows.subset(|place| bins.of(velocity[place]) < cut);
    let slow = Selection::of_rows(selection.samples, slow);
    // For each bin, the sum over slower rows of their effort as a share of the reference friction.
    let carried = bins.sums_below(&slow.velocity, sliding.shares_carried(&slow)?);
    let deficit = |end: usize| LEAST_CARRIED * below[end] as f64 - carried[end];
    // `max_by` returns the last of equal values, so reversing prefers the lowest speed.
    let end = (1..=cut).rev().max_by(|&a, &b| deficit(a).total_cmp(&deficit(b)))?;
    let (rows, limit) = (below[end] as f64, (end + MARGIN).min(BINS - 1));
    let is_significant = rows - carried[end] > SIGNIFICANT * sliding.scatter * rows.sqrt();
    (deficit(end) > 0.0 && is_significant && (end..=limit).any(is_crowded))
        .then(|| Rests { count: below[limit], speed: bins.start(limit) })
}

/// Coulomb plus viscous friction, fitted to rows that surely move.
struct Sliding {
    design: Design,
    solved: Solved,
    level: f64,
    /// The RMSE as a share of the level.
    scatter: f64,
}

impl Sliding {
    /// Fits a subset of these rows. It is `None` unless the level's 95 % interval excludes zero.
    fn fit(design: Design, all: &Selection<'_>, rows: &Rows) -> Option<Self> {
        let rows = thinned(rows.len(), MOST_MOVING_ROWS).into_iter().map(|k| rows.at(k)).collect();
        let moving = Selection::of_rows(all.samples, rows);
        moving.require_speeds("different speeds", 2, |_| true).ok()?;
        // Allow for a bias in the effort, whether or not the main fit does.
        let offset = moving.moves_both_ways();
        let design = Design { offset, run_offsets: false, load: false, ..design };
        let problem = design.problem(CoulombViscous, &moving).ok()?;
        let solved = Solved::new(problem, Loss::Squared, &mut |_| {}).ok()?;
        let (estimates, _) = solved.estimates(&[]).ok()?;
        let kinetic = estimates.iter().find(|estimate| estimate.parameter == Parameter::Kinetic)?;
        let level = kinetic.interval.filter(|&[low, _]| low > 0.0).map(|_| kinetic.value)?;
        let mut sliding = Self { design, solved, level, scatter: 0.0 };
        let shares = sliding.shares_carried(&moving)?;
        let square: f64 = shares.iter().map(|share| (share - 1.0).powi(2)).sum();
        sliding.scatter = (square / shares.len() as f64).sqrt();
        Some(sliding)
    }

    /// Each row's effort along its velocity, less all terms but dry friction, as a share of the
    /// level.
    fn shares_carried(&self, rows: &Selection<'_>) -> Option<Vec<f64>> {
        let mut effort = rows.pick(&rows.samples.effort);
        for (parameter, column) in self.design.columns(CoulombViscous, rows).ok()? {
            if parameter != Parameter::Kinetic {
                let value = self.solved.value(&parameter)?;
                add_scaled(&mut effort, -value, &column);
            }
        }
        let level = self.level;
        update_with(&mut effort, &rows.velocity, move |effort, v| effort * v.signum() / level);
        Some(effort)
    }
}
