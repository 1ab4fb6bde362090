//! The walk through a train, from the load back to the input.

use super::transmission::{Transmission, stages};
use crate::numerics::scalar::{Real, is_nan, product};

/// What a moving train asks of its input. Each torque counts along its own shaft's motion, so
/// a positive load resists and a negative one drives.
///
/// As a function of the load, the demand is convex and piecewise linear. Near the load for which
/// it was found, it is `slope·load + drag`.
#[derive(Clone, Copy)]
pub(super) struct Demand<T> {
    pub(super) torque: T,
    pub(super) slope: T,
    pub(super) drag: T,
    /// How many stages are driven from their output, which tells the linear pieces apart.
    pub(super) back_driven_stages: usize,
}

impl<T: Real> Demand<T> {
    /// The demand at an input angle, or without ripple if there is none.
    pub(super) fn new(gear: &(impl Transmission<T> + ?Sized), load: T, angle: Option<T>) -> Self {
        let torque = angle.filter(|&angle| is_nan(angle)).unwrap_or(load);
        let mut demand = Self { torque, slope: T::one(), drag: T::zero(), back_driven_stages: 0 };
        let mut angle = angle.map(|angle| angle / gear.ratio());
        for stage in stages(gear).rev() {
            angle = angle.map(|output_angle| output_angle * stage.ratio());
            let back_driven = demand.torque < T::zero();
            let factor = stage.torque_factor(back_driven, angle);
            let through = |torque: T| product(torque / stage.ratio().abs(), factor);
            demand = Self {
                torque: through(demand.torque) + stage.drag(),
                slope: through(demand.slope),
                drag: through(demand.drag) + stage.drag(),
                back_driven_stages: demand.back_driven_stages + usize::from(back_driven),
            };
        }
        demand
    }
}

/// The sign of the train's ratio, which the ratio itself loses if it underflows.
pub(super) fn sense<T: Real>(gear: &(impl Transmission<T> + ?Sized)) -> T {
    let reversals = stages(gear).filter(|stage| stage.ratio() < T::zero());
    if reversals.count() % 2 == 0 { T::one() } else { -T::one() }
}
