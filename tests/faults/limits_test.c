/* What docs/limits.md states can be reached, and one more is refused. Nothing may take 256 MB. */
#include "faults/town.h"
#include "save/archive.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tess_world_t *world;
static tess_schedule_t *schedule;

static tess_status_t run(void *context, tess_slice_t *slice) {
  return TESS_OK;
}

static tess_status_t add_field(const char *name) {
  return tess_field_create(world, DESC(field, .name = name), &(tess_field_t){0});
}

static tess_status_t add_component(const char *name) {
  return tess_component_create(world, DESC(component, .name = name), &(tess_component_t){0});
}

static tess_status_t add_task(const char *name) {
  return tess_task_create(schedule, DESC(task, .name = name, .run = run), NULL);
}

static tess_status_t add_part(const char *name) {
  return tess_part_create(world, DESC(part, .name = name), NULL);
}

static void assert_limit(tess_status_t (*add)(const char *name), int limit) {
  host.byte_cap = 256 << 20;
  world = make_world(DESC(world, .extent = {8, 8}));
  assert_ok(tess_schedule_create(world, NULL, &schedule));
  char name[16];
  const int own_parts = add == add_part ? (int)tess_part_find(world, "tess.schedule").id : 0;
  for (int i = own_parts + 1; i <= limit; i++) {
    (void)snprintf(name, sizeof name, "%d", i);
    assert_ok(add(name));
  }
  assert_refused(add("one more"), TESS_ERROR_LIMIT, name);
  tess_world_destroy(world);
}

static void a_world_holds_as_much_as_is_stated_and_no_more(void **state) {
  assert_limit(add_field, TESS_MAX_FIELDS);
  assert_limit(add_component, TESS_MAX_COMPONENTS);
  assert_limit(add_task, TESS_MAX_TASKS);
  assert_limit(add_part, TESS_MAX_PARTS);
}

static void a_crowd_takes_as_many_classes_as_is_stated_and_no_more(void **state) {
  world = make_world(DESC(world, .extent = {TESS_MAX_CROWD_CLASSES + 1}));
  tess_crowd_t *crowd;
  assert_ok(tess_crowd_create(world, NULL, &crowd));
  for (int32_t x = 0; x <= TESS_MAX_CROWD_CLASSES; x++) {
    tess_nav_t *nav;
    assert_ok(tess_nav_create(world, NULL, &nav));
    assert_int_equal(tess_agent_spawn(crowd, nav, AT(x, 0), &(tess_agent_t){0}),
                     x < TESS_MAX_CROWD_CLASSES ? TESS_OK : TESS_ERROR_LIMIT);
  }
  tess_world_destroy(world);
}

static void too_much_is_refused_before_memory_is_asked_for(void **state) {
  host.byte_cap = 256 << 20;
  assert_refused(tess_world_create(
                     DESC(world, .extent = {1 << 15, (1 << 15) + 1}, .hooks = &host.hooks), &world),
                 TESS_ERROR_LIMIT, "tiles");
  world = make_world(DESC(world, TESS_WORLD_SPARSE, {TESS_MAX_COORD, TESS_MAX_COORD}));
  assert_refused(tess_chunks_load(world, world_bounds(world)), TESS_ERROR_LIMIT, "resident");
  assert_refused(tess_entities_spawn(world, NULL, 0, NULL, TESS_MAX_ENTITIES + 1), TESS_ERROR_LIMIT,
                 "");
  tess_crowd_t *crowd;
  assert_ok(tess_crowd_create(world, NULL, &crowd));
  assert_refused(tess_crowd_reserve(crowd, TESS_MAX_AGENTS + 1, 0), TESS_ERROR_LIMIT, "agents");
  tess_world_destroy(world);
  assert_false(host.was_capped);
}

/* Every count and length in an archive is a word of it. */
static void no_word_of_a_small_archive_can_claim_much_memory(void **state) {
  static town_t town;
  host.byte_cap = 256 << 20;
  town_set_up(&town, TOWN_SPARSE, NULL);
  assert_ok(tess_schedule_seal(town.schedule));
  town_found(&town);
  for (int tick = 0; tick < 3; tick++) assert_ok(town_tick(&town));
  const saved_t saved = save_world(town.world);
  for (size_t at = 0; at < saved.size - 8; at += 4) {
    uint32_t *word = (uint32_t *)(void *)(saved.bytes + at);
    const uint32_t was = *word;
    if (was == 0 || was > 1 << 16) continue; /* padding, text or a hash */
    *word = 1 << 28;
    repair_checksum(saved);
    (void)load_saved(saved, town.world, NULL);
    if (host.was_capped) fail_msg("the word at %d: %s", (int)at, host.message);
    *word = was;
  }
  free(saved.bytes);
  tess_world_destroy(town.world);
}

static void a_header_that_claims_a_huge_archive_costs_little(void **state) {
  tessi_archive_header_t header = {.format = TESS_ARCHIVE_FORMAT,
                                   .bytes = TESS_MAX_ARCHIVE_BYTES - 7};
  memcpy(header.magic, TESSI_ARCHIVE_MAGIC, sizeof header.magic);
  const saved_t saved = {(uint8_t *)&header, sizeof header};
  tess_archive_t *archive;
  host.byte_cap = 1 << 20;
  assert_refused(read_saved(saved, &archive), TESS_ERROR_CORRUPT, "cut short");
  header.bytes += 8;
  assert_refused(read_saved(saved, &archive), TESS_ERROR_CORRUPT, "impossible length");
}

RUN_TESTS(TEST(a_world_holds_as_much_as_is_stated_and_no_more),
          TEST(a_crowd_takes_as_many_classes_as_is_stated_and_no_more),
          TEST(too_much_is_refused_before_memory_is_asked_for),
          TEST(no_word_of_a_small_archive_can_claim_much_memory),
          TEST(a_header_that_claims_a_huge_archive_costs_little))
