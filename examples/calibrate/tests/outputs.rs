//! What the command prints, draws and saves.

use super::*;

#[test]
fn the_picture_cannot_replace_the_log() {
    let error =
        Options::try_parse_from(["calibrate", "log.csv", "--plot", "log.csv"]).err().unwrap();
    assert!(error.to_string().contains("must end in .svg"));
}

#[test]
fn the_json_holds_the_law() {
    let json = run("velocity,effort\n1,1.2\n2,1.1\n3,1.05\n4,1.03\n", "").unwrap();
    assert_eq!(json["model"], "coulomb-viscous");
    assert!((json["parameters"]["kinetic"].as_f64().unwrap() - 1.095).abs() < 1e-12);
    assert_eq!(json["parameters"]["viscous"], 0.0);
    assert!((json["rmse"].as_f64().unwrap() - (0.0173_f64 / 4.0).sqrt()).abs() < 1e-12);
    assert!(json["r_squared"].as_f64().unwrap().abs() < 1e-12);
    assert!(json["warnings"][0].as_str().unwrap().starts_with("viscous is at its bound"));
    assert_eq!(json["rust"], "let law = Coulomb::new(1.095_f64)?.plus(Viscous::new(0.0)?);");
}

#[test]
fn the_picture_says_that_it_is_simulated() {
    let (_, svg) = outputs(&[], "--model dahl --inertia").unwrap();
    for text in [
        "simulated",
        "dahl fit",
        "Residuals against time",
        "Residuals against position",
        "Effort against position",
    ] {
        assert_says(&svg, text);
    }
}

#[test]
fn the_picture_keeps_column_names_as_text() {
    let file = Scratch::holding(&CLEAN.replace("effort", "<b>τ&\u{1}"));
    let (_, svg) = outputs(&[file.path()], "--effort 2").unwrap();
    assert!(svg.contains("&lt;b&gt;τ&amp;\n") && !svg.contains("<b>"));
}

#[test]
fn the_printed_law_says_what_it_leaves_out_and_takes_the_load() {
    let text = log("velocity,effort,load", |[t, _, v, _]| {
        let load = (50.0 * t).round() % 5.0;
        format!("{v},{},{load}", v.signum() * (1.0 + 0.3 * load) + 0.5 * v + 0.25)
    });
    let file = Scratch::holding(&text);
    let (report, _) = outputs(&[file.path()], "--offset --load load").unwrap();
    let expected = "// This is the friction alone. It leaves out the fitted offset 0.25.\n\
        // It was fitted at loads from 0.0 to 4.0: pass the load to `force_under`.\n\
        let law = Coulomb::new(1.0_f64)?.plus(Viscous::new(0.5)?).at_load(1.0)?.plus(Coulomb::new(0.3_f64)?);";
    assert!(report.ends_with(expected), "{report}");
    let (report, _) = outputs(&[file.path()], "--offset").unwrap();
    assert_says(&report, "hint: --load COL");
    assert_says(&report, "// It holds at the load of the test");
}

