//! Plausible systems, from micrometre machines to geological faults, drawn from a seed.

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

/// The exponents of length, time and mass.
type Dimension = [i32; 3];
const NUMBER: Dimension = [0, 0, 0];
const LENGTH: Dimension = [1, 0, 0];
const TIME: Dimension = [0, 1, 0];
const MASS: Dimension = [0, 0, 1];
const SPEED: Dimension = [1, -1, 0];
const FORCE: Dimension = [1, -2, 1];
const STIFFNESS: Dimension = [0, -2, 1];
const DAMPING: Dimension = [0, -1, 1];
const PER_LENGTH: Dimension = [-1, 0, 0];
const PER_TIME: Dimension = [0, -1, 0];
const PER_SPEED: Dimension = [-1, 1, 0];

/// How many of its units make a metre, a second and a kilogram: SI, mm-s-t, µm-ms-g and km-h-Mt.
pub const UNIT_SYSTEMS: [[f64; 3]; 4] =
    [[1.0, 1.0, 1.0], [1e3, 1.0, 1e-3], [1e6, 1e3, 1e3], [1e-3, 1.0 / 3600.0, 1e-9]];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    StaticKinetic,
    Stribeck,
    Table,
    SmoothCoulomb,
    SmoothStribeck,
    SmoothTable,
    Simscape,
    Drake,
    BrownMcPhee,
    LuGre,
    Dahl,
    Elastic,
    ElastoPlastic,
    MaxwellSlip,
    RateState,
    Slider,
    Chain,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pull {
    Constant,
    /// The block starts at the drive's velocity.
    Flying,
    /// A pull, a hold, and another pull, which goes back if the law allows.
    Pieces,
    Wave,
    /// No drive, and a loaded spring.
    Released,
}

/// How far apart a scene's scales of time and distance may lie.
#[derive(Clone, Copy, PartialEq)]
pub enum Range {
    Wide,
    /// Close enough for a loop of fixed steps and for central differences.
    Mild,
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub kind: Kind,
    pub pull: Pull,
    pub axes: usize,
    /// Chooses among a law's forms, such as its transition or its evolution.
    pub variant: usize,
    pub parameters: Vec<(&'static str, f64, Dimension)>,
}

struct Draw {
    random: StdRng,
    range: Range,
    scene: Scene,
}

impl Scene {
    pub fn drawn(seed: u64, range: Range) -> Self {
        use Kind::*;
        #[rustfmt::skip]
        let kinds = [
            StaticKinetic, Stribeck, Table, SmoothCoulomb, SmoothStribeck, SmoothTable, Simscape, Drake,
            BrownMcPhee, LuGre, Dahl, ElastoPlastic, MaxwellSlip, RateState, Slider, Chain,
        ];
        let mut random = StdRng::seed_from_u64(seed);
        // Dahl and `ElasticCoulomb` share one slot, and take turns.
        let kind = match kinds[seed as usize % kinds.len()] {
            Dahl if seed as usize / kinds.len() % 2 == 1 => Elastic,
            kind => kind,
        };
        let pulls = [Pull::Constant, Pull::Pieces, Pull::Wave, Pull::Flying, Pull::Released];
        let choices = match kind {
            Chain => 1,
            RateState | Slider => 3,
            _ => pulls.len(),
        };
        let is_scalar = matches!(kind, ElastoPlastic | MaxwellSlip | RateState | Slider | Chain);
        let scene = Self {
            kind,
            pull: pulls[random.random_range(0..choices)],
            axes: if is_scalar { 1 } else { [1, 1, 1, 2, 2, 3][random.random_range(0..6)] },
            variant: random.random_range(0..24),
            parameters: Vec::new(),
        };
        let mut draw = Draw { random, range, scene };
        if matches!(kind, RateState | Slider) {
            draw.rock()
        } else {
            draw.machine()
        }
        draw.scene
    }

    /// A scene for fixed steps and for dual numbers, with at most two axes.
    pub fn mild(seed: u64) -> Self {
        let scene = Self::drawn(seed, Range::Mild);
        Self { axes: scene.axes.min(2), ..scene }
    }

    pub fn find(&self, name: &str) -> Option<f64> {
        self.parameters.iter().find(|parameter| parameter.0 == name).map(|parameter| parameter.1)
    }

    pub fn value(&self, name: &str) -> f64 {
        self.find(name).unwrap_or_else(|| panic!("{:?} has no {name}", self.kind))
    }

