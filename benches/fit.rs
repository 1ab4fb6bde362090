//! Time and memory of whole fits, from a thousand to a million samples. Both should be linear,
//! so the throughput and the bytes per sample should stay level.

#[path = "fit_peer/logs.rs"]
mod logs;

use std::time::Duration;

use criterion::{
    BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use friction_models::Result;
use friction_models::fit::{Fit, Fitter, FrictionModel, Samples, Trajectory};
use logs::Log;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

const SIZES: [usize; 4] = [1_000, 10_000, 100_000, 1_000_000];
const SELECTION_SIZES: [usize; 3] = [2_000, 20_000, 100_000];

fn scaling(
    criterion: &mut Criterion,
    name: &str,
    log: fn(usize) -> Log,
    fit: impl Fn(&Log) -> Result<Fit>,
) {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    let is_selection = name == "model selection";
    for rows in if is_selection { &SELECTION_SIZES[..] } else { &SIZES }.iter().copied() {
        // Made on first use, so that a filtered run pays only for what it measures.
        let mut prepared = None;
        group.throughput(Throughput::Elements(rows as u64));
        group.bench_function(BenchmarkId::from_parameter(rows), |bencher| {
            let log = prepared.get_or_insert_with(|| {
                let (log, before) = (log(rows), HEAP.current_usage());
                HEAP.reset_peak_usage();
                fit(&log).unwrap();
                println!(
                    "{name}/{rows}: at most {} bytes a sample",
                    (HEAP.peak_usage() - before) / rows
                );
                log
            });
            bencher.iter(|| fit(log));
        });
    }
}

fn fits(criterion: &mut Criterion) {
    let steady = |log: &Log| Samples::new(&log.velocity, &log.effort);
    let moving =
        |log: &Log| Trajectory::from_velocities(&log.time, &log.velocity, &log.effort)?.samples();
    scaling(criterion, "automatic", logs::steady, |log| Fitter::automatic().fit(&steady(log)?));
    for model in [FrictionModel::CoulombViscous, FrictionModel::Dahl, FrictionModel::LuGre] {
        let fitter = Fitter::new(model).with_inertia();
        scaling(criterion, &model.to_string(), logs::reversing, |log| fitter.fit(&moving(log)?));
    }
    // The effort has a delay of 6 rows, a ripple and hysteresis, so that every search runs.
    scaling(criterion, "model selection", logs::reversing, |log| {
        let advance = |position: &mut f64, velocity: &f64| {
            *position += 1e-3 * velocity;
            Some(*position)
        };
        let position: Vec<f64> = log.velocity.iter().scan(0.0, advance).collect();
        let late = |row: usize| log.effort[row] + 0.2 * (2e3 * position[row]).sin();
        let effort: Vec<f64> = (0..position.len()).map(|row| late(row.saturating_sub(6))).collect();
        let samples = Trajectory::from_velocities(&log.time, &log.velocity, &effort)?.samples()?;
        Ok(Fitter::automatic().select_model(&samples.with_position(&position)?)?.fit)
    });
}

criterion_group!(benches, fits);
criterion_main!(benches);
