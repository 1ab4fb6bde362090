//! Detects instabilities that a long implicit step would wrongly damp.
//!
//! At an equilibrium the error estimate allows steps of any length, and such steps damp every
//! disturbance, even one that should grow. Only the Jacobian's eigenvalues reveal that.

use alloc::vec::Vec;
use core::cell::Cell;

use nalgebra::linalg::{Schur, balancing};
use nalgebra::{Complex, ComplexField, DMatrix};

use crate::numerics::coords::Square;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, is_float, may_be_dual, plain, real, to_f64};

/// The longest step, in e-folding times of a growing disturbance.
pub(crate) const LONGEST_GROWTH: f64 = 2.0;

/// The e-folding times that one radian of a growing oscillation counts as. With [`LONGEST_GROWTH`],
/// this limits a step to one radian.
pub(crate) const SWING_RESOLUTION: f64 = 2.0;

/// Ten times the method's numerical damping per radian, at steps of one radian. It falls with the
/// fifth power of the step's length, and steps are shortened until it is below the oscillation's
/// own growth per radian.
const STEP_DAMPING: f64 = 0.01;

/// The number of quiet steps after which the eigenvalues are recomputed. They are also recomputed
/// once the steps have doubled in length.
const STEPS_PER_LOOK: usize = 32;

/// The eigenvalues are skipped for a step shorter than this share of every time constant in the
/// Jacobian, since it damps nothing.
const SHORT_STEP: f64 = 0.05;

/// A real part below this share of the largest eigenvalue is rounding, and counts as zero.
const ROUNDING: f64 = 1e-14;

/// An entry below this share of the largest has a square near underflow, and counts as zero.
const NEGLIGIBLE: f64 = 1e-100;

/// The most QR sweeps for each eigenvalue, which only guards against a hang. Two or three are
/// usual.
const MAX_SWEEPS_EACH: usize = 100;

/// The eigenvalues of a matrix with finite entries, unless the search for them fails.
fn eigenvalues(mut matrix: DMatrix<f64>) -> Option<Vec<Complex<f64>>> {
    // Balancing never ends if a square overflows, so the largest entry is made 1.
    let unit = Some(matrix.amax()).filter(|&largest| largest > 0.0).unwrap_or(1.0);
    matrix.apply(|entry| {
        *entry = Some(*entry / unit).filter(|it| it.abs() > NEGLIGIBLE).unwrap_or(0.0)
    });
    // A deflection may be a micrometre and a speed a metre a second. Balancing evens that out.
    balancing::balance_parlett_reinsch(&mut matrix);
    // The QR method tests convergence against the diagonal, which is all zero for an undamped
    // oscillation. So shift the diagonal, and shift the eigenvalues back.
    let (size, shift) = (matrix.nrows(), matrix.amax() * 1e-3);
    if shift == 0.0 {
        return Some(alloc::vec![Complex::new(0.0, 0.0); size]);
    }
    (0..size).for_each(|index| matrix[(index, index)] += shift);
    let schur = Schur::try_new(matrix, f64::EPSILON, MAX_SWEEPS_EACH * size)?;
    let values: Vec<Complex<f64>> =
        schur.complex_eigenvalues().iter().map(|value| (value - shift) * unit).collect();
    let rounding =
        ROUNDING * values.iter().fold(0.0, |largest, value| value.l1_norm().max(largest));
    let cleaned = |part: f64| if part.abs() > rounding { part } else { 0.0 };
    Some(values.iter().map(|value| Complex::new(cleaned(value.re), value.im)).collect())
}

/// The growth rate of the least stable disturbance: the largest real part among the eigenvalues of
/// a finite Jacobian. Unknowns whose row is zero, such as discrete modes, are left out.
pub(crate) fn growth_rate<T: Real>(entries: &[T], size: usize) -> Option<T> {
    let moving: Vec<usize> =
        (0..size).filter(|&i| (0..size).any(|j| !entries[j * size + i].is_zero())).collect();
    let entry = |i: usize, j: usize| entries[moving[j] * size + moving[i]];
    let matrix = DMatrix::from_fn(moving.len(), moving.len(), |i, j| to_f64(entry(i, j)));
    let values = eigenvalues(matrix.clone())?;
    let slowest = *values.iter().max_by(|a, b| a.re.total_cmp(&b.re))?;
    let rate = real(slowest.re);
    if const { !may_be_dual::<T>() } || is_float::<T>() {
        return Some(rate);
    }
    let (weights, pairs) = (
        sensitivity(&matrix, slowest)?,
        (0..moving.len()).flat_map(|i| (0..moving.len()).map(move |j| (i, j))),
    );
    Some(pairs.fold(rate, |rate, (i, j)| {
        rate + (entry(i, j) - plain(entry(i, j))) * real(weights[(j, i)])
    }))
}

