//! `throng bake`: bakes a visibility field, and reports on it.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use throng::fields::{Field, FieldKind, SourceId};
use throng::{CoverRules, Level, Vec3};
use throng_bake::cover::{CoverSearch, find_cover};
use throng_bake::fields::{self, BakeDef, Mapping, PositionEncoding};
use throng_bake::import::read_sources;
use throng_scenes::Geometry;

use crate::output::Files;
use crate::{console, flags};

const BAR_STEPS: u64 = 10_000;

#[derive(clap::Args)]
pub struct Args {
    /// An OBJ, glTF or GLB file
    #[arg(long, value_name = "FILE")]
    level: PathBuf,
    #[command(flatten)]
    import: flags::Import,
    /// A CSV file of x,y,z in metres (eyes, not feet), with an optional header
    #[arg(long, value_name = "CSV", required_unless_present = "cover")]
    sources: Option<PathBuf>,
    /// Find the level's cover points, and use each one's crouched and standing heights as the sources
    #[arg(long, conflicts_with = "sources")]
    cover: bool,
    /// exact is never wrong, depth is the fastest, compact is the smallest, and paper is the published network
    #[arg(long, value_parser = flags::field_kind())]
    kind: FieldKind,
    /// The field to write. After an interruption, the same command resumes from FILE.partial
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Leave doubtful queries to a ray, unless a game says otherwise
    #[arg(long)]
    hybrid: bool,
    /// How far sources look, in metres
    #[arg(long, value_name = "METRES", default_value_t = BakeDef::default().range)]
    range: f32,
    /// The side of a partition, in metres
    #[arg(long, value_name = "METRES", default_value_t = BakeDef::default().partition_size)]
    partition_size: f32,
    /// Rows in a source's map; size grows with its square [default: 63, or 11 for compact]
    #[arg(long, value_name = "ROWS")]
    resolution: Option<u32>,
    /// Bake every n-th partition from the i-th, counting from 0; join the files with `throng merge`
    #[arg(long, value_name = "i/n", value_parser = parse_shard, default_value = "0/1")]
    shard: (u32, u32),
    /// Seeds training and the report's pairs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    threads: flags::Threads,
    /// Pairs in the report
    #[arg(long, value_name = "N", default_value_t = 200_000, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    test_pairs: u32,
    /// Draw one source's true depth, predicted depth and error
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// The source to draw, counting from 0 [default: the first that is baked]
    #[arg(long, value_name = "N", requires = "png")]
    png_source: Option<u32>,
    #[command(flatten)]
    network: Network,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Networks")]
struct Network {
    /// Neurons in a hidden layer: a multiple of 16 up to 128 [default: 128, or 16 for compact]
    #[arg(long, value_name = "N")]
    width: Option<u32>,
    /// Hidden layers: 1 to 4 [default: 2]
    #[arg(long, value_name = "N")]
    hidden_layers: Option<u32>,
    /// Training rays from each source [default: 65537, or 32768 for compact]
    #[arg(long, value_name = "N")]
    rays: Option<u32>,
    /// Passes over those rays [default: 6, or 24 for compact]
    #[arg(long, value_name = "N")]
    epochs: Option<u32>,
    /// For paper: map directions by Mercator's projection
    #[arg(long)]
    mercator: bool,
    /// For paper: encode positions with a trained hash grid
    #[arg(long)]
    hash_positions: bool,
}

fn parse_shard(text: &str) -> Result<(u32, u32), &'static str> {
    let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
    numbers.filter(|(i, n)| i < n).ok_or("expected i/n with i from 0 to n - 1, such as 0/4")
}

impl Args {
    fn def(&self) -> anyhow::Result<BakeDef> {
        let net = &self.network;
        let paper = self.kind == FieldKind::Paper;
        let trained = paper || self.kind == FieldKind::Compact;
        for (flag, given, applies) in [
            ("--resolution", self.resolution.is_some(), !paper),
            ("--width", net.width.is_some(), trained),
            ("--hidden-layers", net.hidden_layers.is_some(), trained),
            ("--rays", net.rays.is_some(), trained),
            ("--epochs", net.epochs.is_some(), trained),
            ("--mercator", net.mercator, paper),
            ("--hash-positions", net.hash_positions, paper),
        ] {
            ensure!(applies || !given, "{flag} does not apply to --kind {}", self.kind);
        }
        let mut def = BakeDef::new(self.kind).range(self.range);
        def.partition_size = self.partition_size;
        def.hybrid = self.hybrid;
        def.resolution = self.resolution;
        def.seed = self.seed;
        def.shard = self.shard;
        def.threads = self.threads.count();
        def.width = net.width;
        def.rays = net.rays;
        def.epochs = net.epochs;
        def.hidden_layers = net.hidden_layers.unwrap_or(def.hidden_layers);
        if net.mercator {
            def.mapping = Mapping::Mercator;
        }
        if net.hash_positions {
            def.position_encoding = PositionEncoding::Hash;
        }
        Ok(def)
    }

