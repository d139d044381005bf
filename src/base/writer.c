#include "base/writer.h"

#include <stdio.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

tess_status_t tessi_writer_finish(tessi_writer_t *writer) {
  if (writer->status == TESS_OK && writer->used > 0)
    writer->status = writer->write(writer->context, writer->buffer, writer->used);
  writer->used = 0;
  return writer->status;
}

static void write_bytes(tessi_writer_t *writer, const char *bytes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (writer->used == sizeof writer->buffer) tessi_writer_finish(writer);
    writer->buffer[writer->used++] = bytes[i];
  }
}

void tessi_write_text(tessi_writer_t *writer, const char *text) {
  write_bytes(writer, text, strlen(text));
}

void tessi_write_number(tessi_writer_t *writer, uint64_t number) {
  char digits[24];
  (void)snprintf(digits, sizeof digits, "%llu", (unsigned long long)number);
  tessi_write_text(writer, digits);
}

/* The bytes in the UTF-8 character that starts the text, or 0 if it is not a valid one. */
static size_t character_length(const unsigned char *text) {
  static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
  if (text[0] < 0x80) return 1;
  if (text[0] < 0xc0 || text[0] >= 0xf8) return 0;
  const size_t length = 2U + (text[0] >= 0xe0) + (text[0] >= 0xf0);
  uint32_t code = text[0] & 0x7fU >> length;
  for (size_t i = 1; i < length; i++) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3fU);
  }
  return code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

static void write_ascii(tessi_writer_t *writer, char c, tessi_quoting_t quoting) {
  if (c < ' ' || c == 0x7f) {
    char escape[16];
    (void)snprintf(escape, sizeof escape, "\\u%04x", (unsigned)c);
    tessi_write_text(writer, quoting == TESSI_AS_JSON ? escape : REPLACEMENT_CHARACTER);
  } else if (c == '&' && quoting == TESSI_AS_GRAPHVIZ) {
    tessi_write_text(writer, "&amp;"); /* Graphviz expands HTML entities even in plain labels */
  } else {
    if ((c == '"' || c == '\\') && quoting != TESSI_AS_PLAIN) tessi_write_text(writer, "\\");
    write_bytes(writer, &c, 1);
  }
}

void tessi_write_escaped(tessi_writer_t *writer, const char *text, tessi_quoting_t quoting) {
  while (*text) {
    const size_t length = character_length((const unsigned char *)text);
    if (length == 0)
      tessi_write_text(writer, REPLACEMENT_CHARACTER);
    else if (length == 1)
      write_ascii(writer, *text, quoting);
    else
      write_bytes(writer, text, length);
    text += length ? length : 1;
  }
}
