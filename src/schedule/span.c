/* Which tasks wait for which, and running those that do not side by side. */
#include "base/hash.h"
#include "schedule/schedule.h"

/* A task's nodes, which are the steps of its turn. */
enum { RUN, SETTLE, STEPS };

/* What it costs to hand a task to another thread, and so what sharing cannot save of it. */
enum { HANDOVER_NS = 1500 };

/* ---- Connecting ---- */

static tess_status_t add_edge(tessi_env_t *env, tessi_pair_vec_t *edges, uint32_t from,
                              uint32_t to) {
  return TESSI_PUSH(env, edges, (tessi_pair_t){from, to});
}

static void inherit(const tessi_relation_t *ancestors, uint32_t heir, uint32_t ancestor) {
  uint64_t *row = tessi_relation_row(ancestors, heir);
  for (uint32_t w = 0; w <= ancestor / 64; w++)
    row[w] |= tessi_relation_row(ancestors, ancestor)[w];
  row[ancestor / 64] |= UINT64_C(1) << ancestor % 64;
}

/* Finds a task's ancestors, nearest first, so that a wait which others imply gets no edge. */
static tess_status_t connect_task(tess_schedule_t *schedule, uint32_t position, uint32_t first,
                                  tessi_pair_vec_t *edges) {
  const tessi_agenda_t *agenda = &schedule->agenda;
  const tessi_task_t *task = agenda->order.items[position];
  for (uint32_t other = position; other-- > 0;) {
    const tessi_task_t *earlier = agenda->order.items[other];
    if (tessi_related(&agenda->ancestors, position, other) ||
        !(tessi_conflicts(earlier, task) || tessi_task_precedes(earlier, task)))
      continue;
    inherit(&agenda->ancestors, position, other);
    if (task->declared && other >= first)
      TESSI_TRY(add_edge(&schedule->world->env, edges, (other - first) * STEPS + SETTLE,
                         (position - first) * STEPS + RUN));
  }
  return TESS_OK;
}

/* Ids and events are handed out in canonical order, which does not keep the tasks' own work from
 * running side by side. */
static tess_status_t chain_steps(tess_schedule_t *schedule, const tessi_span_t *span,
                                 tessi_pair_vec_t *edges) {
  tessi_env_t *env = &schedule->world->env;
  uint32_t last_in_order = TESSI_ABSENT;
  for (uint32_t i = 0; i < span->count; i++) {
    const uint32_t settle = i * STEPS + SETTLE;
    TESSI_TRY(add_edge(env, edges, i * STEPS + RUN, settle));
    if (!schedule->agenda.order.items[span->first + i]->settles_in_order) continue;
    if (last_in_order != TESSI_ABSENT) TESSI_TRY(add_edge(env, edges, last_in_order, settle));
    last_in_order = settle;
  }
  return TESS_OK;
}

static tess_status_t build_graph(tessi_env_t *env, tessi_span_t *span, tessi_pair_vec_t *edges) {
  const uint32_t nodes = span->count * STEPS;
  tessi_graph_t *graph = &span->graph;
  *graph = (tessi_graph_t){nodes,
                           TESSI_NEW(env, uint32_t, nodes + 1),
                           TESSI_NEW(env, uint32_t, edges->count),
                           TESSI_NEW(env, uint32_t, nodes),
                           TESSI_NEW(env, _Atomic uint32_t, nodes),
                           TESSI_NEW(env, _Atomic uint32_t, nodes)};
  if (!graph->first_successor || !graph->successors || !graph->predecessor_counts ||
      !graph->waiting || !graph->ready)
    return TESS_ERROR_MEMORY;
  tessi_sort_pairs(edges->items, edges->count);
  for (uint32_t i = 0; i < edges->count; i++) {
    graph->successors[i] = (uint32_t)edges->items[i].value;
    graph->first_successor[edges->items[i].key + 1]++;
    graph->predecessor_counts[graph->successors[i]]++;
  }
  for (uint32_t node = 0; node < nodes; node++)
    graph->first_successor[node + 1] += graph->first_successor[node];
  edges->count = 0;
  return TESS_OK;
}

static tess_status_t connect_all(tess_schedule_t *schedule, tessi_pair_vec_t *edges) {
  tessi_env_t *env = &schedule->world->env;
  tessi_agenda_t *agenda = &schedule->agenda;
  for (uint32_t position = 0, first = 0; position < agenda->order.count; position++) {
    tessi_task_t *task = agenda->order.items[position];
    task->span = 0;
    TESSI_TRY(connect_task(schedule, position, first, edges));
    if (task->desc.query && task->desc.query->has_transient_terms)
      agenda->most_watched = task->desc.query->store->watched_count;
    if (task->declared && position + 1 < agenda->order.count &&
        agenda->order.items[position + 1]->declared)
      continue;
    if (task->declared) {
      TESSI_TRY(TESSI_PUSH(env, &agenda->spans, (tessi_span_t){first, position + 1 - first}));
      agenda->order.items[first]->span = agenda->spans.count;
      tessi_span_t *span = &agenda->spans.items[agenda->spans.count - 1];
      TESSI_TRY(chain_steps(schedule, span, edges));
      TESSI_TRY(build_graph(env, span, edges));
    }
    first = position + 1;
  }
  return TESS_OK;
}

