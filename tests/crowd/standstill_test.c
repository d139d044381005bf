/* Agents that cannot get past each other by pushing. */
#include "stage.h"
#include "support/archives.h"

#define PINNING DESC(crowd, .flags = TESS_CROWD_PIN_ON_ARRIVAL)

static void a_wave_ends_though_there_is_no_room_to_pass(void **state) {
  const char *const picture = "B..........ab..........A|";
  stage_t stage = draw_stage(picture, PINNING), copy = draw_stage(picture, PINNING);
  tick(&stage, 200);
  assert_int_equal(crowd_info(&stage).under_way, 2);
  copy_state(stage.world, copy.world);
  assert_int_equal(finish(&stage, 600), finish(&copy, 600));
  assert_int_equal(world_hash(copy.world), world_hash(stage.world));
  assert_in_range(stage.event_counts[TESS_EVENT_CROWD_BLOCKED], 1, 2);
  assert_int_equal(goal_flow(&stage).outstanding, 0);
  tess_world_destroy(copy.world);
  tess_world_destroy(stage.world);
}

static void waiting_for_the_host_or_a_slow_agent_is_no_standstill(void **state) {
  enum { GATE, RESERVATION, SLOW_AGENT, PAUSE, CAUSES };
  for (uint32_t cause = 0; cause < CAUSES; cause++) {
    stage_t stage = draw_stage("ab...AB|", PINNING);
    const uint32_t paused = cause == PAUSE ? TESS_CROWD_PAUSED : 0;
    assert_ok(tess_crowd_configure(stage.crowd, DESC(crowd, .flags = PINNING->flags | paused)));
    assert_ok(tess_crowd_set_gate(stage.crowd, AT(3, 0), cause == GATE));
    assert_ok(
        tess_crowd_set_reserved(stage.crowd, AT(3, 0), cause == RESERVATION, (tess_agent_t){0}));
    assert_ok(tess_agent_set_speed(stage.crowd, stage.agents[1], cause == SLOW_AGENT));
    tick(&stage, 700);
    assert_int_equal(crowd_info(&stage).under_way, 2);
    tess_world_destroy(stage.world);
  }
}

static void a_long_way_round_is_no_standstill(void **state) {
  enum { LENGTH = 200 };
  stage_t stage = open_stage(LENGTH, 3, PINNING);
  for (int32_t x = 1; x < LENGTH - 1; x++) set_wall(&stage, AT(x, 1), true);
  spawn(&stage, AT(30, 0));
  send_to(&stage, 0, AT(0, 2));
  tick(&stage, 20);
  set_wall(&stage, AT(0, 1), true);
  finish(&stage, 2 * LENGTH + 20);
  assert_agent(&stage, 0, TESS_AGENT_ARRIVED, AT(0, 2));
  tess_world_destroy(stage.world);
}

RUN_TESTS(TEST(a_wave_ends_though_there_is_no_room_to_pass),
          TEST(waiting_for_the_host_or_a_slow_agent_is_no_standstill),
          TEST(a_long_way_round_is_no_standstill))
