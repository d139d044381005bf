#include "base/call.h"
#include "support/mirror.h"

typedef struct {
  tess_world_t *world;
  tess_field_t wall;
  tess_nav_t *nav;
  tess_sim_desc_t sim;
  tess_schedule_t *schedule;
  tess_agent_t ann;
  uint32_t refusals;
  tess_coord_t noted;
} game_t;

static mirror_t mirror;

static void count_refusals(void *context, const tess_op_result_t *results, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    ((game_t *)context)->refusals += results[i].outcome == TESS_OP_OCCUPIED;
}

static tess_status_t set_up_with(game_t *game, const tess_task_desc_t *own_task) {
  *game = (game_t){.sim = *DESC(sim, .renderer = mirror_apply, .context = &mirror)};
  TESSI_TRY(tess_world_create(DESC(world, .extent = {16, 3}, .hooks = &host.hooks), &game->world));
  tess_world_t *world = game->world;
  TESSI_TRY(tess_field_create(world, DESC(field, .name = "wall"), &game->wall));
  TESSI_TRY(tess_nav_create(world, DESC(nav, .blocked_by = game->wall), &game->nav));
  TESSI_TRY(tess_crowd_create(world, NULL, &game->sim.crowd));
  TESSI_TRY(tess_ops_create(world, DESC(ops, .on_results = count_refusals, .context = game),
                            &game->sim.ops));
  TESSI_TRY(tess_collector_create(world, NULL, &game->sim.collector));
  TESSI_TRY(tess_schedule_create(world, NULL, &game->schedule));
  TESSI_TRY(tess_sim_add(game->schedule, &game->sim));
  if (own_task) TESSI_TRY(tess_task_create(game->schedule, own_task, NULL));
  TESSI_TRY(tess_schedule_seal(game->schedule));
  TESSI_TRY(tess_agent_spawn(game->sim.crowd, game->nav, AT(0, 1), &game->ann));
  mirror = (mirror_t){world, game->wall};
  return tess_agent_set_goal(game->sim.crowd, game->ann, AT(15, 1));
}

static tess_status_t set_up(game_t *game) {
  return set_up_with(game, NULL);
}

static void run_frame(const game_t *game, uint32_t ticks) {
  tess_frame_stats_t frame = {TESS_SIZED(tess_frame_stats_t)};
  assert_ok(tess_schedule_run_frame(game->schedule, ticks * 1.001 / 60, &frame));
  assert_int_equal(frame.ticks, ticks);
  assert_mirrors(&mirror, game->sim.crowd, 0);
}

static tess_op_outcome_t build(const game_t *game, tess_coord_t tile) {
  tess_op_outcome_t outcome = TESS_OP_FAILED;
  assert_ok(tess_ops_set_tile(game->sim.ops, game->wall, tile, 1, TESS_EDIT_IF_VACANT, &outcome));
  return outcome;
}

static tess_coord_t seen_at(tess_agent_t agent) {
  return mirror.agents[(uint32_t)agent.id].tile;
}

static uint64_t topology_runs(const game_t *game) {
  tess_task_stats_t stats = {TESS_SIZED(tess_task_stats_t)};
  assert_ok(tess_task_stats(game->schedule, tess_task_find(game->schedule, "topology", 0), &stats));
  return stats.runs;
}

static void a_queued_wall_is_built_planned_round_and_drawn_in_one_tick(void **state) {
  game_t game;
  assert_ok(set_up(&game));
  run_frame(&game, 3);
  assert_coord_equal(seen_at(game.ann), AT(3, 1));
  assert_int_equal(topology_runs(&game), 0);

  assert_int_equal(build(&game, AT(4, 1)), TESS_OP_QUEUED);
  assert_int_equal(build(&game, AT(3, 0)), TESS_OP_QUEUED);
  run_frame(&game, 0);
  assert_int_equal(mirror.tiles[1][4], 0);
  run_frame(&game, 1);
  assert_int_equal(mirror.tiles[1][4], 1);
  assert_coord_equal(seen_at(game.ann), AT(3, 2));
  run_frame(&game, 8);
  run_frame(&game, 5);
  assert_coord_equal(seen_at(game.ann), AT(15, 1));
  assert_int_equal(topology_runs(&game), 1);
  assert_int_equal(mirror.baselines, 1);
  tess_world_destroy(game.world);
}

