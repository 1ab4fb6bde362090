//! What the example prints for a command line. Expected values come from closed forms.

use std::f64::consts::TAU;

use super::*;

/// The default block's static limit μ_s·m·g, and the time F_s/(k·V) that its spring takes to get
/// there.
const LIMIT: f64 = 0.5 * GRAVITY;
const LOADING_TIME: f64 = LIMIT / (1000.0 * 0.01);

/// The default block's period: the stick 2·ΔF/(k·V), and the slip (2π − 2·atan(ΔF/(V·√(k·m))))/ω.
fn period() -> f64 {
    let (drop, frequency) = (0.2 * GRAVITY, 1000_f64.sqrt());
    2.0 * drop / 10.0 + (TAU - 2.0 * (drop / (0.01 * frequency)).atan()) / frequency
}

fn parse(flags: &str) -> Options {
    Options::try_parse_from(["stick_slip"].into_iter().chain(flags.split_whitespace())).unwrap()
}

fn output(flags: &str) -> String {
    let options = parse(flags);
    let (run, smooth) = runs(&options).unwrap();
    report(&options, &run, smooth.as_ref()).unwrap()
}

fn refusal(flags: &str) -> String {
    runs(&parse(flags)).err().unwrap_or_else(|| panic!("{flags} was accepted"))
}

/// The first number after `label`.
#[track_caller]
fn number_after(text: &str, label: &str) -> f64 {
    let (_, rest) = text.split_once(label).unwrap_or_else(|| panic!("no {label:?} in {text}"));
    rest.split_whitespace().next().unwrap().trim_end_matches('.').parse().unwrap()
}

#[test]
fn the_default_cycle_is_the_closed_form() {
    let text = output("");
    assert!((number_after(&text, "period (s)") - period()).abs() < 1e-6);
    assert_eq!(number_after(&text, "breakaway force (N)"), LIMIT);
    assert!(!text.contains("peak spring force") && parse("").notes().is_empty());
}

#[test]
fn levels_in_the_wrong_order_name_both_flags() {
    for model in ["static-kinetic", "stribeck", "lugre"] {
        assert_eq!(
            refusal(&format!("--model {model} --mu-static 0.2")),
            "--mu-kinetic is 0.3, but must be at most --mu-static (0.2)"
        );
    }
}

#[test]
fn every_bad_value_names_its_flag() {
    let flags = [
        ("mass", "0 -1e-3 nan inf 1e308 1e-308"),
        ("stiffness", "0 -1e-3 nan inf 1e308 1e-308"),
        ("velocity", "nan inf -inf"),
        ("mu-static", "-1e-3 nan inf"),
        ("mu-kinetic", "-1e-3 nan inf"),
        ("damping", "-1e-3 nan inf"),
        ("duration", "-1e-3 nan inf"),
        ("stribeck-velocity", "0 -1e-3 nan inf"),
        ("smooth", "0 -1 nan inf"),
    ];
    for model in ["static-kinetic", "coulomb", "stribeck", "lugre"] {
        for (flag, values) in flags {
            for value in values.split(' ') {
                let line = format!("--model {model} --{flag} {value}");
                let ignored = format!("--{flag} is ignored");
                if parse(&line).notes().iter().any(|note| note.starts_with(&ignored)) {
                    assert_eq!(output(&line), output(&format!("--model {model}")));
                } else {
                    assert!(refusal(&line).starts_with(&format!("--{flag} is ")), "{line}");
                }
            }
        }
    }
    assert!(refusal("--mass 1e-200 --stiffness 1e200").starts_with("--stiffness over --mass is"));
    assert_eq!(
        refusal("--model lugre --mu-kinetic 0"),
        "--mu-kinetic is 0, but must be positive for --model lugre"
    );
}

#[test]
fn a_flag_gets_a_note_exactly_if_it_changes_nothing() {
    for model in ["static-kinetic", "coulomb", "stribeck", "lugre"] {
        let plain = format!("--model {model} --duration 1.5");
        for flag in ["--mu-static 0.6", "--stribeck-velocity 0.02"] {
            let line = format!("{plain} {flag}");
            assert_eq!(parse(&line).notes().len() == 1, output(&line) == output(&plain), "{line}");
        }
    }
    assert!(parse("--stribeck-velocity 0.02").notes().is_empty());
    assert!(parse("--model lugre --smooth").notes()[0].contains("without bristles"));
}

#[test]
fn too_many_cycles_suggest_a_duration_that_fits() {
    let (message, longest) = (refusal("--duration 1e6"), 1e6 * period());
    assert!(message.starts_with("--duration 1e6 is too long"), "{message}");
    assert!((0.9 * longest..longest).contains(&number_after(&message, "try --duration")));
}

