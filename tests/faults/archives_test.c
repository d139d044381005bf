/* Whatever a world has been through, its next archive must load. */
#include "faults/town.h"

#include <stdlib.h>

static town_t town;

static void found_and_play(town_kind_t kind, int ticks) {
  town_set_up(&town, kind, NULL);
  assert_ok(tess_schedule_seal(town.schedule));
  town_found(&town);
  for (int tick = 0; tick < ticks; tick++) assert_ok(town_tick(&town));
}

static void a_world_that_went_back_in_time_keeps_nothing_of_its_future(void **state) {
  for (town_kind_t kind = 0; kind < TOWN_KINDS; kind++) {
    found_and_play(kind, 24);
    assert_ok(tess_snapshot_restore(town.snapshot));
    for (int tick = 0; tick < 12; tick++) {
      assert_ok(town_tick(&town));
      assert_town_is_sound(&town);
    }
    tess_world_destroy(town.world);
  }
}

static void a_clock_that_is_behind_the_entities_is_refused(void **state) {
  found_and_play(TOWN_HEX, 4);
  const saved_t saved = save_world(town.world);
  size_t size;
  uint64_t *tick = find_section(saved, "tess.schedule", "clock", &size);
  uint64_t *now = find_section(saved, "tess.entities", "store", &size);
  *now += *now / *tick;
  repair_checksum(saved);
  assert_refused(load_saved(saved, town.world, NULL), TESS_ERROR_CORRUPT, "clock is behind");
  free(saved.bytes);
  tess_world_destroy(town.world);
}

static tess_status_t refuse_to_write(void *context, const void *bytes, size_t count) {
  return TESS_ERROR_SYSTEM;
}

static tess_status_t overfill(void *context, void *bytes, size_t capacity, size_t *count) {
  *count = capacity + 1;
  return TESS_OK;
}

static void a_stream_that_fails_gives_an_error_and_harms_nothing(void **state) {
  found_and_play(TOWN_SPARSE, 2);
  tess_archive_t *archive;
  assert_refused(tess_archive_write(town.world, DESC(archive, .write = refuse_to_write)),
                 TESS_ERROR_SYSTEM, "write callback");
  assert_refused(tess_archive_read(DESC(archive, .read = overfill, .hooks = &host.hooks), &archive),
                 TESS_ERROR_CALLBACK, "read callback");
  assert_town_is_sound(&town);
  tess_world_destroy(town.world);
}

/* Memory that runs out often stays out, so that undoing the load fails too. */
static void a_load_mends_a_world_after_one_that_found_no_memory(void **state) {
  found_and_play(TOWN_SPARSE, 9);
  const saved_t saved = save_world(town.world);
  const uint64_t hash = world_hash(town.world);
  tess_world_destroy(town.world);
  tess_archive_t *archive;
  assert_ok(read_saved(saved, &archive));
  tess_status_t status = TESS_ERROR_MEMORY;
  for (int64_t room = 1; status != TESS_OK; room += getenv("TESS_THOROUGH") ? 300 : 9000) {
    found_and_play(TOWN_SPARSE, 0);
    host.byte_cap = host.live_bytes + room;
    status = tess_archive_load(archive, town.world, NULL);
    host.byte_cap = 0;
    assert_true(status == TESS_OK || status == TESS_ERROR_MEMORY);
    assert_ok(tess_archive_load(archive, town.world, NULL));
    assert_int_equal(world_hash(town.world), hash);
    assert_town_is_sound(&town);
    tess_world_destroy(town.world);
  }
  tess_archive_destroy(archive);
  free(saved.bytes);
}

RUN_TESTS(TEST(a_stream_that_fails_gives_an_error_and_harms_nothing),
          TEST(a_load_mends_a_world_after_one_that_found_no_memory),
          TEST(a_world_that_went_back_in_time_keeps_nothing_of_its_future),
          TEST(a_clock_that_is_behind_the_entities_is_refused))
