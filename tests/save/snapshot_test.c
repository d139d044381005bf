#include "save/farm.h"

/* Each snapshot remembers the steps that led to it, so a new farm can take them with no rollback.
 */
typedef struct {
  uint64_t seeds[200];
  uint32_t count;
} history_t;

static uint64_t future_without_rollback(farm_kind_t kind, const history_t *history) {
  farm_t farm;
  farm_init(&farm, kind);
  for (uint32_t i = 0; i < history->count; i++) farm_work(&farm, &(dice_t){history->seeds[i]});
  const uint64_t hash = farm_future(&farm, 0);
  tess_world_destroy(farm.world);
  return hash;
}

static void any_order_of_takes_restores_and_loads_equals_a_run_without_them(void **state) {
  for (uint64_t seed = 0; seed < 60; seed++) {
    dice_t dice = {seed};
    farm_t farm;
    farm_init(&farm, seed % FARM_KINDS);
    history_t now = {0}, histories[3] = {0};
    tess_snapshot_t *snapshots[3];
    saved_t archives[3];
    uint64_t hashes[3];
    for (int i = 0; i < 3; i++) {
      archives[i] = save_world(farm.world);
      snapshots[i] = make_snapshot(farm.world);
      hashes[i] = world_hash(farm.world);
    }
    for (size_t step = 0; step < COUNT(now.seeds); step++) {
      const uint32_t action = roll(&dice, 10), i = roll(&dice, 3);
      if (action == 0) {
        const bool loads = farm.kind != FARM_LASTING && roll(&dice, 2);
        assert_ok(loads ? load_saved(archives[i], farm.world, NULL)
                        : tess_snapshot_restore(snapshots[i]));
        assert_int_equal(world_hash(farm.world), hashes[i]);
        now = histories[i];
      } else if (action < 3) {
        assert_ok(tess_snapshot_take(snapshots[i]));
        free(archives[i].bytes);
        archives[i] = save_world(farm.world);
        hashes[i] = world_hash(farm.world);
        histories[i] = now;
      } else {
        now.seeds[now.count] = roll64(&dice);
        farm_work(&farm, &(dice_t){now.seeds[now.count++]});
      }
    }
    assert_int_equal(farm_future(&farm, 0), future_without_rollback(farm.kind, &now));
    for (int i = 0; i < 3; i++) free(archives[i].bytes);
    tess_snapshot_destroy(snapshots[1]);
    tess_world_destroy(farm.world);
  }
}

static void a_reader_is_told_the_net_difference(void **state) {
  farm_t farm;
  farm_init(&farm, FARM_DENSE);
  tess_snapshot_t *snapshot = make_snapshot(farm.world);
  assert_ok(tess_tile_set(farm.world, soil, AT(3, 4), 1));
  assert_ok(tess_tile_set(farm.world, soil, AT(20, 4), 1));
  assert_ok(tess_tile_set(farm.world, soil, AT(20, 4), 0));
  tess_cursor_t *cursor = make_cursor(farm.world, NULL);
  assert_ok(tess_snapshot_restore(snapshot));
  const changes_t changes = take(cursor);
  assert_int_equal(changes.count, 1);
  assert_memory_equal(&changes.items[0].bounds, &BOX(3, 4, 3, 4), sizeof(tess_box_t));
  assert_int_equal(chunk_around(farm.world, AT(20, 4)).content_version, 0);
  tess_world_destroy(farm.world);
}

static void a_reader_of_marks_is_told_when_one_is_taken_back(void **state) {
  farm_t farm;
  farm_init(&farm, FARM_DENSE);
  assert_ok(tess_world_mark(farm.world, BOX(3, 4, 3, 4), 2, 0));
  tess_snapshot_t *snapshot = make_snapshot(farm.world);
  assert_ok(tess_world_mark(farm.world, BOX(20, 4, 20, 4), 2, 0));
  tess_cursor_t *cursor = make_cursor(farm.world, DESC(cursor, .dirty_mask = 2));
  assert_ok(tess_snapshot_restore(snapshot));
  const changes_t changes = take(cursor);
  assert_int_equal(changes.count, 1);
  assert_true(tessi_box_contains(changes.items[0].bounds, AT(20, 4)));
  assert_true(changes.items[0].dirty_mask & 2);
  tess_world_destroy(farm.world);
}

static void a_warm_snapshot_allocates_nothing(void **state) {
  farm_t farm;
  farm_init(&farm, FARM_DENSE);
  tess_snapshot_t *snapshot = make_snapshot(farm.world);
  dice_t dice = {1};
  uint64_t warm = 0;
  for (int round = 0; round < 40; round++) {
    if (round == 20) warm = host.allocations;
    farm_work(&farm, &dice);
    assert_ok(round % 2 ? tess_snapshot_take(snapshot) : tess_snapshot_restore(snapshot));
  }
  assert_int_equal(host.allocations, warm);
  tess_world_destroy(farm.world);
}

