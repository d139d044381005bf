/* Reading a cursor. */
#include "world/cursor.h"

#include "base/hash.h"
#include "world/state.h"

/* Names one unmerged change: a list in the high half, and a position in it in the low half. Each
 * subscription has a list, and the evictions are one more. */
typedef uint64_t place_t;

static uint32_t list_length(const tess_cursor_t *cursor, uint32_t list) {
  if (list == cursor->subscriptions.count) return cursor->evicted.count;
  return tessi_watch_count(cursor->subscriptions.items[list].watch);
}

/* Its `kinds` is zero if the entry was emptied by an eviction. */
static tess_change_t change_at(const tess_cursor_t *cursor, place_t place) {
  const uint32_t list = (uint32_t)(place >> 32), position = (uint32_t)place;
  const tess_world_t *world = cursor->world;
  if (list == cursor->subscriptions.count) {
    const tess_chunk_t chunk = cursor->evicted.items[position];
    return (tess_change_t){chunk, tessi_shape_chunk_box(&world->shape, chunk), 0,
                           TESS_CHANGE_EVICTED};
  }
  const tessi_watch_t *watch = cursor->subscriptions.items[list].watch;
  const tessi_slot_t slot = watch->listed.items[position];
  const tessi_unseen_t *unseen = &watch->by_slot.items[slot];
  return (tess_change_t){world->chunks.slots.items[slot].chunk, unseen->bounds, unseen->dirty_mask,
                         unseen->kinds};
}

static tess_status_t sort_places_by_chunk(tess_cursor_t *cursor) {
  cursor->order.count = 0;
  for (uint32_t list = 0; list <= cursor->subscriptions.count; list++) {
    const uint32_t length = list_length(cursor, list);
    TESSI_TRY(TESSI_RESERVE_MORE(&cursor->world->env, &cursor->order, length));
    for (uint32_t position = 0; position < length; position++) {
      const place_t place = (place_t)list << 32 | position;
      const tess_change_t change = change_at(cursor, place);
      if (change.kinds) TESSI_APPEND(&cursor->order, (tessi_pair_t){change.chunk.key, place});
    }
  }
  tessi_sort_pairs(cursor->order.items, cursor->order.count);
  return TESS_OK;
}

tess_status_t tessi_cursor_peek(tess_cursor_t *cursor) {
  cursor->changes.count = 0;
  TESSI_TRY(sort_places_by_chunk(cursor));
  const tessi_pair_t *order = cursor->order.items;
  for (uint32_t i = 0; i < cursor->order.count; i++) {
    const tess_change_t change = change_at(cursor, order[i].value);
    if (i == 0 || order[i].key != order[i - 1].key) {
      TESSI_TRY(TESSI_PUSH(&cursor->world->env, &cursor->changes, change));
      continue;
    }
    tess_change_t *merged = &cursor->changes.items[cursor->changes.count - 1];
    merged->bounds = tessi_box_union(merged->bounds, change.bounds);
    merged->dirty_mask |= change.dirty_mask;
    merged->kinds |= change.kinds;
  }
  return TESS_OK;
}

void tessi_cursor_skip(tess_cursor_t *cursor) {
  cursor->evicted.count = 0; /* first, for tessi_cursor_is_behind on another thread */
  for (uint32_t i = 0; i < cursor->subscriptions.count; i++)
    tessi_watch_clear(cursor->subscriptions.items[i].watch);
}

tess_status_t tessi_cursor_reserve_changes(tess_cursor_t *cursor) {
  tess_world_t *world = cursor->world;
  const uint64_t slots = world->chunks.slots.capacity, evictions = cursor->evicted.capacity;
  TESSI_TRY(
      TESSI_RESERVE(&world->env, &cursor->order, slots * cursor->subscriptions.count + evictions));
  return TESSI_RESERVE(&world->env, &cursor->changes, slots + evictions);
}

uint64_t tessi_cursor_hash(const tess_cursor_t *cursor) {
  uint64_t sum = 0;
  for (uint32_t list = 0; list <= cursor->subscriptions.count; list++)
    for (uint32_t position = 0; position < list_length(cursor, list); position++) {
      const tess_change_t change = change_at(cursor, (place_t)list << 32 | position);
      if (change.kinds) sum += tessi_hash_bytes(0, &change, sizeof change);
    }
  return sum;
}

tess_status_t tessi_cursor_transfer(tess_cursor_t *cursor, tess_state_t *state) {
  if (state->mode == TESSI_HASHING)
    return TESSI_STATE_VALUE(state, "changes", &(uint64_t){tessi_cursor_hash(cursor)});
  if (state->mode == TESSI_SAVING) {
    TESSI_TRY(sort_places_by_chunk(cursor));
    TESSI_TRY(TESSI_RESERVE(&cursor->world->env, &cursor->saved, cursor->order.count));
    cursor->saved.count = 0;
    for (uint32_t i = 0; i < cursor->order.count; i++) {
      const place_t place = cursor->order.items[i].value;
      TESSI_APPEND(&cursor->saved, (tessi_saved_change_t){change_at(cursor, place), place >> 32});
    }
  }
  cursor->restoring = state->mode == TESSI_LOADING;
  return TESSI_STATE_VEC(state, "changes", &cursor->saved, NULL);
}

