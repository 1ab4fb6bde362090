//! A sled on a slope in rapier, seen from above. rapier moves it under its own gravity; this crate
//! gives its runners a friction that is low along them, high across them, and truly sticks.
//!
//! rapier adds gravity and applied forces inside its step, after any impulse that we give. So the
//! contacts are solved on a copy of the velocity that already includes them. Friction is then
//! passed to rapier as one more force, which it spreads over its substeps like the others.
//!
//! `cargo run --manifest-path examples/integrations/Cargo.toml --bin rapier_sled`

use friction_models::contact::FrictionConstraint;
use friction_models::prelude::{Model, StaticKinetic};
use rapier2d_f64::prelude::{ColliderBuilder, PhysicsWorld, RigidBody, RigidBodyBuilder, Vector};

type Outcome<T = ()> = Result<T, friction_models::Error>;

const GRAVITY: f64 = 9.81;
const MASS: f64 = 40.0;
/// The solver's iterations over all contacts in each step.
const SWEEPS: usize = 10;
/// The static and the kinetic coefficients, along the runners and across them.
const SNOW: ([f64; 2], [f64; 2]) = ([0.08, 0.9], [0.05, 0.7]);
/// Where the runners touch the snow, in the sled's frame.
const CONTACTS: [Vector; 4] = [
    Vector::new(0.5, 0.2),
    Vector::new(0.5, -0.2),
    Vector::new(-0.5, 0.2),
    Vector::new(-0.5, -0.2),
];

/// A rigid body's velocity, as the sweeps change it.
#[derive(Clone, Copy)]
struct Motion {
    linear: Vector,
    angular: f64,
    inverse_mass: Vector,
    inverse_inertia: f64,
}

impl Motion {
    fn of(body: &RigidBody) -> Self {
        let properties = body.mass_properties();
        Self {
            linear: body.linvel(),
            angular: body.angvel(),
            inverse_mass: properties.effective_inv_mass,
            inverse_inertia: properties.effective_world_inv_inertia,
        }
    }

    /// The velocity at `arm` from the centre of mass.
    fn at(&self, arm: Vector) -> [f64; 2] {
        (self.linear + arm.perp() * self.angular).to_array()
    }

    fn push(&mut self, arm: Vector, impulse: Vector) {
        self.linear += impulse * self.inverse_mass;
        self.angular += arm.perp_dot(impulse) * self.inverse_inertia;
    }

    /// The change in the velocity at `arm` per unit of impulse there, column by column.
    fn inverse_mass_at(&self, arm: Vector) -> [[f64; 2]; 2] {
        [Vector::X, Vector::Y].map(|impulse| {
            let mut still = Self { linear: Vector::ZERO, angular: 0.0, ..*self };
            still.push(arm, impulse);
            still.at(arm)
        })
    }
}

/// Adds friction to the sled's forces for the coming step. Call it after adding all others.
fn add_friction(
    sled: &mut RigidBody,
    grips: &mut [FrictionConstraint<f64, [f64; 2]>; 4],
    gravity: Vector,
    weight: f64,
    dt: f64,
) -> Outcome {
    let frame = [Vector::X, Vector::Y].map(|axis| (*sled.rotation() * axis).to_array());
    let runners = StaticKinetic::new(SNOW.0, SNOW.1)?.rotated(frame)?;
    let arms = CONTACTS.map(|offset| *sled.position() * offset - sled.center_of_mass());

    // The velocity that rapier's step would end with if there were no friction.
    let before = Motion::of(sled);
    let mut motion = before;
    motion.linear +=
        (gravity * sled.gravity_scale() + sled.user_force() * motion.inverse_mass) * dt;
    motion.angular += sled.user_torque() * motion.inverse_inertia * dt;

    for (grip, arm) in grips.iter_mut().zip(arms) {
        let warm = grip.prepare(&runners, before.at(arm), &before.inverse_mass_at(arm), dt)?;
        motion.push(arm, warm.into());
    }
    for _ in 0..SWEEPS {
        for (grip, arm) in grips.iter_mut().zip(arms) {
            let change = grip.solve(&runners, motion.at(arm), weight / 4.0 * dt);
            motion.push(arm, change.into());
        }
    }
    for (grip, arm) in grips.iter().zip(arms) {
        sled.add_force_at_point(
            Vector::from(grip.impulse()) / dt,
            sled.center_of_mass() + arm,
            true,
        );
    }
    Ok(())
}

/// How far the sled moves along and across its runners in `seconds`. `launch` and `slope` are in
/// the sled's frame. `slope` points downhill, and its length is the tangent of the slope's angle.
fn ride(launch: Vector, slope: Vector, seconds: f64) -> Outcome<Vector> {
    let (heading, cosine) = (Vector::from_angle(0.5), slope.length().atan().cos());
    let mut world = PhysicsWorld::new();
    world.gravity = heading.rotate(slope) * cosine * GRAVITY;
    let body =
        RigidBodyBuilder::dynamic().rotation(0.5).linvel(heading.rotate(launch)).can_sleep(false);
    let (handle, _) = world.insert(body, ColliderBuilder::cuboid(0.6, 0.25).mass(MASS));

    let grip = FrictionConstraint::new(0.0)?.with_weakening_distance(5e-3)?;
    let (mut grips, dt) = ([grip; 4], world.integration_parameters.dt);
    for _ in 0..(seconds / dt).round() as usize {
        // rapier keeps a force until it is reset.
        let sled = &mut world.bodies[handle];
        sled.reset_forces(false);
        sled.reset_torques(false);
        add_friction(sled, &mut grips, world.gravity, MASS * GRAVITY * cosine, dt)?;
        world.step();
    }
    let moved = world.bodies[handle].translation();
    Ok(Vector::new(moved.dot(heading), moved.dot(heading.perp())))
}

fn main() -> Outcome {
    let glide = ride(Vector::new(3.0, 0.0), Vector::ZERO, 10.0)?.x;
    let skid = ride(Vector::new(0.0, 3.0), Vector::ZERO, 10.0)?.y;
    // On both slopes kinetic friction across the runners is too weak to hold the sled.
    let parked = |seconds: f64| ride(Vector::ZERO, Vector::new(0.0, 0.98 * SNOW.0[1]), seconds);
    let (settling, creep) = (parked(1.0)?.length(), parked(61.0)?.distance(parked(1.0)?));
    let slid = ride(Vector::ZERO, Vector::new(0.0, 1.02 * SNOW.0[1]), 2.0)?.y;

    let theory = SNOW.1.map(|kinetic| 9.0 / (2.0 * kinetic * GRAVITY));
    println!("launched along the runners:        {glide:.3} m (theory {:.3})", theory[0]);
    println!("launched across them:              {skid:.3} m (theory {:.3})", theory[1]);
    println!(
        "across a slope at 98 % of its grip: {settling:.1e} m at first, {creep:.1e} m in a minute"
    );
    println!("across a slope at 102 %:           {slid:.3} m in 2 s");
    // rapier moves a body by its velocity at the end of each of four substeps, so a slowing body
    // stops short by half a substep's travel at the launch speed.
    let lag = 3.0 / 60.0 / 4.0 / 2.0;
    assert!((glide - theory[0] + lag).abs() < 1e-3 && (skid - theory[1] + lag).abs() < 1e-3);
    assert!(settling < 1e-4 && creep < 1e-12 && slid > 1.0);
    Ok(())
}
