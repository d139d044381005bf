/* Who moves when several want one tile, and single moves. */
#include "stage.h"

static void a_queue_advances_as_one_unless_taken_one_by_one(void **state) {
  const uint32_t steps[] = {[TESS_RESOLVER_PIBT] = 3,
                            [TESS_RESOLVER_JOINT] = 3,
                            [TESS_RESOLVER_ONE_BY_ONE] = 1,
                            [TESS_RESOLVER_FREE] = 3};
  for (tess_resolver_t resolver = 0; resolver < COUNT(steps); resolver++) {
    stage_t stage = draw_stage("abc..ABC|", DESC(crowd, .resolver = resolver));
    tick(&stage, 1);
    assert_int_equal(latest_stats(&stage).steps, steps[resolver]);
    assert_int_equal(latest_stats(&stage).chained, resolver == TESS_RESOLVER_JOINT ? 2 : 0);
    assert_int_equal(latest_stats(&stage).refused[TESS_MOVE_OCCUPIED], 3 - steps[resolver]);
    finish(&stage, 10);
    tess_world_destroy(stage.world);
  }
}

static void the_older_goal_gets_a_contested_tile(void **state) {
  for (tess_resolver_t resolver = 0; resolver < TESS_RESOLVER_FREE; resolver++) {
    for (uint32_t first = 0; first < 2; first++) {
      stage_t stage = draw_stage("#a#|"
                                 "b..|"
                                 "#.#|",
                                 DESC(crowd, .resolver = resolver));
      const tess_coord_t goals[] = {AT(1, 2), AT(2, 1)};
      send_to(&stage, first, goals[first]);
      send_to(&stage, !first, goals[!first]);
      tick(&stage, 1);
      assert_agent(&stage, first, TESS_AGENT_MOVING, AT(1, 1));
      const tess_agent_event_t *event = &stage.last_events[TESS_EVENT_BLOCKED];
      assert_int_equal(event->agent.id, stage.agents[!first].id);
      assert_int_equal(event->other.id, stage.agents[first].id);
      assert_int_equal(event->move, TESS_MOVE_OCCUPIED);
      assert_coord_equal(event->tile, AT(1, 1));
      tess_world_destroy(stage.world);
    }
  }
}

static void an_arrival_resets_priority(void **state) {
  stage_t stage = draw_stage("##a##|"
                             "##A##|"
                             "b...B|"
                             "##.##|",
                             NULL);
  tick(&stage, 1);
  send_to(&stage, 0, AT(2, 3));
  tick(&stage, 1);
  assert_agent(&stage, 1, TESS_AGENT_MOVING, AT(2, 2));
  tess_world_destroy(stage.world);
}

static void a_ring_turns_under_every_policy(void **state) {
  for (tess_swap_policy_t policy = 0; policy <= TESS_SWAP_ON_DEADLOCK; policy++) {
    /* The first agent wants into the ring, and must not stop it. */
    stage_t stage = draw_stage("abc|"
                               "#ed|",
                               DESC(crowd, .resolver = TESS_RESOLVER_JOINT, .swap_policy = policy));
    for (uint32_t i = 0; i < 5; i++) send_to(&stage, i, agent_info(&stage, i % 4 + 1).tile);
    tick(&stage, 1);
    assert_int_equal(latest_stats(&stage).rotations, 1);
    assert_int_equal(latest_stats(&stage).arrivals, 4);
    assert_agent(&stage, 0, TESS_AGENT_BLOCKED, AT(0, 0));
    tess_world_destroy(stage.world);
  }
}

static void swaps_follow_the_policy(void **state) {
  const uint32_t denied[] = {
      [TESS_SWAP_FORBID] = 10, [TESS_SWAP_PERMIT] = 0, [TESS_SWAP_ON_DEADLOCK] = 3};
  for (tess_resolver_t resolver = 0; resolver <= TESS_RESOLVER_JOINT; resolver++) {
    for (tess_swap_policy_t policy = 0; policy < COUNT(denied); policy++) {
      stage_t stage = draw_stage(
          "ab|", DESC(crowd, .resolver = resolver, .swap_policy = policy, .deadlock_ticks = 3));
      send_to(&stage, 0, AT(1, 0));
      send_to(&stage, 1, AT(0, 0));
      tick(&stage, 10);
      assert_int_equal(total_stats(&stage).denied_swaps, denied[policy]);
      assert_int_equal(total_stats(&stage).swaps, policy != TESS_SWAP_FORBID);
      assert_int_equal(total_stats(&stage).arrivals, policy == TESS_SWAP_FORBID ? 0 : 2);
      tess_world_destroy(stage.world);
    }
  }
}

