//! Errors that name their cause.

use friction_models::Error;
use friction_models::prelude::*;

use crate::common::*;

#[test]
fn ringing_in_presliding_is_named_only_where_it_is_the_cause() -> Outcome {
    let undamped = LuGre::new(Stribeck::new(1.5, 1.0, 1e-3)?, 1e5)?;
    let block = SpringBlock::new(1.0, 2.0, 0.01)?.with_step_limit(3000);
    let error = block.simulate_stateful(&undamped, 1000.0).unwrap_err();
    let Error::TooManySteps { ringing_period: Some(period), .. } = error else { panic!("{error}") };
    assert_relative(period, std::f64::consts::TAU / 100_002_f64.sqrt(), 1e-12);
    assert!(error.to_string().contains("with_bristle_damping"));
    let damped = block.simulate_stateful(&undamped.with_bristle_damping(316.0)?, 1e4);
    assert!(matches!(damped, Err(Error::TooManySteps { ringing_period: None, .. })));
    Ok(())
}

#[test]
fn a_runaway_above_the_critical_stiffness_is_explained() -> Outcome {
    let rock = RateState::new(RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1.0,
        direct_effect: 0.01,
        evolution_effect: 0.015,
        slip_distance: 10.0,
    })?;
    for evolution in [Evolution::Slip, Evolution::PerrinRiceZheng] {
        let message = |stiffness: f64| -> Result<String, Error> {
            let run = Slider::new(stiffness, 1e4)?.simulate(&rock.with_evolution(evolution)?, 10.0);
            Ok(run.unwrap_err().to_string())
        };
        assert!(message(5.1e-4)?.contains("small disturbances only"));
        assert!(!message(4e-4)?.contains("small disturbances only"));
    }
    Ok(())
}

#[test]
fn a_list_of_events_too_long_for_memory_is_not_blamed_on_the_limit() -> Outcome {
    let block = SpringBlock::new(1.0, 1.0, 1.0)?.with_event_limit(usize::MAX);
    assert_refused(block.simulate(&StaticKinetic::new(1.0, 0.5)?, 1e18), "out of memory");
    Ok(())
}

/// The test runs itself again with 2 GB of address space.
#[cfg(target_os = "linux")]
#[test]
fn a_chain_too_long_for_memory_is_refused() -> Outcome {
    if std::env::var_os("MEMORY_IS_LIMITED").is_some() {
        let chain = Chain::new(SpringBlock::new(1.0, 1.0, 1.0)?, 100_000_000, 1.0)?;
        assert_refused(chain.start(Coulomb::new(1.0)?), "out of memory: the chain needs");
        return Ok(());
    }
    let output = std::process::Command::new("sh")
        .args(["-c", "ulimit -v 2000000 && exec \"$0\" a_chain_too_long_for_memory"])
        .arg(std::env::current_exe().expect("the test's path"))
        .env("MEMORY_IS_LIMITED", "1")
        .output()
        .expect("a shell");
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    Ok(())
}