static void a_field_made_after_a_snapshot_returns_to_its_default(void **state) {
  farm_t farm;
  farm_init(&farm, FARM_DENSE);
  tess_snapshot_t *snapshot = make_snapshot(farm.world);
  const tess_field_t late = make_field(farm.world, "late", TESS_TYPE_U8);
  assert_ok(tess_tile_set(farm.world, late, AT(3, 4), 1));
  assert_ok(tess_snapshot_restore(snapshot));
  assert_int_equal(tile_value(farm.world, late, AT(3, 4)), 0);
  tess_world_destroy(farm.world);
}

static void after_a_failed_restore_the_world_refuses_all_use_until_one_succeeds(void **state) {
  farm_t farm;
  farm_init(&farm, FARM_LASTING);
  tess_snapshot_t *snapshot = make_snapshot(farm.world);
  const uint64_t future = farm_future(&farm, 1);
  farm.store_status = TESS_ERROR_SYSTEM;
  assert_refused(tess_snapshot_restore(snapshot), TESS_ERROR_SYSTEM, "store hook failed");
  assert_refused(tess_world_mark(farm.world, BOX(0, 0, 1, 1), 1, 0), TESS_ERROR_STATE,
                 "until a restore or a load");
  assert_refused(tess_snapshot_take(snapshot), TESS_ERROR_STATE, "until a restore or a load");
  assert_refused(tess_world_hash(farm.world, &(uint64_t){0}), TESS_ERROR_STATE, "half changed");
  farm.store_status = TESS_OK;
  assert_ok(tess_snapshot_restore(snapshot));
  assert_int_equal(farm_future(&farm, 1), future);
  tess_world_destroy(farm.world);
}

typedef struct {
  tess_world_t *world;
  tess_crowd_t *crowd;
  tess_status_t read_while_loading;
  tess_agent_t seen;
} lookout_t;

static tess_status_t look_while_loading(void *context, tess_state_t *state) {
  lookout_t *lookout = context;
  if (tess_state_is_loading(state))
    lookout->read_while_loading = tess_tile_get(lookout->world, soil, AT(0, 0), &(int64_t){0});
  return TESS_OK;
}

static tess_status_t look_when_settling(void *context, tess_state_t *state) {
  lookout_t *lookout = context;
  lookout->seen = tess_crowd_agent_at(lookout->crowd, AT(1, 1));
  return TESS_OK;
}

static void a_part_sees_no_half_loaded_world_even_if_it_was_made_first(void **state) {
  lookout_t lookout = {make_world(DESC(world, .extent = {8, 8}))};
  tess_world_t *world = lookout.world;
  make_field(world, "soil", TESS_TYPE_U8);
  assert_ok(tess_part_create(world,
                             DESC(part, .name = "lookout", .context = &lookout,
                                  .transfer = look_while_loading, .settle = look_when_settling),
                             NULL));
  tess_nav_t *nav;
  tess_agent_t agent;
  assert_ok(tess_nav_create(world, NULL, &nav));
  assert_ok(tess_crowd_create(world, NULL, &lookout.crowd));
  assert_ok(tess_agent_spawn(lookout.crowd, nav, AT(1, 1), &agent));
  const saved_t saved = save_world(world);
  assert_ok(tess_agent_despawn(lookout.crowd, agent));
  assert_ok(load_saved(saved, world, NULL));
  assert_int_equal(lookout.read_while_loading, TESS_ERROR_STATE);
  assert_int_equal(lookout.seen.id, agent.id);
  free(saved.bytes);
  tess_world_destroy(world);
}

static void a_snapshot_that_failed_is_not_restored(void **state) {
  farm_t farm;
  farm_init(&farm, FARM_SPARSE);
  tess_snapshot_t *snapshot = make_snapshot(farm.world);
  farm_future(&farm, 1);
  host.failing_allocation = host.allocations + 2;
  assert_refused(tess_snapshot_take(snapshot), TESS_ERROR_MEMORY, "out of memory");
  assert_refused(tess_snapshot_restore(snapshot), TESS_ERROR_STATE, "empty");
  assert_ok(tess_snapshot_take(snapshot));
  const uint64_t future = farm_future(&farm, 2);
  assert_ok(tess_snapshot_restore(snapshot));
  assert_int_equal(farm_future(&farm, 2), future);
  tess_world_destroy(farm.world);
}

RUN_TESTS(TEST(any_order_of_takes_restores_and_loads_equals_a_run_without_them),
          TEST(a_reader_is_told_the_net_difference),
          TEST(a_reader_of_marks_is_told_when_one_is_taken_back),
          TEST(a_warm_snapshot_allocates_nothing),
          TEST(a_field_made_after_a_snapshot_returns_to_its_default),
          TEST(after_a_failed_restore_the_world_refuses_all_use_until_one_succeeds),
          TEST(a_part_sees_no_half_loaded_world_even_if_it_was_made_first),
          TEST(a_snapshot_that_failed_is_not_restored))
