/* Claiming, copying and closing up the rows of clusters. */
#include "entity/copy.h"
#include "entity/store.h"

/* With capacities in steps of this, every column starts on a multiple of 16 bytes. */
enum { CAPACITY_STEP = 16 };

enum { MAX_CLUSTERS = UINT32_MAX / TESS_CLUSTER_ROWS };

static size_t column_header(const tessi_component_t *component) {
  return tessi_is_transient(component) ? sizeof(tessi_row_bits_t) : 0;
}

tess_status_t tessi_cluster_rebuild(tessi_store_t *store, uint32_t index, uint32_t capacity) {
  tessi_cluster_t *cluster = &store->clusters.items[index];
  const tessi_component_vec_t *columns = &cluster->archetype->columns;
  uint64_t bytes = (uint64_t)capacity * sizeof(tess_entity_t);
  for (uint32_t i = 0; i < columns->count; i++)
    bytes += column_header(columns->items[i]) + (uint64_t)capacity * columns->items[i]->layout.size;
  uint8_t *block = tessi_allocate(&store->world->env, (size_t)(bytes / 16), 16);
  if (!block) return TESS_ERROR_MEMORY;

  if (cluster->count) memcpy(block, cluster->entities, cluster->count * sizeof(tess_entity_t));
  uint8_t *at = block + capacity * sizeof(tess_entity_t);
  for (uint32_t i = 0; i < columns->count; i++) {
    const size_t header = column_header(columns->items[i]), size = columns->items[i]->layout.size;
    uint8_t **column = &columns->items[i]->columns.items[index];
    if (*column) memcpy(at, *column - header, header + cluster->count * size);
    *column = at + header;
    at += header + capacity * size;
  }
  tessi_release(&store->world->env, cluster->entities);
  cluster->entities = (tess_entity_t *)(void *)block;
  cluster->capacity = (uint16_t)capacity;
  return TESS_OK;
}

static uint32_t capacity_for(uint64_t rows) {
  const uint64_t stepped = (rows + CAPACITY_STEP - 1) / CAPACITY_STEP * CAPACITY_STEP;
  return (uint32_t)TESSI_MIN(stepped, TESS_CLUSTER_ROWS);
}

static tess_status_t make_spare(tessi_store_t *store, tessi_archetype_t *archetype, uint32_t rows) {
  tessi_env_t *env = &store->world->env;
  const uint32_t index = store->clusters.count;
  if (index == MAX_CLUSTERS) {
    tessi_log(env, TESS_ERROR_MEMORY, "a world has no room for more than 2^22 clusters");
    return TESS_ERROR_MEMORY;
  }
  TESSI_TRY(tessi_store_reserve(store, index + 1));
  store->clusters.items[index] = (tessi_cluster_t){.archetype = archetype};
  TESSI_TRY(tessi_cluster_rebuild(store, index, capacity_for(rows)));
  archetype->spare_cluster = store->clusters.count++;
  return TESS_OK;
}

static void link_spare(tessi_store_t *store, tessi_archetype_t *archetype, uint32_t cell) {
  tessi_home_t *home = &archetype->homes[cell];
  const uint32_t index = archetype->spare_cluster;
  tessi_cluster_t *cluster = &store->clusters.items[index];
  archetype->spare_cluster = cluster->next;
  cluster->home = home;
  cluster->previous = home->last;
  cluster->next = 0;
  cluster->rank = home->last ? store->clusters.items[home->last].rank + 1 : 0;
  for (uint32_t i = 0; i < store->timelines.count; i++)
    store->timelines.items[i]->seen_at.items[index] = store->now - 1;
  *(home->last ? &store->clusters.items[home->last].next : &home->first) = index;
  home->last = index;
  archetype->inhabited[cell / 64] |= UINT64_C(1) << cell % 64;
  store->epoch++;
}

static void unlink_last(tessi_store_t *store, tessi_home_t *home) {
  tessi_cluster_t *cluster = &store->clusters.items[home->last];
  tessi_archetype_t *archetype = cluster->archetype;
  cluster->next = archetype->spare_cluster;
  archetype->spare_cluster = home->last;
  home->last = cluster->previous;
  *(home->last ? &store->clusters.items[home->last].next : &home->first) = 0;
  const uint32_t cell = tessi_cluster_cell(cluster);
  if (!home->last) archetype->inhabited[cell / 64] &= ~(UINT64_C(1) << cell % 64);
  store->epoch++;
}

/* Leaves the home's last cluster with room for `rows` more, or for as many as it can hold. */
static tess_status_t extend_home(tessi_store_t *store, tessi_archetype_t *archetype, uint32_t cell,
                                 uint32_t rows) {
  const uint32_t last = archetype->homes[cell].last;
  const bool full = !last || store->clusters.items[last].count == TESS_CLUSTER_ROWS;
  if (full && !archetype->spare_cluster) TESSI_TRY(make_spare(store, archetype, rows));
  const uint32_t index = full ? archetype->spare_cluster : last;
  const tessi_cluster_t *cluster = &store->clusters.items[index];
  const uint64_t wanted = (uint64_t)cluster->count + rows;
  if (capacity_for(wanted) > cluster->capacity)
    TESSI_TRY(tessi_cluster_rebuild(store, index,
                                    capacity_for(TESSI_MAX(wanted, cluster->capacity * 3U / 2))));
  if (full) link_spare(store, archetype, cell);
  return TESS_OK;
}

