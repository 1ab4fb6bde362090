//! A small impulse solver, in which stacks of boxes hold on a tilting ramp up to their static
//! angle.
//!
//! The scene is seen from the side, in the ramp's own frame, so it is gravity that tilts. The
//! engine finds the normal impulses; a `FrictionConstraint` at each corner finds the friction.

mod support;

use std::process::ExitCode;

use friction_models::contact::FrictionConstraint;
use friction_models::nalgebra::Vector3;
use friction_models::prelude::*;
use support::plot::{self, Panel};
use support::{GRAVITY, Outcome};

const DT: f64 = 1.0 / 60.0;
/// The solver's iterations over all contacts in each step.
const SWEEPS: usize = 10;
const BOXES: usize = 3;
const MASS: f64 = 2.0;
const HALF_WIDTH: f64 = 0.5;
const HALF_HEIGHT: f64 = 0.05;
const INERTIA: f64 = MASS * (HALF_WIDTH * HALF_WIDTH + HALF_HEIGHT * HALF_HEIGHT) / 3.0;

/// Each material's name, and its static and kinetic coefficient.
const MATERIALS: [(&str, f64, f64); 2] = [("wood", 0.5, 0.3), ("rubber", 0.8, 0.7)];

/// A body's velocity along the ramp, its velocity away from it, and its spin.
type Velocity = Vector3<f64>;

/// One row of the constraint Jacobian. For the box and the body under it, it holds the body's index
/// and the vector that maps its velocity to the contact's, along the normal or the tangent.
#[derive(Clone, Copy)]
struct Row([(usize, Velocity); 2]);

/// One lower corner of a box.
struct Contact {
    normal: Row,
    tangent: Row,
    normal_impulse: f64,
    friction: FrictionConstraint<f64>,
}

/// The bodies' velocities. Body 0 is the ramp, which nothing can move.
#[derive(Clone, Copy)]
struct Bodies([Velocity; BOXES + 1]);

impl Row {
    /// The change in each body's velocity per unit of impulse.
    fn responses(&self) -> [(usize, Velocity); 2] {
        let inverse_mass = Vector3::new(1.0 / MASS, 1.0 / MASS, 1.0 / INERTIA);
        self.0.map(|(body, arm)| (body, arm.component_mul(&inverse_mass) * f64::from(body > 0)))
    }

    fn inverse_mass(&self) -> f64 {
        self.0
            .iter()
            .zip(self.responses())
            .map(|((_, arm), (_, response))| arm.dot(&response))
            .sum()
    }
}

impl Bodies {
    fn velocity(&self, row: &Row) -> f64 {
        row.0.iter().map(|(body, arm)| arm.dot(&self.0[*body])).sum()
    }

    fn apply(&mut self, row: &Row, impulse: f64) {
        row.responses().into_iter().for_each(|(body, response)| self.0[body] += response * impulse);
    }
}

struct Stack {
    law: StaticKinetic<f64>,
    bodies: Bodies,
    contacts: Vec<Contact>,
    /// How far the top box has moved along the ramp.
    travel: f64,
}

impl Stack {
    fn new(breakaway: f64, kinetic: f64) -> Outcome<Self> {
        let mut contacts = Vec::new();
        for body in 1..=BOXES {
            for x in [-HALF_WIDTH, HALF_WIDTH] {
                let (up, y) = (Vector3::new(0.0, 1.0, x), HALF_HEIGHT);
                contacts.push(Contact {
                    normal: Row([(body, up), (body - 1, -up)]),
                    tangent: Row([
                        (body, Vector3::new(1.0, 0.0, y)),
                        (body - 1, Vector3::new(-1.0, 0.0, y)),
                    ]),
                    normal_impulse: 0.0,
                    friction: FrictionConstraint::new(0.0)?.with_weakening_distance(5e-3)?,
                });
            }
        }
        let bodies = Bodies([Vector3::zeros(); BOXES + 1]);
        Ok(Self { law: StaticKinetic::new(breakaway, kinetic)?, bodies, contacts, travel: 0.0 })
    }

    fn step(&mut self, tilt: f64) -> Outcome {
        let Self { law, bodies, contacts, .. } = self;
        let before = *bodies;
        let gravity = Vector3::new(tilt.sin(), -tilt.cos(), 0.0) * GRAVITY;
        bodies.0[1..].iter_mut().for_each(|velocity| *velocity += gravity * DT);

        // Once a step: prepare each contact, and start from the last step's impulses.
        for Contact { normal, tangent, normal_impulse, friction } in contacts.iter_mut() {
            let warm =
                friction.prepare(law, before.velocity(tangent), &tangent.inverse_mass(), DT)?;
            bodies.apply(tangent, warm);
            bodies.apply(normal, *normal_impulse);
        }
        // In each sweep, solve for the normal impulse, which may only push, and then for the
        // friction that it allows.
        for _ in 0..SWEEPS {
            for Contact { normal, tangent, normal_impulse, friction } in contacts.iter_mut() {
                let change =
                    (-bodies.velocity(normal) / normal.inverse_mass()).max(-*normal_impulse);
                *normal_impulse += change;
                bodies.apply(normal, change);

                let change = friction.solve(law, bodies.velocity(tangent), *normal_impulse);
                bodies.apply(tangent, change);
            }
        }
        self.travel += self.bodies.0[BOXES].x * DT;
        Ok(())
    }
}

/// How far the top box moves in ten seconds, once the slope is `share` of the static limit.
fn drift((_, breakaway, kinetic): (&str, f64, f64), share: f64) -> Outcome<f64> {
    let (mut stack, tilt) = (Stack::new(breakaway, kinetic)?, (share * breakaway).atan());
    (1..=600).try_for_each(|step| stack.step(tilt * (f64::from(step) / 300.0).min(1.0)))?;
    let settled = stack.travel;
    (0..600).try_for_each(|_| stack.step(tilt))?;
    Ok((stack.travel - settled).abs())
}

fn run() -> Outcome {
    let mut panel =
        Panel::new("Each stack holds up to its static angle", "tilt (°)", "travel (mm)");
    println!("material  static angle  lets go at  creep in 10 s at 98 %");
    for material @ (name, breakaway, kinetic) in MATERIALS {
        let (mut stack, mut history) = (Stack::new(breakaway, kinetic)?, Vec::new());
        // The ramp tilts by half a degree a second, until the top box has slid 5 cm.
        let mut degrees = 0.0_f64;
        while stack.travel < 0.05 {
            degrees += 0.5 * DT;
            stack.step(degrees.to_radians())?;
            history.push((degrees, 1e3 * stack.travel));
        }
        let lets_go = history.iter().find(|(_, travel)| *travel > 1.0).map_or(degrees, |row| row.0);
        let (limit, creep) = (breakaway.atan().to_degrees(), drift(material, 0.98)?);
        println!("{name:<8} {limit:>12.2}° {lets_go:>10.2}° {creep:>20.1e} m");
        panel = panel.line(&format!("{name}, μ = {breakaway} at rest"), history);
    }
    plot::save(&support::plot_path("stack"), 1, &[panel])
}

fn main() -> ExitCode {
    support::exit_code(run())
}

#[test]
fn a_stack_holds_at_98_percent_of_its_limit_and_slides_at_102() -> Outcome {
    for material in MATERIALS {
        assert!(drift(material, 0.98)? < 1e-9 && drift(material, 1.02)? > 1.0);
    }
    Ok(())
}
