//! From files to samples: as they are, as trajectories or as the means of dwells.

use std::f64::consts::TAU;
use std::path::PathBuf;

use friction_models::Error;
use friction_models::fit::{DwellLog, Samples, Smoothing, Trajectory, unwrap_angles};

use crate::options::Options;
use crate::request::Role;
use crate::simulated;
use crate::support::Outcome;
use crate::table::{Table, read_text};

/// The samples of all runs, and what their columns are called.
pub struct Log {
    pub samples: Samples,
    labels: Vec<(Role, String)>,
}

impl Log {
    /// Reads these files, or the simulated log if there is none.
    pub fn read(
        options: &Options,
        files: &[PathBuf],
        note: &mut dyn FnMut(String),
    ) -> Outcome<Self> {
        // Messages name their file only where there is a choice.
        let mut sources: Vec<String> = vec![String::new()];
        if files.len() > 1 {
            sources = files.iter().map(|path| format!("{}: ", path.display())).collect();
        }
        let mut tables = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            let text = files.get(index).map_or_else(simulated::log, |path| read_text(path))?;
            let table = Table::parse(&text, &options.request()).and_then(|t| checked(options, t));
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
            for rows in &table.runs {
                let run = Run { table, rows };
                runs.push(run.samples(options).map_err(|e| format!("{source}{}", run.locate(e)))?);
            }
        }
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
        let labels = tables[0].columns.iter().map(|c| (c.role, c.label.clone())).collect();
        Ok(Self { samples, labels })
    }

    pub fn label(&self, role: Role) -> Option<&str> {
        self.labels.iter().find(|(own, _)| *own == role).map(|(_, label)| label.as_str())
    }
}

/// Gives up a time column that was only found, if no trajectory can be made of it. Steady samples
/// may well be sorted by speed, or be too few to differentiate.
fn checked(options: &Options, mut table: Table) -> Outcome<Table> {
    if options.unwrap.is_some() && table.column(Role::Position).is_none() {
        return Err("--unwrap needs a position; name its column with --position".into());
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

/// Some rows of a table.
struct Run<'a> {
    table: &'a Table,
    rows: &'a [usize],
}

impl Run<'_> {
    fn column(&self, role: Role) -> Option<Vec<f64>> {
        let column = self.table.column(role)?;
        Some(self.rows.iter().map(|&row| column.values[row]).collect())
    }

    fn samples(&self, options: &Options) -> friction_models::Result<Samples> {
        let (effort, velocity) =
            (self.column(Role::Effort).unwrap_or_default(), self.column(Role::Velocity));
        let mut position = self.column(Role::Position);
        if let (Some(turn), Some(angle)) = (options.unwrap, &mut position) {
            *angle = unwrap_angles(angle, turn.unwrap_or(TAU))?;
        }
        let mut load = self.column(Role::Load);
        if options.load.is_none() {
            // A load that was only found serves the report, which asks about its size.
            load.iter_mut().flatten().for_each(|load| *load = load.abs());
        }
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
        if let Some(position) = position {
            samples = samples.with_position(&position)?;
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
