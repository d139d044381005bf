#include "base/clock.h"
#include "pool/pool.h"
#include "support/testing.h"

#include <fenv.h>
#include <pthread.h>
#include <time.h>

enum { ITEMS = 200 };

typedef struct {
  tess_pool_t *pool;
  uint32_t runs[ITEMS];
  _Atomic uint32_t lane_holders[8];
  _Atomic uint32_t faults;
} tally_t;

static void count_run(void *context, uint32_t item, uint32_t lane) {
  tally_t *tally = context;
  if (lane >= tessi_pool_lanes(tally->pool) || tally->lane_holders[lane]++ > 0) tally->faults++;
  tally->runs[item]++;
  tally->lane_holders[lane]--;
}

/* Gives whether every item ran once, on a lane that was its own. */
static bool run_counted_batch(tess_pool_t *pool, uint32_t count) {
  tally_t tally = {.pool = pool};
  tessi_pool_run(pool, &(tessi_pace_t){0}, count, count_run, &tally);
  for (uint32_t item = 0; item < ITEMS; item++) tally.faults += tally.runs[item] != (item < count);
  return tally.faults == 0;
}

static void every_item_runs_once_and_helpers_take_part(void **state) {
  assert_true(run_counted_batch(NULL, ITEMS));
  const uint32_t thread_counts[] = {1, 2, 3, 8};
  for (size_t i = 0; i < COUNT(thread_counts); i++) {
    tess_pool_t *pool = make_eager_pool(thread_counts[i]);
    for (uint32_t count = 0; count <= ITEMS; count += 1 + count / 4)
      assert_true(run_counted_batch(pool, count));
    while (thread_counts[i] > 1 && helped_items(pool) == 0)
      assert_true(run_counted_batch(pool, ITEMS));
    assert_true(thread_counts[i] > 1 || helped_items(pool) == 0);
    tess_pool_destroy(pool);
  }
}

static void do_nothing(void *context, uint32_t item, uint32_t lane) {}

static void a_hundred_thousand_empty_batches_lose_no_wake_up(void **state) {
  tess_pool_t *pool;
  assert_ok(tess_pool_create(DESC(pool, .threads = 3, .hooks = &host.hooks), &pool));
  uint32_t shared = 0;
  for (uint32_t batch = 0; batch < 100000; batch++)
    shared += tessi_pool_run(pool, &(tessi_pace_t){.item_ns = UINT32_MAX}, 3, do_nothing, NULL);
  assert_int_equal(shared, TESSI_THREADS ? 100000 : 0);
  while (TESSI_THREADS && helped_items(pool) == 0)
    tessi_pool_run(pool, &(tessi_pace_t){.item_ns = UINT32_MAX}, 100000, do_nothing, NULL);
  tess_pool_destroy(pool);
}

static void run_inner_batch(void *context, uint32_t item, uint32_t lane) {
  tally_t *tally = context;
  tally->faults += !run_counted_batch(tally->pool, 20);
}

static void *run_nested_batches(void *context) {
  tally_t *tally = context;
  for (int round = 0; round < 5; round++)
    tessi_pool_run(tally->pool, &(tessi_pace_t){0}, 8, run_inner_batch, tally);
  return NULL;
}

static void batches_nest_and_come_from_several_threads(void **state) {
  tally_t tally = {.pool = make_eager_pool(3)};
  pthread_t other;
  assert_int_equal(pthread_create(&other, NULL, run_nested_batches, &tally), 0);
  run_nested_batches(&tally);
  assert_int_equal(pthread_join(other, NULL), 0);
  assert_int_equal(tally.faults, 0);
  tess_pool_destroy(tally.pool);
}

static void count_wrong_rounding(void *context, uint32_t item, uint32_t lane) {
  *(_Atomic uint32_t *)context += fegetround() != FE_UPWARD;
}

static void helpers_round_as_the_caller_does(void **state) {
  tess_pool_t *pool = make_eager_pool(2);
  _Atomic uint32_t wrong = 0;
  assert_int_equal(fesetround(FE_UPWARD), 0);
  while (helped_items(pool) == 0)
    tessi_pool_run(pool, &(tessi_pace_t){0}, ITEMS, count_wrong_rounding, &wrong);
  assert_int_equal(fesetround(FE_TONEAREST), 0);
  assert_int_equal(wrong, 0);
  tess_pool_destroy(pool);
}

/* ---- A host's own job system ---- */

typedef struct {
  void (*helper)(void *);
  void *arguments[8];
  uint32_t waiting;
} job_queue_t;

static void enqueue(void *context, void (*helper)(void *), void *argument) {
  job_queue_t *queue = context;
  assert_true(queue->waiting < COUNT(queue->arguments));
  queue->helper = helper;
  queue->arguments[queue->waiting++] = argument;
}

static void run_jobs(job_queue_t *queue) {
  while (queue->waiting > 0) queue->helper(queue->arguments[--queue->waiting]);
}

