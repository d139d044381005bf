/* Files, through file_posix.c or file_windows.c. On Windows, paths are UTF-8. */
#ifndef TESSI_SAVE_FILE_H
#define TESSI_SAVE_FILE_H

#include "base/call.h"

#include <stdio.h>

/* A new file is written beside the old one, as PATH.N.tmp with the lowest N that is free. Its
 * writer holds it until it has been renamed, and the system lets go for a writer that dies. So one
 * that nobody holds is left from a crash, and the next writer deletes it. */
enum { TESSI_TEMPORARY_NAMES = 1000 };

/* Replaces a file so that a crash or a full disk cannot damage what it held. */
tess_status_t tessi_file_replace(tessi_call_t call, const char *path, const void *bytes,
                                 size_t size);

/* Opens a file for reading, or gives NULL. */
FILE *tessi_file_open(const char *path);

/* Logs why the last thing done to a file failed, and gives TESS_ERROR_SYSTEM. */
tess_status_t tessi_file_refuse(tessi_call_t call, const char *verb, const char *path);

#endif
