/* Frozen membership, and temporary ids. */
#include "support/entities.h"

#include <string.h>

typedef struct {
  game_t game;
  tess_component_t energy, age;
  uint32_t counted;
} herd_t;

static tess_status_t starve(void *context, tess_slice_t *slice) {
  const uint32_t *energy = slice->columns[0];
  for (uint32_t i = 0; i < slice->count; i++)
    if (energy[i] == 0) assert_ok(tess_slice_despawn(slice, &slice->entities[i], 1));
  return TESS_OK;
}

static tess_status_t breed_in_tick_5(void *context, tess_slice_t *slice) {
  const herd_t *herd = context;
  const tess_values_t young[] = {{herd->energy, 0, &(uint32_t){1}, 4}, {herd->age}};
  return tess_slice_spawn(slice, young, 2, NULL, slice->tick == 5 ? 2 * slice->count : 0);
}

static tess_status_t grow_older(void *context, tess_slice_t *slice) {
  ((herd_t *)context)->counted += slice->count;
  for (uint32_t i = 0; i < slice->count; i++) ((uint32_t *)slice->columns[0])[i]++;
  return TESS_OK;
}

static tess_status_t count_by_age(void *context, const tess_rows_t *rows) {
  for (uint32_t i = 0; i < rows->count; i++)
    ((uint32_t *)context)[((const uint32_t *)rows->columns[0])[i]]++;
  return TESS_OK;
}

static void the_dead_finish_their_tick_and_the_newborn_start_in_the_next(void **state) {
  herd_t herd = {make_game(NULL)};
  tess_world_t *world = herd.game.world;
  herd.energy = make_number(world, "energy", 0);
  herd.age = make_number(world, "age", 0);
  for (uint32_t i = 0; i < 100; i++)
    set_number(world, SPAWN(world, herd.energy, herd.age), herd.energy, i % 10 >= 3);
  const tess_query_t *fed = QUERY(world, {herd.energy}),
                     *aged = QUERY(world, {herd.age, TESS_WRITE});
  TASK(herd.game, .name = "starve", .run = starve, .query = fed);
  TASK(herd.game, .name = "breed", .run = breed_in_tick_5, .context = &herd, .query = fed,
       .flags = TESS_TASK_SPAWNS);
  TASK(herd.game, .name = "age", .run = grow_older, .context = &herd, .query = aged);
  assert_ok(tess_schedule_seal(herd.game.schedule));

  const uint32_t given[] = {100, 70, 70, 70, 70, 210}, after[] = {70, 70, 70, 70, 210, 210};
  for (uint32_t tick = 1; tick <= 6; tick++) {
    herd.counted = 0;
    run_ticks(herd.game, 1);
    assert_int_equal(herd.counted, given[tick - 1]);
    assert_int_equal(tess_query_count(fed), after[tick - 1]);
    uint32_t by_age[8] = {0};
    assert_ok(tess_query_visit(aged, 0, count_by_age, by_age));
    assert_int_equal(by_age[tick], 70);
    if (tick >= 5) assert_int_equal(by_age[tick - 5], 140);
  }
  tess_world_destroy(world);
}

static tess_status_t command_the_dead(void *context, tess_slice_t *slice) {
  const tess_component_t *hat = context;
  assert_refused(tess_entities_despawn(slice->world, slice->entities, 1), TESS_ERROR_STATE,
                 "frozen");
  assert_refused(tess_slice_spawn(slice, NULL, 0, NULL, 1), TESS_ERROR_STATE, "TESS_TASK_SPAWNS");
  assert_ok(tess_slice_despawn(slice, slice->entities, 1));
  assert_ok(tess_slice_despawn(slice, slice->entities, 1));
  assert_ok(tess_slice_remove(slice, *hat, slice->entities, 2));
  return tess_slice_add(slice, *hat, slice->entities, 2, &(uint32_t){7}, 4);
}

static void commands_on_the_dead_are_counted_and_ignored(void **state) {
  for (uint32_t flags = 0; flags <= TESS_COMPONENT_TRANSIENT; flags += TESS_COMPONENT_TRANSIENT) {
    const game_t game = make_game(NULL);
    tess_component_t hat = make_number(game.world, "hat", flags);
    const tess_entity_t first = SPAWN(game.world, hat), second = SPAWN(game.world, hat);
    TASK(game, .name = "command", .run = command_the_dead, .context = &hat,
         .query = QUERY(game.world, {hat}));
    assert_ok(tess_schedule_seal(game.schedule));
    run_ticks(game, 1);
    assert_true(!is_alive(game.world, first) && number_of(game.world, second, hat) == 7);
    assert_int_equal(last_tick(game).ignored_commands, 3);
    tess_world_destroy(game.world);
  }
}

