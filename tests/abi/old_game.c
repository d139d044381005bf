/* A game that was built against frozen headers, and runs on today's library. It may use only what
 * the first revision has. */
#include <stdio.h>
#include <tess/api.h>

#define REQUIRE(condition)                                                                         \
  do {                                                                                             \
    if (!(condition)) return printf("line %d: not so: %s\n", __LINE__, #condition), 1;             \
  } while (0)

#define DO(call) REQUIRE((call) == TESS_OK)
#define DESC(kind, ...) (&(tess_##kind##_desc_t){TESS_SIZED(tess_##kind##_desc_t), __VA_ARGS__})

static tess_status_t note_tick(void *context, tess_slice_t *slice) {
  *(uint64_t *)context = slice->tick;
  return TESS_OK;
}

/* It sets up through linked symbols, and plays through the table. */
int main(void) {
  tess_world_t *world = NULL;
  tess_field_t wall;
  tess_nav_t *nav = NULL;
  tess_crowd_t *crowd = NULL;
  tess_schedule_t *schedule = NULL;
  uint64_t tick = 0;
  DO(tess_world_create(DESC(world, .extent = {16, 16}), &world));
  DO(tess_field_create(world, DESC(field, .name = "wall"), &wall));
  DO(tess_box_fill(world, wall, (tess_box_t){{8, 0}, {8, 14}}, "\1", 1));
  DO(tess_nav_create(world, DESC(nav, .blocked_by = wall), &nav));
  DO(tess_crowd_create(world, DESC(crowd, .name = "mob"), &crowd));
  DO(tess_schedule_create(world, DESC(schedule, .ticks_per_second = 4), &schedule));
  DO(tess_sim_add(schedule, DESC(sim, .crowd = crowd)));
  DO(tess_task_create(schedule, DESC(task, .name = "a", .run = note_tick, .context = &tick), NULL));
  DO(tess_schedule_seal(schedule));

  const tess_api_t *api = NULL;
  const tess_path_query_t query = {TESS_SIZED(tess_path_query_t), .goal.tile = {15, 0}};
  tess_path_t path = {TESS_SIZED(tess_path_t)};
  tess_agent_t agent;
  tess_agent_info_t info = {TESS_SIZED(tess_agent_info_t)};
  DO(tess_get_api(TESS_ABI_VERSION, TESS_API_REVISION, &api));
  DO(api->nav_find_path(nav, &query, &path));
  REQUIRE(path.status == TESS_PATH_FOUND && path.cost == 45 && path.tiles[45].x == 15);
  DO(api->agent_spawn(crowd, nav, query.start, &agent));
  DO(api->agent_set_goal(crowd, agent, query.goal.tile));
  for (int second = 0; second < 15; second++) DO(api->schedule_run_frame(schedule, 1, NULL));
  DO(api->agent_info(crowd, agent, &info));
  REQUIRE(tick == 60 && info.state == TESS_AGENT_ARRIVED && info.tile.x == 15);
  api->world_destroy(world);
  return 0;
}
