//! Runs each kind of single call through reversals, and prints a digest of every bit.

use std::hash::{DefaultHasher, Hasher};

use friction_models::contact::{ContactPlane, FrictionConstraint};
use friction_models::friction::ElasticCoulomb;
use friction_models::law::PerAxis;
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use friction_models::{Real, Result};
use nalgebra::{convert, convert_unchecked};

/// Feeds `scene` two waves and prints the digest of its answers.
fn digest<T: Real>(name: &str, mut scene: impl FnMut([T; 2]) -> Result<T>) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    for step in 0..2000 {
        let wave = |rate: f64| convert::<f64, T>(rate * f64::from(step)).sin().powi(3);
        let answer: f64 = convert_unchecked(scene([wave(0.011), wave(0.037)])?);
        assert!(answer.is_finite(), "{name}");
        hasher.write_u64(answer.to_bits());
    }
    println!("{:016x} {name} in {}", hasher.finish(), std::any::type_name::<T>());
    Ok(())
}

fn scenes<T: Real>() -> Result<()> {
    let n = convert::<f64, T>;
    let (dt, load, rest) = (n(1.0 / 60.0), n(0.7), [T::zero(); 2]);
    let curve = Stribeck::new([n(0.9), n(0.5)], [n(0.6), n(0.3)], n(0.3))?.with_shape(n(1.5))?;
    let oiled = curve.with_transition(Transition::Tanh).plus(Viscous::new([n(0.4); 2])?);
    let (line, lugre) = (Stribeck::new(n(1.5), n(1.0), n(0.3))?, LuGre::new(curve, n(100.0))?);
    let tyre = Tyre::new(lugre, n(0.2))?.rolling_at(n(2.0));
    let (grain, joints) =
        (ElasticCoulomb::new([n(0.5), n(0.2)], n(30.0))?, PerAxis::new([line; 2])?);
    let dahl = Dahl::new(n(1.0), n(50.0))?.with_shape(n(1.5))?;
    let inverse_mass = [[n(30.0), n(10.0)], [n(10.0), n(20.0)]];

    digest("force", |v| Ok(oiled.force_under(v, load)[0]))?;
    let [mut bristles, mut tread, mut spring, mut held] = [rest; 4];
    digest("LuGre", |v| Ok(lugre.step_under(&mut bristles, v, load, dt)[0]))?;
    digest("Tyre", |v| Ok(tyre.step_under(&mut tread, v, load, dt)[0]))?;
    digest("ElasticCoulomb", |v| Ok(grain.step_under(&mut spring, v, load, dt)[0]))?;
    let mut deflection = T::zero();
    digest("Dahl", |[v, _]| Ok(dahl.step(&mut deflection, v, dt)))?;

    let mut body = Body::new(n(0.5), rest)?;
    digest("Body::step", |force| Ok(body.step(&oiled, force, dt)[0] + body.position()[1]))?;
    digest("Body::step_smooth", |force| Ok(body.step_smooth(&oiled, force, dt)[0]))?;
    digest("Body::step_stateful", |force| Ok(body.step_stateful(&lugre, &mut held, force, dt)[0]))?;
    digest("PerAxis::resolve", |v| {
        let step = ContactStep { previous_velocity: v, free_velocity: v, inverse_mass, load, dt };
        Ok(joints.resolve(&step)?.impulse[0])
    })?;
    let (mut grip, mut plane) =
        (FrictionConstraint::new(n(1e-3))?, ContactPlane::new([n(1.0); 3])?);
    digest("FrictionConstraint", |v: [T; 2]| {
        plane = plane.tilted_to([v[0], v[1], T::one()])?;
        grip.prepare(&curve, v, &inverse_mass, dt)?;
        Ok(plane.to_world(grip.solve(&curve, v, load * dt))[0])
    })?;

    let block = SpringBlock::new(n(1.0), n(10.0), n(0.05))?.with_damping(n(0.5))?;
    let runs = [
        block.simulate(&line, n(10.0))?,
        block.simulate(&StaticKinetic::new(n(1.5), n(1.0))?, n(10.0))?,
    ];
    digest("SpringBlock", |wave: [T; 2]| {
        let at = |index: usize| runs[index].at(wave[index].abs() * n(9.0)).map(|at| at.position);
        Ok(at(0)? + at(1)?)
    })
}

fn main() -> Result<()> {
    scenes::<f32>()?;
    scenes::<f64>()
}