#[test]
fn too_many_steps_suggest_a_duration_that_fits() {
    let options = parse("--model stribeck");
    let block = block(&options).unwrap().with_step_limit(500);
    let message = options.explain(&simulate(&options, block, 10.0).unwrap_err(), None);
    assert!(message.starts_with("--duration 10 is too long") && !message.contains("with_"));
    assert!(simulate(&options, block, number_after(&message, "try --duration")).is_ok());
}

#[test]
fn a_run_of_far_too_many_steps_is_refused_early() {
    let options = parse("--model stribeck --duration 1e6");
    let block = block(&options).unwrap().with_step_limit(50_000);
    let error = refuse_early(block, options.duration, |limited, duration| {
        assert!(duration < 10.0 || limited.step_limit() <= 2500, "it takes every step");
        simulate(&options, limited, duration)
    });
    let enough = number_after(&options.explain(&error.unwrap_err(), None), "try --duration");
    assert!(simulate(&options, block, enough).is_ok());
    assert!(simulate(&options, block, 1.5 * enough).is_err());
    // Steady sliding takes few steps, however long it lasts.
    assert!(
        output("--model stribeck --damping 100 --velocity 1 --duration 1e9").contains("steady")
    );
}

#[test]
fn overflow_is_named_and_never_printed_as_a_number() {
    assert!(refusal("--velocity 1e308").starts_with("the simulation overflows"));
    assert!(refusal("--smooth 1e-300").starts_with("with --smooth, the motion at"));
    for flags in ["--velocity 1e200", "--damping 1e200"] {
        assert!(!output(flags).contains("NaN") && !output(flags).contains("inf"));
    }
}

#[test]
fn a_short_run_says_how_long_it_needs() {
    let text = output("--duration 0.1");
    assert!((number_after(&text, "The spring needs") - LOADING_TIME).abs() < 1e-6);
    // The block is still stuck, in its first slip, and stuck again.
    for duration in [0.0, 0.1, 0.52, 0.7] {
        let end = number_after(&output(&format!("--duration {duration}")), "first cycle ends at");
        assert!((end - LOADING_TIME - period()).abs() < 1e-6);
    }
    let text = output("--model coulomb --duration 0.1");
    assert!((number_after(&text, "starts to slide at") - 0.3 * GRAVITY / 10.0).abs() < 1e-6);
    assert!(output("--velocity 0").contains("--velocity 0 the spring never pulls"));
}

#[test]
fn the_suggested_duration_shows_a_cycle() {
    for flags in ["--velocity -1e-6", "--damping 6", "--model stribeck", "--model lugre"] {
        let enough = number_after(&output(&format!("{flags} --duration 0.1")), "try --duration");
        assert!(output(&format!("{flags} --duration {enough}")).starts_with("stick-slip cycle"));
    }
    // Neither of these would ever stick again.
    for flags in ["--model coulomb", "--damping 100"] {
        assert!(!output(flags).contains("try --duration"));
    }
}

#[test]
fn a_law_that_creeps_reports_the_peak_of_the_spring_force() {
    let text = output("--model lugre --stiffness 1e7 --duration 0.05");
    assert!(!text.contains("breakaway force"), "{text}");
    assert_eq!(number_after(&text, "static limit is"), LIMIT);
    // Bringing the block from rest to the drive's speed takes V·√(k·m) beyond friction, 31.6 N.
    // The bristles let it swing back a little past rest, and so it takes a little more.
    let inertia = number_after(&text, "peak spring force (N)") - number_after(&text, "takes");
    assert!((1.0..1.25).contains(&(inertia / (0.01 * 1e7_f64.sqrt()))), "{text}");

    // With a narrow transition the peak is that of true sticking: F_k + √(ΔF² + V²·k·m).
    let text = output("--smooth 1e-7 --duration 1.5");
    let peak = 0.3 * GRAVITY + (0.2 * GRAVITY).hypot(0.01 * 1000_f64.sqrt());
    assert!((number_after(&text, "peak spring force (N)") - peak).abs() < 1e-3, "{text}");
    assert_eq!(number_after(&text, "breakaway force (N)"), LIMIT);
}

/// The block swings at √(k/m), and covers 2 µm in a swing, where a slip takes 10 µm.
#[test]
fn a_block_that_follows_the_drive_in_tiny_swings_is_not_said_to_hold() {
    let text = output("--model lugre --mass 1e-6 --duration 0.1");
    assert!(text.contains("the block moves") && !text.contains("every cycle"), "{text}");
    let period = number_after(&text, "repeats every");
    assert!((period / (TAU * 1e-9_f64.sqrt()) - 1.0).abs() < 0.01, "{text}");
}
