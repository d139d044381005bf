#include "entity/change.h"

#include "entity/copy.h"
#include "entity/position.h"

/* ---- Checking ---- */

static tess_status_t check_values(tessi_call_t call, const tess_world_t *world,
                                  const tess_values_t *values, uint32_t count,
                                  tessi_component_t **component) {
  TESSI_TRY(tessi_component_find(call, world, values->component, false, component));
  const uint32_t size = (*component)->layout.size;
  TESSI_REQUIRE(call, values->values || values->bytes == 0, "values is NULL, but bytes is not 0");
  TESSI_REQUIRE(call,
                !values->values || values->bytes == size || values->bytes == (uint64_t)count * size,
                "bytes is %zu, which is neither 1 nor %u values of \"%s\" at %u each",
                values->bytes, count, (*component)->name, size);
  return TESS_OK;
}

tess_status_t tessi_change_check(tessi_call_t call, const tess_world_t *world,
                                 const tessi_change_t *change) {
  if (change->count > TESS_MAX_ENTITIES)
    return TESSI_FAIL(call, TESS_ERROR_LIMIT, "count is more than %d", TESS_MAX_ENTITIES);
  TESSI_REQUIRE(call, change->entities || change->count == 0 || change->kind == TESSI_SPAWN,
                "entities is NULL");
  TESSI_REQUIRE(call, change->components || change->component_count == 0, "components is NULL");
  for (uint32_t i = 0; i < change->component_count; i++) {
    tessi_component_t *component;
    TESSI_TRY(check_values(call, world, &change->components[i], change->count, &component));
    for (uint32_t k = 0; k < i; k++) {
      const tessi_component_t *earlier =
          world->entities->components.items[change->components[k].component.id - 1];
      TESSI_REQUIRE(call, earlier != component && !tessi_components_exclude(earlier, component),
                    "an entity cannot have both \"%s\" and \"%s\"", earlier->name, component->name);
    }
  }
  return TESS_OK;
}

/* ---- Observers ---- */

static void tell(const tessi_store_observer_t *observer, bool gained, tess_entity_t entity,
                 void *value) {
  if (gained && observer->gained) observer->gained(observer->context, entity, value);
  if (!gained && observer->lost) observer->lost(observer->context, entity, value);
}

/* Tells of what an entity has at `place` and would not have in `other`; NULL is death. */
static void tell_difference(tessi_store_t *store, bool gained, tessi_place_t place,
                            const tessi_archetype_t *other) {
  const tess_entity_t entity = tessi_cluster_at(store, place)->entities[tessi_place_row(place)];
  for (uint32_t i = 0; i < store->observers.count; i++) {
    const tessi_store_observer_t *observer = &store->observers.items[i];
    const tessi_component_t *component = tessi_component(store->world, observer->component);
    uint8_t *value = component ? tessi_value_at(component, place) : NULL;
    const bool differs =
        component ? value && !(other && tessi_archetype_has(other, component)) : !other;
    if (!differs) continue;
    tell(observer, gained, entity, value);
    if (gained && component && tessi_is_position(component)) /* the observer may have moved it */
      tessi_note_strays(store, tessi_place_cluster(place), tessi_place_row(place),
                        tessi_place_row(place) + 1);
  }
}

static bool is_observed(const tessi_store_t *store, const tessi_component_t *component) {
  for (uint32_t i = 0; i < store->observers.count; i++)
    if (store->observers.items[i].component.id == component->id.id) return true;
  return false;
}

static void tell_transient(tessi_store_t *store, bool gained, const tessi_component_t *component,
                           tess_entity_t entity, void *value) {
  for (uint32_t i = 0; i < store->observers.count; i++)
    if (store->observers.items[i].component.id == component->id.id)
      tell(&store->observers.items[i], gained, entity, value);
}

/* ---- Spawning and destroying ---- */

static tessi_component_t *component_of(const tessi_store_t *store, const tess_values_t *values) {
  return store->components.items[values->component.id - 1];
}

