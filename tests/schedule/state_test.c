/* What is pending for tasks, streams and jobs survives a restore, a load and a change of set-up. */
#include "support/archives.h"
#include "support/entities.h"

#include <stdlib.h>

typedef struct {
  game_t game;
  tess_component_t log, size;
  tess_field_t wall;
  tess_stream_t news;
  tess_task_t errand, chore, manual;
} post_t;

/* Folds all that a slice was told into the world's state. */
static tess_status_t note(void *context, tess_slice_t *slice) {
  void *found;
  assert_ok(tess_slice_singleton(slice, ((const post_t *)context)->log, TESS_WRITE, &found));
  uint32_t *log = found;
  *log = *log * 31 + (uint32_t)(slice->elapsed_ticks + slice->first_sequence + slice->job.id +
                                slice->dirty_mask + tess_slice_random(slice, 1));
  for (uint32_t i = 0; i < slice->event_count; i++)
    *log = *log * 31 + ((const uint32_t *)slice->events)[i] + (uint32_t)slice->event_ticks[i];
  return TESS_OK;
}

static tess_status_t run_errand(void *context, tess_slice_t *slice) {
  uint32_t *left = slice->state;
  note(context, slice);
  if (*left == 0) return TESS_OK;
  --*left;
  if (slice->budget) return tess_slice_report(slice, 1, 1);
  return tess_slice_wait(slice, *left % 3 * 2,
                         *left % 3 == 1 ? (tess_stream_t){0} : ((const post_t *)context)->news);
}

static tess_status_t stir(void *context, tess_slice_t *slice) {
  const post_t *post = context;
  const uint32_t dice = (uint32_t)tess_slice_random(slice, 0), left = dice % 5;
  if (dice % 3 == 0) assert_ok(tess_slice_send(slice, post->news, &dice, 1, 4));
  if (dice % 7 < 2) assert_ok(tess_tile_set(slice->world, post->wall, AT(1, 1), dice % 256));
  return tess_slice_start(slice, dice % 4 ? post->errand : post->chore, &left, 4, NULL);
}

enum { WITHOUT_ERRANDS = 1, REARRANGED = 2 };

static void make_post(post_t *post, uint32_t changes) {
  const game_t game = make_game(NULL);
  *post = (post_t){game};
  if (changes & REARRANGED) {
    make_number(game.world, "new", 0);
    make_stream(game, "new", TESS_TYPE_U32, 0);
    TASK(game, .name = "new", .run = do_nothing);
  }
  post->log = make_number(game.world, "log", TESS_COMPONENT_SINGLETON);
  const tess_member_t members[] = {{"value", TESS_TYPE_U32, 4}, {"more", TESS_TYPE_U32, 0}};
  if (changes & REARRANGED)
    assert_ok(
        tess_component_create(game.world,
                              DESC(component, .name = "size", .value_size = 8, .members = members,
                                   .member_count = 2, .default_value = (uint32_t[]){3, 0}),
                              &post->size));
  else if (!(changes & WITHOUT_ERRANDS))
    post->size = make_number(game.world, "size", 0);
  assert_ok(
      tess_field_create(game.world, DESC(field, .name = "wall", .dirty_mask = 1), &post->wall));
  post->news = make_stream(game, "news", TESS_TYPE_U32, 0);
  tess_task_desc_t job =
      *DESC(task, .name = "errand", .run = run_errand, .context = post, .cadence = TESS_CADENCE_JOB,
            .state_size = 4, .members = &(tess_member_t){"left", TESS_TYPE_U32}, .member_count = 1);
  if (!(changes & WITHOUT_ERRANDS)) post->errand = make_task(game, &job);
  job.name = "chore";
  job.budget = 1;
  post->chore = make_task(game, &job);
  TASK(game, .name = "note", .run = note, .context = post, .cadence = TESS_CADENCE_ON_DIRTY,
       .mask = 1);
  TASK(game, .name = "note", .run = note, .context = post, .cadence = TESS_CADENCE_ON_DIRTY,
       .fields = &post->wall, .field_count = 1);
  TASK(game, .name = "note", .run = note, .context = post, .period = 5, .stream = post->news);
  post->manual =
      TASK(game, .name = "note", .run = note, .context = post, .cadence = TESS_CADENCE_MANUAL);
  TASK(game, .name = "stir", .run = stir, .context = post);
  assert_ok(tess_schedule_seal(game.schedule));
}

