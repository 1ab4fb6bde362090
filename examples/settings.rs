//! Laws from a settings file. One loop pulls a crate over each floor in the file, whatever its law,
//! and spills oil on the floor half way. Give your own file as the argument; see
//! `friction_models::config`.

mod support;

use std::collections::BTreeMap;
use std::process::ExitCode;

use friction_models::config::{AnyLaw, Value};
use friction_models::prelude::*;
use support::plot::{self, Panel};
use support::{GRAVITY, Outcome};

const FLOORS: &str = "
[wood]
law = 'static_kinetic'
breakaway = 0.5
kinetic = 0.3

[felt]
law = 'stribeck'
breakaway = 0.55
kinetic = 0.4
stribeck_velocity = 0.05
viscous = 0.5
smooth = true

[rubber]
law = 'lugre'
breakaway = 0.8
kinetic = 0.6
stribeck_velocity = 0.02
stiffness = 2e3
bristle_damping = 20
";

const DT: f64 = 1.0 / 240.0;
/// The pull on the 1 kg crate, in N. Each floor above holds it until the oil is spilt.
const PULL: f64 = 3.5;

/// The same law with its friction levels at 40 %.
fn oiled(law: &AnyLaw<f64>) -> Outcome<AnyLaw<f64>> {
    let lowered = law.parameters().into_iter().filter_map(|(key, value)| match (key, value) {
        ("breakaway" | "kinetic", Value::Number(level)) => Some((key, Value::Number(0.4 * level))),
        _ => None,
    });
    Ok(law.with_parameters(lowered)?)
}

/// The crate's position over two seconds, with the oil spilt after one.
fn pull(mut law: AnyLaw<f64>) -> Outcome<Vec<(f64, f64)>> {
    let (mut body, mut state) = (Body::new(1.0, 0.0)?.with_normal_load(GRAVITY)?, law.rest_state());
    let mut path = Vec::new();
    for tick in 1..=480 {
        law.step_body(&mut body, &mut state, PULL, DT)?;
        path.push((f64::from(tick) * DT, body.position()));
        if tick == 240 {
            law = oiled(&law)?; // the state carries over
        }
    }
    Ok(path)
}

fn run() -> Outcome {
    let read =
        |path: String| std::fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"));
    let text = std::env::args().nth(1).map_or(Ok(FLOORS.into()), read)?;
    let floors: BTreeMap<String, AnyLaw<f64>> = toml::from_str(&text)?;
    if floors.is_empty() {
        return Err("the file has no floors; give each a table, such as [wood]".into());
    }

    let mut panel = Panel::new("Oil is spilt after one second", "time (s)", "position (m)");
    for (name, law) in floors {
        let label = format!("{name}, {}", law.name());
        let path = pull(law).map_err(|error| format!("{name}: {error}"))?;
        let [dry, oily] = [path[239].1, path[479].1];
        println!("{label}: {dry:.1e} m while dry, and {oily:.3} m a second after the oil");
        panel = panel.line(&label, path);
    }
    plot::save(&support::plot_path("settings"), 1, &[panel])
}

fn main() -> ExitCode {
    support::exit_code(run())
}
