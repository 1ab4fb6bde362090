//! The stored form of bodies, simulations' settings and their results.

use super::vector::{Columns, List, list};
use super::with;
use crate::contact::{ContactPlane, FrictionConstraint, GrainState};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::VectorOps;
use crate::{Body, ContactStep, Coords, Real};

stored! {
    impl[T: Real, V: Coords<T>] Body<T, V>, storing[T] |body| {
        mass: T = body.mass(),
        normal_load: T = body.normal_load(),
        position: List<T, V> = list(&body.position()),
        velocity: List<T, V> = list(&body.velocity()),
        surface_velocity: List<T, V> = list(&body.surface_velocity()),
        slip_velocity: List<T, V> = list(&body.slip_velocity),
        stuck: bool = body.is_stuck(),
        position_remainder: Option<List<T, V>> = unless_zero(&body.position_remainder),
        velocity_remainder: Option<List<T, V>> = unless_zero(&body.velocity_remainder),
        held_axes: Option<u32> = Some(body.held_axes).filter(|&bits| bits != 0),
    } => {
        let zeros = velocity.0.zeros_like();
        let mut body = Self::new(mass, velocity.0)?
            .with_normal_load(normal_load)?
            .with_position(position.0)?
            .with_surface_velocity(surface_velocity.0)?;
        let checked = |name: &'static str, vector: Option<List<T, V>>| {
            let vector = vector.map_or_else(|| zeros.clone(), |list| list.0);
            body.check_vector(name, &vector).map(|()| vector)
        };
        (body.slip_velocity, body.position_remainder, body.velocity_remainder) = (
            checked("slip velocity", Some(slip_velocity))?,
            checked("position remainder", position_remainder)?,
            checked("velocity remainder", velocity_remainder)?,
        );
        (body.stuck, body.held_axes) = (stuck, held_axes.unwrap_or(0));
        Ok(body)
    }
}

fn unless_zero<T: Real, V: Coords<T>>(vector: &V) -> Option<List<T, V>> {
    (!vector.all_zero()).then(|| list(vector))
}

// The values that `prepare` computes for one step's sweeps are not stored, so store a constraint
// between steps.
stored! {
    impl[T: Real, V: Coords<T>] FrictionConstraint<T, V>, storing[T] |grip| {
        rest_speed: T = grip.rest_speed(),
        impulse: List<T, V> = list(&grip.impulse),
        dt: T = grip.dt,
        stuck: bool = grip.stuck,
        held_axes: Option<u32> = Some(grip.held_axes).filter(|&bits| bits != 0),
    } added {
        weakening_distance: T = Some(grip.weakening_distance()).filter(|it| !it.is_zero()),
        slid: List<T, V> = unless_zero(&grip.slid),
    } => {
        let mut grip = with(Self::new(rest_speed)?, weakening_distance, Self::with_weakening_distance)?;
        if !Rule::NonNegative.check("dt", dt)?.is_zero() {
            Rule::Finite.check_each("impulse", impulse.0.components())?;
            grip.slid = slid.map_or(impulse.0.zeros_like(), |list| list.0);
            check::length("slid", impulse.0.dim(), grip.slid.dim())?;
            Rule::Finite.check_each("slid", grip.slid.components())?;
            (grip.impulse, grip.dt) = (impulse.0, dt);
        }
        (grip.stuck, grip.held_axes) = (stuck, held_axes.unwrap_or(0));
        Ok(grip)
    }
}

stored! {
    impl[T: Real] ContactPlane<T>, storing[T] |plane| {
        normal: List<T, [T; 3]> = list(&plane.normal()),
        heading: List<T, [T; 3]> = list(&plane.heading()),
    } => Self::restored(normal.0, heading.0)
}

stored! {
    impl[T: Real] GrainState<T>, storing[T] |state| {
        spring: List<T, [T; 3]> = list(&state.spring()),
        normal: List<T, [T; 3]> = list(&state.normal()),
    } => Self::new(spring.0, normal.0)
}

