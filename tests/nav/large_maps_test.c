/* What happens only on maps that are too large for the model. Distance fields, which share no
 * kernel with searches, stand in for it; and work is bounded where it could get out of hand. */
#include "base/box.h"
#include "drawn.h"
#include "nav/nav.h"

static tess_coord_t roll_open_tile(const drawn_t *map, dice_t *dice) {
  for (;;) {
    const tess_coord_t tile = roll_tile(dice, world_bounds(map->world));
    if (tile_cost(map->nav, tile)) return tile;
  }
}

static void expect_cheapest(const drawn_t *map, tess_distances_t *field, dice_t *dice,
                            tess_goal_t goal) {
  assert_ok(tess_distances_build(field, DESC(distances, .goal = goal)));
  for (int i = 0; i < 6; i++) {
    const tess_path_t path =
        find_path(map->nav, QUERY(.start = roll_open_tile(map, dice), .goal = goal));
    if (path.status != TESS_PATH_FOUND) continue;
    uint32_t least = 0, total = 0;
    assert_ok(tess_distances_at(field, path.tiles[0], &least));
    assert_int_equal(path.cost, least);
    for (uint32_t at = 1; at < path.length; at++) {
      tess_step_status_t status;
      uint32_t cost = 0;
      assert_ok(tess_nav_check_step(map->nav, path.tiles[at - 1], path.tiles[at], &status, &cost));
      assert_int_equal(status, TESS_STEP_LEGAL);
      total += cost;
    }
    assert_int_equal(total, least);
    assert_ok(tess_distances_at(field, path.tiles[path.length - 1], &least));
    assert_int_equal(least, 0);
  }
}

/* Scans here outgrow the tables, in worlds both small and large enough to take turns for granted.
 */
static void long_jumps_stay_exact_under_edits(void **state) {
  for (uint32_t kind = 0; kind < 8; kind++) {
    const int32_t side = kind & 4 ? 1100 : 700;
    const bool wide = kind & 2;
    const drawn_t map =
        make_clutter(DESC(nav, .diagonals = kind & 1), wide ? AT(side, 20) : AT(20, side), 1000);
    tess_distances_t *field;
    assert_ok(tess_distances_create(map.nav, &field));
    dice_t dice = {kind};
    for (int round = 0; round < 40; round++) {
      for (int walls = round % 3; walls >= 0; walls--) {
        const tess_coord_t at = roll_tile(&dice, BOX(0, 0, 18, side - 1));
        fill_walls(&map, wide ? BOX(at.y, at.x / 2, at.y, at.x) : BOX(at.x / 2, at.y, at.x, at.y),
                   1);
      }
      if (round % 8 == 7) fill_walls(&map, world_bounds(map.world), 0);
      expect_cheapest(&map, field, &dice, (tess_goal_t){.tile = roll_open_tile(&map, &dice)});
    }
    tess_world_destroy(map.world);
  }
}

static tess_link_t roll_link(const drawn_t *map, dice_t *dice, int32_t reach) {
  const tess_coord_t from = roll_open_tile(map, dice), gap = {reach, reach, reach};
  const tess_box_t near = {tessi_coord_sub(from, gap), tessi_coord_add(from, gap)};
  tess_link_t link = {from, from, 1 + roll(dice, 4), roll(dice, 2)};
  while (tessi_coord_equal(link.to, from))
    link.to = roll_tile(dice, tessi_box_intersection(near, world_bounds(map->world)));
  return link;
}

/* With few links and with many, which the guide treats differently; on one floor and on several. */
static void jumps_take_links(void **state) {
  for (uint32_t kind = 0; kind < 8; kind++) {
    const drawn_t map = make_clutter(DESC(nav, .diagonals = kind & 1, .flags = TESS_NAV_LEVEL),
                                     kind & 2 ? AT3(70, 50, 3) : AT3(130, 90, 1), 50);
    tess_distances_t *field;
    assert_ok(tess_distances_create(map.nav, &field));
    dice_t dice = {kind};
    tess_link_t links[120];
    const uint32_t count = kind & 4 ? COUNT(links) : 6;
    for (uint32_t i = 0; i < count; i++) links[i] = roll_link(&map, &dice, i % 3 ? 1 : 40);
    assert_ok(tess_nav_add_links(map.nav, links, count));
    for (uint32_t round = 0; round < 24; round++) {
      tess_link_t *link = &links[roll(&dice, count)];
      assert_ok(tess_nav_remove_links(map.nav, link, 1));
      *link = roll_link(&map, &dice, 10);
      assert_ok(tess_nav_add_links(map.nav, link, 1));
      const tess_coord_t end = links[roll(&dice, count)].to;
      fill_walls(&map, (tess_box_t){end, end}, round % 2);
      expect_cheapest(&map, field, &dice,
                      (tess_goal_t){.tile = roll_open_tile(&map, &dice), .kind = round % 3 == 0});
    }
    tess_world_destroy(map.world);
  }
}

