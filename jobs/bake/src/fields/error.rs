//! What can go wrong in a bake.

use std::path::{Path, PathBuf};

use throng::fields::FieldError;

/// Why a field was not baked, read, written or measured.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BakeError {
    /// A bad setting or source, or a field of another level.
    #[error(transparent)]
    Field(#[from] FieldError),
    /// A file is not a usable field.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: FieldError,
    },
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The field, or one partition's training rays, would take more than 8 GiB.
    #[error(
        "the bake would take {0} bytes, and the limit is 8 GiB: lower `resolution` or `rays`, or use shards"
    )]
    TooLarge(u64),
    /// The threads could not be started.
    #[error("cannot start the threads: {0}")]
    Threads(String),
    /// The progress callback asked to stop.
    #[error("the bake was stopped")]
    Stopped,
}

impl BakeError {
    pub(super) fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }
}
