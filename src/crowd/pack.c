/* Packing a crowd, and naming the sections of its part. */
#include "crowd/state.h"

#include "world/parts.h"
#include "world/schema.h"

#include <string.h>

void tessi_packed_free(tessi_env_t *env, tessi_packed_t *packed) {
  if (!packed) return;
  void *const arrays[] = {packed->agents.items,       packed->records.items,
                          packed->routes.items,       packed->goals.items,
                          packed->goal_tiles.items,   packed->rows.items,
                          packed->signs.items,        packed->events.items,
                          packed->goal_numbers.items, packed->sign_order.items};
  for (size_t i = 0; i < TESSI_COUNT(arrays); i++) tessi_release(env, arrays[i]);
  tessi_release(env, packed);
}

static tess_status_t pack_goal(const tess_crowd_t *crowd, tessi_packed_t *packed,
                               uint32_t *handle) {
  uint32_t *number = &packed->goal_numbers.items[*handle - 1];
  if (*number == 0) {
    const tessi_shared_goal_t *goal = &crowd->goals.table.items[*handle - 1];
    const tess_goal_t shape = tessi_goal_shape(crowd, goal);
    TESSI_TRY(TESSI_RESERVE_MORE(tessi_crowd_env(crowd), &packed->goal_tiles, shape.tile_count));
    for (uint32_t i = 0; i < shape.tile_count; i++)
      TESSI_APPEND(&packed->goal_tiles, shape.tiles[i]);
    TESSI_APPEND(&packed->goals,
                 (tessi_packed_goal_t){shape.tile, shape.kind, shape.range, shape.metric,
                                       shape.tile_count, goal->class_index, goal->reach});
    *number = packed->goals.count;
  }
  *handle = *number;
  return TESS_OK;
}

static tess_status_t pack_agents(const tess_crowd_t *crowd, tessi_packed_t *packed) {
  tessi_env_t *env = tessi_crowd_env(crowd);
  TESSI_TRY(TESSI_RESERVE(env, &packed->agents, crowd->agents.count));
  TESSI_TRY(TESSI_RESERVE(env, &packed->records, crowd->agents.count));
  TESSI_TRY(TESSI_RESERVE(env, &packed->routes, crowd->blocks.bytes.count));
  TESSI_TRY(TESSI_RESERVE(env, &packed->goals, crowd->goals.table.count));
  TESSI_TRY(TESSI_RESERVE(env, &packed->goal_numbers, crowd->goals.table.count));
  for (uint32_t i = 0; i < crowd->goals.table.count; i++) packed->goal_numbers.items[i] = 0;
  packed->agents.count = packed->records.count = crowd->agents.count;
  packed->routes.count = packed->goals.count = packed->goal_tiles.count = 0;

  for (uint32_t row = 0; row < crowd->agents.count; row++) {
    const tessi_agent_t *live = &crowd->agents.items[row];
    tessi_agent_t *agent = &packed->agents.items[row];
    tessi_record_t *record = &packed->records.items[row];
    *agent = *live;
    *record = crowd->records.items[row];
    tessi_agent_forget_derived(agent, record);
    if (record->goal) TESSI_TRY(pack_goal(crowd, packed, &record->goal));
    if (live->length == 0) continue;
    memcpy(packed->routes.items + packed->routes.count, crowd->blocks.bytes.items + live->route_at,
           live->length);
    packed->routes.count += live->length;
  }
  return TESS_OK;
}

static uint32_t pack_rows(tessi_packed_t *packed, const tessi_u32_vec_t *rows, uint32_t first) {
  const uint32_t before = packed->rows.count;
  for (uint32_t i = first; i < rows->count; i++)
    if (rows->items[i] != TESSI_ABSENT) TESSI_APPEND(&packed->rows, rows->items[i]);
  return packed->rows.count - before;
}

static tess_status_t pack_totals(const tess_crowd_t *crowd, tessi_packed_t *packed) {
  TESSI_TRY(TESSI_RESERVE(tessi_crowd_env(crowd), &packed->rows,
                          (uint64_t)crowd->agents.count * (1 + TESSI_LINE_COUNT)));
  tessi_packed_totals_t *totals = &packed->totals;
  *totals = (tessi_packed_totals_t){.ticks = crowd->ticks,
                                    .typical_search = crowd->typical_search,
                                    .long_search = crowd->long_search,
                                    .tick_begun = crowd->tick_begun,
                                    .pins_changed = crowd->pins_changed,
                                    .pins_lifted = crowd->pins_lifted};
  tess_crowd_desc_t options = crowd->options;
  options.size = 0; /* it depends on the machine */
  memcpy(totals->options, &options, sizeof totals->options);
  packed->rows.count = 0;
  totals->spare_rows = pack_rows(packed, &crowd->spare_rows, 0);
  totals->walkers = pack_rows(packed, &crowd->walkers, 0);
  for (uint32_t id = 0; id < TESSI_LINE_COUNT; id++)
    totals->lines[id] = pack_rows(packed, &crowd->lines[id].rows, crowd->lines[id].front);
  return TESS_OK;
}

static tess_status_t pack_signs(const tess_crowd_t *crowd, tessi_packed_t *packed) {
  const tessi_sign_t *signs = crowd->board.signs.items;
  const uint32_t count = crowd->board.signs.count;
  TESSI_TRY(TESSI_RESERVE(tessi_crowd_env(crowd), &packed->signs, count));
  TESSI_TRY(TESSI_RESERVE(tessi_crowd_env(crowd), &packed->sign_order, count));
  tessi_pair_t *order = packed->sign_order.items;
  for (uint32_t i = 0; i < count; i++)
    order[i] = (tessi_pair_t){tessi_shape_tile_key(&crowd->world->shape, signs[i].tile), i};
  tessi_sort_pairs(order, count);
  for (uint32_t i = 0; i < count; i++) packed->signs.items[i] = signs[order[i].value];
  packed->signs.count = count;
  return TESS_OK;
}

