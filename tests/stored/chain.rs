use friction_models::SlipEvent;
use friction_models::prelude::*;

use crate::common::*;
use crate::{assert_round_trips, assert_stored, assert_unloadable};

#[test]
fn chains_and_their_events_are_stored_exactly() -> Outcome {
    let plain = Chain::new(SpringBlock::new(1.0, 2.0, 0.01)?, 3, 4.0)?;
    assert_round_trips(&plain);
    assert_round_trips(&plain.start(StaticKinetic::new(1.0, 0.5)?)?.next_event(100.0)?.unwrap());
    let chain = plain.with_initial_positions([0.1, 0.0, -0.1])?.with_tolerance(1e-5)?;
    assert_stored("chain", chain.with_step_limit(5000));

    let event = r#"{"start": 50, "duration": 2.5, "epicenter": 1,
        "blocks": {"start": 0, "end": 3}, "moment": 1.5}"#;
    assert_stored("slip_event", serde_json::from_str::<SlipEvent<f64>>(event).unwrap());
    Ok(())
}

#[test]
fn loading_checks_the_positions() {
    let chain = r#"{"block": {"mass": 1, "stiffness": 1, "drive_velocity": 1},
        "block_count": 2, "coupling": 1, "initial_positions": [0]}"#;
    assert_unloadable::<Chain<f64>>(chain, "initial positions has length 1");
}
