/* Durations and allocations, while a schedule is being profiled. */
#ifndef TESSI_SCHEDULE_TRACE_H
#define TESSI_SCHEDULE_TRACE_H

#include "schedule/task.h"

typedef struct {
  uint64_t ns, allocations, allocated_bytes, released_bytes;
} tessi_usage_t;

typedef struct {
  const tessi_task_t *task; /* NULL for a tick */
  uint64_t tick, start_ns;
  tessi_usage_t usage;
} tessi_trace_span_t;

typedef struct {
  bool on;
  uint64_t start_ns;
  tessi_trace_span_t *spans; /* in the order they began */
  uint32_t capacity;
  _Atomic uint64_t begun;
} tessi_trace_t;

/* A span that has begun. */
typedef struct {
  tessi_usage_t before;
  uint64_t number;
} tessi_probe_t;

static inline bool tessi_trace_is_on(const tessi_trace_t *trace) {
  return TESSI_DIAGNOSTICS && trace->on;
}

/* Only while the trace is on. Workers may call them at once. Ending adds to the statistics of the
 * task or, with NULL, of the tick. */
tessi_probe_t tessi_probe_begin(tess_schedule_t *schedule);
void tessi_probe_end(tess_schedule_t *schedule, const tessi_probe_t *probe, tessi_task_t *task);

#endif
