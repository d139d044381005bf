/* Each of a pool's threads fails to start in turn. The linker sends libuv's call here. */
#include "support/testing.h"

#include <uv.h>

enum { THREADS = 5 };

static int started, joined, allowed;

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names */
int __real_uv_thread_create(uv_thread_t *thread, uv_thread_cb entry, void *argument);
int __real_uv_thread_join(uv_thread_t *thread);

int __wrap_uv_thread_create(uv_thread_t *thread, uv_thread_cb entry, void *argument) {
  if (started == allowed) return UV_EAGAIN;
  started++;
  return __real_uv_thread_create(thread, entry, argument);
}

int __wrap_uv_thread_join(uv_thread_t *thread) {
  joined++;
  return __real_uv_thread_join(thread);
}
/* NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming) */

static void a_thread_that_cannot_start_leaves_none_running(void **state) {
  for (allowed = 0; allowed < THREADS - 1; allowed++) {
    tess_pool_t *pool = NULL;
    started = joined = 0;
    assert_refused(tess_pool_create(DESC(pool, .threads = THREADS, .hooks = &host.hooks), &pool),
                   TESS_ERROR_SYSTEM, "thread");
    assert_null(pool);
    assert_int_equal(joined, allowed);
    assert_int_equal(host.live_bytes, 0);
  }
}

RUN_TESTS(TEST(a_thread_that_cannot_start_leaves_none_running))
