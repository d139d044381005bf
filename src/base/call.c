#include "base/call.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Far above any real struct, and low enough that a garbage size is caught, not followed. */
enum { MAX_STRUCT_SIZE = 4096 };

const char *tess_status_text(tess_status_t status) {
  switch (status) {
  case TESS_OK: return "ok";
  case TESS_ERROR_ARGUMENT: return "invalid argument";
  case TESS_ERROR_MEMORY: return "out of memory";
  case TESS_ERROR_STATE: return "not allowed now";
  case TESS_ERROR_LIMIT: return "past a limit";
  case TESS_ERROR_STALE: return "stale id or handle";
  case TESS_ERROR_NOT_RESIDENT: return "chunk not resident";
  case TESS_ERROR_CALLBACK: return "callback failed";
  case TESS_ERROR_SYSTEM: return "system call failed";
  case TESS_ERROR_CORRUPT: return "corrupt archive";
  case TESS_ERROR_MISMATCH: return "archive does not fit";
  default: return "unknown status";
  }
}

void tessi_report(tessi_call_t call, tess_status_t status, const char *format, ...) {
  char message[1024];
  const size_t used = (size_t)snprintf(message, sizeof message, "%s: ", call.name);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message + used, sizeof message - used, format, arguments);
  va_end(arguments);
  /* A name may hold anything, and a message must stay one line. */
  for (char *c = message; *c; c++)
    if ((unsigned char)*c < ' ') *c = '?';
  tessi_log(call.env, status, message);
}

static uint32_t size_of(const void *sized) {
  return *(const uint32_t *)sized;
}

tess_status_t tessi_check_size(tessi_call_t call, const char *argument, const void *sized) {
  if (!sized) return TESS_OK;
  const uint32_t size = size_of(sized);
  TESSI_REQUIRE(call, size > 0 && size <= MAX_STRUCT_SIZE && size % sizeof(void *) == 0,
                "%s->size is %u; set it to the size of the struct", argument, size);
  return TESS_OK;
}

tess_status_t tessi_read_desc(tessi_call_t call, const char *argument, void *copy, size_t size,
                              const void *given) {
  memset(copy, 0, size);
  if (!given) return TESS_OK;
  TESSI_TRY(tessi_check_size(call, argument, given));
  const size_t given_size = size_of(given);
  for (size_t i = size; i < given_size; i++)
    TESSI_REQUIRE(call, ((const uint8_t *)given)[i] == 0,
                  "%s sets byte %zu, which tess " TESS_VERSION " does not know", argument, i);
  memcpy(copy, given, given_size < size ? given_size : size);
  return TESS_OK;
}

void tessi_write_result(void *result, const void *value, size_t size) {
  if (!result) return;
  const uint32_t room = size_of(result);
  memcpy(result, value, room < size ? room : size);
  if (room > size) memset((char *)result + size, 0, room - size);
  *(uint32_t *)result = room;
}

tess_status_t tessi_check_flags(tessi_call_t call, uint32_t flags, uint32_t known) {
  TESSI_REQUIRE(call, (flags & ~known) == 0, "flags has the unknown bits 0x%x", flags & ~known);
  return TESS_OK;
}

tess_status_t tessi_check_name(tessi_call_t call, const char *name) {
  TESSI_REQUIRE(call, name && *name, "name is missing");
  if (strlen(name) > TESS_MAX_NAME)
    return TESSI_FAIL(call, TESS_ERROR_LIMIT, "name is longer than %d bytes", TESS_MAX_NAME);
  return TESS_OK;
}

tess_status_t tessi_read_hooks(tessi_call_t call, tessi_env_t *env, const tess_hooks_t *hooks) {
  TESSI_TRY(TESSI_READ_DESC(call, &env->hooks, hooks));
  call.env = env;
  TESSI_REQUIRE(call, !env->hooks.allocate == !env->hooks.release,
                "hooks must give both allocate and release, or neither");
  return TESS_OK;
}
