//! Saves: old files, exact restores, and loading into a patched game.

mod busy;
mod describe;
mod version_1;
