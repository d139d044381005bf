#include "support/archives.h"
#include "support/entities.h"

#include <stdlib.h>
#include <string.h>

static tess_heap_t *heap_of(tess_world_t *world) {
  tess_heap_t *heap = NULL;
  assert_ok(tess_world_heap(world, &heap));
  return heap;
}

static tess_buffer_t make_text(tess_heap_t *heap, tess_entity_t owner, const char *text) {
  tess_buffer_t buffer = {0};
  assert_ok(tess_buffer_create(heap, owner, &buffer));
  assert_ok(tess_buffer_splice(heap, buffer, 0, 0, text, strlen(text)));
  return buffer;
}

static const char *text_of(const tess_heap_t *heap, tess_buffer_t buffer) {
  const void *bytes;
  size_t length;
  if (tess_buffer_read(heap, buffer, &bytes, &length) != TESS_OK) return "(gone)";
  assert_int_equal(strlen(bytes), length);
  return bytes;
}

static void splicing_inserts_overwrites_erases_and_appends(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {8, 8}));
  tess_heap_t *heap = heap_of(world);
  const tess_buffer_t name = make_text(heap, (tess_entity_t){0}, "ant");
  assert_ok(tess_buffer_splice(heap, name, SIZE_MAX, 0, " hill", 5));
  assert_ok(tess_buffer_splice(heap, name, 0, 3, "termite", 7));
  assert_string_equal(text_of(heap, name), "termite hill");
  assert_ok(tess_buffer_splice(heap, name, 1, 6, text_of(heap, name) + 8, 4));
  assert_string_equal(text_of(heap, name), "thill hill");
  assert_ok(tess_buffer_splice(heap, name, 2, SIZE_MAX, NULL, 0));
  assert_string_equal(text_of(heap, name), "th");
  assert_refused(tess_buffer_splice(heap, name, 0, 0, "", SIZE_MAX), TESS_ERROR_LIMIT, "2 GiB");

  assert_ok(tess_buffer_destroy(heap, name));
  assert_string_equal(text_of(heap, make_text(heap, (tess_entity_t){0}, "")), "");
  assert_refused(tess_buffer_splice(heap, name, 0, 0, "x", 1), TESS_ERROR_STALE,
                 "not a live buffer");
  tess_world_destroy(world);
}

static void buffers_end_with_their_owner(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {8, 8}));
  tess_heap_t *heap = heap_of(world);
  const tess_component_t tag = make_tag(world, "tag", 0);
  const tess_entity_t ann = SPAWN(world, tag), bob = SPAWN(world, tag);
  const tess_buffer_t anns[] = {make_text(heap, ann, "a"), make_text(heap, ann, "b"),
                                make_text(heap, ann, "c")};
  const tess_buffer_t bobs = make_text(heap, bob, "d");
  assert_ok(tess_buffer_destroy(heap, anns[1]));
  assert_ok(tess_entities_remove(world, tag, &ann, 1));
  assert_string_equal(text_of(heap, anns[0]), "a");
  assert_ok(tess_entities_despawn(world, &ann, 1));
  for (int i = 0; i < 3; i++) assert_string_equal(text_of(heap, anns[i]), "(gone)");
  assert_string_equal(text_of(heap, bobs), "d");
  tess_buffer_t late;
  assert_refused(tess_buffer_create(heap, ann, &late), TESS_ERROR_STALE, "owner");
  tess_world_destroy(world);
}

static void use_heap(void *world) {
  make_text(heap_of(world), (tess_entity_t){0}, "more");
  (void)tess_entities_despawn(world, &(tess_entity_t){UINT64_C(1) << 32}, 1);
}

static void buffers_are_state(void **state) {
  tess_world_t *worlds[2];
  for (int i = 0; i < 2; i++) heap_of(worlds[i] = make_world(DESC(world, .extent = {8, 8})));
  tess_heap_t *heap = heap_of(worlds[0]);
  tess_entity_t ann;
  assert_ok(tess_entities_spawn(worlds[0], NULL, 0, &ann, 1));
  const tess_buffer_t spare = make_text(heap, ann, "spare"), name = make_text(heap, ann, "ann");
  assert_ok(tess_buffer_destroy(heap, spare));
  make_text(heap, ann, "queen");

  tess_snapshot_t *snapshot = make_snapshot(worlds[0]);
  const uint64_t hash = world_hash(worlds[0]);
  assert_ok(tess_buffer_splice(heap, name, 0, 1, "A", 1));
  assert_int_not_equal(world_hash(worlds[0]), hash);
  assert_ok(tess_entities_despawn(worlds[0], &ann, 1));
  assert_ok(tess_snapshot_restore(snapshot));
  assert_int_equal(world_hash(worlds[0]), hash);

  copy_state(worlds[0], worlds[1]);
  saved_t saved = save_world(worlds[1]);
  load_forgeries(saved, TESS_PART_HEAP, worlds[1], 200, use_heap, worlds[1]);
  free(saved.bytes);
  uint64_t next[2];
  for (int i = 0; i < 2; i++) {
    assert_string_equal(text_of(heap_of(worlds[i]), name), "ann");
    assert_ok(tess_entities_despawn(worlds[i], &ann, 1));
    next[i] = make_text(heap_of(worlds[i]), (tess_entity_t){0}, "").id;
    tess_world_destroy(worlds[i]);
  }
  assert_int_equal(next[0], next[1]);
}

static tess_status_t christen(void *context, tess_slice_t *slice) {
  tess_buffer_t *name = context;
  assert_refused(tess_buffer_create(heap_of(slice->world), (tess_entity_t){0}, name),
                 TESS_ERROR_STATE, "read-only");
  void *heap;
  tess_entity_t child;
  assert_ok(
      tess_slice_part(slice, tess_part_find(slice->world, TESS_PART_HEAP), TESS_WRITE, &heap));
  assert_ok(tess_slice_spawn(slice, NULL, 0, &child, 1));
  *name = make_text(heap, child, "newborn");
  return slice->tick == 2 ? tess_slice_despawn(slice, &child, 1) : TESS_OK;
}

