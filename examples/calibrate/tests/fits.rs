//! Simulated logs, whose true parameters the command must find.

use super::*;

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
