//! Rolling resistance, ropes, gears and compensation.

mod breakaway;
mod capstan;
mod compensation;
mod gears;
mod hostile;
mod joint_compensation;
mod rolling;
mod stepper;

use friction_models::prelude::*;
use proptest::prelude::*;

/// Any stage: reducing or not, reversing or not, locking or not, with drag and ripple.
fn any_stage() -> impl Strategy<Value = Gear<f64>> {
    let mesh = (prop_oneof![0.3..8.0, -8.0..-0.3], 0.2..=1.0, -1.0..=1.0);
    let extras = (prop_oneof![Just(0.0), 0.0..2.0], 0.0..=1.0, 1.0..40.0, -3.0..3.0);
    (mesh, extras).prop_map(|((ratio, forward, backward), (drag, ripple, teeth, phase))| {
        Gear::new(ratio, forward)
            .and_then(|gear| gear.with_backward_efficiency(backward)?.with_drag(drag))
            .and_then(|gear| gear.with_ripple(ripple)?.with_teeth(teeth)?.with_ripple_phase(phase))
            .unwrap()
    })
}

fn any_train() -> impl Strategy<Value = Vec<Gear<f64>>> {
    prop::collection::vec(any_stage(), 1..5)
}

fn either_way() -> impl Strategy<Value = f64> {
    prop_oneof![0.01..5.0, -5.0..-0.01]
}
