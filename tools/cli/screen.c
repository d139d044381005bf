#include "cli/screen.h"

#include "common/program.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* From the 256-colour palette. No square is ever colour 0, which stands for "not drawn". */
enum { FLOOR = 235, WALL = 250, AGENT = 214, THRONG = 202 };
enum { SPARE_ROWS = 2 };

static int32_t divide_up(int32_t amount, int32_t by) {
  return (amount + by - 1) / by;
}

static struct winsize terminal_size(void) {
  struct winsize size;
  const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
  if (known && size.ws_col > 0 && size.ws_row > SPARE_ROWS) return size;
  return (struct winsize){.ws_row = 24, .ws_col = 80};
}

static void free_squares(cli_screen_t *screen) {
  free(screen->squares);
  free(screen->stale);
  free(screen->is_stale);
}

static void start_afresh(cli_screen_t *screen, struct winsize size) {
  tess_world_info_t world = {TESS_SIZED(tess_world_info_t)};
  tool_check(tess_world_info(screen->colony->world, &world));
  const int32_t width = world.bounds.max.x + 1, height = world.bounds.max.y + 1;
  const int32_t across = divide_up(width, size.ws_col);
  const int32_t down = divide_up(height, 2 * (size.ws_row - SPARE_ROWS));
  free_squares(screen);
  *screen = (cli_screen_t){screen->colony, .columns = size.ws_col, .rows = size.ws_row,
                           .scale = across > down ? across : down};
  screen->width = divide_up(width, screen->scale);
  screen->height = 2 * divide_up(height, 2 * screen->scale);
  const size_t count = (size_t)screen->width * (size_t)screen->height;
  screen->squares = TOOL_NEW(cli_square_t, count);
  screen->stale = TOOL_NEW(uint32_t, count);
  screen->is_stale = TOOL_NEW(bool, count);
  (void)fputs("\x1b[0m\x1b[2J\x1b[?25l", stdout);
}

static cli_square_t *touch(cli_screen_t *screen, tess_coord_t tile) {
  const uint32_t at = (uint32_t)(tile.y / screen->scale * screen->width + tile.x / screen->scale);
  if (!screen->is_stale[at]) screen->stale[screen->stale_count++] = at;
  screen->is_stale[at] = true;
  return &screen->squares[at];
}

typedef struct {
  uint32_t tiles, walls;
} wall_count_t;

static tess_status_t count_walls(void *context, tess_coord_t first, uint32_t length,
                                 const void *values) {
  (void)first;
  wall_count_t *count = context;
  count->tiles += length;
  for (uint32_t i = 0; i < length; i++) count->walls += ((const uint8_t *)values)[i] != 0;
  return TESS_OK;
}

/* A shrunken map shows what most of a square is, but the field must show its thin walls. */
static void reread_walls(cli_screen_t *screen, tess_box_t bounds) {
  const colony_t *colony = screen->colony;
  const int32_t scale = screen->scale;
  for (int32_t y = bounds.min.y / scale * scale; y <= bounds.max.y; y += scale)
    for (int32_t x = bounds.min.x / scale * scale; x <= bounds.max.x; x += scale) {
      const tess_box_t square = {{x, y}, {x + scale - 1, y + scale - 1}};
      wall_count_t count = {0};
      tool_check(tess_box_visit(colony->world, colony->wall, square, count_walls, &count));
      touch(screen, square.min)->wall = colony->settings.scene == COLONY_ERRANDS
                                            ? 2 * count.walls > count.tiles
                                            : count.walls > 0;
    }
}

static void follow_agent(cli_screen_t *screen, tess_motion_t motion) {
  if (motion.kind != TESS_MOTION_SPAWNED) touch(screen, motion.from)->agents--;
  touch(screen, motion.to)->agents++;
}

uint32_t cli_screen_apply(void *screen, const tess_delta_frame_t *frame) {
  cli_screen_t *self = screen;
  const struct winsize size = terminal_size();
  if (!tess_delta_applies(frame, self->version)) return 0;
  if (frame->flags & TESS_DELTA_BASELINE) start_afresh(self, size);
  if (size.ws_col != self->columns || size.ws_row != self->rows) return 0;
  for (uint32_t i = 0; i < frame->chunk_count; i++)
    reread_walls(self, frame->chunks[i].change.bounds);
  for (uint32_t i = 0; i < frame->agent_count; i++) follow_agent(self, frame->agents[i].motion);
  self->version = frame->to_version;
  return 1;
}

static uint8_t colour_of(const cli_square_t *square) {
  if (square->agents > 0) return square->agents > 1 ? THRONG : AGENT;
  return square->wall ? WALL : FLOOR;
}

void cli_screen_draw(cli_screen_t *screen, const char *status) {
  const uint32_t width = (uint32_t)screen->width;
  for (uint32_t i = 0; i < screen->stale_count; i++) {
    const uint32_t at = screen->stale[i], column = at % width, row = at / width / 2;
    cli_square_t *upper = &screen->squares[2 * row * width + column], *lower = upper + width;
    screen->is_stale[at] = false;
    if (upper->drawn == colour_of(upper) && lower->drawn == colour_of(lower)) continue;
    upper->drawn = colour_of(upper);
    lower->drawn = colour_of(lower);
    printf("\x1b[%u;%uH\x1b[38;5;%u;48;5;%um\u2580", row + 1, column + 1, upper->drawn,
           lower->drawn);
  }
  screen->stale_count = 0;
  printf("\x1b[0m\x1b[%d;1H%.*s\x1b[K", screen->height / 2 + 1, screen->columns - 1, status);
  (void)fflush(stdout);
}

void cli_screen_close(cli_screen_t *screen) {
  if (screen->squares) (void)fputs("\r\x1b[K\x1b[?25h", stdout);
  free_squares(screen);
}
