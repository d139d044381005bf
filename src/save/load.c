/* Loading an archive into a world. It goes in place, with a snapshot to fall back on. */
#include "save/archive.h"
#include "save/snapshot.h"
#include "world/parts.h"
#include "world/schema.h"

#include <string.h>

/* Lines the archive's parts up with the world's, in `images`, and reports those that do not pair.
 */
static tess_status_t match_parts(const tess_state_t *state, const tess_archive_t *archive,
                                 tessi_image_t *images) {
  const tess_world_t *world = state->world;
  for (uint32_t i = 0; i < archive->parts.count; i++) {
    const tessi_image_t *saved = &archive->parts.items[i];
    if (strcmp(saved->name, TESSI_RECORDING_PART) == 0) continue;
    const tess_part_t part = tess_part_find(world, tessi_schema_rename(state, saved->name));
    if (!part.id || !tessi_part(world, part)->transfer) {
      TESSI_TRY(tessi_schema_report(state, TESS_MISMATCH_DROPPED, saved->name));
      continue;
    }
    TESSI_REQUIRE(state->call, !images[part.id - 1].name, "rename gives \"%s\" and \"%s\" one name",
                  images[part.id - 1].name, saved->name);
    images[part.id - 1] = *saved;
  }
  for (uint32_t i = 0; i < world->parts.count; i++)
    if (world->parts.items[i].transfer && !images[i].name)
      TESSI_TRY(tessi_schema_report(state, TESS_MISMATCH_ADDED, world->parts.items[i].name));
  return TESS_OK;
}

static tess_status_t load(tessi_call_t call, const tess_archive_t *archive, tess_snapshot_t *backup,
                          tessi_image_t *images, const tess_load_desc_t *options) {
  tess_world_t *world = backup->world;
  tessi_world_freeze(world);
  tess_status_t status = match_parts(
      &(tess_state_t){.world = world, .call = call, .options = options}, archive, images);
  /* A world that needs a restore has nothing to fall back on, nor to lose. */
  if (status == TESS_OK && !world->needs_restore) status = tessi_snapshot_take(call, backup, false);
  if (status == TESS_OK)
    status = tessi_load_parts(call, world, images, world->parts.count, options);
  tessi_world_thaw(world);
  if (status == TESS_OK) tessi_world_mend(world);
  if (status == TESS_OK) tessi_announce_restore(world);
  /* Should this fail too, it has said why and left the world refusing changes. */
  if (status != TESS_OK && backup->taken) (void)tessi_snapshot_restore(call, backup);
  return status;
}

tess_status_t tess_archive_load(const tess_archive_t *archive, tess_world_t *world,
                                const tess_load_desc_t *desc) {
  TESSI_ENTER_EVEN_IF_CLOSED(world, &world->env);
  TESSI_REQUIRE_GIVEN(call, archive);
  TESSI_TRY(tessi_world_check_no_callback(call, world));
  tess_load_desc_t options;
  TESSI_TRY(TESSI_READ_DESC(call, &options, desc));
  TESSI_TRY(tessi_check_flags(call, options.flags, TESS_LOAD_ALLOW_DROPS));
  tessi_image_t *images = TESSI_NEW(&world->env, tessi_image_t, world->parts.count);
  if (!images) return TESS_ERROR_MEMORY;
  tess_snapshot_t backup = {.world = world};
  const tess_status_t status = load(call, archive, &backup, images, &options);
  tessi_snapshot_free(&backup);
  tessi_release(&world->env, images);
  return status;
}
