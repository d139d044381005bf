/* Orders are answered at once, routes are mended on the move, and no tick overruns. */
#include "stage.h"

#include <stdlib.h>
#include <tess/orders.h>

enum { SIDE = 160, FAR = SIDE - 1 };

/* Patches of 8 by 8 tiles cost 1 to 4. */
static stage_t terrain_stage(const tess_crowd_desc_t *options) {
  stage_t stage = open_stage(SIDE, SIDE, options);
  const tess_field_t cost = make_field(stage.world, "cost", TESS_TYPE_U8);
  dice_t dice = {3};
  for (int32_t y = 0; y < SIDE; y += 8)
    for (int32_t x = 0; x < SIDE; x += 8)
      assert_ok(tess_box_fill(stage.world, cost, BOX(x, y, x + 7, y + 7),
                              &(uint8_t){(uint8_t)(1 + roll(&dice, 4))}, 1));
  assert_ok(tess_nav_create(stage.world,
                            DESC(nav, .blocked_by = stage.wall, .cost_field = cost,
                                 .diagonals = TESS_DIAGONALS_BOTH_CLEAR),
                            &stage.nav));
  return stage;
}

static void build(const stage_t *stage, tess_box_t box, uint8_t wall) {
  assert_ok(tess_box_fill(stage->world, stage->wall, box, &wall, 1));
}

/* Without the audit, which on a map of this size takes far longer than the tick. */
static void hurry(const stage_t *stage, uint32_t ticks) {
  for (; ticks > 0; ticks--) assert_ok(tess_crowd_tick(stage->crowd));
}

static uint32_t hurry_to_the_end(const stage_t *stage, uint32_t limit) {
  uint32_t ticks = 0;
  do {
    assert_true(++ticks <= limit);
    hurry(stage, 1);
  } while (crowd_info(stage).under_way > 0);
  audit(stage->crowd);
  return ticks;
}

static tess_agent_t post(stage_t *stage, tess_coord_t tile, uint32_t team) {
  const tess_agent_t agent = spawn(stage, tile);
  assert_ok(tess_agent_set_traits(
      stage->crowd, agent, &TESS_NEW(traits, .team = team, .firmness = TESS_FIRMNESS_HOLDING)));
  return agent;
}

static bool route_has(const stage_t *stage, uint32_t agent, tess_coord_t tile) {
  tess_coord_t tiles[4 * SIDE];
  uint32_t count = 0;
  assert_ok(tess_agent_route(stage->crowd, stage->agents[agent], tiles, COUNT(tiles), &count));
  assert_true(count <= COUNT(tiles));
  for (uint32_t i = 0; i < count; i++)
    if (tiles[i].x == tile.x && tiles[i].y == tile.y) return true;
  return false;
}

/* ---- Setting out ---- */

static void hundreds_set_out_within_six_ticks(void **state) {
  stage_t stage = terrain_stage(NULL);
  for (uint32_t i = 0; i < 2 * SIDE; i++) {
    spawn(&stage, AT((int32_t)i / SIDE * 4, (int32_t)i % SIDE));
    if (i < 200) send_to(&stage, i, AT(FAR - (int32_t)i / SIDE, FAR - (int32_t)i % SIDE));
  }
  hurry(&stage, 6);
  assert_int_equal(crowd_info(&stage).by_state[TESS_AGENT_PLANNING], 0);
  tess_world_destroy(stage.world);
}

static void higher_priorities_and_then_short_trips_go_first(void **state) {
  stage_t stage = terrain_stage(DESC(crowd, .plan_searches = 1));
  for (uint32_t i = 0; i < 10; i++) {
    spawn(&stage, AT(0, 4 * (int32_t)i));
    send_to(&stage, i, AT(i == 8 ? 5 : FAR, 4 * (int32_t)i));
  }
  assert_ok(tess_agent_command(stage.crowd, stage.agents[9],
                               &TESS_NEW(order, .tile = AT(FAR, FAR), .priority = 1)));
  const uint32_t turns[] = {9, 8, 0, 1};
  for (uint32_t i = 0; i < COUNT(turns); i++) {
    assert_int_equal(agent_info(&stage, turns[i]).state, TESS_AGENT_PLANNING);
    hurry(&stage, 1);
    assert_int_equal(agent_info(&stage, turns[i]).state, TESS_AGENT_MOVING);
  }
  tess_world_destroy(stage.world);
}