static void run_at_once(void *context, void (*helper)(void *), void *argument) {
  helper(argument);
}

static tess_pool_t *make_hosted_pool(tess_submit_fn *submit, void *context, uint32_t flags) {
  tess_pool_t *pool = NULL;
  assert_ok(tess_pool_create(DESC(pool, .threads = 4, .flags = flags, .hooks = &host.hooks,
                                  .submit = submit, .submit_context = context),
                             &pool));
  return pool;
}

static void a_host_may_run_helpers_inline(void **state) {
  tess_pool_t *pool = make_hosted_pool(run_at_once, NULL, TESS_POOL_SHARE_ALWAYS);
  assert_true(run_counted_batch(pool, ITEMS));
  assert_int_equal(helped_items(pool), ITEMS);
  tess_pool_destroy(pool);
}

static void start_jobs_half_way(void *context, uint32_t item, uint32_t lane) {
  if (item == ITEMS / 2) run_jobs(context);
}

static void a_host_may_run_helpers_late(void **state) {
  job_queue_t queue = {0};
  tess_pool_t *pool = make_hosted_pool(enqueue, &queue, TESS_POOL_SHARE_ALWAYS);
  tessi_pool_run(pool, &(tessi_pace_t){0}, ITEMS, start_jobs_half_way, &queue);
  assert_int_equal(helped_items(pool), ITEMS / 2 - 1);
  tess_pool_destroy(pool);
}

static void a_host_may_run_helpers_after_the_pool_is_gone(void **state) {
  job_queue_t queue = {0};
  tess_pool_t *pool = make_hosted_pool(enqueue, &queue, TESS_POOL_SHARE_ALWAYS);
  for (int batch = 0; batch < 10; batch++) assert_true(run_counted_batch(pool, ITEMS));
  assert_int_equal(helped_items(pool), 0);
  assert_int_equal(queue.waiting, 3);
  tess_pool_destroy(pool);
  run_jobs(&queue);
}

static void take_a_while(void *context, uint32_t item, uint32_t lane) {
  for (const uint64_t until = tessi_now_ns() + 100000; tessi_now_ns() < until;) continue;
}

static void a_batch_that_turns_out_slow_is_shared(void **state) {
  tess_pool_t *pool = make_hosted_pool(run_at_once, NULL, 0);
  tessi_pace_t pace = {.item_ns = 1};
  assert_false(tessi_pool_run(pool, &pace, 2, take_a_while, NULL));
  assert_true(tessi_pool_run(pool, &pace, 2, take_a_while, NULL));
  pace.item_ns = 1;
  assert_true(tessi_pool_run(pool, &pace, 16, take_a_while, NULL));
  tess_pool_destroy(pool);
}

/* Not clock(), which on Windows is the time on the wall. */
static int64_t processor_us(void) {
  struct timespec used;
  assert_int_equal(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used), 0);
  return (int64_t)used.tv_sec * 1000000 + used.tv_nsec / 1000;
}

static void an_idle_pool_parks(void **state) {
  tess_pool_t *pool = make_eager_pool(8);
  assert_true(run_counted_batch(pool, ITEMS));
  /* A worker that never parked would use the CPU in every one of these naps. */
  bool quiet = false;
  for (int nap = 0; nap < 100 && !quiet; nap++) {
    const int64_t before = processor_us();
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    quiet = processor_us() - before < 500;
  }
  assert_true(quiet);
  tess_pool_destroy(pool);
}

static tess_status_t make_and_destroy_a_pool(void) {
  tess_pool_t *pool = NULL;
  const tess_status_t status =
      tess_pool_create(DESC(pool, .threads = 2, .hooks = &host.hooks), &pool);
  tess_pool_destroy(pool);
  return status;
}

static void bad_pools_are_refused(void **state) {
  tess_pool_t *pool;
  assert_refused(tess_pool_create(DESC(pool, .threads = 257, .hooks = &host.hooks), &pool),
                 TESS_ERROR_LIMIT, "threads is 257");
  assert_refused(tess_pool_create(DESC(pool, .flags = 6, .hooks = &host.hooks), &pool),
                 TESS_ERROR_ARGUMENT, "unknown bits 0x6");
  fail_each_allocation(make_and_destroy_a_pool);
}

RUN_TESTS(TEST(every_item_runs_once_and_helpers_take_part),
          TEST(a_hundred_thousand_empty_batches_lose_no_wake_up),
          TEST(batches_nest_and_come_from_several_threads), TEST(helpers_round_as_the_caller_does),
          TEST(a_host_may_run_helpers_inline), TEST(a_host_may_run_helpers_late),
          TEST(a_host_may_run_helpers_after_the_pool_is_gone),
          TEST(a_batch_that_turns_out_slow_is_shared), TEST(an_idle_pool_parks),
          TEST(bad_pools_are_refused))
