#include "common/errands.h"
#include "common/mix.h"
#include "tools/run.h"

static void mix_is_splitmix64(void **state) {
  assert_int_equal(tool_mix(0), 0xE220A8397B1DCDAFU);
}

static void starts_and_goals_follow_the_workload(void **state) {
  /* The two tiles on the left touch the rest only at a corner. */
  write_file("a.map", "type octile\nheight 3\nwidth 5\nmap\n.@...\n.@.@.\n@....\n");
  const tess_coord_t starts[] = {{3, 2, 0}, {4, 0, 0}, {2, 2, 0}};
  const tess_coord_t goals[] = {{1, 2, 0}, {1, 2, 0}, {2, 0, 0}, {2, 0, 0}};
  tool_map_t map = tool_map_read("a.map");
  tool_errands_t errands = tool_errands_create(&map, COUNT(starts));
  assert_int_equal(errands.tile_count, 9);
  assert_memory_equal(errands.tiles, starts, sizeof starts);
  for (size_t i = 0; i < COUNT(goals); i++) {
    tool_errands_next_goal(&errands, 0); /* has no bearing on another agent's */
    assert_coord_equal(tool_errands_next_goal(&errands, 2), goals[i]);
  }
  tool_errands_free(&errands);
  tool_map_free(&map);
}

RUN_TOOL_TESTS(TEST(mix_is_splitmix64), TEST(starts_and_goals_follow_the_workload))
