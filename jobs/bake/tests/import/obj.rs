use std::fmt::Write;

use throng_bake::import::{ImportError, ImportOptions, ImportedLevel, UpAxis, limits, parse_obj};

use crate::{assert_refused, corners, normals, savings};

/// An L of 3 m² on the ground, starting at a corner from which a fan would cover 4 m², and a wall of 1.25 m².
pub const YARD: &str = "o yard\nv 2 0 1\nv 2 0 0\nv 0 0 0\nv 0 0 2\nv 1 0 2\nv 1 0 1\nf 1 2 3 4 5 6\n\
    v 0 1.25 0\nvt 0 0\nvn 0 0 1\nf 3/1/1 2/1/1 -1/1/1\n";

fn read(text: &str) -> Result<ImportedLevel, ImportError> {
    parse_obj(text.as_bytes(), &ImportOptions::default())
}

#[test]
fn a_concave_face_keeps_its_area_and_winding() {
    let level = read(YARD).unwrap();
    assert_eq!((level.triangles.len(), level.area()), (5, 4.25));
    assert_eq!(level.bounds(), ([0.0; 3], [2.0, 1.25, 2.0]));
    assert!(normals(&level)[..4].iter().all(|normal| normal.y >= 0.0));
    assert_eq!(level.warnings, [""; 0]);
}

#[test]
fn random_polygons_match_the_shoelace_formula() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let count = rng.usize(4..60);
        let axis = rng.usize(..3);
        let turn = if rng.bool() { 1.0 } else { -1.0 };
        let points: Vec<[f32; 2]> = (0..count)
            .map(|corner| {
                let angle = turn * std::f32::consts::TAU * corner as f32 / count as f32;
                let radius = 1.0 + 9.0 * rng.f32();
                [radius * angle.cos(), radius * angle.sin()]
            })
            .collect();
        let mut text = String::new();
        for &[u, v] in &points {
            let mut point = [7.0, u, v];
            point.rotate_right(axis);
            writeln!(text, "v {} {} {}", point[0], point[1], point[2]).unwrap();
        }
        text += &(1..=count).fold("f".to_owned(), |face, corner| format!("{face} {corner}"));
        let edges = points.iter().zip(points.iter().cycle().skip(1));
        let shoelace: f32 = edges.map(|(a, b)| (a[0] * b[1] - a[1] * b[0]) / 2.0).sum();

        let level = read(&text).unwrap();
        assert_eq!(level.triangles.len(), count - 2);
        assert!((level.area() as f32 / shoelace.abs() - 1.0).abs() < 1e-4, "{text}");
        assert!(normals(&level).iter().all(|normal| normal[axis] * turn > -1e-4), "{text}");
    }
}

#[test]
fn every_way_of_saving_gives_the_same_level() {
    let clean = corners(&read(YARD).unwrap());
    let spellings = [
        ("tabs", YARD.replace(' ', "\t")),
        ("no-break spaces", YARD.replace(' ', "\u{A0}")),
        ("decimal commas", YARD.replace('.', ",")),
        ("upper case", YARD.to_uppercase()),
        ("comments", YARD.replace('\n', " # note\n")),
        ("continued lines", YARD.replace("3 4", "3 \\\n 4")),
        ("a title", format!("Yard, second draft\n{YARD}")),
        ("a folder as a name", YARD.replace("o yard", "mtllib C:\\art\\")),
        ("colours", YARD.replace("v 0 0 0", "v 0 0 0 1 0.5 0")),
        ("a mark between joined files", YARD.replace("v 0 1.25", "\u{FEFF}v 0 1.25")),
    ];
    for (name, bytes) in savings(YARD).into_iter().chain(spellings.map(|(name, text)| (name, text.into()))) {
        let level =
            parse_obj(&bytes, &ImportOptions::default()).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(corners(&level), clean, "{name}");
    }
}

