/* All that the page can do to the colony. These are the exports of the WebAssembly module. */
#ifndef WEB_DEMO_H
#define WEB_DEMO_H

#include "web/mirror.h"
#include "web/scenes.h"

#define WEB_EXPORT __attribute__((used))

typedef struct web_demo_t web_demo_t;

/* A wall that was painted or erased waits as a blueprint for a tick in which that can be done. */
enum { WEB_NO_BLUEPRINT, WEB_BUILD, WEB_ERASE };

/* All doubles, so that page/model.js can read them as one array. It names them in this order. */
typedef struct {
  double tick, alpha, tick_us;
  double agents, moving, arrived, pending, blocked, unreachable, arrivals;
  double resolver, swap_policy, spreading, replanning;
  double moments, moment;
  double helped_items, wall_changes, route_length;
} web_figures_t;

/* With more than one thread, all but the caller's are workers of a job system. */
WEB_EXPORT web_demo_t *web_create(uint32_t threads);
void web_destroy(web_demo_t *demo);

/* Starts a scene afresh, with the same switches. It must come before the calls below. */
WEB_EXPORT void web_start(web_demo_t *demo, web_scene_t scene, uint32_t agents);

/* Sends the agents back to their first tiles and forgets the past, but keeps the walls. */
WEB_EXPORT void web_reset(web_demo_t *demo, uint32_t agents);

/* Going to or from the free resolver resets the colony. */
WEB_EXPORT void web_set_switches(web_demo_t *demo, tess_resolver_t resolver,
                                 tess_swap_policy_t swap_policy, bool spreading, bool replanning);

/* Lays blueprints along a line, as far as it is on the map. The eraser is wider than a wall. */
WEB_EXPORT void web_stroke(web_demo_t *demo, int32_t from_x, int32_t from_y, int32_t to_x,
                           int32_t to_y, bool built);
WEB_EXPORT void web_clear_walls(web_demo_t *demo);

/* Chooses the routes to mirror: everyone's or not, and that of one agent, if there is such. */
WEB_EXPORT void web_show_routes(web_demo_t *demo, bool all, uint32_t followed);

/* Each of these ends by bringing the mirror up to date. Speed 0 pauses. */
WEB_EXPORT void web_frame(web_demo_t *demo, double seconds, uint32_t speed);
WEB_EXPORT void web_step(web_demo_t *demo, uint32_t ticks);
WEB_EXPORT void web_seek(web_demo_t *demo, uint32_t moment);

/* What these point to lasts as long as the demo. */
WEB_EXPORT const web_figures_t *web_figures(web_demo_t *demo);
WEB_EXPORT const char *web_hash(web_demo_t *demo);
WEB_EXPORT const uint8_t *web_walls(const web_demo_t *demo);
WEB_EXPORT const uint8_t *web_blueprints(const web_demo_t *demo);
WEB_EXPORT const web_sprite_t *web_sprites(const web_demo_t *demo);
WEB_EXPORT const uint16_t *web_traffic(const web_demo_t *demo);
WEB_EXPORT const web_tile_t *web_route(const web_demo_t *demo);

#endif
