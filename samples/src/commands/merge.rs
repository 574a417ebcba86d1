//! `throng merge`: joins the shards of a bake.

use std::path::PathBuf;

use anyhow::{Context, bail};
use throng_bake::fields::{read_field, write_field};

use crate::console;
use crate::output::Files;

#[derive(clap::Args)]
pub struct Args {
    /// The files that `throng bake --shard` wrote, in any order
    #[arg(value_name = "SHARD", required = true)]
    shards: Vec<PathBuf>,
    /// The field to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn execute(args: &Args) -> anyhow::Result<()> {
    let mut files = Files::default();
    files.reads(&args.shards);
    files.create("--out", &args.out)?;

    let mut field = read_field(&args.shards[0])?;
    for path in &args.shards[1..] {
        field = field.merge(&read_field(path)?).with_context(|| path.display().to_string())?;
    }
    if let Some(missing) = field.partitions().find(|&partition| !field.is_loaded(partition)) {
        bail!(
            "a shard is missing: none of these holds partition {} of {}",
            missing.0,
            field.partitions().len()
        );
    }
    write_field(&args.out, &field)?;
    console::print(|out| writeln!(out, "{}", super::bake::describe(&args.out, &field)))
}
