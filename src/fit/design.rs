//! Each friction model as columns of a separable least-squares problem.

use super::estimate::Family;
use super::samples::{Motion, Selection};
use super::{Fitter, FrictionModel, Parameter, require_count};
use crate::check;
use crate::error::Result;
use crate::numerics::separable::{Axis, Basis, Column, Problem};
use crate::numerics::statistics::mean;
use crate::scalar::sign;
use crate::{Dahl, LuGre, Stribeck};

const SHAPES: [f64; 2] = [0.5, 4.0];

/// The range of LuGre's breakaway level over its kinetic one.
const PEAK_RATIOS: [f64; 2] = [1.0, 8.0];

/// One model on one selection of rows.
///
/// | Model | Columns of the basis | Point, in logarithms |
/// |---|---|---|
/// | Stribeck | the drop | Stribeck velocity, shape if free |
/// | Dahl | the level | reach, which is level over stiffness |
/// | LuGre | the level, the damping | reach, peak ratio, Stribeck velocity, shape if free |
pub(super) struct Design<'a> {
    pub(super) model: FrictionModel,
    fitter: &'a Fitter,
    selection: &'a Selection<'a>,
    speeds: [f64; 2],
    axes: Vec<(Parameter, Axis)>,
}

impl<'a> Design<'a> {
    /// Checks that the rows can determine the model. Some row must move.
    pub(super) fn new(
        model: FrictionModel,
        fitter: &'a Fitter,
        selection: &'a Selection<'a>,
        speeds: [f64; 2],
    ) -> Result<Self> {
        let mut axes = Vec::new();
        if model.has_memory() {
            let density = if model == FrictionModel::Dahl { 3.0 } else { 1.5 };
            let reaches = reaches(selection.samples.motion()?)?;
            axes.push((Parameter::Stiffness, Axis::logarithmic(reaches, density)));
        }
        if model == FrictionModel::LuGre {
            axes.push((Parameter::Breakaway, Axis::logarithmic(PEAK_RATIOS, 4.0)));
        }
        if matches!(model, FrictionModel::Stribeck | FrictionModel::LuGre) {
            let density = if model.has_memory() { 1.5 } else { 6.0 };
            let velocities = [speeds[0] / 2.0, speeds[1] * 2.0];
            axes.push((Parameter::StribeckVelocity, Axis::logarithmic(velocities, density)));
            if fitter.shape.is_none() {
                axes.push((Parameter::Shape, Axis::logarithmic(SHAPES, 3.0)));
            }
        }
        let design = Self { model, fitter, selection, speeds, axes };
        design.check_speeds()?;
        Ok(design)
    }

    fn check_speeds(&self) -> Result<()> {
        let require = |name, needed, test: fn(f64) -> bool| {
            require_count(name, needed, self.selection.distinct_speeds(needed, test))
        };
        match self.model {
            FrictionModel::Asymmetric => {
                require("different positive velocities", 2, |velocity| velocity > 0.0)?;
                require("different negative velocities", 2, |velocity| velocity < 0.0)
            }
            FrictionModel::Stribeck => require("different speeds", 3 + self.axes.len(), |_| true),
            _ => Ok(()),
        }
    }