enum { PARENTS = 2500 };

typedef struct {
  game_t game;
  tess_component_t child[2], sibling, youngest;
  tess_stream_t births;
  tess_task_t christening;
  tess_entity_t parents[PARENTS];
  tess_entity_t seen[PARENTS], announced[2 * PARENTS], christened, alone;
  uint32_t announcements;
} family_t;

/* Every parent has twins, and passes their ids everywhere that a temporary id may go. */
static tess_status_t have_twins(void *context, tess_slice_t *slice) {
  const family_t *family = context;
  tess_entity_t *children = slice->columns[0], twin;
  tess_status_t status = TESS_OK;
  for (uint32_t i = 0; i < slice->count; i++) {
    status |= tess_slice_spawn(slice, NULL, 0, &children[i], 1);
    status |=
        tess_slice_spawn(slice, &(tess_values_t){family->sibling, 0, &children[i], 8}, 1, &twin, 1);
    status |= tess_slice_add(slice, family->sibling, &children[i], 1, &twin, 8);
    status |= tess_slice_send(slice, family->births, &children[i], 1, 8);
  }
  return status;
}

static tess_status_t have_one_more(void *context, tess_slice_t *slice) {
  const family_t *family = context;
  void *youngest;
  tess_status_t status = tess_slice_singleton(slice, family->youngest, TESS_WRITE, &youngest);
  status |= tess_slice_spawn(slice, NULL, 0, youngest, 1);
  return status | tess_slice_start(slice, family->christening, youngest, 8, NULL);
}

static tess_status_t look_on(void *context, tess_slice_t *slice) {
  family_t *family = context;
  memcpy(family->announced, slice->events, slice->event_count * sizeof(tess_entity_t));
  family->announcements = slice->event_count;
  return tess_slice_get(slice, family->child[0], family->parents, PARENTS, family->seen,
                        sizeof family->seen, NULL);
}

static tess_status_t christen(void *context, tess_slice_t *slice) {
  ((family_t *)context)->christened = *(const tess_entity_t *)slice->state;
  return TESS_OK;
}

static tess_status_t spawn_alone(void *context, tess_slice_t *slice) {
  return tess_slice_spawn(slice, NULL, 0, &((family_t *)context)->alone, 1);
}

static void found_family(family_t *family, tess_pool_t *pool) {
  const game_t game = make_game(pool);
  tess_world_t *world = game.world;
  *family = (family_t){game, {make_link(world, "child 0", 0), make_link(world, "child 1", 0)}};
  family->sibling = make_link(world, "sibling", 0);
  family->youngest = make_link(world, "youngest", TESS_COMPONENT_SINGLETON);
  family->births = make_stream(game, "births", TESS_TYPE_ID, 0);
  assert_ok(tess_entities_spawn(world, LIST(tess_values_t, {family->child[0]}, {family->child[1]}),
                                family->parents, PARENTS));
  family->christening = TASK(game, .name = "christen", .run = christen, .context = family,
                             .cadence = TESS_CADENCE_JOB, .state_size = 8,
                             .members = &(tess_member_t){"who", TESS_TYPE_ID}, .member_count = 1);
  for (int i = 0; i < 2; i++)
    TASK(game, .name = "twins", .run = have_twins, .context = family, .flags = TESS_TASK_SPAWNS,
         .query = QUERY(world, {family->child[i], TESS_WRITE}),
         ACCESS({TESS_WRITE, .stream = family->births}));
  TASK(game, .name = "more", .run = have_one_more, .context = family, .flags = TESS_TASK_SPAWNS,
       ACCESS({TESS_WRITE, family->youngest}));
  TASK(game, .name = "look", .run = look_on, .context = family, .stream = family->births,
       ACCESS({TESS_READ, family->child[0]}));
  TASK(game, .name = "alone", .run = spawn_alone, .context = family);
  assert_ok(tess_schedule_seal(game.schedule));
}

static uint64_t nth_id(uint32_t index) {
  return UINT64_C(1) << 32 | index;
}

static uint64_t link_of(const family_t *family, tess_entity_t entity, tess_component_t link) {
  uint64_t id = 0;
  assert_ok(tess_entities_get(family->game.world, link, &entity, 1, &id, sizeof id, NULL));
  return id;
}

