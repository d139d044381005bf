#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier): for realpath */
#define _DARWIN_C_SOURCE  /* NOLINT(bugprone-reserved-identifier): for F_FULLFSYNC */

#include "save/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

tess_status_t tessi_file_refuse(tessi_call_t call, const char *verb, const char *path) {
  char reason[128] = "";
  (void)strerror_r(errno, reason, sizeof reason);
  return TESSI_FAIL(call, TESS_ERROR_SYSTEM, "cannot %s %s: %s", verb, path, reason);
}

FILE *tessi_file_open(const char *path) {
  return fopen(path, "rb");
}

static FILE *create_beside(const char *target, char *name, size_t room) {
  for (int attempt = 0; attempt < TESSI_TEMPORARY_NAMES; attempt++) {
    (void)snprintf(name, room, "%s.%d.tmp", target, attempt);
    FILE *file = fopen(name, "wbx");
    if (file || errno != EEXIST) return file;
  }
  return NULL;
}

/* On macOS, fsync leaves the bytes in the drive's cache. */
static bool sync_to_disk(int file) {
#ifdef F_FULLFSYNC
  if (fcntl(file, F_FULLFSYNC) == 0) return true;
#endif
  return fsync(file) == 0;
}

static bool fill_and_close(FILE *file, const char *target, const void *bytes, size_t size) {
  struct stat old;
  if (stat(target, &old) == 0) (void)fchmod(fileno(file), old.st_mode & 0777);
  const bool written =
      fwrite(bytes, 1, size, file) == size && fflush(file) == 0 && sync_to_disk(fileno(file));
  const int cause = errno;
  const bool closed = fclose(file) == 0;
  if (!written) errno = cause;
  return written && closed;
}

/* Makes the rename last. Some file systems refuse, and the archive is whole either way. */
static void sync_folder_of(char *path) {
  char *slash = strrchr(path, '/');
  if (slash) slash[1] = 0;
  const int folder = open(slash ? path : ".", O_RDONLY | O_CLOEXEC);
  if (folder < 0) return;
  (void)fsync(folder);
  (void)close(folder);
}

tess_status_t tessi_file_replace(tessi_call_t call, const char *path, const void *bytes,
                                 size_t size) {
  /* A link stays a link, and a device or a pipe is not ours to rename over. */
  char resolved[PATH_MAX], temporary[PATH_MAX + 16];
  const char *target = realpath(path, resolved) ? resolved : path;
  struct stat old;
  if (strlen(target) >= PATH_MAX || (stat(target, &old) == 0 && !S_ISREG(old.st_mode)))
    return TESSI_FAIL(call, TESS_ERROR_SYSTEM, "cannot replace %s: not a regular file", path);

  FILE *file = create_beside(target, temporary, sizeof temporary);
  if (!file) return tessi_file_refuse(call, "write", path);
  if (fill_and_close(file, target, bytes, size) && rename(temporary, target) == 0) {
    sync_folder_of(temporary);
    return TESS_OK;
  }
  const tess_status_t status = tessi_file_refuse(call, "write", path);
  (void)remove(temporary);
  return status;
}
