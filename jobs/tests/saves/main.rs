//! Saves: old files, exact restores, and loading into a patched game.

mod busy;
mod describe;
mod exact;
mod old_files;
mod patched;
