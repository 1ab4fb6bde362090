//! Simulations of stick-slip: a spring-block and a massless slider.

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

mod block;
mod chain;
mod cycle;
mod design;
mod drive;
mod dry;
mod exact;
mod oscillator;
mod results;
mod rig;
mod run;
mod slider;
mod stateful;

pub use block::SpringBlock;
pub use chain::{Chain, ChainRun, SlipEvent};
pub use cycle::Cycle;
pub use design::{CycleEstimate, Stability};
pub use drive::Drive;
pub use results::{Energy, Event, EventKind, Sample};
pub use run::Run;
pub use slider::{Slider, SliderRun, SliderSample};

use crate::error::Result;
use crate::numerics::check;
use crate::numerics::scalar::{Real, epsilon, real};

/// The default limit on integration steps.
const DEFAULT_STEP_LIMIT: usize = 1_000_000;

fn check_tolerance<T: Real>(tolerance: T) -> Result<T> {
    let holds = tolerance >= epsilon::<T>() * real(8.0) && tolerance <= real(0.01);
    check::require(holds, "tolerance", tolerance, "between 8 machine epsilons and 0.01")
}

fn check_time<T: Real>(time: T, duration: T) -> Result<T> {
    check::require(
        time >= T::zero() && time <= duration,
        "time",
        time,
        "between 0 and the run's duration",
    )
}

/// `intervals + 1` even times from 0 to `duration`.
fn even_times<T: Real>(duration: T, intervals: usize) -> impl ExactSizeIterator<Item = T> {
    (0..intervals.saturating_add(1)).map(move |index| {
        let exact = duration * real(index as f64) / real(intervals.max(1) as f64);
        if index == intervals && index > 0 {
            duration
        } else if exact <= duration {
            exact
        } else {
            duration * real(index as f64 / intervals as f64)
        }
    })
}

/// `a·x + b·y`, where both sizes are known.
const fn combined_size(a: usize, x: Option<usize>, b: usize, y: Option<usize>) -> Option<usize> {
    match (x, y) {
        (Some(x), Some(y)) => Some(a * x + b * y),
        _ => None,
    }
}
