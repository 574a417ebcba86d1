// Rays against the level and obstacles, and pieces that are streamed out.
#include "check.h"

static ThrongHit hit_along_x(const ThrongWorld* world) {
    ThrongHit hit;
    OK(throng_first_hit(world, throng_ray(V(0, 1, 0), V(20, 1, 0)), &hit, &error));
    return hit;
}

static void a_ray_names_the_triangle(void) {
    ThrongWorld* world = new_world(weightless(8));
    const ThrongPieceId wall = add_box(world, V(5, 0, -4), V(6, 4, 4));
    const ThrongRay through = throng_ray(V(0, 1, 0), V(20, 1, 0)), over = throng_ray(V(0, 5, 0), V(20, 5, 0));
    bool clear;
    REQUIRE(throng_line_of_sight(world, through, &clear, &error) == THRONG_STATUS_OK && !clear);
    REQUIRE(throng_line_of_sight(world, over, &clear, &error) == THRONG_STATUS_OK && clear);
    ThrongRayHit cast;
    OK(throng_cast_ray(world, through, &cast, &error));
    REQUIRE(cast.fraction == 0.25f && cast.surface == wall.bits && is_near(cast.normal, V(-1, 0, 0), 0));

    const ThrongHit hit = hit_along_x(world);
    ThrongTriangle triangle;
    REQUIRE(hit.kind == THRONG_HIT_KIND_LEVEL && hit.piece == wall.bits && hit.triangle == 0 && hit.distance == 5);
    OK(throng_level_triangle(world, hit.piece, hit.triangle, &triangle, &error));
    REQUIRE(is_near(triangle.corners[0], V(5, 0, -4), 0) && is_near(triangle.corners[2], V(5, 4, 4), 0));
    REFUSED(throng_level_triangle(world, hit.piece, 12, &triangle, &error), INVALID_ARGUMENT, "does not exist");
    throng_world_destroy(world);
}

static void obstacles_move_and_go(void) {
    ThrongWorld* world = new_world(weightless(8));
    ThrongVec3 corners[8];
    const ThrongMesh mesh = box(V(-1, -2, -3), V(1, 2, 3), corners);
    ThrongShape capsule, crate;
    ThrongObstacle front, back;
    OK(throng_add_capsule(world, 2, 0.5f, &capsule, &error));
    OK(throng_add_mesh_shape(world, &mesh, &crate, &error));
    const ThrongObstacleDef defs[] = {throng_obstacle_def(capsule, V(4, 0, 0)), throng_obstacle_def(crate, V(10, 0, 0))};
    OK(throng_add_obstacle(world, &defs[0], &front, &error));
    OK(throng_add_obstacle(world, &defs[1], &back, &error));
    REQUIRE(hit_along_x(world).obstacle == front.bits && fabsf(hit_along_x(world).distance - 3.5f) < 0.001f);

    REQUIRE(throng_remove_shape(world, capsule.index, &error) == THRONG_STATUS_INVALID_ARGUMENT);
    OK(throng_remove_obstacle(world, front, &error));
    OK(throng_remove_shape(world, capsule.index, &error));
    REFUSED(throng_add_obstacle(world, &defs[0], &front, &error), INVALID_ARGUMENT, "shape");
    REQUIRE(hit_along_x(world).obstacle == back.bits && fabsf(hit_along_x(world).distance - 9) < 0.001f);

    // A quarter turn points its long side at the ray.
    OK(throng_set_obstacle_pose(world, back, V(15, 0, 0), (ThrongQuat){0, sqrtf(0.5f), 0, sqrtf(0.5f)}, &error));
    REQUIRE(fabsf(hit_along_x(world).distance - 12) < 0.001f);
    throng_world_destroy(world);
}

static void a_body_waits_on_an_unloaded_piece_until_it_is_forgotten(void) {
    ThrongWorld* world = new_world(throng_world_def(8));
    const ThrongPieceId ground = add_box(world, V(-5, -1, -5), V(5, 0, 5));
    add_box(world, V(-5, -4, -5), V(5, -3, 5));
    const ThrongAgent agent = spawn(world, V(0, 0, 0), BODY);
    run(world, 5);
    OK(throng_remove_piece(world, ground, &error));
    run(world, 30);
    REQUIRE(is_near(state_of(world, agent).position, V(0, 0, 0), 0.05f));
    OK(throng_forget_unloaded_pieces(world, &error));
    run(world, 90);
    REQUIRE(is_near(state_of(world, agent).position, V(0, -3, 0), 0.05f));
    throng_world_destroy(world);
}

int main(void) {
    a_ray_names_the_triangle();
    obstacles_move_and_go();
    a_body_waits_on_an_unloaded_piece_until_it_is_forgotten();
}
