/* Which chunks and tiles a collector's tier filter lets through. */
#include "delta/collector.h"
#include "world/tiers.h"

bool tessi_delta_in_view(const tess_collector_t *collector, tess_coord_t tile) {
  const tess_world_t *world = collector->world;
  if (!collector->tiers) return true;
  return tessi_box_contains(world->shape.bounds, tile) &&
         tessi_cell_in_tiers(world->tiers, tessi_cell_at(world->tiers, tile), collector->tiers);
}

static tess_status_t add_cells(void *context, uint32_t first, uint32_t end) {
  tess_collector_t *collector = context;
  tess_world_t *world = collector->world;
  const tess_box_t box =
      tessi_box_union(tessi_cell_box(world->tiers, first), tessi_cell_box(world->tiers, end - 1));
  TESSI_TRY(tessi_chunks_select(world, box, 0, &collector->selected));
  for (uint32_t i = 0; i < collector->selected.count; i++)
    TESSI_TRY(TESSI_PUSH(&world->env, &collector->view, collector->selected.items[i]));
  return TESS_OK;
}

tess_status_t tessi_delta_update_view(tess_collector_t *collector) {
  tessi_pair_vec_t *view = &collector->view;
  const tessi_pair_vec_t spare = collector->last_view;
  collector->last_view = *view;
  *view = spare;
  view->count = 0;
  const tessi_cell_filter_t filter = {.tiers = collector->tiers, .buckets = 1};
  TESSI_TRY(tessi_cells_walk(collector->world->tiers, filter, add_cells, collector));

  tessi_sort_distinct(view); /* cells smaller than a chunk name it several times */
  return TESS_OK;
}