#[test]
fn a_name_may_be_in_any_code_page_but_wide_text_needs_to_be_marked_utf_16() {
    let parse = |bytes: Vec<u8>| parse_obj(&bytes, &ImportOptions::default());
    assert_eq!(parse([b"g Fa\xE7ade\xE9\n", YARD.as_bytes()].concat()).unwrap().area(), 4.25);
    for bytes in [
        YARD.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        YARD.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("\u{FEFF}{YARD}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
    ] {
        assert_refused(parse(bytes), "save it as UTF-8");
    }
}

#[test]
fn faces_may_come_first_or_have_no_area_and_stray_vertices_do_not_count() {
    let level = read("f 1 2 3\nf 1 1 1\nf 1 2 2 1 2\nv 0 0 0\nv 0 0 2\nv 2 0 0\nv 900 900 900\n").unwrap();
    assert_eq!((level.triangles.len(), level.area(), level.bounds().1), (5, 2.0, [2.0, 0.0, 2.0]));
}

#[test]
fn faults_name_their_line_and_cause() {
    let start = "v 0 0 0\nv 1 0 0\nv 0 0 1.5\n";
    for (line, words) in [
        ("f 1 2 4", "line 4: a face names vertex 4, but the file has 3"),
        ("f 0 1 2", "line 4: a face names vertex 0"),
        ("f 1 2 -4", "line 4: a face names vertex -4"),
        ("f 1 2 99999999999999", "line 4: `99999999999999` is not a vertex number"),
        ("f 1 2", "line 4: a face needs at least 3 corners"),
        ("v 1 2", "line 4: a vertex needs 3 coordinates"),
        ("v 1 nan 2", "line 4: `nan` is not a finite number"),
        ("v 1, 2, 3", "line 4: `1,` is not a finite number"),
        ("v 1 2 3 v 4 5 6", "line 4: `v` follows a vertex"),
        ("v 1e30 0 0", "line 4: the coordinate 1e30 is past the limit"),
        ("v1.0 2 3", "line 4: `v1.0 2 3` is a damaged vertex"),
        ("v;1;2;3", "line 4: `v;1;2;3` is a damaged vertex"),
        ("2 3 1", "line 4: `2 3 1` is a damaged vertex or face"),
        ("v 1,234 0 0", "line 4: `1,234` could be a fraction or a number of thousands"),
        ("\0", "line 4: a NUL byte"),
        ("l 1 2", "the file has no triangles"),
        (
            &format!("f{}", " 1".repeat(limits::MAX_FACE_CORNERS + 1)),
            "line 4: more than the limit of 16384 corners",
        ),
    ] {
        assert_refused(read(&format!("{start}{line}\n")), words);
    }
    assert_refused(read("version https://git-lfs.github.com/spec/v1\n"), "Git LFS pointer");
}

#[test]
fn options_scale_and_turn_without_mirroring() {
    let options = ImportOptions::default().scale(0.01).up(UpAxis::Z);
    let level = parse_obj(b"v 0 0 50\nv 400 0 50\nv 0 300 50\nf 1 2 3", &options).unwrap();
    assert_eq!(corners(&level), [[[0.0, 0.5, 0.0], [4.0, 0.5, 0.0], [0.0, 0.5, -3.0]]]);
    assert!(normals(&level)[0].y > 0.0);
    for scale in [0.0, -1.0, f64::NAN] {
        assert_refused(
            parse_obj(YARD.as_bytes(), &options.scale(scale)),
            "the scale must be a positive number",
        );
    }
}

#[test]
fn odd_levels_get_a_warning() {
    let warnings = |text: &str, scale| {
        parse_obj(text.as_bytes(), &ImportOptions::default().scale(scale)).unwrap().warnings.join("\n")
    };
    let room = "v 0 0 0\nv 0 0 8\nv 8 0 8\nv 8 0 0\nv 0 3 0\nv 8 3 0\nf 1 2 3 4\nf 1 4 6 5\n";
    assert_eq!(warnings(room, 1.0), "");
    assert!(warnings(room, 100.0).contains("centimetres"));
    assert!(warnings("v 0 0 0\nv 9 0 0\nv 0 9 0\nf 1 2 3", 1.0).contains("no walkable ground"));
    assert!(warnings(&format!("{room}surf 0 1 0 1 1 2 3 4\n"), 1.0).contains("line 9: `surf"));
}
