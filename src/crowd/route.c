#include "crowd/route.h"

#include <string.h>

/* Edits may have made laid steps illegal, or evicted their chunks, so these go by geometry. */
static void count_paged(tess_crowd_t *crowd, const tessi_agent_t *agent, int change,
                        tess_box_t within) {
  const tessi_moves_t *moves = &tessi_nav_of(crowd, agent)->moves;
  tess_coord_t tile = agent->tile;
  for (uint32_t i = 0; i < agent->laid; i++) {
    const uint32_t direction = *tessi_route_code(crowd, agent, i);
    tessi_spot_t *spot = tessi_box_contains(within, tile) ? tessi_spot_at(crowd, tile) : NULL;
    if (spot) tessi_count_traffic(spot, direction, change);
    tile = tessi_coord_add(tile, moves->vector[direction]);
  }
}

static void count_laid(tess_crowd_t *crowd, const tessi_agent_t *agent, int change) {
  if (agent->laid == 0) return;
  if (crowd->board.grid.paged) {
    count_paged(crowd, agent, change, crowd->world->shape.bounds);
    return;
  }
  const uint32_t *offset = tessi_nav_of(crowd, agent)->moves.offset;
  const tessi_code_t *next = tessi_route_code(crowd, agent, 0);
  tessi_spot_t *spots = crowd->board.spots.items;
  tessi_node_t node = agent->node;
  for (uint32_t i = 0, laid = agent->laid; i < laid; i++) {
    const uint32_t direction = *(next - i);
    tessi_count_traffic(&spots[node], direction, change);
    node += offset[direction];
  }
}

void tessi_route_lay(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t count) {
  count_laid(crowd, agent, -1);
  agent->laid = (uint8_t)TESSI_MIN(count, TESSI_MAX_LAID);
  count_laid(crowd, agent, 1);
}

void tessi_route_lay_within(tess_crowd_t *crowd, const tessi_agent_t *agent, tess_box_t box) {
  count_paged(crowd, agent, 1, box);
}

static void set_end(tess_crowd_t *crowd, const tessi_agent_t *agent, tess_coord_t end) {
  const bool resting = tessi_agent_has(agent, TESSI_RESTING);
  if (resting) tessi_board_count_home(crowd, agent, -1, crowd->world->shape.bounds);
  tessi_record_of(crowd, agent)->end = end;
  if (resting) tessi_board_count_home(crowd, agent, 1, crowd->world->shape.bounds);
}

static void move_to_block(tess_crowd_t *crowd, tessi_agent_t *agent, uint8_t grade, uint32_t at) {
  tessi_blocks_give(&crowd->blocks, agent->route_grade, agent->route_at);
  agent->route_grade = grade;
  agent->route_at = at;
}

void tessi_route_clear(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_route_lay(crowd, agent, 0);
  move_to_block(crowd, agent, 0, 0);
  agent->length = 0;
  tessi_agent_clear(agent, TESSI_USES_LINKS | TESSI_GATHERING | TESSI_MAY_IMPROVE | TESSI_CHORES |
                               TESSI_EVICTED);
  set_end(crowd, agent, agent->tile);
}

tess_status_t tessi_route_reserve(tess_crowd_t *crowd, tessi_agent_t *agent, uint64_t length) {
  if (length <= tessi_block_size(agent->route_grade)) return TESS_OK;
  const uint8_t grade = tessi_block_grade(length);
  uint32_t at;
  TESSI_TRY(tessi_blocks_take(tessi_crowd_env(crowd), &crowd->blocks, grade, &at));
  uint8_t *bytes = crowd->blocks.bytes.items;
  memcpy(bytes + at, bytes + agent->route_at, agent->length);
  move_to_block(crowd, agent, grade, at);
  return TESS_OK;
}

void tessi_route_replace(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t dropped,
                         const tessi_code_t *codes, uint32_t count) {
  agent->length += count - dropped;
  if (count == 0) return;
  tessi_code_t *next = tessi_route_code(crowd, agent, 0);
  uint32_t any_code = 0;
  for (uint32_t i = 0; i < count; i++) any_code |= *(next - i) = codes[i];
  if (any_code >= TESSI_FIRST_LINK) agent->flags |= TESSI_USES_LINKS;
}

