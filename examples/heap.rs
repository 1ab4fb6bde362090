//! A small discrete-element code, which pours spheres of mixed size onto a floor.
//!
//! The example finds the overlaps and the normal forces. For each touching pair, one `GrainContact`
//! gives the sliding friction and a second resists rolling. Without the second, the spheres roll
//! away and form no heap.

mod support;

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::process::ExitCode;

use friction_models::contact::{GrainContact, GrainState};
use friction_models::nalgebra::Vector3;
use rand::prelude::*;
use support::plot::{self, Panel};
use support::{GRAVITY, Outcome};

const GRAINS: usize = 300;
/// The least and the largest radius, in metres.
const RADII: (f64, f64) = (0.007, 0.013);
const DENSITY: f64 = 2500.0;
const FRICTION: f64 = 0.6;
/// The natural frequency ω of every contact, in rad/s. A pair of reduced mass m has stiffness m·ω².
const FREQUENCY: f64 = 1500.0;
/// The normal damping as a share of critical damping. The coefficient of restitution is about 0.3.
const DAMPING_RATIO: f64 = 0.5;
/// A tenth of the duration of an undamped impact, π/ω.
const DT: f64 = 0.1 * PI / FREQUENCY;
/// The steps from one dropped grain to the next: about 30 ms.
const STEPS_PER_GRAIN: usize = 140;
/// The steps from one neighbour search to the next: about 4 ms.
const STEPS_PER_SEARCH: usize = 20;
/// The gap within which grains are neighbours, in m. To close it between searches takes 1.9 m/s.
const SEARCH_GAP: f64 = 0.008;

type Vector = Vector3<f64>;

#[derive(Clone, Copy, Default)]
struct Grain {
    radius: f64,
    inverse_mass: f64,
    position: Vector,
    velocity: Vector,
    spin: Vector,
}

/// The states of a pair's two friction springs: against sliding, and against rolling.
type History = [GrainState<f64>; 2];

/// Grain 0 is the floor: a sphere so large that it is flat, which nothing can move.
struct Heap {
    rolling_friction: f64,
    grains: Vec<Grain>,
    neighbours: BTreeMap<(usize, usize), History>,
}

impl Grain {
    fn overlap(&self, other: &Self) -> f64 {
        self.radius + other.radius - (self.position - other.position).norm()
    }

    fn push(&mut self, force: Vector, torque: Vector) {
        self.velocity += force * self.inverse_mass * DT;
        self.spin += torque * self.inverse_mass / (0.4 * self.radius.powi(2)) * DT;
    }
}

/// The force on the first of two grains, and the torques on both.
fn touch(
    first: &Grain,
    second: &Grain,
    rolling_friction: f64,
    [sliding, rolling]: &mut History,
) -> [Vector; 3] {
    let (normal, mass) = (
        (first.position - second.position).normalize(),
        1.0 / (first.inverse_mass + second.inverse_mass),
    );
    let overlap = first.overlap(second);
    let arms = [first, second].map(|grain| grain.radius - overlap / 2.0);
    let velocity = first.velocity
        - second.velocity
        - (first.spin * arms[0] + second.spin * arms[1]).cross(&normal);
    let (stiffness, damping) = (mass * FREQUENCY.powi(2), 2.0 * DAMPING_RATIO * mass * FREQUENCY);
    let load = (stiffness * overlap - damping * velocity.dot(&normal)).max(0.0);

    // A tangential force also spins a sphere, so the effective mass along the surface is 2/7·m.
    let contact = GrainContact {
        normal: normal.into(),
        velocity: velocity.into(),
        twist: (first.spin + second.spin).dot(&normal) / 2.0,
        load,
        kinetic: FRICTION,
        stiffness: stiffness * 2.0 / 7.0,
        damping: damping * 2.0 / 7.0,
    };
    let friction = Vector::from(contact.step(sliding, DT));

    // Rolling resistance is the same law, applied to the pair's rolling velocity.
    let arm = normal * first.radius * second.radius / (first.radius + second.radius);
    let velocity = (first.spin - second.spin).cross(&arm).into();
    let resistance =
        GrainContact { velocity, kinetic: rolling_friction, ..contact }.step(rolling, DT);
    let (turn, couple) = (friction.cross(&normal), arm.cross(&Vector::from(resistance)));
    [normal * load + friction, turn * arms[0] + couple, turn * arms[1] - couple]
}

