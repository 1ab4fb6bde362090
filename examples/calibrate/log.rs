//! Turns files into samples: plain rows, trajectories or the means of dwells.

use std::borrow::Cow;
use std::path::PathBuf;

use friction_models::Error;
use friction_models::fit::{DwellLog, Samples, Smoothing, Trajectory, unwrap_angles};

use crate::options::Options;
use crate::request::Role;
use crate::rust_code::literal;
use crate::stamps::Basis;
use crate::support::Outcome;
use crate::table::{Table, median, read_text};
use crate::{simulated, units};

/// The position and the velocity are compared over about this many stretches of each run.
const STRETCHES: usize = 200;

/// The accepted ratio of the position's change to the integral of the velocity. Outside it, a note
/// warns that a unit may be wrong.
const AGREEMENT: std::ops::Range<f64> = 0.8..1.25;

/// The samples of all runs, and what their columns are called.
pub struct Log {
    pub samples: Samples,
    /// Each file's name, and its table without the rows.
    tables: Vec<(String, Table)>,
}

impl Log {
    /// Reads these files, or the simulated log if there is none.
    pub fn read(
        options: &Options,
        files: &[PathBuf],
        note: &mut dyn FnMut(String),
    ) -> Outcome<Self> {
        // Messages name their file only if there are several.
        let mut sources: Vec<String> = vec![String::new()];
        if files.len() > 1 {
            sources = files.iter().map(|path| format!("{}: ", path.display())).collect();
        }
        let mut tables = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            let text = files.get(index).map_or_else(simulated::log, |path| read_text(path))?;
            let table = Table::parse(&text, &options.request());
            drop(text);
            let table = table.and_then(|table| checked(options, table));
            tables.push(table.map_err(|error| format!("{source}{error}"))?);
        }
        for role in [Role::Time, Role::Position, Role::Load] {
            if tables.iter().any(|table| table.column(role).is_none()) {
                for table in
                    tables.iter_mut().filter(|t| t.column(role).is_some_and(|c| c.is_optional))
                {
                    table.give_up(role, "another file lacks it".into())?;
                }
            }
        }
        let mut runs = Vec::new();
        for (table, source) in tables.iter().zip(&sources) {
            table.notes.iter().for_each(|text| note(format!("{source}{text}")));
            if !files.is_empty() {
                doubts(options, table).iter().for_each(|text| note(format!("{source}{text}")));
            }
            for rows in &table.runs {
                let run = Run { table, rows };
                runs.push(run.samples(options).map_err(|e| format!("{source}{}", run.locate(e)))?);
            }
        }
        tables.iter_mut().for_each(Table::forget_rows);
        let (given, samples) = (runs.len(), Samples::join(runs)?);
        if files.is_empty() {
            note(simulated::NOTICE.into());
        }
        match samples.runs().len() {
            1 => {}
            count if count == given => note(format!("the log has {count} runs")),
            count => note(format!(
                "the log has {count} runs, since its clock pauses or restarts; if they are \
                 different joints, pick one with --where COL=VALUE"
            )),
        }
        let names = files.iter().map(|path| path.display().to_string());
        let tables = names.chain(["the simulated log".into()]).zip(tables).collect();
        Ok(Self { samples, tables })
    }

    pub fn label(&self, role: Role) -> Option<&str> {
        Some(&self.tables.first()?.1.column(role)?.label)
    }

    /// Says which column of the fit, if any, is stated to be in other units than SI.
    pub fn other_unit(&self, is_velocity_derived: bool) -> Option<String> {
        self.tables.iter().find_map(|(_, table)| {
            let velocity = table.column(Role::Velocity).filter(|_| !is_velocity_derived);
            let motion = velocity.or(table.column(Role::Position));
            motion.into_iter().chain(table.column(Role::Effort)).find_map(|column| {
                let unit = column.unit_of_values().filter(|unit| !units::is_si(unit))?;
                Some(format!("the {} column is in {unit:?}", column.role.flag()))
            })
        })
    }

    /// Checks that the files of this log, and of a `second` one, agree on their units.
    pub fn compare_units(
        &self,
        second: Option<&Self>,
        options: &Options,
        note: &mut dyn FnMut(String),
    ) -> Outcome {
        let tables = self.tables.iter().chain(second.into_iter().flat_map(|log| &log.tables));
        let files: Vec<_> = tables.map(|(name, table)| (name.as_str(), table)).collect();
        units::compare(&files, files.iter().any(|(_, table)| time_matters(options, table)), note)
    }
}

/// Whether the unit of the time changes the fit.
fn time_matters(options: &Options, table: &Table) -> bool {
    let may_use_it = options.auto && table.column(Role::Time).is_some();
    options.needs_time() || may_use_it || table.column(Role::Velocity).is_none()
}

/// Notes on what is assumed of a table's load and time.
fn doubts(options: &Options, table: &Table) -> Vec<String> {
    let mut notes = Vec::new();
    let load = table.column(Role::Load).filter(|load| !load.is_optional);
    if let Some(row) = load.and_then(|load| load.values.iter().position(|&value| value < 0.0)) {
        let line = table.lines[row];
        notes.push(format!("the load is negative, first on line {line}, so its size is taken"));
    }
    if !time_matters(options, table) {
        return notes;
    }
    if let Basis::Assumed { step } = table.time_basis {
        notes.push(format!(
            "the time has no unit and is taken as seconds, so the rows are {} s apart; \
             --time-unit overrides",
            literal(step)
        ));
    }
    let mut ratios = table.runs.iter().filter_map(|rows| Run { table, rows }.travel_ratio());
    notes.extend(ratios.find(|ratio| !AGREEMENT.contains(ratio)).map(|ratio| {
        format!(
            "the position moves {ratio:.2e} times as far as the velocity and the time say; unless \
             their units (such as degrees and rad/s), signs or a gear explain that, the time's \
             unit or --rate is wrong"
        )
    }));
    notes
}

