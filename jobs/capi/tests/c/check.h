// Shared by the programs in this folder. .ci/exports builds and runs each .c file here, from the repository's root.
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <throng.h>

static ThrongError error;

#define REQUIRE(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define OK(call) REQUIRE((call) == THRONG_STATUS_OK)
// The call fails with this status, and its message has these words.
#define REFUSED(call, status, words) REQUIRE((call) == THRONG_STATUS_##status && strstr(error.message, words))
#define V(x, y, z) ((ThrongVec3){x, y, z})

static inline void fail(const char* file, int line, const char* condition) {
    fprintf(stderr, "%s:%d: not so: %s\nthe last error: %s\n", file, line, condition, error.message);
    exit(1);
}

static inline bool is_near(ThrongVec3 a, ThrongVec3 b, float metres) {
    return fabsf(a.x - b.x) <= metres && fabsf(a.y - b.y) <= metres && fabsf(a.z - b.z) <= metres;
}

static inline bool says(ThrongText text, const char* words) {
    return text.length == strlen(words) && memcmp(text.chars, words, text.length) == 0;
}

// Faction 0 looks for faction 1. Without gravity, bodies need no floor.
static inline ThrongWorldDef weightless(uint32_t agents) {
    ThrongWorldDef def = throng_world_def(agents);
    def.movement.limits.gravity = 0;
    return def;
}

static inline ThrongWorld* new_world(ThrongWorldDef def) {
    ThrongWorld* world;
    OK(throng_world_create(&def, NULL, &world, &error));
    OK(throng_set_wants_to_see(world, 0, 1, true, &error));
    return world;
}

enum { BODY = 1, SIGHT = 2, TARGET = 4 };

// It faces along x. A target is in faction 1.
static inline ThrongAgent spawn(ThrongWorld* world, ThrongVec3 position, int parts) {
    ThrongAgentDef def = throng_agent_def();
    def.position = position;
    def.facing = V(1, 0, 0);
    def.has_body = parts & BODY;
    def.has_sight = parts & SIGHT;
    def.faction = def.has_target = parts & TARGET;
    ThrongAgent agent;
    OK(throng_spawn(world, &def, &agent, &error));
    return agent;
}

// At 60 frames a second.
static inline void run(ThrongWorld* world, int frames) {
    while (frames-- > 0) OK(throng_step(world, 1.0f / 60, NULL, NULL, &error));
}

static inline ThrongAgentState state_of(const ThrongWorld* world, ThrongAgent agent) {
    ThrongAgentState state;
    OK(throng_agent_state(world, agent, &state, &error));
    return state;
}

// Its sum over some frames.
static inline double count_over(ThrongWorld* world, int frames, const char* counter) {
    double sum = 0;
    for (int frame = 0; frame < frames; ++frame) {
        ThrongCounter counters[128];
        size_t count, at = 0;
        run(world, 1);
        OK(throng_counters(world, counters, 128, &count, &error));
        while (at < count && !says(counters[at].name, counter)) ++at;
        REQUIRE(at < count);
        sum += counters[at].value;
    }
    return sum;
}

// The triangles of a box, as `Mesh::cuboid` orders them.
static inline ThrongMesh box(ThrongVec3 low, ThrongVec3 high, ThrongVec3 corners[8]) {
    static const uint32_t indices[] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                       2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    for (int bits = 0; bits < 8; ++bits)
        corners[bits] = V((bits & 1 ? high : low).x, (bits & 2 ? high : low).y, (bits & 4 ? high : low).z);
    return (ThrongMesh){corners, 8, indices, 12};
}

static inline ThrongPieceId add_box(ThrongWorld* world, ThrongVec3 low, ThrongVec3 high) {
    ThrongVec3 corners[8];
    const ThrongMesh mesh = box(low, high, corners);
    ThrongPiece* piece;
    ThrongPieceId id;
    OK(throng_piece_create(&mesh, UINT32_MAX, &piece, &error));
    OK(throng_add_piece(world, piece, &id, &error));
    throng_piece_destroy(piece);
    return id;
}
