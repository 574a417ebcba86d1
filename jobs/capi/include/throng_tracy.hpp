// Sends throng's zones, plots and messages to the program's own Tracy client. It needs C++17.
//
//     throng::send_to_tracy(world, &error);
//
// Include it with the TRACY_* definitions that the rest of the program has. Without TRACY_ENABLE it does nothing.
#pragma once

#include <throng.h>

#ifdef TRACY_ENABLE
#include <algorithm>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>

#include <tracy/TracyC.h>

namespace throng::tracy_hooks {

inline constexpr char frame_name[] = "throng";

// Tracy's limit is 64 KB.
inline size_t clipped(ThrongText text) { return std::min<size_t>(text.length, 1024); }

// A zone's context travels in its token and not in the thread, so a chunk may be on a fiber. Bits 0 to 31 are its id
// and bit 32 says that it is active. The rest is the number of the viewer's connection, where Tracy keeps one.
template <typename Context>
uint64_t to_token(Context zone) {
    if (!zone.active) return 0;
    uint64_t token = zone.id | uint64_t(1) << 32;
    if constexpr (sizeof(Context) > 8) token |= zone.connectionId << 33;
    return token;
}

template <typename Context>
Context from_token(uint64_t token) {
    std::remove_const_t<Context> zone{};
    zone.id = uint32_t(token);
    zone.active = token >> 32 & 1;
    if constexpr (sizeof(Context) > 8) zone.connectionId = token >> 33;
    return zone;
}

inline uint64_t begin(ThrongText name, ThrongText job, ThrongText file, uint32_t line) {
#ifdef TRACY_ON_DEMAND
    if (!TracyCIsConnected) return 0;
#endif
    const uint64_t place =
        ___tracy_alloc_srcloc_name(line, file.chars, clipped(file), job.chars, clipped(job), name.chars, clipped(name), 0);
    return to_token(___tracy_emit_zone_begin_alloc(place, 1));
}

inline void end(uint64_t token, uint32_t items) {
    if (token == 0) return;
    const TracyCZoneCtx zone = from_token<TracyCZoneCtx>(token);
    TracyCZoneValue(zone, items);
    TracyCZoneEnd(zone);
}

// Tracy tells plots apart by their names' addresses, and may read a name until the program has ended.
inline const char* lasting(ThrongText text) {
    static std::mutex mutex;
    static auto& names = *new std::set<std::string, std::less<>>;
    const std::lock_guard<std::mutex> lock(mutex);
    const std::string_view name(text.chars, text.length);
    const auto known = names.find(name);
    return (known != names.end() ? known : names.emplace(name).first)->c_str();
}

}  // namespace throng::tracy_hooks
#endif

namespace throng {

// Takes the place of the world's profiler. Frames are marked in a set of their own, "throng".
inline ThrongStatus send_to_tracy([[maybe_unused]] ThrongWorld* world, [[maybe_unused]] ThrongError* error) {
#ifdef TRACY_ENABLE
    using namespace tracy_hooks;
    ThrongProfiler outer{};
    outer.end_frame = [](void*) { TracyCFrameMarkNamed(frame_name); };
    outer.begin_zone = [](void*, const ThrongZone* zone) {
        return begin(zone->name, zone->name, {frame_name, sizeof frame_name - 1}, 0);
    };
    outer.end_zone = [](void*, const ThrongZone*, uint64_t token, uint32_t items) { end(token, items); };
    outer.plot = [](void*, ThrongText name, double value) { TracyCPlot(lasting(name), value); };
    outer.message = [](void*, ThrongText text) { TracyCMessage(text.chars, clipped(text)); };
    ThrongInnerZoneHooks inner{};
    inner.begin = [](void*, const ThrongInnerZone* zone) {
        return begin(zone->name, zone->chunk.name, zone->file, zone->line);
    };
    inner.end = [](void*, const ThrongInnerZone*, uint64_t token, uint32_t items) { end(token, items); };
    return throng_set_profiler_with_inner_zones(world, &outer, &inner, error);
#else
    return THRONG_STATUS_OK;
#endif
}

}  // namespace throng
