/* Writing a crowd's agents, routes and goals into an archive. */
#include "crowd/state.h"

#include <string.h>

/* Goals count from 1, in the order of their first users. */
static tess_status_t number_goals(tess_crowd_t *crowd, uint32_t *count) {
  tessi_u32_vec_t *numbers = &crowd->goal_numbers;
  TESSI_TRY(TESSI_RESERVE(tessi_crowd_env(crowd), numbers, crowd->goals.table.count + 1));
  memset(numbers->items, 0, (crowd->goals.table.count + 1) * sizeof *numbers->items);
  *count = 0;
  for (uint32_t row = 0; row < crowd->agents.count; row++) {
    const uint32_t handle = crowd->records.items[row].goal;
    if (handle && !numbers->items[handle]) numbers->items[handle] = ++*count;
  }
  return TESS_OK;
}

static tess_status_t pack_rows(const tess_crowd_t *crowd, tess_state_t *state) {
  const uint32_t count = crowd->agents.count;
  uint32_t steps = 0;
  for (uint32_t row = 0; row < count; row++) steps += crowd->agents.items[row].length;
  void *agents, *records, *routes;
  TESSI_TRY(tessi_state_room(state, "agents", NULL, count, TESSI_AGENT_BYTES, &agents));
  TESSI_TRY(tessi_state_room(state, "records", NULL, count, TESSI_RECORD_BYTES, &records));
  TESSI_TRY(tessi_state_room(state, "routes", NULL, steps, 1, &routes));

  uint8_t *route = routes;
  for (size_t row = 0; row < count; row++) {
    const tessi_agent_t *agent = &crowd->agents.items[row];
    tessi_record_t record = crowd->records.items[row];
    record.goal = crowd->goal_numbers.items[record.goal];
    memcpy((uint8_t *)agents + row * TESSI_AGENT_BYTES, agent, TESSI_AGENT_BYTES);
    memcpy((uint8_t *)records + row * TESSI_RECORD_BYTES, &record, TESSI_RECORD_BYTES);
    if (agent->length > 0)
      memcpy(route, crowd->blocks.bytes.items + agent->route_at, agent->length);
    route += agent->length;
  }
  return TESS_OK;
}

static tess_status_t pack_goals(const tess_crowd_t *crowd, tess_state_t *state, uint32_t count) {
  uint32_t tile_count = 0;
  for (uint32_t index = 0; index < crowd->goals.table.count; index++)
    if (crowd->goal_numbers.items[index + 1])
      tile_count += crowd->goals.table.items[index].shape.tile_count;
  void *goals, *tiles;
  TESSI_TRY(tessi_state_room(state, "goals", NULL, count, sizeof(tessi_packed_goal_t), &goals));
  TESSI_TRY(tessi_state_room(state, "goal tiles", NULL, tile_count, sizeof(tess_coord_t), &tiles));

  tess_coord_t *tile = tiles;
  for (uint32_t row = 0, packed = 0; packed < count; row++) {
    if (crowd->goal_numbers.items[crowd->records.items[row].goal] <= packed) continue;
    const tessi_shared_goal_t *goal = tessi_goal_of(crowd, &crowd->agents.items[row]);
    const tess_goal_t shape = tessi_goal_shape(crowd, goal);
    ((tessi_packed_goal_t *)goals)[packed++] =
        (tessi_packed_goal_t){shape.tile,       shape.kind,        shape.range, shape.metric,
                              shape.tile_count, goal->class_index, goal->reach};
    for (uint32_t i = 0; i < shape.tile_count; i++) *tile++ = shape.tiles[i];
  }
  return TESS_OK;
}

tess_status_t tessi_crowd_pack_agents(tess_crowd_t *crowd, tess_state_t *state) {
  uint32_t goal_count;
  TESSI_TRY(number_goals(crowd, &goal_count));
  TESSI_TRY(pack_rows(crowd, state));
  return pack_goals(crowd, state, goal_count);
}
