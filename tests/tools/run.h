/* Running the built programs, as a user would.
 *
 * Tests run in an empty folder of their own. What these calls give lasts until the group ends. */
#ifndef TESTS_TOOLS_RUN_H
#define TESTS_TOOLS_RUN_H

#include "support/testing.h"

#include <jansson.h>

/* In place of RUN_TESTS. */
#define RUN_TOOL_TESTS(...)                                                                        \
  int main(void) {                                                                                 \
    const struct CMUnitTest tests[] = {__VA_ARGS__};                                               \
    return cmocka_run_group_tests(tests, run_setup, run_teardown);                                 \
  }

int run_setup(void **state);
int run_teardown(void **state);

typedef struct {
  int status; /* the exit status, or 128 plus the signal */
  const char *out, *err;
} run_t;

/* `words` is the program and its arguments, followed by NULL. */
run_t run_program(const char *const *words);
#define RUN_TESS(...) run_program((const char *const[]){TESS_TOOL_PATH, __VA_ARGS__, NULL})
#define RUN_BENCH(...) run_program((const char *const[]){TESS_BENCH_PATH, __VA_ARGS__, NULL})

/* Asserts status 0 and nothing on stderr, and gives the output. */
const char *run_output(run_t run);

/* The same for output that must be one JSON object. */
const json_t *run_json(run_t run);

/* Asserts that the object has this key with a value of this kind, and gives the value. */
double number_at(const json_t *object, const char *key);
const char *text_at(const json_t *object, const char *key);

/* Asserts status 2, no output, and one line on stderr that holds `cause`. */
void run_refused(run_t run, const char *cause);

void write_file(const char *name, const char *text);

/* The bytes are followed by a zero. `size` may be NULL. */
const char *read_file(const char *name, size_t *size);

#endif
