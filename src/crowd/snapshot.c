/* A crowd's agents, routes and goals in a snapshot: as they lie in memory, with what is derived.
 *
 * The board is as large as the world, so it is not kept. A restore moves each agent on it from
 * where it is to where it was, which mostly takes a few steps. */
#include "crowd/state.h"

#include "base/flow.h"

#include <string.h>

enum { LOOK_AHEAD = 24 };

/* What would otherwise have to be counted or linked again. */
typedef struct {
  uint32_t by_state[TESS_AGENT_STATE_COUNT], spare_blocks[TESSI_BLOCK_GRADES];
  uint32_t queued, oldest, newest;
  uint64_t outstanding;
} tallies_t;

tess_status_t tessi_crowd_save_agents(tess_crowd_t *crowd, tess_state_t *state) {
  tessi_stamp_t *stamp = &crowd->stamp;
  const tessi_array_t rows[] = {
      {"agents", crowd->agents.items, crowd->agents.count, sizeof(tessi_agent_t)},
      {"records", crowd->records.items, crowd->agents.count, sizeof(tessi_record_t)}};
  const tessi_array_t bytes = {"blocks", crowd->blocks.bytes.items, crowd->blocks.bytes.count, 1};
  const tessi_array_t goals = {"goals", crowd->goals.table.items, crowd->goals.table.count,
                               sizeof(tessi_shared_goal_t)};
  TESSI_TRY(tessi_sheets_save(state, stamp, crowd->row_stamps.items, 1, rows, TESSI_COUNT(rows)));
  TESSI_TRY(
      tessi_sheets_save(state, stamp, crowd->blocks.stamps.items, TESSI_SHEET_BYTES, &bytes, 1));
  TESSI_TRY(tessi_sheets_save(state, stamp, crowd->goals.stamps.items, 1, &goals, 1));
  TESSI_TRY(TESSI_STATE_VEC(state, "spare goals", &crowd->goals.spare, stamp));
  tallies_t tallies = {.queued = crowd->queued,
                       .oldest = crowd->oldest,
                       .newest = crowd->newest,
                       .outstanding = crowd->flow.outstanding};
  memcpy(tallies.by_state, crowd->by_state, sizeof tallies.by_state);
  memcpy(tallies.spare_blocks, crowd->blocks.spare, sizeof tallies.spare_blocks);
  return TESSI_STATE_VALUE(state, "tallies", &tallies);
}

/* ---- Rewinding ---- */

typedef struct {
  const tessi_agent_t *agents;
  const tessi_record_t *records;
  const uint8_t *bytes;
  const tessi_stamp_t *row_stamps, *byte_stamps;
  uint32_t count;
} past_t;

/* Where its laid steps can be read: if they are still in the crowd, they may be in the cache. */
static const uint8_t *find_steps(const tess_crowd_t *crowd, const tessi_agent_t *then,
                                 const past_t *past) {
  const uint32_t end = then->route_at + then->length;
  const uint32_t first = (end - then->laid) / TESSI_SHEET_BYTES,
                 last = (end - 1) / TESSI_SHEET_BYTES;
  const tessi_stamp_t *live = crowd->blocks.stamps.items, *saved = past->byte_stamps;
  const bool kept = tessi_is_as_saved(&live[first], &saved[first]) &&
                    tessi_is_as_saved(&live[last], &saved[last]);
  return kept ? crowd->blocks.bytes.items : past->bytes;
}

/* How many of the first `most` are the same. */
static uint32_t count_alike(const tessi_code_t *a, const tessi_code_t *b, uint32_t most) {
  uint32_t alike = a == b ? most : 0;
  while (alike < most && a[alike] == b[alike]) alike++;
  return alike;
}

/* What is laid mostly ends as it did, and only its beginning has to change. */
TESSI_INLINE void rewind_traffic(tess_crowd_t *crowd, const tessi_agent_t *now,
                                 const tessi_agent_t *then, const past_t *past) {
  const uint32_t laid_now = now->laid, laid_then = then->laid;
  if (laid_now == 0 || laid_then == 0 || now->class_index != then->class_index) {
    tessi_route_count_laid(crowd, now, crowd->blocks.bytes.items, -1);
    tessi_route_count_laid(crowd, then, past->bytes, 1);
    return;
  }
  tessi_trail_t off = tessi_trail(crowd, now, crowd->blocks.bytes.items);
  tessi_trail_t on = tessi_trail(crowd, then, find_steps(crowd, then, past));
  const uint32_t shared =
      count_alike(off.after - laid_now, on.after - laid_then, TESSI_MIN(laid_now, laid_then));
  tessi_trail_count(crowd, &off, laid_now - shared, -1);
  tessi_trail_count(crowd, &on, laid_then - shared, 1);
  if (crowd->board.grid.paged ? tessi_coord_equal(off.tile, on.tile) : off.node == on.node) return;
  tessi_trail_count(crowd, &off, shared, -1);
  tessi_trail_count(crowd, &on, shared, 1);
}

/* Whether both show on the board alike, but for their traffic. */
static bool stands_as_before(const tess_crowd_t *crowd, const tessi_agent_t *now,
                             const tessi_agent_t *then, const tessi_record_t *record) {
  return now->node == then->node && now->id == then->id && now->state == then->state &&
         now->flags == then->flags && now->class_index == then->class_index &&
         tessi_coord_equal(tessi_record_of(crowd, now)->end, record->end);
}

