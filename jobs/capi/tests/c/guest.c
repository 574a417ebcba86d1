// A good guest: the host's axes and units, its allocator, its floating-point mode, and streaming.
#include "check.h"

#include <fenv.h>

// A game in throng's metres with Y up, or in Unreal's centimetres with Z up.
static bool is_unreal;
static const ThrongConvention UNREAL = {THRONG_AXES_Z_UP_LEFT_HANDED, 100};
static const ThrongConvention OWN = {THRONG_AXES_Y_UP_RIGHT_HANDED, 1};

// Inputs are multiples of 1/4, so that they are exact in both.
static float length(float metres) { return is_unreal ? 100 * metres : metres; }
static ThrongVec3 direction(float x, float y, float z) { return is_unreal ? V(x, z, y) : V(x, y, z); }
static ThrongVec3 at(float x, float y, float z) { return direction(length(x), length(y), length(z)); }
static const ThrongConvention* convention(void) { return is_unreal ? &UNREAL : &OWN; }

// What the first game noted in metres, the second must note in centimetres.
static float noted[4096];
static size_t notes;

static void note(float value, float unit) {
    REQUIRE(notes < 4096);
    if (!is_unreal) noted[notes] = value;
    REQUIRE(!is_unreal || fabsf(value / unit - noted[notes]) <= 1e-5f * (1 + fabsf(noted[notes])));
    ++notes;
}
static void note_length(float value) { note(value, 100); }
static void note_axes(ThrongVec3 v, float unit) {
    note(v.x, unit);
    note(is_unreal ? v.z : v.y, unit);
    note(is_unreal ? v.y : v.z, unit);
}
static void note_vector(ThrongVec3 v) { note_axes(v, 100); }
static void note_direction(ThrongVec3 v) { note_axes(v, 1); }

static ThrongPiece* box_piece(ThrongVec3 low, ThrongVec3 high) {
    ThrongVec3 corners[8];
    ThrongMesh mesh = box(low, high, corners);
    // The same order of corners in both games, so that the levels have one hash.
    for (int bits = 0; bits < 8 && is_unreal; ++bits)
        corners[bits] = V((bits & 1 ? high : low).x, (bits & 4 ? high : low).y, (bits & 2 ? high : low).z);
    ThrongPiece* piece;
    OK(throng_piece_create_in(convention(), &mesh, UINT32_MAX, &piece, &error));
    return piece;
}

static ThrongNavMesh* square_mesh(float x) {
    const ThrongVec3 corners[] = {at(x, 0, -8), at(x + 16, 0, -8), at(x + 16, 0, 8), at(x, 0, 8)};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    ThrongNavMeshDef def = throng_nav_mesh_def();
    def.vertices = corners;
    def.vertex_count = 4;
    def.indices = indices;
    def.index_count = 6;
    def.polygon_count = 2;
    ThrongNavMesh* mesh;
    OK(throng_nav_mesh_create_in(convention(), &def, &mesh, &error));
    return mesh;
}

static void note_ray(void* context, const ThrongRay* rays, uint32_t* blockers, size_t count) {
    *(int*)context = fegetround();
    note_vector(rays[0].to);
    memset(blockers, 0, count * sizeof *blockers);
}

// A floor at 0, and nothing else.
static void floor_sweeps(void* context, const ThrongSweep* sweeps, ThrongSweepHit* hits, size_t count) {
    (void)context;
    for (size_t i = 0; i < count; ++i) {
        const float above = is_unreal ? sweeps[i].feet.z : sweeps[i].feet.y;
        const float drop = -(is_unreal ? sweeps[i].motion.z : sweeps[i].motion.y);
        REQUIRE(sweeps[i].radius > length(0.25f) && sweeps[i].radius < length(0.5f));
        if (drop <= 0 || above > drop) continue;
        hits[i] = (ThrongSweepHit){direction(0, 1, 0), above > 0 ? above / drop : 0, sweeps[i].feet, 0, 0};
        *(is_unreal ? &hits[i].point.z : &hits[i].point.y) = 0;
    }
}

