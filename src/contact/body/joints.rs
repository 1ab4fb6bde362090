//! A body's step against a law whose axes stick independently.

use super::motion::Motion;
use super::slide::Slide;
use crate::contact::held::axis_bit;
use crate::error::Result;
use crate::law::dry_step::resolve_generally;
use crate::law::grip::Grip;
use crate::law::{ContactStep, DryLaw, DynDry, Model};
use crate::numerics::coords::{Coords, VectorOps, sum_by};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon, is_float, nan, real};

/// The most sweeps over axes that drag couples. Each multiplies the error by a factor that grows
/// with `c·dt/m`, and 32 reach rounding in `f64` if that factor is below about 1/3.
const MAX_TURNS: usize = 32;

/// One axis of a law, as a law of its own.
struct Axis<'a, T: Real, V: Coords<T>> {
    law: &'a Grip<'a, T, V>,
    index: usize,
    axes: usize,
}

impl<T: Real, V: Coords<T>> Axis<'_, T, V> {
    fn along(&self, direction: T) -> V {
        V::from_axes(self.axes, |axis| if axis == self.index { direction } else { T::zero() })
    }
}

impl<T: Real, V: Coords<T>> Model<T> for Axis<'_, T, V> {}

// An invalid limit is passed on as NaN, which the caller then refuses.
impl<T: Real, V: Coords<T>> DryLaw<T> for Axis<'_, T, V> {
    fn limits(&self, heading: &T, speed: T, _: T) -> T {
        self.law
            .sliding_along(&self.along(*heading), speed)
            .map_or(nan(), |limits| limits.at(self.index))
    }

    fn breakaway_limits(&self, heading: &T, _: T) -> T {
        self.law
            .breakaway_along(&self.along(*heading))
            .map_or(nan(), |limits| limits.at(self.index))
    }

    fn limits_are_constant(&self) -> bool {
        self.law.is_constant()
    }

    fn add_damping(&self, heading: &T, out: &mut [T]) {
        out[0] += self.law.damping(&self.along(*heading)).entry(self.index, self.index);
    }
}

impl<T: Real, V: Coords<T>> Slide<'_, T, V> {
    /// [`run`](Self::run) on each axis by itself, which is exact unless drag couples the axes.
    ///
    /// Coupling drag acts on each axis as a constant force, computed from the other axes' mean
    /// velocities. The axes are swept in turn until those converge. `None` means that the drag is
    /// too strong for convergence.
    pub(super) fn run_each_axis(
        &self,
        previous: &V,
        start: &V,
        held_axes: u32,
    ) -> Result<Option<Motion<V>>> {
        let (axes, zeros, damping) = (start.dim(), start.zeros_like(), self.law.damping(start));
        let mut whole = Motion::new(start.scaled(self.dt), zeros.clone(), zeros, true);
        for _ in 0..MAX_TURNS {
            let (before, mut held) = (whole.slip.clone(), start.zeros_like());
            whole.held_axes = 0;
            for index in 0..axes {
                let axis = Axis { law: self.law, index, axes };
                let law = Grip::new(&axis, T::one(), T::one());
                let pull = |other| {
                    if other == index {
                        T::zero()
                    } else {
                        damping.entry(index, other) * whole.slip.at(other)
                    }
                };
                let drag = sum_by(axes, pull) / self.dt;
                let line = Slide {
                    law: &law,
                    mass: self.mass,
                    force: self.force.at(index) - drag,
                    dt: self.dt,
                };
                let part = line.run(
                    &previous.at(index),
                    &start.at(index),
                    held_axes & axis_bit(index) != 0,
                )?;
                whole.slip.components_mut()[index] = part.slip;
                whole.velocity.components_mut()[index] = part.velocity;
                whole.friction.components_mut()[index] = part.friction - drag;
                whole.held_axes |= if part.stuck { axis_bit(index) } else { 0 };
                held.components_mut()[index] = if part.stuck { T::one() } else { T::zero() };
            }
            let rounding = epsilon::<T>() * real(8.0) * whole.slip.length();
            if (is_float::<T>() && damping.is_diagonal())
                || whole.slip.minus(&before).length() <= rounding
            {
                let stuck = self.law.bounds(axes)?.are_stuck(|axis| !held.at(axis).is_zero());
                return Ok(Some(Motion { stuck, ..whole }));
            }
        }
        Ok(None)
    }

    /// One backward Euler step of the impulse solver, for strong drag between the axes. `law` is
    /// the same law in world coordinates.
    pub(super) fn run_coupled(
        &self,
        law: &DynDry<'_, T, V>,
        load: T,
        previous: &V,
        start: &V,
        held_axes: u32,
    ) -> Result<Motion<V>> {
        let is_held = |axis: usize| held_axes & axis_bit(axis) != 0;
        let previous =
            V::from_axes(
                start.dim(),
                |axis| if is_held(axis) { T::zero() } else { previous.at(axis) },
            );
        let hit = resolve_generally(
            law,
            &ContactStep {
                previous_velocity: self.law.to_world(&previous),
                free_velocity: self
                    .law
                    .to_world(&start.add_scaled(self.dt / self.mass, &self.force)),
                inverse_mass: V::Matrix::uniform(start.dim(), T::one() / self.mass),
                load,
                dt: self.dt,
            },
        )?;
        let (velocity, impulse) =
            (self.law.to_local(&hit.velocity), self.law.to_local(&hit.impulse));
        let still = (0..start.dim()).filter(|&axis| velocity.at(axis).is_zero());
        let held_axes = still.fold(0, |bits, axis| bits | axis_bit(axis));
        let friction = impulse.mapped(|impulse| impulse / self.dt);
        Ok(Motion {
            slip: velocity.scaled(self.dt),
            velocity,
            friction,
            held_axes,
            stuck: hit.stuck,
        })
    }
}
