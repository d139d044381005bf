#include "village.h"

#include <stdlib.h>
#include <string.h>

#define DESC(kind, ...) (&(tess_##kind##_desc_t){TESS_SIZED(tess_##kind##_desc_t), __VA_ARGS__})

enum { WIDTH = 64, HEIGHT = 32, LIVED_IN = 48, FOUNDERS = 60, BIRDS = 40 };

static const tess_box_t home = {{0, 0}, {LIVED_IN - 1, HEIGHT - 1}};
static const tess_box_t wilds = {{LIVED_IN, 0}, {WIDTH - 1, HEIGHT - 1}};

typedef struct {
  tess_buffer_t diary;
  float hunger;
  uint8_t meals; /* padding follows */
} body_t;

typedef struct {
  float x, y;
} bird_t;

typedef struct {
  int32_t x, y;
} site_t;

static void check(tess_status_t status) {
  if (status != TESS_OK) abort();
}

static tess_coord_t tile_from(uint64_t bits) {
  return (tess_coord_t){(int32_t)(bits % LIVED_IN), (int32_t)(bits / LIVED_IN % HEIGHT)};
}

/* ---- Tasks ---- */

static tess_status_t live(void *context, tess_slice_t *slice) {
  const village_t *village = context;
  tess_pawn_t *pawns = slice->columns[0];
  body_t *bodies = slice->columns[1];
  for (uint32_t i = 0; i < slice->count; i++) {
    const tess_entity_t *self = &slice->entities[i];
    const uint64_t luck = tess_slice_random(slice, self->id);
    bodies[i].hunger = bodies[i].hunger * 1.01F + 0.1F;
    if (bodies[i].hunger > 12) check(tess_slice_despawn(slice, self, 1));
    if (pawns[i].state == TESS_AGENT_MOVING || pawns[i].state == TESS_AGENT_PLANNING) continue;
    if (pawns[i].state == TESS_AGENT_BLOCKED && luck % 8) continue;
    if (pawns[i].state == TESS_AGENT_PARKED) continue;
    if (pawns[i].state == TESS_AGENT_ARRIVED) {
      bodies[i].hunger /= 3;
      check(tess_slice_send(slice, village->meals, self, 1, sizeof *self));
    }
    const tess_values_t child[] = {
        {village->pawn, .values = &(tess_pawn_t){pawns[i].tile}, sizeof(tess_pawn_t)},
        {village->body}};
    if (luck % 16 == 0) check(tess_slice_spawn(slice, child, 2, NULL, 1));
    pawns[i].goal = tile_from(luck >> 8);
    pawns[i].order = luck % 5 ? TESS_PAWN_GO : TESS_PAWN_GO_BESIDE;
  }
  return TESS_OK;
}

static tess_status_t eat(void *context, tess_slice_t *slice) {
  const village_t *village = context;
  tess_heap_t *heap;
  void *eaten;
  check(tess_world_heap(village->world, &heap));
  check(tess_slice_singleton(slice, village->meals_eaten, TESS_WRITE, &eaten));
  *(uint32_t *)eaten += slice->event_count;
  for (uint32_t i = 0; i < slice->event_count; i++) {
    const tess_entity_t diner = ((const tess_entity_t *)slice->events)[i];
    body_t body;
    uint8_t alive;
    check(tess_slice_get(slice, village->body, &diner, 1, &body, sizeof body, &alive));
    if (!alive) continue;
    if (body.meals++ == 0) check(tess_buffer_create(heap, diner, &body.diary));
    check(tess_buffer_splice(heap, body.diary, SIZE_MAX, 0, &slice->tick, sizeof slice->tick));
    check(tess_slice_set(slice, village->body, &diner, 1, &body, sizeof body));
  }
  return TESS_OK;
}

static tess_status_t fly(void *context, tess_slice_t *slice) {
  (void)context;
  bird_t *birds = slice->columns[0];
  for (uint32_t i = 0; i < slice->count; i++) {
    birds[i].x += 0.3F * (float)slice->elapsed_ticks;
    if (birds[i].x >= WIDTH) birds[i].x -= WIDTH;
  }
  return TESS_OK;
}

