/* What must hold of every crowd at all times, worked out the plain way. */
#include "stage.h"

#include "crowd/life.h"

#include <stdlib.h>
#include <string.h>

static void check_steps(void *context, const tess_motion_t *motions, uint32_t count) {
  const tess_crowd_t *crowd = context;
  const tess_crowd_desc_t *options = &crowd->options;
  const bool may_swap = options->resolver == TESS_RESOLVER_FREE ||
                        (options->swap_policy && options->resolver != TESS_RESOLVER_ONE_BY_ONE);
  for (uint32_t i = 0; i < count && motions[i].kind == TESS_MOTION_MOVED; i++) {
    tess_agent_info_t info = {sizeof info};
    assert_ok(tess_agent_info(crowd, motions[i].agent, &info));
    assert_coord_equal(info.tile, motions[i].to);
    tess_step_status_t status = 0;
    assert_ok(tess_nav_check_step(info.nav, motions[i].from, motions[i].to, &status, NULL));
    assert_int_equal(status, TESS_STEP_LEGAL);
    const tess_agent_t follower = tess_crowd_agent_at(crowd, motions[i].from);
    if (may_swap || !follower.id) continue;
    tess_pose_t pose;
    assert_ok(tess_crowd_poses(crowd, &follower, 1, &pose));
    assert_false(tessi_coord_equal(pose.tile, motions[i].from) &&
                 tessi_coord_equal(pose.from, motions[i].to));
  }
}

void watch_steps(tess_crowd_t *crowd) {
  assert_ok(tess_crowd_observe(crowd, check_steps, crowd));
}

/* Gives a spot that nobody reads for a tile that is not resident. */
static tessi_spot_t *model_spot(const tess_crowd_t *crowd, tessi_spots_t model, tess_coord_t tile) {
  const tessi_node_t node = tessi_grid_node(&crowd->board.grid, tile);
  return tessi_spot_in(model, node == TESSI_NO_NODE ? model.count : node);
}

static void model_agent(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                        tessi_spots_t model) {
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  const tess_coord_t end = tessi_record_of(crowd, agent)->end;
  const tess_box_t body = {{0, 0, 0}, nav->spread};
  assert_int_equal(agent->node, tessi_grid_node(&nav->grid, agent->tile));
  TESSI_FOR_ROWS(first, body) {
    for (tess_coord_t part = first; part.x <= body.max.x; part.x++) {
      tessi_spot_t *spot = model_spot(crowd, model, tessi_coord_add(agent->tile, part));
      assert_true(spot != tessi_spot_in(model, model.count));
      if (tessi_crowd_collides(crowd)) assert_int_equal(spot->holder, 0);
      spot->holder += tessi_crowd_collides(crowd) ? tessi_row_of(crowd, agent) + 1 : 1;
      if (tessi_crowd_collides(crowd) && agent->flags & TESS_AGENT_PINNED)
        spot->marks |= TESSI_SPOT_PINNED;
      if (agent->flags & TESSI_RESTING)
        model_spot(crowd, model, tessi_coord_add(end, part))->homes++;
    }
  }
  assert_true(agent->laid <= agent->length);
  tess_coord_t tile = agent->tile;
  for (uint32_t i = 0; i < agent->length; i++) {
    const uint32_t code = tessi_route_peek(crowd, agent, i);
    if (i < agent->laid) tessi_count_traffic(model_spot(crowd, model, tile), code, 1);
    tile = tessi_nav_follow(nav, tile, code);
  }
  if (!(agent->flags & TESSI_USES_LINKS)) assert_coord_equal(tile, end);
}

static void audit_board(const tess_crowd_t *crowd) {
  const tessi_board_t *board = &crowd->board;
  tessi_spots_t model = board->spots;
  model.bytes = calloc(model.count + 1, model.size);
  assert_non_null(model.bytes);
  for (uint32_t row = 0; row < crowd->agents.count; row++)
    if (tessi_agent_is_placed(&crowd->agents.items[row]))
      model_agent(crowd, &crowd->agents.items[row], model);
  for (uint32_t i = 0; i < board->signs.count; i++)
    model_spot(crowd, model, board->signs.items[i].tile)->marks |= board->signs.items[i].marks;
  const size_t page = board->grid.page_nodes;
  for (size_t slot = 0; slot < board->spots.count / page; slot++)
    if (!board->grid.paged || crowd->world->chunks.slots.items[slot].chunk.key)
      assert_true(!memcmp(tessi_spot(crowd, slot * page), tessi_spot_in(model, slot * page),
                          page * model.size));
  free(model.bytes);
}

