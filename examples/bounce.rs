//! A ball bounces off a floor at an angle, and leaves spinning. During the impact the load rises
//! from zero and falls back. Bristles stiffen with the load, so they can create energy.

mod support;

use std::process::ExitCode;

use friction_models::friction::ElasticCoulomb;
use friction_models::prelude::*;
use support::plot::{self, Panel};
use support::{Outcome, evenly};

const MASS: f64 = 0.1;
const FRICTION: f64 = 0.5;
/// The floor's stiffness, in N/m. It has no damping, so only friction changes the ball's energy.
const NORMAL_STIFFNESS: f64 = 1e6;
const TANGENTIAL_STIFFNESS: f64 = 0.5 * NORMAL_STIFFNESS;
/// The speed towards the floor, in m/s.
const APPROACH: f64 = 1.0;
/// A solid ball's moment of inertia, divided by `m·R²`.
const INERTIA_SHARE: f64 = 0.4;
/// The number of time steps in one impact.
const STEPS: u32 = 20_000;

struct Rebound {
    /// The rim's speed `ω·R`, as a share of the speed along the floor before the impact.
    spin: f64,
    /// The kinetic energy, as a share of that before the impact.
    energy: f64,
}

fn main() -> ExitCode {
    support::exit_code(run())
}

/// One impact with no spin, at `degrees` from the normal.
fn bounce(law: &impl StatefulLaw<f64>, degrees: f64) -> Rebound {
    let frequency = (NORMAL_STIFFNESS / MASS).sqrt();
    let dt = std::f64::consts::PI / frequency / f64::from(STEPS);
    let incoming = APPROACH * degrees.to_radians().tan();

    let (mut velocity, mut rim_speed, mut state) = (incoming, 0.0, law.rest_state());
    for step in 1..=STEPS {
        let load = peak_load() * (frequency * dt * f64::from(step)).sin();
        let friction = law.step_under(&mut state, velocity - rim_speed, load, dt);
        velocity += friction / MASS * dt;
        rim_speed -= friction / (INERTIA_SHARE * MASS) * dt;
    }
    let energy = APPROACH.powi(2) + velocity.powi(2) + INERTIA_SHARE * rim_speed.powi(2);
    Rebound { spin: rim_speed / incoming, energy: energy / (APPROACH.powi(2) + incoming.powi(2)) }
}

fn peak_load() -> f64 {
    APPROACH * (NORMAL_STIFFNESS * MASS).sqrt()
}

/// The spin of a rigid ball, which slides either throughout the impact or until it rolls.
fn rigid_spin(degrees: f64) -> f64 {
    let sliding = 2.0 * FRICTION / INERTIA_SHARE / degrees.to_radians().tan();
    sliding.min(1.0 / (1.0 + INERTIA_SHARE))
}

fn run() -> Outcome {
    let spring = ElasticCoulomb::new(FRICTION, TANGENTIAL_STIFFNESS)?;
    // The bristles' stiffness is `N·σ0`. Choose σ0 to match the spring at the peak load.
    let stiffness = TANGENTIAL_STIFFNESS / peak_load();
    let lugre = LuGre::new(Stribeck::new(FRICTION, FRICTION, 1.0)?, stiffness)?;
    let elasto_plastic = ElastoPlastic::new(lugre, 0.7 * FRICTION / stiffness)?;

    let angles: Vec<f64> = evenly(1.0, 85.0, 168).collect();
    let laws: [(&str, &dyn StatefulLaw<f64, State = f64>); 3] =
        [("ElasticCoulomb", &spring), ("LuGre", &lugre), ("ElastoPlastic", &elasto_plastic)];
    let angle = "angle from the normal (degrees)";
    let mut spins =
        Panel::new("Spin after the bounce", angle, "ωR / incoming speed along the floor");
    let mut energies = Panel::new("Energy after the bounce", angle, "% of the incoming energy");

    println!("A solid ball with μ = {FRICTION} on a floor with no loss:");
    for (name, law) in laws {
        let rebounds: Vec<_> = angles.iter().map(|&angle| (angle, bounce(&law, angle))).collect();
        let most = rebounds.iter().map(|(_, rebound)| rebound.energy).fold(0.0, f64::max);
        println!("  {name:<15} leaves with up to {:.2} % of its energy", 100.0 * most);
        spins = spins.line(name, rebounds.iter().map(|(angle, out)| (*angle, out.spin)));
        energies =
            energies.line(name, rebounds.iter().map(|(angle, out)| (*angle, 100.0 * out.energy)));
    }
    let (steep, rigid) = (bounce(&spring, 85.0).spin, rigid_spin(85.0));
    println!(
        "At 85° it slides throughout, with a spin of {steep:.4}; a rigid ball has {rigid:.4}."
    );

    let spins = spins.dashed("rigid ball", angles.iter().map(|&angle| (angle, rigid_spin(angle))));
    let energies = energies.dashed("no loss", [(1.0, 100.0), (85.0, 100.0)]);
    plot::save(&support::plot_path("bounce"), 2, &[spins, energies])
}
