//! Logs as they come: their times, units, runs and columns.

use super::*;

#[test]
fn time_that_runs_backwards_is_found_by_its_line() {
    let text = "time,velocity,effort\n0,1,1\n\n1,2,2\n2,3,3\n1.5,4,4\n4,5,5\n";
    let error = run(text, "--time time").unwrap_err();
    assert_eq!(error, "line 6: time is 1.5, but must be above the one before it");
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
