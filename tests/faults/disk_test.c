/* A save that is killed, or that finds the disk full, leaves the earlier file as it was. */
#include "faults/town.h"
#include "save/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static town_t town;
static char folder[32], path[64];
static uint64_t old_hash, new_hash;
static rlim_t archive_bytes;

static tess_status_t save(void) {
  return tess_archive_write(town.world, DESC(archive, .path = path));
}

static uint64_t hash_on_disk(void) {
  tess_archive_t *archive = NULL;
  tess_archive_info_t info = {TESS_SIZED(tess_archive_info_t)};
  assert_ok(tess_archive_read(DESC(archive, .path = path), &archive));
  assert_ok(tess_archive_info(archive, &info));
  tess_archive_destroy(archive);
  archive_bytes = info.bytes;
  return info.hash;
}

static void save_and_play_on(void) {
  (void)snprintf(folder, sizeof folder, "faults-XXXXXX");
  assert_non_null(mkdtemp(folder));
  (void)snprintf(path, sizeof path, "%s/town.tess", folder);
  town_set_up(&town, TOWN_SPARSE, NULL);
  assert_ok(tess_schedule_seal(town.schedule));
  town_found(&town);
  assert_ok(save());
  old_hash = hash_on_disk();
  assert_ok(town_tick(&town));
  new_hash = world_hash(town.world);
}

/* Gives how many files there were. */
static int clean_up(void) {
  tess_world_destroy(town.world);
  int files = 0;
  DIR *listing = opendir(folder);
  assert_non_null(listing);
  for (const struct dirent *entry; (entry = readdir(listing));)
    files += unlinkat(dirfd(listing), entry->d_name, 0) == 0;
  assert_int_equal(closedir(listing), 0);
  assert_int_equal(rmdir(folder), 0);
  return files;
}

static void die(int signal_number) {
  (void)raise(SIGKILL);
}

/* In a child, whose writes past `room` bytes go to `when_full`. Gives how it ended. */
static int save_with_room_for(rlim_t room, void (*when_full)(int)) {
  const pid_t child = fork();
  if (child == 0) {
    (void)signal(SIGXFSZ, when_full);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, room});
    _exit(save());
  }
  int ending = 0;
  assert_int_equal(waitpid(child, &ending, 0), child);
  return ending;
}

static void a_full_disk_gives_an_error_and_leaves_no_litter(void **state) {
  save_and_play_on();
  for (rlim_t room = 0; room < archive_bytes; room += archive_bytes / 5) {
    const int ending = save_with_room_for(room, SIG_IGN);
    assert_true(WIFEXITED(ending));
    assert_int_equal(WEXITSTATUS(ending), TESS_ERROR_SYSTEM);
    assert_int_equal(hash_on_disk(), old_hash);
  }
  assert_int_equal(clean_up(), 1);
}

static void a_kill_half_way_through_the_file_leaves_the_old_one(void **state) {
  save_and_play_on();
  for (rlim_t room = 0; room < archive_bytes; room += archive_bytes / 5) {
    assert_true(WIFSIGNALED(save_with_room_for(room, die)));
    assert_int_equal(hash_on_disk(), old_hash);
  }
  assert_ok(save());
  assert_int_equal(hash_on_disk(), new_hash);
  assert_int_equal(clean_up(), 1);
}

static void a_kill_at_any_moment_leaves_the_old_file_or_the_new(void **state) {
  save_and_play_on();
  for (long round = 0; round < 12; round++) {
    const pid_t child = fork();
    if (child == 0) {
      while (save() == TESS_OK) continue;
      _exit(1);
    }
    assert_true(child > 0);
    nanosleep(&(struct timespec){.tv_nsec = round * 370000}, NULL);
    kill(child, SIGKILL);
    int ending = 0;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_true(WIFSIGNALED(ending));
    const uint64_t hash = hash_on_disk();
    assert_true(hash == old_hash || hash == new_hash);
  }
  assert_in_range(clean_up(), 1, 2);
}

static int open_temporary(int number) {
  char name[sizeof path + 16];
  (void)snprintf(name, sizeof name, "%s.%d.tmp", path, number);
  const int file = open(name, O_WRONLY | O_CREAT, number % 2 ? 0400 : 0600);
  assert_true(file >= 0);
  return file;
}

static void a_save_deletes_what_dead_writers_left_but_not_what_a_live_one_holds(void **state) {
  save_and_play_on();
  const int live = open_temporary(0);
  assert_int_equal(flock(live, LOCK_EX), 0);
  for (int number = 1; number < TESSI_TEMPORARY_NAMES; number++) close(open_temporary(number));
  assert_ok(save());
  assert_int_equal(hash_on_disk(), new_hash);
  struct stat held;
  assert_int_equal(fstat(live, &held) | close(live), 0);
  assert_true(held.st_nlink == 1 && held.st_size == 0);
  assert_int_equal(clean_up(), 2);
}

static void saves_to_one_path_at_once_all_succeed_and_it_is_always_whole(void **state) {
  enum { WRITERS = 4, SAVES = 15 };
  save_and_play_on();
  for (int writer = 0; writer < WRITERS; writer++) {
    if (fork() != 0) continue;
    for (int round = 0; round < SAVES; round++)
      if (save() != TESS_OK) _exit(1);
    _exit(0);
  }
  for (int ended = 0; ended < WRITERS;) {
    const uint64_t hash = hash_on_disk();
    assert_true(hash == old_hash || hash == new_hash);
    int ending = 0;
    ended += waitpid(-1, &ending, WNOHANG) != 0;
    assert_int_equal(ending, 0);
  }
  assert_int_equal(hash_on_disk(), new_hash);
  assert_int_equal(clean_up(), 1);
}

RUN_TESTS(TEST(a_full_disk_gives_an_error_and_leaves_no_litter),
          TEST(a_kill_half_way_through_the_file_leaves_the_old_one),
          TEST(a_kill_at_any_moment_leaves_the_old_file_or_the_new),
          TEST(a_save_deletes_what_dead_writers_left_but_not_what_a_live_one_holds),
          TEST(saves_to_one_path_at_once_all_succeed_and_it_is_always_whole))
