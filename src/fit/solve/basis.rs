//! Builds the columns that depend on a law's nonlinear parameters.
//!
//! Each unknown bears the name of the parameter that it determines, but need not equal it:
//!
//! | Unknown | In Stribeck | In Dahl and LuGre |
//! |---|---|---|
//! | `Kinetic` | a fixed column | the coefficient of the bristles' spring force |
//! | `Breakaway` | the coefficient of the drop | the logarithm of breakaway over kinetic |
//! | `Stiffness` | | the logarithm of the presliding distance, kinetic over stiffness |
//! | `BristleDamping` | | the damping times the fastest speed |
//! | `StribeckVelocity`, `Shape` | their logarithms | their logarithms |
//!
//! With a load, each coefficient has a twin `…PerLoad`, whose column is its own times the load.
//! Bristles deflect alike under any load, so their stiffness and breakaway level per load are
//! derived and not fitted.

use std::rc::Rc;
use std::sync::Arc;

use super::batched::{sharp_transition, sliding_efforts};
use super::history::{History, Stepping};
use crate::error::Result;
use crate::fit::data::selection::Selection;
use crate::fit::model::FrictionModel;
use crate::fit::numerics::linear::Column;
use crate::fit::numerics::separable::{Basis, Coordinate, Lookup};
use crate::fit::numerics::statistics::{group_means, group_values, normalised};
use crate::fit::parameter::Parameter::{self, Breakaway, BristleDamping, Kinetic};
use crate::fit::parameter::Parameter::{
    BreakawayPerLoad, BristleDampingPerLoad, KineticPerLoad, StiffnessPerLoad,
};
use crate::fit::parameter::Parameter::{Shape, Stiffness, StribeckVelocity};
use crate::fit::parameter::Ratio;
use crate::{LuGre, Stribeck};

/// The range of a free Stribeck exponent, an octave beyond the usual 1 and 2 on each side.
const SHAPES: [f64; 2] = [0.5, 4.0];

/// The range of LuGre's breakaway level over its kinetic one.
const PEAK_RATIOS: [f64; 2] = [1.0, 8.0];

/// The share of the Stribeck drop below which it is set to zero, so that products of columns do not
/// underflow. It is `exp(−40)`, which vanishes when added to 1.
const NEGLIGIBLE_DROP: f64 = 4.248e-18;

/// The kind of law, with what it needs to know of the rows.
enum Kind {
    /// A law that is linear in all its parameters, and so has only fixed columns.
    Linear,
    /// The velocity at each row, and their [`sharp_transition`].
    Stribeck(Arc<Vec<f64>>, f64),
    Dahl(History),
    LuGre(History),
}

impl Kind {
    fn stribeck(velocity: impl Into<Arc<Vec<f64>>>) -> Self {
        let velocity = velocity.into();
        let transition = sharp_transition(&velocity);
        Self::Stribeck(velocity, transition)
    }
}

pub(crate) struct LawBasis {
    kind: Kind,
    /// `None` if the shape is a coordinate.
    shape: Option<f64>,
    fastest: f64,
    /// The load at each row as a share of the largest, and the largest.
    load: Option<(Column, f64)>,
}

impl LawBasis {
    /// The basis of a model, and the coordinates to search.
    pub(crate) fn new(
        model: FrictionModel,
        shape: Option<f64>,
        stepping: Stepping,
        load: Option<&[f64]>,
        selection: &Selection<'_>,
    ) -> Result<(Self, Vec<Coordinate>)> {
        let [slowest, fastest] = selection.speed_range();
        // The Stribeck velocity may lie an octave outside the measured speeds.
        let speeds = [slowest / 2.0, fastest * 2.0];
        let history = || History::of(selection.samples, selection.rows.iter(), stepping);
        // Each coordinate has a range and a number of grid nodes per decade. The grid's size is the
        // product over its coordinates, so a model with more of them gets a coarser grid.
        let (mut grid, kind) = match model {
            FrictionModel::CoulombViscous | FrictionModel::Asymmetric => (vec![], Kind::Linear),
            FrictionModel::Stribeck => {
                (vec![(StribeckVelocity, speeds, 6.0)], Kind::stribeck(selection.velocity.clone()))
            }
            FrictionModel::Dahl => {
                let history = history()?;
                (vec![(Stiffness, history.presliding_range()?, 3.0)], Kind::Dahl(history))
            }
            FrictionModel::LuGre => {
                let history = history()?;
                let presliding = (Stiffness, history.presliding_range()?, 1.5);
                let peak = (Breakaway, PEAK_RATIOS, 4.0);
                (vec![presliding, peak, (StribeckVelocity, speeds, 1.5)], Kind::LuGre(history))
            }
        };
        if shape.is_none() && matches!(kind, Kind::Stribeck(..) | Kind::LuGre(_)) {
            grid.push((Shape, SHAPES, 3.0));
        }
        let coordinate = |(name, range, density)| Coordinate::logarithmic(name, range, density);
        let load = load.map(|load| normalised(selection.pick(load)));
        Ok((Self { kind, shape, fastest, load }, grid.into_iter().map(coordinate).collect()))
    }

    fn curve(&self, breakaway: f64, kinetic: f64, point: Lookup<'_>) -> Option<Stribeck<f64>> {
        let curve = Stribeck::new(breakaway, kinetic, point(&StribeckVelocity).exp()).ok()?;
        curve.with_shape(self.shape.unwrap_or_else(|| point(&Shape).exp())).ok()
    }
}

