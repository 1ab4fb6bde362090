//! Every pointer and combinator passes on each method that describes a law.

use std::collections::BTreeMap;
use std::sync::Arc;

use friction_models::law::PerAxis;
use friction_models::prelude::*;
use friction_models::{Coords, Error, Square};
use nalgebra::{DMatrix, DVector, dvector};

use super::layers::methods_marked;
use crate::common::*;

const LOAD: f64 = 3.0;

/// A law of one axis with only the required methods.
struct Required;

/// A law of one axis that overrides each describing method with an answer that no default gives.
#[derive(Clone, Copy)]
struct Marked;

fn one<V: Coords<f64>>(value: f64) -> V {
    V::from_axes(1, |_| value)
}

impl<V: Coords<f64>> Model<f64, V> for Required {}
impl<V: Coords<f64>> Law<f64, V> for Required {
    fn add_force(&self, _: &[f64], _: f64, _: &mut [f64]) {}
}
impl<V: Coords<f64>> DryLaw<f64, V> for Required {
    fn limits(&self, _: &V, _: f64, _: f64) -> V {
        one(0.0)
    }
}
impl<V: Coords<f64>> StatefulLaw<f64, V> for Required {
    type State = f64;
    fn rest_state(&self) -> f64 {
        0.0
    }
    fn rates(&self, _: &[f64], _: &[f64], _: f64, _: &mut [f64], _: &mut [f64]) {}
}

impl<V: Coords<f64>> Model<f64, V> for Marked {
    fn axes(&self) -> Option<usize> {
        Some(1)
    }
    fn check_axes(&self, axes: usize) -> Result<(), Error> {
        if axes == 1 { Ok(()) } else { Err(Error::IndependentAxes) }
    }
    fn axes_are_joints(&self) -> bool {
        true
    }
}
impl<V: Coords<f64>> Law<f64, V> for Marked {
    fn add_force(&self, velocity: &[f64], load: f64, out: &mut [f64]) {
        out[0] -= 2.0 * velocity[0] * load;
    }
    fn is_monotone(&self) -> bool {
        true
    }
    fn dissipation_potential_under(&self, velocity: V, load: f64) -> Option<f64> {
        Some(velocity.components()[0].powi(2) * load)
    }
}
impl<V: Coords<f64>> DryLaw<f64, V> for Marked {
    fn limits(&self, heading: &V, speed: f64, load: f64) -> V {
        one(heading.components()[0] + speed * load)
    }
    fn breakaway_limits(&self, heading: &V, load: f64) -> V {
        one(heading.components()[0] + 7.0 * load)
    }
    fn limits_are_constant(&self) -> bool {
        true
    }
    fn axes_are_independent(&self) -> bool {
        true
    }
    fn frame(&self) -> Option<V::Matrix> {
        let mut mirror = V::Matrix::zeroed(1);
        mirror.entries_mut()[0] = -1.0;
        Some(mirror)
    }
    fn add_damping(&self, heading: &V, out: &mut [f64]) {
        out[0] += 4.0 + heading.components()[0];
    }
    fn proportions(&self, _: usize) -> Option<V> {
        Some(one(9.0))
    }
    fn ellipsoid_count(&self) -> usize {
        5
    }
}
impl<V: Coords<f64>> StatefulLaw<f64, V> for Marked {
    type State = f64;
    fn rest_state(&self) -> f64 {
        0.25
    }
    fn rates(&self, state: &[f64], v: &[f64], load: f64, rate: &mut [f64], force: &mut [f64]) {
        (rate[0], force[0]) = (state[0] + v[0], state[0] * load);
    }
    fn state_scale(&self) -> f64 {
        11.0
    }
    fn state_scale_under(&self, load: f64) -> f64 {
        12.0 * load
    }
    fn steady_state(&self, velocity: V) -> f64 {
        13.0 * velocity.components()[0]
    }
    fn steady_state_under(&self, velocity: V, load: f64) -> f64 {
        14.0 * velocity.components()[0] * load
    }
    fn sliding_start(&self) -> Option<V> {
        Some(one(15.0))
    }
    fn switch_modes(&self, state: &mut [f64], velocity: &[f64]) -> bool {
        state[0] += 16.0 * velocity[0];
        true
    }
    fn switch_modes_under(&self, state: &mut [f64], velocity: &[f64], load: f64) -> bool {
        state[0] += 17.0 * velocity[0] * load;
        true
    }
    fn switch_trigger(&self, state: &[f64], velocity: &[f64], load: f64) -> Option<f64> {
        Some(state[0] + 18.0 * velocity[0] * load)
    }
}

/// Each describing method's answer to one question, as text.
type Answers = BTreeMap<&'static str, String>;

macro_rules! answers {
    ($($method:ident: $answer:expr,)*) => {
        Answers::from([$((stringify!($method), format!("{:?}", $answer))),*])
    };
}

/// What a call returns, with the number that it has changed.
fn changed<R>(call: impl FnOnce(&mut [f64]) -> R) -> (R, f64) {
    let mut out = [0.5];
    (call(&mut out), out[0])
}

