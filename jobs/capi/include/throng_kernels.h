// The arguments of throng's kernels. Generated from kernels/src: do not edit. The manual is docs/c-api.md.
//
// In a function given to `throng_kernels_replace`, `throng_NAME_args(call)` has the arguments by name, and each array's
// count of elements. The arithmetic, with its order, is that of the kernel's scalar reference, in the folder named.
// Compile with no fused multiply-add and no fast maths: -ffp-contract=off, or /fp:precise.

#ifndef THRONG_KERNELS_H
#define THRONG_KERNELS_H

#include <throng.h>

#ifdef __cplusplus
#define THRONG_ALIGNAS alignas
#define THRONG_LAYOUT(T, size, alignment) static_assert(sizeof(T) == size && alignof(T) == alignment, #T)
#else
#define THRONG_ALIGNAS _Alignas
#define THRONG_LAYOUT(T, size, alignment) _Static_assert(sizeof(T) == size && _Alignof(T) == alignment, #T)
#endif

// The most pieces in an arena.
#define THRONG_BVH_MAX_PIECES 65536u

// No path from a root to a leaf passes more nodes than this, both levels together.
#define THRONG_BVH_MAX_DEPTH 64u

// Entries that a depth-first walk can need, with room to store eight children at once.
#define THRONG_BVH_STACK_LEN 512u

// The most triangles in one piece: a leaf has 24 bits for a triangle's index.
#define THRONG_BVH_MAX_PIECE_TRIANGLES 16777216u

// The bit that marks a leaf.
#define THRONG_BVH_CHILD_LEAF 2147483648u

// Keeps `inverse` finite, so that no NaN arises.
#define THRONG_BVH_SEGMENT_PROBE_LEAST_STEP 1e-30f

// The most neighbours that one body steers by.
#define THRONG_CROWD_NEIGHBOURS 12u

// Metres added to the room that a body of no firmness gives to one that comes straight at it.
#define THRONG_CROWD_NOTICE 0.3f

// It has a new facing.
#define THRONG_CROWD_COMMITTED_TURNED 1u

// See `CommitParams::slowed`.
#define THRONG_CROWD_COMMITTED_EVENTFUL 2u

// They collide if both move.
#define THRONG_CROWD_HIT_BOTH 1u

// They collide if the first moves and the second stays.
#define THRONG_CROWD_HIT_FIRST_ALONE 2u

// They collide if the second moves and the first stays.
#define THRONG_CROWD_HIT_SECOND_ALONE 4u

// At the start, one is wholly above the other.
#define THRONG_CROWD_HIT_STACKED 8u

// The bodies or pairs in one block, whatever the width of the lanes.
#define THRONG_CROWD_BLOCK 16u

// Metres above a body's head within which one that rests on others presses on it.
#define THRONG_CROWD_HEADROOM 0.5f

// Features in a node: one byte each, so that one gather fetches them all.
#define THRONG_FIELDS_COMPACT_FEATURES 4u

// The largest weight or input, once rounded. 128 products of two fit an `i32`.
#define THRONG_FIELDS_LAYER_STEPS 4095.0f

// Queries in a tile, which share each load of weights.
#define THRONG_FIELDS_TILE_QUERIES 4u

// The level of every distance from the range on.
#define THRONG_FIELDS_BEYOND_RANGE 255u

// Every batch is padded to a multiple of this many items.
#define THRONG_FIELDS_BATCH_STEP 16u

// Levels in a grid.
#define THRONG_FIELDS_LEVELS 16u

// Inputs that the grid gives the network.
#define THRONG_FIELDS_FEATURES 32u

// Moves in a `GroundMoves`.
#define THRONG_GROUND_BLOCK 16u

// A cell's clearance is sampled this many times along each side.
#define THRONG_GROUND_SAMPLES 8u

// A stored clearance `n` above 0 means `n + CLEARANCE_BIAS` units; 0 means none.
#define THRONG_GROUND_CLEARANCE_BIAS 2u

// The diagonal joins (1, 0) and (0, 1), rather than (0, 0) and (1, 1).
#define THRONG_GROUND_GROUND_PATCH_FLIPPED 1u

// The next patch is a higher floor of the same cell.
#define THRONG_GROUND_GROUND_PATCH_MORE 2u

// No coordinate of a segment or a triangle may be further from zero than this, in metres.
#define THRONG_RAYS_MAX_COORDINATE 1e7f

// The most targets in a `Shortlist`.
#define THRONG_SIGHT_MAX_CHOSEN 64u

// The places that one element of `factions` sums up.
#define THRONG_SIGHT_SUMMED_PLACES 64u

// The triangles that a perceiver keeps.
#define THRONG_SIGHT_OCCLUDERS 8u

// Says that its visibility is 1 and its only point is `aim`, so the other quads need not be read.
#define THRONG_SIGHT_TARGET_PLAIN 2147483648u

// A gap of at most this many metres is a contact.
#define THRONG_SWEEP_TOUCHING 1e-4f

// The most triangles in a `TriangleSet`.
#define THRONG_SWEEP_SET_CAPACITY 112u

// The most indices in an `IndexList`.
#define THRONG_SWEEP_LIST_CAPACITY 39u

// The most areas in one call of `find_leaves`.
#define THRONG_SWEEP_MAX_AREAS 16u

// Stands for the number of leaves or triangles when they do not fit.
#define THRONG_SWEEP_TOO_MANY 4294967295u

// What the probes take besides their operands.
typedef struct ThrongKernelProbeParams {
  // The distance of every shift, below 32.
  uint32_t shift;
} ThrongKernelProbeParams;

// The kernel "probe_floats", of kernels/src/probes.
//
// Each output is the float operation of that name on `a[i]` and `b[i]`, with 7 in place of a NaN.
// `compare` has `<`, `<=` and `==` in bits 0 to 2. All slices have one length, without padding.
typedef struct ThrongProbeFloatsArgs {
  const ThrongKernelProbeParams *params;
  const float *a;
  size_t a_count;
  const float *b;
  size_t b_count;
  float *add;
  size_t add_count;
  float *sub;
  size_t sub_count;
  float *mul;
  size_t mul_count;
  float *div;
  size_t div_count;
  float *sqrt;
  size_t sqrt_count;
  float *floor;
  size_t floor_count;
  float *min;
  size_t min_count;
  float *max;
  size_t max_count;
  int32_t *compare;
  size_t compare_count;
  int32_t *to_i32;
  size_t to_i32_count;
} ThrongProbeFloatsArgs;

static inline ThrongProbeFloatsArgs throng_probe_floats_args(const ThrongKernelCall *call) {
  const ThrongProbeFloatsArgs args = {
    (const ThrongKernelProbeParams *)call->params,
    (const float *)call->inputs[0].data, call->inputs[0].size / 4,
    (const float *)call->inputs[1].data, call->inputs[1].size / 4,
    (float *)call->outputs[0].data, call->outputs[0].size / 4,
    (float *)call->outputs[1].data, call->outputs[1].size / 4,
    (float *)call->outputs[2].data, call->outputs[2].size / 4,
    (float *)call->outputs[3].data, call->outputs[3].size / 4,
    (float *)call->outputs[4].data, call->outputs[4].size / 4,
    (float *)call->outputs[5].data, call->outputs[5].size / 4,
    (float *)call->outputs[6].data, call->outputs[6].size / 4,
    (float *)call->outputs[7].data, call->outputs[7].size / 4,
    (int32_t *)call->outputs[8].data, call->outputs[8].size / 4,
    (int32_t *)call->outputs[9].data, call->outputs[9].size / 4,
  };
  return args;
}

// The kernel "probe_integers", of kernels/src/probes.
//
// Each output is the integer operation of that name on `a[i]` and `b[i]`. `logic` is `(a & b) ^ (a | 85)`,
// `compare` has `<` and `==` in bits 0 and 1, and `dot_i8` adds to `b` with the top bit of each byte of `a`
// cleared. All slices have one length, without padding.
typedef struct ThrongProbeIntegersArgs {
  const ThrongKernelProbeParams *params;
  const int32_t *a;
  size_t a_count;
  const int32_t *b;
  size_t b_count;
  int32_t *add;
  size_t add_count;
  int32_t *sub;
  size_t sub_count;
  int32_t *mul;
  size_t mul_count;
  int32_t *logic;
  size_t logic_count;
  int32_t *shl;
  size_t shl_count;
  int32_t *shr;
  size_t shr_count;
  int32_t *shr_unsigned;
  size_t shr_unsigned_count;
  int32_t *min;
  size_t min_count;
  int32_t *max;
  size_t max_count;
  int32_t *compare;
  size_t compare_count;
  int32_t *dot_i16;
  size_t dot_i16_count;
  int32_t *dot_i8;
  size_t dot_i8_count;
  float *to_f32;
  size_t to_f32_count;
} ThrongProbeIntegersArgs;

static inline ThrongProbeIntegersArgs throng_probe_integers_args(const ThrongKernelCall *call) {
  const ThrongProbeIntegersArgs args = {
    (const ThrongKernelProbeParams *)call->params,
    (const int32_t *)call->inputs[0].data, call->inputs[0].size / 4,
    (const int32_t *)call->inputs[1].data, call->inputs[1].size / 4,
    (int32_t *)call->outputs[0].data, call->outputs[0].size / 4,
    (int32_t *)call->outputs[1].data, call->outputs[1].size / 4,
    (int32_t *)call->outputs[2].data, call->outputs[2].size / 4,
    (int32_t *)call->outputs[3].data, call->outputs[3].size / 4,
    (int32_t *)call->outputs[4].data, call->outputs[4].size / 4,
    (int32_t *)call->outputs[5].data, call->outputs[5].size / 4,
    (int32_t *)call->outputs[6].data, call->outputs[6].size / 4,
    (int32_t *)call->outputs[7].data, call->outputs[7].size / 4,
    (int32_t *)call->outputs[8].data, call->outputs[8].size / 4,
    (int32_t *)call->outputs[9].data, call->outputs[9].size / 4,
    (int32_t *)call->outputs[10].data, call->outputs[10].size / 4,
    (int32_t *)call->outputs[11].data, call->outputs[11].size / 4,
    (float *)call->outputs[12].data, call->outputs[12].size / 4,
  };
  return args;
}

