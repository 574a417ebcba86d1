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
    def.position = (ThrongVec3){10, 0, 0};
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
    def.position = (ThrongVec3){10.5f, 0, 0};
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

// Squares of 4 m, seen from above, with z upwards. `m` is mud, in area 1. A jump leads to `j`, and nothing to `i`.
//
//     z = 4   . . .
//     z = 0   . m .   j   i
//         x = 0 4 8   14  20
static const ThrongVec3 SQUARES[] = {{0, 0, 0}, {4, 0, 0}, {8, 0, 0},  {0, 0, 4},
                                     {4, 0, 4}, {8, 0, 4}, {14, 0, 0}, {20, 0, 0}};
enum { SQUARE_COUNT = 8, MUD = 1, JUMP_TAG = 77 };
static const ThrongVec3 WEST = {2, 0, 2}, EAST = {10, 0, 2}, LEDGE = {16, 0, 2}, ISLAND = {22, 0, 2};

static bool is_near(ThrongVec3 a, ThrongVec3 b, float metres) {
    return fabsf(a.x - b.x) < metres && fabsf(a.y - b.y) < metres && fabsf(a.z - b.z) < metres;
}

static ThrongNavMesh* new_nav_mesh(void) {
    ThrongVec3 vertices[4 * SQUARE_COUNT];
    uint32_t indices[4 * SQUARE_COUNT], corner_counts[SQUARE_COUNT];
    const uint8_t areas[SQUARE_COUNT] = {[1] = MUD};
    for (uint32_t i = 0; i < 4 * SQUARE_COUNT; ++i) {
        vertices[i] = SQUARES[i / 4];
        vertices[i].x += i % 4 == 1 || i % 4 == 2 ? 4 : 0;
        vertices[i].z += i % 4 >= 2 ? 4 : 0;
        indices[i] = i;
        corner_counts[i / 4] = 4;
    }
    ThrongNavLink jump = throng_nav_link(THRONG_LINK_KIND_JUMP, (ThrongVec3){11.5f, 0, 2}, (ThrongVec3){14.5f, 0, 2});
    jump.user_data = JUMP_TAG;
    REQUIRE(jump.both_ways && !throng_nav_link(THRONG_LINK_KIND_DROP, WEST, EAST).both_ways);
    ThrongNavMeshDef def = throng_nav_mesh_def();
    def.vertices = vertices;
    def.indices = indices;
    def.vertex_count = def.index_count = 4 * SQUARE_COUNT;
    def.areas = areas;
    def.polygon_count = SQUARE_COUNT;
    def.links = &jump;
    def.link_count = 1;

    ThrongNavMesh* mesh;
    REQUIRE(throng_nav_mesh_create(&def, &mesh, &error) == THRONG_STATUS_INVALID_ARGUMENT && strstr(error.message, "corner_counts"));
    def.corner_counts = corner_counts;
    indices[13] = 99;
    REQUIRE(throng_nav_mesh_create(&def, &mesh, &error) == THRONG_STATUS_INVALID_ARGUMENT && strstr(error.message, "polygon 3 "));
    indices[13] = 13;
    jump.kind = 9;
    REQUIRE(throng_nav_mesh_create(&def, &mesh, &error) == THRONG_STATUS_INVALID_ARGUMENT && strstr(error.message, "link 0 "));
    jump.kind = THRONG_LINK_KIND_JUMP;
    OK(throng_nav_mesh_create(&def, &mesh, &error));
    return mesh;
}

// Adds a floor under the squares, with their mesh, and puts the thief on the first.
static ThrongPieceId add_ground(Game game) {
    const ThrongVec3 corners[] = {{-9, 0, -9}, {-9, 0, 99}, {99, 0, -9}};
    const uint32_t triangle[] = {0, 1, 2};
    ThrongPiece* floor;
    ThrongPieceId piece;
    ThrongNavMeshId id;
    ThrongNavMesh* mesh = new_nav_mesh();
    OK(throng_piece_create(&(ThrongMesh){corners, 3, triangle, 1}, 1, &floor, &error));
    OK(throng_add_piece(game.world, floor, &piece, &error));
    OK(throng_add_piece_nav_mesh(game.world, piece, mesh, &id, &error));
    throng_nav_mesh_destroy(mesh);
    throng_piece_destroy(floor);
    OK(throng_write_vectors(game.world, THRONG_VECTOR_POSITION, &game.thief, &WEST, 1, &error));
    return piece;
}

