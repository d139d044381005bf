#include "support/archives.h"
#include "support/entities.h"
#include "world/world.h"

static tess_world_t *plain_world(void) {
  return make_world(DESC(world, .extent = {8, 8}));
}

static void values_come_from_one_each_one_for_all_or_the_default(void **state) {
  tess_world_t *world = plain_world();
  const tess_component_t a = make_number(world, "a", 0), b = make_number(world, "b", 0);
  tess_component_t c;
  assert_ok(tess_component_create(world,
                                  DESC(component, .name = "c", .value_size = 4, .member_count = 1,
                                       .members = &(tess_member_t){"n", TESS_TYPE_U32},
                                       .default_value = &(uint32_t){9}),
                                  &c));
  const uint32_t each[] = {1, 2, 3}, all = 7;
  const tess_values_t values[] = {
      {a, .values = each, .bytes = sizeof each}, {b, .values = &all, .bytes = sizeof all}, {c}};
  tess_entity_t entities[3];
  assert_ok(tess_entities_spawn(world, values, 3, entities, 3));
  for (uint32_t i = 0; i < 3; i++) {
    assert_int_equal(number_of(world, entities[i], a), each[i]);
    assert_int_equal(number_of(world, entities[i], b), 7);
    assert_int_equal(number_of(world, entities[i], c), 9);
  }
  assert_int_equal(tess_component_find(world, "c").id, c.id);
  assert_int_equal(tess_component_find(world, "d").id, 0);
  tess_world_destroy(world);
}

static void a_stale_id_is_refused_and_changes_nothing(void **state) {
  tess_world_t *world = plain_world();
  const tess_component_t a = make_number(world, "a", 0), b = make_number(world, "b", 0);
  tess_entity_t pair[] = {SPAWN(world, a), SPAWN(world, a)};
  assert_ok(tess_entities_despawn(world, &pair[1], 1));
  const tess_entity_t heir = SPAWN(world, a);
  assert_int_not_equal(heir.id, pair[1].id);

  const uint64_t hash = world_hash(world);
  uint32_t values[] = {5, 5};
  assert_refused(tess_entities_despawn(world, pair, 2), TESS_ERROR_STALE, "not a live entity");
  assert_refused(tess_entities_add(world, b, pair, 2, NULL, 0), TESS_ERROR_STALE, "not a live");
  assert_refused(tess_entities_set(world, a, pair, 2, values, 8), TESS_ERROR_STALE, "not a live");
  assert_refused(tess_entities_get(world, b, pair, 1, values, 4, NULL), TESS_ERROR_STALE,
                 "has no \"b\"");
  assert_int_equal(world_hash(world), hash);

  uint8_t found[2];
  assert_ok(tess_entities_get(world, a, pair, 2, values, 8, found));
  assert_true(found[0] == 1 && found[1] == 0 && values[0] == 0 && values[1] == 5);
  assert_false(is_alive(world, (tess_entity_t){0}));
  tess_world_destroy(world);
}

static void an_id_stays_dead_when_its_generation_runs_out(void **state) {
  tess_world_t *world = plain_world();
  const tess_component_t a = make_number(world, "a", 0);
  const tess_entity_t first = SPAWN(world, a);
  assert_ok(tess_entities_despawn(world, &first, 1));
  world->ids.slots.items[0].generation = TESSI_LAST_GENERATION - 3;
  for (int i = 0; i < 4; i++) {
    const tess_entity_t next = SPAWN(world, a);
    assert_int_equal(tessi_id_index(next.id), i >= 2);
    assert_false(is_alive(world, first));
    assert_ok(tess_entities_despawn(world, &next, 1));
  }
  tess_world_destroy(world);
}

/* Ids are hashed and copied in blocks, and only those that have changed. */
static void every_snapshot_returns_to_its_ids(void **state) {
  enum { MOST = 5 * TESSI_ID_BLOCK, KEPT = 4 };
  static struct {
    tess_entity_t ids[MOST];
    uint32_t count;
  } now, then[KEPT];
  tess_world_t *world = plain_world();
  const tess_values_t a = {make_number(world, "a", 0)};
  tess_snapshot_t *snapshots[KEPT];
  for (uint32_t i = 0; i < KEPT; i++) snapshots[i] = make_snapshot(world);
  dice_t dice = {9};
  for (uint32_t round = 0; round < 200; round++) {
    const uint32_t k = roll(&dice, KEPT), count = roll(&dice, MOST) >> roll(&dice, 12);
    if (count > now.count)
      assert_ok(tess_entities_spawn(world, &a, 1, now.ids + now.count, count - now.count));
    else
      assert_ok(tess_entities_despawn(world, now.ids + count, now.count - count));
    now.count = count;
    if (roll(&dice, 2)) {
      assert_ok(tess_snapshot_take(snapshots[k]));
      then[k] = now;
    } else {
      assert_ok(tess_snapshot_restore(snapshots[k]));
      now = then[k];
    }
    assert_ok(tess_entities_get(world, a.component, now.ids, now.count, NULL, 0, NULL));
    tess_world_t *fresh = plain_world();
    make_number(fresh, "a", 0);
    copy_state(world, fresh);
    tess_world_destroy(fresh);
  }
  tess_world_destroy(world);
}

