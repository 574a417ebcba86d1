//! The list of subcommands.

mod bake;
mod conform;
mod explain;
mod graph;
mod level;
mod los;
mod merge;
mod run;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Runs a built-in scene or a scene file, and prints a summary
    Run(run::Args),
    /// Says why one agent of a scene does or does not see another
    Explain(explain::Args),
    /// Prints the frame's job graph
    Graph(graph::Args),
    /// Describes a level
    Level(level::Args),
    /// Prints 1 (clear) or 0 (blocked) for each pair of points, or ? if only a missing level could tell
    Los(los::Args),
    /// Bakes a visibility field, and reports how well it answers
    Bake(bake::Args),
    /// Joins the shards of a bake into one field
    Merge(merge::Args),
    /// Checks every kernel on every back end of this CPU against its reference
    Conform(conform::Args),
}

impl Command {
    pub fn execute(self) -> anyhow::Result<()> {
        match self {
            Self::Run(args) => run::execute(&args),
            Self::Explain(args) => explain::execute(&args),
            Self::Graph(args) => graph::execute(&args),
            Self::Level(args) => level::execute(&args),
            Self::Los(args) => los::execute(&args),
            Self::Bake(args) => bake::execute(&args),
            Self::Merge(args) => merge::execute(&args),
            Self::Conform(args) => conform::execute(&args),
        }
    }
}
