//! How a run differs from its reference.

use super::trace::Trace;

/// Figures that are not compared. They can change fast, so a small error in time is a large one in
/// them.
const MOMENTARY: [&str; 5] = ["position", "velocity", "spring force", "friction", "heat"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    /// The spring's force, wherever it is furthest off.
    Force,
    /// The number of events, where only one of the runs has enough of them for a cycle.
    Events,
    Figure(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub quantity: Quantity,
    /// In the trace's units. A result that is not a number is infinitely far off.
    pub size: f64,
}

/// Each quantity that differs by more than `allowed`.
pub fn differences(run: &Trace<f64>, reference: &Trace<f64>, allowed: f64) -> Vec<Difference> {
    let mut found = Vec::new();
    let mut compare = |quantity: Quantity, size: f64, allowed: f64| {
        let size = if size.is_nan() { f64::INFINITY } else { size };
        found.extend((size > allowed).then_some(Difference { quantity, size }));
    };
    compare(Quantity::Force, force_error(run, reference, allowed), allowed);
    // An event at the very end may fall on either side of it.
    let is_cut = |trace: &Trace<f64>| trace.events.last().is_some_and(|time| *time > 1.0 - allowed);
    if run.figures.len() != reference.figures.len() && !is_cut(run) && !is_cut(reference) {
        let extra_events = run.events.len().abs_diff(reference.events.len());
        compare(Quantity::Events, extra_events.max(1) as f64, 0.0);
    }
    for (&(name, value), &(_, expected)) in run.figures.iter().zip(&reference.figures) {
        if !MOMENTARY.contains(&name) {
            let error = (value - expected).abs() / expected.abs().max(1.0);
            compare(Quantity::Figure(name), error, allowed);
        }
    }
    found
}

/// The most by which the run's force misses the reference's. A slip may be so brief that a small
/// error in its time is a large one in force, so the force is looked for within `allowed` of its
/// time.
fn force_error(run: &Trace<f64>, reference: &Trace<f64>, allowed: f64) -> f64 {
    let mut worst = 0.0;
    // The last samples are left out, since the reference cannot look past its end.
    for share in (1..=98).map(|index| f64::from(index) / 100.0) {
        let window = (share - allowed).max(0.0)..=(share + allowed).min(1.0);
        for (axis, found) in (run.force)(share).into_iter().enumerate() {
            if found.is_nan() {
                return f64::INFINITY;
            }
            let miss = |points: u32| {
                let (start, width) = (window.start(), window.end() - window.start());
                let even =
                    (0..=points).map(|index| start + width * f64::from(index) / f64::from(points));
                let events = reference.events.iter().copied().filter(|time| window.contains(time));
                let forces = even.chain(events).map(|time| (reference.force)(time.min(1.0))[axis]);
                let (low, high) = forces
                    .fold((f64::INFINITY, f64::NEG_INFINITY), |range, force| {
                        (range.0.min(force), range.1.max(force))
                    });
                f64::max(low - found, found - high)
            };
            // More points can only lessen the miss, so they are spent only where it would count.
            if miss(2) > f64::max(allowed, worst) {
                worst = miss(2000).max(worst);
            }
        }
    }
    worst
}