static void note_answers(ThrongWorld* world, ThrongAgent guard, ThrongAgent thief, ThrongCover cover) {
    size_t count;
    ThrongVec3 points[64];
    const ThrongAgentState state = state_of(world, thief);
    note_vector(state.position), note_direction(state.facing), note_vector(state.velocity);
    OK(throng_positions(world, points, 64, &count, &error));
    note_vector(points[1]);
    OK(throng_drawn_positions(world, 0.01f, points, 64, &count, &error));
    note_vector(points[1]);
    OK(throng_path(world, thief, points, 64, &count, &error));
    REQUIRE(count > 0);
    note_vector(points[0]);
    OK(throng_eye(world, guard, points, &error));
    note_vector(points[0]);
    bool is_so;
    OK(throng_find_route(world, at(1, 0, 2), at(20, 0, 3), NULL, points, 64, &count, &is_so, &error));
    REQUIRE(is_so);
    note_vector(points[count - 1]);
    ThrongWalkable walkable;
    OK(throng_nearest_walkable(world, at(3, 0, 9), length(2), NULL, &walkable, &error));
    REQUIRE(walkable.found);
    note_vector(walkable.position);
    ThrongRouteState route;
    OK(throng_route_state(world, thief, &route, &error));
    note_vector(route.goal);
    ThrongAgentLod lod;
    OK(throng_lod(world, thief, &lod, &error));
    note_length(lod.distance);
    ThrongRankedAgent ranked;
    OK(throng_nearest_agents(world, 0, &ranked, 1, &count, &error));
    note_length(ranked.distance);
    ThrongMemory memory;
    OK(throng_memories(world, guard, &memory, 1, &count, &error));
    REQUIRE(count == 1);
    note_vector(memory.position), note_vector(memory.velocity);
    ThrongThreat threat;
    OK(throng_threats(world, 0, at(6, 0, 3), length(4), &threat, 1, &count, &error));
    REQUIRE(count == 1);
    note_vector(threat.position);
    OK(throng_threats(world, 0, at(-6, 0, 3), length(4), &threat, 1, &count, &error));
    REQUIRE(count == 0);
    ThrongCoverStatus status;
    OK(throng_cover_status(world, cover, 1, THRONG_STANCE_STANDING, &status, &error));
    note_vector(status.position);
    ThrongCoverInReach reach;
    OK(throng_cover_in_reach(world, thief, THRONG_STANCE_STANDING, length(12), &reach, 1, &count, &error));
    REQUIRE(count == 1);
    note_vector(reach.position), note_length(reach.cost);
    ThrongCover nearest;
    OK(throng_nearest_cover(world, 1, THRONG_STANCE_STANDING, at(9, 0, -3), length(2), &nearest, &error));
    REQUIRE(nearest.bits == cover.bits);
    OK(throng_nearest_cover_for(world, thief, THRONG_STANCE_STANDING, length(1), &nearest, &error));
    REQUIRE(nearest.bits == 0);
    ThrongDebugLine line;
    OK(throng_debug_lines(world, THRONG_DEBUG_KIND_NAV_MESH, &line, 1, &count, &error));
    note_vector(line.from), note_vector(line.to);

    const ThrongRay ray = throng_ray(at(12, 1, -7), at(12.25f, 1.5f, 7));
    ThrongHit hit;
    OK(throng_first_hit(world, ray, &hit, &error));
    REQUIRE(hit.kind == THRONG_HIT_KIND_OBSTACLE);
    note_length(hit.distance), note_vector(hit.position), note_direction(hit.normal);
    ThrongRayHit short_hit;
    OK(throng_cast_ray(world, ray, &short_hit, &error));
    note(short_hit.fraction, 1), note_direction(short_hit.normal);
    OK(throng_line_of_sight(world, ray, &is_so, &error));
    REQUIRE(!is_so);
    OK(throng_first_hit(world, throng_ray(at(1, 1, 2), at(1, -1, 3)), &hit, &error));
    ThrongTriangle triangle;
    OK(throng_level_triangle(world, hit.piece, hit.triangle, &triangle, &error));
    note_vector(triangle.corners[1]);

    const ThrongFilter all = {UINT64_MAX, {0}};
    ThrongSearch search = throng_search(at(1, 1, 1), length(9));
    search.direction = direction(1, 0, 0.5f);
    search.fov_degrees = 60;
    ThrongNeighbour neighbour;
    OK(throng_within(throng_queries(world), &search, &neighbour, 1, &count, &error));
    REQUIRE(count == 1);
    note_length(neighbour.distance);
    ThrongCastHit cast;
    const ThrongSweep sweep = throng_capsule_sweep(at(12, 0.25f, -7), at(0, 0, 14), length(0.25f), length(1));
    OK(throng_sweeps(throng_queries(world), &sweep, &all, 1, &cast, &error));
    REQUIRE(cast.is_hit);
    note_length(cast.distance), note_vector(cast.position), note_direction(cast.normal);
    spawn(world, at(2, 0, -6), BODY);
    spawn(world, at(2.25f, 0, -5.75f), BODY);
    ThrongContact contact;
    OK(throng_contacts(throng_queries(world), all, all, &contact, 1, &count, &error));
    REQUIRE(count == 1);
    note_direction(contact.normal), note_length(contact.gap);
}

