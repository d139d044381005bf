/* Hashes, snapshots, archives, inputs and replay, in a town with entities and agents. */
#include "common/program.h"
#include "survey.h"

#include <string.h>

enum { TILES_PER_ENTITY = 4, ENTITIES_PER_AGENT = 100, LATE_TICKS = 4 };

static const sizes_t by_inputs = {"inputs", 100, 10000}, by_ticks = {"ticks", 100, 3000},
                     by_players = {"players", 2, 16};

static void set_up_town(scene_t *scene) {
  make_town(scene, scene->size * TILES_PER_ENTITY, TESS_DIAGONALS_NONE, 0);
  add_entities(scene, scene->size, 0);
  add_agents(scene, scene->size / ENTITIES_PER_AGENT);
  send_agents(scene);
  for (int i = 0; i < 8; i++) DO(crowd_tick, scene->crowd);
}

/* One tile and one entity. */
static void touch(scene_t *scene) {
  const pair_t pace = {(int32_t)scene->dice % 255, 1};
  DO(tile_set, scene->world, scene->soil, roll_tile(scene), pace.x);
  DO(entities_set, scene->world, scene->pace, &scene->entities[roll(scene, scene->size)], 1, &pace,
     sizeof pace);
}

static void touch_and_replace(scene_t *scene) {
  const tess_values_t values[] = {{scene->place}, {scene->pace}};
  tess_entity_t passer_by;
  touch(scene);
  DO(entities_spawn, scene->world, values, 2, &passer_by, 1);
  DO(entities_despawn, scene->world, &passer_by, 1);
}

static void touch_and_order(scene_t *scene) {
  touch(scene);
  DO(agent_set_goal, scene->crowd, scene->agents[0], roll_street(scene));
}

static uint64_t hash(scene_t *scene) {
  uint64_t value = 0;
  DO(world_hash, scene->world, &value);
  scene->sum += value;
  return 1;
}

static void set_up_snapshot(scene_t *scene) {
  set_up_town(scene);
  DO(snapshot_create, scene->world, &scene->snapshot);
}

static uint64_t take(scene_t *scene) {
  DO(snapshot_take, scene->snapshot);
  return 1;
}

static uint64_t restore(scene_t *scene) {
  DO(snapshot_restore, scene->snapshot);
  return 1;
}

static void set_up_capture(scene_t *scene) {
  set_up_town(scene);
  DO(capture_create, scene->world, &scene->capture);
}

static uint64_t capture(scene_t *scene) {
  DO(capture_take, scene->capture);
  return 1;
}

/* ---- Archives, which are in memory ---- */

typedef struct {
  scene_t *scene;
  size_t at;
} tape_t;

static tess_status_t write_tape(void *context, const void *bytes, size_t count) {
  tape_t *tape = context;
  scene_t *scene = tape->scene;
  if (tape->at + count > scene->byte_count) {
    scene->byte_count = 2 * (tape->at + count);
    scene->bytes = tool_resize(scene->bytes, scene->byte_count, 1);
  }
  memcpy(scene->bytes + tape->at, bytes, count);
  tape->at += count;
  return TESS_OK;
}

static tess_status_t read_tape(void *context, void *bytes, size_t capacity, size_t *count) {
  tape_t *tape = context;
  memcpy(bytes, tape->scene->bytes + tape->at, capacity);
  tape->at += *count = capacity;
  return TESS_OK;
}

static uint64_t write_archive(scene_t *scene) {
  tape_t tape = {scene};
  DO(archive_write, scene->world, DESC(archive, .write = write_tape, .context = &tape));
  return tape.at;
}

static uint64_t read_archive(scene_t *scene) {
  tape_t tape = {scene};
  CALL(archive_destroy, scene->archive);
  DO(archive_read, DESC(archive, .read = read_tape, .context = &tape, .hooks = scene->base.hooks),
     &scene->archive);
  return tape.at;
}

static void set_up_archive(scene_t *scene) {
  set_up_town(scene);
  write_archive(scene);
}

static uint64_t load_archive(scene_t *scene) {
  const uint64_t bytes = read_archive(scene);
  DO(archive_load, scene->archive, scene->world, NULL);
  return bytes;
}

/* ---- Inputs ---- */

static tess_status_t paint_tile(void *context, tess_slice_t *slice, const tess_input_t *input) {
  const scene_t *scene = context;
  return CALL(tile_set, scene->world, scene->soil, *(const tess_coord_t *)input->bytes,
              (int64_t)(slice->tick % 256));
}

static void add_inputs(scene_t *scene, uint32_t rollback_ticks, uint32_t player_count) {
  DO(inputs_create, schedule_of(scene),
     DESC(inputs, .rollback_ticks = rollback_ticks, .apply = paint_tile, .context = scene,
          .player_count = player_count),
     &scene->inputs);
  DO(schedule_seal, scene->schedule);
}

/* For `ticks` after the last tick that ran. */
static void submit(scene_t *scene, uint32_t player, uint32_t sequence, int64_t ticks) {
  tess_schedule_info_t info = {TESS_SIZED(tess_schedule_info_t)};
  DO(schedule_info, scene->schedule, &info);
  const tess_coord_t tile = roll_tile(scene);
  const tess_input_t input = {info.tick + (uint64_t)ticks, player, sequence, sizeof tile, &tile};
  DO(inputs_submit, scene->inputs, &input, 1);
}

