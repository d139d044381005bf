/* Workloads of the schedule, and their baselines. Each compares its world with a plain loop's. */
#include "ecs.h"

#include <stdlib.h>

/* ---- empty-tasks ---- */

enum { TASKS = 64, TICKS_PER_PASS = 1000 };

static tess_status_t do_nothing(void *context, tess_slice_t *slice) {
  (void)context;
  (void)slice;
  return TESS_OK;
}

typedef struct {
  tess_task_fn *volatile run; /* volatile, so that every call is made */
  void *context;
} bare_task_t;

static double call_bare(void *context) {
  const bare_task_t *tasks = context;
  for (uint32_t tick = 0; tick < TICKS_PER_PASS; tick++)
    for (uint32_t i = 0; i < TASKS; i++) tasks[i].run(tasks[i].context, NULL);
  return 0;
}

void bench_empty_tasks_plainly(bench_t *bench) {
  bare_task_t tasks[TASKS];
  for (uint32_t i = 0; i < TASKS; i++) tasks[i] = (bare_task_t){do_nothing};
  ecs_time_plainly(bench, (bench_job_t){call_bare, NULL, tasks, TICKS_PER_PASS}, (ecs_arrays_t){0});
}

void bench_empty_tasks(bench_t *bench) {
  ecs_t ecs = {bench};
  tool_check(tess_world_create(&bench->world, &ecs.world));
  tool_check(tess_schedule_create(ecs.world, NULL, &ecs.schedule));
  tess_task_t last = {0};
  for (uint32_t i = 0; i < TASKS; i++)
    last = ecs_add_task(&ecs, (tess_task_desc_t){.name = "nothing", .run = do_nothing});
  const bench_result_t result = ecs_time_ticks(&ecs, TICKS_PER_PASS);
  tess_task_stats_t stats = {TESS_SIZED(tess_task_stats_t)};
  tool_check(tess_task_stats(ecs.schedule, last, &stats));
  if (stats.runs != ecs.ticks) tool_fail("empty-tasks: a task missed some ticks");
  ecs_finish(&ecs, result, 0);
}

/* ---- many-systems ---- */

enum { TAGS = 4, ARCHETYPES = 1 << TAGS, COLUMNS = 8, ROWS = 256 };

static void blend(float *restrict to, const float *restrict from, size_t count) {
  for (size_t i = 0; i < count; i++) to[i] += from[i] * 0.001F;
}

static tess_status_t blend_columns(void *context, tess_slice_t *slice) {
  (void)context;
  blend(slice->columns[0], slice->columns[1], slice->count);
  return TESS_OK;
}

/* An archetype's number has a bit for each of its tags. */
typedef struct {
  float values[COLUMNS][ARCHETYPES][ROWS];
} plain_columns_t;

/* To be freed. */
static plain_columns_t *make_plain_columns(void) {
  plain_columns_t *plain = TOOL_NEW(plain_columns_t, 1);
  for (size_t column = 0; column < (size_t)ARCHETYPES * COLUMNS; column++)
    for (size_t i = 0; i < ROWS; i++) plain->values[column % COLUMNS][column / COLUMNS][i] = 1;
  return plain;
}

static double blend_plainly(void *context) {
  plain_columns_t *plain = context;
  for (uint32_t s = 0; s < TASKS; s++)
    for (uint32_t tags = 0; tags < ARCHETYPES; tags++)
      if (tags >> s % TAGS & 1)
        blend(plain->values[s % COLUMNS][tags], plain->values[(s + 3) % COLUMNS][tags], ROWS);
  return 0;
}

void bench_many_systems_plainly(bench_t *bench) {
  plain_columns_t *plain = make_plain_columns();
  ecs_time_plainly(bench, (bench_job_t){blend_plainly, NULL, plain, 1}, (ecs_arrays_t){0});
  free(plain);
}

static void check_blends(const ecs_t *ecs, const tess_values_t *columns,
                         tess_entity_t entities[][ROWS]) {
  plain_columns_t *expected = make_plain_columns();
  for (uint64_t tick = 0; tick < ecs->ticks; tick++) blend_plainly(expected);
  for (uint32_t tags = 0; tags < ARCHETYPES; tags++) {
    float found[ROWS];
    for (uint32_t c = 0; c < COLUMNS; c++) {
      tool_check(tess_entities_get(ecs->world, columns[c].component, entities[tags], ROWS, found,
                                   sizeof found, NULL));
      for (uint32_t i = 0; i < ROWS; i++)
        if (found[i] != expected->values[c][tags][i])
          tool_fail("many-systems: the world differs from a plain loop's");
    }
  }
  free(expected);
}

