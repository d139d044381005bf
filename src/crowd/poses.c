/* Where to draw agents. */
#include "crowd/crowd.h"

#include "crowd/orders/orders.h"
#include "crowd/route/lean.h"

#include <math.h>

/* Finds an agent of a selection, and moves `*row` past it. Those that are given as they are listed
 * need no looking up. */
static inline tess_status_t find_next(tessi_call_t call, const tess_crowd_t *crowd, tess_agent_t id,
                                      uint32_t *row, const tessi_agent_t **agent) {
  if (*row < crowd->agents.count && id.id && crowd->agents.items[*row].id == id.id)
    *agent = &crowd->agents.items[*row];
  else
    TESSI_TRY(tessi_crowd_find(call, crowd, id, agent));
  *row = tessi_row_of(crowd, *agent) + 1;
  return TESS_OK;
}

static inline tess_pose_t pose_of(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  tess_pose_t pose = {agent->tile, agent->tile, TESS_PROGRESS_DONE, agent->state};
  const tessi_record_t *record = tessi_record_of(crowd, agent);
  if (agent->last_code >= TESSI_FIRST_LINK)
    pose.from = record->link_end;
  else if (agent->last_code != TESSI_STAY)
    pose.from =
        tessi_coord_sub(pose.tile, tessi_nav_vector(tessi_nav_of(crowd, agent), agent->last_code));
  if (agent->credit < 0)
    pose.progress -= (uint32_t)((uint64_t)-agent->credit * TESS_PROGRESS_DONE / agent->last_charge);
  return pose;
}

tess_status_t tess_crowd_poses(const tess_crowd_t *crowd, const tess_agent_t *agents,
                               uint32_t count, tess_pose_t *poses) {
  TESSI_ENTER(crowd, &crowd->world->env);
  TESSI_REQUIRE(call, (agents && poses) || count == 0, "agents or poses is NULL");
  const tessi_agent_t *agent;
  for (uint32_t i = 0, row = 0; i < count; i++) {
    TESSI_TRY(find_next(call, crowd, agents[i], &row, &agent));
    poses[i] = pose_of(crowd, agent);
  }
  return TESS_OK;
}

/* ---- On the smoothed line ---- */

static tess_point_t point_at(tess_coord_t tile) {
  return (tess_point_t){tile.x, tile.y, tile.z};
}

static tess_point_t shifted(tess_point_t point, tess_point_t by, double times) {
  return (tess_point_t){point.x + by.x * times, point.y + by.y * times, point.z + by.z * times};
}

static tess_point_t middle_of(tess_box_t box) {
  return shifted(point_at(box.min), point_at(tessi_coord_sub(box.max, box.min)), 0.5);
}

static tess_point_t unit_vector(bool hex, tess_point_t way) {
  const double squared = way.x * way.x + way.y * way.y + way.z * way.z + (hex ? way.x * way.y : 0);
  return squared > 0 ? shifted((tess_point_t){0}, way, 1 / sqrt(squared)) : way;
}

static bool watches_target(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                           tess_box_t *target) {
  return !tessi_agent_has(agent, TESS_AGENT_HAS_GOAL) && agent->credit >= 0 &&
         tessi_orders_of(crowd, agent)->progress.begun &&
         tessi_orders_of(crowd, agent)->kind == TESS_ORDER_FOLLOW &&
         tessi_locate_target(crowd, tessi_record_of(crowd, agent)->target, target);
}

static tess_smooth_pose_t smooth_pose_of(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  const tess_pose_t pose = pose_of(crowd, agent);
  tess_coord_t before, now;
  tessi_leans_of(crowd, agent, &before, &now);
  const double part = 1 / (double)TESSI_LEAN_PARTS;
  const tess_point_t end =
      shifted(middle_of(tessi_cover(crowd, agent, agent->tile)), point_at(now), part);
  tess_point_t way = shifted(point_at(tessi_coord_sub(pose.tile, pose.from)),
                             point_at(tessi_coord_sub(now, before)), part);
  const tess_point_t point = shifted(end, way, pose.progress / (double)TESS_PROGRESS_DONE - 1);
  tess_box_t target;
  if (watches_target(crowd, agent, &target)) way = shifted(middle_of(target), point, -1);
  return (tess_smooth_pose_t){
      point, unit_vector(tessi_nav_moves(tessi_nav_of(crowd, agent))->hex, way), pose.state};
}

tess_status_t tess_crowd_smooth_poses(const tess_crowd_t *crowd, const tess_agent_t *agents,
                                      uint32_t count, tess_smooth_pose_t *poses) {
  TESSI_ENTER(crowd, &crowd->world->env);
  TESSI_REQUIRE(call, (agents && poses) || count == 0, "agents or poses is NULL");
  const tessi_agent_t *agent;
  for (uint32_t i = 0, row = 0; i < count; i++) {
    TESSI_TRY(find_next(call, crowd, agents[i], &row, &agent));
    poses[i] = smooth_pose_of(crowd, agent);
  }
  return TESS_OK;
}
