//! A sled in rapier, seen from above. rapier moves it; this crate gives its runners a friction
//! that is low along them, high across them, and truly sticks.
//!
//! `cargo run --manifest-path examples/integrations/Cargo.toml --bin rapier_sled`

use friction_models::prelude::{ContactStep, DryLaw, Model, StaticKinetic};
use rapier2d_f64::prelude::{ColliderBuilder, PhysicsWorld, RigidBody, RigidBodyBuilder, Vector};

type Outcome<T = ()> = Result<T, friction_models::Error>;

const MASS: f64 = 40.0;
const WEIGHT: f64 = MASS * 9.81;
const SWEEPS: usize = 30;
/// Where the runners touch the snow, in the sled's frame.
const CONTACTS: [Vector; 4] = [
    Vector::new(0.5, 0.2),
    Vector::new(0.5, -0.2),
    Vector::new(-0.5, 0.2),
    Vector::new(-0.5, -0.2),
];

/// The change in a point's velocity per unit of impulse there, column by column.
fn inverse_mass(sled: &RigidBody, point: Vector) -> [[f64; 2]; 2] {
    let (properties, swing) = (sled.mass_properties(), (point - sled.center_of_mass()).perp());
    [Vector::X, Vector::Y].map(|push| {
        (push * properties.effective_inv_mass
            + swing * swing.dot(push) * properties.effective_world_inv_inertia)
            .to_array()
    })
}

/// Applies a pull and then friction over one step, by Gauss-Seidel sweeps over the contacts.
fn pull_and_grip(
    sled: &mut RigidBody,
    snow: &StaticKinetic<f64, [f64; 2]>,
    pull: Vector,
    dt: f64,
) -> Outcome {
    let runners =
        snow.rotated([Vector::X, Vector::Y].map(|axis| (*sled.rotation() * axis).to_array()))?;
    let points = CONTACTS.map(|offset| *sled.position() * offset);
    // Sweeps converge only in the limit, so what they leave behind must count as rest.
    let previous = points.map(|point| {
        Some(sled.velocity_at_point(point)).filter(|v| v.length() > 1e-6).unwrap_or_default()
    });
    sled.apply_impulse(pull * dt, true);

    let mut impulses = [Vector::ZERO; 4];
    for _ in 0..SWEEPS {
        for (index, point) in points.into_iter().enumerate() {
            // Take back this contact's last answer, and solve it afresh against the others.
            sled.apply_impulse_at_point(-impulses[index], point, true);
            let hit = runners.resolve(&ContactStep {
                previous_velocity: previous[index].to_array(),
                free_velocity: sled.velocity_at_point(point).to_array(),
                inverse_mass: inverse_mass(sled, point),
                load: WEIGHT / 4.0,
                dt,
            })?;
            impulses[index] = hit.impulse.into();
            sled.apply_impulse_at_point(impulses[index], point, true);
        }
    }
    Ok(())
}

/// How far the sled moves along and across its runners in `seconds`.
fn ride(launch: Vector, pull: Vector, seconds: f64) -> Outcome<Vector> {
    let snow = StaticKinetic::new([0.08, 0.9], [0.05, 0.7])?;
    let heading = Vector::from_angle(0.5);
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::ZERO;
    let body =
        RigidBodyBuilder::dynamic().rotation(0.5).linvel(heading.rotate(launch)).can_sleep(false);
    let (sled, _) = world.insert(body, ColliderBuilder::cuboid(0.6, 0.25).mass(MASS));

    let dt = world.integration_parameters.dt;
    for _ in 0..(seconds / dt).round() as usize {
        pull_and_grip(&mut world.bodies[sled], &snow, heading.rotate(pull), dt)?;
        world.step();
    }
    let moved = world.bodies[sled].translation();
    Ok(Vector::new(moved.dot(heading), moved.dot(heading.perp())))
}

fn main() -> Outcome {
    let glide = ride(Vector::new(3.0, 0.0), Vector::ZERO, 10.0)?;
    let skid = ride(Vector::new(0.0, 3.0), Vector::ZERO, 10.0)?;
    let held = ride(Vector::ZERO, Vector::new(0.02, 0.5) * WEIGHT, 60.0)?;
    let towed = ride(Vector::ZERO, Vector::new(0.1, 0.1) * WEIGHT, 4.0)?;

    // rapier moves a body by its velocity at the end of the step, which costs half a step.
    let stopping_distance = |mu: f64| 9.0 / (2.0 * mu * 9.81) - 3.0 / 120.0;
    println!(
        "launched along the runners:  {:.3} m (theory {:.3})",
        glide.x,
        stopping_distance(0.05)
    );
    println!("launched across them:        {:.3} m (theory {:.3})", skid.y, stopping_distance(0.7));
    println!("pulled gently for a minute:  {:.1e} m", held.length());
    println!("towed at 45°:                {:.3} m along, {:.3} m across", towed.x, towed.y);
    assert!(
        (glide.x - stopping_distance(0.05)).abs() < 1e-3
            && (skid.y - stopping_distance(0.7)).abs() < 1e-3
    );
    // The tow takes 1/7 of the limit across, and maximum dissipation fixes the slip for that.
    let side_slip = 0.05 / 0.7 / 48_f64.sqrt();
    assert!(held.length() < 1e-12 && (towed.y / towed.x - side_slip).abs() < 1e-4);
    Ok(())
}
