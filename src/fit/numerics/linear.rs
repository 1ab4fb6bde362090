//! Least squares with some coefficients held at or above zero, from the normal equations.

use nalgebra::{DMatrix, DVector};

use crate::numerics::linear::Cholesky;

/// A column with less than this share of its square outside the others' span adds only rounding.
const DEPENDENCE: f64 = 1e-11;

/// A column whose pull is below this share of the strongest one stays out.
const NEGLIGIBLE_PULL: f64 = 1e-14;

/// Solves the rows and columns `chosen` of `matrix · x = right`; the rest of `x` is zero.
pub(super) fn solve_subset(
    matrix: &DMatrix<f64>,
    right: &[f64],
    chosen: &[usize],
) -> Option<Vec<f64>> {
    let size = chosen.len();
    let block = DMatrix::from_fn(size, size, |row, column| matrix[(chosen[row], chosen[column])]);
    let part = Cholesky::<f64, DVector<f64>>::new(block)?
        .solve(&DVector::from_fn(size, |row, _| right[chosen[row]]));
    let mut solution = vec![0.0; right.len()];
    for (&index, &value) in chosen.iter().zip(part.iter()) {
        solution[index] = value;
    }
    Some(solution)
}

/// Minimises `|A·x − y|`, given `gram = AᵀA` and `moment = Aᵀy`, by Lawson and Hanson's
/// active-set method. Of columns that depend on each other, the first takes the coefficient.
pub(crate) fn solve(gram: &DMatrix<f64>, moment: &[f64], non_negative: &[bool]) -> Vec<f64> {
    let size = moment.len();
    let length = |column: usize| gram[(column, column)].sqrt();
    let strongest =
        (0..size).map(|column| moment[column].abs() / length(column)).fold(0.0, f64::max);
    let mut x = vec![0.0; size];
    let mut chosen = Vec::with_capacity(size + 1);
    for _ in 0..size * (size + 3) {
        let helps = |&column: &usize| {
            let pull = moment[column] - (0..size).map(|k| gram[(column, k)] * x[k]).sum::<f64>();
            let pull = if non_negative[column] { pull } else { pull.abs() };
            pull > NEGLIGIBLE_PULL * strongest * length(column)
        };
        let mut candidates = (0..size).filter(|column| !chosen.contains(column)).filter(helps);
        let Some(entering) = candidates.find(|&column| is_independent(gram, column, &chosen))
        else {
            break;
        };
        chosen.push(entering);
        while let Some(goal) = solve_subset(gram, moment, &chosen) {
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
        }
    }
    x
}

fn is_independent(gram: &DMatrix<f64>, column: usize, others: &[usize]) -> bool {
    let size = gram.nrows();
    let overlap = &gram.as_slice()[column * size..][..size];
    solve_subset(gram, overlap, others).is_some_and(|shadow| {
        let inside: f64 = others.iter().map(|&other| shadow[other] * overlap[other]).sum();
        overlap[column] - inside > DEPENDENCE * overlap[column]
    })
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
            let x = DVector::from_vec(super::solve(&gram, moment.as_slice(), &bounded));
            let pull = moment - gram * &x;
            for k in 0..5 {
                let rests_on_bound = bounded[k] && x[k] == 0.0 && pull[k] < 0.0;
                assert!(rests_on_bound || pull[k].abs() < 1e-10);
                assert!(!bounded[k] || x[k] >= 0.0);
            }
        }
    }
}
