//! Times our calls beside what a user would write by hand.

use std::time::{Duration, Instant};

use criterion::Criterion;

/// Each contest is timed `ROUNDS` times in each of `PASSES` passes over all contests, so that a
/// slow spell of the machine cannot spoil all the timings of one.
const ROUNDS: usize = 64;
const PASSES: usize = 60;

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
    let mut chosen: Vec<_> = contests.iter_mut().filter(|it| it.name.contains(&word)).collect();
    let mut best = vec![[Duration::MAX; 2]; chosen.len()];
    for _ in 0..PASSES {
        for (contest, [ours, by_hand]) in chosen.iter_mut().zip(&mut best) {
            for _ in 0..ROUNDS {
                *ours = time(&mut contest.ours).min(*ours);
                *by_hand = time(&mut contest.by_hand).min(*by_hand);
            }
        }
    }
    for (Contest { name, .. }, [ours, by_hand]) in chosen.into_iter().zip(best) {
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
