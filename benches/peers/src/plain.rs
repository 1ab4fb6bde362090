//! The loops that a Rust user would write without this crate, with the default compiler flags.
//!
//! Reciprocals are computed outside the loops, and the compiler is free to drop bounds checks and
//! to vectorise. There are no guards for range, NaN or lift-off.

use std::array::from_fn;

use crate::workload::{Float, Kind, Workload};

pub fn evaluate<T: Float, const N: usize>(kind: Kind, workload: &mut Workload<T, N>) {
    let p = workload.parameters;
    let (zero, one) = (T::zero(), T::one());
    let (ramp_gain, compliance) = (one / p.transition_velocity, one / p.stiffness);
    let fall_gain = -one / (p.stribeck_velocity * p.stribeck_velocity);
    let kinetic: [T; N] = from_fn(|a| p.kinetic[a]);

    let squares = |x: [T; N]| x[1..].iter().fold(x[0] * x[0], |sum, &x| sum + x * x);
    let levels = |v: [T; N]| -> [T; N] {
        let left = (squares(v) * fall_gain).exp();
        from_fn(|a| kinetic[a] + (p.breakaway[a] - kinetic[a]) * left)
    };
    let dry = |k: [T; N], v: [T; N], load: T| -> [T; N] {
        if N == 1 {
            return [-load * k[0] * (v[0] * ramp_gain).clamp(-one, one); N];
        }
        let slip = squares(from_fn(|a| k[a] * v[a])).sqrt();
        let ramp = (squares(v).sqrt() * ramp_gain).min(one);
        let scale = if slip > zero { -load * ramp / slip } else { zero };
        from_fn(|a| scale * k[a] * k[a] * v[a])
    };
    // Advances the deflections and returns their rates.
    let bristles = |k: [T; N], v: [T; N], z: &mut [T; N]| -> [T; N] {
        let slip =
            if N == 1 { k[0] * v[0].abs() } else { squares(from_fn(|a| k[a] * v[a])).sqrt() };
        let scale = if slip > zero { compliance / slip } else { zero };
        from_fn(|a| {
            let (rate, steady) = (slip * (p.stiffness / (k[a] * k[a])), k[a] * k[a] * v[a] * scale);
            let gap = (z[a] - steady) * (-rate * p.dt).exp();
            z[a] = steady + gap;
            -rate * gap
        })
    };
    let clamped = |x: [T; N], radius: T| -> [T; N] {
        if N == 1 {
            return [x[0].max(-radius).min(radius); N];
        }
        let share = (radius / squares(x).sqrt()).min(one);
        x.map(|x| x * share)
    };
    let step_rate = one / p.dt;
    let stick = |drops: bool, applied: [T; N], mass: T, load: T, v: &mut [T; N]| -> [T; N] {
        let demand: [T; N] = from_fn(|a| applied[a] + v[a] * (mass * step_rate));
        let along = (1..N).fold(v[0] * demand[0], |sum, a| sum + v[a] * demand[a]);
        let holds = drops & (along <= zero) & (squares(applied) <= (p.breakaway[0] * load).powi(2));
        let effort = clamped(demand, if holds { p.breakaway[0] } else { kinetic[0] } * load);
        *v = from_fn(|a| (demand[a] - effort[a]) * (p.dt / mass));
        effort.map(|effort| -effort)
    };

    match kind {
        Kind::Viscous => workload.each::<false>(|v, _, _| v.map(|v| -p.viscous * v)),
        Kind::Coulomb => workload.each::<false>(|v, load, _| dry(kinetic, v, load)),
        Kind::Stribeck => workload.each::<false>(|v, load, _| {
            let force = dry(levels(v), v, load);
            from_fn(|a| force[a] - p.viscous * v[a])
        }),
        Kind::Dahl => workload.each::<true>(|v, load, z| {
            bristles(kinetic, v, z);
            z.map(|z| -load * p.stiffness * z)
        }),
        Kind::LuGre => workload.each::<true>(|v, load, z| {
            let rate = bristles(levels(v), v, z);
            from_fn(|a| -load * (p.stiffness * z[a] + p.damping * rate[a]) - p.viscous * v[a])
        }),
        Kind::Elastic => workload.each::<true>(|v, load, spring| {
            let trial = from_fn(|a| spring[a] - p.stiffness * p.dt * v[a]);
            *spring = clamped(trial, kinetic[0] * load);
            *spring
        }),
        Kind::Sticking => workload.each_mass(|f, mass, load, v| stick(false, f, mass, load, v)),
        Kind::Breakaway => workload.each_mass(|f, mass, load, v| stick(true, f, mass, load, v)),
    }
}
