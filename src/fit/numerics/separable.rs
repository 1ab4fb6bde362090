//! Least squares that is linear in most unknowns: `y ≈ Σ cⱼ·columnⱼ(point)`.
//!
//! The coefficients follow from the point, so a search has only the point to move. This is known
//! as variable projection. Each coefficient and each coordinate of the point is an *unknown*, and
//! is named after the parameter that it determines.

use std::rc::Rc;

use super::linear::{Column, NormalEquations};
use super::statistics::normalised;
use crate::fit::parameter::{Parameter, Ratio};

/// The step of difference quotients along a [`Coordinate`]. Their truncation error is of this
/// order, and a longer step would raise it; a shorter one would magnify the noise of the basis.
const DIFFERENCE_STEP: f64 = 1e-5;

/// Residuals below a billionth of the target count as rounding. This is the square of that share.
const ROUNDING_SHARE: f64 = 1e-18;

/// Columns and target peak at 1, so a coefficient below this explains only rounding.
const ZERO_COEFFICIENT: f64 = 1e-12;

/// One coordinate of the point. A change of 1 should be a large one, as in a logarithm.
pub(in crate::fit) struct Coordinate {
    pub(in crate::fit) name: Parameter,
    pub(in crate::fit) low: f64,
    pub(in crate::fit) high: f64,
    /// The number of grid nodes, both ends included.
    pub(in crate::fit) nodes: usize,
}

impl Coordinate {
    /// The logarithm of a quantity within `range`, with this many grid nodes per decade. The range
    /// is narrowed to stay clear of overflow.
    pub(in crate::fit) fn logarithmic(name: Parameter, range: [f64; 2], per_decade: f64) -> Self {
        let [low, high] = range.map(|end| end.clamp(1e-300, 1e300).ln());
        let decades = (high - low) / std::f64::consts::LN_10;
        Self { name, low, high, nodes: ((decades * per_decade).ceil() as usize).max(1) + 1 }
    }

    /// The value this many nodes above the lower bound.
    pub(super) fn at(&self, node: f64) -> f64 {
        let share = node / (self.nodes - 1) as f64;
        self.low * (1.0 - share) + self.high * share
    }
}

/// Gives the value of the unknown of this name, which must exist.
pub(in crate::fit) type Lookup<'a> = &'a dyn Fn(&Parameter) -> f64;

/// The columns that depend on the point. Their entries should be of order 1.
pub(in crate::fit) trait Basis {
    /// The names of the columns' coefficients.
    fn columns(&self) -> &[Parameter];

