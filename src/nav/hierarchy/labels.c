#include "nav/hierarchy/labels.h"

void tessi_portal_tree_free(tessi_portal_tree_t *tree) {
  void *const arrays[] = {tree->visit_by_id.items, tree->visits.items, tree->weights.items,
                          tree->labels.items,      tree->heap.items,   tree->targets.items,
                          tree->seeds.items,       tree->ends.items,   tree->samples.items};
  for (size_t i = 0; i < TESSI_COUNT(arrays); i++) tessi_release(tree->env, arrays[i]);
}

tess_status_t tessi_tree_visit(tessi_portal_tree_t *tree, uint32_t id, uint32_t *visit) {
  if (tree->visit_by_id.items[id] == 0) {
    const tessi_tree_visit_t begun = {.id = id,
                                      .first_label = TESSI_ABSENT,
                                      .first_target = TESSI_ABSENT,
                                      .opened = !tree->clusters->clusters.items[id].tabled};
    TESSI_TRY(TESSI_PUSH(tree->env, &tree->visits, begun));
    tree->visit_by_id.items[id] = tree->visits.count;
  }
  *visit = tree->visit_by_id.items[id] - 1;
  return TESS_OK;
}

tess_status_t tessi_tree_resolve(tessi_portal_tree_t *tree, tess_coord_t leaf, uint32_t *visit) {
  const tessi_clusters_t *clusters = tree->clusters;
  uint32_t level = tree->level;
  uint32_t id = tessi_cluster_id(clusters, tessi_cell_above(clusters, leaf, level), level);
  while (id != TESSI_ABSENT) {
    TESSI_TRY(tessi_tree_visit(tree, id, visit));
    if (level == 0 || !tree->visits.items[*visit].opened) return TESS_OK;
    const tess_coord_t below = tessi_cell_above(clusters, leaf, --level);
    id = clusters->clusters.items[id].children[tessi_child_index(clusters, below)];
  }
  *visit = TESSI_ABSENT;
  return TESS_OK;
}

/* A row may be added to the last group's weights, so there are enough to spare for its padding. */
tess_status_t tessi_tree_label(tessi_portal_tree_t *tree, uint32_t visit) {
  tessi_tree_visit_t *record = &tree->visits.items[visit];
  if (record->first_label != TESSI_ABSENT) return TESS_OK;
  const tessi_nav_cluster_t *cluster = tessi_visited(tree, visit);
  const uint32_t count = record->opened ? (uint32_t)tessi_box_volume(cluster->box)
                                        : cluster->portal_count + TESSI_LANES;
  const uint32_t first = tree->labels.count;
  if (first + count >= TESSI_BY_LINK) return TESS_ERROR_MEMORY;
  TESSI_TRY(TESSI_RESERVE(tree->env, &tree->weights, first + count));
  TESSI_TRY(TESSI_RESERVE(tree->env, &tree->labels, first + count));
  for (uint32_t i = 0; i < count; i++) {
    tree->weights.items[first + i] = TESSI_NO_WEIGHT;
    tree->labels.items[first + i] = (tessi_label_t){visit, TESSI_ABSENT, TESSI_ABSENT};
  }
  record->first_label = first;
  tree->labels.count += count;
  tree->work += count / 16;
  return TESS_OK;
}

tess_coord_t tessi_label_tile(const tessi_portal_tree_t *tree, uint32_t label) {
  const uint32_t visit = tree->labels.items[label].visit;
  const tessi_nav_cluster_t *cluster = tessi_visited(tree, visit);
  const uint32_t index = label - tree->visits.items[visit].first_label;
  return tree->visits.items[visit].opened ? tessi_box_tile(&cluster->box, index)
                                          : cluster->stops[index].tile;
}

/* ---- The heap ---- */

