//! Times our calls beside what a user would write by hand.

use std::time::{Duration, Instant};

use criterion::Criterion;

pub type Work = Box<dyn FnMut()>;

pub struct Contest {
    pub name: String,
    pub ours: Work,
    pub by_hand: Work,
}

fn time(work: &mut Work) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Prints the ratios from interleaved best-of-many timings, and then runs criterion on the same
/// work.
pub fn run(contests: &mut [Contest]) {
    println!("{:<50}{:>12}{:>12}{:>16}", "", "ours", "by hand", "ours / by hand");
    let word = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    for Contest { name, ours, by_hand } in contests.iter_mut().filter(|c| c.name.contains(&word)) {
        let rounds = (0..1500).map(|_| (time(ours), time(by_hand)));
        let (ours, by_hand) =
            rounds.reduce(|best, round| (best.0.min(round.0), best.1.min(round.1))).unwrap();
        println!("{name:<50}{ours:>12.2?}{by_hand:>12.2?}{:>16.3}", ours.div_duration_f64(by_hand));
    }
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    for Contest { name, ours, by_hand } in contests {
        let mut group = criterion.benchmark_group(name.as_str());
        group.bench_function("ours", |bencher| bencher.iter(&mut *ours));
        group.bench_function("by hand", |bencher| bencher.iter(&mut *by_hand));
    }
    criterion.final_summary();
}
