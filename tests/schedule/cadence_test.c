/* Order, the cadences, failures and misuse, for tasks that run alone. */
#include "support/entities.h"

/* A task that signs the journal with its letter, and then does as it is told. */
typedef struct {
  char letter;
  uint32_t raises_dirty, raises_event;
  tess_status_t status;
  tess_slice_t seen;
} actor_t;

static char journal[256];

static tess_status_t act(void *context, tess_slice_t *slice) {
  actor_t *actor = context;
  append_text(journal, &actor->letter, 1);
  actor->seen = *slice;
  assert_ok(tess_slice_raise(slice, actor->raises_dirty, actor->raises_event));
  return actor->status;
}

#define ACTOR(game, actor, ...)                                                                    \
  TASK(game, .name = (char[]){(actor)->letter, 0}, .run = act, .context = actor, __VA_ARGS__)

/* Runs ticks, whatever comes of them, and gives who ran in each, with a dot after it. */
static const char *play(game_t game, uint32_t ticks) {
  journal[0] = 0;
  for (uint32_t i = 0; i < ticks; i++) {
    (void)tess_schedule_run_tick(game.schedule, NULL);
    append_text(journal, ".", 1);
  }
  return journal;
}

static void tasks_run_by_phase_and_then_as_they_were_added(void **state) {
  static const tess_phase_t phases[] = {
      TESS_PHASE_INPUT,      TESS_PHASE_PRE_UPDATE,   TESS_PHASE_AI,         TESS_PHASE_PATHING,
      TESS_PHASE_MOVEMENT,   TESS_PHASE_COMMIT,       TESS_PHASE_TOPOLOGY,   TESS_PHASE_FIELDS,
      TESS_PHASE_BACKGROUND, TESS_PHASE_RENDER_DELTA, TESS_PHASE_DIAGNOSTICS};
  const game_t game = make_game(NULL);
  actor_t actors[COUNT(phases)], x = {'x'}, y = {'y'};
  for (size_t i = COUNT(phases); i-- > 0;) {
    actors[i] = (actor_t){(char)('a' + i)};
    ACTOR(game, &actors[i], .phase = phases[i]);
  }
  ACTOR(game, &y, .phase = TESS_PHASE_AI + 1);
  ACTOR(game, &x, .phase = 0);
  assert_ok(tess_schedule_seal(game.schedule));
  assert_string_equal(play(game, 2), "abcxydefghijk.abcxydefghijk.");
  assert_true(x.seen.tick == 2 && x.seen.elapsed_ticks == 1 && x.seen.world == game.world);
  assert_int_equal(last_tick(game).tasks_run, 13);
  tess_world_destroy(game.world);
}

static void before_and_after_reorder_a_phase(void **state) {
  const game_t game = make_game(NULL);
  actor_t a = {'a'}, b = {'b'}, c = {'c'};
  ACTOR(game, &a, .after = (const char *[]){"b"}, .after_count = 1);
  ACTOR(game, &b, .flags = 0);
  ACTOR(game, &c, .before = (const char *[]){"b"}, .before_count = 1);
  assert_ok(tess_schedule_seal(game.schedule));
  assert_string_equal(play(game, 1), "cba.");
  tess_world_destroy(game.world);
}

static void a_period_keeps_its_place_while_the_task_is_disabled(void **state) {
  const game_t game = make_game(NULL);
  actor_t a = {'a'}, b = {'b'}, c = {'c'};
  const tess_task_t third = ACTOR(game, &a, .period = 3);
  ACTOR(game, &b, .period = 3, .offset = 1);
  const tess_task_t always = ACTOR(game, &c, .period = 1);
  assert_ok(tess_schedule_seal(game.schedule));
  assert_string_equal(play(game, 4), "bc.c.ac.bc.");
  assert_ok(tess_task_set_enabled(game.schedule, third, 0));
  assert_ok(tess_task_set_enabled(game.schedule, always, 0));
  assert_string_equal(play(game, 2), "..");
  assert_int_equal(last_tick(game).tasks_skipped, 2);
  assert_ok(tess_task_set_enabled(game.schedule, third, 1));
  assert_ok(tess_task_set_enabled(game.schedule, always, 1));
  assert_string_equal(play(game, 1), "bc.");
  assert_int_equal(c.seen.elapsed_ticks, 3);
  assert_string_equal(play(game, 2), "c.ac.");
  assert_true(a.seen.elapsed_ticks == 6 && c.seen.elapsed_ticks == 1);
  assert_true(stats_of(game, third).runs == 2 && stats_of(game, third).skips == 1);
  assert_true(stats_of(game, always).runs == 7 && stats_of(game, always).last_run == 9);
  tess_world_destroy(game.world);
}

