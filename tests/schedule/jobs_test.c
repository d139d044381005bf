#include "support/entities.h"

#include <stdio.h>

static char journal[256];

typedef struct {
  uint32_t name, left;
} chore_t;

static tess_task_t make_kind(game_t game, tess_task_fn *run, void *context, uint32_t budget) {
  const tess_member_t members[] = {{"name", TESS_TYPE_U32, 0}, {"left", TESS_TYPE_U32, 4}};
  return TASK(game, .name = "chore", .run = run, .context = context, .cadence = TESS_CADENCE_JOB,
              .budget = budget, .state_size = sizeof(chore_t), .members = members,
              .member_count = 2);
}

static tess_job_t start(game_t game, tess_task_t kind, char name, uint32_t left) {
  tess_job_t job = {0};
  assert_ok(
      tess_job_start(game.schedule, kind, &(chore_t){(uint32_t)name, left}, sizeof(chore_t), &job));
  return job;
}

static tess_job_outcome_t outcome_of(game_t game, tess_job_t job) {
  tess_job_outcome_t outcome = 99;
  assert_ok(tess_job_poll(game.schedule, job, &outcome, NULL, 0));
  return outcome;
}

static void sign(const tess_slice_t *slice, uint64_t number) {
  char entry[32];
  const int length = snprintf(entry, sizeof entry, "%c%u",
                              (char)((const chore_t *)slice->state)->name, (unsigned)number);
  append_text(journal, entry, (size_t)length);
}

static const char *play(game_t game, uint32_t ticks) {
  journal[0] = 0;
  for (uint32_t i = 0; i < ticks; i++) {
    run_ticks(game, 1);
    append_text(journal, ".", 1);
  }
  return journal;
}

static tess_status_t work(void *schedule, tess_slice_t *slice) {
  chore_t *chore = slice->state;
  assert_refused(tess_job_cancel(schedule, slice->job), TESS_ERROR_STATE, "inside a job");
  assert_refused(tess_slice_wait(slice, 1, (tess_stream_t){0}), TESS_ERROR_ARGUMENT, "no budget");
  const uint32_t done =
      chore->left < slice->budget || chore->name == '!' ? chore->left : slice->budget;
  chore->left -= done;
  sign(slice, done);
  (void)tess_slice_report(slice, done, chore->left > 0);
  return chore->name == '?' ? TESS_ERROR_CALLBACK : TESS_OK;
}

static void resumable_work_shares_a_budget_in_order(void **state) {
  const game_t game = make_game(NULL);
  const tess_task_t kind = make_kind(game, work, game.schedule, 4);
  assert_ok(tess_schedule_seal(game.schedule));
  const tess_job_t jobs[] = {start(game, kind, 'a', 6), start(game, kind, 'b', 9),
                             start(game, kind, 'c', 1), start(game, kind, '!', 5),
                             start(game, kind, '?', 1)};
  assert_string_equal(play(game, 2), "a4.a2b2.");
  assert_true(outcome_of(game, jobs[0]) == TESS_JOB_COMPLETED &&
              outcome_of(game, jobs[1]) == TESS_JOB_PENDING);
  assert_ok(tess_job_cancel(game.schedule, jobs[0]));
  assert_ok(tess_job_cancel(game.schedule, jobs[1]));
  assert_string_equal(play(game, 1), "c1!5?1.");
  assert_true(last_tick(game).jobs_failed == 2 && last_tick(game).items == 2);
  assert_string_equal(play(game, 2), "..");
  assert_int_equal(stats_of(game, kind).runs, 3);

  const tess_job_outcome_t expected[] = {TESS_JOB_COMPLETED, TESS_JOB_CANCELLED, TESS_JOB_COMPLETED,
                                         TESS_JOB_FAILED, TESS_JOB_FAILED};
  for (size_t i = 0; i < COUNT(jobs); i++) {
    if (i != 1) assert_ok(tess_job_release(game.schedule, jobs[i]));
    run_ticks(game, 1);
    if (i + 1 < COUNT(jobs)) assert_int_equal(outcome_of(game, jobs[i + 1]), expected[i + 1]);
  }
  tess_job_outcome_t outcome;
  chore_t chore;
  assert_ok(tess_job_poll(game.schedule, jobs[1], &outcome, &chore, sizeof chore));
  assert_true(chore.name == 'b' && chore.left == 7);
  assert_refused(tess_job_poll(game.schedule, jobs[0], &outcome, NULL, 0), TESS_ERROR_STALE,
                 "ticket 1");

  start(game, kind, 'd', 9);
  assert_string_equal(play(game, 2), "d4.d4.");
  tess_flow_t flow = {TESS_SIZED(tess_flow_t)};
  assert_ok(tess_job_flow(game.schedule, kind, &flow));
  if (TESSI_DIAGNOSTICS)
    assert_true(flow.admitted == 6 && flow.completed == 2 && flow.failed == 2 &&
                flow.cancelled == 1 && flow.outstanding == 1 && flow.most_outstanding == 5 &&
                flow.oldest_age == 2);
  else
    assert_int_equal(flow.admitted, 0);
  tess_world_destroy(game.world);
}

