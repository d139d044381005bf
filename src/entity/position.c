#include "entity/position.h"

#include "entity/copy.h"
#include "world/tiers.h"

uint32_t tessi_position_cell(const tessi_store_t *store, const tessi_component_t *position,
                             const uint8_t *value) {
  const tess_box_t bounds = store->world->shape.bounds;
  const tess_coord_t tile = tessi_position_tile(store, position, value);
  return tessi_cell_at(store->world->tiers,
                       tessi_coord_min(tessi_coord_max(tile, bounds.min), bounds.max));
}

tess_box_t tessi_place_cell_box(const tessi_store_t *store, tessi_place_t place) {
  const tessi_cluster_t *cluster = tessi_cluster_at(store, place);
  if (!cluster->archetype->placer) return TESSI_EMPTY_BOX;
  return tessi_cell_box(store->world->tiers, cluster->cell);
}

TESSI_INLINE void test_axis(tess_type_t type, const uint8_t *first, size_t stride, uint32_t count,
                            double low, double high, uint8_t *restrict outside) {
  for (uint32_t i = 0; i < count; i++) {
    const double at = tessi_read_axis(type, first + i * stride);
    outside[i] |= !(at >= low) | !(at < high);
  }
}

/* The usual position is a few floats, and those can be tested as vectors. */
TESSI_INLINE void test_floats(size_t stride, const uint8_t *first, uint32_t count, float low,
                              float high, uint8_t *restrict outside) {
  for (uint32_t i = 0; i < count; i++) {
    float at;
    memcpy(&at, first + i * stride, sizeof at);
    outside[i] |= !(at >= low) | !(at < high);
  }
}

bool tessi_find_outside(const tessi_component_t *position, const uint8_t *values, uint32_t count,
                        tess_box_t box, uint8_t outside[TESSI_TESTED_ROWS]) {
  const int32_t lows[] = {box.min.x, box.min.y, box.min.z};
  const int32_t highs[] = {box.max.x + 1, box.max.y + 1, box.max.z + 1};
  const size_t size = position->layout.size;
  memset(outside, 0, TESSI_TESTED_ROWS);
  for (uint32_t axis = 0; axis < 3; axis++) {
    if (position->axis_offsets[axis] == TESSI_NO_AXIS) continue;
    const uint8_t *first = values + position->axis_offsets[axis];
    const float low = (float)lows[axis], high = (float)highs[axis];
    if (position->axis_type == TESS_TYPE_F32 && (int32_t)low == lows[axis] &&
        (int32_t)high == highs[axis])
      TESSI_CALL_SIZED(test_floats, size, first, count, low, high, outside);
    else
      test_axis(position->axis_type, first, size, count, lows[axis], highs[axis], outside);
  }
  return memchr(outside, 1, count) != NULL;
}

void tessi_note_strays(tessi_store_t *store, uint32_t cluster, uint32_t first, uint32_t end) {
  tessi_cluster_t *noted = &store->clusters.items[cluster];
  const tessi_component_t *position = noted->archetype->position;
  if (noted->strayed || !tessi_follows_position(noted->archetype)) return;
  const tess_box_t box = tessi_cell_box(store->world->tiers, noted->cell);
  uint8_t outside[TESSI_TESTED_ROWS];
  while (first < end &&
         !tessi_find_outside(position, tessi_value_at(position, tessi_place(cluster, first)),
                             TESSI_MIN(end - first, TESSI_TESTED_ROWS), box, outside))
    first += TESSI_TESTED_ROWS;
  if (first >= end) return;
  noted->strayed = true;
  store->strayed.items[atomic_fetch_add_explicit(&store->strayed_count, 1, memory_order_relaxed)] =
      cluster;
}

void tessi_note_all_strays(tessi_store_t *store) {
  for (uint32_t i = 1; i < store->clusters.count; i++)
    if (store->clusters.items[i].count > 0)
      tessi_note_strays(store, i, 0, store->clusters.items[i].count);
}

