/* The portal hierarchy: a multi-level overlay graph, as in HPA* (Botea, Müller and Schaeffer) and
 * customizable route planning (Delling, Goldberg, Pajor and Werneck).
 *
 * The world is cut into boxes, the leaves, and each level above joins two of the level below along
 * every axis that a step can change. Neighbours share the tiles of the face between them, so every
 * step lies inside a cluster. A few tiles of each face are portals, as are the ends of links that
 * leave it, and a cluster has a table of the weights of the best ways between them.
 *
 * A tile of a face is left out only if it is joined to a portal of that face, in both
 * clusters. So portals connect whatever tiles do. All of it is a pure function of the map, but for
 * the ids of clusters, which may decide no tie. */
#ifndef TESSI_NAV_CLUSTER_H
#define TESSI_NAV_CLUSTER_H

#include "base/lanes.h"
#include "nav/class/steps.h"

/* Like a cost, but in units that are the same for every class, and small enough to add safely. A
 * leg between portals also weighs its length as the crow flies, so that of equally cheap routes the
 * straightest is the lightest. */
typedef uint32_t tessi_weight_t;
enum {
  TESSI_STRAIGHT_WEIGHT = 29,
  TESSI_DIAGONAL_WEIGHT = 41,
  TESSI_HEAVIEST_LEG = 1 << 29, /* a cluster with a heavier one has no table */
  TESSI_NO_WEIGHT = INT32_MAX
};

static inline void tessi_fill_weights(tessi_weight_t *weights, size_t count) {
  for (size_t i = 0; i < count; i++) weights[i] = TESSI_NO_WEIGHT;
}

/* Lowers a vector of weights to another. Gives whether it changed. */
TESSI_INLINE bool tessi_lower_to(tessi_weight_t *weights, const tessi_weight_t least[TESSI_LANES]) {
  tessi_weight_t changes = 0;
  TESSI_FOR_LANES(lane) {
    const tessi_weight_t old = weights[lane];
    weights[lane] = TESSI_MIN(old, least[lane]);
    changes |= old ^ weights[lane];
  }
  return changes;
}

enum { TESSI_MAX_LEVELS = 6, TESSI_MAX_CHILDREN = 8 };

/* Limits on the portals of a cluster with a table, which bound the memory and the repair of any. */
enum { TESSI_MAX_GROUP = 128, TESSI_MAX_PORTALS = 1024 };

/* Face 2a is the low one along axis a, and face 2a + 1 the high one. */
enum { TESSI_FACES = 6 };

/* A portal of a cluster, or of one of its children. Stops that nothing joins within the cluster are
 * in different groups, and a table has columns only for the portals of each row's own group. */
typedef struct {
  tess_coord_t tile;
  uint16_t first, count; /* the portals of its group */
  uint32_t faces;        /* a bit for each that it is a portal of */
} tessi_stop_t;

typedef struct {
  tess_coord_t cell; /* in the grid of its level */
  uint32_t level;
  tess_box_t box;
  bool tabled; /* if not, all that follows is void, and searches go by its children or its tiles */
  bool linked; /* a link starts or ends in it */
  uint32_t portal_count, stop_count; /* the portals come first, group by group */
  uint32_t width;                    /* of a row: whole lanes, padded with TESSI_NO_WEIGHT */
  tessi_stop_t *stops;
  uint32_t *marks;   /* by stop: see tessi_tile_mark */
  uint8_t *promoted; /* by portal: the faces of the parent that it is a portal of */
  /* A row for each stop: forward the weights from it to its group's portals, backward from them. */
  tessi_weight_t *tables[2];

  /* Of a leaf, for each lane's worth of columns and then each tile of its box: four bits for each
   * column, with the direction towards that portal of the tile's group, or TESSI_NO_FLOW. */
  uint32_t *flow;

  /* Of a branch: its children's ids or TESSI_ABSENT, and the stop of each portal of each. */
  uint32_t children[TESSI_MAX_CHILDREN];
  uint16_t first_member[TESSI_MAX_CHILDREN];
  uint16_t *members;

  tessi_u32_vec_t memory; /* holds all of the arrays */
} tessi_nav_cluster_t;

enum { TESSI_FLOW_BITS = 4, TESSI_NO_FLOW = (1 << TESSI_FLOW_BITS) - 1 };

