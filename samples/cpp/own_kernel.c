// Replaces one kernel with a hand-written one, and proves it with the conformance suite.
// Build it with no fused multiply-add: -ffp-contract=off.

#include <math.h>
#include <stdio.h>
#include <string.h>

#include <throng.h>

// The contract of `nearest_viewer` is in kernels/src/crowd/mod.rs. `context` says whether to break its rule for ties.
static uint32_t nearest_viewer(void* context, const ThrongKernelCall* call) {
    const bool last_of_equals = *(const bool*)context;
    const uint32_t viewer_count = *(const uint32_t*)call->params;
    const float *viewers = call->inputs[0].data, *x = call->inputs[1].data;
    const float *y = call->inputs[2].data, *z = call->inputs[3].data;
    float* distance = call->outputs[0].data;
    uint32_t* nearest = call->outputs[1].data;
    for (size_t i = 0; i < call->inputs[1].size / sizeof(float); ++i) {
        float least = INFINITY;
        nearest[i] = 0;
        for (uint32_t viewer = 0; viewer < viewer_count; ++viewer) {
            const float* at = viewers + 3 * viewer;
            const float dx = x[i] - at[0], dy = y[i] - at[1], dz = z[i] - at[2];
            const float squared = dx * dx + dy * dy + dz * dz;
            if (squared < least || (last_of_equals && squared == least)) least = squared, nearest[i] = viewer;
        }
        distance[i] = sqrtf(least);
    }
    return 0;
}

int main(void) {
    ThrongError error = {0};
    ThrongKernels* kernels = NULL;
    bool faulty = false;
    if (throng_kernels_create(NULL, &kernels, &error) != THRONG_STATUS_OK ||
        throng_kernels_replace(kernels, "nearest_viewer", nearest_viewer, &faulty, &error) != THRONG_STATUS_OK ||
        throng_conform(kernels, &error) != THRONG_STATUS_OK) {
        fprintf(stderr, "error: %s\n", error.message);
        return 1;
    }
    puts("the hand-written kernel conforms: give the table to throng_set_kernels");

    faulty = true;
    const bool caught = throng_conform(kernels, &error) != THRONG_STATUS_OK && strstr(error.message, "nearest_viewer");
    printf("with a planted fault: %s\n", caught ? error.message : "NOT CAUGHT");
    throng_kernels_destroy(kernels);
    return !caught;
}