stored! {
    impl[T: Real, V: Coords<T>] ContactStep<T, V>, storing[T] |step| {
        previous_velocity: List<T, V> = list(&step.previous_velocity),
        free_velocity: List<T, V> = list(&step.free_velocity),
        inverse_mass: Columns<T, V> = Columns::<T, V>(step.inverse_mass.clone()),
        load: T = step.load,
        dt: T = step.dt,
    } => {
        let (previous_velocity, free_velocity) = (previous_velocity.0, free_velocity.0);
        Ok(Self { previous_velocity, free_velocity, inverse_mass: inverse_mass.0, load, dt })
    }
}

#[cfg(feature = "alloc")]
mod simulations {
    use super::super::with;
    use super::{Coords, List, Real, list};
    use crate::{Cycle, Event, EventKind, Sample, Slider, SliderSample, SpringBlock};

    /// Implements the stored form of a result whose fields are all public. List its plain fields
    /// first, and then its vectors.
    macro_rules! stored_result {
        ($kind:ident { $($plain:ident: $stored:ty),*; $($vector:ident),* }) => {
            stored! {
                impl[T: Real, V: Coords<T>] $kind<T, V>, storing[T] |result| {
                    $($plain: $stored = result.$plain,)*
                    $($vector: List<T, V> = list(&result.$vector),)*
                } => Ok(Self { $($plain,)* $($vector: $vector.0,)* })
            }
        };
    }

    stored_result!(Event { kind: EventKind, time: T; position, spring_force });
    stored_result!(Sample {
        time: T, stuck: bool; position, velocity, drive_position, spring_force, friction_force
    });
    stored_result!(Cycle {
        start: T, period: T, frequency: T, stick_time: T, slip_time: T, stick_fraction: T;
        jump, breakaway_force, peak_velocity
    });
    stored_result!(SliderSample {
        time: T, friction: T, position: T, velocity: T, drive_position: T; state
    });

    stored! {
        impl[T: Real, V: Coords<T>] SpringBlock<T, V>, storing[T] |block| {
            mass: T = block.mass(),
            stiffness: T = block.stiffness(),
            drive_velocity: List<T, V> = list(block.drive_velocity()),
            damping: Option<T> = Some(block.damping()),
            normal_load: Option<T> = Some(block.normal_load()),
            initial_position: Option<List<T, V>> = block.initial_position().map(list::<T, V>),
            initial_velocity: Option<List<T, V>> = block.initial_velocity().map(list::<T, V>),
            tolerance: Option<T> = Some(block.tolerance()),
            event_limit: Option<usize> = Some(block.event_limit()),
            step_limit: Option<usize> = Some(block.step_limit()),
        } added {
            longest_step: T = block.longest_step(),
        } => {
            let block = Self::new(mass, stiffness, drive_velocity.0)?;
            let block = with(block, damping, Self::with_damping)?;
            let block = with(block, normal_load, Self::with_normal_load)?;
            let block = with(block, initial_position.map(|x| x.0), Self::with_initial_position)?;
            let block = with(block, initial_velocity.map(|v| v.0), Self::with_initial_velocity)?;
            let block = with(block, tolerance, Self::with_tolerance)?;
            let block = with(block, longest_step, Self::with_longest_step)?;
            let block = event_limit.into_iter().fold(block, Self::with_event_limit);
            Ok(step_limit.into_iter().fold(block, Self::with_step_limit))
        }
    }

    stored! {
        impl[T: Real] Slider<T>, storing[T] |slider| {
            stiffness: T = slider.stiffness(),
            drive_velocity: T = slider.drive_velocity(),
            initial_velocity: Option<T> = slider.initial_velocity(),
            tolerance: Option<T> = Some(slider.tolerance()),
            step_limit: Option<usize> = Some(slider.step_limit()),
        } => {
            let slider = Self::new(stiffness, drive_velocity)?;
            let slider = with(slider, initial_velocity, Self::with_initial_velocity)?;
            let slider = with(slider, tolerance, Self::with_tolerance)?;
            Ok(step_limit.into_iter().fold(slider, Self::with_step_limit))
        }
    }
}
