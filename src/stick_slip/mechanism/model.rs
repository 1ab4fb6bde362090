//! A mechanism's data in slices, independent of the user's vector type, and the layout of its
//! unknowns.
//!
//! The unknowns are the positions, the velocities, the user's states, and then the states of the
//! laws.

use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::friction::{Friction, Sticking, Yielding};
use crate::error::{Error, Result};
use crate::numerics::check;
use crate::numerics::impulse::is_symmetric;
use crate::numerics::linear::{Cholesky, MatrixOps, frame_noise};
use crate::numerics::ode::default_tolerance;
use crate::numerics::scalar::{Real, epsilon, huge, is_float, plain, real, tiny, to_f64};

/// The most unknowns in a mechanism. At this size one implicit step takes seconds, and 100 MB.
const MAX_UNKNOWNS: usize = 2000;
/// The most rows of all contacts together. The algebra on the stuck rows is dense.
const MAX_ROWS: usize = 1000;

/// How far from a breakpoint the user's functions are called, in epsilons of its time. That is more
/// than the rounding error of the same time as they would compute it.
const SIDESTEP: f64 = 4.0;

/// The user's functions, on slices.
pub(super) trait Functions<T>: Send + Sync {
    /// `known` holds the positions, the velocities and the user's states. An output for which the
    /// user gave no function is left unchanged.
    fn call(
        &self,
        time: T,
        known: &[T],
        force: &mut [T],
        rates: &mut [T],
        loads: &mut [T],
    ) -> Result<()>;
}

/// A sparse row of a matrix: the column and value of each entry that is not zero.
#[derive(Clone)]
pub(super) struct Row<T>(pub(super) Vec<(usize, T)>);

impl<T: Real> Row<T> {
    /// A dual number that is zero in value is kept for its derivative.
    pub(super) fn of(entries: impl Iterator<Item = T>) -> Self {
        Self(entries.enumerate().filter(|entry| !(is_float::<T>() && entry.1.is_zero())).collect())
    }

    #[inline(always)]
    pub(super) fn times(&self, vector: &[T]) -> T {
        self.0.iter().fold(T::zero(), |sum, &(column, entry)| sum + entry * vector[column])
    }

    /// The sum of the sizes of the terms in [`times`](Self::times).
    #[inline]
    pub(super) fn size_with(&self, vector: &[T]) -> T {
        self.0.iter().fold(T::zero(), |sum, &(column, entry)| sum + (entry * vector[column]).abs())
    }

    #[inline(always)]
    pub(super) fn add_to(&self, vector: &mut [T], factor: T) {
        self.0.iter().for_each(|&(column, entry)| vector[column] += factor * entry);
    }
}

/// A contact, with the positions of its rows and states in the model.
#[derive(Clone)]
pub(super) struct Placed<'a, T> {
    pub(super) friction: Friction<'a, T>,
    /// The load, unless it changes.
    pub(super) load: Option<T>,
    pub(super) rows: Range<usize>,
    /// The range of its states among the states of all laws.
    pub(super) states: Range<usize>,
    /// The principal axes of a dry law, if it has its own. The contact's rows have been rotated
    /// into them.
    pub(super) frame: Option<Vec<T>>,
}

/// A *part*: the axes of a dry contact that stick and slide together. It has one row on a line or
/// for an independent joint, and several in a plane.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) contact: usize,
    pub(super) joint: Option<usize>,
    pub(super) rows: Vec<usize>,
    /// Whether it has friction even under no load.
    pub(super) has_cohesion: bool,
}

#[derive(Clone)]
pub(super) struct Model<'a, T> {
    pub(super) coordinates: usize,
    own_states: usize,
    pub(super) mass: DMatrix<T>,
    pub(super) rows: Vec<Row<T>>,
    /// `L⁻¹` for the factor `L·Lᵀ` of the mass matrix.
    inverse_root: DMatrix<f64>,
    /// Each row times `L⁻ᵀ`. The dot product of two is the acceleration along one row per unit of
    /// force along the other.
    pub(super) weighted_rows: Vec<Vec<f64>>,
    /// The surface's velocity along each row.
    pub(super) surface: Vec<T>,
    pub(super) contacts: Vec<Placed<'a, T>>,
    pub(super) parts: Vec<Part>,
    pub(super) functions: Option<Arc<dyn Functions<T> + 'a>>,
    breakpoints: Vec<T>,
    pub(super) tolerance: T,
}

