//! The committed headers and C# bindings are what their generators make of the source.

mod csharp;
mod kernels;
mod source;

use std::path::Path;

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

fn bindings() -> cbindgen::Bindings {
    let folder = Path::new(FOLDER);
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs")).generate().unwrap()
}

fn expect_current(file: &str, generated: &str) {
    let path = Path::new(FOLDER).join(file);
    if std::env::var_os("THRONG_WRITE_HEADER").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap().lines().eq(generated.lines()),
        "{file} is stale: run `THRONG_WRITE_HEADER=1 cargo test -p throng-capi --test header`"
    );
}

#[test]
fn the_header_has_not_drifted() {
    let mut generated = Vec::new();
    bindings().write(&mut generated);
    expect_current("include/throng.h", &String::from_utf8(generated).unwrap());
}

#[test]
fn the_kernels_header_has_not_drifted() {
    expect_current(
        "include/throng_kernels.h",
        &kernels::header(&Path::new(FOLDER).join("../../kernels/src")),
    );
}

#[test]
fn the_csharp_bindings_have_not_drifted() {
    for (file, generated) in csharp::files(&bindings(), &Path::new(FOLDER).join("src")) {
        expect_current(&format!("csharp/Generated/{file}"), &generated);
    }
}