// The kernel "probe_moves", of kernels/src/probes.
//
// `gather` is `a[b[i]]`, clamped; `quads` is `a[b[i] + (a[i] & 3)]`, with `b[i]` clamped; `permute` is
// `a[i ^ (b[i] & 3)]`; `load_i8` is `bytes[i]`; `compress` lists the `a[i]` whose `b[i]` is odd, and their number
// is returned. All slices have one length, a multiple of 16.
typedef struct ThrongProbeMovesArgs {
  const ThrongKernelProbeParams *params;
  const int32_t *a;
  size_t a_count;
  const int32_t *b;
  size_t b_count;
  const int8_t *bytes;
  size_t bytes_count;
  int32_t *gather;
  size_t gather_count;
  int32_t *quads;
  size_t quads_count;
  int32_t *permute;
  size_t permute_count;
  int32_t *load_i8;
  size_t load_i8_count;
  int32_t *compress;
  size_t compress_count;
} ThrongProbeMovesArgs;

static inline ThrongProbeMovesArgs throng_probe_moves_args(const ThrongKernelCall *call) {
  const ThrongProbeMovesArgs args = {
    (const ThrongKernelProbeParams *)call->params,
    (const int32_t *)call->inputs[0].data, call->inputs[0].size / 4,
    (const int32_t *)call->inputs[1].data, call->inputs[1].size / 4,
    (const int8_t *)call->inputs[2].data, call->inputs[2].size / 1,
    (int32_t *)call->outputs[0].data, call->outputs[0].size / 4,
    (int32_t *)call->outputs[1].data, call->outputs[1].size / 4,
    (int32_t *)call->outputs[2].data, call->outputs[2].size / 4,
    (int32_t *)call->outputs[3].data, call->outputs[3].size / 4,
    (int32_t *)call->outputs[4].data, call->outputs[4].size / 4,
  };
  return args;
}

// What all segments of a call share.
typedef struct ThrongKernelRayParams {
  // Where the BVH's origin lies in the segments' space. It is subtracted from both ends first.
  float offset[3];
} ThrongKernelRayParams;

// Up to eight children, one a lane: 256 bytes. Walks visit the highest slot first.
//
// An unused slot has no layers and `Bounds::EMPTY`.
typedef struct ThrongKernelNode {
  // `[axis][0]` holds the children's lower bounds and `[axis][1]` the upper, padded.
  THRONG_ALIGNAS(64) float bounds[3][2][8];
  // Each a `Child`.
  uint32_t children[8];
  // The union of the layers below each child.
  uint32_t layers[8];
} ThrongKernelNode;

// Up to eight triangles of one piece, one a lane: 320 bytes.
//
// The lanes from `len` up hold triangles shrunk to the first corner of lane 0. A freed leaf has no layers.
typedef struct ThrongKernelLeaf {
  // `[corner][axis][lane]`, exactly as the mesh gave them.
  THRONG_ALIGNAS(64) float corners[3][3][8];
  // The piece's layers.
  uint32_t layers;
  // The piece's slot in the arena.
  uint16_t piece;
  // Lanes in use.
  uint16_t len;
  // Each lane's index in the piece's mesh, little-endian.
  uint8_t indices[8][3];
} ThrongKernelLeaf;

// A segment to trace: 48 bytes.
typedef struct ThrongKernelSegment {
  // The start.
  float from[3];
  // It meets only triangles that share one of these layers.
  uint32_t layers;
  // The end.
  float to[3];
  // The caller's own; kernels do not read it.
  uint32_t spare[5];
} ThrongKernelSegment;

// The kernel "any_hit", of kernels/src/rays.
//
// Finds a triangle that blocks each segment.
//
// - Layout. `nodes` and `leaves` are a `Bvh`, aligned to 64 bytes. `blockers` is as long
//   as `segments`. There is no padding.
// - Result. `blockers[i]` becomes 0 if the segment is clear, or one more than the index of a leaf that
//   blocks it. Its old value is a hint, and may be anything: if it names a leaf, that leaf is tried first.
// - Hits. Both sides of a triangle block, edges and corners included, strictly between the segment's ends.
//   A segment in a triangle's plane passes. One with a coordinate that is NaN or beyond `MAX_COORDINATE` is
//   clear.
// - Rounding. As the reference orders its operations, with nothing fused.
// - Ties. The hint, then the first blocking leaf of a depth-first walk that takes the highest slot first.
typedef struct ThrongAnyHitArgs {
  const ThrongKernelRayParams *params;
  const ThrongKernelNode *nodes;
  size_t nodes_count;
  const ThrongKernelLeaf *leaves;
  size_t leaves_count;
  const ThrongKernelSegment *segments;
  size_t segments_count;
  uint32_t *blockers;
  size_t blockers_count;
} ThrongAnyHitArgs;

static inline ThrongAnyHitArgs throng_any_hit_args(const ThrongKernelCall *call) {
  const ThrongAnyHitArgs args = {
    (const ThrongKernelRayParams *)call->params,
    (const ThrongKernelNode *)call->inputs[0].data, call->inputs[0].size / 256,
    (const ThrongKernelLeaf *)call->inputs[1].data, call->inputs[1].size / 320,
    (const ThrongKernelSegment *)call->inputs[2].data, call->inputs[2].size / 48,
    (uint32_t *)call->outputs[0].data, call->outputs[0].size / 4,
  };
  return args;
}

// The first triangle along a segment.
typedef struct ThrongKernelNearest {
  // How far along the segment it lies, from 0 to 1.
  float fraction;
  // One more than the index of its leaf, or 0 for none.
  uint32_t leaf;
  // Its lane in that leaf.
  uint32_t lane;
} ThrongKernelNearest;

// The kernel "closest_hit", of kernels/src/rays.
//
// Finds the first triangle along each segment.
//
// Layout, hits and rounding are those of `any_hit`. `nearest` is as long as `segments`, and
// is only written. Of equally near triangles, the first leaf of the walk wins, and then the lowest lane.
typedef struct ThrongClosestHitArgs {
  const ThrongKernelRayParams *params;
  const ThrongKernelNode *nodes;
  size_t nodes_count;
  const ThrongKernelLeaf *leaves;
  size_t leaves_count;
  const ThrongKernelSegment *segments;
  size_t segments_count;
  ThrongKernelNearest *nearest;
  size_t nearest_count;
} ThrongClosestHitArgs;

static inline ThrongClosestHitArgs throng_closest_hit_args(const ThrongKernelCall *call) {
  const ThrongClosestHitArgs args = {
    (const ThrongKernelRayParams *)call->params,
    (const ThrongKernelNode *)call->inputs[0].data, call->inputs[0].size / 256,
    (const ThrongKernelLeaf *)call->inputs[1].data, call->inputs[1].size / 320,
    (const ThrongKernelSegment *)call->inputs[2].data, call->inputs[2].size / 48,
    (ThrongKernelNearest *)call->outputs[0].data, call->outputs[0].size / 12,
  };
  return args;
}

// What all sweeps of a call share.
typedef struct ThrongKernelSweepParams {
  // Where the BVH's origin lies in the sweeps' space. It is added to each corner first.
  float offset[3];
} ThrongKernelSweepParams;

// An upright capsule and its straight move: 36 bytes. Every number must be finite.
typedef struct ThrongKernelSweep {
  // The capsule's lowest point at the start.
  float feet[3];
  // Above zero.
  float radius;
  // The whole move. Zero makes an overlap test.
  float motion[3];
  // From the feet to the top. Less than twice the radius makes a ball.
  float height;
  // It meets only triangles that share one of these layers.
  uint32_t layers;
} ThrongKernelSweep;

// The deepest overlap at the start of a sweep, or else its first contact: 32 bytes.
typedef struct ThrongKernelImpact {
  // Of unit length, from the triangle towards the capsule's axis.
  float normal[3];
  // The share of the motion before the contact: 0 to 1, and 0 for an overlap.
  float fraction;
  // On the triangle.
  float point[3];
  // How far along `normal` ends the overlap; 0 for a contact.
  float depth;
} ThrongKernelImpact;

// The kernel "sweep_capsules", of kernels/src/sweep.
//
// Sweeps each capsule through a BVH.
//
// - Layout. `nodes` and `leaves` are a `Bvh`, aligned to 64 bytes. `impacts` is as long
//   as `sweeps`, and is only written. There is no padding.
// - Hits. Both sides of a triangle count; one without area counts as its edges. A capsule that starts
//   overlapping reports the deepest overlap, whichever way it moves. A contact is never late, and is early by at
//   most `TOUCHING`, unless 16 steps towards it were not enough. On an edge, its normal and point are
//   those found before the last step.
// - Rounding. As the reference orders its operations, with nothing fused.
// - Ties. The first triangle of a depth-first walk that takes the highest slot first, then the lowest lane.
//   The walk shortens its reach only after a leaf has brought the untested triangles to 16 or more.
typedef struct ThrongSweepCapsulesArgs {
  const ThrongKernelSweepParams *params;
  const ThrongKernelNode *nodes;
  size_t nodes_count;
  const ThrongKernelLeaf *leaves;
  size_t leaves_count;
  const ThrongKernelSweep *sweeps;
  size_t sweeps_count;
  ThrongKernelImpact *impacts;
  size_t impacts_count;
} ThrongSweepCapsulesArgs;

static inline ThrongSweepCapsulesArgs throng_sweep_capsules_args(const ThrongKernelCall *call) {
  const ThrongSweepCapsulesArgs args = {
    (const ThrongKernelSweepParams *)call->params,
    (const ThrongKernelNode *)call->inputs[0].data, call->inputs[0].size / 256,
    (const ThrongKernelLeaf *)call->inputs[1].data, call->inputs[1].size / 320,
    (const ThrongKernelSweep *)call->inputs[2].data, call->inputs[2].size / 36,
    (ThrongKernelImpact *)call->outputs[0].data, call->outputs[0].size / 32,
  };
  return args;
}

// A box to gather triangles from.
typedef struct ThrongKernelArea {
  // The least corner.
  float min[3];
  // The greatest corner.
  float max[3];
  // Only triangles that share one of these layers are gathered.
  uint32_t layers;
} ThrongKernelArea;

// Indices of leaves or of nodes.
typedef struct ThrongKernelIndexList {
  // How many there are, or `TOO_MANY`.
  uint32_t len;
  // With room to store eight at once.
  uint32_t indices[47];
} ThrongKernelIndexList;

