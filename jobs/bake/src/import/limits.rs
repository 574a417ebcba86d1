//! What the readers refuse. Each limit is checked before the work or memory that it bounds is spent.

/// Bytes in one level or CSV file, and in all the buffers of one glTF file.
pub const MAX_FILE_BYTES: u64 = 2 << 30;
/// Rows of title and notes above a CSV table.
pub const MAX_TITLE_ROWS: usize = 100;
/// Triangles in a level, after instancing.
pub const MAX_TRIANGLES: usize = 16_000_000;
/// Vertices in a level, after instancing.
pub const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;
/// Corners of one OBJ face.
pub const MAX_FACE_CORNERS: usize = 16_384;
/// Depth of a glTF node hierarchy.
pub const MAX_NODE_DEPTH: usize = 1024;
/// Placed copies of glTF meshes.
pub const MAX_INSTANCES: usize = 4_000_000;
/// Items in one list of a glTF file, such as its nodes.
pub const MAX_LIST_ITEMS: usize = 1 << 22;
/// Steps to pose a glTF's meshes: one for each joint, and for each vertex under a morph target or four joints.
pub const MAX_POSING_STEPS: usize = 64_000_000;
/// Size of any coordinate after scaling, in metres.
pub const MAX_COORDINATE: f64 = 1.0e7;