static void short_trips_do_not_starve_a_long_one(void **state) {
  stage_t stage = terrain_stage(DESC(crowd, .plan_searches = 1));
  for (int32_t i = 0; i < 4; i++) spawn(&stage, AT(20, 10 * i));
  send_to(&stage, 0, AT(FAR, FAR));
  for (uint32_t t = 0; agent_info(&stage, 0).state == TESS_AGENT_PLANNING; t++) {
    assert_true(t < 40);
    for (uint32_t i = 1; i < 4; i++) send_to(&stage, i, AT(t % 2 ? 12 : 28, 10 * (int32_t)i));
    hurry(&stage, 1);
  }
  tess_world_destroy(stage.world);
}

static void agents_with_one_goal_share_their_planning(void **state) {
  uint64_t work[2];
  for (int32_t apart = 0; apart < 2; apart++) {
    stage_t stage =
        terrain_stage(DESC(crowd, .flags = TESS_CROWD_NO_SPREADING | TESS_CROWD_PAUSED));
    for (int32_t i = 0; i < 400; i++) {
      spawn(&stage, AT(i % 20, i / 20));
      send_to(&stage, (uint32_t)i, AT(FAR - apart * (i % 20), FAR - apart * (i / 20)));
    }
    while (crowd_info(&stage).queued > 0) hurry(&stage, 1);
    work[apart] = total_stats(&stage).work;
    assert_in_range(total_stats(&stage).field_routes, apart ? 0 : 390, apart ? 0 : 400);
    tess_world_destroy(stage.world);
  }
  assert_true(work[0] < work[1]);
}

static void the_whole_route_can_be_read_though_only_a_stretch_is_held(void **state) {
  stage_t stage = terrain_stage(DESC(crowd, .plan_work = 4000));
  spawn(&stage, AT(0, 0));
  send_to(&stage, 0, AT(FAR, FAR));
  while (agent_info(&stage, 0).state == TESS_AGENT_PLANNING) hurry(&stage, 1);
  tess_coord_t tiles[4 * SIDE];
  uint32_t count = 0;
  const uint64_t hash = world_hash(stage.world);
  assert_ok(tess_agent_route(stage.crowd, stage.agents[0], tiles, COUNT(tiles), &count));
  assert_int_equal(world_hash(stage.world), hash);
  assert_coord_equal(tiles[0], agent_info(&stage, 0).tile);
  assert_coord_equal(tiles[count - 1], AT(FAR, FAR));
  for (uint32_t i = 1; i < count; i++)
    assert_true(abs(tiles[i].x - tiles[i - 1].x) <= 1 && abs(tiles[i].y - tiles[i - 1].y) <= 1);
  assert_in_range(agent_info(&stage, 0).route_length, count * 2 / 3, count * 3 / 2);
  tess_world_destroy(stage.world);
}

static void an_exact_crowd_walks_the_cheapest_route(void **state) {
  stage_t stage = terrain_stage(DESC(crowd, .flags = TESS_CROWD_EXACT_ROUTES));
  const tess_path_query_t query = {TESS_SIZED(tess_path_query_t), .flags = TESS_PATH_STRAIGHT,
                                   .goal.tile = AT(FAR, 90)};
  spawn(&stage, query.start);
  send_to(&stage, 0, query.goal.tile);
  tess_path_t path = {sizeof path};
  assert_ok(tess_nav_find_path(stage.nav, &query, &path));
  for (uint32_t i = 1; i < path.length; i++) {
    do hurry(&stage, 1);
    while (agent_info(&stage, 0).state == TESS_AGENT_PLANNING);
    assert_coord_equal(agent_info(&stage, 0).tile, path.tiles[i]);
  }
  tess_world_destroy(stage.world);
}

/* ---- On the move ---- */

static void an_agent_never_stops_to_think(void **state) {
  for (uint32_t upset = 0; upset < 4; upset++) {
    stage_t stage = terrain_stage(NULL);
    spawn(&stage, AT(0, 0));
    send_to(&stage, 0, AT(FAR, 40));
    for (int32_t t = 0; t < 100; t++) {
      tess_coord_t ahead[10];
      uint32_t count = 0;
      assert_ok(tess_agent_route(stage.crowd, stage.agents[0], ahead, COUNT(ahead), &count));
      if (upset == 0) send_to(&stage, 0, AT(FAR, 40 + t));
      if (upset == 1) assert_ok(tess_crowd_replan(stage.crowd, NULL, 0));
      if (upset == 2 && count && t % 4 == 0) set_wall(&stage, ahead[5], true);
      if (upset == 3 && count && t % 12 == 0) post(&stage, ahead[9], 0);
      hurry(&stage, 1);
    }
    assert_int_equal(total_stats(&stage).steps, 100);
    assert_true(agent_info(&stage, 0).tile.x > 60);
    tess_world_destroy(stage.world);
  }
}

