// A host of the library that is built without std. .ci/ports runs it.
#include "c/check.h"

static size_t live_bytes, blocks;
static bool misalign;

void* throng_host_allocate(size_t size, size_t alignment) {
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

int main(void) {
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