static void a_large_set_is_met_at_any_range(void **state) {
  const drawn_t map = make_clutter(DESC(nav, .diagonals = 1, .footprint = 2), AT(200, 150), 40);
  tess_distances_t *field;
  assert_ok(tess_distances_create(map.nav, &field));
  dice_t dice = {3};
  tess_coord_t targets[30];
  for (uint32_t range = 4; range < 20; range++) {
    for (size_t i = 0; i < COUNT(targets); i++)
      targets[i] = roll_tile(&dice, BOX(-5, -5, 204, 154));
    expect_cheapest(&map, field, &dice,
                    (tess_goal_t){.kind = TESS_GOAL_WITHIN,
                                  .range = range,
                                  .metric = range % 2,
                                  .tiles = targets,
                                  .tile_count = COUNT(targets)});
  }
  tess_world_destroy(map.world);
}

/* ---- A few tiles of another cost ---- */

static void fill_prices(const drawn_t *map, tess_box_t box, uint8_t price) {
  assert_ok(tess_box_fill(map->world, map->price, box, &price, 1));
}

/* Every tile costs 3. The kinds are four ways, both rules for diagonals, and hexes. */
static drawn_t make_meadow(uint32_t kind, int32_t side, uint32_t one_wall_in) {
  drawn_t map = {make_world(DESC(world, .extent = {side, side}, .lattice = kind == 3))};
  map.wall = make_field(map.world, "wall", TESS_TYPE_U8);
  map.price = make_field(map.world, "price", TESS_TYPE_U8);
  fill_prices(&map, world_bounds(map.world), 3);
  dice_t dice = {7};
  for (uint32_t i = 0; i < (uint32_t)(side * side) / one_wall_in; i++)
    assert_ok(tess_tile_set(map.world, map.wall, roll_tile(&dice, world_bounds(map.world)), 1));
  assert_ok(tess_nav_create(
      map.world, DESC(nav, .blocked_by = map.wall, .cost_field = map.price, .diagonals = kind % 3),
      &map.nav));
  return map;
}

static void odd_tiles_leave_routes_exact(void **state) {
  for (uint32_t kind = 0; kind < 8; kind++) {
    const drawn_t map = make_meadow(kind % 4, 100, 60);
    tess_distances_t *field;
    assert_ok(tess_distances_create(map.nav, &field));
    dice_t dice = {kind};
    for (uint32_t round = 0; round < 60; round++) {
      const tess_coord_t at = roll_tile(&dice, BOX(0, 0, 99, 79));
      const int32_t length = round % 3 ? 0 : (int32_t)roll(&dice, 20);
      if (round % 6 == 5) fill_prices(&map, world_bounds(map.world), round % 24 == 5 ? 4 : 3);
      fill_prices(&map, BOX(at.x, at.y, at.x, at.y + length), (uint8_t)(1 + roll(&dice, 5)));
      if (kind >= 4 && round % 20 == 0) {
        const tess_link_t link = roll_link(&map, &dice, 10);
        assert_ok(tess_nav_add_links(map.nav, &link, 1));
      }
      const tess_coord_t goal = round % 4 ? roll_open_tile(&map, &dice) : at;
      expect_cheapest(&map, field, &dice, (tess_goal_t){goal, .kind = round % 5 == 0});
    }
    assert_sound(map.nav);
    tess_world_destroy(map.world);
  }
}

static void scatter(const drawn_t *map, dice_t *dice, tess_field_t field, uint32_t count,
                    uint32_t most) {
  for (; count > 0; count--)
    assert_ok(tess_tile_set(map->world, field, roll_tile(dice, world_bounds(map->world)),
                            1 + roll(dice, most)));
}