static void the_order_of_registration_does_not_matter(void **state) {
  const char *names[] = {"a", "b", "c"};
  uint64_t hashes[2];
  tess_world_t *worlds[] = {plain_world(), plain_world()};
  for (int w = 0; w < 2; w++)
    for (int i = 0; i < 3; i++) make_number(worlds[w], names[w ? 2 - i : i], 0);
  for (int w = 0; w < 2; w++) {
    const tess_component_t a = tess_component_find(worlds[w], "a"),
                           c = tess_component_find(worlds[w], "c");
    set_number(worlds[w], SPAWN(worlds[w], a, c), c, 4);
    set_number(worlds[w], SPAWN(worlds[w], a), a, 5);
    hashes[w] = world_hash(worlds[w]);
    tess_world_destroy(worlds[w]);
  }
  assert_int_equal(hashes[0], hashes[1]);
}

static void the_hash_sees_every_member_and_no_padding(void **state) {
  tess_world_t *world = plain_world();
  const tess_member_t members[] = {{"small", TESS_TYPE_U8, 0}, {"large", TESS_TYPE_U32, 4}};
  tess_component_t padded;
  assert_ok(tess_component_create(
      world,
      DESC(component, .name = "padded", .value_size = 8, .members = members, .member_count = 2),
      &padded));
  const tess_component_t total = make_number(world, "total", TESS_COMPONENT_SINGLETON);
  const tess_entity_t entity = SPAWN(world, padded);
  const uint64_t hash = world_hash(world);
  for (int byte = 0; byte < 8; byte++) {
    uint8_t value[8] = {0};
    value[byte] = 1;
    assert_ok(tess_entities_set(world, padded, &entity, 1, value, 8));
    assert_int_equal(world_hash(world) == hash, byte >= 1 && byte <= 3);
  }
  assert_ok(tess_entities_set(world, padded, &entity, 1, NULL, 0));
  assert_int_equal(world_hash(world), hash);
  uint32_t sum = 3;
  assert_ok(tess_singleton_set(world, total, &sum, 4));
  assert_int_not_equal(world_hash(world), hash);
  sum = 0;
  assert_ok(tess_singleton_get(world, total, &sum, 4));
  assert_int_equal(sum, 3);
  tess_world_destroy(world);
}

static tess_status_t try_to_spawn(void *world, const tess_rows_t *rows) {
  assert_int_equal((uintptr_t)rows->columns[0] % 16, 0);
  assert_in_range(rows->count, 1, TESS_CLUSTER_ROWS);
  assert_refused(tess_entities_spawn(world, NULL, 0, NULL, 1), TESS_ERROR_STATE, "frozen");
  return TESS_ERROR_CALLBACK;
}

static void a_visit_freezes_membership_and_passes_failures_on(void **state) {
  tess_world_t *world = plain_world();
  const tess_component_t a = make_number(world, "a", 0);
  assert_ok(tess_entities_spawn(world, &(tess_values_t){a}, 1, NULL, 3000));
  assert_int_equal(tess_query_visit(QUERY(world, {a}), 0, try_to_spawn, world),
                   TESS_ERROR_CALLBACK);
  assert_int_equal(tess_query_count(QUERY(world, {a, TESS_WITH})), 3000);
  tess_world_destroy(world);
}

