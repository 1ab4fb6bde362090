//! Linear least squares from the normal equations, with some coefficients held at or above zero.

use nalgebra::{DMatrix, DVector};

use super::vectorised::{add_scaled, blocks, dot, update};

/// A column is linearly dependent if under this share of its squared norm lies outside the span of
/// the others. The remainder is then rounding.
const DEPENDENCE: f64 = 1e-11;

/// A gradient below this share of the largest is rounding, and adds no column to the active set.
const NEGLIGIBLE_GRADIENT: f64 = 1e-14;

/// A column vector: one entry for each row of the data, or for each unknown.
pub(crate) type Column = DVector<f64>;

/// The sum of the squares of a column's entries.
pub(crate) fn square(column: &Column) -> f64 {
    dot(column.as_slice(), column.as_slice())
}

/// `y − A·x`, for these columns of `A`.
pub(crate) fn residuals(target: &Column, columns: &[&Column], x: &Column) -> Column {
    let mut residuals = Vec::with_capacity(target.len());
    for rows in blocks(target.len()) {
        residuals.extend_from_slice(&target.as_slice()[rows.clone()]);
        for (column, coefficient) in columns.iter().zip(x) {
            let column = &column.as_slice()[rows.clone()];
            add_scaled(&mut residuals[rows.clone()], -coefficient, column);
        }
    }
    residuals.into()
}

/// The equations `AᵀA·x = Aᵀy`, whose solution minimises `|A·x − y|`.
#[derive(Clone)]
pub(crate) struct NormalEquations {
    /// `AᵀA`.
    pub(super) gram: DMatrix<f64>,
    /// `Aᵀy`.
    pub(super) moment: Column,
}

impl NormalEquations {
    /// The equations for these columns of `A`, and `y`.
    pub(crate) fn new<'a>(columns: impl IntoIterator<Item = &'a Column>, target: &Column) -> Self {
        let empty = Self { gram: DMatrix::zeros(0, 0), moment: Column::zeros(0) };
        empty.extended(&Vec::from_iter(columns), target)
    }

    /// The equations for `columns`, the last of which are those that `self` was made from.
    ///
    /// Unlike `tr_mul`, this computes each product only once, and none that `self` has.
    pub(super) fn extended(&self, columns: &[&Column], target: &Column) -> Self {
        let (size, added) = (columns.len(), columns.len() - self.moment.len());
        let (mut gram, mut moment) = (DMatrix::zeros(size, size), Column::zeros(size));
        gram.view_mut((added, added), self.gram.shape()).copy_from(&self.gram);
        moment.rows_mut(added, self.moment.len()).copy_from(&self.moment);
        for rows in blocks(target.len()) {
            let block = |k: usize| &columns[k].as_slice()[rows.clone()];
            for i in 0..added {
                moment[i] += dot(block(i), &target.as_slice()[rows.clone()]);
                for j in i..size {
                    gram[(i, j)] += dot(block(i), block(j));
                    gram[(j, i)] = gram[(i, j)];
                }
            }
        }
        Self { gram, moment }
    }

    /// The sum of squares that the columns explain, with coefficients of any sign.
    pub(crate) fn explained(&self) -> f64 {
        self.solve(&|_| false).dot(&self.moment)
    }

    /// Solves for the `chosen` columns alone; the rest of `x` is zero.
    ///
    /// A squared Cholesky pivot is the part of its column's squared norm that lies outside the span
    /// of the earlier columns. The result is `None` unless each such share exceeds `least_share`.
    pub(super) fn solve_subset(&self, chosen: &[usize], least_share: f64) -> Option<Column> {
        let (Self { gram, moment }, size) = (self, chosen.len());
        let block = DMatrix::from_fn(size, size, |i, j| gram[(chosen[i], chosen[j])]);
        let factors = block.cholesky()?;
        let mut part = Column::from_fn(size, |i, _| moment[chosen[i]]);
        factors.solve_mut(&mut part);
        let mut x = Column::zeros(moment.len());
        for (i, &column) in chosen.iter().enumerate() {
            let outside = factors.l_dirty()[(i, i)].powi(2);
            x[column] = (outside > least_share * gram[(column, column)]).then_some(part[i])?;
        }
        Some(x)
    }

    /// The best `x` whose `non_negative` entries are at or above zero, by Lawson and Hanson's
    /// active-set method. Of columns that depend on each other, the first takes the coefficient.
    pub(crate) fn solve(&self, non_negative: &dyn Fn(usize) -> bool) -> Column {
        let (Self { gram, moment }, size) = (self, self.moment.len());
        let length = |column: usize| gram[(column, column)].sqrt();
        let steepest = (0..size).map(|k| moment[k].abs() / length(k)).fold(0.0, f64::max);
        let (mut x, mut chosen) = (Column::zeros(size), Vec::with_capacity(size));
        // Each pass brings one column in. The limit only stops rounding from causing a cycle.
        for _ in 0..size * (size + 3) {
            let helps = |column: usize| {
                let descent = moment[column] - gram.column(column).dot(&x);
                let descent = if non_negative(column) { descent } else { descent.abs() };
                descent > NEGLIGIBLE_GRADIENT * steepest * length(column)
            };
            let mut next = None;
            for column in 0..size {
                if next.is_none() && !chosen.contains(&column) && helps(column) {
                    chosen.push(column);
                    next = self.solve_subset(&chosen, DEPENDENCE);
                    chosen.pop_if(|_| next.is_none());
                }
            }
            if next.is_none() {
                break;
            }
            // Move towards the unconstrained solution, and drop each column that reaches zero
            // first.
            while let Some(goal) = next {
                let first_to_vanish = chosen
                    .iter()
                    .filter(|&&column| non_negative(column) && goal[column] < 0.0)
                    .map(|&column| (column, x[column] / (x[column] - goal[column])))
                    .min_by(|a, b| a.1.total_cmp(&b.1));
                let Some((leaving, share)) = first_to_vanish else {
                    x = goal;
                    break;
                };
                for column in 0..size {
                    let moved = x[column] + share * (goal[column] - x[column]);
                    x[column] = if non_negative(column) { moved.max(0.0) } else { moved };
                }
                x[leaving] = 0.0;
                chosen.retain(|&column| column != leaving);
                next = self.solve_subset(&chosen, 0.0);
            }
        }
        x
    }
}

