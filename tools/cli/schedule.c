/* tess schedule: explains the colony's schedule, or that of a small arena. */
#include "cli/commands.h"
#include "colony/colony.h"
#include "common/options.h"
#include "common/program.h"

#include <stdlib.h>

enum { DEMO_COLONY, DEMO_ARENA };

static tess_status_t print(void *context, const void *bytes, size_t count) {
  (void)context;
  return fwrite(bytes, 1, count, stdout) == count ? TESS_OK : TESS_ERROR_SYSTEM;
}

/* ---- The arena: balls that steer, shoot, move, bounce and expire. It is never run. ---- */

static tess_status_t never_run(void *context, tess_slice_t *slice) {
  (void)context;
  (void)slice;
  return TESS_ERROR_STATE;
}

static tess_component_t add_component(tess_world_t *world, const char *name, uint32_t flags) {
  const tess_component_desc_t desc = {TESS_SIZED(tess_component_desc_t),
                                      .name = name,
                                      .flags = flags,
                                      .value_size = 2 * sizeof(float),
                                      .members =
                                          &(tess_member_t){"value", TESS_TYPE_F32, .count = 2},
                                      .member_count = 1};
  tess_component_t component;
  tool_check(tess_component_create(world, &desc, &component));
  return component;
}

static void add_systems(tess_world_t *world, tess_schedule_t *schedule) {
  const tess_component_t body = add_component(world, "Body", 0),
                         aim = add_component(world, "Aim", 0);
  const tess_component_t lifetime = add_component(world, "Lifetime", 0);
  const tess_component_t time = add_component(world, "Time", TESS_COMPONENT_SINGLETON);
  const tess_component_t arena = add_component(world, "Arena", TESS_COMPONENT_SINGLETON);
  const struct {
    const char *name;
    tess_term_t terms[2];
    tess_component_t singleton;
    uint32_t flags;
  } systems[] = {
      {"Steer", {{body, TESS_WRITE}, {aim, TESS_WRITE}}},
      {"Fire", {{body, TESS_READ}, {aim, TESS_READ}}, .flags = TESS_TASK_SPAWNS},
      {"Move", {{body, TESS_WRITE}}, time},
      {"Bounce", {{body, TESS_WRITE}}, arena},
      {"Expire", {{lifetime, TESS_WRITE}}},
  };
  for (size_t i = 0; i < TOOL_COUNT(systems); i++) {
    const tess_query_desc_t terms = {TESS_SIZED(tess_query_desc_t), .terms = systems[i].terms,
                                     .term_count = systems[i].terms[1].component.id ? 2 : 1};
    tess_query_t *query = NULL;
    tool_check(tess_query_create(world, &terms, &query));
    const tess_task_desc_t task = {TESS_SIZED(tess_task_desc_t),
                                   .name = systems[i].name,
                                   .run = never_run,
                                   .flags = systems[i].flags,
                                   .query = query,
                                   .access = &(tess_access_t){TESS_READ, systems[i].singleton},
                                   .access_count = systems[i].singleton.id != 0};
    tool_check(tess_task_create(schedule, &task, NULL));
  }
}

static void add_handler_and_views(tess_schedule_t *schedule) {
  tess_task_desc_t task = {TESS_SIZED(tess_task_desc_t), .name = "Setup", .run = never_run,
                           .cadence = TESS_CADENCE_HANDLER};
  const tess_stream_desc_t spawned = {TESS_SIZED(tess_stream_desc_t), .name = "Spawned",
                                      .source = TESS_SOURCE_GAINED};
  tool_check(tess_stream_create(schedule, &spawned, &task.stream));
  tool_check(tess_task_create(schedule, &task, NULL));

  const char *views[] = {"DrawArena", "DrawBalls", "DrawPlayers", "Options"};
  for (size_t i = 0; i < TOOL_COUNT(views); i++) {
    task = (tess_task_desc_t){TESS_SIZED(tess_task_desc_t), .name = views[i], .run = never_run,
                              .cadence = TESS_CADENCE_VIEW};
    tool_check(tess_task_create(schedule, &task, NULL));
  }
}

static tess_status_t explain_arena(tess_format_t format) {
  tess_world_t *world = NULL;
  tess_schedule_t *schedule = NULL;
  tool_check(tess_world_create(NULL, &world));
  tool_check(tess_schedule_create(world, NULL, &schedule));
  add_systems(world, schedule);
  add_handler_and_views(schedule);
  tool_check(tess_schedule_seal(schedule));
  const tess_status_t status = tess_schedule_explain(schedule, format, print, NULL);
  tess_world_destroy(world);
  return status;
}

static tess_status_t explain_colony(tess_format_t format) {
  const colony_settings_t settings = {.scene = COLONY_PAINT, .agents = COLONY_AGENTS};
  colony_t *colony = colony_create(&settings, NULL, &(colony_host_t){0});
  const tess_status_t status = tess_schedule_explain(colony->schedule, format, print, NULL);
  colony_destroy(colony);
  return status;
}

int cli_schedule(const char **words) {
  uint32_t demo = DEMO_COLONY, format = TESS_FORMAT_TEXT;
  const tool_option_t options[] = {
      {"demo", "colony|arena", "whose schedule (default: colony)", .choice = &demo},
      {"format", "text|json|dot", "how to print it; dot is for Graphviz (default: text)",
       .choice = &format},
  };
  const tool_syntax_t syntax = {
      .usage = "tess schedule [OPTION...]",
      .about = "Prints each task's stage, what it reads and writes, and what it waits for.",
      .options = options,
      .option_count = TOOL_COUNT(options)};
  tool_arguments_t arguments = tool_arguments_parse(&syntax, words);
  tool_arguments_free(&arguments);
  const tess_status_t status = demo == DEMO_ARENA ? explain_arena(format) : explain_colony(format);
  /* A write that failed is reported, with its cause, when the output is closed. */
  if (status != TESS_ERROR_SYSTEM) tool_check(status);
  return EXIT_SUCCESS;
}