/* Stairs, or links that are no shorter than walking, or shortcuts. */
static void add_rare_links(const drawn_t *map, dice_t *dice) {
  const tess_box_t bounds = world_bounds(map->world);
  const uint32_t kind = roll(dice, 4), least_cost = kind == 0 ? 1 : 3;
  for (int32_t i = 0; i < 6 * bounds.max.z; i++) {
    const tess_coord_t foot = roll_tile(dice, BOX(0, 0, bounds.max.x, bounds.max.y));
    const int32_t z = i % bounds.max.z;
    const tess_link_t stairs = {AT3(foot.x, foot.y, z), AT3(foot.x, foot.y, z + 1), least_cost,
                                i % 5 ? TESS_LINK_BOTH_WAYS : 0};
    assert_ok(tess_nav_add_links(map->nav, &stairs, 1));
  }
  for (uint32_t i = 0; kind >= 2 && i < 4; i++) {
    tess_link_t link = roll_link(map, dice, kind == 2 ? 2 : 30);
    if (kind == 2) link.cost = 20;
    assert_ok(tess_nav_add_links(map->nav, &link, 1));
  }
}

/* Jumps need nearly plain ground, which the model's scenes seldom have. Each of these worlds has a
 * few of some oddities, and none of the others. */
static void any_mix_of_rare_oddities_leaves_routes_exact(void **state) {
  for (uint64_t seed = 0; seed < 80; seed++) {
    dice_t dice = {seed};
    const tess_coord_t extent = {48, 40, 1 + (int32_t)roll(&dice, 3)};
    drawn_t map = {make_world(DESC(world, .extent = extent, .chunk_extent = {16, 8, 1},
                                   .flags = roll(&dice, 3) ? 0 : TESS_WORLD_SPARSE))};
    map.wall = make_field(map.world, "wall", TESS_TYPE_U8);
    map.price = make_field(map.world, "price", TESS_TYPE_U8);
    const tess_barrier_t barrier = {roll(&dice, 3), make_field(map.world, "sides", TESS_TYPE_U8)};
    assert_ok(tess_chunks_load(map.world, world_bounds(map.world)));
    fill_prices(&map, world_bounds(map.world), 3);
    scatter(&map, &dice, map.wall, roll(&dice, 100), 1);
    tess_nav_desc_t desc = *DESC(nav, .flags = TESS_NAV_LEVEL, .blocked_by = map.wall,
                                 .cost_field = map.price, .barriers = &barrier);
    desc.diagonals = roll(&dice, 2);
    desc.barrier_count = roll(&dice, 2);
    desc.footprint = 1 + (roll(&dice, 4) == 0);
    desc.index_tile_bytes = roll(&dice, 4) ? 0 : 500;
    assert_ok(tess_nav_create(map.world, &desc, &map.nav));
    add_rare_links(&map, &dice);
    tess_distances_t *field;
    assert_ok(tess_distances_create(map.nav, &field));
    for (uint32_t round = 0; round < 6; round++) {
      const tess_goal_t goal = {roll_open_tile(&map, &dice), .kind = round % 3,
                                .range = round % 3 == TESS_GOAL_WITHIN ? 3 : 0};
      expect_cheapest(&map, field, &dice, goal);
      scatter(&map, &dice, barrier.sides, roll(&dice, 3), 15);
      scatter(&map, &dice, map.price, seed % 2 ? 0 : roll(&dice, 3), 5);
    }
    tess_world_destroy(map.world);
  }
}

static uint64_t work_of_trips(const drawn_t *map, uint32_t seed) {
  dice_t dice = {5};
  uint64_t work = 0;
  for (int i = 0; i < 20; i++) {
    const tess_coord_t start = roll_tile(&dice, BOX(20, 20, 50, 90));
    const tess_coord_t goal = roll_tile(&dice, BOX(70, 20, 100, 90));
    work += find_path(map->nav, QUERY(.start = start, .goal.tile = goal, .seed = seed)).work;
  }
  return work;
}

static void distant_odd_tiles_and_seeds_add_little_work(void **state) {
  for (uint32_t kind = 0; kind < 4; kind++) {
    const drawn_t map = make_meadow(kind, 200, 12);
    const uint64_t plain = work_of_trips(&map, 0);
    assert_in_range(work_of_trips(&map, 9), 1, 3 * plain);
    fill_prices(&map, BOX(190, 5, 192, 7), 9);
    fill_prices(&map, BOX(5, 190, 150, 190), 1);
    assert_in_range(work_of_trips(&map, 0), 1, 2 * plain);
    tess_world_destroy(map.world);
  }
}

/* ---- A sparse world that follows a wanderer ---- */

static tess_status_t scatter_walls(void *context, const tess_span_t *span) {
  dice_t dice = {span->chunk.key};
  for (int i = 0; i < 12; i++) ((uint8_t *)span->draft)[roll(&dice, 16 * 16)] = 1;
  return TESS_OK;
}