static void temporary_ids_become_those_that_one_thread_would_give(void **state) {
  static family_t family;
  for (uint32_t threads = 1; threads <= 4; threads += 3) {
    tess_pool_t *pool = make_eager_pool(threads);
    found_family(&family, pool);
    run_ticks(family.game, 1);
    assert_int_equal(family.announcements, 2 * PARENTS);
    for (uint32_t i = 0; i < 2 * PARENTS; i++) {
      const tess_entity_t child = {nth_id(PARENTS + 2 * i)}, twin = {child.id + 1};
      assert_int_equal(link_of(&family, family.parents[i % PARENTS], family.child[i / PARENTS]),
                       child.id);
      assert_true(family.announced[i].id == child.id &&
                  (i >= PARENTS || family.seen[i].id == child.id));
      assert_int_equal(link_of(&family, child, family.sibling), twin.id);
      assert_int_equal(link_of(&family, twin, family.sibling), child.id);
    }
    uint64_t youngest;
    assert_ok(tess_singleton_get(family.game.world, family.youngest, &youngest, 8));
    assert_true(youngest == nth_id(5 * PARENTS) && family.christened.id == youngest);
    assert_int_equal(family.alone.id, nth_id(5 * PARENTS + 1));
    tess_world_destroy(family.game.world);
    tess_pool_destroy(pool);
  }
}

static tess_status_t replace_some(void *context, tess_slice_t *slice) {
  const tess_component_t *components = context;
  const uint32_t count = slice->count / 4;
  tess_status_t status = tess_slice_despawn(slice, slice->entities, count);
  if (status == TESS_OK)
    status = tess_slice_spawn(slice, &(tess_values_t){components[0]}, 1, NULL, count);
  if (status != TESS_OK) return status;
  if (slice->tick % 2)
    return tess_slice_add(slice, components[1], slice->entities + count, count, NULL, 0);
  return tess_slice_remove(slice, components[1], slice->entities, slice->count);
}

static game_t make_churn(tess_pool_t *pool, tess_component_t components[2]) {
  const game_t game = make_game(pool);
  components[0] = make_number(game.world, "a", 0);
  components[1] = make_number(game.world, "b", TESS_COMPONENT_TRANSIENT);
  assert_ok(tess_entities_spawn(game.world, &(tess_values_t){components[0]}, 1, NULL, 3000));
  TASK(game, .name = "churn", .run = replace_some, .context = components, .flags = TESS_TASK_SPAWNS,
       .query = QUERY(game.world, {components[0], TESS_WRITE}));
  TASK(game, .name = "idle", .run = do_nothing, .flags = TESS_TASK_DECLARED);
  assert_ok(tess_schedule_seal(game.schedule));
  return game;
}

static void a_warm_tick_allocates_nothing(void **state) {
  tess_pool_t *pool = make_eager_pool(3);
  tess_component_t components[2];
  const game_t game = make_churn(pool, components);
  run_ticks(game, 2);
  const uint64_t allocations = host.allocations;
  run_ticks(game, 20);
  assert_int_equal(host.allocations, allocations);
  tess_world_destroy(game.world);
  tess_pool_destroy(pool);
}

static void a_commit_that_runs_out_of_memory_is_finished_by_the_next_tick(void **state) {
  tess_component_t components[2];
  uint32_t interrupted = 0;
  for (uint64_t nth = 1;; nth++) {
    const game_t game = make_churn(NULL, components);
    host.failing_allocation = host.allocations + nth;
    const tess_status_t status = tess_schedule_run_tick(game.schedule, NULL);
    host.failing_allocation = 0;
    const bool in_commit = status != TESS_OK && !last_tick(game).failed_task.id;
    interrupted += in_commit;
    run_ticks(game, 2);
    if (in_commit) assert_int_equal(tess_query_count(QUERY(game.world, {components[0]})), 3000);
    tess_world_destroy(game.world);
    if (status == TESS_OK) break;
    assert_int_equal(status, TESS_ERROR_MEMORY);
  }
  assert_true(interrupted > 0);
}

RUN_TESTS(TEST(the_dead_finish_their_tick_and_the_newborn_start_in_the_next),
          TEST(commands_on_the_dead_are_counted_and_ignored),
          TEST(temporary_ids_become_those_that_one_thread_would_give),
          TEST(a_warm_tick_allocates_nothing),
          TEST(a_commit_that_runs_out_of_memory_is_finished_by_the_next_tick))
