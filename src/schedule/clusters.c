/* Running a task over the clusters of its query. */
#include "entity/position.h"
#include "schedule/schedule.h"

/* ---- Choosing them ---- */

typedef struct {
  tessi_task_t *task;
  uint64_t tick;
} chooser_t;

static tess_status_t choose(void *context, uint32_t cluster) {
  tessi_task_t *task = ((const chooser_t *)context)->task;
  TESSI_APPEND(&task->clusters, cluster);
  return TESS_OK;
}

static bool needs_attention(const chooser_t *chooser, uint32_t cluster) {
  const tessi_task_t *task = chooser->task;
  const tess_task_desc_t *desc = &task->desc;
  const tessi_moment_t changed = tessi_query_changed_at(desc->query, cluster);
  if (tessi_task_is_view(task))
    return tessi_changed_after(changed, chooser->tick - task->run.elapsed_ticks);
  const tessi_moment_t seen = task->timeline->seen_at.items[cluster];
  if (changed > seen) return true;
  if (desc->heartbeat && chooser->tick - tessi_moment_tick(seen) >= desc->heartbeat) return true;
  return !desc->query->changed_only &&
         tessi_moment_tick(seen) - tessi_moment_tick(changed) < desc->sleep_after;
}

static tess_status_t choose_if_awake(void *context, uint32_t cluster) {
  return needs_attention(context, cluster) ? choose(context, cluster) : TESS_OK;
}

static tess_status_t choose_clusters(tess_schedule_t *schedule, tessi_task_t *task) {
  const tess_query_t *query = task->desc.query;
  const tessi_tiers_t *tiers = schedule->world->tiers;
  const uint64_t epoch = 1 + query->store->epoch + (task->tiers ? tiers->epoch : 0);
  if (task->clusters_epoch == epoch) return TESS_OK;
  TESSI_TRY(TESSI_RESERVE(&schedule->world->env, &task->clusters, query->store->clusters.count));
  const bool sleeps = query->changed_only || task->desc.sleep_after;
  task->clusters.count = 0;
  task->clusters_epoch = sleeps || task->desc.amortization > 1 ? 0 : epoch;
  return tessi_query_walk(query, tessi_task_filter(schedule, task),
                          sleeps ? choose_if_awake : choose, &(chooser_t){task, schedule->tick});
}

/* ---- Running them ---- */

typedef struct {
  const tessi_slice_t *model;
  uint32_t piece_length;
  uint32_t imprinted; /* the columns to compare before and after */
  bool simple;        /* a cluster is one slice, and nothing is noted about it */
  _Atomic uint64_t work[TESS_TIER_COUNT];
} sweep_t;

static bool call_task(tessi_slice_t *slice) {
  const tess_task_desc_t *desc = &slice->task->desc;
  const tess_status_t status = desc->run(desc->context, &slice->shown);
  if (status != TESS_OK) tessi_slice_fail(slice, status);
  return status == TESS_OK;
}

static bool run_rows(tessi_slice_t *slice, void **columns, uint32_t cluster, uint32_t first,
                     uint32_t count) {
  const tess_query_t *query = slice->task->desc.query;
  slice->shown.count = count;
  slice->shown.entities = query->store->clusters.items[cluster].entities + first;
  tessi_query_point(query, cluster, first, columns);
  return call_task(slice);
}

/* Adds the rows to `*rows`, and gives whether all went well. */
static bool run_matches(tessi_slice_t *slice, void **columns, uint32_t cluster, uint64_t *rows) {
  const tess_query_t *query = slice->task->desc.query;
  if (!query->has_transient_terms) {
    const uint32_t count = query->store->clusters.items[cluster].count;
    *rows += count;
    return run_rows(slice, columns, cluster, 0, count);
  }
  const tessi_row_bits_t match = tessi_query_match(query, cluster);
  bool well = true;
  for (uint32_t row = 0, count; (count = tessi_next_run(&match, &row)) > 0; row += count) {
    *rows += count;
    well &= run_rows(slice, columns, cluster, row, count);
  }
  return well;
}

static void check_changes(tessi_slice_t *slice, uint32_t changed) {
  tessi_task_t *task = slice->task;
  task->changed_columns |= changed;
  for (; changed; changed &= changed - 1) {
    const tessi_term_t *term = &task->desc.query->terms[tessi_lowest_bit(changed)];
    if (term->mode == TESS_WRITE || tessi_task_lists_write(task, term->component)) continue;
    tessi_slice_fail(slice,
                     TESSI_FAIL(slice->schedule->call, TESS_ERROR_STATE,
                                "task \"%s\" changed \"%s\", which it declared that it reads",
                                task->desc.name, term->component->name));
  }
}

