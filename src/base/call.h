/* The edge of the library: checking a public call's arguments, and refusing it with a reason. */
#ifndef TESSI_BASE_CALL_H
#define TESSI_BASE_CALL_H

#include "base/compiler.h"
#include "base/env.h"

/* The public call in progress. Helpers take it so that their messages name that call. */
typedef struct {
  const tessi_env_t *env;
  const char *name;
} tessi_call_t;

#define TESSI_CALL(env) ((tessi_call_t){env, __func__})

TESSI_PRINTF(3, 4)
TESSI_COLD void tessi_report(tessi_call_t call, tess_status_t status, const char *format, ...);

/* Logs "call: cause" and gives `status`. A macro, so that analysers can see what it gives. */
#define TESSI_FAIL(call, status, ...) (tessi_report(call, status, __VA_ARGS__), (status))

/* Returns from the enclosing function if `expression` fails. */
#define TESSI_TRY(expression)                                                                      \
  do {                                                                                             \
    const tess_status_t tried = (expression);                                                      \
    if (tried != TESS_OK) return tried;                                                            \
  } while (0)

/* Returns TESS_ERROR_ARGUMENT from the enclosing function unless `condition` holds. */
#define TESSI_REQUIRE(call, condition, ...)                                                        \
  do {                                                                                             \
    if (!(condition)) return TESSI_FAIL(call, TESS_ERROR_ARGUMENT, __VA_ARGS__);                   \
  } while (0)

#define TESSI_REQUIRE_GIVEN(call, pointer) TESSI_REQUIRE(call, pointer, "%s is NULL", #pointer)

/* Logs why not, if the objects of the call's environment cannot be used just now. */
static inline bool tessi_is_open(tessi_call_t call) {
  if (!call.env->closed) return true;
  tessi_report(call, TESS_ERROR_STATE, "%s", call.env->closed);
  return false;
}

/* Opens a public function: refuses a NULL `object` and a closed `env`, and declares `call`. */
#define TESSI_ENTER(object, env)                                                                   \
  TESSI_ENTER_EVEN_IF_CLOSED(object, env);                                                         \
  TESSI_TRY(tessi_is_open(call) ? TESS_OK : TESS_ERROR_STATE)

/* For the calls that mend a world, and those that read only its set-up. */
#define TESSI_ENTER_EVEN_IF_CLOSED(object, env)                                                    \
  TESSI_REQUIRE_GIVEN(TESSI_CALL(NULL), object);                                                   \
  const tessi_call_t call = TESSI_CALL(env)

/* For printing coordinates: `"tile " TESSI_XYZ_FORMAT, TESSI_XYZ(tile)`. */
#define TESSI_XYZ_FORMAT "(%d, %d, %d)"
#define TESSI_XYZ(coord) (int)(coord).x, (int)(coord).y, (int)(coord).z

/* Copies a caller's descriptor, which may be NULL, older or newer, into one of this version. */
#define TESSI_READ_DESC(call, copy, given)                                                         \
  tessi_read_desc(call, #given, copy, sizeof *(copy), given)
tess_status_t tessi_read_desc(tessi_call_t call, const char *argument, void *copy, size_t size,
                              const void *given);

/* Checks a caller's result struct before any work is done. NULL passes: it means "not wanted". */
#define TESSI_CHECK_RESULT(call, result) tessi_check_size(call, #result, result)
tess_status_t tessi_check_size(tessi_call_t call, const char *argument, const void *sized);

/* Fills as much of a checked result struct as the caller has room for. NULL is ignored. */
#define TESSI_WRITE_RESULT(result, value) tessi_write_result(result, value, sizeof *(value))
void tessi_write_result(void *result, const void *value, size_t size);

tess_status_t tessi_check_flags(tessi_call_t call, uint32_t flags, uint32_t known);
tess_status_t tessi_check_name(tessi_call_t call, const char *name);

/* Sets up a zeroed environment from a caller's hooks, which may be NULL. */
tess_status_t tessi_read_hooks(tessi_call_t call, tessi_env_t *env, const tess_hooks_t *hooks);

#endif