static void only_pibt_steps_aside(void **state) {
  stage_t stage = draw_stage("Ba..bA|"
                             "###.##|",
                             DESC(crowd, .resolver = TESS_RESOLVER_JOINT));
  tick(&stage, 20);
  assert_int_equal(crowd_info(&stage).by_state[TESS_AGENT_BLOCKED], 2);
  assert_int_equal(total_stats(&stage).searches, 2);
  assert_int_equal(stage.event_counts[TESS_EVENT_BLOCKED], 2);
  assert_ok(tess_crowd_configure(stage.crowd, NULL));
  finish(&stage, 10);
  tess_world_destroy(stage.world);
}

static void free_agents_walk_through_each_other(void **state) {
  stage_t stage = draw_stage("a.b.c|", DESC(crowd, .resolver = TESS_RESOLVER_FREE));
  send_to(&stage, 0, AT(2, 0));
  send_to(&stage, 2, AT(0, 0));
  tick(&stage, 2);
  for (uint32_t i = 0; i < 3; i++) assert_coord_equal(agent_info(&stage, i).tile, AT(2, 0));
  assert_int_equal(tess_crowd_agent_at(stage.crowd, AT(2, 0)).id, stage.agents[0].id);
  assert_int_equal(finish(&stage, 5), 2);
  assert_refused(tess_crowd_configure(stage.crowd, NULL), TESS_ERROR_STATE, "free resolver");
  tess_world_destroy(stage.world);
}

static void a_reservation_outlasts_an_occupant_that_leaves(void **state) {
  for (tess_resolver_t resolver = 0; resolver <= TESS_RESOLVER_JOINT; resolver++) {
    stage_t stage = draw_stage("ab..AB|", DESC(crowd, .resolver = resolver));
    assert_ok(tess_crowd_set_reserved(stage.crowd, AT(1, 0), 1, (tess_agent_t){0}));
    tick(&stage, 3);
    assert_agent(&stage, 0, TESS_AGENT_BLOCKED, AT(0, 0));
    assert_int_equal(total_stats(&stage).refused[TESS_MOVE_RESERVED], 3);
    assert_ok(tess_crowd_set_reserved(stage.crowd, AT(1, 0), 1, stage.agents[0]));
    assert_int_equal(finish(&stage, 10), 4);
    assert_int_equal(total_stats(&stage).searches, 2);
    spawn(&stage, AT(1, 0));
    tess_world_destroy(stage.world);
  }
}

static void a_long_chain_of_pushes_needs_no_deep_stack(void **state) {
  enum { LENGTH = 30000 };
  stage_t stage = open_stage(LENGTH + 2, 1, DESC(crowd, .swap_policy = TESS_SWAP_ON_DEADLOCK));
  spawn(&stage, AT(0, 0));
  tess_agent_t idle;
  for (int32_t x = 1; x <= LENGTH; x++)
    assert_ok(tess_agent_spawn(stage.crowd, stage.nav, AT(x, 0), &idle));
  const tess_goal_t goal = {.tile = AT(100, 0)};
  assert_ok(tess_crowd_order(stage.crowd, stage.agents, 1, &goal, TESS_ORDER_EXACT));
  tick(&stage, 1);
  assert_int_equal(latest_stats(&stage).steps, LENGTH + 1);
  tess_world_destroy(stage.world);
}

static uint32_t prefer_the_low_road(void *context, tess_agent_t agent, tess_coord_t tile) {
  const stage_t *stage = context;
  assert_refused(tess_agent_park(stage->crowd, agent), TESS_ERROR_STATE, "read-only");
  return (uint32_t)(tile.x == 5 ? tile.y : 20 - 2 * tile.x - 3 * tile.y);
}