static uint64_t play(void) {
    const ThrongWorldDef def = throng_world_def(8);
    ThrongWorld* world;
    OK(throng_world_create_in(convention(), &def, NULL, &world, &error));
    OK(throng_set_wants_to_see(world, 0, 1, true, &error));
    OK(throng_enable_queries(world, &error));
    for (int x = 0; x <= 16; x += 16) {
        ThrongPiece* piece = box_piece(at(x, -1, -8), at(x + 16, 0, 8));
        ThrongNavMesh* mesh = square_mesh(x);
        ThrongPieceId id;
        ThrongNavMeshId mesh_id;
        OK(throng_add_piece(world, piece, &id, &error));
        OK(throng_add_nav_mesh(world, mesh, &mesh_id, &error));
        throng_piece_destroy(piece);
        throng_nav_mesh_destroy(mesh);
    }
    ThrongShape slab, post;
    ThrongObstacle door, bollard;
    OK(throng_add_cuboid(world, at(1.5f, 2, 0.25f), &slab, &error));
    OK(throng_add_capsule(world, length(0.5f), length(0.25f), &post, &error));
    ThrongObstacleDef obstacle = throng_obstacle_def(slab, at(0, 5, 0));
    OK(throng_add_obstacle(world, &obstacle, &door, &error));
    obstacle = throng_obstacle_def(post, at(14, 0.5f, 6));
    OK(throng_add_obstacle(world, &obstacle, &bollard, &error));
    const ThrongQuat turn = is_unreal ? (ThrongQuat){0, 0, -0.28f, 0.96f} : (ThrongQuat){0, 0.28f, 0, 0.96f};
    OK(throng_set_obstacle_pose(world, door, at(12, 2, -2), turn, &error));

    const ThrongAgent guard = spawn(world, at(1, 0, 0), SIGHT), thief = spawn(world, at(5, 0, 2), BODY | TARGET);
    const ThrongVec3 viewer = at(2, 1, 3), facing = direction(1, 0, 0.25f), goal = at(20, 0, 5), stop = at(6, 0, 3);
    ThrongCover cover;
    OK(throng_add_cover(world, at(9, 0, -4), &cover, &error));
    OK(throng_set_viewers(world, &viewer, 1, &error));
    OK(throng_write_vectors(world, THRONG_VECTOR_FACING, &guard, &facing, 1, &error));
    OK(throng_write_vectors(world, THRONG_VECTOR_POSITION, &guard, &(ThrongVec3[]){at(1, 0, 0.5f)}[0], 1, &error));
    OK(throng_set_path(world, thief, &stop, 1, &error));
    OK(throng_set_speed(world, thief, length(1.25f), &error));
    OK(throng_add_impulse(world, thief, at(0.5f, 0, 0.25f), &error));
    OK(throng_report_noise(world, thief, at(4, 0, 1), length(5), &error));
    OK(throng_report_damage(world, guard, thief, at(4, 1, 2), &error));
    run(world, 20);
    OK(throng_set_goal(world, thief, at(21, 0, 4), &error));
    run(world, 5);
    OK(throng_set_goals(world, &thief, &goal, 1, &error));
    run(world, 60);
    note_answers(world, guard, thief, cover);
    OK(throng_shift_origin(world, at(0.25f, 0, 0.5f), &error));
    const uint64_t hash = throng_state_hash(world);

    // The callbacks get the host's units and its rounding, which is also back afterwards.
    int rounding = FE_TONEAREST;
    const ThrongPhysics physics = {.context = &rounding, .any_hits = note_ray, .sweep_capsules = floor_sweeps};
    ThrongQuery query;
    OK(throng_queue_line_of_sight(world, throng_ray(at(1, 2, 3), at(4, 5, 6)), &query, &error));
    fesetround(FE_UPWARD);
    for (int frame = 0; frame < 20; ++frame) OK(throng_step(world, 0.015625f, NULL, &physics, &error));
    REQUIRE(rounding == FE_UPWARD && fegetround() == FE_UPWARD);
    fesetround(FE_TONEAREST);
    ThrongBodyState body;
    OK(throng_body_state(world, thief, &body, &error));
    REQUIRE(body.grounded);
    throng_world_destroy(world);
    return hash;
}

