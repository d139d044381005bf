// cmocka for C++, and a world that keeps its messages to itself.
#ifndef TESTS_CPP_TESTING_HPP
#define TESTS_CPP_TESTING_HPP

#include <tess/tess.hpp>

#include <csetjmp>
#include <cstdarg>

extern "C" {
#include <cmocka.h>
}

inline tess::world make_world(tess_pool_t *pool = nullptr) {
  auto hooks = tess::sized<tess_hooks_t>();
  hooks.log = [](void *, tess_status_t, const char *) {};
  auto desc = tess::sized<tess_world_desc_t>();
  desc.extent = {32, 32, 1};
  desc.hooks = &hooks;
  desc.pool = pool;
  return tess::world(desc);
}

inline tess_task_desc_t task_named(const char *name) {
  auto desc = tess::sized<tess_task_desc_t>();
  desc.name = name;
  return desc;
}

#endif
