// Replaces one kernel with SSE2 or NEON intrinsics, proves it, and then plants a fault for the checks to find.
// Build it with no fused multiply-add: -ffp-contract=off.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <throng_kernels.h>

#if defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
typedef float32x4_t Four;
#define load vld1q_f32
#define store vst1q_f32
#define splat vdupq_n_f32
#define add vaddq_f32
#define subtract vsubq_f32
#define multiply vmulq_f32
#define square_root vsqrtq_f32
static Four if_less(Four a, Four b, Four yes, Four no) { return vbslq_f32(vcltq_f32(a, b), yes, no); }
#else
#include <emmintrin.h>
typedef __m128 Four;
#define load _mm_loadu_ps
#define store _mm_storeu_ps
#define splat _mm_set1_ps
#define add _mm_add_ps
#define subtract _mm_sub_ps
#define multiply _mm_mul_ps
#define square_root _mm_sqrt_ps
static Four if_less(Four a, Four b, Four yes, Four no) {
    const Four less = _mm_cmplt_ps(a, b);
    return _mm_or_ps(_mm_and_ps(less, yes), _mm_andnot_ps(less, no));
}
#endif

// This kernel's arrays have no padding, so the last vector may be short.
static Four load_some(const float* from, size_t count) {
    if (count == 4) return load(from);
    float padded[4] = {0};
    memcpy(padded, from, count * sizeof(float));
    return load(padded);
}

// `context` has a factor for each lane's distance: all 1, unless a fault is planted.
static uint32_t nearest_viewer(void* context, const ThrongKernelCall* call) {
    const ThrongNearestViewerArgs args = throng_nearest_viewer_args(call);
    for (size_t first = 0; first < args.x_count; first += 4) {
        const size_t count = args.x_count - first < 4 ? args.x_count - first : 4;
        const Four x = load_some(args.x + first, count);
        const Four y = load_some(args.y + first, count);
        const Four z = load_some(args.z + first, count);
        Four least = splat(INFINITY), nearest = splat(0);
        for (uint32_t viewer = 0; viewer < args.params->viewers; ++viewer) {
            const Four dx = subtract(x, splat(args.viewers[viewer][0]));
            const Four dy = subtract(y, splat(args.viewers[viewer][1]));
            const Four dz = subtract(z, splat(args.viewers[viewer][2]));
            const Four squared = add(add(multiply(dx, dx), multiply(dy, dy)), multiply(dz, dz));
            nearest = if_less(squared, least, splat((float)viewer), nearest);
            least = if_less(squared, least, squared, least);
        }
        float distances[4], viewers[4];
        store(distances, multiply(square_root(least), load((const float*)context)));
        store(viewers, nearest);
        for (size_t lane = 0; lane < count; ++lane) {
            args.distance[first + lane] = distances[lane];
            args.viewer[first + lane] = (uint32_t)viewers[lane];
        }
    }
    return 0;
}

static ThrongError error;

static void must_pass(ThrongStatus status) {
    if (status == THRONG_STATUS_OK) return;
    fprintf(stderr, "error: %s\n", error.message);
    exit(1);
}

static void must_name(ThrongStatus status, const char* culprit) {
    if (status != THRONG_STATUS_NONCONFORMING || !strstr(error.message, culprit)) {
        fprintf(stderr, "error: the planted fault was not traced to %s: %s\n", culprit, error.message);
        exit(1);
    }
    printf("with a planted fault: %.*s\n", (int)strcspn(error.message, "\n"), error.message);
}

int main(void) {
    float factors[4] = {1, 1, 1, 1};
    ThrongKernels* kernels;
    must_pass(throng_kernels_create(NULL, &kernels, &error));
    must_pass(throng_kernels_replace(kernels, "nearest_viewer", nearest_viewer, factors, &error));

    // For a port these two come from a PC, as in port_check.c.
    ThrongBytes *vectors, *frames;
    ThrongPassed passed;
    must_pass(throng_conform_vectors(&vectors, &error));
    must_pass(throng_conform_frames(&frames, &error));
    const uint8_t *vector_data = throng_bytes_data(vectors), *frame_data = throng_bytes_data(frames);

    must_pass(throng_conform_kernel(kernels, "nearest_viewer", &error));
    must_pass(throng_check_vectors(kernels, vector_data, throng_bytes_size(vectors), &passed, &error));
    must_pass(throng_check_frames(kernels, NULL, frame_data, throng_bytes_size(frames), &error));
    puts("the hand-written kernel conforms: give the table to throng_set_kernels");

    // One lane is out by a bit or two, as with an estimated square root.
    factors[2] = nextafterf(1, 2);
    must_name(throng_conform(kernels, &error), "`distance` lane 2,");
    must_name(throng_check_vectors(kernels, vector_data, throng_bytes_size(vectors), &passed, &error), "`distance` lane 2,");
    must_name(throng_check_frames(kernels, NULL, frame_data, throng_bytes_size(frames), &error), "job `lod.");

    throng_bytes_destroy(frames);
    throng_bytes_destroy(vectors);
    throng_kernels_destroy(kernels);
    return 0;
}
