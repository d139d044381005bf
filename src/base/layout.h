/* Scalar types, and the layouts of structs that a host describes. */
#ifndef TESSI_BASE_LAYOUT_H
#define TESSI_BASE_LAYOUT_H

#include "base/call.h"

/* The bytes in one value, or 0 for a struct or an unknown type. */
uint32_t tessi_type_size(tess_type_t type);

static inline bool tessi_type_is_integer(tess_type_t type) {
  return type <= TESS_TYPE_I64 || type == TESS_TYPE_BIT || type == TESS_TYPE_ID;
}

/* Item `index` of an array of an integer type. A U64 above INT64_MAX travels as a negative number.
 */
static inline int64_t tessi_integer_at(tess_type_t type, const void *values, size_t index) {
  switch (type) {
  case TESS_TYPE_I8: return ((const int8_t *)values)[index];
  case TESS_TYPE_U16: return ((const uint16_t *)values)[index];
  case TESS_TYPE_I16: return ((const int16_t *)values)[index];
  case TESS_TYPE_U32: return ((const uint32_t *)values)[index];
  case TESS_TYPE_I32: return ((const int32_t *)values)[index];
  case TESS_TYPE_ID:
  case TESS_TYPE_U64:
  case TESS_TYPE_I64: return ((const int64_t *)values)[index];
  default: return ((const uint8_t *)values)[index];
  }
}

static inline int64_t tessi_integer_load(tess_type_t type, const void *value) {
  return tessi_integer_at(type, value, 0);
}

/* If so, the number's first bytes are its value in that type, since machines are little-endian. */
static inline bool tessi_integer_fits(tess_type_t type, int64_t number) {
  switch (type) {
  case TESS_TYPE_BIT: return number == 0 || number == 1;
  case TESS_TYPE_U8: return number >= 0 && number <= UINT8_MAX;
  case TESS_TYPE_I8: return number >= INT8_MIN && number <= INT8_MAX;
  case TESS_TYPE_U16: return number >= 0 && number <= UINT16_MAX;
  case TESS_TYPE_I16: return number >= INT16_MIN && number <= INT16_MAX;
  case TESS_TYPE_U32: return number >= 0 && number <= UINT32_MAX;
  case TESS_TYPE_I32: return number >= INT32_MIN && number <= INT32_MAX;
  default: return true;
  }
}

typedef struct {
  uint32_t size, member_count;
  tess_member_t *members; /* with names of their own, and no count of 0 */
  uint8_t *used;          /* per byte: 0xff in a member, 0 in padding; NULL if there is none */
  bool has_ids;
} tessi_layout_t;

/* Checks and copies a description into a zeroed layout. Free the layout even if this fails. */
tess_status_t tessi_layout_init(tessi_call_t call, tessi_env_t *env, tessi_layout_t *layout,
                                uint32_t size, const tess_member_t *members, uint32_t member_count);

void tessi_layout_free(tessi_env_t *env, tessi_layout_t *layout);

/* Copies values with their padding zeroed. `to` may be `from`. */
void tessi_layout_copy(const tessi_layout_t *layout, void *to, const void *from, size_t count);

/* Whether two values differ in nothing but their padding. */
bool tessi_layout_equal(const tessi_layout_t *layout, const void *a, const void *b);

/* Hashes values as if their padding were zero. */
uint64_t tessi_layout_hash(uint64_t seed, const tessi_layout_t *layout, const void *values,
                           size_t count);

#endif
