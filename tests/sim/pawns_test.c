#include "support/archives.h"

typedef struct {
  tess_world_t *world;
  tess_crowd_t *crowd;
  tess_schedule_t *schedule;
  tess_component_t pawn;
  tess_field_t wall;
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
      status = tess_slice_despawn(slice, &slice->entities[i], 1);
    if (status != TESS_OK) return status;
  }
  return TESS_OK;
}

static void found(town_t *town, tess_coord_t extent, bool alive, tess_pool_t *pool) {
  town->world = make_world(DESC(world, .extent = extent, .pool = pool));
  tess_nav_t *nav;
  assert_ok(tess_field_create(town->world, DESC(field, .name = "wall"), &town->wall));
  assert_ok(tess_nav_create(town->world, DESC(nav, .blocked_by = town->wall), &nav));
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
  assert_ok(tess_entities_despawn(town.world, &ann, 1));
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
  assert_ok(tess_entities_despawn(town.world, (tess_entity_t[]){first, second}, 2));
  run_ticks(&town, 1);
  assert_coord_equal(pawn_of(&town, third).tile, AT(1, 0));
  tess_world_destroy(town.world);
}

static uint32_t count_on_map(const town_t *town, const tess_entity_t *pawns, uint32_t count) {
  uint32_t on_map = 0;
  for (uint32_t i = 0; i < count; i++) on_map += pawn_of(town, pawns[i]).state != TESS_AGENT_PARKED;
  return on_map;
}

/* Each cell is one tile, with a pawn in it and another waiting. */
static void many_full_places_take_turns_and_none_is_forgotten(void **state) {
  enum { CELLS = 200 };
  town_t town;
  found(&town, AT(2 * CELLS, 1), false, NULL);
  tess_entity_t inside[CELLS], waiting[CELLS];
  for (int32_t i = 0; i < CELLS; i++)
    assert_ok(
        tess_box_fill(town.world, town.wall, BOX(2 * i + 1, 0, 2 * i + 1, 0), &(uint8_t){1}, 1));
  for (int32_t i = 0; i < CELLS; i++) {
    inside[i] = spawn(&town, (tess_pawn_t){{2 * i}});
    waiting[i] = spawn(&town, (tess_pawn_t){{2 * i}});
  }
  assert_int_equal(count_on_map(&town, waiting, CELLS), 0);

  for (uint32_t i = 0; i < CELLS; i += 10)
    assert_ok(tess_entities_despawn(town.world, &inside[i], 1));
  run_ticks(&town, 1);
  assert_in_range(count_on_map(&town, waiting, CELLS), 0, CELLS / 20);
  run_ticks(&town, 120);
  assert_int_equal(count_on_map(&town, waiting, CELLS), CELLS / 10);

  /* Finding room uses up no turn. */
  for (uint32_t i = 0; i < CELLS; i++)
    if (i % 10) assert_ok(tess_entities_despawn(town.world, &inside[i], 1));
  run_ticks(&town, 1);
  assert_int_equal(count_on_map(&town, waiting, CELLS), CELLS);
  tess_world_destroy(town.world);
}

static void bad_orders_are_reported_once_and_hold_nothing_up(void **state) {
  town_t town;
  found(&town, AT(4, 4), false, NULL);
  for (int i = 0; i < 3; i++) spawn(&town, (tess_pawn_t){.goal = {99}, .order = TESS_PAWN_GO});
  const tess_entity_t ann = spawn(&town, (tess_pawn_t){{0, 3}, {3, 3}, TESS_PAWN_GO});
  assert_int_equal(tess_schedule_run_frame(town.schedule, 3.0 / 60, NULL), TESS_ERROR_ARGUMENT);
  assert_coord_equal(pawn_of(&town, ann).tile, AT(3, 3));
  run_ticks(&town, 1);
  tess_world_destroy(town.world);
}