static void meddle(const post_t *post, uint32_t tick) {
  if (tick % 4 == 0) assert_ok(tess_tile_set(post->game.world, post->wall, AT(2, 2), tick));
  if (tick % 3 == 0) assert_ok(tess_task_request(post->game.schedule, post->manual));
  if (tick % 5 == 0) assert_ok(tess_task_set_enabled(post->game.schedule, post->manual, tick % 2));
}

static uint32_t log_of(const post_t *post) {
  uint32_t log = 0;
  assert_ok(tess_singleton_get(post->game.world, post->log, &log, 4));
  return log;
}

static void a_run_that_is_restored_or_reloaded_every_tick_is_the_same_run(void **state) {
  post_t steady, restored, reloaded, rearranged;
  make_post(&steady, 0);
  make_post(&restored, 0);
  make_post(&reloaded, 0);
  tess_snapshot_t *snapshot = make_snapshot(restored.game.world);
  for (uint32_t tick = 1; tick <= 60; tick++) {
    meddle(&steady, tick);
    meddle(&restored, tick);
    meddle(&reloaded, tick);
    assert_ok(tess_snapshot_take(snapshot));
    run_ticks(restored.game, tick % 7);
    assert_ok(tess_snapshot_restore(snapshot));
    tess_world_t *old = reloaded.game.world;
    make_post(&reloaded, 0);
    copy_state(old, reloaded.game.world);
    make_post(&rearranged, REARRANGED);
    const saved_t saved = save_world(old);
    assert_ok(load_saved(saved, rearranged.game.world, NULL));
    free(saved.bytes);
    tess_world_destroy(old);

    const post_t *posts[] = {&steady, &restored, &reloaded, &rearranged};
    for (size_t i = 0; i < COUNT(posts); i++) {
      run_ticks(posts[i]->game, 1);
      assert_int_equal(log_of(posts[i]), log_of(&steady));
      if (posts[i] != &rearranged)
        assert_int_equal(world_hash(posts[i]->game.world), world_hash(steady.game.world));
    }
    tess_world_destroy(rearranged.game.world);
  }
  tess_world_destroy(steady.game.world);
  tess_world_destroy(restored.game.world);
  tess_world_destroy(reloaded.game.world);
}

static void components_match_by_name_and_data_is_dropped_only_on_request(void **state) {
  post_t old, changed;
  make_post(&old, 0);
  const tess_entity_t ann = SPAWN(old.game.world, old.size);
  set_number(old.game.world, ann, old.size, 8);
  tess_job_t job;
  assert_ok(tess_job_start(old.game.schedule, old.errand, &(uint32_t){9}, 4, &job));
  const saved_t saved = save_world(old.game.world);
  tess_world_destroy(old.game.world);

  make_post(&changed, REARRANGED);
  assert_ok(load_saved(saved, changed.game.world, NULL));
  uint32_t size[2], left;
  tess_job_outcome_t outcome;
  assert_ok(tess_entities_get(changed.game.world, changed.size, &ann, 1, size, sizeof size, NULL));
  assert_ok(tess_job_poll(changed.game.schedule, job, &outcome, &left, 4));
  assert_true(size[0] == 3 && size[1] == 8 && left == 9 && outcome == TESS_JOB_PENDING);
  tess_world_destroy(changed.game.world);

  make_post(&changed, WITHOUT_ERRANDS);
  const uint64_t hash = world_hash(changed.game.world);
  assert_refused(load_saved(saved, changed.game.world, NULL), TESS_ERROR_MISMATCH, "\"errand\"");
  assert_int_equal(world_hash(changed.game.world), hash);
  assert_ok(load_saved(saved, changed.game.world, DESC(load, .flags = TESS_LOAD_ALLOW_DROPS)));
  assert_true(is_alive(changed.game.world, ann));
  assert_refused(tess_job_poll(changed.game.schedule, job, &outcome, NULL, 0), TESS_ERROR_STALE,
                 "ticket");
  tess_world_destroy(changed.game.world);
  free(saved.bytes);
}

