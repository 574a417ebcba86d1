// Runs throng's frame as a oneTBB flow graph, and prints the state hash that the Rust examples print.

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <deque>
#include <memory>
#include <new>

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>

#include "courtyard.h"

// One node for each job, one edge for each of its predecessors. Built once, run every frame.
class TbbFrame {
public:
    explicit TbbFrame(const ThrongWorld* world) {
        for (uint32_t job = 0; job < throng_job_count(world); ++job) {
            ThrongJobInfo info;
            ThrongError error;
            check(throng_job_info(world, job, &info, &error), error);
            nodes_.emplace_back(graph_, [this, job](tbb::flow::continue_msg) { run_job(job); });
            if (info.after_count == 0) tbb::flow::make_edge(start_, nodes_.back());
            for (size_t edge = 0; edge < info.after_count; ++edge)
                tbb::flow::make_edge(nodes_[info.after[edge]], nodes_.back());
        }
    }

    ThrongExecutor executor() { return {this, execute}; }

    // Frames that TBB left unfinished, which throng would then finish on the calling thread.
    unsigned unfinished = 0;

private:
    static void execute(void* context, const ThrongRun* run) noexcept {
        auto& self = *static_cast<TbbFrame*>(context);
        self.run_ = run;
        self.start_.try_put({});
        self.graph_.wait_for_all();
        self.unfinished += throng_run_any(run, 0) != THRONG_PROGRESS_OVER;
    }

    void run_job(uint32_t job) const {
        const uint32_t chunks = throng_run_chunk_count(run_, job);
        if (chunks == THRONG_NONE) return;  // An earlier job failed.
        tbb::parallel_for(0u, chunks, [&](uint32_t) {
            throng_run_chunk(run_, job, uint32_t(tbb::this_task_arena::current_thread_index()));
        });
    }

    const ThrongRun* run_ = nullptr;
    tbb::flow::graph graph_;
    tbb::flow::broadcast_node<tbb::flow::continue_msg> start_{graph_};
    std::deque<tbb::flow::continue_node<tbb::flow::continue_msg>> nodes_;
};

struct Heap {
    size_t live = 0;

    ThrongAllocator allocator() {
        const auto allocate = [](void* heap, size_t size, size_t alignment) {
            static_cast<Heap*>(heap)->live += size;
            return std::aligned_alloc(alignment, size);
        };
        const auto release = [](void* heap, void* memory, size_t size) {
            static_cast<Heap*>(heap)->live -= size;
            std::free(memory);
        };
        return {this, allocate, release};
    }
};

// Where an engine would open and close its profiler's zones.
struct Zones {
    std::atomic<uint64_t> opened{0}, closed{0};

    ThrongProfiler profiler() {
        ThrongProfiler hooks{};
        hooks.context = this;
        hooks.begin_zone = [](void* zones, const ThrongZone*) { return static_cast<Zones*>(zones)->opened++; };
        hooks.end_zone = [](void* zones, const ThrongZone*, uint64_t, uint32_t) { ++static_cast<Zones*>(zones)->closed; };
        return hooks;
    }
};

static void require(bool holds, const char* what) {
    if (!holds) throw std::runtime_error(what);
}

static void run() {
    ThrongError error;
    Heap heap;
    Zones zones;
    const ThrongWorldDef def = throng_world_def(courtyard::side * courtyard::side);
    const ThrongAllocator allocator = heap.allocator();
    const ThrongProfiler profiler = zones.profiler();

    size_t needs = 0;
    ThrongWorld* created = nullptr;
    check(throng_memory_needs(&def, &needs, &error), error);
    check(throng_world_create(&def, &allocator, &created, &error), error);
    std::unique_ptr<ThrongWorld, void (*)(ThrongWorld*)> world(created, throng_world_destroy);
    require(heap.live == needs, "the world did not take the memory that it announced");
    check(throng_set_profiler(world.get(), &profiler, &error), error);
    courtyard::add_level(world.get());
    courtyard::add_agents(world.get());

    TbbFrame frame(world.get());
    const ThrongExecutor executor = frame.executor();
    for (uint32_t step = 0; step < courtyard::frames; ++step)
        check(throng_step(world.get(), courtyard::dt, &executor, nullptr, &error), error);

    require(frame.unfinished == 0, "TBB left chunks undone");
    require(zones.opened == zones.closed && zones.closed >= courtyard::frames * throng_job_count(world.get()),
            "a job lacked a zone");
    std::printf("state hash %016" PRIx64 "\n", throng_state_hash(world.get()));
    world.reset();
    require(heap.live == 0, "the world kept memory");
}

int main() {
    // Joining TBB's threads at the end keeps leak checkers quiet.
    tbb::task_scheduler_handle scheduler{tbb::attach{}};
    try {
        run();
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "error: %s\n", failure.what());
        return 1;
    }
    return tbb::finalize(scheduler, std::nothrow) ? 0 : 1;
}