tess_status_t tessi_route_set(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t kept,
                              const tessi_code_t *codes, uint32_t count, tess_coord_t end) {
  const uint8_t grade = tessi_block_grade((uint64_t)kept + count);
  uint32_t at;
  TESSI_TRY(tessi_blocks_take(tessi_crowd_env(crowd), &crowd->blocks, grade, &at));
  tessi_route_lay(crowd, agent, 0);
  if (kept > 0)
    memcpy(crowd->blocks.bytes.items + at + count, tessi_route_code(crowd, agent, kept - 1), kept);
  else
    tessi_agent_clear(agent, TESSI_USES_LINKS | TESSI_CHORES);
  move_to_block(crowd, agent, grade, at);
  agent->length = 0;
  tessi_route_replace(crowd, agent, 0, codes, count);
  agent->length += kept;
  set_end(crowd, agent, end);
  return TESS_OK;
}

/* ---- Sidesteps ---- */

static bool is_passable(const tess_crowd_t *crowd, const tessi_agent_t *agent, tessi_node_t node) {
  return !crowd->board.pins || !(tessi_marks_under(crowd, agent, node) & TESSI_SPOT_PINNED);
}

/* A step that the route was soon to take anyway can come first, if the way beside it is clear. */
static bool rejoin_alongside(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                             tessi_step_t step, tessi_rejoin_t *rejoin) {
  const uint32_t direction = step.code;
  for (uint32_t i = 0;; i++) {
    const uint32_t code = tessi_route_peek(crowd, agent, i);
    if (code == direction) {
      rejoin->dropped = i + 1;
      rejoin->count = i;
      return true;
    }
    if (i == TESSI_MAX_REJOIN || code >= TESSI_STAY || code == tessi_opposite(direction) ||
        !tessi_route_take(crowd, agent, i, &step.node) || !is_passable(crowd, agent, step.node))
      return false;
    rejoin->codes[i] = (tessi_code_t)code;
  }
}

/* Where three tiles touch, a step beside the route is on it or next to it again at once. */
static bool rejoin_across(const tess_crowd_t *crowd, const tessi_agent_t *agent, tessi_step_t step,
                          tessi_rejoin_t *rejoin) {
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  const tess_coord_t *vector = nav->moves.vector;
  tess_coord_t gap = vector[tessi_opposite(step.code)];
  bool found = false;
  for (uint32_t i = 0; i < TESSI_MAX_REJOIN && tessi_route_peek(crowd, agent, i) < TESSI_STAY;
       i++) {
    gap = tessi_coord_add(gap, vector[tessi_route_peek(crowd, agent, i)]);
    if (tessi_coord_equal(gap, (tess_coord_t){0})) {
      *rejoin = (tessi_rejoin_t){.dropped = i + 1};
      return true;
    }
    for (uint32_t exits = tessi_nav_exits(nav, step.node); exits; exits &= exits - 1) {
      if (!tessi_coord_equal(gap, vector[tessi_lowest_bit(exits)])) continue;
      *rejoin = (tessi_rejoin_t){i + 1, 1, {(tessi_code_t)tessi_lowest_bit(exits)}};
      found = true;
    }
  }
  return found;
}

static bool rejoin_by_link(const tess_crowd_t *crowd, const tessi_agent_t *agent, tessi_node_t node,
                           tessi_rejoin_t *rejoin) {
  tessi_steps_t steps = tessi_steps(tessi_nav_of(crowd, agent), node, TESSI_FORWARD);
  for (tessi_step_t back; tessi_steps_next(&steps, &back);) {
    if (back.node != agent->node) continue;
    *rejoin = (tessi_rejoin_t){0, 1, {(tessi_code_t)back.code}};
    return true;
  }
  return false;
}

bool tessi_route_find_rejoin(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                             const tessi_step_t *step, tessi_rejoin_t *rejoin) {
  if (step->code >= TESSI_FIRST_LINK) return rejoin_by_link(crowd, agent, step->node, rejoin);
  if (rejoin_alongside(crowd, agent, *step, rejoin)) return true;
  const tessi_moves_t *moves = &tessi_nav_of(crowd, agent)->moves;
  if ((moves->hex || moves->diagonals) && rejoin_across(crowd, agent, *step, rejoin)) return true;
  *rejoin = (tessi_rejoin_t){0, 1, {(tessi_code_t)tessi_opposite(step->code)}};
  return true;
}
