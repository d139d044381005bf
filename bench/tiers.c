/* Ten million entities, of which only those near the camera move every tick. */
#include "ecs.h"

#include <math.h>

enum { CELLS = 256, PER_CELL = 153, NEAR = 26, MIDDLE = 58, MIDDLE_PERIOD = 4, FAR_PERIOD = 60 };

typedef struct {
  tess_world_t *world;
  bool pans;
  uint64_t changed_cells, ticks, entities;
} camera_t;

static tess_box_t square(int32_t shift, int32_t side) {
  const int32_t low = (CELLS - side) / 2;
  return (tess_box_t){{low + shift, low, 0}, {low + shift + side - 1, low + side - 1, 0}};
}

/* Sets every tier anew each tick, as a game would. When panning, it goes to and fro. */
static void aim(const camera_t *camera, uint64_t tick) {
  enum { REACH = (CELLS - MIDDLE) / 2 };
  const int32_t along = (int32_t)((tick + REACH) % ((uint64_t)4 * REACH));
  const int32_t shift = camera->pans ? (along < 2 * REACH ? along - REACH : 3 * REACH - along) : 0;
  tool_check(tess_tiers_reset(camera->world, TESS_TIER_2));
  tool_check(tess_tiers_set(camera->world, square(shift, MIDDLE), TESS_TIER_1));
  tool_check(tess_tiers_set(camera->world, square(shift, NEAR), TESS_TIER_0));
}

static tess_status_t follow(void *context, tess_slice_t *slice) {
  camera_t *camera = context;
  tess_tiers_stats_t stats = {TESS_SIZED(tess_tiers_stats_t)};
  tool_check(tess_tiers_stats(slice->world, &stats));
  if (slice->tick > 2) camera->changed_cells += stats.changed_cells;
  aim(camera, slice->tick);
  return TESS_OK;
}

static void populate(const ecs_t *ecs) {
  const tess_component_desc_t desc = {TESS_SIZED(tess_component_desc_t), .name = "Cell",
                                      .flags = TESS_COMPONENT_CELL};
  tess_component_t cell;
  tool_check(tess_component_create(ecs->world, &desc, &cell));
  for (int32_t i = 0; i < CELLS * CELLS; i++) {
    const tess_coord_t at = {i % CELLS, i / CELLS};
    const tess_values_t components[] = {
        {ecs->position}, {ecs->velocity}, {cell, .values = &at, .bytes = sizeof at}};
    tool_check(tess_entities_spawn(ecs->world, components, TOOL_COUNT(components), NULL, PER_CELL));
  }
}

/* However it was stepped, an entity that is up to date has moved for all of the time. */
static tess_status_t check_rows(void *context, const tess_rows_t *rows) {
  camera_t *camera = context;
  const ecs_vec_t *positions = rows->columns[0];
  const double expected = 1 + (double)camera->ticks / 60;
  for (uint32_t i = 0; i < rows->count; i++)
    if (fabs(positions[i].x - expected) > expected / 1000 || positions[i].y != positions[i].x)
      tool_fail("tiers: the world differs from a plain loop's");
  camera->entities += rows->count;
  return TESS_OK;
}

static void run_tiers(bench_t *bench, bool pans) {
  bench->world.extent = (tess_coord_t){CELLS, CELLS, 1};
  ecs_t ecs = ecs_create(bench);
  tool_check(tess_tiers_create(
      ecs.world, &(tess_tiers_desc_t){TESS_SIZED(tess_tiers_desc_t), .cell_extent = {1, 1, 1}}));
  populate(&ecs);
  camera_t camera = {ecs.world, pans};
  aim(&camera, 0);
  ecs_add_task(&ecs, (tess_task_desc_t){.name = "camera", .run = follow, .context = &camera});
  const tess_term_t terms[] = {{ecs.position, TESS_WRITE}, {ecs.velocity, TESS_READ}};
  tess_task_desc_t move = {
      .name = "move", .run = ecs_move, .query = ecs_query(&ecs, terms, 2), .tiers = TESS_TIER_0};
  move.time_of = ecs_add_task(&ecs, move);
  move.tiers = TESS_TIER_1;
  move.amortization = MIDDLE_PERIOD;
  ecs_add_task(&ecs, move);
  move.tiers = TESS_TIER_2;
  move.amortization = FAR_PERIOD;
  ecs_add_task(&ecs, move);
  const bench_result_t result = ecs_time_ticks(&ecs, FAR_PERIOD);

  if (!pans && camera.changed_cells > 0) tool_fail("tiers: a still camera changed cells");
  tool_check(tess_tiers_reset(ecs.world, TESS_TIER_0));
  tool_check(tess_schedule_run_tick(ecs.schedule, NULL));
  camera.ticks = ecs.ticks + 1;
  tool_check(tess_query_visit(move.query, 0, check_rows, &camera));
  if (camera.entities != (uint64_t)CELLS * CELLS * PER_CELL)
    tool_fail("tiers: entities are missing");
  ecs_finish(&ecs, result, camera.entities);
}

void bench_tiers(bench_t *bench) {
  run_tiers(bench, false);
}

void bench_tiers_panning(bench_t *bench) {
  run_tiers(bench, true);
}

/* The entities of a tier lie together, and so do those of its cells whose turn comes together. */
static double move_tiers_plainly(void *context) {
  static const size_t sides[] = {0, NEAR, MIDDLE, CELLS},
                      periods[] = {1, MIDDLE_PERIOD, FAR_PERIOD};
  const ecs_arrays_t *arrays = context;
  for (size_t tick = 0; tick < FAR_PERIOD; tick++)
    for (size_t tier = 0; tier < TOOL_COUNT(periods); tier++) {
      const size_t period = periods[tier], inner = sides[tier] * sides[tier];
      const size_t cells = sides[tier + 1] * sides[tier + 1] - inner;
      const size_t first = (inner + cells * (tick % period) / period) * PER_CELL;
      const size_t end = (inner + cells * (tick % period + 1) / period) * PER_CELL;
      ecs_advance(arrays->positions + first, arrays->velocities + first, end - first,
                  ECS_DT * (float)period);
    }
  return 0;
}

void bench_tiers_plainly(bench_t *bench) {
  ecs_arrays_t arrays = ecs_arrays_create((size_t)CELLS * CELLS * PER_CELL);
  ecs_time_plainly(bench, (bench_job_t){move_tiers_plainly, NULL, &arrays, FAR_PERIOD}, arrays);
}
