//! The loop over contacts: whole blocks, rejected lanes and the tail.

use core::hint::black_box;
use core::marker::PhantomData;

use pulp::{Simd, WithSimd};

use super::dispatch::dispatch;
use super::float::Float;
use super::formulas::{Block, Formula};
use super::lanes::{Lanes, MAX_WIDTH};
use super::registers::{Registers, Twice};
use super::terms::{MAX_AXES, Terms};
use crate::numerics::scalar::Real;

/// The slices of a batch, one per axis and all of one length. Unused axes are empty.
pub(crate) struct Streams<'a, T> {
    /// The velocity, or in a sticking step the applied force.
    input: [&'a [T]; MAX_AXES],
    loads: &'a [T],
    /// Empty, except in a sticking step.
    masses: &'a [T],
    /// The law's memory, or in a sticking step the velocity.
    state: [&'a mut [T]; MAX_AXES],
    out: [&'a mut [T]; MAX_AXES],
    /// Whether to add to `out` instead of overwriting it.
    accumulate: bool,
}

impl<'a, T: Real> Streams<'a, T> {
    #[inline]
    pub(crate) fn new(input: &[&'a [T]], loads: &'a [T], out: &'a mut [&mut [T]]) -> Self {
        let input = core::array::from_fn(|axis| input.get(axis).copied().unwrap_or(&[]));
        let (state, out) = (Default::default(), padded(out));
        Self { input, loads, masses: &[], state, out, accumulate: false }
    }

    pub(crate) fn with_masses(self, masses: &'a [T]) -> Self {
        Self { masses, ..self }
    }

    pub(crate) fn with_state(self, state: &'a mut [&mut [T]]) -> Self {
        Self { state: padded(state), ..self }
    }

    pub(crate) fn accumulating(self) -> Self {
        Self { accumulate: true, ..self }
    }

    /// Puts one contact through the scalar law.
    fn run_scalar(&mut self, contact: usize, axes: usize, scalar_law: ScalarLaw<'_, T>) {
        let pick = |slice: &[T]| slice.get(contact).copied().unwrap_or_else(T::zero);
        let (input, load, mass) = (self.input.map(pick), pick(self.loads), pick(self.masses));
        let mut state = self.state.each_ref().map(|slice| pick(slice));
        let mut force = [T::zero(); MAX_AXES];
        scalar_law(&mut state[..axes], &input[..axes], load, mass, &mut force[..axes]);
        for axis in 0..axes {
            let out = &mut self.out[axis][contact];
            *out = if self.accumulate { *out + force[axis] } else { force[axis] };
            if let Some(slot) = self.state[axis].get_mut(contact) {
                *slot = state[axis];
            }
        }
    }
}

fn padded<'a, T>(slices: &'a mut [&mut [T]]) -> [&'a mut [T]; MAX_AXES] {
    let mut slices = slices.iter_mut();
    core::array::from_fn(|_| slices.next().map_or(Default::default(), |slice| &mut **slice))
}

/// The scalar law: from a state, an input, a load and a mass, it adds the force to its last
/// argument.
pub(crate) type ScalarLaw<'a, T> = &'a dyn Fn(&mut [T], &[T], T, T, &mut [T]);

/// A compiled loop, which starts at a given contact.
pub(super) type Loop<T> = fn(&Terms<T>, &mut Streams<'_, T>, usize) -> Stop;

/// Where a loop stopped: at a block with rejected lanes, or at the tail. The caller runs the scalar
/// law, because a call inside the loop would evict the loop's constants from the registers.
pub(super) struct Stop {
    /// The first contact of the block that has rejected lanes, or else of the tail.
    pub(super) contact: usize,
    /// One bit for each rejected lane, whose outputs were left untouched. Zero at the tail.
    pub(super) rejected: u64,
    pub(super) width: usize,
}

impl Stop {
    /// Runs the loop `blocks` from each stop to the next, and `single` on each rejected contact.
    /// Gives the first contact of the tail, and the width of a block.
    #[inline(always)]
    pub(super) fn run_to_tail<S>(
        slices: &mut S,
        blocks: impl Fn(&mut S, usize) -> Self,
        single: impl Fn(&mut S, usize),
    ) -> (usize, usize) {
        let mut start = 0;
        loop {
            let Self { contact, rejected, width } = blocks(slices, start);
            if rejected == 0 {
                return (contact, width);
            }
            (0..width)
                .filter(|lane| rejected >> lane & 1 == 1)
                .for_each(|lane| single(slices, contact + lane));
            start = contact + width;
        }
    }
}

/// The contacts from `tail` on, padded to a block with copies of the first. An empty slice gives
/// zeros.
#[inline]
pub(super) fn pad_tail<T: Real>(slice: &[T], tail: usize) -> [T; MAX_WIDTH] {
    let rest = slice.get(tail..).unwrap_or_default();
    let mut block = [rest.first().copied().unwrap_or_else(T::zero); MAX_WIDTH];
    block[..rest.len()].copy_from_slice(rest);
    block
}

/// Evaluates every contact. A result never depends on the contact's place or its neighbours, so
/// a batch may be split anywhere.
pub(super) fn run<T: Real>(
    blocks: Loop<T>,
    terms: &Terms<T>,
    mut streams: Streams<'_, T>,
    scalar_law: ScalarLaw<'_, T>,
) {
    let (tail, width) = run_blocks(blocks, terms, &mut streams, scalar_law);
    let count = streams.loads.len() - tail;
    if count == 0 {
        return;
    }
    let pad = |slice: &[T]| pad_tail(slice, tail);
    let (input, loads, masses) = (streams.input.map(pad), pad(streams.loads), pad(streams.masses));
    let mut state = streams.state.each_ref().map(|slice| pad(slice));
    let mut out = streams.out.each_ref().map(|slice| pad(slice));
    let mut block = Streams {
        input: input.each_ref().map(|block| &block[..width]),
        loads: &loads[..width],
        masses: &masses[..width],
        state: state.each_mut().map(|block| &mut block[..width]),
        out: out.each_mut().map(|block| &mut block[..width]),
        accumulate: streams.accumulate,
    };
    run_blocks(blocks, terms, &mut block, scalar_law);
    let written = streams.state.into_iter().zip(&state).chain(streams.out.into_iter().zip(&out));
    for (slice, block) in written.filter(|(slice, _)| !slice.is_empty()) {
        slice[tail..].copy_from_slice(&block[..count]);
    }
}

/// [`run`] with one load for every contact, and no masses. The batch runs in pieces against a short
/// slice filled with that load, so that the loops need no branch for this case.
#[inline(never)]
pub(super) fn run_at_load<T: Real>(
    blocks: Loop<T>,
    terms: &Terms<T>,
    mut streams: Streams<'_, T>,
    load: T,
    scalar_law: ScalarLaw<'_, T>,
) {
    // Contacts per piece: a multiple of every block width, and enough to amortise a loop's setup.
    const PIECE: usize = 8 * MAX_WIDTH;
    let (loads, contacts) = ([load; PIECE], streams.loads.len());
    for start in (0..contacts).step_by(PIECE) {
        let piece = start..contacts.min(start + PIECE);
        let [state, out] = [&mut streams.state, &mut streams.out].map(|slices| {
            slices.each_mut().map(|slice| slice.get_mut(piece.clone()).unwrap_or_default())
        });
        let input = streams.input.map(|slice| slice.get(piece.clone()).unwrap_or_default());
        let (loads, masses, accumulate) = (&loads[..piece.len()], &[], streams.accumulate);
        run(blocks, terms, Streams { input, loads, masses, state, out, accumulate }, scalar_law);
    }
}

fn run_blocks<T: Real>(
    blocks: Loop<T>,
    terms: &Terms<T>,
    streams: &mut Streams<'_, T>,
    scalar_law: ScalarLaw<'_, T>,
) -> (usize, usize) {
    Stop::run_to_tail(
        streams,
        |streams, start| blocks(terms, streams, start),
        |streams, contact| streams.run_scalar(contact, terms.axes, scalar_law),
    )
}

/// The [`Loop`] of a formula, on the best instruction set.
pub(super) fn blocks<T: Float, F: Formula, const N: usize>(
    terms: &Terms<T>,
    streams: &mut Streams<'_, T>,
    start: usize,
) -> Stop {
    dispatch(Blocks::<T, F, N> { terms, streams, start, formula: PhantomData })
}

/// Whether the default shapes get loops of their own. They give the same results, and take most of
/// a kernel's time to compile, so a debug build leaves them out. The unit tests cover them.
const HAS_SPECIAL_LOOPS: bool = cfg!(test) || !cfg!(debug_assertions);

#[repr(align(64))]
struct CacheLine(#[expect(dead_code)] u8);

struct Blocks<'a, 'b, T, F, const N: usize> {
    terms: &'a Terms<T>,
    streams: &'a mut Streams<'b, T>,
    start: usize,
    formula: PhantomData<F>,
}

impl<T: Float, F: Formula, const N: usize> WithSimd for Blocks<'_, '_, T, F, N> {
    type Output = Stop;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Stop {
        // This aligns the stack, so that no spilled register straddles two cache lines.
        black_box(&mut CacheLine(0));
        // The terms are copied, so that the compiler knows that no store can change them.
        let (registers, terms) = (T::registers(simd), *self.terms);
        // Each call below compiles to a loop of its own, and those for the default shapes have no
        // branches on the terms. Blocks are four registers wide, instead of two, where that hides
        // latency: that of an exponential, or of misaligned loads in a cheap formula with one axis.
        let (accumulate, defaults) = (self.streams.accumulate, terms.with_default_shapes());
        let (two, four) = (Twice(registers), Twice(Twice(registers)));
        if const { S::IS_SCALAR } {
            self.run_on::<_, false>(registers, terms, accumulate)
        } else if const { !HAS_SPECIAL_LOOPS } {
            self.run_on::<_, false>(two, terms, accumulate)
        } else if const { F::HAS_MASS && N == 1 } {
            self.run_on::<_, false>(four, Terms { has_drag: false, ..terms }, false)
        } else if const { F::HAS_MASS } {
            self.run_on::<_, false>(two, Terms { has_drag: false, ..terms }, false)
        } else if const { F::HAS_STATE && !F::HAS_EXP } {
            self.run_on::<_, false>(two, terms, false)
        } else if accumulate || !terms.has_default_shapes {
            self.run_on::<_, false>(two, terms, accumulate)
        } else if const { F::HAS_EXP } {
            // Always apply the drag. Beside an exponential it is too cheap to deserve another loop.
            let defaults = Terms { has_drag: true, ..defaults };
            if const { F::HAS_STATE && N > 1 } && terms.is_isotropic {
                return self.run_on::<_, true>(
                    four,
                    Terms { is_isotropic: true, ..defaults },
                    false,
                );
            }
            self.run_on::<_, true>(four, Terms { is_isotropic: false, ..defaults }, false)
        } else if terms.has_drag {
            self.run_on::<_, true>(two, Terms { has_drag: true, ..defaults }, false)
        } else if const { N == 1 } {
            self.run_on::<_, true>(four, Terms { has_drag: false, ..defaults }, false)
        } else {
            self.run_on::<_, true>(two, Terms { has_drag: false, ..defaults }, false)
        }
    }
}

impl<T: Float, F: Formula, const N: usize> Blocks<'_, '_, T, F, N> {
    #[inline(always)]
    fn run_on<R: Registers<Scalar = T>, const DEFAULTS: bool>(
        self,
        registers: R,
        terms: Terms<T>,
        accumulate: bool,
    ) -> Stop {
        let Streams { input, loads, masses, state, out, .. } = self.streams;
        let (start, width) = (self.start, Lanes::<R>::WIDTH);
        let count = (loads.len() - start) / width;

        let loads = Lanes::<R>::blocks(&loads[start..], count);
        let masses = if F::HAS_MASS { Lanes::<R>::blocks(&masses[start..], count) } else { loads };
        let mut inputs = [loads; N];
        let mut states = [(); N].map(|()| &mut [][..]);
        let mut forces = [(); N].map(|()| &mut [][..]);
        for (axis, (state, out)) in state.iter_mut().zip(out).enumerate().take(N) {
            inputs[axis] = Lanes::<R>::blocks(&input[axis][start..], count);
            forces[axis] = Lanes::<R>::blocks_mut(&mut out[start..], count);
            if F::HAS_STATE {
                states[axis] = Lanes::<R>::blocks_mut(&mut state[start..], count);
            }
        }

        let zero = Lanes::zero(registers);
        for index in 0..count {
            let (load, zeros) = (Lanes::new(registers, loads[index]).raised_to(zero), [zero; N]);
            let mass = if F::HAS_MASS { Lanes::new(registers, masses[index]) } else { zero };
            let mut block = Block { input: zeros, load, mass, state: zeros, force: zeros };
            for axis in 0..N {
                block.input[axis] = Lanes::new(registers, inputs[axis][index]);
                if F::HAS_STATE {
                    block.state[axis] = Lanes::new(registers, states[axis][index]);
                }
            }
            let rejected = F::apply::<R, N, DEFAULTS>(&terms, &mut block);
            let Block { input: velocity, state, mut force, .. } = block;
            if terms.has_drag {
                for axis in 0..N {
                    let drag = zero.splat(terms.drag[axis]);
                    force[axis] = velocity[axis].negated_mul_add(drag, force[axis]);
                }
            }
            if !F::HAS_STATE && accumulate {
                for axis in 0..N {
                    force[axis] = force[axis] + Lanes::new(registers, forces[axis][index]);
                }
            }
            if rejected.any() {
                let is_rejected = rejected.mask();
                for axis in 0..N {
                    let old = Lanes::new(registers, forces[axis][index]);
                    forces[axis][index] = is_rejected.select(old, force[axis]).block();
                    if F::HAS_STATE {
                        let old = Lanes::new(registers, states[axis][index]);
                        states[axis][index] = is_rejected.select(old, state[axis]).block();
                    }
                }
                let contact = start + index * width;
                return Stop { contact, rejected: rejected.bits(), width };
            }
            for axis in 0..N {
                forces[axis][index] = force[axis].block();
                if F::HAS_STATE {
                    states[axis][index] = state[axis].block();
                }
            }
        }
        Stop { contact: start + count * width, rejected: 0, width }
    }
}
