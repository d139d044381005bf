/* What a queue is made of, and what other rooms may ask of it. */
#ifndef TESSI_OPS_OPS_H
#define TESSI_OPS_OPS_H

#include "ops/batch.h"
#include "ops/plan.h"

struct tess_ops_t {
  tess_world_t *world;
  tess_part_t part;
  tess_op_results_fn *on_results;
  void *context;
  TESSI_VEC(tessi_op_kind_t) kinds; /* by id - 1 */

  /* State. */
  tessi_op_batch_t pending, set_aside;

  /* Derived from `pending`. */
  tessi_map_t last_edit; /* by tile key, among the edits since the last operation */

  /* A run takes the pending batch, which leaves the queue open to the result hook. */
  bool is_running;
  tessi_op_batch_t running;
  tessi_plan_t plan;
  tess_ops_stats_t last_run;
};

/* Opens a public function that takes a queue. */
#define TESSI_ENTER_OPS(ops) TESSI_ENTER(ops, &(ops)->world->env)

/* Describes AutoExec, for adding along with other tasks. */
tess_task_desc_t tessi_ops_task(tess_ops_t *ops, tess_phase_t phase);

/* ---- Within the room ---- */

static inline tessi_op_kind_t *tessi_ops_kind(const tess_ops_t *ops, const tessi_entry_t *entry) {
  return &ops->kinds.items[entry->kind.id - 1];
}

/* Refuses to go on unless the queue could be run now. */
tess_status_t tessi_ops_check_runnable(tessi_call_t call, const tess_ops_t *ops);

/* Each queues a copy of an entry of the batch that was set aside. */
tess_status_t tessi_ops_retry_edit(tess_ops_t *ops, const tessi_entry_t *edit);
tess_status_t tessi_ops_retry_operation(tess_ops_t *ops, const tessi_entry_t *operation);

/* Lets no later edit merge with a pending one. */
void tessi_ops_forget_edits(tess_ops_t *ops);

/* Makes an edit of the running batch, and gives its outcome. */
tess_op_outcome_t tessi_ops_make_edit(tess_ops_t *ops, const tessi_entry_t *edit);

/* Carries out the plan up to the first operation that fails, and gives whether none did. */
bool tessi_ops_execute(tess_ops_t *ops);

#endif
