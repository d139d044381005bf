#include "base/flow.h"
#include "schedule/schedule.h"

#include <inttypes.h>
#include <string.h>

static tessi_task_t *kind_of(const tess_schedule_t *schedule, const tessi_job_t *job) {
  return schedule->tasks.items[job->kind.id - 1];
}

static tess_status_t find_kind(tessi_call_t call, const tess_schedule_t *schedule, tess_task_t id,
                               tessi_task_t **kind) {
  TESSI_TRY(tessi_task_find(call, schedule, id, kind));
  TESSI_REQUIRE(call, (*kind)->desc.cadence == TESS_CADENCE_JOB, "task \"%s\" is not a kind of job",
                (*kind)->desc.name);
  return TESS_OK;
}

static tess_status_t check_state(tessi_call_t call, const tessi_task_t *kind, const void *state,
                                 size_t bytes) {
  TESSI_REQUIRE(call, bytes == (state ? kind->state.size : 0),
                "bytes is %zu, but the state of \"%s\" takes %u", bytes, kind->desc.name,
                kind->state.size);
  return TESS_OK;
}

/* ---- Starting and ending ---- */

tess_status_t tessi_job_check(tessi_call_t call, const tess_schedule_t *schedule, tess_task_t id,
                              const void *state, size_t bytes, tessi_task_t **kind) {
  TESSI_TRY(find_kind(call, schedule, id, kind));
  return check_state(call, *kind, state, bytes);
}

tess_status_t tessi_jobs_append(tess_schedule_t *schedule, tessi_job_t job, void **state) {
  tessi_env_t *env = &schedule->world->env;
  tessi_jobs_t *jobs = &schedule->jobs;
  const uint32_t words = tessi_state_words(kind_of(schedule, &job));
  TESSI_TRY(TESSI_RESERVE_MORE(env, &jobs->list, 1));
  TESSI_TRY(TESSI_RESERVE_MORE(env, &jobs->states, words + 1));
  job.state_at = jobs->states.count;
  *state = memset(jobs->states.items + job.state_at, 0, words * sizeof(uint64_t));
  jobs->states.count += words;
  TESSI_APPEND(&jobs->list, job);
  return TESS_OK;
}

tess_status_t tessi_job_add(tess_schedule_t *schedule, tessi_task_t *kind, const void *state,
                            uint64_t ticket, bool kept) {
  const tessi_job_t job = {ticket, .started = schedule->tick, .last_run = schedule->tick,
                           .kind = kind->id, .kept = kept};
  void *stored;
  TESSI_TRY(tessi_jobs_append(schedule, job, &stored));
  if (state) tessi_layout_copy(&kind->state, stored, state, 1);
  if (kind->desc.budget)
    kind->requested = true;
  else
    schedule->jobs.next_wake = 0;
  tessi_flow_admit(&kind->flow, 1);
  return TESS_OK;
}

static void end_job(tess_schedule_t *schedule, tessi_job_t *job, tess_job_outcome_t outcome) {
  tess_flow_t *flow = &kind_of(schedule, job)->flow;
  uint64_t *const counters[] = {[TESS_JOB_COMPLETED] = &flow->completed,
                                [TESS_JOB_FAILED] = &flow->failed,
                                [TESS_JOB_CANCELLED] = &flow->cancelled};
  tessi_flow_end(flow, counters[outcome], 1);
  job->outcome = (uint16_t)outcome;
  schedule->jobs.forgotten += !job->kept;
}

/* ---- Running ---- */

static void wait_as_asked(const tess_schedule_t *schedule, tessi_job_t *job,
                          const tessi_slice_t *slice) {
  job->wake = slice->wait_ticks ? schedule->tick + slice->wait_ticks : TESSI_NEVER;
  job->stream = slice->wait_stream;
  job->next_event =
      job->stream.id ? tessi_stream_end(schedule->streams.items[job->stream.id - 1]) : 0;
}

/* Runs one job, which records into `owner`'s last piece. Gives what is left of the budget. */
static uint32_t run_job(tess_schedule_t *schedule, uint32_t index, tessi_task_t *owner,
                        uint32_t budget) {
  tessi_jobs_t *jobs = &schedule->jobs;
  tessi_job_t *job = &jobs->list.items[index];
  tessi_task_t *kind = kind_of(schedule, job);
  tessi_slice_t slice = kind->slice;
  slice.shown.tick = schedule->tick;
  slice.owner = owner;
  slice.piece = owner->run.piece_count - 1;
  slice.shown.budget = budget;
  slice.shown.job.id = job->ticket;
  slice.shown.elapsed_ticks = schedule->tick - job->last_run;
  slice.shown.state = jobs->states.items + job->state_at;
  if (job->stream.id)
    tessi_stream_show(schedule->streams.items[job->stream.id - 1], job->next_event, &slice.shown);

  jobs->advancing = true;
  tess_status_t status = kind->desc.run(kind->desc.context, &slice.shown);
  jobs->advancing = false;
  if (status == TESS_OK && slice.overspent) status = TESS_ERROR_ARGUMENT;
  tessi_layout_copy(&kind->state, slice.shown.state, slice.shown.state, 1);
  job->last_run = schedule->tick;
  schedule->last_tick.jobs_run++;
  if (status != TESS_OK) {
    tessi_report(schedule->call, status, "job %" PRIu64 " of \"%s\" failed: %s", job->ticket,
                 kind->desc.name, tess_status_text(status));
    schedule->last_tick.jobs_failed++;
    end_job(schedule, job, TESS_JOB_FAILED);
  } else if (!slice.more_work) {
    end_job(schedule, job, TESS_JOB_COMPLETED);
  } else {
    wait_as_asked(schedule, job, &slice);
  }
  if (owner->run.recorded) tessi_task_deliver(schedule, owner, false);
  return slice.shown.budget;
}

