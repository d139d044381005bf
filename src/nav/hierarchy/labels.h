/* What the parts of the search over portals share. */
#ifndef TESSI_NAV_LABELS_H
#define TESSI_NAV_LABELS_H

#include "nav/hierarchy/tree.h"

/* Past this, a sum of two weights could reach TESSI_NO_WEIGHT. */
enum { TESSI_HEAVIEST_ROUTE = 1 << 30 };

/* In units of about 10 ns, measured on the benchmark maps. */
enum {
  TESSI_WORK_PER_TILE = 6,
  TESSI_WORK_PER_PORTAL = 12,
  TESSI_WORK_PER_RUNG = 30,
  TESSI_WORK_PER_CLIMB = 100
};

static inline const tessi_nav_cluster_t *tessi_visited(const tessi_portal_tree_t *tree,
                                                       uint32_t visit) {
  return &tree->clusters->clusters.items[tree->visits.items[visit].id];
}

/* The visit to a cluster, which is begun if need be. */
tess_status_t tessi_tree_visit(tessi_portal_tree_t *tree, uint32_t id, uint32_t *visit);

/* The visit that stands for a leaf's cell: the highest above it that is not opened, or else its
 * own. Gives TESSI_ABSENT if there is no open tile. */
tess_status_t tessi_tree_resolve(tessi_portal_tree_t *tree, tess_coord_t leaf, uint32_t *visit);

/* Gives a visit its labels, if it has none. */
tess_status_t tessi_tree_label(tessi_portal_tree_t *tree, uint32_t visit);

tess_coord_t tessi_label_tile(const tessi_portal_tree_t *tree, uint32_t label);

/* Queues a label by its weight, or a seed by its box. */
tess_status_t tessi_tree_queue(tessi_portal_tree_t *tree, uint32_t label);
tess_status_t tessi_tree_queue_seed(tessi_portal_tree_t *tree, uint32_t seed);

/* The heap must not be empty. */
uint64_t tessi_tree_pop(tessi_portal_tree_t *tree);

/* Lowers the weights of a branch's group by the ways through one group of a child. `causes` gets
 * `first_cause` plus the child's column, for each that this lowers. */
typedef struct {
  const tessi_nav_cluster_t *branch;
  tessi_heading_t heading;
  const uint16_t *members; /* of the child's group */
  uint32_t count;
  const tessi_weight_t *from;
  uint32_t first_cause;
  tessi_weight_t *weights;
  uint32_t *causes;
} tessi_lift_t;

void tessi_lift(const tessi_clusters_t *clusters, tessi_lift_t *lift);

/* Labels and queues the goal's tiles in one of the seeds. */
tess_status_t tessi_tree_sow(tessi_portal_tree_t *tree, uint32_t seed);

#endif
