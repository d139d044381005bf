#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier): for realpath */
#define _DARWIN_C_SOURCE  /* NOLINT(bugprone-reserved-identifier): for F_FULLFSYNC */

#include "save/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TEMPORARY_PATH_MAX = PATH_MAX + 16 };

tess_status_t tessi_file_refuse(tessi_call_t call, const char *verb, const char *path) {
  char reason[128] = "";
  (void)strerror_r(errno, reason, sizeof reason);
  return TESSI_FAIL(call, TESS_ERROR_SYSTEM, "cannot %s %s: %s", verb, path, reason);
}

FILE *tessi_file_open(const char *path) {
  return fopen(path, "rb");
}

/* Only a file's holder renames or deletes it, and may have done so just before letting go. */
static bool still_has_name(int file, const char *name) {
  struct stat held, named;
  return fstat(file, &held) == 0 && lstat(name, &named) == 0 && held.st_dev == named.st_dev &&
         held.st_ino == named.st_ino;
}

/* Gives whether there was a file of that name, held or not. */
static bool delete_unless_held(const char *name) {
  const int flags = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  int file = open(name, O_WRONLY | flags); /* NFS locks no other kind */
  if (file < 0 && errno == EACCES) file = open(name, O_RDONLY | flags);
  if (file < 0) return lstat(name, &(struct stat){0}) == 0;
  if (flock(file, LOCK_EX | LOCK_NB) == 0 && still_has_name(file, name)) (void)unlink(name);
  (void)close(file);
  return true;
}

/* Gives -1 with EEXIST if another writer has the name. Where files cannot be locked, nobody deletes
 * this one either. */
static int create_and_hold(const char *name) {
  const int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) return -1;
  const bool lost = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (!lost && still_has_name(file, name)) return file;
  (void)close(file);
  errno = EEXIST;
  return -1;
}

static const char *name_beside(const char *target, int number, char name[TEMPORARY_PATH_MAX]) {
  (void)snprintf(name, TEMPORARY_PATH_MAX, "%s.%d.tmp", target, number);
  return name;
}

static int create_beside(const char *target, char name[TEMPORARY_PATH_MAX]) {
  for (int number = 0; number < TESSI_TEMPORARY_NAMES; number++)
    if (!delete_unless_held(name_beside(target, number, name)) && number > 0) break;
  for (int number = 0; number < TESSI_TEMPORARY_NAMES; number++) {
    const int file = create_and_hold(name_beside(target, number, name));
    if (file >= 0 || errno != EEXIST) return file;
  }
  return -1;
}

/* On macOS, fsync leaves the bytes in the drive's cache. */
static bool sync_to_disk(int file) {
#ifdef F_FULLFSYNC
  if (fcntl(file, F_FULLFSYNC) == 0) return true;
#endif
  return fsync(file) == 0;
}

static bool fill(int file, const char *target, const char *bytes, size_t size) {
  struct stat old;
  if (stat(target, &old) == 0) (void)fchmod(file, old.st_mode & 0777);
  for (size_t done = 0; done < size;) {
    const ssize_t written = write(file, bytes + done, size - done);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) done += (size_t)written;
  }
  return sync_to_disk(file);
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
  char resolved[PATH_MAX], temporary[TEMPORARY_PATH_MAX];
  const char *target = realpath(path, resolved) ? resolved : path;
  struct stat old;
  if (strlen(target) >= PATH_MAX || (stat(target, &old) == 0 && !S_ISREG(old.st_mode)))
    return TESSI_FAIL(call, TESS_ERROR_SYSTEM, "cannot replace %s: not a regular file", path);

  const int file = create_beside(target, temporary);
  if (file < 0) return tessi_file_refuse(call, "write", path);
  const bool replaced = fill(file, target, bytes, size) && rename(temporary, target) == 0;
  const tess_status_t status = replaced ? TESS_OK : tessi_file_refuse(call, "write", path);
  if (replaced)
    sync_folder_of(temporary);
  else
    (void)unlink(temporary);
  (void)close(file);
  return status;
}
