//! The float types that have kernels.

use pulp::Simd;

use super::format::Format;
use super::registers::{Doubles, Registers, Singles};

/// `f32` or `f64`, with the registers that hold it on each instruction set.
pub(super) trait Float: Format {
    type Registers<S: Simd>: Registers<Scalar = Self>;

    fn registers<S: Simd>(simd: S) -> Self::Registers<S>;
}

impl Float for f32 {
    type Registers<S: Simd> = Singles<S>;

    #[inline(always)]
    fn registers<S: Simd>(simd: S) -> Singles<S> {
        Singles(simd)
    }
}

impl Float for f64 {
    type Registers<S: Simd> = Doubles<S>;

    #[inline(always)]
    fn registers<S: Simd>(simd: S) -> Doubles<S> {
        Doubles(simd)
    }
}
