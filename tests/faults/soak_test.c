/* A colony lives through edits, orders, births and deaths, for $TESS_SOAK_TICKS ticks. */
#include "support/archives.h"

#include <stdlib.h>

enum { SIDE = 32, PEOPLE = 48, PATIENCE = 1000 };

static struct {
  tess_world_t *world;
  tess_field_t wall;
  tess_nav_t *nav;
  tess_sim_desc_t sim;
  tess_schedule_t *schedule;
  tess_component_t pawn;
  dice_t dice;
  struct {
    tess_entity_t entity;
    uint32_t waited; /* ticks in a row with a goal that can be reached */
  } people[PEOPLE];
  uint32_t longest_wait;
} colony;

static tess_coord_t any_tile(void) {
  return roll_tile(&colony.dice, BOX(0, 0, SIDE - 1, SIDE - 1));
}

static void bear(uint32_t i) {
  const tess_values_t pawn = {colony.pawn, .values = &(tess_pawn_t){any_tile()},
                              sizeof(tess_pawn_t)};
  assert_ok(tess_entities_spawn(colony.world, &pawn, 1, &colony.people[i].entity, 1));
  colony.people[i].waited = 0;
}

static void found(void) {
  colony.world = make_world(DESC(world, .extent = {SIDE, SIDE}, .chunk_extent = {8, 8}));
  colony.wall = make_field(colony.world, "wall", TESS_TYPE_BIT);
  colony.sim.size = sizeof colony.sim;
  assert_ok(tess_nav_create(colony.world, DESC(nav, .blocked_by = colony.wall), &colony.nav));
  assert_ok(tess_crowd_create(colony.world, NULL, &colony.sim.crowd));
  assert_ok(tess_ops_create(colony.world, NULL, &colony.sim.ops));
  assert_ok(tess_schedule_create(colony.world, NULL, &colony.schedule));
  assert_ok(tess_pawn_component_create(
      colony.schedule, DESC(pawn, .crowd = colony.sim.crowd, .nav = colony.nav), &colony.pawn));
  assert_ok(tess_sim_add(colony.schedule, &colony.sim));
  assert_ok(tess_schedule_seal(colony.schedule));
  for (uint32_t i = 0; i < PEOPLE; i++) bear(i);
}

static bool can_reach(tess_coord_t from, tess_coord_t to) {
  tess_path_status_t status;
  assert_ok(tess_nav_reachable(
      colony.nav, &(tess_path_query_t){TESS_SIZED(tess_path_query_t), .start = from, .goal = {to}},
      &status));
  return status == TESS_PATH_FOUND;
}

/* Nobody who could still arrive dies or gets another order, so being stuck cannot go unseen. */
static void tend(uint32_t i) {
  const tess_agent_t agent = {colony.people[i].entity.id};
  tess_agent_info_t info = {TESS_SIZED(tess_agent_info_t)};
  tess_pawn_t pawn;
  assert_ok(tess_entities_get(colony.world, colony.pawn, &colony.people[i].entity, 1, &pawn,
                              sizeof pawn, NULL));
  const bool is_parked = pawn.state == TESS_AGENT_PARKED;
  if (!is_parked) assert_ok(tess_agent_info(colony.sim.crowd, agent, &info));
  if ((info.flags & TESS_AGENT_HAS_GOAL) && can_reach(info.tile, info.goal)) {
    const uint32_t waited = colony.people[i].waited += 8;
    if (waited > colony.longest_wait) colony.longest_wait = waited;
    if (waited > PATIENCE) fail_msg("an agent in state %u is stuck", info.state);
    return;
  }
  colony.people[i].waited = 0;
  if (is_parked || roll(&colony.dice, 16) == 0) {
    assert_ok(tess_entities_despawn(colony.world, &colony.people[i].entity, 1));
    bear(i);
  } else if (roll(&colony.dice, 4) == 0) {
    assert_ok(tess_agent_set_goal(colony.sim.crowd, agent, any_tile()));
  }
}

static void live(uint64_t ticks) {
  for (uint64_t tick = 0; tick < ticks; tick++) {
    if (tick % 4 == 0)
      assert_ok(tess_ops_set_tile(colony.sim.ops, colony.wall, any_tile(),
                                  roll(&colony.dice, 4) == 0, TESS_EDIT_IF_VACANT, NULL));
    assert_ok(tess_schedule_run_tick(colony.schedule, NULL));
    for (uint32_t i = tick % 8; i < PEOPLE; i += 8) tend(i);
    tess_flow_t goals = {TESS_SIZED(tess_flow_t)};
    assert_ok(tess_crowd_stats(colony.sim.crowd, NULL, NULL, &goals));
    assert_int_equal(goals.admitted, goals.completed + goals.failed + goals.cancelled +
                                         goals.superseded + goals.outstanding);
    assert_in_range(goals.outstanding, 0, PEOPLE);
  }
}

static void memory_stays_flat_and_nobody_is_stuck(void **state) {
  const char *asked = getenv("TESS_SOAK_TICKS");
  const uint64_t ticks = asked ? strtoull(asked, NULL, 10) : 6000;
  found();
  live(ticks / 2);
  const int64_t half_way = host.live_bytes;
  live(ticks / 2);
  tess_crowd_stats_t total = {TESS_SIZED(tess_crowd_stats_t)};
  assert_ok(tess_crowd_stats(colony.sim.crowd, NULL, &total, NULL));
  print_message("# %d bytes half way and %d at the end; %d arrivals; the longest took %u ticks\n",
                (int)half_way, (int)host.live_bytes, (int)total.arrivals, colony.longest_wait);
  assert_true(total.arrivals > ticks / 10);
  assert_in_range(host.live_bytes, 0, half_way + half_way / 10);
  tess_world_destroy(colony.world);
}

RUN_TESTS(TEST(memory_stays_flat_and_nobody_is_stuck))
