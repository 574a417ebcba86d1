// DetourCrowd behind a C interface, on a navigation mesh that Recast bakes for throng's default body.

#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/Recast.h>

#include <algorithm>
#include <vector>

namespace {

constexpr float RADIUS = 0.3f;
constexpr float HEIGHT = 1.8f;
constexpr float STEP = 0.3f;
// The side and the height of a voxel, in metres.
constexpr float CELL = 0.15f;
constexpr float LAYER = 0.05f;

bool bake(const float* vertices, int vertex_count, const int* triangles, int triangle_count, const float* min,
          const float* max, dtNavMesh& mesh) {
    const int height = int(HEIGHT / LAYER + 0.5f);
    const int climb = int(STEP / LAYER + 0.5f) + 1;
    rcContext context(false);
    int columns = 0;
    int rows = 0;
    rcCalcGridSize(min, max, CELL, &columns, &rows);
    std::vector<unsigned char> areas(triangle_count);
    rcMarkWalkableTriangles(&context, 45.1f, vertices, vertex_count, triangles, triangle_count, areas.data());
    rcHeightfield solid;
    if (!rcCreateHeightfield(&context, solid, columns, rows, min, max, CELL, LAYER) ||
        !rcRasterizeTriangles(&context, vertices, vertex_count, triangles, areas.data(), triangle_count, solid,
                              climb)) {
        return false;
    }
    rcFilterLowHangingWalkableObstacles(&context, climb, solid);
    rcFilterWalkableLowHeightSpans(&context, height, solid);

    rcCompactHeightfield open;
    rcContourSet contours;
    rcPolyMesh polygons;
    rcPolyMeshDetail* detail = rcAllocPolyMeshDetail();
    bool baked = rcBuildCompactHeightfield(&context, height, climb, solid, open) &&
                 rcErodeWalkableArea(&context, int(RADIUS / CELL + 0.5f), open) &&
                 rcBuildDistanceField(&context, open) && rcBuildRegions(&context, open, 0, 64, 400) &&
                 rcBuildContours(&context, open, 1.3f, 80, contours) &&
                 rcBuildPolyMesh(&context, contours, DT_VERTS_PER_POLYGON, polygons) &&
                 rcBuildPolyMeshDetail(&context, polygons, open, 6 * CELL, 4 * LAYER, *detail);
    if (baked) {
        std::fill_n(polygons.flags, polygons.npolys, 1);
        dtNavMeshCreateParams params = {};
        params.verts = polygons.verts;
        params.vertCount = polygons.nverts;
        params.polys = polygons.polys;
        params.polyAreas = polygons.areas;
        params.polyFlags = polygons.flags;
        params.polyCount = polygons.npolys;
        params.nvp = polygons.nvp;
        params.detailMeshes = detail->meshes;
        params.detailVerts = detail->verts;
        params.detailVertsCount = detail->nverts;
        params.detailTris = detail->tris;
        params.detailTriCount = detail->ntris;
        params.walkableHeight = HEIGHT;
        params.walkableRadius = RADIUS;
        params.walkableClimb = STEP;
        rcVcopy(params.bmin, polygons.bmin);
        rcVcopy(params.bmax, polygons.bmax);
        params.cs = CELL;
        params.ch = LAYER;
        params.buildBvTree = true;
        unsigned char* data = nullptr;
        int size = 0;
        baked = dtCreateNavMeshData(&params, &data, &size) && dtStatusSucceed(mesh.init(data, size, DT_TILE_FREE_DATA));
    }
    rcFreePolyMeshDetail(detail);
    return baked;
}

}  // namespace

struct Peer {
    dtNavMesh mesh;
    dtCrowd crowd;
};

extern "C" {

// Null if the level cannot be baked.
Peer* peer_new(const float* vertices, int vertex_count, const int* triangles, int triangle_count, const float* min,
               const float* max, int agents) {
    Peer* peer = new Peer;
    if (bake(vertices, vertex_count, triangles, triangle_count, min, max, peer->mesh) &&
        peer->crowd.init(agents, RADIUS, &peer->mesh)) {
        return peer;
    }
    delete peer;
    return nullptr;
}

void peer_free(Peer* peer) { delete peer; }

// Agents are numbered from 0, in the order in which they are added.
void peer_add(Peer* peer, const float* feet, float speed) {
    dtCrowdAgentParams params = {};
    params.radius = RADIUS;
    params.height = HEIGHT;
    params.maxAcceleration = 8;
    params.maxSpeed = speed;
    params.collisionQueryRange = 12 * RADIUS;
    params.pathOptimizationRange = 30 * RADIUS;
    params.updateFlags =
        DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
    peer->crowd.addAgent(feet, &params);
}

// A null target stops the agent.
void peer_aim(Peer* peer, int agent, const float* target) {
    dtCrowd& crowd = peer->crowd;
    if (!target) {
        crowd.resetMoveTarget(agent);
        return;
    }
    dtPolyRef polygon = 0;
    float nearest[3] = {};
    crowd.getNavMeshQuery()->findNearestPoly(target, crowd.getQueryExtents(), crowd.getFilter(0), &polygon, nearest);
    crowd.requestMoveTarget(agent, polygon, nearest);
}

void peer_step(Peer* peer, float dt) { peer->crowd.update(dt, nullptr); }

void peer_feet(Peer* peer, int agent, float* feet) { rcVcopy(feet, peer->crowd.getAgent(agent)->npos); }
}
