//! Tests batches against scalar calls, and the lane functions' accuracy, on each instruction set.

#[path = "../../tests/simd/agreement.rs"]
mod agreement;
#[path = "../../tests/simd/cases.rs"]
mod cases;
#[path = "../../tests/simd/grains.rs"]
mod grains;

use core::cell::Cell;
use core::f64::consts::LN_2;

use pulp::{Arch, Scalar512b, Simd, WithSimd};

use super::float::Float;
use super::lanes::{Lanes, MAX_WIDTH};
use super::registers::Registers;
use crate::numerics::scalar::{real, to_f64};

/// Whether to emulate AVX-512's widths in portable code, for machines without it. That code is
/// larger than all the other kernels together, so only `.ci/other-machines` turns it on.
const EMULATES_512: bool = option_env!("EMULATE_512_BITS").is_some();

#[derive(Clone, Copy, Debug)]
enum InstructionSet {
    Native(Arch),
    Emulated512,
}

thread_local! {
    static CHOSEN: Cell<InstructionSet> = Cell::new(InstructionSet::Native(Arch::new()));
}

pub(super) fn dispatch<W: WithSimd>(work: W) -> W::Output {
    match CHOSEN.get() {
        InstructionSet::Native(arch) => arch.dispatch(work),
        InstructionSet::Emulated512 => {
            // A constant condition keeps the branch that is not taken from being compiled.
            if const { EMULATES_512 } { Scalar512b.vectorize(work) } else { unreachable!() }
        }
    }
}

fn on_every_instruction_set(test: impl Fn()) {
    let mut native = vec![Arch::Scalar];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if pulp::x86::V4::is_available() {
        native.extend(pulp::x86::V3::try_new().map(Arch::V3));
    }
    native.push(Arch::new());
    let emulated = EMULATES_512.then_some(InstructionSet::Emulated512);
    for set in native.into_iter().map(InstructionSet::Native).chain(emulated) {
        println!("on {set:?}");
        CHOSEN.set(set);
        test();
    }
}

/// Without NEON the other tests would pass on the scalar code alone.
#[cfg(target_arch = "aarch64")]
#[test]
fn arm_runs_neon() {
    assert!(matches!(Arch::new(), Arch::Neon(_)));
}

#[test]
fn forces_equal_single_calls() {
    on_every_instruction_set(agreement::forces_equal_single_calls);
}

#[test]
fn steps_equal_single_calls() {
    on_every_instruction_set(agreement::steps_equal_single_calls);
}

#[test]
fn springs_equal_single_calls() {
    on_every_instruction_set(agreement::springs_equal_single_calls);
}

#[test]
fn grains_equal_single_calls() {
    on_every_instruction_set(grains::grains_equal_single_calls);
}

#[test]
fn ordinary_grains_need_no_fallback() {
    on_every_instruction_set(|| {
        // A new contact, one that sticks, one that slips, and two whose grains are apart.
        let (zeros, along, up) = ([0.0; 5], [0.6; 5], [-0.8; 5]);
        let (speeds, loads) = ([1e-3, 0.0, -9.0, 1.0, 1.0], [1.0, 1.0, 1.0, 0.0, -1.0]);
        let (stiffnesses, dampings) = ([1e3, 1e3, 1e3, 0.0, 0.0], [0.0, 1.0, 1.0, 0.0, 0.0]);
        let inputs: [&[f64]; 11] = [
            &along,
            &zeros,
            &up,
            &speeds,
            &speeds,
            &zeros,
            &speeds,
            &loads,
            &along,
            &stiffnesses,
            &dampings,
        ];
        let mut outputs = [zeros; 9];
        outputs[5] = [0.0, -1.0, -1.0, -1.0, 0.0];
        let (kernel, outputs) =
            (super::GrainKernel::new(1e-3).unwrap(), outputs.each_mut().map(|it| &mut it[..]));
        kernel.run(inputs, outputs, &|_, _, contact| panic!("{contact} fell back"));
    });
}

#[test]
fn sticking_equals_single_calls() {
    on_every_instruction_set(agreement::sticking_equals_single_calls);
}

#[test]
fn results_do_not_depend_on_length_or_place() {
    on_every_instruction_set(agreement::results_do_not_depend_on_length_or_place);
}

