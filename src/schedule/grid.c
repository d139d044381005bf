#include "schedule/schedule.h"

#include <string.h>

typedef struct {
  const tessi_grid_loop_t *grid;
  tess_world_t *world;
  tessi_grid_scratch_t *scratch;
  tess_task_fn *step;
  void *context;
  tessi_slice_t model;
  uint32_t first_piece, piece_length;
  tessi_chunk_time_t *times; /* by slot, or NULL */

  /* A window holds the largest patch and its halo. All arrays have that shape. */
  size_t stride_y, stride_z, window_tiles;
  size_t before_at[TESS_MAX_TERMS], after_at[TESS_MAX_TERMS]; /* in words, by field */
  size_t before_words, after_words;
} loop_t;

/* ---- Reading a descriptor ---- */

static tess_status_t read_axis(tessi_call_t call, int32_t chunk, int32_t *extent, int32_t *origin) {
  if (*extent == 0) *extent = 1;
  TESSI_REQUIRE(call, *extent > 0 && *extent <= chunk, "block_extent must be from 1 to a chunk's");
  *origin %= *extent;
  return TESS_OK;
}

static tess_status_t read_field(tessi_call_t call, const tess_world_t *world,
                                tessi_grid_loop_t *grid, tess_grid_field_t given) {
  tessi_layer_t *layer;
  TESSI_TRY(tessi_world_layer(call, world, given.field, &layer));
  TESSI_REQUIRE(call, given.mode <= TESS_WRITE, "a grid's field is TESS_READ or TESS_WRITE");
  for (uint32_t i = 0; i < grid->field_count; i++)
    TESSI_REQUIRE(call, grid->layers[i] != layer, "the grid names \"%s\" twice",
                  tessi_layer_name(layer));
  grid->written |= (uint32_t)(given.mode == TESS_WRITE) << grid->field_count;
  grid->layers[grid->field_count++] = layer;
  return TESS_OK;
}

tess_status_t tessi_grid_read(tessi_call_t call, const tess_world_t *world, tessi_grid_loop_t *grid,
                              const tess_grid_desc_t *desc) {
  tess_grid_desc_t given;
  TESSI_TRY(TESSI_READ_DESC(call, &given, desc));
  TESSI_TRY(tessi_check_flags(call, given.flags, TESS_GRID_WAKE));
  TESSI_REQUIRE(call, given.active_mask || !given.flags, "TESS_GRID_WAKE needs an active_mask");
  TESSI_REQUIRE(call, given.fields || given.field_count == 0, "fields is NULL");
  if (given.field_count > TESS_MAX_TERMS || given.halo > TESS_MAX_HALO)
    return TESSI_FAIL(call, TESS_ERROR_LIMIT, "a grid has at most %d fields and a halo of %d",
                      TESS_MAX_TERMS, TESS_MAX_HALO);
  const tess_coord_t extent = tessi_box_extent(world->shape.bounds);
  const tess_coord_t chunk = tessi_shape_chunk_extent(&world->shape);
  const int32_t halo = (int32_t)given.halo;
  *grid = (tessi_grid_loop_t){
      .active_mask = given.active_mask,
      .wakes = given.flags & TESS_GRID_WAKE,
      .halo = {halo * (extent.x > 1), halo * (extent.y > 1), halo * (extent.z > 1)},
      .block_extent = given.block_extent,
      .block_origin = given.block_origin};
  TESSI_TRY(read_axis(call, chunk.x, &grid->block_extent.x, &grid->block_origin.x));
  TESSI_TRY(read_axis(call, chunk.y, &grid->block_extent.y, &grid->block_origin.y));
  TESSI_TRY(read_axis(call, chunk.z, &grid->block_extent.z, &grid->block_origin.z));
  for (uint32_t i = 0; i < given.field_count; i++)
    TESSI_TRY(read_field(call, world, grid, given.fields[i]));
  return TESS_OK;
}

void tessi_grid_scratch_free(tessi_env_t *env, tessi_grid_scratch_t *scratch) {
  tessi_release(env, scratch->chunks.items);
  tessi_release(env, scratch->outcomes.items);
  tessi_release(env, scratch->befores.items);
  tessi_release(env, scratch->afters.items);
}

/* ---- Patches ---- */

/* Where the first block at or after `at` starts. The world's edge starts one too. */
static int32_t next_block(int32_t at, int32_t edge, int32_t extent, int32_t origin) {
  return at == edge || extent == 1 ? at : at + ((origin - at) % extent + extent) % extent;
}

