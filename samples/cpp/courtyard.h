// The scene of samples/scenes/src/courtyard.rs, built through the C API.
#pragma once

#include <memory>
#include <stdexcept>
#include <vector>

#include <throng.h>

// Throws if the call that was given `error` failed.
inline void check(ThrongStatus status, const ThrongError& error) {
    if (status != THRONG_STATUS_OK) throw std::runtime_error(error.message);
}

namespace courtyard {

constexpr uint32_t side = 32, lane = 3, pillar_spacing = 12, frames = 120;
constexpr float dt = 1.0f / 64.0f;

inline void add_level(ThrongWorld* world) {
    const float low = -4.0f, high = float(lane * side + 4);
    std::vector<ThrongVec3> vertices{{low, 0, low}, {high, 0, low}, {low, 0, high}, {high, 0, high}};
    std::vector<uint32_t> indices{0, 1, 3, 0, 3, 2};
    for (uint32_t z = 1; z < lane * side; z += pillar_spacing) {
        for (uint32_t x = 1; x < lane * side; x += pillar_spacing) {
            for (uint32_t corner : {0, 1, 5, 0, 5, 4, 1, 3, 7, 1, 7, 5, 3, 2, 6, 3, 6, 7, 2, 0, 4, 2, 4, 6})
                indices.push_back(corner + uint32_t(vertices.size()));
            for (uint32_t bits = 0; bits < 8; ++bits)
                vertices.push_back({float(x + (bits & 1)), float(3 * (bits >> 2)), float(z + (bits >> 1 & 1))});
        }
    }
    const ThrongMesh mesh{vertices.data(), vertices.size(), indices.data(), indices.size() / 3};
    ThrongError error;
    ThrongPiece* piece = nullptr;
    ThrongPieceId id;
    check(throng_piece_create(&mesh, UINT32_MAX, &piece, &error), error);
    const ThrongStatus status = throng_add_piece(world, piece, &id, &error);
    throng_piece_destroy(piece);
    check(status, error);
}

inline void add_agents(ThrongWorld* world) {
    ThrongError error;
    const ThrongVec3 viewer{0, 0, 0};
    check(throng_set_wants_to_see(world, 0, 1, true, &error), error);
    check(throng_set_wants_to_see(world, 1, 0, true, &error), error);
    check(throng_set_viewers(world, &viewer, 1, &error), error);

    const auto at = [](uint32_t column, uint32_t row) { return ThrongVec3{float(lane * column), 0, float(lane * row)}; };
    for (uint32_t index = 0; index < side * side; ++index) {
        const uint32_t column = index % side, row = index / side;
        const uint32_t to_column = (7 * column + 3) % side, to_row = (5 * row + 1) % side;
        ThrongAgentDef def = throng_agent_def();
        def.position = at(column, row);
        def.facing = {0, 0, -1};
        def.faction = uint8_t(index % 2);
        def.has_body = def.has_sight = def.has_target = true;

        ThrongAgent agent;
        const ThrongVec3 path[] = {at(to_column, row), at(to_column, to_row)};
        check(throng_spawn(world, &def, &agent, &error), error);
        check(throng_set_path(world, agent, path, 2, &error), error);
    }
}

using World = std::unique_ptr<ThrongWorld, void (*)(ThrongWorld*)>;

// The world before its first frame.
inline World create() {
    const ThrongWorldDef def = throng_world_def(side * side);
    ThrongError error;
    ThrongWorld* created = nullptr;
    check(throng_world_create(&def, nullptr, &created, &error), error);
    World world(created, throng_world_destroy);
    add_level(created);
    add_agents(created);
    return world;
}

}  // namespace courtyard