static void check_triggers(tess_cadence_t cadence) {
  const bool dirty = cadence == TESS_CADENCE_ON_DIRTY;
  const game_t game = make_game(NULL);
  actor_t early = {'e'}, raiser = {'r', dirty ? 7 : 0, dirty ? 0 : 7}, late = {'l'}, other = {'o'};
  ACTOR(game, &early, .cadence = cadence, .mask = 1);
  const tess_task_t manual = ACTOR(game, &raiser, .cadence = TESS_CADENCE_MANUAL);
  const tess_task_t waiter = ACTOR(game, &late, .cadence = cadence, .mask = 1 | 4 | 8);
  ACTOR(game, &other, .cadence = dirty ? TESS_CADENCE_ON_EVENT : TESS_CADENCE_ON_DIRTY, .mask = 15);
  assert_ok(tess_schedule_seal(game.schedule));
  assert_string_equal(play(game, 1), ".");
  assert_ok(tess_task_request(game.schedule, manual));
  assert_ok(tess_task_request(game.schedule, manual));
  assert_string_equal(play(game, 3), "rl.e..");
  assert_int_equal(dirty ? late.seen.dirty_mask : late.seen.event_mask, 1 | 4);

  /* Its own raise arms it again, and it keeps its bits while it is disabled. */
  *(dirty ? &late.raises_dirty : &late.raises_event) = 8;
  assert_ok(tess_schedule_raise(game.schedule, dirty ? 4 : 0, dirty ? 0 : 4));
  assert_string_equal(play(game, 2), "l.l.");
  late = (actor_t){'l'};
  assert_ok(tess_task_set_enabled(game.schedule, waiter, 0));
  assert_string_equal(play(game, 2), "..");
  assert_ok(tess_task_set_enabled(game.schedule, waiter, 1));
  assert_string_equal(play(game, 2), "l..");
  assert_int_equal(late.seen.dirty_mask | late.seen.event_mask, 8);
  tess_world_destroy(game.world);
}

static void bits_reach_later_tasks_now_and_earlier_ones_next_tick(void **state) {
  check_triggers(TESS_CADENCE_ON_DIRTY);
  check_triggers(TESS_CADENCE_ON_EVENT);
}

static tess_status_t build_at_tick_3(void *context, tess_slice_t *slice) {
  return tess_tile_set(slice->world, *(tess_field_t *)context, AT(9, 9), slice->tick >= 3);
}

static void writes_and_marks_trigger_by_themselves(void **state) {
  const game_t game = make_game(NULL);
  tess_field_t wall;
  assert_ok(tess_field_create(game.world, DESC(field, .name = "wall", .dirty_mask = 2), &wall));
  const tess_field_t paint = make_field(game.world, "paint", TESS_TYPE_U8);
  assert_ok(tess_tile_set(game.world, wall, AT(0, 0), 1));
  actor_t by_field = {'f'}, by_mask = {'m'};
  ACTOR(game, &by_field, .cadence = TESS_CADENCE_ON_DIRTY, .fields = &wall, .field_count = 1);
  TASK(game, .name = "build", .run = build_at_tick_3, .context = &wall);
  ACTOR(game, &by_mask, .cadence = TESS_CADENCE_ON_DIRTY, .mask = 2);
  assert_ok(tess_schedule_seal(game.schedule));
  assert_string_equal(play(game, 5), "..m.f..");
  assert_ok(tess_tile_set(game.world, paint, AT(1, 1), 1));
  assert_string_equal(play(game, 1), ".");
  assert_ok(tess_tile_set(game.world, wall, AT(1, 1), 1));
  assert_string_equal(play(game, 2), "fm..");
  assert_ok(tess_world_mark(game.world, BOX(0, 0, 1, 1), 2, 0));
  assert_string_equal(play(game, 2), "m..");
  tess_world_destroy(game.world);
}

