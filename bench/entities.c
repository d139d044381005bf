/* Workloads of entities, and their baselines. Each compares its world with a plain loop's. */
#include "ecs.h"

#include <stdlib.h>

enum { MILLION = 1000000, POPULATION = 100000, LIFESPAN = 10 };

static void expect(const ecs_t *ecs, bool right) {
  if (!right) tool_fail("%s: the world differs from a plain loop's", ecs->bench->workload);
}

static tess_entity_t *spawn_movers(const ecs_t *ecs, uint32_t count, const tess_values_t *more) {
  const tess_values_t components[] = {
      {ecs->position}, {ecs->velocity}, more ? *more : (tess_values_t){.values = NULL}};
  tess_entity_t *entities = TOOL_NEW(tess_entity_t, count);
  tool_check(tess_entities_spawn(ecs->world, components, more ? 3 : 2, entities, count));
  return entities;
}

/* Gives one value for each entity, to be freed. */
static void *read_all(const ecs_t *ecs, tess_component_t component, const tess_entity_t *entities,
                      uint32_t count, size_t size, uint8_t *found) {
  void *values = tool_allocate(count, size);
  tool_check(
      tess_entities_get(ecs->world, component, entities, count, values, count * size, found));
  return values;
}

/* ---- move ---- */

void bench_move(bench_t *bench) {
  ecs_t ecs = ecs_create(bench);
  tess_entity_t *entities = spawn_movers(&ecs, MILLION, NULL);
  const tess_term_t terms[] = {{ecs.position, TESS_WRITE}, {ecs.velocity, TESS_READ}};
  ecs_add_task(&ecs, (tess_task_desc_t){
                         .name = "move", .run = ecs_move, .query = ecs_query(&ecs, terms, 2)});
  const bench_result_t result = ecs_time_ticks(&ecs, 1);

  float expected = 1;
  for (uint64_t tick = 0; tick < ecs.ticks; tick++) expected += ECS_DT;
  ecs_vec_t *positions = read_all(&ecs, ecs.position, entities, MILLION, sizeof(ecs_vec_t), NULL);
  for (uint32_t i = 0; i < MILLION; i++)
    expect(&ecs, positions[i].x == expected && positions[i].y == expected);
  free(positions);
  free(entities);
  ecs_finish(&ecs, result, MILLION);
}

static double move_plainly(void *context) {
  const ecs_arrays_t *arrays = context;
  ecs_advance(arrays->positions, arrays->velocities, MILLION, ECS_DT);
  return 0;
}

void bench_move_plainly(bench_t *bench) {
  ecs_arrays_t arrays = ecs_arrays_create(MILLION);
  ecs_time_plainly(bench, (bench_job_t){move_plainly, NULL, &arrays, 1}, arrays);
}

/* ---- lookup ---- */

enum { LOOKUP_BATCH = 1000 };

typedef struct {
  const ecs_t *ecs;
  const tess_entity_t *entities;
} reader_t;

/* Check: the sum of the x that it read. */
static double look_up(void *context) {
  const reader_t *reader = context;
  float sum = 0;
  for (uint64_t first = 0; first < MILLION; first += LOOKUP_BATCH) {
    tess_entity_t wanted[LOOKUP_BATCH];
    ecs_vec_t positions[LOOKUP_BATCH];
    for (uint64_t i = 0; i < LOOKUP_BATCH; i++)
      wanted[i] = reader->entities[tool_mix(first + i) % MILLION];
    tool_check(tess_entities_get(reader->ecs->world, reader->ecs->position, wanted, LOOKUP_BATCH,
                                 positions, sizeof positions, NULL));
    for (uint32_t i = 0; i < LOOKUP_BATCH; i++) sum += positions[i].x;
  }
  return sum;
}

void bench_lookup(bench_t *bench) {
  ecs_t ecs = ecs_create(bench);
  tess_entity_t *entities = spawn_movers(&ecs, MILLION, NULL);
  const bench_job_t job = {look_up, .context = &(reader_t){&ecs, entities}, .operations = 1};
  const bench_result_t result = bench_time(bench, &job);
  expect(&ecs, result.check == MILLION);
  free(entities);
  ecs_finish(&ecs, result, MILLION);
}

