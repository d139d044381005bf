#include "nav/hierarchy/labels.h"

/* After so many crossings, starting again on the level above is quicker. Only a route that winds
 * far from its ends needs as many. A shared tree must reach every way, and is worth more. */
enum { MOST_CROSSINGS = 300, MOST_SHARED_CROSSINGS = 2000 };

/* ---- From the start up ---- */

static bool climb_branch(tessi_portal_tree_t *tree, tessi_ladder_t *ladder, uint32_t level) {
  const tessi_clusters_t *clusters = tree->clusters;
  const tessi_nav_cluster_t *child = ladder->rungs[level - 1].cluster;
  const tessi_nav_cluster_t *branch =
      tessi_cluster_in_cell(clusters, tessi_cell_above(clusters, child->cell, 1), level);
  const uint16_t *members =
      &branch->members[branch->first_member[tessi_child_index(clusters, child->cell)] +
                       ladder->first];
  const tessi_weight_t *from = ladder->rungs[level - 1].weights;
  for (uint32_t i = 0; i < ladder->count; i++)
    tree->too_heavy |= from[i] != TESSI_NO_WEIGHT && from[i] > TESSI_HEAVIEST_ROUTE;
  tessi_fill_weights(ladder->rungs[level].weights, branch->width);
  tessi_lift(clusters, &(tessi_lift_t){branch, TESSI_FORWARD, members, ladder->count, from, 0,
                                       ladder->rungs[level].weights, ladder->rungs[level].below});
  ladder->rungs[level].cluster = branch;
  ladder->first = ladder->rungs[level].first = branch->stops[members[0]].first;
  ladder->count = branch->stops[members[0]].count;
  tree->work += TESSI_WORK_PER_RUNG;
  return ladder->count > 0;
}

static void climb_to(tessi_portal_tree_t *tree, tessi_ladder_t *ladder, uint32_t top) {
  const tessi_clusters_t *clusters = tree->clusters;
  const tessi_nav_cluster_t *leaf =
      tessi_cluster_in_cell(clusters, tessi_home_leaf(clusters, ladder->start), 0);
  const uint32_t portal =
      tessi_leaf_weigh(clusters, leaf, ladder->start, TESSI_FORWARD, ladder->rungs[0].weights);
  tree->work += TESSI_WORK_PER_CLIMB;
  ladder->first = ladder->count = 0;
  if (portal == TESSI_ABSENT) return;
  ladder->rungs[0].cluster = leaf;
  ladder->first = ladder->rungs[0].first = leaf->stops[portal].first;
  ladder->count = leaf->stops[portal].count;
  for (uint32_t level = 1; level <= top && climb_branch(tree, ladder, level);) level++;
}

static const tessi_weight_t *highest_rung(const tessi_ladder_t *ladder) {
  return ladder->rungs[ladder->rung_count ? ladder->rung_count - 1 : 0].weights;
}

/* Finds the lightest whole route among the labels of the start's cluster, and of equals the first.
 */
static void look_for_route(const tessi_portal_tree_t *tree, tessi_ladder_t *ladder) {
  const uint32_t first = tree->visits.items[ladder->visit].first_label;
  const tessi_weight_t *rung = highest_rung(ladder);
  ladder->lightest = TESSI_NO_WEIGHT;
  for (uint32_t i = 0; first != TESSI_ABSENT && i < ladder->count; i++) {
    const tessi_weight_t weight = rung[i] + tree->weights.items[first + ladder->first + i];
    if (weight >= ladder->lightest) continue;
    ladder->lightest = weight;
    ladder->best = first + ladder->first + i;
  }
}

tess_status_t tessi_portal_tree_climb(tessi_portal_tree_t *tree, tess_coord_t start,
                                      tessi_ladder_t *ladder, bool *served) {
  ladder->start = start;
  TESSI_TRY(tessi_tree_resolve(tree, tessi_home_leaf(tree->clusters, start), &ladder->visit));
  const tessi_tree_visit_t *visit = &tree->visits.items[ladder->visit];
  const tessi_nav_cluster_t *cluster = tessi_visited(tree, ladder->visit);
  *served = visit->opened || visit->goal_tiles == 0;
  if (!*served) return TESS_OK;
  if (visit->opened) {
    ladder->rung_count = ladder->rungs[0].weights[0] = 0;
    ladder->first = tessi_box_index(&cluster->box, start);
    ladder->count = 1;
  } else {
    ladder->rung_count = cluster->level + 1;
    climb_to(tree, ladder, cluster->level);
  }
  ladder->nearest = TESSI_NO_WEIGHT;
  for (uint32_t i = 0; i < ladder->count; i++)
    ladder->nearest = TESSI_MIN(ladder->nearest, highest_rung(ladder)[i]);
  return TESS_OK;
}

