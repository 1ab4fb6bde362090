//! A train's input torque, computed stage by stage from the load back to the input.

use core::borrow::Borrow;

use super::Gear;
use crate::numerics::scalar::{Real, product};

/// The input torque that keeps a train moving. Signs are relative to each shaft's direction of
/// motion: a positive input torque drives, a positive load resists, and a negative load drives.
///
/// As a function of the load, the torque is convex and piecewise linear. Near the load for which
/// it was found, it is `slope·load + drag`.
#[derive(Clone, Copy)]
pub(super) struct InputTorque<T> {
    pub(super) torque: T,
    pub(super) slope: T,
    pub(super) drag: T,
    /// The number of stages that are driven from their output. It identifies the linear piece.
    pub(super) back_driven_stages: usize,
}

impl<T: Real> InputTorque<T> {
    /// The input torque for the load `torque`. `angle` is the output's, and `None` leaves out the
    /// ripple.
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