static double look_up_plainly(void *context) {
  const ecs_vec_t *positions = context;
  float sum = 0;
  for (uint64_t i = 0; i < MILLION; i++) sum += positions[tool_mix(i) % MILLION].x;
  return sum;
}

void bench_lookup_plainly(bench_t *bench) {
  const ecs_arrays_t arrays = ecs_arrays_create(MILLION);
  ecs_time_plainly(bench, (bench_job_t){look_up_plainly, NULL, arrays.positions, 1}, arrays);
}

/* ---- churn and retag on bare arrays ---- */

typedef struct {
  ecs_arrays_t arrays;
  int32_t lives[POPULATION];
  uint8_t has_extra[POPULATION];
  float extras[POPULATION];
} plain_herd_t;

/* To be freed. */
static plain_herd_t *make_plain_herd(void) {
  plain_herd_t *herd = TOOL_NEW(plain_herd_t, 1);
  for (uint32_t i = 0; i < POPULATION; i++) herd->lives[i] = (int32_t)(1 + i % LIFESPAN);
  return herd;
}

static double churn_plainly(void *context) {
  plain_herd_t *herd = context;
  const ecs_arrays_t arrays = herd->arrays;
  for (size_t i = 0; i < POPULATION; i++) {
    if (--herd->lives[i] != 0) continue;
    herd->lives[i] = LIFESPAN;
    arrays.positions[i] = (ecs_vec_t){0, 0};
    arrays.velocities[i] = (ecs_vec_t){1, 1};
  }
  return 0;
}

static double retag_plainly(void *context) {
  plain_herd_t *herd = context;
  for (size_t i = 0; i < POPULATION; i++) {
    const int32_t life = herd->lives[i] - 1;
    const bool gains = life == LIFESPAN / 2, loses = life == 0;
    herd->lives[i] = loses ? LIFESPAN : life;
    herd->has_extra[i] = (herd->has_extra[i] | gains) & !loses;
    herd->extras[i] = gains ? 1 : herd->extras[i];
  }
  return 0;
}

static void time_plain_herd(const bench_t *bench, double (*tick)(void *context)) {
  plain_herd_t *herd = make_plain_herd();
  herd->arrays = ecs_arrays_create(POPULATION);
  ecs_time_plainly(bench, (bench_job_t){tick, NULL, herd, 1}, herd->arrays);
  free(herd);
}

void bench_churn_plainly(bench_t *bench) {
  time_plain_herd(bench, churn_plainly);
}

void bench_retag_plainly(bench_t *bench) {
  time_plain_herd(bench, retag_plainly);
}

/* ---- churn and retag ---- */

typedef struct {
  ecs_t ecs;
  tess_component_t life, extra;
  tess_entity_t *founders;
  tess_query_t *living;
  uint32_t by_life[LIFESPAN + 1];
} herd_t;

static void make_herd(herd_t *herd, bench_t *bench, tess_task_fn *age, uint32_t flags) {
  ecs_t *ecs = &herd->ecs;
  *ecs = ecs_create(bench);
  herd->life = ecs_scalar(ecs, "Life", TESS_TYPE_I32, 0, &(int32_t){LIFESPAN});
  plain_herd_t *start = make_plain_herd();
  const tess_values_t values = {herd->life, .values = start->lives, .bytes = sizeof start->lives};
  herd->founders = spawn_movers(ecs, POPULATION, &values);
  free(start);
  herd->living = ecs_query(ecs, &(tess_term_t){herd->life, TESS_WRITE}, 1);
  ecs_add_task(
      ecs, (tess_task_desc_t){
               .name = "age", .run = age, .context = herd, .query = herd->living, .flags = flags});
}