/* Gives the oldest pending job of a kind, or NULL. */
static const tessi_job_t *oldest_pending(const tessi_jobs_t *jobs, tessi_task_t *kind) {
  for (; kind->first_job < jobs->list.count; kind->first_job++) {
    const tessi_job_t *job = &jobs->list.items[kind->first_job];
    if (job->kind.id == kind->id.id && job->outcome == TESS_JOB_PENDING) return job;
  }
  return NULL;
}

void tessi_jobs_advance(tess_schedule_t *schedule, tessi_task_t *kind) {
  const tessi_jobs_t *jobs = &schedule->jobs;
  kind->run.piece_count = 1;
  uint32_t budget = kind->desc.budget;
  for (uint32_t i = kind->first_job, end = jobs->list.count; i < end && budget > 0; i++)
    if (jobs->list.items[i].kind.id == kind->id.id &&
        jobs->list.items[i].outcome == TESS_JOB_PENDING)
      budget = run_job(schedule, i, kind, budget);
  kind->requested = oldest_pending(jobs, kind) != NULL;
}

static bool has_events(const tess_schedule_t *schedule, const tessi_job_t *job) {
  return job->stream.id &&
         job->next_event < tessi_stream_end(schedule->streams.items[job->stream.id - 1]);
}

static bool any_may_be_due(const tess_schedule_t *schedule) {
  for (uint32_t i = 0; i < schedule->streams.count; i++)
    if (schedule->streams.items[i]->jobs_next < tessi_stream_end(schedule->streams.items[i]))
      return true;
  return schedule->jobs.next_wake <= schedule->tick;
}

void tessi_jobs_note_waits(tess_schedule_t *schedule) {
  tessi_jobs_t *jobs = &schedule->jobs;
  jobs->next_wake = TESSI_NEVER;
  jobs->waits_changed = false;
  for (uint32_t i = 0; i < schedule->streams.count; i++)
    schedule->streams.items[i]->jobs_next = TESSI_NEVER;
  for (uint32_t i = 0; i < jobs->list.count; i++) {
    const tessi_job_t *job = &jobs->list.items[i];
    if (job->outcome != TESS_JOB_PENDING || kind_of(schedule, job)->desc.budget) continue;
    jobs->next_wake = TESSI_MIN(jobs->next_wake, job->wake);
    if (!job->stream.id) continue;
    tessi_stream_t *stream = schedule->streams.items[job->stream.id - 1];
    stream->jobs_next = TESSI_MIN(stream->jobs_next, job->next_event);
  }
}

static void resume_job(tess_schedule_t *schedule, uint32_t index, tessi_task_t *owner) {
  tessi_task_t *kind = kind_of(schedule, &schedule->jobs.list.items[index]);
  const bool traced = tessi_trace_is_on(&schedule->trace);
  tessi_probe_t probe;
  if (traced) probe = tessi_probe_begin(schedule);
  run_job(schedule, index, owner, 0);
  if (traced) tessi_probe_end(schedule, &probe, kind);
  kind->stats.runs++;
  kind->slice.shown.tick = schedule->tick;
  kind->stats.failures += schedule->jobs.list.items[index].outcome == TESS_JOB_FAILED;
}

void tessi_jobs_resume(tess_schedule_t *schedule) {
  if (!any_may_be_due(schedule)) return;
  tessi_task_t *owner = schedule->agenda.job_kinds.items[0];
  owner->run.piece_count = 1;
  for (uint32_t i = 0, end = schedule->jobs.list.count; i < end; i++) {
    const tessi_job_t *job = &schedule->jobs.list.items[i];
    const tessi_task_t *kind = kind_of(schedule, job);
    if (job->outcome == TESS_JOB_PENDING && !kind->desc.budget && !kind->disabled &&
        (job->wake <= schedule->tick || has_events(schedule, job)))
      resume_job(schedule, i, owner);
  }
  tessi_task_hand_over(schedule, owner);
  tessi_jobs_note_waits(schedule);
}

