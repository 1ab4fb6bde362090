//! End-to-end tests of the command, from its flags to its output.

mod reading;

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Parser;
use serde_json::Value;

use super::options::Options;
use super::request::{Request, Role};
use super::simulated;
use super::support::Outcome;
use super::table::{Table, read_text};

const NAMES: [(Role, &str); 2] = [(Role::Velocity, "velocity"), (Role::Effort, "effort")];
const CLEAN: &str = "velocity,effort\n-0.5,-1.25\n1.5,1.75\n2,20\n";

fn parse(text: &str, wanted: &[(Role, &str)], decimal_comma: bool) -> Outcome<Table> {
    Table::parse(text, &Request { columns: wanted.to_vec(), decimal_comma, ..Request::default() })
}

#[track_caller]
fn assert_reads(text: &str, wanted: &[(Role, &str)]) -> Vec<String> {
    let table = parse(text, wanted, false).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    let values = |role| -> Vec<f64> {
        table.runs[0].iter().map(|&row| table.column(role).unwrap().values[row]).collect()
    };
    assert_eq!(values(Role::Velocity), [-0.5, 1.5, 2.0], "{text:?}");
    assert_eq!(values(Role::Effort), [-1.25, 1.75, 20.0], "{text:?}");
    table.notes
}

fn refusal(text: &str) -> String {
    parse(text, &NAMES, false).unwrap_err().to_string()
}

/// A temporary file, deleted on drop.
struct Scratch(PathBuf);

impl Scratch {
    fn named(name: &str) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let (process, count) = (std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        Self(std::env::temp_dir().join(format!("calibrate-{process}-{count}-{name}")))
    }

    fn holding(text: &str) -> Self {
        let file = Self::named("log.csv");
        std::fs::write(&file.0, text).unwrap();
        file
    }

    fn path(&self) -> &str {
        self.0.to_str().unwrap()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        std::fs::remove_file(&self.0).ok();
    }
}

/// The report and the picture for these paths and flags.
fn outputs(paths: &[&str], flags: &str) -> Result<(String, String), String> {
    let plot = Scratch::named("plot.svg");
    let words = ["calibrate", "--plot", plot.path()].into_iter().chain(flags.split_whitespace());
    let options = Options::try_parse_from(words.chain(paths.iter().copied()));
    let report = super::run(&options.map_err(|e| e.to_string())?).map_err(|e| e.to_string())?;
    Ok((report, std::fs::read_to_string(&plot.0).unwrap()))
}

fn json(paths: &[&str], flags: &str) -> Result<Value, String> {
    Ok(serde_json::from_str(&outputs(paths, &format!("--json {flags}"))?.0).unwrap())
}

fn run(text: &str, flags: &str) -> Result<Value, String> {
    json(&[Scratch::holding(text).path()], flags)
}

/// The time, position, velocity and effort of a joint whose parameters are [`JOINT`].
fn joint() -> impl Iterator<Item = [f64; 4]> {
    (0..600).map(|row| 0.02 * f64::from(row)).map(|t| {
        let (position, velocity) = (4.0 * (t + 0.005).sin(), 4.0 * (t + 0.005).cos());
        let wobble = 0.003 * (1e3 * t * t).sin();
        [t, position, velocity, velocity.signum() + 0.5 * velocity - 0.2 * position + wobble]
    })
}

const JOINT: [(&str, f64); 3] = [("kinetic", 1.0), ("viscous", 0.5), ("inertia", 0.2)];

fn log(header: &str, line: impl Fn([f64; 4]) -> String) -> String {
    joint().fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}

#[track_caller]
fn assert_finds(json: &Value, truth: &[(&str, f64)]) {
    for (name, value) in truth {
        let found = json["parameters"][name].as_f64().unwrap_or(f64::NAN);
        assert!((found / value - 1.0).abs() < 0.03, "{name} should be {value}: {json:#}");
    }
}

#[track_caller]
fn assert_says(text: impl ToString, words: &str) {
    assert!(text.to_string().contains(words), "{words:?} is not in {}", text.to_string());
}