static tess_status_t replace_the_dead(void *context, tess_slice_t *slice) {
  const herd_t *herd = context;
  int32_t *lives = slice->columns[0];
  const tess_entity_t *entities = slice->entities;
  tess_entity_t dead[TESS_CLUSTER_ROWS];
  uint32_t count = 0;
  for (uint32_t i = 0, rows = slice->count; i < rows; i++)
    if (--lives[i] == 0) dead[count++] = entities[i];
  const tess_values_t newborn[] = {
      {herd->ecs.position, .values = &(ecs_vec_t){0, 0}, .bytes = sizeof(ecs_vec_t)},
      {herd->ecs.velocity},
      {herd->life}};
  const tess_status_t status = tess_slice_despawn(slice, dead, count);
  return status == TESS_OK ? tess_slice_spawn(slice, newborn, TOOL_COUNT(newborn), NULL, count)
                           : status;
}

static tess_status_t count_lives(void *context, const tess_rows_t *rows) {
  herd_t *herd = context;
  const int32_t *lives = rows->columns[0];
  for (uint32_t i = 0; i < rows->count; i++)
    herd->by_life[lives[i] > 0 && lives[i] <= LIFESPAN ? lives[i] : 0]++;
  return TESS_OK;
}

void bench_churn(bench_t *bench) {
  herd_t herd = {0};
  make_herd(&herd, bench, replace_the_dead, TESS_TASK_SPAWNS);
  const bench_result_t result = ecs_time_ticks(&herd.ecs, 1);

  tool_check(tess_query_visit(herd.living, 0, count_lives, &herd));
  for (uint32_t life = 0; life <= LIFESPAN; life++)
    expect(&herd.ecs, herd.by_life[life] == (life ? POPULATION / LIFESPAN : 0));
  uint8_t *alive = TOOL_NEW(uint8_t, POPULATION);
  free(read_all(&herd.ecs, herd.life, herd.founders, POPULATION, sizeof(int32_t), alive));
  for (uint32_t i = 0; i < POPULATION; i++)
    expect(&herd.ecs, alive[i] == (1 + i % LIFESPAN > herd.ecs.ticks));
  free(alive);
  free(herd.founders);
  ecs_finish(&herd.ecs, result, POPULATION);
}

static tess_status_t retag(void *context, tess_slice_t *slice) {
  const herd_t *herd = context;
  int32_t *lives = slice->columns[0];
  const tess_entity_t *entities = slice->entities;
  tess_entity_t gaining[TESS_CLUSTER_ROWS], losing[TESS_CLUSTER_ROWS];
  uint32_t gains = 0, losses = 0;
  for (uint32_t i = 0, rows = slice->count; i < rows; i++) {
    const int32_t life = --lives[i];
    if (life == 0) {
      lives[i] = LIFESPAN;
      losing[losses++] = entities[i];
    } else if (life == LIFESPAN / 2) {
      gaining[gains++] = entities[i];
    }
  }
  const tess_status_t status = tess_slice_add(slice, herd->extra, gaining, gains, NULL, 0);
  return status == TESS_OK ? tess_slice_remove(slice, herd->extra, losing, losses) : status;
}

static void run_retag(bench_t *bench, uint32_t flags) {
  herd_t herd = {0};
  make_herd(&herd, bench, retag, 0);
  herd.extra = ecs_scalar(&herd.ecs, "Extra", TESS_TYPE_F32, flags, &(float){1});
  const bench_result_t result = ecs_time_ticks(&herd.ecs, 1);

  plain_herd_t *expected = make_plain_herd();
  for (uint64_t tick = 0; tick < herd.ecs.ticks; tick++) retag_plainly(expected);
  uint8_t *has = TOOL_NEW(uint8_t, POPULATION);
  int32_t *lives = read_all(&herd.ecs, herd.life, herd.founders, POPULATION, sizeof *lives, NULL);
  float *extras = read_all(&herd.ecs, herd.extra, herd.founders, POPULATION, sizeof *extras, has);
  for (uint32_t i = 0; i < POPULATION; i++)
    expect(&herd.ecs, lives[i] == expected->lives[i] && has[i] == expected->has_extra[i] &&
                          extras[i] == (float)has[i]);
  free(expected);
  free(extras);
  free(lives);
  free(has);
  free(herd.founders);
  ecs_finish(&herd.ecs, result, POPULATION);
}

void bench_retag(bench_t *bench) {
  run_retag(bench, TESS_COMPONENT_TRANSIENT);
}

void bench_retag_moving(bench_t *bench) {
  run_retag(bench, 0);
}
