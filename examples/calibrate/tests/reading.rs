//! Tests of the file reader alone, from text to a table.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{CLEAN, NAMES, Scratch, assert_reads, parse, refusal};
use crate::request::Role;
use crate::table::{SIZE_LIMIT, read_text};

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
        "# Velocity (rad/s)  Effort [N m]\n-0.5 -1.25\n1.5 1.75\n2 2e1",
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
    let text = "Title\nvelocity,effort\n1/s,N\n-0.5,-1.25\n\n,\n1.5,1.75\n3,NaN\nn/a,4\n2,20\nTotal,20.5\n";
    let expected = [
        "dropped rows above the header: 1",
        "dropped rows of text: 2, starting on line 3",
        "dropped rows with a missing value: 2, starting on line 8",
        "dropped rows with nothing in them: 2",
    ];
    assert_eq!(assert_reads(text, &NAMES), expected);
    for ending in ["\r\n", "\r"] {
        assert_eq!(assert_reads(&text.replace('\n', ending), &NAMES), expected);
    }
}

#[test]
fn refusals_name_the_cause_and_the_line() {
    for (text, cause) in [
        ("velocity,effort\n1,2\n\n2,inf\n", "line 4: \"inf\" in the --effort column"),
        ("velocity,effort\n1,2\n2,3 N\n3,4\n", "line 3: \"3 N\""),
        ("velocity,effort\n1,2\n(2),(3)\n", "line 3: \"(2)\""),
        ("velocity,effort\n1,\"1,200.5\"\n", "line 2: \"1,200.5\""),
        ("velocity,effort\n1,5,2,5\n", "line 2 has 4 cells where 2 are expected"),
        ("velocity;effort\n1.5;2,5\n", "one decimal mark"),
        ("velocity\teffort\n1\t2,500\n", "--decimal-comma"),
        (
            "speed,torque\n1,2\n",
            "no column \"velocity\"; the columns are\n   1 \"speed\"\n   2 \"torque\"",
        ),
        ("velocity,effort,Effort\n1,2,3\n", "several columns"),
        ("velocity,effort\n", "no rows"),
        ("", "no rows"),
        ("PK\u{3}\u{4}\0\0", "save it as CSV"),
    ] {
        assert!(refusal(text).contains(cause), "{text:?}: {}", refusal(text));
    }
    let table = parse("velocity\teffort\n1\t2,500\n", &NAMES, true).unwrap();
    assert_eq!(table.column(Role::Effort).unwrap().values, [2.5]);
}

#[test]
fn byte_order_marks_are_read_and_large_files_refused() {
    let (file, marked) = (Scratch::named("marks.csv"), format!("\u{feff}{CLEAN}"));
    let path = file.0.clone();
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

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Config::default() })]

    #[test]
    fn any_text_gives_finite_columns_or_a_message(text in "(velocity|effort|[0-9]|[0-9],[0-9]|[-,;\t\"#.(é \r\n]|\n){0,60}") {
        match parse(&text, &NAMES, false) {
            Ok(table) => prop_assert!(table.runs[0].iter().all(|&row| table.column(Role::Effort).unwrap().values[row].is_finite())),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}
