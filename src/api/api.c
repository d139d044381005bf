#include "base/call.h"

#include <tess/api.h>

static const tess_api_t table = {
    .size = sizeof table,
    .revision = TESS_API_REVISION,
#include "api/table.inc"
};

tess_status_t tess_get_api(uint32_t abi_version, uint32_t revision, const tess_api_t **api) {
  TESSI_ENTER_EVEN_IF_CLOSED(api, NULL);
  TESSI_REQUIRE(call, revision > 0, "revision is 0; pass TESS_API_REVISION");
  if (abi_version != TESS_ABI_VERSION || revision > TESS_API_REVISION)
    return TESSI_FAIL(call, TESS_ERROR_MISMATCH,
                      "ABI %u, revision %u was asked for, and this library has ABI %d, revision %d",
                      abi_version, revision, TESS_ABI_VERSION, TESS_API_REVISION);
  *api = &table;
  return TESS_OK;
}