impl Basis for LawBasis {
    fn columns(&self) -> &[Parameter] {
        let with_twins: &[Parameter] = match self.kind {
            Kind::Linear => &[],
            Kind::Stribeck(..) => &[Breakaway, BreakawayPerLoad],
            Kind::Dahl(_) => &[Kinetic, KineticPerLoad],
            Kind::LuGre(_) => &[Kinetic, BristleDamping, KineticPerLoad, BristleDampingPerLoad],
        };
        if self.load.is_some() { with_twins } else { &with_twins[..with_twins.len() / 2] }
    }

    fn derived(&self) -> &[Parameter] {
        match (&self.kind, &self.load) {
            (Kind::Dahl(_), Some(_)) => &[StiffnessPerLoad],
            (Kind::LuGre(_), Some(_)) => &[BreakawayPerLoad, StiffnessPerLoad],
            _ => &[],
        }
    }

    fn fill(&self, point: Lookup<'_>, columns: &mut [Column]) -> Option<()> {
        let count = if self.load.is_some() { columns.len() / 2 } else { columns.len() };
        let (own, twins) = columns.split_at_mut(count);
        match (&self.kind, &mut *own) {
            (Kind::Stribeck(velocity, transition), [drop]) => {
                let curve = self.curve(1.0, 0.0, point)?;
                let (curve, drop) =
                    (curve.with_transition_velocity(*transition).ok()?, drop.as_mut_slice());
                sliding_efforts(&curve, velocity, None, NEGLIGIBLE_DROP, drop).ok()?;
            }
            (Kind::Dahl(history), [spring]) => {
                let flat = Stribeck::new(1.0, 1.0, self.fastest).ok()?;
                let law = LuGre::new(flat, (-point(&Stiffness)).exp()).ok()?;
                let spring = spring.as_mut_slice();
                history.follow(&law, |row, effort, _| spring[row] = effort);
            }
            (Kind::LuGre(history), [spring, damper]) => {
                let (stiffness, ratio) = ((-point(&Stiffness)).exp(), point(&Breakaway).exp());
                let law = LuGre::new(self.curve(ratio, 1.0, point)?, stiffness).ok()?;
                let law = law.with_bristle_damping(self.fastest.recip()).ok()?;
                let (spring, damper) = (spring.as_mut_slice(), damper.as_mut_slice());
                history.follow(&law, |row, of_spring, of_damper| {
                    (spring[row], damper[row]) = (of_spring, of_damper);
                });
            }
            _ => {}
        }
        if let Some((load, _)) = &self.load {
            twins.iter_mut().zip(own).for_each(|(twin, own)| *twin = own.component_mul(load));
        }
        Some(())
    }

    fn physical(&self, parameter: &Parameter, unknown: Lookup<'_>) -> f64 {
        let per_load = |name| unknown(name) / self.load.as_ref().map_or(1.0, |load| load.1);
        match (parameter, &self.kind) {
            (Breakaway, Kind::Stribeck(..)) => unknown(&Breakaway) + unknown(&Kinetic),
            (Breakaway, _) => unknown(&Breakaway).exp() * unknown(&Kinetic),
            (Stiffness, _) => unknown(&Kinetic) / unknown(&Stiffness).exp(),
            (BristleDamping, _) => unknown(parameter) / self.fastest,
            (StribeckVelocity | Shape, _) => unknown(parameter).exp(),
            (KineticPerLoad, Kind::Dahl(_) | Kind::LuGre(_)) => per_load(parameter),
            (BreakawayPerLoad, Kind::Stribeck(..)) => {
                per_load(parameter) + unknown(&KineticPerLoad)
            }
            (BreakawayPerLoad, _) => unknown(&Breakaway).exp() * per_load(&KineticPerLoad),
            (StiffnessPerLoad, _) => per_load(&KineticPerLoad) / unknown(&Stiffness).exp(),
            (BristleDampingPerLoad, _) => per_load(parameter) / self.fastest,
            _ => unknown(parameter),
        }
    }

    fn ratio(&self, parameter: &Parameter, coordinate: f64) -> Option<(Ratio, f64)> {
        match (parameter, &self.kind) {
            // At a ratio of 1, the warning is that breakaway has reached the kinetic level instead.
            (Breakaway, Kind::LuGre(_)) if coordinate > 0.0 => {
                Some((Ratio::Peak, coordinate.exp()))
            }
            (Stiffness, _) => Some((Ratio::PreslidingDistance, coordinate.exp())),
            _ => None,
        }
    }

    fn grouped(&self) -> Option<(Rc<dyn Basis>, Vec<usize>)> {
        fn wrap<T>(kind: fn(T) -> Kind, (rows, groups): (T, Vec<usize>)) -> (Kind, Vec<usize>) {
            (kind(rows), groups)
        }
        let (kind, groups) = match &self.kind {
            Kind::Linear => return None,
            Kind::Stribeck(velocity, _) => wrap(Kind::stribeck, group_values(velocity)),
            Kind::Dahl(history) => wrap(Kind::Dahl, history.grouped()),
            Kind::LuGre(history) => wrap(Kind::LuGre, history.grouped()),
        };
        let count = groups.iter().max()? + 1;
        let means = |(load, unit): &(Column, f64)| {
            (group_means(load.as_slice(), &groups, count).into(), *unit)
        };
        Some((Rc::new(Self { kind, load: self.load.as_ref().map(means), ..*self }), groups))
    }
}