    pub fn in_units(&self, units: [f64; 3]) -> Self {
        let mut scene = self.clone();
        for (_, value, dimension) in &mut scene.parameters {
            *value *= (0..3).map(|base| units[base].powi(dimension[base])).product::<f64>();
        }
        scene
    }

    /// The scene with one parameter changed by a share of itself.
    pub fn nudged(&self, name: &str, share: f64) -> Self {
        let mut scene = self.clone();
        for parameter in scene.parameters.iter_mut().filter(|parameter| parameter.0 == name) {
            parameter.1 *= 1.0 + share;
        }
        scene
    }

    /// The scene, ending early.
    pub fn until(&self, time: f64) -> Self {
        let share = time / self.value("duration") - 1.0;
        self.nudged("duration", share).nudged("time scale", share)
    }

    /// The scene with small jumps in its drive, by a share of its speed. Where a motion slowly
    /// turns unstable, noise decides when that shows, and a smooth change of input does not.
    pub fn jolted(&self, share: f64) -> Option<Self> {
        let mut scene = self.clone();
        scene.parameters.push(("jolt", share, NUMBER));
        matches!(self.pull, Pull::Constant | Pull::Flying | Pull::Wave).then_some(scene)
    }

    /// The names of the inputs. The other parameters only scale the results.
    pub fn inputs(&self) -> impl Iterator<Item = &'static str> {
        self.parameters.iter().map(|parameter| parameter.0).filter(|name| !name.ends_with(" scale"))
    }
}

