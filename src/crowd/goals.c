#include "crowd/goals.h"

#include "base/hash.h"

#include <string.h>

tess_status_t tessi_goals_check(tessi_call_t call, const tess_crowd_t *crowd,
                                const tess_goal_t *goal) {
  TESSI_TRY(tessi_goal_check(call, goal));
  TESSI_REQUIRE(call, tessi_goal_count(goal) > 0, "the goal has no tiles");
  for (uint32_t i = 0; i < tessi_goal_count(goal); i++)
    TESSI_TRY(tessi_shape_check_tile(call, &crowd->world->shape, tessi_goal_targets(goal)[i]));
  return TESS_OK;
}

static size_t tile_bytes(const tess_goal_t *shape) {
  return (size_t)shape->tile_count * sizeof(tess_coord_t);
}

/* With all that means nothing to it zeroed, so that equal goals have equal bytes. */
static tess_goal_t plain_shape(const tess_goal_t *goal) {
  tess_goal_t shape = {.tile = goal->tile, .kind = goal->kind};
  if (goal->kind == TESS_GOAL_WITHIN) shape.range = goal->range, shape.metric = goal->metric;
  if (goal->tiles) shape.tile = goal->tiles[0], shape.tile_count = goal->tile_count;
  return shape;
}

static uint64_t hash_shape(const tess_goal_t *shape, const tess_coord_t *tiles) {
  const uint64_t hash = tessi_hash_bytes(0, shape, offsetof(tess_goal_t, tiles));
  return tiles ? tessi_hash_bytes(hash, tiles, tile_bytes(shape)) : hash;
}

static uint64_t key_of(uint64_t hash, uint32_t class_index) {
  return tessi_hash_word(hash, class_index) | 1;
}

static bool is_same(const tess_crowd_t *crowd, const tessi_shared_goal_t *known,
                    const tess_goal_t *shape, const tess_coord_t *tiles, uint32_t class_index) {
  if (known->class_index != class_index) return false;
  if (memcmp(&known->shape, shape, offsetof(tess_goal_t, tiles)) != 0) return false;
  return !tiles ||
         memcmp(crowd->blocks.bytes.items + known->tiles_at, tiles, tile_bytes(shape)) == 0;
}

tess_status_t tessi_goals_reserve(tess_crowd_t *crowd, uint32_t count) {
  tessi_env_t *env = tessi_crowd_env(crowd);
  TESSI_TRY(TESSI_RESERVE(env, &crowd->goals.table, count));
  TESSI_TRY(TESSI_RESERVE(env, &crowd->goals.stamps, count));
  TESSI_TRY(TESSI_RESERVE(env, &crowd->goals.spare, count));
  return tessi_map_reserve(env, &crowd->goals.by_hash, count);
}

tess_status_t tessi_goals_hold(tess_crowd_t *crowd, const tess_goal_t *goal, uint32_t class_index,
                               uint32_t *handle) {
  tessi_goals_t *goals = &crowd->goals;
  tessi_shared_goal_t added = {.shape = plain_shape(goal), .class_index = class_index};
  added.hash = hash_shape(&added.shape, goal->tiles);
  uint32_t index = tessi_map_get(&goals->by_hash, key_of(added.hash, class_index));
  if (index == TESSI_ABSENT ||
      !is_same(crowd, &goals->table.items[index], &added.shape, goal->tiles, class_index)) {
    if (goals->spare.count == 0) TESSI_TRY(tessi_goals_reserve(crowd, goals->table.count + 1));
    if (goal->tiles) {
      const size_t bytes = tile_bytes(&added.shape);
      TESSI_TRY(tessi_blocks_take(tessi_crowd_env(crowd), &crowd->blocks, tessi_block_grade(bytes),
                                  &added.tiles_at));
      memcpy(crowd->blocks.bytes.items + added.tiles_at, goal->tiles, bytes);
    }
    index = goals->spare.count ? goals->spare.items[--goals->spare.count] : goals->table.count++;
    goals->table.items[index] = added;
    tessi_map_put(&goals->by_hash, key_of(added.hash, class_index), index);
  }
  *handle = index + 1;
  tessi_goal_edit(crowd, *handle)->users++;
  return TESS_OK;
}

/* Its memory is kept for the next field, so that a warm tick needs none. */
static void drop_field(tess_crowd_t *crowd, uint32_t place) {
  tessi_goals_t *goals = &crowd->goals;
  const tessi_goal_field_t dropped = goals->fields.items[place];
  const tessi_goal_field_t last = goals->fields.items[--goals->fields.count];
  goals->fields.items[place] = last;
  goals->fields.items[goals->fields.count] = dropped;
  goals->table.items[last.goal].field = place;
  tessi_goal_edit(crowd, dropped.goal + 1)->reach = 0;
}

void tessi_goals_release(tess_crowd_t *crowd, uint32_t handle) {
  if (!handle) return;
  tessi_goals_t *goals = &crowd->goals;
  tessi_shared_goal_t *goal = tessi_goal_edit(crowd, handle);
  if (--goal->users > 0) return;
  if (goal->reach) drop_field(crowd, goal->field);
  if (goal->shape.tile_count)
    tessi_blocks_give(&crowd->blocks, tessi_block_grade(tile_bytes(&goal->shape)), goal->tiles_at);
  tessi_map_remove(&goals->by_hash, key_of(goal->hash, goal->class_index));
  TESSI_APPEND(&goals->spare, handle - 1);
}

void tessi_goals_free(tessi_env_t *env, tessi_goals_t *goals) {
  for (uint32_t i = 0; i < goals->fields.capacity; i++)
    tessi_distances_free(env, &goals->fields.items[i].distances);
  tessi_release(env, goals->fields.items);
  tessi_release(env, goals->table.items);
  tessi_release(env, goals->stamps.items);
  tessi_release(env, goals->spare.items);
  tessi_release(env, goals->by_hash.entries);
}