impl<'a, T: Real> Model<'a, T> {
    pub(super) fn new(coordinates: usize, mass: &[T]) -> Result<Self> {
        at_most("unknowns", MAX_UNKNOWNS, 2 * coordinates)?;
        let mass = DMatrix::from_column_slice(coordinates, coordinates, mass);
        // With ones on the diagonal, the test does not depend on the units of the coordinates.
        let root = |i: usize| mass.entry(i, i).sqrt();
        let unit =
            DMatrix::tabulated(coordinates, |i, j| plain(mass.entry(i, j) / root(i) / root(j)));
        let is_valid = (0..coordinates).all(|i| (0..i).all(|j| is_symmetric(&unit, i, j)))
            && Cholesky::<T, DVector<T>>::with_pivots_above(unit, frame_noise(coordinates))
                .is_some();
        let inverse_root = is_valid
            .then(|| inverse_root(mass.map(to_f64)))
            .flatten()
            .ok_or(Error::MassNotPositiveDefinite)?;
        Ok(Self {
            coordinates,
            own_states: 0,
            mass,
            rows: Vec::new(),
            inverse_root,
            weighted_rows: Vec::new(),
            surface: Vec::new(),
            contacts: Vec::new(),
            parts: Vec::new(),
            functions: None,
            breakpoints: Vec::new(),
            tolerance: default_tolerance(),
        })
    }

    /// The number of unknowns that the user's functions see: positions, velocities and the user's
    /// states.
    #[inline(always)]
    pub(super) fn known(&self) -> usize {
        2 * self.coordinates + self.own_states
    }

    pub(super) fn size(&self) -> usize {
        self.known() + self.contacts.last().map_or(0, |contact| contact.states.end)
    }

    /// Where a contact's state lies among the unknowns.
    #[inline(always)]
    pub(super) fn states_of(&self, contact: &Placed<'_, T>) -> Range<usize> {
        self.known() + contact.states.start..self.known() + contact.states.end
    }