/* ---- From the goal out ---- */

/* The label of a tile in a visited cluster, or TESSI_ABSENT. */
static tess_status_t label_of(tessi_portal_tree_t *tree, uint32_t visit, tess_coord_t tile,
                              uint32_t *label) {
  *label = TESSI_ABSENT;
  if (visit == TESSI_ABSENT) return TESS_OK;
  const tessi_nav_cluster_t *cluster = tessi_visited(tree, visit);
  const uint32_t index = tree->visits.items[visit].opened
                             ? tessi_box_index(&cluster->box, tile)
                             : tessi_find_portal(tree->clusters, cluster, tile);
  if (index == TESSI_ABSENT) return TESS_OK;
  TESSI_TRY(tessi_tree_label(tree, visit));
  *label = tree->visits.items[visit].first_label + index;
  return TESS_OK;
}

static bool lower(tessi_portal_tree_t *tree, uint32_t label, uint64_t weight, uint32_t next) {
  if (label == TESSI_ABSENT || weight >= tree->weights.items[label]) return false;
  tree->weights.items[label] = (tessi_weight_t)weight;
  tree->labels.items[label].next = next;
  return true;
}

/* The weight of going by a step into the tile of a label, and on from there. */
static uint64_t weight_by(tessi_portal_tree_t *tree, uint32_t label, tessi_node_t node,
                          const tessi_step_t *step) {
  const uint32_t toll = tessi_request_toll(tree->request, step->node, node);
  if (toll == TESS_NO_COST) return TESSI_NO_WEIGHT;
  const uint64_t weight = tree->weights.items[label] +
                          tessi_weight_of_cost(tree->clusters->nav, (uint64_t)step->cost + toll);
  tree->too_heavy |= weight >= TESSI_NO_WEIGHT;
  return weight;
}

static tess_status_t cross_tiles(tessi_portal_tree_t *tree, uint32_t label, tess_coord_t tile) {
  const tess_nav_t *nav = tree->clusters->nav;
  const uint32_t visit = tree->labels.items[label].visit;
  const tess_box_t *box = &tessi_visited(tree, visit)->box;
  const tessi_node_t node = tessi_grid_node(&nav->grid, tile);
  const tessi_weight_t so_far = tree->weights.items[label];
  tessi_step_t step;
  tree->work += TESSI_WORK_PER_TILE;
  for (tessi_steps_t it = tessi_steps(nav, node, TESSI_BACKWARD);
       tessi_steps_next(&it, &step) && step.code < TESSI_FIRST_LINK;) {
    const tess_coord_t before = tessi_coord_add(tile, nav->moves.vector[step.code]);
    if (!tessi_box_contains(*box, before)) continue;
    const uint32_t other = tree->visits.items[visit].first_label + tessi_box_index(box, before);
    /* Most steps are no better even before their toll, which is dear to look up. */
    const tessi_weight_t known = tree->weights.items[other];
    if (known != TESSI_NO_WEIGHT && known <= so_far + tessi_weight_of_cost(nav, step.cost))
      continue;
    tree->work += TESSI_WORK_PER_TOLL;
    if (lower(tree, other, weight_by(tree, label, node, &step), label))
      TESSI_TRY(tessi_tree_queue(tree, other));
  }
  return TESS_OK;
}

/* Labels what leads to a label's tile within its cluster. */
static tess_status_t cross(tessi_portal_tree_t *tree, uint32_t label, tess_coord_t tile) {
  const tessi_tree_visit_t *visit = &tree->visits.items[tree->labels.items[label].visit];
  if (visit->opened) return cross_tiles(tree, label, tile);
  const tessi_nav_cluster_t *cluster = &tree->clusters->clusters.items[visit->id];
  const tessi_stop_t *portal = &cluster->stops[label - visit->first_label];
  const tessi_weight_t *row = tessi_row(cluster, TESSI_BACKWARD, label - visit->first_label);
  const uint32_t first = visit->first_label + portal->first, count = portal->count;
  const tessi_weight_t so_far = tree->weights.items[label];
  const tessi_weight_t *weights = &tree->weights.items[first];
  tree->work += TESSI_WORK_PER_PORTAL;
  tree->crossings += cluster->level == tree->level;
  uint8_t lowered[TESSI_MAX_GROUP];
  uint32_t lowered_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    lowered[lowered_count] = (uint8_t)i;
    lowered_count += so_far + row[i] < weights[i];
  }
  for (uint32_t i = 0; i < lowered_count; i++) {
    lower(tree, first + lowered[i], so_far + row[lowered[i]], label);
    TESSI_TRY(tessi_tree_queue(tree, first + lowered[i]));
  }
  return TESS_OK;
}

