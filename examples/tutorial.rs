//! The last two steps of the tutorial, drawn: a box that a spring pulls up a slope, first alone and
//! then with a parcel on it.

mod support;

use std::process::ExitCode;

use friction_models::prelude::*;
use friction_models::stick_slip::{Contact, Mechanism};
use support::plot::{self, Panel};
use support::{GRAVITY, Outcome};

const BOX_MASS: f64 = 1.0;
const PARCEL_MASS: f64 = 0.5;
const SLOPE: f64 = 20_f64.to_radians();
const STIFFNESS: f64 = 100.0;
const SPEED: f64 = 0.05;
const DURATION: f64 = 6.0;
const SAMPLES: usize = 400;

fn main() -> ExitCode {
    support::exit_code(alone().and_then(|()| with_a_parcel()))
}

fn alone() -> Outcome {
    let block = SpringBlock::new(BOX_MASS, STIFFNESS, SPEED)?;
    let block = block.with_normal_load(BOX_MASS * GRAVITY * SLOPE.cos())?;
    let run = block.simulate(&StaticKinetic::new(0.5, 0.3)?, DURATION)?;

    let samples = || run.samples(SAMPLES);
    let motion = Panel::new("The box moves in jumps", "time (s)", "position (mm)")
        .line("the box", samples().map(|now| (now.time, 1e3 * now.position)))
        .line("the spring's far end", samples().map(|now| (now.time, 1e3 * now.drive_position)));
    let forces = Panel::new("The spring loads and unloads", "time (s)", "force (N)")
        .line("the spring's pull", samples().map(|now| (now.time, now.spring_force)))
        .line("friction against it", samples().map(|now| (now.time, -now.friction_force)));
    plot::save(&support::plot_path("tutorial_spring"), 2, &[motion, forces])
}

fn with_a_parcel() -> Outcome {
    let (along, across) = (GRAVITY * SLOPE.sin(), GRAVITY * SLOPE.cos());
    let floor = Contact::dry(StaticKinetic::new(0.5, 0.3)?, [[1.0, 0.0]])?;
    let lid = Contact::dry(StaticKinetic::new(0.45, 0.4)?, [[-1.0, 1.0]])?;
    let run = Mechanism::new([[BOX_MASS, 0.0], [0.0, PARCEL_MASS]], [0.0, 0.0])?
        .with_force(|now| {
            let spring = STIFFNESS * (SPEED * now.time - now.position[0]);
            [spring - BOX_MASS * along, -PARCEL_MASS * along]
        })
        .with_contact(floor.with_load((BOX_MASS + PARCEL_MASS) * across)?)?
        .with_contact(lid.with_load(PARCEL_MASS * across)?)?
        .simulate(DURATION)?;

    let samples = run.samples(SAMPLES)?;
    let path = |mass: usize| samples.iter().map(move |now| (now.time, 1e3 * now.position[mass]));
    let panel = Panel::new("The parcel slips back at each jump", "time (s)", "position (mm)")
        .line("the box", path(0))
        .line("the parcel", path(1));
    plot::save(&support::plot_path("tutorial_parcel"), 1, &[panel])
}
