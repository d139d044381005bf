/* A small game that keeps state in every part of the library, through the public API alone.
 *
 * Its hashes pin the simulation on every machine, and format-1.tess is a save of it. So that the
 * save stays a fair test, add nothing to its set-up and take nothing away. */
#ifndef TESTS_GOLDEN_VILLAGE_H
#define TESTS_GOLDEN_VILLAGE_H

#include <stdbool.h>
#include <tess/tess.h>

enum { VILLAGE_CHUNKS = 8, VILLAGE_FIELDS = 3, VILLAGE_PAGE_BYTES = 1024 };

typedef struct {
  tess_world_t *world;
  tess_field_t wall, mud, heat;
  tess_nav_t *walkers;
  tess_sim_desc_t sim;
  tess_schedule_t *schedule;
  tess_component_t pawn, body, bird, meals_eaten;
  tess_query_t *villagers;
  tess_stream_t meals;
  tess_task_t building;
  bool stored[VILLAGE_CHUNKS + 1][VILLAGE_FIELDS + 1];
  uint8_t disk[VILLAGE_CHUNKS + 1][VILLAGE_FIELDS + 1][VILLAGE_PAGE_BYTES];
} village_t;

/* Sets a village up with no state, to be founded or loaded. These end the program if they fail. */
void village_set_up(village_t *village, tess_pool_t *pool);
void village_found(village_t *village);

/* Gives the world's hash afterwards. */
uint64_t village_run(village_t *village, uint32_t ticks);

/* A digest of all that a player could see, which does not depend on how tess stores or hashes it.
 * It loads every chunk. */
uint64_t village_census(village_t *village);

#endif
