#include "crowd/route/closures.h"

#include <string.h>

enum { LEAST_MARGIN = 16, MOST_CLOSURES = 16 };

static tess_box_t *closures_of(const tess_crowd_t *crowd, const tessi_record_routing_t *route) {
  return (void *)(crowd->blocks.bytes.items + route->closures_at);
}

/* The place of the first that meets a box, or else their count. */
static uint32_t find_closure(const tess_crowd_t *crowd, const tessi_record_routing_t *route,
                             tess_box_t box) {
  uint32_t at = 0;
  while (at < route->closure_count &&
         tessi_box_is_empty(tessi_box_intersection(closures_of(crowd, route)[at], box)))
    at++;
  return at;
}

bool tessi_closures_meet(const tess_crowd_t *crowd, const tessi_agent_t *agent, tess_box_t box) {
  const tessi_record_routing_t *route = &tessi_record_of(crowd, agent)->route;
  return find_closure(crowd, route, box) < route->closure_count;
}

static void move_to_block(tess_crowd_t *crowd, tessi_record_routing_t *route, uint8_t grade,
                          uint32_t at, uint32_t count) {
  tessi_blocks_give(&crowd->blocks, route->closures_grade, route->closures_at);
  route->closures_grade = grade;
  route->closures_at = at;
  route->closure_count = count;
}

/* The margin grows with the box, so that a long line of agents takes only a few searches. */
static tess_box_t grown(tess_box_t box, tess_coord_t tile, tess_box_t bounds) {
  box = tessi_box_intersection(tessi_box_union(box, (tess_box_t){tile, tile}), bounds);
  const tess_coord_t extent = tessi_box_extent(box);
  const int32_t margin = TESSI_MAX(TESSI_MAX(extent.x, extent.y), extent.z) / 2;
  return tessi_box_union(box, tessi_box_widen((tess_box_t){tile, tile},
                                              (uint32_t)TESSI_MAX(margin, LEAST_MARGIN), bounds));
}

tess_status_t tessi_closures_add(tess_crowd_t *crowd, tessi_agent_t *agent, tess_coord_t tile,
                                 bool *is_new) {
  tessi_record_routing_t *route = &tessi_record_of(crowd, agent)->route;
  const tess_box_t bounds = crowd->world->shape.bounds;
  const tess_box_t near = tessi_box_widen((tess_box_t){tile, tile}, LEAST_MARGIN / 2, bounds);
  const uint32_t old_count = route->closure_count;
  *is_new = true;
  for (uint32_t i = 0; i < old_count; i++)
    *is_new &= !tessi_box_encloses(closures_of(crowd, route)[i], near);
  if (!*is_new) return TESS_OK;

  const uint32_t place = TESSI_MIN(find_closure(crowd, route, near), MOST_CLOSURES - 1);
  const uint32_t count = TESSI_MAX(old_count, place + 1);
  const uint8_t grade = tessi_block_grade((uint64_t)count * sizeof(tess_box_t));
  uint32_t at;
  TESSI_TRY(tessi_blocks_take(tessi_crowd_env(crowd), &crowd->blocks, grade, &at));
  memcpy(crowd->blocks.bytes.items + at, closures_of(crowd, route), old_count * sizeof(tess_box_t));
  move_to_block(crowd, route, grade, at, count);
  tess_box_t *closure = &closures_of(crowd, route)[place];
  *closure = grown(place < old_count ? *closure : TESSI_EMPTY_BOX, tile, bounds);
  tessi_agent_touch(crowd, agent);
  return TESS_OK;
}

void tessi_avoid_nobody(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_record_routing_t *route = &tessi_record_of(crowd, agent)->route;
  route->avoidance = TESSI_AVOIDS_NOBODY;
  move_to_block(crowd, route, 0, 0, 0);
}