static void an_oracle_may_lead_off_the_route(void **state) {
  stage_t stage = draw_stage("a....A|"
                             "......|",
                             NULL);
  assert_ok(tess_crowd_configure(stage.crowd,
                                 DESC(crowd, .rank = prefer_the_low_road, .context = &stage)));
  tick(&stage, 3);
  assert_agent(&stage, 0, TESS_AGENT_MOVING, AT(2, 1));
  assert_true(total_stats(&stage).searches > 1);
  assert_int_equal(finish(&stage, 10), 4);
  tess_world_destroy(stage.world);
}

static void field_ranking_passes_others_and_pinned_agents(void **state) {
  stage_t stage = draw_stage("....c....|"
                             "Ba..d..bA|"
                             "....e....|"
                             ".........|",
                             DESC(crowd, .flags = TESS_CROWD_RANK_BY_FIELD));
  for (uint32_t i = 2; i < 5; i++) assert_ok(tess_agent_pin(stage.crowd, stage.agents[i], 1));
  finish(&stage, 30);
  assert_int_equal(stage.event_counts[TESS_EVENT_ARRIVED], 2);
  assert_int_equal(total_stats(&stage).fields, 2);
  tess_world_destroy(stage.world);
}

/* The pocket is next to a later part of the route, but for the wall between them. */
static void a_sidestep_is_not_lured_across_a_wall(void **state) {
  stage_t stage = draw_stage("Ba...b.|"
                             "##.###.|"
                             "######.|"
                             "A......|",
                             NULL);
  finish(&stage, 30);
  assert_int_equal(stage.event_counts[TESS_EVENT_ARRIVED], 2);
  assert_true(total_stats(&stage).sidesteps > 0);
  tess_world_destroy(stage.world);
}

/* ---- Single moves ---- */

static tess_move_status_t try_move(const stage_t *stage, tess_intent_t intent) {
  intent.size = sizeof intent;
  tess_move_status_t status = 0;
  assert_ok(tess_agent_move(stage->crowd, stage->agents[0], &intent, &status));
  return status;
}

static tess_move_status_t try_step(const stage_t *stage, tess_coord_t to) {
  return try_move(stage, (tess_intent_t){.from = agent_info(stage, 0).tile, .to = to});
}

static tess_chunk_info_t chunk_at(const stage_t *stage, tess_coord_t tile) {
  tess_chunk_info_t info = {sizeof info};
  assert_ok(tess_chunk_info(stage->world, tess_chunk_at(stage->world, tile), &info));
  return info;
}

/* Everything is wrong with one step, and is put right a cause at a time. */
static void causes_are_checked_in_order(void **state) {
  stage_t stage = stage_in(
      DESC(world, .flags = TESS_WORLD_SPARSE, .extent = {8, 8}, .chunk_extent = {4, 4}), NULL);
  assert_ok(tess_nav_create(
      stage.world, DESC(nav, .blocked_by = stage.wall, .diagonals = TESS_DIAGONALS_BOTH_CLEAR),
      &stage.nav));
  assert_ok(tess_chunks_load(stage.world, BOX(0, 0, 3, 3)));
  const tess_coord_t from = AT(3, 1), to = AT(4, 2);
  spawn(&stage, from);
  tess_intent_t intent = {.flags = TESS_INTENT_TO_CONTENT | TESS_INTENT_FROM_TOPOLOGY,
                          .to = AT(8, 0)};
  set_wall(&stage, from, true);
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_INVALID_FROM);
  intent.from = from;
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_INVALID_TO);
  intent.to = to;
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_STALE_TOPOLOGY);
  assert_ok(tess_chunks_load(stage.world, BOX(4, 0, 7, 3)));
  const tess_agent_t other = spawn(&stage, to);
  assert_ok(tess_crowd_set_reserved(stage.crowd, to, 1, other));
  assert_ok(tess_crowd_set_gate(stage.crowd, to, 1));
  set_wall(&stage, to, true);
  set_wall(&stage, AT(4, 1), true);
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_IMPASSABLE_FROM);
  set_wall(&stage, from, false);
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_IMPASSABLE_TO);
  set_wall(&stage, to, false);
  assert_int_equal(try_step(&stage, AT(6, 2)), TESS_MOVE_NOT_ADJACENT);
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_BLOCKED);
  assert_ok(tess_nav_add_links(stage.nav, &(tess_link_t){from, to}, 1));
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_OCCUPIED);
  assert_ok(tess_agent_park(stage.crowd, other));
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_RESERVED);
  assert_ok(tess_agent_despawn(stage.crowd, other));
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_GATE_CLOSED);
  assert_ok(tess_crowd_set_gate(stage.crowd, to, 0));
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_STALE_CONTENT);
  intent.to_content = chunk_at(&stage, to).content_version;
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_STALE_TOPOLOGY);
  intent.from_topology = chunk_at(&stage, from).topology_version;
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_OK);
  assert_agent(&stage, 0, TESS_AGENT_IDLE, to);
  assert_int_equal(tess_crowd_agent_at(stage.crowd, from).id, 0);

  for (tess_move_status_t status = 1; status < TESS_MOVE_STATUS_COUNT; status++) {
    assert_int_equal(total_stats(&stage).refused[status], 1 + (status == TESS_MOVE_STALE_TOPOLOGY));
    assert_int_equal(tess_move_is_transient(status),
                     status > TESS_MOVE_INVALID_TO && status != TESS_MOVE_NOT_ADJACENT);
  }
  assert_false(tess_move_is_transient(TESS_MOVE_OK));
  audit(stage.crowd);
  tess_world_destroy(stage.world);
}

