//! The walk through a train, from the load back to the input.

use core::borrow::Borrow;

use super::Gear;
use crate::numerics::scalar::{Real, product};

/// What a moving train asks of its input. Each torque counts along its own shaft's motion, so
/// a positive load resists and a negative one drives.
///
/// As a function of the load, the torque is convex and piecewise linear. Near the load for which
/// it was found, it is `slope·load + drag`.
#[derive(Clone, Copy)]
pub(super) struct InputTorque<T> {
    pub(super) torque: T,
    pub(super) slope: T,
    pub(super) drag: T,
    /// How many stages are driven from their output, which tells the linear pieces apart.
    pub(super) back_driven_stages: usize,
}

impl<T: Real> InputTorque<T> {
    /// The input's torque for a `torque` on the output, at an angle of the output, or without ripple
    /// if there is none.
    pub(super) fn new(
        stages: impl DoubleEndedIterator<Item = impl Borrow<Gear<T>>>,
        torque: T,
        mut angle: Option<T>,
    ) -> Self {
        let mut input = Self { torque, slope: T::one(), drag: T::zero(), back_driven_stages: 0 };
        for stage in stages.rev() {
            let stage: &Gear<T> = stage.borrow();
            angle = angle.map(|output_angle| output_angle * stage.ratio());
            let back_driven = input.torque < T::zero();
            let factor = stage.torque_factor(back_driven, angle);
            let through = |torque: T| product(torque / stage.ratio().abs(), factor);
            input = Self {
                torque: through(input.torque) + stage.drag(),
                slope: through(input.slope),
                drag: through(input.drag) + stage.drag(),
                back_driven_stages: input.back_driven_stages + usize::from(back_driven),
            };
        }
        input
    }
}
