#include "common/program.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Pool threads may still be running, so exit handlers must not. */
static _Noreturn void leave(int status) {
  (void)fflush(NULL);
  _Exit(status);
}

static __attribute__((format(printf, 1, 0))) void print_line(const char *format, va_list values) {
  char message[2048];
  (void)vsnprintf(message, sizeof message, format, values);
  /* File names and their contents may hold anything, and a message must stay one line. */
  for (char *c = message; *c; c++)
    if ((unsigned char)*c < ' ') *c = '?';
  (void)fprintf(stderr, "tess: %s\n", message);
}

void tool_refuse(const char *format, ...) {
  va_list values;
  va_start(values, format);
  print_line(format, values);
  va_end(values);
  leave(TOOL_EXIT_REFUSED);
}

void tool_fail(const char *format, ...) {
  va_list values;
  va_start(values, format);
  print_line(format, values);
  va_end(values);
  leave(TOOL_EXIT_FAILED);
}

void tool_check(tess_status_t status) {
  if (status == TESS_OK) return;
  const bool our_fault =
      status == TESS_ERROR_MEMORY || status == TESS_ERROR_STATE || status == TESS_ERROR_CALLBACK;
  leave(our_fault ? TOOL_EXIT_FAILED : TOOL_EXIT_REFUSED);
}

tess_archive_t *tool_read_archive(const char *path) {
  tess_archive_t *archive = NULL;
  tool_check(tess_archive_read(
      &(tess_archive_desc_t){TESS_SIZED(tess_archive_desc_t), .path = path}, &archive));
  return archive;
}

void *tool_allocate(size_t count, size_t item_size) {
  void *memory = calloc(count ? count : 1, item_size);
  if (!memory) tool_fail("out of memory");
  return memory;
}

void *tool_resize(void *items, size_t count, size_t item_size) {
  void *moved = count <= SIZE_MAX / item_size ? realloc(items, count * item_size) : NULL;
  if (!moved) tool_fail("out of memory");
  return moved;
}

FILE *tool_create_file(const char *path) {
  FILE *file = fopen(path, "wb");
  if (!file) tool_refuse("cannot write %s: %s", path, strerror(errno));
  return file;
}

void tool_close_file(FILE *file, const char *path) {
  const bool lost = ferror(file);
  if (fclose(file) != 0) tool_fail("cannot write %s: %s", path, strerror(errno));
  if (lost) tool_fail("cannot write all of %s", path);
}

double tool_now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}
