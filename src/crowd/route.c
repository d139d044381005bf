#include "crowd/route.h"

#include "base/hash.h"

#include <string.h>

/* ---- Traffic ---- */

void tessi_trail_count_within(tess_crowd_t *crowd, tessi_trail_t *trail, uint32_t steps, int change,
                              tess_box_t within) {
  for (; steps > 0; steps--) {
    const uint32_t direction = *--trail->after;
    tessi_spot_t *spot =
        tessi_box_contains(within, trail->tile) ? tessi_spot_at(crowd, trail->tile) : NULL;
    if (spot) tessi_count_traffic(spot, direction, change);
    trail->tile = tessi_coord_add(trail->tile, trail->moves->vector[direction]);
  }
}

void tessi_route_count_laid(tess_crowd_t *crowd, const tessi_agent_t *agent, const uint8_t *bytes,
                            int change) {
  if (agent->laid == 0) return;
  tessi_trail_t trail = tessi_trail(crowd, agent, bytes);
  tessi_trail_count(crowd, &trail, agent->laid, change);
}

void tessi_route_lay(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t count) {
  tessi_route_count_laid(crowd, agent, crowd->blocks.bytes.items, -1);
  agent->laid = (uint8_t)TESSI_MIN(count, TESSI_MAX_LAID);
  tessi_route_count_laid(crowd, agent, crowd->blocks.bytes.items, 1);
}

/* ---- Hashing: the sum of a term for each word of steps, so that words can be taken out ---- */

enum { WORD_STEPS = sizeof(uint64_t) };

/* Of the word's first `steps`. Blocks are whole words, so the rest can be read. */
static uint64_t term_of(const tess_crowd_t *crowd, const tessi_agent_t *agent, uint32_t index,
                        uint32_t steps) {
  uint64_t word;
  memcpy(&word, crowd->blocks.bytes.items + agent->route_at + (size_t)index * WORD_STEPS,
         sizeof word);
  return tessi_mix((word << (WORD_STEPS - steps) * 8) + index * 0xD1B54A32D192ED03U);
}

/* Takes out the words from that of step `steps` on, counting from the far end. */
static void retract_digest(const tess_crowd_t *crowd, const tessi_agent_t *agent, uint32_t steps) {
  tessi_record_t *record = tessi_record_of(crowd, agent);
  while (record->digested > steps / WORD_STEPS)
    record->digest -= term_of(crowd, agent, --record->digested, WORD_STEPS);
}

uint64_t tessi_route_hash(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  if (agent->length == 0) return 0;
  tessi_record_t *record = tessi_record_of(crowd, agent);
  const uint32_t next = agent->length - 1;
  retract_digest(crowd, agent, next);
  while (record->digested < next / WORD_STEPS)
    record->digest += term_of(crowd, agent, record->digested++, WORD_STEPS);
  return record->digest + term_of(crowd, agent, next / WORD_STEPS, next % WORD_STEPS + 1);
}

/* ---- Changing a route ---- */

static void set_end(tess_crowd_t *crowd, const tessi_agent_t *agent, tess_coord_t end) {
  const bool resting = tessi_agent_has(agent, TESSI_RESTING);
  /* A search that is under way starts at the old end. */
  if (crowd->long_search.holder == tessi_row_of(crowd, agent) + 1) tessi_restart_long_search(crowd);
  if (resting) tessi_board_count_home(crowd, agent, -1, crowd->world->shape.bounds);
  tessi_record_of(crowd, agent)->end = end;
  if (resting) tessi_board_count_home(crowd, agent, 1, crowd->world->shape.bounds);
}

static void move_to_block(tess_crowd_t *crowd, tessi_agent_t *agent, uint8_t grade, uint32_t at) {
  tessi_blocks_give(&crowd->blocks, agent->route_grade, agent->route_at);
  agent->route_grade = grade;
  agent->route_at = at;
  tessi_record_t *record = tessi_record_of(crowd, agent);
  record->digest = record->digested = 0;
}

void tessi_route_clear(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_route_lay(crowd, agent, 0);
  move_to_block(crowd, agent, 0, 0);
  agent->length = 0;
  tessi_agent_clear(agent, TESSI_USES_LINKS | TESSI_GATHERING | TESSI_GIVING_WAY |
                               TESSI_MAY_IMPROVE | TESSI_CHORES | TESSI_EVICTED);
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
  const uint32_t kept = agent->length - dropped;
  agent->length = kept + count;
  if (count == 0) return;
  retract_digest(crowd, agent, kept);
  tessi_blocks_touch(&crowd->blocks, agent->route_at + kept, count);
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
  tessi_agent_clear(agent, TESSI_GIVING_WAY);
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

tess_status_t tessi_route_to_place(tess_crowd_t *crowd, tessi_agent_t *agent,
                                   const tessi_survey_t *survey, uint32_t place) {
  tessi_code_t codes[TESSI_MAX_PLACES];
  uint32_t first = TESSI_MAX_PLACES;
  for (uint32_t at = place; at > 0; at = survey->places[at].parent)
    codes[--first] = survey->places[at].code;
  const tess_coord_t end = tessi_grid_tile(&crowd->board.grid, survey->places[place].node);
  return tessi_route_set(crowd, agent, 0, codes + first, TESSI_MAX_PLACES - first, end);
}