static tess_coord_t round_up(const loop_t *loop, tess_coord_t at) {
  const tess_coord_t edge = loop->world->shape.bounds.min;
  const tess_coord_t extent = loop->grid->block_extent, origin = loop->grid->block_origin;
  return (tess_coord_t){next_block(at.x, edge.x, extent.x, origin.x),
                        next_block(at.y, edge.y, extent.y, origin.y),
                        next_block(at.z, edge.z, extent.z, origin.z)};
}

/* It is empty for a thin chunk at the world's edge in which no block starts. */
static tess_box_t patch_box(const loop_t *loop, tessi_slot_t slot) {
  const tess_coord_t one = {1, 1, 1};
  const tess_box_t chunk = loop->world->chunks.slots.items[slot].box;
  const tess_coord_t end = round_up(loop, tessi_coord_add(chunk.max, one));
  return (tess_box_t){round_up(loop, chunk.min),
                      tessi_coord_min(tessi_coord_sub(end, one), loop->world->shape.bounds.max)};
}

static size_t tiles_between(const loop_t *loop, tess_coord_t from, tess_coord_t to) {
  const tess_coord_t at = tessi_coord_sub(to, from);
  return (size_t)at.x + (size_t)at.y * loop->stride_y + (size_t)at.z * loop->stride_z;
}

static void fill_with_default(const loop_t *loop, const tessi_layer_t *layer, uint8_t *window) {
  const size_t size = layer->layout.size, total = loop->window_tiles * size;
  memcpy(window, layer->blank, size);
  if (layer->type == TESS_TYPE_BIT) *window &= 1;
  for (size_t done = size; done < total; done *= 2)
    memcpy(window + done, window, TESSI_MIN(done, total - done));
}

