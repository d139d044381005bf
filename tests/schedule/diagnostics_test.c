#include "support/entities.h"

#include <string.h>

static tess_status_t spawn_many(void *context, tess_slice_t *slice) {
  return tess_slice_spawn(slice, NULL, 0, NULL, slice->tick == 3 ? 1000 : 0);
}

static uint32_t occurrences(const char *text, const char *words) {
  uint32_t count = 0;
  for (; (text = strstr(text, words)) != NULL; text++) count++;
  return count;
}

static void profiling_measures_ticks_and_tasks(void **state) {
  const game_t game = make_game(NULL);
  make_tag(game.world, "tag", 0);
  const tess_task_t quiet = TASK(game, .name = "a \"quiet\"\n\\one", .run = do_nothing);
  const tess_task_t busy = TASK(game, .name = "busy", .run = spawn_many);
  assert_ok(tess_schedule_seal(game.schedule));
  run_ticks(game, 2);
  assert_int_equal(stats_of(game, busy).total_ns, 0);
  assert_ok(tess_schedule_set_profiling(game.schedule, 1, 5));
  run_ticks(game, 1);

  const tess_task_stats_t stats = stats_of(game, busy);
  const tess_tick_stats_t tick = last_tick(game);
  assert_int_equal(stats.last_ns > 0 && stats.allocations > 0 && stats.allocated_bytes >= 8000,
                   TESSI_DIAGNOSTICS);
  assert_int_equal(tick.allocations > stats.allocations, TESSI_DIAGNOSTICS);
  assert_true(tick.ns >= stats.last_ns && stats_of(game, quiet).allocations == 0);

  run_ticks(game, 1);
  assert_ok(tess_schedule_set_profiling(game.schedule, 0, 0));
  run_ticks(game, 1);
  assert_int_equal(last_tick(game).ns, 0);
  char trace[4096] = "";
  assert_ok(tess_schedule_write_trace(game.schedule, append_text, trace));
  assert_int_equal(occurrences(trace, "\"ph\":\"X\",\"pid\":1,\"tid\":1,"),
                   TESSI_DIAGNOSTICS ? 5 : 0);
  assert_int_equal(occurrences(trace, "{\"name\":\"a \\\"quiet\\\"\\u000a\\\\one\","),
                   TESSI_DIAGNOSTICS ? 2 : 0);
  assert_int_equal(occurrences(trace, "\"dropped_spans\":1"), TESSI_DIAGNOSTICS);
  assert_int_equal(occurrences(trace, "\"traceEvents\":["), 1);
  tess_world_destroy(game.world);
}

RUN_TESTS(TEST(profiling_measures_ticks_and_tasks))
