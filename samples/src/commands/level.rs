//! `throng level`: what a level file holds.

use std::path::PathBuf;

use serde_json::json;

use crate::{console, flags};

#[derive(clap::Args)]
pub struct Args {
    /// An OBJ, glTF or GLB file
    #[arg(value_name = "FILE")]
    level: PathBuf,
    #[command(flatten)]
    import: flags::Import,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn execute(args: &Args) -> anyhow::Result<()> {
    let level = args.import.load(&args.level)?;
    let triangles = level.triangles.len();
    let (min, max) = level.bounds();
    let area = level.area();
    if args.json {
        // Through text, so that 0.1 is not printed as 0.10000000149.
        let [min, max] = [min, max].map(|corner| corner.map(|value| value.to_string().parse::<f64>().ok()));
        let report = json!({ "triangles": triangles, "min": min, "max": max, "area": area, "warnings": level.warnings });
        return console::print_json(&report);
    }
    let [width, height, depth] = [0, 1, 2].map(|axis| max[axis] - min[axis]);
    console::print(|out| {
        writeln!(out, "triangles  {triangles}")?;
        writeln!(out, "min        {min:?}")?;
        writeln!(out, "max        {max:?}")?;
        writeln!(out, "size       {width:.2} x {height:.2} x {depth:.2} m")?;
        writeln!(out, "area       {area:.2} m²")
    })
}
