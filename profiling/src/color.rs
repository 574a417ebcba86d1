//! One colour for each stage, the same in every viewer.

/// For the stages of users' jobs.
const SPARE: [u32; 6] = [0xC7_5D_9B, 0x8F_A6_3A, 0x5F_6F_D1, 0xB5_7F_50, 0x45_A3_B8, 0xCC_5F_5F];

/// The colour of a stage's zones in Tracy and on the replay page, as `0xRRGGBB`. Any name has one.
pub fn stage_color(stage: &str) -> u32 {
    match stage {
        "rows" => 0x7D_87_99,
        "obstacles" => 0xA8_94_5A,
        "routes" => 0x55_B0_5A,
        "lod" => 0x2F_A8_9A,
        "movement" => 0xDB_86_33,
        "sight" => 0x3F_8F_DB,
        "fields" => 0x7F_D1_E8,
        "blackboard" => 0x9A_6F_D6,
        "queries" => 0xD4_BC_3C,
        _ => SPARE[stage.bytes().map(usize::from).sum::<usize>() % SPARE.len()],
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use throng::{World, WorldDef};

    use super::{SPARE, stage_color};

    #[test]
    fn each_built_in_stage_has_a_colour_of_its_own() {
        let mut world = World::new(&WorldDef::default()).unwrap();
        world.enable_queries().unwrap();
        let stages: BTreeSet<&str> = world.jobs().iter().map(|job| job.stage()).collect();
        let mut taken = BTreeSet::from(SPARE);
        for stage in stages {
            assert!(taken.insert(stage_color(stage)), "`{stage}` shares its colour");
        }
    }
}
