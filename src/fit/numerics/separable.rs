//! Least squares that is linear in most unknowns: `y ≈ Σ cⱼ·columnⱼ(point)`.
//!
//! The coefficients follow from the point, so a search has only the point to move.

use nalgebra::DMatrix;

use super::nnls;
use super::statistics::{add_multiple, dot, normalised};

/// The step of difference quotients along an [`Axis`].
pub(super) const PROBE: f64 = 1e-5;

/// One coordinate of the point. A change of 1 should be a large one, as in a logarithm.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
    pub(crate) low: f64,
    pub(crate) high: f64,
    /// The number of grid points, both ends included.
    pub(crate) points: usize,
}

impl Axis {
    /// The logarithm of a quantity between `low` and `high`.
    pub(crate) fn logarithmic([low, high]: [f64; 2], points_per_decade: f64) -> Self {
        let [low, high] = [low, high].map(|end| end.clamp(1e-300, 1e300).ln());
        let decades = (high - low) / std::f64::consts::LN_10;
        Self { low, high, points: ((decades * points_per_decade).ceil() as usize).max(1) + 1 }
    }

    pub(crate) fn is_end(&self, coordinate: f64) -> bool {
        coordinate <= self.low || coordinate >= self.high
    }
}

/// The columns that depend on the point. Their coefficients are not negative, and their entries
/// should be of order 1.
pub(crate) trait Basis {
    fn axes(&self) -> Vec<Axis>;

    fn column_count(&self) -> usize;

    /// Writes the columns, or returns `None` if they do not exist at this point.
    fn fill(&self, point: &[f64], columns: &mut [Vec<f64>]) -> Option<()>;

    /// Where the columns are nearly constant within groups of rows: the basis with one row for
    /// each group, and each row's group, counted from zero without a gap.
    fn sketch(&self) -> Option<(Box<dyn Basis>, Vec<usize>)> {
        None
    }
}

/// A column that does not depend on the point.
pub(crate) struct Column {
    pub(crate) values: Vec<f64>,
    pub(crate) non_negative: bool,
}

/// The best coefficients at one point. Everything is weighted and in the problem's own units.
#[derive(Clone)]
pub(crate) struct Solution {
    pub(crate) point: Vec<f64>,
    /// Those of the basis, then those of the fixed columns.
    pub(crate) coefficients: Vec<f64>,
    pub(crate) residuals: Vec<f64>,
    /// The sum of the squared residuals.
    pub(crate) cost: f64,
}

/// A target and its columns, each scaled to a peak of 1 so that any units will do.
#[derive(Clone)]
pub(crate) struct Problem<'a> {
    pub(super) basis: &'a dyn Basis,
    pub(crate) axes: Vec<Axis>,
    target: Vec<f64>,
    fixed: Vec<Vec<f64>>,
    root_weights: Option<Vec<f64>>,
    pub(crate) non_negative: Vec<bool>,
    /// What turns each coefficient back into the caller's units.
    pub(crate) units: Vec<f64>,
    /// The normal equations, with the entries of the basis left to be filled in.
    gram: DMatrix<f64>,
    moment: Vec<f64>,
    pub(crate) target_square: f64,
}

impl<'a> Problem<'a> {
    pub(crate) fn new(basis: &'a dyn Basis, columns: Vec<Column>, target: Vec<f64>) -> Self {
        let (target, target_unit) = normalised(target);
        let mut non_negative = vec![true; basis.column_count()];
        let mut units = vec![target_unit; basis.column_count()];
        let mut fixed = Vec::new();
        for column in columns {
            let (values, unit) = normalised(column.values);
            fixed.push(values);
            units.push(target_unit / unit);
            non_negative.push(column.non_negative);
        }
        let (gram, moment) = (DMatrix::zeros(units.len(), units.len()), vec![0.0; units.len()]);
        let (axes, root_weights, target_square) = (basis.axes(), None, 0.0);
        Self {
            basis,
            axes,
            target,
            fixed,
            root_weights,
            non_negative,
            units,
            gram,
            moment,
            target_square,
        }
        .with_normal_equations()
    }

    /// Multiplies each row's weight by a factor, of which only the ratios matter.
    pub(crate) fn weighted(mut self, factors: &[f64]) -> Self {
        let (roots, _) = normalised(factors.iter().map(|factor| factor.sqrt()).collect());
        let root_weights = self.root_weights.get_or_insert_with(|| vec![1.0; roots.len()]);
        for column in self.fixed.iter_mut().chain([&mut self.target, root_weights]) {
            scale_rows(column, &roots);
        }
        self.with_normal_equations()
    }

