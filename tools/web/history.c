#include "web/history.h"

#include "common/program.h"

#include <stdbool.h>

static web_moment_t *moment_at(web_history_t *history, uint32_t moment) {
  return &history->ring[(history->oldest + moment) % WEB_MOMENTS];
}

/* The newest moment follows the present until it is far enough from the one before to be kept. */
static bool keeps_shown(web_history_t *history) {
  const uint32_t shown = history->shown;
  return shown == 0 || moment_at(history, shown)->tick >=
                           moment_at(history, shown - 1)->tick + WEB_TICKS_BETWEEN_MOMENTS;
}

void web_history_record(web_history_t *history, uint64_t tick) {
  if (history->count > 0 && keeps_shown(history)) history->shown++;
  if (history->shown == WEB_MOMENTS) {
    history->oldest = (history->oldest + 1) % WEB_MOMENTS;
    history->shown--;
  }
  history->count = history->shown + 1;
  web_moment_t *moment = moment_at(history, history->shown);
  moment->tick = tick;
  tool_check(moment->snapshot ? tess_snapshot_take(moment->snapshot)
                              : tess_snapshot_create(history->world, &moment->snapshot));
}

void web_history_seek(web_history_t *history, uint32_t moment) {
  history->shown = moment < history->count ? moment : history->count - 1;
  tool_check(tess_snapshot_restore(moment_at(history, history->shown)->snapshot));
}
