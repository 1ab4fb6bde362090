//! Contacts in real scenes: bodies through stops and reversals, engines, hinges and joints.

mod backward_euler;
mod body;
mod body_sweeps;
mod busy;
mod cohesion;
mod constraint;
mod grains;
mod hostile;
mod implicit;
mod joints;
mod modes;
mod one_answer;
mod plane;
mod resolve_implicit;
mod rising_joints;
mod scenes;
mod singular;
mod skate;
mod weakening;
