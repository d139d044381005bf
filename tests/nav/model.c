#include "scene.h"

#include <stdlib.h>
#include <string.h>

static tess_coord_t plus(tess_coord_t a, tess_coord_t b, int32_t times) {
  return AT3(a.x + b.x * times, a.y + b.y * times, a.z + b.z * times);
}

static int32_t along(tess_coord_t gap, tess_coord_t axis) {
  return gap.x * axis.x + gap.y * axis.y + gap.z * axis.z;
}

static bool is_move(const scene_t *scene, tess_coord_t gap) {
  for (uint32_t i = 0; i < scene->move_count; i++)
    if (same_tile(scene->moves[i], gap)) return true;
  return false;
}

static uint64_t regular_step(const scene_t *scene, tess_coord_t from, tess_coord_t to) {
  const tess_coord_t gap = plus(to, from, -1);
  if (!is_move(scene, gap)) return FAR;
  const uint64_t cost = (uint64_t)abs(cost_of(scene, to));
  const int32_t u = along(gap, scene->u), v = along(gap, scene->v);
  if (!scene->desc.diagonals) return cost;
  if (!u || !v) return cost * 408;
  const int clear =
      (cost_of(scene, plus(from, scene->u, u)) > 0) + (cost_of(scene, plus(from, scene->v, v)) > 0);
  return clear >= (scene->desc.diagonals == TESS_DIAGONALS_ONE_CLEAR ? 1 : 2) ? cost * 577 : FAR;
}

static uint64_t add_overlay(const tess_path_query_t *query, tess_coord_t from, tess_coord_t to,
                            uint64_t cost) {
  for (uint32_t i = 0; i < query->blocked_count; i++)
    if (same_tile(query->blocked[i], to)) return FAR;
  for (uint32_t i = 0; i < query->toll_count; i++) {
    if (!same_tile(query->tolls[i].from, from) || !same_tile(query->tolls[i].to, to)) continue;
    if (query->tolls[i].cost == TESS_NO_COST) return FAR;
    cost += query->tolls[i].cost;
  }
  return cost;
}

/* As if both ends were open. */
static uint64_t any_step(const scene_t *scene, const tess_path_query_t *query, tess_coord_t from,
                         tess_coord_t to) {
  uint64_t least = regular_step(scene, from, to);
  for (uint32_t i = 0; i < scene->link_count; i++) {
    const tess_link_t *link = &scene->links[i];
    const uint64_t cost = (uint64_t)link->cost * (scene->desc.diagonals ? 408 : 1);
    if (same_tile(link->from, from) && same_tile(link->to, to) && cost < least) least = cost;
  }
  return query && least != FAR ? add_overlay(query, from, to, least) : least;
}

uint64_t model_step(const scene_t *scene, const tess_path_query_t *query, tess_coord_t from,
                    tess_coord_t to) {
  return cost_of(scene, from) > 0 && cost_of(scene, to) > 0 ? any_step(scene, query, from, to)
                                                            : FAR;
}

/* ---- Goals ---- */

static uint64_t squared(const scene_t *scene, tess_coord_t gap) {
  return (uint64_t)along(gap, gap) + (uint64_t)(int64_t)(scene->hex ? gap.x * gap.y : 0);
}

static uint64_t steps(const scene_t *scene, tess_coord_t gap) {
  const int32_t u = along(gap, scene->u), v = along(gap, scene->v);
  const int32_t longer = abs(u) > abs(v) ? abs(u) : abs(v);
  const bool slanted = scene->desc.diagonals || (scene->hex && u * v < 0);
  const int32_t floors = abs(gap.x) + abs(gap.y) + abs(gap.z) - abs(u) - abs(v);
  return (uint64_t)floors + (uint64_t)(slanted ? longer : abs(u) + abs(v));
}

static tess_coord_t shortest_gap(const scene_t *scene, tess_coord_t corner, tess_coord_t target) {
  const int32_t side = (int32_t)scene->desc.footprint;
  tess_coord_t best = plus(target, corner, -1);
  for (int32_t i = 1; i < side * side; i++) {
    const tess_coord_t tile = plus(plus(corner, scene->u, i % side), scene->v, i / side);
    const tess_coord_t gap = plus(target, tile, -1);
    if (squared(scene, gap) < squared(scene, best)) best = gap;
  }
  return best;
}

static bool satisfies(const scene_t *scene, const tess_goal_t *goal, tess_coord_t target,
                      tess_coord_t tile) {
  if (!in_box(scene->bounds, target)) return false;
  if (goal->kind == TESS_GOAL_ON) return same_tile(tile, target);
  const tess_coord_t gap = shortest_gap(scene, tile, target);
  if (goal->kind == TESS_GOAL_BESIDE) return is_move(scene, gap);
  if (goal->metric == TESS_METRIC_STEPS) return steps(scene, gap) <= goal->range;
  return squared(scene, gap) <= (uint64_t)goal->range * goal->range;
}

