/* The ready-made tick: edits, topology, planning, movement, and frames for a renderer. */
#ifndef TESS_SIM_H
#define TESS_SIM_H

#include <tess/delta.h>
#include <tess/ops.h>

/* Everything is optional, and must belong to the schedule's world. */
typedef struct tess_sim_desc_t {
  uint32_t size;
  uint32_t reserved;
  tess_ops_t *ops;
  tess_crowd_t *crowd;
  tess_collector_t *collector; /* it is made to follow the crowd */
  tess_renderer_fn *renderer;  /* needs the collector; without it, the host publishes */
  void *context;               /* for the renderer */
} tess_sim_desc_t;

/* Adds these tasks to a schedule that is not sealed, or none of them:
 *
 *   edits      TESS_PHASE_PRE_UPDATE    runs the queue
 *   topology   TESS_PHASE_PATHING       after terrain changed, updates the crowd's classes
 *   plan       TESS_PHASE_PATHING       spends the crowd's planning budget
 *   move       TESS_PHASE_MOVEMENT      commits its steps
 *   publish    once a frame             delivers to the renderer, with a baseline if it refuses
 *
 * So planning never sees half an edit, and movement never runs ahead of either. The host's own
 * tasks fit in between: orders in TESS_PHASE_AI, reactions to arrivals in TESS_PHASE_COMMIT. Call
 * it again for another crowd or another renderer. */
TESS_API tess_status_t tess_sim_add(tess_schedule_t *schedule, const tess_sim_desc_t *desc);

#endif
