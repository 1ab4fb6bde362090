//! The columns through which a law's nonlinear parameters enter a fit.
//!
//! | Model | Columns | Point, in logarithms |
//! |---|---|---|
//! | Stribeck | the drop | Stribeck velocity, shape if free |
//! | Dahl | the level | reach, which is level over stiffness |
//! | LuGre | the level, the damping | reach, peak ratio, Stribeck velocity, shape if free |

use super::estimate::Family;
use super::numerics::separable::{Axis, Basis};
use super::samples::Selection;
use super::track::{History, group_values};
use super::{FrictionModel, Parameter};
use crate::error::Result;
use crate::{Dahl, LuGre, Stribeck};

const SHAPES: [f64; 2] = [0.5, 4.0];

/// The range of LuGre's breakaway level over its kinetic one.
const PEAK_RATIOS: [f64; 2] = [1.0, 8.0];

/// A law, with what it needs to know of the rows.
enum Track {
    Linear,
    Stribeck(Vec<f64>),
    Dahl(History),
    LuGre(History),
}

pub(super) struct LawBasis {
    track: Track,
    /// `None` if the shape is the point's last coordinate.
    shape: Option<f64>,
    fastest: f64,
    pub(super) axes: Vec<(Parameter, Axis)>,
}

impl LawBasis {
    pub(super) fn new(
        model: FrictionModel,
        shape: Option<f64>,
        selection: &Selection<'_>,
        [slowest, fastest]: [f64; 2],
    ) -> Result<Self> {
        let reach = |history: &History, density| {
            history.reaches().map(|range| (Parameter::Stiffness, Axis::logarithmic(range, density)))
        };
        let curve = |density| {
            let velocity = Axis::logarithmic([slowest / 2.0, fastest * 2.0], density);
            let free_shape =
                shape.is_none().then(|| (Parameter::Shape, Axis::logarithmic(SHAPES, 3.0)));
            std::iter::once((Parameter::StribeckVelocity, velocity)).chain(free_shape)
        };
        let (axes, track) = match model {
            FrictionModel::CoulombViscous | FrictionModel::Asymmetric => {
                (Vec::new(), Track::Linear)
            }
            FrictionModel::Stribeck => {
                (curve(6.0).collect(), Track::Stribeck(selection.velocity.clone()))
            }
            FrictionModel::Dahl => {
                let history = History::of(selection)?;
                (vec![reach(&history, 3.0)?], Track::Dahl(history))
            }
            FrictionModel::LuGre => {
                let history = History::of(selection)?;
                let ratio = (Parameter::Breakaway, Axis::logarithmic(PEAK_RATIOS, 4.0));
                (
                    [reach(&history, 1.5)?, ratio].into_iter().chain(curve(1.5)).collect(),
                    Track::LuGre(history),
                )
            }
        };
        Ok(Self { track, shape, fastest, axes })
    }

    /// The parameter that each column's coefficient stands for.
    pub(super) fn labels(&self) -> &'static [Parameter] {
        match self.track {
            Track::Linear => &[],
            Track::Stribeck(_) => &[Parameter::Breakaway],
            Track::Dahl(_) => &[Parameter::Kinetic],
            Track::LuGre(_) => &[Parameter::Kinetic, Parameter::BristleDamping],
        }
    }

    /// The curve between two levels, from the end of the point that describes it.
    fn curve(&self, [breakaway, kinetic]: [f64; 2], point: &[f64]) -> Option<Stribeck<f64>> {
        let shape = self.shape.unwrap_or_else(|| point[1].exp());
        Stribeck::new(breakaway, kinetic, point[0].exp()).ok()?.with_shape(shape).ok()
    }
}

impl Basis for LawBasis {
    fn axes(&self) -> Vec<Axis> {
        self.axes.iter().map(|&(_, axis)| axis).collect()
    }

    fn column_count(&self) -> usize {
        self.labels().len()
    }

    fn fill(&self, point: &[f64], columns: &mut [Vec<f64>]) -> Option<()> {
        match (&self.track, columns) {
            (Track::Stribeck(velocity), [drop]) => {
                let curve = self.curve([1.0, 0.0], point)?;
                // Beyond this speed the remainder is below rounding, and not worth an exponential.
                let end = curve.stribeck_velocity() * 40_f64.powf(curve.shape().recip());
                for (entry, &v) in drop.iter_mut().zip(velocity) {
                    *entry = if v.abs() < end {
                        curve.stribeck_factor(v.abs()).copysign(v)
                    } else {
                        0.0
                    };
                }
            }
            (Track::Dahl(history), [level]) => {
                let law = Dahl::new(1.0, (-point[0]).exp()).ok()?;
                history.follow(law, |row, _, effort| level[row] = effort);
            }
            (Track::LuGre(history), [level, damping]) => {
                let (stiffness, ratio) = ((-point[0]).exp(), point[1].exp());
                let law = LuGre::new(self.curve([ratio, 1.0], &point[2..])?, stiffness).ok()?;
                let law = law.with_bristle_damping(self.fastest.recip()).ok()?;
                history.follow(law, |row, deflection, effort| {
                    level[row] = stiffness * deflection;
                    damping[row] = effort - level[row];
                });
            }
            _ => {}
        }
        Some(())
    }

    fn sketch(&self) -> Option<(Box<dyn Basis>, Vec<usize>)> {
        fn wrap<T>(kind: fn(T) -> Track, (rows, groups): (T, Vec<usize>)) -> (Track, Vec<usize>) {
            (kind(rows), groups)
        }
        let (track, groups) = match &self.track {
            Track::Linear => return None,
            Track::Stribeck(velocity) => wrap(Track::Stribeck, group_values(velocity)),
            Track::Dahl(history) => wrap(Track::Dahl, history.grouped()),
            Track::LuGre(history) => wrap(Track::LuGre, history.grouped()),
        };
        Some((Box::new(Self { track, axes: self.axes.clone(), ..*self }), groups))
    }
}

impl Family for LawBasis {
    fn to_physical(&self, coefficients: &mut [f64], point: &mut [f64]) {
        point.iter_mut().for_each(|coordinate| *coordinate = coordinate.exp());
        match self.track {
            Track::Linear => {}
            Track::Stribeck(_) => coefficients[0] += coefficients[1],
            Track::Dahl(_) => point[0] = coefficients[0] / point[0],
            Track::LuGre(_) => {
                point[0] = coefficients[0] / point[0];
                point[1] *= coefficients[0];
                coefficients[1] /= self.fastest;
            }
        }
    }
}