#[test]
fn time_that_runs_backwards_is_found_by_its_line() {
    let text = "time,velocity,effort\n0,1,1\n\n1,2,2\n2,3,3\n1.5,4,4\n4,5,5\n";
    let error = run(text, "--time time").unwrap_err();
    assert_eq!(error, "line 6: time is 1.5, but must be above the one before it");
}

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
fn every_route_finds_the_simulated_joint() {
    let log = simulated::log().unwrap();
    for flags in [
        "--dwell command",
        "--find-dwells",
        "--inertia --offset",
        "--position position --inertia --robust",
    ] {
        let json = run(&log, flags).unwrap();
        assert_eq!(json["model"], "stribeck", "{flags}");
        for (name, truth) in
            [("breakaway", 1.5), ("kinetic", 1.0), ("viscous", 0.4), ("stribeck_velocity", 0.05)]
        {
            let found = json["parameters"][name].as_f64().unwrap();
            assert!((found / truth - 1.0).abs() < 0.04, "{flags}: {name} is {found}");
        }
    }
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
fn every_spelling_of_time_becomes_seconds() {
    let millis = |t: f64| (1e3 * t).round() as i64;
    let clock = |t: f64| format!("00:{:02}.{:03}", millis(t) / 1000, millis(t) % 1000);
    type Spelling<'a> = &'a dyn Fn(f64) -> String;
    let stamps: [(&str, &str, Spelling<'_>); 11] = [
        ("time [ms],position,effort", "", &|t| millis(t).to_string()),
        ("Time_us,position,effort", "", &|t| (1000 * millis(t)).to_string()),
        ("t,position,effort\nms,rad,Nm", "", &|t| millis(t).to_string()),
        ("time (min),position,effort", "", &|t| (t / 60.0).to_string()),
        ("time [s],position,effort", "--time-unit ms", &|t| millis(t).to_string()),
        ("%time,position,effort", "", &|t| {
            (1_700_000_000_123_456_789 + 1_000_000 * millis(t)).to_string()
        }),
        ("timestamp,position,effort", "", &|t| (1_700_000_000_000 + millis(t)).to_string()),
        ("time,position,effort", "", &|t| format!("2024-03-05T10:{}", clock(t))),
        ("time,position,effort", "", &|t| format!("2024/03/05 10:{}", clock(t))),
        ("time,position,effort", "", &|t| format!("2024-03-05T10:{}+02:00", clock(t))),
        ("time,position,effort", "", &|t| format!("10:{}", clock(t))),
    ];
    for (header, flags, stamp) in stamps {
        let text = log(header, |[t, x, _, effort]| format!("{},{x},{effort}", stamp(t)));
        let json = run(&text, &format!("--inertia {flags}")).unwrap();
        assert_finds(&json, &JOINT);
        assert_says(&json["notes"], "became seconds");
    }
    let ambiguous =
        log("time,velocity,effort", |[t, _, v, e]| format!("05/03/2024 10:{},{v},{e}", clock(t)));
    assert_says(run(&ambiguous, "--inertia").unwrap_err(), "line 2: \"05/03/2024 10:00:00.000\"");
    assert_says(&run(&ambiguous, "").unwrap()["notes"], "is not used");
}

#[test]
fn a_column_that_was_only_found_costs_no_row_and_no_fit() {
    for text in [
        "time,velocity,effort\n3,1,1.5\n2,2,2\n1,3,2.5\n",
        "time,velocity,effort\n1,1,1.5\n1,2,2\n2,3,2.5\n",
        "time,velocity,effort,load\n,1,1.5,heavy\n2,2,2,1\n3,3,2.5,2\n",
    ] {
        let json = run(text, "").unwrap();
        assert_finds(&json, &JOINT[..2]);
        assert_eq!(json["samples"], 3);
        assert_says(&json["notes"], "is not used");
    }
}

#[test]
fn where_picks_a_joint_and_repeated_stamps_ask_for_it() {
    for [wrist, other, asked] in [["wrist", "shoulder", "Wrist"], ["2", "1", "2.0"]] {
        let text = log("time,joint,velocity,effort", |[t, _, v, e]| {
            format!("{t},{wrist},{v},{e}\n{t},{other},{v},{}", 5.0 * e)
        });
        assert_finds(&run(&text, &format!("--inertia --where joint={asked}")).unwrap(), &JOINT);
        assert_says(
            &run(&text, &format!("--where 2={other}")).unwrap()["notes"],
            "left out 600 rows",
        );
        assert_says(run(&text, "").unwrap_err(), "--where COL=VALUE; column 2 (\"joint\")");
        assert_says(run(&text, "--where joint=knee").unwrap_err(), &format!("{other:?}"));
    }
}

#[test]
fn wrapped_angles_ask_to_be_unwrapped() {
    let wrapped = |x: f64| x.sin().atan2(x.cos());
    let text = log("time,position,effort", |[t, x, _, e]| format!("{t},{},{e}", wrapped(x)));
    assert_says(&run(&text, "--inertia").unwrap()["hints"], "--unwrap");
    assert_finds(&run(&text, "--inertia --unwrap").unwrap(), &JOINT);
    let degrees =
        log("time,position,effort", |[t, x, _, e]| format!("{t},{},{e}", wrapped(x).to_degrees()));
    assert_finds(&run(&degrees, "--inertia --unwrap=360").unwrap(), &JOINT[..1]);
    assert_says(run(&degrees, "--unwrap").unwrap_err(), "same unit");
    assert_says(run(CLEAN, "--unwrap").unwrap_err(), "needs a position");
}

#[test]
fn names_come_from_either_header_row_and_are_listed_whole() {
    let rows = CLEAN.split_once('\n').unwrap().1;
    for header in ["a,b\nvelocity,effort", "velocity,effort\na,b", "velocity,b\na,effort"] {
        assert_reads(&format!("{header}\n{rows}"), &NAMES);
    }
    let names: Vec<String> = (1..=40).map(|k| format!("{}/{k}", "joint".repeat(20))).collect();
    let message = refusal(&format!("{}\n{}\n", names.join(","), ["1"; 40].join(",")));
    assert_says(message, &format!("  40 {:?}", names[39]));
}

#[test]
fn runs_come_from_files_a_column_or_the_clock() {
    let rows = |run: &str, offset: f64| {
        joint().fold(String::new(), |mut text, [t, x, _, e]| {
            writeln!(text, "{t},{run},{x},{}", e + offset).unwrap();
            text
        })
    };
    let (header, first, second) = ("time,trial,position,effort\n", rows("a", 0.1), rows("b", 0.5));
    let files = [&first, &second, &(first.clone() + &second)]
        .map(|rows| Scratch::holding(&format!("{header}{rows}")));
    let [first, second, both] = [0, 1, 2].map(|k| files[k].path());
    for (paths, flags) in [(&[first, second][..], ""), (&[both], "--run trial"), (&[both], "")] {
        let json = json(paths, &format!("--inertia --offset {flags}")).unwrap();
        assert_finds(&json, &[&JOINT[..], &[("offset", 0.1), ("offset_of_run_2", 0.4)]].concat());
        assert_says(&json["notes"], "2 runs");
    }
    let broken = Scratch::holding("time,position,effort\n0,0,0\n1,1,x\n");
    assert_says(
        json(&[first, broken.path()], "").unwrap_err(),
        &format!("{}: line 3", broken.path()),
    );
}

#[test]
fn rests_are_left_out_and_counted_unless_a_minimum_speed_is_given() {
    let text = log("velocity,effort", |[t, _, v, _]| {
        if t < 3.99 {
            format!("{},0", 1e-3 * (1e3 * t * t + 1.0).sin())
        } else {
            format!("{v},{}", v.signum() + 0.5 * v)
        }
    });
    let json = run(&text, "").unwrap();
    assert_finds(&json, &JOINT[..2]);
    assert_says(&json["notes"], "left out 200 rows at rest");
    assert_says(
        &run(&text, "--minimum-speed 0").unwrap()["warnings"],
        "200 samples are nearly at rest",
    );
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
            let line = super::rust_code::rust_line(&fit).unwrap();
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
        super::run(&Options::parse_from(words)).unwrap_err()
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

/// The joint's time in milliseconds, its position and its effort.
fn in_millis(header: &str) -> String {
    log(header, |[t, x, _, e]| format!("{},{x},{e}", (1e3 * t).round()))
}

#[test]
fn a_stated_time_unit_is_used_or_refused() {
    let under = |units: &str| in_millis(&format!("time,position,effort\n{units}"));
    for units in ["ms,,", "ms,1,1", "double,double,double\nms,rad,Nm", "# ms,rad,Nm"] {
        assert_finds(&run(&under(units), "--inertia").unwrap(), &JOINT);
    }
    let camel = in_millis("timeMs,position,effort");
    assert_finds(&run(&camel, "--inertia --time timeMs").unwrap(), &JOINT);
    for header in
        ["time [ms],position [rad],effort [N m]", "time,position,effort\n[ms],[rad],[N m]"]
    {
        assert_finds(&run(&in_millis(header).replace(',', "  "), "--inertia").unwrap(), &JOINT);
    }
    for unit in ["\u{fffd}s", "ticks", "10ms", "10 ms", "d"] {
        let named = in_millis(&format!("time [{unit}],position,effort"));
        for text in [named, under(&format!("{unit},rad,Nm"))] {
            assert_says(run(&text, "").unwrap_err(), "is not known");
            assert_finds(&run(&text, "--inertia --time-unit ms").unwrap(), &JOINT);
        }
    }
    let steady = log("time [ticks],velocity,effort", |[t, _, v, e]| format!("{t},{v},{e}"));
    assert!(run(&steady, "").is_ok());
    assert_says(run(&steady, "--inertia").unwrap_err(), "--time-unit");
}

#[test]
fn a_time_without_a_unit_is_noted_and_checked() {
    let notes = |rate: f64, flags| {
        let line = |[t, x, v, e]: [f64; 4]| format!("{},{x},{v},{e}", rate * t);
        run(&log("time,position,velocity,effort", line), flags).unwrap()["notes"].to_string()
    };
    assert_says(notes(1.0, "--inertia"), "taken as seconds, so the rows are 0.02 s apart");
    assert!(!notes(1.0, "--inertia").contains("as far") && !notes(1e3, "").contains("time"));
    assert_says(notes(1e3, "--inertia"), "moves 1.00e-3 times as far");
    let since_boot =
        log("time,position,effort", |[t, x, _, e]| format!("{:.0},{x},{e}", 2e12 + 1e9 * t));
    assert_says(run(&since_boot, "--inertia").unwrap_err(), "--time-unit");
    assert_finds(&run(&since_boot, "--inertia --time-unit ns").unwrap(), &JOINT);
}

#[test]
fn files_must_agree_on_their_units() {
    let file = |header: &str| Scratch::holding(&CLEAN.replace("velocity,effort", header));
    let first = file("velocity [rad/s],effort [Nm]");
    for (header, cause) in
        [("velocity [rpm],effort", "\"rpm\""), ("velocity,effort\nrad/s,mNm", "\"mNm\"")]
    {
        let other = file(header);
        assert_says(json(&[first.path(), other.path()], "").unwrap_err(), cause);
        assert_says(json(&[first.path(), "--validate", other.path()], "").unwrap_err(), cause);
    }
    let alike = file("velocity,effort (N m)");
    assert_says(&json(&[first.path(), alike.path()], "").unwrap()["notes"], "states no unit");
    let files = ["time [ms],position,effort", "time,position,effort"]
        .map(|header| Scratch::holding(&in_millis(header)));
    let paths = [files[0].path(), files[1].path()];
    assert_says(json(&paths, "").unwrap_err(), "has no unit in");
    assert_finds(&json(&paths, "--inertia --time-unit ms").unwrap(), &JOINT);
}

#[test]
fn joints_that_take_turns_are_named() {
    let text = log("time,velocity,effort,j", |[t, _, v, e]| {
        format!("{t},{v},{e},1\n{},{v},{},2", t + 0.01, e + v.signum())
    });
    assert_says(&run(&text, "").unwrap()["notes"], "take turns between");
    assert!(!run(&text, "--where j=1").unwrap()["notes"].to_string().contains("turns"));
    let json = run(&text, "--run j --inertia --offset").unwrap();
    assert_says(&json["warnings"], "the runs differ");
    assert_says(&json["hints"], "fit each run alone");
}

#[test]
fn a_header_must_match_its_rows() {
    assert_says(
        refusal("time,velocity,effort,load\n1,2,3\n2,3,4\n"),
        "4 names but the rows have 3",
    );
    assert_says(refusal("velocity effort motor heat\n1 2 3\n"), "two spaces");
    assert_says(refusal(&format!("{CLEAN}effort,velocity\n1,2\n")), "line 5 is a second header");
    assert_says(
        refusal("velocity,effort [Nm]\n1,2\nvelocity,effort [mNm]\n1,2\n"),
        "second header",
    );
    for text in [
        "velocity,effort,remark\n-0.5,-1.25,\n1.5,1.75,\n2,20,\n",
        "velocity,effort\n-0.5,-1.25\nvelocity,effort\n1.5,1.75\n2,20\n",
        "velocity,effort\ntime,velocity,effort\n0,-0.5,-1.25\n1,1.5,1.75\n2,2,20\n",
        "elapsed time   velocity   effort [N m]\n0 -0.5 -1.25\n1 1.5 1.75\n2 2 20\n",
    ] {
        assert_reads(text, &NAMES);
    }
    let padded = "motor speed   motor torque\n-0.5   -1.25\n1.5   1.75\n2   20\n";
    assert_reads(padded, &[(Role::Velocity, "motor speed"), (Role::Effort, "motor torque")]);
}

#[test]
fn small_slips_get_a_plain_answer() {
    let file =
        Scratch::holding(&log("velocity,effort,grav", |[_, x, v, e]| format!("{v},{e},{x}")));
    assert_says(outputs(&[file.path()], "--regressor 3").unwrap().0, "grav");
    assert_finds(&json(&[file.path()], "--regressor 3").unwrap(), &[("regressor_3", -0.2)]);
    assert_says(&json(&[file.path()], "--load grav").unwrap()["notes"], "its size is taken");
    assert_says(run(CLEAN, "--unwrap 360").unwrap_err(), "--unwrap=360");
    let error = run("time,position,effort\n59:55.0,1,2\n59:55.1,2,3\n", "").unwrap_err();
    assert_says(error, "is not a time: a number, hours:minutes:seconds");
}

#[test]
fn the_json_keeps_its_released_keys() {
    let json = run(CLEAN, "").unwrap();
    let keys = "model parameters standard_errors intervals samples rmse r_squared r_squared_positive \
                r_squared_negative r_squared_ceiling warnings notes rust";
    assert!(keys.split_whitespace().all(|key| json.get(key).is_some()));
}

#[test]
fn ordinary_logs_need_no_script() {
    let millis = |t: f64| (1e3 * t).round() as i64;
    type Line<'a> = &'a dyn Fn([f64; 4]) -> String;
    let logs: [(&str, &str, Line<'_>); 10] = [
        // A lost reading must still count as a tick.
        ("position,effort", "--rate 50", &|[t, x, _, e]| {
            format!("{x},{}", if millis(t) % 900 == 0 { f64::NAN } else { e })
        }),
        ("time,velocity,effort", "--scale effort=-0.5 --scale 2=0.1", &|[t, _, v, e]| {
            format!("{t},{},{}", 10.0 * v, -2.0 * e)
        }),
        ("a.sec,a.nanosec,position,effort", "--time a.sec+a.nanosec", &|[t, x, _, e]| {
            format!("{},{},{x},{e}", 1_700_000_000 + millis(t) / 1000, millis(t) % 1000 * 1_000_000)
        }),
        ("__time,position,effort", "", &|[t, _, _, e]| {
            format!("{},{},\n{t},,{e}", t - 0.007, 4.0 * (t - 0.002).sin())
        }),
        ("time,position,effort", "--unwrap", &|[t, x, _, e]| {
            format!("{t},,{e}\n{t},{},", x.sin().atan2(x.cos()))
        }),
        ("time,position,effort", "--where time>2 --where time<=11", &|[t, x, _, e]| {
            format!("{t},{x},{}", if (2.0..11.01).contains(&t) { e } else { 0.0 })
        }),
        ("time,position,effort", "", &|[t, x, _, e]| {
            let of_day = (86_395_000 + millis(t)) % 86_400_000;
            let (hours, minutes, rest) =
                (of_day / 3_600_000, of_day / 60_000 % 60, of_day % 60_000);
            format!("{hours:02}:{minutes:02}:{:02}.{:03},{x},{e}", rest / 1000, rest % 1000)
        }),
        ("sec,usec,position,effort", "--time sec+usec", &|[t, x, _, e]| {
            format!("{},{},{x},{e}", millis(t) / 1000, millis(t) % 1000 * 1000)
        }),
        ("position,effort,ok", "--rate 50 --where ok>0", &|[t, x, _, e]| {
            format!("{x},{e},{}", millis(t) % 500)
        }),
        ("time,position,velocity,effort", "--gravity", &|[t, x, v, e]| {
            format!("{t},{},{v},{e}", if millis(t) == 900 { f64::NAN } else { x })
        }),
    ];
    for (header, flags, line) in logs {
        let json = run(&log(header, line), &format!("--inertia {flags}")).unwrap();
        assert_finds(&json, &JOINT);
        assert!(!json["notes"].to_string().contains("runs"), "{json:#}");
    }
    let halves = log(logs[2].0, logs[2].2);
    assert_says(run(&halves, "--time a.nanosec").unwrap_err(), "--time a.sec+a.nanosec");
    assert_says(run(&log(logs[0].0, logs[0].2), "").unwrap_err(), "--rate HZ");
    assert_says(run(CLEAN, "--where effort>99").unwrap_err(), "no row has a number > 99");
    assert_says(run(CLEAN, "--scale effort=0").unwrap_err(), "other than zero");
    assert_says(run(&halves, "--rate 50 --scale 1=2").unwrap_err(), "not used by the fit");
}

#[test]
fn a_worthless_fit_writes_nothing() {
    let file =
        Scratch::holding(&log("time,velocity,effort", |[t, _, v, e]| format!("{t},{v},{}", -e)));
    let (plot, saved) = (Scratch::named("plot.svg"), Scratch::named("fit.json"));
    for flag in ["--json", "--auto"] {
        let words = ["calibrate", file.path(), flag, "--plot", plot.path(), "--save", saved.path()];
        assert_says(super::run(&Options::parse_from(words)).unwrap_err(), "sign, as with --scale");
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
#[ignore = "needs FRICTION_DATA"]
fn every_made_up_log_gives_its_truth_or_names_its_fault() {
    for (folder, usual) in [("logs", 0.03), ("logs/messy", 0.05)] {
        let folder = PathBuf::from(std::env::var_os("FRICTION_DATA").unwrap()).join(folder);
        let cases = std::fs::read_to_string(folder.join("expected.json")).unwrap();
        for case in serde_json::from_str::<Vec<Value>>(&cases).unwrap() {
            let path = folder.join(case["file"].as_str().unwrap());
            let result = json(&[path.to_str().unwrap()], case["flags"].as_str().unwrap());
            if let Some(words) = case["mentions"].as_str() {
                assert_says(
                    result.map_or_else(|error| error, |json| json["warnings"].to_string()),
                    words,
                );
            } else if let Some(word) = case["refused"].as_str() {
                assert_says(result.unwrap_err(), word);
            } else if let Some(cause) = case.get("cause") {
                assert_eq!(&result.unwrap()["causes"][0], cause, "{case}");
            } else {
                let (found, truth) =
                    (&result.unwrap()["parameters"], case["parameters"].as_object().unwrap());
                for (name, value) in truth {
                    let error = found[name].as_f64().unwrap() / value.as_f64().unwrap() - 1.0;
                    assert!(
                        error.abs() < case["within"].as_f64().unwrap_or(usual),
                        "{case}: {found}"
                    );
                }
                assert!(case["only"].is_null() || found.as_object().unwrap().len() == truth.len());
            }
        }
    }
}
