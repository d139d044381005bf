/* Beginning a search over portals: which clusters are opened, and the labels of the goal. */
#include "nav/hierarchy/builder.h"
#include "nav/hierarchy/labels.h"

/* Climbing from this many tiles takes about as long as searching a leaf. */
enum { MOST_GOAL_TILES = 24 };

uint64_t tessi_steps_to_goal(const tess_nav_t *nav, tess_coord_t tile, const tess_goal_t *goal) {
  uint32_t nearest = 0;
  if (goal->tiles) tessi_goal_squared(nav, goal, tile, &nearest);
  const uint64_t steps =
      tessi_moves_steps(&nav->moves, tessi_coord_sub(tessi_goal_targets(goal)[nearest], tile));
  return steps - TESSI_MIN(steps, goal->range);
}

uint32_t tessi_level_for(const tessi_clusters_t *clusters, tess_coord_t start,
                         const tess_goal_t *goal) {
  const uint64_t steps = tessi_steps_to_goal(clusters->nav, start, goal);
  const int32_t shift = TESSI_MAX(clusters->shift.x, clusters->shift.y);
  uint32_t level = 0;
  while (level + 1 < clusters->level_count && steps > (uint64_t)3 << shift << level) level++;
  return level;
}

static tess_status_t open_cell(tessi_portal_tree_t *tree, tess_coord_t cell, uint32_t level) {
  const uint32_t id = tessi_cluster_id(tree->clusters, cell, level);
  uint32_t visit;
  if (id == TESSI_ABSENT) return TESS_OK;
  TESSI_TRY(tessi_tree_visit(tree, id, &visit));
  tree->visits.items[visit].opened = true;
  return TESS_OK;
}

/* ---- Overlays ---- */

/* An overlay may part a tile from the portal that stands for it. So both sides of every face whose
 * portals depend on its tile are opened. */
static tess_status_t open_round(tessi_portal_tree_t *tree, tess_box_t leaves) {
  const tessi_clusters_t *clusters = tree->clusters;
  tess_box_t cells = leaves;
  for (uint32_t level = 0;; level++) {
    TESSI_FOR_EACH(cell, cells) TESSI_TRY(open_cell(tree, cell, level));
    if (level == tree->level) return TESS_OK;
    const tess_coord_t low = tessi_cell_above(clusters, leaves.min, level);
    const tess_coord_t high = tessi_cell_above(clusters, leaves.max, level);
    const tess_coord_t last = tessi_cell_above(clusters, clusters->last_leaf, level);
    cells.min = tessi_cell_above(
        clusters, tessi_coord_max(tessi_coord_sub(low, clusters->shared), (tess_coord_t){0}), 1);
    cells.max = tessi_cell_above(clusters,
                                 tessi_coord_min(tessi_coord_add(high, clusters->shared), last), 1);
  }
}

static tess_status_t open_overlay(tessi_portal_tree_t *tree) {
  const tessi_clusters_t *clusters = tree->clusters;
  const tessi_map_t *tolled = tree->request->tolled;
  const tess_coord_t depth = {TESSI_FACE_DEPTH, TESSI_FACE_DEPTH, TESSI_FACE_DEPTH};
  for (uint32_t i = 0; i < tolled->capacity; i++) {
    if (!tolled->entries[i].key) continue;
    const tess_coord_t tile =
        tessi_grid_tile(&clusters->nav->grid, (tessi_node_t)(tolled->entries[i].key - 1));
    const tess_box_t near = tessi_box_grown(clusters, (tess_box_t){tile, tile}, depth);
    TESSI_TRY(open_round(tree, tessi_cells_holding(clusters, near, 0)));
    tree->work += 2 * ((uint64_t)tree->level + 1);
  }
  return TESS_OK;
}

/* ---- Large areas ---- */

/* Whether a step back along an axis leads to a tile of the goal, short of a line of the lattice. */
static bool has_stand_in(const tess_nav_t *nav, const tess_goal_t *goal, tess_coord_t tile,
                         tessi_node_t node, int32_t spacing) {
  const tess_coord_t target = tessi_goal_targets(goal)[0], gap = tessi_coord_sub(tile, target);
  for (uint32_t side = 1; side < nav->moves.side_count; side += 2) {
    const tess_coord_t back = nav->moves.vector[side];
    if (abs(back.x) + abs(back.y) + abs(back.z) == 1 && tessi_nav_exits(nav, node) >> side & 1 &&
        (gap.x * back.x + gap.y * back.y + gap.z * back.z) % spacing != 0 &&
        tessi_goal_accepts(nav, goal, target, tessi_coord_add(tile, back)))
      return true;
  }
  return false;
}

