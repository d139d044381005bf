/* How a tool ends, and the calls that end it when they fail. */
#ifndef TOOL_PROGRAM_H
#define TOOL_PROGRAM_H

#include <stdio.h>
#include <tess/save.h>

#define TOOL_COUNT(array) (sizeof(array) / sizeof *(array))
#define TOOL_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum { TOOL_EXIT_FAILED = 1, TOOL_EXIT_REFUSED = 2 };

/* For bad input: prints one line to stderr and exits with TOOL_EXIT_REFUSED. */
TOOL_PRINTF(1) _Noreturn void tool_refuse(const char *format, ...);

/* The same for anything that is not the user's mistake, with TOOL_EXIT_FAILED. */
TOOL_PRINTF(1) _Noreturn void tool_fail(const char *format, ...);

/* Exits if a library call failed. The library has already printed why. */
void tool_check(tess_status_t status);

/* Reads an archive, which the caller owns. */
tess_archive_t *tool_read_archive(const char *path);

/* Zeroed memory, to be given to free. Never NULL. */
void *tool_allocate(size_t count, size_t item_size);
#define TOOL_NEW(type, count) ((type *)tool_allocate(count, sizeof(type)))

/* Gives an array with room for `count` items, the first of which are those of `items`. */
void *tool_resize(void *items, size_t count, size_t item_size);

/* Opens a file for writing. Closing it fails the program if any write was lost. */
FILE *tool_create_file(const char *path);
void tool_close_file(FILE *file, const char *path);

/* Microseconds on a clock that only goes forward. */
double tool_now_us(void);

#endif
