//! The columns through which a law's nonlinear parameters enter a fit.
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

use std::rc::Rc;

use super::history::History;
use super::model::FrictionModel;
use super::numerics::linear::Column;
use super::numerics::separable::{Basis, Coordinate, Lookup};
use super::numerics::statistics::group_values;
use super::parameter::Parameter::{self, Breakaway, BristleDamping, Kinetic};
use super::parameter::Parameter::{Shape, Stiffness, StribeckVelocity};
use super::samples::Selection;
use crate::error::Result;
use crate::{Dahl, LuGre, Stribeck};

/// The range of a free Stribeck exponent, an octave beyond the usual 1 and 2 on each side.
const SHAPES: [f64; 2] = [0.5, 4.0];

/// The range of LuGre's breakaway level over its kinetic one.
const PEAK_RATIOS: [f64; 2] = [1.0, 8.0];

/// Beyond this exponent, `exp(−x)` is below the rounding of 1 and is not worth computing.
const NEGLIGIBLE_EXPONENT: f64 = 40.0;

/// The kind of law, with what it needs to know of the rows.
enum Kind {
    /// A law that is linear in all its parameters, and so has only fixed columns.
    Linear,
    /// The velocity at each row.
    Stribeck(Vec<f64>),
    Dahl(History),
    LuGre(History),
}

pub(super) struct LawBasis {
    kind: Kind,
    /// `None` if the shape is a coordinate.
    shape: Option<f64>,
    fastest: f64,
}

impl LawBasis {
    /// The basis of a model, and the coordinates to search.
    pub(super) fn new(
        model: FrictionModel,
        shape: Option<f64>,
        selection: &Selection<'_>,
    ) -> Result<(Self, Vec<Coordinate>)> {
        let [slowest, fastest] = selection.speed_range();
        // The Stribeck velocity may lie an octave outside the measured speeds.
        let speeds = [slowest / 2.0, fastest * 2.0];
        // Each coordinate has a range and a number of grid nodes per decade. The grid's size is the
        // product over its coordinates, so a model with more of them gets a coarser grid.
        let (mut grid, kind) = match model {
            FrictionModel::CoulombViscous | FrictionModel::Asymmetric => (vec![], Kind::Linear),
            FrictionModel::Stribeck => {
                (vec![(StribeckVelocity, speeds, 6.0)], Kind::Stribeck(selection.velocity.clone()))
            }
            FrictionModel::Dahl => {
                let history = History::of(selection)?;
                (vec![(Stiffness, history.presliding_range()?, 3.0)], Kind::Dahl(history))
            }
            FrictionModel::LuGre => {
                let history = History::of(selection)?;
                let presliding = (Stiffness, history.presliding_range()?, 1.5);
                let peak = (Breakaway, PEAK_RATIOS, 4.0);
                (vec![presliding, peak, (StribeckVelocity, speeds, 1.5)], Kind::LuGre(history))
            }
        };
        if shape.is_none() && matches!(kind, Kind::Stribeck(_) | Kind::LuGre(_)) {
            grid.push((Shape, SHAPES, 3.0));
        }
        let coordinate = |(name, range, density)| Coordinate::logarithmic(name, range, density);
        Ok((Self { kind, shape, fastest }, grid.into_iter().map(coordinate).collect()))
    }

    fn curve(&self, breakaway: f64, kinetic: f64, point: Lookup<'_>) -> Option<Stribeck<f64>> {
        let curve = Stribeck::new(breakaway, kinetic, point(&StribeckVelocity).exp()).ok()?;
        curve.with_shape(self.shape.unwrap_or_else(|| point(&Shape).exp())).ok()
    }
}

impl Basis for LawBasis {
    fn columns(&self) -> &[Parameter] {
        match self.kind {
            Kind::Linear => &[],
            Kind::Stribeck(_) => &[Breakaway],
            Kind::Dahl(_) => &[Kinetic],
            Kind::LuGre(_) => &[Kinetic, BristleDamping],
        }
    }

    fn fill(&self, point: Lookup<'_>, columns: &mut [Column]) -> Option<()> {
        match (&self.kind, columns) {
            (Kind::Stribeck(velocity), [drop]) => {
                let curve = self.curve(1.0, 0.0, point)?;
                let end =
                    curve.stribeck_velocity() * NEGLIGIBLE_EXPONENT.powf(curve.shape().recip());
                for (entry, &v) in drop.as_mut_slice().iter_mut().zip(velocity) {
                    *entry = if v.abs() < end {
                        curve.stribeck_factor(v.abs()).copysign(v)
                    } else {
                        0.0
                    };
                }
            }
            (Kind::Dahl(history), [spring]) => {
                let law = Dahl::new(1.0, (-point(&Stiffness)).exp()).ok()?;
                let spring = spring.as_mut_slice();
                history.follow(law, |row, _, effort| spring[row] = effort);
            }
            (Kind::LuGre(history), [spring, damping]) => {
                let (stiffness, ratio) = ((-point(&Stiffness)).exp(), point(&Breakaway).exp());
                let law = LuGre::new(self.curve(ratio, 1.0, point)?, stiffness).ok()?;
                let law = law.with_bristle_damping(self.fastest.recip()).ok()?;
                let (spring, damping) = (spring.as_mut_slice(), damping.as_mut_slice());
                history.follow(law, |row, deflection, effort| {
                    spring[row] = stiffness * deflection;
                    damping[row] = effort - stiffness * deflection;
                });
            }
            _ => {}
        }
        Some(())
    }

    fn physical(&self, parameter: &Parameter, unknown: Lookup<'_>) -> f64 {
        let own = unknown(parameter);
        match (parameter, &self.kind) {
            (Breakaway, Kind::Stribeck(_)) => own + unknown(&Kinetic),
            (Breakaway, _) => own.exp() * unknown(&Kinetic),
            (Stiffness, _) => unknown(&Kinetic) / own.exp(),
            (BristleDamping, _) => own / self.fastest,
            (StribeckVelocity | Shape, _) => own.exp(),
            _ => own,
        }
    }

    fn grouped(&self) -> Option<(Rc<dyn Basis>, Vec<usize>)> {
        fn wrap<T>(kind: fn(T) -> Kind, (rows, groups): (T, Vec<usize>)) -> (Kind, Vec<usize>) {
            (kind(rows), groups)
        }
        let (kind, groups) = match &self.kind {
            Kind::Linear => return None,
            Kind::Stribeck(velocity) => wrap(Kind::Stribeck, group_values(velocity)),
            Kind::Dahl(history) => wrap(Kind::Dahl, history.grouped()),
            Kind::LuGre(history) => wrap(Kind::LuGre, history.grouped()),
        };
        Some((Rc::new(Self { kind, ..*self }), groups))
    }
}