static tess_status_t restore_change(tess_state_t *state, tess_cursor_t *cursor,
                                    tessi_saved_change_t saved) {
  const tess_world_t *world = cursor->world;
  const tess_change_t change = saved.change;
  TESSI_EXPECT(state, change.chunk.key - 1 < world->shape.chunk_count, "a change names no chunk");
  if (change.kinds == TESS_CHANGE_EVICTED) {
    TESSI_APPEND(&cursor->evicted, change.chunk);
    return TESS_OK;
  }
  const tessi_slot_t slot = tessi_world_slot(world, change.chunk);
  TESSI_EXPECT(state, slot != TESSI_NO_SLOT, "a change names a chunk that is not resident");
  const tess_box_t box = world->chunks.slots.items[slot].box;
  TESSI_EXPECT(state,
               tessi_box_contains(box, change.bounds.min) &&
                   tessi_box_contains(box, change.bounds.max) &&
                   !tessi_box_is_empty(change.bounds) &&
                   (change.kinds & ~(uint32_t)(TESS_CHANGE_TILES | TESS_CHANGE_LOADED)) == 0,
               "a change does not fit its chunk");
  /* The cursor may follow fewer fields than the one that was saved did. */
  const uint64_t list = saved.list < cursor->subscriptions.count ? saved.list : 0;
  tessi_watch_note(cursor->subscriptions.items[list].watch, slot, &change.bounds, change.dirty_mask,
                   change.kinds);
  return TESS_OK;
}

void tessi_cursors_begin_load(tess_world_t *world) {
  for (uint32_t i = 0; i < world->cursors.count; i++) world->cursors.items[i]->restoring = false;
}

tess_status_t tessi_cursors_settle(tess_state_t *state) {
  tess_world_t *world = state->world;
  for (uint32_t i = 0; i < world->cursors.count; i++) {
    tess_cursor_t *cursor = world->cursors.items[i];
    if (!cursor->restoring) continue;
    cursor->restoring = false;
    tessi_cursor_skip(cursor);
    const uint64_t evictions = world->residency.sparse ? world->chunks.slots.capacity : 0;
    TESSI_TRY(TESSI_RESERVE(&world->env, &cursor->evicted, evictions + cursor->saved.count));
    for (uint32_t k = 0; k < cursor->saved.count; k++)
      TESSI_TRY(restore_change(state, cursor, cursor->saved.items[k]));
  }
  return TESS_OK;
}

static tess_status_t show_changes(tessi_call_t call, tess_cursor_t *cursor,
                                  const tess_change_t **changes, uint32_t *count) {
  TESSI_REQUIRE_GIVEN(call, changes);
  TESSI_REQUIRE_GIVEN(call, count);
  TESSI_TRY(tessi_cursor_peek(cursor));
  *changes = cursor->changes.items;
  *count = cursor->changes.count;
  return TESS_OK;
}

tess_status_t tess_cursor_peek(tess_cursor_t *cursor, const tess_change_t **changes,
                               uint32_t *count) {
  TESSI_ENTER(cursor, &cursor->world->env);
  return show_changes(call, cursor, changes, count);
}

tess_status_t tess_cursor_take(tess_cursor_t *cursor, const tess_change_t **changes,
                               uint32_t *count) {
  TESSI_ENTER(cursor, &cursor->world->env);
  TESSI_TRY(show_changes(call, cursor, changes, count));
  tessi_cursor_skip(cursor);
  return TESS_OK;
}

void tessi_change_walk(const tess_world_t *world, tess_change_t change, tess_dirty_tiles_fn *visit,
                       void *context) {
  const tessi_slot_t slot = tessi_world_slot(world, change.chunk);
  if (slot == TESSI_NO_SLOT) return;
  const uint64_t version = tessi_chunk_content_version(world, slot);
  tess_dirty_tile_t row[TESS_MAX_CHUNK_SIDE];
  TESSI_FOR_ROWS(first, change.bounds) {
    uint32_t count = 0;
    for (tess_coord_t tile = first; tile.x <= change.bounds.max.x; tile.x++)
      row[count++] = (tess_dirty_tile_t){.chunk = change.chunk,
                                         .content_version = version,
                                         .tile = tile,
                                         .index = tessi_shape_index(&world->shape, tile),
                                         .dirty_mask = change.dirty_mask};
    visit(context, row, count);
  }
}

tess_status_t tess_cursor_walk(tess_cursor_t *cursor, tess_dirty_tiles_fn *visit, void *context) {
  TESSI_ENTER(cursor, &cursor->world->env);
  TESSI_REQUIRE_GIVEN(call, visit);
  TESSI_TRY(tessi_cursor_peek(cursor));
  tessi_world_freeze(cursor->world);
  for (uint32_t i = 0; i < cursor->changes.count; i++)
    tessi_change_walk(cursor->world, cursor->changes.items[i], visit, context);
  tessi_world_thaw(cursor->world);
  tessi_cursor_skip(cursor);
  return TESS_OK;
}
