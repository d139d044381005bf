/* The colony's model, tick by tick. */
#include "colony/colony.h"
#include "support/archives.h"
#include "support/mirror.h"

#include <stdlib.h>

enum { MOST_TICKS = 1500 };

static mirror_t mirror;

static colony_t *start(colony_scene_t scene, uint32_t agents, tess_pool_t *pool) {
  const colony_settings_t settings = {scene, agents, .swap_policy = TESS_SWAP_PERMIT};
  colony_t *colony = colony_create(&settings, NULL, &(colony_host_t){pool, mirror_apply, &mirror});
  mirror = (mirror_t){colony->world, colony->wall};
  return colony;
}

static uint64_t tick(const colony_t *colony) {
  assert_ok(tess_schedule_run_tick(colony->schedule, NULL));
  return world_hash(colony->world);
}

static void assert_each_stands_alone_on_open_ground(const colony_t *colony) {
  static tess_pose_t poses[COLONY_AGENTS];
  bool taken[COLONY_SIDE][COLONY_SIDE] = {0};
  assert_ok(tess_crowd_poses(colony->crowd, colony->agents, colony->settings.agents, poses));
  for (uint32_t i = 0; i < colony->settings.agents; i++) {
    const tess_coord_t tile = poses[i].tile;
    assert_false(taken[tile.y][tile.x] || mirror.tiles[tile.y][tile.x]);
    taken[tile.y][tile.x] = true;
  }
}

static void every_tick_is_sound_mirrored_and_the_same_on_any_number_of_threads(void **state) {
  static uint64_t hashes[MOST_TICKS];
  uint32_t ticks = 0;
  colony_t *colony = start(COLONY_PAINT, COLONY_AGENTS, NULL);
  for (; colony->progress.legs_ended == 0; ticks++) {
    assert_true(ticks < MOST_TICKS);
    hashes[ticks] = tick(colony);
    assert_ok(tess_schedule_run_views(colony->schedule, 0));
    if (ticks % 8 == 0) assert_mirrors(&mirror, colony->crowd, 0);
    assert_each_stands_alone_on_open_ground(colony);
  }
  assert_mirrors(&mirror, colony->crowd, 0);
  assert_int_equal(mirror.baselines, 1);
  assert_int_equal(colony->progress.arrivals, COLONY_AGENTS);
  for (int y = 0; y < COLONY_SIDE; y++) assert_int_equal(mirror.tiles[y][64], y < 60 || y > 67);
  colony_destroy(colony);

  const uint32_t thread_counts[] = {2, 3, 8};
  for (size_t i = 0; i < COUNT(thread_counts); i++) {
    tess_pool_t *pool = make_eager_pool(thread_counts[i]);
    colony = start(COLONY_PAINT, COLONY_AGENTS, pool);
    for (uint32_t at = 0; at < ticks; at++) assert_int_equal(tick(colony), hashes[at]);
    assert_true(helped_items(pool) > 0);
    colony_destroy(colony);
    tess_pool_destroy(pool);
  }
}

static void agents_go_out_and_come_home(void **state) {
  colony_t *colony = start(COLONY_OPEN, 200, NULL);
  const tess_coord_t out[] = {AT(125, 3), AT(126, 56), AT(123, 3), AT(126, 57)};
  const uint32_t which[] = {3, 64, 131, 192};
  for (uint32_t leg = 1; leg <= 2; leg++) {
    for (int ticks = 0; colony->progress.legs_ended < leg && ticks < MOST_TICKS; ticks++)
      tick(colony);
    assert_int_equal(colony->progress.arrivals, 200 * leg);
    for (size_t i = 0; i < COUNT(which); i++)
      assert_int_equal(
          tess_crowd_agent_at(colony->crowd, AT(out[i].x - (leg == 2) * 109, out[i].y)).id,
          colony->agents[which[i]].id);
  }
  colony_destroy(colony);
}

static colony_t *reload(colony_t *colony) {
  const saved_t saved = save_world(colony->world);
  colony_destroy(colony);
  tess_archive_t *archive = NULL;
  assert_ok(read_saved(saved, &archive));
  colony = colony_load(archive, &(colony_host_t){0});
  tess_archive_destroy(archive);
  free(saved.bytes);
  return colony;
}

static void a_new_colony_after_every_tick_and_a_rolled_back_one_equal_a_steady_one(void **state) {
  colony_t *steady = start(COLONY_PAINT, 150, NULL), *relay = start(COLONY_PAINT, 150, NULL);
  tess_snapshot_t *snapshot = make_snapshot(steady->world);
  for (int at = 0; at < 200; at++) {
    if (at % 16 == 0) {
      assert_ok(tess_snapshot_take(snapshot));
      colony_set_wall(steady, AT(at / 2, 70), true);
      for (int ahead = 0; ahead < 5; ahead++) tick(steady);
      assert_ok(tess_snapshot_restore(snapshot));
    }
    relay = reload(relay);
    assert_int_equal(tick(relay), tick(steady));
  }
  colony_destroy(steady);
  colony_destroy(relay);
}

RUN_TESTS(TEST(every_tick_is_sound_mirrored_and_the_same_on_any_number_of_threads),
          TEST(agents_go_out_and_come_home),
          TEST(a_new_colony_after_every_tick_and_a_rolled_back_one_equal_a_steady_one))