TESSI_INLINE void rewind_row(tess_crowd_t *crowd, uint32_t row, const tessi_agent_t *then,
                             const tessi_record_t *record, const past_t *past) {
  tessi_agent_t *agent = &crowd->agents.items[row];
  if (agent->laid | then->laid) rewind_traffic(crowd, agent, then, past);
  if (agent->id != then->id) {
    /* The id may have another row by now. */
    if (agent->id && tessi_map_get(&crowd->row_by_id, agent->id) == row)
      tessi_map_remove(&crowd->row_by_id, agent->id);
    if (then->id) tessi_map_put(&crowd->row_by_id, then->id, row);
  }
  const bool differs = !stands_as_before(crowd, agent, then, record);
  if (differs && tessi_agent_is_placed(agent)) tessi_board_count_agent(crowd, agent, -1);
  *agent = *then;
  crowd->records.items[row] = *record;
  if (differs && tessi_agent_is_placed(agent)) tessi_board_count_agent(crowd, agent, 1);
}

/* Asks for what a later row will need, and for the rows that will say so of still later ones. */
TESSI_INLINE void look_ahead(const tess_crowd_t *crowd, const past_t *past, uint32_t row) {
  const tessi_agent_t *now = &crowd->agents.items[row], *then = &past->agents[row];
  const uint32_t further = TESSI_MIN(row + LOOK_AHEAD, past->count - 1);
  TESSI_PREFETCH(&crowd->agents.items[further]);
  TESSI_PREFETCH(&past->agents[further]);
  tessi_prefetch_bytes(&crowd->records.items[row], sizeof(tessi_record_t));
  tessi_prefetch_bytes(&past->records[row], sizeof(tessi_record_t));
  if (now->node >= crowd->board.spots.count) return;
  tessi_prefetch_spot(crowd, now->node);
  tessi_prefetch_spot(crowd, then->node);
  if (then->laid) TESSI_PREFETCH(crowd->blocks.bytes.items + then->route_at + then->length - 1);
}

static void rewind_rows(tess_crowd_t *crowd, const past_t *past) {
  static const tessi_agent_t nobody = {0};
  static const tessi_record_t blank = {0};
  for (uint32_t row = past->count; row < crowd->agents.count; row++)
    rewind_row(crowd, row, &nobody, &blank, past);
  tessi_stamp_t *stamps = crowd->row_stamps.items;
  for (uint32_t row = crowd->agents.count; row < past->count; row++) {
    crowd->agents.items[row] = nobody;
    tessi_touch(&stamps[row]);
  }
  crowd->agents.count = past->count;
  for (tessi_sheet_run_t run = {0};
       tessi_sheets_next(stamps, past->row_stamps, past->count, &run);) {
    for (uint32_t row = run.first; row < run.end; row++) {
      if (row + LOOK_AHEAD < past->count) look_ahead(crowd, past, row + LOOK_AHEAD);
      rewind_row(crowd, row, &past->agents[row], &past->records[row], past);
    }
    tessi_sheets_stamp(stamps, past->row_stamps, run);
  }
}

/* Arrays never give memory back, so all of it fits. */
tess_status_t tessi_crowd_rewind_agents(tess_crowd_t *crowd, tess_state_t *state) {
  tessi_saved_t agents, records, row_stamps, bytes, byte_stamps, goals, goal_stamps;
  TESSI_TRY(tessi_saved_get(state, "agents", sizeof(tessi_agent_t), &agents));
  TESSI_TRY(tessi_saved_get(state, "records", sizeof(tessi_record_t), &records));
  TESSI_TRY(tessi_saved_get(state, "stamps", sizeof(tessi_stamp_t), &row_stamps));
  TESSI_TRY(tessi_saved_get(state, "blocks", 1, &bytes));
  TESSI_TRY(tessi_saved_get(state, "stamps", sizeof(tessi_stamp_t), &byte_stamps));
  TESSI_TRY(tessi_saved_get(state, "goals", sizeof(tessi_shared_goal_t), &goals));
  TESSI_TRY(tessi_saved_get(state, "stamps", sizeof(tessi_stamp_t), &goal_stamps));
  rewind_rows(crowd, &(past_t){agents.items, records.items, bytes.items, row_stamps.items,
                               byte_stamps.items, agents.count});
  tessi_blocks_rewind(&crowd->blocks, bytes.items, bytes.count, byte_stamps.items);
  TESSI_TRY(tessi_goals_rewind(crowd, goals.items, goals.count, goal_stamps.items));
  TESSI_TRY(TESSI_STATE_VEC(state, "spare goals", &crowd->goals.spare, NULL));

  tallies_t tallies;
  TESSI_TRY(TESSI_STATE_VALUE(state, "tallies", &tallies));
  memcpy(crowd->by_state, tallies.by_state, sizeof tallies.by_state);
  memcpy(crowd->blocks.spare, tallies.spare_blocks, sizeof tallies.spare_blocks);
  crowd->queued = tallies.queued;
  crowd->oldest = tallies.oldest;
  crowd->newest = tallies.newest;
  tessi_flow_restart(&crowd->flow, tallies.outstanding);
  return TESS_OK;
}
