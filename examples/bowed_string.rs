//! A bowed string: your own model of the string, with this crate's sticking solver at the bow.
//!
//! With the right bow force the string settles into Helmholtz motion. It slips once a period, at
//! its natural pitch, and sticks for the share `1 − β`, where `β` is the bow's distance from the
//! bridge as a share of the string's length.

mod support;

use std::collections::VecDeque;
use std::process::ExitCode;

use friction_models::prelude::*;
use support::plot::{self, Panel};
use support::{Outcome, exit_code, plot_path};

/// The pitch of a violin's G string, in Hz.
const PITCH: f64 = 196.0;
/// The string's wave impedance Z, in kg/s.
const IMPEDANCE: f64 = 0.3;
const BOW_SPEED: f64 = 0.1;

/// A wave's round trip over the whole string, and from the bow to the bridge, in samples.
const PERIOD: usize = 400;
const BRIDGE_TRIP: usize = 52;
const BETA: f64 = BRIDGE_TRIP as f64 / PERIOD as f64;
const DT: f64 = 1.0 / (PITCH * PERIOD as f64);

/// The string on one side of the bow, as a delay line. A wave that leaves the bow comes back
/// inverted, weakened and smoothed.
struct Side {
    waves: VecDeque<f64>,
    reflection: f64,
}

impl Side {
    /// A binomial low-pass filter. It is centred on the round trip, so it does not shift the pitch.
    const ROUNDING: [f64; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];

    fn new(round_trip: usize, reflection: f64) -> Self {
        Self { waves: vec![0.0; round_trip + Self::ROUNDING.len() / 2].into(), reflection }
    }

    fn arriving(&self) -> f64 {
        let rounded = Self::ROUNDING.iter().zip(&self.waves).map(|(weight, wave)| weight * wave);
        -self.reflection * rounded.sum::<f64>()
    }

    fn send(&mut self, wave: f64) {
        self.waves.pop_front();
        self.waves.push_back(wave);
    }
}

/// The string's velocity under the bow and whether it is stuck, over the last periods of a stroke.
struct Stroke(Vec<(f64, bool)>);

impl Stroke {
    fn play(bow_force: f64) -> Outcome<Self> {
        // Friction that falls with speed is what feeds the vibration.
        let rosin = Stribeck::new(0.8, 0.3, 0.2)?.with_shape(1.0)?;
        let mut bridge = Side::new(BRIDGE_TRIP, 0.95);
        let mut nut = Side::new(PERIOD - BRIDGE_TRIP, 0.99);
        let (mut slip_velocity, mut samples) = (0.0, Vec::new());
        for _ in 0..300 * PERIOD {
            let (from_bridge, from_nut) = (bridge.arriving(), nut.arriving());
            let contact = rosin.resolve(&ContactStep {
                previous_velocity: slip_velocity,
                free_velocity: from_bridge + from_nut - BOW_SPEED,
                // A force F gives a string the velocity F/(2Z), and F is the impulse divided by dt.
                inverse_mass: 1.0 / (2.0 * IMPEDANCE * DT),
                load: bow_force,
                dt: DT,
            })?;
            let kick = contact.impulse / DT / (2.0 * IMPEDANCE);
            bridge.send(from_nut + kick);
            nut.send(from_bridge + kick);
            slip_velocity = contact.velocity;
            samples.push((BOW_SPEED + slip_velocity, contact.stuck));
        }
        Ok(Self(samples.split_off(250 * PERIOD)))
    }

    /// The samples at which the string breaks away from the bow.
    fn releases(&self) -> Vec<usize> {
        (1..self.0.len()).filter(|&sample| self.0[sample - 1].1 && !self.0[sample].1).collect()
    }

    fn slips_per_second(&self) -> f64 {
        match self.releases().as_slice() {
            [first, between @ .., last] => {
                (between.len() + 1) as f64 / ((last - first) as f64 * DT)
            }
            _ => 0.0,
        }
    }

    fn stick_share(&self) -> f64 {
        self.0.iter().filter(|(_, stuck)| *stuck).count() as f64 / self.0.len() as f64
    }

    fn is_helmholtz(&self) -> bool {
        (self.slips_per_second() / PITCH - 1.0).abs() < 0.01
            && (self.stick_share() - (1.0 - BETA)).abs() < 0.02
    }
}

const BOW_FORCES: [(&str, f64); 3] = [("Too light", 0.05), ("Right", 0.3), ("Too heavy", 2.0)];

fn run() -> Outcome {
    println!("bow force (N)  slips per second  stick share  Helmholtz motion");
    println!("{:>13} {PITCH:>17.1} {:>12.3}", "ideal", 1.0 - BETA);
    let mut panels = Vec::new();
    for (verdict, force) in BOW_FORCES {
        let stroke = Stroke::play(force)?;
        let (rate, share) = (stroke.slips_per_second(), stroke.stick_share());
        println!("{force:>13} {rate:>17.1} {share:>12.3}  {}", stroke.is_helmholtz());

        let milliseconds = |sample: usize| 1e3 * DT * sample as f64;
        let velocity = (0..5 * PERIOD).map(|sample| (milliseconds(sample), stroke.0[sample].0));
        let ideal = [0, 5 * PERIOD].map(|end| (milliseconds(end), BOW_SPEED * (1.0 - 1.0 / BETA)));
        panels.push(
            Panel::new(&format!("{verdict}: {force} N"), "time (ms)", "velocity (m/s)")
                .line("string under the bow", velocity)
                .dashed("ideal slip velocity", ideal),
        );
    }
    plot::save(&plot_path("bowed_string"), 1, &panels)
}

fn main() -> ExitCode {
    exit_code(run())
}

#[test]
fn only_the_right_force_gives_helmholtz_motion() -> Outcome {
    for (verdict, force) in BOW_FORCES {
        assert_eq!(Stroke::play(force)?.is_helmholtz(), verdict == "Right", "{force} N");
    }
    Ok(())
}