tess_status_t tessi_agenda_connect(tess_schedule_t *schedule) {
  tessi_env_t *env = &schedule->world->env;
  tessi_agenda_t *agenda = &schedule->agenda;
  agenda->most_watched = UINT32_MAX;
  agenda->ancestors.row_words = agenda->order.count / 64 + 1;
  agenda->ancestors.words =
      TESSI_NEW(env, uint64_t, (size_t)agenda->order.count * agenda->ancestors.row_words);
  if (!agenda->ancestors.words) return TESS_ERROR_MEMORY;
  TESSI_TRY(TESSI_RESERVE(env, &agenda->uncommitted, schedule->tasks.count));
  tessi_pair_vec_t edges = {0};
  const tess_status_t status = connect_all(schedule, &edges);
  tessi_release(env, edges.items);
  return status;
}

void tessi_agenda_free(tessi_env_t *env, tessi_agenda_t *agenda) {
  for (uint32_t i = 0; i < agenda->spans.count; i++) {
    const tessi_graph_t *graph = &agenda->spans.items[i].graph;
    void *arrays[] = {graph->first_successor, graph->successors, graph->predecessor_counts,
                      (void *)graph->waiting, (void *)graph->ready};
    for (size_t k = 0; k < TESSI_COUNT(arrays); k++) tessi_release(env, arrays[k]);
  }
  void *arrays[] = {agenda->order.items,      agenda->handlers.items, agenda->job_kinds.items,
                    agenda->views.items,      agenda->spans.items,    agenda->ancestors.words,
                    agenda->uncommitted.items};
  for (size_t k = 0; k < TESSI_COUNT(arrays); k++) tessi_release(env, arrays[k]);
  *agenda = (tessi_agenda_t){0};
}

/* ---- Running ---- */

typedef struct {
  tess_schedule_t *schedule;
  tessi_task_t *const *tasks;
} runner_t;

static void run_node(void *context, uint32_t node) {
  const runner_t *runner = context;
  tessi_task_t *task = runner->tasks[node / STEPS];
  if (node % STEPS == RUN) tessi_task_run(runner->schedule, task);
  if (node % STEPS == SETTLE) tessi_task_settle(runner->schedule, task);
}

/* Runs the nodes in one of the orders that threads could. */
static void run_shuffled(runner_t *runner, const tessi_graph_t *graph) {
  uint64_t dice = tessi_hash_word(runner->schedule->checking_seed, runner->schedule->tick);
  uint32_t ready = 0;
  for (uint32_t node = 0; node < graph->node_count; node++) {
    graph->waiting[node] = graph->predecessor_counts[node];
    if (graph->predecessor_counts[node] == 0) graph->ready[ready++] = node;
  }
  while (ready > 0) {
    dice = tessi_mix(dice);
    const uint32_t pick = (uint32_t)(dice % ready), node = graph->ready[pick];
    graph->ready[pick] = graph->ready[--ready];
    run_node(runner, node);
    for (uint32_t i = graph->first_successor[node]; i < graph->first_successor[node + 1]; i++)
      if (--graph->waiting[graph->successors[i]] == 0) graph->ready[ready++] = graph->successors[i];
  }
}

static void run_in_order(tess_schedule_t *schedule, tessi_task_t *const *tasks, uint32_t count) {
  const bool in_full = tessi_times_all_tasks(schedule);
  for (uint32_t i = 0; i < count; i++) {
    tessi_task_t *task = tasks[i];
    if (task->plain && !in_full && !tessi_schedule_has_failed(schedule) &&
        tessi_task_sweep_plainly(task, schedule->tick)) {
      if (task->plain) continue;
      task->run.status = tessi_task_take_failure(task, 0);
    } else {
      tessi_task_run(schedule, task);
    }
    tessi_task_settle(schedule, task);
  }
}

static bool is_likely_due(const tess_schedule_t *schedule, const tessi_task_t *task) {
  if (task->disabled) return false;
  if (task->desc.cadence == TESS_CADENCE_TICK)
    return schedule->tick % task->desc.period == task->desc.offset;
  return task->requested || task->pending || task->slice.shown.tick + 1 == schedule->tick;
}

/* By what the tasks cost last time: sharing can save at most all but the longest. */
static bool is_worth_sharing(const tess_schedule_t *schedule, const runner_t *runner,
                             uint32_t count) {
  const tess_world_t *world = schedule->world;
  if (count == 1 || tessi_pool_lanes(world->pool) == 1) return false;
  if (world->entities && world->entities->watched_count > schedule->agenda.most_watched)
    return false;
  uint64_t total = 0, longest = 0;
  for (uint32_t i = 0; i < count; i++) {
    const tessi_task_t *task = runner->tasks[i];
    if (task->cost_ns <= HANDOVER_NS || !is_likely_due(schedule, task)) continue;
    total += task->cost_ns - HANDOVER_NS;
    longest = TESSI_MAX(longest, task->cost_ns - HANDOVER_NS);
  }
  return tessi_pool_would_share(world->pool, TESSI_MIN(total, 2 * (total - longest)));
}

void tessi_span_run(tess_schedule_t *schedule, const tessi_span_t *span) {
  runner_t runner = {schedule, schedule->agenda.order.items + span->first};
  tessi_schedule_relay(schedule, UINT32_MAX);
  tessi_world_share(schedule->world);
  if (schedule->checking_seed) {
    run_shuffled(&runner, &span->graph);
  } else if (is_worth_sharing(schedule, &runner, span->count)) {
    tessi_pool_run_graph(schedule->world->pool, &span->graph, run_node, &runner);
  } else {
    run_in_order(schedule, runner.tasks, span->count);
  }
  tessi_world_unshare(schedule->world);
  for (uint32_t i = 0; i < span->count; i++) {
    if (runner.tasks[i]->plain)
      schedule->last_tick.tasks_run++;
    else
      tessi_task_close(schedule, runner.tasks[i]);
  }
  if (schedule->world->entities)
    schedule->world->entities->now =
        tessi_task_moment(schedule->tick, runner.tasks[span->count - 1]) + 1;
}