static void a_pawn_walks_at_its_speed_from_its_first_tick(void **state) {
  town_t town;
  found(&town, AT(16, 1), false, NULL);
  const tess_entity_t ann =
      spawn(&town, (tess_pawn_t){.goal = {15}, .order = TESS_PAWN_GO, .speed = TESS_SPEED_ONE / 4});
  run_ticks(&town, 12);
  tess_pawn_t pawn = pawn_of(&town, ann);
  assert_int_equal(pawn.tile.x, 3);

  pawn.speed = TESS_MAX_SPEED + 1;
  assert_ok(tess_entities_set(town.world, town.pawn, &ann, 1, &pawn, sizeof pawn));
  assert_int_equal(tess_schedule_run_tick(town.schedule, NULL), TESS_ERROR_ARGUMENT);
  run_ticks(&town, 1);
  assert_int_equal(pawn_of(&town, ann).speed, TESS_SPEED_ONE / 4);
  tess_world_destroy(town.world);
}

/* A wall along x = 4, open only at the far end, and a query for the entities that have a `spot`. */
static void found_with_spots(town_t *town, tess_component_t *spot) {
  tess_world_t *world = town->world = make_world(DESC(world, .extent = {16, 16}));
  tess_field_t wall;
  tess_nav_t *nav;
  assert_ok(tess_field_create(world, DESC(field, .name = "wall"), &wall));
  assert_ok(tess_box_fill(world, wall, (tess_box_t){{4, 0}, {4, 14}}, &(uint8_t){1}, 1));
  assert_ok(tess_nav_create(world, DESC(nav, .blocked_by = wall), &nav));
  assert_ok(tess_crowd_create(world, NULL, &town->crowd));
  assert_ok(tess_schedule_create(world, NULL, &town->schedule));
  assert_ok(tess_tiers_create(world, DESC(tiers, .cell_extent = {4, 4})));
  const tess_member_t axes[] = {{"x", TESS_TYPE_F32, 0}, {"y", TESS_TYPE_F32, sizeof(float)}};
  assert_ok(tess_component_create(world,
                                  DESC(component, .flags = TESS_COMPONENT_POSITION, .name = "spot",
                                       .value_size = sizeof(float[2]), .members = axes,
                                       .member_count = 2),
                                  spot));
  tess_query_t *spots;
  assert_ok(tess_query_create(
      world, DESC(query, .terms = &(tess_term_t){*spot, TESS_WITH}, .term_count = 1), &spots));
  const tess_query_t *destinations[] = {spots, NULL};
  tess_pawn_desc_t desc = {TESS_SIZED(tess_pawn_desc_t), .crowd = town->crowd, .nav = nav,
                           .destinations = destinations, .destination_count = 2};
  assert_refused(tess_pawn_component_create(town->schedule, &desc, &town->pawn),
                 TESS_ERROR_ARGUMENT, "destination 1");
  desc.destination_count = 1;
  assert_ok(tess_pawn_component_create(town->schedule, &desc, &town->pawn));
  assert_ok(tess_sim_add(town->schedule, DESC(sim, .crowd = town->crowd)));
  assert_ok(tess_schedule_seal(town->schedule));
}

static tess_pawn_t send_to_nearest(const town_t *town, tess_entity_t entity) {
  tess_pawn_t pawn = pawn_of(town, entity);
  pawn.order = TESS_PAWN_GO_TO_NEAREST;
  assert_ok(tess_entities_set(town->world, town->pawn, &entity, 1, &pawn, sizeof pawn));
  run_ticks(town, 40);
  return pawn_of(town, entity);
}

