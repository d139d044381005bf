#include "save/file.h"

#include "base/bits.h"

#include <string.h>
#include <wchar.h>
#include <windows.h>

enum { MAX_PATH_LENGTH = 4096, TEMPORARY_PATH_LENGTH = MAX_PATH_LENGTH + 16 };

tess_status_t tessi_file_refuse(tessi_call_t call, const char *verb, const char *path) {
  const DWORD cause = GetLastError();
  wchar_t words[128] = L"";
  char reason[3 * TESSI_COUNT(words)] = "";
  FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                     FORMAT_MESSAGE_MAX_WIDTH_MASK,
                 NULL, cause, 0, words, TESSI_COUNT(words), NULL);
  WideCharToMultiByte(CP_UTF8, 0, words, -1, reason, sizeof reason, NULL, NULL);
  return TESSI_FAIL(call, TESS_ERROR_SYSTEM, "cannot %s %s: %s(error %lu)", verb, path, reason,
                    cause);
}

static bool widen(const char *path, wchar_t *wide) {
  return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, MAX_PATH_LENGTH) > 0;
}

FILE *tessi_file_open(const char *path) {
  wchar_t wide[MAX_PATH_LENGTH];
  return widen(path, wide) ? _wfopen(wide, L"rbN") : NULL;
}

/* A link stays a link, so `path` becomes that of the file behind it. Gives false for a folder, a
 * device or a pipe, which is not ours to rename over. */
static bool resolve(wchar_t *path) {
  HANDLE old = CreateFileW(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                           OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
  if (old == INVALID_HANDLE_VALUE) return true;
  BY_HANDLE_FILE_INFORMATION about;
  const bool regular = GetFileType(old) == FILE_TYPE_DISK &&
                       GetFileInformationByHandle(old, &about) &&
                       !(about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
  wchar_t resolved[MAX_PATH_LENGTH];
  const DWORD length = GetFinalPathNameByHandleW(old, resolved, MAX_PATH_LENGTH, 0);
  if (length > 0 && length < MAX_PATH_LENGTH) wmemcpy(path, resolved, length + 1);
  CloseHandle(old);
  return regular;
}

static const wchar_t *name_beside(const wchar_t *target, int number, wchar_t *name) {
  (void)swprintf(name, TEMPORARY_PATH_LENGTH, L"%ls.%d.tmp", target, number);
  return name;
}

/* A file is held by being open and not shared for deleting. A name that is just being deleted gives
 * ERROR_ACCESS_DENIED, so that is no reason to stop. */
static HANDLE create_beside(const wchar_t *target) {
  wchar_t name[TEMPORARY_PATH_LENGTH];
  for (int number = 0; number < TESSI_TEMPORARY_NAMES; number++) {
    const bool found =
        GetFileAttributesW(name_beside(target, number, name)) != INVALID_FILE_ATTRIBUTES;
    if (found) DeleteFileW(name);
    if (!found && number > 0) break;
  }
  for (int number = 0; number < TESSI_TEMPORARY_NAMES; number++) {
    HANDLE file = CreateFileW(name_beside(target, number, name), GENERIC_WRITE | DELETE, 0, NULL,
                              CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    const DWORD cause = GetLastError();
    if (file != INVALID_HANDLE_VALUE ||
        (cause != ERROR_FILE_EXISTS && cause != ERROR_ACCESS_DENIED))
      return file;
  }
  return INVALID_HANDLE_VALUE;
}

/* An archive is under 2 GiB, so one write can take it. */
static bool fill(HANDLE file, const void *bytes, size_t size) {
  DWORD taken = 0;
  return WriteFile(file, bytes, (DWORD)size, &taken, NULL) && taken == size &&
         FlushFileBuffers(file);
}

/* Through the handle, so that the file is held until it has its new name. */
static bool rename_held(HANDLE file, const wchar_t *target) {
  union {
    FILE_RENAME_INFO info;
    char room[sizeof(FILE_RENAME_INFO) + MAX_PATH_LENGTH * sizeof(wchar_t)];
  } request = {.room = {0}};
  wchar_t *name = (void *)(request.room + offsetof(FILE_RENAME_INFO, FileName));
  const DWORD length = GetFullPathNameW(target, MAX_PATH_LENGTH, name, NULL);
  if (length == 0 || length >= MAX_PATH_LENGTH) return false;
  request.info.ReplaceIfExists = TRUE;
  request.info.FileNameLength = length * (DWORD)sizeof *name;
  return SetFileInformationByHandle(file, FileRenameInfo, &request, sizeof request);
}

tess_status_t tessi_file_replace(tessi_call_t call, const char *path, const void *bytes,
                                 size_t size) {
  wchar_t target[MAX_PATH_LENGTH];
  if (!widen(path, target)) return tessi_file_refuse(call, "write", path);
  if (!resolve(target))
    return TESSI_FAIL(call, TESS_ERROR_SYSTEM, "cannot replace %s: not a regular file", path);

  HANDLE file = create_beside(target);
  if (file == INVALID_HANDLE_VALUE) return tessi_file_refuse(call, "write", path);
  const bool replaced = fill(file, bytes, size) && rename_held(file, target);
  const tess_status_t status = replaced ? TESS_OK : tessi_file_refuse(call, "write", path);
  FILE_DISPOSITION_INFO doom = {TRUE};
  if (replaced)
    FlushFileBuffers(file); /* makes the rename last */
  else
    SetFileInformationByHandle(file, FileDispositionInfo, &doom, sizeof doom);
  CloseHandle(file);
  return status;
}