static void a_wall_on_an_agent_is_refused_at_admission_and_at_execution(void **state) {
  game_t game;
  assert_ok(set_up(&game));
  assert_int_equal(build(&game, AT(0, 1)), TESS_OP_OCCUPIED);
  assert_int_equal(build(&game, AT(8, 0)), TESS_OP_QUEUED);
  assert_int_equal(build(&game, AT(2, 2)), TESS_OP_QUEUED);
  assert_ok(tess_agent_place(game.sim.crowd, game.ann, AT(8, 0)));
  run_frame(&game, 1);
  assert_int_equal(game.refusals, 1);
  assert_true(mirror.tiles[0][8] == 0 && mirror.tiles[2][2] == 1);
  tess_world_destroy(game.world);
}

static void a_renderer_that_missed_a_frame_recovers_within_the_next(void **state) {
  game_t game;
  assert_ok(set_up(&game));
  run_frame(&game, 1);
  assert_int_equal(build(&game, AT(9, 0)), TESS_OP_QUEUED);
  assert_ok(tess_schedule_run_tick(game.schedule, NULL));
  assert_ok(tess_collector_publish(game.sim.collector,
                                   &(tess_delta_frame_t){TESS_SIZED(tess_delta_frame_t)}));
  run_frame(&game, 1);
  assert_int_equal(mirror.baselines, 2);
  tess_world_destroy(game.world);
}

static tess_status_t note_tile(void *context, tess_slice_t *slice) {
  game_t *game = context;
  tess_pose_t pose;
  TESSI_TRY(tess_crowd_poses(game->sim.crowd, &game->ann, 1, &pose));
  game->noted = pose.tile;
  return TESS_OK;
}

static void a_game_orders_its_tasks_against_the_stages_and_finds_their_ids(void **state) {
  game_t game;
  assert_ok(set_up_with(&game, DESC(task, .name = "note", .run = note_tile, .context = &game,
                                    .phase = TESS_PHASE_MOVEMENT, .before_count = 1,
                                    .before = (const char *[]){"move"})));
  run_frame(&game, 2);
  assert_coord_equal(game.noted, AT(1, 1));
  assert_ok(tess_task_set_enabled(game.schedule, tess_task_find(game.schedule, "move", 0), 0));
  run_frame(&game, 2);
  assert_coord_equal(seen_at(game.ann), AT(2, 1));
  tess_world_destroy(game.world);
}

static void pieces_that_do_not_belong_together_are_refused(void **state) {
  game_t game, other;
  assert_ok(set_up(&other));
  assert_ok(set_up(&game));
  assert_refused(tess_sim_add(game.schedule, &other.sim), TESS_ERROR_ARGUMENT, "another world's");
  assert_refused(tess_sim_add(game.schedule, DESC(sim, .renderer = mirror_apply)),
                 TESS_ERROR_ARGUMENT, "needs a collector");
  assert_refused(tess_sim_add(game.schedule, &game.sim), TESS_ERROR_STATE, "sealed");
  tess_collector_destroy(game.sim.collector);
  run_frame(&game, 1);
  tess_world_destroy(game.world);
  tess_world_destroy(other.world);
}

static tess_status_t set_up_and_tick(void) {
  game_t game;
  tess_status_t status = set_up(&game);
  if (status == TESS_OK) status = tess_schedule_run_frame(game.schedule, 0.1, NULL);
  tess_world_destroy(game.world);
  return status;
}

static void any_allocation_may_fail(void **state) {
  fail_each_allocation(set_up_and_tick);
}

RUN_TESTS(TEST(a_queued_wall_is_built_planned_round_and_drawn_in_one_tick),
          TEST(a_wall_on_an_agent_is_refused_at_admission_and_at_execution),
          TEST(a_renderer_that_missed_a_frame_recovers_within_the_next),
          TEST(a_game_orders_its_tasks_against_the_stages_and_finds_their_ids),
          TEST(pieces_that_do_not_belong_together_are_refused), TEST(any_allocation_may_fail))
