//! Coupled joints on rising curves. Each step is checked against the equations that define it.

use std::array::from_fn;

use friction_models::Real;
use friction_models::contact::FrictionConstraint;
use friction_models::law::{Asymmetric, PerAxis};
use friction_models::prelude::*;
use friction_models::stribeck::Tabulated;
use nalgebra::{SMatrix, SVector, convert};
use num_dual::Dual64;

use super::scenes::*;
use crate::common::*;

const JOINTS: usize = 7;
const DT: f64 = 1.0 / 240.0;

/// A level that jumps up at one speed.
struct Jump<T>(T);

impl<T: Real> Model<T> for Jump<T> {}
impl<T: Real> DryLaw<T> for Jump<T> {
    fn limits(&self, _: &T, speed: T, _: T) -> T {
        convert(if speed > self.0 { 2.0 } else { 1.0 })
    }
}

fn table<T: Real>(draw: &mut Draw, may_fall: bool) -> Tabulated<T, [T; 5]> {
    let (speeds, mut levels, slope) =
        ([0.0, 0.01, 0.05, 0.3, 2.0], [1.0; 5], draw.decades(-1.0, 2.5));
    if draw.one_in(4) {
        levels[0] = 0.0;
    }
    for row in 1..5 {
        let rise = slope * draw.decades(-1.0, 1.0) * (speeds[row] - speeds[row - 1]);
        let falls = may_fall && row < 4 && draw.one_in(3);
        levels[row] = if falls { 0.7 * levels[row - 1] } else { levels[row - 1] + rise };
    }
    Tabulated::new(cast(speeds), cast(levels)).unwrap()
}

fn joint<T: Real>(draw: &mut Draw) -> Box<dyn DryLaw<T>> {
    let knee = convert(draw.decades(-3.0, 0.0));
    match draw.between(0.0, 12.0) as u32 {
        0 | 1 => Box::new(Stribeck::rising(convert(0.3), convert(2.0), knee).unwrap()),
        2 | 3 => Box::new(Asymmetric::new(table(draw, false), table(draw, false))),
        4 => Box::new(table(draw, true)),
        5 => Box::new(Jump(knee)),
        6 => Box::new(Coulomb::new(T::one()).unwrap()),
        _ => Box::new(table(draw, false)),
    }
}

/// An arm with light rotors, or a closed chain whose matrix is singular.
fn inverse_mass(draw: &mut Draw) -> SMatrix<f64, JOINTS, JOINTS> {
    let links = SMatrix::<f64, JOINTS, JOINTS>::from_fn(|row, _| {
        draw.between(-1.0, 1.0) * 0.6_f64.powi(row as i32)
    });
    if draw.one_in(5) {
        return links.fixed_columns::<4>(0) * links.fixed_columns::<4>(0).transpose() * 30.0;
    }
    let mass = links * links.transpose() + SMatrix::identity() * draw.decades(-4.0, -1.0);
    let inverse = mass.try_inverse().unwrap();
    0.5 * (inverse + inverse.transpose())
}

/// The limits between which a joint's force must lie, if it goes from `before` to a speed that is
/// within `doubt` of `speed`. A curve counts at that speed where it has risen, else at the first.
fn allowed(law: &dyn DryLaw<f64>, way: f64, before: f64, speed: f64, doubt: f64) -> [f64; 2] {
    let start = (way * before).max(0.0);
    let limit = |speed: f64| {
        let (first, level) = (law.limits(&way, start, 1.0), law.limits(&way, speed, 1.0));
        if speed > start { first.max(level) } else { first.min(level) }
    };
    // A curve may have a peak or a trough among those speeds.
    let limits = (-32..=32).map(|step| limit((speed + doubt * f64::from(step) / 32.0).max(0.0)));
    let (low, high) = limits.fold((f64::MAX, 0.0), |(low, high), x| (x.min(low), x.max(high)));
    [if speed <= doubt { -high } else { low }, high]
}