static tess_status_t work_off(void *context, tess_slice_t *slice) {
  uint32_t *left = context;
  const uint32_t done = *left < slice->budget ? *left : slice->budget;
  *left -= done;
  append_text(journal, &(char){(char)('0' + done)}, 1);
  return tess_slice_report(slice, done, *left > 0);
}

static tess_status_t overspend(void *context, tess_slice_t *slice) {
  assert_refused(tess_slice_report(slice, 5, 0), TESS_ERROR_ARGUMENT, context);
  return TESS_OK;
}

static void background_work_goes_on_within_its_budget(void **state) {
  const game_t game = make_game(NULL);
  uint32_t left = 10;
  const tess_task_t task = TASK(game, .name = "dig", .run = work_off, .context = &left,
                                .cadence = TESS_CADENCE_BACKGROUND, .budget = 4);
  const tess_task_t greedy = TASK(game, .name = "greedy", .run = overspend, .context = "4 left",
                                  .cadence = TESS_CADENCE_BACKGROUND, .budget = 4);
  TASK(game, .name = "plain", .run = overspend, .context = "not background work");
  assert_ok(tess_schedule_seal(game.schedule));
  assert_string_equal(play(game, 1), ".");
  assert_ok(tess_task_request(game.schedule, task));
  assert_string_equal(play(game, 3), "4.4.2.");
  assert_int_equal(last_tick(game).items, 2);
  assert_string_equal(play(game, 1), ".");
  assert_int_equal(stats_of(game, task).items, 10);
  assert_ok(tess_task_request(game.schedule, greedy));
  assert_refused(tess_schedule_run_tick(game.schedule, NULL), TESS_ERROR_ARGUMENT,
                 "\"greedy\" failed");
  tess_world_destroy(game.world);
}

static void a_failed_task_gets_its_triggers_back(void **state) {
  const game_t game = make_game(NULL);
  actor_t first = {'a'}, failing = {'f', 2, .status = TESS_ERROR_CALLBACK}, manual = {'m'},
          second = {'p'};
  ACTOR(game, &first, .flags = 0);
  const tess_task_t task = ACTOR(game, &failing, .cadence = TESS_CADENCE_ON_DIRTY, .mask = 3);
  const tess_task_t later = ACTOR(game, &manual, .cadence = TESS_CADENCE_MANUAL);
  ACTOR(game, &second, .period = 2);
  assert_ok(tess_schedule_seal(game.schedule));
  run_ticks(game, 1);
  assert_ok(tess_schedule_raise(game.schedule, 1, 0));
  assert_ok(tess_task_request(game.schedule, later));
  tess_tick_stats_t stats = {TESS_SIZED(tess_tick_stats_t)};
  assert_refused(tess_schedule_run_tick(game.schedule, &stats), TESS_ERROR_CALLBACK,
                 "\"f\" failed");
  assert_true(stats.tick == 2 && stats.failed_task.id == task.id && stats.tasks_run == 2 &&
              stats.tasks_skipped == 2);
  assert_true(stats_of(game, task).failures == 1 &&
              stats_of(game, task).last_status == TESS_ERROR_CALLBACK);

  failing = (actor_t){'f'};
  assert_string_equal(play(game, 2), "afm.ap.");
  assert_int_equal(failing.seen.dirty_mask, 1 | 2);

  /* So does one that was requested, and one that has long run every tick holds up the rest. */
  manual.status = TESS_ERROR_LIMIT;
  assert_ok(tess_task_request(game.schedule, later));
  assert_string_equal(play(game, 2), "am.am.");
  manual.status = TESS_OK;
  first.status = TESS_ERROR_LIMIT;
  assert_string_equal(play(game, 1), "a.");
  first.status = TESS_OK;
  assert_string_equal(play(game, 2), "amp.a.");
  tess_world_destroy(game.world);
}

