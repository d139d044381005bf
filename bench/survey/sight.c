/* Sight, fog of war and rooms, in a town. */
#include "common/program.h"
#include "survey.h"

enum { RADIUS = 12, VIEW_SIDE = 2 * RADIUS + 1, FEW = 16 };

static void set_up_town(scene_t *scene) {
  make_town(scene, scene->size, TESS_DIAGONALS_BOTH_CLEAR, 0);
  choose_near_trips(scene);
}

static uint64_t look(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) {
    uint32_t visible = 0;
    DO(nav_line_of_sight, scene->nav, scene->trips[i].start, scene->trips[i].goal, &visible);
    scene->sum += visible;
  }
  return BATCH;
}

static uint64_t look_round(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) {
    const tess_sight_t sight = {TESS_SIZED(tess_sight_t), .tile = scene->trips[i].start, RADIUS};
    uint8_t seen[VIEW_SIDE * VIEW_SIDE];
    uint32_t count = 0;
    DO(nav_field_of_view, scene->nav, &sight, seen, sizeof seen, &count);
    scene->sum += count;
  }
  return BATCH;
}

/* ---- Fog ---- */

static void set_up_fog(scene_t *scene) {
  set_up_soldiers(scene);
  tess_fog_desc_t desc = {TESS_SIZED(tess_fog_desc_t), .nav = scene->nav, .crowd = scene->crowd};
  DO(field_create, scene->world, DESC(field, TESS_TYPE_BIT, .name = "visible"), &desc.visible);
  DO(field_create, scene->world, DESC(field, TESS_TYPE_BIT, .name = "explored"), &desc.explored);
  DO(fog_create, scene->world, &desc, &scene->fog);
  const tess_sight_t sight = {TESS_SIZED(tess_sight_t), .radius = RADIUS};
  for (uint32_t i = 0; i < scene->size; i++)
    DO(fog_set_agent, scene->fog, scene->agents[i], &sight);
  DO(fog_update, scene->fog);
}

static void set_up_walking_in_fog(scene_t *scene) {
  set_up_fog(scene);
  send_agents(scene);
  tick_until_planned(scene);
}

/* Time enough for each to take a step. */
static void walk(scene_t *scene) {
  for (int i = 0; i < 24; i++) tick_errands(scene);
}

static uint64_t update_fog(scene_t *scene) {
  DO(fog_update, scene->fog);
  return scene->size;
}

static uint64_t edit_and_update_fog(scene_t *scene) {
  for (int i = 0; i < FEW; i++) {
    const tess_coord_t tile = roll_street(scene);
    if (tile.x + tile.y == 0) continue;
    DO(tile_set, scene->world, scene->wall, tile, 1);
    update_fog(scene);
    DO(tile_set, scene->world, scene->wall, tile, 0);
  }
  return FEW;
}

/* ---- Rooms ---- */

static void set_up_town_again(scene_t *scene) {
  clear_scene(scene);
  set_up_town(scene);
}

static uint64_t create_rooms(scene_t *scene) {
  tess_rooms_desc_t desc = {TESS_SIZED(tess_rooms_desc_t), .nav = scene->nav};
  DO(field_create, scene->world, DESC(field, TESS_TYPE_U32, .name = "room"), &desc.field);
  DO(rooms_create, scene->world, &desc, &scene->rooms);
  DO(rooms_update, scene->rooms, NULL, NULL);
  return tile_count(scene);
}

static void set_up_rooms(scene_t *scene) {
  set_up_town(scene);
  create_rooms(scene);
}

/* Builds a hut of 7 tiles a side and asks about its room, and then pulls it down. */
static uint64_t build_huts(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) {
    const tess_coord_t near = scene->trips[i / 2].goal;
    const int32_t x = near.x % (scene->side - 7), y = near.y % (scene->side - 7);
    const tess_box_t hut = {{x, y, 0}, {x + 6, y + 6, 0}},
                     floor = {{x + 1, y + 1, 0}, {x + 5, y + 5, 0}};
    tess_room_info_t info = {TESS_SIZED(tess_room_info_t)};
    DO(box_fill, scene->world, scene->wall, hut, &(uint8_t){i % 2 == 0}, 1);
    DO(box_fill, scene->world, scene->wall, floor, &(uint8_t){0}, 1);
    DO(rooms_update, scene->rooms, NULL, NULL);
    DO(room_info, scene->rooms, CALL(rooms_at, scene->rooms, floor.min), &info);
    scene->sum += info.tile_count;
  }
  return BATCH;
}

/* Those of the outdoors, which is the largest room. */
static uint64_t edit_and_list_doors(scene_t *scene) {
  for (int i = 0; i < FEW; i++) {
    uint32_t count = 0;
    const tess_coord_t tile = scene->trips[i / 2].goal;
    DO(tile_set, scene->world, scene->wall, tile, i % 2 == 0 && tile.x + tile.y > 0);
    DO(rooms_update, scene->rooms, NULL, NULL);
    DO(room_doors, scene->rooms, CALL(rooms_at, scene->rooms, (tess_coord_t){0}), NULL, 0, &count);
    scene->sum += count;
  }
  return FEW;
}

const feature_t sight_features[] = {
    {"sight", "near line", &by_tiles, set_up_town, look},
    {"sight-field", "view of radius 12", &by_tiles, set_up_town, look_round},
    {"fog-walk", "viewer that has moved", &by_agents, set_up_walking_in_fog, update_fog, walk},
    {"fog-edit", "edit and update", &by_agents, set_up_fog, edit_and_update_fog},
    {"rooms-create", "tile", &by_tiles, set_up_town, create_rooms, set_up_town_again},
    {"rooms-hut", "hut and question", &by_tiles, set_up_rooms, build_huts},
    {"rooms-doors", "edit and list", &by_tiles, set_up_rooms, edit_and_list_doors},
    {0}};
