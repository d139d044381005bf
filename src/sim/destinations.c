#include "sim/destinations.h"

#include "entity/position.h"

static tess_coord_t tile_of(const tessi_store_t *store, tess_entity_t entity) {
  const tessi_place_t place = tessi_entity_place(store->world, entity);
  const tessi_component_t *position = tessi_cluster_at(store, place)->archetype->position;
  if (!position) return tessi_place_cell_box(store, place).min;
  return tessi_position_tile(store, position, tessi_value_at(position, place));
}

tess_status_t tessi_destination_list(tessi_call_t call, tessi_destination_t *destination) {
  if (destination->listed) return TESS_OK;
  const tess_query_t *query = destination->query;
  tess_world_t *world = query->store->world;
  const uint64_t most = tess_query_count(query);
  TESSI_TRY(TESSI_RESERVE(&world->env, &destination->entities, most));
  TESSI_TRY(TESSI_RESERVE(&world->env, &destination->tiles, most));
  const tess_area_t everywhere = {TESS_SIZED(tess_area_t), TESS_AREA_BOX, world->shape.bounds};
  TESSI_TRY(tessi_query_find(call, query, &everywhere, destination->entities.items,
                             destination->entities.capacity, &destination->tiles.count));
  for (uint32_t i = 0; i < destination->tiles.count; i++)
    destination->tiles.items[i] = tile_of(query->store, destination->entities.items[i]);
  destination->listed = true;
  return TESS_OK;
}

void tessi_destination_free(tessi_env_t *env, tessi_destination_t *destination) {
  tessi_release(env, destination->entities.items);
  tessi_release(env, destination->tiles.items);
}
