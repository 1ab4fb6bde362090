//! Checks that the output files overwrite nothing that should be kept.

use std::fs;
use std::path::{Path, PathBuf};

use crate::options::Options;
use crate::support::Outcome;

/// The most symbolic links that are followed. A longer chain is taken for a loop.
const MOST_LINKS: usize = 40;

/// Where the picture goes unless told otherwise. An installed command makes no `target` folder.
pub fn default_plot() -> PathBuf {
    let is_in_checkout = Path::new("examples/calibrate/main.rs").is_file();
    if is_in_checkout { crate::support::plot_path("calibrate") } else { "calibrate.svg".into() }
}

/// Refuses outputs that would replace a log, each other, or anything but an earlier fit.
pub fn check(options: &Options, plot: &Path) -> Outcome {
    let logs = options.files.iter().chain(&options.validate);
    let mut taken: Vec<_> = logs.map(|log| (resolved(log), "a log that is to be read")).collect();
    let outputs = [("--plot", Some(plot)), ("--save", options.save.as_deref())];
    for (flag, path) in outputs.into_iter().filter_map(|(flag, path)| Some((flag, path?))) {
        let place = resolved(path);
        if let Some((_, what)) = taken.iter().find(|(other, _)| *other == place) {
            return Err(format!("{flag}: {} is {what}; choose another name", path.display()).into());
        }
        taken.push((place, "where the picture goes"));
    }
    options.save.as_deref().map_or(Ok(()), check_save)
}

/// Where a path leads through its links, whether or not the file exists yet.
fn resolved(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(std::path::absolute(path).ok(), follow);
    let end = chain.take(MOST_LINKS).last().unwrap_or_else(|| path.into());
    let through =
        |start: &Path| Some(start.canonicalize().ok()?.join(end.strip_prefix(start).ok()?));
    end.ancestors().find_map(through).unwrap_or_else(|| end.clone())
}

#[cfg(feature = "serde")]
fn check_save(path: &Path) -> Outcome {
    use friction_models::fit::Fit;
    let is_fit = |text: String| {
        text.is_empty()
            || serde_json::from_str::<Fit>(&text).is_ok()
            || toml::from_str::<Fit>(&text).is_ok()
    };
    if path.is_file() && !crate::table::read_text(path).is_ok_and(is_fit) {
        let path = path.display();
        return Err(format!("--save: {path} exists and is not a saved fit, so it is kept").into());
    }
    Ok(())
}

#[cfg(not(feature = "serde"))]
fn check_save(_: &Path) -> Outcome {
    Err(crate::output::NEEDS_SERDE.into())
}
