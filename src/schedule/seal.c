/* Putting the tasks in their canonical order. */
#include "schedule/schedule.h"

#include <stdio.h>
#include <string.h>

static bool names_task(const char *const *names, uint32_t count, const tessi_task_t *task) {
  for (uint32_t i = 0; i < count; i++)
    if (strcmp(names[i], task->desc.name) == 0) return true;
  return false;
}

bool tessi_task_precedes(const tessi_task_t *earlier, const tessi_task_t *later) {
  return names_task(earlier->desc.before, earlier->desc.before_count, later) ||
         names_task(later->desc.after, later->desc.after_count, earlier);
}

static tess_status_t check_known(tessi_call_t call, const tessi_task_vec_t *list,
                                 const tessi_task_t *task, const char *const *names,
                                 uint32_t count) {
  for (uint32_t k = 0; k < count; k++) {
    uint32_t i = 0;
    while (i < list->count && !names_task(&names[k], 1, list->items[i])) i++;
    TESSI_REQUIRE(
        call, i < list->count,
        "task \"%s\" is ordered against \"%s\", but no task of that name takes turns with it",
        task->desc.name, names[k]);
  }
  return TESS_OK;
}

/* Counts each task's predecessors into its `position`, which is free until the list is in order. */
static tess_status_t count_predecessors(tessi_call_t call, const tessi_task_vec_t *list) {
  for (uint32_t i = 0; i < list->count; i++) {
    tessi_task_t *task = list->items[i];
    TESSI_TRY(check_known(call, list, task, task->desc.before, task->desc.before_count));
    TESSI_TRY(check_known(call, list, task, task->desc.after, task->desc.after_count));
    task->position = 0;
    for (uint32_t k = 0; k < list->count; k++) {
      const tessi_task_t *other = list->items[k];
      if (!tessi_task_precedes(other, task)) continue;
      TESSI_REQUIRE(call, other->desc.phase <= task->desc.phase,
                    "\"%s\" is to come before \"%s\", but its phase is later", other->desc.name,
                    task->desc.name);
      task->position++;
    }
  }
  return TESS_OK;
}

/* Each of these tasks has a predecessor among them. */
static const tessi_task_t *predecessor(tessi_task_t *const *stuck, const tessi_task_t *task) {
  while (!tessi_task_precedes(*stuck, task)) stuck++;
  return *stuck;
}

static tess_status_t refuse_cycle(tessi_call_t call, tessi_task_t *const *stuck, uint32_t count) {
  const tessi_task_t *first = stuck[0];
  for (uint32_t i = 0; i < count; i++) first = predecessor(stuck, first);
  char cycle[900];
  size_t used = 0;
  for (const tessi_task_t *task = first; used < sizeof cycle && (used == 0 || task != first);) {
    task = predecessor(stuck, task);
    used += (size_t)snprintf(cycle + used, sizeof cycle - used, " after \"%s\"", task->desc.name);
  }
  return TESSI_FAIL(call, TESS_ERROR_ARGUMENT, "before and after form a cycle: \"%s\"%s",
                    first->desc.name, cycle);
}

/* Each place goes to the task of the lowest phase, and then the oldest, that follows no other. */
static tess_status_t sort(tessi_call_t call, const tessi_task_vec_t *list) {
  TESSI_TRY(count_predecessors(call, list));
  for (uint32_t place = 0; place < list->count; place++) {
    tessi_task_t **rest = list->items + place;
    const uint32_t left = list->count - place;
    uint32_t best = left;
    for (uint32_t i = 0; i < left; i++)
      if (rest[i]->position == 0 && (best == left || rest[i]->desc.phase < rest[best]->desc.phase))
        best = i;
    if (best == left) return refuse_cycle(call, rest, left);
    tessi_task_t *chosen = rest[best];
    memmove(rest + 1, rest, best * sizeof(tessi_task_t *));
    rest[0] = chosen;
    chosen->position = place;
    for (uint32_t i = 1; i < left; i++) rest[i]->position -= tessi_task_precedes(chosen, rest[i]);
  }
  return TESS_OK;
}

static tess_status_t enlist(tess_schedule_t *schedule, tessi_task_t *task) {
  tessi_env_t *env = &schedule->world->env;
  tessi_agenda_t *agenda = &schedule->agenda;
  if (task->desc.stream.id) {
    tessi_stream_t *stream = schedule->streams.items[task->desc.stream.id - 1];
    stream->early |= task->declared;
    TESSI_REMOVE(&stream->readers, task);
    TESSI_TRY(TESSI_PUSH(env, &stream->readers, task));
  }
  const tess_cadence_t cadence = task->desc.cadence;
  if (cadence == TESS_CADENCE_JOB) {
    TESSI_REQUIRE(schedule->call, task->desc.budget || !(task->desc.before || task->desc.after),
                  "jobs of \"%s\" run in the order they start, not before or after",
                  task->desc.name);
    TESSI_TRY(TESSI_PUSH(env, &agenda->job_kinds, task));
    if (!task->desc.budget) return TESS_OK;
  }
  tessi_task_vec_t *list = &agenda->order;
  if (cadence == TESS_CADENCE_HANDLER) list = &agenda->handlers;
  if (cadence == TESS_CADENCE_VIEW) list = &agenda->views;
  return TESSI_PUSH(env, list, task);
}

static tess_status_t start_keeping_time(tessi_task_t *task) {
  const tess_query_t *query = task->desc.query;
  if (query && query->changed_only && task->tiers && tessi_task_is_view(task))
    return tessi_store_watch_tiers(query->store);
  if (!query || !task->time_keeper) return TESS_OK;
  if (task->desc.sleep_after || query->changed_only) TESSI_TRY(tessi_query_watch(query, true));
  return tessi_store_timeline(query->store, task->time_keeper->key, &task->timeline);
}

static tess_status_t make_agenda(tessi_call_t call, tess_schedule_t *schedule) {
  tessi_agenda_t *agenda = &schedule->agenda;
  schedule->call = call;
  for (uint32_t i = 0; i < schedule->tasks.count; i++)
    TESSI_TRY(enlist(schedule, schedule->tasks.items[i]));
  TESSI_TRY(sort(call, &agenda->order));
  TESSI_TRY(sort(call, &agenda->handlers));
  TESSI_TRY(sort(call, &agenda->views));
  for (uint32_t i = 0; i < schedule->tasks.count; i++) {
    TESSI_TRY(start_keeping_time(schedule->tasks.items[i]));
    TESSI_TRY(tessi_access_complete(schedule, schedule->tasks.items[i]));
  }
  return tessi_agenda_connect(schedule);
}

tess_status_t tess_schedule_seal(tess_schedule_t *schedule) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_TRY(tessi_schedule_check_open(call, schedule));
  const tess_status_t status = make_agenda(call, schedule);
  if (status != TESS_OK) tessi_agenda_free(&schedule->world->env, &schedule->agenda);
  schedule->sealed = status == TESS_OK;
  return status;
}
