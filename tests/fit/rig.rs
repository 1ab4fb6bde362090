//! A simulated joint with a known truth, worked out from the equations themselves.

use std::f64::consts::TAU;

use friction_models::fit::FrictionModel::{self, Asymmetric, Dahl, LuGre, Stribeck};
use friction_models::fit::Parameter::{self, *};
use rand::prelude::*;

/// The longest Runge-Kutta step: about a third of the stiffest bristles' time constant.
const LONGEST_STEP: f64 = 1.5e-4;

pub struct Rig {
    pub model: FrictionModel,
    /// The amplitude, angular frequency and phase of two sines.
    waves: [[f64; 3]; 2],
    kinetic: f64,
    breakaway: f64,
    knee: f64,
    viscous: f64,
    stiffness: f64,
    damping: f64,
}

impl Rig {
    /// A joint that reverses about twice a second, at speeds up to about 0.1.
    pub fn random(model: FrictionModel, seed: u64) -> Self {
        let mut rng = StdRng::seed_from_u64(seed ^ 0xABCD);
        let mut between = |low: f64, high: f64| rng.random_range(low..high);
        let (slow, fast) = (between(4.0, 7.0), between(10.0, 16.0));
        let waves =
            [[0.07 / slow, slow, between(0.0, TAU)], [0.03 / fast, fast, between(0.0, TAU)]];
        let (kinetic, stiffness) = (between(0.8, 1.5), 10_f64.powf(between(3.0, 4.3)));
        let has_peak = matches!(model, Stribeck | LuGre);
        Self {
            model,
            waves,
            kinetic,
            breakaway: kinetic * if has_peak { between(1.3, 1.8) } else { 1.0 },
            knee: between(0.015, 0.03),
            viscous: between(2.0, 6.0),
            stiffness,
            damping: if model == LuGre { stiffness * between(5e-4, 2e-3) } else { 0.0 },
        }
    }

    /// The position, or a derivative of it.
    pub fn motion(&self, t: f64, order: i32) -> f64 {
        let turn = f64::from(order) * TAU / 4.0;
        self.waves
            .iter()
            .map(|[size, rate, phase]| size * rate.powi(order) * (rate * t + phase + turn).sin())
            .sum()
    }

    /// The friction's effort at these rising times, from unloaded bristles at the first.
    pub fn friction(&self, time: &[f64]) -> Vec<f64> {
        self.friction_under(time, |_| 1.0)
    }

    /// The same, with everything but the viscous part multiplied by a factor that follows the time.
    pub fn friction_under(&self, time: &[f64], factor: impl Fn(f64) -> f64) -> Vec<f64> {
        let level = |v: f64| {
            self.kinetic + (self.breakaway - self.kinetic) * (-(v / self.knee).powi(2)).exp()
        };
        let rate = |v: f64, z: f64| v - self.stiffness * v.abs() * z / level(v);
        let (mut z, mut now) = (0.0, time[0]);
        crate::map(time, |end| {
            let v = self.motion(end, 1);
            let dry = if matches!(self.model, Dahl | LuGre) {
                let steps = ((end - now) / LONGEST_STEP).ceil().max(1.0);
                let h = (end - now) / steps;
                for _ in 0..steps as usize {
                    let [start, middle, stop] =
                        [0.0, 0.5, 1.0].map(|s| self.motion(now + s * h, 1));
                    let k1 = rate(start, z);
                    let k2 = rate(middle, z + h / 2.0 * k1);
                    let k3 = rate(middle, z + h / 2.0 * k2);
                    z += h / 6.0 * (k1 + 2.0 * (k2 + k3) + rate(stop, z + h * k3));
                    now += h;
                }
                self.stiffness * z + self.damping * rate(v, z)
            } else {
                v.signum() * level(v)
            };
            let side = if self.model == Asymmetric && v < 0.0 { 1.25 } else { 1.0 };
            side * (factor(end) * dry + self.viscous * v)
        })
    }

    pub fn truth(&self) -> Vec<(Parameter, f64)> {
        let Self { kinetic, viscous, .. } = *self;
        if self.model == Asymmetric {
            let negative = [(KineticNegative, 1.25 * kinetic), (ViscousNegative, 1.25 * viscous)];
            return [[(KineticPositive, kinetic), (ViscousPositive, viscous)], negative].concat();
        }
        let mut truth = vec![(Kinetic, kinetic), (Viscous, viscous)];
        if matches!(self.model, Stribeck | LuGre) {
            truth.extend([(Breakaway, self.breakaway), (StribeckVelocity, self.knee)]);
        }
        truth.extend(matches!(self.model, Dahl | LuGre).then_some((Stiffness, self.stiffness)));
        truth.extend((self.model == LuGre).then_some((BristleDamping, self.damping)));
        truth
    }
}