// The kernel "find_leaves", of kernels/src/sweep.
//
// Lists the leaves whose boxes touch each of up to `MAX_AREAS` areas, and starts loading them.
//
// - Layout. `found` and `queues` are as long as `areas`; `queues` is working memory. `leaves` is only
//   prefetched, and is empty when `nodes` is the tree of obstacles.
// - Result. Leaves come in the order of a breadth-first walk that takes the lowest slot first. The walk gives
//   up with `TOO_MANY` once it has met more than `LIST_CAPACITY` leaves or nodes. The places after the last
//   leaf are zero.
typedef struct ThrongFindLeavesArgs {
  const ThrongKernelSweepParams *params;
  const ThrongKernelNode *nodes;
  size_t nodes_count;
  const ThrongKernelLeaf *leaves;
  size_t leaves_count;
  const ThrongKernelArea *areas;
  size_t areas_count;
  ThrongKernelIndexList *found;
  size_t found_count;
  ThrongKernelIndexList *queues;
  size_t queues_count;
} ThrongFindLeavesArgs;

static inline ThrongFindLeavesArgs throng_find_leaves_args(const ThrongKernelCall *call) {
  const ThrongFindLeavesArgs args = {
    (const ThrongKernelSweepParams *)call->params,
    (const ThrongKernelNode *)call->inputs[0].data, call->inputs[0].size / 256,
    (const ThrongKernelLeaf *)call->inputs[1].data, call->inputs[1].size / 320,
    (const ThrongKernelArea *)call->inputs[2].data, call->inputs[2].size / 28,
    (ThrongKernelIndexList *)call->outputs[0].data, call->outputs[0].size / 192,
    (ThrongKernelIndexList *)call->outputs[1].data, call->outputs[1].size / 192,
  };
  return args;
}

// An area, and where the BVH lies.
typedef struct ThrongKernelGatherParams {
  // Its layers are not read.
  ThrongKernelArea area;
  // As in `SweepParams`.
  float offset[3];
} ThrongKernelGatherParams;

// The triangles near one character, which all its sweeps then share.
typedef struct ThrongKernelTriangleSet {
  // `[corner][axis][triangle]`, with room to load a whole vector at the last triangle.
  THRONG_ALIGNAS(64) float corners[3][3][128];
} ThrongKernelTriangleSet;

// The kernel "gather_triangles", of kernels/src/sweep.
//
// Copies the triangles of the `listed` leaves whose bounds touch a box into `set[0]`, in order, with the offset
// added.
//
// Returns their number, or `TOO_MANY` on reaching a leaf with more than `SET_CAPACITY - 8` already copied.
// The eight places after the last triangle become zero, and those beyond stay as they were.
typedef struct ThrongGatherTrianglesArgs {
  const ThrongKernelGatherParams *params;
  const ThrongKernelLeaf *leaves;
  size_t leaves_count;
  const uint32_t *listed;
  size_t listed_count;
  ThrongKernelTriangleSet *set;
  size_t set_count;
} ThrongGatherTrianglesArgs;

static inline ThrongGatherTrianglesArgs throng_gather_triangles_args(const ThrongKernelCall *call) {
  const ThrongGatherTrianglesArgs args = {
    (const ThrongKernelGatherParams *)call->params,
    (const ThrongKernelLeaf *)call->inputs[0].data, call->inputs[0].size / 320,
    (const uint32_t *)call->inputs[1].data, call->inputs[1].size / 4,
    (ThrongKernelTriangleSet *)call->outputs[0].data, call->outputs[0].size / 4608,
  };
  return args;
}

// A sweep against the first `count` triangles of a set. Its layers are not read.
typedef struct ThrongKernelSetSweep {
  ThrongKernelSweep sweep;
  uint32_t count;
} ThrongKernelSetSweep;

// The kernel "sweep_set", of kernels/src/sweep.
//
// Sweeps one capsule against `set[0]`, and writes `impact[0]`.
//
// Hits and rounding are those of `sweep_capsules`. The lowest index wins a tie.
typedef struct ThrongSweepSetArgs {
  const ThrongKernelSetSweep *params;
  const ThrongKernelTriangleSet *set;
  size_t set_count;
  ThrongKernelImpact *impact;
  size_t impact_count;
} ThrongSweepSetArgs;

static inline ThrongSweepSetArgs throng_sweep_set_args(const ThrongKernelCall *call) {
  const ThrongSweepSetArgs args = {
    (const ThrongKernelSetSweep *)call->params,
    (const ThrongKernelTriangleSet *)call->inputs[0].data, call->inputs[0].size / 4608,
    (ThrongKernelImpact *)call->outputs[0].data, call->outputs[0].size / 32,
  };
  return args;
}

// What all glides of a call share.
typedef struct ThrongKernelGlideParams {
  // As in `SweepParams`.
  float offset[3];
  // The least `y` of a walkable unit normal. Above zero.
  float min_up;
} ThrongKernelGlideParams;

// An upright capsule, and its move along a plane: 40 bytes. Every number must be finite.
typedef struct ThrongKernelGlide {
  // The capsule's lowest point at the start.
  float feet[3];
  // Above zero.
  float radius;
  // From the feet to the top.
  float height;
  // In x and z.
  float motion[2];
  // The plane's rise per metre of x and of z.
  float slope[2];
  // Metres by which the capsule may sink into a triangle, or end above the one that holds it.
  float tolerance;
} ThrongKernelGlide;

// Where a glide ends: 20 bytes.
typedef struct ThrongKernelLanding {
  // The height of the feet.
  float feet_y;
  // The rise of the face under them, per metre of x and of z.
  float slope[2];
  // The height of the point of contact above the feet.
  float contact_height;
  // 1 if the move is clear.
  uint32_t found;
} ThrongKernelLanding;

// The kernel "glide_capsules", of kernels/src/sweep.
//
// Finds where capsules rest after a move along a plane, wherever that plainly touches nothing.
//
// - Layout. `lists` and `landings` are as long as `glides`. Each list holds the leaves around its move, as
//   `find_leaves` gives them. `landings` is only written.
// - Result. A move is found if a separating axis clears each listed triangle, and it ends on the face of a
//   walkable one. The axes are x, y, z, the plane's normal and the triangle's. A list of `TOO_MANY` finds nothing.
// - Rounding. As the reference orders its operations, with nothing fused.
// - Ties. It rests on the first such face in the list, and of a leaf on the lowest lane.
typedef struct ThrongGlideCapsulesArgs {
  const ThrongKernelGlideParams *params;
  const ThrongKernelLeaf *leaves;
  size_t leaves_count;
  const ThrongKernelGlide *glides;
  size_t glides_count;
  const ThrongKernelIndexList *lists;
  size_t lists_count;
  ThrongKernelLanding *landings;
  size_t landings_count;
} ThrongGlideCapsulesArgs;

static inline ThrongGlideCapsulesArgs throng_glide_capsules_args(const ThrongKernelCall *call) {
  const ThrongGlideCapsulesArgs args = {
    (const ThrongKernelGlideParams *)call->params,
    (const ThrongKernelLeaf *)call->inputs[0].data, call->inputs[0].size / 320,
    (const ThrongKernelGlide *)call->inputs[1].data, call->inputs[1].size / 40,
    (const ThrongKernelIndexList *)call->inputs[2].data, call->inputs[2].size / 192,
    (ThrongKernelLanding *)call->outputs[0].data, call->outputs[0].size / 20,
  };
  return args;
}

// The grid, and what all moves share.
typedef struct ThrongKernelGroundParams {
  // The corner of the first cell, and the zero of heights.
  float origin[3];
  // The side of a cell in metres.
  float cell_size;
  // Cells along x.
  uint32_t columns;
  // Cells along z.
  uint32_t rows;
  // Metres in a unit of clearance.
  float clearance_unit;
  // The steepest walkable rise per metre.
  float max_rise;
} ThrongKernelGroundParams;

// One floor within one cell: two planes that meet on a diagonal, and the room around them.
typedef struct ThrongKernelGroundPatch {
  // Above the map's origin, at the corners (0, 0), (1, 0), (0, 1) and (1, 1) in (x, z).
  THRONG_ALIGNAS(64) float heights[4];
  // Four bits for each sample, a word for each z and the lowest bits for the least x: the radius of a
  // disc around the sample that has only smooth floor under it and nothing below `headroom` over it.
  uint32_t clearance[8];
  // The free height over those discs.
  float headroom;
  // The greatest rise per metre within them.
  float steepest;
  // The layers that all of their floor is on.
  uint32_t layers;
  // `Self::FLIPPED` and `Self::MORE`.
  uint32_t flags;
} ThrongKernelGroundPatch;

// Sixteen capsules and their level moves. An unused place has no layers.
typedef struct ThrongKernelGroundMoves {
  float feet[3][16];
  float move_x[16];
  float move_z[16];
  float radius[16];
  float height[16];
  uint32_t layers[16];
} ThrongKernelGroundMoves;

// Where sixteen capsules come to rest. All is zero for a move that the map cannot vouch for.
typedef struct ThrongKernelGroundRests {
  // The height of the feet.
  float feet_y[16];
  // The ground's rise per metre of x.
  float slope_x[16];
  // The ground's rise per metre of z.
  float slope_z[16];
  // The height of the point of contact above the feet.
  float contact_height[16];
  // 1 if the move is clear.
  uint32_t found[16];
} ThrongKernelGroundRests;

// The kernel "walk_ground", of kernels/src/sweep.
//
// Finds where capsules rest after a level move, wherever a ground map shows that nothing is in the way.
//
// - Layout. `cells` has `columns * rows` indices into `patches`, x fastest: each cell's lowest floor.
//   `patches` is aligned to 64 bytes, has fewer than 2²⁷ entries, and its last has no
//   `MORE`. `rests` is as long as `moves`, and is only written.
// - Result. A move is found on a patch of the cell where it ends if the clear disc of the nearest sample
//   holds the capsule at both ends, the feet start at that floor's height, and its slope, headroom and layers
//   suit. The capsule then rests on the plane under its axis. A move with a NaN is not found.
// - Rounding. As the reference orders its operations, with nothing fused.
// - Ties. Only the lowest patch at the feet's height is tried. A point on a diagonal belongs to the half along the side z = 0.
typedef struct ThrongWalkGroundArgs {
  const ThrongKernelGroundParams *params;
  const uint32_t *cells;
  size_t cells_count;
  const ThrongKernelGroundPatch *patches;
  size_t patches_count;
  const ThrongKernelGroundMoves *moves;
  size_t moves_count;
  ThrongKernelGroundRests *rests;
  size_t rests_count;
} ThrongWalkGroundArgs;