static void mistakes_are_named(void **state) {
  tess_world_t *world = plain_world();
  const tess_component_t a = make_number(world, "a", 0),
                         one = make_number(world, "one", TESS_COMPONENT_SINGLETON);
  const tess_component_t up = make_tag(world, "up", 1), down = make_tag(world, "down", 1);
  tess_component_t made;
  tess_query_t *query;
  assert_refused(tess_component_create(world, DESC(component, .name = "a"), &made),
                 TESS_ERROR_ARGUMENT, "taken");
  assert_refused(tess_component_create(world, DESC(component, .name = "b", .value_size = 4), &made),
                 TESS_ERROR_ARGUMENT, "members must describe");
  assert_refused(tess_component_create(world, DESC(component, .name = "b", .flags = 3), &made),
                 TESS_ERROR_ARGUMENT, "at most one flag");
  assert_refused(tess_component_create(
                     world, DESC(component, .name = "b", .flags = TESS_COMPONENT_POSITION), &made),
                 TESS_ERROR_STATE, "no tiers");
  assert_refused(tess_entities_spawn(world, LIST(tess_values_t, {up}, {down}), NULL, 1),
                 TESS_ERROR_ARGUMENT, "both \"up\" and \"down\"");
  assert_refused(tess_entities_spawn(world, LIST(tess_values_t, {one}), NULL, 1),
                 TESS_ERROR_ARGUMENT, "is a singleton");
  assert_refused(tess_entities_spawn(world, LIST(tess_values_t, {a, 0, &made, 8}), NULL, 3),
                 TESS_ERROR_ARGUMENT, "bytes is 8");
  assert_refused(tess_entities_spawn(world, NULL, 0, NULL, UINT32_MAX), TESS_ERROR_LIMIT, "count");
  assert_refused(tess_singleton_get(world, a, &made, 4), TESS_ERROR_ARGUMENT, "not a singleton");
  assert_refused(
      tess_query_create(world, DESC(query, .terms = &(tess_term_t){up}, .term_count = 1), &query),
      TESS_ERROR_ARGUMENT, "is a tag");
  assert_refused(
      tess_query_create(world, DESC(query, .terms = &(tess_term_t){{77}}, .term_count = 1), &query),
      TESS_ERROR_ARGUMENT, "component 77");
  tess_world_destroy(world);
}

/* A call that fails must leave the hash as it was. */
#define TRY_UNCHANGED(call)                                                                        \
  do {                                                                                             \
    const uint64_t hash = world_hash(world);                                                       \
    const tess_status_t status = (call);                                                           \
    if (status != TESS_OK) assert_int_equal(world_hash(world), hash);                              \
    if (status != TESS_OK) return status;                                                          \
  } while (0)

static tess_status_t use_entities(tess_world_t *world) {
  enum { MANY = 1100 };
  static tess_entity_t entities[MANY];
  const tess_component_t a = {1}, b = {2}, t = {3};
  tess_query_t *query;
  TRY_UNCHANGED(tess_query_create(
      world, DESC(query, .terms = &(tess_term_t){a}, .term_count = 1, .flags = TESS_QUERY_CHANGED),
      &query));
  TRY_UNCHANGED(tess_entities_spawn(world, &(tess_values_t){a}, 1, entities, 20));
  TRY_UNCHANGED(tess_entities_spawn(world, &(tess_values_t){a}, 1, entities, MANY));
  TRY_UNCHANGED(tess_entities_add(world, t, entities, 100, NULL, 0));
  TRY_UNCHANGED(tess_entities_add(world, b, entities, MANY, NULL, 0));
  TRY_UNCHANGED(tess_entities_despawn(world, entities, 50));
  tess_component_t late;
  TRY_UNCHANGED(tess_component_create(world, DESC(component, .name = "late"), &late));
  return TESS_OK;
}

static tess_status_t attempt(void) {
  const uint64_t failing = host.failing_allocation - host.allocations;
  host.failing_allocation = 0;
  tess_world_t *world = plain_world();
  make_number(world, "a", 0);
  make_number(world, "b", 0);
  make_number(world, "t", TESS_COMPONENT_TRANSIENT);
  host.failing_allocation = host.allocations + failing;
  const tess_status_t status = use_entities(world);
  tess_world_destroy(world);
  return status;
}

static void any_allocation_may_fail(void **state) {
  fail_each_allocation(attempt);
}

RUN_TESTS(TEST(values_come_from_one_each_one_for_all_or_the_default),
          TEST(a_stale_id_is_refused_and_changes_nothing),
          TEST(an_id_stays_dead_when_its_generation_runs_out),
          TEST(every_snapshot_returns_to_its_ids), TEST(the_order_of_registration_does_not_matter),
          TEST(the_hash_sees_every_member_and_no_padding),
          TEST(a_visit_freezes_membership_and_passes_failures_on), TEST(mistakes_are_named),
          TEST(any_allocation_may_fail))
