//! Level of detail, walking and crowds, checked against brute force and figures worked on paper.

mod api;
mod arrival;
mod collision;
mod crowds;
mod explanations;
mod feel;
mod making_way;
mod random;
mod ranking;
mod recovery;
mod rig;
mod tiers;
mod walking;