static tess_status_t follow_links(tessi_portal_tree_t *tree, uint32_t label, tessi_node_t node) {
  const tess_nav_t *nav = tree->clusters->nav;
  tessi_step_t step;
  for (tessi_steps_t it = tessi_steps(nav, node, TESSI_BACKWARD); tessi_steps_next(&it, &step);) {
    if (step.code < TESSI_FIRST_LINK) continue;
    const tess_coord_t tile = tessi_grid_tile(&nav->grid, step.node);
    const tess_box_t leaves = tessi_cells_holding(tree->clusters, (tess_box_t){tile, tile}, 0);
    const uint64_t weight = weight_by(tree, label, node, &step);
    tree->work += TESSI_WORK_PER_PORTAL;
    TESSI_FOR_EACH(leaf, leaves) {
      uint32_t visit, other;
      TESSI_TRY(tessi_tree_resolve(tree, leaf, &visit));
      TESSI_TRY(label_of(tree, visit, tile, &other));
      if (lower(tree, other, weight, TESSI_BY_LINK + label))
        TESSI_TRY(tessi_tree_queue(tree, other));
    }
  }
  return TESS_OK;
}

/* A way that came through a table need not go through it again, as it holds the best ways. */
static tess_status_t settle(tessi_portal_tree_t *tree, uint32_t label, tessi_ladder_t *ladder) {
  const tessi_clusters_t *clusters = tree->clusters;
  const tess_nav_t *nav = clusters->nav;
  const tessi_label_t record = tree->labels.items[label];
  const tessi_nav_cluster_t *cluster = tessi_visited(tree, record.visit);
  const tess_coord_t tile = tessi_label_tile(tree, label);
  bool near_start = record.visit == ladder->visit;
  if (tree->visits.items[record.visit].opened || tessi_is_by_link(record.next))
    TESSI_TRY(cross(tree, label, tile));
  const tess_box_t leaves = tessi_cells_holding(clusters, (tess_box_t){tile, tile}, 0);
  TESSI_FOR_EACH(leaf, leaves) {
    if (tessi_coord_equal(tessi_cell_above(clusters, leaf, cluster->level), cluster->cell))
      continue;
    uint32_t visit, twin;
    TESSI_TRY(tessi_tree_resolve(tree, leaf, &visit));
    TESSI_TRY(label_of(tree, visit, tile, &twin));
    if (!lower(tree, twin, tree->weights.items[label], label)) continue;
    near_start |= visit == ladder->visit;
    TESSI_TRY(cross(tree, twin, tile));
  }
  const bool linked =
      cluster->linked && nav->cells.items[tessi_grid_node(&nav->grid, tile)] & TESSI_CELL_LINKED;
  if (linked) TESSI_TRY(follow_links(tree, label, tessi_grid_node(&nav->grid, tile)));
  if (near_start || linked) look_for_route(tree, ladder);
  return TESS_OK;
}

static bool sprawls(const tessi_portal_tree_t *tree) {
  return tree->crossings > (tree->shared ? MOST_SHARED_CROSSINGS : MOST_CROSSINGS) &&
         tree->level + 1 < tree->clusters->level_count;
}

/* A shared tree goes on until every route as light as the best is final, so that the first of them
 * is the same however far it has grown. */
static bool has_arrived(const tessi_portal_tree_t *tree, const tessi_ladder_t *ladder) {
  if (ladder->lightest == TESSI_NO_WEIGHT) return false;
  if (tree->heap.count == 0) return true;
  const uint64_t key = tree->heap.items[0] >> 32;
  return tree->shared ? key + ladder->nearest > ladder->lightest : key >= ladder->lightest;
}

