//! Several quantities over time, stored as quartics through the five Lobatto nodes of each step.

use alloc::vec::Vec;

use crate::error::Result;
use crate::numerics::memory::reserve;
use crate::numerics::scalar::{Real, clamp, plain, real};

/// The nodes, as shares of a step: 0, (1 ∓ √(3/7))/2, 1/2 and 1.
pub(crate) const NODES: [f64; 5] = [0.0, 0.17267316464601143, 0.5, 0.8273268353539886, 1.0];

/// The quadrature weights of the nodes, exact to degree 7.
pub(crate) const WEIGHTS: [f64; 5] =
    [1.0 / 20.0, 49.0 / 180.0, 16.0 / 45.0, 49.0 / 180.0, 1.0 / 20.0];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DenseRecord<T> {
    channels: usize,
    /// The start and length of each step.
    steps: Vec<(T, T)>,
    /// By step, then node, then channel.
    values: Vec<T>,
}

impl<T: Real> DenseRecord<T> {
    pub(crate) fn new(channels: usize) -> Self {
        Self { channels, steps: Vec::new(), values: Vec::new() }
    }

    /// Opens a step, and gives the room for its values: node by node, and then channel by channel.
    #[inline]
    pub(crate) fn open(&mut self, start: T, span: T) -> Result<&mut [T]> {
        let (filled, count) = (self.values.len(), NODES.len() * self.channels);
        reserve(&mut self.values, count, "the record of the run")?;
        reserve(&mut self.steps, 1, "the record of the run")?;
        self.steps.push((start, span));
        self.values.resize(filled + count, T::zero());
        Ok(&mut self.values[filled..])
    }

    /// A channel's value at the very start.
    pub(crate) fn first(&self, channel: usize) -> T {
        self.values[channel]
    }

    /// The number of steps.
    pub(crate) fn len(&self) -> usize {
        self.steps.len()
    }

    /// The start and length of a step.
    pub(crate) fn step(&self, step: usize) -> (T, T) {
        self.steps[step]
    }

    pub(crate) fn step_at(&self, time: T) -> usize {
        self.steps.partition_point(|step| step.0 <= time).saturating_sub(1)
    }

    /// Every channel at `time`, as a function of the channel. A constant is reproduced exactly.
    pub(crate) fn at(&self, time: T) -> impl Fn(usize) -> T {
        let step = self.step_at(time);
        let (start, span) = self.steps[step];
        let share = if span.is_zero() {
            T::zero()
        } else {
            // Clamp the value but keep the derivative, since only rounding takes the share out of
            // range.
            let share = (time - start) / span;
            let held = clamp(plain(share), T::zero(), T::one());
            if share.is_finite() { held + (share - plain(share)) } else { held }
        };
        self.within(step, share)
    }

    /// Every channel at `share` of a step.
    pub(crate) fn within(&self, step: usize, share: T) -> impl Fn(usize) -> T {
        let basis: [T; 5] = core::array::from_fn(|node| {
            let others = NODES.iter().filter(|&&other| other != NODES[node]);
            others.fold(T::one(), |product, &other| {
                product * (share - real(other)) / real(NODES[node] - other)
            })
        });
        let values = &self.values[step * NODES.len() * self.channels..];
        move |channel| {
            let first = values[channel];
            (1..NODES.len()).fold(first, |sum, node| {
                sum + basis[node] * (values[node * self.channels + channel] - first)
            })
        }
    }

    /// The steps that touch `from..to`, each with the shares of it that lie within. Steps too short
    /// to move the clock belong to the stretch that starts with them.
    pub(crate) fn steps_between(
        &self,
        from: T,
        to: T,
    ) -> impl DoubleEndedIterator<Item = (usize, T, T)> {
        let before = |time: T| self.steps.partition_point(|step| step.0 < time);
        (before(from).saturating_sub(1)..before(to)).map(move |step| {
            let (start, span) = self.steps[step];
            let share = |time: T| ((time - start) / span).min(T::one());
            let first = if from > start { share(from) } else { T::zero() };
            (step, first, share(to))
        })
    }

    /// Every channel at one node of a step.
    #[inline]
    pub(crate) fn node(&self, step: usize, node: usize) -> &[T] {
        &self.values[(step * NODES.len() + node) * self.channels..][..self.channels]
    }
}
