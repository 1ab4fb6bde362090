//! Other tools' curves against their published formulas.

use std::f64::consts::{E, SQRT_2};

use friction_models::prelude::*;
use friction_models::{BrownMcPhee, Drake, Simscape, Tabulated};

use crate::common::*;

fn assert_curve(law: impl Law<f64> + Law<f64, [f64; 2]>, level: impl Fn(f64) -> f64) {
    for speed in (0..200).map(|index| f64::from(index) * 0.0031) {
        assert_within(law.force_under(-speed, 2.0), 2.0 * level(speed), 1e-14);
        assert_all_within(
            &law.force([0.6 * speed, -0.8 * speed]),
            &[-0.6 * level(speed), 0.8 * level(speed)],
            1e-14,
        );
    }
}

#[test]
fn simscape() -> Outcome {
    let (stribeck, coulomb) = (SQRT_2 * 0.1, 0.01);
    assert_curve(Simscape::new(2.5, 2.0, 0.1)?, |v| {
        (2.0 * E).sqrt() * 0.5 * (-(v / stribeck).powi(2)).exp() * v / stribeck
            + 2.0 * (v / coulomb).tanh()
    });
    Ok(())
}

#[test]
fn drake() -> Outcome {
    let step = |x: f64| 10.0 * x.powi(3) - 15.0 * x.powi(4) + 6.0 * x.powi(5);
    assert_curve(Drake::new(0.8, 0.5, 0.1)?, |v| match v / 0.1 {
        x if x < 1.0 => 0.8 * step(x),
        x if x < 3.0 => 0.8 - 0.3 * step((x - 1.0) / 2.0),
        _ => 0.5,
    });
    Ok(())
}

#[test]
fn brown_and_mcphee() -> Outcome {
    assert_curve(BrownMcPhee::new(0.8, 0.5, 0.1)?, |v| {
        let r = v / 0.1;
        0.5 * (4.0 * r).tanh() + 0.3 * r / (r * r / 4.0 + 0.75).powi(2)
    });
    Ok(())
}

#[test]
fn a_table_interpolates_and_extrapolates_down_to_zero() -> Outcome {
    let table =
        Tabulated::new(vec![0.1, 0.2, 0.3], vec![1.0, 1.5, 0.5])?.with_transition_velocity(0.01)?;
    assert_curve(table.clone(), |v| {
        (v / 0.01).min(1.0) * if v < 0.2 { 0.5 + 5.0 * v } else { (3.5 - 10.0 * v).max(0.0) }
    });
    assert_all_within(&table.breakaway_limits(&[1.0, 0.0], 4.0), &[2.0; 2], 1e-15);
    assert_within(table.sliding_force(0.25, 4.0), -4.0, 1e-14);
    assert!(!DryLaw::<f64>::limits_are_constant(&table));
    let flat = Tabulated::new([5.0], [2.0])?;
    assert_eq!(
        (flat.force(1.0), flat.force(-9.0), DryLaw::<f64>::limits_are_constant(&flat)),
        (-2.0, 2.0, true)
    );
    Ok(())
}