static inline ThrongWalkGroundArgs throng_walk_ground_args(const ThrongKernelCall *call) {
  const ThrongWalkGroundArgs args = {
    (const ThrongKernelGroundParams *)call->params,
    (const uint32_t *)call->inputs[0].data, call->inputs[0].size / 4,
    (const ThrongKernelGroundPatch *)call->inputs[1].data, call->inputs[1].size / 64,
    (const ThrongKernelGroundMoves *)call->inputs[2].data, call->inputs[2].size / 512,
    (ThrongKernelGroundRests *)call->outputs[0].data, call->outputs[0].size / 320,
  };
  return args;
}

// How a grid is cut up.
//
// A point is in column `round(x * cells_per_metre - 0.5) & (columns - 1)`, with ties to even, likewise for its
// row and `z`, and in cell `row * columns + column`. Points and searches stay within 2^22 cells of the origin.
// Points are stored in cell order: cell `c` holds `cell_start[c]..cell_start[c + 1]`.
typedef struct ThrongKernelGridParams {
  // Above 0.
  float cells_per_metre;
  // A power of two.
  uint32_t columns;
  // A power of two.
  uint32_t rows;
} ThrongKernelGridParams;

// What all searches of a call share.
typedef struct ThrongKernelChooseParams {
  // The grid of targets.
  ThrongKernelGridParams grid;
  // 1 or 2. With 2, `cell_start` is that of a grid of the even factions, and then of one of the odd factions.
  uint32_t planes;
  // Only the first this many targets of a cell are considered, which bounds the work.
  uint32_t cell_limit;
  // Added to every `cell_start`.
  uint32_t first_place;
  // As in `RayParams`.
  float level_offset[3];
} ThrongKernelChooseParams;

// The shape of what a perceiver covers, in the form that the tests use.
typedef struct ThrongKernelCone {
  // Metres.
  float range;
  // Metres, at most `range`. Within it, no angle is tested.
  float near_radius;
  // Cosine of half the horizontal field of view. -2 for all round, so that rounding leaves no gap.
  float cosine;
  // Sine of half the horizontal field of view.
  float sine;
} ThrongKernelCone;

// One perceiver at one moment.
typedef struct ThrongKernelView {
  // Where it looks from.
  float eye[3];
  // The x and z of a horizontal unit vector.
  float facing[2];
  // What it covers.
  ThrongKernelCone cone;
  // The lowest and the highest angle above the horizon, each as its sine times the size of that sine.
  float elevations[2];
  // The key of the perceiver itself.
  uint32_t own_key;
  // A bit for each wanted faction: 0 to 31, then 32 to 63.
  uint32_t factions[2];
  // A bit for each wanted kind, from 0 to 15.
  uint32_t kinds;
} ThrongKernelView;

// A target's place in the order of nearness. The smaller key wins a tie.
typedef struct ThrongKernelRank {
  // The bits of the squared distance, which are ordered as it is.
  int32_t squared;
  // See `Target::key`.
  int32_t key;
} ThrongKernelRank;

// A triangle of the level that has blocked a perceiver: one more than its leaf, above its lane in three bits. 0 is
// none. Any value is valid, so the level may change under it.
typedef struct ThrongKernelOccluder {
  uint32_t bits;
} ThrongKernelOccluder;

// One perceiver's request for targets.
typedef struct ThrongKernelSearch {
  // Its range is that out to which a seen target is kept.
  ThrongKernelView view;
  // Metres within which other targets count. Below 0, none counts. A target's visibility multiplies both ranges.
  float open_range;
  // Only targets after this count.
  ThrongKernelRank after;
  // Metres: the first ring.
  float radius;
  // The search widens until it has this many.
  uint32_t wanted;
  // It lists no more than this many: from `wanted` to `MAX_CHOSEN`, and at least 1.
  uint32_t keep;
  // The layers of the level that block it.
  uint32_t layers;
  // Its watch list: the first block, and the length.
  uint32_t watched[2];
  // Tested before any ray is.
  ThrongKernelOccluder occluders[8];
} ThrongKernelSearch;

// A velocity in four bytes: three signed 9-bit parts from the bottom, and a shared power of two. Each part is
// within 0.4% of the largest one.
typedef struct ThrongKernelPackedVelocity {
  uint32_t bits;
} ThrongKernelPackedVelocity;

// One target in this frame: four quads, which are one cache line.
typedef struct ThrongKernelTarget {
  // Where range and angles are measured to.
  THRONG_ALIGNAS(64) float aim[3];
  // Its key, and perhaps `PLAIN`.
  uint32_t marked_key;
  // Where it stands.
  float feet[3];
  // From 0 to 1.
  float visibility;
  // What a watch list holds of it.
  uint32_t id[2];
  // Likewise.
  ThrongKernelPackedVelocity velocity;
  // The caller's own; kernels do not read it.
  uint32_t row;
  // The x and z of a horizontal unit vector.
  float heading[2];
  // Where its points start in `offsets`: three floats each, from the feet of a target that faces +X.
  uint32_t first_offset;
  // How many it has: from 1 to 7.
  uint32_t points;
} ThrongKernelTarget;

// What the last check of a target found.
typedef struct ThrongKernelWatchState {
  // In 65,535ths. 0 unless it is seen.
  THRONG_ALIGNAS(4) uint16_t awareness;
  // The points that were clear. It is seen if any was.
  uint8_t visible;
  // The points that were tried: none until its first check.
  uint8_t points;
} ThrongKernelWatchState;

// Eight entries of a watch list, one a lane. Lanes past the list's length are zeros.
typedef struct ThrongKernelWatchBlock {
  // Each word of `Target::id`.
  uint32_t id[2][8];
  // How it stands.
  ThrongKernelWatchState state[8];
  // While it is seen: each axis of its feet at the last check.
  float feet[3][8];
  // Likewise.
  ThrongKernelPackedVelocity velocity[8];
} ThrongKernelWatchBlock;

// What a search found.
typedef struct ThrongKernelShortlist {
  // How many `places` there are.
  uint32_t len;
  // 1 if no other candidate is left in the whole range, and otherwise 0.
  uint32_t complete;
  // The candidates in its rings that the occluders hid.
  uint32_t hidden;
  // A bit for each occluder that hid a point. A candidate's points are tested in order, until one is clear.
  uint32_t useful;
  // Nearest first.
  uint32_t places[64];
} ThrongKernelShortlist;

// The kernel "choose", of kernels/src/sight.
//
// For each search that `order` names, lists the nearest candidates that its occluders do not hide.
//
// A candidate is wanted, covered, not the view's own key, and ranks after
// `Search::after`. Beyond `Search::open_range` it must also be seen in the search's watch list.
//
// - Layout. `x`, `y`, `z`, `tags` and `targets` are indexed by *place*: the
//   grid's cell order, from `ChooseParams::first_place`. `lists[i]` belongs to
//   `searches[i]`. Lists that `order` does not name, and places past a list's length, are left alone.
// - Padding. The four columns hold each aim and `Tag`, and have 16 more elements than there are places, of any value. `offsets` goes on for
//   one element past every point.
// - Skipping. Element `i` of `factions` has at least the bit of each of the `SUMMED_PLACES`
//   places from `i * SUMMED_PLACES`, and one more element follows. It changes the time taken, never the result.
// - Rings. A search starts at `Search::radius`, and widens as the reference does until it has enough.
// - Occluders. One hides a point only by a margin, so that the ray kernels find that line blocked too.
// - Rounding. As the reference orders its operations, with nothing fused.
typedef struct ThrongChooseArgs {
  const ThrongKernelChooseParams *params;
  const ThrongKernelSearch *searches;
  size_t searches_count;
  const uint32_t *order;
  size_t order_count;
  const uint32_t *cell_start;
  size_t cell_start_count;
  const float *x;
  size_t x_count;
  const float *y;
  size_t y_count;
  const float *z;
  size_t z_count;
  const uint32_t *tags;
  size_t tags_count;
  const uint32_t *factions;
  size_t factions_count;
  const ThrongKernelTarget *targets;
  size_t targets_count;
  const float *offsets;
  size_t offsets_count;
  const ThrongKernelLeaf *leaves;
  size_t leaves_count;
  const ThrongKernelWatchBlock *watches;
  size_t watches_count;
  ThrongKernelShortlist *lists;
  size_t lists_count;
} ThrongChooseArgs;

static inline ThrongChooseArgs throng_choose_args(const ThrongKernelCall *call) {
  const ThrongChooseArgs args = {
    (const ThrongKernelChooseParams *)call->params,
    (const ThrongKernelSearch *)call->inputs[0].data, call->inputs[0].size / 128,
    (const uint32_t *)call->inputs[1].data, call->inputs[1].size / 4,
    (const uint32_t *)call->inputs[2].data, call->inputs[2].size / 4,
    (const float *)call->inputs[3].data, call->inputs[3].size / 4,
    (const float *)call->inputs[4].data, call->inputs[4].size / 4,
    (const float *)call->inputs[5].data, call->inputs[5].size / 4,
    (const uint32_t *)call->inputs[6].data, call->inputs[6].size / 4,
    (const uint32_t *)call->inputs[7].data, call->inputs[7].size / 4,
    (const ThrongKernelTarget *)call->inputs[8].data, call->inputs[8].size / 64,
    (const float *)call->inputs[9].data, call->inputs[9].size / 4,
    (const ThrongKernelLeaf *)call->inputs[10].data, call->inputs[10].size / 320,
    (const ThrongKernelWatchBlock *)call->inputs[11].data, call->inputs[11].size / 224,
    (ThrongKernelShortlist *)call->outputs[0].data, call->outputs[0].size / 272,
  };
  return args;
}

