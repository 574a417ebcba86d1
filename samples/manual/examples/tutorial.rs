//! The game of docs/tutorial.md. Each of its steps asserts what the page says of it.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    include!(concat!(env!("OUT_DIR"), "/tutorial.rs"));
    Ok(())
}

#[test]
fn the_guards_chase_and_take_cover() {
    main().unwrap();
}
