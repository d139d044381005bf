/* The last half minute of a world, as snapshots. The newest is always of the latest tick. */
#ifndef WEB_HISTORY_H
#define WEB_HISTORY_H

#include <tess/save.h>

enum { WEB_MOMENTS = 150, WEB_TICKS_BETWEEN_MOMENTS = 6 };

typedef struct {
  tess_snapshot_t *snapshot; /* the world owns it */
  uint64_t tick;
} web_moment_t;

/* Starts as all zero but for `world`. */
typedef struct {
  tess_world_t *world;
  web_moment_t ring[WEB_MOMENTS];
  uint32_t oldest, count;
  uint32_t shown; /* the moment that the world is at, counting from the oldest */
} web_history_t;

/* Adds the present after the moment that is shown. What came after that moment is forgotten. */
void web_history_record(web_history_t *history, uint64_t tick);

/* Takes the world to a moment, or to the newest if there are fewer. */
void web_history_seek(web_history_t *history, uint32_t moment);

#endif
