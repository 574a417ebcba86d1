// Sight, fields and cover.
#include "check.h"

static ThrongVisibility visibility_after_a_look(ThrongWorld* world, ThrongAgent observer, ThrongAgent target) {
    ThrongSighting sighting;
    run(world, 13);
    OK(throng_sighting(world, observer, target, &sighting, &error));
    return sighting.visibility;
}

static void sight_and_targets_come_and_go(void) {
    ThrongWorld* world = new_world(weightless(8));
    const ThrongAgent guard = spawn(world, V(1, 0, 2), 0), thief = spawn(world, V(9, 0, 2), TARGET);
    const ThrongAgentDef def = throng_agent_def();
    ThrongSightDef sight = def.sight;
    ThrongSighting sighting;
    ThrongExplanation why;
    ThrongVec3 eye;
    size_t count;
    sight.eye_height = 1.25f;
    sight.range = 4;
    OK(throng_set_sight(world, guard, &sight, &error));
    OK(throng_eye(world, guard, &eye, &error));
    REQUIRE(is_near(eye, V(1, 1.25f, 2), 0) && visibility_after_a_look(world, guard, thief) != THRONG_VISIBILITY_SEEN);
    OK(throng_explain(world, guard, thief, &why, &error));
    REQUIRE(strstr(why.text, "range"));

    sight.range = 20;
    OK(throng_set_sight(world, guard, &sight, &error));
    REQUIRE(visibility_after_a_look(world, guard, thief) == THRONG_VISIBILITY_SEEN);
    OK(throng_sightings(world, guard, &sighting, 1, &count, &error));
    REQUIRE(count == 1 && sighting.target.bits == thief.bits && sighting.visible_fraction == 1);
    OK(throng_set_target(world, thief, NULL, &error));
    run(world, 13);
    OK(throng_sightings(world, guard, &sighting, 1, &count, &error));
    REQUIRE(count == 0);
    OK(throng_set_target(world, thief, &def.target, &error));
    REQUIRE(visibility_after_a_look(world, guard, thief) == THRONG_VISIBILITY_SEEN);
    OK(throng_set_sight(world, guard, NULL, &error));
    REFUSED(throng_eye(world, guard, &eye, &error), NO_SUCH_AGENT, "no sight");
    throng_world_destroy(world);
}

static void looks_follow_the_budget_and_damage_is_remembered(void) {
    ThrongWorldDef def = weightless(8);
    def.perception.priority.age_frames = 2;
    ThrongWorld* world = new_world(def);
    const ThrongAgent guard = spawn(world, V(0, 0, 0), SIGHT), sniper = spawn(world, V(-90, 0, 0), TARGET);
    OK(throng_set_sight_budget(world, (ThrongSightBudget){.value = 20}, &error));
    run(world, 20);
    REQUIRE(count_over(world, 40, "sight.looks") == 2);
    OK(throng_set_sight_boost(world, guard, true, &error));
    REQUIRE(count_over(world, 40, "sight.looks") >= 20);

    ThrongMemory memory;
    size_t count;
    OK(throng_report_damage(world, guard, sniper, V(-80, 0, 3), &error));
    run(world, 1);
    OK(throng_memories(world, guard, &memory, 1, &count, &error));
    REQUIRE(count == 1 && memory.target.bits == sniper.bits && memory.source == THRONG_SOURCE_DAMAGE);
    REQUIRE(is_near(memory.position, V(-80, 0, 3), 0));
    throng_world_destroy(world);
}

static void queued_rays_are_answered_by_the_next_frame(void) {
    ThrongWorld* world = new_world(weightless(8));
    add_box(world, V(5, 0, -4), V(6, 4, 4));
    ThrongQuery blocked, open;
    bool clear;
    OK(throng_queue_line_of_sight(world, throng_ray(V(0, 1, 0), V(9, 1, 0)), &blocked, &error));
    OK(throng_queue_line_of_sight(world, throng_ray(V(0, 5, 0), V(9, 5, 0)), &open, &error));
    REQUIRE(throng_queued_line_of_sight(world, open, &clear, &error) == THRONG_STATUS_INVALID_ARGUMENT);
    run(world, 1);
    REQUIRE(throng_queued_line_of_sight(world, blocked, &clear, &error) == THRONG_STATUS_OK && !clear);
    REQUIRE(throng_queued_line_of_sight(world, open, &clear, &error) == THRONG_STATUS_OK && clear);
    throng_world_destroy(world);
}