tess_goal_t tessi_goal_shape(const tess_crowd_t *crowd, const tessi_shared_goal_t *goal) {
  tess_goal_t shape = goal->shape;
  if (shape.tile_count) shape.tiles = (const void *)(crowd->blocks.bytes.items + goal->tiles_at);
  return shape;
}

bool tessi_agent_meets_goal(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                            tess_coord_t tile) {
  const tess_goal_t shape = tessi_goal_shape(crowd, tessi_goal_of(crowd, agent));
  return tessi_goal_is_met(tessi_nav_of(crowd, agent), &shape, tile);
}

tess_status_t tessi_goal_add_field(tess_crowd_t *crowd, uint32_t handle, uint32_t reach) {
  tessi_goals_t *goals = &crowd->goals;
  TESSI_TRY(TESSI_RESERVE_MORE(tessi_crowd_env(crowd), &goals->fields, 1));
  tessi_shared_goal_t *goal = tessi_goal_edit(crowd, handle);
  goal->field = goals->fields.count++;
  goal->reach = reach;
  goals->fields.items[goal->field].goal = handle - 1;
  goals->fields.items[goal->field].built_at = 0;
  goals->has_unbuilt_fields = true;
  return TESS_OK;
}

static const tessi_shared_goal_t *goal_with_field(const tess_crowd_t *crowd, uint32_t place) {
  return &crowd->goals.table.items[crowd->goals.fields.items[place].goal];
}

tess_status_t tessi_goals_build_fields(tess_crowd_t *crowd, tess_search_t *search) {
  for (uint32_t place = 0; place < crowd->goals.fields.count; place++) {
    tessi_goal_field_t *field = &crowd->goals.fields.items[place];
    const tessi_shared_goal_t *goal = goal_with_field(crowd, place);
    const tess_nav_t *nav = crowd->classes.items[goal->class_index].nav;
    if (field->built_at == 1 + nav->serial) continue;
    field->built_at = 0;
    const tessi_flood_t flood = {
        .goal = tessi_goal_shape(crowd, goal), .heading = TESSI_BACKWARD, .max_cost = goal->reach};
    TESSI_TRY(tessi_distances_build(&field->distances, search, nav, &flood));
    field->built_at = 1 + nav->serial;
  }
  crowd->goals.has_unbuilt_fields = false;
  return TESS_OK;
}

void tessi_goals_drop_fields(tess_crowd_t *crowd, uint32_t class_index) {
  for (uint32_t place = crowd->goals.fields.count; place-- > 0;)
    if (goal_with_field(crowd, place)->class_index == class_index) drop_field(crowd, place);
}

void tessi_goals_drop_spent_fields(tess_crowd_t *crowd) {
  for (uint32_t place = crowd->goals.fields.count; place-- > 0;)
    if (goal_with_field(crowd, place)->queued == 0) drop_field(crowd, place);
}

/* ---- Rewinding ---- */

static bool is_same_entry(const tessi_shared_goal_t *a, const tessi_shared_goal_t *b) {
  return a->hash == b->hash && a->class_index == b->class_index && !a->users == !b->users;
}

/* The goal may have another place by now. */
static void unlist(tessi_goals_t *goals, uint32_t index) {
  const tessi_shared_goal_t *goal = &goals->table.items[index];
  const uint64_t key = key_of(goal->hash, goal->class_index);
  if (tessi_map_get(&goals->by_hash, key) == index) tessi_map_remove(&goals->by_hash, key);
}

static tess_status_t rewind_goal(tess_crowd_t *crowd, uint32_t index,
                                 const tessi_shared_goal_t *saved) {
  tessi_goals_t *goals = &crowd->goals;
  tessi_shared_goal_t *live = &goals->table.items[index];
  const bool known = index < goals->table.count;
  if (known && is_same_entry(live, saved)) {
    live->tiles_at = saved->tiles_at;
    live->users = saved->users;
    live->queued = saved->queued;
  } else {
    if (known) unlist(goals, index);
    *live = *saved;
    live->reach = 0;
    if (live->users) tessi_map_put(&goals->by_hash, key_of(live->hash, live->class_index), index);
  }
  return live->reach == saved->reach ? TESS_OK
                                     : tessi_goal_add_field(crowd, index + 1, saved->reach);
}

tess_status_t tessi_goals_rewind(tess_crowd_t *crowd, const tessi_shared_goal_t *saved,
                                 uint32_t count, const tessi_stamp_t *stamps) {
  tessi_goals_t *goals = &crowd->goals;
  for (uint32_t place = goals->fields.count; place-- > 0;) {
    const uint32_t index = goals->fields.items[place].goal;
    const tessi_shared_goal_t *live = &goals->table.items[index];
    if (index >= count || !is_same_entry(live, &saved[index]) || live->reach != saved[index].reach)
      drop_field(crowd, place);
  }
  /* Those that are left need building again only if the restore has changed their class. */
  goals->has_unbuilt_fields = goals->fields.count > 0;

  for (uint32_t index = count; index < goals->table.count; index++) unlist(goals, index);
  for (uint32_t index = goals->table.count; index < count; index++)
    tessi_touch(&goals->stamps.items[index]);
  for (tessi_sheet_run_t run = {0}; tessi_sheets_next(goals->stamps.items, stamps, count, &run);) {
    for (uint32_t index = run.first; index < run.end; index++)
      TESSI_TRY(rewind_goal(crowd, index, &saved[index]));
    tessi_sheets_stamp(goals->stamps.items, stamps, run);
  }
  goals->table.count = count;
  return TESS_OK;
}
