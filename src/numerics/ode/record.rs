//! Several quantities over time, stored as quartics through the five Lobatto nodes of each step.

use alloc::vec::Vec;

use crate::numerics::scalar::{Real, clamp, real};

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

    /// Opens a step. Its values follow through [`extend`](Self::extend), node by node.
    #[inline]
    pub(crate) fn open(&mut self, start: T, span: T) {
        self.steps.push((start, span));
    }

    #[inline]
    pub(crate) fn extend(&mut self, values: &[T]) {
        self.values.extend_from_slice(values);
    }

    /// A channel's value at the very start.
    pub(crate) fn first(&self, channel: usize) -> T {
        self.values[channel]
    }

    fn step_at(&self, time: T) -> usize {
        self.steps.partition_point(|step| step.0 <= time).saturating_sub(1)
    }

    /// Every channel at `time`, as a function of the channel. A constant is reproduced exactly.
    pub(crate) fn at(&self, time: T) -> impl Fn(usize) -> T {
        let step = self.step_at(time);
        let (start, span) = self.steps[step];
        let share = if span.is_zero() {
            T::zero()
        } else {
            clamp((time - start) / span, T::zero(), T::one())
        };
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

    /// Each node of the steps that touch `from..=to`: its time, its step's length and its values.
    pub(crate) fn nodes(&self, from: T, to: T) -> impl Iterator<Item = (T, T, &[T])> {
        (self.step_at(from)..=self.step_at(to)).flat_map(move |step| {
            let (start, span) = self.steps[step];
            let values = self.values[step * NODES.len() * self.channels..].chunks(self.channels);
            NODES
                .iter()
                .zip(values)
                .map(move |(&share, values)| (start + span * real(share), span, values))
        })
    }
}