// Steps until the thief has this event, for 20 seconds at most, and returns how its route stands then.
static ThrongRouteState run_until(Game game, ThrongMovementEventKind kind) {
    for (int frame = 0;; ++frame) {
        ThrongMovementEvent event;
        ThrongRouteState state;
        size_t count;
        REQUIRE(frame < 20 * 60);
        OK(throng_step(game.world, 1.0f / 60, NULL, NULL, &error));
        OK(throng_movement_events(game.world, &event, 1, &count, &error));
        OK(throng_route_state(game.world, game.thief, &state, &error));
        if (count > 0 && event.agent.bits == game.thief.bits && event.kind == kind) return state;
    }
}

static void a_mesh_gives_ways_and_goes_with_its_piece(void) {
    ThrongWorldDef def = throng_world_def(8);
    ThrongWorld* refused;
    def.routes.fields = 65;
    REQUIRE(throng_world_create(&def, NULL, &refused, &error) == THRONG_STATUS_INVALID_ARGUMENT && strstr(error.message, "routes.fields"));

    const Game game = new_game();
    REQUIRE(throng_set_goal(game.world, game.thief, EAST, &error) == THRONG_STATUS_NO_NAV_MESH);
    const ThrongPieceId piece = add_ground(game);
    ThrongVec3 way[8];
    size_t count;
    bool reaches;
    float cost;
    OK(throng_find_route(game.world, WEST, EAST, NULL, way, 8, &count, &reaches, &error));
    REQUIRE(reaches && count == 1 && is_near(way[0], EAST, 0.01f));
    OK(throng_set_area_cost(game.world, MUD, 50, &error));
    OK(throng_area_cost(game.world, MUD, &cost, &error));
    OK(throng_find_route(game.world, WEST, EAST, NULL, way, 8, &count, &reaches, &error));
    REQUIRE(cost == 50 && reaches && count == 3 && is_near(way[0], (ThrongVec3){4, 0, 4}, 0.1f));
    OK(throng_find_route(game.world, LEDGE, ISLAND, NULL, way, 8, &count, &reaches, &error));
    REQUIRE(!reaches && count == 1 && is_near(way[0], (ThrongVec3){18, 0, 2}, 0.1f));

    ThrongWalkable spot;
    const ThrongVec3 outside = {2, 0, -3};
    const ThrongBodyDef body = throng_agent_def().body;
    OK(throng_nearest_walkable(game.world, outside, 5, &body, &spot, &error));
    REQUIRE(spot.found && is_near(spot.position, (ThrongVec3){2, 0, 0}, 0.1f));
    OK(throng_nearest_walkable(game.world, outside, 1, &body, &spot, &error));
    REQUIRE(!spot.found);
    OK(throng_debug_lines(game.world, THRONG_DEBUG_KIND_NAV_MESH, NULL, 0, &count, &error));
    REQUIRE(count >= 18); // the outer edges alone

    OK(throng_remove_piece(game.world, piece, &error));
    REQUIRE(throng_nearest_walkable(game.world, WEST, 1, NULL, &spot, &error) == THRONG_STATUS_NO_NAV_MESH);
    ThrongNavMeshId id;
    ThrongNavMesh* mesh = new_nav_mesh();
    OK(throng_add_nav_mesh(game.world, mesh, &id, &error));
    OK(throng_nearest_walkable(game.world, WEST, 1, NULL, &spot, &error));
    OK(throng_remove_nav_mesh(game.world, id, &error));
    REQUIRE(spot.found && throng_remove_nav_mesh(game.world, id, &error) == THRONG_STATUS_NO_NAV_MESH);
    throng_nav_mesh_destroy(mesh);
    throng_world_destroy(game.world);
}

