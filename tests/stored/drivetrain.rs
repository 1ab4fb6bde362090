use friction_models::prelude::*;

use crate::common::*;
use crate::{assert_round_trips, assert_stored, assert_unloadable};

#[test]
fn gears_are_stored_exactly() -> Outcome {
    let gear = Gear::new(-40.0, 0.4)?
        .with_backward_efficiency(-0.5)?
        .with_drag(0.02)?
        .with_backlash(1e-3)?
        .with_ripple(0.1)?
        .with_teeth(2.0)?
        .with_ripple_phase(0.3)?;
    assert_stored("gear", gear);
    assert_stored(
        "gear_breakaway",
        gear.with_breakaway_efficiencies(0.3, -1.0)?.with_breakaway_drag(0.05)?,
    );
    assert_stored("train", Gear::spur(2.0)?.then(vec![gear, Gear::planetary(5.0)?]));
    assert_stored("backlash", Backlash::new(1e-3, 2000.0)?.with_damping(1.0)?);

    let mut hoist = Drivetrain::new(Gear::new(2.0, 0.5)?, 1.0, 8.0)?;
    hoist.step(0.0, 8.0, 0.5);
    assert_eq!(hoist.mode(), GearMode::BackDriven);
    assert_stored("drivetrain", hoist);
    Ok(())
}

#[test]
fn compensators_are_stored_exactly() -> Outcome {
    let plain = Feedforward::new(StaticKinetic::new([3.0, 2.0], [2.0, 1.0])?);
    let tuned = plain.with_gain(0.9)?.with_limit(5.0)?.with_dead_band(0.01)?;
    assert_round_trips(&plain);
    assert_stored("feedforward", tuned);
    let blade = Feedforward::new(Coulomb::new([1.0, 2.0])?);
    assert_stored("feedforward_axis_limits", blade.with_axis_limits([0.5, 3.0])?);
    assert_stored("breakaway_feedforward", BreakawayFeedforward::new(tuned, 0.1)?);
    Ok(())
}

#[test]
fn loading_takes_the_defaults_and_checks_the_rest() -> Outcome {
    let short = r#"{"ratio": 2, "efficiency": 0.97}"#;
    assert_eq!(serde_json::from_str::<Gear<f64>>(short).unwrap(), Gear::spur(2.0)?);
    assert_unloadable::<Gear<f64>>(r#"{"ratio": 2, "efficiency": 1.2}"#, "efficiency is 1.2");
    let one_way = r#"{"ratio": 2, "efficiency": 0.97, "breakaway_backward_efficiency": 0.5}"#;
    let sticky = Gear::spur(2.0)?.with_breakaway_efficiencies(0.97, 0.5)?;
    assert_eq!(serde_json::from_str::<Gear<f64>>(one_way).unwrap(), sticky);
    assert_unloadable::<Gear<f64>>(
        r#"{"ratio": 2, "efficiency": 0.9, "drag": 2, "breakaway_drag": 1}"#,
        "breakaway drag is 1.0",
    );
    assert_unloadable::<Backlash<f64>>(r#"{"width": -1, "stiffness": 1}"#, "backlash width is -1");
    assert_unloadable::<Drivetrain<Vec<Gear<f64>>, f64>>(
        r#"{"gear": [], "input_inertia": 1, "output_inertia": 1, "velocity": 3, "mode": "stuck"}"#,
        "velocity is 3.0, but must be zero when stuck",
    );
    Ok(())
}

#[test]
fn a_format_that_goes_by_position_keeps_its_released_layout()
-> Result<(), Box<dyn std::error::Error>> {
    let assist = Feedforward::new(Viscous::new(2.0_f64)?).with_limit(3.0)?;
    // The law, the gain, the limit and the dead band, and then whatever the user stores next.
    let released = postcard::to_allocvec(&(assist.law(), Some(1.0), Some(3.0), Some(0.0), 7_u8))?;
    assert_eq!(postcard::to_allocvec(&(&assist, 7_u8))?, released);
    assert_eq!(
        postcard::from_bytes::<(Feedforward<Viscous<f64>, f64>, u8)>(&released)?,
        (assist, 7)
    );
    assert!(postcard::to_allocvec(&assist.with_axis_limits(1.0)?).is_err());
    Ok(())
}
