#include "web/mirror.h"

#include "common/program.h"

#include <string.h>

static web_tile_t narrow(tess_coord_t tile) {
  return (web_tile_t){(uint8_t)tile.x, (uint8_t)tile.y};
}

static tess_agent_info_t describe(const web_mirror_t *mirror, tess_agent_t agent) {
  tess_agent_info_t info = {TESS_SIZED(tess_agent_info_t)};
  tool_check(tess_agent_info(mirror->colony->crowd, agent, &info));
  return info;
}

static tess_status_t copy_run(void *walls, tess_coord_t first, uint32_t length,
                              const void *values) {
  memcpy(&((uint8_t *)walls)[first.y * COLONY_SIDE + first.x], values, length);
  return TESS_OK;
}

static void apply_walls(web_mirror_t *mirror, const tess_delta_frame_t *frame) {
  const colony_t *colony = mirror->colony;
  for (uint32_t i = 0; i < frame->chunk_count; i++)
    tool_check(tess_box_visit(colony->world, colony->wall, frame->chunks[i].change.bounds, copy_run,
                              mirror->walls));
  mirror->wall_changes += frame->chunk_count > 0;
}

/* Only a step of the latest tick is still to be seen, so any other motion is shown as done. */
static void apply_agents(web_mirror_t *mirror, const tess_delta_frame_t *frame) {
  const bool time_moved = frame->tick_count > 0 || (frame->flags & TESS_DELTA_REWOUND);
  for (uint32_t i = 0; i < mirror->colony->settings.agents; i++) {
    const tess_agent_info_t agent = describe(mirror, mirror->colony->agents[i]);
    web_sprite_t *sprite = &mirror->sprites[i];
    if (time_moved) sprite->from = sprite->to;
    sprite->goal = narrow(agent.goal);
    sprite->state = (uint8_t)agent.state;
    sprite->has_goal = (agent.flags & TESS_AGENT_HAS_GOAL) != 0;
  }
  for (uint32_t i = 0; i < frame->agent_count; i++) {
    const tess_motion_t *motion = &frame->agents[i].motion;
    const bool glides =
        motion->kind == TESS_MOTION_MOVED && frame->agents[i].tick == frame->last_tick;
    web_sprite_t *sprite = &mirror->sprites[describe(mirror, motion->agent).user];
    sprite->from = narrow(glides ? motion->from : motion->to);
    sprite->to = narrow(motion->to);
  }
}

static void add_traffic(web_mirror_t *mirror, const tess_coord_t *tiles, uint32_t count) {
  for (uint32_t i = 1; i < count; i++) {
    const tess_coord_t a = tiles[i - 1], b = tiles[i];
    const tess_coord_t first = a.x + a.y < b.x + b.y ? a : b;
    mirror->traffic[first.y * COLONY_SIDE + first.x][a.y != b.y]++;
  }
}

static void apply_routes(web_mirror_t *mirror, const tess_delta_frame_t *frame) {
  memset(mirror->traffic, 0, sizeof mirror->traffic);
  mirror->route_length = 0;
  for (uint32_t i = 0; i < frame->route_count; i++) {
    const tess_route_delta_t *route = &frame->routes[i];
    const tess_coord_t *tiles = &frame->route_tiles[route->first];
    add_traffic(mirror, tiles, route->count);
    if (route->agent.id != mirror->followed.id) continue;
    mirror->route_length = route->count < WEB_TILES ? route->count : WEB_TILES;
    for (uint32_t at = 0; at < mirror->route_length; at++) mirror->route[at] = narrow(tiles[at]);
  }
}

uint32_t web_mirror_apply(void *context, const tess_delta_frame_t *frame) {
  web_mirror_t *mirror = context;
  if (!tess_delta_applies(frame, mirror->version)) return 0;
  apply_walls(mirror, frame);
  apply_agents(mirror, frame);
  apply_routes(mirror, frame);
  mirror->version = frame->to_version;
  return 1;
}
