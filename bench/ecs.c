#include "ecs.h"

#include <stdlib.h>

static tess_component_t make_vec(tess_world_t *world, const char *name) {
  static const tess_member_t members[] = {{"x", TESS_TYPE_F32, offsetof(ecs_vec_t, x)},
                                          {"y", TESS_TYPE_F32, offsetof(ecs_vec_t, y)}};
  const tess_component_desc_t desc = {
      TESS_SIZED(tess_component_desc_t),   .name = name,
      .value_size = sizeof(ecs_vec_t),     .members = members,
      .member_count = TOOL_COUNT(members), .default_value = &(ecs_vec_t){1, 1}};
  tess_component_t component;
  tool_check(tess_component_create(world, &desc, &component));
  return component;
}

ecs_t ecs_create(bench_t *bench) {
  ecs_t ecs = {bench};
  tool_check(tess_world_create(&bench->world, &ecs.world));
  tool_check(tess_schedule_create(ecs.world, NULL, &ecs.schedule));
  ecs.position = make_vec(ecs.world, "Position");
  ecs.velocity = make_vec(ecs.world, "Velocity");
  return ecs;
}

tess_component_t ecs_scalar(const ecs_t *ecs, const char *name, tess_type_t type, uint32_t flags,
                            const void *default_value) {
  const tess_component_desc_t desc = {TESS_SIZED(tess_component_desc_t),
                                      .name = name,
                                      .flags = flags,
                                      .value_size = type == TESS_TYPE_U64 ? 8 : 4,
                                      .members = &(tess_member_t){"value", type},
                                      .member_count = 1,
                                      .default_value = default_value};
  tess_component_t component;
  tool_check(tess_component_create(ecs->world, &desc, &component));
  return component;
}

tess_query_t *ecs_query(const ecs_t *ecs, const tess_term_t *terms, uint32_t count) {
  const tess_query_desc_t desc = {TESS_SIZED(tess_query_desc_t), .terms = terms,
                                  .term_count = count};
  tess_query_t *query = NULL;
  tool_check(tess_query_create(ecs->world, &desc, &query));
  return query;
}

tess_task_t ecs_add_task(const ecs_t *ecs, tess_task_desc_t desc) {
  desc.size = sizeof desc;
  tess_task_t task;
  tool_check(tess_task_create(ecs->schedule, &desc, &task));
  return task;
}

void ecs_advance(ecs_vec_t *restrict positions, const ecs_vec_t *restrict velocities, size_t count,
                 float seconds) {
  for (size_t i = 0; i < count; i++) {
    positions[i].x += velocities[i].x * seconds;
    positions[i].y += velocities[i].y * seconds;
  }
}

tess_status_t ecs_move(void *context, tess_slice_t *slice) {
  (void)context;
  ecs_advance(slice->columns[0], slice->columns[1], slice->count,
              ECS_DT * (float)(int64_t)slice->elapsed_ticks);
  return TESS_OK;
}

ecs_arrays_t ecs_arrays_create(size_t count) {
  const ecs_arrays_t arrays = {TOOL_NEW(ecs_vec_t, count), TOOL_NEW(ecs_vec_t, count)};
  for (size_t i = 0; i < count; i++) arrays.positions[i] = arrays.velocities[i] = (ecs_vec_t){1, 1};
  return arrays;
}

void ecs_time_plainly(const bench_t *bench, bench_job_t job, ecs_arrays_t arrays) {
  bench_report(bench, bench_time(bench, &job), NULL);
  free(arrays.positions);
  free(arrays.velocities);
}

static double run_ticks(void *context) {
  ecs_t *ecs = context;
  tess_status_t status = TESS_OK;
  for (uint32_t i = 0; i < ecs->ticks_per_pass && status == TESS_OK; i++)
    status = tess_schedule_run_tick(ecs->schedule, NULL);
  tool_check(status);
  ecs->ticks += ecs->ticks_per_pass;
  return 0;
}

bench_result_t ecs_time_ticks(ecs_t *ecs, uint32_t ticks_per_pass) {
  tool_check(tess_schedule_seal(ecs->schedule));
  ecs->ticks_per_pass = ticks_per_pass;
  return bench_time(ecs->bench,
                    &(bench_job_t){run_ticks, .context = ecs, .operations = ticks_per_pass});
}

void ecs_finish(ecs_t *ecs, bench_result_t result, uint64_t entities) {
  json_t *extras = NULL;
  if (entities)
    extras = json_pack("{s:o}", "bytes_per_entity",
                       tool_json_rounded((double)ecs->bench->bytes / (double)entities, 1));
  bench_report(ecs->bench, result, extras);
  tess_world_destroy(ecs->world);
}
