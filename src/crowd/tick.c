/* The two stages of a tick. */
#include "crowd/round.h"

#include "base/flow.h"

/* A unit of work takes 10 to 15 ns. By default a tick may plan for a few times as long as it takes
 * to move the crowd, which soon works off a rush of orders without making any tick stand out. Where
 * searches are dear, it gets up to four times that, to find everybody a route in RUSH_TICKS. */
enum {
  MIN_WORK = 12288,
  MIN_AGENT_WORK = 16,
  MAX_AGENT_WORK = 64,
  RUSH_TICKS = 32,
  CHORES_SHARE = 6
};

void tessi_crowd_add_stats(tess_crowd_stats_t *sum, const tess_crowd_stats_t *more) {
  /* Past its size, the struct is nothing but counters. */
  for (size_t at = offsetof(tess_crowd_stats_t, requests); at < sizeof *sum; at += sizeof(uint64_t))
    *(uint64_t *)(void *)((char *)sum + at) +=
        *(const uint64_t *)(const void *)((const char *)more + at);
}

static tess_status_t begin_stage(tess_crowd_t *crowd) {
  TESSI_TRY(tessi_crowd_begin_change(crowd));
  if (!crowd->tick_begun) {
    crowd->tick_begun = true;
    crowd->events.count = 0;
    tessi_crowd_add_stats(&crowd->earlier_stats, &crowd->stats);
    crowd->stats = (tess_crowd_stats_t){0};
  }
  TESSI_TRY(tessi_crowd_review(crowd));
  return tessi_planner_restore_fields(crowd);
}

static tessi_budget_t grant_budget(const tess_crowd_t *crowd) {
  if (tessi_crowd_has(crowd, TESS_CROWD_REPLAN_EVERY_TICK))
    return (tessi_budget_t){UINT64_MAX, UINT64_MAX, UINT32_MAX};
  const uint64_t each =
      TESSI_MIN(TESSI_MAX(crowd->typical_search / RUSH_TICKS, MIN_AGENT_WORK), MAX_AGENT_WORK);
  uint64_t work = crowd->options.plan_work;
  if (work == 0) work = TESSI_MAX(tessi_crowd_under_way(crowd) * each, MIN_WORK);
  return (tessi_budget_t){work, work, crowd->options.plan_searches};
}

tess_status_t tessi_crowd_plan(tessi_call_t call, tess_crowd_t *crowd) {
  TESSI_TRY(begin_stage(crowd));
  if (tessi_crowd_has(crowd, TESS_CROWD_REPLAN_EVERY_TICK)) tessi_crowd_replan_all(crowd);

  /* Chores go first, since they find the routes that edits broke. They come last as well, so that
   * new routes are steered before anyone walks them. Neither kind of work can starve the other. */
  tessi_budget_t budget = grant_budget(crowd);
  const uint64_t share = budget.whole / CHORES_SHARE;
  const uint64_t for_searches = crowd->queued > 0 ? budget.whole - share : 0;
  budget.left -= for_searches;
  TESSI_TRY(tessi_chores_run(crowd, &budget));
  budget.left += for_searches;
  const uint64_t for_steering = TESSI_MIN(share, budget.left);
  budget.left -= for_steering;
  TESSI_TRY(tessi_planner_run(call, crowd, &budget));
  budget.left += for_steering;
  return tessi_chores_run(crowd, &budget);
}

tess_status_t tessi_crowd_move(tess_crowd_t *crowd) {
  TESSI_TRY(begin_stage(crowd));
  if (!tessi_crowd_has(crowd, TESS_CROWD_PAUSED)) TESSI_TRY(tessi_run_rounds(crowd));
  crowd->ticks++;
  crowd->tick_begun = false;
  const tessi_record_t *oldest = crowd->oldest ? &crowd->records.items[crowd->oldest - 1] : NULL;
  tessi_flow_observe(&crowd->flow, oldest ? crowd->ticks - oldest->ordered_at : 0);
  return TESS_OK;
}

tess_status_t tess_crowd_plan(tess_crowd_t *crowd) {
  TESSI_ENTER_CROWD(crowd);
  return tessi_crowd_plan(call, crowd);
}

tess_status_t tess_crowd_move(tess_crowd_t *crowd) {
  TESSI_ENTER_CROWD(crowd);
  return tessi_crowd_move(crowd);
}

tess_status_t tess_crowd_tick(tess_crowd_t *crowd) {
  TESSI_ENTER_CROWD(crowd);
  TESSI_TRY(tessi_crowd_plan(call, crowd));
  return tessi_crowd_move(crowd);
}
