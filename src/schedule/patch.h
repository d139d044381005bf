/* One step of a grid loop: copying its patch out of the world, and back in. */
#ifndef TESSI_SCHEDULE_PATCH_H
#define TESSI_SCHEDULE_PATCH_H

#include "schedule/task.h"

/* One run of a loop over the chunks in its scratch. */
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
  size_t resident_at;                                         /* among the befores */
  size_t before_words, after_words;
} tessi_loop_t;

/* Works out the windows, and makes room for them. */
tess_status_t tessi_loop_lay_out(tessi_loop_t *loop);

/* It is empty for a thin chunk at the world's edge in which no block starts. */
tess_box_t tessi_patch_box(const tessi_loop_t *loop, tessi_slot_t slot);

/* If not, a patch may reach into other chunks, and two steps may write to one page. */
bool tessi_patches_are_chunks(const tessi_loop_t *loop);

void tessi_step_run(const tessi_loop_t *loop, tessi_slice_t *slice, uint32_t step, uint32_t lane);

/* Writes what a step changed to the world, once all have run. */
void tessi_step_commit(const tessi_loop_t *loop, uint32_t step);

#endif
