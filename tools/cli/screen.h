/* Draws the colony on a terminal, two squares to a character, from delta frames alone. */
#ifndef TOOL_CLI_SCREEN_H
#define TOOL_CLI_SCREEN_H

#include "colony/colony.h"

typedef struct {
  uint32_t agents;
  bool wall;
  uint8_t drawn; /* the colour that the terminal has */
} cli_square_t;

/* Start one as `{0}`, and set `colony` before the first frame. */
typedef struct {
  const colony_t *colony;
  uint64_t version;
  int32_t columns, rows; /* of the terminal */
  int32_t scale;         /* tiles along a square's side: 1, unless the terminal is too small */
  int32_t width, height; /* in squares */
  cli_square_t *squares;
  uint32_t *stale, stale_count; /* squares that frames have covered since the last draw */
  bool *is_stale;
} cli_screen_t;

/* A tess_renderer_fn. It asks for a baseline when the terminal has been resized. */
uint32_t cli_screen_apply(void *screen, const tess_delta_frame_t *frame);

/* Redraws the squares that have changed, and the status line under them. */
void cli_screen_draw(cli_screen_t *screen, const char *status);

/* Leaves the picture standing, with the cursor below it. */
void cli_screen_close(cli_screen_t *screen);

#endif