/// An orthonormal basis for the span of some columns.
#[derive(Clone, Default)]
pub(crate) struct Span(Vec<Column>);

impl Span {
    /// The span of these columns, by the modified Gram-Schmidt process.
    pub(crate) fn of(columns: impl IntoIterator<Item = Column>) -> Self {
        Self::default().beyond(columns)
    }

    /// An orthonormal basis for the part of these columns that is orthogonal to this span.
    pub(crate) fn beyond(&self, columns: impl IntoIterator<Item = Column>) -> Self {
        let mut added = Self::default();
        for column in columns {
            let whole = square(&column);
            let mut outside = added.residual(self.residual(column));
            let remaining = square(&outside);
            if remaining > DEPENDENCE * whole {
                let length = remaining.sqrt();
                update(outside.as_mut_slice(), move |entry| entry / length);
                added.0.push(outside);
            }
        }
        added
    }

    /// The part of `column` that is orthogonal to this span.
    pub(crate) fn residual(&self, mut column: Column) -> Column {
        for direction in &self.0 {
            let (column, direction) = (column.as_mut_slice(), direction.as_slice());
            add_scaled(column, -dot(direction, column), direction);
        }
        column
    }

    pub(crate) fn directions(&self) -> &[Column] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};
    use rand::prelude::*;

    #[test]
    fn meets_the_optimality_conditions() {
        let mut rng = StdRng::seed_from_u64(1);
        for _ in 0..300 {
            let columns = DMatrix::from_fn(9, 5, |_, _| rng.random_range(-0.3..1.0));
            let target = DVector::from_fn(9, |_, _| rng.random_range(-1.0..1.0));
            let bounded: Vec<bool> = (0..5).map(|_| rng.random_bool(0.7)).collect();
            let (gram, moment) = (columns.tr_mul(&columns), columns.tr_mul(&target));
            let equations = super::NormalEquations { gram, moment };
            let x = equations.solve(&|k| bounded[k]);
            let descent = equations.moment - equations.gram * &x;
            for k in 0..5 {
                let rests_on_bound = bounded[k] && x[k] == 0.0 && descent[k] < 0.0;
                assert!(rests_on_bound || descent[k].abs() < 1e-10);
                assert!(!bounded[k] || x[k] >= 0.0);
            }
        }
    }
}
