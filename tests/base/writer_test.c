#include "base/writer.h"
#include "support/testing.h"

#include <string.h>

#define BAD "\xef\xbf\xbd"

static tess_status_t append(void *context, const void *bytes, size_t count) {
  strncat(context, bytes, count);
  return TESS_OK;
}

static void assert_escaped(const char *text, tessi_quoting_t quoting, const char *expected) {
  char out[256] = "";
  tessi_writer_t writer = {.write = append, .context = out};
  tessi_write_escaped(&writer, text, quoting);
  assert_ok(tessi_writer_finish(&writer));
  assert_string_equal(out, expected);
}

static void text_stays_text(void **state) {
  assert_escaped("a\"\\\n&", TESSI_AS_JSON, "a\\\"\\\\\\u000a&");
  assert_escaped("a\"\\\n&", TESSI_AS_GRAPHVIZ, "a\\\"\\\\" BAD "&amp;");
  assert_escaped("a\"\\\n&", TESSI_AS_PLAIN, "a\"\\" BAD "&");
}

static void only_valid_utf8_gets_through(void **state) {
  const char *valid = "\xc3\xa9\xe2\x82\xac\xf0\x9f\x90\x9c";
  assert_escaped(valid, TESSI_AS_JSON, valid);
  assert_escaped("\xc0\xa2", TESSI_AS_JSON, BAD BAD);         /* an overlong quote */
  assert_escaped("\xed\xa0\x80", TESSI_AS_JSON, BAD BAD BAD); /* a surrogate */
  assert_escaped("\xe2\x82", TESSI_AS_JSON, BAD BAD);         /* cut short */
}

static tess_status_t refuse(void *context, const void *bytes, size_t count) {
  ++*(int *)context;
  return TESS_ERROR_SYSTEM;
}

static void a_failed_write_is_the_last(void **state) {
  int calls = 0;
  tessi_writer_t writer = {.write = refuse, .context = &calls};
  for (uint64_t i = 0; i < 2000; i++) tessi_write_number(&writer, i);
  assert_int_equal(tessi_writer_finish(&writer), TESS_ERROR_SYSTEM);
  assert_int_equal(calls, 1);
}

RUN_TESTS(TEST(text_stays_text), TEST(only_valid_utf8_gets_through),
          TEST(a_failed_write_is_the_last))
