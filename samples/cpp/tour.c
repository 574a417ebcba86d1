// A tour of the C API, in which every step checks its result: a guard, a thief, and a host that brings
// its own physics and job.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <throng.h>

static ThrongError error;

#define REQUIRE(condition)                                                                       \
    do {                                                                                         \
        if (!(condition)) {                                                                      \
            fprintf(stderr, "line %d: %s (last error: %s)\n", __LINE__, #condition, error.message); \
            exit(1);                                                                             \
        }                                                                                        \
    } while (0)
#define OK(call) REQUIRE((call) == THRONG_STATUS_OK)

// From a left-handed, Z-up world in centimetres. Swapping two axes also changes the handedness.
static ThrongVec3 from_z_up_cm(float x, float y, float z) { return (ThrongVec3){x * 0.01f, z * 0.01f, y * 0.01f}; }

typedef struct {
    ThrongWorld* world;
    ThrongAgent guard, thief;
} Game;

static Game new_game(void) {
    Game game;
    const ThrongWorldDef world_def = throng_world_def(8);
    OK(throng_world_create(&world_def, NULL, &game.world, &error));
    OK(throng_set_wants_to_see(game.world, 0, 1, true, &error));
    ThrongAgentDef def = throng_agent_def();
    def.has_sight = true;
    OK(throng_spawn(game.world, &def, &game.guard, &error));
    def = throng_agent_def();
    def.position = from_z_up_cm(1000, 0, 0);
    def.faction = 1;
    def.has_body = def.has_target = true;
    OK(throng_spawn(game.world, &def, &game.thief, &error));
    return game;
}

// Runs half a second, and returns the last sight event in it.
static ThrongSightEvent run(Game game, const ThrongPhysics* physics) {
    ThrongSightEvent last = {0};
    for (int frame = 0; frame < 30; ++frame) {
        size_t count;
        OK(throng_step(game.world, 1.0f / 60, NULL, physics, &error));
        OK(throng_sight_events(game.world, &last, 1, &count, &error));
    }
    return last;
}

static ThrongVec3 position_of(Game game, ThrongAgent agent) {
    ThrongAgentState state;
    OK(throng_agent_state(game.world, agent, &state, &error));
    return state.position;
}

static void errors_have_codes_and_messages(void) {
    const Game game = new_game();
    const ThrongAgent agents[] = {game.guard, game.thief};
    const ThrongVec3 positions[] = {{NAN, 0, 0}, {7, 0, 0}};
    REQUIRE(throng_write_vectors(game.world, THRONG_VECTOR_POSITION, agents, positions, 2, &error) == THRONG_STATUS_ROWS_REFUSED);
    REQUIRE(strstr(error.message, "agent 0v1") && position_of(game, game.thief).x == 7);
    OK(throng_shift_origin(game.world, (ThrongVec3){5, 0, 0}, &error));
    REQUIRE(position_of(game, game.thief).x == 2);
    OK(throng_despawn(game.world, game.thief, &error));
    REQUIRE(throng_stop(game.world, game.thief, NULL) == THRONG_STATUS_NO_SUCH_AGENT);
    REQUIRE(throng_step(NULL, 0, NULL, NULL, &error) == THRONG_STATUS_INVALID_ARGUMENT);
    REQUIRE(throng_set_path(game.world, game.guard, NULL, 3, &error) == THRONG_STATUS_INVALID_ARGUMENT);
    throng_world_destroy(game.world);
}

static void a_door_hides_the_thief_and_gives_cover(void) {
    const Game game = new_game();
    REQUIRE(run(game, NULL).kind == THRONG_SIGHT_EVENT_KIND_SEEN);
    size_t count;
    OK(throng_debug_lines(game.world, THRONG_DEBUG_KIND_RAYS, NULL, 0, &count, &error));
    REQUIRE(count == 1);

    ThrongShape slab;
    ThrongObstacle door;
    ThrongCover hidden, open, nearest;
    OK(throng_add_cuboid(game.world, (ThrongVec3){0.1f, 3, 3}, &slab, &error));
    const ThrongObstacleDef def = throng_obstacle_def(slab, (ThrongVec3){5, 0, 0});
    OK(throng_add_obstacle(game.world, &def, &door, &error));
    OK(throng_add_cover(game.world, (ThrongVec3){4, 0, 0}, &hidden, &error));
    OK(throng_add_cover(game.world, (ThrongVec3){8, 0, 0}, &open, &error));
    REQUIRE(run(game, NULL).reason == THRONG_LOST_REASON_BLOCKED);

    ThrongThreat threat;
    OK(throng_threats(game.world, 0, (ThrongVec3){0, 0, 0}, -1, &threat, 1, &count, &error));
    REQUIRE(count == 1 && threat.target.bits == game.thief.bits && threat.position.x == 10);
    OK(throng_nearest_cover(game.world, 0, THRONG_STANCE_STANDING, (ThrongVec3){8, 0, 0}, 20, &nearest, &error));
    REQUIRE(nearest.bits == hidden.bits);
    throng_world_destroy(game.world);
}

// The host's physics: a floor at y = 0, and a wall at x = 5 that only rays notice.
static void host_rays(void* context, const ThrongRay* rays, ThrongRayHit* hits, size_t count) {
    const float wall = *(const float*)context;
    for (size_t i = 0; i < count; ++i)
        hits[i] = (ThrongRayHit){(wall - rays[i].from.x) / (rays[i].to.x - rays[i].from.x), {1, 0, 0}, 0};
}

static void host_sweeps(void* context, const ThrongSweep* sweeps, ThrongSweepHit* hits, size_t count) {
    (void)context;
    for (size_t i = 0; i < count; ++i) {
        const ThrongVec3 feet = sweeps[i].feet, motion = sweeps[i].motion;
        if (feet.y >= 0 && feet.y >= -motion.y) continue;
        const float fraction = feet.y < 0 ? 0 : feet.y / -motion.y;
        const ThrongVec3 point = {feet.x + motion.x * fraction, 0, feet.z + motion.z * fraction};
        hits[i] = (ThrongSweepHit){{0, 1, 0}, fraction, point, fmaxf(-feet.y, 0), 0};
    }
}

static void the_host_answers_rays_and_sweeps(void) {
    const Game game = new_game();
    float wall = 5;
    const ThrongPhysics physics = {.context = &wall, .closest_hits = host_rays, .sweep_capsules = host_sweeps};
    OK(throng_write_vectors(game.world, THRONG_VECTOR_POSITION, &game.thief, &(ThrongVec3){10, 0.6f, 0}, 1, &error));
    REQUIRE(run(game, &physics).kind == THRONG_SIGHT_EVENT_KIND_OTHER);
    REQUIRE(fabsf(position_of(game, game.thief).y) < 0.02f);
    wall = 50;
    REQUIRE(run(game, &physics).kind == THRONG_SIGHT_EVENT_KIND_SEEN);
    throng_world_destroy(game.world);
}

// The host's job: each agent's `game.heat` gains its x, times a factor. A negative factor fails.
static bool add_heat(void* context, const ThrongChunk* chunk) {
    const float *x = chunk->spans[0].data, factor = *(const float*)context;
    float* heat = chunk->spans[1].data;
    for (size_t row = 0; row < chunk->row_count; ++row) heat[row] += factor * x[chunk->first_row + row];
    return factor >= 0;
}

static void the_host_adds_a_job_and_rolls_back(void) {
    const Game game = new_game();
    float factor = 1;
    const char* const commit = "movement.commit";
    const ThrongAccess accesses[] = {{"agents.x", false}, {"game.heat", true}};
    ThrongJobDef job = {.name = "game.heat", .accesses = accesses, .access_count = 2, .rows_per_chunk = 1, .context = &factor, .run = add_heat};
    OK(throng_add_column(game.world, "game.heat", sizeof(float), &error));
    REQUIRE(throng_add_job(game.world, &job, &error) == THRONG_STATUS_BAD_GRAPH && strstr(error.message, commit));
    job.after = &commit;
    job.after_count = 1;
    OK(throng_add_job(game.world, &job, &error));

    ThrongSnapshot *snapshot = throng_snapshot_create(), *loaded;
    ThrongRecorder* recorder;
    ThrongPool* pool;
    ThrongBytes *saved, *recording;
    OK(throng_pool_create(2, &pool, &error));
    const ThrongExecutor threads = throng_pool_executor(pool);
    OK(throng_save(game.world, snapshot, &error));
    OK(throng_recorder_create(game.world, &recorder, &error));
    for (int frame = 0; frame < 3; ++frame) OK(throng_recorder_step(recorder, game.world, 0.1f, &threads, NULL, &error));
    const uint64_t hash = throng_state_hash(game.world);
    ThrongSpan heat;
    OK(throng_buffer(game.world, "game.heat", &heat, &error));
    REQUIRE(heat.size == 2 * sizeof(float) && ((const float*)heat.data)[1] == 30);

    factor = -1;
    REQUIRE(throng_step(game.world, 0.1f, &threads, NULL, &error) == THRONG_STATUS_JOB_FAILED);
    factor = 1;
    OK(throng_snapshot_to_bytes(snapshot, &saved, &error));
    REQUIRE(throng_snapshot_from_bytes(throng_bytes_data(saved), 99, &loaded, &error) == THRONG_STATUS_BAD_DATA);
    OK(throng_snapshot_from_bytes(throng_bytes_data(saved), throng_bytes_size(saved), &loaded, &error));
    OK(throng_restore(game.world, loaded, &error));
    for (int frame = 0; frame < 3; ++frame) OK(throng_step(game.world, 0.1f, NULL, NULL, &error));
    REQUIRE(throng_state_hash(game.world) == hash);

    ThrongDivergence parted;
    float other_factor = 2;
    job.context = &other_factor;
    OK(throng_replace_job(game.world, &job, &error));
    OK(throng_recorder_to_bytes(recorder, &recording, &error));
    OK(throng_replay(game.world, throng_bytes_data(recording), throng_bytes_size(recording), NULL, NULL, &parted, &error));
    REQUIRE(parted.found && parted.frame == 0 && !strcmp(parted.job, "game.heat") && !strcmp(parted.buffer, "game.heat"));

    throng_bytes_destroy(recording);
    throng_bytes_destroy(saved);
    throng_recorder_destroy(recorder);
    throng_snapshot_destroy(loaded);
    throng_snapshot_destroy(snapshot);
    throng_pool_destroy(pool);
    throng_world_destroy(game.world);
}

static void darkness_hides_a_stone_is_heard_and_a_save_loads(void) {
    const Game game = new_game();
    const float dark = 0.2f;
    OK(throng_set_visibilities(game.world, &game.thief, &dark, 1, &error));
    REQUIRE(run(game, NULL).observer.bits == 0);
    ThrongSnapshot* save = throng_snapshot_create();
    OK(throng_save(game.world, save, &error));
    OK(throng_clear(game.world, &error));
    REQUIRE(throng_stop(game.world, game.thief, NULL) == THRONG_STATUS_NO_SUCH_AGENT);
    ThrongLoadReport report;
    OK(throng_load(game.world, save, &report, &error));
    REQUIRE(report.dropped == 0 && run(game, NULL).observer.bits == 0);

    OK(throng_report_noise(game.world, (ThrongAgent){0}, (ThrongVec3){0, 0, 3}, 5, &error));
    run(game, NULL);
    ThrongMemory memory;
    size_t count;
    OK(throng_memories(game.world, game.guard, &memory, 1, &count, &error));
    REQUIRE(count == 1 && memory.target.bits == 0 && memory.position.z == 3 && memory.awareness > 0);
    throng_snapshot_destroy(save);
    throng_world_destroy(game.world);
}

// The host's job: counts the agents within 20 m of the origin.
static bool count_agents(void* context, const ThrongChunk* chunk) {
    const ThrongSearch around = throng_search((ThrongVec3){0, 0, 0}, 20);
    return throng_within(chunk->queries, &around, NULL, 0, context, NULL) == THRONG_STATUS_OK;
}

static void queries_find_the_thief(void) {
    const Game game = new_game();
    const ThrongQueries queries = throng_queries(game.world);
    const ThrongVec3 chest = {0, 1, 0}, ahead = {20, 1, 0}, behind = {-20, 1, 0};
    const ThrongFilter all = {UINT64_MAX, {0}}, thieves = {1 << 1, {0}};
    ThrongSearch searches[2] = {throng_search(chest, 15), throng_search(chest, -1)};
    ThrongNeighbour found[2];
    size_t count, counts[2];
    REQUIRE(throng_within(queries, searches, found, 2, &count, &error) == THRONG_STATUS_INVALID_ARGUMENT);
    OK(throng_enable_queries(game.world, &error));
    OK(throng_within(queries, searches, found, 1, &count, &error));
    REQUIRE(count == 2 && found[0].agent.bits == game.guard.bits && found[0].distance == 1);
    REQUIRE(throng_within_each(queries, searches, 2, 1, found, counts, &error) == THRONG_STATUS_ROWS_REFUSED);
    REQUIRE(counts[0] == 2 && counts[1] == 0 && strstr(error.message, "index 1") && strstr(error.message, "radius"));
    searches[0].filter = thieves;
    OK(throng_nearest(queries, searches, found, 2, &count, &error));
    REQUIRE(count == 1 && found[0].agent.bits == game.thief.bits && found[0].faction == 1);
    searches[1] = searches[0];
    searches[1].direction = behind;
    searches[1].fov_degrees = 90;
    OK(throng_nearest_each(queries, searches, 2, 1, found, counts, &error));
    REQUIRE(counts[0] == 1 && counts[1] == 0);

    const ThrongRay rays[2] = {throng_ray(chest, ahead), throng_ray(chest, behind)};
    const ThrongFilter filters[2] = {all, all};
    ThrongCastHit hits[2];
    OK(throng_cast_rays(queries, rays, filters, 2, hits, &error));
    REQUIRE(hits[0].agent.bits == game.thief.bits && hits[0].normal.x == -1 && !hits[1].is_hit);
    const ThrongSweep charge = throng_capsule_sweep((ThrongVec3){0, 0, 0}, (ThrongVec3){20, 0, 0}, 0.5f, 2);
    OK(throng_sweeps(queries, &charge, &thieves, 1, &hits[1], &error));
    REQUIRE(hits[1].is_hit && fabsf(hits[0].distance - hits[1].distance - 0.5f) < 1e-4f);

    ThrongAgentDef def = throng_agent_def();
    def.position = from_z_up_cm(1050, 0, 0);
    def.has_body = true;
    ThrongAgent dog;
    ThrongContact contact;
    OK(throng_spawn(game.world, &def, &dog, &error));
    OK(throng_touching(queries, dog, all, &contact, 1, &count, &error));
    REQUIRE(count == 1 && contact.other.bits == game.thief.bits && contact.normal.x == -1 && contact.gap < 0);
    OK(throng_contacts(queries, thieves, all, &contact, 1, &count, &error));
    REQUIRE(count == 1 && contact.agent.bits == game.thief.bits && contact.other.bits == dog.bits);

    const ThrongJobDef job = {.name = "game.count", .context = &count, .run = count_agents, .queries = true};
    OK(throng_add_job(game.world, &job, &error));
    run(game, NULL);
    REQUIRE(count == 3);
    throng_world_destroy(game.world);
}

int main(void) {
    REQUIRE(throng_abi_version() == THRONG_ABI_VERSION);
    errors_have_codes_and_messages();
    a_door_hides_the_thief_and_gives_cover();
    darkness_hides_a_stone_is_heard_and_a_save_loads();
    the_host_answers_rays_and_sweeps();
    the_host_adds_a_job_and_rolls_back();
    queries_find_the_thief();
    puts("the tour of the C API passed");
    return 0;
}
