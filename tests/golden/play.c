/* Plays the village, and prints its hash every 40 ticks up to tick 160. It needs no test library,
 * so it builds for any machine.
 *
 *   play                 from the start
 *   play save FILE       the same, and saves it at tick 81
 *   play load FILE       from that save, so it prints only the last lines */
#include "village.h"

#include <stdio.h>
#include <string.h>

enum { SAVED_AT = 81, LAST_TICK = 160, EVERY = 40 };

static tess_status_t load(const tess_archive_desc_t *file, tess_world_t *world) {
  tess_archive_t *archive = NULL;
  tess_status_t status = tess_archive_read(file, &archive);
  if (status == TESS_OK) status = tess_archive_load(archive, world, NULL);
  tess_archive_destroy(archive);
  return status;
}

int main(int argc, char **argv) {
  static village_t village;
  const tess_archive_desc_t file = {TESS_SIZED(tess_archive_desc_t),
                                    .path = argc == 3 ? argv[2] : NULL};
  const bool loads = file.path && strcmp(argv[1], "load") == 0;
  village_set_up(&village, NULL);
  if (loads && load(&file, village.world) != TESS_OK) return 1;
  if (!loads) {
    village_found(&village);
    printf("simulation revision %u\n", tess_simulation_revision());
  }
  for (uint32_t tick = loads ? SAVED_AT + 1 : 1; tick <= LAST_TICK; tick++) {
    const uint64_t hash = village_run(&village, 1);
    if (tick % EVERY == 0) printf("%u %016llx\n", tick, (unsigned long long)hash);
    if (tick == SAVED_AT && file.path && tess_archive_write(village.world, &file) != TESS_OK)
      return 1;
  }
  tess_world_destroy(village.world);
  return 0;
}
