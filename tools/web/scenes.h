/* The maps that the page starts from. */
#ifndef WEB_SCENES_H
#define WEB_SCENES_H

#include "colony/colony.h"

/* In the order of the page's list. */
typedef enum { WEB_KEEP, WEB_TOWN, WEB_GAP, WEB_OPEN, WEB_SCENE_COUNT } web_scene_t;

/* Makes a colony on a scene's map, with the agents and switches of `settings`. */
colony_t *web_scene_start(web_scene_t scene, colony_settings_t settings, const colony_host_t *host);

#endif
