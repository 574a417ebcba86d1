//! The committed header is what cbindgen makes of the source.

use std::path::Path;

#[test]
fn the_header_has_not_drifted() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs")).generate().unwrap();
    let mut generated = Vec::new();
    bindings.write(&mut generated);

    let header = folder.join("include/throng.h");
    if std::env::var_os("THRONG_WRITE_HEADER").is_some() {
        std::fs::write(&header, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(header).unwrap();
    assert!(
        committed.lines().eq(String::from_utf8(generated).unwrap().lines()),
        "include/throng.h is stale: run `THRONG_WRITE_HEADER=1 cargo test -p throng-capi --test header`"
    );
}
