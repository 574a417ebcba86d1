//! An NPC runtime: budgeted sight, a faction blackboard, LOD movement and hard crowd collision.
#![no_std]
