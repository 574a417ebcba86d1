// Runs throng's frame on the host's own threads, and prints the state hash that every other host prints.

#include <cinttypes>
#include <cstdio>
#include <thread>

#include "courtyard.h"

static void work(const ThrongRun* run, uint32_t worker) {
    for (ThrongProgress progress; (progress = throng_run_any(run, worker)) != THRONG_PROGRESS_OVER;)
        if (progress == THRONG_PROGRESS_WAITING) std::this_thread::yield();
}

// An engine would wake a worker or a fiber that it already has.
static void execute(void*, const ThrongRun* run) noexcept {
    std::thread helper(work, run, 1);
    work(run, 0);
    helper.join();
}

int main() try {
    const courtyard::World world = courtyard::create();
    const ThrongExecutor executor{nullptr, execute};
    ThrongError error;
    for (uint32_t step = 0; step < courtyard::frames; ++step)
        check(throng_step(world.get(), courtyard::dt, &executor, nullptr, &error), error);
    std::printf("state hash %016" PRIx64 "\n", throng_state_hash(world.get()));
} catch (const std::exception& failure) {
    std::fprintf(stderr, "error: %s\n", failure.what());
    return 1;
}
