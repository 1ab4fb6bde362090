//! A law chosen at run time gives the bits of the law itself, in every call.

use friction_models::config::{AnyLaw, Value};
use friction_models::friction::ElasticCoulomb;
use friction_models::law::{Check, PerAxis};
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use friction_models::{BrownMcPhee, Coords, Drake, Error, Impulse, Simscape, Square, Tabulated};
use nalgebra::{DVector, dvector};

use super::rate_state::rock;
use crate::common::*;

type Plane = [f64; 2];
type Resolve<'a, V> = &'a mut dyn FnMut(&ContactStep<f64, V>) -> Result<Impulse<V>, Error>;
type Move<'a, V> = &'a mut dyn FnMut(&mut Body<f64, V>, V, f64) -> V;

/// Pushes a contact and a body to and fro through their limit, by `any` and by the law's own calls.
fn assert_same_bits<V: Coords<f64>>(
    any: AnyLaw<f64, V>,
    resolve: Resolve<V>,
    step_body: Move<V>,
) -> Outcome {
    // The law can be rebuilt from its name and parameters.
    let any = AnyLaw::<f64, V>::new(any.name(), any.parameters())
        .inspect(|copy| assert_eq!(*copy, any))?;
    let (axes, dt) = (V::AXES.unwrap(), 0.01);
    let mut inverse_mass = V::Matrix::zeroed(axes);
    inverse_mass.entries_mut().copy_from_slice(&[1.0, 0.3, 0.3, 2.0][..axes * axes]);
    let mut velocity = V::from_axes(axes, |_| 0.0);
    let (mut bodies, mut states) = (
        [(); 2].map(|()| Body::new(1.0, velocity.clone()).unwrap()),
        [(); 2].map(|()| any.rest_state()),
    );
    for index in 0..200 {
        let push =
            V::from_axes(axes, |axis| 0.7 + 1.4 * (0.05 * f64::from(index) + axis as f64).sin());
        let free_velocity =
            V::from_axes(axes, |axis| velocity.components()[axis] + dt * push.components()[axis]);
        let step = ContactStep {
            previous_velocity: velocity,
            free_velocity,
            inverse_mass: inverse_mass.clone(),
            load: 2.0,
            dt,
        };
        let hit = any.resolve(&mut states[0], &step)?;
        assert_eq!(hit, resolve(&step)?, "{any:?}");
        velocity = hit.velocity;
        let friction = any.step_body(&mut bodies[0], &mut states[1], push.clone(), dt)?;
        assert_eq!(
            (friction, &bodies[0].clone()),
            (step_body(&mut bodies[1], push, dt), &bodies[1]),
            "{any:?}"
        );
    }
    Ok(())
}

fn dry<V: Coords<f64>>(law: impl DryLaw<f64, V> + Clone + Into<AnyLaw<f64, V>>) -> Outcome {
    let any = law.clone().into();
    assert_eq!(Check::new().dry(any.dry()?), Ok(()));
    assert_same_bits(any, &mut |step| law.resolve(step), &mut |body, force, dt| {
        body.step(&law, force, dt)
    })
}

fn smooth<V: Coords<f64>>(law: impl Law<f64, V> + Clone + Into<AnyLaw<f64, V>>) -> Outcome {
    let any = law.clone().into();
    let any =
        if any.dry().is_ok() { any.with_parameter("smooth", Value::Flag(true))? } else { any };
    assert_eq!(Check::new().smooth(any.smooth()?), Ok(()));
    assert_same_bits(any, &mut |step| law.resolve_smooth(step), &mut |body, force, dt| {
        body.step_smooth(&law, force, dt)
    })
}

fn stateful<V: Coords<f64>>(
    law: impl StatefulLaw<f64, V> + Clone + Into<AnyLaw<f64, V>>,
) -> Outcome {
    let (any, mut first, mut second) = (law.clone().into(), law.rest_state(), law.rest_state());
    assert_eq!(Check::new().stateful(any.stateful()?), Ok(()));
    assert_same_bits(
        any,
        &mut |step| law.resolve_stateful(&mut first, step),
        &mut |body, force, dt| body.step_stateful(&law, &mut second, force, dt),
    )
}

fn blade() -> Result<Stribeck<f64, Plane>, Error> {
    Stribeck::new([0.8, 0.4], [0.6, 0.2], 0.01)?.with_shape(1.5)
}

