#include "schedule/patch.h"

#include "schedule/schedule.h"

#include <string.h>

/* ---- Shapes ---- */

/* Where the first block at or after `at` starts. The world's edge starts one too. */
static int32_t next_block(int32_t at, int32_t edge, int32_t extent, int32_t origin) {
  return at == edge || extent == 1 ? at : at + ((origin - at) % extent + extent) % extent;
}

static tess_coord_t round_up(const tessi_loop_t *loop, tess_coord_t at) {
  const tess_coord_t edge = loop->world->shape.bounds.min;
  const tess_coord_t extent = loop->grid->block_extent, origin = loop->grid->block_origin;
  return (tess_coord_t){next_block(at.x, edge.x, extent.x, origin.x),
                        next_block(at.y, edge.y, extent.y, origin.y),
                        next_block(at.z, edge.z, extent.z, origin.z)};
}

tess_box_t tessi_patch_box(const tessi_loop_t *loop, tessi_slot_t slot) {
  const tess_coord_t one = {1, 1, 1};
  const tess_box_t chunk = loop->world->chunks.slots.items[slot].box;
  const tess_coord_t end = round_up(loop, tessi_coord_add(chunk.max, one));
  return (tess_box_t){round_up(loop, chunk.min),
                      tessi_coord_min(tessi_coord_sub(end, one), loop->world->shape.bounds.max)};
}

bool tessi_patches_are_chunks(const tessi_loop_t *loop) {
  const tess_coord_t lowest = loop->world->shape.bounds.min;
  const tess_coord_t second =
      tessi_coord_add(lowest, tessi_shape_chunk_extent(&loop->world->shape));
  const tess_coord_t third = tessi_coord_add(second, tessi_shape_chunk_extent(&loop->world->shape));
  return tessi_coord_equal(round_up(loop, second), second) &&
         tessi_coord_equal(round_up(loop, third), third);
}

static size_t tiles_between(const tessi_loop_t *loop, tess_coord_t from, tess_coord_t to) {
  const tess_coord_t at = tessi_coord_sub(to, from);
  return (size_t)at.x + (size_t)at.y * loop->stride_y + (size_t)at.z * loop->stride_z;
}

/* Whole cache lines, so that no two threads share one. */
static size_t window_words(const tessi_loop_t *loop, size_t tile_bytes) {
  return (loop->window_tiles * tile_bytes + TESSI_CACHE_LINE - 1) / TESSI_CACHE_LINE *
         (TESSI_CACHE_LINE / sizeof(uint64_t));
}

tess_status_t tessi_loop_lay_out(tessi_loop_t *loop) {
  const tessi_grid_loop_t *grid = loop->grid;
  const tess_coord_t chunk = tessi_shape_chunk_extent(&loop->world->shape);
  loop->stride_y = (size_t)chunk.x + (size_t)(grid->block_extent.x - 1 + 2 * grid->halo.x);
  loop->stride_z = loop->stride_y * (size_t)(chunk.y + grid->block_extent.y - 1 + 2 * grid->halo.y);
  loop->window_tiles =
      loop->stride_z * (size_t)(chunk.z + grid->block_extent.z - 1 + 2 * grid->halo.z);
  for (uint32_t i = 0; i < grid->field_count; i++) {
    const size_t words = window_words(loop, grid->layers[i]->layout.size);
    loop->before_at[i] = loop->before_words;
    loop->after_at[i] = loop->after_words;
    loop->before_words += words;
    loop->after_words += grid->written >> i & 1 ? words : 0;
  }
  loop->resident_at = loop->before_words;
  loop->before_words += window_words(loop, 1);
  tessi_env_t *env = &loop->world->env;
  tessi_grid_scratch_t *scratch = loop->scratch;
  TESSI_TRY(TESSI_RESERVE(env, &scratch->outcomes, scratch->chunks.count));
  TESSI_TRY(
      TESSI_RESERVE(env, &scratch->afters, (uint64_t)loop->after_words * scratch->chunks.count));
  return TESSI_RESERVE(env, &scratch->befores,
                       (uint64_t)loop->before_words * tessi_pool_lanes(loop->world->pool));
}

/* ---- Filling ---- */

