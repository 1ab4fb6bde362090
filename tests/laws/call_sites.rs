//! The calls that users write, as they write them: no turbofish, and only the prelude.

use friction_models::prelude::*;
use nalgebra::{dvector, matrix, vector};

use crate::common::{Outcome, assert_all_within, assert_within};

#[test]
fn forces() -> Outcome {
    let dry = Coulomb::new(1.0_f64)?.with_transition_velocity(2.0)?;
    assert_eq!(dry.force(1.0), -0.5);
    assert_eq!(dry.force_pair(1.0, 0.0), (-0.5, 0.5));
    let skate = Coulomb::new(vector![1.0, 0.2])?;
    assert_all_within(skate.force(vector![1.0, 1.0]).as_slice(), &[-0.98058, -0.03922], 5e-6);
    assert_within(skate.force_under(vector![1.0, 1.0], 700.0).x, -700.0 / 1.04_f64.sqrt(), 1e-12);

    let any = Coulomb::new(dvector![1.0, 0.2])?.with_transition_velocities(dvector![1e-6, 1e-4])?;
    let (v, mut out) = (dvector![0.0, 1.0], dvector![0.0, 0.0]);
    any.force_into(v.as_slice(), out.as_mut_slice());
    assert_all_within(out.as_slice(), &[0.0, -0.2], 1e-16);
    assert!(any.try_force(dvector![1.0]).is_err());

    let joint = Stribeck::new(1.5_f64, 1.0, 0.01)?.with_shape(1.0)?.plus(Viscous::new(0.4)?);
    let laws: Vec<Box<dyn Law<f64>>> = vec![Box::new(dry), Box::new(joint)];
    assert_eq!([laws[0].force(5.0), laws[1].force(5.0)], [-1.0, -3.0]);

    let (vx, vy, loads) = (vec![1.0, 0.0], vec![0.0, -1.0], vec![2.0, 10.0]);
    let (mut fx, mut fy) = (vec![0.0; 2], vec![0.0; 2]);
    skate.force_batch([&vx, &vy], &loads, [&mut fx, &mut fy])?;
    assert_all_within(&[fx, fy].concat(), &[-2.0, 0.0, 0.0, 2.0], 1e-14);

    let hit = skate.impulse(vector![0.3, 0.1], &matrix![1.0, 0.2; 0.2, 2.0], 0.01)?;
    assert!(!hit.stuck && hit.impulse.x < 0.0 && hit.velocity.x < 0.3);
    Ok(())
}

#[test]
fn sticking() -> Outcome {
    let floor = StaticKinetic::new(0.5_f64, 0.3)?;
    let block = SpringBlock::new(1.0, 1000.0, 0.01)?.with_normal_load(9.81)?.with_damping(6.0)?;
    let run = block.simulate(&floor, 10.0)?;
    let cycle = run.cycle().expect("a cycle");
    assert_all_within(
        &[cycle.period, cycle.jump, cycle.stick_time, cycle.slip_time],
        &[0.44158, 0.00442, 0.32944, 0.11214],
        5e-6,
    );
    assert_within(run.at(2.5)?.position, 5.0 * 0.0044157772185446, 1e-12);
    assert!(block.critical_velocity(&floor)?.is_some());

    let mut body = Body::new(1.0, 0.0)?.with_normal_load(9.81)?;
    let friction = body.step(&floor, 3.0, 1e-3);
    assert_eq!(
        (friction, body.position(), body.velocity(), body.is_stuck()),
        (-3.0, 0.0, 0.0, true)
    );
    Ok(())
}

#[test]
fn memory() -> Outcome {
    let lugre = LuGre::new(Stribeck::new(1.5_f64, 1.0, 1e-3)?, 1e5)?
        .with_bristle_damping(316.0)?
        .with_viscous(0.4)?;
    let mut bristles = lugre.rest_state();
    assert_within(lugre.step(&mut bristles, 0.1, 1e-3), -1.04 - 30.6 * (-10.0_f64).exp(), 1e-14);
    let position = SpringBlock::new(1.0, 2.0, 0.1)?
        .with_tolerance(1e-9)?
        .simulate_stateful(&lugre, 25.0)?
        .at(25.0)?
        .position;
    assert_within(position, 1.9088, 1e-3);
    Ok(())
}

#[test]
fn changing_loads() -> Outcome {
    use friction_models::{friction::ElasticCoulomb, lugre::Tyre};

    let rope = Coulomb::capstan(0.25_f64, 7.0)?;
    assert_within(rope.force(1.0), -0.875_f64.tanh(), 1e-15);
    let grain = ElasticCoulomb::new([0.5, 0.5], 2e3)?;
    assert_eq!(grain.step(&mut grain.rest_state(), [1.0, 0.0], 1.0), [-0.5, 0.0]);

    let bristles = LuGre::new(Stribeck::new([1.0, 1.0], [1.0, 1.0], 5.0)?, 200.0)?;
    let (spin, radius, slip_velocity, load, dt) = (50.0, 0.4, [0.5, 0.0], 1.0, 1.0);
    let tyre = Tyre::new(bristles, 0.2)?;
    let rolling = tyre.rolling_at(spin * radius);
    let force = rolling.step_under(&mut rolling.rest_state(), slip_velocity, load, dt);
    assert_within(force[0], -(-1_f64).exp(), 1e-15);
    Ok(())
}

#[test]
fn laws_are_plain_values() {
    fn assert_plain<L: Send + Sync + Copy + std::fmt::Debug + PartialEq + 'static>() -> usize {
        size_of::<L>()
    }
    let sizes = [
        assert_plain::<friction_models::Rotated<Coulomb<f64, [f64; 2]>, f64, [f64; 2]>>(),
        assert_plain::<friction_models::Sum<Stribeck<f64>, Viscous<f64>>>(),
        assert_plain::<Asymmetric<StaticKinetic<f64>>>(),
        assert_plain::<ElastoPlastic<f64>>(),
        assert_plain::<Dahl<f64>>(),
        assert_plain::<friction_models::friction::ElasticCoulomb<f64, [f64; 2]>>(),
        assert_plain::<friction_models::lugre::RollingTyre<f64, [f64; 2]>>(),
        assert_plain::<MaxwellSlip<f64, [f64; 4]>>(),
        assert_plain::<RateState<f64>>(),
    ];
    assert!(sizes.iter().all(|&size| size <= 256), "{sizes:?}");
}