// What all observers of a call share.
typedef struct ThrongKernelMergeParams {
  // The most blocks in a watch list: from 1 to 16.
  uint32_t blocks;
  // The least share of the gain that distance leaves, and likewise the angle.
  float least_share;
  // The awareness from which a target counts in `Changes::aware`.
  uint32_t aware_at;
} ThrongKernelMergeParams;

// A perceiver at the end of a look.
typedef struct ThrongKernelObserver {
  // Where it stands.
  float feet[3];
  // The awareness that it gains of a close target dead ahead. Finite, and not negative.
  float gain;
  // The x and z of a horizontal unit vector.
  float heading[2];
  // The share of the gain that is lost with each metre.
  float fading;
  // Its watch list: the first block, and the length.
  uint32_t watched[2];
  // How many answers it has, each of another target.
  uint32_t answers;
} ThrongKernelObserver;

// What a look found of one target. From the bottom: 3 bits for its clear points, 3 for the points tried, one that is
// set if it was not checked, and from bit 8 its place.
typedef struct ThrongKernelAnswer {
  uint32_t bits;
} ThrongKernelAnswer;

// The events of one block of a watch list, a bit for each lane.
typedef struct ThrongKernelChanges {
  // Of the old list: those that were seen, and are not.
  uint8_t lost;
  // Of the new list: those that are seen, and were not.
  uint8_t seen;
  // Of the new list: those that were checked and are seen, with enough awareness.
  uint8_t aware;
  // Of the new list: those that were checked.
  uint8_t checked;
} ThrongKernelChanges;

// The kernel "merge", of kernels/src/sight.
//
// Replaces each observer's watch list with its answers, in their order.
//
// - Layout. Observer `i` owns `MergeParams::blocks` elements, from `i * blocks`, of `answers`, `previous` and
//   `changes`. Only the blocks that its old or its new list reaches are written. `previous` gets the old list.
// - Awareness. A target that was seen and still is gains the observer's gain, times `1 - distance * fading`,
//   `(1 + cos angle) / 2`, its visibility and its share of clear points. A newly seen one starts from 0.
// - Rounding. As the reference orders its operations, with nothing fused.
typedef struct ThrongMergeArgs {
  const ThrongKernelMergeParams *params;
  const ThrongKernelObserver *observers;
  size_t observers_count;
  const ThrongKernelAnswer (*answers)[8];
  size_t answers_count;
  const ThrongKernelTarget *targets;
  size_t targets_count;
  ThrongKernelWatchBlock *watches;
  size_t watches_count;
  ThrongKernelWatchBlock *previous;
  size_t previous_count;
  ThrongKernelChanges *changes;
  size_t changes_count;
} ThrongMergeArgs;

static inline ThrongMergeArgs throng_merge_args(const ThrongKernelCall *call) {
  const ThrongMergeArgs args = {
    (const ThrongKernelMergeParams *)call->params,
    (const ThrongKernelObserver *)call->inputs[0].data, call->inputs[0].size / 40,
    (const ThrongKernelAnswer (*)[8])call->inputs[1].data, call->inputs[1].size / 32,
    (const ThrongKernelTarget *)call->inputs[2].data, call->inputs[2].size / 64,
    (ThrongKernelWatchBlock *)call->outputs[0].data, call->outputs[0].size / 224,
    (ThrongKernelWatchBlock *)call->outputs[1].data, call->outputs[1].size / 224,
    (ThrongKernelChanges *)call->outputs[2].data, call->outputs[2].size / 4,
  };
  return args;
}

// What `nearest_viewer` takes besides its slices.
typedef struct ThrongKernelRankingParams {
  // How many of the viewers count, from the first.
  uint32_t viewers;
} ThrongKernelRankingParams;

// The kernel "nearest_viewer", of kernels/src/crowd.
//
// For each point, the distance to the nearest of `viewers` and that viewer's index.
//
// The squared distance is `(dx * dx + dy * dy) + dz * dz`, and the first of equals wins. Without viewers the
// answers are infinity and 0. All slices but `viewers` have one length, without padding.
typedef struct ThrongNearestViewerArgs {
  const ThrongKernelRankingParams *params;
  const float (*viewers)[3];
  size_t viewers_count;
  const float *x;
  size_t x_count;
  const float *y;
  size_t y_count;
  const float *z;
  size_t z_count;
  float *distance;
  size_t distance_count;
  uint32_t *viewer;
  size_t viewer_count;
} ThrongNearestViewerArgs;

static inline ThrongNearestViewerArgs throng_nearest_viewer_args(const ThrongKernelCall *call) {
  const ThrongNearestViewerArgs args = {
    (const ThrongKernelRankingParams *)call->params,
    (const float (*)[3])call->inputs[0].data, call->inputs[0].size / 12,
    (const float *)call->inputs[1].data, call->inputs[1].size / 4,
    (const float *)call->inputs[2].data, call->inputs[2].size / 4,
    (const float *)call->inputs[3].data, call->inputs[3].size / 4,
    (float *)call->outputs[0].data, call->outputs[0].size / 4,
    (uint32_t *)call->outputs[1].data, call->outputs[1].size / 4,
  };
  return args;
}

// What `points_in_circle` takes besides its slices.
typedef struct ThrongKernelCircle {
  // The centre.
  float x;
  // The centre.
  float z;
  // The radius.
  float range;
} ThrongKernelCircle;

// The kernel "points_in_circle", of kernels/src/crowd.
//
// Lists in rising order the index of each point with `dx * dx + dz * dz < range * range`, and returns how many.
//
// `x` and `z` have one length, without padding. `found` has room for 16 more than that.
typedef struct ThrongPointsInCircleArgs {
  const ThrongKernelCircle *params;
  const float *x;
  size_t x_count;
  const float *z;
  size_t z_count;
  uint32_t *found;
  size_t found_count;
} ThrongPointsInCircleArgs;

static inline ThrongPointsInCircleArgs throng_points_in_circle_args(const ThrongKernelCall *call) {
  const ThrongPointsInCircleArgs args = {
    (const ThrongKernelCircle *)call->params,
    (const float *)call->inputs[0].data, call->inputs[0].size / 4,
    (const float *)call->inputs[1].data, call->inputs[1].size / 4,
    (uint32_t *)call->outputs[0].data, call->outputs[0].size / 4,
  };
  return args;
}

// What `aim_bodies` takes besides its slices.
typedef struct ThrongKernelAimParams {
  // Of the bodies that may be found.
  float largest_radius;
  // The gap within which a body finds others on every side, however short its step.
  float least_gap;
  // Metres a second at which any body may be pushed.
  float parting_speed;
  // Metres: the longest step.
  float longest_step;
} ThrongKernelAimParams;

// What each body's order asks of one step. Vectors are x and z.
typedef struct ThrongKernelAims {
  // Where it stands.
  float feet[2][16];
  // Metres.
  float radius[16];
  // From the feet to where it is going. It may have any length.
  float way[2][16];
  // How far it wants to go along the way.
  float distance[16];
  // Metres from the end of the way to where it stops. It does not look for meetings after that.
  float rest[16];
  // Nor after this many seconds.
  float horizon[16];
  // How far ahead it looks, in metres.
  float look_range[16];
  // Metres that something other than steering may move it.
  float proposed[16];
} ThrongKernelAims;

// One neighbour of each body of a block. Vectors are x and z.
typedef struct ThrongKernelNeighbourLanes {
  // From the body to the neighbour.
  float offset[2][16];
  // The neighbour's last velocity.
  float velocity[2][16];
  // The unit direction in which it wants to go, or zero.
  float heading[2][16];
  // The sum of the two radii.
  float radii[16];
  // Its last `Avoided::pressure`.
  float pressure[16];
  // Added to the body's reason to give way, which runs from -2 (ahead) to 2 (behind). It breaks ties.
  float seniority[16];
  // 1 if the neighbour moves in this frame too, or else 0.
  float moving[16];
} ThrongKernelNeighbourLanes;

// Bodies, one a lane. Vectors are x and z.
typedef struct ThrongKernelAvoidBlock {
  // The unit direction in which the body wants to go, or zero.
  float heading[2][16];
  // The speed at which it wants to go there.
  float speed[16];
  // The velocity of its last step.
  float previous[2][16];
  // By how much that may change, unless a neighbour is in the way. Not negative.
  float change[16];
  // Its own pressure.
  float urge[16];
  // How long its step lasts. Above zero.
  float seconds[16];
  // How far ahead it looks for meetings, in seconds. With 0 it goes straight at those who stand.
  float horizon[16];
  // The unit normal of a wall that it must not head into, or zero. At an eighth of that length it only
  // turns dodges away from the wall.
  float wall[2][16];
  // It makes way for pressure above this.
  float firmness[16];
  // Bit `i` is set if it has the `i`th of the neighbours.
  uint32_t present[16];
  // The neighbours.
  ThrongKernelNeighbourLanes neighbours[12];
} ThrongKernelAvoidBlock;

// Circles, one a lane.
typedef struct ThrongKernelCircles {
  // The centre.
  float x[16];
  // The centre.
  float z[16];
  // The radius. Not negative.
  float range[16];
  // The key of a point to leave out.
  uint32_t own_key[16];
} ThrongKernelCircles;

// How much room each looker has.
typedef struct ThrongKernelClearance {
  // Read, not written: the level gap, in metres, within which its step and another's could meet.
  float reach[16];
  // Bit `i` is set if it collides with the `i`th that it found, and that one is within reach, on any floor.
  uint32_t close[16];
  // How many neighbours it has.
  uint32_t neighbours[16];
} ThrongKernelClearance;

// The kernel "aim_bodies", of kernels/src/crowd.
//
// Turns each body's order into a heading and a speed, and finds the circle in which it looks for neighbours.
//
// - Layout. All slices have one length. Of a block, it reads `previous` and `seconds`, and writes `heading`,
//   `speed` and `horizon`. It writes the `reach` of a clearance, and all of a circle but its key.
// - The circle holds all that the step can touch, and stretches ahead to `Aims::look_range`.
// - Rounding. As the reference orders its operations, with nothing fused.
typedef struct ThrongAimBodiesArgs {
  const ThrongKernelAimParams *params;
  const ThrongKernelAims *aims;
  size_t aims_count;
  ThrongKernelAvoidBlock *blocks;
  size_t blocks_count;
  ThrongKernelCircles *circles;
  size_t circles_count;
  ThrongKernelClearance *rooms;
  size_t rooms_count;
} ThrongAimBodiesArgs;

