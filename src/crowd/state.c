/* A crowd as a part of its world: the sections that hashes, snapshots and archives share. */
#include "crowd/state.h"

#include "base/flow.h"
#include "world/parts.h"
#include "world/schema.h"

#include <string.h>

/* The options that are numbers start the descriptor. */
enum { OPTION_BYTES = offsetof(tess_crowd_desc_t, plan_work) + sizeof(uint64_t) };

typedef struct {
  uint8_t options[OPTION_BYTES];
  uint64_t ticks, typical_search;
  tessi_long_search_t long_search;
  tessi_standstill_t standstill;
  uint8_t tick_begun, pins_changed, pins_lifted, unused[5];
} totals_t;

/* The shared sections come first, then those of the agents in either form, then the classes. */
enum { SHARED_SECTIONS = 5 + TESSI_LINE_COUNT, PACKED_SECTIONS = 5, SNAPSHOT_SECTIONS = 9 };

static tess_status_t transfer_lists(tess_crowd_t *crowd, tess_state_t *state,
                                    tessi_stamp_t *stamp) {
  static const char *const names[TESSI_LINE_COUNT] = {"searches", "long searches", "refreshes",
                                                      "chores", "sleepers"};
  TESSI_TRY(TESSI_STATE_VEC(state, "spare rows", &crowd->spare_rows, stamp));
  TESSI_TRY(TESSI_STATE_VEC(state, "walkers", &crowd->walkers, stamp));
  for (uint32_t id = 0; id < TESSI_LINE_COUNT; id++) {
    crowd->lines[id].front = 0;
    TESSI_TRY(TESSI_STATE_VEC(state, names[id], &crowd->lines[id].rows, stamp));
  }
  TESSI_TRY(TESSI_STATE_VEC(state, "events", &crowd->events, stamp));
  return tessi_signs_transfer(crowd, state);
}

/* ---- Hashing and saving ---- */

static tess_status_t put_shared(tess_crowd_t *crowd, tess_state_t *state, tessi_stamp_t *stamp) {
  totals_t totals = {.ticks = crowd->ticks,
                     .typical_search = crowd->typical_search,
                     .long_search = crowd->long_search,
                     .standstill = crowd->standstill,
                     .tick_begun = crowd->tick_begun,
                     .pins_changed = crowd->pins_changed,
                     .pins_lifted = crowd->pins_lifted};
  tess_crowd_desc_t options = crowd->options;
  options.size = 0; /* it depends on the machine */
  memcpy(totals.options, &options, sizeof totals.options);
  TESSI_TRY(tessi_state_put(state, "totals", stamp, &totals, 1, sizeof totals));
  return transfer_lists(crowd, state, stamp);
}

static tess_status_t hash_own(tess_crowd_t *crowd, tess_state_t *state) {
  tessi_stamp_seal(crowd->world, &crowd->stamp);
  if (crowd->stamp.hash == 0) {
    tess_state_t own = *state;
    own.hash = tessi_crowd_hash_agents(crowd);
    TESSI_TRY(put_shared(crowd, &own, NULL));
    crowd->stamp.hash = own.hash;
  }
  return TESSI_STATE_VALUE(state, "crowd", &crowd->stamp.hash);
}

static tess_status_t save_own(tess_crowd_t *crowd, tess_state_t *state) {
  TESSI_TRY(put_shared(crowd, state, &crowd->stamp));
  return (state->archive ? tessi_crowd_pack_agents : tessi_crowd_save_agents)(crowd, state);
}

/* Each is its part's name, then the edits that the crowd has yet to review. */
static tess_status_t put_classes(tess_crowd_t *crowd, tess_state_t *state) {
  for (uint32_t i = 0; i < crowd->classes.count; i++) {
    const tessi_class_t *class = &crowd->classes.items[i];
    const char *name = tessi_part(crowd->world, class->nav->part)->name;
    TESSI_TRY(tessi_state_put(state, "class", NULL, name, (uint32_t)strlen(name) + 1, 1));
    TESSI_TRY(tessi_cursor_transfer(class->changes, state));
  }
  return TESS_OK;
}

/* ---- Loading ---- */

static tess_status_t find_saved_class(tess_state_t *state, tess_nav_t **nav) {
  tessi_saved_t saved;
  TESSI_TRY(tessi_saved_get(state, "class", 1, &saved));
  const char *name = saved.items;
  TESSI_EXPECT(state, saved.count > 0 && name[saved.count - 1] == 0, "a class has no name");
  if (state->archive) name = tessi_schema_rename(state, name);
  const tess_part_desc_t *part = tessi_part(state->world, tess_part_find(state->world, name));
  if (!part || part->transfer != tessi_links_transfer)
    return TESSI_FAIL(state->call, TESS_ERROR_MISMATCH,
                      "crowd \"%s\" needs a movement class called \"%s\"", state->name, name);
  *nav = part->context;
  return TESS_OK;
}