static void one_game_in_two_conventions(void) {
    const uint64_t hash = play();
    const size_t first_notes = notes;
    is_unreal = true;
    notes = 0;
    REQUIRE(play() == hash && notes == first_notes);

    ThrongPiece* piece = box_piece(at(0, 0, 0), at(1, 1, 1));
    ThrongWorld* world = new_world(weightless(1));
    ThrongPieceId id;
    REFUSED(throng_add_piece(world, piece, &id, &error), INVALID_ARGUMENT, "other axes or units");
    throng_piece_destroy(piece);
    throng_world_destroy(world);
    const ThrongWorldDef def = weightless(1);
    REFUSED(throng_world_create_in(&(ThrongConvention){9, 1}, &def, NULL, &world, &error), INVALID_ARGUMENT, "axes 9");
    REFUSED(throng_world_create_in(&(ThrongConvention){0, 0}, &def, NULL, &world, &error), INVALID_ARGUMENT, "units_per_metre");
    is_unreal = false;
}

static size_t held, limit = SIZE_MAX;

static void* allocate(void* context, size_t size, size_t alignment) {
    (void)context;
    if (held + size > limit) return NULL;
    held += size;
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void release(void* context, void* memory, size_t size) {
    (void)context;
    held -= size;
    free(memory);
}

static bool has_ground(const ThrongWorld* world) {
    bool is_clear;
    OK(throng_line_of_sight(world, throng_ray(V(1, 1, 1), V(1, -0.5f, 1)), &is_clear, &error));
    return !is_clear;
}

static void streams_a_stored_piece_through_the_allocator(void) {
    ThrongPiece *built = box_piece(V(0, -1, -8), V(16, 0, 8)), *piece;
    ThrongBytes* bytes;
    OK(throng_piece_to_bytes(built, &bytes, &error));
    REFUSED(throng_piece_from_bytes(throng_bytes_data(bytes), 30, &piece, &error), BAD_DATA, "truncated");
    OK(throng_piece_from_bytes(throng_bytes_data(bytes), throng_bytes_size(bytes), &piece, &error));
    ThrongNavMesh* mesh = square_mesh(0);

    const ThrongWorldDef def = throng_world_def(4);
    const ThrongAllocator allocator = {NULL, allocate, release};
    ThrongWorld* world;
    ThrongLevelEdit* edit;
    ThrongPieceId id;
    ThrongNavMeshId mesh_id, loose_id;
    ThrongShape shape;
    OK(throng_world_create(&def, &allocator, &world, &error));
    OK(throng_level_edit_create(world, &edit, &error));
    const size_t empty = limit = held;
    REFUSED(throng_level_edit_add_piece(edit, piece, &id, &error), OUT_OF_MEMORY, "geometry");
    REFUSED(throng_add_nav_mesh(world, mesh, &mesh_id, &error), OUT_OF_MEMORY, "geometry");
    REFUSED(throng_add_cuboid(world, V(1, 1, 1), &shape, &error), OUT_OF_MEMORY, "geometry");
    run(world, 1);

    limit = SIZE_MAX;
    OK(throng_level_edit_add_piece(edit, piece, &id, &error));
    OK(throng_level_edit_add_nav_mesh(edit, id, mesh, &mesh_id, &error));
    OK(throng_level_edit_add_nav_mesh(edit, (ThrongPieceId){0}, mesh, &loose_id, &error));
    OK(throng_level_edit_remove_nav_mesh(edit, loose_id, &error));
    REQUIRE(held > empty && !has_ground(world));
    OK(throng_apply_level_edit(world, edit, &error));
    REFUSED(throng_apply_level_edit(world, edit, &error), INVALID_ARGUMENT, "changed since");
    throng_level_edit_destroy(edit);
    const ThrongAgent walker = spawn(world, V(1, 0, 1), BODY);
    REQUIRE(has_ground(world));
    OK(throng_set_goal(world, walker, V(3, 0, 1), &error));

    OK(throng_level_edit_create(world, &edit, &error));
    OK(throng_level_edit_remove_piece(edit, id, &error));
    OK(throng_apply_level_edit(world, edit, &error));
    REQUIRE(!has_ground(world));
    REFUSED(throng_set_goal(world, walker, V(3, 0, 1), &error), NO_NAV_MESH, "no navigation mesh");
    throng_world_destroy(world);
    throng_level_edit_destroy(edit);
    REQUIRE(held == 0);
    throng_nav_mesh_destroy(mesh);
    throng_piece_destroy(built);
    throng_piece_destroy(piece);
    throng_bytes_destroy(bytes);
}

int main(void) {
    one_game_in_two_conventions();
    streams_a_stored_piece_through_the_allocator();
}
