#include "tools/run.h"

#include <dirent.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static char folder[] = "run-XXXXXX";
static json_t *kept; /* owns everything that has been handed out */

int run_setup(void **state) {
  kept = json_array();
  return kept && mkdtemp(folder) ? chdir(folder) : -1;
}

int run_teardown(void **state) {
  json_decref(kept);
  DIR *files = opendir(".");
  if (!files) return -1;
  for (const struct dirent *file = NULL; (file = readdir(files));)
    if (file->d_name[0] != '.') (void)remove(file->d_name);
  closedir(files);
  return chdir("..") == 0 ? rmdir(folder) : -1;
}

static const json_t *keep(json_t *value) {
  assert_int_equal(json_array_append_new(kept, value), 0);
  return value;
}

void write_file(const char *name, const char *text) {
  FILE *file = fopen(name, "wb");
  assert_non_null(file);
  assert_true(fputs(text, file) >= 0);
  assert_int_equal(fclose(file), 0);
}

const char *read_file(const char *name, size_t *size) {
  struct stat facts;
  assert_int_equal(stat(name, &facts), 0);
  const size_t length = (size_t)facts.st_size;
  char *bytes = test_malloc(length + 1);
  FILE *file = fopen(name, "rb");
  assert_non_null(file);
  assert_int_equal(fread(bytes, 1, length, file), length);
  assert_int_equal(fclose(file), 0);
  const json_t *copy = keep(json_stringn_nocheck(bytes, length));
  test_free(bytes);
  if (size) *size = length;
  return json_string_value(copy);
}

run_t run_program(const char *const *words) {
  const int create = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_t files;
  assert_int_equal(posix_spawn_file_actions_init(&files), 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "stdout", create, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "stderr", create, S_IRUSR | S_IWUSR);
  pid_t child = 0;
  assert_int_equal(posix_spawn(&child, words[0], &files, NULL, (char *const *)words, environ), 0);
  posix_spawn_file_actions_destroy(&files);
  int how = 0;
  assert_int_equal(waitpid(child, &how, 0), child);
  return (run_t){WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how), read_file("stdout", NULL),
                 read_file("stderr", NULL)};
}

const char *run_output(run_t run) {
  assert_string_equal(run.err, "");
  assert_int_equal(run.status, 0);
  return run.out;
}

const json_t *run_json(run_t run) {
  json_error_t error;
  json_t *object = json_loads(run_output(run), JSON_REJECT_DUPLICATES, &error);
  if (!json_is_object(object)) fail_msg("not a JSON object (%s): %s", error.text, run.out);
  return keep(object);
}

double number_at(const json_t *object, const char *key) {
  const json_t *value = json_object_get(object, key);
  if (!json_is_number(value)) fail_msg("\"%s\" is not a number", key);
  return json_number_value(value);
}

const char *text_at(const json_t *object, const char *key) {
  const json_t *value = json_object_get(object, key);
  if (!json_is_string(value)) fail_msg("\"%s\" is not text", key);
  return json_string_value(value);
}

void run_refused(run_t run, const char *cause) {
  if (!strstr(run.err, cause)) fail_msg("expected \"%s\" in: %s", cause, run.err);
  assert_string_equal(run.err + strcspn(run.err, "\n"), "\n");
  assert_string_equal(run.out, "");
  assert_int_equal(run.status, 2);
}