static tess_status_t spread_heat(void *context, tess_slice_t *slice) {
  (void)context;
  const tess_patch_t *patch = slice->patch;
  for (int32_t y = 0; y <= patch->box.max.y - patch->box.min.y; y++)
    for (int32_t x = 0; x <= patch->box.max.x - patch->box.min.x; x++) {
      const ptrdiff_t at = x + y * patch->stride_y;
      const float *was = (const float *)patch->before[0] + at;
      ((float *)patch->after[0])[at] =
          0.2F * (was[0] + was[-1] + was[1] + was[-patch->stride_y] + was[patch->stride_y]);
    }
  return TESS_OK;
}

/* A job that builds a wall downwards, and leaves its edit queued for the next tick. */
static tess_status_t build(void *context, tess_slice_t *slice) {
  const village_t *village = context;
  site_t *site = slice->state;
  check(tess_ops_set_tile(village->sim.ops, village->wall, (tess_coord_t){site->x, site->y++}, 1,
                          TESS_EDIT_IF_VACANT, NULL));
  return site->y < HEIGHT - 4 ? tess_slice_wait(slice, 4, (tess_stream_t){0}) : TESS_OK;
}

static tess_status_t pan(void *context, tess_slice_t *slice) {
  const village_t *village = context;
  const int32_t x = (int32_t)(slice->tick % WIDTH);
  check(tess_tiers_reset(village->world, TESS_TIER_2));
  return tess_tiers_set(village->world, (tess_box_t){{x - 8, 0}, {x + 8, 15}}, TESS_TIER_0);
}

/* ---- Set-up ---- */

static tess_status_t load(void *context, const tess_span_t *span) {
  const village_t *village = context;
  if (village->stored[span->chunk.key][span->field.id])
    memcpy(span->draft, village->disk[span->chunk.key][span->field.id], span->bytes);
  return TESS_OK;
}

static tess_status_t store(void *context, const tess_span_t *span) {
  village_t *village = context;
  village->stored[span->chunk.key][span->field.id] = true;
  memcpy(village->disk[span->chunk.key][span->field.id], span->values, span->bytes);
  return TESS_OK;
}

static void set_up_land(village_t *v, tess_pool_t *pool) {
  check(tess_world_create(DESC(world, .flags = TESS_WORLD_SPARSE, .extent = {WIDTH, HEIGHT},
                               .chunk_extent = {16, 16}, .pool = pool, .load = load, .store = store,
                               .store_context = v),
                          &v->world));
  tess_world_t *world = v->world;
  check(tess_field_create(world, DESC(field, .name = "wall", .type = TESS_TYPE_BIT), &v->wall));
  check(tess_field_create(world, DESC(field, .name = "mud", .default_value = &(uint8_t){1}),
                          &v->mud));
  check(tess_field_create(world, DESC(field, .name = "heat", .type = TESS_TYPE_F32), &v->heat));
  check(tess_tiers_create(world, NULL));
  check(tess_nav_create(world,
                        DESC(nav, .name = "walkers", .blocked_by = v->wall, .cost_field = v->mud,
                             .diagonals = TESS_DIAGONALS_BOTH_CLEAR),
                        &v->walkers));
  check(tess_crowd_create(world, NULL, &v->sim.crowd));
  check(tess_ops_create(world, NULL, &v->sim.ops));
}

