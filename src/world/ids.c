#include "world/ids.h"

#include "base/hash.h"
#include "world/state.h"

tess_status_t tessi_ids_reserve(tessi_env_t *env, tessi_ids_t *ids, uint32_t more) {
  const uint64_t wanted = (uint64_t)ids->slots.count + more - TESSI_MIN(more, ids->spare.count);
  TESSI_TRY(TESSI_RESERVE(env, &ids->spare, wanted));
  return TESSI_RESERVE(env, &ids->slots, wanted);
}

uint64_t tessi_ids_hash(const tessi_ids_t *ids) {
  uint64_t hash = tessi_hash_bytes(0, ids->spare.items, ids->spare.count * sizeof(uint32_t));
  uint32_t generations[256];
  for (uint32_t index = 0; index < ids->slots.count;) {
    uint32_t count = 0;
    for (; count < TESSI_COUNT(generations) && index < ids->slots.count; index++)
      generations[count++] = index < ids->slots.capacity ? ids->slots.items[index].generation : 0;
    hash = tessi_hash_bytes(hash, generations, count * sizeof *generations);
  }
  return hash;
}

static tess_status_t save_generations(const tessi_ids_t *ids, tess_state_t *state) {
  void *room;
  TESSI_TRY(
      tessi_state_room(state, "generations", NULL, ids->slots.count, sizeof(uint32_t), &room));
  for (uint32_t i = 0; i < ids->slots.count; i++)
    ((uint32_t *)room)[i] = ids->slots.items[i].generation;
  return TESS_OK;
}

static tess_status_t load_generations(tessi_ids_t *ids, tess_state_t *state) {
  const void *saved;
  uint32_t count;
  TESSI_TRY(tessi_state_get(state, "generations", NULL, sizeof(uint32_t), &saved, &count));
  TESSI_TRY(TESSI_RESERVE(&state->world->env, &ids->slots, count));
  for (uint32_t i = 0; i < count; i++)
    ids->slots.items[i] = (tessi_id_slot_t){((const uint32_t *)saved)[i]};
  ids->slots.count = count;
  return TESS_OK;
}

static tess_status_t check_spare(const tessi_ids_t *ids, const tess_state_t *state) {
  tessi_id_slot_t *slots = ids->slots.items;
  for (uint32_t i = 0; i < ids->spare.count; i++) {
    const uint32_t index = ids->spare.items[i];
    TESSI_EXPECT(
        state, index < ids->slots.count && slots[index].generation % 2 == 0 && !slots[index].place,
        "a spare id is alive, or is listed twice");
    slots[index].place = 1; /* as a mark */
  }
  for (uint32_t i = 0; i < ids->spare.count; i++) slots[ids->spare.items[i]].place = 0;
  return TESS_OK;
}

tess_status_t tessi_ids_transfer(tessi_ids_t *ids, tess_state_t *state) {
  if (state->mode == TESSI_HASHING) {
    state->hash = tessi_hash_word(state->hash, tessi_ids_hash(ids));
    return TESS_OK;
  }
  const bool loading = state->mode == TESSI_LOADING;
  tessi_env_t *env = &state->world->env;
  if (!loading) TESSI_TRY(TESSI_RESERVE(env, &ids->slots, ids->slots.count));
  const uint32_t before = TESSI_MIN(ids->slots.count, ids->slots.capacity);
  if (!state->archive)
    TESSI_TRY(TESSI_STATE_VEC(state, "slots", &ids->slots, NULL));
  else
    TESSI_TRY(loading ? load_generations(ids, state) : save_generations(ids, state));
  for (uint32_t index = ids->slots.count; index < before; index++)
    ids->slots.items[index] = (tessi_id_slot_t){0};
  TESSI_TRY(TESSI_STATE_VEC(state, "spare", &ids->spare, NULL));
  if (!loading || !state->archive) return TESS_OK;
  TESSI_TRY(check_spare(ids, state));
  return tessi_ids_reserve(env, ids, 0);
}

void tessi_ids_free(tessi_env_t *env, tessi_ids_t *ids) {
  tessi_release(env, ids->slots.items);
  tessi_release(env, ids->spare.items);
}
