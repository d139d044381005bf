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

RUN_TESTS(TEST(a_world_that_went_back_in_time_keeps_nothing_of_its_future),
          TEST(a_clock_that_is_behind_the_entities_is_refused))
