//! Dual numbers at the special values where a comparison, a root or a cache could lose them.

use friction_models::prelude::*;
use friction_models::{Error, Tabulated};
use num_dual::Dual64;

use crate::common::*;

fn d(value: f64) -> Dual64 {
    Dual64::from(value)
}

/// Compares the dual number's derivative at `at` with a central difference.
#[track_caller]
fn assert_slope(at: f64, tolerance: f64, result: &dyn Fn(Dual64) -> Result<Dual64, Error>) {
    let step = 1e-4 * if at == 0.0 { 1.0 } else { at };
    let [above, below] = [at + step, at - step].map(|at| result(d(at)).unwrap().re);
    let expected = (above - below) / (2.0 * step);
    assert!(expected.abs() > 1e-7, "the result does not depend on the parameter");
    assert_relative(result(Dual64::new(at, 1.0)).unwrap().eps, expected, tolerance);
}

fn block() -> Result<SpringBlock<Dual64>, Error> {
    SpringBlock::new(d(1.0), d(1000.0), d(0.01))?.with_normal_load(d(GRAVITY))
}

fn position(
    block: SpringBlock<Dual64>,
    law: &dyn DryLaw<Dual64>,
    time: f64,
) -> Result<Dual64, Error> {
    Ok(block.simulate(law, d(time))?.at(d(time))?.position)
}

#[test]
fn a_flying_start_and_a_release() -> Outcome {
    let (flying, released) =
        (block()?.with_initial_velocity(d(0.01))?, block()?.with_initial_position(d(0.02))?);
    assert_slope(0.3, 1e-6, &|mu| position(flying, &Coulomb::new(mu)?, 1.0));
    assert_slope(0.3, 1e-6, &|mu| position(released, &Coulomb::new(mu)?, 0.25));
    assert_slope(0.3, 1e-6, &|mu| {
        let run = flying.simulate(&StaticKinetic::new(d(0.5), mu)?, d(2.0))?;
        Ok(run.cycle().expect("a cycle").peak_velocity)
    });
    Ok(())
}

#[test]
fn a_later_piece_of_the_drive_at_the_same_speed() -> Outcome {
    let floor = StaticKinetic::new(d(0.5), d(0.3))?;
    assert_slope(0.01, 1e-6, &|speed| {
        let drive = Drive::piecewise([(d(0.0), d(0.01)), (d(2.2), speed)])?;
        Ok(block()?.simulate_with(&floor, &drive, d(5.0))?.cycle().expect("a cycle").jump)
    });
    Ok(())
}

#[test]
fn a_flat_table_or_curve() -> Outcome {
    let damped = block()?.with_damping(d(10.0))?;
    assert_slope(0.3, 1e-5, &|level| {
        position(
            damped,
            &Tabulated::new([d(0.0), d(1.0)], [d(0.3), level])?.with_breakaway(d(0.5))?,
            0.8,
        )
    });
    // In steady sliding the spring holds the level, which is 1/e of the way up to breakaway.
    let curve = Stribeck::new(Dual64::new(0.3, 1.0), d(0.3), d(0.01))?;
    assert_relative(
        position(damped, &curve, 6.0)?.eps,
        -GRAVITY / 1000.0 / std::f64::consts::E,
        1e-6,
    );
    Ok(())
}

#[test]
fn critical_damping() -> Outcome {
    let floor = StaticKinetic::new(d(0.5), d(0.3))?;
    let drive = Drive::piecewise([(d(0.0), d(0.1)), (d(0.2), d(-0.1))])?;
    assert_slope(20.0, 1e-6, &|damping| {
        let block = SpringBlock::new(d(1.0), d(100.0), d(0.0))?.with_damping(damping)?;
        Ok(block.simulate_with(&floor, &drive, d(0.6))?.at(d(0.6))?.position)
    });
    Ok(())
}

#[test]
fn a_start_in_equilibrium() -> Outcome {
    // The block slides steadily. Its velocity's derivative by the drive's speed is the step
    // response of a damped oscillator.
    let block = SpringBlock::new(d(1.0), d(1.0), Dual64::new(1.0, 1.0))?
        .with_initial_velocity(d(1.0))?
        .with_initial_position(d(-0.2))?;
    let run = block.simulate_smooth(&Viscous::new(d(0.2))?, d(30.0))?;
    let frequency = 0.99_f64.sqrt();
    for at in run.samples(10) {
        let (sine, cosine) = (frequency * at.time.re).sin_cos();
        let expected = 1.0 - (-0.1 * at.time.re).exp() * (cosine + 0.1 / frequency * sine);
        assert_within(at.velocity.eps, expected, 1e-5);
    }
    let rock = RateState::new(RateStateParameters {
        reference_friction: d(0.6),
        reference_velocity: d(1.0),
        direct_effect: d(0.01),
        evolution_effect: d(0.015),
        slip_distance: d(10.0),
    })?;
    assert_slope(1.0, 1e-4, &|speed| {
        let slider = Slider::new(d(1e-3), speed)?.with_tolerance(d(1e-11))?;
        Ok(slider.simulate(&rock, d(200.0))?.at(d(90.0))?.friction)
    });
    Ok(())
}

#[test]
fn an_axis_that_is_still_by_symmetry() {
    assert_slope(0.0, 1e-5, &|sideways| {
        let block = SpringBlock::new(d(1.0), d(1.0), [d(1.0), sideways])?;
        Ok(block.simulate_smooth(&Viscous::new([d(0.5); 2])?, d(3.0))?.at(d(3.0))?.position[1])
    });
}

#[test]
fn the_design_answers() -> Outcome {
    let (floor, curve) =
        (StaticKinetic::new(d(0.5), d(0.3))?, Stribeck::new(d(0.5), d(0.3), d(0.01))?);
    let critical = |law: &dyn DryLaw<Dual64>, damping: Dual64| {
        Ok(block()?.with_damping(damping)?.critical_velocity(law)?.expect("a speed"))
    };
    assert_slope(6.0, 1e-6, &|damping| critical(&floor, damping));
    assert_slope(6.0, 1e-3, &|damping| critical(&curve, damping));
    let stability = block()?.with_damping(Dual64::new(6.0, 1.0))?.stability(&floor)?;
    assert_eq!(stability.growth_rate.eps, -0.5);
    Ok(())
}
