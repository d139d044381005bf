/* Flow accounting: what entered a queue of work, and how each item left it. It is not state, and
 * stays all zero when diagnostics are compiled out. */
#ifndef TESSI_BASE_FLOW_H
#define TESSI_BASE_FLOW_H

#include <tess/base.h>

static inline void tessi_flow_admit(tess_flow_t *flow, uint64_t count) {
  if (!TESSI_DIAGNOSTICS) return;
  flow->admitted += count;
  flow->outstanding += count;
  if (flow->most_outstanding < flow->outstanding) flow->most_outstanding = flow->outstanding;
}

static inline void tessi_flow_reject(tess_flow_t *flow, uint64_t count) {
  if (TESSI_DIAGNOSTICS) flow->rejected += count;
}

/* `outcome` is one of the flow's own counters: `tessi_flow_end(flow, &flow->completed, 1)`. */
static inline void tessi_flow_end(tess_flow_t *flow, uint64_t *outcome, uint64_t count) {
  if (!TESSI_DIAGNOSTICS) return;
  *outcome += count;
  flow->outstanding -= count;
}

/* After a load: what was outstanding counts as superseded by what is now. */
static inline void tessi_flow_restart(tess_flow_t *flow, uint64_t outstanding) {
  tessi_flow_end(flow, &flow->superseded, flow->outstanding);
  tessi_flow_admit(flow, outstanding);
}

/* Called once a tick, with the age in ticks of the oldest item that is outstanding, or 0. */
static inline void tessi_flow_observe(tess_flow_t *flow, uint64_t oldest_age) {
  if (!TESSI_DIAGNOSTICS) return;
  flow->outstanding_ticks += flow->outstanding;
  flow->oldest_age = oldest_age;
}

#endif
