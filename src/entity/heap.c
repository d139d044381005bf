#include "entity/heap.h"

#include "world/parts.h"
#include "world/state.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_LENGTH = INT32_MAX };

typedef struct {
  tessi_u8_vec_t bytes; /* kept, when the buffer ends, for the next that has its index */
  tess_entity_t owner;
  uint32_t previous, next; /* the owner's other buffers, or TESSI_ABSENT */
} buffer_t;

typedef struct buffers_t buffers_t;

struct tess_heap_t {
  buffers_t *buffers;
};

struct buffers_t {
  tess_heap_t for_anyone, for_writer;
  tess_world_t *world;
  tessi_ids_t ids; /* a space of their own; its stamp covers the buffers too */
  TESSI_VEC(buffer_t) by_index;
  tessi_map_t newest_by_owner;
};

tess_heap_t *tessi_heap_for_writer(tess_heap_t *heap) {
  return &heap->buffers->for_writer;
}

static void end_buffer(buffers_t *buffers, uint32_t index) {
  buffer_t *all = buffers->by_index.items, *buffer = &all[index];
  if (buffer->next != TESSI_ABSENT) all[buffer->next].previous = buffer->previous;
  if (buffer->previous != TESSI_ABSENT)
    all[buffer->previous].next = buffer->next;
  else if (buffer->next != TESSI_ABSENT)
    tessi_map_put(&buffers->newest_by_owner, buffer->owner.id, buffer->next);
  else if (buffer->owner.id)
    tessi_map_remove(&buffers->newest_by_owner, buffer->owner.id);
  buffer->owner.id = 0;
  const uint16_t generation = buffers->ids.slots.items[index].generation;
  tessi_ids_retire(&buffers->ids, (uint64_t)generation << 32 | index);
  if (generation < UINT16_MAX) return;
  tessi_release(&buffers->world->env, buffer->bytes.items); /* no other will have its index */
  buffer->bytes = (tessi_u8_vec_t){0};
}

static void end_owned(void *context, tess_entity_t owner, void *value) {
  (void)value;
  buffers_t *buffers = context;
  for (uint32_t index;
       (index = tessi_map_get(&buffers->newest_by_owner, owner.id)) != TESSI_ABSENT;)
    end_buffer(buffers, index);
}

/* The owner's map must have room. */
static void begin_buffer(buffers_t *buffers, uint32_t index, tess_entity_t owner) {
  buffer_t *made = &buffers->by_index.items[index];
  made->bytes.count = 0; /* a restore may have taken back a buffer with this index */
  made->owner = owner;
  made->previous = TESSI_ABSENT;
  made->next = owner.id ? tessi_map_get(&buffers->newest_by_owner, owner.id) : TESSI_ABSENT;
  if (made->next != TESSI_ABSENT) buffers->by_index.items[made->next].previous = index;
  if (owner.id) tessi_map_put(&buffers->newest_by_owner, owner.id, index);
}

/* ---- State ---- */

typedef struct {
  uint64_t index;
  tess_entity_t owner;
} saved_buffer_t;

static bool is_live(const buffers_t *buffers, uint64_t index) {
  return index < buffers->ids.slots.count && buffers->ids.slots.items[index].generation % 2 == 1;
}

/* An owner's buffers go oldest first, so that loading links them as they were. */
static tess_status_t save_buffers(buffers_t *buffers, tess_state_t *state) {
  for (uint32_t oldest = 0; oldest < buffers->ids.slots.count; oldest++) {
    if (!is_live(buffers, oldest) || buffers->by_index.items[oldest].next != TESSI_ABSENT) continue;
    for (uint32_t i = oldest; i != TESSI_ABSENT; i = buffers->by_index.items[i].previous) {
      saved_buffer_t saved = {i, buffers->by_index.items[i].owner};
      TESSI_TRY(TESSI_STATE_VALUE(state, "buffer", &saved));
      TESSI_TRY(TESSI_STATE_VEC(state, "bytes", &buffers->by_index.items[i].bytes, NULL));
    }
  }
  return TESS_OK;
}