static void run_cluster(const sweep_t *sweep, tessi_slice_t *slice, void **columns,
                        uint32_t cluster, uint64_t work[TESS_TIER_COUNT]) {
  const tessi_task_t *task = slice->task;
  const tess_query_t *query = task->desc.query;
  const tessi_moment_t now = tessi_task_moment(slice->schedule, task);
  tessi_moment_t *seen = task->timeline ? &task->timeline->seen_at.items[cluster] : NULL;
  if (seen) slice->shown.elapsed_ticks = slice->shown.tick - tessi_moment_tick(*seen);
  const uint32_t cell = tessi_cluster_cell(&query->store->clusters.items[cluster]);
  const uint32_t tier = task->tiers ? slice->shown.world->tiers->current[cell] : 0;

  tessi_imprint_t imprint;
  tessi_query_imprint(query, cluster, sweep->imprinted, &imprint);
  /* After a failure, the time is still owed. */
  if (run_matches(slice, columns, cluster, &work[tier]) && seen) *seen = now;
  const uint32_t changed = tessi_query_note_writes(query, cluster, &imprint, now);
  if (slice->schedule->checking_seed) check_changes(slice, changed);
}

static void run_pieces(sweep_t *sweep, tessi_slice_t *slice, uint32_t first, uint32_t end) {
  const tessi_u32_vec_t clusters = slice->task->clusters;
  const tessi_cluster_t *all = slice->task->desc.query->store->clusters.items;
  void *columns[TESS_MAX_TERMS];
  slice->shown.columns = columns;
  uint64_t work[TESS_TIER_COUNT] = {0};
  for (uint32_t piece = first, i = first * sweep->piece_length; piece < end; piece++) {
    slice->piece = piece;
    for (const uint32_t last = TESSI_MIN(i + sweep->piece_length, clusters.count); i < last; i++) {
      const uint32_t cluster = clusters.items[i];
      if (sweep->simple)
        run_rows(slice, columns, cluster, 0, all[cluster].count);
      else
        run_cluster(sweep, slice, columns, cluster, work);
    }
  }
  slice->shown.columns = NULL;
  for (uint32_t tier = 0; slice->task->tiers && tier < TESS_TIER_COUNT; tier++)
    if (work[tier]) sweep->work[tier] += work[tier];
}

static void run_piece(void *context, uint32_t piece, uint32_t lane) {
  (void)lane;
  sweep_t *sweep = context;
  tessi_slice_t slice = *sweep->model;
  run_pieces(sweep, &slice, piece, piece + 1);
}

/* The pool makes up its own mind, but that takes a look at the clock. A task's cost may be that of
 * a run which was shared already, so it gets the benefit of the doubt. */
static bool may_be_worth_splitting(const tess_schedule_t *schedule, const tessi_task_t *task) {
  const tess_pool_t *pool = schedule->world->pool;
  const uint64_t cost = task->cost_ns ? task->cost_ns : UINT32_MAX;
  return schedule->checking_seed ||
         (pool && tessi_pool_would_share(pool, cost * tessi_pool_lanes(pool) * 2));
}

tess_status_t tessi_task_run_query(tessi_slice_t *slice, uint64_t work[TESS_TIER_COUNT]) {
  tess_schedule_t *schedule = slice->schedule;
  tessi_task_t *task = slice->task;
  const tess_query_t *query = task->desc.query;
  TESSI_TRY(choose_clusters(schedule, task));
  if (task->clusters.count == 0) return TESS_OK;

  sweep_t sweep = {slice, tessi_piece_length(task->clusters.count)};
  const uint32_t pieces = tessi_piece_count(task->clusters.count);
  TESSI_TRY(tessi_task_add_pieces(&schedule->world->env, task, pieces));
  if (query->store->watching) sweep.imprinted = tessi_query_watched_writes(query);
  if (schedule->checking_seed) {
    sweep.imprinted = (1U << query->column_count) - 1;
    task->was_checked = true;
  }
  sweep.simple =
      !sweep.imprinted && !task->timeline && !query->has_transient_terms && !query->writes_position;
  if (task->splits && may_be_worth_splitting(schedule, task))
    tessi_task_run_pieces(schedule, task, true, pieces, run_piece, &sweep);
  else
    run_pieces(&sweep, slice, 0, pieces);
  for (uint32_t tier = 0; task->tiers && tier < TESS_TIER_COUNT; tier++)
    work[tier] = sweep.work[tier];
  return tessi_task_take_failure(task, 0);
}