#[test]
fn every_joint_has_the_level_of_its_final_speed() {
    fn sweep<T: Real>(count: u64, tolerance: f64) {
        for mut draw in scenes(count) {
            let (mut twin, seed) = (draw.clone(), draw.seed);
            let exact: [Box<dyn DryLaw<f64>>; JOINTS] = from_fn(|_| joint(&mut twin));
            let arm = PerAxis::new(from_fn::<_, JOINTS, _>(|_| joint::<T>(&mut draw))).unwrap();
            let (mobility, mut before) = (inverse_mass(&mut draw), SVector::<f64, JOINTS>::zeros());
            for _ in 0..8 {
                let torque = SVector::from(from_fn(|_| draw.between(-4.0, 4.0)));
                let free = before + mobility * torque * DT;
                let hit = arm.resolve(&ContactStep {
                    previous_velocity: cast(before.into()),
                    free_velocity: cast(free.into()),
                    inverse_mass: <[[f64; JOINTS]; JOINTS]>::from(mobility).map(cast),
                    load: T::one(),
                    dt: convert(DT),
                });
                let hit = hit.unwrap_or_else(|error| panic!("scene {seed}: {error}"));
                let [after, impulse] = [hit.velocity, hit.impulse].map(|v| SVector::from(plain(v)));
                let doubt = tolerance * (free.amax() + (mobility.abs() * impulse.abs()).amax());
                let imbalance = (free + mobility * impulse - after).amax();
                assert!(imbalance <= doubt, "scene {seed}: momentum is off by {imbalance:e}");
                for (i, law) in exact.iter().enumerate() {
                    let way =
                        if after[i] == 0.0 { -impulse[i].signum() } else { after[i].signum() };
                    let [low, high] = allowed(law, way, before[i], after[i].abs(), doubt);
                    let force = -way * impulse[i] / DT;
                    let is_within =
                        low * (1.0 - tolerance) <= force && force <= high * (1.0 + tolerance);
                    assert!(is_within, "scene {seed}, joint {i}: {force} is not in {low}..{high}");
                }
                before = after;
            }
        }
    }
    sweep::<f64>(200, 1e-10);
    sweep::<f32>(200, 2e-4);
}

#[test]
fn a_straight_table_has_the_step_and_the_derivative_of_viscous_drag() -> Outcome {
    let (slope, one) = (Dual64::from(300.0).derivative(), Dual64::from(1.0));
    let table = Tabulated::new([0.0.into(), one], [one, one + slope])?;
    let oiled = Coulomb::new(one)?.plus(Viscous::new(slope)?);
    for mut draw in scenes(50) {
        let step = ContactStep {
            previous_velocity: cast(draw.vector::<JOINTS>(0.01)),
            free_velocity: cast(draw.vector(3.0)),
            inverse_mass: <[[f64; JOINTS]; JOINTS]>::from(inverse_mass(&mut draw)).map(cast),
            load: one,
            dt: DT.into(),
        };
        let found = PerAxis::new([table; JOINTS])?.resolve(&step)?.velocity;
        let expected = PerAxis::new([oiled; JOINTS])?.resolve(&step)?.velocity;
        assert_all_within(&found.map(|v| v.re), &expected.map(|v| v.re), 1e-10);
        assert_all_within(&found.map(|v| v.eps), &expected.map(|v| v.eps), 1e-10);
    }
    Ok(())
}

/// Two brakes on one shaft, of which one has no friction at rest.
#[test]
fn a_curve_from_zero_settles_on_a_redundant_joint() -> Outcome {
    let arm = PerAxis::new([
        Tabulated::new([0.0, 0.015, 2.0], [0.0, 0.018, 0.018])?,
        Tabulated::new([0.0, 0.057, 2.0], [0.97, 9.07, 9.07])?,
        Tabulated::new([0.0, 0.0011, 2.0], [0.23, 2.23, 3.17])?,
    ])?;
    let hit = arm.resolve(&ContactStep {
        previous_velocity: [-0.0013, -0.0026, 0.0013],
        free_velocity: [-0.01235, -0.0247, -0.0005200000000000014],
        inverse_mass: [[2.0, 4.0, 1.0], [4.0, 8.0, 2.0], [1.0, 2.0, 5.0]],
        load: 1.0,
        dt: 0.013,
    })?;
    assert_all_within(&hit.velocity, &[0.0; 3], 1e-15);

    let brakes = PerAxis::new([
        Tabulated::new([0.0, 0.0093, 2.0], [0.0, 0.86, 0.86])?,
        Tabulated::new([0.0, 0.0011, 2.0], [1.0, 1.025, 1.036])?,
    ])?;
    let mut grip = FrictionConstraint::new(0.0)?;
    grip.prepare(&brakes, [-0.0175, -0.07], &[[0.25, 1.0], [1.0, 4.0]], 0.088)?;
    assert_all_within(&grip.solve(&brakes, [-0.0615, -0.246], 0.088), &[0.0, 0.0615], 1e-14);
    Ok(())
}