int model_match(const scene_t *scene, const tess_goal_t *goal, tess_coord_t tile) {
  if (!goal->tiles) return satisfies(scene, goal, goal->tile, tile) ? 0 : -1;
  for (uint32_t i = 0; i < goal->tile_count; i++)
    if (satisfies(scene, goal, goal->tiles[i], tile)) return (int)i;
  return -1;
}

uint64_t model_squared(const scene_t *scene, const tess_goal_t *goal, tess_coord_t tile) {
  uint64_t least = FAR;
  for (uint32_t i = 0; i < (goal->tiles ? goal->tile_count : 1); i++) {
    const tess_coord_t target = goal->tiles ? goal->tiles[i] : goal->tile;
    if (!in_box(scene->bounds, target)) continue;
    const uint64_t distance = squared(scene, shortest_gap(scene, tile, target));
    if (distance < least) least = distance;
  }
  return least;
}

/* ---- Dijkstra ---- */

typedef struct {
  const scene_t *scene;
  model_rules_t rules;
  uint64_t *costs;
  uint32_t waiting[MAX_TILES], waiting_count;
} flood_t;

static void lower(flood_t *flood, uint32_t index, uint64_t cost) {
  if (flood->costs[index] == FAR) flood->waiting[flood->waiting_count++] = index;
  if (cost < flood->costs[index]) flood->costs[index] = cost;
}

static void relax(flood_t *flood, tess_coord_t here, tess_coord_t there) {
  const scene_t *scene = flood->scene;
  const model_rules_t *rules = &flood->rules;
  const int32_t rating = cost_of(scene, there);
  if (rating == 0 || (rating == UNKNOWN && !rules->through_unknown)) return;
  if (rules->box && !in_box(*rules->box, there)) return;
  const uint64_t step = rules->backward ? any_step(scene, rules->overlay, there, here)
                                        : any_step(scene, rules->overlay, here, there);
  if (step != FAR) lower(flood, index_of(scene, there), flood->costs[index_of(scene, here)] + step);
}

static uint32_t take_cheapest(flood_t *flood) {
  uint32_t best = 0;
  for (uint32_t i = 1; i < flood->waiting_count; i++)
    if (flood->costs[flood->waiting[i]] < flood->costs[flood->waiting[best]]) best = i;
  const uint32_t index = flood->waiting[best];
  flood->waiting[best] = flood->waiting[--flood->waiting_count];
  return index;
}

void model_flood(const scene_t *scene, model_rules_t rules, uint64_t costs[MAX_TILES]) {
  flood_t flood = {.scene = scene, .rules = rules};
  flood.costs = costs;
  for (uint32_t i = 0; i < scene->tile_count; i++)
    if (costs[i] == 0) flood.waiting[flood.waiting_count++] = i;
  for (bool entered_unknown = false; flood.waiting_count;) {
    const uint32_t index = take_cheapest(&flood);
    const tess_coord_t here = tile_of(scene, index);
    for (uint32_t i = 0; i < scene->move_count; i++)
      relax(&flood, here, plus(here, scene->moves[i], 1));
    for (uint32_t i = 0; i < scene->link_count; i++) {
      const tess_link_t *link = &scene->links[i];
      if (same_tile(rules.backward ? link->to : link->from, here))
        relax(&flood, here, rules.backward ? link->from : link->to);
    }
    if (scene->costs[index] != UNKNOWN || entered_unknown) continue;
    entered_unknown = true;
    for (uint32_t i = 0; i < scene->tile_count; i++)
      if (scene->costs[i] == UNKNOWN) lower(&flood, i, costs[index] + 1);
  }
}

void expect_route(const scene_t *scene, const tess_path_query_t *overlay, const tess_coord_t *tiles,
                  uint32_t length, uint32_t cost) {
  uint64_t total = 0;
  expect(scene, length > 0 && cost_of(scene, tiles[0]) > 0);
  for (uint32_t i = 1; i < length; i++) {
    const uint64_t step = model_step(scene, overlay, tiles[i - 1], tiles[i]);
    expect(scene, step != FAR);
    total += step;
  }
  expect(scene, total == cost);
}

void expect_same_path(const scene_t *scene, const tess_path_t *a, const tess_path_t *b) {
  expect(scene, a->status == b->status && a->cost == b->cost && a->goal_index == b->goal_index);
  expect(scene, a->work == b->work && a->length == b->length);
  expect(scene, !a->length || memcmp(a->tiles, b->tiles, a->length * sizeof *a->tiles) == 0);
}