impl Heap {
    fn poured(rolling_friction: f64) -> Self {
        let floor = Grain { radius: 1e4, position: Vector::z() * -1e4, ..Grain::default() };
        let mut heap = Self { rolling_friction, grains: vec![floor], neighbours: BTreeMap::new() };
        let mut random = StdRng::seed_from_u64(1);
        for step in 0..GRAINS * STEPS_PER_GRAIN + (1.5 / DT) as usize {
            if step % STEPS_PER_GRAIN == 0 && heap.grains.len() <= GRAINS {
                heap.drop_grain(&mut random);
            }
            if step % STEPS_PER_SEARCH == 0 {
                heap.find_neighbours();
            }
            heap.step();
        }
        heap
    }

    /// Releases a grain near the heap's axis, just above the grains that lie or fall there.
    fn drop_grain(&mut self, random: &mut StdRng) {
        let radius = random.random_range(RADII.0..RADII.1);
        let inverse_mass = 1.0 / (DENSITY * 4.0 / 3.0 * PI * radius.powi(3));
        let [x, y] = [(); 2].map(|()| random.random_range(-0.03..0.03));
        let position = Vector::new(x, y, self.highest(|grain| grain.position.z) + 3.0 * RADII.1);
        let mut grain = Grain { radius, inverse_mass, position, ..Grain::default() };
        while self.grains.iter().all(|other| grain.overlap(other) < -0.004) {
            grain.position.z -= 0.002;
        }
        self.grains.push(grain);
    }

    /// Rebuilds the list of neighbours. Pairs that stay in it keep their history.
    fn find_neighbours(&mut self) {
        let grains = &self.grains;
        let pairs =
            (1..grains.len()).flat_map(|first| (0..first).map(move |second| (first, second)));
        self.neighbours = pairs
            .filter(|&(first, second)| grains[first].overlap(&grains[second]) > -SEARCH_GAP)
            .map(|pair| (pair, self.neighbours.get(&pair).copied().unwrap_or_default()))
            .collect();
    }

    fn step(&mut self) {
        let before = self.grains.clone();
        for (&(first, second), history) in &mut self.neighbours {
            if before[first].overlap(&before[second]) <= 0.0 {
                *history = History::default();
                continue;
            }
            let [force, torque, other_torque] =
                touch(&before[first], &before[second], self.rolling_friction, history);
            self.grains[first].push(force, torque);
            self.grains[second].push(-force, other_torque);
        }
        for grain in &mut self.grains[1..] {
            grain.velocity.z -= GRAVITY * DT;
            grain.position += grain.velocity * DT;
        }
    }

    fn highest(&self, value: impl Fn(&Grain) -> f64) -> f64 {
        self.grains[1..].iter().map(value).fold(0.0, f64::max)
    }

    /// The heap from the side, in centimetres. Nearer grains cover those behind them.
    fn picture(&self) -> Panel {
        let mut grains = self.grains[1..].to_vec();
        grains.sort_by(|a, b| b.position.y.total_cmp(&a.position.y));
        let discs =
            grains.iter().map(|it| [it.position.x, it.position.z, it.radius].map(|it| 100.0 * it));
        Panel::new(&format!("Rolling friction {}", self.rolling_friction), "x (cm)", "height (cm)")
            .discs(-20.0..20.0, discs)
    }
}

fn run() -> Outcome {
    println!("rolling friction  height (cm)  fastest grain at the end (m/s)");
    let pictures = [0.0, 0.3].map(|rolling_friction| {
        let heap = Heap::poured(rolling_friction);
        let height = 100.0 * heap.highest(|grain| grain.position.z + grain.radius);
        let speed = heap.highest(|grain| grain.velocity.norm());
        println!("{rolling_friction:>16} {height:>12.1} {speed:>31.1e}");
        heap.picture()
    });
    plot::save(&support::plot_path("heap"), 2, &pictures)
}

fn main() -> ExitCode {
    support::exit_code(run())
}