impl Draw {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low * (high / low).powf(self.random.random())
    }

    fn by_range(&mut self, wide: (f64, f64), mild: (f64, f64)) -> f64 {
        let (low, high) = if self.range == Range::Wide { wide } else { mild };
        self.between(low, high)
    }

    /// Sets a parameter to `unit` times a number between two bounds, and returns it.
    fn put(
        &mut self,
        name: &'static str,
        dimension: Dimension,
        unit: f64,
        (low, high): (f64, f64),
    ) -> f64 {
        let value = unit * self.between(low, high);
        self.set(name, dimension, value)
    }

    fn set(&mut self, name: &'static str, dimension: Dimension, value: f64) -> f64 {
        self.scene.parameters.push((name, value, dimension));
        value
    }

    fn machine(&mut self) {
        use Kind::*;
        let kind = self.scene.kind;
        let (mass, frequency) = (self.put("mass", MASS, 1.0, (1e-6, 1e9)), self.between(0.3, 3e3));
        let stiffness = self.set("stiffness", STIFFNESS, mass * frequency * frequency);
        let load = self.put("load", FORCE, 9.81 * mass, (0.3, 30.0));
        let kinetic = self.put("kinetic", NUMBER, 1.0, (0.05, 0.8));
        let breakaway = self.put("breakaway", NUMBER, kinetic, (1.1, 2.0));
        let (limit, impedance) = (breakaway * load, mass * frequency);
        let swing = (breakaway - kinetic) * load / impedance;
        // Maxwell's elements have no damping. They ring through every stick, so those must be
        // short.
        let slowest = if kind == MaxwellSlip { 0.03 } else { 2e-4 };
        let slowness = self.by_range((slowest, 2.0), (0.1, 0.6));
        let speed = self.set("speed", SPEED, swing * slowness);
        // Without damping a flat curve leaves the block touching rest once a swing, for ever.
        let is_flat = matches!(kind, SmoothCoulomb | Dahl | Elastic);
        if is_flat || self.random.random_bool(0.6) {
            self.put("damping", DAMPING, impedance, (0.03, 0.6));
        }
        if self.random.random_bool(0.3) {
            self.put("viscous", DAMPING, impedance, (0.01, 0.3));
        }
        if self.scene.axes > 1 {
            self.put("anisotropy", NUMBER, 1.0, (0.4, 1.0));
            self.put("bearing", NUMBER, 1.0, (0.1, 1.4));
        }
        let stribeck = self.by_range((1e-3, 0.5), (0.05, 0.4));
        self.set("stribeck velocity", SPEED, swing * stribeck);
        let shape = [1.0, 2.0, self.between(1.0, 2.5)][self.scene.variant / 3 % 3];
        self.set("shape", NUMBER, shape);
        let transition = self.by_range((1e-7, 0.3), (0.03, 0.1));
        self.set("transition velocity", SPEED, speed.min(swing * stribeck) * transition);
        if matches!(kind, LuGre | Dahl | Elastic | ElastoPlastic | MaxwellSlip) {
            // Bristles without damping ring, and stiff ones would take too many steps to follow.
            let is_damped = matches!(kind, LuGre | ElastoPlastic);
            let ratio = self.by_range((30.0, if is_damped { 1e10 } else { 1e3 }), (30.0, 300.0));
            let bristles = self.set("bristle stiffness", PER_LENGTH, stiffness * ratio / load);
            self.put("bristle damping", PER_SPEED, (bristles * mass / load).sqrt(), (0.5, 3.0));
            self.put("elastic limit", LENGTH, kinetic / bristles, (0.3, 0.9));
            self.put("attraction", PER_TIME, kinetic * frequency, (3.0, 100.0));
        }
        if kind == Chain {
            self.put("coupling", STIFFNESS, stiffness, (0.3, 10.0));
            self.put("offset", LENGTH, limit / stiffness, (0.01, 0.05));
        }
        let travel = (limit + 4.0 * (breakaway - kinetic) * load) / stiffness;
        let mut duration = travel / speed + 15.0 / frequency;
        if self.scene.pull == Pull::Released {
            self.put("offset", LENGTH, limit / stiffness, (0.5, 8.0));
            duration = 40.0 / frequency;
        }
        self.drive(speed, duration, -1.0);
        self.set("force scale", FORCE, limit + speed * impedance);
        self.set("length scale", LENGTH, travel);
        self.set("speed scale", SPEED, swing + speed);
    }

    fn rock(&mut self) {
        let direct = self.put("a", NUMBER, 1.0, (0.003, 0.015));
        let evolution = self.put("b", NUMBER, direct, (0.5, 1.6));
        let friction = self.put("kinetic", NUMBER, 1.0, (0.3, 0.8));
        self.put("c", NUMBER, 1.0, (0.5, 2.5));
        let distance = self.put("slip distance", LENGTH, 1.0, (1e-6, 1e-1));
        let reference = self.put("reference velocity", SPEED, 1.0, (1e-9, 1e-4));
        let step = self.by_range((0.1, 10.0), (0.5, 2.0));
        let speed = self.set("speed", SPEED, reference * step);
        // A slider has no inertia to catch it, so it is mostly drawn on the stable side.
        let softest = if self.scene.kind == Kind::Slider { 0.8 } else { 0.3 };
        let critical = (evolution - direct).max(0.2 * direct) / distance;
        let stiffness = critical * self.by_range((softest, 20.0), (2.0, 10.0));
        if self.scene.kind == Kind::Slider {
            self.set("stiffness", PER_LENGTH, stiffness);
            self.set("force scale", NUMBER, direct);
        } else {
            let load = self.put("load", FORCE, 1.0, (1.0, 1e8));
            let frequency = speed / distance * self.by_range((10.0, 1e6), (3.0, 30.0));
            self.set("stiffness", STIFFNESS, stiffness * load);
            let mass = self.set("mass", MASS, stiffness * load / (frequency * frequency));
            self.put("damping", DAMPING, mass * frequency, (0.05, 1.0));
            self.set("force scale", FORCE, 0.1 * friction * load);
        }
        let travel = distance * self.by_range((10.0, 100.0), (3.0, 10.0));
        self.drive(speed, travel / speed, 1.0);
        self.set("length scale", LENGTH, travel);
        self.set("speed scale", SPEED, speed);
    }

    fn drive(&mut self, speed: f64, duration: f64, later_direction: f64) {
        let duration = if self.scene.pull == Pull::Pieces { 2.0 * duration } else { duration };
        self.set("duration", TIME, duration);
        self.set("time scale", TIME, duration);
        if self.scene.pull == Pull::Pieces {
            self.put("hold time", TIME, duration, (0.3, 0.4));
            self.put("later time", TIME, duration, (0.42, 0.5));
            self.put("later speed", SPEED, later_direction * speed, (1.0, 2.0));
        }
        if self.scene.pull == Pull::Wave {
            self.put("wave", NUMBER, 1.0, (0.1, if later_direction < 0.0 { 2.0 } else { 0.9 }));
            self.put("wave frequency", PER_TIME, 1.0 / duration, (5.0, 30.0));
        }
    }
}
