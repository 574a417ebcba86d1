//! The readers of levels and tables.

mod fuzz;
mod gltf;
mod gltf_forms;
mod obj;
mod real_files;
mod tables;

use throng_bake::import::ImportedLevel;

/// `text` as editors and spreadsheets save it, each with a name for failure messages.
fn savings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{FEFF}{crlf}");
    vec![
        ("CRLF", crlf.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("CR CR LF", text.replace('\n', "\r\r\n").into()),
        ("blank lines", format!("\n \n{}\n\n", text.replace('\n', "\n\t\n")).into()),
        ("no final line end", text.trim_end().into()),
        ("DOS end mark", format!("{crlf}\x1A").into()),
        ("UTF-8 with a mark", marked.clone().into()),
        ("UTF-16 LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16 BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("Windows-1252", [b"# Fa\xE7ade \x96 caf\xE9\n", text.as_bytes()].concat()),
    ]
}

fn corners(level: &ImportedLevel) -> Vec<[[f32; 3]; 3]> {
    level.triangles.iter().map(|triangle| triangle.map(|index| level.vertices[index as usize])).collect()
}

/// Twice each triangle's area, along its normal.
fn normals(level: &ImportedLevel) -> Vec<glam::Vec3> {
    let points = corners(level).into_iter().map(|corners| corners.map(glam::Vec3::from));
    points.map(|[a, b, c]| (b - a).cross(c - a)).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, impl ToString>, words: &str) {
    let message = result.map_err(|error| error.to_string()).expect_err(words);
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}
