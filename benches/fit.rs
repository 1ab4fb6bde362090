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

fn scaling(
    criterion: &mut Criterion,
    name: &str,
    log: fn(usize) -> Log,
    fit: impl Fn(&Log) -> Result<Fit>,
) {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    for rows in SIZES {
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
}

criterion_group!(benches, fits);
criterion_main!(benches);
