use throng_bake::import::{parse_pairs, parse_sources};

use crate::{assert_refused, savings};

pub const PAIRS: &str = "ax,ay,az,bx,by,bz\n0,1.6,-2.5,10,1.25,3\n1234.5,0,1e-3,4,5,6\n";
const ROWS: [[f32; 6]; 2] = [[0.0, 1.6, -2.5, 10.0, 1.25, 3.0], [1234.5, 0.0, 0.001, 4.0, 5.0, 6.0]];

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    let bare = PAIRS.split_once('\n').unwrap().1;
    let mut files = Vec::new();
    for text in [PAIRS, bare] {
        let continental = text.replace(',', ";").replace('.', ",");
        let each_line =
            |change: fn(&str) -> String| text.lines().map(|line| change(line) + "\n").collect::<String>();
        let spellings = [
            ("tabs", text.replace(',', "\t")),
            ("spaces", text.replace(',', "  ")),
            ("padding", text.replace(',', " , ")),
            ("padded quotes", text.replace("1.6", " \"1.6\" ")),
            ("semicolons", text.replace(',', ";")),
            ("decimal commas", continental.clone()),
            ("decimal commas and tabs", continental.replace(';', "\t")),
            (
                "quoted decimal commas",
                continental.lines().map(|line| format!("\"{}\"\n", line.replace(';', "\",\""))).collect(),
            ),
            ("grouped thousands", continental.replace("1234", "1.234")),
            ("quoted thousands", text.replace("1234.5", "\"1,234.5\"")),
            ("a typographic minus", text.replace("-2", "−2")),
            ("a separator hint", format!("sep=;\n{continental}")),
            ("a title", format!("Sight lines of level 3,,,,,\n,,,,,\n{text}")),
            ("comments", format!("# 1,2,3,4,5,6\n{text}#\n")),
            ("trailing commas", each_line(|line| format!("{line},,"))),
            ("an empty first column", each_line(|line| format!(",{line}"))),
        ];
        files.extend(savings(text).into_iter().chain(spellings.map(|(name, text)| (name, text.into()))));
    }
    let headers = [
        ("a title with numbers", format!("Exported,2024\n{PAIRS}")),
        ("units and capitals", format!("A_x (m),A_y (m),A_z (m),B x [m],B y [m],B z [m]\n{bare}")),
        ("other names", format!("eye x,eye y,eye z,p,q,r\n{bare}")),
        ("a repeated header", PAIRS.replace("\n1234", "\nax,ay,az,bx,by,bz\n1234")),
        (
            "other columns, in any order",
            ",bx,by,bz,ax,ay,az,note\n0,10,1.25,3,0,1.6,-2.5,\"a, b\"\n1,4,5,6,1234.5,0,.001\n".into(),
        ),
    ];
    for (name, bytes) in files.into_iter().chain(headers.map(|(name, text)| (name, text.into()))) {
        assert_eq!(
            parse_pairs(&bytes).unwrap_or_else(|error| panic!("{name}: {error}")).rows,
            ROWS,
            "{name}"
        );
    }
}

#[test]
fn a_table_may_have_no_rows() {
    for text in ["", "\n\n", "x,y,z\n", "X;Y;Z\n"] {
        assert!(parse_sources(text.as_bytes()).unwrap().rows.is_empty());
    }
}

#[test]
fn three_decimals_are_read_by_the_habit_of_the_file() {
    for text in ["1.234,2,3", "1,234;2;3", "1,234\t2\t3\n0,5\t0\t0"] {
        assert_eq!(parse_sources(text.as_bytes()).unwrap().rows[0], [1.234, 2.0, 3.0], "{text}");
    }
}

#[test]
fn nothing_doubtful_is_guessed_or_skipped() {
    for (text, words) in [
        ("x,y,z\n1,2,3\n\n4,five,6", "line 4: column y: `five` is not a finite number"),
        ("x,y,z\n#DIV/0!,2,3\n4,5,6", "line 2: column x: `#DIV/0!`"),
        ("1;2;3\n#N/A;2;3", "line 2: column x: `#N/A`"),
        ("1,2,3\n#####,2,3", "line 2: column x: `#####`"),
        ("1,2,oops\n4,5,6", "line 1: column z: `oops`"),
        ("1 2 oops\n4 5 6", "line 1: column z: `oops`"),
        ("1m,2m,3m\n4,5,6", "line 1: column x: `1m`"),
        ("nan,nan,nan\n4,5,6", "line 1: column x: `nan`"),
        ("x,y,z,note\n1,2,3,\"tall\n4,5,6,low", "line 2: a quote is not closed"),
        ("\n# a\n\n1,2,3\r\n\r\n\r\n4,5,?", "line 7: column z: `?`"),
        ("1;2;3\n4,5,6\n7,8,9", "line 1: the row has 1 cells"),
        ("1,2,3\n4,5\",6", "line 2: column y: `5\"`"),
        ("1,2,3\n4,,6", "line 2: column y: the cell is empty"),
        ("1,2,3\n4,5", "line 2: the row has 2 cells where 3 were expected"),
        ("1,5,2,5,3,5", "line 1: the row has 6 cells where 3 were expected"),
        ("x,y,z\n1,5,2,3", "line 2: the row has 4 cells"),
        ("1,2,3\nx,y,z\n4,5,6", "line 1: a row stands above the header"),
        ("1,2,3\n1e9,0,0", "line 2: column x: the coordinate 1e9 is past the limit"),
        ("\"1,234\",2,3", "line 1: `1,234` could be a fraction or a number of thousands"),
        ("0,5;2;3\n1.234;2;3", "line 2: `1.234` could be a fraction"),
        ("0.5;2;3\n1,234;2;3", "line 2: `1,234` could be a fraction"),
        ("x (cm),y (cm),z (cm)\n1,2,3", "line 1: column `x (cm)` must be in metres"),
        ("x_cm,y_cm,z_cm\n1,2,3", "line 1: column `x_cm` must be in metres"),
        ("x,z,height\n1,2,3", "line 1: cannot tell what column `z` holds"),
        ("x,y,z,x\n1,2,3,4", "line 1: two columns are called `x`"),
        ("just words", "line 1: `just words` is neither a row of numbers nor the header x,y,z"),
        ("PK\x03\x04", "save the sheet as CSV"),
    ] {
        assert_refused(parse_sources(text.as_bytes()), words);
    }
}