    fn sources(&self, level: &Level) -> anyhow::Result<Vec<Vec3>> {
        let Some(path) = &self.sources else {
            let spots = find_cover(level, &CoverSearch::default()).context("--cover")?;
            ensure!(!spots.is_empty(), "{}: there is no cover in it", self.level.display());
            return Ok(spots.iter().flat_map(|spot| CoverRules::default().sources(spot.position)).collect());
        };
        let sources = read_sources(path)?;
        console::warn_about(path, &sources.warnings);
        ensure!(!sources.rows.is_empty(), "{}: there are no sources in it", path.display());
        Ok(sources.rows.into_iter().map(Vec3::from).collect())
    }
}

pub fn execute(args: &Args) -> anyhow::Result<()> {
    let def = args.def()?;
    let imported = args.import.load(&args.level)?;
    let mut files = Files::default();
    files.reads(imported.companions.iter().chain(&args.sources).chain([&args.level]));
    // These only check the paths, before the long part.
    files.create("--out", &args.out)?;
    args.png.as_ref().map(|png| files.create("--png", png)).transpose()?;

    let level = Geometry::from(imported).level()?;
    let sources = args.sources(&level)?;
    if let Some(source) = args.png_source.filter(|&source| source as usize >= sources.len()) {
        bail!("--png-source {source}: there are only {} sources, counting from 0", sources.len());
    }

    let start = Instant::now();
    let field = bake_with_bar(&level, &sources, &def, &args.out)?;
    let seconds = start.elapsed().as_secs_f64();
    let pairs = fields::test_pairs(&level, &field, args.test_pairs as usize, args.seed)?;
    let report = fields::report(&level, &field, &pairs)?;
    let first_baked = baked_sources(&field).next();
    if let Some((png, source)) = args.png.as_ref().zip(args.png_source.map(SourceId).or(first_baked)) {
        fields::write_picture(png, &level, &field, source).context("--png")?;
    }
    console::print(|out| {
        writeln!(out, "{}, baked in {seconds:.1} s", describe(&args.out, &field))?;
        if pairs.is_empty() { Ok(()) } else { write!(out, "\n{report}") }
    })
}

fn bake_with_bar(level: &Level, sources: &[Vec3], def: &BakeDef, out: &Path) -> anyhow::Result<Field> {
    let style = ProgressStyle::with_template("baking {wide_bar} {percent}%, {eta} left")?;
    let bar = ProgressBar::new(BAR_STEPS).with_style(style);
    let mut tenths = 0;
    let field = fields::bake_to_file(level, sources, def, out, &mut |share| {
        bar.set_position((share * BAR_STEPS as f64) as u64);
        // A log gets a line for each tenth of a long bake instead.
        if bar.is_hidden() && (share * 10.0) as u32 > tenths && bar.elapsed().as_secs() >= 2 {
            tenths = (share * 10.0) as u32;
            console::note(format_args!("baking: {}%", tenths * 10));
        }
        ControlFlow::Continue(())
    });
    bar.finish_and_clear();
    Ok(field?)
}

fn baked_sources(field: &Field) -> impl Iterator<Item = SourceId> {
    let sources = (0..field.sources().len() as u32).map(SourceId);
    sources.filter(|&source| field.partition_of(source).is_some_and(|partition| field.is_loaded(partition)))
}

/// One line on what a file holds.
pub fn describe(path: &Path, field: &Field) -> String {
    format!(
        "{}: {} field, {} of {} sources in {} of {} partitions",
        path.display(),
        field.kind(),
        baked_sources(field).count(),
        field.sources().len(),
        field.partitions().filter(|&partition| field.is_loaded(partition)).count(),
        field.partitions().len(),
    )
}