/* Claims a row for each spawn. If they have positions, it goes cell by cell, so that each home
 * grows once and neighbouring cells are neighbours in memory. */
static tess_status_t claim_for_spawn(tessi_store_t *store, tessi_archetype_t *archetype,
                                     const tessi_change_t *change, tessi_place_t *places) {
  const uint32_t count = change->count;
  if (!archetype->position) return tessi_rows_claim(store, archetype, 0, places, count, count);
  TESSI_TRY(TESSI_RESERVE(&store->world->env, &store->order, count));
  TESSI_TRY(TESSI_RESERVE(&store->world->env, &store->sources, count));
  const tess_values_t *values = change->components;
  while (values->component.id != archetype->position->id.id) values++;
  const tessi_source_t source = tessi_source(archetype->position, values);
  tessi_pair_t *by_cell = store->order.items;
  for (uint32_t i = 0; i < count; i++)
    by_cell[i] = (tessi_pair_t){
        tessi_position_cell(store, archetype->position, source.first + i * source.stride), i};
  tessi_sort_pairs(by_cell, count);

  tessi_place_t *claimed = store->sources.items;
  for (uint32_t first = 0, end = 0; first < count; first = end) {
    const uint32_t cell = (uint32_t)by_cell[first].key;
    while (end < count && by_cell[end].key == cell) end++;
    if (tessi_rows_claim(store, archetype, cell, claimed + first, end - first, count - first) ==
        TESS_OK)
      continue;
    tessi_rows_unclaim(store, claimed, first);
    return TESS_ERROR_MEMORY;
  }
  for (uint32_t i = 0; i < count; i++) places[by_cell[i].value] = claimed[i];
  return TESS_OK;
}

static tess_status_t spawn(tessi_store_t *store, const tessi_change_t *change) {
  tessi_ids_t *ids = &store->world->ids;
  tessi_place_t *places = store->places.items;
  const uint32_t count = change->count;
  tessi_archetype_t *archetype;
  TESSI_TRY(tessi_archetype_of(store, change->components, change->component_count, &archetype));
  TESSI_TRY(TESSI_RESERVE(&store->world->env, &ids->slots, ids->slots.count));
  TESSI_TRY(claim_for_spawn(store, archetype, change, places));

  tessi_rows_name(store, places, change->entities, count);
  for (uint32_t k = 0; k < change->component_count; k++) {
    const tessi_component_t *component = component_of(store, &change->components[k]);
    const tessi_source_t source = tessi_source(component, &change->components[k]);
    tessi_rows_write(component, places, count, source.first, source.stride);
  }
  for (uint32_t i = 0; store->observers.count > 0 && i < count; i++)
    tell_difference(store, true, places[i], NULL);
  return TESS_OK;
}

/* Ends the ids that are live entities', and lists where those were. Gives how many. */
static uint32_t retire(tessi_ids_t *world_ids, const tess_entity_t *entities, uint32_t count,
                       tessi_place_t *places) {
  tessi_ids_t ids = *world_ids; /* a copy, which the stores below cannot alias */
  uint32_t ended = 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint64_t id = entities[i].id;
    const tessi_place_t place = tessi_id_place(&ids, id);
    if (!place) continue;
    places[ended++] = place;
    tessi_ids_retire(&ids, id);
  }
  *world_ids = ids;
  return ended;
}

static tess_status_t destroy(tessi_store_t *store, const tessi_change_t *change,
                             uint64_t *ignored) {
  tess_world_t *world = store->world;
  /* Spawning sets no room aside for this, so that a world which only grows does not pay for it. */
  TESSI_TRY(TESSI_RESERVE(&world->env, &world->ids.spare, world->ids.slots.count));
  tessi_place_t *places = store->places.items;
  uint32_t ended = 0;
  if (store->observers.count == 0) {
    ended = retire(&world->ids, change->entities, change->count, places);
  } else {
    for (uint32_t i = 0; i < change->count; i++) {
      const tessi_place_t place = tessi_entity_place(world, change->entities[i]);
      if (place) tell_difference(store, false, place, NULL);
      ended += retire(&world->ids, &change->entities[i], 1, places + ended);
    }
  }
  tessi_rows_vacate(store, places, ended);
  *ignored += change->count - ended;
  return TESS_OK;
}

