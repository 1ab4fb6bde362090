//! Results as text.

use std::fmt::{self, Display, Formatter};

use super::{Breakaway, Estimate, Fit, RateStateFit, Score, Warning};

/// A number with as many significant digits as the precision asks for, or else six.
pub(super) struct Figure(pub(super) f64);

impl Display for Figure {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let scientific = format!("{:.*e}", out.precision().unwrap_or(6).max(1) - 1, self.0);
        let rounded: f64 = scientific.parse().unwrap_or(self.0);
        let is_plain = rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs());
        let text = if is_plain { format!("{}", rounded + 0.0) } else { format!("{rounded:e}") };
        write!(out, "{text:>width$}", width = out.width().unwrap_or(0))
    }
}

fn write_estimates(out: &mut Formatter<'_>, estimates: &[Estimate]) -> fmt::Result {
    writeln!(out, "{:<19} {:>12} {:>11}   95 % interval", "parameter", "value", "std. error")?;
    for Estimate { parameter, value, standard_error, interval } in estimates {
        write!(out, "{parameter:<19} {:12} ", Figure(*value))?;
        match standard_error.zip(*interval) {
            Some((error, [low, high])) => {
                writeln!(
                    out,
                    "{:11.2}   {:.5} to {:.5}",
                    Figure(error),
                    Figure(low),
                    Figure(high)
                )?;
            }
            None => writeln!(out, "{:>11}", "unknown")?,
        }
    }
    Ok(())
}

fn write_warnings(out: &mut Formatter<'_>, warnings: &[Warning]) -> fmt::Result {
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
        known.try_for_each(|(label, share)| write!(out, "{label}{share:.4}"))
    }
}

impl Display for Fit {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let [slowest, fastest] = self.speed_range.map(Figure);
        writeln!(out, "model: {}, at speeds from {slowest:.3} to {fastest:.3}", self.model)?;
        write_estimates(out, &self.parameters)?;
        write!(out, "{}", self.score)?;
        write_warnings(out, &self.warnings)
    }
}

impl Display for RateStateFit {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let ([before, after], time) = (self.velocities.map(Figure), Figure(self.step_time));
        writeln!(
            out,
            "model: rate-and-state ({:?}), a step from {before:.4} to {after:.4} at {time:.8}",
            self.evolution
        )?;
        write_estimates(out, &self.parameters)?;
        write!(out, "{}", self.score)?;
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