#[test]
#[rustfmt::skip]
fn the_rust_for_a_load_compiles() -> friction_models::Result<()> {
    use friction_models::fit::{Fitter, FrictionModel, Trajectory};
    use friction_models::prelude::*;

    let [time, velocity, effort] = [0, 2, 3].map(|k| joint().map(|row| row[k]).collect::<Vec<_>>());
    let samples = Trajectory::from_velocities(&time, &velocity, &effort)?.samples()?.with_load(&time)?;
    // The code is compiled here, and must be what is printed for a fit whose parameters are all 2.
    macro_rules! printed {
        ($model:ident, $($code:tt)*) => {{
            let mut fit = Fitter::new(FrictionModel::$model).fit(&samples)?;
            fit.parameters.iter_mut().for_each(|estimate| estimate.value = 2.0);
            let squeezed = |code: &str| code.split_whitespace().collect::<String>();
            let line = crate::rust_code::rust_line(&fit).unwrap();
            assert_eq!(squeezed(&line), squeezed(concat!("let law =", stringify!($($code)*), ";")));
            $($code)*
        }};
    }
    let law = printed!(Stribeck, Stribeck::new(2.0_f64, 2.0, 2.0)?.plus(Viscous::new(2.0)?).at_load(1.0)?
        .plus(Stribeck::new(2.0_f64, 2.0, 2.0)?) );
    assert_eq!(law.force_under(1.0, 3.0), -10.0);
    let law = printed!(Asymmetric, Asymmetric::new(Coulomb::new(2.0_f64)?.plus(Viscous::new(2.0)?),
        Coulomb::new(2.0_f64)?.plus(Viscous::new(2.0)?)).at_load(1.0)?.plus(Coulomb::new(2.0_f64)?) );
    assert_eq!(law.force_under(1.0, 3.0), -10.0);
    let law = printed!(Dahl, |load: f64| Ok::<_, friction_models::Error>(
        Dahl::new(2.0 + load * 2.0_f64, 2.0 + load * 2.0)?.plus(Viscous::new(2.0)?)) );
    assert_eq!(law(3.0)?.step(&mut 0.0, 1.0, 1e3), -10.0);
    let law = printed!(LuGre, |load: f64|
        LuGre::new(Stribeck::new(2.0 + load * 2.0_f64, 2.0 + load * 2.0, 2.0)?, 2.0 + load * 2.0)?
            .with_bristle_damping(2.0 + load * 2.0)?.with_viscous(2.0) );
    assert_eq!(law(3.0)?.step(&mut 0.0, 1.0, 1e3), -10.0);
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_fit_loads_and_a_second_log_scores_it() {
    use friction_models::fit::{Fit, Parameter};
    let exact = Scratch::holding("velocity,effort\n1,1.5\n2,2\n3,2.5\n");
    let second = Scratch::holding("effort,velocity\n-1.6,-1\n3.1,4\n");
    let (as_json, as_toml) = (Scratch::named("fit.json"), Scratch::named("fit.toml"));
    for saved in [&as_json, &as_toml] {
        let paths = [exact.path(), "--save", saved.path(), "--validate", second.path()];
        let rmse = json(&paths, "").unwrap()["validation"]["rmse"].as_f64().unwrap();
        assert!((rmse - 0.1).abs() < 1e-12);
    }
    let text = |file: &Scratch| std::fs::read_to_string(&file.0).unwrap();
    let fit: Fit = serde_json::from_str(&text(&as_json)).unwrap();
    assert_eq!(fit, toml::from_str(&text(&as_toml)).unwrap());
    assert!((fit.value(Parameter::Viscous).unwrap() - 0.5).abs() < 1e-12);

    assert_says(json(&["--save", exact.path()], "").unwrap_err(), "that file exists");
    let (unwritten, empty) = (Scratch::named("fit.json"), Scratch::holding(""));
    let paths = [exact.path(), "--save", unwritten.path(), "--validate", empty.path()];
    assert_says(json(&paths, "").unwrap_err(), "--validate: the file has no rows");
    assert!(!unwritten.0.exists());
}

#[cfg(feature = "serde")]
#[test]
fn a_save_replaces_only_an_earlier_fit() {
    let (log, saved) = (Scratch::holding(CLEAN), Scratch::named("fit.toml"));
    for _ in 0..2 {
        json(&[log.path(), "--save", saved.path()], "").unwrap();
    }
    let other = Scratch::named("other.json");
    for text in ["[package]\nname = \"a\"\n", "{}", CLEAN] {
        std::fs::write(&other.0, text).unwrap();
        assert_says(
            json(&[log.path(), "--save", other.path()], "").unwrap_err(),
            "not a saved fit",
        );
        assert_eq!(read_text(&other.0).unwrap(), text);
    }
    for reads in [&[other.path()][..], &[log.path(), "--validate", other.path()]] {
        let words = [reads, &["--save", other.path()]].concat();
        assert_says(json(&words, "").unwrap_err(), "is a log");
    }
    let plot = Scratch::named("plot.svg");
    let refusal = |save: &str| {
        let words = ["calibrate", log.path(), "--plot", plot.path(), "--save", save];
        crate::run(&Options::parse_from(words)).unwrap_err()
    };
    assert_says(refusal(plot.path()), "where the picture goes");
    #[cfg(unix)]
    for (target, cause) in [(&log, "is a log"), (&plot, "where the picture goes")] {
        let link = Scratch::named("link.json");
        std::os::unix::fs::symlink(&target.0, &link.0).unwrap();
        assert_says(refusal(link.path()), cause);
    }
    assert!(!plot.0.exists());
}

#[test]
fn the_json_keeps_its_released_keys() {
    let json = run(CLEAN, "").unwrap();
    let keys = "model parameters standard_errors intervals samples rmse r_squared r_squared_positive \
                r_squared_negative r_squared_ceiling warnings notes rust";
    assert!(keys.split_whitespace().all(|key| json.get(key).is_some()));
}

#[test]
fn a_worthless_fit_writes_nothing() {
    let file =
        Scratch::holding(&log("time,velocity,effort", |[t, _, v, e]| format!("{t},{v},{}", -e)));
    let (plot, saved) = (Scratch::named("plot.svg"), Scratch::named("fit.json"));
    for flag in ["--json", "--auto"] {
        let words = ["calibrate", file.path(), flag, "--plot", plot.path(), "--save", saved.path()];
        assert_says(crate::run(&Options::parse_from(words)).unwrap_err(), "sign, as with --scale");
        assert!(!plot.0.exists() && !saved.0.exists());
    }
    assert_says(run("velocity,effort\n1,0\n2,0\n3,0\n", "").unwrap_err(), "no friction");
}

#[test]
fn the_printed_flags_repeat_an_automatic_fit() {
    let text = log("time,position,velocity,effort,load", |[t, x, v, e]| {
        let load = 2.0 + (0.7 * t).sin();
        format!("{t},{x},{},{},{load}", 4.0 * (t - 0.1).cos(), e + 0.3 * load * v.signum() + 0.4)
    });
    assert_eq!(
        run(&text, "").unwrap()["causes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| *it == "velocity_lag")
            .count(),
        1
    );
    let found = run(&text, "--auto").unwrap();
    assert_finds(&found, &[&JOINT[..], &[("offset", 0.4), ("kinetic_per_load", 0.3)]].concat());
    assert_eq!(
        found["adopted"],
        serde_json::json!(["offset", "inertia", "load", "derived_velocity"])
    );
    assert_eq!(
        run(&text, found["flags"].as_str().unwrap()).unwrap()["parameters"],
        found["parameters"]
    );
}

#[cfg(feature = "serde")]
#[test]
fn the_law_is_printed_for_other_tools_that_can_hold_it() {
    use friction_models::config::{AnyLaw, Value as Key};

    let json = run("velocity,effort\n1,1.5\n2,2\n3,2.5\n", "").unwrap();
    assert_eq!(json["mujoco"], r#"<joint frictionloss="1.0" damping="0.5"/>"#);
    assert_eq!(json["urdf"], r#"<dynamics friction="1.0" damping="0.5"/>"#);
    let log = simulated::log().unwrap();
    for model in ["coulomb-viscous", "stribeck --free-shape", "dahl", "lugre"] {
        let json = run(&log, &format!("--inertia --model {model}")).unwrap();
        let law: AnyLaw<f64> = toml::from_str(json["toml"].as_str().unwrap()).unwrap();
        let keys = law.parameters();
        for (name, fitted) in
            json["parameters"].as_object().unwrap().iter().filter(|it| it.0 != "inertia")
        {
            let fitted = fitted.as_f64().unwrap();
            let found = keys.iter().find(|(key, _)| key == name).map(|(_, value)| value);
            let is_near = |value: f64| (value - fitted).abs() <= 1e-5 * fitted;
            assert!(
                matches!(found, Some(Key::Number(value)) if is_near(*value)),
                "{name}: {keys:?}"
            );
        }
        assert_eq!(json["urdf"].is_null(), model != "coulomb-viscous");
    }
    assert!(run(&log, "--model asymmetric").unwrap()["toml"].is_null());
}

#[test]
fn attributes_for_other_tools_are_withheld_unless_the_log_is_in_si_units() {
    let rows = "\n1,1.5\n2,2\n3,2.5\n";
    for (header, flags, slope) in [
        ("velocity [rad/s],effort [N·m]", "", Some("0.5")),
        ("velocity (m/sec),effort (N)", "", Some("0.5")),
        ("velocity [mm/s],effort [N]", "--scale velocity=1e-3", Some("500.0")),
        ("velocity [rpm],effort [Nm]", "", None),
        ("velocity [rpm],effort [Nm]", "--scale velocity=-1 --scale effort=-1", None),
        ("velocity,effort\nrad/s,A", "", None),
    ] {
        let json = run(&format!("{header}{rows}"), flags).unwrap();
        let urdf = slope.map(|slope| format!(r#"<dynamics friction="1.0" damping="{slope}"/>"#));
        assert_eq!(json["urdf"].as_str(), urdf.as_deref(), "{header}");
        assert_eq!(json["mujoco"].is_null(), slope.is_none());
        assert_eq!(json["notes"].to_string().contains("convert it to SI"), slope.is_none());
        assert_says(&json["toml"], "use it at a normal load of 1");
    }

    // The position's unit matters only where the velocity is derived from it.
    let text = log("time,position [deg],velocity [rad/s],effort", |[t, x, v, e]| {
        format!("{t},{},{v},{e}", x.to_degrees())
    });
    assert!(run(&text, "--inertia").unwrap()["urdf"].is_string());
    let derived = run(&text, "--inertia --derive-velocity").unwrap();
    assert!(derived["urdf"].is_null());
    assert_says(&derived["notes"], "the --position column is in");
}

#[test]
fn a_column_that_has_lost_its_sign_is_named() {
    let notes = |columns: fn(f64, f64) -> [f64; 2]| {
        let text = log("velocity,effort", |[_, x, v, e]| {
            columns(v, e + 0.2 * x).map(|value| value.to_string()).join(",")
        });
        run(&text, "").unwrap()["notes"].to_string()
    };
    assert_says(notes(|v, e| [v.abs(), e + 0.2]), "the velocity never changes sign");
    assert_says(notes(|v, e| [v, e.abs()]), "the effort never changes sign");
    // Neither a sound log nor one of a single direction is suspect.
    assert!(!notes(|v, e| [v, e]).contains("sign"));
    assert!(!notes(|v, e| [v.abs(), e.abs()]).contains("sign"));
}
