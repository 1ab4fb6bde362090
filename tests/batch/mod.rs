//! The batch calls. Their agreement with single calls is tested in `tests/simd`.

mod allocation;
mod interface;
mod sticking;
#[cfg(feature = "rayon")]
mod threads;
