// The frame: its memory, executor, profiler, jobs and kernels, and recordings of it.
#include <throng_kernels.h>

#include "check.h"

static void a_world_grows_and_reports_what_did_not_fit(void) {
    ThrongWorldDef def = weightless(2);
    def.perception.targets_per_cell = 1;
    ThrongWorld* world = new_world(def);
    const ThrongAgentDef extra = throng_agent_def();
    ThrongAgent refused;
    spawn(world, V(0, 0, 0), SIGHT);
    spawn(world, V(3, 0, 1), TARGET);
    REFUSED(throng_spawn(world, &extra, &refused, &error), FULL, "capacity.agents");

    size_t small, large, count = 0;
    OK(throng_memory_needs(&def, &small, &error));
    def.capacity.agents = 1000;
    OK(throng_memory_needs(&def, &large, &error));
    REQUIRE(large - small >= 998 * sizeof(ThrongVec3));
    OK(throng_grow(world, &def.capacity, &error));
    spawn(world, V(3, 0, 2), TARGET);

    ThrongOverflow overflow;
    uint64_t frames = 0;
    for (; frames < 13 && count == 0; ++frames) {
        run(world, 1);
        OK(throng_overflows(world, &overflow, 1, &count, &error));
    }
    REQUIRE(count == 1 && overflow.count == 1 && says(overflow.setting, "perception.targets_per_cell"));
    REQUIRE(throng_frame(world) == frames && !throng_denormals_flushed(world));
    throng_world_destroy(world);
}

typedef struct {
    uint32_t jobs, chunks, frames, open_zones, chunk_zones, inner_zones, plots;
} Tally;

// Pushes the first half of the jobs, and pulls the rest.
static void execute(void* context, const ThrongRun* run) {
    Tally* tally = context;
    REQUIRE(throng_run_chunk_count(run, tally->jobs - 1) == THRONG_NONE && !throng_run_chunk(run, tally->jobs - 1, 0));
    for (uint32_t job = 0; job < tally->jobs / 2; ++job)
        for (uint32_t left = throng_run_chunk_count(run, job); left > 0; --left, ++tally->chunks)
            REQUIRE(throng_run_chunk(run, job, 7));
    while (throng_run_any(run, 7) == THRONG_PROGRESS_RAN) ++tally->chunks;
    REQUIRE(throng_run_any(run, 7) == THRONG_PROGRESS_OVER);
}

static void end_frame(void* tally) { ++((Tally*)tally)->frames; }
static void plot(void* tally, ThrongText name, double value) { ((Tally*)tally)->plots += says(name, "movement.moves") && value == 1; }
static uint64_t begin_zone(void* tally, const ThrongZone* zone) { return ++((Tally*)tally)->open_zones + zone->job; }
static uint64_t begin_inner(void* tally, const ThrongInnerZone* zone) { return ++((Tally*)tally)->open_zones + zone->line; }

static void end_zone(void* context, const ThrongZone* zone, uint64_t token, uint32_t items) {
    Tally* tally = context;
    (void)items;
    REQUIRE(token == tally->open_zones-- + zone->job);
    tally->chunk_zones += zone->chunks > 0 && zone->worker == 7;
}

static void end_inner(void* context, const ThrongInnerZone* zone, uint64_t token, uint32_t items) {
    Tally* tally = context;
    (void)items;
    REQUIRE(tally->open_zones == zone->depth + 2 && token == tally->open_zones-- + zone->line);
    ++tally->inner_zones;
}

static void the_profiler_sees_each_chunk_that_the_executor_runs(void) {
    ThrongWorld* world = new_world(weightless(8));
    OK(throng_set_path(world, spawn(world, V(0, 0, 0), BODY | SIGHT), &V(9, 0, 0), 1, &error));
    spawn(world, V(5, 0, 1), TARGET);
    Tally tally = {.jobs = throng_job_count(world)};
    ThrongJobInfo last;
    OK(throng_job_info(world, tally.jobs - 1, &last, &error));
    REQUIRE(says(last.name, "movement.commit") && last.chunked && last.after_count > 0 && last.after[0] < tally.jobs - 1);
    REFUSED(throng_job_info(world, tally.jobs, &last, &error), INVALID_ARGUMENT, "no job");

    const ThrongExecutor executor = {&tally, execute};
    const ThrongProfiler profiler = {.context = &tally, .end_frame = end_frame, .begin_zone = begin_zone, .end_zone = end_zone, .plot = plot};
    OK(throng_set_profiler(world, &profiler, &error));
    OK(throng_step(world, 0.1f, &executor, NULL, &error));
    REQUIRE(tally.frames == 1 && tally.plots == 1 && tally.chunks > 0 && tally.chunk_zones == tally.chunks && tally.inner_zones == 0);
    OK(throng_set_profiler_with_inner_zones(world, &profiler, &(ThrongInnerZoneHooks){begin_inner, end_inner}, &error));
    run(world, 13);
    OK(throng_set_profiler(world, NULL, &error));
    run(world, 1);
    REQUIRE(tally.frames == 14 && tally.inner_zones > 0 && tally.open_zones == 0);
    throng_world_destroy(world);
}

