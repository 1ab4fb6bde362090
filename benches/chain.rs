//! How a chain's cost and memory grow with its length: `cargo bench --bench chain`.

use std::error::Error;
use std::time::Instant;

use friction_models::ChainRun;
use friction_models::prelude::*;
use peak_alloc::PeakAlloc;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const LENGTHS: [usize; 3] = [1_000, 10_000, 100_000];
const ROUNDS: usize = 60;
const BLOCK_STEPS_PER_ROUND: u64 = 20_000;

/// A way to drive the chain. The two below are the extremes.
struct Regime {
    name: &'static str,
    drive_velocity: f64,
    /// The time at which measuring starts, so that every length is in the same state.
    warm_up: f64,
    /// The most simulated time that a round advances between two checks of its step count.
    stride: f64,
}

const SMALL_EVENTS: Regime =
    Regime { name: "small events", drive_velocity: 1e-8, warm_up: 5e7, stride: 1e9 };
const ALL_SLIDING: Regime =
    Regime { name: "all sliding", drive_velocity: 10.0, warm_up: 0.5, stride: 0.0114 };

impl Regime {
    fn warm_run<L: DryLaw<f64>>(&self, length: usize, law: L) -> Outcome<ChainRun<L, f64>> {
        let mut random = StdRng::seed_from_u64(1);
        let positions: Vec<f64> = (0..length).map(|_| random.random_range(-0.05..0.05)).collect();
        let block = SpringBlock::new(1.0, 1.0, self.drive_velocity)?;
        let mut run =
            Chain::new(block, length, 4.0)?.with_initial_positions(positions)?.start(law)?;
        while run.next_event(self.warm_up)?.is_some() {}
        Ok(run)
    }

    /// The nanoseconds per sliding block and step.
    fn round(&self, mut run: ChainRun<impl DryLaw<f64>, f64>) -> Outcome<f64> {
        let (first, clock, waited) = (run.block_steps(), Instant::now(), time_without_a_core());
        while run.block_steps() < first + BLOCK_STEPS_PER_ROUND {
            run.next_event(run.time() + self.stride)?;
        }
        let waited = time_without_a_core() - waited;
        Ok((clock.elapsed().as_secs_f64() * 1e9 - waited) / (run.block_steps() - first) as f64)
    }

    /// The best of many rounds. The lengths take turns, so that a busy machine slows all alike.
    fn print_cost(&self, law_name: &str, law: impl DryLaw<f64> + Copy) -> Outcome {
        let runs = LENGTHS.map(|length| self.warm_run(length, law));
        let runs: Vec<_> = runs.into_iter().collect::<Outcome<_>>()?;
        let mut costs = [f64::INFINITY; 3];
        for _ in 0..ROUNDS {
            for (run, best) in runs.iter().zip(&mut costs) {
                *best = best.min(self.round(run.clone())?);
            }
        }
        print_row(&format!("ns per block and step, {}, {law_name}", self.name), costs);
        Ok(())
    }

    fn print_memory(&self, law: impl DryLaw<f64> + Copy) -> Outcome {
        let mut bytes = [0.0; 3];
        for (length, bytes) in LENGTHS.into_iter().zip(&mut bytes) {
            let before = ALLOCATOR.current_usage();
            ALLOCATOR.reset_peak_usage();
            self.warm_run(length, law)?;
            *bytes = (ALLOCATOR.peak_usage() - before) as f64 / length as f64;
        }
        print_row(&format!("peak bytes per block, {}", self.name), bytes);
        Ok(())
    }
}

/// The nanoseconds for which other programs have kept this thread waiting, where Linux tells them.
/// One step of the longest chain outlasts a time slice, so on a busy machine even the best round is
/// interrupted, and the wait must be subtracted.
fn time_without_a_core() -> f64 {
    let statistics = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    statistics.split_whitespace().nth(1).and_then(|field| field.parse().ok()).unwrap_or(0.0)
}

fn print_row(name: &str, figures @ [short, middle, long]: [f64; 3]) {
    let spread = figures.into_iter().fold(0.0, f64::max) / short.min(middle).min(long);
    println!("{name:<54}{short:>8.0}{middle:>8.0}{long:>8.0}{spread:>8.2}");
}

fn main() -> Outcome {
    let two_levels = StaticKinetic::new(1.0, 0.8)?;
    let weakening = StaticKinetic::new(0.5, 0.4)?.plus(Stribeck::new(0.5, 0.4, 0.1)?);
    let lengths: String = LENGTHS.iter().map(|length| format!("{length:>8}")).collect();
    println!("{:<54}{lengths}  spread", "blocks");
    for regime in [SMALL_EVENTS, ALL_SLIDING] {
        regime.print_cost("two levels", two_levels)?;
        regime.print_cost("Stribeck", weakening)?;
        regime.print_memory(two_levels)?;
    }
    Ok(())
}
