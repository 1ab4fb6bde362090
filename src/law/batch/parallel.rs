//! Batches and parameter sweeps on several threads.

use rayon::prelude::*;

use crate::error::Result;

/// Contacts per task: some tens of microseconds of work, against a few to wake a thread.
const GRAIN: usize = 16_384;

/// Evaluates `run` for each of `parameters` on rayon's current thread pool.
///
/// The results keep the order of the parameters, whatever the number of threads. Each run is a
/// task of its own, so runs of very unequal length still share the threads evenly.
///
/// ```
/// use friction_models::prelude::*;
///
/// let forces = friction_models::sweep(&[0.5, 1.0, -1.0], |&level| {
///     Coulomb::new(level).map(|law| law.force(1.0))
/// });
/// assert_eq!(forces[..2], [Ok(-0.5), Ok(-1.0)]);
/// assert!(forces[2].is_err());
/// ```
pub fn sweep<P: Sync, R: Send>(parameters: &[P], run: impl Fn(&P) -> R + Sync) -> Vec<R> {
    parameters.par_iter().with_max_len(1).map(&run).collect()
}

/// Slices with one entry per contact, which can be cut between two contacts.
pub(crate) trait Slices: Sized + Send {
    fn cut(self, contact: usize) -> (Self, Self);
}

impl<T: Sync> Slices for &[T] {
    fn cut(self, contact: usize) -> (Self, Self) {
        self.split_at(contact)
    }
}

impl<T: Send> Slices for &mut [T] {
    fn cut(self, contact: usize) -> (Self, Self) {
        self.split_at_mut(contact)
    }
}

impl<S: Slices + Default, const N: usize> Slices for [S; N] {
    fn cut(mut self, contact: usize) -> (Self, Self) {
        let back = self.each_mut().map(|slices| {
            let back;
            (*slices, back) = core::mem::take(slices).cut(contact);
            back
        });
        (self, back)
    }
}

impl<A: Slices, B: Slices> Slices for (A, B) {
    fn cut(self, contact: usize) -> (Self, Self) {
        let (a, b) = (self.0.cut(contact), self.1.cut(contact));
        ((a.0, b.0), (a.1, b.1))
    }
}

/// Does `work` on pieces of a batch. The cuts depend on its length alone, so that even a user's
/// own batch hook sees the same pieces with any number of threads.
pub(crate) fn split<T: Sync, S: Slices>(
    loads: &[T],
    slices: S,
    work: &(impl Fn(&[T], S) -> Result<()> + Sync),
) -> Result<()> {
    if loads.len() < 2 * GRAIN {
        return work(loads, slices);
    }
    let (front, back) = (loads, slices).cut(loads.len().div_ceil(GRAIN) / 2 * GRAIN);
    let results = rayon::join(|| split(front.0, front.1, work), || split(back.0, back.1, work));
    results.0.and(results.1)
}