/* Waits for as many ticks as it has left, and then one fewer. */
static tess_status_t doze(void *context, tess_slice_t *slice) {
  chore_t *chore = slice->state;
  sign(slice, slice->elapsed_ticks);
  return chore->left ? tess_slice_wait(slice, chore->left--, (tess_stream_t){0}) : TESS_OK;
}

static tess_status_t start_in_tick_2(void *kind, tess_slice_t *slice) {
  if (slice->tick != 2) return TESS_OK;
  const chore_t chore = {'t'};
  assert_refused(
      tess_slice_start(slice, *(tess_task_t *)kind, &chore, sizeof chore, &(tess_job_t){0}),
      TESS_ERROR_STATE, "runs alone");
  return tess_slice_start(slice, *(tess_task_t *)kind, &chore, sizeof chore, NULL);
}

static void waiting_jobs_resume_in_the_order_they_started(void **state) {
  const game_t game = make_game(NULL);
  tess_task_t one = make_kind(game, doze, NULL, 0), other = make_kind(game, doze, NULL, 0);
  TASK(game, .name = "start", .run = start_in_tick_2, .context = &one, .flags = TESS_TASK_DECLARED);
  assert_ok(tess_schedule_seal(game.schedule));
  start(game, other, 'a', 3);
  const tess_job_t b = start(game, one, 'b', 2);
  start(game, other, 'c', 1);
  assert_ok(tess_job_release(game.schedule, b));
  assert_string_equal(play(game, 8), "a1b1c1.c1t0.b2.a3b1..a2.a1..");
  tess_world_destroy(game.world);
}

static tess_status_t listen_for(void *stream, tess_slice_t *slice) {
  const chore_t *chore = slice->state;
  sign(slice, slice->event_count);
  for (uint32_t i = 0; i < slice->event_count; i++)
    if (((const uint32_t *)slice->events)[i] == chore->name)
      return tess_slice_spawn(slice, NULL, 0, NULL, 1);
  const bool timed_out = slice->tick > 1 && slice->event_count == 0;
  return timed_out ? TESS_OK : tess_slice_wait(slice, chore->left, *(tess_stream_t *)stream);
}

static void jobs_wait_for_events_or_give_up(void **state) {
  const game_t game = make_game(NULL);
  tess_stream_t calls = make_stream(game, "calls", TESS_TYPE_U32, 0);
  const tess_query_t *all = make_query(game.world, NULL, 0);
  const tess_task_t kind = make_kind(game, listen_for, &calls, 0);
  assert_ok(tess_schedule_seal(game.schedule));
  start(game, kind, 'a', 0);
  start(game, kind, 'b', 3);
  assert_ok(tess_stream_send(game.schedule, calls, &(uint32_t){'a'}, 1, 4));
  assert_string_equal(play(game, 2), "a0b0..");
  assert_ok(tess_stream_send(game.schedule, calls, (uint32_t[]){'x', 'y'}, 2, 8));
  assert_string_equal(play(game, 5), "a2b2...b0..");
  assert_ok(tess_stream_send(game.schedule, calls, &(uint32_t){'a'}, 1, 4));
  assert_string_equal(play(game, 1), "a1.");
  assert_int_equal(tess_query_count(all), 1);
  tess_world_destroy(game.world);
}

static tess_status_t beget(void *context, tess_slice_t *slice) {
  return tess_slice_start(slice, slice->task, NULL, 0, NULL);
}

static void a_job_that_a_job_starts_runs_next_tick_without_allocating(void **state) {
  const game_t game = make_game(NULL);
  const tess_task_t kind = make_kind(game, beget, NULL, 0),
                    plain = TASK(game, .name = "plain", .run = do_nothing);
  assert_ok(tess_schedule_seal(game.schedule));
  assert_refused(tess_job_start(game.schedule, plain, NULL, 0, NULL), TESS_ERROR_ARGUMENT,
                 "not a kind of job");
  assert_refused(tess_job_start(game.schedule, kind, "", 1, NULL), TESS_ERROR_ARGUMENT,
                 "bytes is 1");
  assert_ok(tess_job_start(game.schedule, kind, NULL, 0, NULL));
  run_ticks(game, 10);
  const uint64_t allocations = host.allocations;
  run_ticks(game, 100);
  assert_int_equal(host.allocations, allocations);
  assert_int_equal(stats_of(game, kind).runs, 110);
  tess_world_destroy(game.world);
}

RUN_TESTS(TEST(resumable_work_shares_a_budget_in_order),
          TEST(waiting_jobs_resume_in_the_order_they_started),
          TEST(jobs_wait_for_events_or_give_up),
          TEST(a_job_that_a_job_starts_runs_next_tick_without_allocating))
