//! Chooses the storage of an ODE state by its size: an array if it is small, and otherwise the
//! heap.

/// Calls `$body` with `$storage` as the type for an ODE state of `$size` numbers: an array for
/// each of the listed sizes, and the heap otherwise. Stable Rust cannot add sizes in a type.
macro_rules! with_storage {
    ($size:expr, [$($listed:literal),*], $storage:ident => $body:expr) => {
        $(if const { matches!($size, Some($listed)) } {
            type $storage<T> = [T; $listed];
            $body
        } else)* {
            type $storage<T> = nalgebra::DVector<T>;
            $body
        }
    };
}

pub(super) use with_storage;

/// `a·x + b·y`, where both sizes are known.
pub(super) const fn combined_size(
    a: usize,
    x: Option<usize>,
    b: usize,
    y: Option<usize>,
) -> Option<usize> {
    match (x, y) {
        (Some(x), Some(y)) => Some(a * x + b * y),
        _ => None,
    }
}
