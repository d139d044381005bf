#include "save/file.h"

#include "base/bits.h"

#include <string.h>
#include <wchar.h>
#include <windows.h>

enum { MAX_PATH_LENGTH = 4096 };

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

static HANDLE create_beside(const wchar_t *target, wchar_t *name, size_t room) {
  for (int attempt = 0; attempt < TESSI_TEMPORARY_NAMES; attempt++) {
    (void)swprintf(name, room, L"%ls.%d.tmp", target, attempt);
    HANDLE file =
        CreateFileW(name, GENERIC_WRITE, 0, NULL, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file != INVALID_HANDLE_VALUE || GetLastError() != ERROR_FILE_EXISTS) return file;
  }
  return INVALID_HANDLE_VALUE;
}

/* An archive is under 2 GiB, so one write can take it. */
static bool fill_and_close(HANDLE file, const void *bytes, size_t size) {
  DWORD taken = 0;
  const bool written =
      WriteFile(file, bytes, (DWORD)size, &taken, NULL) && taken == size && FlushFileBuffers(file);
  const DWORD cause = GetLastError();
  const bool closed = CloseHandle(file);
  if (!written) SetLastError(cause);
  return written && closed;
}

tess_status_t tessi_file_replace(tessi_call_t call, const char *path, const void *bytes,
                                 size_t size) {
  wchar_t target[MAX_PATH_LENGTH], temporary[MAX_PATH_LENGTH + 16];
  if (!widen(path, target)) return tessi_file_refuse(call, "write", path);
  if (!resolve(target))
    return TESSI_FAIL(call, TESS_ERROR_SYSTEM, "cannot replace %s: not a regular file", path);

  HANDLE file = create_beside(target, temporary, TESSI_COUNT(temporary));
  if (file == INVALID_HANDLE_VALUE) return tessi_file_refuse(call, "write", path);
  if (fill_and_close(file, bytes, size) &&
      MoveFileExW(temporary, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
    return TESS_OK;
  const tess_status_t status = tessi_file_refuse(call, "write", path);
  DeleteFileW(temporary);
  return status;
}