static inline ThrongAimBodiesArgs throng_aim_bodies_args(const ThrongKernelCall *call) {
  const ThrongAimBodiesArgs args = {
    (const ThrongKernelAimParams *)call->params,
    (const ThrongKernelAims *)call->inputs[0].data, call->inputs[0].size / 640,
    (ThrongKernelAvoidBlock *)call->outputs[0].data, call->outputs[0].size / 8512,
    (ThrongKernelCircles *)call->outputs[1].data, call->outputs[1].size / 256,
    (ThrongKernelClearance *)call->outputs[2].data, call->outputs[2].size / 192,
  };
  return args;
}

// What `nearby_bodies` takes besides its slices.
typedef struct ThrongKernelNearbyParams {
  // The grid of points.
  ThrongKernelGridParams grid;
  // Bit `i` is set if circle `i` is to be searched.
  uint32_t searched;
  // Metres by which a point may lie outside its cell, along each axis.
  float skin;
} ThrongKernelNearbyParams;

// A point inside a circle: the circle's lane in the top four bits, and the point's key in the rest.
typedef struct ThrongKernelNear {
  uint32_t bits;
} ThrongKernelNear;

// The kernel "nearby_bodies", of kernels/src/crowd.
//
// Lists the points of a loose grid with `dx * dx + dz * dz < range * range` for each searched circle, but for the one
// with its own key, and returns how many.
//
// - Layout. `circles` and `complete` have one element. Points are in the grid's
//   cell order, and keys are below 2^28. `x`, `z` and `keys` go on for 16 values, which may hold anything.
// - Order. By the row of cells, counted from each circle's first; then the cells before the grid's edge and
//   those past it; then by circle; then by point.
// - Giving up. `complete[0]` becomes 1. It becomes 0, and so does the count, if `found` has no room for
//   the list and 16 more. It has room for 16.
typedef struct ThrongNearbyBodiesArgs {
  const ThrongKernelNearbyParams *params;
  const ThrongKernelCircles *circles;
  size_t circles_count;
  const uint32_t *cell_start;
  size_t cell_start_count;
  const float *x;
  size_t x_count;
  const float *z;
  size_t z_count;
  const uint32_t *keys;
  size_t keys_count;
  ThrongKernelNear *found;
  size_t found_count;
  uint32_t *complete;
  size_t complete_count;
} ThrongNearbyBodiesArgs;

static inline ThrongNearbyBodiesArgs throng_nearby_bodies_args(const ThrongKernelCall *call) {
  const ThrongNearbyBodiesArgs args = {
    (const ThrongKernelNearbyParams *)call->params,
    (const ThrongKernelCircles *)call->inputs[0].data, call->inputs[0].size / 256,
    (const uint32_t *)call->inputs[1].data, call->inputs[1].size / 4,
    (const float *)call->inputs[2].data, call->inputs[2].size / 4,
    (const float *)call->inputs[3].data, call->inputs[3].size / 4,
    (const uint32_t *)call->inputs[4].data, call->inputs[4].size / 4,
    (ThrongKernelNear *)call->outputs[0].data, call->outputs[0].size / 4,
    (uint32_t *)call->outputs[1].data, call->outputs[1].size / 4,
  };
  return args;
}

// What `gather_bodies` takes besides its slices.
typedef struct ThrongKernelNeighbourParams {
  // The `seniority` of a neighbour with a greater claim. It is negated for one
  // with a lesser.
  float senior;
  // That of a neighbour with no heading.
  float still;
} ThrongKernelNeighbourParams;

// One body in each lane.
typedef struct ThrongKernelBodyLanes {
  // Where it stands.
  float feet[3][16];
  // Twice its index among the records, plus 1 if it moves in this frame.
  uint32_t key[16];
} ThrongKernelBodyLanes;

// Bodies that look round, one a lane, and those that each has found.
typedef struct ThrongKernelLookers {
  // The lookers.
  ThrongKernelBodyLanes own;
  // Metres by which a body above or below still counts as level.
  float vertical_slack[16];
  // How many it has found.
  uint32_t count[16];
  // Those bodies.
  ThrongKernelBodyLanes found[12];
} ThrongKernelLookers;

// What other bodies see of a body: 32 bytes.
typedef struct ThrongKernelBody {
  // Metres.
  float radius;
  // Metres.
  float height;
  // Its groups in the low half, and those that it collides with in the high half.
  uint32_t groups;
  // Its seniority, above a byte that holds its pressure in 128ths, plus 128 if it rests on others.
  int32_t claim;
  // Its last x and z.
  float velocity[2];
  // The unit direction in which it wants to go, or zero.
  float heading[2];
} ThrongKernelBody;

// The kernel "gather_bodies", of kernels/src/crowd.
//
// Fills in the `neighbours` of each block from the records of the bodies found, and which are `present`: those
// that collide with the looker and are level with it, or press on it from above. `rooms` is updated with them.
//
// There is a block and a room for each of `lookers`. Every lane of the slots below the block's greatest `count`
// is worked out, so its key must name a body and its feet be finite. The other slots are left alone.
typedef struct ThrongGatherBodiesArgs {
  const ThrongKernelNeighbourParams *params;
  const ThrongKernelLookers *lookers;
  size_t lookers_count;
  const ThrongKernelBody *bodies;
  size_t bodies_count;
  ThrongKernelAvoidBlock *blocks;
  size_t blocks_count;
  ThrongKernelClearance *rooms;
  size_t rooms_count;
} ThrongGatherBodiesArgs;

static inline ThrongGatherBodiesArgs throng_gather_bodies_args(const ThrongKernelCall *call) {
  const ThrongGatherBodiesArgs args = {
    (const ThrongKernelNeighbourParams *)call->params,
    (const ThrongKernelLookers *)call->inputs[0].data, call->inputs[0].size / 3456,
    (const ThrongKernelBody *)call->inputs[1].data, call->inputs[1].size / 32,
    (ThrongKernelAvoidBlock *)call->outputs[0].data, call->outputs[0].size / 8512,
    (ThrongKernelClearance *)call->outputs[1].data, call->outputs[1].size / 192,
  };
  return args;
}

// What `avoid_bodies` takes besides its slices.
typedef struct ThrongKernelAvoidParams {
  // The gap that a body keeps from those it gives way to, in metres.
  float personal_space;
  // The speed at which overlapping bodies part, in m/s.
  float parting_speed;
  // The least part of a moving neighbour's speed away from a body that the body counts on, from 0 to 1. Unless it
  // is 0, the body counts on all that it could not itself lose in one step.
  float following;
  // A walker takes on pressure above this from those it touches, however firm it is. Only such
  // pressure gives right of way.
  float impatience;
} ThrongKernelAvoidParams;

// The outcome for each body of a block.
typedef struct ThrongKernelAvoided {
  // The velocity to take, as x and z.
  float velocity[2][16];
  // How much the body needs room: 1 if it overlaps another; or else its urge, or a little less than the
  // pressure of one that it makes way for.
  float pressure[16];
  // Its deepest overlap in metres, or 0.
  float overlap[16];
  // How often in a second its wanted velocity would cross the gap to one in its file, ahead or behind, at most.
  float haste[16];
} ThrongKernelAvoided;

// The kernel "avoid_bodies", of kernels/src/crowd.
//
// Turns each body's wanted velocity into one that dodges, gives way to and slides round its neighbours.
//
// A lane is a body, and lanes never mix. The neighbours that are `present` are taken in order; the rest are
// ignored but must be finite. There is one `avoided` for each of `blocks`. The arithmetic, with its order, is
// that of the reference.
typedef struct ThrongAvoidBodiesArgs {
  const ThrongKernelAvoidParams *params;
  const ThrongKernelAvoidBlock *blocks;
  size_t blocks_count;
  ThrongKernelAvoided *avoided;
  size_t avoided_count;
} ThrongAvoidBodiesArgs;

static inline ThrongAvoidBodiesArgs throng_avoid_bodies_args(const ThrongKernelCall *call) {
  const ThrongAvoidBodiesArgs args = {
    (const ThrongKernelAvoidParams *)call->params,
    (const ThrongKernelAvoidBlock *)call->inputs[0].data, call->inputs[0].size / 8512,
    (ThrongKernelAvoided *)call->outputs[0].data, call->outputs[0].size / 320,
  };
  return args;
}

// What `contacts` takes besides its slices. Both are factors on the square of the sum of the radii.
typedef struct ThrongKernelContactParams {
  // Closer than this is a collision, unless the pair is no closer than it started. Just over 1, to cover rounding.
  float touching;
  // A pair that starts closer than this never collides, so that it can part by any route. Under 1.
  float entangled;
} ThrongKernelContactParams;

// Pairs of bodies, one a lane. Positions are the feet, as x, y and z.
typedef struct ThrongKernelContactBlock {
  // Where the first and the second body start.
  float start[2][3][16];
  // Where they would end.
  float end[2][3][16];
  // Their heights.
  float height[2][16];
  // The sum of their radii.
  float radii[16];
} ThrongKernelContactBlock;

// The kernel "contacts", of kernels/src/crowd.
//
// For each pair of upright cylinders, which combinations of their moves collide, as `hit` bits.
//
// Each combination has a point test of the end positions and a swept test of the way there. Exchanging the two
// bodies exchanges `FIRST_ALONE` and `SECOND_ALONE` and changes nothing else. There is one row of `hits` for
// each of `pairs`, and every lane must be finite.
typedef struct ThrongContactsArgs {
  const ThrongKernelContactParams *params;
  const ThrongKernelContactBlock *pairs;
  size_t pairs_count;
  uint32_t (*hits)[16];
  size_t hits_count;
} ThrongContactsArgs;

static inline ThrongContactsArgs throng_contacts_args(const ThrongKernelCall *call) {
  const ThrongContactsArgs args = {
    (const ThrongKernelContactParams *)call->params,
    (const ThrongKernelContactBlock *)call->inputs[0].data, call->inputs[0].size / 960,
    (uint32_t (*)[16])call->outputs[0].data, call->outputs[0].size / 64,
  };
  return args;
}

// What `commit_moves` takes besides its slices.
typedef struct ThrongKernelCommitParams {
  // Seconds. A shorter move has no velocity.
  float instant;
  // A move is eventful if it covers less than this part of what was wanted,
  float slowed;
  // or comes within this many metres of its waypoint, or goes past it.
  float waypoint_distance;
} ThrongKernelCommitParams;