static void a_field_answers_while_its_partition_is_loaded(void) {
    // It was baked for the box below and an eye above the origin. Its two partitions end the file.
    enum { SIZE = 1632, PARTITION = 484 };
    uint8_t field[SIZE];
    FILE* file = fopen("jobs/tests/data/wall-depth-v1.field", "rb");
    REQUIRE(file && fread(field, 1, SIZE, file) == SIZE && fclose(file) == 0);
    ThrongWorld* world = new_world(weightless(8));
    REFUSED(throng_set_field(world, field, SIZE - 1, &error), BAD_DATA, "bytes");
    add_box(world, V(5, 0, -4), V(6, 4, 4));
    spawn(world, V(0, 0, 0), SIGHT);
    spawn(world, V(3, 0, 0), TARGET);

    OK(throng_set_field(world, field, SIZE, &error));
    REQUIRE(count_over(world, 13, "sight.field_hits") > 0);
    OK(throng_set_field_partition(world, 0, NULL, 0, &error));
    REQUIRE(count_over(world, 13, "sight.field_hits") == 0);
    REFUSED(throng_set_field_partition(world, 0, field + SIZE - PARTITION, PARTITION, &error), BAD_DATA, "partition");
    OK(throng_set_field_partition(world, 0, field + SIZE - 2 * PARTITION, PARTITION, &error));
    REQUIRE(count_over(world, 13, "sight.field_hits") > 0);
    OK(throng_set_field(world, NULL, 0, &error));
    REQUIRE(count_over(world, 13, "sight.field_hits") == 0);
    throng_world_destroy(world);
}

static ThrongCoverStatus status_of(const ThrongWorld* world, ThrongCover cover) {
    ThrongCoverStatus status;
    OK(throng_cover_status(world, cover, 0, THRONG_STANCE_CROUCHED, &status, &error));
    return status;
}

static void a_claimant_is_told_that_its_cover_is_exposed(void) {
    ThrongWorld* world = new_world(weightless(8));
    const ThrongPieceId wall = add_box(world, V(5, 0, -4), V(6, 1.3f, 4));
    const ThrongAgent guard = spawn(world, V(0, 0, 0), SIGHT), thief = spawn(world, V(12, 0, 0), TARGET);
    ThrongCover cover;
    OK(throng_add_cover(world, V(4.5f, 0, 0), &cover, &error));
    REQUIRE(status_of(world, cover).validity == THRONG_VALIDITY_NOT_CHECKED_YET);
    run(world, 60);
    const double unsought = count_over(world, 60, "blackboard.cover_checks");
    OK(throng_set_seeks_cover(world, guard, true, &error));
    REQUIRE(count_over(world, 60, "blackboard.cover_checks") > unsought);
    OK(throng_claim_cover(world, guard, cover, THRONG_STANCE_CROUCHED, &error));
    REQUIRE(status_of(world, cover).validity == THRONG_VALIDITY_VALID && status_of(world, cover).claimed_by.bits == guard.bits);

    ThrongCoverEvent event;
    size_t count = 0;
    OK(throng_remove_piece(world, wall, &error));
    for (int frame = 0; frame < 60 && count == 0; ++frame) {
        run(world, 1);
        OK(throng_cover_events(world, &event, 1, &count, &error));
    }
    REQUIRE(count == 1 && event.agent.bits == guard.bits && event.cover.bits == cover.bits && event.exposed_to.bits == thief.bits);
    OK(throng_claim_cover(world, guard, (ThrongCover){0}, THRONG_STANCE_CROUCHED, &error));
    REQUIRE(status_of(world, cover).validity == THRONG_VALIDITY_EXPOSED && status_of(world, cover).claimed_by.bits == 0);
    OK(throng_remove_cover(world, cover, &error));
    REFUSED(throng_remove_cover(world, cover, &error), INVALID_ARGUMENT, "does not exist");
    throng_world_destroy(world);
}

int main(void) {
    sight_and_targets_come_and_go();
    looks_follow_the_budget_and_damage_is_remembered();
    queued_rays_are_answered_by_the_next_frame();
    a_field_answers_while_its_partition_is_loaded();
    a_claimant_is_told_that_its_cover_is_exposed();
}
