/* Running a task over the clusters of its query. */
#include "entity/position.h"
#include "schedule/schedule.h"

/* ---- Choosing them ---- */

static bool needs_attention(const tessi_task_t *task, uint64_t tick, uint32_t cluster) {
  const tess_task_desc_t *desc = &task->desc;
  const tessi_moment_t changed = tessi_query_changed_at(desc->query, cluster);
  if (tessi_task_is_view(task))
    return tessi_changed_after(changed, tick - task->slice.shown.elapsed_ticks);
  const tessi_moment_t seen = task->timeline->seen_at.items[cluster];
  if (changed > seen) return true;
  if (desc->heartbeat && tick - tessi_moment_tick(seen) >= desc->heartbeat) return true;
  return !desc->query->changed_only &&
         tessi_moment_tick(seen) - tessi_moment_tick(changed) < desc->sleep_after;
}

static tess_status_t choose_clusters(tess_schedule_t *schedule, tessi_task_t *task) {
  const tess_query_t *query = task->desc.query;
  TESSI_TRY(tessi_roster_update(schedule, task, &task->clusters));
  if (!query->changed_only && !task->desc.sleep_after) return TESS_OK;
  const tessi_listing_t *all = task->clusters;
  tessi_listing_t *awake = &task->roster.scratch;
  awake->members.count = 0;
  task->clusters = awake;
  for (uint32_t end = 0; end < all->members.count; end++) {
    const uint32_t first = end;
    while (end < all->members.count &&
           needs_attention(task, schedule->tick, tessi_listed_index(all->members.items[end])))
      end++;
    if (end > first)
      TESSI_TRY(
          tessi_listing_append(&schedule->world->env, awake, all, query->column_count, first, end));
  }
  return TESS_OK;
}

/* ---- Running them ---- */

typedef struct {
  const tessi_slice_t *model;
  uint32_t piece_length;
  uint32_t imprinted; /* the columns to compare before and after */
  bool notes_writes;
  _Atomic uint64_t work[TESS_TIER_COUNT];
} sweep_t;

/* The slice keeps `entities` and `columns` apart: as neighbours they would be stored as one vector,
 * and reading half of that back stalls every call. */
static bool call_task(tessi_slice_t *slice, const tess_entity_t *entities, void *const *columns,
                      uint32_t count) {
  const tess_task_desc_t *desc = &slice->task->desc;
  slice->shown.count = count;
  slice->shown.entities = entities;
  slice->shown.columns = columns;
  const tess_status_t status = desc->run(desc->context, &slice->shown);
  if (status != TESS_OK) tessi_slice_fail(slice, status);
  return status == TESS_OK;
}

