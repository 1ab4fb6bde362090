//! How a chain's cost and memory grow with its length: `cargo bench --bench chain`.

use std::error::Error;
use std::time::Instant;

use friction_models::ChainRun;
use friction_models::prelude::*;
use peak_alloc::PeakAlloc;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

const LENGTHS: [usize; 3] = [1_000, 10_000, 100_000];
const ROUNDS: usize = 100;
const BLOCK_STEPS_PER_ROUND: u64 = 20_000;

fn rough_chain(length: usize, drive_velocity: f64) -> Outcome<Chain<f64>> {
    let mut random = StdRng::seed_from_u64(1);
    let positions: Vec<f64> = (0..length).map(|_| random.random_range(-0.05..0.05)).collect();
    let block = SpringBlock::new(1.0, 1.0, drive_velocity)?;
    Ok(Chain::new(block, length, 4.0)?.with_initial_positions(positions)?)
}

/// Runs on in strides of `span`, and returns the nanoseconds per sliding block and step.
fn round(run: &mut ChainRun<impl DryLaw<f64>, f64>, span: f64) -> Outcome<f64> {
    let (first, clock) = (run.block_steps(), Instant::now());
    while run.block_steps() < first + BLOCK_STEPS_PER_ROUND {
        run.events_until(run.time() + span).try_for_each(|event| event.map(drop))?;
    }
    Ok(clock.elapsed().as_secs_f64() * 1e9 / (run.block_steps() - first) as f64)
}

/// Prints the best of several rounds for each length. The lengths take turns, so that a busy
/// machine slows all alike.
fn compare(name: &str, law: impl DryLaw<f64> + Copy, drive_velocity: f64, span: f64) -> Outcome {
    let mut runs = Vec::new();
    for length in LENGTHS {
        runs.push((rough_chain(length, drive_velocity)?.start(law)?, f64::INFINITY));
    }
    for _ in 0..ROUNDS {
        for (run, best) in &mut runs {
            *best = best.min(round(run, span)?);
        }
    }
    let costs = || runs.iter().map(|(_, best)| *best);
    let spread = costs().fold(0.0, f64::max) / costs().fold(f64::INFINITY, f64::min);
    let cells: String = costs().map(|cost| format!("{cost:>9.1}")).collect();
    println!("{name:<34}{cells}{spread:>9.2}");
    Ok(())
}

/// Prints the most memory that a run holds at once, per block.
fn memory(name: &str, law: impl DryLaw<f64> + Copy, drive_velocity: f64, time: f64) -> Outcome {
    print!("{name:<34}");
    for length in LENGTHS {
        let chain = rough_chain(length, drive_velocity)?;
        let before = ALLOCATOR.current_usage();
        ALLOCATOR.reset_peak_usage();
        chain.start(law)?.events_until(time).try_for_each(|event| event.map(drop))?;
        print!("{:>9}", (ALLOCATOR.peak_usage() - before) / length);
    }
    println!();
    Ok(())
}

fn main() -> Outcome {
    let two_levels = StaticKinetic::new(1.0, 0.8)?;
    let weakening = StaticKinetic::new(0.5, 0.48)?.plus(Stribeck::new(0.5, 0.0, 0.1)?);
    let lengths: String = LENGTHS.iter().map(|length| format!("{length:>9}")).collect();
    println!("{:<34}{lengths}   spread", "blocks");
    println!("peak bytes per block:");
    memory("earthquakes", two_levels, 1e-8, 7e7)?;
    memory("all sliding", two_levels, 10.0, 0.5)?;
    println!("ns per sliding block and step:");
    compare("earthquakes, static and kinetic", two_levels, 1e-8, 1e3)?;
    compare("earthquakes, Stribeck", weakening, 1e-8, 1e3)?;
    compare("all sliding, static and kinetic", two_levels, 10.0, 0.01)?;
    compare("all sliding, Stribeck", weakening, 10.0, 0.01)
}