static void move_view(const drawn_t *map, tess_box_t from, tess_box_t to) {
  assert_ok(tess_chunks_load(map->world, to));
  for (int32_t y = from.min.y; y <= from.max.y; y += 16)
    for (int32_t x = from.min.x; x <= from.max.x; x += 16)
      if (!tessi_box_contains(to, AT(x, y)))
        assert_ok(tess_chunks_evict(map->world, BOX(x, y, x, y)));
}

static void expect_same_answers(tess_nav_t *nav, tess_nav_t *twin, tess_box_t view, dice_t *dice) {
  tess_distances_t *field;
  assert_ok(tess_distances_create(twin, &field));
  for (uint32_t i = 0; i < 6; i++) {
    const tess_goal_t goal = {roll_tile(dice, view), .kind = i % 2};
    const tess_coord_t start = roll_tile(dice, view);
    uint32_t least = 0;
    assert_ok(tess_distances_build(field, DESC(distances, .goal = goal)));
    assert_ok(tess_distances_at(field, start, &least));
    const tess_path_t cold = find_path(twin, QUERY(.start = start, .goal = goal));
    tess_path_t warm = find_path(nav, QUERY(.start = start, .goal = goal, .work_limit = 8));
    if (warm.status == TESS_PATH_NOT_COMPUTED) {
      if (roll(dice, 20) == 0) tessi_nav_drop_derived(nav);
      assert_ok(tess_nav_resume_path(nav, NULL, 0, &warm));
    }
    assert_int_equal(warm.cost, least);
    assert_int_equal(warm.work, cold.work);
    assert_int_equal(warm.length, cold.length);
    assert_memory_equal(warm.tiles, cold.tiles, cold.length * sizeof *cold.tiles);
  }
}

static void jumps_follow_the_resident_chunks(void **state) {
  for (tess_diagonals_t diagonals = 0; diagonals < 2; diagonals++) {
    tess_nav_desc_t *desc = DESC(nav, .diagonals = diagonals);
    const drawn_t map = open_ground(DESC(world, .flags = TESS_WORLD_SPARSE,
                                         .origin = {-8192, -8192}, .extent = {16384, 16384},
                                         .chunk_extent = {16, 16}, .generate = scatter_walls),
                                    desc);
    dice_t dice = {diagonals};
    tess_box_t view = BOX(0, 0, 15, 15);
    for (int32_t round = 0; round < 40; round++) {
      const int32_t stride = round % 16 == 15 ? 160 : 16;
      const tess_coord_t move = roll_tile(&dice, round < 20 ? BOX(-2, -1, 0, 2) : BOX(0, -2, 2, 1));
      const tess_coord_t low = AT(view.min.x + stride * move.x, view.min.y + stride * move.y);
      const tess_box_t next = {low, AT(low.x + 47 + round / 8 * 16, low.y + 63 - round % 2 * 16)};
      move_view(&map, view, next);
      view = next;
      tess_nav_t *twin;
      assert_ok(tess_nav_create(map.world, desc, &twin));
      expect_same_answers(map.nav, twin, view, &dice);
      assert_true(twin->jumps != NULL);
    }
    tess_world_destroy(map.world);
  }
}

/* ---- Work ---- */

static uint64_t work_of_batch(tess_nav_t *nav, const tess_trip_t *trips, uint32_t count) {
  tess_trip_result_t results[256];
  assert_ok(tess_nav_find_paths(nav, NULL, trips, count, results));
  uint64_t work = 0;
  for (uint32_t i = 0; i < count; i++) work += results[i].work;
  return work;
}

static void a_batch_does_not_judge_by_an_odd_trip(void **state) {
  const drawn_t map = make_clutter(DESC(nav, .diagonals = 1), AT(256, 256), 6);
  dice_t dice = {1};
  tess_trip_t trips[256];
  const tess_coord_t goal = roll_open_tile(&map, &dice);
  for (size_t i = 0; i < COUNT(trips); i++)
    trips[i] = (tess_trip_t){roll_open_tile(&map, &dice), goal};

  trips[0].start = route(map.nav, goal, trips[1].start).tiles[1];
  uint64_t alone = 0;
  for (size_t i = 0; i < 6; i++) alone += route(map.nav, trips[i].start, goal).work;
  assert_in_range(work_of_batch(map.nav, trips, 6), 1, alone);

  trips[0].start.x = -1;
  assert_in_range(work_of_batch(map.nav, trips, COUNT(trips)), 1, 2 * 256 * 256);
  tess_world_destroy(map.world);
}

