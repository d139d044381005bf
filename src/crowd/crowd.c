/* Making a crowd, its options, and its observers. */
#include "crowd/state.h"

#include "world/parts.h"

enum {
  KNOWN_FLAGS = 2 * TESS_CROWD_PAUSED - 1,
  DEFAULT_DEADLOCK_TICKS = 4,
  DEFAULT_RETRIES = 8,
  DEFAULT_DELAY_GROWTH = 32,
  MAX_TICKS = UINT16_MAX - 2 /* agents count the ticks that they are blocked in 16 bits */
};

static uint32_t or_default(uint32_t value, uint32_t fallback) {
  return value ? value : fallback;
}

tess_status_t tessi_crowd_complete_options(tessi_call_t call, tess_crowd_desc_t *options) {
  TESSI_TRY(tessi_check_flags(call, options->flags, KNOWN_FLAGS));
  TESSI_REQUIRE(call, options->resolver <= TESS_RESOLVER_FREE, "resolver %u is unknown",
                options->resolver);
  TESSI_REQUIRE(call, options->swap_policy <= TESS_SWAP_ON_DEADLOCK, "swap_policy %u is unknown",
                options->swap_policy);
  TESSI_REQUIRE(call, options->steps_per_tick <= TESS_MAX_STEPS_PER_TICK,
                "steps_per_tick is more than %d", TESS_MAX_STEPS_PER_TICK);
  TESSI_REQUIRE(call, options->max_retries <= MAX_TICKS && options->deadlock_ticks <= MAX_TICKS,
                "max_retries or deadlock_ticks is more than %d", MAX_TICKS);
  TESSI_REQUIRE(call, options->reserved == 0, "reserved is not 0");
  const bool ranks = options->rank || options->flags & TESS_CROWD_RANK_BY_FIELD;
  TESSI_REQUIRE(call, !ranks || options->resolver == TESS_RESOLVER_PIBT,
                "a ranking is given, but the resolver is not PIBT");
  TESSI_REQUIRE(
      call, !(options->flags & TESS_CROWD_RANK_BY_FIELD) || !(options->rank || options->planner),
      "TESS_CROWD_RANK_BY_FIELD cannot go with rank or planner");

  const uint64_t longest = (uint64_t)options->recovery_delay * DEFAULT_DELAY_GROWTH;
  options->recovery_max_delay =
      or_default(options->recovery_max_delay, (uint32_t)TESSI_MIN(longest, UINT32_MAX));
  options->recovery_probes = or_default(options->recovery_probes, UINT32_MAX);
  options->deadlock_ticks = or_default(options->deadlock_ticks, DEFAULT_DEADLOCK_TICKS);
  options->steps_per_tick = or_default(options->steps_per_tick, 1);
  options->max_retries = or_default(options->max_retries, DEFAULT_RETRIES);
  options->plan_searches = or_default(options->plan_searches, UINT32_MAX);
  options->size = sizeof *options;
  options->name = NULL;
  return TESS_OK;
}

static void destroy(void *context) {
  tess_crowd_t *crowd = context;
  tessi_env_t *env = tessi_crowd_env(crowd);
  tessi_planner_free(crowd);
  tessi_steering_free(crowd);
  tessi_goals_free(env, &crowd->goals);
  tessi_board_free(env, &crowd->board);
  for (uint32_t id = 0; id < TESSI_LINE_COUNT; id++)
    tessi_release(env, crowd->lines[id].rows.items);
  void *const arrays[] = {
      crowd->agents.items,       crowd->records.items,       crowd->spare_rows.items,
      crowd->row_by_id.entries,  crowd->walkers.items,       crowd->blocks.bytes.items,
      crowd->classes.items,      crowd->events.items,        crowd->observers.items,
      crowd->motions.items,      crowd->pushes.items,        crowd->hasty.items,
      crowd->sorted.items,       crowd->strays.items,        crowd->held.items,
      crowd->goal_numbers.items, crowd->blocks.stamps.items, crowd->row_stamps.items};
  for (size_t i = 0; i < TESSI_COUNT(arrays); i++) tessi_release(env, arrays[i]);
  tessi_release(env, crowd);
}

