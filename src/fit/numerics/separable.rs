//! Solves least squares that is linear in most unknowns: `y ≈ Σ cⱼ·columnⱼ(point)`.
//!
//! The *point* holds the nonlinear unknowns. The coefficients are solved for at each point, so a
//! search moves only the point. This is known as variable projection. Each coefficient and each
//! coordinate is named after the parameter that it determines.

use std::cell::OnceCell;
use std::rc::Rc;

use super::linear::{Column, NormalEquations, residuals, square};
use super::statistics::normalised;
use super::vectorised::update_with;
use crate::fit::parameter::{Parameter, Ratio};

/// The step of difference quotients along a [`Coordinate`]. Their truncation error is of this
/// order, and a longer step would raise it; a shorter one would magnify the noise of the basis.
const DIFFERENCE_STEP: f64 = 1e-5;

/// A cost below this share of ‖y‖² is rounding. It means residuals of a billionth of the target.
const ROUNDING_SHARE: f64 = 1e-18;

/// A coefficient below this counts as zero. Columns and target peak at 1, so it is only rounding.
const ZERO_COEFFICIENT: f64 = 1e-12;

/// One nonlinear unknown. It should be scaled so that a change of 1 is large, as in a logarithm.
pub(crate) struct Coordinate {
    pub(crate) name: Parameter,
    pub(crate) low: f64,
    pub(crate) high: f64,
    /// The number of grid nodes, both ends included.
    pub(crate) nodes: usize,
}

