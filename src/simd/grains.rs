//! The loop over contacts between grains, each of which has parameters of its own.

use core::any::Any;

use pulp::{Simd, WithSimd};

use super::dispatch::dispatch;
use super::float::Float;
use super::formulas::step_grains;
use super::lanes::{Lanes, MAX_WIDTH};
use super::registers::Twice;
use super::stream::{Stop, pad_tail};
use super::terms::moderate;
use crate::numerics::scalar::Real;

type Inputs<'a, T> = [&'a [T]; 11];

/// The output slices. The first six are the state, which is also an input.
type Outputs<'a, T> = [&'a mut [T]; 9];

/// The scalar fallback, which steps the contact at an index.
type Single<'a, T> = &'a dyn Fn(&Inputs<'_, T>, &mut Outputs<'_, T>, usize);

/// A compiled loop, which is given `dt` and the contact to start at.
type Loop<T> = fn(&Inputs<'_, T>, &mut Outputs<'_, T>, T, usize) -> Stop;

/// One step of a batch of grain contacts.
pub(crate) struct GrainKernel<T> {
    blocks: Loop<T>,
    dt: T,
}

impl<T: Real> GrainKernel<T> {
    /// `None` for other scalars than `f32` and `f64`, and for a `dt` that is zero or extreme.
    #[inline]
    pub(crate) fn new(dt: T) -> Option<Self> {
        // The constant conditions keep a loop that cannot be reached from being compiled.
        let blocks: &dyn Any = if const { size_of::<T>() == size_of::<f64>() } {
            &(blocks::<f64> as Loop<f64>)
        } else if const { size_of::<T>() == size_of::<f32>() } {
            &(blocks::<f32> as Loop<f32>)
        } else {
            return None;
        };
        Some(Self { blocks: *blocks.downcast_ref()?, dt: moderate(dt)? })
    }

    /// Steps every contact, with `single` for those outside the formula's range.
    pub(crate) fn run(
        &self,
        inputs: Inputs<'_, T>,
        mut outputs: Outputs<'_, T>,
        single: Single<'_, T>,
    ) {
        let (tail, width) = self.run_blocks(&inputs, &mut outputs, single);
        if tail == inputs[0].len() {
            return;
        }
        let given: [[T; MAX_WIDTH]; 11] = inputs.map(|slice| pad_tail(slice, tail));
        let mut found = outputs.each_ref().map(|slice| pad_tail(slice, tail));
        let given = given.each_ref().map(|block| &block[..width]);
        self.run_blocks(&given, &mut found.each_mut().map(|block| &mut block[..width]), single);
        for (slice, block) in outputs.into_iter().zip(&found) {
            let count = slice.len() - tail;
            slice[tail..].copy_from_slice(&block[..count]);
        }
    }

    fn run_blocks(
        &self,
        inputs: &Inputs<'_, T>,
        outputs: &mut Outputs<'_, T>,
        single: Single<'_, T>,
    ) -> (usize, usize) {
        Stop::run_to_tail(
            outputs,
            |outputs, start| (self.blocks)(inputs, outputs, self.dt, start),
            |outputs, contact| single(inputs, outputs, contact),
        )
    }
}

fn blocks<T: Float>(
    inputs: &Inputs<'_, T>,
    outputs: &mut Outputs<'_, T>,
    dt: T,
    start: usize,
) -> Stop {
    dispatch(Blocks { inputs: *inputs, outputs, dt, start })
}

struct Blocks<'a, 'b, T> {
    inputs: Inputs<'a, T>,
    outputs: &'a mut Outputs<'b, T>,
    dt: T,
    start: usize,
}

impl<T: Float> WithSimd for Blocks<'_, '_, T> {
    type Output = Stop;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Stop {
        let (registers, start) = (Twice(Twice(T::registers(simd))), self.start);
        let (zero, width) = (Lanes::zero(registers), Lanes::<Twice<Twice<T::Registers<S>>>>::WIDTH);
        let (dt, count) = (zero.splat(self.dt), (self.inputs[0].len() - start) / width);
        let (mut inputs, mut outputs) = ([&[][..]; 11], [(); 9].map(|()| &mut [][..]));
        for (blocks, slice) in inputs.iter_mut().zip(self.inputs) {
            *blocks = Lanes::<Twice<Twice<T::Registers<S>>>>::blocks(&slice[start..], count);
        }
        for (blocks, slice) in outputs.iter_mut().zip(self.outputs) {
            *blocks =
                Lanes::<Twice<Twice<T::Registers<S>>>>::blocks_mut(&mut slice[start..], count);
        }
        for index in 0..count {
            let (mut given, mut state) = ([zero; 11], [zero; 6]);
            for (lanes, blocks) in given.iter_mut().zip(&inputs) {
                *lanes = Lanes::new(registers, blocks[index]);
            }
            for (lanes, blocks) in state.iter_mut().zip(&outputs) {
                *lanes = Lanes::new(registers, blocks[index]);
            }
            let (found, rejected) = step_grains(given, state, dt);
            if rejected.any() {
                for (blocks, lanes) in outputs.iter_mut().zip(found) {
                    let old = Lanes::new(registers, blocks[index]);
                    blocks[index] = rejected.mask().select(old, lanes).block();
                }
                return Stop { contact: start + index * width, rejected: rejected.bits(), width };
            }
            for (blocks, lanes) in outputs.iter_mut().zip(found) {
                blocks[index] = lanes.block();
            }
        }
        Stop { contact: start + count * width, rejected: 0, width }
    }
}