static void the_thief_jumps_to_its_goal_and_follows_the_guard(void) {
    const Game game = new_game();
    add_ground(game);
    ThrongRouteState state;
    ThrongRouteStats stats;
    ThrongVec3 way[8];
    size_t count;
    OK(throng_route_state(game.world, game.thief, &state, &error));
    REQUIRE(state.status == THRONG_ROUTE_STATUS_NO_GOAL);
    OK(throng_set_goal(game.world, game.thief, LEDGE, &error));
    OK(throng_route_state(game.world, game.thief, &state, &error));
    REQUIRE(state.status == THRONG_ROUTE_STATUS_SEARCHING && state.goal.x == LEDGE.x && state.following.bits == 0);
    OK(throng_step(game.world, 1.0f / 60, NULL, NULL, &error));
    OK(throng_route_stats(game.world, &stats, &error));
    REQUIRE(stats.aims == 1 && stats.searches == 1 && stats.searched > 0 && stats.waiting == 0 && stats.fields == 0);
    OK(throng_path(game.world, game.thief, way, 8, &count, &error));
    REQUIRE(count >= 1 && is_near(way[0], (ThrongVec3){11.5f, 0, 2}, 0.1f));
    OK(throng_debug_lines(game.world, THRONG_DEBUG_KIND_ROUTES, NULL, 0, &count, &error));
    REQUIRE(count >= 1);

    state = run_until(game, THRONG_MOVEMENT_EVENT_KIND_LINK_STARTED);
    REQUIRE(state.status == THRONG_ROUTE_STATUS_WALKING && state.on_link && state.link.kind == THRONG_LINK_KIND_JUMP);
    REQUIRE(state.link.user_data == JUMP_TAG && state.link.to.x == 14.5f && state.link.elapsed < state.link.seconds);
    REQUIRE(!run_until(game, THRONG_MOVEMENT_EVENT_KIND_LINK_ENDED).on_link);
    REQUIRE(run_until(game, THRONG_MOVEMENT_EVENT_KIND_ARRIVED).status == THRONG_ROUTE_STATUS_ARRIVED);
    REQUIRE(is_near(position_of(game, game.thief), LEDGE, 0.1f));

    // The guard has no body, so its rows are refused.
    const ThrongAgent both[] = {game.guard, game.thief}, swapped[] = {game.thief, game.guard};
    const ThrongVec3 goals[] = {WEST, ISLAND};
    REQUIRE(throng_set_goals(game.world, both, goals, 2, &error) == THRONG_STATUS_ROWS_REFUSED);
    REQUIRE(run_until(game, THRONG_MOVEMENT_EVENT_KIND_UNREACHABLE).status == THRONG_ROUTE_STATUS_UNREACHABLE);
    OK(throng_write_vectors(game.world, THRONG_VECTOR_POSITION, &game.guard, &EAST, 1, &error));
    REQUIRE(throng_follow_each(game.world, both, swapped, 2, &error) == THRONG_STATUS_ROWS_REFUSED);
    state = run_until(game, THRONG_MOVEMENT_EVENT_KIND_ARRIVED);
    REQUIRE(state.following.bits == game.guard.bits && is_near(position_of(game, game.thief), EAST, 1));
    REQUIRE(throng_follow(game.world, game.thief, game.thief, &error) == THRONG_STATUS_INVALID_ARGUMENT);
    OK(throng_stop(game.world, game.thief, &error));
    OK(throng_follow(game.world, game.thief, game.guard, &error));
    OK(throng_route_state(game.world, game.thief, &state, &error));
    REQUIRE(state.following.bits == game.guard.bits && state.goal.x == EAST.x);
    throng_world_destroy(game.world);
}

static void cover_is_chosen_by_the_walk(void) {
    const Game game = new_game();
    add_ground(game);
    const ThrongVec3 feet = {17.5f, 0, 2};
    const uint32_t crouched = THRONG_STANCE_CROUCHED;
    ThrongCover cut_off, behind, nearest, listed[2];
    ThrongCoverInReach reached[2];
    size_t count;
    OK(throng_write_vectors(game.world, THRONG_VECTOR_POSITION, &game.thief, &feet, 1, &error));
    OK(throng_add_cover(game.world, (ThrongVec3){20.2f, 0, 2}, &cut_off, &error));
    OK(throng_add_cover(game.world, (ThrongVec3){14.5f, 0, 2}, &behind, &error));
    run(game, NULL);
    OK(throng_free_cover_in_radius(game.world, 1, crouched, feet, 9, listed, 2, &count, &error));
    REQUIRE(count == 2);
    OK(throng_free_cover_near(game.world, 1, crouched, feet, 9, listed, 2, &count, &error));
    REQUIRE(count == 1 && listed[0].bits == behind.bits);
    OK(throng_cover_in_reach(game.world, game.thief, crouched, 9, reached, 2, &count, &error));
    REQUIRE(count == 1 && reached[0].cover.bits == behind.bits && reached[0].position.x == 14.5f);
    REQUIRE(fabsf(reached[0].cost - 3) < 0.05f);
    OK(throng_nearest_cover_for(game.world, game.thief, crouched, 9, &nearest, &error));
    REQUIRE(nearest.bits == behind.bits);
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
    a_mesh_gives_ways_and_goes_with_its_piece();
    the_thief_jumps_to_its_goal_and_follows_the_guard();
    cover_is_chosen_by_the_walk();
    puts("the tour of the C API passed");
    return 0;
}
