/* Loops over chunks in which every step reads the grid as the loop found it. */
#ifndef TESSI_SCHEDULE_GRID_H
#define TESSI_SCHEDULE_GRID_H

#include "pool/pool.h"
#include "world/layer.h"

#include <tess/slice.h>

/* A checked descriptor. */
typedef struct {
  uint32_t field_count, written; /* a bit for each field that is */
  tessi_layer_t *layers[TESS_MAX_TERMS];
  uint32_t active_mask;
  bool wakes;
  tess_coord_t halo, block_extent, block_origin;
} tessi_grid_loop_t;

typedef struct {
  uint16_t touched; /* a bit for each field whose copy differs */
  bool changed;
  bool restless; /* it failed, or reported more work */
} tessi_step_outcome_t;

typedef struct {
  tessi_pair_vec_t chunks;                  /* keys and slots */
  TESSI_VEC(tessi_step_outcome_t) outcomes; /* by step */
  tessi_u64_vec_t befores;                  /* by lane */
  tessi_u64_vec_t afters;                   /* by step */
  tessi_pace_t commit_pace;
} tessi_grid_scratch_t;

/* The tick in which a chunk was last stepped, during one stay in memory. */
typedef struct {
  uint64_t generation, tick;
} tessi_chunk_time_t;

typedef TESSI_VEC(tessi_chunk_time_t) tessi_chunk_time_vec_t;

tess_status_t tessi_grid_read(tessi_call_t call, const tess_world_t *world, tessi_grid_loop_t *grid,
                              const tess_grid_desc_t *desc);

/* Runs a task's own grid. `work` gets the tiles that it was given, by tier, if it has any. */
tess_status_t tessi_task_run_grid(tess_slice_t *slice, uint64_t *work);

void tessi_grid_scratch_free(tessi_env_t *env, tessi_grid_scratch_t *scratch);

#endif
