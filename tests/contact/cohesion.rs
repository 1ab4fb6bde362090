//! Two dry laws of one shape stick together in any dimension.

use friction_models::contact::FrictionConstraint;
use friction_models::law::PerAxis;
use friction_models::prelude::*;
use friction_models::{Error, Tabulated};

use crate::common::*;

type Plane = [f64; 2];

const IDENTITY: [Plane; 2] = [[1.0, 0.0], [0.0, 1.0]];
const TURN: [Plane; 2] = [[0.6, 0.8], [-0.8, 0.6]];

/// Whether a unit mass at rest under a load of 10 holds `push`, by each fixed step.
fn holds(law: &dyn DryLaw<f64, Plane>, push: Plane) -> Result<[bool; 3], Error> {
    let step = ContactStep {
        previous_velocity: [0.0; 2],
        free_velocity: push,
        inverse_mass: IDENTITY,
        load: 10.0,
        dt: 1.0,
    };
    let (mut body, mut grip) =
        (Body::new(1.0, [0.0; 2])?.with_normal_load(10.0)?, FrictionConstraint::new(0.0)?);
    body.try_step(law, push, 1.0)?;
    grip.prepare(law, [0.0; 2], &IDENTITY, 1.0)?;
    grip.solve(law, push, 10.0);
    Ok([law.resolve(&step)?.stuck, body.is_stuck(), grip.is_stuck()])
}

#[track_caller]
fn assert_limit(law: &dyn DryLaw<f64, Plane>, limit: Plane) -> Outcome {
    assert_eq!(holds(law, limit.map(|force| 0.999 * force))?, [true; 3]);
    assert_eq!(holds(law, limit.map(|force| 1.001 * force))?, [false; 3]);
    Ok(())
}

/// Limits of the given proportions that fall with the speed. It leaves `proportions` to the
/// default.
struct Own(Plane);

impl Model<f64, Plane> for Own {}
impl DryLaw<f64, Plane> for Own {
    fn limits(&self, _: &Plane, speed: f64, load: f64) -> Plane {
        [self.0[0] / (1.0 + speed), self.0[1] / (1.0 + speed)].map(|level| level * load.max(0.0))
    }
}

#[test]
fn the_limits_of_like_parts_add_up() -> Outcome {
    let cohesion = Coulomb::new([1.0, 1.0])?.at_load(1.0)?;
    let soil = cohesion.plus(Coulomb::new([0.6, 0.6])?);
    assert_limit(&soil, [4.2, 5.6])?;
    assert_limit(&soil.plus(Viscous::new([0.1, 0.3])?).plus(cohesion.rotated(TURN)?), [4.8, 6.4])?;
    assert_limit(&cohesion.plus(Tabulated::new([0.0, 1.0], [0.6, 0.2])?), [4.2, 5.6])?;
    assert_limit(&cohesion.plus(Own([0.6, 0.6])), [4.2, 5.6])?;

    // An ellipse of 6 by 2, whose first axis is the first column of the frame.
    let (blade, seal) =
        (Stribeck::new([0.3, 0.1], [0.15, 0.05], 0.1)?, Coulomb::new([3.0, 1.0])?.at_load(1.0)?);
    assert_limit(&blade.plus(seal), [3.6, 1.6])?;
    assert_limit(&blade.rotated(TURN)?.plus(seal.rotated(TURN)?), [3.6, 4.8])?;

    let joints = |first, second| PerAxis::new([Coulomb::new(first)?, Coulomb::new(second)?]);
    assert_limit(&Model::<f64, Plane>::plus(joints(0.3, 0.1)?, joints(0.1, 0.4)?), [3.9, 5.0])
}

#[test]
fn a_sum_slides_and_sticks_as_the_one_law_with_its_limits() -> Outcome {
    let sum =
        Coulomb::new([1.0, 0.5])?.at_load(1.0)?.plus(StaticKinetic::new([0.6, 0.3], [0.4, 0.2])?);
    let whole = StaticKinetic::new([0.7, 0.35], [0.5, 0.25])?;
    let block = SpringBlock::new(1.0, 100.0, [0.04, 0.03])?.with_normal_load(10.0)?;
    let (found, expected) = (block.simulate(&sum, 4.0)?, block.simulate(&whole, 4.0)?);
    assert!(expected.events().len() > 2);
    assert_all_within(&found.at(4.0)?.position, &expected.at(4.0)?.position, 1e-8);
    Ok(())
}

#[test]
fn unlike_parts_are_refused() -> Outcome {
    let (round, blade) = (Coulomb::new([0.5; 2])?, Coulomb::new([0.3, 0.1])?);
    let changing = Stribeck::new([0.5, 0.5], [0.3, 0.1], 0.1)?;
    let unlike: [&dyn DryLaw<f64, Plane>; 6] = [
        &round.plus(blade),
        &round.plus(changing),
        &round.plus(Own([0.6, 0.5])),
        &blade.plus(blade.rotated(TURN)?),
        &round.plus(PerAxis::new([Coulomb::new(0.5)?; 2])?),
        &round.plus(blade).plus(round),
    ];
    for law in unlike {
        assert_refused(holds(law, [0.1; 2]), "same proportions");
    }
    Ok(())
}