static void an_overlay_off_the_route_costs_no_work(void **state) {
  const drawn_t map = make_clutter(DESC(nav, .flags = 0), AT(128, 128), 8);
  fill_walls(&map, BOX(64, 0, 64, 100), 1);
  dice_t dice = {1};
  const tess_coord_t start = roll_open_tile(&map, &dice), goal = roll_open_tile(&map, &dice);
  const tess_path_t plain = route(map.nav, start, goal);
  const tess_path_t overlaid = find_path(
      map.nav, QUERY(.start = start, .goal.tile = goal, .blocked = &AT(64, 5), .blocked_count = 1));
  assert_int_equal(overlaid.status, TESS_PATH_FOUND);
  assert_int_equal(overlaid.work, plain.work);
  tess_world_destroy(map.world);
}

/* Patches of 8 by 8 tiles cost 1 to 4. */
static drawn_t make_terrain(tess_coord_t extent, uint32_t diagonals) {
  drawn_t map = make_clutter(DESC(nav, .diagonals = diagonals), extent, 30);
  map.price = make_field(map.world, "price", TESS_TYPE_U8);
  assert_ok(tess_nav_create(
      map.world, DESC(nav, .blocked_by = map.wall, .cost_field = map.price, .diagonals = diagonals),
      &map.nav));
  dice_t dice = {5};
  for (int32_t y = 0; y < extent.y; y += 8)
    for (int32_t x = 0; x < extent.x; x += 8)
      fill_prices(&map, BOX(x, y, x + 7, y + 7), (uint8_t)(1 + roll(&dice, 4)));
  return map;
}

static void a_far_area_costs_a_quick_route_little_more_than_a_tile(void **state) {
  for (uint32_t diagonals = 0; diagonals < 2; diagonals++) {
    const drawn_t map = make_terrain(AT(256, 128), diagonals);
    uint64_t least = 0, found = 0, area_work = 0, tile_work = 0;
    dice_t dice = {diagonals};
    for (uint32_t i = 0; i < 60; i++) {
      const tess_coord_t start = roll_tile(&dice, BOX(0, 0, 40, 127));
      const tess_goal_t goal = {roll_tile(&dice, BOX(170, 0, 255, 127)), TESS_GOAL_WITHIN,
                                .range = 2 + i % 20, .metric = i % 3 == 0};
      const tess_path_t exact = find_path(map.nav, QUERY(.start = start, .goal = goal));
      if (exact.status != TESS_PATH_FOUND) continue;
      tile_work += find_path(map.nav, QUERY(TESS_PATH_QUICK, start, .goal.tile = goal.tile)).work;
      const tess_path_t quick = find_path(map.nav, QUERY(TESS_PATH_QUICK, start, .goal = goal));
      assert_true(tessi_goal_is_met(map.nav, &goal, quick.tiles[quick.length - 1]));
      assert_false(tessi_goal_is_met(map.nav, &goal, quick.tiles[quick.length - 2]));
      assert_in_range(quick.cost, exact.cost, exact.cost * 115 / 100);
      least += exact.cost, found += quick.cost, area_work += quick.work;
    }
    assert_in_range(found, 1, least * 103 / 100);
    assert_true(area_work < 3 * tile_work);
    tess_world_destroy(map.world);
  }
}

/* Only the area's outermost column is on this side of the wall. */
static void a_quick_route_finds_a_sliver_of_a_far_area(void **state) {
  const drawn_t map = make_terrain(AT(256, 128), 1);
  fill_walls(&map, BOX(180, 0, 180, 126), 1);
  for (int32_t range = 2; range < 20; range++) {
    const tess_goal_t goal = {AT(179 + range, 30), TESS_GOAL_WITHIN, .range = (uint32_t)range};
    const tess_path_t path = find_path(map.nav, QUERY(TESS_PATH_QUICK, AT(0, 0), .goal = goal));
    assert_int_equal(path.status, TESS_PATH_FOUND);
    assert_int_equal(path.tiles[path.length - 1].x, 179);
  }
  tess_world_destroy(map.world);
}

RUN_TESTS(TEST(long_jumps_stay_exact_under_edits),
          TEST(any_mix_of_rare_oddities_leaves_routes_exact), TEST(jumps_take_links),
          TEST(odd_tiles_leave_routes_exact), TEST(distant_odd_tiles_and_seeds_add_little_work),
          TEST(jumps_follow_the_resident_chunks), TEST(a_large_set_is_met_at_any_range),
          TEST(a_batch_does_not_judge_by_an_odd_trip), TEST(an_overlay_off_the_route_costs_no_work),
          TEST(a_far_area_costs_a_quick_route_little_more_than_a_tile),
          TEST(a_quick_route_finds_a_sliver_of_a_far_area))