/// A guard that rejected every lane would pass the tests above, through the scalar fallback.
#[test]
fn ordinary_contacts_need_no_fallback() {
    fn check<T: Float, const N: usize>() {
        use crate::friction::ElasticCoulomb;
        use crate::prelude::*;
        // Sliding, in the transition, at rest, and along the frictionless axis alone.
        let speeds = [1.0, -2e-7, 0.0, -0.0, 300.0, 0.0].map(real::<T>);
        let velocity = [speeds, speeds.map(|_| real(0.1)), speeds];
        let velocity = velocity.each_ref().map(|axis| &axis[..]);
        let loads = [1.0, 700.0, 1.0, 0.0, -1.0, 2.0].map(real::<T>);
        let levels = |first| core::array::from_fn::<T, N, _>(|i| real([first, 0.0, 0.3][i]));
        let curve = Stribeck::new(levels(1.5), levels(1.0), real(0.01)).unwrap();
        let (dt, masses) = (real(1e-3), [1.0, 1e-9, 1e6, 2.0, 3.0, 4.0].map(real::<T>));
        let round = |level| [real::<T>(level); N];
        let spring = ElasticCoulomb::new(round(0.5), real(1e5)).unwrap();
        let floor = StaticKinetic::new(round(0.6), round(0.5)).unwrap();
        let cohesion = floor.at_load(real(2.0)).unwrap();
        for kernel in [
            Coulomb::new(levels(1.0)).unwrap().kernel(),
            curve.kernel(),
            curve.with_shape(real(1.5)).unwrap().with_transition(Transition::Tanh).kernel(),
            LuGre::new(curve, real(1e5)).unwrap().step_kernel(dt),
            Dahl::new(levels(1.0), real(1e5)).unwrap().step_kernel(dt),
            spring.step_kernel(dt),
            spring.with_damping(real(10.0)).unwrap().step_kernel(dt),
            Coulomb::new(round(0.5)).unwrap().resolve_kernel(dt),
            floor.resolve_kernel(dt),
            cohesion.resolve_kernel(dt),
            floor.plus(cohesion).resolve_kernel(dt),
        ] {
            let [mut state, mut out] = [[[T::zero(); 6]; N]; 2];
            let mut state = state.each_mut().map(|axis| &mut axis[..]);
            let mut out = out.each_mut().map(|axis| &mut axis[..]);
            let streams =
                super::Streams::new(&velocity[..N], &loads, &mut out).with_masses(&masses);
            kernel.unwrap().run(streams.with_state(&mut state), &|_, velocity, _, _, _| {
                panic!("{velocity:?} fell back in {kernel:?}")
            });
        }
    }
    on_every_instruction_set(|| {
        check::<f32, 1>();
        check::<f32, 3>();
        check::<f64, 1>();
        check::<f64, 2>();
    });
}

#[derive(Clone, Copy)]
enum Function {
    Left,
    Gone,
    Ln,
    InverseRoot,
}

struct Apply<'a, T>(Function, &'a mut [T]);

impl<T: Float> Apply<'_, T> {
    #[inline(always)]
    fn on<R: Registers<Scalar = T>>(self, registers: R) {
        let count = self.1.len() / Lanes::<R>::WIDTH;
        for block in Lanes::<R>::blocks_mut(self.1, count) {
            let x = Lanes::new(registers, *block);
            let result = match self.0 {
                Function::Left => x.decay().remaining,
                Function::Gone => x.decay().complement,
                Function::Ln => x.ln(),
                Function::InverseRoot => x.over_root(x.constant(1.0)),
            };
            *block = result.block();
        }
    }
}

impl<T: Float> WithSimd for Apply<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.on(T::registers(simd));
    }
}

/// The worst error in ulp over `argument(0..1)`, against the platform's `f64` functions.
fn worst_error<T: Float>(function: Function, argument: impl Fn(f64) -> f64) -> f64 {
    let count = 4096 * MAX_WIDTH;
    let inputs: Vec<T> = (0..count).map(|i| real(argument(i as f64 / count as f64))).collect();
    let mut results = inputs.clone();
    dispatch(Apply(function, &mut results));
    let errors = inputs.into_iter().zip(results).map(|(x, result)| {
        let x = to_f64(x);
        let exact = match function {
            Function::Left => (-x).exp2(),
            Function::Gone => -(-x * LN_2).exp_m1(),
            Function::Ln => x.ln(),
            Function::InverseRoot => x.powf(-0.5),
        };
        let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits());
        let error = (to_f64(result) - exact).abs();
        if error == 0.0 { 0.0 } else { error / binade / to_f64(T::default_epsilon()) }
    });
    errors.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap()
}

#[test]
fn exp_is_accurate_to_two_ulp() {
    on_every_instruction_set(|| {
        for (low, high) in [(0.0, 1e-6), (0.0, 2.0), (-80.0, 126.0)] {
            let error = worst_error::<f32>(Function::Left, |t| low + t * (high - low));
            assert!(error <= 2.0, "f32 is off by {error} ulp in {low}..{high}");
        }
        // The reference may itself be off by up to one ulp.
        for (low, high) in [(0.0, 1e-12), (0.0, 2.0), (-80.0, 1022.0)] {
            let error = worst_error::<f64>(Function::Left, |t| low + t * (high - low));
            assert!(error <= 1.0, "f64 is off by {error} ulp in {low}..{high}");
        }
    });
}

#[test]
fn exp_ends_at_exactly_one_and_zero() {
    fn check<T: Float>() {
        let mut values = [T::zero(); MAX_WIDTH];
        values[1..4].copy_from_slice(&[1080.0, 1e30, f64::INFINITY].map(real));
        dispatch(Apply(Function::Left, &mut values));
        assert_eq!(values[..4], [1.0, 0.0, 0.0, 0.0].map(real));
    }
    on_every_instruction_set(|| {
        check::<f32>();
        check::<f64>();
    });
}

#[test]
fn the_other_lane_functions_are_accurate_to_three_ulp() {
    fn check<T: Float>(decades: f64) {
        for function in [Function::Gone, Function::Ln, Function::InverseRoot] {
            for span in [1.0, decades] {
                let error = worst_error::<T>(function, |t| 10_f64.powf(span * (2.0 * t - 1.0)));
                assert!(error <= 3.0, "function {} is off by {error} ulp", function as u8);
            }
        }
    }
    on_every_instruction_set(|| {
        check::<f32>(32.0);
        check::<f64>(293.0);
    });
}