    /// Writes those columns, or returns `None` if they do not exist at this point.
    fn fill(&self, point: Lookup<'_>, columns: &mut [Column]) -> Option<()>;

    /// A parameter's value, from the coordinates and from the coefficients in the data's units.
    fn physical(&self, parameter: &Parameter, unknown: Lookup<'_>) -> f64;

    /// The parameters that follow from the unknowns without having one of their own.
    fn derived(&self) -> &[Parameter] {
        &[]
    }

    /// The ratio that the coordinate of this name stands for, unless it is the parameter itself,
    /// and that ratio's value.
    fn ratio(&self, parameter: &Parameter, coordinate: f64) -> Option<(Ratio, f64)>;

    /// Where the columns are nearly constant within groups of rows: the basis with one row for
    /// each group, and each row's group, counted from zero without a gap.
    fn grouped(&self) -> Option<(Rc<dyn Basis>, Vec<usize>)>;
}

/// What a problem solves for, however its rows are weighted or grouped.
pub(in crate::fit) struct Unknowns {
    /// The coefficients of the basis, then those of the fixed columns, then the coordinates.
    pub(in crate::fit) names: Vec<Parameter>,
    /// What turns each unknown back into the data's units.
    pub(in crate::fit) units: Vec<f64>,
    pub(super) coordinates: Vec<Coordinate>,
}

/// The best coefficients at one point. Everything is weighted and in the problem's own units.
pub(in crate::fit) struct Solution {
    pub(in crate::fit) point: Vec<f64>,
    coefficients: Column,
    pub(in crate::fit) residuals: Column,
    /// The sum of the squared residuals.
    pub(in crate::fit) cost: f64,
}

impl Solution {
    /// The value of the unknown at this place in [`Unknowns::names`].
    pub(in crate::fit) fn value(&self, index: usize) -> f64 {
        let coordinate = index.checked_sub(self.coefficients.len());
        coordinate.map_or_else(|| self.coefficients[index], |coordinate| self.point[coordinate])
    }
}

/// A target and its columns, each scaled to a peak of 1 so that any units will do.
#[derive(Clone)]
pub(in crate::fit) struct Problem {
    pub(in crate::fit) basis: Rc<dyn Basis>,
    pub(in crate::fit) unknowns: Rc<Unknowns>,
    target: Column,
    /// The columns that do not depend on the point.
    fixed: Vec<Column>,
    root_weights: Option<Column>,
    /// Those of the fixed columns, which every point shares.
    equations: NormalEquations,
    pub(in crate::fit) target_square: f64,
}

impl Problem {
    /// The problem with these `columns` beside those of the basis. A coefficient is held at or
    /// above zero unless its parameter is signed.
    pub(in crate::fit) fn new(
        basis: Rc<dyn Basis>,
        coordinates: Vec<Coordinate>,
        columns: Vec<(Parameter, Vec<f64>)>,
        target: Vec<f64>,
    ) -> Self {
        let (target, target_unit) = normalised(target);
        let (mut names, mut fixed) = (basis.columns().to_vec(), Vec::new());
        let mut units = vec![target_unit; names.len()];
        for (name, values) in columns {
            let (values, unit) = normalised(values);
            names.push(name);
            fixed.push(values);
            units.push(target_unit / unit);
        }
        names.extend(coordinates.iter().map(|coordinate| coordinate.name.clone()));
        units.resize(names.len(), 1.0);
        let unknowns = Rc::new(Unknowns { names, units, coordinates });
        Self::assemble(basis, unknowns, target, fixed, None)
    }

    fn assemble(
        basis: Rc<dyn Basis>,
        unknowns: Rc<Unknowns>,
        target: Column,
        fixed: Vec<Column>,
        root_weights: Option<Column>,
    ) -> Self {
        let (equations, target_square) =
            (NormalEquations::new(&fixed, &target), target.dot(&target));
        Self { basis, unknowns, target, fixed, root_weights, equations, target_square }
    }

    /// Multiplies each row's weight by a factor, of which only the ratios matter.
    pub(in crate::fit) fn weighted(mut self, factors: &[f64]) -> Self {
        let (roots, _) = normalised(factors.iter().map(|factor| factor.sqrt()).collect());
        let columns = self.fixed.iter_mut().chain([&mut self.target]).chain(&mut self.root_weights);
        columns.for_each(|column| column.component_mul_assign(&roots));
        let root_weights = self.root_weights.or(Some(roots));
        Self::assemble(self.basis, self.unknowns, self.target, self.fixed, root_weights)
    }

    /// The problem for the weighted means of `count` groups of rows.
    pub(super) fn grouped(&self, basis: Rc<dyn Basis>, groups: &[usize], count: usize) -> Self {
        let sums = |entry: &dyn Fn(usize) -> f64| {
            let mut sums = Column::zeros(count);
            groups.iter().enumerate().for_each(|(row, &group)| sums[group] += entry(row));
            sums
        };
        let root = |row: usize| self.root_weight(row);
        let roots = sums(&|row| root(row).powi(2)).map(f64::sqrt);
        let divisors = roots.map(|root| root.max(f64::MIN_POSITIVE));
        let means = |column: &Column| sums(&|row| root(row) * column[row]).component_div(&divisors);
        let fixed = self.fixed.iter().map(means).collect();
        Self::assemble(basis, self.unknowns.clone(), means(&self.target), fixed, Some(roots))
    }

    /// The cost below which residuals are rounding rather than data.
    pub(in crate::fit) fn rounding_cost(&self) -> f64 {
        (ROUNDING_SHARE * self.target_square).max(f64::MIN_POSITIVE)
    }

    /// Whether the unknown of this name exists and lies on one of its bounds.
    pub(in crate::fit) fn is_at_bound(&self, solution: &Solution, name: &Parameter) -> bool {
        let Unknowns { names, coordinates, .. } = &*self.unknowns;
        let Some(index) = names.iter().position(|own| own == name) else { return false };
        let value = solution.value(index);
        match coordinates.iter().find(|coordinate| coordinate.name == *name) {
            Some(coordinate) => value <= coordinate.low || value >= coordinate.high,
            None => !name.is_signed() && value <= ZERO_COEFFICIENT,
        }
    }

    /// The point within this problem's bounds that is closest to `point`.
    pub(super) fn nearest(&self, point: &[f64]) -> Vec<f64> {
        let within = |(value, bounds): (&f64, &Coordinate)| value.max(bounds.low).min(bounds.high);
        point.iter().zip(&self.unknowns.coordinates).map(within).collect()
    }

    /// What a row of every column is multiplied by.
    pub(in crate::fit) fn root_weight(&self, row: usize) -> f64 {
        self.root_weights.as_ref().map_or(1.0, |roots| roots[row])
    }

    /// Weights each row of `column` as the problem's own columns are.
    pub(in crate::fit) fn weigh(&self, column: &mut Column) {
        if let Some(roots) = &self.root_weights {
            column.component_mul_assign(roots);
        }
    }

    /// Room for the columns of the basis, which the methods below overwrite.
    pub(super) fn scratch(&self) -> Vec<Column> {
        self.basis.columns().iter().map(|_| Column::zeros(self.target.len())).collect()
    }

    fn fill(&self, point: &[f64], varying: &mut [Column]) -> Option<()> {
        let names = &self.unknowns.names[varying.len() + self.fixed.len()..];
        self.basis.fill(&|name| point[name.index_in(names)], varying)?;
        varying.iter_mut().for_each(|column| self.weigh(column));
        Some(())
    }

    /// The best coefficients at `point`, and their cost to within rounding of the target's square.
    pub(super) fn project(&self, point: &[f64], varying: &mut [Column]) -> Option<(Column, f64)> {
        self.fill(point, varying)?;
        let columns = Vec::from_iter(varying.iter().chain(&self.fixed));
        let equations = self.equations.extended(&columns, &self.target);
        let coefficients = equations.solve(&|column| !self.unknowns.names[column].is_signed());
        let cost = self.target_square - coefficients.dot(&equations.moment);
        cost.is_finite().then_some((coefficients, cost))
    }

    pub(super) fn solve_at(&self, point: Vec<f64>, varying: &mut [Column]) -> Option<Solution> {
        let (coefficients, _) = self.project(&point, varying)?;
        Some(self.solution(point, coefficients, varying))
    }

    /// The best coefficients at `point`, with their residuals.
    pub(in crate::fit) fn solution_at(&self, point: Vec<f64>) -> Option<Solution> {
        self.solve_at(self.nearest(&point), &mut self.scratch())
    }

    /// A solution found under other weights, with its residuals and cost under this problem's.
    pub(in crate::fit) fn reevaluate(&self, other: Solution) -> Option<Solution> {
        let mut varying = self.scratch();
        self.fill(&other.point, &mut varying)?;
        Some(self.solution(other.point, other.coefficients, &varying))
    }

    fn solution(&self, point: Vec<f64>, coefficients: Column, varying: &[Column]) -> Solution {
        let mut residuals = self.target.clone();
        for (column, coefficient) in varying.iter().chain(&self.fixed).zip(&coefficients) {
            residuals.axpy(-coefficient, column, 1.0);
        }
        Solution { point, coefficients, cost: residuals.dot(&residuals), residuals }
    }

    /// The fitted values' derivatives by each unknown, in the order of [`Unknowns::names`].
    pub(in crate::fit) fn jacobian(&self, solution: &Solution) -> Option<Vec<Column>> {
        let (mut columns, mut shifted) = (self.scratch(), self.scratch());
        self.fill(&solution.point, &mut columns)?;
        columns.extend(self.fixed.iter().cloned());
        for coordinate in 0..solution.point.len() {
            let (nearby, step) = self.nearby(&solution.point, coordinate);
            let mut slope = Column::zeros(self.target.len());
            if self.fill(&nearby, &mut shifted).is_some() {
                for (index, column) in shifted.iter_mut().enumerate() {
                    *column -= &columns[index];
                    slope.axpy(solution.coefficients[index] / step, column, 1.0);
                }
            }
            columns.push(slope);
        }
        Some(columns)
    }

    /// A point within bounds for a difference quotient along one coordinate, and the step to it.
    pub(super) fn nearby(&self, point: &[f64], coordinate: usize) -> (Vec<f64>, f64) {
        let is_at_top =
            point[coordinate] + DIFFERENCE_STEP > self.unknowns.coordinates[coordinate].high;
        let step = if is_at_top { -DIFFERENCE_STEP } else { DIFFERENCE_STEP };
        let mut nearby = point.to_vec();
        nearby[coordinate] += step;
        (nearby, step)
    }
}