static void a_pawn_goes_to_the_match_that_is_nearest_on_foot_or_stops(void **state) {
  town_t town;
  tess_component_t spot;
  found_with_spots(&town, &spot);
  const tess_entity_t ann = spawn(&town, (tess_pawn_t){{3, 0}});
  assert_int_equal(send_to_nearest(&town, ann).state, TESS_AGENT_IDLE);

  const float places[][2] = {{5.5F, 0}, {0.5F, 9.5F}, {-1, 0}}; /* the last is outside the world */
  tess_entity_t spots[COUNT(places)];
  assert_ok(tess_entities_spawn(town.world, &(tess_values_t){spot, 0, places, sizeof places}, 1,
                                spots, COUNT(spots)));
  assert_coord_equal(send_to_nearest(&town, ann).tile, AT(0, 9));
  assert_ok(tess_entities_despawn(town.world, &spots[1], 1));
  assert_coord_equal(send_to_nearest(&town, ann).tile, AT(5, 0));
  assert_int_equal(pawn_of(&town, ann).state, TESS_AGENT_ARRIVED);

  spawn(&town, (tess_pawn_t){.order = TESS_PAWN_GO_TO_NEAREST, .destination = 1});
  assert_int_equal(tess_schedule_run_tick(town.schedule, NULL), TESS_ERROR_ARGUMENT);
  run_ticks(&town, 1);
  tess_world_destroy(town.world);
}

static tess_coord_t cell_of(const town_t *town, tess_entity_t entity) {
  tess_box_t cell;
  assert_ok(tess_entities_cells(town->world, &entity, 1, &cell));
  return cell.min;
}

static void a_pawn_keeps_its_agent_beside_a_position_of_the_games_own(void **state) {
  town_t town;
  tess_component_t spot;
  found_with_spots(&town, &spot);
  const tess_entity_t ann = spawn(&town, (tess_pawn_t){{0, 0}, {0, 2}, TESS_PAWN_GO});
  float place[] = {12.5F, 12.5F};
  assert_ok(tess_entities_add(town.world, spot, &ann, 1, place, sizeof place));
  run_ticks(&town, 4);
  assert_int_equal(tess_crowd_agent_at(town.crowd, AT(0, 2)).id, ann.id);
  assert_coord_equal(cell_of(&town, ann), AT(0, 0));
  assert_ok(tess_entities_remove(town.world, town.pawn, &ann, 1));
  assert_coord_equal(cell_of(&town, ann), AT(12, 12));
  assert_ok(tess_entities_add(town.world, town.pawn, &ann, 1, NULL, 0));
  assert_ok(tess_entities_get(town.world, spot, &ann, 1, place, sizeof place, NULL));
  assert_coord_equal(cell_of(&town, ann), AT(0, 0));
  tess_world_destroy(town.world);
}

static void an_order_outlasts_a_tick_that_runs_out_of_memory(void **state) {
  for (uint64_t failing = 1, failed = 1; failed; failing++) {
    town_t town;
    tess_component_t spot;
    found_with_spots(&town, &spot);
    const float place[] = {2, 2};
    assert_ok(tess_entities_spawn(town.world, &(tess_values_t){spot, 0, place, sizeof place}, 1,
                                  NULL, 1));
    const tess_entity_t ann = spawn(&town, (tess_pawn_t){.order = TESS_PAWN_GO_TO_NEAREST});
    host.failing_allocation = host.allocations + failing;
    const tess_status_t status = tess_schedule_run_tick(town.schedule, NULL);
    failed = host.allocations >= host.failing_allocation;
    host.failing_allocation = 0;
    assert_true(status == TESS_OK || (failed && status == TESS_ERROR_MEMORY));
    run_ticks(&town, 8);
    assert_coord_equal(pawn_of(&town, ann).tile, AT(2, 2));
    tess_world_destroy(town.world);
  }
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
          TEST(many_full_places_take_turns_and_none_is_forgotten),
          TEST(bad_orders_are_reported_once_and_hold_nothing_up),
          TEST(a_pawn_keeps_its_agent_beside_a_position_of_the_games_own),
          TEST(a_pawn_walks_at_its_speed_from_its_first_tick),
          TEST(a_pawn_goes_to_the_match_that_is_nearest_on_foot_or_stops),
          TEST(an_order_outlasts_a_tick_that_runs_out_of_memory),
          TEST(generations_of_pawns_are_the_same_on_a_pool_and_across_saves))