/* Whatever an agent waits for, something must be going to see to it. */
static void audit_agent(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  assert_int_equal(agent->stage, TESSI_UNDECIDED);
  if (agent->place)
    assert_int_equal(crowd->walkers.items[agent->place - 1], tessi_row_of(crowd, agent));
  if (tessi_agent_is_routed(agent) || tessi_agent_walks(agent) || agent->credit < 0)
    assert_true(agent->place);
  if (agent->state == TESS_AGENT_PLANNING) assert_true(agent->flags & TESS_AGENT_QUEUED);
  if (tessi_agent_is_asleep(agent))
    assert_true(agent->flags & (TESS_AGENT_QUEUED | TESSI_IN_LINE << TESSI_LINE_SLEEPERS));
  if (agent->flags & TESSI_CHORES) assert_true(agent->flags & TESSI_IN_LINE << TESSI_LINE_CHORES);
  const tessi_line_id_t line =
      agent->flags & TESSI_LONG_SEARCH ? TESSI_LINE_LONG_SEARCH : TESSI_LINE_SEARCH;
  if (agent->flags & TESS_AGENT_QUEUED)
    assert_true(agent->flags & TESSI_IN_LINE << line ||
                crowd->long_search.holder == tessi_row_of(crowd, agent) + 1);
}

static uint32_t count_by_age(const tess_crowd_t *crowd) {
  uint32_t count = 0, older = 0;
  for (uint32_t at = crowd->oldest; at; older = at, at = crowd->records.items[at - 1].newer) {
    assert_true(crowd->agents.items[at - 1].flags & TESS_AGENT_HAS_GOAL);
    assert_int_equal(crowd->records.items[at - 1].older, older);
    count++;
  }
  assert_int_equal(crowd->newest, older);
  return count;
}

static void audit_goals(const tess_crowd_t *crowd) {
  uint32_t used = 0, fields = 0;
  for (uint32_t index = 0; index < crowd->goals.table.count; index++) {
    uint32_t users = 0, queued = 0;
    for (uint32_t row = 0; row < crowd->agents.count; row++) {
      const bool uses = crowd->records.items[row].goal == index + 1;
      users += uses;
      queued += uses && crowd->agents.items[row].flags & TESS_AGENT_QUEUED;
    }
    const tessi_shared_goal_t *goal = &crowd->goals.table.items[index];
    assert_int_equal(goal->users, users);
    assert_int_equal(goal->queued, queued);
    if (goal->reach) assert_int_equal(crowd->goals.fields.items[goal->field].goal, index);
    used += users > 0;
    fields += goal->reach > 0;
  }
  assert_int_equal(crowd->goals.by_hash.count, used);
  assert_int_equal(crowd->goals.spare.count, crowd->goals.table.count - used);
  assert_int_equal(crowd->goals.fields.count, fields);
}

void audit(tess_crowd_t *crowd) {
  assert_ok(tessi_board_sync(crowd));
  audit_board(crowd);
  audit_goals(crowd);
  uint32_t by_state[TESS_AGENT_STATE_COUNT] = {0}, queued = 0, goals = 0;
  for (uint32_t row = 0; row < crowd->agents.count; row++) {
    const tessi_agent_t *agent = &crowd->agents.items[row];
    if (!agent->id) continue;
    audit_agent(crowd, agent);
    assert_int_equal(tessi_map_get(&crowd->row_by_id, agent->id), row);
    by_state[agent->state]++;
    queued += tessi_agent_has(agent, TESS_AGENT_QUEUED);
    goals += tessi_agent_has(agent, TESS_AGENT_HAS_GOAL);
  }
  assert_memory_equal(by_state, crowd->by_state, sizeof by_state);
  assert_int_equal(queued, crowd->queued);
  const tess_flow_t *flow = &crowd->flow;
  assert_int_equal(flow->outstanding, TESSI_DIAGNOSTICS ? goals : 0);
  assert_int_equal(flow->outstanding, count_by_age(crowd));
  assert_int_equal(flow->admitted, flow->completed + flow->failed + flow->cancelled +
                                       flow->superseded + flow->outstanding);
}