/* Makes the goal a few of its tiles. Each of the others has a short way to one of those, so no part
 * of the area is lost, however walls cut it up. */
static tess_status_t sample_area(tessi_portal_tree_t *tree) {
  const tess_nav_t *nav = tree->clusters->nav;
  const tess_goal_t *goal = &tree->goal;
  const tess_coord_t target = tessi_goal_targets(goal)[0];
  const tess_box_t area = tessi_goal_area(nav, goal, target);
  tree->samples.count = 0;
  TESSI_FOR_EACH(tile, area) {
    const tessi_node_t node = tessi_grid_node(&nav->grid, tile);
    if (tessi_nav_is_open(nav, node) &&
        !has_stand_in(nav, goal, tile, node, (int32_t)goal->range) &&
        tessi_goal_accepts(nav, goal, target, tile))
      TESSI_TRY(TESSI_PUSH(tree->env, &tree->samples, tile));
  }
  tree->work += tessi_box_volume(area);
  tree->goal = (tess_goal_t){.tiles = tree->samples.items, .tile_count = tree->samples.count};
  return TESS_OK;
}

static bool is_far_area(const tessi_portal_tree_t *tree) {
  enum { MOST_TILES = 1 << 15, LEAST_STEPS = 24, STEPS_PER_RANGE = 2 };
  const tess_nav_t *nav = tree->clusters->nav;
  const tess_goal_t *goal = &tree->goal;
  if (tree->shared || tree->request->toll || !tessi_is_large_area(goal)) return false;
  const tess_box_t area = tessi_goal_area(nav, goal, tessi_goal_targets(goal)[0]);
  const uint64_t far = LEAST_STEPS + (uint64_t)STEPS_PER_RANGE * goal->range;
  return !tessi_box_is_empty(area) && tessi_box_volume(area) <= MOST_TILES &&
         tessi_steps_to_goal(nav, tree->request->start, goal) > far >> nav->shrink;
}

/* ---- Finding the goal's clusters ---- */

static tess_status_t bin_in_leaf(tessi_portal_tree_t *tree, tess_coord_t cell, uint32_t target,
                                 tess_box_t area) {
  const uint32_t id = tessi_cluster_id(tree->clusters, cell, 0);
  if (id == TESSI_ABSENT) return TESS_OK;
  uint32_t visit;
  TESSI_TRY(tessi_tree_visit(tree, id, &visit));
  tessi_tree_visit_t *record = &tree->visits.items[visit];
  if (record->first_target == TESSI_ABSENT) {
    const uint64_t key = tessi_cell_key(tree->clusters, cell, 0);
    TESSI_TRY(TESSI_PUSH(tree->env, &tree->seeds, (tessi_pair_t){key, visit}));
  } else if (tree->targets.items[record->first_target].value == target) {
    return TESS_OK;
  }
  TESSI_TRY(TESSI_PUSH(tree->env, &tree->targets, (tessi_pair_t){record->first_target, target}));
  record->first_target = tree->targets.count - 1;
  if (record->goal_tiles <= MOST_GOAL_TILES)
    record->goal_tiles +=
        (uint32_t)tessi_box_volume(tessi_box_intersection(area, tessi_visited(tree, visit)->box));
  tree->work += 2;
  return TESS_OK;
}

static tess_status_t bin_box(tessi_portal_tree_t *tree, tess_box_t box, uint32_t target,
                             tess_box_t area) {
  const tess_box_t cells = {tessi_home_leaf(tree->clusters, box.min),
                            tessi_home_leaf(tree->clusters, box.max)};
  TESSI_FOR_EACH(cell, cells) TESSI_TRY(bin_in_leaf(tree, cell, target, area));
  return TESS_OK;
}

/* Lists each target with the leaves where its tiles are at home, and those leaves as seeds. */
static tess_status_t bin_targets(tessi_portal_tree_t *tree) {
  const tess_nav_t *nav = tree->clusters->nav;
  for (uint32_t i = 0; i < tessi_goal_count(&tree->goal); i++) {
    const tess_box_t area = tessi_goal_area(nav, &tree->goal, tessi_goal_targets(&tree->goal)[i]);
    if (tessi_box_is_empty(area)) continue;
    if (!nav->grid.paged) {
      TESSI_TRY(bin_box(tree, area, i, area));
      continue;
    }
    for (tessi_chunk_walk_t walk = tessi_chunk_walk(nav->world, area); tessi_chunk_next(&walk);)
      TESSI_TRY(bin_box(tree, walk.box, i, area));
  }
  return TESS_OK;
}