    fn basis_labels(&self) -> &'static [Parameter] {
        match self.model {
            FrictionModel::CoulombViscous | FrictionModel::Asymmetric => &[],
            FrictionModel::Stribeck => &[Parameter::Breakaway],
            FrictionModel::Dahl => &[Parameter::Kinetic],
            FrictionModel::LuGre => &[Parameter::Kinetic, Parameter::BristleDamping],
        }
    }

    /// The problem, and the parameter that each of its unknowns stands for.
    pub(super) fn problem(&self) -> Result<(Problem<'_>, Vec<Parameter>)> {
        let (selection, samples) = (self.selection, self.selection.samples);
        let (mut labels, mut columns) = (self.basis_labels().to_vec(), Vec::new());
        let mut add = |label: Parameter, values: Vec<f64>| {
            columns.push(Column { values, non_negative: !label.is_signed() });
            labels.push(label);
        };
        let of_velocity =
            |term: fn(f64) -> f64| selection.velocity.iter().map(|&v| term(v)).collect();
        let is_asymmetric = self.model == FrictionModel::Asymmetric;
        // An offset is the same thing as a difference between the levels.
        if is_asymmetric && !self.fitter.offset {
            add(Parameter::KineticPositive, of_velocity(|v| sign(v).max(0.0)));
            add(Parameter::KineticNegative, of_velocity(|v| sign(v).min(0.0)));
        } else if !self.model.has_memory() {
            add(Parameter::Kinetic, of_velocity(sign));
        }
        if is_asymmetric {
            add(Parameter::ViscousPositive, of_velocity(|v| v.max(0.0)));
            add(Parameter::ViscousNegative, of_velocity(|v| v.min(0.0)));
        } else {
            add(Parameter::Viscous, selection.velocity.clone());
        }
        if self.fitter.inertia {
            add(Parameter::Inertia, selection.pick(&samples.motion()?.acceleration));
        }
        if self.fitter.offset {
            add(Parameter::Offset, vec![1.0; selection.rows.len()]);
        }
        for (name, values) in &samples.regressors {
            add(Parameter::Regressor(name.clone()), selection.pick(values));
        }
        labels.extend(self.axes.iter().map(|(label, _)| label.clone()));
        require_count("usable samples", labels.len() + 1, selection.rows.len())?;
        let problem = Problem::new(self, columns, selection.pick(&samples.effort));
        match selection.weights() {
            Some(weights) => Ok((problem.weighted(&weights), labels)),
            None => Ok((problem, labels)),
        }
    }

    /// The curve between two levels, from the end of the point that describes it.
    fn curve(&self, [breakaway, kinetic]: [f64; 2], point: &[f64]) -> Option<Stribeck<f64>> {
        let shape = self.fitter.shape.unwrap_or_else(|| point[1].exp());
        Stribeck::new(breakaway, kinetic, point[0].exp()).ok()?.with_shape(shape).ok()
    }

    /// The entries of a series over all rows that belong to the selected ones.
    fn selected<T>(&self, series: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        let mut wanted = self.selection.rows.iter().peekable();
        series.enumerate().filter_map(move |(row, entry)| wanted.next_if_eq(&&row).map(|_| entry))
    }
}

/// The reaches worth trying: from far less than one step to more than the whole stroke.
fn reaches(motion: &Motion) -> Result<[f64; 2]> {
    let (mut position, mut low, mut high) = (0.0_f64, 0.0_f64, 0.0_f64);
    let travels: Vec<f64> = motion
        .steps()
        .map(|(velocity, dt)| {
            position += velocity * dt;
            (low, high) = (low.min(position), high.max(position));
            (velocity * dt).abs()
        })
        .collect();
    check::no_overflow("distance travelled", &[high - low])?;
    Ok([mean(&travels) / 1000.0, (high - low) * 10.0])
}

impl Basis for Design<'_> {
    fn axes(&self) -> Vec<Axis> {
        self.axes.iter().map(|&(_, axis)| axis).collect()
    }

    fn column_count(&self) -> usize {
        self.basis_labels().len()
    }

    fn fill(&self, point: &[f64], columns: &mut [Vec<f64>]) -> Option<()> {
        let motion = self.selection.samples.motion.as_ref();
        match (self.model, columns) {
            (FrictionModel::Stribeck, [drop]) => {
                let curve = self.curve([1.0, 0.0], point)?;
                // Beyond this speed the remainder is below rounding, and not worth an exponential.
                let end = curve.stribeck_velocity() * 40_f64.powf(curve.shape().recip());
                for (entry, &v) in drop.iter_mut().zip(&self.selection.velocity) {
                    *entry = if v.abs() < end { curve.remainder(v.abs()).copysign(v) } else { 0.0 };
                }
            }
            (FrictionModel::Dahl, [level]) => {
                let law = Dahl::new(1.0, (-point[0]).exp()).ok()?;
                for (entry, (_, effort)) in level.iter_mut().zip(self.selected(motion?.drive(law)))
                {
                    *entry = effort;
                }
            }
            (FrictionModel::LuGre, [level, damping]) => {
                let (stiffness, curve) =
                    ((-point[0]).exp(), self.curve([point[1].exp(), 1.0], &point[2..])?);
                let law = LuGre::new(curve, stiffness).ok()?;
                let law = law.with_bristle_damping(self.speeds[1].recip()).ok()?;
                for (index, (deflection, effort)) in self.selected(motion?.drive(law)).enumerate() {
                    level[index] = stiffness * deflection;
                    damping[index] = effort - level[index];
                }
            }
            _ => {}
        }
        Some(())
    }
}

impl Family for Design<'_> {
    fn to_physical(&self, coefficients: &mut [f64], point: &mut [f64]) {
        point.iter_mut().for_each(|coordinate| *coordinate = coordinate.exp());
        if self.model == FrictionModel::Stribeck {
            coefficients[0] += coefficients[1];
        }
        if self.model.has_memory() {
            point[0] = coefficients[0] / point[0];
        }
        if self.model == FrictionModel::LuGre {
            point[1] *= coefficients[0];
            coefficients[1] /= self.speeds[1];
        }
    }
}
