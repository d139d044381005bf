/* What the entity, schedule and tier workloads share. */
#ifndef BENCH_ECS_H
#define BENCH_ECS_H

#include "workloads.h"

#include <tess/tess.h>

#define ECS_DT (1.0F / 60)

typedef struct {
  float x, y;
} ecs_vec_t;

typedef struct {
  bench_t *bench;
  tess_world_t *world;
  tess_schedule_t *schedule;
  tess_component_t position, velocity; /* both start at (1, 1) */
  uint32_t ticks_per_pass;
  uint64_t ticks; /* that have run */
} ecs_t;

ecs_t ecs_create(bench_t *bench);

/* A component that holds one value of `type`, whose default may be NULL for zero. */
tess_component_t ecs_scalar(const ecs_t *ecs, const char *name, tess_type_t type, uint32_t flags,
                            const void *default_value);

tess_query_t *ecs_query(const ecs_t *ecs, const tess_term_t *terms, uint32_t count);
tess_task_t ecs_add_task(const ecs_t *ecs, tess_task_desc_t desc);

void ecs_advance(ecs_vec_t *restrict positions, const ecs_vec_t *restrict velocities, size_t count,
                 float seconds);

/* Does that to the first two columns, for the ticks that have passed. */
tess_status_t ecs_move(void *context, tess_slice_t *slice);

/* Seals the schedule, and times it in passes of `ticks_per_pass`. */
bench_result_t ecs_time_ticks(ecs_t *ecs, uint32_t ticks_per_pass);

/* Reports with the memory that each of so many entities takes, and destroys the world. */
void ecs_finish(ecs_t *ecs, bench_result_t result, uint64_t entities);

/* ---- The baseline, where an entity is an index into bare arrays ---- */

typedef struct {
  ecs_vec_t *positions, *velocities;
} ecs_arrays_t;

ecs_arrays_t ecs_arrays_create(size_t count);

/* Times and reports a job, and frees the arrays. */
void ecs_time_plainly(const bench_t *bench, bench_job_t job, ecs_arrays_t arrays);

#endif