static void fill_with_default(const tessi_loop_t *loop, const tessi_layer_t *layer,
                              uint8_t *window) {
  const size_t size = layer->layout.size, total = loop->window_tiles * size;
  memcpy(window, layer->blank, size);
  if (layer->type == TESS_TYPE_BIT) *window &= 1;
  for (size_t done = size; done < total; done *= 2)
    memcpy(window + done, window, TESSI_MIN(done, total - done));
}

/* Gives a byte for each tile of an area that says whether it is resident, or NULL if all the chunks
 * that it touches are. */
static const uint8_t *map_residency(const tessi_loop_t *loop, tess_box_t area, uint8_t *window) {
  const tess_world_t *world = loop->world;
  if (!world->residency.sparse) return NULL;
  bool whole = true;
  for (tessi_pieces_t piece = tessi_pieces(&world->shape, area); tessi_pieces_next(&piece);)
    whole &= tessi_world_slot(world, piece.chunk) != TESSI_NO_SLOT;
  if (whole) return NULL;
  memset(window, 0, loop->window_tiles);
  for (tessi_pieces_t piece = tessi_pieces(&world->shape, area); tessi_pieces_next(&piece);) {
    if (tessi_world_slot(world, piece.chunk) == TESSI_NO_SLOT) continue;
    TESSI_FOR_ROWS(row, piece.box) {
      memset(window + tiles_between(loop, area.min, row), 1, (size_t)tessi_box_extent(piece.box).x);
    }
  }
  return window;
}

static void gather(const tessi_loop_t *loop, const tessi_layer_t *layer, tess_box_t area,
                   bool has_gaps, uint8_t *window) {
  const tess_world_t *world = loop->world;
  const tess_box_t bounds = world->shape.bounds;
  if (has_gaps || !tessi_box_contains(bounds, area.min) || !tessi_box_contains(bounds, area.max))
    fill_with_default(loop, layer, window);
  const size_t size = layer->layout.size;
  for (tessi_pieces_t piece = tessi_pieces(&world->shape, area); tessi_pieces_next(&piece);) {
    const tessi_slot_t slot = tessi_world_slot(world, piece.chunk);
    if (slot != TESSI_NO_SLOT)
      tessi_layer_read(layer, slot, piece.box,
                       window + tiles_between(loop, area.min, piece.box.min) * size,
                       loop->stride_y * size, loop->stride_z * size);
  }
}

static uint8_t *after_of(const tessi_loop_t *loop, uint32_t step, uint32_t field) {
  return (uint8_t *)(loop->scratch->afters.items + step * loop->after_words +
                     loop->after_at[field]);
}

/* The bytes from a patch's first tile to its last, which take in some of the halo. */
static size_t patch_bytes(const tessi_loop_t *loop, tess_box_t box, uint32_t field) {
  return (tiles_between(loop, box.min, box.max) + 1) * loop->grid->layers[field]->layout.size;
}

/* A patch, and the arrays that it points to. */
typedef struct {
  tess_patch_t shown;
  const void *before[TESS_MAX_TERMS];
  void *after[TESS_MAX_TERMS];
} patch_t;

static void fill_patch(const tessi_loop_t *loop, patch_t *patch, uint32_t step, uint32_t lane) {
  const tessi_grid_loop_t *grid = loop->grid;
  const tess_box_t box = patch->shown.box;
  const tess_box_t area = {tessi_coord_sub(box.min, grid->halo),
                           tessi_coord_add(box.max, grid->halo)};
  const size_t first = tiles_between(loop, area.min, box.min);
  uint64_t *windows = loop->scratch->befores.items + lane * loop->before_words;
  const uint8_t *resident = map_residency(loop, area, (uint8_t *)(windows + loop->resident_at));
  if (resident) patch->shown.resident = resident + first;
  for (uint32_t i = 0; i < grid->field_count; i++) {
    uint8_t *window = (uint8_t *)(windows + loop->before_at[i]);
    gather(loop, grid->layers[i], area, resident != NULL, window);
    patch->before[i] = window + first * grid->layers[i]->layout.size;
    if (grid->written >> i & 1)
      patch->after[i] =
          memcpy(after_of(loop, step, i), patch->before[i], patch_bytes(loop, box, i));
  }
}

/* ---- Stepping ---- */

