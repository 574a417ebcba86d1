//! Joins the tutorial's steps into one block, as its reader does.

use std::path::Path;
use std::{env, fs};

const TUTORIAL: &str = "../../docs/tutorial.md";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={TUTORIAL}");
    let page = fs::read_to_string(TUTORIAL)?;
    let steps: Vec<&str> = page.split("```").filter_map(|part| part.strip_prefix("rust\n")).collect();
    assert!(!steps.is_empty(), "{TUTORIAL} has no Rust code");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("tutorial.rs"), format!("{{\n{}}}", steps.concat()))?)
}