static void a_far_goal_that_drifts_costs_little_until_it_crosses_a_wall(void **state) {
  stage_t stage = terrain_stage(NULL);
  build(&stage, BOX(20, 90, FAR, 90), 1);
  spawn(&stage, AT(2, 60));
  for (int32_t y = 84; y < 86; y++) {
    send_to(&stage, 0, AT(FAR, y));
    hurry(&stage, 1);
  }
  const uint64_t plan = latest_stats(&stage).work;
  for (int32_t y = 86; y < 90; y++) {
    send_to(&stage, 0, AT(FAR, y));
    hurry(&stage, 1);
    assert_true(latest_stats(&stage).work < plan / 4);
    assert_int_equal(agent_info(&stage, 0).flags & TESS_AGENT_QUEUED, 0);
    assert_true(route_has(&stage, 0, AT(FAR, y)));
  }
  send_to(&stage, 0, AT(FAR, 91));
  hurry(&stage, 1);
  assert_true(latest_stats(&stage).work > plan / 4);
  hurry_to_the_end(&stage, 2 * SIDE);
  assert_agent(&stage, 0, TESS_AGENT_ARRIVED, AT(FAR, 91));
  tess_world_destroy(stage.world);
}

static void the_fastest_agent_never_runs_out_of_steps(void **state) {
  stage_t stage = terrain_stage(DESC(crowd, .steps_per_tick = 16, .plan_work = 9000));
  for (int32_t y = 20; y < SIDE; y += 20)
    build(&stage, BOX(y % 40 ? 0 : 4, y, y % 40 ? FAR - 4 : FAR, y), 1);
  spawn(&stage, AT(0, 0));
  send_to(&stage, 0, AT(0, FAR));
  while (total_stats(&stage).steps == 0) hurry(&stage, 1);
  const uint32_t ticks = hurry_to_the_end(&stage, 200);
  assert_true(total_stats(&stage).steps > 1000 && ticks <= total_stats(&stage).steps / 16 + 1);
  tess_world_destroy(stage.world);
}

static void no_tick_overruns_under_constant_edits(void **state) {
  enum { BUDGET = 6000 };
  for (uint32_t flags = 0; flags <= TESS_CROWD_EXACT_ROUTES; flags += TESS_CROWD_EXACT_ROUTES) {
    stage_t stage = terrain_stage(DESC(crowd, .flags = flags, .plan_work = BUDGET));
    for (int32_t i = 0; i < 8; i++) {
      spawn(&stage, AT(0, 4 * i));
      send_to(&stage, (uint32_t)i, AT(FAR, FAR - 4 * i));
    }
    for (uint32_t t = 0; t < 80; t++) {
      set_wall(&stage, AT(FAR, 0), t % 2);
      hurry(&stage, 1);
      assert_true(latest_stats(&stage).work <= (uint64_t)2 * BUDGET);
    }
    for (uint32_t i = 0; i < 8; i++) assert_true(agent_info(&stage, i).tile.x > 0);
    tess_world_destroy(stage.world);
  }
}

static void edits_are_charged_but_leave_work_for_orders(void **state) {
  enum { BUDGET = 20000 };
  stage_t stage = terrain_stage(DESC(crowd, .plan_work = BUDGET));
  spawn(&stage, AT(0, 0));
  hurry(&stage, 1);
  assert_int_equal(latest_stats(&stage).work, 0);
  for (int32_t i = 1; i < 10; i++) set_wall(&stage, AT(16 * i, 16 * i), true);
  hurry(&stage, 1);
  assert_in_range(latest_stats(&stage).work, BUDGET / 4, BUDGET / 2);
  for (int32_t i = 1; i < 10; i++) set_wall(&stage, AT(16 * i, 16 * i), false);
  send_to(&stage, 0, AT(FAR, 0));
  hurry(&stage, 1);
  assert_int_equal(agent_info(&stage, 0).state, TESS_AGENT_MOVING);
  tess_world_destroy(stage.world);
}

