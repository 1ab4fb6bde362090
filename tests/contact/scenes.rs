//! Seeded draws of plausible laws and vectors.

use friction_models::law::PerAxis;
use friction_models::prelude::*;
use friction_models::{Real, Tabulated};
use nalgebra::{DMatrix, convert};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

/// How many scenes a sweep draws. `FRICTION_SWEEP` multiplies it.
pub fn scenes(count: u64) -> impl Iterator<Item = Draw> {
    let factor = std::env::var("FRICTION_SWEEP").ok().and_then(|text| text.parse().ok());
    (0..count * factor.unwrap_or(1)).map(scene)
}

pub fn scene(seed: u64) -> Draw {
    Draw { seed, random: StdRng::seed_from_u64(seed) }
}

#[derive(Clone)]
pub struct Draw {
    pub seed: u64,
    random: StdRng,
}

pub type Dry<T, const N: usize> = Box<dyn DryLaw<T, [T; N]>>;

pub fn cast<T: Real, const N: usize>(values: [f64; N]) -> [T; N] {
    values.map(convert)
}

pub fn plain<T: Real, const N: usize>(values: [T; N]) -> [f64; N] {
    values.map(nalgebra::convert_unchecked)
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

/// A user's law, with unequal limits that rise with the square of the speed.
struct Quadratic<T, const N: usize>([T; N]);

impl<T: Real, const N: usize> Model<T, [T; N]> for Quadratic<T, N> {}
impl<T: Real, const N: usize> DryLaw<T, [T; N]> for Quadratic<T, N> {
    fn limits(&self, _: &[T; N], speed: T, load: T) -> [T; N] {
        self.0.map(|level| level * (T::one() + speed * speed) * load)
    }
}

impl Draw {
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.random.random_range(low..high)
    }

    pub fn decades(&mut self, low: f64, high: f64) -> f64 {
        10_f64.powf(self.between(low, high))
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.random.random_ratio(1, count)
    }

    pub fn vector<const N: usize>(&mut self, size: f64) -> [f64; N] {
        std::array::from_fn(|_| size * self.between(-1.0, 1.0))
    }

    /// An orthonormal frame, column by column.
    pub fn frame<const N: usize>(&mut self) -> [[f64; N]; N] {
        let frame = DMatrix::from_fn(N, N, |_, _| self.between(-1.0, 1.0)).qr().q();
        std::array::from_fn(|column| std::array::from_fn(|row| frame[(row, column)]))
    }

    /// Levels of order one: equal, unequal, or with a frictionless axis.
    pub fn levels<const N: usize>(&mut self) -> [f64; N] {
        let mut levels = [self.decades(-0.5, 0.3); N];
        if self.one_in(2) {
            levels = levels.map(|_| self.decades(-1.0, 0.3));
        }
        if N > 1 && self.one_in(5) {
            levels[0] = 0.0;
        }
        levels
    }

    /// Any one-axis dry law, with or without drag.
    pub fn joint<T: Real>(&mut self) -> Box<dyn DryLaw<T>> {
        let [level, other, slope] = [(); 3].map(|()| convert::<f64, T>(self.decades(-0.7, 0.3)));
        let (zero, one) = (T::zero(), T::one());
        let drag = Viscous::new(if self.one_in(2) { zero } else { slope }).unwrap();
        match self.random.random_range(0..4) {
            0 => Box::new(StaticKinetic::new(level + other, level).unwrap().plus(drag)),
            1 => Box::new(Stribeck::new(level + other, level, slope).unwrap().plus(drag)),
            2 => Box::new(Tabulated::new([zero, one], [level, level + slope]).unwrap()),
            _ => Box::new(Asymmetric::new(
                Coulomb::new(level).unwrap().plus(drag),
                StaticKinetic::new(other + other, other).unwrap(),
            )),
        }
    }

    /// Any dry law, with or without drag, in any frame.
    pub fn law<T: Real, const N: usize>(&mut self) -> Dry<T, N> {
        let (kinetic, ratio) = (self.levels::<N>(), self.between(1.1, 2.0));
        let (breakaway, level) = (cast::<T, N>(kinetic.map(|level| ratio * level)), kinetic[N - 1]);
        let (kinetic, speed) = (cast::<T, N>(kinetic), convert::<f64, T>(self.decades(-1.5, 0.0)));
        let mut law: Dry<T, N> = match self.random.random_range(0..7) {
            0 => Box::new(Coulomb::new(kinetic).unwrap()),
            1 => Box::new(StaticKinetic::new(breakaway, kinetic).unwrap()),
            2 => Box::new(Stribeck::new(breakaway, kinetic, speed).unwrap()),
            3 => {
                let levels = [level, 0.6 * level, level + self.decades(-1.0, 1.0)];
                Box::new(Tabulated::new(cast::<T, 3>([0.0, 0.2, 1.0]), cast(levels)).unwrap())
            }
            4 => {
                let levels = [if self.one_in(3) { 0.0 } else { level }, level * ratio * ratio];
                Box::new(Tabulated::new(cast::<T, 2>([0.0, 1.0]), cast(levels)).unwrap())
            }
            5 => Box::new(Quadratic(kinetic)),
            _ => Box::new(PerAxis::new([(); N].map(|()| self.joint::<T>())).unwrap()),
        };
        for _ in 0..2 {
            if self.one_in(3) {
                let drag = self.levels::<N>().map(|level| 3.0 * level);
                law = Box::new(law.plus(Viscous::new(cast::<T, N>(drag)).unwrap()));
            }
            if self.one_in(3) {
                law = Box::new(law.rotated(self.frame::<N>().map(cast)).unwrap());
            }
        }
        law
    }
}

/// Calls `$sweep::<T, N>()` in `f32` and `f64`, with one to three axes.
macro_rules! in_every_space {
    ($sweep:ident) => {
        $sweep::<f64, 1>();
        $sweep::<f64, 2>();
        $sweep::<f64, 3>();
        $sweep::<f32, 1>();
        $sweep::<f32, 2>();
        $sweep::<f32, 3>();
    };
}

pub(crate) use in_every_space;

pub fn epsilon<T: Real>() -> f64 {
    plain([T::default_epsilon()])[0]
}