static tess_status_t load_buffers(buffers_t *buffers, tess_state_t *state) {
  tessi_env_t *env = &buffers->world->env;
  tessi_map_t *owners = &buffers->newest_by_owner;
  tessi_map_clear(owners);
  if (state->archive) TESSI_TRY(tessi_ids_reserve(env, &buffers->ids, 0));
  TESSI_TRY(TESSI_RESERVE(env, &buffers->by_index, buffers->ids.slots.count));
  for (uint32_t i = 0; i < buffers->ids.slots.count; i++)
    buffers->by_index.items[i].previous = i; /* as no buffer that has begun is */
  for (uint32_t i = 0; i < buffers->ids.slots.count; i++) {
    if (!is_live(buffers, i)) continue;
    saved_buffer_t saved;
    TESSI_TRY(TESSI_STATE_VALUE(state, "buffer", &saved));
    TESSI_EXPECT(state,
                 is_live(buffers, saved.index) &&
                     buffers->by_index.items[saved.index].previous == saved.index,
                 "a buffer is dead, or is listed twice");
    if (saved.owner.id && tessi_map_get(owners, saved.owner.id) == TESSI_ABSENT)
      TESSI_TRY(tessi_map_reserve(env, owners, owners->count + 1));
    begin_buffer(buffers, (uint32_t)saved.index, saved.owner);
    tessi_u8_vec_t *bytes = &buffers->by_index.items[saved.index].bytes;
    const uint32_t length = tessi_state_next_count(state);
    TESSI_EXPECT(state, length <= MAX_LENGTH, "a buffer is too long");
    if (length > 0) TESSI_TRY(TESSI_RESERVE(env, bytes, length + 1));
    TESSI_TRY(TESSI_STATE_VEC(state, "bytes", bytes, NULL));
    if (length > 0) bytes->items[length] = 0;
  }
  return TESS_OK;
}

static tess_status_t transfer_buffers(void *context, tess_state_t *state) {
  buffers_t *buffers = context;
  if (tessi_state_is_current(state, &buffers->ids.stamp)) return TESS_OK;
  TESSI_TRY(tessi_ids_transfer(&buffers->ids, state));
  return state->mode == TESSI_LOADING ? load_buffers(buffers, state) : save_buffers(buffers, state);
}

/* ---- The heap ---- */

static void destroy_buffers(void *context) {
  buffers_t *buffers = context;
  tessi_env_t *env = &buffers->world->env;
  for (uint32_t i = 0; i < buffers->by_index.capacity; i++)
    tessi_release(env, buffers->by_index.items[i].bytes.items);
  tessi_release(env, buffers->by_index.items);
  tessi_release(env, buffers->newest_by_owner.entries);
  tessi_ids_free(env, &buffers->ids);
  tessi_release(env, buffers);
}

static tess_status_t make_heap(tessi_call_t call, tessi_store_t *store) {
  tess_world_t *world = store->world;
  TESSI_TRY(TESSI_RESERVE_MORE(&world->env, &store->observers, 1));
  buffers_t *buffers = TESSI_NEW(&world->env, buffers_t, 1);
  if (!buffers) return TESS_ERROR_MEMORY;
  *buffers = (buffers_t){{buffers}, {buffers}, .world = world};
  const tess_part_desc_t part = {
      .context = buffers, .transfer = transfer_buffers, .destroy = destroy_buffers};
  const tess_status_t status = tessi_part_attach(call, world, part, "tess.heap", &store->heap_part);
  if (status != TESS_OK) {
    destroy_buffers(buffers);
    return status;
  }
  TESSI_APPEND(&store->observers, (tessi_store_observer_t){.context = buffers, .lost = end_owned});
  store->heap = &buffers->for_anyone;
  return TESS_OK;
}

tess_status_t tess_world_heap(tess_world_t *world, tess_heap_t **heap) {
  TESSI_ENTER_WORLD(world);
  TESSI_REQUIRE_GIVEN(call, heap);
  tessi_store_t *store;
  TESSI_TRY(tessi_store_ensure(call, world, &store));
  if (!store->heap) TESSI_TRY(make_heap(call, store));
  *heap = store->heap;
  return TESS_OK;
}

#define ENTER_HEAP(heap) TESSI_ENTER(heap, &(heap)->buffers->world->env)

static tess_status_t check_writable(tessi_call_t call, const tess_heap_t *heap) {
  const buffers_t *buffers = heap->buffers;
  return heap == &buffers->for_writer ? TESS_OK : tessi_world_check_writable(call, buffers->world);
}

static tess_status_t find_buffer(tessi_call_t call, const tess_heap_t *heap, tess_buffer_t id,
                                 buffer_t **buffer) {
  if (!tessi_ids_alive(&heap->buffers->ids, id.id))
    return TESSI_FAIL(call, TESS_ERROR_STALE, "0x%" PRIx64 " is not a live buffer", id.id);
  *buffer = &heap->buffers->by_index.items[tessi_id_index(id.id)];
  return TESS_OK;
}

