// What a host defines for a library built with THRONG_STD=OFF.

#include <cstdio>
#include <cstdlib>
#include <new>

#include <throng.h>

void* throng_host_allocate(size_t size, size_t alignment) {
    return ::operator new(size, std::align_val_t(alignment), std::nothrow);
}

void throng_host_release(void* memory, size_t, size_t alignment) { ::operator delete(memory, std::align_val_t(alignment)); }

void throng_host_panic(const char* message) {
    std::fprintf(stderr, "throng: %s\n", message);
    std::abort();
}
