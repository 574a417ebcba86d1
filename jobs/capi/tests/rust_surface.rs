//! The C structs hold raw pointers and callbacks that the functions trust, so safe Rust must not reach them.

#[test]
fn rust_sees_only_the_opaque_world() {
    let root = include_str!("../src/lib.rs");
    let public: Vec<&str> = root.lines().filter(|line| line.trim_start().starts_with("pub ")).collect();
    assert_eq!(public, ["pub use world::ThrongWorld;"]);
}
