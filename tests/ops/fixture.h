/* A world with a queue, someone to stand in the way, and a hook that keeps what it is told. */
#ifndef TESTS_OPS_FIXTURE_H
#define TESTS_OPS_FIXTURE_H

#include "support/testing.h"

enum { WALL_DIRTY = 1 << 0, HEAT_DIRTY = 1 << 1, MARK_DIRTY = 1 << 2, MAX_KEPT = 64 };

typedef struct fixture_t {
  tess_world_t *world;
  tess_field_t wall; /* bytes */
  tess_field_t heat; /* 32 bits */
  tess_ops_t *ops;
  tess_box_t occupied; /* starts empty */

  tess_op_result_t kept[MAX_KEPT]; /* of the last batch; their pointers may have expired */
  uint32_t kept_count, hook_calls;
  void (*in_hook)(struct fixture_t *fixture, const tess_op_result_t *results, uint32_t count);
} fixture_t;

/* NULL gives 32 x 32 tiles in chunks of 8 x 8, so chunk (x, y) has key 1 + x + 4 * y. */
void open_fixture(fixture_t *fixture, const tess_world_desc_t *desc);
void open_sparse_fixture(fixture_t *fixture);

tess_op_outcome_t queue_wall(fixture_t *fixture, tess_coord_t tile, int64_t value, uint32_t flags);
tess_ops_stats_t run_ops(fixture_t *fixture);

/* A kernel for a kind that writes heat: `heat = heat * 10 + digit` on its area, so that a tile
 * spells the operations that reached it. It answers with the chunk's key. */
typedef struct {
  uint32_t digit;
  uint32_t failing_key; /* the chunk where it fails, after changing its draft */
} stamp_t;

tess_status_t stamp_heat(void *context, tess_op_chunk_t *chunk);
tess_op_kind_t make_stamp_kind(fixture_t *fixture, const tess_cursor_desc_t *dirt);
void queue_stamp(fixture_t *fixture, tess_op_kind_t kind, tess_box_t box, stamp_t stamp);

uint32_t index_in(const tess_span_t *span, tess_coord_t tile);

/* Compares the last batch's outcomes with these. */
#define assert_outcomes(fixture, ...)                                                              \
  do {                                                                                             \
    const tess_op_outcome_t expected[] = {__VA_ARGS__};                                            \
    assert_int_equal((fixture)->kept_count, COUNT(expected));                                      \
    for (size_t at = 0; at < COUNT(expected); at++)                                                \
      assert_int_equal((fixture)->kept[at].outcome, expected[at]);                                 \
  } while (0)

#endif
