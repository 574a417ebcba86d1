// Compiled and never run: it holds Rust's name for what the C compiler builds for, with its flags.
#include <limits.h>

#if (defined(__x86_64__) && !defined(__ILP32__)) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define CPU "x86_64"
#elif (defined(__AARCH64EL__) && !defined(__ILP32__)) || defined(_M_ARM64)
#define CPU "aarch64"
#elif defined(__i386__) || defined(_M_IX86)
#define CPU "i686"
#else
#define CPU "?"
#endif

#if defined(__MINGW32__) && defined(__clang__)
#define SYSTEM "pc-windows-gnullvm"
#elif defined(__MINGW32__)
#define SYSTEM "pc-windows-gnu"
#elif defined(_MSC_VER)
#define SYSTEM "pc-windows-msvc"
#elif defined(__ANDROID__)
#define SYSTEM "linux-android"
#elif defined(__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__)
#define SYSTEM "apple-darwin"
#elif defined(__linux__) && defined(__GLIBC__)
#define SYSTEM "unknown-linux-gnu"
#elif defined(__linux__)
#define SYSTEM "unknown-linux-musl"
#else
#define SYSTEM "?"
#endif

const char target[] = "rust-target[" CPU "-" SYSTEM "]";