static void gather(const loop_t *loop, const tessi_layer_t *layer, tess_box_t area,
                   uint8_t *window) {
  const tess_world_t *world = loop->world;
  const tess_box_t bounds = world->shape.bounds;
  if (world->residency.sparse || !tessi_box_contains(bounds, area.min) ||
      !tessi_box_contains(bounds, area.max))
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

static uint8_t *after_of(const loop_t *loop, uint32_t step, uint32_t field) {
  return (uint8_t *)(loop->scratch->afters.items + step * loop->after_words +
                     loop->after_at[field]);
}

/* The bytes from a patch's first tile to its last, which take in some of the halo. */
static size_t patch_bytes(const loop_t *loop, tess_box_t box, uint32_t field) {
  return (tiles_between(loop, box.min, box.max) + 1) * loop->grid->layers[field]->layout.size;
}

static void run_step(const loop_t *loop, tessi_slice_t *slice, uint32_t step, uint32_t lane) {
  const tessi_grid_loop_t *grid = loop->grid;
  const tessi_slot_t slot = (tessi_slot_t)loop->scratch->chunks.items[step].value;
  const tessi_resident_t *resident = &loop->world->chunks.slots.items[slot];
  tessi_step_outcome_t *outcome = &loop->scratch->outcomes.items[step];
  *outcome = (tessi_step_outcome_t){0};
  const tess_box_t box = patch_box(loop, slot);
  if (tessi_box_is_empty(box)) return;

  const tess_box_t area = {tessi_coord_sub(box.min, grid->halo),
                           tessi_coord_add(box.max, grid->halo)};
  const void *before[TESS_MAX_TERMS];
  void *after[TESS_MAX_TERMS] = {0};
  for (uint32_t i = 0; i < grid->field_count; i++) {
    uint8_t *window =
        (uint8_t *)(loop->scratch->befores.items + lane * loop->before_words + loop->before_at[i]);
    gather(loop, grid->layers[i], area, window);
    before[i] = window + tiles_between(loop, area.min, box.min) * grid->layers[i]->layout.size;
    if (grid->written >> i & 1)
      after[i] = memcpy(after_of(loop, step, i), before[i], patch_bytes(loop, box, i));
  }
  tessi_chunk_time_t *time = loop->times ? &loop->times[slot] : NULL;
  if (time) slice->shown.elapsed_ticks = slice->shown.tick - time->tick;
  slice->more_work = slice->overspent = false;
  slice->shown.patch = &(tess_patch_t){resident->chunk,         box,    (int32_t)loop->stride_y,
                                       (int32_t)loop->stride_z, before, after};
  tess_status_t status = loop->step(loop->context, &slice->shown);
  slice->shown.patch = NULL;
  if (status == TESS_OK && slice->overspent) status = TESS_ERROR_ARGUMENT;

  outcome->restless = slice->more_work || status != TESS_OK;
  if (status != TESS_OK) {
    tessi_slice_fail(slice, status);
    return;
  }
  if (time) time->tick = slice->shown.tick;
  for (uint32_t i = 0; i < grid->field_count; i++)
    if (after[i] && memcmp(after[i], before[i], patch_bytes(loop, box, i)) != 0)
      outcome->touched |= (uint16_t)(1U << i);
}

static void run_piece(void *context, uint32_t piece, uint32_t lane) {
  const loop_t *loop = context;
  tessi_slice_t slice = loop->model;
  slice.piece = loop->first_piece + piece;
  const uint32_t end = TESSI_MIN((piece + 1) * loop->piece_length, loop->scratch->chunks.count);
  for (uint32_t step = piece * loop->piece_length; step < end; step++)
    run_step(loop, &slice, step, lane);
}

/* ---- Afterwards ---- */

static void commit_step(void *context, uint32_t step, uint32_t lane) {
  (void)lane;
  const loop_t *loop = context;
  tessi_step_outcome_t *outcome = &loop->scratch->outcomes.items[step];
  if (!outcome->touched) return;
  const tess_box_t box = patch_box(loop, (tessi_slot_t)loop->scratch->chunks.items[step].value);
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

static void set_active(tess_world_t *world, tessi_slot_t slot, uint32_t set, uint32_t clear) {
  const uint32_t before = world->chunks.slots.items[slot].active_mask,
                 after = (before & ~clear) | set;
  if (after != before) tessi_chunk_set_active(&world->chunks, slot, after);
}

/* Wakes every chunk whose step can read a tile of the box. */
static void wake_round(tess_world_t *world, const tessi_grid_loop_t *grid, tess_box_t box) {
  const tess_coord_t one = {1, 1, 1}, reach = tessi_coord_max(grid->halo, one);
  const tess_coord_t overhang = tessi_coord_sub(grid->block_extent, one);
  const tess_box_t near = {tessi_coord_sub(box.min, tessi_coord_add(reach, overhang)),
                           tessi_coord_add(box.max, reach)};
  for (tessi_pieces_t piece = tessi_pieces(&world->shape, near); tessi_pieces_next(&piece);) {
    const tessi_slot_t slot = tessi_world_slot(world, piece.chunk);
    if (slot != TESSI_NO_SLOT) set_active(world, slot, grid->active_mask, 0);
  }
}

static void wake(const loop_t *loop) {
  tess_world_t *world = loop->world;
  const tessi_grid_scratch_t *scratch = loop->scratch;
  const uint32_t mask = loop->grid->active_mask;
  for (uint32_t step = 0; step < scratch->chunks.count; step++)
    if (!scratch->outcomes.items[step].restless && !scratch->outcomes.items[step].changed)
      set_active(world, (tessi_slot_t)scratch->chunks.items[step].value, 0, mask);
  for (uint32_t step = 0; step < scratch->chunks.count; step++) {
    if (!scratch->outcomes.items[step].changed) continue;
    const tessi_slot_t own = (tessi_slot_t)scratch->chunks.items[step].value;
    wake_round(world, loop->grid,
               tessi_box_union(patch_box(loop, own), world->chunks.slots.items[own].box));
  }
}

/* Wakes the chunks that others have written near, or loaded. */
static tess_status_t wake_stirred(tess_world_t *world, const tessi_task_t *task) {
  TESSI_TRY(tessi_cursor_peek(task->stirred));
  for (uint32_t i = 0; i < task->stirred->changes.count; i++)
    wake_round(world, &task->grid, task->stirred->changes.items[i].bounds);
  return TESS_OK;
}

/* ---- Loops ---- */

static tess_status_t lay_out(loop_t *loop) {
  const tessi_grid_loop_t *grid = loop->grid;
  const tess_coord_t chunk = tessi_shape_chunk_extent(&loop->world->shape);
  loop->stride_y = (size_t)chunk.x + (size_t)(grid->block_extent.x - 1 + 2 * grid->halo.x);
  loop->stride_z = loop->stride_y * (size_t)(chunk.y + grid->block_extent.y - 1 + 2 * grid->halo.y);
  loop->window_tiles =
      loop->stride_z * (size_t)(chunk.z + grid->block_extent.z - 1 + 2 * grid->halo.z);
  for (uint32_t i = 0; i < grid->field_count; i++) {
    /* Whole cache lines, so that no two threads share one. */
    const size_t words = (loop->window_tiles * grid->layers[i]->layout.size + 63) / 64 * 8;
    loop->before_at[i] = loop->before_words;
    loop->after_at[i] = loop->after_words;
    loop->before_words += words;
    loop->after_words += grid->written >> i & 1 ? words : 0;
  }
  tessi_env_t *env = &loop->world->env;
  tessi_grid_scratch_t *scratch = loop->scratch;
  TESSI_TRY(TESSI_RESERVE(env, &scratch->outcomes, scratch->chunks.count));
  TESSI_TRY(
      TESSI_RESERVE(env, &scratch->afters, (uint64_t)loop->after_words * scratch->chunks.count));
  return TESSI_RESERVE(env, &scratch->befores,
                       (uint64_t)loop->before_words * tessi_pool_lanes(loop->world->pool));
}

/* Whether every patch is exactly a chunk, so that no two write to one page. */
static bool patches_are_chunks(const loop_t *loop) {
  const tess_coord_t lowest = loop->world->shape.bounds.min;
  const tess_coord_t second =
      tessi_coord_add(lowest, tessi_shape_chunk_extent(&loop->world->shape));
  const tess_coord_t third = tessi_coord_add(second, tessi_shape_chunk_extent(&loop->world->shape));
  return tessi_coord_equal(round_up(loop, second), second) &&
         tessi_coord_equal(round_up(loop, third), third);
}

/* Runs a step for each of the chunks in the scratch. */
static tess_status_t run_loop(loop_t *loop, bool split) {
  tessi_task_t *owner = loop->model.owner;
  const uint32_t steps = loop->scratch->chunks.count, pieces = tessi_piece_count(steps);
  TESSI_TRY(lay_out(loop));
  loop->first_piece = owner->run.piece_count;
  loop->piece_length = tessi_piece_length(steps);
  /* One more, for what the task records after the loop. */
  TESSI_TRY(tessi_task_add_pieces(&loop->world->env, owner, pieces + 1));
  tessi_world_freeze(loop->world);
  tessi_task_run_pieces(loop->model.schedule, owner, split, pieces, run_piece, loop);
  tessi_world_thaw(loop->world);
  if (loop->grid->written)
    tessi_pool_run(patches_are_chunks(loop) ? loop->world->pool : NULL, &loop->scratch->commit_pace,
                   steps, commit_step, loop);
  if (loop->grid->wakes) wake(loop);
  return tessi_task_take_failure(owner, loop->first_piece);
}

tess_status_t tessi_task_run_grid(tess_slice_t *slice, uint64_t *work) {
  const tessi_slice_t *inner = (tessi_slice_t *)slice;
  tessi_task_t *task = inner->task;
  loop_t loop = {&task->grid,    slice->world,       &task->grid_scratch,
                 task->desc.run, task->desc.context, *inner};
  if (task->stirred) TESSI_TRY(wake_stirred(slice->world, task));
  TESSI_TRY(tessi_task_choose_chunks(inner->schedule, task, work));
  if (task->time_keeper) loop.times = task->time_keeper->chunk_times.items;
  const tess_status_t status = run_loop(&loop, task->splits);
  if (task->stirred) tessi_cursor_skip(task->stirred);
  return status;
}

static tess_status_t check_access(tessi_call_t call, tess_slice_t *slice,
                                  const tessi_grid_loop_t *grid) {
  for (uint32_t i = 0; i < grid->field_count; i++)
    TESSI_TRY(tessi_access_use(call, slice, TESSI_PART, grid->layers[i]->part.id,
                               grid->written >> i & 1 ? TESS_WRITE : TESS_READ));
  if (!grid->active_mask) return TESS_OK;
  return tessi_access_use(call, slice, TESSI_PART,
                          tess_part_find(slice->world, TESS_PART_CHUNKS).id,
                          grid->wakes ? TESS_WRITE : TESS_READ);
}

tess_status_t tess_slice_run_grid(tess_slice_t *slice, const tess_grid_desc_t *desc,
                                  tess_task_fn *step, void *context) {
  TESSI_ENTER_SLICE(slice);
  TESSI_REQUIRE_GIVEN(call, step);
  tessi_task_t *task = inner->task;
  if (slice->patch || task->desc.query)
    return TESSI_FAIL(call, TESS_ERROR_STATE, "only a task with a single slice can run a loop");
  tessi_grid_loop_t grid;
  TESSI_TRY(tessi_grid_read(call, slice->world, &grid, desc));
  TESSI_TRY(check_access(call, slice, &grid));

  loop_t loop = {&grid, slice->world, &task->grid_scratch, step, context, *inner};
  loop.model.is_step = true;
  loop.model.shown.budget = 0;
  TESSI_TRY(tessi_chunks_select(slice->world, slice->world->shape.bounds, grid.active_mask,
                                &loop.scratch->chunks));
  const tess_status_t status = run_loop(&loop, true);
  task->runs_loops = true;
  inner->piece = inner->owner->run.piece_count - 1;
  if (!tessi_task_is_view(task)) inner->owner->run.recorded = true;
  task->plain = TESSI_NOT_PLAIN;
  return status;
}
