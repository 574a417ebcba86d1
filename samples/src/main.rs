//! The `throng` command. Each subcommand is a module of `commands`; docs/cli.md is the manual.

mod commands;
mod console;
mod flags;
mod output;
mod scene_flags;
mod tracy;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;

/// Runs crowd scenes, traces lines of sight and inspects levels. With no command, runs the built-in town.
#[derive(Parser)]
#[command(name = "throng", version = tracy::version())]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

fn main() -> ExitCode {
    let command = Cli::parse().command.or_else(|| Cli::parse_from(["throng", "run"]).command);
    match command.map_or(Ok(()), Command::execute) {
        Err(error) if !console::reader_left(&error) => {
            console::fail(&error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