static uint32_t occupies(void *context, tess_coord_t tile) {
  const tessi_spot_t *spot = tessi_spot_at(context, tile);
  return spot && spot->holder;
}

tess_status_t tess_crowd_create(tess_world_t *world, const tess_crowd_desc_t *desc,
                                tess_crowd_t **crowd) {
  TESSI_ENTER_WORLD(world);
  TESSI_REQUIRE_GIVEN(call, crowd);
  TESSI_TRY(tessi_world_check_idle(call, world));
  tess_crowd_desc_t options;
  TESSI_TRY(TESSI_READ_DESC(call, &options, desc));
  const char *name = options.name;
  TESSI_TRY(tessi_crowd_complete_options(call, &options));

  tess_crowd_t *made = TESSI_NEW(&world->env, tess_crowd_t, 1);
  if (!made) return TESS_ERROR_MEMORY;
  made->world = world;
  made->options = options;
  const tess_part_desc_t part = {.flags = TESS_PART_READS_TOPOLOGY,
                                 .name = name,
                                 .context = made,
                                 .transfer = tessi_crowd_transfer,
                                 .settle = tessi_crowd_settle,
                                 .occupies = occupies,
                                 .destroy = destroy};
  tess_status_t status = tessi_board_init(call, made);
  if (status == TESS_OK) status = tessi_part_attach(call, world, part, "tess.crowd", &made->part);
  if (status == TESS_OK)
    *crowd = made;
  else
    destroy(made);
  return status;
}

tess_status_t tess_crowd_configure(tess_crowd_t *crowd, const tess_crowd_desc_t *desc) {
  TESSI_ENTER_CROWD(crowd);
  tess_crowd_desc_t options;
  TESSI_TRY(TESSI_READ_DESC(call, &options, desc));
  TESSI_TRY(tessi_crowd_complete_options(call, &options));
  if ((options.resolver != TESS_RESOLVER_FREE) != tessi_crowd_collides(crowd) &&
      crowd->row_by_id.count > crowd->by_state[TESS_AGENT_PARKED])
    return TESSI_FAIL(call, TESS_ERROR_STATE,
                      "the free resolver cannot be turned on or off while agents are on the map");
  crowd->options = options;
  tessi_agent_t *agent;
  if (!tessi_crowd_spreads(crowd)) TESSI_FOR_WALKERS(agent, crowd) tessi_route_lay(crowd, agent, 0);
  /* Those that were past their retries may have more now, or probes. */
  for (uint32_t i = 0; i < tessi_line_length(crowd, TESSI_LINE_SLEEPERS); i++) {
    agent = tessi_line_at(crowd, TESSI_LINE_SLEEPERS, i);
    if (tessi_agent_is_asleep(agent)) tessi_walkers_join(crowd, agent);
  }
  return TESS_OK;
}

tess_status_t tessi_crowd_reserve_rows(tess_crowd_t *crowd, uint32_t rows) {
  tessi_env_t *env = tessi_crowd_env(crowd);
  TESSI_TRY(TESSI_RESERVE(env, &crowd->agents, rows));
  TESSI_TRY(TESSI_RESERVE(env, &crowd->records, rows));
  TESSI_TRY(TESSI_RESERVE(env, &crowd->row_stamps, rows));
  TESSI_TRY(TESSI_RESERVE(env, &crowd->pushes, rows));
  tessi_u32_vec_t *const lists[] = {&crowd->spare_rows, &crowd->hasty, &crowd->sorted,
                                    &crowd->strays, &crowd->held};
  for (size_t i = 0; i < TESSI_COUNT(lists); i++) TESSI_TRY(TESSI_RESERVE(env, lists[i], rows));
  TESSI_TRY(TESSI_RESERVE(env, &crowd->walkers, 2 * (uint64_t)rows));
  for (uint32_t id = 0; id < TESSI_LINE_COUNT; id++)
    TESSI_TRY(TESSI_RESERVE(env, &crowd->lines[id].rows, 2 * (uint64_t)rows));
  return tessi_map_reserve(env, &crowd->row_by_id, rows);
}