void bench_many_systems(bench_t *bench) {
  ecs_t ecs = ecs_create(bench);
  tess_values_t components[COLUMNS + TAGS] = {0};
  tess_component_t tags[TAGS];
  for (uint32_t c = 0; c < COLUMNS; c++)
    components[c].component =
        ecs_scalar(&ecs, (char[]){'c', (char)('0' + c), 0}, TESS_TYPE_F32, 0, &(float){1});
  for (uint32_t t = 0; t < TAGS; t++) {
    const tess_component_desc_t desc = {TESS_SIZED(tess_component_desc_t),
                                        .name = (char[]){'t', (char)('0' + t), 0}};
    tool_check(tess_component_create(ecs.world, &desc, &tags[t]));
  }
  tess_entity_t entities[ARCHETYPES][ROWS];
  for (uint32_t archetype = 0; archetype < ARCHETYPES; archetype++) {
    uint32_t count = COLUMNS;
    for (uint32_t t = 0; t < TAGS; t++)
      if (archetype >> t & 1) components[count++].component = tags[t];
    tool_check(tess_entities_spawn(ecs.world, components, count, entities[archetype], ROWS));
  }
  for (uint32_t s = 0; s < TASKS; s++) {
    const tess_term_t terms[] = {{components[s % COLUMNS].component, TESS_WRITE},
                                 {components[(s + 3) % COLUMNS].component, TESS_READ},
                                 {tags[s % TAGS], TESS_WITH}};
    ecs_add_task(&ecs, (tess_task_desc_t){.name = "blend",
                                          .run = blend_columns,
                                          .query = ecs_query(&ecs, terms, 3)});
  }
  const bench_result_t result = ecs_time_ticks(&ecs, 1);
  check_blends(&ecs, components, entities);
  ecs_finish(&ecs, result, 0);
}

/* ---- chains ---- */

enum { CHAINS = 4, LINKS = 4, ROUNDS = 20000 };

static uint64_t stir(uint64_t value) {
  for (uint32_t round = 0; round < ROUNDS; round++) value = tool_mix(value);
  return value;
}

static tess_status_t stir_singleton(void *context, tess_slice_t *slice) {
  void *value = NULL;
  const tess_status_t status =
      tess_slice_singleton(slice, *(tess_component_t *)context, TESS_WRITE, &value);
  if (status == TESS_OK) *(uint64_t *)value = stir(*(uint64_t *)value);
  return status;
}

/* Check: the sum of the singletons after the first tick, modulo 1000. */
static double stir_plainly(void *context) {
  uint64_t *values = context, sum = 0;
  for (uint32_t c = 0; c < CHAINS; c++) {
    for (uint32_t link = 0; link < LINKS; link++) values[c] = stir(values[c]);
    sum += values[c];
  }
  return (double)(sum % 1000);
}

void bench_chains_plainly(bench_t *bench) {
  uint64_t values[CHAINS] = {0};
  ecs_time_plainly(bench, (bench_job_t){stir_plainly, NULL, values, 1}, (ecs_arrays_t){0});
}

void bench_chains(bench_t *bench) {
  ecs_t ecs = ecs_create(bench);
  tess_component_t singletons[CHAINS];
  for (uint32_t c = 0; c < CHAINS; c++) {
    singletons[c] = ecs_scalar(&ecs, (char[]){'s', (char)('0' + c), 0}, TESS_TYPE_U64,
                               TESS_COMPONENT_SINGLETON, NULL);
    const tess_access_t access = {TESS_WRITE, singletons[c]};
    for (uint32_t link = 0; link < LINKS; link++)
      ecs_add_task(&ecs, (tess_task_desc_t){.name = "stir",
                                            .run = stir_singleton,
                                            .context = &singletons[c],
                                            .access = &access,
                                            .access_count = 1});
  }
  bench_result_t result = ecs_time_ticks(&ecs, 1);

  uint64_t expected[CHAINS] = {0};
  result.check = stir_plainly(expected);
  for (uint64_t tick = 1; tick < ecs.ticks; tick++) stir_plainly(expected);
  for (uint32_t c = 0; c < CHAINS; c++) {
    uint64_t found = 0;
    tool_check(tess_singleton_get(ecs.world, singletons[c], &found, sizeof found));
    if (found != expected[c]) tool_fail("chains: the world differs from a plain loop's");
  }
  ecs_finish(&ecs, result, 0);
}