/* For a query with transient terms. Adds the rows to `*rows`, and gives whether all went well. */
static bool run_matches(tessi_slice_t *slice, uint32_t cluster, uint64_t *rows) {
  const tess_query_t *query = slice->task->desc.query;
  const tessi_row_bits_t match = tessi_query_match(query, cluster);
  bool well = true;
  for (uint32_t row = 0, count; (count = tessi_next_run(&match, &row)) > 0; row += count) {
    void *columns[TESS_MAX_TERMS];
    tessi_query_point(query, cluster, row, columns);
    *rows += count;
    well &= call_task(slice, query->store->clusters.items[cluster].entities + row, columns, count);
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

static uint32_t tier_of(const tessi_task_t *task, const tessi_cluster_t *cluster) {
  if ((task->tiers & (task->tiers - 1)) == 0)
    return task->tiers ? tessi_lowest_bit(task->tiers) : 0;
  return task->desc.query->store->world->tiers->current[tessi_cluster_cell(cluster)];
}

static void run_cluster(const sweep_t *sweep, tessi_slice_t *slice, uint32_t at,
                        uint64_t work[TESS_TIER_COUNT]) {
  const tessi_task_t *task = slice->task;
  const tess_query_t *query = task->desc.query;
  const uint32_t index = tessi_listed_index(task->clusters->members.items[at]);
  const tessi_cluster_t *cluster = &query->store->clusters.items[index];
  tessi_moment_t *seen = task->timeline ? &task->timeline->seen_at.items[index] : NULL;
  if (seen) slice->shown.elapsed_ticks = slice->shown.tick - tessi_moment_tick(*seen);
  uint64_t *rows = &work[tier_of(task, cluster)];

  tessi_imprint_t imprint;
  if (sweep->notes_writes) tessi_query_imprint(query, index, sweep->imprinted, &imprint);
  bool well;
  if (query->has_transient_terms) {
    well = run_matches(slice, index, rows);
  } else {
    *rows += cluster->count;
    well =
        call_task(slice, cluster->entities,
                  &task->clusters->columns.items[(size_t)at * query->column_count], cluster->count);
  }
  const tessi_moment_t now = tessi_task_moment(slice->shown.tick, task);
  if (well && seen) *seen = now; /* after a failure, the time is still owed */
  if (!sweep->notes_writes) return;
  const uint32_t changed = tessi_query_note_writes(query, index, &imprint, now);
  if (slice->schedule->checking_seed) check_changes(slice, changed);
}

/* For a task that is given whole clusters, and of which nothing is noted. */
static inline void run_plainly(tessi_slice_t *slice, uint32_t piece_length, uint32_t first,
                               uint32_t end) {
  const tessi_task_t *task = slice->task;
  const tessi_cluster_t *all = task->desc.query->store->clusters.items;
  const size_t width = task->desc.query->column_count;
  void *const *columns = task->clusters->columns.items + first * width;
  uint32_t left = piece_length;
  const tessi_pair_t *members = task->clusters->members.items;
  for (uint32_t at = first; at < end; at++) {
    const tessi_cluster_t *cluster = &all[tessi_listed_index(members[at])];
    call_task(slice, cluster->entities, columns, cluster->count);
    columns += width;
    if (--left > 0) continue;
    left = piece_length;
    slice->piece++;
  }
}

static void run_pieces(sweep_t *sweep, tessi_slice_t *slice, uint32_t first_piece,
                       uint32_t end_piece) {
  const tessi_task_t *task = slice->task;
  const uint32_t length = sweep->piece_length,
                 end = TESSI_MIN(end_piece * length, task->clusters->members.count);
  slice->piece = first_piece;
  if (!sweep->notes_writes && !task->timeline && !task->desc.query->has_transient_terms) {
    run_plainly(slice, length, first_piece * length, end);
    return;
  }
  uint64_t work[TESS_TIER_COUNT] = {0};
  for (uint32_t at = first_piece * length; at < end; slice->piece++)
    for (const uint32_t last = TESSI_MIN(at + length, end); at < last; at++)
      run_cluster(sweep, slice, at, work);
  for (uint32_t tier = 0; task->tiers && tier < TESS_TIER_COUNT; tier++)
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

static void touch_clusters(const tessi_task_t *task) {
  const tess_query_t *query = task->desc.query;
  if (!query->store->stamped || !(query->writes || task->timeline)) return;
  for (uint32_t i = 0; i < task->clusters->members.count; i++)
    tessi_cluster_touch(query->store, tessi_listed_index(task->clusters->members.items[i]));
}

bool tessi_task_has_plain_query(const tessi_task_t *task) {
  const tess_query_t *query = task->desc.query;
  return query && !task->time_keeper && !query->has_transient_terms && !query->writes_position &&
         !tessi_query_watched_writes(query);
}

bool tessi_task_sweep_plainly(tessi_task_t *task, uint64_t tick) {
  if (task->roster.members_read != tessi_changelog_end(&task->desc.query->store->changes))
    return false;
  const uint32_t count = task->clusters->members.count;
  task->stats.runs++;
  task->run.piece_count = tessi_piece_count(count);
  task->slice.shown.tick = tick;
  task->slice.piece = 0;
  touch_clusters(task);
  if (count > 0) run_plainly(&task->slice, tessi_piece_length(count), 0, count);
  return true;
}

tess_status_t tessi_task_run_query(tessi_slice_t *slice, uint64_t work[TESS_TIER_COUNT]) {
  tess_schedule_t *schedule = slice->schedule;
  tessi_task_t *task = slice->task;
  const tess_query_t *query = task->desc.query;
  TESSI_TRY(choose_clusters(schedule, task));
  if (task->clusters->members.count == 0) return TESS_OK;

  sweep_t sweep = {slice, tessi_piece_length(task->clusters->members.count)};
  const uint32_t pieces = tessi_piece_count(task->clusters->members.count);
  TESSI_TRY(tessi_task_add_pieces(&schedule->world->env, task, pieces));
  if (query->store->watching) sweep.imprinted = tessi_query_watched_writes(query);
  if (schedule->checking_seed) {
    sweep.imprinted = (1U << query->column_count) - 1;
    task->was_checked = true;
  }
  sweep.notes_writes = sweep.imprinted || query->writes_position;
  touch_clusters(task);
  if (task->splits && may_be_worth_splitting(schedule, task))
    tessi_task_run_pieces(schedule, task, true, pieces, run_piece, &sweep);
  else
    run_pieces(&sweep, slice, 0, pieces);
  for (uint32_t tier = 0; task->tiers && tier < TESS_TIER_COUNT; tier++)
    work[tier] = sweep.work[tier];
  return tessi_task_take_failure(task, 0);
}
