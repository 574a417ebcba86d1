//! Flags that several subcommands share.

use std::path::Path;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use throng::fields::FieldKind;
use throng::{Backend, KernelTable};
use throng_bake::import::{ImportOptions, ImportedLevel, UpAxis, load_level};

use crate::console;

const MAX_THREADS: i64 = 256;

#[derive(clap::Args)]
pub struct Threads {
    /// Threads to use; 1 is the calling thread alone [default: one for each CPU]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
}

impl Threads {
    pub fn count(&self) -> usize {
        let all =
            || std::thread::available_parallelism().map_or(1, |cpus| cpus.get().min(MAX_THREADS as usize));
        self.threads.map_or_else(all, usize::from)
    }
}

#[derive(clap::Args)]
pub struct Simd {
    /// The kernels' back end: scalar, wide, avx2 or avx512 [default: the best that this CPU has]
    #[arg(long, value_name = "NAME")]
    simd: Option<Backend>,
}

impl Simd {
    pub fn kernels(&self) -> anyhow::Result<KernelTable> {
        KernelTable::new(self.simd.unwrap_or_else(Backend::best)).context("--simd")
    }
}

/// How the level named on the command line becomes metres with Y up.
#[derive(clap::Args)]
pub struct Import {
    /// Metres per unit of the level file: 0.01 for centimetres [default: 1]
    #[arg(long, value_name = "FACTOR", requires = "level")]
    pub scale: Option<f64>,
    /// The level file's up axis: y or z [default: y]
    #[arg(long, value_name = "AXIS", requires = "level")]
    pub up: Option<UpAxis>,
}

impl Import {
    /// Loads a level and prints its warnings.
    pub fn load(&self, file: &Path) -> anyhow::Result<ImportedLevel> {
        let options =
            ImportOptions::default().scale(self.scale.unwrap_or(1.0)).up(self.up.unwrap_or_default());
        let level = load_level(file, &options)?;
        console::warn_about(file, &level.warnings);
        Ok(level)
    }
}

/// Reads the name of a kind of field.
pub fn field_kind() -> impl TypedValueParser<Value = FieldKind> {
    let kinds = || FieldKind::ALL.iter().copied();
    PossibleValuesParser::new(kinds().map(FieldKind::name))
        .map(move |name| kinds().find(|kind| kind.name() == name).unwrap_or_default())
}