#[test]
fn laws_without_memory_give_their_own_bits() -> Outcome {
    let (oil, table) =
        (Viscous::new([0.4, 0.1])?, Tabulated::new([0.0, 1.0], [0.5, 0.3])?.with_breakaway(0.6)?);
    let floor = Coulomb::new([0.5; 2])?
        .with_transition(Transition::Tanh)
        .with_transition_velocities([1e-3, 1e-4])?;
    dry(oil)?;
    dry(floor)?;
    dry(StaticKinetic::new([0.5; 2], [0.3; 2])?)?;
    dry(blade()?.plus(oil))?;
    dry::<Plane>(table)?;
    smooth(oil)?;
    smooth(floor)?;
    smooth(blade()?.plus(oil))?;
    smooth::<Plane>(table)?;
    smooth::<Plane>(Simscape::new(0.5, 0.3, 1e-3)?)?;
    smooth::<Plane>(Drake::new(0.5, 0.3, 1e-3)?)?;
    smooth::<Plane>(BrownMcPhee::new(0.5, 0.3, 1e-3)?)
}

#[test]
fn laws_with_memory_give_their_own_bits() -> Outcome {
    let plane =
        LuGre::new(blade()?, 1e4)?.with_bristle_damping(30.0)?.with_damping_velocity(0.1)?;
    let line = LuGre::new(Stribeck::new(0.8, 0.6, 0.01)?, 1e4)?.with_viscous(0.2)?;
    stateful(plane.with_viscous(0.4)?)?;
    stateful(plane.plus(Viscous::new([0.4, 0.1])?))?;
    stateful(Tyre::new(plane, 0.2)?.rolling_at(3.0))?;
    let tyre = Tyre::new(plane, 0.2)?.with_slip_stiffness([20.0, 12.5])?;
    stateful(tyre.with_elastic_share(0.5)?.rolling_at(3.0))?;
    stateful(LuGre::new(Stribeck::rising([0.1, 0.2], [0.3, 0.2], 0.1)?, 1e3)?)?;
    stateful(ElasticCoulomb::new([0.5, 0.2], 1e4)?.with_damping(30.0)?)?;
    stateful(Dahl::new(0.5, 1e4)?.with_shape(2.0)?)?;
    stateful(ElastoPlastic::new(line, 3e-5)?)?;
    stateful(MaxwellSlip::new(*line.curve(), [4e4, 1e4], [0.4, 0.6], 100.0)?)?;
    stateful(rock(Evolution::Slip).with_regularization())?;
    let parameters = RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1e-3,
        direct_effect: 0.01,
        evolution_effect: [0.01, 0.005],
        slip_distance: [1e-3, 1e-2],
    };
    stateful(RateState::new(parameters)?.with_regularization())
}

#[test]
fn joints_and_simulations_take_the_law_of_each_kind() -> Outcome {
    let (curve, block) = (Stribeck::new(1.5, 1.0, 1e-3)?, SpringBlock::new(1.0, 2.0, 0.1)?);
    let bristles =
        LuGre::new(curve, 1e5)?.with_bristle_damping(1e5_f64.sqrt())?.with_viscous(0.4)?;
    let run = block.simulate_stateful(AnyLaw::from(bristles).stateful()?, 25.0)?;
    assert_within(run.at(25.0)?.position, 1.9088392, 1e-7);

    // Joints of different laws, with states of different sizes.
    let elements = MaxwellSlip::new(Stribeck::new(1.0, 1.0, 1.0)?, [4e4, 1e4], [0.4, 0.6], 100.0)?;
    let laws = [AnyLaw::from(elements), AnyLaw::from(bristles)];
    let arm = PerAxis::new([laws[0].stateful()?, laws[1].stateful()?])?;
    let mut state = StatefulLaw::<f64, Plane>::rest_state(&arm);
    assert_all_within(&arm.step(&mut state, [2e-5, -0.1], 1.0), &[-0.6, 1.04], 1e-12);
    assert_refused(laws[0].stateful()?.with_state::<f64>(), "must have length 4");
    Ok(())
}