static void only_an_edit_that_can_matter_causes_a_search(void **state) {
  stage_t stage = terrain_stage(NULL);
  build(&stage, BOX(80, 0, 80, FAR - 1), 1);
  set_wall(&stage, AT(60, 3), true);
  spawn(&stage, AT(40, 0));
  send_to(&stage, 0, AT(120, 0));
  hurry(&stage, 1);
  set_wall(&stage, AT(60, 3), false);
  hurry(&stage, 3);
  assert_int_equal(total_stats(&stage).searches, 1);
  set_wall(&stage, AT(80, 5), false);
  hurry(&stage, 1);
  assert_true(route_has(&stage, 0, AT(80, 5)));
  tess_world_destroy(stage.world);
}

static void sleepers_wake_when_their_own_way_opens(void **state) {
  stage_t stage = terrain_stage(DESC(crowd, .plan_searches = 20));
  build(&stage, BOX(80, 0, 81, FAR), 1);
  for (int32_t i = 0; i < 100; i++) {
    spawn(&stage, AT(10, i));
    send_to(&stage, (uint32_t)i, AT(150, i));
  }
  hurry(&stage, 60);
  set_wall(&stage, AT(80, 50), false);
  hurry(&stage, 1);
  assert_int_equal(latest_stats(&stage).requests, 0);
  assert_int_equal(crowd_info(&stage).under_way, 0);
  set_wall(&stage, AT(81, 50), false);
  hurry(&stage, 1);
  assert_int_equal(crowd_info(&stage).under_way, 100);
  tess_world_destroy(stage.world);
}

/* ---- Agents in the way ---- */

/* Agent 0 is to cross a wall, whose near door agent 1 holds. */
static stage_t guarded_stage(uint32_t guards_team, bool has_far_door, uint32_t order_flags) {
  stage_t stage = terrain_stage(NULL);
  build(&stage, BOX(80, 0, 80, FAR), 1);
  set_wall(&stage, AT(80, 10), false);
  set_wall(&stage, AT(80, 150), !has_far_door);
  spawn(&stage, AT(5, 10));
  post(&stage, AT(80, 10), guards_team);
  assert_ok(tess_agent_command(stage.crowd, stage.agents[0],
                               &TESS_NEW(order, .flags = order_flags, .tile = AT(150, 10))));
  hurry(&stage, 1);
  return stage;
}

static void a_closed_passage_is_avoided_until_it_opens(void **state) {
  for (uint32_t team = 0; team < 2; team++) {
    stage_t stage = guarded_stage(team, true, 0);
    assert_true(route_has(&stage, 0, AT(80, 150)));
    hurry(&stage, 10);
    assert_ok(tess_agent_despawn(stage.crowd, stage.agents[1]));
    hurry(&stage, 1);
    assert_true(route_has(&stage, 0, AT(80, 10)));
    tess_world_destroy(stage.world);
  }
}

/* Gives the work of a whole trip, among so many other enemies who close nothing. */
static uint64_t work_among_bystanders(int32_t count) {
  stage_t stage = guarded_stage(1, true, 0);
  for (int32_t i = 0; i < count; i++) post(&stage, AT(3 + i % 16 * 10, 35 + i / 16 * 10), 1);
  const uint64_t before = total_stats(&stage).work;
  send_to(&stage, 0, AT(150, 12));
  hurry_to_the_end(&stage, 400);
  assert_agent(&stage, 0, TESS_AGENT_ARRIVED, AT(150, 12));
  const uint64_t work = total_stats(&stage).work - before;
  tess_world_destroy(stage.world);
  return work;
}

static void enemies_far_from_a_closed_passage_hardly_slow_the_way_round(void **state) {
  assert_true(work_among_bystanders(160) < 2 * work_among_bystanders(0));
}

static void no_closed_door_is_tried_twice(void **state) {
  stage_t stage = guarded_stage(1, true, 0);
  for (int32_t y = 50; y <= 90; y += 40) {
    set_wall(&stage, AT(80, y), false);
    post(&stage, AT(80, y), 1);
  }
  hurry_to_the_end(&stage, 340);
  assert_agent(&stage, 0, TESS_AGENT_ARRIVED, AT(150, 10));
  tess_world_destroy(stage.world);
}

