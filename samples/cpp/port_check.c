// Proves a port. On a PC, `port_check --export VECTORS FRAMES` writes two files.
// On the device, `port_check VECTORS FRAMES` checks the kernels and whole frames against them.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <throng.h>

static ThrongError error;

static void must_pass(ThrongStatus status) {
    if (status == THRONG_STATUS_OK) return;
    fprintf(stderr, "error: %s\n", error.message);
    exit(1);
}

static void must_succeed(bool succeeded, const char* path) {
    if (succeeded) return;
    perror(path);
    exit(1);
}

static void write_file(const char* path, ThrongBytes* bytes) {
    const size_t size = throng_bytes_size(bytes);
    FILE* file = fopen(path, "wb");
    must_succeed(file && fwrite(throng_bytes_data(bytes), 1, size, file) == size && fclose(file) == 0, path);
    throng_bytes_destroy(bytes);
}

static uint8_t* read_file(const char* path, size_t* size) {
    FILE* file = fopen(path, "rb");
    must_succeed(file && fseek(file, 0, SEEK_END) == 0, path);
    *size = (size_t)ftell(file);
    rewind(file);
    uint8_t* bytes = malloc(*size);
    must_succeed(bytes && fread(bytes, 1, *size, file) == *size, path);
    fclose(file);
    return bytes;
}

static void check(const char* vectors_path, const char* frames_path) {
    ThrongKernels* kernels;
    ThrongPassed passed;
    size_t vectors_size, frames_size;
    uint8_t* vectors = read_file(vectors_path, &vectors_size);
    uint8_t* frames = read_file(frames_path, &frames_size);
    must_pass(throng_kernels_create(NULL, &kernels, &error));
    // Replace kernels here, and give throng_check_frames the engine's executor.
    must_pass(throng_conform(kernels, &error));
    must_pass(throng_check_vectors(kernels, vectors, vectors_size, &passed, &error));
    must_pass(throng_check_frames(kernels, NULL, frames, frames_size, &error));
    printf("%u kernels match in %u calls, and so do whole frames\n", (unsigned)passed.kernels, (unsigned)passed.calls);
    throng_kernels_destroy(kernels);
    free(frames);
    free(vectors);
}

int main(int count, char** arguments) {
    if (count == 4 && strcmp(arguments[1], "--export") == 0) {
        ThrongBytes* bytes;
        must_pass(throng_conform_vectors(&bytes, &error));
        write_file(arguments[2], bytes);
        must_pass(throng_conform_frames(&bytes, &error));
        write_file(arguments[3], bytes);
    } else if (count == 3 && arguments[1][0] != '-') {
        check(arguments[1], arguments[2]);
    } else {
        fputs("usage: port_check [--export] VECTORS FRAMES\n", stderr);
        return 2;
    }
    return 0;
}