// The lines along which bodies are drawn until their next moves.
typedef struct ThrongKernelTrails {
  // From the feet back to where it was drawn when it last moved.
  float behind[3][16];
  // The seconds of walking that `behind` stands for.
  float lag[16];
  // The seconds over which it is drawn.
  float span[16];
} ThrongKernelTrails;

// Moves that have been made, one a lane. Vectors of two are x and z.
typedef struct ThrongKernelMoves {
  // From the old feet to the new.
  float moved[3][16];
  // How long that took.
  float seconds[16];
  // The velocity that steering chose.
  float chosen[2][16];
  // A move that is within this many metres of the chosen one has that velocity: the rest is rounding. Below 0, none is.
  float rounding[16];
  // The velocity that its order asked for.
  float wanted[2][16];
  // Where it faced.
  float facing[2][16];
  // The radians by which it may turn.
  float turn[16];
  // From the new feet to its waypoint.
  float ahead[2][16];
  // The direction of the leg that leads there, of any length.
  float leg[2][16];
  // Seconds until its next move.
  float wait[16];
  // The old trail.
  ThrongKernelTrails trails;
} ThrongKernelMoves;

// The outcome of `Moves`.
typedef struct ThrongKernelCommitted {
  // Metres a second.
  float velocity[3][16];
  // The unit direction of the wanted velocity, or zero.
  float heading[2][16];
  // A unit vector, if it has `TURNED`, and otherwise zero.
  float facing[2][16];
  // It starts where the old one had got to, so nothing jumps.
  ThrongKernelTrails trails;
  // `TURNED` and `EVENTFUL`.
  uint32_t flags[16];
} ThrongKernelCommitted;

// The kernel "commit_moves", of kernels/src/crowd.
//
// Works out each body's velocity, facing and drawn trail from the move that it has made, and whether anything may
// have happened to it.
//
// All slices have one length, and every lane must be finite. Rounding is as the reference orders its operations.
typedef struct ThrongCommitMovesArgs {
  const ThrongKernelCommitParams *params;
  const ThrongKernelMoves *moves;
  size_t moves_count;
  ThrongKernelCommitted *committed;
  size_t committed_count;
} ThrongCommitMovesArgs;

static inline ThrongCommitMovesArgs throng_commit_moves_args(const ThrongKernelCall *call) {
  const ThrongCommitMovesArgs args = {
    (const ThrongKernelCommitParams *)call->params,
    (const ThrongKernelMoves *)call->inputs[0].data, call->inputs[0].size / 1408,
    (ThrongKernelCommitted *)call->outputs[0].data, call->outputs[0].size / 832,
  };
  return args;
}

// An octahedral map, unrolled like a cylinder and stretched towards the horizon, where agents look.
//
// With `w = |x| + |z|`, the column follows `z / w` around the four quadrants, starting at -z and turning
// towards +x. The row follows `stretch * y / (w + stretch * |y|)` from straight down to straight up. It needs
// no trigonometry, and every texel is a pyramid with flat sides.
//
// A distance `d` has the *level* `255 * sqrt(d / range)`.
typedef struct ThrongKernelDirectionMap {
  // Cells around the horizon: a multiple of 4.
  uint32_t columns;
  // Cells from pole to pole.
  uint32_t rows;
  // 1 or more.
  float stretch;
  // Metres.
  float range;
} ThrongKernelDirectionMap;

// The kernel "field_texels", of kernels/src/fields.
//
// Places each offset from a source on a `DirectionMap`. `places[i]` is the texel,
// `row * columns + column`, shifted left by 8, with the level in the low byte. All three are rounded down
// and clamped to their last value. An offset that `DirectionMap::project` refuses gives `u32::MAX`.
//
// All slices have one length, a multiple of 16. The map has at most 2²³ texels. No alignment is needed.
typedef struct ThrongFieldTexelsArgs {
  const ThrongKernelDirectionMap *params;
  const float *x;
  size_t x_count;
  const float *y;
  size_t y_count;
  const float *z;
  size_t z_count;
  uint32_t *places;
  size_t places_count;
} ThrongFieldTexelsArgs;

static inline ThrongFieldTexelsArgs throng_field_texels_args(const ThrongKernelCall *call) {
  const ThrongFieldTexelsArgs args = {
    (const ThrongKernelDirectionMap *)call->params,
    (const float *)call->inputs[0].data, call->inputs[0].size / 4,
    (const float *)call->inputs[1].data, call->inputs[1].size / 4,
    (const float *)call->inputs[2].data, call->inputs[2].size / 4,
    (uint32_t *)call->outputs[0].data, call->outputs[0].size / 4,
  };
  return args;
}

// The kernel "field_features", of kernels/src/fields.
//
// Interpolates a source's feature grid in the direction of each offset. That grid starts at
// `grid[starts[i]]` and has a node on each corner of the map's cells: `rows + 1` rows of `columns`,
// wrapping. A node is four `i8` features, the first in the low byte. An index past the end reads the last.
//
// `features` is `[4][n]`. Each is the sum, from zero and in the order of `corners`, of node times weight,
// then multiplied by 1/127. `levels` is unrounded, and -1 for an offset that `DirectionMap::project`
// refuses, which reads as the zero offset. `n` is a multiple of 16; `grid` is not empty.
typedef struct ThrongFieldFeaturesArgs {
  const ThrongKernelDirectionMap *params;
  const float *x;
  size_t x_count;
  const float *y;
  size_t y_count;
  const float *z;
  size_t z_count;
  const uint32_t *starts;
  size_t starts_count;
  const uint32_t *grid;
  size_t grid_count;
  float *features;
  size_t features_count;
  float *levels;
  size_t levels_count;
} ThrongFieldFeaturesArgs;

static inline ThrongFieldFeaturesArgs throng_field_features_args(const ThrongKernelCall *call) {
  const ThrongFieldFeaturesArgs args = {
    (const ThrongKernelDirectionMap *)call->params,
    (const float *)call->inputs[0].data, call->inputs[0].size / 4,
    (const float *)call->inputs[1].data, call->inputs[1].size / 4,
    (const float *)call->inputs[2].data, call->inputs[2].size / 4,
    (const uint32_t *)call->inputs[3].data, call->inputs[3].size / 4,
    (const uint32_t *)call->inputs[4].data, call->inputs[4].size / 4,
    (float *)call->outputs[0].data, call->outputs[0].size / 4,
    (float *)call->outputs[1].data, call->outputs[1].size / 4,
  };
  return args;
}

// The shape of a matrix product. The number of rows is the number of biases.
typedef struct ThrongKernelDenseParams {
  // A layer's inputs.
  uint32_t inner;
  // The batch's length.
  uint32_t columns;
  // 1 to rectify the outputs, or 0.
  uint32_t rectify;
} ThrongKernelDenseParams;

// The kernel "field_dense", of kernels/src/fields.
//
// One network layer for a batch, or any matrix product. `weights` is `[rows][inner]`, `biases` is `[rows]`,
// `input` is `[inner][columns]` and `output` is `[rows][columns]`.
//
// Each output starts as its bias and gains `weight * input` for each inner index in turn, rounding after
// every multiply and add. With `rectify`, a sum that is not above zero becomes +0. `inner` is at least 1
// and `columns` is a multiple of 16. Values are finite, and no sum overflows. No alignment is needed.
typedef struct ThrongFieldDenseArgs {
  const ThrongKernelDenseParams *params;
  const float *weights;
  size_t weights_count;
  const float *biases;
  size_t biases_count;
  const float *input;
  size_t input_count;
  float *output;
  size_t output_count;
} ThrongFieldDenseArgs;

static inline ThrongFieldDenseArgs throng_field_dense_args(const ThrongKernelCall *call) {
  const ThrongFieldDenseArgs args = {
    (const ThrongKernelDenseParams *)call->params,
    (const float *)call->inputs[0].data, call->inputs[0].size / 4,
    (const float *)call->inputs[1].data, call->inputs[1].size / 4,
    (const float *)call->inputs[2].data, call->inputs[2].size / 4,
    (float *)call->outputs[0].data, call->outputs[0].size / 4,
  };
  return args;
}

// Where each level of a grid lies, and its cells. It has a node on each corner of those, and wraps in `u`.
typedef struct ThrongKernelGridLevels {
  // Its first node.
  uint32_t firsts[16];
  // Cells around: 2 or more.
  uint32_t columns[16];
  // Cells from pole to pole: 1 or more.
  uint32_t rows[16];
} ThrongKernelGridLevels;

// The kernel "field_levels", of kernels/src/fields.
//
// Interpolates each level of `grid`, whose nodes are two floats, at each place: a `u` and a `v` from 0 to 1.
// `features` is `[place][2][level]`. Each is the sum, from zero and in the order of `corners`, of node times
// weight. Two floats of any value follow the last node.
typedef struct ThrongFieldLevelsArgs {
  const ThrongKernelGridLevels *params;
  const float *places;
  size_t places_count;
  const float *grid;
  size_t grid_count;
  float *features;
  size_t features_count;
} ThrongFieldLevelsArgs;

static inline ThrongFieldLevelsArgs throng_field_levels_args(const ThrongKernelCall *call) {
  const ThrongFieldLevelsArgs args = {
    (const ThrongKernelGridLevels *)call->params,
    (const float *)call->inputs[0].data, call->inputs[0].size / 4,
    (const float *)call->inputs[1].data, call->inputs[1].size / 4,
    (float *)call->outputs[0].data, call->outputs[0].size / 4,
  };
  return args;
}

// The shape of a layer.
typedef struct ThrongKernelLayerParams {
  // For each query: a multiple of 32, from 32 to 128.
  uint32_t inputs;
  // 1 to rectify the outputs, or 0.
  uint32_t rectify;
} ThrongKernelLayerParams;

