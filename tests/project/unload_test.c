/* A game that reloads its plug-ins loads, uses and unloads libtess.so many times. */
#include "support/testing.h"

#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 30, THREADS = 4, MOST_WAIT_MS = 10000 };

/* Declares a pointer to a function of the loaded library, and names it without the prefix. */
#define FIND(library, name)                                                                        \
  __typeof__ (&tess_##name)(name);                                                                 \
  find(library, "tess_" #name, &(name))

static void find(void *library, const char *name, void *function) {
  void *found = dlsym(library, name);
  assert_non_null(found);
  memcpy(function, &found, sizeof found);
}

static uint32_t count_threads(void) {
  DIR *threads = opendir("/proc/self/task");
  assert_non_null(threads);
  uint32_t count = 0;
  for (const struct dirent *thread; (thread = readdir(threads));) count += thread->d_name[0] != '.';
  closedir(threads);
  return count;
}

/* The kernel lists a thread for a moment after it has been joined. */
static void expect_threads(uint32_t expected) {
  for (int waited = 0; waited < MOST_WAIT_MS && count_threads() != expected; waited++)
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  assert_int_equal(count_threads(), expected);
}

static void *count_others(void *count) {
  *(uint32_t *)count = count_threads() - 1;
  return NULL;
}

/* From a thread, since a sanitizer starts one of its own along with the program's first. */
static uint32_t count_threads_at_rest(void) {
  uint32_t count = 0;
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, count_others, &count), 0);
  assert_int_equal(pthread_join(thread, NULL), 0);
  return count;
}

static tess_status_t do_nothing(void *context, tess_op_chunk_t *chunk) {
  return TESS_OK;
}

static void run_on_the_pool(void *library, tess_world_t *world) {
  FIND(library, ops_create);
  FIND(library, op_kind_create);
  FIND(library, ops_queue);
  FIND(library, ops_run);
  tess_ops_t *ops;
  tess_op_desc_t *op = DESC(op, .domain = TESS_OP_DOMAIN_RESIDENT);
  tess_ops_stats_t stats = {TESS_SIZED(tess_ops_stats_t)};
  assert_int_equal(ops_create(world, NULL, &ops), TESS_OK);
  assert_int_equal(op_kind_create(ops, DESC(op_kind, .name = "a", .run = do_nothing), &op->kind),
                   TESS_OK);
  assert_int_equal(ops_queue(ops, op), TESS_OK);
  assert_int_equal(ops_run(ops, &stats), TESS_OK);
  assert_int_equal(stats.pool_phases, TESSI_THREADS);
}

static void use(void *library, uint32_t at_rest) {
  FIND(library, pool_create);
  FIND(library, pool_destroy);
  FIND(library, world_create);
  FIND(library, world_destroy);
  tess_pool_t *pool;
  tess_world_t *world;
  assert_int_equal(
      pool_create(DESC(pool, .threads = THREADS, .flags = TESS_POOL_SHARE_ALWAYS), &pool), TESS_OK);
  assert_int_equal(world_create(DESC(world, .extent = {256, 256}, .pool = pool), &world), TESS_OK);
  run_on_the_pool(library, world);
  expect_threads(at_rest + TESSI_THREADS * (THREADS - 1));
  world_destroy(world);
  pool_destroy(pool);
}

static void no_thread_outlives_the_library(void **state) {
  const uint32_t at_rest = count_threads_at_rest();
  for (int round = 0; round < ROUNDS; round++) {
    void *library = dlopen(LIBRARY_PATH, RTLD_NOW);
    assert_non_null(library);
    use(library, at_rest);
    assert_int_equal(dlclose(library), 0);
    expect_threads(at_rest);
  }
}

RUN_TESTS(cmocka_unit_test(no_thread_outlives_the_library))