static tess_status_t misbehave(void *schedule, tess_slice_t *slice) {
  assert_refused(tess_schedule_run_tick(schedule, NULL), TESS_ERROR_STATE, "during a tick");
  assert_refused(tess_schedule_run_frame(schedule, 1, NULL), TESS_ERROR_STATE, "during a tick");
  tess_world_destroy(slice->world);
  return TESS_OK;
}

#define assert_task_refused(words, ...)                                                            \
  assert_refused(tess_task_create(game.schedule, DESC(task, .name = "t", __VA_ARGS__), NULL),      \
                 TESS_ERROR_ARGUMENT, words)

static void misuse_is_refused_with_its_cause(void **state) {
  const game_t game = make_game(NULL);
  assert_refused(tess_schedule_create(game.world, NULL, &(tess_schedule_t *){NULL}),
                 TESS_ERROR_STATE, "already");
  assert_refused(tess_task_create(game.schedule, NULL, NULL), TESS_ERROR_ARGUMENT, "name");
  assert_task_refused("run is NULL", .run = NULL);
  assert_task_refused("phase 1200", .run = do_nothing, .phase = 1200);
  assert_task_refused("cadence 8", .run = do_nothing, .cadence = 8);
  assert_task_refused("nothing could trigger", .run = do_nothing, .cadence = TESS_CADENCE_ON_DIRTY);
  assert_task_refused("nothing could trigger", .run = do_nothing, .cadence = TESS_CADENCE_HANDLER);
  assert_task_refused("needs a budget", .run = do_nothing, .cadence = TESS_CADENCE_BACKGROUND);
  assert_task_refused("mask is only", .run = do_nothing, .mask = 1);
  assert_task_refused("offset", .run = do_nothing, .period = 2, .offset = 2);
  assert_task_refused("stream 1", .run = do_nothing, .stream = {1});
  assert_refused(tess_schedule_run_tick(game.schedule, NULL), TESS_ERROR_STATE, "seal");
  assert_refused(tess_task_request(game.schedule, (tess_task_t){1}), TESS_ERROR_ARGUMENT,
                 "task 1 is unknown");

  const tess_task_t task = TASK(game, .name = "rogue", .run = misbehave, .context = game.schedule);
  assert_int_equal(task.id, 1);
  assert_ok(tess_schedule_seal(game.schedule));
  assert_refused(tess_schedule_seal(game.schedule), TESS_ERROR_STATE, "sealed");
  assert_refused(tess_task_create(game.schedule, DESC(task, .name = "t", .run = act), NULL),
                 TESS_ERROR_STATE, "sealed");
  assert_refused(tess_task_set_enabled(game.schedule, (tess_task_t){0}, 1), TESS_ERROR_ARGUMENT,
                 "unknown");
  run_ticks(game, 2);
  assert_int_equal(stats_of(game, task).runs, 2);
  tess_world_destroy(game.world);
}

static void ticks_and_triggers_never_allocate(void **state) {
  const game_t game = make_game(NULL);
  actor_t a = {'a', 1, 1}, b = {'b'}, c = {'c'};
  const tess_task_t task = ACTOR(game, &a, .cadence = TESS_CADENCE_MANUAL);
  ACTOR(game, &b, .cadence = TESS_CADENCE_ON_DIRTY, .mask = 1);
  ACTOR(game, &c, .cadence = TESS_CADENCE_ON_EVENT, .mask = 1);
  assert_ok(tess_schedule_seal(game.schedule));
  const uint64_t allocations = host.allocations;
  assert_ok(tess_task_request(game.schedule, task));
  assert_ok(tess_schedule_raise(game.schedule, 1, 1));
  assert_string_equal(play(game, 2), "abc..");
  assert_int_equal(host.allocations, allocations);
  tess_world_destroy(game.world);
}

RUN_TESTS(TEST(tasks_run_by_phase_and_then_as_they_were_added),
          TEST(before_and_after_reorder_a_phase),
          TEST(a_period_keeps_its_place_while_the_task_is_disabled),
          TEST(bits_reach_later_tasks_now_and_earlier_ones_next_tick),
          TEST(writes_and_marks_trigger_by_themselves),
          TEST(background_work_goes_on_within_its_budget),
          TEST(a_failed_task_gets_its_triggers_back), TEST(misuse_is_refused_with_its_cause),
          TEST(ticks_and_triggers_never_allocate))
