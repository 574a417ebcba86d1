//! The list of subcommands.

mod graph;
mod level;
mod los;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Prints the frame's job graph
    Graph(graph::Args),
    /// Describes a level
    Level(level::Args),
    /// Prints 1 (clear) or 0 (blocked) for each pair of points
    Los(los::Args),
}

impl Command {
    pub fn execute(self) -> anyhow::Result<()> {
        match self {
            Self::Graph(args) => graph::execute(&args),
            Self::Level(args) => level::execute(&args),
            Self::Los(args) => los::execute(&args),
        }
    }
}
