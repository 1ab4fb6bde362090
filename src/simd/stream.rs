//! The loop over contacts: whole blocks, rejected lanes and the tail.

use core::hint::black_box;
use core::marker::PhantomData;

use pulp::{Simd, WithSimd};

use super::dispatch::dispatch;
use super::float::Float;
use super::formulas::Formula;
use super::lanes::{Lanes, MAX_WIDTH};
use super::registers::{Registers, Twice};
use super::terms::{MAX_AXES, Terms};
use crate::numerics::scalar::Real;

/// The slices of a batch, one per axis and all of one length. Unused axes are empty.
pub(crate) struct Streams<'a, T> {
    velocity: [&'a [T]; MAX_AXES],
    loads: &'a [T],
    state: [&'a mut [T]; MAX_AXES],
    out: [&'a mut [T]; MAX_AXES],
    /// Whether to add to `out` instead of overwriting it.
    accumulate: bool,
}

impl<'a, T: Real> Streams<'a, T> {
    pub(crate) fn new(velocity: &[&'a [T]], loads: &'a [T], out: &'a mut [&mut [T]]) -> Self {
        let velocity = core::array::from_fn(|axis| velocity.get(axis).copied().unwrap_or(&[]));
        Self { velocity, loads, state: Default::default(), out: padded(out), accumulate: false }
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
        let velocity = self.velocity.map(pick);
        let mut state = self.state.each_ref().map(|slice| pick(slice));
        let mut force = [T::zero(); MAX_AXES];
        scalar_law(&mut state[..axes], &velocity[..axes], self.loads[contact], &mut force[..axes]);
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

/// The scalar law: from a state, a velocity and a load, it adds the force to its last argument.
pub(crate) type ScalarLaw<'a, T> = &'a dyn Fn(&mut [T], &[T], T, &mut [T]);

/// A compiled loop, which starts at a given contact.
pub(super) type Loop<T> = fn(&Terms<T>, &mut Streams<'_, T>, usize) -> Stop;

/// Why a loop returned. It leaves the scalar law to its caller, since a call inside it would
/// drive its constants out of the registers.
pub(super) struct Stop {
    /// The first contact of the block that has rejected lanes, or else of the tail.
    contact: usize,
    /// The lanes of that block that were left untouched.
    rejected: u64,
    width: usize,
}

/// Evaluates every contact. A result never depends on the contact's place or its neighbours, so
/// a batch may be split anywhere.
pub(super) fn run<T: Real>(
    blocks: Loop<T>,
    terms: &Terms<T>,
    mut streams: Streams<'_, T>,
    scalar_law: ScalarLaw<'_, T>,
) {
    let Stop { contact: tail, width, .. } = run_blocks(blocks, terms, &mut streams, scalar_law);
    let count = streams.loads.len() - tail;
    if count == 0 {
        return;
    }
    // The tail is padded to a block with contacts at rest.
    let pad = |slice: &[T]| {
        let mut block = [T::zero(); MAX_WIDTH];
        if !slice.is_empty() {
            block[..count].copy_from_slice(&slice[tail..]);
        }
        block
    };
    let (velocity, loads) = (streams.velocity.map(pad), pad(streams.loads));
    let mut state = streams.state.each_ref().map(|slice| pad(slice));
    let mut out = streams.out.each_ref().map(|slice| pad(slice));
    let mut block = Streams {
        velocity: velocity.each_ref().map(|block| &block[..width]),
        loads: &loads[..width],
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

/// [`run`] with one load for every contact. The loops read it from a short slice, so that they
/// need no branch for this case.
#[inline(never)]
pub(super) fn run_at_load<T: Real>(
    blocks: Loop<T>,
    terms: &Terms<T>,
    mut streams: Streams<'_, T>,
    load: T,
    scalar_law: ScalarLaw<'_, T>,
) {
    // A multiple of every block width, long enough to hide the start of a loop.
    const PIECE: usize = 8 * MAX_WIDTH;
    let (loads, contacts) = ([load; PIECE], streams.loads.len());
    for start in (0..contacts).step_by(PIECE) {
        let piece = start..contacts.min(start + PIECE);
        let [state, out] = [&mut streams.state, &mut streams.out].map(|slices| {
            slices.each_mut().map(|slice| slice.get_mut(piece.clone()).unwrap_or_default())
        });
        let velocity = streams.velocity.map(|slice| slice.get(piece.clone()).unwrap_or_default());
        let (loads, accumulate) = (&loads[..piece.len()], streams.accumulate);
        run(blocks, terms, Streams { velocity, loads, state, out, accumulate }, scalar_law);
    }
}

fn run_blocks<T: Real>(
    blocks: Loop<T>,
    terms: &Terms<T>,
    streams: &mut Streams<'_, T>,
    scalar_law: ScalarLaw<'_, T>,
) -> Stop {
    let mut start = 0;
    loop {
        let stop = blocks(terms, streams, start);
        if stop.rejected == 0 {
            return stop;
        }
        for lane in (0..stop.width).filter(|lane| stop.rejected >> lane & 1 == 1) {
            streams.run_scalar(stop.contact + lane, terms.axes, scalar_law);
        }
        start = stop.contact + stop.width;
    }
}

/// The [`Loop`] of a formula, on the best instruction set.
pub(super) fn blocks<T: Float, F: Formula, const N: usize>(
    terms: &Terms<T>,
    streams: &mut Streams<'_, T>,
    start: usize,
) -> Stop {
    dispatch(Blocks::<T, F, N> { terms, streams, start, formula: PhantomData })
}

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
        // branches on the terms. An exponential is a long chain of dependent instructions, so
        // formulas with one work on four registers at once instead of two, to hide its latency.
        // They always apply the drag, which costs too little beside it to deserve another loop.
        let (accumulate, defaults) = (self.streams.accumulate, terms.with_default_shapes());
        if const { S::IS_SCALAR } {
            self.run_on(registers, terms, accumulate)
        } else if accumulate || !terms.has_default_shapes {
            self.run_on(Twice(registers), terms, accumulate)
        } else if const { F::HAS_EXP } {
            let (registers, defaults) =
                (Twice(Twice(registers)), Terms { has_drag: true, ..defaults });
            if const { F::HAS_STATE && N > 1 } && terms.is_isotropic {
                return self.run_on(registers, Terms { is_isotropic: true, ..defaults }, false);
            }
            self.run_on(registers, Terms { is_isotropic: false, ..defaults }, false)
        } else if terms.has_drag {
            self.run_on(Twice(registers), Terms { has_drag: true, ..defaults }, false)
        } else {
            self.run_on(Twice(registers), Terms { has_drag: false, ..defaults }, false)
        }
    }
}

impl<T: Float, F: Formula, const N: usize> Blocks<'_, '_, T, F, N> {
    #[inline(always)]
    fn run_on<R: Registers<Scalar = T>>(
        self,
        registers: R,
        terms: Terms<T>,
        accumulate: bool,
    ) -> Stop {
        let Streams { velocity, loads, state, out, .. } = self.streams;
        let (start, width) = (self.start, Lanes::<R>::WIDTH);
        let count = (loads.len() - start) / width;

        let loads = Lanes::<R>::blocks(&loads[start..], count);
        let mut velocities = [loads; N];
        let mut states = [(); N].map(|()| &mut [][..]);
        let mut forces = [(); N].map(|()| &mut [][..]);
        for (axis, (state, out)) in state.iter_mut().zip(out).enumerate().take(N) {
            velocities[axis] = Lanes::<R>::blocks(&velocity[axis][start..], count);
            forces[axis] = Lanes::<R>::blocks_mut(&mut out[start..], count);
            if F::HAS_STATE {
                states[axis] = Lanes::<R>::blocks_mut(&mut state[start..], count);
            }
        }

        let zero = Lanes::zero(registers);
        for index in 0..count {
            let (mut velocity, mut state, mut force) = ([zero; N], [zero; N], [zero; N]);
            for axis in 0..N {
                velocity[axis] = Lanes::new(registers, velocities[axis][index]);
                if F::HAS_STATE {
                    state[axis] = Lanes::new(registers, states[axis][index]);
                }
            }
            let load = Lanes::new(registers, loads[index]).positive_part();
            let valid = F::apply(&terms, velocity, load, &mut state, &mut force);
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
            if !valid.all() {
                for axis in 0..N {
                    let old = Lanes::new(registers, forces[axis][index]);
                    forces[axis][index] = valid.select(force[axis], old).block();
                    if F::HAS_STATE {
                        let old = Lanes::new(registers, states[axis][index]);
                        states[axis][index] = valid.select(state[axis], old).block();
                    }
                }
                let contact = start + index * width;
                return Stop { contact, rejected: valid.false_lanes(), width };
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