static void set_up_components(village_t *v) {
  const tess_member_t body[] = {{"diary", TESS_TYPE_U64, offsetof(body_t, diary)},
                                {"hunger", TESS_TYPE_F32, offsetof(body_t, hunger)},
                                {"meals", TESS_TYPE_U8, offsetof(body_t, meals)}};
  const tess_member_t bird[] = {{"x", TESS_TYPE_F32, 0}, {"y", TESS_TYPE_F32, 4}};
  tess_heap_t *heap;
  check(tess_world_heap(v->world, &heap));
  check(tess_pawn_component_create(v->schedule,
                                   DESC(pawn, .crowd = v->sim.crowd, .nav = v->walkers), &v->pawn));
  check(tess_component_create(v->world,
                              DESC(component, .name = "body", .value_size = sizeof(body_t),
                                   .members = body, .member_count = 3),
                              &v->body));
  check(
      tess_component_create(v->world,
                            DESC(component, .name = "bird", .flags = TESS_COMPONENT_POSITION,
                                 .value_size = sizeof(bird_t), .members = bird, .member_count = 2),
                            &v->bird));
  check(tess_component_create(
      v->world,
      DESC(component, .name = "meals eaten", .flags = TESS_COMPONENT_SINGLETON, .value_size = 4,
           .members = &(tess_member_t){"n", TESS_TYPE_U32}, .member_count = 1),
      &v->meals_eaten));
}

static void set_up_tasks(village_t *v) {
  const tess_term_t villager[] = {{v->pawn, TESS_WRITE}, {v->body, TESS_WRITE}};
  const tess_member_t site[] = {{"x", TESS_TYPE_I32, 0}, {"y", TESS_TYPE_I32, 4}};
  tess_query_t *birds;
  check(
      tess_query_create(v->world, DESC(query, .terms = villager, .term_count = 2), &v->villagers));
  check(tess_query_create(
      v->world, DESC(query, .terms = &(tess_term_t){v->bird, TESS_WRITE}, .term_count = 1),
      &birds));
  check(tess_stream_create(v->schedule,
                           DESC(stream, .name = "meals", .event_size = 8, .member_count = 1,
                                .members = &(tess_member_t){"diner", TESS_TYPE_ID}),
                           &v->meals));
  const tess_task_desc_t *const tasks[] = {
      DESC(task, .name = "pan", .run = pan, .context = v),
      DESC(task, .name = "live", .run = live, .context = v, .flags = TESS_TASK_SPAWNS,
           .query = v->villagers, .access = &(tess_access_t){TESS_WRITE, .stream = v->meals},
           .access_count = 1),
      DESC(task, .name = "eat", .run = eat, .context = v, .period = 7, .stream = v->meals),
      DESC(task, .name = "fly", .run = fly, .query = birds, .tiers = TESS_TIER_2,
           .amortization = 3),
      DESC(task, .name = "spread heat", .run = spread_heat,
           .grid = DESC(grid, .halo = 1, .fields = &(tess_grid_field_t){v->heat, TESS_WRITE},
                        .field_count = 1)),
      DESC(task, .name = "build", .run = build, .context = v, .cadence = TESS_CADENCE_JOB,
           .state_size = sizeof(site_t), .members = site, .member_count = 2)};
  for (size_t i = 0; i < sizeof tasks / sizeof *tasks; i++)
    check(tess_task_create(v->schedule, tasks[i], &v->building));
}

void village_set_up(village_t *village, tess_pool_t *pool) {
  memset(village, 0, sizeof *village);
  village->sim.size = sizeof village->sim;
  set_up_land(village, pool);
  check(tess_schedule_create(village->world, DESC(schedule, .seed = 7), &village->schedule));
  set_up_components(village);
  set_up_tasks(village);
  check(tess_sim_add(village->schedule, &village->sim));
  check(tess_schedule_seal(village->schedule));
}

