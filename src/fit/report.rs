//! Prints fits and scores as text reports.

use std::fmt::{self, Display, Formatter};

use super::breakaway::Breakaway;
use super::estimate::Estimate;
use super::figure::Figure;
use super::result::Fit;
use super::rock::RateStateFit;
use super::score::Score;

/// The least and the greatest width of the column of names.
const NAME_WIDTHS: [usize; 2] = [19, 40];

/// The table of estimates, with the score below it.
fn write_estimates(out: &mut Formatter<'_>, estimates: &[Estimate], score: &Score) -> fmt::Result {
    let widths = estimates.iter().map(|estimate| estimate.parameter.to_string().chars().count());
    let width = widths.fold(NAME_WIDTHS[0], usize::max).min(NAME_WIDTHS[1]);
    writeln!(out, "{:<width$} {:>12} {:>11}   95 % interval", "parameter", "value", "std. error")?;
    for Estimate { parameter, value, standard_error, interval } in estimates {
        write!(out, "{parameter:<width$} {:12} ", Figure(*value))?;
        match standard_error.zip(*interval) {
            Some((error, [low, high])) => {
                let [error, low, high] = [error, low, high].map(Figure);
                writeln!(out, "{error:11.2}   {low:.5} to {high:.5}")?;
            }
            None => writeln!(out, "{:>11}", "unknown")?,
        }
    }
    write!(out, "{score}")
}

fn write_warnings(out: &mut Formatter<'_>, warnings: &[impl Display]) -> fmt::Result {
    warnings.iter().try_for_each(|warning| write!(out, "\nwarning: {warning}"))
}

impl Display for Score {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "RMSE {:.4} over {} samples", Figure(self.rmse), self.samples)?;
        let both_ways = self.r_squared_positive.zip(self.r_squared_negative);
        let shares = [
            ("; R² ", self.r_squared),
            (", forwards ", both_ways.map(|(positive, _)| positive)),
            (", backwards ", both_ways.map(|(_, negative)| negative)),
            ("; noise allows ", self.r_squared_ceiling),
        ];
        let mut known = shares.into_iter().filter_map(|(label, share)| Some((label, share?)));
        known.try_for_each(|(label, share)| write!(out, "{label}{share:.4}"))?;
        if self.r_squared.is_some() && self.r_squared_ceiling.is_none() {
            out.write_str("; the residuals are not noise")?;
        }
        Ok(())
    }
}

impl Display for Fit {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let [slowest, fastest] = self.speed_range.map(Figure);
        writeln!(out, "model: {}, at speeds from {slowest:.3} to {fastest:.3}", self.model)?;
        let (causes, warnings) = (self.causes(), self.ranked_warnings());
        for (cause, warning) in causes.iter().zip(&warnings) {
            writeln!(out, "warning ({cause}): {warning}")?;
        }
        write_estimates(out, &self.parameters, &self.score)?;
        write_warnings(out, &warnings[causes.len()..])
    }
}

impl Display for RateStateFit {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let ([before, after], time) = (self.velocities.map(Figure), Figure(self.step_time));
        let later = match self.later_steps().len() {
            0 => String::new(),
            count => format!(", and {count} more"),
        };
        write!(out, "model: rate-and-state ({:?}), ", self.evolution)?;
        writeln!(out, "a step from {before:.4} to {after:.4} at {time:.8}{later}")?;
        write_estimates(out, &self.parameters, &self.score)?;
        write_warnings(out, &self.warnings)
    }
}

impl Display for Breakaway {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "breakaway {:.4}", Figure(self.level))?;
        if let Some(error) = self.standard_error {
            write!(out, " ± {:.2} over {} starts", Figure(error), self.starts.len())?;
        }
        let (threshold, rate) = (Figure(self.threshold), Figure(self.ramp_rate));
        write!(out, ", at a velocity threshold of {threshold:.4} and a ramp rate of {rate:.4}")?;
        write_warnings(out, &self.warnings)
    }
}