tess_status_t tessi_portal_tree_grow(tessi_portal_tree_t *tree, tessi_ladder_t *ladder,
                                     uint64_t until, tessi_growth_t *growth) {
  look_for_route(tree, ladder); /* it may have grown for another start since */
  for (;;) {
    *growth = has_arrived(tree, ladder)                                     ? TESSI_TREE_ARRIVED
              : tree->heap.count == 0 || ladder->nearest == TESSI_NO_WEIGHT ? TESSI_TREE_EXHAUSTED
              : sprawls(tree)                                               ? TESSI_TREE_SPRAWLING
                                                                            : TESSI_TREE_GROWING;
    if (*growth != TESSI_TREE_GROWING || tree->work >= until) return TESS_OK;
    const uint64_t item = tessi_tree_pop(tree);
    const uint32_t label = (uint32_t)item;
    if (label >= TESSI_TO_END) {
      TESSI_TRY(tessi_tree_sow(tree, label - TESSI_TO_END));
      look_for_route(tree, ladder);
    } else if (tree->weights.items[label] > TESSI_HEAVIEST_ROUTE) {
      tree->too_heavy = true;
    } else if (item >> 32 == tree->weights.items[label] + tree->labels.items[label].estimate) {
      TESSI_TRY(settle(tree, label, ladder));
    }
  }
}

/* ---- The route ---- */

static tess_status_t add_leg(const tessi_portal_tree_t *tree, const tessi_nav_cluster_t *cluster,
                             tess_coord_t from, tess_coord_t to, tessi_weight_t weight,
                             tessi_waypoint_vec_t *route) {
  if (tessi_coord_equal(from, to)) return TESS_OK;
  const uint16_t via = cluster ? tessi_via(tree->clusters, cluster, to) : TESSI_VIA_STEP;
  return TESSI_PUSH(tree->env, route, (tessi_waypoint_t){to, weight, via, 0});
}

/* These come out last first. */
static tess_status_t trace_ladder(const tessi_portal_tree_t *tree, const tessi_ladder_t *ladder,
                                  tessi_waypoint_vec_t *route) {
  uint32_t column = ladder->best - tree->visits.items[ladder->visit].first_label - ladder->first;
  for (uint32_t level = ladder->rung_count; level-- > 0;) {
    const tessi_nav_cluster_t *cluster = ladder->rungs[level].cluster;
    const tess_coord_t to = cluster->stops[ladder->rungs[level].first + column].tile;
    tessi_weight_t weight = ladder->rungs[level].weights[column];
    tess_coord_t from = ladder->start;
    if (level > 0) {
      column = ladder->rungs[level].below[column];
      from = ladder->rungs[level - 1].cluster->stops[ladder->rungs[level - 1].first + column].tile;
      weight -= ladder->rungs[level - 1].weights[column];
    }
    TESSI_TRY(add_leg(tree, cluster, from, to, weight, route));
  }
  return TESS_OK;
}

/* A goal that moves by a quarter of its distance from a waypoint bends the route there by at most
 * 15 degrees. Near the goal, waypoints go at once. */
static void grant_leeway(const tessi_moves_t *moves, tessi_waypoint_vec_t *route) {
  enum { ONE_IN = 4, NEAR = 12 };
  for (uint32_t i = 1; i < route->count; i++) {
    const uint64_t steps =
        tessi_moves_steps(moves, tessi_coord_sub(route->items[i].tile, route->items[0].tile));
    route->items[i].leeway =
        (uint16_t)TESSI_MIN((TESSI_MAX(steps, NEAR) - NEAR) / ONE_IN, UINT16_MAX);
  }
}

tess_status_t tessi_portal_tree_trace(const tessi_portal_tree_t *tree, const tessi_ladder_t *ladder,
                                      tessi_waypoint_vec_t *route) {
  route->count = 0;
  tess_coord_t from = tessi_label_tile(tree, ladder->best);
  for (uint32_t label = ladder->best; label < TESSI_TO_END;) {
    const tessi_label_t *record = &tree->labels.items[label];
    if (record->next == TESSI_ABSENT) break;
    const bool by_link = tessi_is_by_link(record->next), ends = record->next >= TESSI_TO_END;
    const uint32_t next = record->next - (by_link ? TESSI_BY_LINK : 0);
    const tess_coord_t to =
        ends ? tree->ends.items[next - TESSI_TO_END] : tessi_label_tile(tree, next);
    const bool by_step = by_link || tree->visits.items[record->visit].opened;
    const tessi_weight_t weight =
        tree->weights.items[label] - (ends ? 0 : tree->weights.items[next]);
    TESSI_TRY(add_leg(tree, by_step ? NULL : tessi_visited(tree, record->visit), from, to, weight,
                      route));
    from = to;
    label = next;
  }
  tessi_reverse_waypoints(route->items, route->count);
  TESSI_TRY(trace_ladder(tree, ladder, route));
  grant_leeway(&tree->clusters->nav->moves, route);
  return TESS_OK;
}
