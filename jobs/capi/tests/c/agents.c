// Agents, their bodies, and their level of detail.
#include "check.h"

static void agents_are_listed_in_row_order(void) {
    // Two groups, 100 m apart, spawn by turns.
    enum { COUNT = 200 };
    ThrongWorld* world = new_world(weightless(COUNT));
    ThrongAgent spawned[COUNT], agents[COUNT];
    ThrongVec3 positions[COUNT];
    size_t count, crossings = 0;
    for (int i = 0; i < COUNT; ++i) spawned[i] = spawn(world, V(i % 2 * 100, 0, 0), 0);
    OK(throng_agents(world, agents, COUNT, &count, &error));
    REQUIRE(count == COUNT && memcmp(agents, spawned, sizeof agents) == 0);
    OK(throng_sort_rows(world, &error));
    OK(throng_agents(world, agents, COUNT, &count, &error));
    OK(throng_positions(world, positions, COUNT, &count, &error));
    for (size_t row = 0; row < COUNT; ++row) {
        REQUIRE(state_of(world, agents[row]).row == row && positions[row].x == state_of(world, agents[row]).position.x);
        crossings += row > 0 && positions[row].x != positions[row - 1].x;
    }
    REQUIRE(crossings == 1);

    OK(throng_set_faction(world, spawned[1], 5, &error));
    OK(throng_set_user_data(world, spawned[1], UINT64_MAX - 1, &error));
    REFUSED(throng_set_faction(world, spawned[1], 64, &error), INVALID_ARGUMENT, "faction");
    REQUIRE(state_of(world, spawned[1]).faction == 5 && state_of(world, spawned[1]).user_data == UINT64_MAX - 1);
    throng_world_destroy(world);
}

static void a_body_walks_at_its_speed_and_is_pushed(void) {
    ThrongWorld* world = new_world(weightless(8));
    const ThrongAgent agent = spawn(world, V(0, 0, 0), 0);
    const ThrongBodyDef body = throng_agent_def().body;
    const ThrongVec3 path[] = {{50, 0, 0}, {50, 0, 50}};
    ThrongBodyState state;
    REFUSED(throng_body_state(world, agent, &state, &error), NO_SUCH_AGENT, "no body");
    OK(throng_set_body(world, agent, &body, &error));
    OK(throng_set_speed(world, agent, 2.5f, &error));
    OK(throng_set_path(world, agent, path, 2, &error));
    run(world, 60);
    OK(throng_body_state(world, agent, &state, &error));
    REQUIRE(state.walking && state.waypoints_left == 2 && is_near(state_of(world, agent).velocity, V(2.5f, 0, 0), 0.01f));

    // Drawing runs one move behind.
    ThrongVec3 drawn;
    size_t count;
    const float x = state_of(world, agent).position.x;
    OK(throng_drawn_positions(world, 0.5f / 60, &drawn, 1, &count, &error));
    REQUIRE(count == 1 && is_near(drawn, V(x - 2.5f * 0.5f / 60, 0, 0), 0.002f));

    OK(throng_add_impulse(world, agent, V(0, 0, -6), &error));
    run(world, 1);
    REQUIRE(state_of(world, agent).velocity.z < -5);
    OK(throng_set_body(world, agent, NULL, &error));
    REFUSED(throng_set_speed(world, agent, 1, &error), NO_SUCH_AGENT, "no body");
    throng_world_destroy(world);
}

static void tiers_follow_viewers_and_pins(void) {
    ThrongWorld* world = new_world(weightless(8));
    const ThrongAgent distant = spawn(world, V(70, 0, 0), BODY), close = spawn(world, V(3, 0, 4), BODY);
    const ThrongVec3 viewers[] = {{-500, 0, 0}, {0, 0, 0}};
    ThrongAgentLod lod;
    ThrongRankedAgent ranked[2];
    size_t count;
    OK(throng_set_viewers(world, viewers, 2, &error));
    run(world, 1);
    OK(throng_lod(world, distant, &lod, &error));
    REQUIRE(lod.tier == 2 && lod.viewer == 1 && lod.distance == 70 && !lod.pinned);
    OK(throng_nearest_agents(world, 1, ranked, 2, &count, &error));
    REQUIRE(count == 2 && ranked[0].agent.bits == close.bits && ranked[0].distance == 5 && ranked[1].distance == 70);

    OK(throng_set_path(world, close, &V(3, 0, 14), 1, &error));
    OK(throng_set_path(world, distant, &V(70, 0, 14), 1, &error));
    OK(throng_pin_tier(world, distant, 0, &error));
    run(world, 16);
    OK(throng_lod(world, distant, &lod, &error));
    REQUIRE(lod.tier == 0 && lod.pinned && count_over(world, 16, "movement.moves") == 32);
    OK(throng_pin_tier(world, distant, THRONG_NONE, &error));
    run(world, 16);
    REQUIRE(count_over(world, 16, "movement.moves") == 16 + 4);
    throng_world_destroy(world);
}

static void a_budget_limits_the_moves(void) {
    ThrongWorld* world = new_world(weightless(32));
    for (int i = 0; i < 32; ++i) OK(throng_set_path(world, spawn(world, V(0, 0, 3 * i), BODY), &V(50, 0, 3 * i), 1, &error));
    REQUIRE(count_over(world, 16, "movement.moves") == 16 * 32);
    OK(throng_set_move_budget(world, 8, &error));
    run(world, 16);
    REQUIRE(count_over(world, 16, "movement.moves") == 16 * 8);
    throng_world_destroy(world);
}

int main(void) {
    agents_are_listed_in_row_order();
    a_body_walks_at_its_speed_and_is_pushed();
    tiers_follow_viewers_and_pins();
    a_budget_limits_the_moves();
}
