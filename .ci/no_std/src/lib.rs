//! Calls every part of the crate that claims to need neither std nor an allocator.

#![no_std]

use friction_models::contact::{ContactPlane, FrictionConstraint};
use friction_models::friction::ElasticCoulomb;
use friction_models::law::PerAxis;
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use friction_models::{Error, Tabulated};

#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

fn everything(speed: f32, dt: f32) -> Result<f32, Error> {
    let curve = Stribeck::new(1.5, 1.0, 0.01)?;
    let skate = Coulomb::new([1.0, 0.2])?
        .plus(Viscous::new([0.1; 2])?)
        .rotated([[0.6, 0.8], [-0.8, 0.6]])?;
    let (lugre, dahl) = (LuGre::new(curve, 1e5)?, Dahl::new(1.0, 1e4)?.with_shape(1.5)?);
    let maxwell = MaxwellSlip::new(curve, [4e4, 1e4], [0.4, 0.6], 100.0)?;
    let rock = RateState::new(RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1.0,
        direct_effect: 0.01,
        evolution_effect: 0.015,
        slip_distance: 10.0,
    })?;
    let mut forces = [0.0; 4];
    curve.force_batch([&[speed; 4]], &[1.0; 4], [&mut forces])?;
    let plane = ContactPlane::new([0.0, speed, 1.0])?.tilted_to([0.0, 0.0, 1.0])?;
    let mobility = plane.inverse_mass(&[[speed; 3]; 3]);
    let (mut grip, slip) = (FrictionConstraint::new(1e-3)?, plane.to_plane([speed; 3]));
    grip.prepare(&skate, slip, &mobility, dt)?;
    let (previous_velocity, free_velocity) = (slip, [speed; 2]);
    let step =
        ContactStep { previous_velocity, free_velocity, inverse_mass: mobility, load: 1.0, dt };
    let results = [
        plane.to_world(grip.solve(&skate, slip, dt))[0],
        PerAxis::new([curve; 2])?.resolve(&step)?.impulse[0],
        PerAxis::new([lugre; 2])?.resolve_stateful(&mut [0.0; 2], &step)?.impulse[0],
        StaticKinetic::disc(0.5, 0.3, speed)?.sliding_force([speed; 3], 1.0)[2],
        Body::new(1.0, [speed; 2])?.step_smooth(&skate, [0.0; 2], dt)[0],
        forces[3],
        skate.force([speed; 2])[0],
        Tabulated::new([0.0, 1.0], [2.0, 1.0])?.force(speed),
        Body::new(1.0, [speed; 2])?.step(&skate, [0.0; 2], dt)[0],
        Body::new(1.0, speed)?.step_stateful(&lugre, &mut 0.0, 0.5, dt),
        dahl.step(&mut 0.0, speed, dt),
        ElastoPlastic::new(lugre, 7e-6)?.step(&mut 0.0, speed, dt),
        maxwell.step(&mut maxwell.rest_state(), speed, dt),
        ElasticCoulomb::new([0.5, speed], 1e4)?.step(&mut [0.0; 2], [speed; 2], dt)[0],
        Tyre::new(lugre, 0.2)?.rolling_at(speed).step(&mut 0.0, speed, dt),
        rock.step(&mut 0.0, speed, dt),
        Gear::new(2.0, 0.97)?.then(Gear::worm(40.0, 0.05, speed)?).efficiency(),
        Feedforward::new(curve).effort(speed),
    ];
    Ok(results.iter().sum())
}

/// Exported, so that all of the above is compiled and linked.
#[unsafe(no_mangle)]
pub extern "C" fn friction_models_check(speed: f32, dt: f32) -> f32 {
    everything(speed, dt).unwrap_or(f32::NAN)
}
