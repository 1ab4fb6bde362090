//! The constraints that stuck contacts put on the motion, and their constraint forces.
//!
//! Each independent stuck row eliminates one coordinate in terms of those that stay free, and the
//! mass matrix is reduced to the free ones. So a stuck block has an acceleration of exactly zero,
//! and two blocks stuck together have exactly the same acceleration.

use alloc::vec;
use alloc::vec::Vec;

use nalgebra::DMatrix;

use super::model::{Model, Row};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon, is_float, plain, real};

/// An entry counts as zero if elimination reduces it to this share of its size, and a row of such
/// entries is linearly dependent. The inverse mass goes with the square of this share, 1e-14, which
/// is at the level of rounding.
const DEPENDENT: f64 = 1e-7;

pub(super) struct Restraint<T> {
    /// The constrained inverse mass matrix: row `i` times the forces gives the acceleration of
    /// coordinate `i`.
    pub(super) mobility: Vec<Row<T>>,
    /// For each stuck row, its index and the row that gives its constraint force from those forces.
    /// A linearly dependent row gets no force here.
    pub(super) holding: Vec<(usize, Row<T>)>,
    /// Self-equilibrated sets of forces on the model's rows. Any multiple of one may be added to
    /// the constraint forces.
    pub(super) redundancies: Vec<Row<T>>,
    ties: Vec<Tie<T>>,
}

/// A constraint in reduced row echelon form: a combination of stuck rows, with a 1 for the
/// coordinate that it eliminates and 0 for those that other ties eliminate.
struct Tie<T> {
    coordinate: usize,
    /// An entry for each coordinate, the surface's velocity, and then the weight of each stuck row.
    entries: Vec<T>,
}

impl<T: Real> Restraint<T> {
    pub(super) fn new(model: &Model<'_, T>, stuck: &[usize]) -> Self {
        let count = model.coordinates;
        let (mut ties, mut redundancies) = (Vec::<Tie<T>>::new(), Vec::new());
        for (index, &row) in stuck.iter().enumerate() {
            let mut entries = vec![T::zero(); count + 1 + stuck.len()];
            model.rows[row].add_to(&mut entries, T::one());
            (entries[count], entries[count + 1 + index]) = (model.surface[row], T::one());
            ties.iter().for_each(|tie| tie.eliminate_from(&mut entries));
            // Pivot on the largest entry² ÷ mass, so that the lightest coordinate is eliminated.
            let weight = |column: usize| entries[column].powi(2) / model.mass.entry(column, column);
            let candidates = (0..count).filter(|&column| !entries[column].is_zero());
            let Some(coordinate) =
                candidates.reduce(|a, b| if weight(b) > weight(a) { b } else { a })
            else {
                let weights = stuck.iter().copied().zip(entries[count + 1..].iter().copied());
                redundancies.push(Row(weights.filter(|weight| !weight.1.is_zero()).collect()));
                continue;
            };
            let pivot = entries[coordinate];
            entries.iter_mut().for_each(|entry| *entry /= pivot);
            let tie = Tie { coordinate, entries };
            ties.iter_mut().for_each(|earlier| tie.eliminate_from(&mut earlier.entries));
            ties.push(tie);
        }
        let mobility = mobility(model, &ties);
        let holding = holding(model, &ties, &mobility, stuck);
        Self { mobility, holding, redundancies, ties }
    }

    pub(super) fn holding_of(&self, row: usize) -> &Row<T> {
        &self.holding[self.holding.partition_point(|stuck| stuck.0 < row)].1
    }

    /// Brings the stuck rows to rest, as an impulse along them would.
    pub(super) fn project(&self, model: &Model<'_, T>, velocity: &mut [T]) {
        let count = velocity.len();
        let mut momentum = vec![T::zero(); count];
        for Tie { coordinate, entries } in &self.ties {
            let before = core::mem::replace(&mut velocity[*coordinate], T::zero());
            velocity[*coordinate] =
                (0..count).fold(entries[count], |sum, i| sum - entries[i] * velocity[i]);
            let change = before - velocity[*coordinate];
            (0..count).for_each(|i| momentum[i] += model.mass.entry(i, *coordinate) * change);
        }
        velocity
            .iter_mut()
            .zip(&self.mobility)
            .for_each(|(part, row)| *part += row.times(&momentum));
    }
}

impl<T: Real> Tie<T> {
    fn eliminate_from(&self, entries: &mut [T]) {
        let (factor, least) =
            (entries[self.coordinate], real::<T>(DEPENDENT).max(epsilon::<T>() * real(64.0)));
        if is_float::<T>() && factor.is_zero() {
            return;
        }
        for (entry, &own) in entries.iter_mut().zip(&self.entries) {
            let left = *entry - factor * own;
            *entry = if left.abs() <= entry.abs() * least { left - plain(left) } else { left };
        }
    }
}

/// `N·(NᵀMN)⁻¹·Nᵀ`, where `N` gives all velocities from the free ones.
fn mobility<T: Real>(model: &Model<'_, T>, ties: &[Tie<T>]) -> Vec<Row<T>> {
    let count = model.coordinates;
    let tie_of = |coordinate: usize| ties.iter().find(|tie| tie.coordinate == coordinate);
    let free: Vec<usize> = (0..count).filter(|&coordinate| tie_of(coordinate).is_none()).collect();
    let follows: Vec<Row<T>> = (0..count)
        .map(|coordinate| match tie_of(coordinate) {
            Some(tie) => Row::of(free.iter().map(|&column| -tie.entries[column])),
            None => Row(vec![(free.partition_point(|&other| other < coordinate), T::one())]),
        })
        .collect();
    let mut reduced = DMatrix::zeros(free.len(), free.len());
    for (column, moves) in follows.iter().enumerate() {
        for (row, mass) in Row::of(model.mass.column(column).iter().copied()).0 {
            for &(j, weight) in &moves.0 {
                follows[row].add_to(&mut reduced.as_mut_slice()[j * free.len()..], mass * weight);
            }
        }
    }
    let (inverse, mut response) = (reduced.inverted_in_any_units(), vec![T::zero(); free.len()]);
    let row_of = |own: &Row<T>| {
        response
            .iter_mut()
            .enumerate()
            .for_each(|(j, part)| *part = own.times(MatrixOps::column(&inverse, j)));
        Row::of(follows.iter().map(|other| other.times(&response)))
    };
    follows.iter().map(row_of).collect()
}

/// The rows that give the constraint forces. A tie's force is `M·q̈` minus the other forces, at the
/// coordinate that it eliminates.
fn holding<T: Real>(
    model: &Model<'_, T>,
    ties: &[Tie<T>],
    mobility: &[Row<T>],
    stuck: &[usize],
) -> Vec<(usize, Row<T>)> {
    let (count, mut buffer) = (model.coordinates, vec![T::zero(); model.coordinates]);
    let lacking = |tie: &Tie<T>| {
        buffer.fill(T::zero());
        buffer[tie.coordinate] = -T::one();
        (0..count)
            .for_each(|i| mobility[i].add_to(&mut buffer, model.mass.entry(i, tie.coordinate)));
        Row::of(buffer.iter().copied())
    };
    let lacking: Vec<Row<T>> = ties.iter().map(lacking).collect();
    let held = |(index, &row): (usize, &usize)| {
        buffer.fill(T::zero());
        ties.iter()
            .zip(&lacking)
            .for_each(|(tie, force)| force.add_to(&mut buffer, tie.entries[count + 1 + index]));
        (row, Row::of(buffer.iter().copied()))
    };
    stuck.iter().enumerate().map(held).collect()
}