static void tick_a_little(void *post) {
  run_ticks(((const post_t *)post)->game, 6);
}

static void forged_archives_are_refused_or_harmless(void **state) {
  post_t post;
  make_post(&post, 0);
  run_ticks(post.game, 18);
  const saved_t saved = save_world(post.game.world);
  load_forgeries(saved, "tess.schedule", post.game.world, 1500, tick_a_little, &post);
  free(saved.bytes);
  tess_world_destroy(post.game.world);
}

static void warm_snapshots_allocate_nothing(void **state) {
  post_t post;
  make_post(&post, 0);
  assert_ok(tess_entities_spawn(post.game.world, &(tess_values_t){post.size}, 1, NULL, 3000));
  run_ticks(post.game, 18);
  tess_snapshot_t *snapshot = make_snapshot(post.game.world);
  uint64_t allocations = 0;
  for (int round = 0; round < 3; round++) {
    allocations = host.allocations;
    SPAWN(post.game.world, post.size);
    run_ticks(post.game, 3);
    assert_ok(tess_snapshot_restore(snapshot));
    assert_ok(tess_snapshot_take(snapshot));
  }
  assert_int_equal(host.allocations, allocations);
  tess_world_destroy(post.game.world);
}

static tess_query_t *watch(tess_world_t *world, tess_component_t component) {
  tess_query_t *query = NULL;
  assert_ok(tess_query_create(
      world,
      DESC(query, .flags = TESS_QUERY_CHANGED, .term_count = 1, .terms = &(tess_term_t){component}),
      &query));
  return query;
}

static tess_status_t count_rows(void *count, const tess_rows_t *rows) {
  *(uint32_t *)count += rows->count;
  return TESS_OK;
}

static uint32_t count_changed(const tess_query_t *query, uint64_t since_tick) {
  uint32_t count = 0;
  assert_ok(tess_query_visit(query, since_tick, count_rows, &count));
  return count;
}

static void a_query_made_in_an_undone_future_leaves_no_time_from_there(void **state) {
  const game_t game = make_game(NULL);
  const tess_component_t hurt = make_number(game.world, "hurt", TESS_COMPONENT_TRANSIENT);
  const tess_entity_t entity = SPAWN(game.world, make_number(game.world, "health", 0));
  assert_ok(tess_schedule_seal(game.schedule));
  tess_snapshot_t *snapshot = make_snapshot(game.world);
  run_ticks(game, 9);
  const tess_query_t *changed = watch(game.world, hurt);
  assert_ok(tess_snapshot_restore(snapshot));
  assert_ok(tess_entities_add(game.world, hurt, &entity, 1, NULL, 0));
  run_ticks(game, 1);
  copy_state(game.world, game.world);
  assert_int_equal(count_changed(changed, 0), 1);
  assert_int_equal(count_changed(changed, 1), 0);
  tess_world_destroy(game.world);
}

static void the_first_entities_are_news_however_late_they_come(void **state) {
  for (uint32_t restored = 0; restored < 2; restored++) {
    const game_t game = make_game(NULL);
    assert_ok(tess_schedule_seal(game.schedule));
    run_ticks(game, 5);
    tess_snapshot_t *snapshot = make_snapshot(game.world);
    run_ticks(game, 3 * restored);
    if (restored) assert_ok(tess_snapshot_restore(snapshot));
    const tess_component_t health = make_number(game.world, "health", 0);
    const tess_query_t *changed = watch(game.world, health);
    SPAWN(game.world, health);
    assert_int_equal(count_changed(changed, 5), 1);
    assert_int_equal(count_changed(changed, 6), 0);
    tess_world_destroy(game.world);
  }
}

RUN_TESTS(TEST(a_run_that_is_restored_or_reloaded_every_tick_is_the_same_run),
          TEST(components_match_by_name_and_data_is_dropped_only_on_request),
          TEST(forged_archives_are_refused_or_harmless), TEST(warm_snapshots_allocate_nothing),
          TEST(a_query_made_in_an_undone_future_leaves_no_time_from_there),
          TEST(the_first_entities_are_news_however_late_they_come))
