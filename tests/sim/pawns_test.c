#include "support/archives.h"

typedef struct {
  tess_world_t *world;
  tess_crowd_t *crowd;
  tess_schedule_t *schedule;
  tess_component_t pawn;
} town_t;

/* A declared task: whoever has arrived turns round, and those at the far end have a child. */
static tess_status_t live(void *context, tess_slice_t *slice) {
  const town_t *town = context;
  tess_pawn_t *pawns = slice->columns[0];
  for (uint32_t i = 0; i < slice->count; i++) {
    tess_pawn_t *pawn = &pawns[i];
    if (pawn->state != TESS_AGENT_ARRIVED && pawn->state != TESS_AGENT_IDLE) continue;
    const bool far = pawn->tile.x > 8;
    pawn->goal = AT(far ? 0 : 15, (int32_t)(tess_slice_random(slice, slice->entities[i].id) % 8));
    pawn->order = TESS_PAWN_GO;
    const tess_values_t child = {town->pawn, .values = &(tess_pawn_t){pawn->tile}, sizeof *pawn};
    tess_status_t status = TESS_OK;
    if (far) status = tess_slice_spawn(slice, &child, 1, NULL, 1);
    if (!far && pawn->state == TESS_AGENT_ARRIVED)
      status = tess_slice_destroy(slice, &slice->entities[i], 1);
    if (status != TESS_OK) return status;
  }
  return TESS_OK;
}

static void found(town_t *town, tess_coord_t extent, bool alive, tess_pool_t *pool) {
  town->world = make_world(DESC(world, .extent = extent, .pool = pool));
  tess_nav_t *nav;
  assert_ok(tess_nav_create(town->world, NULL, &nav));
  assert_ok(tess_crowd_create(town->world, NULL, &town->crowd));
  assert_ok(tess_schedule_create(town->world, NULL, &town->schedule));
  assert_ok(tess_pawn_component_create(town->schedule, DESC(pawn, .crowd = town->crowd, .nav = nav),
                                       &town->pawn));
  assert_ok(tess_sim_add(town->schedule, DESC(sim, .crowd = town->crowd)));
  tess_query_t *query;
  assert_ok(tess_query_create(
      town->world, DESC(query, .terms = &(tess_term_t){town->pawn, TESS_WRITE}, .term_count = 1),
      &query));
  if (alive)
    assert_ok(tess_task_create(town->schedule,
                               DESC(task, .flags = TESS_TASK_SPAWNS, .name = "live", .run = live,
                                    .context = town, .query = query),
                               NULL));
  assert_ok(tess_schedule_seal(town->schedule));
}

static tess_entity_t spawn(const town_t *town, tess_pawn_t pawn) {
  tess_entity_t entity = {0};
  const tess_values_t values = {town->pawn, .values = &pawn, sizeof pawn};
  assert_ok(tess_entities_spawn(town->world, &values, 1, &entity, 1));
  return entity;
}

static tess_pawn_t pawn_of(const town_t *town, tess_entity_t entity) {
  tess_pawn_t pawn = {0};
  assert_ok(tess_entities_get(town->world, town->pawn, &entity, 1, &pawn, sizeof pawn, NULL));
  return pawn;
}

static void run_ticks(const town_t *town, int ticks) {
  for (; ticks > 0; ticks--) assert_ok(tess_schedule_run_tick(town->schedule, NULL));
}

static void a_pawn_has_one_id_obeys_orders_and_dies_with_its_entity(void **state) {
  town_t town;
  found(&town, AT(16, 8), false, NULL);
  const tess_entity_t ann = spawn(&town, (tess_pawn_t){{1, 1}, {5, 1}, TESS_PAWN_GO_BESIDE});
  assert_int_equal(tess_crowd_agent_at(town.crowd, AT(1, 1)).id, ann.id);
  run_ticks(&town, 1);
  assert_memory_equal(&(tess_pawn_t[]){pawn_of(&town, ann)},
                      &((tess_pawn_t){{2, 1}, {5, 1}, .state = TESS_AGENT_MOVING}),
                      sizeof(tess_pawn_t));
  run_ticks(&town, 5);
  assert_coord_equal(pawn_of(&town, ann).tile, AT(4, 1));
  assert_int_equal(pawn_of(&town, ann).state, TESS_AGENT_ARRIVED);

  assert_refused(tess_agent_despawn(town.crowd, (tess_agent_t){ann.id}), TESS_ERROR_STATE, "pawn");
  assert_ok(tess_entities_remove(town.world, town.pawn, &ann, 1));
  assert_int_equal(tess_crowd_agent_at(town.crowd, AT(4, 1)).id, 0);
  assert_ok(tess_entities_add(town.world, town.pawn, &ann, 1, NULL, 0));
  assert_int_equal(tess_crowd_agent_at(town.crowd, AT(0, 0)).id, ann.id);
  assert_ok(tess_entities_destroy(town.world, &ann, 1));
  assert_int_equal(tess_crowd_agent_at(town.crowd, AT(0, 0)).id, 0);
  tess_world_destroy(town.world);
}

