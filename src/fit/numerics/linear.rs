//! Linear least squares from the normal equations, with some coefficients held at or above zero.

use std::borrow::Borrow;

use nalgebra::{DMatrix, DVector};

/// A column with less than this share of its square outside the others' span adds only rounding.
const DEPENDENCE: f64 = 1e-11;

/// A gradient below this share of the largest one is rounding, and brings no column in.
const NEGLIGIBLE_GRADIENT: f64 = 1e-14;

/// The dot products of all pairs of columns. Unlike `tr_mul`, this computes each pair only once.
pub(in crate::fit) fn gram_of(columns: &[impl Borrow<DVector<f64>>]) -> DMatrix<f64> {
    let mut gram = DMatrix::zeros(columns.len(), columns.len());
    for (row, left) in columns.iter().enumerate() {
        for (column, right) in columns.iter().enumerate().skip(row) {
            gram[(row, column)] = left.borrow().dot(right.borrow());
            gram[(column, row)] = gram[(row, column)];
        }
    }
    gram
}

/// The dot product of each column with `target`.
pub(in crate::fit) fn moment_of(
    columns: &[impl Borrow<DVector<f64>>],
    target: &DVector<f64>,
) -> DVector<f64> {
    DVector::from_fn(columns.len(), |index, _| columns[index].borrow().dot(target))
}

/// Solves the rows and columns `chosen` of `gram · x = moment`; the rest of `x` is zero.
///
/// The square of a Cholesky pivot is the part of its column's square that lies outside the span
/// of the columns before it. The result is `None` unless each such share exceeds `least_share`.
pub(super) fn solve_subset(
    gram: &DMatrix<f64>,
    moment: &DVector<f64>,
    chosen: &[usize],
    least_share: f64,
) -> Option<DVector<f64>> {
    let size = chosen.len();
    let factors = DMatrix::from_fn(size, size, |i, j| gram[(chosen[i], chosen[j])]).cholesky()?;
    let mut part = DVector::from_fn(size, |row, _| moment[chosen[row]]);
    factors.solve_mut(&mut part);
    let mut solution = DVector::zeros(moment.len());
    for (row, &column) in chosen.iter().enumerate() {
        let is_independent =
            factors.l_dirty()[(row, row)].powi(2) > least_share * gram[(column, column)];
        solution[column] = is_independent.then_some(part[row])?;
    }
    Some(solution)
}

/// Minimises `|A·x − y|`, given `gram = AᵀA` and `moment = Aᵀy`, by Lawson and Hanson's
/// active-set method. Of columns that depend on each other, the first takes the coefficient.
pub(in crate::fit) fn solve(
    gram: &DMatrix<f64>,
    moment: &DVector<f64>,
    non_negative: &[bool],
) -> DVector<f64> {
    let size = moment.len();
    let length = |column: usize| gram[(column, column)].sqrt();
    let steepest =
        (0..size).map(|column| moment[column].abs() / length(column)).fold(0.0, f64::max);
    let mut x = DVector::zeros(size);
    let mut chosen = Vec::with_capacity(size);
    // Each pass brings one column in. The limit only stops rounding from causing a cycle.
    for _ in 0..size * (size + 3) {
        let helps = |column: usize| {
            let descent = moment[column] - gram.column(column).dot(&x);
            let descent = if non_negative[column] { descent } else { descent.abs() };
            descent > NEGLIGIBLE_GRADIENT * steepest * length(column)
        };
        let mut next = None;
        for column in 0..size {
            if next.is_none() && !chosen.contains(&column) && helps(column) {
                chosen.push(column);
                next = solve_subset(gram, moment, &chosen, DEPENDENCE);
                chosen.pop_if(|_| next.is_none());
            }
        }
        if next.is_none() {
            break;
        }
        // Move towards the unconstrained solution, and drop each column that reaches zero first.
        while let Some(goal) = next {
            let first_to_vanish = chosen
                .iter()
                .filter(|&&column| non_negative[column] && goal[column] < 0.0)
                .map(|&column| (column, x[column] / (x[column] - goal[column])))
                .min_by(|a, b| a.1.total_cmp(&b.1));
            let Some((leaving, share)) = first_to_vanish else {
                x = goal;
                break;
            };
            for column in 0..size {
                let moved = x[column] + share * (goal[column] - x[column]);
                x[column] = if non_negative[column] { moved.max(0.0) } else { moved };
            }
            x[leaving] = 0.0;
            chosen.retain(|&column| column != leaving);
            next = solve_subset(gram, moment, &chosen, 0.0);
        }
    }
    x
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
            let x = super::solve(&gram, &moment, &bounded);
            let descent = moment - gram * &x;
            for k in 0..5 {
                let rests_on_bound = bounded[k] && x[k] == 0.0 && descent[k] < 0.0;
                assert!(rests_on_bound || descent[k].abs() < 1e-10);
                assert!(!bounded[k] || x[k] >= 0.0);
            }
        }
    }
}
