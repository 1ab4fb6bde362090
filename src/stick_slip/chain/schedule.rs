//! A priority queue of the times at which stuck blocks will break away.

use alloc::vec::Vec;

use crate::error::Result;
use crate::numerics::memory;
use crate::numerics::scalar::{Real, is_float, real};

/// One time per block, in a tree whose every node holds the earliest time below it.
///
/// Node `n` has the children `2n` and `2n + 1`, and the blocks are the second half of the nodes.
#[derive(Clone, Debug)]
pub(super) struct Schedule<T> {
    nodes: Vec<T>,
}

pub(super) fn never<T: Real>() -> T {
    real(f64::INFINITY)
}

impl<T: Real> Schedule<T> {
    pub(super) fn new(blocks: usize) -> Result<Self> {
        Ok(Self { nodes: memory::collect(core::iter::repeat_n(never(), 2 * blocks), "the chain")? })
    }

    fn blocks(&self) -> usize {
        self.nodes.len() / 2
    }

    pub(super) fn set(&mut self, block: usize, time: T) {
        let mut node = self.blocks() + block;
        self.nodes[node] = time;
        while node > 1 {
            let earliest = self.nodes[self.earlier_child(node / 2)];
            node /= 2;
            // Dual numbers that compare equal may still differ in their derivatives.
            if is_float::<T>() && self.nodes[node] == earliest {
                break;
            }
            self.nodes[node] = earliest;
        }
    }

    fn earlier_child(&self, node: usize) -> usize {
        2 * node + usize::from(self.nodes[2 * node + 1] < self.nodes[2 * node])
    }

    pub(super) fn next_time(&self) -> T {
        self.nodes[1]
    }

    pub(super) fn next_block(&self) -> usize {
        let mut node = 1;
        while node < self.blocks() {
            node = self.earlier_child(node);
        }
        node - self.blocks()
    }
}