#[test]
fn an_edit_goes_through_the_constructors_and_keeps_the_state() -> Outcome {
    let law = AnyLaw::<f64, DVector<f64>>::new(
        "Dahl",
        [("kinetic", vec![0.5; 3].into()), ("stiffness", 1e4.into())],
    )?;
    let (mut body, mut state) = (Body::new(1.0, DVector::zeros(3))?, law.rest_state());
    let push = || dvector![0.3, 0.0, 0.0];
    for _ in 0..500 {
        law.step_body(&mut body, &mut state, push(), 0.01)?;
    }
    assert_all_within(state.values(), &[3e-5, 0.0, 0.0], 1e-15);
    // The bare number replaces the only list, and the law keeps its three axes.
    let weak = law.with_parameter("kinetic", 0.1)?;
    assert_within(weak.step_body(&mut body, &mut state, push(), 0.01)?[0], -0.1, 1e-15);
    assert_refused(law.with_parameter("stiffness", 0.0), "stiffness is 0.0");

    // A kinetic level above breakaway is refused alone, but accepted if breakaway rises with it. A
    // table's default breakaway follows its first level.
    let floor = AnyLaw::from(StaticKinetic::new(0.5, 0.3)?);
    assert_refused(floor.with_parameter("kinetic", 0.7), "at most the breakaway level");
    let rough = floor.with_parameters([("kinetic", 0.7.into()), ("breakaway", 0.9.into())])?;
    assert_eq!(rough, StaticKinetic::new(0.9, 0.7)?.into());
    let table = AnyLaw::<f64>::new(
        "tabulated",
        [("speeds", [0.0, 1.0].into()), ("levels", [0.2, 0.1].into())],
    )?;
    assert_eq!(table.with_parameter("levels", [0.6, 0.3])?.dry()?.breakaway_limits(&1.0, 1.0), 0.6);
    Ok(())
}

#[test]
fn errors_list_what_is_possible() -> Outcome {
    let new = |law: &str, keys: &[(&'static str, Value<f64>)]| {
        AnyLaw::<f64, Plane>::new(law, keys.iter().cloned())
    };
    let level = ("kinetic", Value::Number(0.5));
    let with = |key, value| new("coulomb", &[level.clone(), (key, value)]);
    assert_refused(new("colomb", &[]), "law is \"colomb\", but must be one of: viscous, coulomb,");
    assert_refused(
        with("mu", 1.0.into()),
        "has no key \"mu\"; its keys are: kinetic, transition_velocity,",
    );
    assert_refused(
        new("dahl", std::slice::from_ref(&level)),
        "needs the key \"stiffness\"; its keys are:",
    );
    assert_refused(
        new("maxwell_slip", &[]),
        "has one axis, and not 2; these have any number: viscous,",
    );
    assert_refused(with("Kinetic", 1.0.into()), "kinetic is given twice");
    assert_refused(with("viscous", [1.0; 3].into()), "must be one number, or a list of 2");
    assert_refused(with("smooth", 1.0.into()), "must be true or false");
    assert_refused(
        with("transition", Value::Word("cubic".into())),
        "one of: linear, polynomial, tanh",
    );
    assert_refused(with("axes", 3.0.into()), "must be 2");
    let huge = AnyLaw::<f64, DVector<f64>>::new("coulomb", [level.clone(), ("axes", 1e12.into())]);
    assert_refused(huge, "from 1 to 1024");

    let (floor, bristles) = (AnyLaw::from(Coulomb::new(0.5)?), AnyLaw::from(Dahl::new(0.5, 1e4)?));
    assert_refused(floor.smooth(), "is dry, unless `smooth = true`");
    assert_refused(bristles.dry(), "needs a dry law, but the law dahl is one with memory");
    let (mut body, mut state) =
        (Body::new(1.0, 1.0)?, AnyLaw::from(ElasticCoulomb::new(0.5, 1e4)?).rest_state());
    assert_refused(
        bristles.step_body(&mut body, &mut state, 0.0, 0.01),
        "belongs to the law elastic_coulomb",
    );
    assert_refused(floor.step_body(&mut body, &mut state, 0.0, 0.01), "and not to coulomb");
    assert_eq!(body.velocity(), 1.0);
    Ok(())
}

#[test]
fn a_converted_table_keeps_following_its_first_level() -> Outcome {
    let table = friction_models::Tabulated::new([0.0, 1.0], [2.0, 1.0])?;
    for (law, first, breakaway) in
        [(table, 1.0, 1.0), (table, 3.0, 3.0), (table.with_breakaway(2.5)?, 1.0, 2.5)]
    {
        let edited = AnyLaw::<f64>::from(law).with_parameter("levels", [first, 0.5])?;
        assert_eq!(edited.dry()?.breakaway_limits(&1.0, 1.0), breakaway);
    }
    Ok(())
}
