/* In seeded mazes, rooms and clutter, everybody gets to their own goal whenever that is possible.
 */
#include "puzzles.h"

enum { SAMPLE = 250, MOST_TICKS = 20000 };

/* Until nobody is under way, and those who were pushed aside have had time to walk back. */
static bool comes_to_rest(stage_t *stage) {
  enum { QUIET_TICKS = 128 };
  for (uint32_t ticks = 0, quiet = 0; ticks < MOST_TICKS; ticks++) {
    tick(stage, 1);
    const tess_crowd_stats_t stats = latest_stats(stage);
    quiet = crowd_info(stage).under_way || stats.steps || stats.work ? 0 : quiet + 1;
    if (quiet == QUIET_TICKS) return true;
  }
  return false;
}

static uint32_t count_on_goals(const stage_t *stage, const puzzle_t *puzzle) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < puzzle->count; i++) {
    const tess_agent_info_t info = agent_info(stage, i);
    count += info.state == TESS_AGENT_ARRIVED &&
             info.tile.y * PUZZLE_SIDE + info.tile.x == puzzle->pieces[i].goal;
  }
  return count;
}

/* CROWD_SEEDS=80 in the environment makes it 20,000 scenes. */
static void every_solvable_scene_is_solved_and_the_rest_stop(void **state) {
  /* In the first three, one who was pushed aside has a hard way home, or one that leads over its
   * home. The rest tempt a search to turn a ring that has a wide agent in it, or crosses itself. */
  const uint64_t hard[] = {7615, 9121, 12526, 33929, 42528, 46495};
  uint32_t failures = 0, solvable = 0;
  for (uint64_t i = 0; i < COUNT(hard) + seeds(SAMPLE); i++) {
    const uint64_t seed = i < COUNT(hard) ? hard[i] : i - COUNT(hard);
    const puzzle_t puzzle = make_puzzle(seed);
    stage_t stage = stage_puzzle(&puzzle);
    const bool rests = comes_to_rest(&stage);
    const uint32_t there = count_on_goals(&stage, &puzzle);
    if (!rests || (puzzle.solvable && there < puzzle.count)) {
      print_message("seed %u: %u of %u are on their goals\n", (unsigned)seed, there, puzzle.count);
      failures++;
    }
    solvable += puzzle.solvable;
    tess_world_destroy(stage.world);
  }
  assert_int_equal(failures, 0);
  assert_true(solvable > seeds(SAMPLE) * 3 / 4);
}

RUN_TESTS(TEST(every_solvable_scene_is_solved_and_the_rest_stop))
