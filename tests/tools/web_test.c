/* The C half of the browser colony, run natively so that the sanitizers see it. */
#include "support/testing.h"
#include "web/demo.h"
#include "web/history.h"

#include <stdlib.h>

static web_demo_t *start(uint32_t threads, web_scene_t scene, uint32_t agents) {
  web_demo_t *demo = web_create(threads);
  web_start(demo, scene, agents);
  return demo;
}

static uint64_t hash_of(web_demo_t *demo) {
  return strtoull(web_hash(demo), NULL, 16);
}

static int count_of(const uint8_t *tiles, uint8_t value) {
  int count = 0;
  for (int at = 0; at < WEB_TILES; at++) count += tiles[at] == value;
  return count;
}

static void each_scene_can_be_crossed_and_is_the_same_with_workers(void **state) {
  for (web_scene_t scene = 0; scene < WEB_SCENE_COUNT; scene++) {
    web_demo_t *alone = start(1, scene, 200), *helped = start(3, scene, 200);
    web_step(alone, 200);
    web_step(helped, 200);
    assert_int_equal(hash_of(alone), hash_of(helped));
    assert_true(web_figures(alone)->arrivals >= 100 && web_figures(alone)->unreachable == 0);
    web_destroy(alone);
    web_destroy(helped);
  }
}

static void sprites_glide_by_one_step_however_many_ticks_a_frame_has(void **state) {
  web_demo_t *demo = start(1, WEB_OPEN, 1);
  web_show_routes(demo, false, 0);
  web_frame(demo, 1.125 / COLONY_TICKS_PER_SECOND, 4);
  const web_sprite_t *sprite = web_sprites(demo);
  assert_true(web_figures(demo)->tick == 4);
  assert_float_equal(web_figures(demo)->alpha, 0.5, 1e-6);
  assert_int_equal(sprite->from.x, 19);
  assert_int_equal(sprite->to.x, 20);
  assert_int_equal(web_figures(demo)->route_length, 106);
  assert_int_equal(web_route(demo)[105].x, sprite->goal.x);
  assert_int_equal(web_traffic(demo)[2 * (size_t)20], 1);

  web_frame(demo, 0.1 / COLONY_TICKS_PER_SECOND, 1);
  assert_int_equal(sprite->from.x, 19);
  web_seek(demo, 0);
  assert_int_equal(sprite->from.x, 16);
  assert_int_equal(sprite->to.x, 16);
  web_destroy(demo);
}

static void a_blueprint_waits_until_its_tile_is_vacant_and_outlasts_a_reset(void **state) {
  web_demo_t *demo = start(1, WEB_OPEN, 1);
  web_stroke(demo, 16, 0, 16, 0, true);
  web_stroke(demo, 120, 130, 130, 120, true);
  const int laid = count_of(web_blueprints(demo), WEB_BUILD);
  assert_int_equal(laid, 1 + 11);
  web_step(demo, 1);
  assert_int_equal(count_of(web_walls(demo), 1), laid - 1);
  web_step(demo, 1);
  assert_int_equal(count_of(web_walls(demo), 1), laid);
  assert_int_equal(count_of(web_blueprints(demo), WEB_NO_BLUEPRINT), WEB_TILES);

  web_set_switches(demo, TESS_RESOLVER_FREE, TESS_SWAP_PERMIT, true, false);
  assert_true(web_figures(demo)->tick == 0);
  web_step(demo, 2);
  assert_int_equal(count_of(web_walls(demo), 1), laid);
  web_destroy(demo);
}

static void an_errand_to_a_tile_that_was_built_on_is_given_up(void **state) {
  web_demo_t *demo = start(1, WEB_TOWN, 1);
  web_step(demo, 1);
  const web_tile_t goal = web_sprites(demo)->goal;
  web_stroke(demo, goal.x, goal.y, goal.x, goal.y, true);
  web_step(demo, 400);
  assert_true(web_walls(demo)[goal.y * COLONY_SIDE + goal.x] && web_figures(demo)->arrivals > 0);
  web_destroy(demo);
}

static void history_keeps_the_latest_moments_with_their_switches(void **state) {
  enum { TICKS = WEB_MOMENTS * WEB_TICKS_BETWEEN_MOMENTS + 20 };
  web_demo_t *demo = start(1, WEB_GAP, 4);
  web_step(demo, TICKS - 30);
  web_set_switches(demo, TESS_RESOLVER_JOINT, TESS_SWAP_FORBID, false, false);
  web_step(demo, 30);
  const uint64_t latest = hash_of(demo);
  assert_int_equal(web_figures(demo)->moments, WEB_MOMENTS);

  web_seek(demo, 0);
  assert_int_equal(web_figures(demo)->tick, 30);
  assert_int_equal(web_figures(demo)->resolver, TESS_RESOLVER_PIBT);
  web_seek(demo, UINT32_MAX);
  assert_int_equal(hash_of(demo), latest);

  web_seek(demo, 1);
  web_step(demo, 1);
  assert_int_equal(web_figures(demo)->moments, 3);
  web_destroy(demo);
}

RUN_TESTS(TEST(each_scene_can_be_crossed_and_is_the_same_with_workers),
          TEST(sprites_glide_by_one_step_however_many_ticks_a_frame_has),
          TEST(a_blueprint_waits_until_its_tile_is_vacant_and_outlasts_a_reset),
          TEST(an_errand_to_a_tile_that_was_built_on_is_given_up),
          TEST(history_keeps_the_latest_moments_with_their_switches))
