/* tess schedule, and the workloads of entities and the schedule. */
#include "run.h"

#include <string.h>

static void the_arena_is_four_stages_deep(void **state) {
  const char *text = run_output(RUN_TESS("schedule", "--demo", "arena"));
  const char *lines[] = {
      "5 tasks, 4 stages deep; 5 can run alongside others.\n",
      "stage 1  Steer  (per entity)\n    writes Body, Aim\n    alongside Expire\n",
      "    after Steer: it writes Body, Aim, which this reads\n    alongside Expire\nstage 3  Move",
      "    after Steer: both write Body (also by way of Fire)\n    after Fire: it reads Body, "
      "which this writes\n",
      "    after Fire: it reads Body, which this writes (also by way of Move)\n    after Move: "
      "both write Body\n",
      "stage 1  Expire  (per entity)\n    writes Lifetime\n    alongside Steer, Fire, Move, "
      "Bounce\n",
      "Setup, on Spawned",
      "DrawArena\n    DrawBalls"};
  for (size_t i = 0; i < COUNT(lines); i++) assert_non_null(strstr(text, lines[i]));
}

static void json_and_graphviz_tell_the_same(void **state) {
  const json_t *report = run_json(RUN_TESS("schedule", "--demo", "arena", "--format", "json"));
  assert_int_equal(number_at(report, "stages"), 4);
  const json_t *bounce = json_array_get(json_object_get(report, "tasks"), 3);
  assert_string_equal(text_at(bounce, "name"), "Bounce");
  const json_t *waits = json_object_get(bounce, "waits");
  assert_int_equal(json_array_size(waits), 3);
  const json_t *why = json_object_get(json_array_get(waits, 1), "why");
  assert_string_equal(json_string_value(json_array_get(json_object_get(why, "it_reads"), 0)),
                      "Body");
  assert_int_equal(json_array_size(json_object_get(report, "views")), 4);

  const char *graph = run_output(RUN_TESS("schedule", "--demo", "arena", "--format", "dot"));
  assert_non_null(strstr(graph, "t3 -> t4 [label=\"both write Body\"];"));
  assert_null(strstr(graph, "-> t5"));
}

static void the_colony_is_the_default(void **state) {
  assert_true(number_at(run_json(RUN_TESS("schedule", "--format", "json")), "stages") > 1);
  run_refused(RUN_TESS("schedule", "--demo", "circus"), "circus");
}

/* Each compares its world with a plain loop, and fails if they differ. */
static void the_small_workloads_check_out(void **state) {
  const char *names[] = {"many-systems", "churn", "retag", "retag-moving", "empty-tasks"};
  for (size_t i = 0; i < COUNT(names); i++)
    assert_true(number_at(run_json(RUN_BENCH(names[i], "--millis", "0", "--threads", "2")), "us") >
                0);
  assert_int_equal(
      number_at(run_json(RUN_BENCH("chains", "--millis", "0", "--threads", "2")), "check"), 684);
}

RUN_TOOL_TESTS(TEST(the_arena_is_four_stages_deep), TEST(json_and_graphviz_tell_the_same),
               TEST(the_colony_is_the_default), TEST(the_small_workloads_check_out))
