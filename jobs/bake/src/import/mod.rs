//! Reads users' files: levels (OBJ, glTF, GLB) and tables of points (CSV).
//!
//! ```
//! use throng_bake::import::{ImportOptions, parse_obj};
//!
//! let floor = b"v 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\nf 1 2 3 4\n";
//! let level = parse_obj(floor, &ImportOptions::default())?;
//! assert_eq!((level.triangles.len(), level.area()), (2, 16.0));
//! # Ok::<(), throng_bake::import::ImportError>(())
//! ```

mod error;
mod gltf;
mod level;
pub mod limits;
mod number;
mod obj;
mod polygon;
mod precise;
mod table;
mod text;

use std::path::Path;

pub use self::error::{ImportError, ImportErrorKind};
pub use self::gltf::parse_gltf;
pub use self::level::{ImportOptions, ImportedLevel, UpAxis};
pub use self::obj::parse_obj;
pub use self::table::{Rows, parse_pairs, parse_sources};
pub use self::text::{decode_text, read_file};

/// Loads an OBJ, glTF or GLB level. The content decides the format, whatever the file is called.
pub fn load_level(path: impl AsRef<Path>, options: &ImportOptions) -> Result<ImportedLevel, ImportError> {
    let path = path.as_ref();
    read_level(path, options).map_err(|error| error.in_file(path))
}

fn read_level(path: &Path, options: &ImportOptions) -> Result<ImportedLevel, ImportError> {
    const OTHER_FORMATS: [&str; 10] =
        ["fbx", "blend", "stl", "ply", "dae", "3ds", "usd", "usda", "usdc", "usdz"];
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    if OTHER_FORMATS.contains(&extension.as_str()) {
        return Err(ImportError::unsupported(format!(
            ".{extension} files are not read; export the level as OBJ, glTF or GLB"
        )));
    }
    let bytes = read_file(path, limits::MAX_FILE_BYTES)?;
    let as_gltf = || parse_gltf(&bytes, path.parent(), options);
    if gltf::recognises(&bytes) {
        return as_gltf();
    }
    // A file that is neither gets the error of what it is called.
    let is_called_gltf = matches!(extension.as_str(), "gltf" | "glb");
    parse_obj(&bytes, options).or_else(|error| if is_called_gltf { as_gltf() } else { Err(error) })
}

/// Reads a CSV file of segments: `ax,ay,az,bx,by,bz`, with an optional header.
pub fn read_pairs(path: impl AsRef<Path>) -> Result<Rows<6>, ImportError> {
    let path = path.as_ref();
    parse_pairs(&read_file(path, limits::MAX_FILE_BYTES)?).map_err(|error| error.in_file(path))
}

/// Reads a CSV file of points: `x,y,z`, with an optional header.
pub fn read_sources(path: impl AsRef<Path>) -> Result<Rows<3>, ImportError> {
    let path = path.as_ref();
    parse_sources(&read_file(path, limits::MAX_FILE_BYTES)?).map_err(|error| error.in_file(path))
}