static void a_task_that_declares_the_heap_can_name_its_spawns(void **state) {
  const game_t game = make_game(NULL);
  tess_heap_t *heap = heap_of(game.world);
  tess_buffer_t name;
  TASK(game, .name = "christen", .run = christen, .context = &name, .flags = TESS_TASK_SPAWNS,
       ACCESS({TESS_WRITE, .part = tess_part_find(game.world, TESS_PART_HEAP)}));
  assert_ok(tess_schedule_seal(game.schedule));
  run_ticks(game, 1);
  assert_string_equal(text_of(heap, name), "newborn");
  run_ticks(game, 1);
  assert_string_equal(text_of(heap, name), "(gone)");
  tess_world_destroy(game.world);
}

/* Buffers are hashed and copied a shelf at a time, and an owner's may lie on several. */
static void every_snapshot_returns_to_its_buffers(void **state) {
  enum { OWNERS = 40, TEXTS = 400, KEPT = 3 };
  static struct {
    tess_entity_t owners[OWNERS];
    tess_buffer_t texts[TEXTS]; /* text i is for owner i % OWNERS */
    uint64_t values[TEXTS];
  } now, then[KEPT];
  tess_world_t *worlds[] = {make_world(DESC(world, .extent = {8, 8})),
                            make_world(DESC(world, .extent = {8, 8}))};
  tess_world_t *world = worlds[0];
  tess_heap_t *heap;
  for (int i = 1; i >= 0; i--) assert_ok(tess_world_heap(worlds[i], &heap));
  assert_ok(tess_entities_spawn(world, NULL, 0, now.owners, OWNERS));
  tess_snapshot_t *snapshots[KEPT];
  for (uint32_t k = 0; k < KEPT; k++) {
    snapshots[k] = make_snapshot(world);
    then[k] = now;
  }
  dice_t dice = {4};
  for (uint32_t round = 0; round < 300; round++) {
    for (uint32_t changes = roll(&dice, 200) >> roll(&dice, 8); changes > 0; changes--) {
      const uint32_t i = roll(&dice, TEXTS), owner = i % OWNERS;
      if (roll(&dice, 30) == 0) {
        assert_ok(tess_entities_despawn(world, &now.owners[owner], 1));
        assert_ok(tess_entities_spawn(world, NULL, 0, &now.owners[owner], 1));
        for (uint32_t k = owner; k < TEXTS; k += OWNERS) {
          assert_int_equal(tess_buffer_destroy(heap, now.texts[k]), TESS_ERROR_STALE);
          now.texts[k].id = 0;
        }
      }
      if (!now.texts[i].id) assert_ok(tess_buffer_create(heap, now.owners[owner], &now.texts[i]));
      now.values[i] = roll64(&dice);
      assert_ok(tess_buffer_splice(heap, now.texts[i], 0, SIZE_MAX, &now.values[i], 8));
    }
    const uint32_t k = roll(&dice, KEPT);
    if (roll(&dice, 3)) {
      assert_ok(tess_snapshot_take(snapshots[k]));
      then[k] = now;
    } else {
      assert_ok(tess_snapshot_restore(snapshots[k]));
      now = then[k];
    }
    copy_state(world, worlds[round % 16 > 0]);
    for (uint32_t i = 0; i < TEXTS; i++) {
      const void *bytes = &now.values[i];
      if (now.texts[i].id) assert_ok(tess_buffer_read(heap, now.texts[i], &bytes, &(size_t){0}));
      assert_int_equal(*(const uint64_t *)bytes, now.values[i]);
    }
  }
  for (int i = 0; i < 2; i++) tess_world_destroy(worlds[i]);
}

static tess_status_t name_the_dead(void *dead, tess_slice_t *slice) {
  assert_refused(
      tess_buffer_create(heap_of(slice->world), *(const tess_entity_t *)dead, &(tess_buffer_t){0}),
      TESS_ERROR_STALE, "not a live entity");
  return TESS_OK;
}

/* In a tick, an id that is a slot's next may be a spawn that has not been committed. */
static void no_id_of_a_worn_out_slot_can_own_a_buffer(void **state) {
  const game_t games[] = {make_game(NULL), make_game(NULL)};
  tess_entity_t dead;
  for (size_t i = 0; i < COUNT(games); i++) {
    heap_of(games[i].world);
    TASK(games[i], .name = "name", .run = name_the_dead, .context = &dead);
    assert_ok(tess_schedule_seal(games[i].schedule));
  }
  tess_entity_t first = {0}, last = {0}, next;
  for (;; last = next) {
    assert_ok(tess_entities_spawn(games[0].world, NULL, 0, &next, 1));
    if (!first.id) first = next;
    if ((uint32_t)next.id != (uint32_t)first.id) break;
    assert_ok(tess_entities_despawn(games[0].world, &next, 1));
  }
  copy_state(games[0].world, games[1].world);
  for (size_t i = 0; i < COUNT(games); i++) {
    dead = first;
    run_ticks(games[i], 1);
    dead = last;
    run_ticks(games[i], 1);
    tess_world_destroy(games[i].world);
  }
}

RUN_TESTS(TEST(every_snapshot_returns_to_its_buffers),
          TEST(splicing_inserts_overwrites_erases_and_appends), TEST(buffers_end_with_their_owner),
          TEST(buffers_are_state), TEST(a_task_that_declares_the_heap_can_name_its_spawns),
          TEST(no_id_of_a_worn_out_slot_can_own_a_buffer))
