/* The state of a crowd that belongs to no layer: what a player would notice. */
#include "crowd/core/layer.h"

static const tessi_crowd_member_t members[] = {
    TESSI_VALUE("ticks", CROWD, ticks),
    TESSI_VALUE("tick begun", CROWD, tick_begun),
    TESSI_VALUE("changed relations", CROWD, changed_relations),
    TESSI_VALUE("has enemies", CROWD, has_enemies),
    TESSI_LIST("spare rows", spare_rows, 1),
    TESSI_LIST("active", active, 2),
    TESSI_LIST("sites", sites, 0),
    TESSI_LIST("events", events, 0),

    TESSI_VALUE("agents", AGENT, id),
    TESSI_VALUE("tile", AGENT, tile),
    TESSI_VALUE("flags", AGENT, flags),
    TESSI_VALUE("credit", AGENT, credit),
    TESSI_VALUE("blocked ticks", AGENT, blocked_ticks),
    TESSI_VALUE("state", AGENT, state),
    TESSI_VALUE("class index", AGENT, class_index),
    TESSI_VALUE("last step", AGENT, last_code),
    TESSI_VALUE("team", AGENT, team),
    TESSI_VALUE("priority", RECORD, priority),
    TESSI_VALUE("target", RECORD, target),
    TESSI_VALUE("own speed", RECORD, own_speed),
    TESSI_VALUE("stopover", RECORD, is_stopover),
    TESSI_VALUE("tells choice", RECORD, tells_choice),
    TESSI_VALUE("holds", RECORD, holds),
    TESSI_VALUE("still", RECORD, is_still),
    TESSI_VALUE("user", RECORD, user),
    TESSI_VALUE("home", RECORD, home),
    TESSI_VALUE("link end", RECORD, link_end),
    TESSI_VALUE("speed", AGENT, speed),
    TESSI_VALUE("last charge", AGENT, last_charge),
    TESSI_VALUE("leans", RECORD, leans),
    TESSI_VALUE("last move", AGENT, last_move),
    TESSI_VALUE("last search", RECORD, last_search),

    TESSI_VALUE("goal tile", GOAL, shape.tile),
    TESSI_VALUE("goal kind", GOAL, shape.kind),
    TESSI_VALUE("goal range", GOAL, shape.range),
    TESSI_VALUE("goal metric", GOAL, shape.metric),
    TESSI_VALUE("goal class", GOAL, class_index),
    TESSI_BLOCK("goal tiles", GOAL, tiles_at, tiles_grade, shape.tile_count, sizeof(tess_coord_t),
                NULL),

    TESSI_TALLY(by_state),
    TESSI_TALLY(oldest),
    TESSI_TALLY(newest),
    TESSI_TALLY(outstanding),
    TESSI_TALLY(blocks.spare),
    TESSI_TALLY(blocks.used),
    TESSI_SCRATCH(listed_sites, 0),
    TESSI_SCRATCH(motions, 0),
    TESSI_SCRATCH(numbers, 0),
};

static const char *loaded(tess_crowd_t *crowd) {
  for (uint32_t i = 0; i < crowd->sites.count; i++)
    if (!tessi_box_contains(crowd->world->shape.bounds, crowd->sites.items[i]))
      return "a site is outside the world";
  return NULL;
}

const tessi_crowd_layer_t tessi_core_layer = {
    .members = members, .member_count = TESSI_COUNT(members), .loaded = loaded};
