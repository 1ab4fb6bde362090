//! A batch of grain contacts from one vector for each number, for the tests and the benchmarks.

use friction_models::contact::{GrainBatch, GrainStates};

/// The batch, its states and its forces. `given` is in the order of the fields of `GrainBatch`, and
/// `written` has the springs, the last normals and the forces.
pub(crate) fn batch_from<'a, T>(
    given: &'a [Vec<T>; 11],
    written: &'a mut [Vec<T>; 9],
) -> (GrainBatch<'a, T>, GrainStates<'a, T>, [&'a mut [T]; 3]) {
    let [nx, ny, nz, vx, vy, vz, twist, load, kinetic, stiffness, damping] = given;
    let [sx, sy, sz, mx, my, mz, fx, fy, fz] = written;
    let batch = GrainBatch {
        normal: [nx, ny, nz],
        velocity: [vx, vy, vz],
        twist,
        load,
        kinetic,
        stiffness,
        damping,
    };
    (batch, GrainStates { spring: [sx, sy, sz], normal: [mx, my, mz] }, [fx, fy, fz])
}