impl Coordinate {
    /// The logarithm of a quantity within `range`, with this many grid nodes per decade. The range
    /// is narrowed to stay clear of overflow.
    pub(crate) fn logarithmic(name: Parameter, range: [f64; 2], per_decade: f64) -> Self {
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
pub(crate) type Lookup<'a> = &'a dyn Fn(&Parameter) -> f64;

/// The columns that depend on the point. Their entries should be of order 1.
pub(crate) trait Basis {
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

    /// The ratio of parameters that this coordinate represents, with its value. It is `None` if the
    /// coordinate represents the parameter alone.
    fn ratio(&self, parameter: &Parameter, coordinate: f64) -> Option<(Ratio, f64)>;

    /// A smaller basis with one row for each group of rows with nearly equal columns, and each
    /// row's group, numbered consecutively from zero. It is `None` if grouping does not apply.
    fn grouped(&self) -> Option<(Rc<dyn Basis>, Vec<usize>)>;
}

/// What a problem solves for, however its rows are weighted or grouped.
pub(crate) struct Unknowns {
    /// The coefficients of the basis, then those of the fixed columns, then the coordinates.
    pub(crate) names: Vec<Parameter>,
    /// The factor that converts each unknown to the data's units.
    pub(crate) units: Vec<f64>,
    pub(super) coordinates: Vec<Coordinate>,
    target_unit: f64,
}

impl Unknowns {
    /// The unknowns of a basis, plus those of fixed columns with these names and units.
    fn new(
        basis: &dyn Basis,
        coordinates: Vec<Coordinate>,
        fixed: impl IntoIterator<Item = (Parameter, f64)>,
        target_unit: f64,
    ) -> Self {
        let varying = basis.columns().iter().map(|name| (name.clone(), target_unit));
        let searched = coordinates.iter().map(|coordinate| (coordinate.name.clone(), 1.0));
        let (names, units) = varying.chain(fixed).chain(searched).unzip();
        Self { names, units, coordinates, target_unit }
    }
}

/// The best coefficients at one point. Everything is weighted and in the problem's own units.
pub(crate) struct Solution {
    pub(crate) point: Vec<f64>,
    coefficients: Column,
    pub(crate) residuals: Column,
    /// The sum of the squared residuals.
    pub(crate) cost: f64,
    /// The columns of the basis.
    varying: Vec<Column>,
    /// The fitted values' derivative along each coordinate, at these coefficients. A polish leaves
    /// them here, so that the Jacobian need not evaluate the basis again.
    pub(super) slopes: OnceCell<Vec<Column>>,
}

impl Solution {
    /// The value of the unknown at this place in [`Unknowns::names`].
    pub(crate) fn value(&self, index: usize) -> f64 {
        let coordinate = index.checked_sub(self.coefficients.len());
        coordinate.map_or_else(|| self.coefficients[index], |coordinate| self.point[coordinate])
    }
}

/// The fitted values' derivative along each coordinate.
pub(super) struct Slopes {
    /// With the coefficients held.
    pub(super) held: Vec<Column>,
    /// With the coefficients solved anew.
    pub(super) refitted: Vec<Column>,
}

/// The part of a problem that does not depend on the point.
#[derive(Clone)]
struct Fixed {
    target: Column,
    columns: Vec<Column>,
    root_weights: Option<Column>,
    equations: NormalEquations,
    target_square: f64,
}

impl Fixed {
    fn new(target: Column, columns: Vec<Column>, root_weights: Option<Column>) -> Rc<Self> {
        let (equations, target_square) = (NormalEquations::new(&columns, &target), square(&target));
        Rc::new(Self { target, columns, root_weights, equations, target_square })
    }
}

/// A target and its columns, each scaled to a peak of 1 so that the data's units do not matter.
#[derive(Clone)]
pub(crate) struct Problem {
    pub(crate) basis: Rc<dyn Basis>,
    pub(crate) unknowns: Rc<Unknowns>,
    fixed: Rc<Fixed>,
}

impl Problem {
    /// The problem with these `columns` beside those of the basis. A coefficient is held at or
    /// above zero unless its parameter is signed.
    pub(crate) fn new(
        basis: Rc<dyn Basis>,
        coordinates: Vec<Coordinate>,
        columns: Vec<(Parameter, Vec<f64>)>,
        target: Vec<f64>,
    ) -> Self {
        let (target, target_unit) = normalised(target);
        let scaled = |(name, values): (Parameter, Vec<f64>)| {
            let (column, unit) = normalised(values);
            ((name, target_unit / unit), column)
        };
        let (named_units, columns): (Vec<_>, Vec<Column>) = columns.into_iter().map(scaled).unzip();
        let unknowns = Rc::new(Unknowns::new(&*basis, coordinates, named_units, target_unit));
        Self { basis, unknowns, fixed: Fixed::new(target, columns, None) }
    }

    /// The problem with another basis. The two share their target, fixed columns and weights.
    pub(crate) fn with_basis(&self, basis: Rc<dyn Basis>, coordinates: Vec<Coordinate>) -> Self {
        let Unknowns { names, units, target_unit, .. } = &*self.unknowns;
        let named_units = names.iter().cloned().zip(units.iter().copied());
        let of_fixed = named_units.skip(self.basis.columns().len()).take(self.fixed.columns.len());
        let unknowns = Rc::new(Unknowns::new(&*basis, coordinates, of_fixed, *target_unit));
        Self { basis, unknowns, fixed: self.fixed.clone() }
    }

    /// Multiplies each row's weight by a factor, of which only the ratios matter.
    pub(crate) fn weighted(self, factors: &[f64]) -> Self {
        let (roots, _) = normalised(factors.iter().map(|factor| factor.sqrt()).collect());
        let Fixed { mut target, mut columns, mut root_weights, .. } =
            Rc::unwrap_or_clone(self.fixed);
        let weighted = columns.iter_mut().chain([&mut target]).chain(&mut root_weights);
        weighted.for_each(|column| column.component_mul_assign(&roots));
        Self { fixed: Fixed::new(target, columns, root_weights.or(Some(roots))), ..self }
    }

    /// The problem for the weighted means of `count` groups of rows.
    pub(super) fn grouped(&self, basis: Rc<dyn Basis>, groups: &[usize], count: usize) -> Self {
        let Fixed { target, columns, .. } = &*self.fixed;
        let columns: Vec<&[f64]> = columns.iter().chain([target]).map(Column::as_slice).collect();
        // Accumulate all sums in one pass, so that their additions overlap in the processor.
        let (mut weights, mut sums) = (vec![0.0; count], vec![0.0; count * columns.len()]);
        for (row, &group) in groups.iter().enumerate() {
            let root = self.root_weight(row);
            weights[group] += root * root;
            for (sum, column) in sums[group * columns.len()..].iter_mut().zip(&columns) {
                *sum += root * column[row];
            }
        }
        let roots = Column::from(weights).map(f64::sqrt);
        let means = |column: usize| {
            Column::from_fn(count, |group, _| {
                sums[group * columns.len() + column] / roots[group].max(f64::MIN_POSITIVE)
            })
        };
        let last = columns.len() - 1;
        let fixed = Fixed::new(means(last), (0..last).map(means).collect(), Some(roots));
        Self { basis, unknowns: self.unknowns.clone(), fixed }
    }

    /// The weighted target, in units of [`target_unit`](Self::target_unit).
    pub(crate) fn target(&self) -> &Column {
        &self.fixed.target
    }

    /// The factor that converts the target and the residuals to the data's units.
    pub(crate) fn target_unit(&self) -> f64 {
        self.unknowns.target_unit
    }

    /// The sum of the target's squares.
    pub(crate) fn target_square(&self) -> f64 {
        self.fixed.target_square
    }

    /// The cost below which residuals are rounding rather than data.
    pub(crate) fn rounding_cost(&self) -> f64 {
        (ROUNDING_SHARE * self.target_square()).max(f64::MIN_POSITIVE)
    }

    /// Whether the unknown of this name exists and lies on one of its bounds.
    pub(crate) fn is_at_bound(&self, solution: &Solution, name: &Parameter) -> bool {
        let Unknowns { names, coordinates, .. } = &*self.unknowns;
        let Some(index) = names.iter().position(|own| own == name) else { return false };
        let value = solution.value(index);
        match coordinates.iter().find(|coordinate| coordinate.name == *name) {
            Some(coordinate) => value <= coordinate.low || value >= coordinate.high,
            None => !name.is_signed() && value <= ZERO_COEFFICIENT,
        }
    }

    /// The point within this problem's bounds that is closest to `point`.
    fn nearest(&self, point: &[f64]) -> Vec<f64> {
        let within = |(value, bounds): (&f64, &Coordinate)| value.max(bounds.low).min(bounds.high);
        point.iter().zip(&self.unknowns.coordinates).map(within).collect()
    }

    /// The square root of a row's weight, which multiplies that row of every column.
    pub(crate) fn root_weight(&self, row: usize) -> f64 {
        self.fixed.root_weights.as_ref().map_or(1.0, |roots| roots[row])
    }

    /// Weights each row of `column` as the problem's own columns are.
    pub(crate) fn weigh(&self, column: &mut Column) {
        if let Some(roots) = &self.fixed.root_weights {
            column.component_mul_assign(roots);
        }
    }

    /// Room for the columns of the basis, which the methods below overwrite.
    pub(super) fn scratch(&self) -> Vec<Column> {
        self.basis.columns().iter().map(|_| vec![0.0; self.fixed.target.len()].into()).collect()
    }

    fn fill(&self, point: &[f64], varying: &mut [Column]) -> Option<()> {
        let names = &self.unknowns.names[varying.len() + self.fixed.columns.len()..];
        self.basis.fill(&|name| point[name.index_in(names)], varying)?;
        varying.iter_mut().for_each(|column| self.weigh(column));
        Some(())
    }

    /// The best coefficients at `point`, and their cost to within rounding of the target's square.
    pub(super) fn project(&self, point: &[f64], varying: &mut [Column]) -> Option<(Column, f64)> {
        self.fill(point, varying)?;
        let equations = self.fixed.equations.extended(&self.columns(varying), &self.fixed.target);
        let coefficients = equations.solve(&|column| !self.unknowns.names[column].is_signed());
        let cost = self.target_square() - coefficients.dot(&equations.moment);
        cost.is_finite().then_some((coefficients, cost))
    }

    /// The column of each coefficient.
    fn columns<'a>(&'a self, varying: &'a [Column]) -> Vec<&'a Column> {
        varying.iter().chain(&self.fixed.columns).collect()
    }

    /// The best coefficients at the point nearest to `point`, with their residuals.
    pub(crate) fn solution_at(&self, point: &[f64]) -> Option<Solution> {
        let (point, mut varying) = (self.nearest(point), self.scratch());
        let (coefficients, _) = self.project(&point, &mut varying)?;
        Some(self.solution(point, coefficients, varying))
    }

    /// A solution found under other weights, with its residuals and cost under this problem's.
    pub(crate) fn reevaluate(&self, other: Solution) -> Option<Solution> {
        let Solution { point, coefficients, mut varying, .. } = other;
        self.fill(&point, &mut varying)?;
        Some(self.solution(point, coefficients, varying))
    }

    fn solution(&self, point: Vec<f64>, coefficients: Column, varying: Vec<Column>) -> Solution {
        let residuals = residuals(&self.fixed.target, &self.columns(&varying), &coefficients);
        let cost = square(&residuals);
        Solution { point, coefficients, residuals, cost, varying, slopes: OnceCell::new() }
    }

    /// The fitted values' derivatives by each unknown, in the order of [`Unknowns::names`].
    pub(crate) fn jacobian<'a>(&'a self, solution: &'a Solution) -> Vec<&'a Column> {
        let mut columns = self.columns(&solution.varying);
        columns.extend(solution.slopes.get_or_init(|| self.slopes(solution).held));
        columns
    }

    /// The difference quotients at a solution. They are zero if the basis fails at the shifted
    /// point.
    pub(super) fn slopes(&self, solution: &Solution) -> Slopes {
        let along = |coordinate: usize| {
            let (nearby, step) = self.nearby(&solution.point, coordinate);
            let mut shifted = self.scratch();
            let Some((coefficients, _)) = self.project(&nearby, &mut shifted) else {
                let zeros = Column::zeros(solution.residuals.len());
                return (zeros.clone(), zeros);
            };
            let mut refitted =
                residuals(&self.fixed.target, &self.columns(&shifted), &coefficients);
            let quotient = move |moved: f64, own: f64| (own - moved) * step.recip();
            update_with(refitted.as_mut_slice(), solution.residuals.as_slice(), quotient);
            for (index, column) in shifted.iter_mut().enumerate() {
                let factor = solution.coefficients[index] / step;
                let quotient = move |moved: f64, own: f64| factor * (moved - own);
                update_with(column.as_mut_slice(), solution.varying[index].as_slice(), quotient);
            }
            let held = shifted.into_iter().reduce(|sum, column| sum + column);
            (held.expect("a basis with coordinates has columns"), refitted)
        };
        let (held, refitted) = (0..solution.point.len()).map(along).unzip();
        Slopes { held, refitted }
    }

    /// A point within bounds for a difference quotient along one coordinate, and the step to it.
    fn nearby(&self, point: &[f64], coordinate: usize) -> (Vec<f64>, f64) {
        let is_at_top =
            point[coordinate] + DIFFERENCE_STEP > self.unknowns.coordinates[coordinate].high;
        let step = if is_at_top { -DIFFERENCE_STEP } else { DIFFERENCE_STEP };
        let mut nearby = point.to_vec();
        nearby[coordinate] += step;
        (nearby, step)
    }
}