static tess_status_t push(tessi_portal_tree_t *tree, uint32_t key, uint32_t what) {
  TESSI_TRY(TESSI_RESERVE_MORE(tree->env, &tree->heap, 2));
  uint64_t *heap = tree->heap.items;
  const uint64_t item = (uint64_t)key << 32 | what;
  size_t at = tree->heap.count++;
  for (; at > 0 && heap[(at - 1) / 2] > item; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
  heap[at] = item;
  return TESS_OK;
}

/* The hole sinks to the bottom with no branch to mispredict, and the last item rises from there. */
uint64_t tessi_tree_pop(tessi_portal_tree_t *tree) {
  uint64_t *heap = tree->heap.items;
  const size_t count = --tree->heap.count;
  const uint64_t least = heap[0], moved = heap[count];
  size_t at = 0;
  for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
    child += heap[child + 1] < heap[child];
    heap[at] = heap[child];
  }
  for (; at > 0 && heap[(at - 1) / 2] > moved; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
  heap[at] = moved;
  return least;
}

static uint32_t estimate(const tessi_portal_tree_t *tree, tess_coord_t tile) {
  if (tree->shared) return 0;
  const tess_nav_t *nav = tree->clusters->nav;
  const uint64_t weight =
      tessi_weight_of_cost(nav, tessi_heuristic_estimate(&tree->heuristic, nav, tile));
  return (uint32_t)TESSI_MIN(weight, TESSI_HEAVIEST_ROUTE);
}

tess_status_t tessi_tree_queue(tessi_portal_tree_t *tree, uint32_t label) {
  tessi_label_t *record = &tree->labels.items[label];
  if (record->estimate == TESSI_ABSENT)
    record->estimate = estimate(tree, tessi_label_tile(tree, label));
  return push(tree, tree->weights.items[label] + record->estimate, label);
}

tess_status_t tessi_tree_queue_seed(tessi_portal_tree_t *tree, uint32_t seed) {
  const tess_box_t box = tessi_visited(tree, (uint32_t)tree->seeds.items[seed].value)->box;
  const tess_coord_t start = tree->request->start;
  const tess_coord_t nearest = tessi_coord_add(start, tessi_gap_to_box(start, box));
  /* With shortcuts, or on a hex lattice, another tile of the box may have a lower estimate. */
  const bool is_least = !tree->shared && tree->heuristic.by_shortcut == UINT64_MAX;
  const uint32_t key = is_least ? estimate(tree, nearest) >> tree->clusters->nav->moves.hex : 0;
  return push(tree, key, TESSI_TO_END + seed);
}

/* ---- Lifting ---- */

TESSI_INLINE void lift_kernel(tessi_lift_t *lift) {
  const uint32_t width = lift->branch->stops[lift->members[0]].count;
  for (uint32_t column = 0; column < width; column += TESSI_LANES) {
    tessi_weight_t least[TESSI_LANES];
    uint32_t causes[TESSI_LANES];
    TESSI_FOR_LANES(lane) least[lane] = TESSI_NO_WEIGHT;
    TESSI_FOR_LANES(lane) causes[lane] = 0;
    for (uint32_t i = 0; i < lift->count; i++) {
      const tessi_weight_t *row = tessi_row(lift->branch, lift->heading, lift->members[i]) + column;
      const tessi_weight_t so_far =
          lift->from[i] <= TESSI_HEAVIEST_ROUTE ? lift->from[i] : TESSI_NO_WEIGHT;
      const uint32_t cause = lift->first_cause + i;
      TESSI_FOR_LANES(lane) {
        const tessi_weight_t weight = row[lane] + so_far;
        causes[lane] = weight < least[lane] ? cause : causes[lane];
        least[lane] = TESSI_MIN(least[lane], weight);
      }
    }
    tessi_weight_t *restrict old_weights = &lift->weights[column];
    uint32_t *restrict old_causes = &lift->causes[column];
    TESSI_FOR_LANES(lane) {
      const uint32_t lowers = 0U - (least[lane] < old_weights[lane]);
      old_causes[lane] = (causes[lane] & lowers) | (old_causes[lane] & ~lowers);
      old_weights[lane] = TESSI_MIN(old_weights[lane], least[lane]);
    }
  }
}

TESSI_VECTORIZED(lift_rows, lift_kernel, tessi_lift_t)

void tessi_lift(const tessi_clusters_t *clusters, tessi_lift_t *lift) {
  lift_rows(clusters->wide, lift);
}
