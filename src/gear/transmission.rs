//! The torques of a single stage or of stages in series.

use core::ops::RangeInclusive;

use super::Gear;
use super::torque::InputTorque;
use crate::numerics::scalar::{Real, is_nan, product, sign};

/// Gear stages in series: a [`Gear`], a [`Train`], or an array, slice or `Vec` of gears.
///
/// Stages count from the input. A list of no stages is a plain shaft.
///
/// The *load* is the torque that the output shaft delivers, so a positive load resists positive
/// motion of the output. Velocities and angles are the input shaft's. NaN in gives NaN out.
///
/// ```
/// use friction_models::prelude::*;
///
/// let train = Gear::new(2.0_f64, 0.97)?.then(Gear::new(3.0, 0.97)?);
/// assert_eq!((train.ratio(), train.efficiency(), train.is_self_locking()), (6.0, 0.9409, false));
///
/// let from_a_file = vec![Gear::planetary(4.0_f64)?; 3];
/// assert_eq!(from_a_file.ratio(), 64.0);
/// # Ok::<(), friction_models::Error>(())
/// ```
pub trait Transmission<T: Real> {
    /// The number of stages.
    fn stage_count(&self) -> usize;

    /// One stage, counted from the input.
    ///
    /// # Panics
    /// The index is not below [`stage_count`](Self::stage_count).
    fn stage(&self, index: usize) -> &Gear<T>;

    /// This transmission with its output driving another.
    fn then<B: Transmission<T>>(self, next: B) -> Train<Self, B>
    where
        Self: Sized,
    {
        Train::new(self, next)
    }

    /// The input's speed per unit of the output's.
    fn ratio(&self) -> T {
        stages(self).fold(T::one(), |ratio, stage| ratio * stage.ratio())
    }

    /// The efficiency while the input drives, without drag or ripple.
    fn efficiency(&self) -> T {
        stages(self).fold(T::one(), |efficiency, stage| efficiency * stage.efficiency())
    }

    /// The efficiency while the output drives, without drag or ripple.
    ///
    /// It is the product of the stages' backward efficiencies only if none locks. The stages before
    /// a self-locking one must drive it, and so work at their forward efficiency.
    fn backward_efficiency(&self) -> T {
        stages(self).rev().fold(T::one(), |after, stage| {
            product(after, stage.torque_factor(after > T::zero(), None))
        })
    }

    /// Whether a load alone, however large, is unable to keep the input turning. Drag, ripple and
    /// breakaway values do not count.
    fn is_self_locking(&self) -> bool {
        stages(self).any(|stage| stage.backward_efficiency() <= T::zero())
    }

    /// The free angle at the output: each stage's, divided by the ratios after it.
    fn backlash(&self) -> T {
        stages(self)
            .fold(T::zero(), |before, stage| before / stage.ratio().abs() + stage.backlash())
    }

    /// The input torque that moves a load steadily, without ripple.
    ///
    /// Only the sign of the velocity matters. At rest the answer is the lossless `load / ratio`,
    /// which lies within the [`holding_range`](Self::holding_range).
    fn input_torque(&self, load: T, velocity: T) -> T {
        input_torque(self, load, velocity, None)
    }

    /// [`input_torque`](Self::input_torque) with each stage's ripple, at an input angle in radians.
    fn input_torque_at(&self, load: T, velocity: T, angle: T) -> T {
        input_torque(self, load, velocity, Some(angle))
    }

    /// The input torques for which a gear at rest stays at rest, without ripple. The stages'
    /// breakaway values count here, but only ever widen the range: a torque that cannot keep the
    /// train running does not start it.
    fn holding_range(&self, load: T) -> RangeInclusive<T> {
        let end = |way: T| starting_torque(self, load, way, None, self.input_torque(load, way));
        end(-T::one())..=end(T::one())
    }

    /// [`holding_range`](Self::holding_range) with each stage's ripple, at an input angle in
    /// radians.
    fn holding_range_at(&self, load: T, angle: T) -> RangeInclusive<T> {
        let end = |way: T| {
            starting_torque(self, load, way, Some(angle), self.input_torque_at(load, way, angle))
        };
        end(-T::one())..=end(T::one())
    }
}

fn stages<T: Real>(
    gear: &(impl Transmission<T> + ?Sized),
) -> impl DoubleEndedIterator<Item = &Gear<T>> {
    (0..gear.stage_count()).map(|index| gear.stage(index))
}

