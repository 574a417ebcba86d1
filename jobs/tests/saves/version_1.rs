//! Files that the first release wrote. Each `.txt` is what that release read from the world that it saved.

use throng::Snapshot;

use crate::busy;
use crate::describe::describe;

#[test]
fn a_snapshot_opens_whole() {
    let files = [
        (&include_bytes!("../data/busy-v1.snapshot")[..], include_str!("../data/busy-v1.txt")),
        (&include_bytes!("../data/rationed-v1.snapshot")[..], include_str!("../data/rationed-v1.txt")),
    ];
    for (bytes, expected) in files {
        let (mut world, host) = busy::empty(&busy::def());
        world.restore(&Snapshot::from_bytes(bytes).unwrap()).unwrap();
        assert_eq!(describe(&world, host), expected.lines().collect::<Vec<_>>());
    }
}