/* Refuses a change to a tile that has no chunk to hold it. */
static tess_status_t check_residency(const tessi_loop_t *loop, const tess_patch_t *patch,
                                     uint32_t field) {
  const tessi_layer_t *layer = loop->grid->layers[field];
  const uint8_t *before = patch->before[field], *after = patch->after[field];
  const size_t size = layer->layout.size;
  TESSI_FOR_ROWS(row, patch->box) {
    for (tess_coord_t tile = row; tile.x <= patch->box.max.x; tile.x++) {
      const size_t at = tiles_between(loop, patch->box.min, tile);
      if (patch->resident[at] ||
          tessi_layout_equal(&layer->layout, before + at * size, after + at * size))
        continue;
      return TESSI_FAIL(loop->model.schedule->call, TESS_ERROR_NOT_RESIDENT,
                        "a step of \"%s\" changed \"%s\" at " TESSI_XYZ_FORMAT
                        ", which is not resident, so it writes nothing",
                        loop->model.task->desc.name, tessi_layer_name(layer), TESSI_XYZ(tile));
    }
  }
  return TESS_OK;
}

/* Sets a bit for each field whose copy a step has changed. */
static tess_status_t find_touched(const tessi_loop_t *loop, const tess_patch_t *patch,
                                  uint16_t *touched) {
  uint32_t fields = 0;
  for (uint32_t i = 0; i < loop->grid->field_count; i++) {
    if (!patch->after[i] ||
        memcmp(patch->after[i], patch->before[i], patch_bytes(loop, patch->box, i)) == 0)
      continue;
    if (patch->resident && !tessi_patches_are_chunks(loop))
      TESSI_TRY(check_residency(loop, patch, i));
    fields |= 1U << i;
  }
  *touched = (uint16_t)fields;
  return TESS_OK;
}

void tessi_step_run(const tessi_loop_t *loop, tessi_slice_t *slice, uint32_t step, uint32_t lane) {
  const tessi_slot_t slot = (tessi_slot_t)loop->scratch->chunks.items[step].value;
  tessi_step_outcome_t *outcome = &loop->scratch->outcomes.items[step];
  *outcome = (tessi_step_outcome_t){0};
  patch_t patch = {{loop->world->chunks.slots.items[slot].chunk, tessi_patch_box(loop, slot),
                    (int32_t)loop->stride_y, (int32_t)loop->stride_z, patch.before, patch.after}};
  if (tessi_box_is_empty(patch.shown.box)) return;
  fill_patch(loop, &patch, step, lane);

  tessi_chunk_time_t *time = loop->times ? &loop->times[slot] : NULL;
  if (time) slice->shown.elapsed_ticks = slice->shown.tick - time->tick;
  slice->more_work = slice->overspent = false;
  slice->shown.patch = &patch.shown;
  tess_status_t status = loop->step(loop->context, &slice->shown);
  slice->shown.patch = NULL;
  if (status == TESS_OK && slice->overspent) status = TESS_ERROR_ARGUMENT;
  if (status == TESS_OK) status = find_touched(loop, &patch.shown, &outcome->touched);

  outcome->restless = slice->more_work || status != TESS_OK;
  if (status != TESS_OK)
    tessi_slice_fail(slice, status);
  else if (time)
    time->tick = slice->shown.tick;
}

void tessi_step_commit(const tessi_loop_t *loop, uint32_t step) {
  tessi_step_outcome_t *outcome = &loop->scratch->outcomes.items[step];
  if (!outcome->touched) return;
  const tess_box_t box =
      tessi_patch_box(loop, (tessi_slot_t)loop->scratch->chunks.items[step].value);
  for (tessi_pieces_t piece = tessi_pieces(&loop->world->shape, box); tessi_pieces_next(&piece);) {
    const tessi_slot_t slot = tessi_world_slot(loop->world, piece.chunk);
    for (uint32_t i = 0; slot != TESSI_NO_SLOT && i < loop->grid->field_count; i++) {
      if (!(outcome->touched >> i & 1)) continue;
      tessi_layer_t *layer = loop->grid->layers[i];
      const size_t size = layer->layout.size;
      const uint64_t version = layer->pages.items[slot].content_version;
      tessi_layer_write(layer, slot, piece.box,
                        after_of(loop, step, i) +
                            tiles_between(loop, box.min, piece.box.min) * size,
                        loop->stride_y * size, loop->stride_z * size);
      outcome->changed |= layer->pages.items[slot].content_version != version;
    }
  }
}