/* Counts a leaf's tiles of the goal in the clusters above it, and opens those that cannot climb. */
static tess_status_t count_upward(tessi_portal_tree_t *tree, uint32_t leaf_visit) {
  const tessi_clusters_t *clusters = tree->clusters;
  const tessi_nav_cluster_t *leaf = tessi_visited(tree, leaf_visit);
  const uint32_t tiles = tree->visits.items[leaf_visit].goal_tiles;
  const tess_coord_t start = tessi_home_leaf(clusters, tree->request->start);
  bool opened = false;
  for (uint32_t level = 0, visit = leaf_visit; level <= tree->level; level++) {
    const tess_coord_t cell = tessi_cell_above(clusters, leaf->cell, level);
    if (level > 0)
      TESSI_TRY(tessi_tree_visit(tree, tessi_cluster_id(clusters, cell, level), &visit));
    tessi_tree_visit_t *record = &tree->visits.items[visit];
    if (level > 0 && record->goal_tiles <= MOST_GOAL_TILES) record->goal_tiles += tiles;
    opened |= record->opened || record->goal_tiles > MOST_GOAL_TILES ||
              (!tree->shared && tessi_coord_equal(cell, tessi_cell_above(clusters, start, level)));
    record->opened = opened;
  }
  return TESS_OK;
}

static tess_status_t list_seeds(tessi_portal_tree_t *tree) {
  tessi_pair_vec_t *seeds = &tree->seeds;
  for (uint32_t i = 0; i < seeds->count; i++)
    TESSI_TRY(count_upward(tree, (uint32_t)seeds->items[i].value));
  for (uint32_t i = 0; i < seeds->count; i++) {
    uint32_t visit;
    TESSI_TRY(tessi_tree_resolve(tree, tessi_visited(tree, (uint32_t)seeds->items[i].value)->cell,
                                 &visit));
    const tessi_nav_cluster_t *cluster = tessi_visited(tree, visit);
    seeds->items[i] =
        (tessi_pair_t){tessi_cell_key(tree->clusters, cluster->cell, cluster->level), visit};
  }
  tree->work += (uint64_t)seeds->count * 2 * ((uint64_t)tree->level + 1);
  tessi_sort_distinct(seeds);
  for (uint32_t i = 0; i < seeds->count; i++) TESSI_TRY(tessi_tree_queue_seed(tree, i));
  return TESS_OK;
}

tess_status_t tessi_portal_tree_plant(tessi_portal_tree_t *tree, const tessi_clusters_t *clusters,
                                      const tessi_request_t *request, const tess_goal_t *goal,
                                      uint32_t level, bool shared) {
  while (tree->visits.count)
    tree->visit_by_id.items[tree->visits.items[--tree->visits.count].id] = 0;
  TESSI_TRY(TESSI_RESERVE(tree->env, &tree->visit_by_id, clusters->clusters.count));
  tree->clusters = clusters;
  tree->request = request;
  tree->goal = *goal;
  tree->level = level;
  tree->shared = shared;
  tree->too_heavy = false;
  tree->crossings = 0;
  tree->labels.count = tree->heap.count = 0;
  tree->targets.count = tree->seeds.count = tree->ends.count = 0;
  if (!shared)
    tessi_heuristic_init(&tree->heuristic, clusters->nav, &(tess_goal_t){.tile = request->start},
                         TESSI_BACKWARD);
  if (request->toll) TESSI_TRY(open_overlay(tree));
  if (is_far_area(tree)) TESSI_TRY(sample_area(tree));
  TESSI_TRY(bin_targets(tree));
  return list_seeds(tree);
}

/* ---- Labelling the goal ---- */

static tess_status_t label_end(tessi_portal_tree_t *tree, uint32_t visit, tess_coord_t tile) {
  const tessi_nav_cluster_t *leaf = tessi_visited(tree, visit);
  uint32_t label = tree->visits.items[visit].first_label;
  if (tree->visits.items[visit].opened) {
    label += tessi_box_index(&leaf->box, tile);
    if (tree->weights.items[label] == 0) return TESS_OK;
    tree->weights.items[label] = 0;
    tree->labels.items[label].next = TESSI_ABSENT;
    return tessi_tree_queue(tree, label);
  }
  tessi_weight_t row[TESSI_MAX_GROUP];
  const uint32_t portal = tessi_leaf_weigh(tree->clusters, leaf, tile, TESSI_BACKWARD, row);
  tree->work += TESSI_WORK_PER_CLIMB;
  if (portal == TESSI_ABSENT) return TESS_OK;
  TESSI_TRY(TESSI_PUSH(tree->env, &tree->ends, tile));
  label += leaf->stops[portal].first;
  for (uint32_t i = 0; i < leaf->stops[portal].count; i++, label++) {
    if (row[i] >= tree->weights.items[label]) continue;
    tree->weights.items[label] = row[i];
    tree->labels.items[label].next = TESSI_TO_END + tree->ends.count - 1;
  }
  return TESS_OK;
}

