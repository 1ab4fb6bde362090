//! The fast-math C++ kernels, loaded into this process so that they work on the same buffers.

use std::any::type_name;
use std::array::from_fn;
use std::ffi::c_int;
use std::path::Path;
use std::ptr::{null, null_mut};

use anyhow::Result;
use libloading::Library;

use crate::workload::{Float, Kind, Parameters, Workload};

#[repr(C)]
struct Slices<T> {
    velocity: [*const T; 3],
    loads: *const T,
    applied: [*const T; 3],
    masses: *const T,
    state: [*mut T; 3],
    out: [*mut T; 3],
    count: usize,
}

pub struct Cpp<T> {
    run: unsafe extern "C" fn(Kind, c_int, &Parameters<T>, &Slices<T>),
    grains: unsafe extern "C" fn(&[*const T; 11], &[*mut T; 9], usize, T),
    _library: Library,
}

impl<T: Float> Cpp<T> {
    /// The build that prefers vectors of `width` bits.
    pub fn load(work: &Path, width: usize) -> Result<Self> {
        // SAFETY: the library is kernels.cpp, which has no initialisers and these signatures.
        unsafe {
            let library = Library::new(work.join(format!("kernels{width}.so")))?;
            let run = *library.get(format!("run_{}", type_name::<T>()).as_bytes())?;
            let grains = *library.get(format!("grains_{}", type_name::<T>()).as_bytes())?;
            Ok(Self { run, grains, _library: library })
        }
    }

    pub fn step_grains(&self, given: &[Vec<T>; 11], written: &mut [Vec<T>; 9], dt: T) {
        let count = given[0].len();
        let given = given.each_ref().map(|column| column[..count].as_ptr());
        let written = written.each_mut().map(|column| column[..count].as_mut_ptr());
        // SAFETY: each pointer addresses `count` values, and none overlap.
        unsafe { (self.grains)(&given, &written, count, dt) }
    }

    pub fn evaluate<const N: usize>(&self, kind: Kind, w: &mut Workload<T, N>) {
        let count = w.loads.len();
        let slices = Slices {
            velocity: from_fn(|a| w.velocity.get(a).map_or(null(), |v| v[..count].as_ptr())),
            loads: w.loads.as_ptr(),
            applied: from_fn(|a| w.applied.get(a).map_or(null(), |f| f[..count].as_ptr())),
            masses: w.masses[..count].as_ptr(),
            state: from_fn(|a| w.state.get_mut(a).map_or(null_mut(), |z| z[..count].as_mut_ptr())),
            out: from_fn(|a| w.out.get_mut(a).map_or(null_mut(), |f| f[..count].as_mut_ptr())),
            count,
        };
        // SAFETY: the first N pointers of each kind address `count` values, and none overlap.
        unsafe { (self.run)(kind, N as c_int, &w.parameters, &slices) }
    }
}