void tessi_forget_strays(tessi_store_t *store) {
  for (uint32_t i = 0, count = store->strayed_count; i < count; i++)
    store->clusters.items[store->strayed.items[i]].strayed = false;
  store->strayed_count = 0;
}

/* Gives the cell that a row which may have left its own must go to, or its own. */
static uint32_t destination_of(const tessi_store_t *store, tessi_place_t place) {
  const tessi_cluster_t *cluster = tessi_cluster_at(store, place);
  if (tessi_id_generation(tessi_entity_at(store, place).id) == 0) return cluster->cell; /* a hole */
  const tessi_component_t *position = cluster->archetype->position;
  return tessi_position_cell(store, position, tessi_value_at(position, place));
}

/* Moves the strays among a block's rows, or as many as there is memory for. */
static tess_status_t migrate_block(tessi_store_t *store, tessi_place_t first, uint32_t rows) {
  const tessi_cluster_t cluster = *tessi_cluster_at(store, first);
  const tessi_component_t *position = cluster.archetype->position;
  uint8_t outside[TESSI_TESTED_ROWS];
  if (!tessi_find_outside(position, tessi_value_at(position, first), rows,
                          tessi_cell_box(store->world->tiers, cluster.cell), outside))
    return TESS_OK;
  tessi_rows_link_holes(store);
  tessi_place_t from[TESSI_TESTED_ROWS], to[TESSI_TESTED_ROWS];
  uint32_t count = 0;
  tess_status_t status = TESS_OK;
  for (uint32_t i = 0; status == TESS_OK && i < rows; i++) {
    const uint32_t cell = outside[i] ? destination_of(store, first + i) : cluster.cell;
    if (cell == cluster.cell) continue;
    from[count] = first + i;
    status = tessi_rows_claim(store, cluster.archetype, cell, &to[count], 1, 1);
    count += status == TESS_OK;
  }
  tessi_rows_move(store, from, to, count);
  return status;
}

static tess_status_t migrate(tessi_store_t *store, uint32_t index) {
  const uint32_t rows = store->clusters.items[index].count;
  for (uint32_t first = 0; first < rows; first += TESSI_TESTED_ROWS)
    TESSI_TRY(migrate_block(store, tessi_place(index, first),
                            TESSI_MIN(rows - first, TESSI_TESTED_ROWS)));
  return TESS_OK;
}

/* The list's order depends on timing, so this sorts it by cell and then by place in the chain.
 * Archetypes share no homes, so their order does not matter. */
static tess_status_t sort_strays(tessi_store_t *store, uint32_t count) {
  TESSI_TRY(TESSI_RESERVE(&store->world->env, &store->order, count));
  for (uint32_t i = 0; i < count; i++) {
    const tessi_cluster_t *cluster = &store->clusters.items[store->strayed.items[i]];
    const uint64_t key = (uint64_t)cluster->cell << 32 | cluster->rank;
    store->order.items[i] = (tessi_pair_t){key, store->strayed.items[i]};
  }
  tessi_sort_pairs(store->order.items, count);
  return TESS_OK;
}

static tess_status_t migrate_strays(tessi_store_t *store) {
  const uint32_t count = store->strayed_count;
  if (count == 0) return TESS_OK;
  TESSI_TRY(sort_strays(store, count));
  for (uint32_t i = 0; i < count; i++)
    TESSI_TRY(migrate(store, (uint32_t)store->order.items[i].value));
  tessi_forget_strays(store);
  return TESS_OK;
}

tess_status_t tessi_store_commit(tessi_store_t *store) {
  const tess_status_t status = migrate_strays(store);
  tessi_store_settle(store);
  /* Closing up may have carried a stray that is left over to another cluster. */
  if (status != TESS_OK) tessi_note_all_strays(store);
  return status;
}

tess_status_t tessi_store_commit_now(tessi_store_t *store) {
  const tess_status_t status = tessi_store_commit(store);
  if (status != TESS_OK) tessi_world_spoil(store->world);
  return status;
}
