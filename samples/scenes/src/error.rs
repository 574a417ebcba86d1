//! Why a scene could not be set up or run.

use std::path::PathBuf;

/// Why a scene could not be set up or run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SceneError {
    /// No built-in scene has this name.
    #[error("no built-in scene is called `{name}`; {hint}")]
    UnknownScene { name: String, hint: String },
    /// A scene file is at fault.
    #[error("{}: line {line}: {cause}", file.display())]
    File { file: PathBuf, line: usize, cause: String },
    /// A scene or level file could not be read.
    #[error(transparent)]
    Import(#[from] throng_bake::import::ImportError),
    /// Walkable ground could not be baked.
    #[error(transparent)]
    Bake(#[from] throng_bake::nav::NavBakeError),
    /// A crowd has nowhere to stand.
    #[error("the level has no walkable ground with head room for the crowd; check its scale and up axis")]
    NoGround,
    /// A crowd has too little room.
    #[error(
        "the crowd does not fit: the {area:.0} m² of walkable ground had room for {placed} of {wanted} agents"
    )]
    NoRoom { placed: usize, wanted: usize, area: f32 },
    /// A setting is out of range.
    #[error("{0}")]
    Invalid(String),
    /// The level's triangles were refused.
    #[error(transparent)]
    Geometry(#[from] throng::GeometryError),
    /// The world refused a call.
    #[error(transparent)]
    World(#[from] throng::Error),
}

/// "did you mean ...?" for the name in `known` nearest to `unknown`, followed by the whole list.
pub(crate) fn suggest<'a>(unknown: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let unknown: String = unknown.chars().take(64).flat_map(char::to_lowercase).collect();
    let likeness = |name: &str| {
        strsim::jaro_winkler(&unknown, name) + strsim::normalized_damerau_levenshtein(&unknown, name)
    };
    let nearest = known.clone().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default();
    let all: Vec<String> = known.map(|name| name.escape_debug().to_string()).collect();
    format!("did you mean `{}`? (known: {})", nearest.escape_debug(), all.join(", "))
}