/* All that searches read of a hierarchy. */
typedef struct {
  const tess_nav_t *nav;
  tess_coord_t origin;
  tess_coord_t shared;    /* 1 along each axis where neighbours share a face, and otherwise 0 */
  tess_coord_t shift;     /* log2 of a leaf's extent */
  tess_coord_t last_leaf; /* the highest cell */
  uint32_t level_count;
  uint32_t mark_stride_z;
  uint32_t factor[TESSI_NO_FLOW + 1];      /* by direction: the weight of a step onto a cost of 1 */
  bool wide;                               /* see base/lanes.h */
  TESSI_VEC(tessi_nav_cluster_t) clusters; /* by id; only those that hold an open tile */
  tessi_map_t id_by_key;
  uint32_t leaf_count, tabled_leaf_count;
} tessi_clusters_t;

/* Sets all but the count of levels. */
void tessi_clusters_init(tessi_clusters_t *clusters, const tess_nav_t *nav);

/* The first level on which one cell holds all tiles that steps could join. */
uint32_t tessi_levels_below_root(const tessi_clusters_t *clusters);

/* ---- Where clusters are. Tiles must be inside the world. ---- */

static inline int32_t tessi_along(tess_coord_t coord, uint32_t axis) {
  return axis == 0 ? coord.x : axis == 1 ? coord.y : coord.z;
}

static inline tess_coord_t tessi_unit(uint32_t axis, int32_t length) {
  return (tess_coord_t){axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0};
}

static inline tess_box_t tessi_box_face(tess_box_t box, uint32_t face) {
  const tess_coord_t across =
      tessi_unit(face / 2, tessi_along(tessi_box_extent(box), face / 2) - 1);
  if (face % 2) return (tess_box_t){tessi_coord_add(box.min, across), box.max};
  return (tess_box_t){box.min, tessi_coord_sub(box.max, across)};
}

/* The cell that holds a cell, so many levels up. */
static inline tess_coord_t tessi_cell_above(const tessi_clusters_t *clusters, tess_coord_t cell,
                                            uint32_t levels) {
  const int32_t up = (int32_t)levels;
  return (tess_coord_t){cell.x >> up * clusters->shared.x, cell.y >> up * clusters->shared.y,
                        cell.z >> up * clusters->shared.z};
}

/* The highest of the leaves that hold a tile. */
static inline tess_coord_t tessi_home_leaf(const tessi_clusters_t *clusters, tess_coord_t tile) {
  const tess_coord_t at = tessi_coord_sub(tile, clusters->origin), shift = clusters->shift;
  return tessi_coord_min((tess_coord_t){at.x >> shift.x, at.y >> shift.y, at.z >> shift.z},
                         clusters->last_leaf);
}

/* All the cells of a level that hold some of a box. */
static inline tess_box_t tessi_cells_holding(const tessi_clusters_t *clusters, tess_box_t box,
                                             uint32_t level) {
  const tess_coord_t before =
      tessi_coord_max(tessi_coord_sub(box.min, clusters->shared), clusters->origin);
  return (tess_box_t){tessi_cell_above(clusters, tessi_home_leaf(clusters, before), level),
                      tessi_cell_above(clusters, tessi_home_leaf(clusters, box.max), level)};
}

/* Loops over the tiles of a box, or over cells. Like TESSI_FOR_ROWS, it is nested loops. */
#define TESSI_FOR_EACH(at, box)                                                                    \
  TESSI_FOR_ROWS(at, box) for ((at).x = (box).min.x; (at).x <= (box).max.x; (at).x++)

/* A box with so many tiles more along each axis that a step can change, but inside the world. */
tess_box_t tessi_box_grown(const tessi_clusters_t *clusters, tess_box_t box, tess_coord_t margin);

tess_box_t tessi_cluster_box(const tessi_clusters_t *clusters, tess_coord_t cell, uint32_t level);

/* Whether there is a cell on the other side of a face. */
bool tessi_cell_has_face(const tessi_clusters_t *clusters, tess_coord_t cell, uint32_t level,
                         uint32_t face);

/* The tiles that are at home in a cluster. */
tess_box_t tessi_home_box(const tessi_clusters_t *clusters, const tessi_nav_cluster_t *cluster);

/* Its place among its parent's children. */
static inline uint32_t tessi_child_index(const tessi_clusters_t *clusters, tess_coord_t cell) {
  const tess_coord_t shared = clusters->shared;
  return (uint32_t)((cell.x & shared.x) + 2 * (cell.y & shared.y) + 4 * (cell.z & shared.z));
}

static inline uint64_t tessi_cell_key(const tessi_clusters_t *clusters, tess_coord_t cell,
                                      uint32_t level) {
  const tess_coord_t last = clusters->last_leaf;
  const uint64_t row = (uint64_t)cell.z * ((uint64_t)last.y + 1) + (uint64_t)cell.y;
  return (row * ((uint64_t)last.x + 1) + (uint64_t)cell.x) * (TESSI_MAX_LEVELS + 1) + level + 1;
}

