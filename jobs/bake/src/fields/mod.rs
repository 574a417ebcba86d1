//! Bakes, trains and measures visibility fields. See `docs/fields.md`.

mod bounds;
mod def;
mod error;
mod files;
mod partitions;
mod picture;
mod probe;
mod report;
mod train;
mod work;

pub use def::{BakeDef, Mapping, PositionEncoding};
pub use error::BakeError;
pub use files::{read_field, write_field};
pub use partitions::{bake, bake_to_file};
pub use picture::write_picture;
pub use report::{Report, Score, report, test_pairs};
pub use work::Progress;