/* ---- Transient components ---- */

TESSI_INLINE void give_sized(size_t size, const tessi_component_t *component,
                             const tessi_place_t *places, uint32_t count, tessi_source_t source) {
  for (uint32_t i = 0; i < count; i++) {
    if (!places[i]) continue;
    uint8_t *column = component->columns.items[tessi_place_cluster(places[i])];
    memcpy(column + tessi_place_row(places[i]) * size, source.first + i * source.stride, size);
    tessi_set_present(component, places[i], true);
  }
}

/* One at a time, for when something follows the component or what has changed. */
static void toggle_followed(tessi_store_t *store, tessi_component_t *component, bool gained,
                            tess_entity_t entity, tessi_place_t place, const uint8_t *new_value) {
  const bool had = tessi_value_at(component, place) != NULL;
  if (had && !gained)
    tell_transient(store, false, component, entity, tessi_value_at(component, place));
  if (had != gained) {
    tessi_set_present(component, place, gained);
    tessi_cluster_note_entry(store, tessi_place_cluster(place));
  }
  if (gained) tessi_value_set(store, component, place, new_value, store->now);
  if (gained && !had)
    tell_transient(store, true, component, entity, tessi_value_at(component, place));
}

static tess_status_t toggle(tessi_store_t *store, const tessi_change_t *change, uint64_t *ignored) {
  tessi_component_t *component = component_of(store, change->components);
  const bool gained = change->kind == TESSI_ADD;
  const tessi_source_t source = tessi_source(component, change->components);
  const uint32_t count = change->count;
  tessi_place_t *places = store->places.items;
  uint32_t dead = 0;
  for (uint32_t i = 0; i < count; i++) {
    const tessi_place_t place = places[i] = tessi_entity_place(store->world, change->entities[i]);
    if (component->columns.items[tessi_place_cluster(place)]) continue;
    dead += !place;
    if (place && gained)
      TESSI_TRY(tessi_archetype_admit(store, tessi_cluster_at(store, place)->archetype, component));
    else
      places[i] = 0;
  }
  *ignored += dead;

  for (uint32_t i = 0; store->stamped && i < count; i++)
    tessi_cluster_touch(store, tessi_place_cluster(places[i]));
  if (store->watching || is_observed(store, component)) {
    for (uint32_t i = 0; i < count; i++)
      if (places[i])
        toggle_followed(store, component, gained, change->entities[i], places[i],
                        source.first + i * source.stride);
  } else if (gained) {
    TESSI_CALL_SIZED(give_sized, component->layout.size, component, places, count, source);
  } else {
    for (uint32_t i = 0; i < count; i++)
      if (places[i]) tessi_set_present(component, places[i], false);
  }
  return TESS_OK;
}

/* ---- Other components, which move their entity ---- */

/* Claims a row for each entity that must move, and lists where it is now. Until it has moved, it
 * is nowhere, so that it cannot be claimed for twice. */