/* Gives TESSI_ABSENT if the cell holds no open tile. */
static inline uint32_t tessi_cluster_id(const tessi_clusters_t *clusters, tess_coord_t cell,
                                        uint32_t level) {
  return tessi_map_get(&clusters->id_by_key, tessi_cell_key(clusters, cell, level));
}

/* Gives NULL for TESSI_ABSENT. */
static inline tessi_nav_cluster_t *tessi_cluster(const tessi_clusters_t *clusters, uint32_t id) {
  return id == TESSI_ABSENT ? NULL : &clusters->clusters.items[id];
}

static inline tessi_nav_cluster_t *tessi_cluster_in_cell(const tessi_clusters_t *clusters,
                                                         tess_coord_t cell, uint32_t level) {
  return tessi_cluster(clusters, tessi_cluster_id(clusters, cell, level));
}

/* ---- Inside a cluster ---- */

/* A number that no two tiles of one cluster share. */
static inline uint32_t tessi_tile_mark(const tessi_clusters_t *clusters, tess_coord_t tile) {
  return (uint32_t)tile.x + ((uint32_t)tile.y << 11) + (uint32_t)tile.z * clusters->mark_stride_z;
}

/* Which of the first `count` stops is on a tile of the cluster's box, or TESSI_ABSENT. */
static inline uint32_t tessi_find_stop(const tessi_clusters_t *clusters,
                                       const tessi_nav_cluster_t *cluster, uint32_t count,
                                       tess_coord_t tile) {
  const uint32_t mark = tessi_tile_mark(clusters, tile);
  uint32_t found = 0;
  for (uint32_t i = 0; i < count; i++) found |= cluster->marks[i] == mark ? i + 1 : 0;
  return found - 1;
}

static inline uint32_t tessi_find_portal(const tessi_clusters_t *clusters,
                                         const tessi_nav_cluster_t *cluster, tess_coord_t tile) {
  return tessi_find_stop(clusters, cluster, cluster->portal_count, tile);
}

static inline tessi_weight_t *tessi_row(const tessi_nav_cluster_t *cluster, tessi_heading_t heading,
                                        uint32_t stop) {
  return &cluster->tables[heading][(size_t)stop * cluster->width];
}

/* Where a tile is in an array of a box, along x, then y, then z. */
static inline uint32_t tessi_box_index(const tess_box_t *box, tess_coord_t tile) {
  const tess_coord_t extent = tessi_box_extent(*box), at = tessi_coord_sub(tile, box->min);
  return (uint32_t)((at.z * extent.y + at.y) * extent.x + at.x);
}

/* What each direction adds to that, modulo 2^32. */
static inline void tessi_box_offsets(const tess_box_t *box, const tessi_moves_t *moves,
                                     uint32_t *offsets) {
  const tess_coord_t extent = tessi_box_extent(*box);
  for (uint32_t direction = 0; direction < moves->count; direction++) {
    const tess_coord_t move = moves->vector[direction];
    offsets[direction] = (uint32_t)((move.z * extent.y + move.y) * extent.x + move.x);
  }
}

static inline tess_coord_t tessi_box_tile(const tess_box_t *box, uint32_t index) {
  const tess_coord_t extent = tessi_box_extent(*box);
  const int32_t row = (int32_t)index / extent.x;
  return tessi_coord_add(box->min,
                         (tess_coord_t){(int32_t)index % extent.x, row % extent.y, row / extent.y});
}

/* What a leg weighs beyond its steps. */
tessi_weight_t tessi_crow_weight(const tess_nav_t *nav, tess_coord_t from, tess_coord_t to);

/* The weight of a step or link, and of a toll on it if that is not TESS_NO_COST. */
static inline uint64_t tessi_weight_of_cost(const tess_nav_t *nav, uint64_t cost) {
  if (nav->moves.straight == 1) return cost * TESSI_STRAIGHT_WEIGHT;
  return (cost * TESSI_STRAIGHT_WEIGHT + TESS_COST_STRAIGHT - 1) / TESS_COST_STRAIGHT;
}

static inline uint64_t tessi_cost_of_weight(const tess_nav_t *nav, uint64_t weight) {
  return weight * nav->moves.straight / TESSI_STRAIGHT_WEIGHT;
}

/* Gives a cluster room for its arrays by its counts, with `extra` words for its flow or its
 * members.
 */
tess_status_t tessi_cluster_make_room(tessi_env_t *env, tessi_nav_cluster_t *cluster,
                                      uint32_t extra);

#endif
