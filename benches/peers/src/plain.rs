//! The loops that a Rust user would write without this crate, with the default compiler flags.
//!
//! Reciprocals are hoisted and bounds checks can be, and the compiler is free to vectorise. There
//! are no guards for range, NaN or lift-off.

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

    match kind {
        Kind::Viscous => each::<T, N, false>(workload, |v, _, _| v.map(|v| -p.viscous * v)),
        Kind::Coulomb => each::<T, N, false>(workload, |v, load, _| dry(kinetic, v, load)),
        Kind::Stribeck => each::<T, N, false>(workload, |v, load, _| {
            let force = dry(levels(v), v, load);
            from_fn(|a| force[a] - p.viscous * v[a])
        }),
        Kind::Dahl => each::<T, N, true>(workload, |v, load, z| {
            bristles(kinetic, v, z);
            z.map(|z| -load * p.stiffness * z)
        }),
        Kind::LuGre => each::<T, N, true>(workload, |v, load, z| {
            let rate = bristles(levels(v), v, z);
            from_fn(|a| -load * (p.stiffness * z[a] + p.damping * rate[a]) - p.viscous * v[a])
        }),
    }
}

#[inline(always)]
fn each<T: Float, const N: usize, const HAS_STATE: bool>(
    workload: &mut Workload<T, N>,
    force: impl Fn([T; N], T, &mut [T; N]) -> [T; N],
) {
    let (loads, count) = (&workload.loads[..], workload.loads.len());
    let velocity = workload.velocity.each_ref().map(|axis| &axis[..count]);
    let state = workload.state.each_mut().map(|axis| &mut axis[..count]);
    let out = workload.out.each_mut().map(|axis| &mut axis[..count]);
    for i in 0..count {
        let mut z = from_fn(|a| if HAS_STATE { state[a][i] } else { T::zero() });
        let force = force(from_fn(|a| velocity[a][i]), loads[i], &mut z);
        for a in 0..N {
            out[a][i] = force[a];
            if HAS_STATE {
                state[a][i] = z[a];
            }
        }
    }
}
