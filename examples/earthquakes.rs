//! Earthquakes on a Burridge-Knopoff fault: a row of blocks, springs, and friction that weakens
//! with speed. Only the initial positions are random, yet the events come in all sizes.

mod support;

use std::process::ExitCode;

use friction_models::SlipEvent;
use friction_models::prelude::*;
use indicatif::ProgressBar;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use support::plot::{self, Panel};
use support::{Outcome, exit_code, plot_path};

const BLOCKS: usize = 200;
const PLATE_SPEED: f64 = 1e-5;

/// The time that the plate takes to load a block from zero force to breakaway.
const LOADING_PERIOD: f64 = 1.0 / PLATE_SPEED;
const PERIODS: u32 = 300;
/// The loading periods at the start whose events are left out of the catalogue.
const SETTLING_PERIODS: u32 = 10;
const PLOTTED_PERIODS: u32 = 4;

/// A law of your own: friction drops a little at breakaway, and then fades with speed.
struct Weakening;

impl Model<f64> for Weakening {}

impl DryLaw<f64> for Weakening {
    fn limits(&self, _heading: &f64, speed: f64, load: f64) -> f64 {
        0.99 * load.max(0.0) / (1.0 + 5.0 * speed)
    }

    fn breakaway_limits(&self, _heading: &f64, load: f64) -> f64 {
        load.max(0.0)
    }
}

/// The decimal logarithm of the events per loading period, in bins of a quarter magnitude.
fn magnitude_frequency(catalogue: &[SlipEvent<f64>]) -> Vec<(f64, f64)> {
    let mut bins: Vec<f64> =
        catalogue.iter().map(|event| (4.0 * event.magnitude()).round() / 4.0).collect();
    bins.sort_by(f64::total_cmp);
    let rate = |count: usize| count as f64 / f64::from(PERIODS - SETTLING_PERIODS);
    bins.chunk_by(|a, b| a == b).map(|bin| (bin[0], rate(bin.len()).log10())).collect()
}

fn run() -> Outcome {
    let mut random = StdRng::seed_from_u64(1);
    let roughness: Vec<f64> = (0..BLOCKS).map(|_| random.random_range(-0.01..0.01)).collect();
    let fault = Chain::new(SpringBlock::new(1.0, 1.0, PLATE_SPEED)?, BLOCKS, 9.0)?
        .with_initial_positions(roughness)?
        .with_tolerance(1e-4)?;
    let mut run = fault.start(Weakening)?;

    let mut catalogue = Vec::new();
    let mut history =
        Panel::new("The fault after each event of 10 blocks or more", "block", "position");
    let progress = ProgressBar::new(PERIODS.into());
    for period in 1..=PERIODS {
        let end = f64::from(period) * LOADING_PERIOD;
        // Take one event at a time, to read the blocks' positions between events.
        while let Some(event) = run.next_event(end)? {
            if period > PERIODS - PLOTTED_PERIODS && event.blocks.len() >= 10 {
                history = history.line("", (0..).map(f64::from).zip(run.positions()));
            }
            if period > SETTLING_PERIODS {
                catalogue.push(event);
            }
        }
        progress.inc(1);
    }
    progress.finish_and_clear();

    let (large, small): (Vec<_>, Vec<_>) =
        catalogue.iter().partition(|event| event.blocks.len() >= 30);
    let moment = |events: &[&SlipEvent<f64>]| events.iter().map(|event| event.moment).sum::<f64>();
    let share = moment(&large) / (moment(&large) + moment(&small));
    let energy = run.energy();
    println!("{} events in {} loading periods", catalogue.len(), PERIODS - SETTLING_PERIODS);
    println!("the {} of 30 blocks or more carry {:.1} % of the slip", large.len(), 100.0 * share);
    println!("the energy account closes to {:.0e}", (energy.imbalance() / energy.drive_work).abs());

    let sizes = Panel::new("Magnitude and frequency", "log₁₀ moment", "log₁₀ events per period")
        .line("", magnitude_frequency(&catalogue))
        .dots("", magnitude_frequency(&catalogue));
    plot::save(&plot_path("earthquakes"), 2, &[history, sizes])
}

fn main() -> ExitCode {
    exit_code(run())
}
