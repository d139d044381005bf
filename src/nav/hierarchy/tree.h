/* The search over portals: A*, backward from a goal, on one level of the hierarchy.
 *
 * A start and a goal reach that level by the tables of the clusters above them, with no search. A
 * cluster is opened, so that its children or its tiles stand in for it, if it has no table, if it
 * holds both ends or very many tiles of the goal, or if an overlay is in or near it.
 *
 * Without a start to aim at it is Dijkstra's algorithm, and the tree serves any number of starts.
 * What it gives one does not depend on how far it had grown. */
#ifndef TESSI_NAV_TREE_H
#define TESSI_NAV_TREE_H

#include "nav/hierarchy/legs.h"
#include "nav/search/heuristic.h"
#include "nav/search/request.h"

/* What a search knows of a cluster. */
typedef struct {
  uint32_t id;
  uint32_t first_label;  /* one for each portal or, in an opened leaf, each tile; or TESSI_ABSENT */
  uint32_t goal_tiles;   /* at most so many are at home in it; it stops counting early */
  uint32_t first_target; /* of a leaf: in the tree's `targets`, or TESSI_ABSENT */
  bool opened;
} tessi_tree_visit_t;

/* The best way from a portal or a tile to the goal, but for its weight. */
typedef struct {
  uint32_t visit;
  /* A label, plus TESSI_BY_LINK if a link leads there; or TESSI_TO_END plus a place in `ends`; or
   * TESSI_ABSENT on the goal. */
  uint32_t next;
  uint32_t estimate; /* of the weight from the start, once it has been queued */
} tessi_label_t;

#define TESSI_BY_LINK 0x40000000U
#define TESSI_TO_END 0x80000000U

static inline bool tessi_is_by_link(uint32_t next) {
  return next >= TESSI_BY_LINK && next < TESSI_TO_END;
}

/* The ways from a start to one group of portals on each level. */
typedef struct {
  tess_coord_t start;
  uint32_t visit;        /* of the highest */
  uint32_t first, count; /* its group, among its labels */
  uint32_t rung_count;
  struct {
    const tessi_nav_cluster_t *cluster;
    uint32_t first;
    tessi_weight_t weights[TESSI_MAX_GROUP];
    uint32_t below[TESSI_MAX_GROUP]; /* the column of the rung below that each way comes by */
  } rungs[TESSI_MAX_LEVELS];
  uint32_t best;                    /* the label of the lightest whole route so far */
  tessi_weight_t lightest, nearest; /* that route, and the least of the highest rung */
} tessi_ladder_t;

/* All zero but for `env` is ready for use. */
typedef struct {
  tessi_env_t *env;
  const tessi_clusters_t *clusters;
  const tessi_request_t *request; /* for its overlay, and unless it is shared, its start */
  tess_goal_t goal;
  uint32_t level;
  bool shared;
  bool too_heavy;     /* it has passed over a way that weighs too much to count */
  uint32_t crossings; /* of clusters on its level */
  uint64_t work;

  tessi_u32_vec_t visit_by_id; /* plus 1 */
  TESSI_VEC(tessi_tree_visit_t) visits;
  tessi_u32_vec_t weights; /* by label */
  TESSI_VEC(tessi_label_t) labels;
  tessi_u64_vec_t heap; /* a key, and then a label or TESSI_TO_END plus a place in `seeds` */
  tessi_heuristic_t heuristic;

  tessi_pair_vec_t targets; /* the next of the same leaf, and a target of the goal */
  tessi_pair_vec_t seeds;   /* the keys and visits of the clusters that hold the goal, in order */
  tessi_coord_vec_t ends;
  tessi_coord_vec_t samples; /* that stand for a far goal's area */
} tessi_portal_tree_t;

void tessi_portal_tree_free(tessi_portal_tree_t *tree);

/* Walls aside, to the nearest tile of a goal that has one in the world. */
uint64_t tessi_steps_to_goal(const tess_nav_t *nav, tess_coord_t tile, const tess_goal_t *goal);

/* Whether a goal is one area that has many tiles. A tree from afar aims at only a few of those, so
 * its route may go on past the area's edge. */
static inline bool tessi_is_large_area(const tess_goal_t *goal) {
  return goal->kind == TESS_GOAL_WITHIN && goal->range >= 2 && tessi_goal_count(goal) == 1;
}

/* The highest level whose clusters are small beside a trip. Their portals are then close enough. */
uint32_t tessi_level_for(const tessi_clusters_t *clusters, tess_coord_t start,
                         const tess_goal_t *goal);

/* The request and the goal's tiles must last for as long as the tree is in use. */
tess_status_t tessi_portal_tree_plant(tessi_portal_tree_t *tree, const tessi_clusters_t *clusters,
                                      const tessi_request_t *request, const tess_goal_t *goal,
                                      uint32_t level, bool shared);

/* Climbs from an open tile. Says whether the tree can serve it: a shared one cannot where the start
 * is in one cluster with the goal. */
tess_status_t tessi_portal_tree_climb(tessi_portal_tree_t *tree, tess_coord_t start,
                                      tessi_ladder_t *ladder, bool *served);

typedef enum {
  TESSI_TREE_GROWING, /* the limit on work came first */
  TESSI_TREE_ARRIVED,
  TESSI_TREE_EXHAUSTED,
  TESSI_TREE_SPRAWLING /* the level above would be quicker */
} tessi_growth_t;

/* Grows until it has a ladder's best route, or its work has reached `until`. */
tess_status_t tessi_portal_tree_grow(tessi_portal_tree_t *tree, tessi_ladder_t *ladder,
                                     uint64_t until, tessi_growth_t *growth);

/* After it has arrived, gives that route. */
tess_status_t tessi_portal_tree_trace(const tessi_portal_tree_t *tree, const tessi_ladder_t *ladder,
                                      tessi_waypoint_vec_t *route);

#endif