/* Only the classes' cursors are loaded now. The sections before them wait for tiles and ids. */
static tess_status_t begin_load(tess_crowd_t *crowd, tess_state_t *state) {
  tessi_load_t *load = &crowd->load;
  load->state = *state;
  state->next = SHARED_SECTIONS + (state->archive ? PACKED_SECTIONS : SNAPSHOT_SECTIONS);
  for (load->class_count = 0; tessi_state_peek(state); load->class_count++) {
    TESSI_EXPECT(state, load->class_count < TESS_MAX_CROWD_CLASSES, "it has too many classes");
    tess_nav_t *nav;
    TESSI_TRY(find_saved_class(state, &nav));
    for (uint32_t i = 0; i < load->class_count; i++)
      TESSI_EXPECT(state, load->classes[i] != nav, "a class is listed twice");
    load->classes[load->class_count] = nav;
    uint32_t index;
    TESSI_TRY(tessi_crowd_know_class(state->call, crowd, nav, &index));
    TESSI_TRY(tessi_cursor_transfer(crowd->classes.items[index].changes, state));
  }
  return TESS_OK;
}

tess_status_t tessi_crowd_transfer(void *context, tess_state_t *state) {
  tess_crowd_t *crowd = context;
  if (state->mode == TESSI_LOADING) return begin_load(crowd, state);
  if (crowd->stamp.serial == 0) tessi_lines_tidy(crowd);
  TESSI_TRY(state->mode == TESSI_HASHING ? hash_own(crowd, state) : save_own(crowd, state));
  return put_classes(crowd, state);
}

static void empty(tess_crowd_t *crowd) {
  tessi_board_wipe(&crowd->board);
  tessi_map_clear(&crowd->row_by_id);
  tessi_map_clear(&crowd->goals.by_hash);
  crowd->goals.table.count = crowd->goals.spare.count = crowd->goals.fields.count = 0;
  crowd->blocks.bytes.count = crowd->agents.count = crowd->walkers.count = crowd->queued = 0;
  memset(crowd->blocks.spare, 0, sizeof crowd->blocks.spare);
  memset(crowd->by_state, 0, sizeof crowd->by_state);
  tessi_flow_restart(&crowd->flow, 0);
  crowd->oldest = crowd->newest = 0;
}

static bool board_is_behind(const tess_crowd_t *crowd) {
  return crowd->board.residency && tessi_cursor_is_behind(crowd->board.residency);
}

/* Whether spots and class numbers mean what they did when the snapshot was taken. */
static bool board_fits(const tess_crowd_t *crowd, const tess_crowd_desc_t *options) {
  const tessi_load_t *load = &crowd->load;
  for (uint32_t i = 0; i < load->class_count; i++)
    if (crowd->classes.items[i].nav != load->classes[i]) return false;
  return !load->unfinished && !board_is_behind(crowd) &&
         (options->resolver != TESS_RESOLVER_FREE) == tessi_crowd_collides(crowd);
}

static tess_status_t take_totals(tess_crowd_t *crowd, tess_state_t *state, bool rewinds) {
  totals_t totals;
  TESSI_TRY(TESSI_STATE_VALUE(state, "totals", &totals));
  /* A crowd that was not saved comes back empty, but as it was set up. */
  tess_crowd_desc_t options = crowd->options;
  if (state->image) memcpy(&options, totals.options, sizeof totals.options);
  /* The callbacks are not state, so they need not go with the options that come back. */
  options.planner = NULL;
  options.rank = NULL;
  const tess_status_t checked = tessi_crowd_complete_options(state->call, &options);
  TESSI_EXPECT(state, checked == TESS_OK, "its options are not valid");

  if (!rewinds || !board_fits(crowd, &options)) empty(crowd);
  tessi_lines_tidy(crowd);
  crowd->load.unfinished = true;
  memcpy(&crowd->options, &options, OPTION_BYTES);
  crowd->ticks = totals.ticks;
  crowd->typical_search = totals.typical_search;
  crowd->long_search = totals.long_search;
  crowd->long_search_serial = 0;
  crowd->standstill = totals.standstill;
  crowd->tick_begun = totals.tick_begun;
  crowd->pins_changed = totals.pins_changed;
  crowd->pins_lifted = totals.pins_lifted;
  return TESS_OK;
}

static tess_status_t use_saved_classes(tess_crowd_t *crowd, tessi_call_t call) {
  crowd->classes.count = 0;
  for (uint32_t i = 0, index; i < crowd->load.class_count; i++) {
    TESSI_TRY(tessi_crowd_know_class(call, crowd, crowd->load.classes[i], &index));
    tessi_crowd_use_class(crowd, index);
  }
  return TESS_OK;
}

tess_status_t tessi_crowd_settle(void *context, tess_state_t *state) {
  tess_crowd_t *crowd = context;
  state = &crowd->load.state;
  const bool rewinds = state->image && !state->archive;
  const tessi_stamp_t stamp = rewinds ? tessi_state_peek(state)->stamp : (tessi_stamp_t){0};
  if (tessi_is_as_saved(&crowd->stamp, &stamp) && !board_is_behind(crowd)) return TESS_OK;

  tessi_touch(&crowd->stamp);
  TESSI_TRY(take_totals(crowd, state, rewinds));
  TESSI_TRY(tessi_board_sync(crowd));
  TESSI_TRY(use_saved_classes(crowd, state->call));
  TESSI_TRY(transfer_lists(crowd, state, NULL));
  TESSI_TRY((rewinds ? tessi_crowd_rewind_agents : tessi_crowd_unpack_agents)(crowd, state));
  crowd->load.unfinished = false;
  crowd->stamp = stamp;
  return TESS_OK;
}