static void an_agent_goes_round_the_end_of_a_long_line(void **state) {
  stage_t stage = open_stage(SIDE, SIDE, NULL);
  spawn(&stage, AT(60, 40));
  for (int32_t y = 0; y < 140; y++) post(&stage, AT(80, y), 1);
  send_to(&stage, 0, AT(100, 40));
  assert_in_range(hurry_to_the_end(&stage, 300), 240, 242);
  tess_world_destroy(stage.world);
}

static void an_agent_waits_for_a_friend_but_walks_up_to_an_enemy(void **state) {
  stage_t stage = guarded_stage(0, false, 0);
  assert_agent(&stage, 0, TESS_AGENT_CROWD_BLOCKED, AT(5, 10));
  tess_world_destroy(stage.world);
  stage = guarded_stage(1, false, 0);
  hurry(&stage, 120);
  assert_agent(&stage, 0, TESS_AGENT_BLOCKED, AT(79, 10));
  send_to(&stage, 1, AT(100, 100));
  hurry_to_the_end(&stage, 200);
  assert_agent(&stage, 0, TESS_AGENT_ARRIVED, AT(150, 10));
  tess_world_destroy(stage.world);
}

static void as_near_as_possible_ends_before_whoever_closes_the_way(void **state) {
  stage_t stage = guarded_stage(0, false, TESS_ORDER_NEAR);
  hurry_to_the_end(&stage, 150);
  assert_agent(&stage, 0, TESS_AGENT_ARRIVED, AT(79, 10));
  tess_world_destroy(stage.world);
}

static void as_near_as_possible_takes_the_goal_once_it_opens(void **state) {
  stage_t stage = terrain_stage(NULL);
  build(&stage, BOX(140, 0, 140, FAR), 1);
  for (int32_t i = 0; i < 2; i++) {
    const tess_agent_t agent = spawn(&stage, AT(i ? 0 : 120, 50 + i));
    assert_ok(tess_agent_command(
        stage.crowd, agent, &TESS_NEW(order, .flags = TESS_ORDER_NEAR, .tile = AT(150, 50 + i))));
  }
  hurry(&stage, 60);
  assert_agent(&stage, 0, TESS_AGENT_ARRIVED, AT(139, 50));
  set_wall(&stage, AT(140, 80), false);
  hurry_to_the_end(&stage, 250);
  assert_agent(&stage, 1, TESS_AGENT_ARRIVED, AT(150, 51));
  tess_world_destroy(stage.world);
}

static void a_goal_that_pins_enclose_costs_no_flood(void **state) {
  stage_t stage = terrain_stage(NULL);
  spawn(&stage, AT(60, 80));
  const tess_coord_t ring[] = {AT(79, 80), AT(81, 80), AT(80, 79), AT(80, 81)};
  for (uint32_t i = 0; i < COUNT(ring); i++) post(&stage, ring[i], 0);
  send_to(&stage, 0, AT(80, 80));
  hurry(&stage, 1);
  assert_int_equal(agent_info(&stage, 0).state, TESS_AGENT_CROWD_BLOCKED);
  assert_true(total_stats(&stage).work < SIDE * SIDE / 2);
  tess_world_destroy(stage.world);
}

RUN_TESTS(
    TEST(hundreds_set_out_within_six_ticks), TEST(higher_priorities_and_then_short_trips_go_first),
    TEST(short_trips_do_not_starve_a_long_one), TEST(agents_with_one_goal_share_their_planning),
    TEST(the_whole_route_can_be_read_though_only_a_stretch_is_held),
    TEST(an_exact_crowd_walks_the_cheapest_route), TEST(an_agent_never_stops_to_think),
    TEST(a_far_goal_that_drifts_costs_little_until_it_crosses_a_wall),
    TEST(the_fastest_agent_never_runs_out_of_steps), TEST(no_tick_overruns_under_constant_edits),
    TEST(edits_are_charged_but_leave_work_for_orders),
    TEST(only_an_edit_that_can_matter_causes_a_search),
    TEST(sleepers_wake_when_their_own_way_opens), TEST(a_closed_passage_is_avoided_until_it_opens),
    TEST(enemies_far_from_a_closed_passage_hardly_slow_the_way_round),
    TEST(no_closed_door_is_tried_twice), TEST(an_agent_goes_round_the_end_of_a_long_line),
    TEST(an_agent_waits_for_a_friend_but_walks_up_to_an_enemy),
    TEST(as_near_as_possible_ends_before_whoever_closes_the_way),
    TEST(as_near_as_possible_takes_the_goal_once_it_opens),
    TEST(a_goal_that_pins_enclose_costs_no_flood))