    /// The problem for the weighted means of `count` groups of rows.
    pub(super) fn grouped<'b>(
        &self,
        basis: &'b dyn Basis,
        groups: &[usize],
        count: usize,
    ) -> Problem<'b> {
        let sums = |entry: &dyn Fn(usize) -> f64| {
            let mut sums = vec![0.0; count];
            groups.iter().enumerate().for_each(|(row, &group)| sums[group] += entry(row));
            sums
        };
        let root = |row: usize| self.root_weights.as_ref().map_or(1.0, |roots| roots[row]);
        let roots: Vec<f64> = sums(&|row| root(row).powi(2)).into_iter().map(f64::sqrt).collect();
        let means = |column: &Vec<f64>| {
            let sums = sums(&|row| root(row) * column[row]);
            sums.iter().zip(&roots).map(|(sum, root)| sum / root.max(f64::MIN_POSITIVE)).collect()
        };
        Problem {
            basis,
            axes: self.axes.clone(),
            target: means(&self.target),
            fixed: self.fixed.iter().map(means).collect(),
            root_weights: Some(roots),
            non_negative: self.non_negative.clone(),
            units: self.units.clone(),
            gram: self.gram.clone(),
            moment: self.moment.clone(),
            target_square: 0.0,
        }
        .with_normal_equations()
    }

    fn with_normal_equations(mut self) -> Self {
        let first = self.basis.column_count();
        let columns: Vec<&[f64]> = self.fixed.iter().map(Vec::as_slice).collect();
        self.gram
            .view_mut((first, first), (columns.len(), columns.len()))
            .copy_from(&gram_of(&columns));
        for (index, column) in columns.iter().enumerate() {
            self.moment[first + index] = dot(column, &self.target);
        }
        self.target_square = dot(&self.target, &self.target);
        self
    }

    /// The cost below which residuals are rounding rather than data.
    pub(crate) fn rounding_cost(&self) -> f64 {
        (1e-18 * self.target_square).max(f64::MIN_POSITIVE)
    }

    /// `values` with each row weighted as the problem's own columns are.
    pub(crate) fn weigh(&self, values: &mut [f64]) {
        if let Some(roots) = &self.root_weights {
            scale_rows(values, roots);
        }
    }

    /// Room for the basis, which the methods below overwrite.
    pub(crate) fn scratch(&self) -> Vec<Vec<f64>> {
        vec![vec![0.0; self.target.len()]; self.basis.column_count()]
    }

    fn fill(&self, point: &[f64], varying: &mut [Vec<f64>]) -> Option<()> {
        self.basis.fill(point, varying)?;
        varying.iter_mut().for_each(|column| self.weigh(column));
        Some(())
    }

    /// The best coefficients at `point`, and their cost to within rounding of the target's square.
    pub(super) fn project(
        &self,
        point: &[f64],
        varying: &mut [Vec<f64>],
    ) -> Option<(Vec<f64>, f64)> {
        self.fill(point, varying)?;
        let (mut gram, mut moment) = (self.gram.clone(), self.moment.clone());
        for (row, column) in varying.iter().enumerate() {
            moment[row] = dot(column, &self.target);
            for (index, other) in varying.iter().chain(&self.fixed).enumerate().skip(row) {
                gram[(row, index)] = dot(column, other);
                gram[(index, row)] = gram[(row, index)];
            }
        }
        let coefficients = nnls::solve(&gram, &moment, &self.non_negative);
        let cost = self.target_square - dot(&coefficients, &moment);
        cost.is_finite().then_some((coefficients, cost))
    }

    pub(super) fn solve_at(&self, point: Vec<f64>, varying: &mut [Vec<f64>]) -> Option<Solution> {
        let (coefficients, _) = self.project(&point, varying)?;
        Some(self.solution(point, coefficients, varying))
    }

    /// Another weighting's solution, with its residuals and cost under this one.
    pub(crate) fn adopt(&self, other: Solution) -> Option<Solution> {
        let mut varying = self.scratch();
        self.fill(&other.point, &mut varying)?;
        Some(self.solution(other.point, other.coefficients, &varying))
    }

    fn solution(&self, point: Vec<f64>, coefficients: Vec<f64>, varying: &[Vec<f64>]) -> Solution {
        let mut residuals = self.target.clone();
        for (column, coefficient) in varying.iter().chain(&self.fixed).zip(&coefficients) {
            add_multiple(&mut residuals, -coefficient, column);
        }
        Solution { point, coefficients, cost: dot(&residuals, &residuals), residuals }
    }

    /// The fitted values' derivatives by each coefficient, then by each coordinate.
    pub(crate) fn jacobian(&self, solution: &Solution) -> Option<Vec<Vec<f64>>> {
        let (mut columns, mut shifted) = (self.scratch(), self.scratch());
        self.fill(&solution.point, &mut columns)?;
        columns.extend(self.fixed.iter().cloned());
        for axis in 0..self.axes.len() {
            let (probe, step) = self.probe(&solution.point, axis);
            let mut slope = vec![0.0; self.target.len()];
            if self.fill(&probe, &mut shifted).is_some() {
                for (index, column) in shifted.iter_mut().enumerate() {
                    add_multiple(column, -1.0, &columns[index]);
                    add_multiple(&mut slope, solution.coefficients[index] / step, column);
                }
            }
            columns.push(slope);
        }
        Some(columns)
    }

    /// A point close by along `axis` and within bounds, and the step to it.
    pub(super) fn probe(&self, point: &[f64], axis: usize) -> (Vec<f64>, f64) {
        let step = if point[axis] + PROBE > self.axes[axis].high { -PROBE } else { PROBE };
        let mut probe = point.to_vec();
        probe[axis] += step;
        (probe, step)
    }
}

fn scale_rows(values: &mut [f64], factors: &[f64]) {
    values.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
}

/// The dot products of all pairs of columns.
pub(crate) fn gram_of(columns: &[impl AsRef<[f64]>]) -> DMatrix<f64> {
    let mut gram = DMatrix::zeros(columns.len(), columns.len());
    for (row, left) in columns.iter().enumerate() {
        for (column, right) in columns.iter().enumerate().skip(row) {
            gram[(row, column)] = dot(left.as_ref(), right.as_ref());
            gram[(column, row)] = gram[(row, column)];
        }
    }
    gram
}