fn model<V: Coords<f64>>(law: &impl Model<f64, V>) -> Answers {
    answers! { axes: law.axes(), check_axes: law.check_axes(2), axes_are_joints: law.axes_are_joints(), }
}

fn smooth<V: Coords<f64>>(law: &impl Law<f64, V>) -> Answers {
    answers! {
        add_force: changed(|out| law.add_force(&[2.0], LOAD, out)),
        is_monotone: law.is_monotone(),
        dissipation_potential_under: law.dissipation_potential_under(one(2.0), LOAD),
    }
}

fn dry<V: Coords<f64>>(law: &impl DryLaw<f64, V>) -> Answers {
    answers! {
        limits: law.limits(&one(-1.0), 2.0, LOAD),
        breakaway_limits: law.breakaway_limits(&one(-1.0), LOAD),
        limits_are_constant: law.limits_are_constant(),
        axes_are_independent: law.axes_are_independent(),
        frame: law.frame(),
        add_damping: changed(|out| law.add_damping(&one(-1.0), out)),
        proportions: law.proportions(1),
        ellipsoid_count: law.ellipsoid_count(),
    }
}

fn stateful<V: Coords<f64>>(law: &impl StatefulLaw<f64, V>) -> Answers {
    answers! {
        rest_state: law.rest_state(),
        rates: changed(|rate| changed(|force| law.rates(&[0.5], &[2.0], LOAD, rate, force))),
        state_scale: law.state_scale(),
        state_scale_under: law.state_scale_under(LOAD),
        steady_state: law.steady_state(one(2.0)),
        steady_state_under: law.steady_state_under(one(2.0), LOAD),
        sliding_start: law.sliding_start(),
        switch_modes: changed(|state| law.switch_modes(state, &[2.0])),
        switch_modes_under: changed(|state| law.switch_modes_under(state, &[2.0], LOAD)),
        switch_trigger: law.switch_trigger(&[0.5], &[2.0], LOAD),
    }
}

/// All four traits' answers, on dynamic vectors so that the law has a say in its axes.
fn all<L>(law: &L) -> Answers
where
    L: Law<f64, DVector<f64>> + DryLaw<f64, DVector<f64>> + StatefulLaw<f64, DVector<f64>>,
{
    [model(law), smooth(law), dry(law), stateful(law)].into_iter().flatten().collect()
}

/// The methods whose answers differ, in alphabetical order.
fn differing(found: &Answers, expected: &Answers) -> Vec<&'static str> {
    found.keys().copied().filter(|method| found[method] != expected[method]).collect()
}

#[test]
fn every_describing_method_is_asked_and_would_show_its_default() {
    assert_eq!(
        differing(&all(&Marked), &all(&Required)),
        Vec::from_iter(methods_marked("Describes"))
    );
}

#[test]
fn pointers_and_combinators_that_change_nothing_change_no_answer() -> Outcome {
    let (expected, nothing) = (all(&Marked), Viscous::new(dvector![0.0])?);
    for found in [
        all(&&Marked),
        all(&Box::new(Marked)),
        all(&Arc::new(Marked)),
        all(&Marked.plus(nothing.clone())),
    ] {
        assert_eq!(found, expected);
    }
    let second = nothing.plus(Marked);
    assert_eq!(differing(&smooth(&second), &expected), [""; 0]);
    assert_eq!(differing(&dry(&second), &expected), [""; 0]);

    // A frame fixes the axes, which `rotated` has checked against the law.
    assert_eq!(
        differing(&all(&Marked.rotated(DMatrix::identity(1, 1))?), &expected),
        ["check_axes"]
    );

    // The methods that take no load answer for the pinned load instead of a load of 1.
    let pinned = all(&Model::<f64, DVector<f64>>::at_load(Marked, LOAD)?);
    assert_eq!(differing(&pinned, &expected), ["state_scale", "steady_state", "switch_modes"]);
    for plain in differing(&pinned, &expected) {
        assert_eq!(pinned[plain], expected[format!("{plain}_under").as_str()]);
    }
    Ok(())
}

/// On a single axis, proportions mean nothing and a mirrored frame changes no limit. So
/// `Asymmetric` and `PerAxis` do not forward those two, and decide for themselves whether axes are
/// independent.
#[test]
fn combinators_of_single_axes_pass_on_all_that_one_axis_has() -> Outcome {
    let (two_way, joint) = (Asymmetric::new(Marked, Marked), PerAxis::new([Marked])?);
    assert_eq!(smooth::<f64>(&two_way), smooth::<f64>(&Marked));
    assert_eq!(smooth::<f64>(&joint), smooth::<f64>(&Marked));
    let expected = dry::<f64>(&Marked);
    assert_eq!(
        differing(&dry::<f64>(&two_way), &expected),
        ["axes_are_independent", "frame", "proportions"]
    );
    // Limits on one axis add up to one limit, so the joints have a single box.
    assert_eq!(
        differing(&dry::<f64>(&joint), &expected),
        ["ellipsoid_count", "frame", "proportions"]
    );
    assert_eq!(stateful::<f64>(&joint), stateful::<f64>(&Marked));
    Ok(())
}