static void a_pawn_takes_the_nearest_room_or_waits_for_some_and_keeps_its_order(void **state) {
  town_t town;
  found(&town, AT(2, 1), false, NULL);
  const tess_entity_t first = spawn(&town, (tess_pawn_t){{0}}),
                      second = spawn(&town, (tess_pawn_t){{0}});
  const tess_entity_t third = spawn(&town, (tess_pawn_t){.goal = {1}, .order = TESS_PAWN_GO});
  assert_coord_equal(pawn_of(&town, second).tile, AT(1, 0));
  run_ticks(&town, 2);
  assert_int_equal(pawn_of(&town, third).state, TESS_AGENT_PARKED);
  assert_string_equal(host.message, "");
  assert_ok(tess_entities_destroy(town.world, (tess_entity_t[]){first, second}, 2));
  run_ticks(&town, 1);
  assert_coord_equal(pawn_of(&town, third).tile, AT(1, 0));
  tess_world_destroy(town.world);
}

static void a_bad_order_fails_one_tick(void **state) {
  town_t town;
  found(&town, AT(4, 4), false, NULL);
  spawn(&town, (tess_pawn_t){.goal = {99}, .order = TESS_PAWN_GO});
  assert_int_equal(tess_schedule_run_tick(town.schedule, NULL), TESS_ERROR_ARGUMENT);
  run_ticks(&town, 1);
  tess_world_destroy(town.world);
}

static void generations_of_pawns_are_the_same_on_a_pool_and_across_saves(void **state) {
  tess_pool_t *pool = make_eager_pool(3);
  town_t steady, relay[2];
  found(&steady, AT(16, 8), true, NULL);
  found(&relay[0], AT(16, 8), true, pool);
  tess_entity_t founder = {0};
  for (int32_t y = 0; y < 4; y++) {
    founder = spawn(&steady, (tess_pawn_t){{0, y}});
    spawn(&relay[0], (tess_pawn_t){{0, y}});
  }
  for (int tick = 0; tick < 80; tick++) {
    town_t *from = &relay[tick % 2], *to = &relay[1 - tick % 2];
    found(to, AT(16, 8), true, pool);
    copy_state(from->world, to->world);
    tess_world_destroy(from->world);
    run_ticks(&steady, 1);
    run_ticks(to, 1);
    assert_int_equal(world_hash(to->world), world_hash(steady.world));
  }
  tess_agent_t agents[128];
  uint32_t count;
  assert_ok(tess_crowd_list(steady.crowd, agents, COUNT(agents), &count));
  assert_in_range(count, 5, COUNT(agents));
  for (uint32_t i = 0; i < count; i++) {
    assert_int_not_equal(agents[i].id, founder.id);
    const tess_coord_t tile = pawn_of(&steady, (tess_entity_t){agents[i].id}).tile;
    assert_int_equal(tess_crowd_agent_at(steady.crowd, tile).id, agents[i].id);
  }
  tess_world_destroy(steady.world);
  tess_world_destroy(relay[0].world);
  tess_pool_destroy(pool);
}

RUN_TESTS(TEST(a_pawn_has_one_id_obeys_orders_and_dies_with_its_entity),
          TEST(a_pawn_takes_the_nearest_room_or_waits_for_some_and_keeps_its_order),
          TEST(a_bad_order_fails_one_tick),
          TEST(generations_of_pawns_are_the_same_on_a_pool_and_across_saves))