/// How the real part of an eigenvalue changes with each entry, transposed: the real part of its
/// projector, which is the limit of `δ·(value + δ − matrix)⁻¹`.
#[inline]
fn sensitivity(matrix: &DMatrix<f64>, value: Complex<f64>) -> Option<DMatrix<f64>> {
    let (size, gap) = (matrix.nrows(), value.l1_norm() * 1e-7);
    // A complex matrix A + iB acts as the real one [A, −B; B, A].
    let whole =
        DMatrix::tabulated(2 * size, |i, j| match (i / size == j / size, i % size == j % size) {
            (true, is_diagonal) => {
                f64::from(is_diagonal) * (value.re + gap) - matrix[(i % size, j % size)]
            }
            (false, is_diagonal) => {
                f64::from(is_diagonal) * if i > j { value.im } else { -value.im }
            }
        });
    let inverse = whole.inverted();
    Some(DMatrix::tabulated(size, |i, j| gap * inverse[(i, j)]))
        .filter(|weights| weights.iter().all(|weight| weight.is_finite()))
}

/// Watches for disturbances that grow within a run.
pub(crate) struct Instability {
    /// The least growth rate that counts, `1 / duration`. A slower disturbance does not even triple
    /// in the run.
    slowest: f64,
    /// The rate that a step must resolve, from the eigenvalues as last computed.
    rate: Cell<f64>,
    /// The shortest step since then, and the number of quiet ones.
    since: Cell<(f64, usize)>,
}

impl Instability {
    pub(crate) fn within<T: Real>(duration: T) -> Self {
        Self { slowest: 1.0 / to_f64(duration), rate: Cell::new(0.0), since: Cell::new((0.0, 0)) }
    }

    /// Whether the eigenvalues, as last computed, show a disturbance that grows.
    #[inline(always)]
    pub(crate) fn is_found(&self) -> bool {
        self.rate.get() > 0.0
    }

    /// Lets long steps damp any disturbance from now on.
    pub(crate) fn ignore(&mut self) {
        (self.slowest, self.rate) = (f64::INFINITY, Cell::new(0.0));
    }

    /// The step's length as a multiple of the longest that still lets each unstable disturbance
    /// grow. It is zero unless the step is quiet, which means that the solution hardly changes in
    /// it.
    #[inline(always)]
    pub(crate) fn reach<T: Real>(&self, jacobian: &impl Square<T>, span: T, is_quiet: bool) -> T {
        let ((shortest, count), length) = (self.since.get(), to_f64(span));
        self.since.set((shortest.min(length), count + usize::from(is_quiet)));
        if !is_quiet {
            return T::zero();
        }
        if length > shortest + shortest || count >= STEPS_PER_LOOK {
            self.look(
                jacobian.entries().iter().map(|&entry| to_f64(entry)).collect(),
                jacobian.row_count(),
                length,
            );
        }
        span * real(self.rate.get() / LONGEST_GROWTH)
    }

    #[inline(never)]
    fn look(&self, entries: Vec<f64>, size: usize, span: f64) {
        let matrix = DMatrix::from_vec(size, size, entries);
        let pace =
            |i: usize| (0..size).map(|j| (matrix[(i, j)] * matrix[(j, i)]).abs()).sum::<f64>();
        let is_short = (0..size).all(|i| pace(i) * span * span < SHORT_STEP * SHORT_STEP);
        let values = if is_short { None } else { eigenvalues(matrix) };
        let needed = |value: &Complex<f64>| {
            let finer = ComplexField::powf(STEP_DAMPING * value.im.abs() / value.re, 0.2).max(1.0);
            value.re.max(value.im.abs() * SWING_RESOLUTION * finer)
        };
        let growing = values.iter().flatten().filter(|value| value.re > self.slowest);
        self.rate.set(growing.map(needed).fold(0.0, f64::max));
        self.since.set((span, 0));
    }
}