static void drop_forgotten(tess_schedule_t *schedule) {
  tessi_jobs_t *jobs = &schedule->jobs;
  const uint32_t count = jobs->list.count;
  jobs->list.count = jobs->states.count = jobs->forgotten = 0;
  for (uint32_t i = 0; i < count; i++) {
    tessi_job_t job = jobs->list.items[i];
    if (tessi_job_is_forgotten(&job)) continue;
    const uint32_t words = tessi_state_words(kind_of(schedule, &job));
    memmove(jobs->states.items + jobs->states.count, jobs->states.items + job.state_at,
            words * sizeof(uint64_t));
    job.state_at = jobs->states.count;
    jobs->states.count += words;
    TESSI_APPEND(&jobs->list, job);
  }
  for (uint32_t i = 0; i < schedule->tasks.count; i++) schedule->tasks.items[i]->first_job = 0;
}

void tessi_jobs_end_tick(tess_schedule_t *schedule) {
  tessi_jobs_t *jobs = &schedule->jobs;
  if (jobs->waits_changed) tessi_jobs_note_waits(schedule);
  if (jobs->forgotten > jobs->list.count / 2) drop_forgotten(schedule);
  for (uint32_t i = 0; TESSI_DIAGNOSTICS && i < schedule->agenda.job_kinds.count; i++) {
    tessi_task_t *kind = schedule->agenda.job_kinds.items[i];
    const tessi_job_t *oldest = oldest_pending(jobs, kind);
    tessi_flow_observe(&kind->flow, oldest ? schedule->tick - oldest->started : 0);
  }
}

/* ---- The host's calls ---- */

tess_status_t tess_job_start(tess_schedule_t *schedule, tess_task_t kind, const void *state,
                             size_t bytes, tess_job_t *job) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_TRY(tessi_schedule_check_runnable(call, schedule));
  tessi_task_t *found;
  TESSI_TRY(tessi_job_check(call, schedule, kind, state, bytes, &found));
  TESSI_TRY(tessi_job_add(schedule, found, state, schedule->jobs.last_ticket + 1, job != NULL));
  schedule->jobs.last_ticket++;
  if (job) job->id = schedule->jobs.last_ticket;
  return TESS_OK;
}

static tess_status_t find_job(tessi_call_t call, const tess_schedule_t *schedule, tess_job_t id,
                              tessi_job_t **job) {
  tessi_job_t *list = schedule->jobs.list.items;
  uint32_t low = 0, high = schedule->jobs.list.count;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (list[middle].ticket < id.id)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == schedule->jobs.list.count || list[low].ticket != id.id || !list[low].kept)
    return TESSI_FAIL(call, TESS_ERROR_STALE, "nobody holds ticket %" PRIu64, id.id);
  *job = &list[low];
  return TESS_OK;
}

static tess_status_t find_job_to_change(tessi_call_t call, const tess_schedule_t *schedule,
                                        tess_job_t id, tessi_job_t **job) {
  TESSI_TRY(tessi_world_check_writable(call, schedule->world));
  if (schedule->jobs.advancing)
    return TESSI_FAIL(call, TESS_ERROR_STATE, "not allowed inside a job");
  return find_job(call, schedule, id, job);
}

tess_status_t tess_job_poll(const tess_schedule_t *schedule, tess_job_t job,
                            tess_job_outcome_t *outcome, void *state, size_t bytes) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_REQUIRE_GIVEN(call, outcome);
  tessi_job_t *found;
  TESSI_TRY(find_job(call, schedule, job, &found));
  TESSI_TRY(check_state(call, kind_of(schedule, found), state, bytes));
  *outcome = found->outcome;
  if (state) memmove(state, schedule->jobs.states.items + found->state_at, bytes);
  return TESS_OK;
}

tess_status_t tess_job_cancel(tess_schedule_t *schedule, tess_job_t job) {
  TESSI_ENTER_SCHEDULE(schedule);
  tessi_job_t *found;
  TESSI_TRY(find_job_to_change(call, schedule, job, &found));
  if (found->outcome != TESS_JOB_PENDING) return TESS_OK;
  end_job(schedule, found, TESS_JOB_CANCELLED);
  schedule->jobs.waits_changed |= found->stream.id != 0;
  return TESS_OK;
}

tess_status_t tess_job_release(tess_schedule_t *schedule, tess_job_t job) {
  TESSI_ENTER_SCHEDULE(schedule);
  tessi_job_t *found;
  TESSI_TRY(find_job_to_change(call, schedule, job, &found));
  found->kept = false;
  schedule->jobs.forgotten += tessi_job_is_forgotten(found);
  return TESS_OK;
}

tess_status_t tess_job_flow(const tess_schedule_t *schedule, tess_task_t kind, tess_flow_t *flow) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_REQUIRE_GIVEN(call, flow);
  TESSI_TRY(TESSI_CHECK_RESULT(call, flow));
  tessi_task_t *found;
  TESSI_TRY(find_kind(call, schedule, kind, &found));
  TESSI_WRITE_RESULT(flow, &found->flow);
  return TESS_OK;
}