static bool count_up(void* context, const ThrongChunk* chunk) {
    *(uint32_t*)chunk->spans[0].data += *(const uint32_t*)context;
    return true;
}

// Four frames, in which a job adds 1 to a count that starts at 40. From the third it adds `later`.
static ThrongBytes* record(uint32_t later) {
    ThrongWorld* world = new_world(weightless(8));
    uint32_t step = 1;
    const ThrongAccess access = {"game.count", true};
    const ThrongJobDef job = {.name = "game.tick", .accesses = &access, .access_count = 1, .context = &step, .run = count_up};
    ThrongSpan span;
    OK(throng_add_buffer(world, "game.count", sizeof(uint32_t), false, &error));
    OK(throng_buffer_mut(world, "game.count", &span, &error));
    REQUIRE(span.size == sizeof(uint32_t) && *(uint32_t*)span.data == 0);
    *(uint32_t*)span.data = 40;
    REFUSED(throng_buffer_mut(world, "agents.x", &span, &error), INVALID_ARGUMENT, "by the host");
    OK(throng_add_job(world, &job, &error));

    ThrongRecorder* recorder;
    ThrongBytes* bytes;
    OK(throng_recorder_create(world, &recorder, &error));
    for (int frame = 0; frame < 4; ++frame) {
        step = frame < 2 ? 1 : later;
        OK(throng_recorder_step(recorder, world, 0.1f, NULL, NULL, &error));
    }
    OK(throng_recorder_to_bytes(recorder, &bytes, &error));
    OK(throng_remove_job(world, "game.tick", &error));
    run(world, 1);
    OK(throng_buffer(world, "game.count", &span, &error));
    REQUIRE(*(const uint32_t*)span.data == 42 + 2 * later);
    throng_recorder_destroy(recorder);
    throng_world_destroy(world);
    return bytes;
}

static void two_recordings_part_at_a_job(void) {
    ThrongBytes *first = record(1), *second = record(5);
    const uint8_t* data = throng_bytes_data(first);
    const size_t size = throng_bytes_size(first);
    ThrongDivergence parted;
    REQUIRE(throng_diff(data, size, data, size, &parted, &error) == THRONG_STATUS_OK && !parted.found);
    OK(throng_diff(data, size, throng_bytes_data(second), throng_bytes_size(second), &parted, &error));
    REQUIRE(parted.found && parted.frame == 2 && !strcmp(parted.job, "game.tick") && !strcmp(parted.buffer, "game.count"));

    // Neither check of a port takes the wrong file for its own.
    ThrongKernels* kernels;
    ThrongPassed passed;
    OK(throng_kernels_create("wide", &kernels, &error));
    REFUSED(throng_check_frames(kernels, NULL, data, size, &error), BAD_DATA, "throng_conform_frames");
    REFUSED(throng_check_vectors(kernels, data, size, &passed, &error), BAD_DATA, "vector");
    REFUSED(throng_conform_kernel(kernels, "nearest", &error), INVALID_ARGUMENT, "`nearest`");
    throng_kernels_destroy(kernels);
    throng_bytes_destroy(first);
    throng_bytes_destroy(second);
}

static uint32_t all_at_77_metres(void* context, const ThrongKernelCall* call) {
    const ThrongNearestViewerArgs args = throng_nearest_viewer_args(call);
    (void)context;
    for (size_t i = 0; i < args.distance_count; ++i) args.distance[i] = 77, args.viewer[i] = 0;
    return 0;
}

static void a_world_runs_the_hosts_kernel(void) {
    ThrongWorld* world = new_world(weightless(8));
    ThrongKernels* kernels;
    ThrongAgentLod lod;
    const ThrongAgent agent = spawn(world, V(1, 0, 0), 0);
    OK(throng_kernels_create(NULL, &kernels, &error));
    OK(throng_kernels_replace(kernels, "nearest_viewer", all_at_77_metres, NULL, &error));
    OK(throng_set_kernels(world, kernels, &error));
    throng_kernels_destroy(kernels);
    OK(throng_set_viewers(world, &V(0, 0, 0), 1, &error));
    run(world, 1);
    OK(throng_lod(world, agent, &lod, &error));
    REQUIRE(lod.distance == 77);
    throng_world_destroy(world);
}

int main(void) {
    a_world_grows_and_reports_what_did_not_fit();
    the_profiler_sees_each_chunk_that_the_executor_runs();
    two_recordings_part_at_a_job();
    a_world_runs_the_hosts_kernel();
}
