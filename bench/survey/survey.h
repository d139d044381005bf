/* The survey: every feature at three sizes, written once and built for each interface. */
#ifndef BENCH_SURVEY_H
#define BENCH_SURVEY_H

#include <tess/tess.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "common/mix.h"

/* CALL(tile_set, ...) calls tess_tile_set through this build's interface. DO also checks it. */
#ifdef SURVEY_THROUGH_TABLE
#include <tess/api.h>
extern const tess_api_t *survey_api;
#define CALL(function, ...) survey_api->function(__VA_ARGS__)
#else
#define CALL(function, ...) tess_##function(__VA_ARGS__)
#endif
#define DO(...) (CALL(__VA_ARGS__) == TESS_OK ? (void)0 : survey_stop())

/* DESC(field, .name = "wall") points at a tess_field_desc_t. */
#define DESC(kind, ...) (&(tess_##kind##_desc_t){TESS_SIZED(tess_##kind##_desc_t), __VA_ARGS__})

/* In a pass, where the size does not say how many: calls, and ticks. */
enum { BATCH = 256, TICKS = 8 };

typedef struct {
  int32_t x, y;
} pair_t;

/* All that any feature works on. Each sets up the members that it needs. */
typedef struct {
  uint32_t size;
  tess_world_desc_t base; /* has the hooks that count memory */
  uint64_t dice, passes;
  uint64_t sum; /* of what was read, which must be the same through every interface */

  tess_world_t *world;
  int32_t side;
  tess_field_t wall, soil;
  uint8_t *bytes; /* one for each tile, or an archive */
  size_t byte_count;
  tess_cursor_t *cursor;
  tess_ops_t *ops;
  tess_op_kind_t kernel;

  tess_nav_desc_t rules; /* what a class has besides its walls, costs and diagonals */
  tess_nav_t *nav;
  tess_distances_t *distances;
  tess_trip_t trips[BATCH];
  tess_crowd_t *crowd;
  tess_agent_t *agents;
  uint32_t agent_count;
  tess_collector_t *collector;
  tess_fog_t *fog;
  tess_rooms_t *rooms;

  tess_component_t place, pace, load;
  tess_entity_t *entities;
  tess_query_t *query;
  tess_schedule_t *schedule;
  tess_task_t task;
  tess_stream_t stream;

  tess_snapshot_t *snapshot;
  tess_capture_t *capture;
  tess_archive_t *archive;
  tess_inputs_t *inputs;
} scene_t;

typedef struct {
  const char *counts;
  uint32_t small, usual; /* the large size is ten times the usual */
} sizes_t;

typedef struct {
  const char *name;
  const char *unit; /* of work */
  const sizes_t *sizes;
  void (*set_up)(scene_t *scene);
  uint64_t (*pass)(scene_t *scene); /* the only part that is timed; gives the units that it did */
  void (*prepare)(scene_t *scene);  /* optional: runs before each pass */
} feature_t;

/* Each list ends with a feature that has no name. */
extern const feature_t tile_features[], nav_features[], sight_features[], crowd_features[],
    order_features[], entity_features[], schedule_features[], state_features[], wrapper_features[];

extern const sizes_t by_tiles, by_agents, by_entities, by_tasks;

/* Ends the program after a call failed. The library has said why. */
void survey_stop(void);

static inline uint32_t roll(scene_t *scene, uint32_t sides) {
  return (uint32_t)((tool_mix(scene->dice++) >> 32) * sides >> 32);
}

tess_coord_t roll_tile(scene_t *scene);
tess_box_t whole_map(const scene_t *scene);
uint64_t tile_count(const scene_t *scene);

/* Frees all that a scene holds, so that it can be set up again. */
void clear_scene(scene_t *scene);

/* A square of about so many tiles, with the one-byte fields `wall` and `soil`. */
void make_map(scene_t *scene, uint32_t tiles);

/* The same with houses, ponds and trees in `wall`, costs from 1 to 4 in `soil`, and a class. */
void make_town(scene_t *scene, uint32_t tiles, tess_diagonals_t diagonals, uint32_t weighted);
void add_class(scene_t *scene, tess_diagonals_t diagonals, uint32_t weighted);

/* Fences that town into plots, with gates that open for whoever waits, and gives it a new class. */
void add_fences(scene_t *scene);

/* A tile of the town that can be reached from its corner. */
tess_coord_t roll_street(scene_t *scene);
uint32_t can_reach(const scene_t *scene, tess_trip_t trip);

/* Fills `trips` with ones that can be made: across the town, or within NEAR tiles along each axis.
 */
enum { NEAR = 24 };
void choose_far_trips(scene_t *scene);
void choose_near_trips(scene_t *scene);

/* A crowd of idle agents on the streets, and goals anywhere in town for all of them. */
void add_agents(scene_t *scene, uint32_t count);
void send_agents(scene_t *scene);

/* A tick of that crowd, after which whoever has arrived gets another goal. */
void tick_errands(scene_t *scene);
void tick_until_planned(scene_t *scene);

/* As many agents as the size says, in a town with costs and diagonals. They step every 4 to 12
 * ticks, and the odd ones are a team of their own. */
enum { TILES_PER_AGENT = 64 };
void set_up_soldiers(scene_t *scene);

/* Entities with `place` and `pace`, and a query that writes the one and reads the other. With
 * TESS_COMPONENT_POSITION, they are spread over the map. */
void add_entities(scene_t *scene, uint32_t count, uint32_t place_flags);
tess_component_t add_pair(const scene_t *scene, const char *name, uint32_t flags);

/* As many of those as the size says, in a world of one tile. */
void set_up_entities(scene_t *scene);

static inline void advance(pair_t *places, const pair_t *paces, size_t count) {
  for (size_t i = 0; i < count; i++) {
    places[i].x += paces[i].x;
    places[i].y += paces[i].y;
  }
}

/* Gives a scene its schedule, unless it has one. */
tess_schedule_t *schedule_of(scene_t *scene);

/* Adds a task whose context is the scene. */
tess_task_t add_task(scene_t *scene, tess_task_desc_t desc);

/* Gives `count`. */
uint64_t run_ticks(const scene_t *scene, uint32_t count);

#ifdef __cplusplus
}
#endif

#endif