tess_status_t tess_crowd_reserve(tess_crowd_t *crowd, uint32_t agents, uint32_t route_steps) {
  TESSI_ENTER_CROWD(crowd);
  if (agents > TESS_MAX_AGENTS)
    return TESSI_FAIL(call, TESS_ERROR_LIMIT, "a crowd holds at most %d agents", TESS_MAX_AGENTS);
  tessi_env_t *env = tessi_crowd_env(crowd);
  TESSI_TRY(tessi_crowd_reserve_rows(crowd, agents));
  TESSI_TRY(tessi_goals_reserve(crowd, agents + 1));
  const uint64_t route_bytes = tessi_block_size(tessi_block_grade(route_steps));
  TESSI_TRY(tessi_blocks_reserve(env, &crowd->blocks, (agents + 1) * route_bytes));
  TESSI_TRY(TESSI_RESERVE(env, &crowd->events, 3 * agents));
  if (crowd->observers.count > 0) TESSI_TRY(TESSI_RESERVE(env, &crowd->motions, agents));
  for (uint32_t i = 0; i < crowd->classes.count; i++)
    TESSI_TRY(tessi_cursor_reserve_changes(crowd->classes.items[i].changes));
  TESSI_TRY(tessi_steering_reserve(crowd));
  return tessi_planner_reserve(crowd, route_steps);
}

/* ---- Classes ---- */

tess_status_t tessi_crowd_know_class(tessi_call_t call, tess_crowd_t *crowd, tess_nav_t *nav,
                                     uint32_t *index) {
  for (*index = 0; *index < crowd->known_classes; ++*index)
    if (crowd->classes.items[*index].nav == nav) return TESS_OK;
  TESSI_TRY(TESSI_RESERVE(tessi_crowd_env(crowd), &crowd->classes, crowd->known_classes + 1));
  TESSI_TRY(tessi_board_admit(crowd, nav));
  tessi_class_t *added = &crowd->classes.items[*index];
  TESSI_TRY(tessi_nav_add_reader(call, nav, &added->changes));
  added->nav = nav;
  if (tessi_is_wide(nav)) crowd->has_wide_class = true;
  crowd->known_classes++;
  return TESS_OK;
}

uint32_t tessi_crowd_use_class(tess_crowd_t *crowd, uint32_t index) {
  if (index < crowd->classes.count) return index;
  const tessi_class_t used = crowd->classes.items[index];
  crowd->classes.items[index] = crowd->classes.items[crowd->classes.count];
  TESSI_APPEND(&crowd->classes, used);
  return crowd->classes.count - 1;
}

/* ---- Observers ---- */

tess_status_t tess_crowd_observe(tess_crowd_t *crowd, tess_observer_fn *observer, void *context) {
  TESSI_ENTER_CROWD(crowd);
  TESSI_REQUIRE_GIVEN(call, observer);
  return TESSI_PUSH(tessi_crowd_env(crowd), &crowd->observers,
                    (tessi_observer_t){observer, context});
}

tess_status_t tess_crowd_unobserve(tess_crowd_t *crowd, tess_observer_fn *observer, void *context) {
  TESSI_ENTER_CROWD(crowd);
  const tessi_observer_t removed = {observer, context};
  TESSI_REMOVE(&crowd->observers, removed);
  return TESS_OK;
}

void tessi_crowd_tell(tess_crowd_t *crowd, const tess_motion_t *motions, uint32_t count) {
  if (count == 0 || crowd->observers.count == 0) return;
  tessi_world_freeze(crowd->world);
  for (uint32_t i = 0; i < crowd->observers.count; i++)
    crowd->observers.items[i].tell(crowd->observers.items[i].context, motions, count);
  tessi_crowd_thaw(crowd);
}