void village_found(village_t *village) {
  tess_world_t *world = village->world;
  check(tess_chunks_load(world, home));
  check(tess_chunks_load(world, wilds));
  check(tess_box_fill(world, village->mud, (tess_box_t){{10, 8}, {55, 12}}, &(uint8_t){4}, 1));
  check(tess_box_fill(world, village->heat, (tess_box_t){{14, 14}, {17, 17}}, &(float){1000}, 4));
  check(tess_chunks_evict(world, wilds));
  const tess_link_t tunnel = {{2, 2}, {45, 29}, 3, TESS_LINK_BOTH_WAYS};
  check(tess_nav_add_links(village->walkers, &tunnel, 1));
  check(tess_crowd_set_gate(village->sim.crowd, (tess_coord_t){20, 30}, 1));
  for (uint64_t i = 0; i < FOUNDERS; i++) {
    const tess_values_t founder[] = {
        {village->pawn, .values = &(tess_pawn_t){tile_from(i * 25)}, sizeof(tess_pawn_t)},
        {village->body}};
    check(tess_entities_spawn(world, founder, 2, NULL, 1));
  }
  for (int32_t i = 0; i < BIRDS; i++) {
    const bird_t bird = {(float)i * 1.5F, (float)(i % HEIGHT)};
    check(tess_entities_spawn(world, &(tess_values_t){village->bird, .values = &bird, sizeof bird},
                              1, NULL, 1));
  }
  for (int32_t x = 20; x <= 32; x += 12)
    check(tess_job_start(village->schedule, village->building, &(site_t){x, 0}, sizeof(site_t),
                         NULL));
}

uint64_t village_run(village_t *village, uint32_t ticks) {
  uint64_t hash;
  for (; ticks > 0; ticks--) check(tess_schedule_run_tick(village->schedule, NULL));
  check(tess_world_hash(village->world, &hash));
  return hash;
}

/* ---- The census ---- */

typedef struct {
  const village_t *village;
  uint64_t sum;
} census_t;

/* FNV-1a. */
static uint64_t digest(uint64_t hash, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
  return hash;
}

static tess_status_t count_villagers(void *context, const tess_rows_t *rows) {
  census_t *census = context;
  tess_heap_t *heap;
  check(tess_world_heap(census->village->world, &heap));
  for (uint32_t i = 0; i < rows->count; i++) {
    const body_t *body = (const body_t *)rows->columns[1] + i;
    const tess_pawn_t *pawn = (const tess_pawn_t *)rows->columns[0] + i;
    const void *diary = NULL;
    size_t length = 0;
    if (body->meals) check(tess_buffer_read(heap, body->diary, &diary, &length));
    uint64_t hash = digest(digest(rows->entities[i].id, pawn, sizeof *pawn), diary, length);
    hash = digest(hash, &body->hunger, sizeof body->hunger);
    tess_coord_t route[WIDTH * HEIGHT];
    uint32_t tiles = 0;
    if (pawn->state != TESS_AGENT_PARKED)
      check(tess_agent_route(census->village->sim.crowd, (tess_agent_t){rows->entities[i].id},
                             route, WIDTH * HEIGHT, &tiles));
    census->sum += digest(hash, route, tiles * sizeof *route);
  }
  return TESS_OK;
}

uint64_t village_census(village_t *village) {
  static float values[WIDTH * HEIGHT];
  const tess_box_t all = {home.min, wilds.max};
  const tess_field_t fields[] = {village->wall, village->mud, village->heat};
  census_t census = {village};
  check(tess_chunks_load(village->world, all));
  for (size_t i = 0; i < VILLAGE_FIELDS; i++) {
    const size_t bytes = fields[i].id == village->heat.id ? sizeof values : sizeof values / 4;
    check(tess_box_read(village->world, fields[i], all, values, bytes));
    census.sum = digest(census.sum, values, bytes);
  }
  check(tess_query_visit(village->villagers, 0, count_villagers, &census));

  tess_schedule_info_t clock = {TESS_SIZED(tess_schedule_info_t)};
  tess_nav_info_t nav = {TESS_SIZED(tess_nav_info_t)};
  uint32_t eaten;
  check(tess_schedule_info(village->schedule, &clock));
  check(tess_nav_info(village->walkers, &nav));
  check(tess_singleton_get(village->world, village->meals_eaten, &eaten, sizeof eaten));
  const uint64_t rest[] = {clock.tick, nav.link_count, eaten, tess_ops_pending(village->sim.ops),
                           tess_tier_at(village->world, home.min)};
  return digest(census.sum, rest, sizeof rest);
}
