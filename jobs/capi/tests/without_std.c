// A host of the library that is built without std. .ci/ports runs it.
#include "c/check.h"

static size_t live_bytes, blocks, last_block = SIZE_MAX;
static bool misalign;

void* throng_host_allocate(size_t size, size_t alignment) {
    if (blocks >= last_block) return NULL;
    live_bytes += size;
    ++blocks;
    return (char*)aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment) + misalign;
}

void throng_host_release(void* memory, size_t size, size_t alignment) {
    REQUIRE((uintptr_t)memory % alignment == 0);
    live_bytes -= size;
    free(memory);
}

void throng_host_panic(const char* message) {
    REQUIRE(misalign && strstr(message, "host.rs:") && strstr(message, "misaligned"));
    puts("without std: memory and panics go to the host");
    exit(0);
}

static bool refuse(void* context, const ThrongChunk* chunk) {
    (void)context;
    return chunk->frame < 5;
}

// The heap runs dry at some point of each call, and then has room again.
#define INSIST(call)                                                 \
    for (size_t allowed = 0;; allowed += 1 + allowed / 8) {          \
        last_block = blocks + allowed;                               \
        const ThrongStatus status = (call);                          \
        last_block = SIZE_MAX;                                       \
        if (status == THRONG_STATUS_OK) break;                       \
        REQUIRE(status == THRONG_STATUS_OUT_OF_MEMORY && ++refusals); \
    }

static void survives_a_full_heap(void) {
    enum { TRIANGLES = 20000 };
    static ThrongVec3 vertices[TRIANGLES + 2];
    static uint32_t indices[3 * TRIANGLES];
    for (int at = 0; at < TRIANGLES + 2; ++at) vertices[at] = V(at / 2 * 0.01f, 0, at % 2 * 8);
    for (int at = 0; at < 3 * TRIANGLES; ++at) indices[at] = at / 3 + at % 3;
    const ThrongMesh strip = {vertices, TRIANGLES + 2, indices, TRIANGLES};
    const ThrongWorldDef def = throng_world_def(100);
    ThrongSnapshot* snapshot = throng_snapshot_create();
    ThrongWorld* world;
    ThrongPiece* piece;
    ThrongPieceId id;
    size_t refusals = 0;
    INSIST(throng_world_create(&def, NULL, &world, &error));
    INSIST(throng_piece_create(&strip, UINT32_MAX, &piece, &error));
    INSIST(throng_add_piece(world, piece, &id, &error));
    INSIST(throng_enable_queries(world, &error));
    const ThrongAgent agent = spawn(world, V(5, 1, 4), BODY);
    INSIST(throng_save(world, snapshot, &error));
    INSIST(throng_step(world, 0.1f, NULL, NULL, &error));
    run(world, 60);
    REQUIRE(refusals > 0 && is_near(state_of(world, agent).position, V(5, 0, 4), 0.02f));
    throng_snapshot_destroy(snapshot);
    throng_piece_destroy(piece);
    throng_world_destroy(world);
}

int main(void) {
    survives_a_full_heap();
    ThrongPool* pool;
    REFUSED(throng_pool_create(2, &pool, &error), INVALID_ARGUMENT, "ThrongExecutor");
    ThrongWorld* world = new_world(weightless(8));
    const ThrongJobDef job = {.name = "game.refuse", .run = refuse};
    OK(throng_add_job(world, &job, &error));
    spawn(world, V(0, 0, 0), BODY | SIGHT);
    run(world, 5);
    REFUSED(throng_step(world, 0.1f, NULL, NULL, &error), JOB_FAILED, "game.refuse");
    throng_world_destroy(world);
    REQUIRE(blocks > 0 && live_bytes == 0);

    misalign = true;
    new_world(weightless(8));
    REQUIRE(!"the panic handler was called");
}
