//! Bodies wait for ground that has been streamed out.

use throng::MovementEventKind::Arrived;
use throng::{BodyDef, Level, Piece, PieceId, World, WorldDef};

use crate::rig::{Rig, at};
use crate::{TIERS, boxes};

/// The square of floor from `x` to 20 m beyond.
fn tile(x: f32) -> Piece {
    Piece::new(&boxes(&[[[x, -1.0, -10.0], [x + 20.0, 0.0, 10.0]]]), u32::MAX)
}

fn tiled(xs: &[f32]) -> (Rig, Vec<PieceId>) {
    let mut rig = Rig::new(&WorldDef::default(), Level::default());
    let pieces = rig.world.replace_pieces(&[], xs.iter().map(|&x| tile(x)).collect()).unwrap();
    (rig, pieces)
}

#[test]
fn bodies_wait_on_and_before_a_missing_piece_and_then_walk_on() {
    for (tier, by_swap) in TIERS.into_iter().zip([false, true]) {
        let (mut rig, pieces) = tiled(&[0.0, 20.0]);
        let coming = rig.walker(at(15.0, 0.0), &[at(35.0, 0.0)]);
        let on_it = rig.walker(at(25.0, 3.0), &[at(35.0, 3.0)]);
        let standing = rig.add(at(30.0, -3.0), BodyDef::default());
        rig.pin_all(tier);
        rig.run(1.0);
        let before = rig.feet(on_it);
        if by_swap {
            let mut next = rig.world.level().clone();
            next.remove_piece(pieces[1]).unwrap();
            rig.world.set_level(next);
        } else {
            rig.world.remove_piece(pieces[1]).unwrap();
        }
        rig.run(20.0);
        assert_eq!(rig.feet(on_it), before);
        assert!(rig.feet(standing).distance(at(30.0, -3.0)) < 1e-3);
        assert!(rig.feet(coming).distance(at(20.0, 0.0)) < 0.25, "{}", rig.feet(coming));
        assert!(rig.events.is_empty(), "{:?}", rig.events);

        rig.world.add_piece(tile(20.0)).unwrap();
        rig.run_until(33.0, |rig| rig.count(Arrived) == 2);
        // The far edge is an ordinary one again.
        rig.world.set_desired_velocity(on_it, at(3.0, 0.0)).unwrap();
        rig.run(4.0);
        assert!(rig.feet(on_it).y < -5.0);
    }
}

#[test]
fn waiting_outlasts_the_last_piece_a_shift_a_save_and_many_other_edits() {
    let (mut rig, pieces) = tiled(&[0.0]);
    let walker = rig.walker(at(5.0, 0.0), &[at(15.0, 0.0)]);
    rig.world.remove_piece(pieces[0]).unwrap();
    rig.world.shift_origin(at(100.0, 0.0)).unwrap();
    rig.run(1.0);
    for index in 0..300 {
        let piece = rig.world.add_piece(tile(100.0 + 20.0 * index as f32)).unwrap();
        rig.world.remove_piece(piece).unwrap();
    }
    let mut loaded = World::new(&WorldDef::default()).unwrap();
    loaded.add_piece(tile(-60.0)).unwrap();
    loaded.load(&rig.world.snapshot().unwrap()).unwrap();
    rig.world = loaded;
    rig.run(1.0);
    assert_eq!(rig.feet(walker), at(-95.0, 0.0));
}

#[test]
fn bodies_fall_once_a_piece_is_gone_for_good() {
    let ways: [fn(&mut World); 2] =
        [World::forget_unloaded_pieces, |world| world.set_level(crate::level_of(&[[[50.0; 3], [51.0; 3]]]))];
    for give_up in ways {
        let (mut rig, pieces) = tiled(&[0.0, 20.0]);
        let body = rig.add(at(30.0, 0.0), BodyDef::default());
        rig.world.remove_piece(pieces[1]).unwrap();
        rig.run(1.0);
        give_up(&mut rig.world);
        rig.run(1.0);
        assert!((rig.feet(body).y + 4.9).abs() < 0.2, "{}", rig.feet(body));
    }
}