static void set_up_inputs(scene_t *scene) {
  make_map(scene, by_tiles.usual);
  add_inputs(scene, 0, 0);
}

/* They come from 8 players for the next 4 ticks, in no order. */
static uint64_t apply_inputs(scene_t *scene) {
  for (uint32_t i = 0; i < scene->size; i++) submit(scene, i % 8, i, 1 + roll(scene, 4));
  run_ticks(scene, 4);
  return scene->size;
}

static void set_up_rollback(scene_t *scene) {
  set_up_town(scene);
  DO(sim_add, schedule_of(scene), DESC(sim, .crowd = scene->crowd));
  add_inputs(scene, 2 * LATE_TICKS, 0);
  run_ticks(scene, 2 * LATE_TICKS);
}

static uint64_t roll_back(scene_t *scene) {
  submit(scene, 0, 0, 1 - LATE_TICKS);
  return run_ticks(scene, 1);
}

static tess_status_t discard(void *context, const void *bytes, size_t count) {
  (void)bytes;
  ((scene_t *)context)->sum += count;
  return TESS_OK;
}

static void set_up_lockstep(scene_t *scene) {
  make_map(scene, by_tiles.usual);
  add_inputs(scene, 2 * LATE_TICKS, scene->size);
  DO(inputs_record_to, scene->inputs, DESC(archive, .write = discard, .context = scene), 0);
}

/* Each player clicks in every tick, and is sent all that it did in the last few. */
static uint64_t exchange_batches(scene_t *scene) {
  for (uint32_t player = 0; player < scene->size; player++) {
    uint64_t last = 0;
    DO(inputs_complete_tick, scene->inputs, player, &last);
    const tess_coord_t tile = roll_tile(scene);
    const tess_input_t input = {++last, player, 0, sizeof tile, &tile};
    tess_input_batch_t batch = {
        TESS_SIZED(tess_input_batch_t), player, last, last, 1, .inputs = &input};
    DO(inputs_submit_batch, scene->inputs, &batch);
    DO(inputs_batch, scene->inputs, player, last > LATE_TICKS ? last - LATE_TICKS : 1, last,
       &batch);
    scene->sum += batch.input_count;
  }
  return run_ticks(scene, 1) * scene->size;
}

static void set_up_recording(scene_t *scene) {
  set_up_inputs(scene);
  DO(inputs_record, scene->inputs);
  for (uint32_t i = 0; i < scene->size; i++) {
    submit(scene, 0, 0, 1);
    run_ticks(scene, 1);
  }
  tape_t tape = {scene};
  DO(inputs_write_recording, scene->inputs, DESC(archive, .write = write_tape, .context = &tape));
  read_archive(scene);
}

static uint64_t replay(scene_t *scene) {
  tess_replay_t result = {TESS_SIZED(tess_replay_t)};
  DO(inputs_replay, scene->inputs, scene->archive, &result);
  if (result.diverged) tool_fail("a replay diverged");
  return result.tick;
}

static void set_up_watching(scene_t *scene) {
  set_up_recording(scene);
  tess_recording_t *recording = NULL;
  DO(recording_read,
     DESC(archive, .read = read_tape, .context = &(tape_t){scene}, .hooks = scene->base.hooks),
     &recording);
  DO(inputs_play, scene->inputs, recording);
  CALL(recording_destroy, recording);
  DO(inputs_seek, scene->inputs, scene->size);
}

static uint64_t seek(scene_t *scene) {
  for (int i = 0; i < TICKS; i++) DO(inputs_seek, scene->inputs, roll(scene, scene->size));
  return TICKS;
}

const feature_t state_features[] = {
    {"hash", "call, after 2 writes", &by_entities, set_up_town, hash, touch},
    {"hash-spawn", "the same, and a spawn", &by_entities, set_up_town, hash, touch_and_replace},
    {"hash-order", "the same, and a goal", &by_entities, set_up_town, hash, touch_and_order},
    {"snapshot", "call, after 2 writes", &by_entities, set_up_snapshot, take, touch},
    {"snapshot-spawn", "the same, and a spawn", &by_entities, set_up_snapshot, take,
     touch_and_replace},
    {"snapshot-order", "the same, and a goal", &by_entities, set_up_snapshot, take,
     touch_and_order},
    {"restore", "call, after 2 writes", &by_entities, set_up_snapshot, restore, touch},
    {"restore-spawn", "the same, and a spawn", &by_entities, set_up_snapshot, restore,
     touch_and_replace},
    {"restore-order", "the same, and a goal", &by_entities, set_up_snapshot, restore,
     touch_and_order},
    {"capture", "the same", &by_entities, set_up_capture, capture, touch_and_order},
    {"archive-write", "byte", &by_entities, set_up_town, write_archive},
    {"archive-load", "byte", &by_entities, set_up_archive, load_archive},
    {"inputs", "input", &by_inputs, set_up_inputs, apply_inputs},
    {"inputs-late", "tick, 4 ticks late", &by_entities, set_up_rollback, roll_back},
    {"lockstep", "player's tick, recorded", &by_players, set_up_lockstep, exchange_batches},
    {"replay", "tick", &by_ticks, set_up_recording, replay},
    {"replay-seek", "seek", &by_ticks, set_up_watching, seek},
    {0}};
