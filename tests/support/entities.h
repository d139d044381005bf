/* Short ways to make components, queries, entities and tasks. */
#ifndef TESTS_SUPPORT_ENTITIES_H
#define TESTS_SUPPORT_ENTITIES_H

#include "support/testing.h"

/* An array and its length, as two arguments. */
#define LIST(type, ...) (const type[]){__VA_ARGS__}, COUNT(((const type[]){__VA_ARGS__}))

/* These hold one uint32_t, one id and nothing. A position holds a tess_coord_t. */
tess_component_t make_number(tess_world_t *world, const char *name, uint32_t flags);
tess_component_t make_link(tess_world_t *world, const char *name, uint32_t flags);
tess_component_t make_tag(tess_world_t *world, const char *name, uint32_t group);
tess_component_t make_position(tess_world_t *world, const char *name);
tess_component_t make_cell(tess_world_t *world, const char *name);

#define QUERY(world, ...) make_query(world, LIST(tess_term_t, __VA_ARGS__))
tess_query_t *make_query(tess_world_t *world, const tess_term_t *terms, uint32_t count);

/* Spawns one entity, whose components have their defaults. */
#define SPAWN(world, ...) spawn_one(world, LIST(tess_component_t, __VA_ARGS__))
tess_entity_t spawn_one(tess_world_t *world, const tess_component_t *components, uint32_t count);

bool is_alive(const tess_world_t *world, tess_entity_t entity);
bool has(const tess_world_t *world, tess_entity_t entity, tess_component_t component);
uint32_t number_of(const tess_world_t *world, tess_entity_t entity, tess_component_t number);
void set_number(tess_world_t *world, tess_entity_t entity, tess_component_t number, uint32_t value);

/* A world of 64 by 64 tiles in chunks of 8, and its schedule. */
typedef struct {
  tess_world_t *world;
  tess_schedule_t *schedule;
} game_t;

game_t make_game(tess_pool_t *pool);

#define TASK(game, ...) make_task(game, DESC(task, __VA_ARGS__))
#define ACCESS(...)                                                                                \
  .access = (const tess_access_t[]){__VA_ARGS__},                                                  \
  .access_count = COUNT(((const tess_access_t[]){__VA_ARGS__}))
tess_task_t make_task(game_t game, const tess_task_desc_t *desc);

/* A stream of events that are one value of `type`. */
tess_stream_t make_stream(game_t game, const char *name, tess_type_t type, uint32_t capacity);

tess_status_t do_nothing(void *context, tess_slice_t *slice);
void run_ticks(game_t game, uint32_t count);
tess_task_stats_t stats_of(game_t game, tess_task_t task);
tess_tick_stats_t last_tick(game_t game);

/* Appends to the text at `context`, which must have room. */
tess_status_t append_text(void *context, const void *bytes, size_t count);

#endif
