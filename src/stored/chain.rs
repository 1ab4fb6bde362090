//! The stored form of a chain's settings.

use alloc::vec::Vec;

use super::with;
use crate::{Chain, Real, SpringBlock};

stored! {
    impl[T: Real] Chain<T>, storing[T] |chain| {
        block: SpringBlock<T> = chain.block(),
        block_count: usize = chain.block_count(),
        coupling: T = chain.coupling(),
        initial_positions: Option<Vec<T>> = chain.initial_positions(),
        tolerance: Option<T> = Some(chain.tolerance()),
        step_limit: Option<usize> = Some(chain.step_limit()),
    } => {
        let chain = Self::new(block, block_count, coupling)?;
        let chain = with(chain, initial_positions, Self::with_initial_positions)?;
        let chain = with(chain, tolerance, Self::with_tolerance)?;
        Ok(step_limit.into_iter().fold(chain, Self::with_step_limit))
    }
}