static tess_status_t label_leaf(tessi_portal_tree_t *tree, uint32_t visit) {
  const tess_nav_t *nav = tree->clusters->nav;
  const tess_box_t home = tessi_home_box(tree->clusters, tessi_visited(tree, visit));
  for (uint64_t i = tree->visits.items[visit].first_target; i != TESSI_ABSENT;
       i = tree->targets.items[i].key) {
    const tess_coord_t target = tessi_goal_targets(&tree->goal)[tree->targets.items[i].value];
    const tess_box_t box = tessi_box_intersection(tessi_goal_area(nav, &tree->goal, target), home);
    tree->work += tessi_box_volume(box);
    TESSI_FOR_EACH(tile, box) {
      if (tessi_nav_is_open(nav, tessi_grid_node(&nav->grid, tile)) &&
          tessi_goal_accepts(nav, &tree->goal, target, tile))
        TESSI_TRY(label_end(tree, visit, tile));
    }
  }
  return TESS_OK;
}

static void lift_child(tessi_portal_tree_t *tree, uint32_t visit, uint32_t index, uint32_t below) {
  const tessi_nav_cluster_t *branch = tessi_visited(tree, visit),
                            *child = tessi_visited(tree, below);
  for (uint32_t first = 0; first < child->portal_count; first += child->stops[first].count) {
    const uint32_t from = tree->visits.items[below].first_label + first;
    const uint16_t *members = &branch->members[branch->first_member[index] + first];
    const tessi_stop_t *group = &branch->stops[members[0]];
    const uint32_t to = tree->visits.items[visit].first_label + group->first;
    bool reached = false;
    for (uint32_t i = 0; i < child->stops[first].count; i++) {
      const tessi_weight_t weight = tree->weights.items[from + i];
      reached |= weight != TESSI_NO_WEIGHT;
      tree->too_heavy |= weight != TESSI_NO_WEIGHT && weight > TESSI_HEAVIEST_ROUTE;
    }
    if (!reached) continue;
    uint32_t causes[TESSI_MAX_GROUP];
    for (uint32_t i = 0; i < tessi_whole_lanes(group->count); i++)
      causes[i] = tree->labels.items[to + i].next;
    tessi_lift(tree->clusters,
               &(tessi_lift_t){branch, TESSI_BACKWARD, members, child->stops[first].count,
                               &tree->weights.items[from], from, &tree->weights.items[to], causes});
    for (uint32_t i = 0; i < group->count; i++) tree->labels.items[to + i].next = causes[i];
    tree->work += TESSI_WORK_PER_RUNG;
  }
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each level */
static tess_status_t label_goal(tessi_portal_tree_t *tree, uint32_t visit) {
  const tessi_nav_cluster_t *cluster = tessi_visited(tree, visit);
  TESSI_TRY(tessi_tree_label(tree, visit));
  if (cluster->level == 0) return label_leaf(tree, visit);
  for (uint32_t index = 0; index < TESSI_MAX_CHILDREN; index++) {
    const uint32_t id = cluster->children[index];
    const uint32_t below = id == TESSI_ABSENT ? TESSI_ABSENT : tree->visit_by_id.items[id] - 1;
    if (below == TESSI_ABSENT || tree->visits.items[below].goal_tiles == 0) continue;
    TESSI_TRY(label_goal(tree, below));
    lift_child(tree, visit, index, below);
  }
  return TESS_OK;
}

tess_status_t tessi_tree_sow(tessi_portal_tree_t *tree, uint32_t seed) {
  const uint32_t visit = (uint32_t)tree->seeds.items[seed].value;
  TESSI_TRY(label_goal(tree, visit));
  if (tree->visits.items[visit].opened) return TESS_OK;
  const uint32_t first = tree->visits.items[visit].first_label;
  for (uint32_t i = 0; i < tessi_visited(tree, visit)->portal_count; i++)
    if (tree->weights.items[first + i] != TESSI_NO_WEIGHT)
      TESSI_TRY(tessi_tree_queue(tree, first + i));
  return TESS_OK;
}