    #[inline(always)]
    pub(super) fn velocity<'y>(&self, y: &'y [T]) -> &'y [T] {
        &y[self.coordinates..2 * self.coordinates]
    }

    /// The sliding velocity along one row.
    #[inline(always)]
    pub(super) fn slip(&self, row: usize, y: &[T]) -> T {
        self.rows[row].times(self.velocity(y)) - self.surface[row]
    }

    /// Each contact with a smooth law or a law with memory, with its index.
    pub(super) fn yielding(
        &self,
    ) -> impl Iterator<Item = (usize, &Placed<'a, T>, &dyn Yielding<T>)> {
        self.contacts.iter().enumerate().filter_map(|(index, contact)| match &contact.friction {
            Friction::Yielding(law) => Some((index, contact, &**law as &dyn Yielding<T>)),
            Friction::Dry(_) => None,
        })
    }

    /// Whether a force on one part moves the other.
    pub(super) fn are_coupled(&self, first: &Part, second: &Part) -> bool {
        let overlap = |a: usize, b: usize| {
            self.weighted_rows[a].iter().zip(&self.weighted_rows[b]).any(|(a, b)| a * b != 0.0)
        };
        first.rows.iter().any(|&a| second.rows.iter().any(|&b| overlap(a, b)))
    }

    pub(super) fn set_own_states(&mut self, count: usize) -> Result<()> {
        self.own_states = count;
        at_most("unknowns", MAX_UNKNOWNS, self.size())
    }

    /// Adds a contact. `load` is `None` where it changes.
    pub(super) fn add(
        &mut self,
        friction: Friction<'a, T>,
        rows: &[&[T]],
        surface: &[T],
        load: Option<T>,
    ) -> Result<()> {
        let (axes, first) = (rows.len(), self.rows.len());
        at_most("rows", MAX_ROWS, first + axes)?;
        rows.iter()
            .try_for_each(|row| check::length("the contact's row", self.coordinates, row.len()))?;
        let (frame, states) = match &friction {
            Friction::Dry(law) => {
                self.add_parts(&**law, first..first + axes, load.unwrap_or_else(T::one))?;
                (law.frame(), 0)
            }
            Friction::Yielding(law) if load.is_none() && is_carried_by_load(&**law, axes) => {
                return Err(Error::NeedsDamping);
            }
            Friction::Yielding(law) => (None, law.start(&vec![T::zero(); axes], T::one()).len()),
        };
        for axis in 0..axes {
            let turned = |value: &dyn Fn(usize) -> T| match &frame {
                None => value(axis),
                Some(frame) => {
                    (0..axes).fold(T::zero(), |sum, i| sum + frame[axis * axes + i] * value(i))
                }
            };
            let row = Row::of((0..self.coordinates).map(|column| turned(&|i| rows[i][column])));
            let weighted = |i: usize| {
                row.0.iter().map(|&(j, entry)| self.inverse_root[(i, j)] * to_f64(entry)).sum()
            };
            self.weighted_rows.push((0..self.coordinates).map(weighted).collect());
            self.rows.push(row);
            self.surface.push(turned(&|i| surface[i]));
        }
        let taken = self.size() - self.known();
        self.contacts.push(Placed {
            friction,
            load,
            rows: first..first + axes,
            states: taken..taken + states,
            frame,
        });
        at_most("unknowns", MAX_UNKNOWNS, self.size())
    }

    fn add_parts(&mut self, law: &dyn Sticking<T>, rows: Range<usize>, load: T) -> Result<()> {
        let (loaded, unloaded) =
            (law.friction_axes(rows.len(), load)?, law.friction_axes(rows.len(), T::zero())?);
        let gripping: Vec<usize> = (0..rows.len()).filter(|&axis| loaded[axis]).collect();
        let has_joints = rows.len() > 1 && law.has_joints();
        for axes in gripping.chunks(if has_joints { 1 } else { rows.len() }) {
            self.parts.push(Part {
                contact: self.contacts.len(),
                joint: has_joints.then_some(axes[0]),
                rows: axes.iter().map(|axis| rows.start + axis).collect(),
                has_cohesion: axes.iter().any(|&axis| unloaded[axis]),
            });
        }
        Ok(())
    }

    pub(super) fn add_breakpoints(&mut self, times: Vec<T>) -> Result<()> {
        check::any_vector("breakpoints", times.len(), &times)?;
        self.breakpoints.extend(times);
        self.breakpoints.sort_by(|&a, &b| to_f64(a).total_cmp(&to_f64(b)));
        Ok(())
    }

    /// The first breakpoint after `time`, if there is one.
    pub(super) fn next_breakpoint(&self, time: T) -> Option<T> {
        self.breakpoints.get(self.breakpoints.partition_point(|&point| point <= time)).copied()
    }

    /// The range of times at which the user's functions may be called: just inside the breakpoints
    /// on either side of `time`.
    pub(super) fn window(&self, time: T) -> (T, T) {
        let (before, after) =
            self.breakpoints.split_at(self.breakpoints.partition_point(|&point| point <= time));
        let gap = |point: T| point.abs() * epsilon() * real(SIDESTEP) + tiny();
        (
            before.last().map_or(-huge::<T>(), |&point| plain(point + gap(point))),
            after.first().map_or(huge(), |&point| plain(point - gap(point))),
        )
    }
}

fn inverse_root(mass: DMatrix<f64>) -> Option<DMatrix<f64>> {
    let identity = DMatrix::identity(mass.nrows(), mass.nrows());
    mass.cholesky()?.l().solve_lower_triangular(&identity)
}

fn at_most(name: &'static str, limit: usize, found: usize) -> Result<()> {
    if found <= limit { Ok(()) } else { Err(Error::TooMany { name, limit, found }) }
}

/// Whether the law switches modes at a threshold that depends on the load, as an undamped spring
/// and slider does. Under a changing load it would switch without end.
fn is_carried_by_load<T: Real>(law: &dyn Yielding<T>, axes: usize) -> bool {
    let velocity = vec![T::one(); axes];
    let state = law.start(&velocity, T::one());
    let [light, heavy] = [1.0, 2.0].map(|load| law.switch_trigger(&state, &velocity, real(load)));
    light.zip(heavy).is_some_and(|(light, heavy)| (light - heavy).abs() > T::zero())
}