static tess_status_t claim_for_moves(tessi_store_t *store, const tessi_change_t *change) {
  tessi_component_t *component = component_of(store, change->components);
  const bool gained = change->kind == TESSI_ADD;
  const tessi_source_t source = tessi_source(component, change->components);
  const tessi_archetype_t *old = NULL;
  tessi_archetype_t *next = NULL;
  for (uint32_t i = 0; i < change->count; i++) {
    const tessi_place_t from = tessi_entity_place(store->world, change->entities[i]);
    if (!from || (tessi_value_at(component, from) != NULL) == gained) continue;
    if (!next || old != tessi_cluster_at(store, from)->archetype) {
      old = tessi_cluster_at(store, from)->archetype;
      TESSI_TRY(tessi_archetype_after(store, old, component, gained, &next));
    }
    uint32_t cell = 0;
    if (next->position)
      cell =
          tessi_position_cell(store, next->position,
                              next->position == component ? source.first + i * source.stride
                                                          : tessi_value_at(next->position, from));
    TESSI_TRY(
        tessi_rows_claim(store, next, cell, &store->places.items[store->sources.count], 1, 1));
    TESSI_APPEND(&store->sources, from);
    store->world->ids.slots.items[tessi_id_index(change->entities[i].id)].place = 0;
  }
  return TESS_OK;
}

static const tessi_archetype_t *archetype_at(const tessi_store_t *store, tessi_place_t place) {
  return tessi_cluster_at(store, place)->archetype;
}

static tess_status_t move(tessi_store_t *store, const tessi_change_t *change, uint64_t *ignored) {
  TESSI_TRY(TESSI_RESERVE(&store->world->env, &store->sources, change->count));
  store->sources.count = 0;
  const tess_status_t status = claim_for_moves(store, change);
  const tessi_place_t *from = store->sources.items, *to = store->places.items;
  const uint32_t count = store->sources.count;
  for (uint32_t i = 0; i < count; i++) {
    const tess_entity_t entity =
        tessi_cluster_at(store, from[i])->entities[tessi_place_row(from[i])];
    store->world->ids.slots.items[tessi_id_index(entity.id)].place = from[i];
  }
  if (status != TESS_OK) {
    tessi_rows_unclaim(store, to, count);
    return status;
  }

  for (uint32_t i = 0; store->observers.count > 0 && i < count; i++)
    tell_difference(store, false, from[i], archetype_at(store, to[i]));
  for (uint32_t first = 0, end = 0; first < count; first = end) {
    while (end < count && archetype_at(store, from[end]) == archetype_at(store, from[first])) end++;
    tessi_rows_copy(store, from + first, to + first, end - first);
  }
  tessi_rows_vacate(store, from, count);

  tessi_component_t *component = component_of(store, change->components);
  const tessi_source_t source = tessi_source(component, change->components);
  for (uint32_t i = 0; i < change->count; i++) {
    const tessi_place_t place = tessi_entity_place(store->world, change->entities[i]);
    *ignored += !place;
    if (place && change->kind == TESSI_ADD)
      tessi_value_set(store, component, place, source.first + i * source.stride, store->now);
  }
  for (uint32_t i = 0; store->observers.count > 0 && i < count; i++)
    tell_difference(store, true, to[i], archetype_at(store, from[i]));
  return TESS_OK;
}

static bool gives(const tessi_change_t *change, tess_component_t component) {
  if (change->kind != TESSI_SPAWN && change->kind != TESSI_ADD) return false;
  for (uint32_t i = 0; i < change->component_count; i++)
    if (change->components[i].component.id == component.id) return true;
  return change->kind == TESSI_SPAWN && !component.id;
}

tess_status_t tessi_change_apply(tessi_store_t *store, const tessi_change_t *change,
                                 uint64_t *ignored) {
  for (uint32_t i = 0; i < store->observers.count; i++) {
    const tessi_store_observer_t *observer = &store->observers.items[i];
    const uint32_t gains = gives(change, observer->component) ? change->count : 0;
    if (observer->reserve) TESSI_TRY(observer->reserve(observer->context, change->count, gains));
  }
  TESSI_TRY(TESSI_RESERVE(&store->world->env, &store->places, change->count));
  if (change->kind == TESSI_DESTROY) return destroy(store, change, ignored);
  if (change->kind == TESSI_SPAWN) return spawn(store, change);
  const bool transient = tessi_is_transient(component_of(store, change->components));
  return transient ? toggle(store, change, ignored) : move(store, change, ignored);
}
