//! Advice on `--duration`: how long a run must be to show a cycle, and how long it may be.

use friction_models::stick_slip::{Regime, SpringBlock};
use friction_models::{Cycle, Error, Run};

use crate::options::{Friction, Options, short, two_digits};
use crate::support::figure;
use crate::{BRISTLE_STIFFNESS, block, estimate, simulate};

/// The step limit is split into this many batches, and the second batch measures a run's cost.
const BATCHES: usize = 40;

/// Runs `simulate` for `duration`, but refuses a run that is far too long without first using up
/// all of its steps.
///
/// Only motion that has settled into a cycle is refused early, since every later cycle costs the
/// same. Any other may yet turn into steady sliding, which takes hardly any steps.
pub fn refuse_early(
    block: SpringBlock<f64>,
    duration: f64,
    simulate: impl Fn(SpringBlock<f64>, f64) -> Result<Run<f64>, Error>,
) -> Result<Run<f64>, Error> {
    let batch = block.step_limit() / BATCHES;
    let first = match simulate(block.with_step_limit(batch), duration) {
        Err(Error::TooManySteps { time, .. }) => time,
        finished => return finished,
    };
    let mut second = simulate(block.with_step_limit(2 * batch), duration);
    let Err(Error::TooManySteps { time, limit, .. }) = &mut second else { return second };
    let reach = first + (*time - first) * (BATCHES - 1) as f64;
    let repeats = |run: Run<f64>| matches!(run.regime(), Regime::Periodic { .. });
    // The forecast is not exact, so it refuses only twice as much, and promises only 90 %.
    if duration > 2.0 * reach && simulate(block, first).is_ok_and(repeats) {
        (*time, *limit) = (0.9 * reach, block.step_limit());
        return second;
    }
    simulate(block, duration)
}

/// A cheap run through the first cycles, whatever `--duration` is, from which to suggest a better
/// duration.
pub fn trial_run(options: &Options) -> Option<Run<f64>> {
    let (block, period) = (block(options).ok()?.with_step_limit(50_000), estimate(options)?.period);
    // Four estimated periods hold the first cycle, unless damping or bristles draw it out.
    let trial = simulate(options, block, 4.0 * period).ok()?;
    if trial.cycle().is_some() {
        return Some(trial);
    }
    Some(simulate(options, block, 100.0 * period).unwrap_or(trial))
}

/// Says why a run shows no cycle, and how long it would have to be.
pub fn why_no_cycle(options: &Options, run: &Run<f64>) -> Vec<String> {
    let (duration, never_slips) = (short(run.duration()), run.events().is_empty());
    // On bristles, a movement counts as a slip only if it is twice their deflection at breakaway.
    let presliding = 2.0 * options.mu_static() / BRISTLE_STIFFNESS;
    // Twice that distance is more than the bristles alone can give, so the block has slid.
    let has_moved = run.at(run.duration()).is_ok_and(|end| end.position.abs() > 2.0 * presliding);
    let mut lines = vec![if never_slips && has_moved && options.model() == Friction::Lugre {
        "No stick-slip cycle: the block moves, but too slowly or in swings too short to count as a \
         slip."
            .into()
    } else if never_slips {
        format!("No stick-slip cycle: the block does not break away within {duration} s.")
    } else if run.at(run.duration()).is_ok_and(|end| end.stuck) {
        format!("No complete stick-slip cycle within {duration} s.")
    } else {
        format!("No stick-slip cycle: the block is still sliding at {duration} s.")
    }];
    if options.velocity == 0.0 {
        lines.push("With --velocity 0 the spring never pulls.".into());
    }
    // The hand estimate of the stick time is exact for the first stick.
    let loading_time = estimate(options).map(|estimate| estimate.stick_time);
    let loading_time = loading_time.filter(|&time| never_slips && time >= run.duration());
    lines.extend(
        loading_time
            .map(|time| format!("The spring needs {} s to reach the static limit.", figure(time))),
    );
    let Some(trial) = trial_run(options) else { return lines };
    // A cycle that ends just within the run can be missed, since bristles take time to slip.
    let first_cycle = trial.cycles().next().filter(|_| run.cycles().next().is_none());
    if let Some(Cycle { start, period, .. }) = first_cycle {
        // It takes three whole cycles to show that the motion has settled.
        let enough = two_digits(start + 4.0 * period, f64::ceil);
        let end = figure(start + period);
        lines.push(format!(
            "The first cycle ends at {end} s. To see whether the motion settles, try --duration \
             {enough}."
        ));
    } else if let Some(breakaway) = trial.events().first().filter(|_| never_slips) {
        let (time, enough) = (figure(breakaway.time), two_digits(2.0 * breakaway.time, f64::ceil));
        lines.push(format!("The block starts to slide at {time} s; try --duration {enough}."));
    }
    lines
}
