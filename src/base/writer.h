/* Text for a host's stream. After a failed write, the rest is discarded and finishing reports it.
 */
#ifndef TESSI_BASE_WRITER_H
#define TESSI_BASE_WRITER_H

#include <tess/base.h>

/* Start one as `{.write = write, .context = context}`. */
typedef struct {
  tess_write_fn *write;
  void *context;
  tess_status_t status;
  uint32_t used;
  char buffer[1024];
} tessi_writer_t;

/* Where a user's text is going. In each, it stays on one line and is valid UTF-8. */
typedef enum { TESSI_AS_PLAIN, TESSI_AS_JSON, TESSI_AS_GRAPHVIZ } tessi_quoting_t;

/* For the library's own words. */
void tessi_write_text(tessi_writer_t *writer, const char *text);
void tessi_write_number(tessi_writer_t *writer, uint64_t number);

/* For a user's text, inside double quotes that the caller writes unless it is plain. */
void tessi_write_escaped(tessi_writer_t *writer, const char *text, tessi_quoting_t quoting);

tess_status_t tessi_writer_finish(tessi_writer_t *writer);

#endif
