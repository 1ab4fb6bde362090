//! The file reader, and the example from flags to JSON.

use std::path::PathBuf;

use clap::Parser;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use super::options::{Options, Role};
use super::table::{SIZE_LIMIT, Table, read_text};
use super::{calibrate, output, picture, prepare, simulated};

const NAMES: [(Role, &str); 2] = [(Role::Velocity, "velocity"), (Role::Effort, "effort")];
const CLEAN: &str = "velocity,effort\n-0.5,-1.25\n1.5,1.75\n2,20\n";

#[track_caller]
fn assert_reads(text: &str, wanted: &[(Role, &str)]) -> Vec<String> {
    let table =
        Table::parse(text, wanted, false).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    assert_eq!(table.column(Role::Velocity).unwrap(), [-0.5, 1.5, 2.0], "{text:?}");
    assert_eq!(table.column(Role::Effort).unwrap(), [-1.25, 1.75, 20.0], "{text:?}");
    table.notes
}

fn refusal(text: &str) -> String {
    Table::parse(text, &NAMES, false).unwrap_err().to_string()
}

fn scratch(name: &str) -> PathBuf {
    std::env::temp_dir().join(format!("calibrate-{}-{name}", std::process::id()))
}

fn run(text: &str, flags: &str) -> Result<Value, String> {
    let options =
        Options::parse_from(["calibrate", "log.csv"].into_iter().chain(flags.split_whitespace()));
    let table = Table::parse(text, &options.columns(), false).map_err(|error| error.to_string())?;
    let samples = prepare(&options, &table).map_err(|error| table.locate(error))?;
    let fit = calibrate(&options, &samples).map_err(|error| error.to_string())?;
    Ok(serde_json::from_str(&output::json(&fit, &table.notes).unwrap()).unwrap())
}

#[test]
fn every_dialect_gives_the_clean_numbers() {
    assert!(assert_reads(CLEAN, &NAMES).is_empty());
    let semicolons = CLEAN.replace(',', ";").replace('.', ",");
    for text in [
        &CLEAN.replace(',', "\t"),
        &CLEAN.replace(',', "\t").replace('.', ","),
        &CLEAN.replace(',', " , "),
        &CLEAN.replace(',', "     ").replace('\n', " \n  "),
        &CLEAN.replace('\n', "\r\n"),
        &CLEAN.replace('\n', "\r"),
        &CLEAN.replace('\n', ",,\n"),
        &CLEAN.replace('-', "−"),
        &CLEAN.to_uppercase(),
        &semicolons,
        &format!("sep=;\n{}", semicolons.replace('\n', ";\r\n")),
        &format!("Joint 3, cold\nrate,1000\n2031-01-05,12\n\n{CLEAN}"),
        "# Velocity (rad/s)  Effort [N m]\n-0.5 -1.25\n1.5 1.75\n2 2e1"
            .replace("N m", "Nm")
            .as_str(),
        "Effort [N],note,Velocity (m/s)\n-1.25,\"a, b\",-0.5\n1.75,,1.5\n20,x,+2",
        "\"velocity\",\"effort\"\n\"-0,5\",\"-1,25\"\n\"1,5\",\"1,75\"\n2,20",
    ] {
        assert_reads(text, &NAMES);
    }
}

#[test]
fn columns_go_by_number_with_or_without_a_header() {
    let numbers = [(Role::Velocity, "3"), (Role::Effort, "1")];
    let rows = "-1.25,7,-0.5\n1.75,8,1.5\n20,9,2\n";
    assert!(assert_reads(rows, &numbers).is_empty());
    assert!(assert_reads(&format!("a,b,c\n{rows}"), &numbers).is_empty());
    assert!(refusal(rows).contains("no header"));
    assert!(assert_reads(CLEAN.split_once('\n').unwrap().1, &NAMES)[0].contains("no header"));
}

#[test]
fn dropped_rows_are_counted() {
    let text =
        "Title\nvelocity,effort\n1/s,N\n-0.5,-1.25\n\n,\n1.5,1.75\n3,\nn/a,4\n2,20\nTotal,20.5\n";
    let expected = [
        "dropped rows above the header: 1",
        "dropped rows of text: 2, starting on line 3",
        "dropped rows with a missing value: 2, starting on line 8",
        "dropped rows with nothing in them: 2",
    ];
    assert_eq!(assert_reads(text, &NAMES), expected);
    assert_eq!(assert_reads(&text.replace('\n', "\r\n"), &NAMES), expected);
}

#[test]
fn refusals_name_the_cause_and_the_line() {
    for (text, cause) in [
        ("velocity,effort\n1,2\n\n2,NaN\n", "line 4: \"NaN\" in the --effort column"),
        ("velocity,effort\n1,2\n2,3 N\n3,4\n", "line 3: \"3 N\""),
        ("velocity,effort\n1,2\n(2),(3)\n", "line 3: \"(2)\""),
        ("velocity,effort\n1,\"1,200.5\"\n", "line 2: \"1,200.5\""),
        ("velocity,effort\n1,5,2,5\n", "line 2 has 4 cells where 2 are expected"),
        ("velocity;effort\n1.5;2,5\n", "one decimal mark"),
        ("velocity\teffort\n1\t2,500\n", "--decimal-comma"),
        ("speed,torque\n1,2\n", "no column \"velocity\"; line 1 has \"speed\", \"torque\""),
        ("velocity,effort,Effort\n1,2,3\n", "several columns"),
        ("velocity,effort\n", "no rows"),
        ("", "no rows"),
        ("PK\u{3}\u{4}\0\0", "not text"),
    ] {
        assert!(refusal(text).contains(cause), "{text:?}: {}", refusal(text));
    }
    let table = Table::parse("velocity\teffort\n1\t2,500\n", &NAMES, true).unwrap();
    assert_eq!(table.column(Role::Effort).unwrap(), [2.5]);
}

#[test]
fn byte_order_marks_are_read_and_large_files_refused() {
    let (path, marked) = (scratch("marks.csv"), format!("\u{feff}{CLEAN}"));
    for bytes in
        [marked.clone().into_bytes(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(read_text(&path).unwrap(), CLEAN);
    }
    std::fs::File::create(&path).unwrap().set_len(SIZE_LIMIT + 1).unwrap();
    assert!(read_text(&path).unwrap_err().to_string().contains("limit of 256 MB"));
    std::fs::remove_file(&path).unwrap();
    assert!(read_text(&path).unwrap_err().to_string().starts_with("cannot read"));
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
    let options = Options::parse_from(["calibrate", "--model", "dahl", "--inertia"]);
    let table = Table::parse(&simulated::log().unwrap(), &options.columns(), false).unwrap();
    let (samples, path) = (prepare(&options, &table).unwrap(), scratch("plot.svg"));
    picture::save(&path, &calibrate(&options, &samples).unwrap(), &samples, true).unwrap();
    let svg = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(&path).unwrap();
    assert!(
        ["simulated", "dahl fit", "Residuals against time"].iter().all(|text| svg.contains(text))
    );
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Config::default() })]

    #[test]
    fn any_text_gives_finite_columns_or_a_message(text in "(velocity|effort|[0-9]|[0-9],[0-9]|[-,;\t\"#.(é \r\n]|\n){0,60}") {
        match Table::parse(&text, &NAMES, false) {
            Ok(table) => prop_assert!(table.column(Role::Effort).unwrap().iter().all(|value| value.is_finite())),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}