tess_status_t tessi_rows_claim(tessi_store_t *store, tessi_archetype_t *archetype, uint32_t cell,
                               tessi_place_t *places, uint32_t count) {
  tessi_home_t *home = &archetype->homes[cell];
  uint32_t done = 0;
  tessi_place_t hole = home->hole;
  for (; hole && done < count; done++) {
    places[done] = hole;
    hole = (tessi_place_t)tessi_cluster_at(store, hole)->entities[tessi_place_row(hole)].id;
  }
  home->hole = hole;
  while (done < count) {
    if (extend_home(store, archetype, cell, count - done) != TESS_OK) {
      tessi_rows_unclaim(store, places, done);
      return TESS_ERROR_MEMORY;
    }
    tessi_cluster_t *last = &store->clusters.items[home->last];
    while (done < count && last->count < last->capacity)
      places[done++] = tessi_place(home->last, last->count++);
  }
  return TESS_OK;
}

void tessi_rows_unclaim(tessi_store_t *store, const tessi_place_t *places, uint32_t count) {
  while (count-- > 0)
    if (places[count]) tessi_row_vacate(store, places[count]);
}

static inline uint8_t *address(const tessi_component_t *component, tessi_place_t place,
                               size_t size) {
  return component->columns.items[tessi_place_cluster(place)] + tessi_place_row(place) * size;
}

static inline void write_sized(size_t size, const tessi_component_t *component,
                               const tessi_place_t *places, uint32_t count, const uint8_t *values,
                               size_t stride) {
  uint8_t *const *columns = component->columns.items;
  for (uint32_t i = 0; i < count; i++, values += stride)
    memcpy(columns[tessi_place_cluster(places[i])] + tessi_place_row(places[i]) * size, values,
           size);
}

void tessi_rows_write(const tessi_component_t *component, const tessi_place_t *places,
                      uint32_t count, const uint8_t *values, size_t stride) {
  if (component->layout.size)
    TESSI_CALL_SIZED(write_sized, component->layout.size, component, places, count, values, stride);
  for (uint32_t i = 0; tessi_is_transient(component) && i < count; i++)
    tessi_set_present(component, places[i], true);
}

static inline void copy_sized(size_t size, const tessi_component_t *component,
                              const tessi_place_t *from, const tessi_place_t *to, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    memcpy(address(component, to[i], size), address(component, from[i], size), size);
}

void tessi_rows_note_entry(tessi_store_t *store, const tessi_place_t *places, uint32_t count) {
  for (uint32_t i = 0; store->watching && i < count; i++)
    tessi_cluster_at(store, places[i])->entered_at = store->now;
}

void tessi_rows_copy(tessi_store_t *store, const tessi_place_t *from, const tessi_place_t *to,
                     uint32_t count) {
  if (count == 0) return;
  const tessi_archetype_t *source = tessi_cluster_at(store, from[0])->archetype;
  const tessi_archetype_t *target = tessi_cluster_at(store, to[0])->archetype;
  for (uint32_t k = 0; k < source->columns.count; k++) {
    const tessi_component_t *component = source->columns.items[k];
    if (!tessi_archetype_has(target, component)) continue;
    if (component->layout.size)
      TESSI_CALL_SIZED(copy_sized, component->layout.size, component, from, to, count);
    for (uint32_t i = 0; tessi_is_transient(component) && i < count; i++)
      tessi_set_present(component, to[i], tessi_value_at(component, from[i]) != NULL);
  }
  for (uint32_t i = 0; i < count; i++) {
    const tess_entity_t entity =
        tessi_cluster_at(store, from[i])->entities[tessi_place_row(from[i])];
    tessi_cluster_at(store, to[i])->entities[tessi_place_row(to[i])] = entity;
    store->world->ids.slots.items[tessi_id_index(entity.id)].place = to[i];
  }
  tessi_rows_note_entry(store, to, count);
}

/* ---- Closing up ---- */

static void drop_last_row(tessi_store_t *store, tessi_home_t *home) {
  tessi_cluster_t *last = &store->clusters.items[home->last];
  tessi_row_clear_presence(last->archetype, tessi_place(home->last, --last->count));
  if (last->count == 0) unlink_last(store, home);
}

/* Drops the holes at the end of a home, and gives the row that is then last, or 0. */
static tessi_place_t last_entity(tessi_store_t *store, tessi_home_t *home) {
  for (; home->last; drop_last_row(store, home)) {
    const tessi_cluster_t *last = &store->clusters.items[home->last];
    if (tessi_id_generation(last->entities[last->count - 1].id) != 0)
      return tessi_place(home->last, last->count - 1U);
  }
  return 0;
}

/* Fills each hole, newest first, with the home's last entity. */
static void close_holes(tessi_store_t *store, tessi_home_t *home) {
  while (home->hole) {
    const tessi_place_t hole = home->hole, last = last_entity(store, home);
    const tessi_cluster_t *cluster = tessi_cluster_at(store, hole);
    home->hole = (tessi_place_t)cluster->entities[tessi_place_row(hole)].id;
    if (tessi_place_row(hole) >= cluster->count) continue;
    tessi_rows_copy(store, &last, &hole, 1);
    drop_last_row(store, home);
  }
}

void tessi_store_settle(tessi_store_t *store) {
  for (uint32_t i = 0; i < store->unsettled.count; i++) {
    close_holes(store, store->unsettled.items[i]);
    store->unsettled.items[i]->unsettled = false;
  }
  store->unsettled.count = 0;
}