/// The sign of the train's ratio, which the ratio itself loses if it underflows.
pub(super) fn ratio_sign<T: Real>(gear: &(impl Transmission<T> + ?Sized)) -> T {
    let reversals = stages(gear).filter(|stage| stage.ratio() < T::zero());
    if reversals.count() % 2 == 0 { T::one() } else { -T::one() }
}

/// The input torque that keeps the train moving under `load`. `angle` is the input's, and `None`
/// leaves out the ripple.
pub(super) fn required_input<T: Real>(
    gear: &(impl Transmission<T> + ?Sized),
    load: T,
    angle: Option<T>,
) -> InputTorque<T> {
    // A gear without ripple never reads the angle, but NaN in must give NaN out.
    let load = angle.filter(|&angle| is_nan(angle)).unwrap_or(load);
    InputTorque::new(stages(gear), load, angle.map(|angle| angle / gear.ratio()))
}

fn input_torque<T: Real>(
    gear: &(impl Transmission<T> + ?Sized),
    load: T,
    velocity: T,
    angle: Option<T>,
) -> T {
    if velocity.is_zero() {
        return stages(gear).rev().fold(load, |torque, stage| torque / stage.ratio());
    }
    let direction = sign(velocity);
    direction * required_input(gear, direction * ratio_sign(gear) * load, angle).torque
}

/// The input torque that starts the train in `direction`, given the one that keeps it `running`.
fn starting_torque<T: Real>(
    gear: &(impl Transmission<T> + ?Sized),
    load: T,
    direction: T,
    angle: Option<T>,
    running: T,
) -> T {
    if !stages(gear).any(Gear::has_breakaway) {
        return running;
    }
    let (load, angle) =
        (direction * ratio_sign(gear) * load, angle.map(|angle| angle / gear.ratio()));
    let breakaway = InputTorque::new(stages(gear).map(Gear::at_breakaway), load, angle).torque;
    // The breakaway torque can be below the running one: stiction in a later stage holds part of
    // the load, so a self-locking stage needs less torque to lower it. Take the larger, since a
    // torque that cannot keep the train running does not start it.
    if breakaway > direction * running { direction * breakaway } else { running }
}

/// One transmission driving another, built by [`Transmission::then`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Train<A, B> {
    first: A,
    second: B,
}

impl<A, B> Train<A, B> {
    pub(crate) fn new(first: A, second: B) -> Self {
        Self { first, second }
    }

    /// The part on the input's side.
    pub fn first(&self) -> &A {
        &self.first
    }

    /// The part on the output's side.
    pub fn second(&self) -> &B {
        &self.second
    }
}

impl<T: Real, A: Transmission<T>, B: Transmission<T>> Transmission<T> for Train<A, B> {
    fn stage_count(&self) -> usize {
        self.first.stage_count() + self.second.stage_count()
    }

    fn stage(&self, index: usize) -> &Gear<T> {
        match index.checked_sub(self.first.stage_count()) {
            None => self.first.stage(index),
            Some(index) => self.second.stage(index),
        }
    }
}

/// Implements the trait for a type that can be seen as another transmission.
macro_rules! transmission_through {
    ([$($generics:tt)*] $type:ty, $view:expr) => {
        impl<T: Real, $($generics)*> Transmission<T> for $type {
            fn stage_count(&self) -> usize {
                $view(self).stage_count()
            }

            fn stage(&self, index: usize) -> &Gear<T> {
                $view(self).stage(index)
            }
        }
    };
}

impl<T: Real> Transmission<T> for [Gear<T>] {
    fn stage_count(&self) -> usize {
        self.len()
    }

    fn stage(&self, index: usize) -> &Gear<T> {
        &self[index]
    }
}

transmission_through!([] Gear<T>, core::slice::from_ref);
transmission_through!([const N: usize] [Gear<T>; N], Self::as_slice);
transmission_through!([G: Transmission<T> + ?Sized] &G, core::ops::Deref::deref);
#[cfg(feature = "alloc")]
transmission_through!([] alloc::vec::Vec<Gear<T>>, Self::as_slice);
#[cfg(feature = "alloc")]
transmission_through!([G: Transmission<T> + ?Sized] alloc::boxed::Box<G>, core::ops::Deref::deref);
