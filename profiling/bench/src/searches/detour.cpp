// Detour's queries behind a C interface, on given polygons.

#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>

#include <algorithm>
#include <vector>

struct Searcher {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    std::vector<dtPolyRef> corridor;
};

extern "C" {

// `polygons` is as in rcPolyMesh. Null if Detour refuses them.
Searcher* searcher_new(const float* vertices, int vertex_count, const unsigned short* polygons, int polygon_count) {
    dtNavMeshCreateParams params = {};
    dtVcopy(params.bmin, vertices);
    dtVcopy(params.bmax, vertices);
    for (int i = 0; i < vertex_count; i++) {
        dtVmin(params.bmin, vertices + 3 * i);
        dtVmax(params.bmax, vertices + 3 * i);
    }
    params.cs = params.ch = dtVdist(params.bmin, params.bmax) / 60000;
    std::vector<unsigned short> steps(3 * vertex_count);
    for (int i = 0; i < 3 * vertex_count; i++) {
        steps[i] = (unsigned short)((vertices[i] - params.bmin[i % 3]) / params.cs + 0.5f);
    }
    const std::vector<unsigned short> flags(polygon_count, 1);
    const std::vector<unsigned char> areas(polygon_count);
    params.verts = steps.data();
    params.vertCount = vertex_count;
    params.polys = polygons;
    params.polyFlags = flags.data();
    params.polyAreas = areas.data();
    params.polyCount = polygon_count;
    params.nvp = DT_VERTS_PER_POLYGON;
    params.walkableHeight = 1.8f;
    params.walkableRadius = 0.3f;
    params.walkableClimb = 0.3f;
    params.buildBvTree = true;

    // A node for every polygon, and a hash table with short chains. More would only take longer to clear.
    const int nodes = std::min(4 * polygon_count, 65535);
    Searcher* searcher = new Searcher;
    unsigned char* data = nullptr;
    int size = 0;
    if (!dtCreateNavMeshData(&params, &data, &size) ||
        dtStatusFailed(searcher->mesh.init(data, size, DT_TILE_FREE_DATA)) ||
        dtStatusFailed(searcher->query.init(&searcher->mesh, nodes))) {
        delete searcher;
        return nullptr;
    }
    // The builder takes only whole steps, but the tile holds floats.
    std::copy_n(vertices, 3 * vertex_count, searcher->mesh.getTileAt(0, 0, 0)->verts);
    searcher->corridor.resize(polygon_count);
    return searcher;
}

void searcher_free(Searcher* searcher) { delete searcher; }

// The number of waypoints, or 0 if there is no whole route.
int searcher_find(Searcher* searcher, const float* from, const float* to, const float* reach, float* waypoints,
                  int room) {
    const dtNavMeshQuery& query = searcher->query;
    dtPolyRef* corridor = searcher->corridor.data();
    dtPolyRef first = 0;
    dtPolyRef last = 0;
    float start[3];
    float end[3];
    query.findNearestPoly(from, reach, &searcher->filter, &first, start);
    query.findNearestPoly(to, reach, &searcher->filter, &last, end);
    int length = 0;
    int count = 0;
    if (query.findPath(first, last, start, end, &searcher->filter, corridor, &length,
                       int(searcher->corridor.size())) == DT_SUCCESS) {
        query.findStraightPath(start, end, corridor, length, waypoints, nullptr, nullptr, &count, room);
    }
    return count;
}
}
