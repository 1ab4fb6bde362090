//! Transposes a slice of vectors into one slice per axis for the SIMD kernels, one cache-sized tile
//! at a time.

use core::ops::Range;

use pulp::{Simd, WithSimd};

use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, is_float};
use crate::simd::{self, MAX_AXES};

/// Contacts per tile: a multiple of every SIMD block width, and small enough for the L1 cache.
const TILE: usize = 256;

type Tile<T> = [[T; TILE]; MAX_AXES];

/// The work on one tile, given its states, inputs, contacts and output.
type Work<'a, T> = &'a dyn Fn(&mut [&mut [T]], &[&[T]], Range<usize>, &mut [&mut [T]]);

/// The vectors' common length, if a kernel could take them.
pub(super) fn axes<T: Real, V: Coords<T>>(vectors: &[V]) -> Option<usize> {
    vectors.first().map(V::dim).filter(|&axes| (1..=MAX_AXES).contains(&axes) && is_float::<T>())
}

/// Does `work` tile by tile. There are no `states`, or one per contact with `axes` entries.
pub(super) fn for_each<T: Real, V: Coords<T>, S: Coords<T>>(
    axes: usize,
    states: &mut [S],
    inputs: &[V],
    out: &mut [V],
    work: Work<'_, T>,
) {
    let [mut state, mut input, mut force] = [[[T::zero(); TILE]; MAX_AXES]; 3];
    let mut states = states.chunks_mut(TILE);
    for (tile, (inputs, out)) in inputs.chunks(TILE).zip(out.chunks_mut(TILE)).enumerate() {
        let (states, count) = (states.next().unwrap_or_default(), inputs.len());
        simd::dispatch(Gather(states, &mut state));
        simd::dispatch(Gather(inputs, &mut input));
        work(
            &mut state.each_mut().map(|axis| &mut axis[..count])[..axes],
            &input.each_ref().map(|axis| &axis[..count])[..axes],
            tile * TILE..tile * TILE + count,
            &mut force.each_mut().map(|axis| &mut axis[..count])[..axes],
        );
        simd::dispatch(Scatter(&state, states));
        simd::dispatch(Scatter(&force, out));
    }
}

struct Gather<'a, T, V>(&'a [V], &'a mut Tile<T>);

impl<T: Real, V: Coords<T>> WithSimd for Gather<'_, T, V> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        gather(self.0, self.1);
    }
}

struct Scatter<'a, T, V>(&'a Tile<T>, &'a mut [V]);

impl<T: Real, V: Coords<T>> WithSimd for Scatter<'_, T, V> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        scatter(self.0, self.1);
    }
}

// The compiler turns these loops into shuffles, but only with the axes spelled out and with
// arguments that it knows not to overlap.

#[inline(always)]
fn gather<T: Real, V: Coords<T>>(vectors: &[V], [xs, ys, zs]: &mut Tile<T>) {
    for contact in 0..vectors.len().min(TILE) {
        match *vectors[contact].components() {
            [x] => xs[contact] = x,
            [x, y] => (xs[contact], ys[contact]) = (x, y),
            [x, y, z] => (xs[contact], ys[contact], zs[contact]) = (x, y, z),
            _ => unreachable!("a tile has one to three axes"),
        }
    }
}

#[inline(always)]
fn scatter<T: Real, V: Coords<T>>([xs, ys, zs]: &Tile<T>, vectors: &mut [V]) {
    for contact in 0..vectors.len().min(TILE) {
        match vectors[contact].components_mut() {
            [x] => *x = xs[contact],
            [x, y] => (*x, *y) = (xs[contact], ys[contact]),
            [x, y, z] => (*x, *y, *z) = (xs[contact], ys[contact], zs[contact]),
            _ => unreachable!("a tile has one to three axes"),
        }
    }
}