static tess_status_t pack(tess_crowd_t *crowd, tessi_packed_t *packed) {
  for (uint32_t i = 0; i < TESSI_PACKED_SECTIONS; i++) tessi_touch(&packed->stamps[i]);
  TESSI_TRY(pack_agents(crowd, packed));
  TESSI_TRY(pack_totals(crowd, packed));
  TESSI_TRY(pack_signs(crowd, packed));
  TESSI_TRY(TESSI_RESERVE(tessi_crowd_env(crowd), &packed->events, crowd->events.count));
  packed->events.count = crowd->events.count;
  for (uint32_t i = 0; i < crowd->events.count; i++)
    packed->events.items[i] = crowd->events.items[i];
  crowd->is_packed = true;
  return TESS_OK;
}

static tess_status_t transfer_packed(tess_state_t *state, tessi_packed_t *packed) {
  tessi_stamp_t *stamp = packed->stamps;
  TESSI_TRY(TESSI_STATE_VEC(state, "agents", &packed->agents, &stamp[0]));
  TESSI_TRY(TESSI_STATE_VEC(state, "records", &packed->records, &stamp[1]));
  TESSI_TRY(
      tessi_state_array(state, "totals", &stamp[2], &packed->totals, 1, sizeof packed->totals));
  TESSI_TRY(TESSI_STATE_VEC(state, "routes", &packed->routes, &stamp[3]));
  TESSI_TRY(TESSI_STATE_VEC(state, "goals", &packed->goals, &stamp[4]));
  TESSI_TRY(TESSI_STATE_VEC(state, "goal tiles", &packed->goal_tiles, &stamp[5]));
  TESSI_TRY(TESSI_STATE_VEC(state, "rows", &packed->rows, &stamp[6]));
  TESSI_TRY(TESSI_STATE_VEC(state, "signs", &packed->signs, &stamp[7]));
  return TESSI_STATE_VEC(state, "events", &packed->events, &stamp[8]);
}

/* ---- Classes: each is its part's name, then the edits that the crowd has yet to review ---- */

static tess_status_t put_classes(tess_crowd_t *crowd, tess_state_t *state) {
  for (uint32_t i = 0; i < crowd->classes.count; i++) {
    const tessi_class_t *class = &crowd->classes.items[i];
    const char *name = tessi_part(crowd->world, class->nav->part)->name;
    TESSI_TRY(tessi_state_put(state, "class", NULL, name, (uint32_t)strlen(name) + 1, 1));
    TESSI_TRY(tessi_cursor_transfer(class->changes, state));
  }
  return TESS_OK;
}

static tess_status_t find_saved_class(tess_state_t *state, tess_nav_t **nav) {
  const void *items;
  uint32_t length;
  TESSI_TRY(tessi_state_get(state, "class", NULL, 1, &items, &length));
  const char *name = items;
  TESSI_EXPECT(state, length > 0 && name[length - 1] == 0, "a class has no name");
  if (state->archive) name = tessi_schema_rename(state, name);
  const tess_part_desc_t *part = tessi_part(state->world, tess_part_find(state->world, name));
  if (!part || part->transfer != tessi_links_transfer)
    return TESSI_FAIL(state->call, TESS_ERROR_MISMATCH,
                      "crowd \"%s\" needs a movement class called \"%s\"", state->name, name);
  *nav = part->context;
  return TESS_OK;
}

static tess_status_t get_classes(tess_crowd_t *crowd, tess_state_t *state) {
  tessi_packed_t *packed = crowd->packed;
  for (packed->class_count = 0; tessi_state_peek(state); packed->class_count++) {
    TESSI_EXPECT(state, packed->class_count < TESS_MAX_CROWD_CLASSES, "it has too many classes");
    tess_nav_t *nav;
    TESSI_TRY(find_saved_class(state, &nav));
    for (uint32_t i = 0; i < packed->class_count; i++)
      TESSI_EXPECT(state, packed->classes[i] != nav, "a class is listed twice");
    packed->classes[packed->class_count] = nav;
    uint32_t index;
    TESSI_TRY(tessi_crowd_know_class(state->call, crowd, nav, &index));
    TESSI_TRY(tessi_cursor_transfer(crowd->classes.items[index].changes, state));
  }
  return TESS_OK;
}

tess_status_t tessi_crowd_transfer(void *context, tess_state_t *state) {
  tess_crowd_t *crowd = context;
  tessi_packed_t *packed = crowd->packed;
  if (state->mode != TESSI_LOADING) {
    if (!crowd->is_packed) TESSI_TRY(pack(crowd, packed));
    TESSI_TRY(transfer_packed(state, packed));
    return put_classes(crowd, state);
  }
  /* The sections are packed together, so the first one's stamp speaks for all. */
  const uint64_t serial = crowd->is_packed ? packed->stamps[0].serial : 0;
  crowd->is_packed = false;
  TESSI_TRY(transfer_packed(state, packed));
  TESSI_TRY(get_classes(crowd, state));
  crowd->is_packed = serial != 0 && serial == packed->stamps[0].serial;
  /* A crowd that was not saved comes back empty, but as it was set up. */
  if (!state->image) memcpy(packed->totals.options, &crowd->options, TESSI_OPTION_BYTES);
  return TESS_OK;
}
