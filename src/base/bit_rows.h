/* Rows of flags, between a byte for each and a bit for each. The first flag is the lowest bit. */
#ifndef TESSI_BASE_BIT_ROWS_H
#define TESSI_BASE_BIT_ROWS_H

#include "base/bits.h"

#include <stdbool.h>
#include <string.h>

#define TESSI_EACH_BYTE(value) (UINT64_MAX / 255 * (value))

static inline bool tessi_bit_at(const uint8_t *bits, uint32_t index) {
  return bits[index / 8] >> index % 8 & 1;
}

/* Makes each byte of a word 1 unless it is 0: adding 127 carries any lower bit into the top one. */
static inline uint64_t tessi_bytes_as_flags(uint64_t word) {
  const uint64_t low = TESSI_EACH_BYTE(127);
  return (((word & low) + low) | word) >> 7 & TESSI_EACH_BYTE(1);
}

/* A bit for each of up to 64 bytes, set unless the byte is 0. */
static inline uint64_t tessi_pack_bits(const uint8_t *bytes, uint32_t count) {
  uint64_t bits = 0, eight;
  uint32_t at = 0;
  for (; at + 8 <= count; at += 8) {
    memcpy(&eight, bytes + at, sizeof eight);
    /* The product shifts byte i by 56 - 7 i, which lines the eight flags up in the top byte. */
    bits |= tessi_bytes_as_flags(eight) * 0x0102040810204080U >> 56 << at;
  }
  for (; at < count; at++) bits |= (uint64_t)(bytes[at] != 0) << at;
  return bits;
}

/* Writes 0 or 1 to a byte for each of `count` bits, from bit `first` on. */
static inline void tessi_unpack_bits(uint8_t *bytes, const uint8_t *bits, uint32_t first,
                                     uint32_t count) {
  const uint32_t end = first + count;
  uint32_t at = first;
  for (; at % 8 != 0 && at < end; at++) *bytes++ = tessi_bit_at(bits, at);
  for (; at + 8 <= end; at += 8, bytes += 8) {
    /* Of eight copies, copy i keeps bit i. */
    const uint64_t eight =
        tessi_bytes_as_flags(TESSI_EACH_BYTE(bits[at / 8]) & 0x8040201008040201U);
    memcpy(bytes, &eight, sizeof eight);
  }
  for (; at < end; at++) *bytes++ = tessi_bit_at(bits, at);
}

#endif
