#include "support/testing.h"

#include <tess/api.h>

static void the_table_is_full_and_in_order(void **state) {
  const tess_api_t *api = NULL;
  assert_ok(tess_get_api(TESS_ABI_VERSION, 1, &api));
  assert_int_equal(api->size, sizeof *api);
  assert_int_equal(api->revision, TESS_API_REVISION);
  assert_string_equal(api->version(), TESS_VERSION);
  assert_string_equal(api->status_text(TESS_OK), "ok");
  const uint8_t *bytes = (const uint8_t *)api, null[sizeof api->version] = {0};
  for (size_t at = offsetof(tess_api_t, version); at < sizeof *api; at += sizeof null)
    assert_memory_not_equal(bytes + at, null, sizeof null);
}

static void a_version_that_cannot_be_served_is_refused(void **state) {
  const tess_api_t *api = NULL;
  assert_int_equal(tess_get_api(TESS_ABI_VERSION, TESS_API_REVISION + 1, &api),
                   TESS_ERROR_MISMATCH);
  assert_int_equal(tess_get_api(TESS_ABI_VERSION + 1, 1, &api), TESS_ERROR_MISMATCH);
  assert_int_equal(tess_get_api(TESS_ABI_VERSION, 0, &api), TESS_ERROR_ARGUMENT);
  assert_int_equal(tess_get_api(TESS_ABI_VERSION, 1, NULL), TESS_ERROR_ARGUMENT);
  assert_null(api);
}

RUN_TESTS(TEST(the_table_is_full_and_in_order), TEST(a_version_that_cannot_be_served_is_refused))
