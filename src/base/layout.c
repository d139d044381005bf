#include "base/layout.h"

#include "base/hash.h"

#include <string.h>

uint32_t tessi_type_size(tess_type_t type) {
  static const uint8_t sizes[] = {
      [TESS_TYPE_U8] = 1,  [TESS_TYPE_I8] = 1,  [TESS_TYPE_U16] = 2, [TESS_TYPE_I16] = 2,
      [TESS_TYPE_U32] = 4, [TESS_TYPE_I32] = 4, [TESS_TYPE_U64] = 8, [TESS_TYPE_I64] = 8,
      [TESS_TYPE_F32] = 4, [TESS_TYPE_F64] = 8, [TESS_TYPE_BIT] = 1, [TESS_TYPE_ID] = 8};
  return type < sizeof sizes ? sizes[type] : 0;
}

static tess_status_t add_member(tessi_call_t call, tessi_env_t *env, tessi_layout_t *layout,
                                tess_member_t member) {
  TESSI_TRY(tessi_check_name(call, member.name));
  for (uint32_t i = 0; i < layout->member_count; i++)
    TESSI_REQUIRE(call, strcmp(layout->members[i].name, member.name) != 0,
                  "two members are named \"%s\"", member.name);
  TESSI_REQUIRE(call, member.type != TESS_TYPE_BIT && tessi_type_size(member.type) > 0,
                "member \"%s\" has type %u, which a member cannot have", member.name, member.type);
  if (member.count == 0) member.count = 1;
  const uint64_t bytes = (uint64_t)tessi_type_size(member.type) * member.count;
  TESSI_REQUIRE(call, member.offset + bytes <= layout->size,
                "member \"%s\" ends past the struct's %u bytes", member.name, layout->size);
  TESSI_REQUIRE(call, !memchr(layout->used + member.offset, 0xff, (size_t)bytes),
                "member \"%s\" overlaps another", member.name);
  memset(layout->used + member.offset, 0xff, (size_t)bytes);

  member.name = tessi_copy_text(env, member.name);
  if (!member.name) return TESS_ERROR_MEMORY;
  layout->members[layout->member_count++] = member;
  layout->has_ids |= member.type == TESS_TYPE_ID;
  return TESS_OK;
}

tess_status_t tessi_layout_init(tessi_call_t call, tessi_env_t *env, tessi_layout_t *layout,
                                uint32_t size, const tess_member_t *members,
                                uint32_t member_count) {
  if (size == 0 && member_count == 0) return TESS_OK;
  TESSI_REQUIRE(call, members && member_count > 0, "members must describe the struct's %u bytes",
                size);
  TESSI_REQUIRE(call, member_count <= size, "%u members cannot fit in a struct of %u bytes",
                member_count, size);
  layout->size = size;
  layout->members = TESSI_NEW(env, tess_member_t, member_count);
  layout->used = TESSI_NEW(env, uint8_t, size);
  if (!layout->members || !layout->used) return TESS_ERROR_MEMORY;
  for (uint32_t i = 0; i < member_count; i++) TESSI_TRY(add_member(call, env, layout, members[i]));

  if (!memchr(layout->used, 0, size)) {
    tessi_release(env, layout->used);
    layout->used = NULL;
  }
  return TESS_OK;
}

void tessi_layout_free(tessi_env_t *env, tessi_layout_t *layout) {
  for (uint32_t i = 0; i < layout->member_count; i++)
    tessi_release(env, (char *)layout->members[i].name);
  tessi_release(env, layout->members);
  tessi_release(env, layout->used);
}

void tessi_layout_copy(const tessi_layout_t *layout, void *to, const void *from, size_t count) {
  if (!layout->used) {
    memmove(to, from, count * layout->size);
    return;
  }
  uint8_t *out = to;
  const uint8_t *in = from;
  for (size_t i = 0; i < count; i++)
    for (uint32_t byte = 0; byte < layout->size; byte++) *out++ = *in++ & layout->used[byte];
}

bool tessi_layout_equal(const tessi_layout_t *layout, const void *a, const void *b) {
  if (!layout->used) return memcmp(a, b, layout->size) == 0;
  for (uint32_t byte = 0; byte < layout->size; byte++)
    if ((((const uint8_t *)a)[byte] ^ ((const uint8_t *)b)[byte]) & layout->used[byte])
      return false;
  return true;
}

uint64_t tessi_layout_hash(uint64_t seed, const tessi_layout_t *layout, const void *values,
                           size_t count) {
  const size_t total = count * layout->size;
  if (!layout->used) return tessi_hash_bytes(seed, values, total);
  uint8_t block[1024];
  for (size_t done = 0, byte = 0; done < total;) {
    size_t length = 0;
    for (; length < sizeof block && done < total; byte = byte + 1 < layout->size ? byte + 1 : 0)
      block[length++] = ((const uint8_t *)values)[done++] & layout->used[byte];
    seed = tessi_hash_bytes(seed, block, length);
  }
  return seed;
}
