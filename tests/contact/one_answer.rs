//! Every caller gives the same answer to "does it hold?", and takes it from the law's description.

use friction_models::contact::FrictionConstraint;
use friction_models::law::Check;
use friction_models::prelude::*;
use friction_models::{Error, Impulse};

use crate::common::*;

type Plane = [f64; 2];

const IDENTITY: [Plane; 2] = [[1.0, 0.0], [0.0, 1.0]];
const DT: f64 = 0.01;

/// Whether a unit mass at rest holds `push`, by `resolve`, `Body`, a constraint and a run.
fn answers(law: &impl DryLaw<f64, Plane>, push: Plane) -> Result<[bool; 4], Error> {
    let free = push.map(|force| force * DT);
    let hit = law.resolve(&at_rest(free))?;
    let mut body = Body::new(1.0, [0.0; 2])?;
    body.step(law, push, DT);
    let mut grip = FrictionConstraint::new(0.0)?;
    grip.prepare(law, [0.0; 2], &IDENTITY, DT)?;
    grip.solve(law, free, DT);
    let block =
        SpringBlock::new(1.0, 1.0, [0.0; 2])?.with_initial_position(push.map(|force| -force))?;
    let run = block.simulate(law, DT)?;
    Ok([hit.stuck, body.is_stuck(), grip.is_stuck(), run.events().is_empty()])
}

fn at_rest(free_velocity: Plane) -> ContactStep<f64, Plane> {
    ContactStep {
        previous_velocity: [0.0; 2],
        free_velocity,
        inverse_mass: IDENTITY,
        load: 1.0,
        dt: DT,
    }
}

/// Levels that the constructors would refuse.
struct Levels {
    breakaway: Plane,
    kinetic: Plane,
}

impl Model<f64, Plane> for Levels {}
impl DryLaw<f64, Plane> for Levels {
    fn limits(&self, _: &Plane, _: f64, load: f64) -> Plane {
        self.kinetic.map(|level| level * load.max(0.0))
    }

    fn breakaway_limits(&self, _: &Plane, load: f64) -> Plane {
        self.breakaway.map(|level| level * load.max(0.0))
    }
}

#[test]
fn all_callers_hold_up_to_the_same_limit() -> Outcome {
    // Each law's two levels, and the limits that it has at rest.
    let laws = [
        ([0.5, 0.5], [0.3, 0.3], [0.5, 0.5]),
        ([0.8, 0.2], [0.6, 0.1], [0.8, 0.2]),
        ([0.8, 0.0], [0.6, 0.0], [0.8, 0.0]),
        ([0.2, 0.2], [0.4, 0.4], [0.4, 0.4]),
        ([0.8, 0.0], [0.6, 0.3], [0.8, 0.3]),
    ];
    for (breakaway, kinetic, limits) in laws {
        for (frame, angle) in [(IDENTITY, 0.4_f64), ([[0.6, 0.8], [-0.8, 0.6]], 2.0)] {
            let law = Levels { breakaway, kinetic }.rotated(frame)?;
            // A point of the ellipse. A frictionless axis takes any push, and glides.
            let local = match limits {
                [along, 0.0] => [along, 0.7],
                [along, across] => [along * angle.cos(), across * angle.sin()],
            };
            for share in [0.999, 1.001] {
                let push =
                    [0, 1].map(|i| share * (frame[0][i] * local[0] + frame[1][i] * local[1]));
                assert_eq!(
                    answers(&law, push)?,
                    [share < 1.0; 4],
                    "{breakaway:?}, {kinetic:?}, {push:?}"
                );
            }
        }
    }
    Ok(())
}

/// Its limits say 0.5, and its `resolve` says 0.1.
struct TwoFaced;

impl Model<f64, Plane> for TwoFaced {}
impl DryLaw<f64, Plane> for TwoFaced {
    fn limits(&self, _: &Plane, _: f64, load: f64) -> Plane {
        [0.5 * load.max(0.0); 2]
    }

    fn resolve(&self, step: &ContactStep<f64, Plane>) -> Result<Impulse<Plane>, Error> {
        Coulomb::new([0.1; 2])?.resolve(step)
    }
}

#[test]
fn the_limits_decide_and_the_check_finds_a_resolve_that_disagrees() -> Outcome {
    assert_eq!(answers(&TwoFaced, [0.3, 0.0])?[1..], [true; 3]);
    assert_eq!(answers(&TwoFaced.rotated(IDENTITY)?, [0.3, 0.0])?, [true; 4]);
    assert_eq!(Check::new().dry(&TwoFaced).unwrap_err().method, "resolve");
    Ok(())
}
