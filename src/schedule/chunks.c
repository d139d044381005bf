/* Choosing the chunks of a task's own grid. A chunk is in the cell of its lowest tile. */
#include "schedule/schedule.h"

typedef struct {
  tess_world_t *world;
  tessi_pair_vec_t *chunks;
} chooser_t;

static uint32_t cell_of(const tess_world_t *world, tessi_slot_t slot) {
  return tessi_cell_at(world->tiers, world->chunks.slots.items[slot].box.min);
}

static tess_status_t choose_in_cells(void *context, uint32_t first, uint32_t end) {
  const chooser_t *chooser = context;
  tess_world_t *world = chooser->world;
  const tess_box_t box = {tessi_cell_box(world->tiers, first).min,
                          tessi_cell_box(world->tiers, end - 1).max};
  for (tessi_pieces_t piece = tessi_pieces(&world->shape, box); tessi_pieces_next(&piece);) {
    const tessi_slot_t slot = tessi_world_slot(world, piece.chunk);
    if (tessi_box_contains(box, world->chunks.slots.items[slot].box.min))
      TESSI_TRY(TESSI_PUSH(&world->env, chooser->chunks, (tessi_pair_t){piece.chunk.key, slot}));
  }
  return TESS_OK;
}

/* Starts from the cells, unless the resident or the active chunks are the shorter list. */
static tess_status_t choose(tess_world_t *world, tessi_cell_filter_t filter, uint32_t active_mask,
                            tessi_pair_vec_t *chunks) {
  if (filter.tiers && !active_mask && !world->residency.sparse) {
    chunks->count = 0;
    TESSI_TRY(tessi_cells_walk(world->tiers, filter, choose_in_cells, &(chooser_t){world, chunks}));
    tessi_sort_pairs(chunks->items, chunks->count);
    return TESS_OK;
  }
  TESSI_TRY(tessi_chunks_select(world, world->shape.bounds, active_mask, chunks));
  if (!filter.tiers) return TESS_OK;
  const uint32_t count = chunks->count;
  chunks->count = 0;
  for (uint32_t i = 0; i < count; i++) {
    const tessi_pair_t chunk = chunks->items[i];
    if (tessi_cell_passes(world->tiers, filter, cell_of(world, (tessi_slot_t)chunk.value)))
      TESSI_APPEND(chunks, chunk);
  }
  return TESS_OK;
}

tess_status_t tessi_task_choose_chunks(tess_schedule_t *schedule, tessi_task_t *task,
                                       uint64_t *work) {
  tess_world_t *world = schedule->world;
  tessi_pair_vec_t *chunks = &task->grid_scratch.chunks;
  TESSI_TRY(choose(world, tessi_task_filter(schedule, task), task->grid.active_mask, chunks));
  for (uint32_t i = 0; task->tiers && i < chunks->count; i++) {
    const tessi_slot_t slot = (tessi_slot_t)chunks->items[i].value;
    work[world->tiers->current[cell_of(world, slot)]] +=
        tessi_box_volume(world->chunks.slots.items[slot].box);
  }
  return TESS_OK;
}

tess_status_t tessi_schedule_time_chunks(tess_schedule_t *schedule) {
  tess_world_t *world = schedule->world;
  if (schedule->timed_loads == world->chunks.loads) return TESS_OK;
  for (uint32_t t = 0; t < schedule->tasks.count; t++) {
    tessi_task_t *task = schedule->tasks.items[t];
    if (task->time_keeper != task || !task->desc.grid) continue;
    TESSI_TRY(TESSI_RESERVE(&world->env, &task->chunk_times, world->chunks.slots.count));
    while (task->chunk_times.count < world->chunks.slots.count)
      TESSI_APPEND(&task->chunk_times, (tessi_chunk_time_t){0});
    for (tessi_slot_t slot = 0; slot < world->chunks.slots.count; slot++) {
      const uint64_t generation = world->chunks.slots.items[slot].generation;
      if (task->chunk_times.items[slot].generation != generation)
        task->chunk_times.items[slot] = (tessi_chunk_time_t){generation, schedule->tick};
    }
  }
  schedule->timed_loads = world->chunks.loads;
  return TESS_OK;
}