/* An entity that has been spawned in this tick and is not yet committed can own buffers too. */
static bool can_own(const tess_world_t *world, tess_entity_t owner) {
  if (tessi_entity_place(world, owner)) return true;
  const tessi_ids_t *ids = &world->ids;
  const uint32_t index = tessi_id_index(owner.id), generation = tessi_id_generation(owner.id);
  const uint32_t current = index < ids->slots.capacity ? ids->slots.items[index].generation : 0;
  return tessi_world_is_in_use(world) && generation % 2 == 1 && generation == current + 1;
}

tess_status_t tess_buffer_create(tess_heap_t *heap, tess_entity_t owner, tess_buffer_t *buffer) {
  ENTER_HEAP(heap);
  TESSI_REQUIRE_GIVEN(call, buffer);
  TESSI_TRY(check_writable(call, heap));
  buffers_t *buffers = heap->buffers;
  if (owner.id && !can_own(buffers->world, owner))
    return TESSI_FAIL(call, TESS_ERROR_STALE, "owner 0x%" PRIx64 " is not a live entity", owner.id);
  tessi_env_t *env = &buffers->world->env;
  tessi_map_t *owners = &buffers->newest_by_owner;
  TESSI_TRY(tessi_ids_reserve(env, &buffers->ids, 1));
  TESSI_TRY(TESSI_RESERVE(env, &buffers->by_index, buffers->ids.slots.count + 1));
  if (owner.id) TESSI_TRY(tessi_map_reserve(env, owners, owners->count + 1));

  buffer->id = tessi_ids_issue(&buffers->ids);
  begin_buffer(buffers, tessi_id_index(buffer->id), owner);
  return TESS_OK;
}

tess_status_t tess_buffer_destroy(tess_heap_t *heap, tess_buffer_t buffer) {
  ENTER_HEAP(heap);
  TESSI_TRY(check_writable(call, heap));
  buffer_t *found;
  TESSI_TRY(find_buffer(call, heap, buffer, &found));
  end_buffer(heap->buffers, tessi_id_index(buffer.id));
  return TESS_OK;
}

tess_status_t tess_buffer_read(const tess_heap_t *heap, tess_buffer_t buffer, const void **bytes,
                               size_t *length) {
  static _Alignas(16) const uint8_t nothing[1] = {0};
  ENTER_HEAP(heap);
  TESSI_REQUIRE_GIVEN(call, bytes);
  TESSI_REQUIRE_GIVEN(call, length);
  buffer_t *found;
  TESSI_TRY(find_buffer(call, heap, buffer, &found));
  *bytes = found->bytes.count ? found->bytes.items : nothing;
  *length = found->bytes.count;
  return TESS_OK;
}

tess_status_t tess_buffer_splice(tess_heap_t *heap, tess_buffer_t buffer, size_t at, size_t removed,
                                 const void *bytes, size_t length) {
  ENTER_HEAP(heap);
  TESSI_REQUIRE(call, bytes || length == 0, "bytes is NULL");
  TESSI_TRY(check_writable(call, heap));
  buffer_t *found;
  TESSI_TRY(find_buffer(call, heap, buffer, &found));
  const tessi_u8_vec_t old = found->bytes;
  at = TESSI_MIN(at, old.count);
  const size_t tail = old.count - at - TESSI_MIN(removed, old.count - at);
  if (length > MAX_LENGTH - at - tail)
    return TESSI_FAIL(call, TESS_ERROR_LIMIT, "a buffer holds less than 2 GiB");
  const uint32_t count = (uint32_t)(at + length + tail);

  /* The new bytes may be the buffer's own, and then they must stay put until they are copied. */
  tessi_env_t *env = &heap->buffers->world->env;
  tessi_u8_vec_t next = old;
  if (!old.items || count >= old.capacity ||
      (uintptr_t)bytes - (uintptr_t)old.items < old.capacity) {
    next.capacity = TESSI_MAX(count + count / 2 + 1, old.capacity);
    next.items = TESSI_NEW(env, uint8_t, next.capacity);
    if (!next.items) return TESS_ERROR_MEMORY;
    if (old.items) memcpy(next.items, old.items, at);
  }
  if (old.items) memmove(next.items + at + length, old.items + old.count - tail, tail);
  if (length) memcpy(next.items + at, bytes, length);
  next.items[count] = 0;
  next.count = count;
  if (next.items != old.items) tessi_release(env, old.items);
  found->bytes = next;
  tessi_touch(&heap->buffers->ids.stamp);
  return TESS_OK;
}
