//! The stored form of gears and compensators.

use super::vector::{List, list};
use super::with;
use crate::numerics::check::Rule;
use crate::{Backlash, Drivetrain, Gear, GearMode, Train, Transmission};
use crate::{BreakawayFeedforward, Coords, DryLaw, Feedforward, Model, Real};

stored! {
    impl[T: Real] Gear<T>, storing[T] |gear| {
        ratio: T = gear.ratio(),
        efficiency: T = gear.efficiency(),
        backward_efficiency: Option<T> = Some(gear.backward_efficiency()),
        drag: Option<T> = Some(gear.drag()),
        backlash: Option<T> = Some(gear.backlash()),
        ripple: Option<T> = Some(gear.ripple()),
        teeth: Option<T> = Some(gear.teeth()),
        ripple_phase: Option<T> = Some(gear.ripple_phase()),
        breakaway_efficiency: Option<T> = gear.breakaway_efficiencies.map(|both| both.0),
        breakaway_backward_efficiency: Option<T> = gear.breakaway_efficiencies.map(|both| both.1),
        breakaway_drag: Option<T> = gear.breakaway_drag,
    } => {
        let gear = Self::new(ratio, efficiency)?;
        let gear = with(gear, backward_efficiency, Self::with_backward_efficiency)?;
        let gear = with(gear, drag, Self::with_drag)?;
        let gear = with(gear, backlash, Self::with_backlash)?;
        let gear = with(gear, ripple, Self::with_ripple)?;
        let gear = with(gear, teeth, Self::with_teeth)?;
        let gear = with(gear, breakaway_efficiency, |gear, forward| {
            gear.with_breakaway_efficiencies(forward, gear.backward_efficiency())
        })?;
        let gear = with(gear, breakaway_backward_efficiency, |gear, backward| {
            gear.with_breakaway_efficiencies(gear.breakaway_efficiency(), backward)
        })?;
        let gear = with(gear, breakaway_drag, Self::with_breakaway_drag)?;
        with(gear, ripple_phase, Self::with_ripple_phase)
    }
}

stored! {
    impl[A, B] Train<A, B>, storing[A, B] |train| {
        first: A = train.first(),
        second: B = train.second(),
    } => Ok(Self::new(first, second))
}

stored! {
    impl[T: Real] Backlash<T>, storing[T] |shaft| {
        width: T = shaft.width(),
        stiffness: T = shaft.stiffness(),
        damping: Option<T> = Some(shaft.damping()),
    } => with(Self::new(width, stiffness)?, damping, Self::with_damping)
}

stored! {
    impl[G: Transmission<T>, T: Real] Drivetrain<G, T>, storing[G, T] |drive| {
        gear: G = drive.gear(),
        input_inertia: T = drive.input_inertia(),
        output_inertia: T = drive.output_inertia(),
        angle: Option<T> = Some(drive.angle()),
        velocity: Option<T> = Some(drive.velocity()),
        mode: Option<GearMode> = Some(drive.mode()),
        angle_remainder: Option<T> = Some(drive.angle_remainder).filter(|left| !left.is_zero()),
        velocity_remainder: Option<T> = Some(drive.velocity_remainder).filter(|left| !left.is_zero()),
    } => {
        let drive = Self::new(gear, input_inertia, output_inertia)?;
        let drive = with(drive, angle, Self::with_angle)?;
        let mut drive = with(drive, velocity, Self::with_velocity)?;
        let checked = |name, left: Option<T>| Rule::Finite.check(name, left.unwrap_or_else(T::zero));
        drive.angle_remainder = checked("angle remainder", angle_remainder)?;
        drive.velocity_remainder = checked("velocity remainder", velocity_remainder)?;
        with(drive, mode, Self::with_mode)
    }
}

stored! {
    impl[L: Model<T, V>, T: Real, V: Coords<T>] Feedforward<L, T, V>, storing[L, T] |assist| {
        law: L = assist.law(),
        gain: Option<T> = Some(assist.gain()),
        limit: Option<T> = assist.limit(),
        dead_band: Option<T> = Some(assist.dead_band()),
    } added {
        axis_limits: List<T, V> = assist.axis_limits().map(list::<T, V>),
    } => {
        let assist = with(Self::new(law), gain, Self::with_gain)?;
        let assist = with(assist, limit, Self::with_limit)?;
        let assist = with(assist, axis_limits.map(|limits| limits.0), Self::with_axis_limits)?;
        with(assist, dead_band, Self::with_dead_band)
    }
}

stored! {
    impl[L: DryLaw<T, V>, T: Real, V: Coords<T>] BreakawayFeedforward<L, T, V>, storing[L, T] |assist| {
        feedforward: Feedforward<L, T, V> = assist.feedforward(),
        fade_distance: T = assist.fade_distance(),
    } => Self::new(feedforward, fade_distance)
}
