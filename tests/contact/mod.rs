//! Contacts in real scenes: bodies through stops and reversals, engines, hinges and joints.

mod body;
mod body_sweeps;
mod constraint;
mod hostile;
mod implicit;
mod joints;
mod one_answer;
mod plane;
mod scenes;
mod singular;