// The kernel "field_layer", of kernels/src/fields.
//
// One network layer in integers. `input` is `[query][inputs]`, and finite. `output` is `[query][outputs]`. The
// outputs are as many as `scales`, a multiple of 16; the queries as many as `bias_starts`, a multiple of 4.
//
// With `m` a query's largest absolute input, or 1e-20 if that is more, each input becomes
// `trunc(x * (4095 / m) + 4096.5) - 4096`. `weights` is `[inputs / 2][outputs]`: two `i16` from -4095 to 4095, the
// low one for input `i` and the high one for input `i + inputs / 2`. An output is the exact sum of products, made a
// float, times its scale, times `m * (1 / 4095)`, plus `biases[bias_starts[query] + output]`. With `rectify`, one
// that is not above zero becomes +0.
typedef struct ThrongFieldLayerArgs {
  const ThrongKernelLayerParams *params;
  const int32_t *weights;
  size_t weights_count;
  const float *scales;
  size_t scales_count;
  const float *biases;
  size_t biases_count;
  const uint32_t *bias_starts;
  size_t bias_starts_count;
  const float *input;
  size_t input_count;
  float *output;
  size_t output_count;
} ThrongFieldLayerArgs;

static inline ThrongFieldLayerArgs throng_field_layer_args(const ThrongKernelCall *call) {
  const ThrongFieldLayerArgs args = {
    (const ThrongKernelLayerParams *)call->params,
    (const int32_t *)call->inputs[0].data, call->inputs[0].size / 4,
    (const float *)call->inputs[1].data, call->inputs[1].size / 4,
    (const float *)call->inputs[2].data, call->inputs[2].size / 4,
    (const uint32_t *)call->inputs[3].data, call->inputs[3].size / 4,
    (const float *)call->inputs[4].data, call->inputs[4].size / 4,
    (float *)call->outputs[0].data, call->outputs[0].size / 4,
  };
  return args;
}

// What `points_in_shell` takes besides its slices.
typedef struct ThrongKernelShell {
  // The centre of both spheres.
  float centre[3];
  // Negative for a solid ball.
  float inner_squared;
  // The square of the outer radius.
  float outer_squared;
  // The number of the first point. The others count up from it, and wrap.
  uint32_t first;
} ThrongKernelShell;

// The kernel "points_in_shell", of kernels/src/cover.
//
// Lists in order the points whose tag is not 0 and whose squared distance, `(dx * dx + dy * dy) + dz * dz`, is
// above `inner_squared` and at most `outer_squared`. Returns how many.
//
// The inputs have one length, without padding. Each output has room for 16 more than that.
typedef struct ThrongPointsInShellArgs {
  const ThrongKernelShell *params;
  const uint32_t *tags;
  size_t tags_count;
  const float *x;
  size_t x_count;
  const float *y;
  size_t y_count;
  const float *z;
  size_t z_count;
  uint32_t *numbers;
  size_t numbers_count;
  float *found_x;
  size_t found_x_count;
  float *found_y;
  size_t found_y_count;
  float *found_z;
  size_t found_z_count;
} ThrongPointsInShellArgs;

static inline ThrongPointsInShellArgs throng_points_in_shell_args(const ThrongKernelCall *call) {
  const ThrongPointsInShellArgs args = {
    (const ThrongKernelShell *)call->params,
    (const uint32_t *)call->inputs[0].data, call->inputs[0].size / 4,
    (const float *)call->inputs[1].data, call->inputs[1].size / 4,
    (const float *)call->inputs[2].data, call->inputs[2].size / 4,
    (const float *)call->inputs[3].data, call->inputs[3].size / 4,
    (uint32_t *)call->outputs[0].data, call->outputs[0].size / 4,
    (float *)call->outputs[1].data, call->outputs[1].size / 4,
    (float *)call->outputs[2].data, call->outputs[2].size / 4,
    (float *)call->outputs[3].data, call->outputs[3].size / 4,
  };
  return args;
}

// What `outside_shadows` takes besides its slices.
typedef struct ThrongKernelShadowParams {
  // Added to each point's y first, which makes it a segment's end.
  float lift;
  // Then subtracted, as in `RayParams`.
  float offset[3];
  // Then subtracted: where every segment starts, less `offset`.
  float from[3];
} ThrongKernelShadowParams;

// The space that a triangle hides from a point, relative to that point.
typedef struct ThrongKernelShadow {
  // The inward normals of the planes through the point and each edge.
  float edges[3][3];
  // The triangle's normal, away from the point.
  float normal[3];
  // Where the shadow starts, in units of `normal`.
  float start;
} ThrongKernelShadow;

// The kernel "outside_shadows", of kernels/src/cover.
//
// Lists in rising order the index of each point that lies in none of `shadows`, and returns how many.
//
// `x`, `y` and `z` have one length, without padding. `found` has room for 16 more than that. The arithmetic,
// with its order, is that of the reference.
typedef struct ThrongOutsideShadowsArgs {
  const ThrongKernelShadowParams *params;
  const ThrongKernelShadow *shadows;
  size_t shadows_count;
  const float *x;
  size_t x_count;
  const float *y;
  size_t y_count;
  const float *z;
  size_t z_count;
  uint32_t *found;
  size_t found_count;
} ThrongOutsideShadowsArgs;

static inline ThrongOutsideShadowsArgs throng_outside_shadows_args(const ThrongKernelCall *call) {
  const ThrongOutsideShadowsArgs args = {
    (const ThrongKernelShadowParams *)call->params,
    (const ThrongKernelShadow *)call->inputs[0].data, call->inputs[0].size / 52,
    (const float *)call->inputs[1].data, call->inputs[1].size / 4,
    (const float *)call->inputs[2].data, call->inputs[2].size / 4,
    (const float *)call->inputs[3].data, call->inputs[3].size / 4,
    (uint32_t *)call->outputs[0].data, call->outputs[0].size / 4,
  };
  return args;
}

// The sizes and alignments that the library was compiled with.
THRONG_LAYOUT(ThrongKernelAimParams, 16, 4);
THRONG_LAYOUT(ThrongKernelAims, 640, 4);
THRONG_LAYOUT(ThrongKernelAnswer[8], 32, 4);
THRONG_LAYOUT(ThrongKernelArea, 28, 4);
THRONG_LAYOUT(ThrongKernelAvoidBlock, 8512, 4);
THRONG_LAYOUT(ThrongKernelAvoidParams, 16, 4);
THRONG_LAYOUT(ThrongKernelAvoided, 320, 4);
THRONG_LAYOUT(ThrongKernelBody, 32, 4);
THRONG_LAYOUT(ThrongKernelChanges, 4, 1);
THRONG_LAYOUT(ThrongKernelChooseParams, 36, 4);
THRONG_LAYOUT(ThrongKernelCircle, 12, 4);
THRONG_LAYOUT(ThrongKernelCircles, 256, 4);
THRONG_LAYOUT(ThrongKernelClearance, 192, 4);
THRONG_LAYOUT(ThrongKernelCommitParams, 12, 4);
THRONG_LAYOUT(ThrongKernelCommitted, 832, 4);
THRONG_LAYOUT(ThrongKernelContactBlock, 960, 4);
THRONG_LAYOUT(ThrongKernelContactParams, 8, 4);
THRONG_LAYOUT(ThrongKernelDenseParams, 12, 4);
THRONG_LAYOUT(ThrongKernelDirectionMap, 16, 4);
THRONG_LAYOUT(ThrongKernelGatherParams, 40, 4);
THRONG_LAYOUT(ThrongKernelGlide, 40, 4);
THRONG_LAYOUT(ThrongKernelGlideParams, 16, 4);
THRONG_LAYOUT(ThrongKernelGridLevels, 192, 4);
THRONG_LAYOUT(ThrongKernelGroundMoves, 512, 4);
THRONG_LAYOUT(ThrongKernelGroundParams, 32, 4);
THRONG_LAYOUT(ThrongKernelGroundPatch, 64, 64);
THRONG_LAYOUT(ThrongKernelGroundRests, 320, 4);
THRONG_LAYOUT(ThrongKernelImpact, 32, 4);
THRONG_LAYOUT(ThrongKernelIndexList, 192, 4);
THRONG_LAYOUT(ThrongKernelLanding, 20, 4);
THRONG_LAYOUT(ThrongKernelLayerParams, 8, 4);
THRONG_LAYOUT(ThrongKernelLeaf, 320, 64);
THRONG_LAYOUT(ThrongKernelLookers, 3456, 4);
THRONG_LAYOUT(ThrongKernelMergeParams, 12, 4);
THRONG_LAYOUT(ThrongKernelMoves, 1408, 4);
THRONG_LAYOUT(ThrongKernelNear, 4, 4);
THRONG_LAYOUT(ThrongKernelNearbyParams, 20, 4);
THRONG_LAYOUT(ThrongKernelNearest, 12, 4);
THRONG_LAYOUT(ThrongKernelNeighbourParams, 8, 4);
THRONG_LAYOUT(ThrongKernelNode, 256, 64);
THRONG_LAYOUT(ThrongKernelObserver, 40, 4);
THRONG_LAYOUT(ThrongKernelProbeParams, 4, 4);
THRONG_LAYOUT(ThrongKernelRankingParams, 4, 4);
THRONG_LAYOUT(ThrongKernelRayParams, 12, 4);
THRONG_LAYOUT(ThrongKernelSearch, 128, 4);
THRONG_LAYOUT(ThrongKernelSegment, 48, 4);
THRONG_LAYOUT(ThrongKernelSetSweep, 40, 4);
THRONG_LAYOUT(ThrongKernelShadow, 52, 4);
THRONG_LAYOUT(ThrongKernelShadowParams, 28, 4);
THRONG_LAYOUT(ThrongKernelShell, 24, 4);
THRONG_LAYOUT(ThrongKernelShortlist, 272, 4);
THRONG_LAYOUT(ThrongKernelSweep, 36, 4);
THRONG_LAYOUT(ThrongKernelSweepParams, 12, 4);
THRONG_LAYOUT(ThrongKernelTarget, 64, 64);
THRONG_LAYOUT(ThrongKernelTriangleSet, 4608, 64);
THRONG_LAYOUT(ThrongKernelWatchBlock, 224, 4);
THRONG_LAYOUT(float, 4, 4);
THRONG_LAYOUT(float[3], 12, 4);
THRONG_LAYOUT(int32_t, 4, 4);
THRONG_LAYOUT(int8_t, 1, 1);
THRONG_LAYOUT(uint32_t, 4, 4);
THRONG_LAYOUT(uint32_t[16], 64, 4);

#endif  // THRONG_KERNELS_H