/// Checks a table, and drops an automatically found time column that cannot make a trajectory.
/// Steady samples may well be sorted by speed, or be too few to differentiate.
fn checked(options: &Options, mut table: Table) -> Outcome<Table> {
    if options.unwrap.is_some() && table.column(Role::Position).is_none() {
        return Err("--unwrap needs a position; name its column with --position".into());
    }
    if let Basis::Unknown(reason) = &table.time_basis
        && time_matters(options, &table)
    {
        let advice = "pass --time-unit with s, ms, us, ns, min or h, or save the time in one";
        return Err(format!("{reason}; {advice}").into());
    }
    if table.column(Role::Time).is_some_and(|time| time.is_optional) {
        let fault = table.runs.iter().find_map(|rows| {
            let run = Run { table: &table, rows };
            let time = run.column(Role::Time)?;
            let still = vec![0.0; time.len()];
            let trial = Trajectory::from_velocities(&time, &still, &still);
            let trial = trial.and_then(|log| log.with_smoothing(Smoothing::Off)?.samples());
            trial.err().map(|error| run.locate(error))
        });
        if let Some(fault) = fault {
            table.give_up(Role::Time, fault)?;
        }
    }
    Ok(table)
}

/// The rows of a table that make up one run.
struct Run<'a> {
    table: &'a Table,
    rows: &'a [usize],
}

impl Run<'_> {
    fn column(&self, role: Role) -> Option<Cow<'_, [f64]>> {
        let values = &self.table.column(role)?.values;
        let picked = || self.rows.iter().map(|&row| values[row]).collect();
        Some(if self.rows.len() == values.len() { values.into() } else { picked() })
    }

    /// The change of the position over the integral of the velocity, where the joint moves fast.
    fn travel_ratio(&self) -> Option<f64> {
        let [time, position, velocity] =
            [Role::Time, Role::Position, Role::Velocity].map(|role| self.column(role));
        let (time, position, velocity) = (time?, position?, velocity?);
        // Short stretches seldom hold a reversal or a wrap, and the median ignores those.
        let length = (time.len() / STRETCHES).clamp(1, 20);
        let step = |k: usize| (velocity[k] + velocity[k + 1]) / 2.0 * (time[k + 1] - time[k]);
        let stretch =
            |k: usize| (position[k + length] - position[k], (k..k + length).map(step).sum());
        let stretches: Vec<(f64, f64)> =
            (0..time.len().saturating_sub(length)).step_by(length).map(stretch).collect();
        let usual =
            stretches.iter().map(|(_, said)| said.abs()).sum::<f64>() / stretches.len() as f64;
        let fast = stretches.iter().filter(|(_, said)| said.abs() > usual / 2.0);
        median(fast.map(|(moved, said)| moved / said))
    }

    fn samples(&self, options: &Options) -> friction_models::Result<Samples> {
        let (effort, velocity) =
            (self.column(Role::Effort).unwrap_or_default(), self.column(Role::Velocity));
        let mut position = self.column(Role::Position);
        if let (Some(turn), Some(angle)) = (options.turn(), &mut position) {
            *angle = unwrap_angles(angle, turn)?.into();
        }
        let mut load = self.column(Role::Load);
        // Friction grows with the size of a load, whichever way it acts.
        load.iter_mut().flat_map(Cow::to_mut).for_each(|load| *load = load.abs());
        let smoothing = options.cutoff.map_or(Smoothing::Automatic, Smoothing::Cutoff);
        let mut samples = match (self.column(Role::Time), velocity) {
            (Some(time), Some(velocity)) => Trajectory::from_velocities(&time, &velocity, &effort)?
                .with_smoothing(smoothing)?
                .samples()?,
            (Some(time), None) => {
                let position = position.as_deref().unwrap_or_default();
                Trajectory::from_positions(&time, position, &effort)?
                    .with_smoothing(smoothing)?
                    .samples()?
            }
            (None, velocity) => Samples::new(&velocity.unwrap_or_default(), &effort)?,
        };
        if let Some(position) = position {
            samples = samples.with_position(&position)?;
        }
        if options.derive_velocity {
            samples = samples.with_derived_velocity()?;
        }
        if options.averages_dwells() {
            let (command, mut log) =
                (self.column(Role::Command), DwellLog::new(samples.velocity(), &effort)?);
            if let Some(command) = &command {
                log = log.with_command(command)?;
            }
            if let Some(load) = &load {
                log = log.with_load(load)?;
            }
            return log.samples();
        }
        if let Some(load) = load {
            samples = samples.with_load(&load)?;
        }
        if let Some(weights) = self.column(Role::Weight) {
            samples = samples.with_weights(&weights)?;
        }
        for (index, name) in options.regressor.iter().enumerate() {
            samples = samples
                .with_regressor(name, &self.column(Role::Regressor(index)).unwrap_or_default())?;
        }
        Ok(samples)
    }

    /// The library's error, with a row's index turned into its line in the file.
    fn locate(&self, error: Error) -> String {
        let line = |row: usize| self.table.lines[self.rows[row]];
        match error {
            Error::Parameter { name, index: Some(row), value, rule, .. } => {
                format!("line {}: {name} is {value}, but must be {rule}", line(row))
            }
            other if self.table.runs.len() > 1 => format!("the run from line {}: {other}", line(0)),
            other => other.to_string(),
        }
    }
}