static void checking_a_move_changes_nothing(void **state) {
  const stage_t stage = draw_stage("#a.|", NULL);
  const uint64_t hash = world_hash(stage.world);
  tess_intent_t intent = {.flags = TESS_INTENT_CHECK_ONLY, .from = AT(1, 0), .to = AT(2, 0)};
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_OK);
  intent.to = AT(0, 0);
  intent.flags = TESS_INTENT_GUARDS_ONLY | TESS_INTENT_FROM_CONTENT | TESS_INTENT_TO_TOPOLOGY;
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_STALE_CONTENT);
  intent.from_content = chunk_at(&stage, intent.from).content_version;
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_STALE_TOPOLOGY);
  intent.to_topology = chunk_at(&stage, intent.to).topology_version;
  assert_int_equal(try_move(&stage, intent), TESS_MOVE_OK);
  assert_int_equal(world_hash(stage.world), hash);
  tess_world_destroy(stage.world);
}

static void moves_mark_both_tiles_and_keep_the_goal(void **state) {
  stage_t stage = draw_stage(".a..A|"
                             ".....|",
                             DESC(crowd, .dirty_mask = 4));
  tess_cursor_t *cursor = NULL;
  assert_ok(tess_cursor_create(stage.world, DESC(cursor, .dirty_mask = 4), &cursor));
  tick(&stage, 1);
  assert_int_equal(try_step(&stage, AT(2, 1)), TESS_MOVE_OK);
  const tess_change_t *changes = NULL;
  uint32_t count = 0;
  assert_ok(tess_cursor_take(cursor, &changes, &count));
  assert_int_equal(count, 1);
  assert_coord_equal(changes[0].bounds.min, AT(1, 0));
  assert_coord_equal(changes[0].bounds.max, AT(2, 1));
  assert_int_equal(finish(&stage, 10), 3);
  assert_int_equal(total_stats(&stage).searches, 1);
  tess_world_destroy(stage.world);
}

RUN_TESTS(TEST(a_queue_advances_as_one_unless_taken_one_by_one),
          TEST(the_older_goal_gets_a_contested_tile), TEST(an_arrival_resets_priority),
          TEST(a_ring_turns_under_every_policy), TEST(swaps_follow_the_policy),
          TEST(only_pibt_steps_aside), TEST(free_agents_walk_through_each_other),
          TEST(a_reservation_outlasts_an_occupant_that_leaves),
          TEST(a_long_chain_of_pushes_needs_no_deep_stack), TEST(an_oracle_may_lead_off_the_route),
          TEST(field_ranking_passes_others_and_pinned_agents),
          TEST(a_sidestep_is_not_lured_across_a_wall), TEST(causes_are_checked_in_order),
          TEST(checking_a_move_changes_nothing), TEST(moves_mark_both_tiles_and_keep_the_goal))
